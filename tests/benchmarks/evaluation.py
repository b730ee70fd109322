"""CPU time of `pydt.evaluate` with many rows, leaves or classes, and with an output for each row.

Run it with `python tests/benchmarks/evaluation.py [CASE...]`. docs/evaluation.md has its table.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from harness import call_in_subprocess, get_peak_megabytes, measure_min_times, print_table

import pydt

FOLD_COUNT = 3
CASES = {
    "rows": (1_000_000, {}),
    "leaves": (100_000, {"algorithm": "id3"}),
    "classes": (20_000, {}),
    "boosting": (200_000, {"algorithm": "boosting", "trees": 30}),
    "regression": (200_000, {"algorithm": "boosting", "trees": 30}),
}


def make_table(case, row_count):
    """Return six integer features, and a noisy binary target, 200 classes or a number."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"x{index}": rng.integers(100, size=row_count) for index in range(6)})
    if case == "classes":
        return table.assign(y=(2 * table.x0 + (table.x1 > 50)).map("c{}".format))
    score = table.x0 + table.x1 * (table.x2 > 40) + rng.normal(0, 15, row_count)
    return table.assign(y=score if case == "regression" else score > 100)


def measure_case(case):
    """Return the table row of `case`."""
    warnings.simplefilter("ignore")
    row_count, options = CASES[case]
    table = make_table(case, row_count)
    model = pydt.learn(table, jobs=1, **options)
    times = measure_min_times(
        lambda: pydt.evaluate(table, folds=FOLD_COUNT, jobs=1, **options),
        lambda: pydt.evaluate(table, model=model),
        repeats=1,
    )
    target = "a number" if model.task == "regression" else f"{len(model.classes)} classes"
    sizes = f"{row_count:,}", target, model.tree_count, f"{model.size:,}"
    return *sizes, *(f"{time.cpu:.1f} s" for time in times), f"{get_peak_megabytes():,.0f} MB"


if __name__ == "__main__":
    header = ["Rows", "Target", "Trees", "Leaves"]
    header += [f"{FOLD_COUNT} folds", "Saved model", "Peak memory"]
    print_table(header, [call_in_subprocess(measure_case, case) for case in sys.argv[1:] or CASES])
