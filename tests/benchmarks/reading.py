"""Time to read and type tables, memory of worst-case inputs, and Ctrl-C latency.

Run it with `python tests/benchmarks/reading.py`. Each measurement runs in a new process
and returns a table row: its title, result and target.
"""

import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import call_in_subprocess, get_peak_megabytes, measure_min_times, print_table

import pydt
from pydt.data.training import read_training
from pydt.engine.encode import encode_training_table


def make_wide_table(row_count):
    """Return a DataFrame of 8 real, 6 integer and 5 text features and a target, `kind`."""
    rng = np.random.default_rng(0)
    categories = np.array([f"word{n}" for n in range(12)])
    table = pd.DataFrame(
        {f"real{n}": rng.normal(size=row_count).round(6) for n in range(8)}
        | {f"integer{n}": rng.integers(1000, size=row_count) for n in range(6)}
        | {f"text{n}": rng.choice(categories, row_count) for n in range(5)}
    )
    score = (
        table.real0
        + table.integer0 / 500
        + (table.text0 < "word3")
        + rng.normal(size=row_count) / 4
    )
    return table.assign(kind=np.where(score > 1.4, "high", "low"))


def measure_csv_reading():
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.csv"
        make_wide_table(1_000_000).to_csv(path, index=False)
        pydt_time, pandas_time = measure_min_times(
            lambda: encode_training_table(read_training(path)), lambda: pd.read_csv(path)
        )
    return (
        "Read, type and encode a CSV of 1,000,000 rows and 20 columns",
        f"{pydt_time.wall:.2f} s: {pydt_time.wall / pandas_time.wall:.1f} times "
        f"`pandas.read_csv` ({pydt_time.cpu / pandas_time.cpu:.1f} times in CPU)",
        "3 times at most",
    )


def measure_type_inference(row_count):
    table = make_wide_table(row_count)
    (seconds,) = measure_min_times(lambda: read_training(table), repeats=5)
    return (
        f"Type a DataFrame of {row_count:,} rows and 20 columns",
        f"{seconds.wall * 1000:.0f} ms",
        "",
    )


def measure_learning_with_identifier():
    """Learn with an identifier column kept as a feature, which costs more than excluding it."""
    row_count = 200_000
    table = make_wide_table(row_count).assign(ticket=[f"T{n}" for n in range(row_count)])
    weights = np.random.default_rng(1).uniform(0.5, 2, row_count)
    (seconds,) = measure_min_times(
        lambda: pydt.learn(table, target="kind", weight=weights, nominal="ticket"), repeats=1
    )
    return (
        "Learn 200,000 rows with all-different weights and an identifier",
        f"{get_peak_megabytes():.0f} MB at the peak; "
        f"{seconds.wall:.0f} s ({seconds.cpu:.0f} s of CPU)",
        "under 1,000 MB",
    )


def measure_single_row_prediction():
    table = make_wide_table(5000)
    model = pydt.learn(table)
    rows = table.head(1000).to_dict("records")
    megabytes, start = [], time.process_time()
    for _ in range(300):
        for row in rows:
            model.predict(row)
        megabytes.append(psutil.Process().memory_info().rss / 1e6)
    seconds_per_row = (time.process_time() - start) / 300_000
    return (
        "Predict 300,000 single rows",
        f"{megabytes[9]:.1f} MB after 10,000 and {megabytes[-1]:.1f} MB at the end; "
        f"{seconds_per_row * 1e6:.0f} µs each",
        "steady memory",
    )


def measure_interrupt_latency():
    """Send SIGINT to this process after delays that cover reading, encoding and tree growth."""
    rng = np.random.default_rng(0)
    X, y = rng.random((1_000_000, 10)), rng.integers(8, size=1_000_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal_times, latencies = [], []

    def send_sigint():
        signal_times.append((time.perf_counter(), time.process_time()))
        os.kill(os.getpid(), signal.SIGINT)

    for delay in (0.05, 0.3, 1, 2, 4, 8):
        timer = threading.Timer(delay, send_sigint)
        timer.start()
        try:
            pydt.learn(X, y)
            timer.cancel()
        except KeyboardInterrupt:
            latencies.append(
                np.subtract((time.perf_counter(), time.process_time()), signal_times[-1])
            )
    wall, cpu = np.max(latencies, axis=0)
    return (
        "Stop a fit of 1,000,000 rows with Ctrl-C",
        f"{wall:.2f} s at worst ({cpu:.2f} s of CPU)",
        "1 s at most",
    )


MEASUREMENTS = [
    (measure_csv_reading,),
    (measure_type_inference, 50_000),
    (measure_type_inference, 1_000_000),
    (measure_learning_with_identifier,),
    (measure_single_row_prediction,),
    (measure_interrupt_latency,),
]

if __name__ == "__main__":
    print_table(["Work", "Result", "Target"], (call_in_subprocess(*call) for call in MEASUREMENTS))
