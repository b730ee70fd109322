"""Seeded random tables for comparing the tree learners with their naive references."""

import random

import pandas as pd

import pydt


def make_column(rng, row_count, missing_rates, value_counts):
    """Return a column's cells and, for each, a score in [0, 1) that determines the class."""
    scores = [rng.random() for _ in range(row_count)]
    value_count = rng.choice(value_counts)
    if value_count > 90 or rng.random() < 0.5:
        scale = rng.choice([1, 0.25, 2.0**-30])
        cells = [int(score * value_count) * scale for score in scores]
    else:
        cells = [f"v{int(score * value_count):02}" for score in scores]
    missing_rate = rng.choice(missing_rates)
    return [cells[0], *(None if rng.random() < missing_rate else c for c in cells[1:])], scores


def make_problem(
    seed,
    row_counts=(6, 15, 40, 120, 400),
    missing_rates=(0, 0, 0, 0.03, 0.25),
    value_counts=(2, 3, 5, 12, 90, 10**6),
):
    """Return (cells of each column, labels, weights, options for C4.5)."""
    rng = random.Random(seed)
    row_count, class_count, noise = (
        rng.choice(row_counts),
        rng.choice([2, 2, 3, 7]),
        rng.choice([0, 0.05, 0.3]),
    )
    columns = [
        make_column(rng, row_count, missing_rates, value_counts) for _ in range(rng.randint(1, 6))
    ]
    cells, scores = zip(*columns, strict=True)
    classes = (int(sum(row[:3]) * class_count) % class_count for row in zip(*scores, strict=True))
    labels = [f"c{rng.randrange(class_count) if rng.random() < noise else c}" for c in classes]
    make_weight = rng.choice(
        [lambda: 1] * 3 + [lambda: rng.randint(1, 4), lambda: rng.uniform(0.1, 3)]
    )
    options = {
        "min_leaf": rng.choice([1, 2, 2, 2, 2.5, 5, 30]),
        "confidence": rng.choice([0.25, 0.25, 0.02, 0.45]),
        "prune": rng.random() < 0.8,
        "raising": rng.random() < 0.8,
    }
    return cells, labels, [make_weight() for _ in labels], options


def encode_problem(cells, labels, weights):
    """Return the (columns, classes, rows) that the naive learners take; see naive_c45.py."""
    classes = sorted(set(labels))
    columns = [
        (f"x{index}", sorted(set(values) - {None}) if isinstance(values[0], str) else None)
        for index, values in enumerate(cells)
    ]
    rows = list(zip(zip(*cells, strict=True), map(classes.index, labels), weights, strict=True))
    return columns, classes, rows


def learn_problem(cells, labels, weights, **options):
    """Return pydt's model for the problem, with `weights` as counts of rows."""
    columns, _, _ = encode_problem(cells, labels, weights)
    frame = pd.DataFrame({name: values for (name, _), values in zip(columns, cells, strict=True)})
    nominal = [name for name, values in columns if values]
    return pydt.learn(
        frame, labels, weight=weights, weight_type="frequency", nominal=nominal, **options
    )
