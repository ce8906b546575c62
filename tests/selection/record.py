#!/usr/bin/env python3
"""Records the attributes that Weka selects on whole files, or with --compare holds `tenfold select` against them.

Components that Weka 3.9.7 lacks are run in Weka 3.6.14, which is Debian's `weka` package.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "scripts"))

from common import ROOT, TENFOLD, WEKA, read_schemes

OLD_WEKA = ["java", "-cp", "/usr/share/java/weka.jar"]
ONLY_IN_OLD = re.compile("ChiSquared|Consistency|(Race|Genetic|Random|Exhaustive|Rank)Search")
PACKAGE = "weka.attributeSelection."


def listed(pattern: str, command: list[str]) -> str | None:
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    found = re.search(pattern, output)
    return found[1] if found else None


def ask_weka(data: Path, evaluator: str, search: str) -> str | None:
    java = OLD_WEKA if ONLY_IN_OLD.search(evaluator + search) else [str(WEKA), "java"]
    name, *options = evaluator.split()
    command = [*java, PACKAGE + name, "-i", str(data), "-c", "last", "-s", PACKAGE + search, *options]
    return listed(r"Selected attributes: ?([\d,]*)", command)


def ask_tenfold(data: Path, evaluator: str, search: str) -> str | None:
    command = [str(TENFOLD), "select", str(data), "--evaluator", evaluator, "--search", search]
    return listed(r"attributes: ([\d,]*)", command)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compare", nargs="+", type=Path, metavar="FILE", help="ARFF files to compare on")
    parser.add_argument("--only", default="", metavar="PATTERN", help="with --compare, only the pairs that match")
    options = parser.parse_args()
    pairs = [line.split(" | ") for line in read_schemes(HERE / "pairs.txt") if re.search(options.only, line)]
    files = options.compare or [ROOT / f"tests/data/{name}.arff" for name in ("numbers", "mixed", "regression")]
    answers = [
        (data, evaluator, search, theirs)
        for data in files
        for evaluator, search in pairs
        if (theirs := ask_weka(data, evaluator, search)) is not None
    ]
    if not options.compare:
        lines = ["\t".join((answer[0].relative_to(ROOT).as_posix(), *answer[1:])) for answer in answers]
        (HERE / "weka.tsv").write_text("\n".join(["data\tevaluator\tsearch\tselected", *lines]) + "\n")
        return 0
    differences = 0
    for data, evaluator, search, theirs in answers:
        if (ours := ask_tenfold(data, evaluator, search)) != theirs:
            differences += 1
            print(f"{data.name}: {evaluator} | {search}\n  Weka    {theirs}\n  tenfold {ours}")
    print(f"{len(answers) - differences} of {len(answers)} selections are equal")
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
