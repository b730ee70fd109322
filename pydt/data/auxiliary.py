"""The auxiliary columns of an evaluation: `time` orders the folds, and `by` defines subgroups."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from pydt.data.features import Orders, read_features
from pydt.data.messages import quote
from pydt.data.names import is_column_name
from pydt.data.raw_table import RawTable
from pydt.data.readers.memory import read_option_column
from pydt.data.table import Column, Indices
from pydt.errors import DataError


def read_auxiliary_columns(
    raw: RawTable,
    rows: Indices,
    options: Mapping[str, object],
    roles: Mapping[int, str],
    orders: Orders,
) -> frozendict[str, Column]:
    """Read the `rows` of each of the `options`, `time` or `by`: a column's name, an array or None.

    A column is typed as a feature would be, by its role and its order if it has them.
    """
    columns = {}
    for role, read_column in (("time", _read_times), ("by", _read_subgroups)):
        if (option := options.get(role)) is not None:
            index = raw.find_column(option) if is_column_name(option) else -1
            column_orders = {0: orders[index]} if index in orders else {}
            table = _isolate_column(raw, option, role).take(rows)
            columns[role] = read_column(table, roles.get(index), column_orders)
    return frozendict(columns)


def _isolate_column(raw: RawTable, option: object, option_name: str) -> RawTable:
    """Return a table of one column, which keeps the conventions that all of `raw` shows."""
    for key in ("decimal", "date_order"):
        raw.get_convention(key)
    name, cells = read_option_column(raw, option, option_name)
    return replace(raw, names=[name], get_cells=lambda _: cells)


def _read_only_column(raw: RawTable, role: str | None, orders: Orders) -> Column:
    return read_features(raw, {0: role} if role else {}, orders, [])[0][0]


def _read_times(raw: RawTable, _role: str | None, orders: Orders) -> Column:
    column, name = _read_only_column(raw, None, orders), raw.names[0]
    if (values := column.attribute.values) and not column.attribute.is_ordinal:
        try:
            column = _read_only_column(raw, "numeric", {})  # such as a frame's dates as text
        except DataError:
            raise DataError(
                f"time must have numbers, dates, times or ordered categories, and {quote(name)} "
                f"has text such as {quote(values[0])}. Give the order of its "
                "values with --ordinal (ordinal= in Python)"
            ) from None
    if column.known is not None:
        row = int(column.known.argmin())
        raise raw.make_error(name, row, "the time is missing, and every row needs one")
    return column


def _read_subgroups(raw: RawTable, role: str | None, orders: Orders) -> Column:
    if role != "nominal":
        with suppress(DataError):  # a few words among numbers are subgroups too
            return _read_only_column(raw, role if role == "numeric" else None, orders)
    return _read_only_column(raw, "nominal", {})
