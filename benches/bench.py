#!/usr/bin/env python3
"""Times tenfold beside Weka and other libraries, and prints the ratios, worst first.

Every figure is the CPU time of a whole process on one thread with no cache, unless its line says otherwise.
Generated inputs come from a fresh seed, so that nothing is tuned to them.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))

import suites
from common import ROOT, read_schemes
from timing import Bench

SUITES = {
    "uci": suites.uci,
    "experiment": suites.experiment,
    "schemes": suites.schemes,
    "workbench": suites.workbench,
    "peers": suites.peers,
    "scaling": suites.scaling,
    "plumbing": suites.plumbing,
    "million": suites.million,
}


def main() -> None:
    epilog = "suites:\n" + "\n".join(f"  {name:11}{suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suite", nargs="*", help="default: uci schemes workbench peers scaling plumbing")
    parser.add_argument("--quick", action="store_true", help="fewer runs and smaller inputs: under five minutes")
    parser.add_argument("--data", nargs="+", type=Path, default=[], help="ARFF files in place of the suite's own")
    parser.add_argument("--scheme", action="append", default=[], help="an option string in place of the suite's own")
    parser.add_argument("--schemes", type=Path, help="a file of option strings")
    parser.add_argument("--runs", type=int, help="runs of 10-fold cross-validation")
    parser.add_argument("--patience", type=float, default=10, help="workbench: seconds after which Weka starts no fold")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the generated inputs")
    options = parser.parse_args()
    if unknown := set(options.suite) - set(SUITES):
        parser.error(f"no suite called {unknown.pop()}")
    chosen = options.scheme + (read_schemes(options.schemes) if options.schemes else [])
    defaults = (
        ["schemes"] if chosen or options.data else ["uci", "schemes", "workbench", "peers", "scaling", "plumbing"]
    )
    if options.quick and "workbench" in defaults:
        defaults.remove("workbench")
    print(f"seed {options.seed}")
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as folder:
        bench = Bench(Path(folder), options.seed, options.quick, options.data, chosen, options.runs, options.patience)
        for name in options.suite or defaults:
            print(f"\n{name}: {SUITES[name].__doc__}", flush=True)
            SUITES[name](bench)


if __name__ == "__main__":
    main()
