"""Running one process and measuring it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from common import TENFOLD, WEKA, repeated, write_manifest
from generate import Shape, write_arff


@dataclass
class Usage:
    cpu: float
    wall: float
    megabytes: float
    errors: str
    failed: bool


@dataclass
class Ratio:
    name: str
    ours: float
    theirs: float
    megabytes: float

    def line(self) -> str:
        return f"{self.theirs / self.ours:8.1f} {self.ours:9.3f} {self.theirs:9.2f} {self.megabytes:6.0f}  {self.name}"


def print_ratios(ratios: list[Ratio]) -> None:
    print("   ratio tenfold s    peer s     MB")
    for ratio in sorted(ratios, key=lambda ratio: ratio.theirs / ratio.ours):
        print(ratio.line(), flush=True)


def measure(command: list[str]) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        errors = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes, errors, status != 0)


@dataclass
class Bench:
    folder: Path
    seed: int
    quick: bool
    data: list[Path]
    schemes: list[str]
    runs: int | None
    patience: float

    def generate(self, name: str, shape: Shape) -> Path:
        path = self.folder / f"{name}.arff"
        return path if path.exists() else write_arff(path, shape, self.seed)

    def command(self, *words: object) -> Usage:
        usage = measure([str(TENFOLD), *map(str, words)])
        if usage.failed:
            sys.exit(f"tenfold {words[0]} failed:\n{usage.errors[-2000:]}")
        return usage

    def run(self, manifest: Path, threads: int = 1) -> Usage:
        """The best of three, if one takes under a second."""
        words = ("run", manifest, "--no-cache", "--threads", threads, "--out", self.folder / "out")
        first = self.command(*words)
        more = [self.command(*words) for _ in range(2 if first.cpu < 1 else 0)]
        return min([first, *more], key=lambda usage: usage.cpu if threads == 1 else usage.wall)

    def tenfold(self, data: Path, schemes: list[str], runs: int = 1, threads: int = 1) -> Usage:
        return self.run(write_manifest(self.folder / "bench.toml", data, schemes, runs), threads)

    def weka(self, data: Path, schemes: list[str], runs: int = 1) -> Usage:
        usage = measure([str(WEKA), "folds", "--data", str(data), "--runs", str(runs), *repeated("--scheme", schemes)])
        usage.failed |= "left out:" in usage.errors
        return usage

    def weka_extended(self, data: Path, scheme: str, old: bool) -> tuple[Usage, float]:
        """The folds that start within the patience, and the seconds that the others would take."""
        usage = measure([str(WEKA), "time-old" if old else "time", str(data), str(self.patience), scheme])
        return usage, 0.0 if usage.failed else float(usage.errors.split()[-1])
