"""How CPU time grows with ten times the input, where text columns have many values.

python tests/benchmarks/growth.py    about two minutes; proofs.py has the cases of reasoning
"""

import random
import tempfile
import warnings
from functools import partial
from pathlib import Path

from harness import make_high_cardinality_rows, measure_min_times, print_table

import pydt

MAX_RATIO = 15


def make_rows(row_count, value_count):
    """Return `row_count` rows whose text column `city` has `value_count` distinct values."""
    return make_high_cardinality_rows(
        row_count, value_count, seed=row_count, kind_effect=1, thresholds=(-0.5, 0.8)
    )


def write_wide_file(directory, row_count, column_count, value_count, prefix):
    """Write a CSV file of random values that start with `prefix`, and return its path."""
    rng = random.Random(0)
    values = [f"{prefix}{index}" for index in range(value_count)]
    lines = [",".join(f"c{index}" for index in range(column_count)) + ",y"]
    for row_index in range(row_count):
        lines.append(",".join(rng.choices(values, k=column_count)) + f",{'ab'[row_index % 2]}")
    path = directory / f"{row_count}-{column_count}-{value_count}.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def iter_cases(directory):
    """Yield each case's name, and a job for the small input and for the large."""
    learn = partial(pydt.learn, jobs=1)
    both_scaled = [make_rows(row_count, row_count // 6) for row_count in (3_000, 30_000)]
    values_scaled = [make_rows(30_000, value_count) for value_count in (500, 5_000)]
    for name, tables in [
        ("3,000 rows and 500 values, both times 10", both_scaled),
        ("30,000 rows, 500 values times 10", values_scaled),
    ]:
        yield f"--rules: {name}", *(partial(learn, rows, rules=True) for rows in tables)
        models = [learn(rows, group_values=True) for rows in tables]
        yield f"Prolog export: {name}", *(partial(model.export, "prolog") for model in models)
    for name, shapes in [
        ("30 rows of digits, 1,000 columns times 10", [(30, n, 9, "") for n in (1_000, 10_000)]),
        ("300 rows of 100 texts, 200 columns times 10", [(300, n, 100, "v") for n in (200, 2_000)]),
        (
            "200 columns, 300 rows and 100 texts, both times 10",
            [(n, 200, n // 3, "v") for n in (300, 3_000)],
        ),
    ]:
        paths = [write_wide_file(directory, *shape) for shape in shapes]
        yield f"Wide CSV: {name}", *(partial(learn, path) for path in paths)


def measure_cases(directory):
    """Yield a table row for each case: its CPU times on the small and the large input."""
    for name, *jobs in iter_cases(directory):
        small, large = (seconds.cpu for seconds in measure_min_times(*jobs, repeats=2))
        yield name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}", MAX_RATIO


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, warnings.catch_warnings(action="ignore"):
        header = ["Case", "Small, CPU s", "Large, CPU s", "Ratio", "Target"]
        print_table(header, measure_cases(Path(directory)))
