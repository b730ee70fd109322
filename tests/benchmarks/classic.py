"""CPU time of the classic learners on Prolog facts, and of ID3, traces and user-defined trees."""

import json
from pathlib import Path

import numpy as np
from harness import measure_min_times, print_table

import pydt

from support.runners import get_stdout, run_prolog

LEARNERS = {
    "dtlearn": "`dtlearn/4`, 10 attributes as `val/3` facts",
    "nominal": "`c45:learn/2`, 10 nominal attributes",
    "mixed": "`c45:learn/2`, 5 nominal and 5 numeric",
}


def measure_fact_learners():
    """Yield a table row for each learner: its CPU times on 10,000 and 100,000 examples."""
    script = Path(__file__).with_name("classic_timing.pl")
    for name, title in LEARNERS.items():
        small, large, is_recovered = json.loads(get_stdout(run_prolog(f"main({name})", script)))
        yield (
            title,
            f"{small:.2f}",
            f"{large:.2f}",
            f"{large / small:.1f}",
            "at most 15",
            is_recovered,
        )


def measure_operations():
    """Yield a table row for each row count: the CPU time of each job of `make_jobs`."""
    for row_count in (100, 100_000):
        rng = np.random.default_rng(0)
        table = rng.random((row_count, 10))
        labels = ((table[:, 0] > 0.3) & (table[:, 1] < 0.8)) ^ (rng.random(row_count) < 0.05)
        unpruned = pydt.learn(table, labels, prune=False)
        times = measure_min_times(*make_jobs(table, labels, unpruned))
        yield f"{row_count:,}", *(f"{seconds.cpu:.3f}" for seconds in times)


def make_jobs(table, labels, unpruned):
    """Return a callable for each timed operation, in the order of the table's columns."""
    return (
        lambda: pydt.learn(table, labels),
        lambda: pydt.learn(table, labels, algorithm="id3"),
        lambda: str(pydt.trace(table, labels)),
        lambda: pydt.from_tree(unpruned.tree, table, labels),
        lambda: unpruned.prune(table, labels),
    )


if __name__ == "__main__":
    time_headers = ["CPU s, 10,000 examples", "CPU s, 100,000"]
    print_table(
        ["From facts", *time_headers, "Ratio", "Target", "Finds the planted rule"],
        measure_fact_learners(),
    )
    operations = ["`learn`", "ID3", "`trace`, printed", "`from_tree`", "`prune`"]
    print_table(
        ["Rows, with 5% noise", *(f"{name}, CPU s" for name in operations)], measure_operations()
    )
