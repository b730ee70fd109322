"""Parquet output."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from pydt.cli.output import open_output
from pydt.cli.writers.columns import TableWriter
from pydt.cli.writers.spool import open_spool


@contextmanager
def open_parquet_writer(path: str, header: Sequence[str]) -> Iterator[TableWriter]:
    with open_spool(path, len(header)) as spool, open_output(path) as stream:
        yield spool
        names = {str(index): name for index, name in enumerate(header)}
        pl.concat(spool.scan_parts()).rename(names).sink_parquet(stream.buffer)
