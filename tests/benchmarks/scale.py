"""Peak memory of `pydt learn` and `pydt predict` as a function of the row count of a file.

Run it with `python tests/benchmarks/scale.py [ROWS...]`. docs/scalability.md has its table.
"""

import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from harness import call_in_subprocess, get_peak_megabytes, print_table

# These are lazy so that they do not add to the memory of the measured subprocesses.
lazy import polars as pl
lazy from reading import make_wide_table

lazy from pydt.cli import main


def write_files(directory, row_count):
    """Write the same `row_count` rows to table.csv and table.parquet in `directory`."""
    table = pl.from_pandas(make_wide_table(row_count))
    table.write_csv(directory / "table.csv")
    table.write_parquet(directory / "table.parquet")


def measure_command_peak(directory, *arguments):
    """Run `pydt ARGUMENTS` in this process, and return the process's peak memory in megabytes."""
    with (
        open(directory / "output", "w") as output,
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        main([str(argument) for argument in arguments], standalone_mode=False)
    return get_peak_megabytes()


def measure_memory(row_count):
    """Return the table row for `row_count`: the file size and the peak memory of each command."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        csv, parquet = directory / "table.csv", directory / "table.parquet"
        model = directory / "model.pl"
        call_in_subprocess(write_files, directory, row_count)
        megabytes = [
            csv.stat().st_size / 1e6,
            call_in_subprocess(measure_command_peak, directory, "learn", csv, "-o", model),
            call_in_subprocess(measure_command_peak, directory, "predict", model, csv),
            call_in_subprocess(measure_command_peak, directory, "predict", model, parquet),
        ]
    return f"{row_count:,}", *(f"{size:,.0f} MB" for size in megabytes)


if __name__ == "__main__":
    header = ["Rows", "CSV file", "Learn from it", "Predict it", "Predict it as Parquet"]
    print_table(header, map(measure_memory, map(int, sys.argv[1:] or (100_000, 300_000))))
