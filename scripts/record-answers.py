#!/usr/bin/env python3
"""Records what SciPy, statsmodels, baycomp, scikit-learn and Weka say, for the tests in tests/reports/.

Needs those Python packages and a JDK. It never runs tenfold.
"""

import csv
import io
import itertools
import math
import subprocess
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from baycomp import CorrelatedTTest
from common import ROOT, WEKA
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

OUT = ROOT / "tests/reports"
FOLDS, RUNS, ALPHA, ROPE = 3, 2, 0.05, 0.01
Row = dict[str, Any]
# By data set and classifier: each fold's accuracy in percent. A fold may be missing.
Scores = dict[str, dict[str, list[float]]]


def write(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def invent(datasets: int, names: str, step: float, seed: int) -> Scores:
    """Later classifiers are a little better. A coarse step makes ties."""
    random = np.random.default_rng(seed)
    return {
        f"set{number}": {
            name: [round(x / step) * step for x in random.normal(70 + 2 * place + random.normal(0, 3), 3, FOLDS * RUNS)]
            for place, name in enumerate(names)
        }
        for number in range(datasets)
    }


def comparisons(dataset: str, scores: dict[str, list[float]]) -> list[Row]:
    rows: list[Row] = []
    for a, b in itertools.combinations(scores, 2):
        x, y = np.array(scores[a]) / 100, np.array(scores[b]) / 100
        n, difference = len(x), float(np.mean(x - y))
        row = {"dataset": dataset, "classifier": a, "against": b, "difference": difference, "df": n - 1}
        if len(set(np.subtract(scores[a], scores[b]))) == 1:
            row |= {"p": float(difference == 0), "ci_low": difference, "ci_high": difference}
            row |= {"p_rope": float(abs(difference) <= ROPE)}
        else:
            error = stats.sem(x - y) * math.sqrt(1 + n / (FOLDS - 1))
            low, high = stats.t.interval(1 - ALPHA, n - 1, difference, error)
            better, same, worse = CorrelatedTTest.probs(x, y, ROPE, RUNS)
            row |= {"t": difference / error, "p": 2 * stats.t.sf(abs(difference / error), n - 1)}
            row |= {"ci_low": low, "ci_high": high, "p_better": better, "p_rope": same, "p_worse": worse}
        verdict = "tie" if row["p"] > ALPHA else "win" if difference > 0 else "loss"  # type: ignore[operator]
        rows.append(row | {"verdict": verdict})
    adjusted = multipletests([row["p"] for row in rows], method="holm")[1]
    return [row | {"p_holm": p} for row, p in zip(rows, adjusted, strict=True)]


def record_across(name: str, complete: Scores) -> None:
    names = list(next(iter(complete.values())))
    # Sums of these scores are exact, so ties are too.
    sums = np.array([[sum(scores[name]) for name in names] for scores in complete.values()])
    (n, k), ranks = sums.shape, stats.rankdata(-sums, axis=1).mean(axis=0)
    chi_squared, p = stats.friedmanchisquare(*sums.T)
    f = (n - 1) * chi_squared / (n * (k - 1) - chi_squared)
    needed = stats.studentized_range.ppf(1 - ALPHA, k, np.inf) * math.sqrt(k * (k + 1) / (12 * n))
    friedman = {"metric": "accuracy", "datasets": n, "chi_squared": chi_squared, "p_chi_squared": p, "f": f}
    friedman |= {"p": stats.f.sf(f, k - 1, (k - 1) * (n - 1)), "critical_difference": needed}
    pairs = list(itertools.combinations(range(k), 2))
    p_values = [stats.wilcoxon(sums[:, a], sums[:, b]).pvalue for a, b in pairs]
    adjusted = multipletests(p_values, method="holm")[1]
    wilcoxon = [
        {"classifier": names[a], "against": names[b], "p": p, "p_holm": p_holm}
        for (a, b), p, p_holm in zip(pairs, p_values, adjusted, strict=True)
    ]
    mean_ranks = [{"classifier": name, "mean_rank": rank} for name, rank in zip(names, ranks, strict=True)]
    for kind, rows in [("friedman", [friedman]), ("wilcoxon", wilcoxon), ("ranks", mean_ranks)]:
        write(OUT / f"statistics/{name}-{kind}.csv", rows)


def record_statistics(name: str, all_scores: Scores) -> None:
    lines = [
        {"Key_Dataset": dataset, "Key_Run": at // FOLDS + 1, "Key_Fold": at % FOLDS + 1, "Key_Scheme": scheme}
        | {"Number_of_training_instances": FOLDS - 1, "Number_of_testing_instances": 1, "Percent_correct": score}
        for dataset, by_scheme in all_scores.items()
        for scheme, scores in by_scheme.items()
        for at, score in enumerate(scores)
    ]
    write(OUT / f"statistics/{name}.csv", lines)
    full = {d: {c: s for c, s in scores.items() if len(s) == FOLDS * RUNS} for d, scores in all_scores.items()}
    if len(full) < 10:
        write(OUT / f"statistics/{name}-comparisons.csv", [row for d in full for row in comparisons(d, full[d])])
    if len(full) > 1:
        record_across(name, {dataset: scores for dataset, scores in full.items() if scores == all_scores[dataset]})


def weka(command: str, data: Path, scheme: str, *options: str) -> list[Row]:
    words = [str(WEKA), command, "--data", str(data), "--scheme", scheme, "--folds", str(FOLDS), *options]
    return list(csv.DictReader(io.StringIO(subprocess.run(words, check=True, capture_output=True, text=True).stdout)))


def by_scikit_learn(predictions: list[Row]) -> Row:
    actual, predicted = ([int(row[key]) for row in predictions] for key in ("actual", "predicted"))
    chances = np.array([row["probabilities"].split() for row in predictions], dtype=float)
    is_binary = chances.shape[1] == 2
    options = {"average": "binary" if is_binary else "macro", "zero_division": 0}
    truth = np.eye(chances.shape[1])[actual]
    columns = 1 if is_binary else slice(None)
    matrices = metrics.multilabel_confusion_matrix(actual, predicted)[columns]
    return {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(actual, predicted),
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "mcc": metrics.matthews_corrcoef(actual, predicted),
        "precision": metrics.precision_score(actual, predicted, **options),
        "recall": metrics.recall_score(actual, predicted, **options),
        "f1": metrics.f1_score(actual, predicted, **options),
        "specificity": np.mean(matrices[..., 0, 0] / matrices[..., 0, :].sum(axis=-1)),
        "roc_auc": metrics.roc_auc_score(truth[:, columns], chances[:, columns]),
        "pr_auc": metrics.average_precision_score(truth[:, columns], chances[:, columns]),
        "log_loss": -np.mean(np.log(np.maximum(chances[truth == 1], 1e-15))),
    }


def record_metrics() -> None:
    columns = {"accuracy": "Percent_correct", "kappa": "Kappa_statistic", "correlation": "Correlation_coefficient"}
    columns |= {"mae": "Mean_absolute_error", "rmse": "Root_mean_squared_error"}
    columns |= {"rae": "Relative_absolute_error", "rrse": "Root_relative_squared_error"}
    folds: list[Row] = []
    pooled: list[Row] = []
    for dataset, scheme in itertools.product(
        ["mixed", "numbers", "weighted", "regression"], ["ZeroR", "DecisionStump"]
    ):
        data, key = ROOT / f"tests/data/{dataset}.arff", {"dataset": dataset, "classifier": scheme}
        by_fold = defaultdict(list)
        if dataset in ("mixed", "numbers"):
            predictions = weka("predictions", data, scheme)
            for row in predictions:
                by_fold[int(row["fold"])].append(row)
            pooled += [key | {"metric": m, "pooled": value} for m, value in by_scikit_learn(predictions).items()]
        for fold, line in enumerate(weka("folds", data, scheme), 1):
            row = {
                metric: float(line[column]) / (100 if metric in ("accuracy", "rae", "rrse") else 1)
                for metric, column in columns.items()
                # Weka's correlation for a constant prediction is rounding noise.
                if line.get(column) and (metric, scheme) != ("correlation", "ZeroR")
            }
            folds.append(key | {"fold": fold} | (by_scikit_learn(by_fold[fold]) if by_fold else {}) | row)
    write(OUT / "metrics/folds.csv", folds)
    write(OUT / "metrics/summary.csv", pooled)


def main() -> None:
    warnings.simplefilter("ignore")
    several = invent(9, "ABCD", 2.0, 1)
    several["set0"]["B"] = several["set0"]["A"]
    several["set1"]["C"] = [score + 4 for score in several["set1"]["A"]]
    several["set2"]["D"].pop()
    record_statistics("several", several)
    record_statistics("one", invent(1, "ABC", 0.25, 2))
    record_statistics("tied", invent(16, "ABC", 8.0, 3))
    record_statistics("untied", invent(16, "ABC", 1 / 1024, 4))
    record_metrics()


if __name__ == "__main__":
    main()
