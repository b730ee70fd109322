"""Markers of a missing value that the user declares with `na_values`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from functools import lru_cache

from pydt.data.parsing.dates import DAY_MICROSECONDS, encode_datetime, parse_datetime
from pydt.data.parsing.numbers import parse_number, parse_quantity
from pydt.data.parsing.scalars import Scalar, to_scalar, to_text
from pydt.data.parsing.text import fold_case, normalize_text
from pydt.data.table import Number, Type
from pydt.errors import OptionError


def expand_markers(na_values: object) -> tuple[str, ...]:
    """Return each marker as text, with the letter cases that would merge into one category."""
    if isinstance(na_values, Mapping | Iterator):
        raise OptionError("na_values must be a list of markers, which apply to every column")
    if not isinstance(na_values, Iterable) or isinstance(na_values, str | bytes):
        na_values = [na_values]
    markers = set()
    for value in na_values:
        text = normalize_text(to_text(to_scalar(value)))
        variants = (text, text.lower(), text.upper(), text.capitalize())
        markers |= {variant for variant in variants if fold_case(variant) == fold_case(text)}
        markers.add(to_text(_parse_with_either_mark(text)))
    return tuple(sorted(markers - {""}))


def is_marker(value: Scalar, markers: tuple[str, ...]) -> bool:
    """Return whether `value` equals one of the `markers`, as text or as a number."""
    text = normalize_text(to_text(value))
    number = _parse_with_either_mark(text)
    # Text such as 9.000 is compared by value only once its column's decimal mark is known.
    if isinstance(value, str) and parse_number(text, ",") not in (None, number):
        number = None
    return text in markers or number in get_marker_values(markers, Type.REAL)


@lru_cache
def get_marker_values(markers: tuple[str, ...], kind: Type) -> tuple[Number, ...]:
    """Return the encoded values of those `markers` that a column of type `kind` can hold."""
    if kind in (Type.INTEGER, Type.REAL):
        return tuple(sorted({n for n in map(_parse_with_either_mark, markers) if n is not None}))
    expected = time if kind is Type.TIME else date
    unit = DAY_MICROSECONDS if kind is Type.DATE else 1
    # An ambiguous date, such as 01/02/1900, matches only as text.
    parses = ({parse_datetime(m, "dmy"), parse_datetime(m, "mdy")} - {None} for m in markers)
    values = (candidates.pop() for candidates in parses if len(candidates) == 1)
    numbers = (encode_datetime(value) for value in values if isinstance(value, expected))
    return tuple(number // unit for number in numbers if number % unit == 0)


def _parse_with_either_mark(text: str) -> Number | None:
    """Parse `text` as a quantity with a decimal point, or else with a decimal comma."""
    return parse_quantity(text, ",") if (number := parse_quantity(text)) is None else number
