"""Timing, memory measurement, reference data and Markdown output for the benchmark scripts.

Importing this module also puts tests/ on `sys.path`, so that a script can import `support`.
"""

import multiprocessing
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

lazy import pandas as pd

lazy from pydt.data.training import read_training

lazy from support.paths import SHARED

sys.path.append(str(Path(__file__).resolve().parents[1]))


class Seconds(NamedTuple):
    wall: float
    cpu: float


def measure_min_times(*jobs, repeats=3):
    """Return the minimum Seconds of each callable in `jobs`, over `repeats` rounds.

    The jobs are interleaved, so that changes in machine load affect them equally.
    """
    rounds = [[_measure_time(job) for job in jobs] for _ in range(repeats)]
    return [Seconds(*map(min, zip(*times, strict=True))) for times in zip(*rounds, strict=True)]


def _measure_time(job):
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    job()
    return Seconds(time.perf_counter() - wall_start, time.process_time() - cpu_start)


def call_in_subprocess(function, *args):
    """Return `function(*args)`, called in a new process so that its peak memory is isolated."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def get_peak_megabytes():
    """Return the peak resident memory of this process (Linux only)."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def get_reference_directory():
    """Return the directory of the reference data, or exit with a message if it does not exist."""
    directory = SHARED / "reference"
    if not directory.is_dir():
        sys.exit(f"this benchmark needs the reference data in {SHARED}")
    return directory


def get_reference_path(name):
    """Return the path of the ARFF file of the reference data set `name`."""
    return get_reference_directory() / "data" / f"{name}.arff"


def read_reference_frame(name):
    """Return the reference data set `name` with the dtypes of `pandas.read_csv`, target last."""
    table = read_training(get_reference_path(name))
    frame = {}
    for column in (*table.features.columns, table.target):
        values = column.attribute.values
        cells = pd.Series(column.cells)
        if values is not None:
            cells = cells.map(dict(enumerate(map(str, values))))
        frame[column.attribute.name] = cells if column.known is None else cells.where(column.known)
    return pd.DataFrame(frame)


def make_high_cardinality_rows(row_count, value_count, *, seed, kind_effect, thresholds):
    """Return dicts whose text feature `city` has `value_count` values and sets half of the labels.

    Each other label is the number of `thresholds` that a score of the remaining features exceeds;
    `kind_effect` is the coefficient of the feature `kind` in that score.
    """
    rng, rows = random.Random(seed), []
    for _ in range(row_count):
        city = rng.randrange(value_count)
        row = {name: rng.gauss() for name in "abc"} | {"kind": rng.choice("pqrstu")}
        score = row["a"] + row["b"] * row["c"] + kind_effect * (row["kind"] == "p")
        label = city % 3 if rng.random() < 0.5 else sum(score > value for value in thresholds)
        rows.append({"city": f"city{city}", **row, "y": f"class{label}"})
    return rows


def print_table(header, rows):
    """Print a Markdown table, flushing each of the iterable `rows` as soon as it is computed."""
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|", flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
