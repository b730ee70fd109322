"""Selecting, concatenating and summarising the rows of typed partitions that share a schema."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pydt.data.table import Attribute, Column, Floats, Indices, Table, TrainingTable, Type
from pydt.typing import Array


def take_rows(table: TrainingTable, rows: Indices) -> TrainingTable:
    """Return the `rows` of `table` at these indices."""
    columns = [
        _make_column(c.attribute, c.cells[rows], _get_known_mask(c)[rows])
        for c in _list_columns(table)
    ]
    return _replace_rows(table, columns, None if table.weights is None else table.weights[rows])


def concatenate_tables(tables: Sequence[TrainingTable]) -> TrainingTable:
    """Return the rows of all the `tables`, in order."""
    tables = [table for table in tables if table.features.row_count] or tables[:1]
    columns = [
        _make_column(
            parts[0].attribute,
            np.concat([part.cells for part in parts]),
            np.concat([_get_known_mask(part) for part in parts]),
        )
        for parts in zip(*map(_list_columns, tables), strict=True)
    ]
    weights = [table.weights for table in tables if table.weights is not None]
    return _replace_rows(tables[0], columns, np.concat(weights) if weights else None)


def find_extremes(table: TrainingTable) -> TrainingTable:
    """Return a table whose columns have the type, range and missing values of those of `table`.

    Its three rows are not rows of `table`. The extremes of such tables are those of their sources.
    """
    columns = []
    for column in _list_columns(table):
        cells, attribute = column.known_cells, column.attribute
        if attribute.type is Type.INTEGER and attribute.values is None and (cells % 1).any():
            attribute = replace(attribute, type=Type.REAL)  # numerals as text, beyond the summary
        bounds = [int(cells.argmin()), int(cells.argmax()), 0] if len(cells) else None
        known = [bool(bounds), bool(bounds), column.known is None]
        extremes = cells[bounds] if bounds else np.zeros(len(known), cells.dtype)
        columns.append(_make_column(attribute, extremes, np.array(known)))
    return _replace_rows(table, columns, None)


def _list_columns(table: TrainingTable) -> list[Column]:
    return [table.target, *table.features.columns]


def _get_known_mask(column: Column) -> Array:
    return np.ones(len(column.cells), bool) if column.known is None else column.known


def _make_column(attribute: Attribute, cells: Array, known: Array) -> Column:
    return Column(attribute, cells, None if known.all() else known)


def _replace_rows(
    table: TrainingTable, columns: Sequence[Column], weights: Floats | None
) -> TrainingTable:
    target, *features = columns
    rows = Table(len(target.cells), tuple(features))
    return replace(table, features=rows, target=target, weights=weights)
