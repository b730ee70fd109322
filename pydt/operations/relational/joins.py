"""Joining each example to its related rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pydt.data.messages import quote
from pydt.data.options import SourceOptions
from pydt.data.parsing.scalars import Scalar, to_text
from pydt.data.parsing.text import normalize_text
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.table import Column
from pydt.engine.api.relational import JoinPath, Link, Relation
from pydt.errors import DataError
from pydt.operations.relational.specs import TableSpec
from pydt.typing import Array

_MAX_JOINED_ROWS = 100_000_000
_INTEGRAL_DECIMAL = re.compile(r"(-?\d+)\.0*")
# A missing key has a different code in each table, so that it matches nothing.
_MISSING_CHILD_CODE, _MISSING_PARENT_CODE, _FIRST_KEY_CODE = range(3)


@dataclass(frozen=True, slots=True)
class Join:
    """An inner join of the tables on a path. Each array has an entry for each joined row."""

    example_indices: Array
    """In ascending order."""
    row_indices: tuple[Array, ...]
    """The row of the main table, and then that of each table on the path."""


def read_related_table(spec: TableSpec, name: str, key: str) -> RawTable:
    """Messages refer to a table in memory by `name`. The column `key` identifies the header."""
    raw = read_raw_table(spec.source, SourceOptions([key]))
    return raw if raw.is_text_source else replace(raw, origin=name)


def join_tables(
    main: RawTable, example_rows: Array, related: Mapping[Link, RawTable]
) -> dict[JoinPath, Join]:
    """Join the `example_rows` of `main` along each path. A link must follow that of its parent."""
    tables = {(): main} | {link.path: raw for link, raw in related.items()}
    joins: dict[JoinPath, Join] = {(): Join(np.arange(len(example_rows)), (example_rows,))}
    for link, raw in related.items():
        joins[link.path] = _extend_join(joins[link.path[:-1]], tables[link.path[:-1]], link, raw)
    return joins


def _extend_join(join: Join, parent: RawTable, link: Link, child: RawTable) -> Join:
    key_codes: dict[str, int] = {}
    child_keys = _encode_keys(child, link.key, key_codes, _MISSING_CHILD_CODE)
    parent_keys = _encode_keys(parent, link.parent_key, key_codes, _MISSING_PARENT_CODE)
    parent_keys = parent_keys[join.row_indices[-1]]
    group_sizes = np.bincount(child_keys, minlength=len(key_codes) + _FIRST_KEY_CODE)
    counts = group_sizes[parent_keys]
    if (total := int(counts.sum())) > _MAX_JOINED_ROWS:
        raise DataError(
            f"{quote(link.key)} joins {total:,} rows of {link.name}, and the limit is "
            f"{_MAX_JOINED_ROWS:,}; check the key, whose values repeat in both tables"
        )
    starts = (np.cumsum(group_sizes) - group_sizes)[parent_keys] - (np.cumsum(counts) - counts)
    child_rows = np.argsort(child_keys, kind="stable")[np.repeat(starts, counts) + np.arange(total)]
    ancestor_rows = (np.repeat(rows, counts) for rows in join.row_indices)
    return Join(np.repeat(join.example_indices, counts), (*ancestor_rows, child_rows))


def _encode_keys(raw: RawTable, key: str, key_codes: dict[str, int], missing_code: int) -> Array:
    """Return the code of each row's `key`, adding new values to `key_codes`."""
    if not raw.row_count:
        return np.zeros(0, np.intp)
    coded = raw.get_cells(raw.name_index.find(key)).to_dictionary()
    codes = [
        key_codes.setdefault(text, len(key_codes) + _FIRST_KEY_CODE) if text else missing_code
        for text in map(_normalize_key, coded.values)
    ]
    return np.asarray(np.take(codes, coded.codes), np.intp)


def _normalize_key(value: Scalar) -> str:
    """7, 7.0 and "7" are one key, since files and frames differ in type. A missing key is ""."""
    if isinstance(value, int):
        return str(value)
    text = normalize_text(to_text(value))
    return match[1] if (match := _INTEGRAL_DECIMAL.fullmatch(text)) else "" if text == "?" else text


def make_relation(
    path: JoinPath, join: Join, example_count: int, columns: Mapping[str, Sequence[Column]]
) -> Relation:
    """Gather the `columns` of each table on `path`, with a separator after each example's rows."""
    indices = np.arange(len(join.example_indices)) + join.example_indices
    length = len(indices) + example_count
    is_separator = np.ones(length, bool)
    is_separator[indices] = False
    joined_columns = []
    for table, rows in zip(path, join.row_indices[1:], strict=True):
        for column in columns[table]:
            cells, known = np.zeros(length, column.cells.dtype), np.zeros(length, bool)
            cells[indices] = column.cells[rows]
            known[indices] = True if column.known is None else column.known[rows]
            joined_columns.append((table, Column(column.attribute, cells, known)))
    return Relation(path, is_separator, joined_columns)
