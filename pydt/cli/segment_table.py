"""The table that `show --segments -o` writes."""

import numpy as np

from pydt.cli.writers import open_table_writer
from pydt.cli.writers.columns import CodedColumn, NumberColumn, OutputColumn, TextColumn
from pydt.results.segments import Segments

_ID_FIELDS = ("tree", "leaf", "prediction")
_NUMBER_FIELDS = ("rows", "share", "predicted", "rate", "lift")


def write_segments(path: str, segments: Segments) -> None:
    """Write a row for each segment. A column is omitted if no segment has a value for it."""
    columns: dict[str, OutputColumn] = {}
    for name in (*_ID_FIELDS, *_NUMBER_FIELDS):
        values = [getattr(segment, name) for segment in segments]
        if segments and all(value is None for value in values):
            continue
        if name in _NUMBER_FIELDS:
            columns[name] = NumberColumn(np.array(values, float))
        else:
            columns[name] = CodedColumn(values, np.arange(len(values)))
    columns["conditions"] = TextColumn(np.array([s.description for s in segments], object))
    with open_table_writer(path, list(columns)) as writer:
        writer.write_batch(list(columns.values()))
