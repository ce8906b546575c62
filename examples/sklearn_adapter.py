"""Runs any scikit-learn estimator as a tenfold classifier.

    command = ["python3", "sklearn_adapter.py", "sklearn.ensemble.RandomForestClassifier", "n_estimators=100"]

For your own estimator or pipeline, name a file and the class or function in it: "my_model.py:build".
Nominal attributes are one-hot encoded. If the estimator takes no missing values, they become the training rows' mean.
"""

import ast
import importlib
import json
import os
import runpy
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.utils import get_tags

Message = dict[str, Any]
Matrix: TypeAlias = NDArray[np.float64]


def literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def build(name: str, *settings: str) -> Any:
    path, _, function = name.rpartition(":")
    module, _, kind = name.rpartition(".")
    make = runpy.run_path(path)[function] if path else getattr(importlib.import_module(module), kind)
    parameters = {key: literal(value) for key, value in (setting.split("=", 1) for setting in settings)}
    estimator = make(**parameters)
    # A cached fold must be the one that a second run would give.
    seeds = {key: 1 for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None}
    return estimator.set_params(**seeds)


def encode(attribute: Message) -> Matrix:
    values = np.array(attribute["values"], dtype=float)[:, None]
    if attribute["type"] == "numeric":
        return values
    return np.asarray(values == np.arange(len(attribute["labels"])), dtype=float)


def predict(estimator: Any, table: Matrix, classes: int, fold: Message) -> Message:
    targets = np.array(fold["targets"], dtype=float)
    known = ~np.isnan(targets)
    train, test = table[np.array(fold["train"])[known]], table[fold["test"]]
    if not get_tags(estimator).input_tags.allow_nan and (np.isnan(train).any() or np.isnan(test).any()):
        imputer = SimpleImputer().fit(train)
        train, test = imputer.transform(train), imputer.transform(test)
    weights = {"sample_weight": np.array(fold["weights"])[known]} if fold["weights"] else {}
    model = clone(estimator).fit(train, targets[known].astype(int if classes else float), **weights)
    if not classes:
        return {"values": model.predict(test).tolist()}
    probabilities = np.zeros((len(test), classes))
    if hasattr(model, "predict_proba"):
        probabilities[:, model.classes_] = model.predict_proba(test)
    else:
        probabilities[np.arange(len(test)), model.predict(test)] = 1
    return {"probabilities": probabilities.tolist()}


def main() -> None:
    # Whatever the estimator prints goes to tenfold's log, and not among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    estimator = build(*sys.argv[1:])
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["type"] == "data":
            table = np.hstack([encode(attribute) for attribute in message["attributes"]])
            classes = len(message["class"]["labels"])
            continue
        try:
            answer = predict(estimator, table, classes, message)
        except (ValueError, TypeError) as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
