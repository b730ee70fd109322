"""Encoding single rows and values. A dict is read without importing numpy."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, time
from typing import Any

from pydt.data.messages import format_percentage_warning, format_unseen_warning, quote
from pydt.data.names import NameIndex
from pydt.data.parsing.categories import UNSEEN, CategoryMatcher
from pydt.data.parsing.dates import decode_datetime
from pydt.data.parsing.scalars import to_scalar
from pydt.data.parsing.tags import ValueTag, attach_required_zone, check_tags, has_tag
from pydt.data.parsing.values import AmbiguityError, describe_expected_value, parse_values
from pydt.data.table import Attribute, Number, Type
from pydt.errors import DataError, warn
lazy from pydt.data.raw_table import RawTable
lazy from pydt.data.readers.memory import read_in_memory

_NUMERIC_TYPES = (Type.INTEGER, Type.REAL)


class RowReader:
    """Encodes dicts by a model's attributes. Create one for a model, and call it for each row."""

    def __init__(self, attributes: Sequence[Attribute], tested: Collection[str] | None = None):
        self._names = frozenset(attribute.name for attribute in attributes)
        tested = self._names if tested is None else frozenset(tested)
        self._columns = [
            (attribute, None if attribute.values is None else CategoryMatcher(attribute))
            for attribute in attributes
            if attribute.name in tested
        ]

    def __call__(self, row: Mapping[Any, object]) -> list[Number | None]:
        """Return each tested attribute's encoded value; None if it is missing or unseen."""
        cells: list[Number | None] = []
        for attribute, matcher in self._columns:
            if attribute.name not in row:
                row = self._match_keys(row)
            value = row[attribute.name]
            if matcher is None:
                cells.append(number := from_python(attribute, value))
                is_percentage = attribute.notation and has_tag(attribute, ValueTag.PERCENTAGE)
                if is_percentage and (number or 0) > 1 and "%" not in str(value):
                    warn([format_percentage_warning(attribute.name)])
            else:
                index = matcher.find_index(to_scalar(value))
                if index == UNSEEN:
                    warn([format_unseen_warning(attribute.name, [to_scalar(value)])])
                cells.append(index if index >= 0 else None)
        return cells

    def _match_keys(self, row: Mapping[Any, object]) -> dict[str, object]:
        """Re-key `row` by the tested attributes' exact names, ignoring case and padding."""
        row = dict(row)  # it may be a pandas Series
        names, values = NameIndex([str(name) for name in row], "the row"), list(row.values())
        return {a.name: values[names.find(a.name, self._names)] for a, _ in self._columns}


def extract_single_row(table: object) -> dict[str, Any] | None:
    """Return a one-row frame as a dict, which is much faster to read; None for any other table."""
    if not isinstance(table, RawTable) and getattr(table, "shape", ())[:1] != (1,):
        return None
    raw = read_in_memory(table)
    if raw.single_row is None or raw.is_positional:
        return None
    row = dict(zip(raw.names, raw.single_row, strict=True))
    return row if len(row) == len(raw.names) else None


def from_python(attribute: Attribute, value: object) -> Number | None:
    """Encode a number, date or time, or its text, for an ordered `attribute`; None if missing."""
    is_encoded = attribute.type in _NUMERIC_TYPES and not attribute.na_values
    if is_encoded and (type(value) is int or type(value) is float):
        return value if value == value else None
    location = f"column {quote(attribute.name)}"
    try:
        parsed = parse_values(attribute, [to_scalar(value)], attribute.notation.get)
    except AmbiguityError as error:
        raise DataError(f"{location}: {error}") from None
    if parsed.invalid:
        raise DataError(f"{location}: {quote(value)} is not {describe_expected_value(attribute)}")
    check_tags(attribute, parsed.tags)
    return parsed.numbers[0]


def to_python(attribute: Attribute, number: Number) -> Number | date | time:
    """Decode a cell or a threshold of an ordered `attribute` as a number, date or time."""
    if attribute.type not in _NUMERIC_TYPES:
        return attach_required_zone(attribute, decode_datetime(int(number), attribute.type))
    if attribute.type is Type.INTEGER and number % 1 == 0:
        return int(number)
    return float(number) + 0.0  # never -0.0
