#!/usr/bin/env python3
"""Measures how often each test finds a difference between classifiers that are equally good.

Each data set has four blocks of attributes that are drawn in the same way, and each of four classifiers learns from
one block. By symmetry none is better, so every significant difference is a false positive.
"""

import argparse
import csv
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from common import TENFOLD

BLOCKS, WIDTH, ROWS, SETS, ALPHA = 4, 2, 100, 10, 0.05
Outcomes = dict[str, list[bool]]


def write_data(path: Path, generator: random.Random) -> None:
    lines = [",".join(f"x{at}" for at in range(BLOCKS * WIDTH)) + ",class"]
    for _ in range(ROWS):
        label = generator.randrange(2)
        lines.append("".join(f"{generator.gauss(label, 1):.3f}," for _ in range(BLOCKS * WIDTH)) + "ab"[label])
    path.write_text("\n".join(lines) + "\n")


def write_manifest(path: Path, scheme: str, has_test_set: bool) -> None:
    text = ""
    for at in range(SETS):
        text += f"[[datasets]]\npath = 'd{at}.csv'\n" + (f"test = 't{at}.csv'\n" if has_test_set else "")
    for block in range(BLOCKS):
        others = ",".join(str(at + 1) for at in range(BLOCKS * WIDTH) if at // WIDTH != block)
        filtered = f'FilteredClassifier -F "Remove -R {others}" -W {scheme}'
        text += f"[[classifiers]]\nname = '{block}'\nscheme = '{filtered}'\n"
    path.write_text(text)


def run(folder: Path, *words: str) -> dict[str, list[dict[str, str]]]:
    subprocess.run([TENFOLD, *words, "--out", "out"], cwd=folder, check=True, capture_output=True)
    return {path.stem: list(csv.DictReader(path.read_text().splitlines())) for path in (folder / "out").glob("*.csv")}


def is_low(row: dict[str, str], column: str = "p") -> bool:
    return float(row[column]) <= ALPHA


def experiment(folder: Path, scheme: str, generator: random.Random, outcomes: Outcomes) -> None:
    for at in range(SETS):
        write_data(folder / f"d{at}.csv", generator)
        write_data(folder / f"t{at}.csv", generator)
    write_manifest(folder / "folds.toml", scheme, has_test_set=False)
    write_manifest(folder / "test.toml", scheme, has_test_set=True)
    files = run(folder, "run", "folds.toml")
    pairs, friedman = files["comparisons"], files["friedman"][0]
    plain = run(folder, "report", "folds.toml", "--test", "paired-t")["comparisons"]
    ranks = [float(row["mean_rank"]) for row in files["ranks"]]
    outcomes["Plain paired t, one pair"] += map(is_low, plain)
    outcomes["Corrected t, one pair"] += map(is_low, pairs)
    for column, name in [("p", "Corrected t"), ("p_holm", "Corrected t with Holm")]:
        for dataset in {row["dataset"] for row in pairs}:
            found = any(is_low(row, column) for row in pairs if row["dataset"] == dataset)
            outcomes[f"{name}, any of six pairs"].append(found)
    outcomes["Bayesian, one pair"] += (max(float(row["p_better"]), float(row["p_worse"])) >= 0.95 for row in pairs)
    outcomes["McNemar, one pair"] += map(is_low, run(folder, "run", "test.toml")["comparisons"])
    outcomes["Friedman"].append(is_low(friedman))
    outcomes["Nemenyi, any pair"].append(max(ranks) - min(ranks) >= float(friedman["critical_difference"]))
    outcomes["Wilcoxon with Holm, any pair"].append(any(is_low(row, "p_holm") for row in files["wilcoxon"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=100, help=f"each has {SETS} data sets")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    outcomes: dict[str, Outcomes] = {scheme: defaultdict(list) for scheme in ("J48", "NaiveBayes")}
    for scheme, own in outcomes.items():
        generator = random.Random(arguments.seed)
        for _ in range(arguments.experiments):
            with tempfile.TemporaryDirectory() as folder:
                experiment(Path(folder), scheme, generator, own)
    print(f"| Test | {' | '.join(outcomes)} |\n| --- |{' --: |' * len(outcomes)}")
    for test in outcomes["J48"]:
        print(f"| {test} |", *(f"{100 * sum(own[test]) / len(own[test]):.1f}% |" for own in outcomes.values()))


if __name__ == "__main__":
    main()
