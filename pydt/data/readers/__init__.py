"""Reading a file, stream, frame or matrix as a `RawTable`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pydt.data.options import SourceOptions
from pydt.data.raw_table import RawTable
from pydt.data.readers.memory import read_in_memory
lazy from pydt.data.readers.files import open_source

_NO_OPTIONS = SourceOptions()


def read_raw_table(source: object, options: SourceOptions = _NO_OPTIONS) -> RawTable:
    """Read all of `source` as one table."""
    (raw,) = read_parts(source, options, batched=False)
    return raw


def read_parts(source: object, options: SourceOptions, batched: bool = True) -> Iterator[RawTable]:
    """Read `source` in one or more parts, of bounded size if `batched` and the format allows."""
    if not isinstance(source, str | os.PathLike) and not callable(getattr(source, "read", None)):
        if not isinstance(source, RawTable):
            options.reject_layout_options("a table in memory")
        yield replace(read_in_memory(source), options=options)
        return
    conventions: dict[str, str | None] = {}
    partial_names: set[str] = set()

    def read_all_parts() -> Iterator[RawTable]:
        parts = (replace(raw, options=options) for raw in read_file(batched))
        first_parts = list(islice(parts, 2))
        if len(first_parts) == 1:
            yield first_parts[0]
            return
        start = 0
        while raw := first_parts.pop(0) if first_parts else next(parts, None):
            raw = replace(raw, conventions=conventions, partial_names=partial_names)
            rows = range(start, start + raw.row_count)
            yield replace(raw, source_rows=rows, read_all_parts=read_all_parts)
            start = rows.stop

    with open_source(source, options) as read_file:
        yield from read_all_parts()
