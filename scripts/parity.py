#!/usr/bin/env python3
"""Runs real Weka beside tenfold on ARFF files, and prints each scheme's share of equal predictions.

Both do run 1 of a 10-fold cross-validation. Weka's answers are kept between calls. Needs a JDK and pip.
"""

import argparse
import csv
import gzip
import hashlib
import io
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, TENFOLD, WEKA, read_schemes, repeated, write_manifest

KEPT = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weka-reference/answers"
RECORDED_FOLDS = 2

# By fold and row: the class probabilities, or the one predicted number.
Answers = dict[tuple[int, int], list[float]]


def number(text: str) -> float:
    return float(text) if text else math.nan


def ask_weka(data: Path, schemes: list[str], folds: int, reorder: bool = False) -> dict[str, Answers]:
    """A scheme that Weka cannot run on these data has no answers."""
    content = hashlib.sha256(data.read_bytes()).hexdigest()
    kept = {s: KEPT / hashlib.sha256(f"{content} {s} {folds} {reorder}".encode()).hexdigest() for s in schemes}
    if missing := [scheme for scheme in schemes if not kept[scheme].exists()]:
        command = [str(WEKA), "predictions", "--data", str(data), "--fold", str(folds), *repeated("--scheme", missing)]
        output = subprocess.run(command + ["--reorder"] * reorder, stdout=subprocess.PIPE, text=True, check=True)
        lines = defaultdict(list)
        for line in csv.DictReader(io.StringIO(output.stdout)):
            values = [float(p) for p in line["probabilities"].split()] or [number(line["predicted"])]
            lines[line["scheme"]].append([int(line["fold"]), int(line["row"]), values])
        KEPT.mkdir(parents=True, exist_ok=True)
        for scheme in missing:
            with tempfile.NamedTemporaryFile(dir=KEPT, delete=False) as file:
                file.write(gzip.compress(json.dumps(lines[scheme]).encode(), 1))
            os.replace(file.name, kept[scheme])
    loaded = {scheme: json.loads(gzip.decompress(path.read_bytes())) for scheme, path in kept.items()}
    return {scheme: {(fold, row): values for fold, row, values in lines} for scheme, lines in loaded.items()}


def ask_tenfold(data: Path, schemes: list[str]) -> dict[str, Answers]:
    with tempfile.TemporaryDirectory() as folder:
        manifest = write_manifest(Path(folder) / "parity.toml", data, schemes)
        command = [str(TENFOLD), "predictions", str(manifest), "--dataset", "data", "--no-cache"]
        output = subprocess.run(command, capture_output=True, text=True, check=False)
    if output.returncode:
        print(output.stderr[-2000:], file=sys.stderr)
    answers: dict[str, Answers] = {scheme: {} for scheme in schemes}
    for classifier, _, fold, row, _, predicted, *rest in list(csv.reader(io.StringIO(output.stdout)))[1:]:
        answers[schemes[int(classifier)]][int(fold), int(row)] = [number(text) for text in rest or [predicted]]
    return answers


def predicted(values: list[float]) -> float:
    """The first most probable class, -1 if there is none, or the predicted number."""
    if len(values) == 1:
        return values[0]
    best = max(value for value in [0.0, *values] if not math.isnan(value))
    return values.index(best) if best > 0 else -1


def close(a: float, b: float, tolerance: float) -> bool:
    return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) or (math.isnan(a) and math.isnan(b))


@dataclass
class Tally:
    rows: int = 0
    equal: int = 0
    near: int = 0
    identical: int = 0
    first_difference: str = ""

    def add(self, name: str, theirs: Answers, ours: Answers) -> None:
        for (fold, row), expected in theirs.items():
            actual = ours.get((fold, row))
            self.rows += 1
            if actual is not None and close(predicted(actual), predicted(expected), 1e-6):
                self.equal += 1
                self.near += all(close(a, b, 1e-9) for a, b in zip(actual, expected, strict=True))
                self.identical += actual == expected
            elif not self.first_difference:
                got = "nothing" if actual is None else predicted(actual)
                self.first_difference = f"{name} fold {fold} row {row}: {got}, Weka {predicted(expected)}"

    def line(self, name: str) -> str:
        shares = (f"{100 * count / max(self.rows, 1):8.3f}" for count in (self.equal, self.near, self.identical))
        difference = f"\n{'':41}first difference: {self.first_difference}" if self.first_difference else ""
        return f"{' '.join(shares)} {self.rows:7} {self.rows - self.equal:5} {name}{difference}"


