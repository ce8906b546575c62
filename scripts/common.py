"""What the parity and benchmark scripts share: where the two programs are, and how to hand them work."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WEKA = ROOT / "tests/weka/weka"
TENFOLD = Path(os.environ.get("TENFOLD", ROOT / "target/release/tenfold"))


def read_schemes(path: Path) -> list[str]:
    """One option string a line; `#` starts a comment line."""
    lines = (line.strip() for line in path.read_text().splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def repeated(flag: str, values: Iterable[object]) -> list[str]:
    return [word for value in values for word in (flag, str(value))]


def write_manifest(path: Path, data: Path, schemes: list[str], runs: int = 1) -> Path:
    """A manifest with one data set, `data`, and classifiers named by their position."""
    text = f'[evaluation]\nruns = {runs}\n[[datasets]]\nname = "data"\npath = {json.dumps(str(data.resolve()))}\n'
    for position, scheme in enumerate(schemes):
        text += f'[[classifiers]]\nname = "{position}"\nscheme = {json.dumps(scheme)}\n'
    path.write_text(text)
    return path
