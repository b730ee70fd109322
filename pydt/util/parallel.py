"""Parallel processing of a table's columns."""

import os
from collections.abc import Callable, Iterable
lazy from concurrent.futures import ThreadPoolExecutor

_MIN_PARALLEL_ROWS = 20_000
"""From this many rows, most of the time goes to numpy, polars and Arrow, outside the GIL."""


def map_columns[Item, Result](
    function: Callable[[Item], Result], columns: Iterable[Item], row_count: int
) -> list[Result]:
    """Apply `function` to each column. If several calls fail, the first one's error is raised."""
    if row_count < _MIN_PARALLEL_ROWS:
        return [function(column) for column in columns]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(function, columns))


def is_partitioned(table: object) -> bool:
    """Return whether `table` is a Dask frame, without importing Dask."""
    return hasattr(table, "map_partitions") and hasattr(table, "columns")
