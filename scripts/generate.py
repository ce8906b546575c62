#!/usr/bin/env python3
"""Generates ARFF files with a learnable class. Run by itself, it rewrites the small sets of the tests."""

import random
from dataclasses import dataclass
from pathlib import Path

from common import ROOT

WORDS = ["rain", "wind", "sun", "frost", "hail", "cloud", "mist", "storm", "calm", "heat", "snow", "dew", "gale", "fog", "thaw", "breeze"]  # fmt: skip


@dataclass(frozen=True)
class Shape:
    rows: int
    numeric: int = 0
    nominal: int = 0
    classes: int = 2
    """0 gives a numeric class."""
    missing: float = 0.0
    weighted: bool = False
    """Fractional weights, and a few rows without a class."""
    text: bool = False


def write_arff(path: Path, shape: Shape, seed: int) -> Path:
    """Each class is a mixture of three clusters. Numbers have 0 to 4 decimals, so some columns are full of ties."""
    rng = random.Random(seed)
    sizes = [2 + column % 5 for column in range(shape.nominal)]
    clusters = [
        (
            [rng.gauss(0, 1.5 / (1 + column) ** 0.5) for column in range(shape.numeric)],
            [[rng.random() ** 2 + 0.05 for _ in range(size)] for size in sizes],
            [rng.random() ** 3 for _ in WORDS],
        )
        for _ in range(3 * (shape.classes or 2))
    ]
    labels = ",".join(f"c{label}" for label in range(shape.classes))
    with path.open("w") as file:
        print(f"% Generated from seed {seed}.\n@relation {path.stem}", file=file)
        for column in range(shape.numeric):
            print(f"@attribute x{column} numeric", file=file)
        for column, size in enumerate(sizes):
            print(f"@attribute n{column} {{{','.join(f'v{value}' for value in range(size))}}}", file=file)
        print("@attribute words string\n" * shape.text, end="", file=file)
        print(f"@attribute class {f'{{{labels}}}' if labels else 'numeric'}\n@data", file=file)
        for _ in range(shape.rows):
            cluster = int(len(clusters) * rng.random() ** 1.3)
            means, odds, word_odds = clusters[cluster]
            numbers = [rng.gauss(mean, 1) for mean in means]
            cells = [f"{round(number, (column + 2) % 5) + 0:g}" for column, number in enumerate(numbers)]
            cells += [f"v{rng.choices(range(len(weights)), weights)[0]}" for weights in odds]
            if shape.text:
                cells.append(f"'{' '.join(rng.choices(WORDS, word_odds, k=rng.randint(2, 9)))}'")
            if shape.missing:
                cells = ["?" if rng.random() < shape.missing else cell for cell in cells]
            label = f"c{cluster // 3}" if labels else f"{cluster + sum(numbers[:3]) + rng.gauss(0, 0.5):.3f}"
            cells.append("?" if shape.weighted and rng.random() < 0.03 else label)
            if shape.weighted:
                cells.append(f"{{{rng.uniform(0.2, 3):.2f}}}")
            print(",".join(cells), file=file)
    return path


TEST_DATA = {
    "numbers": Shape(300, numeric=6, classes=3),
    "mixed": Shape(250, numeric=4, nominal=4, missing=0.05),
    "weighted": Shape(200, numeric=3, nominal=3, classes=4, missing=0.05, weighted=True),
    "regression": Shape(150, numeric=4, nominal=2, classes=0, missing=0.02),
    "text": Shape(150, numeric=1, text=True),
    "complete-regression": Shape(120, numeric=3, nominal=2, classes=0),
}

if __name__ == "__main__":
    for position, (name, test_shape) in enumerate(TEST_DATA.items()):
        write_arff(ROOT / f"tests/data/{name}.arff", test_shape, position + 1)
    # Too wide for the tests that run every scheme.
    write_arff(ROOT / "tests/weka/wide.arff", Shape(50, numeric=300, classes=3), 7)
    # PART's rules soon cover the few rows that missing values split, and leave whole weights with inexact sums.
    write_arff(ROOT / "tests/weka/few-missing.arff", Shape(200, numeric=32, nominal=1, classes=16, missing=0.001), 13)
