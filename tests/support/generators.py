"""Seeded random training data. The target is the last column; equal arguments give equal rows."""

import random
from datetime import date, timedelta

import numpy as np
import pandas as pd


def make_mixed_table(seed, row_count=200, missing_rate=0.1):
    """Return a DataFrame of numeric and nominal features and a noisy three-class target, `kind`."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "length": rng.normal(size=row_count).round(2),
            "count": rng.integers(40, size=row_count).astype(float),
            "colour": rng.choice(list("abcdef"), row_count),
            "shape": rng.choice(list("xyz"), row_count),
        }
    )
    score = (table.length > 0.3) * 1 + table.colour.isin(list("ace")) + (table["count"] > 30)
    is_noise = rng.random(row_count) < 0.15
    class_indices = np.where(is_noise, rng.integers(3, size=row_count), score % 3)
    labels = np.array(["low", "mid", "top"])[class_indices]
    return mask_cells(table, missing_rate, rng).assign(kind=labels)


def make_dated_table(seed):
    """Return a DataFrame of 40 to 199 rows of integers, reals, text, dates and a target, `kind`.

    The features have many tied values and, if `seed` is odd, missing values.
    """
    rng = np.random.default_rng(seed)
    row_count, start = rng.integers(40, 200), pd.Timestamp("2024-01-01")
    table = pd.DataFrame(
        {
            "integer": rng.integers(-5, 9, row_count),
            "real": rng.normal(size=row_count).round(2),
            "text": rng.choice(list("abcd"), row_count),
            "day": start + pd.to_timedelta(rng.integers(50, size=row_count), "D"),
        }
    )
    score = table.integer / 4 + table.real * (table.text < "c") + table.day.dt.month
    labels = np.array(list("pqr"))[(score + rng.normal(size=row_count) / 3).astype(int) % 3]
    return mask_cells(table, 0.15 * (seed % 2), rng).assign(kind=labels)


def mask_cells(table, missing_rate, rng):
    """Return a copy of the DataFrame `table`, each cell missing with probability `missing_rate`."""
    return table.mask(rng.random(table.shape) < missing_rate)


def make_mixed_rows(seed, row_count=300, missing_rate=0.08):
    """Return dicts of nominal, date, float and boolean features and a noisy target, `grade`."""
    rng, rows = random.Random(seed), []
    for _ in range(row_count):
        row = {
            "colour": rng.choice(["red", "green", "blue", "grey", "pink"]),
            "since": date(2020, 1, 1) + timedelta(rng.randrange(700)),
            "size": round(rng.uniform(-5, 5), 1),
            "paid": rng.random() < 0.5,
        }
        score = (row["colour"] in ("red", "grey")) + (row["since"].year > 2020 and row["size"] > -2)
        label = "abc"[score] if rng.random() < 0.9 else rng.choice("abc")
        rows.append(_mask_row(row, missing_rate, rng) | {"grade": label})
    return rows


def make_discrete_rows(seed, *, binary=False, missing_rate=0):
    """Return 20 to 70 dicts of nominal and integer features `c0`, `c1`... and a noisy target, `y`.

    If `binary`, there are two classes and every feature is nominal with two values.
    """
    rng, rows = random.Random(seed), []
    domains = ["pq"] * 4 if binary else ["pqr", "pq", range(9), "pqrs", range(30)]
    for _ in range(rng.randint(20, 70)):
        row = {f"c{index}": rng.choice(domain) for index, domain in enumerate(domains)}
        label = "ab"[row["c0"] == "p" or (row["c1"] == "q" and str(row["c2"]) in "p01234")]
        random_label = rng.choice("ab" if binary else "abc")
        row = _mask_row(row, missing_rate, rng)
        rows.append(row | {"y": random_label if rng.random() < 0.25 else label})
    return rows


def make_noise_rows(seed, row_count=300):
    """Return dicts of nominal features `a` to `f` and a target, `y`, independent of them."""
    rng = random.Random(seed)
    return [{name: rng.choice("pqr") for name in "abcdefy"} for _ in range(row_count)]


def _mask_row(row, missing_rate, rng):
    return {name: None if rng.random() < missing_rate else value for name, value in row.items()}
