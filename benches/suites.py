"""What is timed."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

from common import ROOT, read_schemes, write_manifest
from generate import Shape
from timing import Bench, Ratio, print_ratios
from workbench import CASES, ONLY_IN_OLD_WEKA

UCI_DATA = sorted((ROOT / "experiments/data").glob("*.arff"))
UCI_SCHEMES = read_schemes(ROOT / "tests/weka/schemes/uci.txt")
PEERS = {
    "RandomForest": ("forest", ["sklearnex", "sklearn", "ydf"]),
    "J48": ("tree", ["sklearn", "ydf"]),
    "IBk": ("knn", ["sklearnex", "sklearn"]),
}


def whole_sets(bench: Bench, data: list[Path], schemes: list[str], runs: int) -> None:
    ratios = []
    for file in data:
        ours, theirs = bench.tenfold(file, schemes, runs), bench.weka(file, schemes, runs)
        if theirs.failed:
            sys.exit(f"Weka failed:\n{theirs.errors[-2000:]}")
        ratios.append(Ratio(file.name, ours.cpu, theirs.cpu, ours.megabytes))
    print_ratios(ratios)
    ours_in_all, theirs_in_all = sum(ratio.ours for ratio in ratios), sum(ratio.theirs for ratio in ratios)
    print(Ratio("all", ours_in_all, theirs_in_all, max(ratio.megabytes for ratio in ratios)).line())


def uci(bench: Bench) -> None:
    """the UCI experiment against Weka, one process for each data set"""
    whole_sets(bench, bench.data or UCI_DATA, bench.schemes or UCI_SCHEMES, bench.runs or (1 if bench.quick else 10))


def experiment(bench: Bench) -> None:
    """the same for --schemes on --data"""
    if not (bench.data and bench.schemes):
        sys.exit("this suite needs --data and --schemes")
    whole_sets(bench, bench.data, bench.schemes, bench.runs or 1)


def schemes(bench: Bench) -> None:
    """each scheme, filter and evaluator against Weka, one process for each scheme and data set"""
    rows = 600 if bench.quick else 6000
    shapes = {
        "small-mixed": Shape(300, numeric=6, nominal=6, classes=3, missing=0.03),
        "numbers-2-classes": Shape(rows, numeric=20),
        "labels-12-classes": Shape(rows, nominal=15, classes=12, missing=0.02),
        "regression": Shape(rows, numeric=10, nominal=3, classes=0),
        "text": Shape(rows, text=True),
    }
    data = bench.data or [bench.generate(name, shape) for name, shape in shapes.items()]
    chosen = bench.schemes or read_schemes(ROOT / "benches/schemes.txt")
    ratios = []
    for position, scheme in enumerate(chosen):
        # The quick mode takes each scheme on the first set that suits it, starting from a different one each time.
        start = (position + bench.seed) % 3 if bench.quick and not bench.data else 0
        for file in data[start:] + data[:start]:
            if (theirs := bench.weka(file, [scheme], bench.runs or 1)).failed:
                continue
            ours = bench.tenfold(file, [scheme], bench.runs or 1)
            ratios.append(Ratio(f"{file.stem}: {scheme}", ours.cpu, theirs.cpu, ours.megabytes))
            if bench.quick and not bench.data:
                break
    print_ratios(ratios)


def workbench(bench: Bench) -> None:
    """filters, selection and function schemes on large inputs; --scheme picks those that contain its text"""
    ratios = []
    for name, (shape, listed) in CASES.items():
        for scheme in (scheme for scheme in listed if any(text in scheme for text in bench.schemes or [""])):
            for file in bench.data or [bench.generate(name, shape)]:
                old = any(part in scheme for part in ONLY_IN_OLD_WEKA)
                theirs, extension = bench.weka_extended(file, scheme, old)
                title = f"{file.stem}: {re.sub(r'weka[.](classifiers[.][a-z]+|[a-zA-Z]+)[.]', '', scheme)}"
                if theirs.failed:
                    print(f"left out: {title}: {theirs.errors.strip().splitlines()[0]}")
                    continue
                ours = bench.tenfold(file, [scheme])
                title += ", Weka 3.6" * old + ", extended from Weka's first folds" * (extension > 0)
                ratios.append(Ratio(title, ours.cpu, theirs.cpu + extension, ours.megabytes))
    print_ratios(ratios)


def peers(bench: Bench) -> None:
    """forest, tree and neighbours against the fastest library; theirs without loading, ours less a ZeroR run"""
    rows = 1500 if bench.quick else 8000
    shapes = {
        "numbers-3-classes": Shape(rows, numeric=30, classes=3),
        "numbers-20-classes": Shape(rows, numeric=12, classes=20),
        "numbers-2%-missing": Shape(rows, numeric=30, classes=3, missing=0.02),
    }
    data = bench.data or [bench.generate(name, shape) for name, shape in shapes.items()]
    ratios = []
    for file in data[: 1 if bench.quick and not bench.data else None]:
        overhead = bench.tenfold(file, ["ZeroR"]).cpu
        for scheme in bench.schemes or PEERS:
            (kind, libraries), times = PEERS[scheme], {}
            for library in libraries:
                command = [sys.executable, str(ROOT / "benches/peer.py"), library, kind, str(file)]
                answer = subprocess.run(command, capture_output=True, text=True, check=False)
                if answer.returncode:
                    print(f"left out: {library}: {answer.stderr.strip().splitlines()[-1]}")
                else:
                    times[library] = float(answer.stdout.split()[-2])
            if times:
                ours, best = bench.tenfold(file, [scheme]), min(times, key=times.__getitem__)
                name = f"{file.name}: {scheme} against {best}"
                ratios.append(Ratio(name, max(ours.cpu - overhead, 0.001), times[best], ours.megabytes))
    print_ratios(ratios)
    if ratios:
        print(f"{math.prod(r.theirs / r.ours for r in ratios) ** (1 / len(ratios)):8.1f} in the geometric mean")


def scaling(bench: Bench) -> None:
    """ten times the rows, and the wall time of two threads against one"""
    rows = 1000 if bench.quick else 10_000
    small, large = (bench.generate(f"rows-{count}", Shape(count, numeric=20, nominal=4)) for count in (rows, 10 * rows))
    for scheme in bench.schemes or ["J48", "REPTree", "RandomForest -I 10", "AdaBoostM1", "LogitBoost", "NaiveBayes"]:
        few, many = bench.tenfold(small, [scheme]).cpu, bench.tenfold(large, [scheme]).cpu
        print(f"{many / few:8.1f} times the time for {10 * rows} rows ({many:.2f} s): {scheme}", flush=True)
    forest = write_manifest(bench.folder / "forest.toml", large, ["RandomForest"])
    forest.write_text(forest.read_text().replace("[evaluation]", '[evaluation]\nmethod = "split"'))
    manifests = {"one fold of one forest": forest} | ({} if bench.quick else {"UCI": ROOT / "experiments/uci.toml"})
    for name, manifest in manifests.items():
        one, two = bench.run(manifest, 1), bench.run(manifest, 2)
        print(
            f"{one.wall / two.wall:8.2f} times as fast on two threads ({two.wall:.2f} s, {two.megabytes:.0f} MB): {name}"
        )


def plumbing(bench: Bench) -> None:
    """loading, the cache and the reports"""
    arff = bench.generate("wide", Shape(20_000 if bench.quick else 100_000, numeric=70, nominal=8))
    header, _, body = arff.read_text().partition("@data\n")
    table = arff.with_suffix(".csv")
    names = [line.split()[1] for line in header.splitlines() if line.startswith("@attribute")]
    table.write_text(",".join(names) + "\n" + body)
    for file in (arff, table):
        usage = bench.command("inspect", file)
        print(f"{file.stat().st_size / 1e6 / usage.cpu:8.0f} MB/s, {usage.megabytes:.0f} MB: loading {file.suffix}")

    sets, runs = (20, 10) if bench.quick else (100, 20)
    text = f"[evaluation]\nruns = {runs}\n"
    for number in range(sets):
        file = bench.generate(f"tiny-{number}", Shape(60 + number, numeric=2, nominal=2))
        text += f"[[datasets]]\npath = {json.dumps(str(file))}\n"
    text += f'[[classifiers]]\nscheme = "OneR"\nparams = "-B {{size}}"\ngrid = {{ size = {list(range(1, 51))} }}\n'
    manifest, cache, folds = bench.folder / "many.toml", bench.folder / "cache", sets * 50 * runs * 10
    manifest.write_text(text)
    common = (manifest, "--cache", cache, "--threads", 1)
    for name, words in [
        ("cold run", ("run", *common, "--out", bench.folder / "many")),
        ("cached run", ("run", *common, "--out", bench.folder / "many")),
        ("report on another metric", ("report", *common, "--metric", "kappa", "--out", bench.folder / "kappa")),
    ]:
        usage = bench.command(*words)
        print(
            f"{1e6 * usage.cpu / folds:8.1f} µs a fold, {usage.cpu:.1f} s, {usage.megabytes:.0f} MB: {name}, {folds} folds"
        )
    print(f"{sum(len(files) for _, _, files in os.walk(cache)):8} files in the cache")


def million(bench: Bench) -> None:
    """a million rows of 78 numbers; this takes about an hour"""
    data = bench.data[0] if bench.data else bench.generate("million", Shape(1_000_000, numeric=78))
    for scheme in bench.schemes or ["J48", "RandomForest"]:
        usage = bench.tenfold(data, [scheme])
        print(f"{usage.cpu:8.0f} s, {usage.megabytes:.0f} MB: {scheme}", flush=True)