def compare(files: list[Path], schemes: list[str], options: argparse.Namespace) -> bool:
    totals = {scheme: Tally() for scheme in schemes}
    print("  equal%  to 1e-9%   bits%    rows other scheme")
    for data in files:
        folds = options.folds or (1 if data.stat().st_size > options.large else 10)
        theirs = ask_weka(data, schemes, folds)
        ours = ask_weka(data, schemes, folds, reorder=True) if options.reorder else ask_tenfold(data, schemes)
        for scheme in schemes:
            totals[scheme].add(data.name, theirs[scheme], ours[scheme])
            here = Tally()
            here.add(data.name, theirs[scheme], ours[scheme])
            if options.each and here.near < here.rows:
                print(here.line(f"{data.name}: {scheme}"), flush=True)
    for scheme, tally in totals.items():
        print(tally.line(scheme))
    return all(tally.equal >= 0.999 * tally.rows for tally in totals.values())


def record(listing: Path, files: list[Path]) -> None:
    """Writes Weka's answers in brief: predictions in order of fold and row, and the sum of squared probabilities."""
    lines = ["data\tscheme\tsquares\tpredicted"]
    skipped = re.findall(r"^# not on (\S+):", listing.read_text(), re.MULTILINE)
    for data in (file for file in files if file.name not in skipped):
        for scheme, answers in ask_weka(data, read_schemes(listing), RECORDED_FOLDS).items():
            rows = [answers[key] for key in sorted(answers)]
            if rows and max(answers)[0] == RECORDED_FOLDS:
                squares = sum(value * value for values in rows for value in values if not math.isnan(value))
                classes = " ".join(f"{predicted(values):.9g}" for values in rows)
                lines.append(f"{data.resolve().relative_to(ROOT).as_posix()}\t{scheme}\t{squares:.12g}\t{classes}")
    target = ROOT / "tests/weka/answers" / f"{listing.stem}.tsv"
    target.write_text("\n".join(lines) + "\n")
    print(f"{target.relative_to(ROOT)}: {len(lines) - 1} pairs")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="ARFF files or folders (default: the committed data)")
    parser.add_argument("--scheme", action="append", default=[], help="an option string; may be repeated")
    parser.add_argument("--schemes", action="append", default=[], type=Path, help="a file of option strings")
    parser.add_argument("--large", type=int, default=300_000, help="bytes above which only fold 1 is compared")
    parser.add_argument("--folds", type=int, help="compare this many folds of every set")
    parser.add_argument("--each", action="store_true", help="also list each data set where probabilities differ")
    parser.add_argument("--reorder", action="store_true", help="compare Weka with itself on reversed rows")
    parser.add_argument("--record", type=Path, metavar="LIST", help="record Weka's answers for `cargo test`")
    options = parser.parse_args()

    places = options.data or [ROOT / ("tests/data" if options.record else "experiments/data")]
    files = [file for place in places for file in (sorted(place.glob("*.arff*")) if place.is_dir() else [place])]
    if not files:
        parser.error("no ARFF file there")
    if options.record:
        record(options.record, files)
        return 0
    listings = options.schemes or ([] if options.scheme else [ROOT / "tests/weka/schemes/uci.txt"])
    schemes = options.scheme + [scheme for listing in listings for scheme in read_schemes(listing)]
    return 0 if compare(files, list(dict.fromkeys(schemes)), options) else 1


if __name__ == "__main__":
    sys.exit(main())
