"""Parsing the distinct values of a column as numbers, dates or times of day.

Text such as 1,234 or 01/02/2024 depends on a convention: the decimal mark or the date order. The
convention that parses more of the column wins. A tie goes to a default, or else is an error.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, time
from functools import lru_cache, partial
lazy from decimal import Decimal

from pydt.data.messages import quote
from pydt.data.parsing import dates
from pydt.data.parsing.markers import get_marker_values, is_marker
from pydt.data.parsing.numbers import find_currency, parse_number, split_unit
from pydt.data.parsing.scalars import Scalar, Seconds
from pydt.data.parsing.tags import ValueTag, find_number_tags, find_zone_tags, has_tag
from pydt.data.parsing.text import is_missing_token, normalize_text
from pydt.data.table import Attribute, Number, Type

type _GetDefault = Callable[[str], str | None]  # from a key of CONVENTIONS to its value, if known
type _Parser = Callable[[Scalar, str], Number | None]  # takes a value and a convention

CONVENTIONS = {"decimal": (".", ","), "date_order": ("dmy", "mdy")}
TEMPORAL_TYPES = {Type.DATE: Type.TIMESTAMP, Type.TIMESTAMP: Type.TIMESTAMP, Type.TIME: Type.TIME}
"""Each date or time type, with the type in which its cells are parsed."""
UNDECIDED = "undecided"  # as a decimal mark: the evidence conflicts, so there is no default
DURATION_UNIT = "days and hh:mm:ss"  # the unit of text such as `1 days 02:00:00`

_AMBIGUITY_MESSAGES = {
    "decimal": "the separator in {} may mark decimals or thousands. "
    "Give the decimal mark with --decimal , or --decimal . (decimal= in Python)",
    "date_order": "{} may have its day or its month first. "
    "Give the order with --date-order dmy or --date-order mdy (date_order= in Python)",
}


class AmbiguityError(Exception):
    """The value at `index` parses differently under two conventions, and neither is preferred."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


@dataclass(frozen=True, slots=True)
class Parsed:
    numbers: list[Number | None]  # the encoded values; None for a missing or an invalid one
    invalid: list[int]  # the indices of the values that cannot be parsed
    notation: dict[str, str]  # entries for `Attribute.notation`
    tags: frozenset[ValueTag] = frozenset()


def normalize_cell(value: Scalar) -> Scalar:
    """Normalize a cell of a number or date column: trim text, and make NA and the like None."""
    if not isinstance(value, str):
        return value
    return None if is_missing_token(text := normalize_text(value)) else text


def infer_format(value: Scalar) -> tuple[Type, str] | None:
    """Return the type and unit of a normalized `value`; None if it is no number, date or time."""
    if isinstance(value, str) and parse_number(value) is None:
        text, value = value, dates.parse_datetime_any_order(value)
        if value is None and ":" in text and dates.parse_duration(text) is not None:
            return Type.REAL, DURATION_UNIT
        numeral, unit = split_unit(text)
        if value is None and any(parse_number(numeral, mark) is not None for mark in ".,"):
            return Type.REAL, unit
    if value is None or isinstance(value, bool):
        return None
    if isinstance(value, date):
        return Type.TIMESTAMP, ""
    return Type.TIME if isinstance(value, time) else Type.REAL, ""


@lru_cache(maxsize=4096)
def infer_type(text: str) -> Type:
    """Return REAL, TIMESTAMP or TIME if `text` parses as one, and otherwise TEXT."""
    return (infer_format(text) or (Type.TEXT,))[0]


def is_text(text: str) -> bool:
    """Return whether `text` is not a number, a date or a time."""
    return infer_type(text) is Type.TEXT


def infer_convention(values: Sequence[Scalar], key: str) -> str | None:
    """Return the only choice in `CONVENTIONS[key]` that parses all normalized `values`, or None."""
    parse = _encode_number_with_unit if key == "decimal" else partial(_encode_temporal, date)
    known = [value for value in values if value is not None]
    choices = [c for c in CONVENTIONS[key] if all(parse(value, c) is not None for value in known)]
    return choices[0] if len(choices) == 1 else None


def describe_expected_value(attribute: Attribute) -> str:
    """Describe what a cell of an ordered `attribute` must be, for error messages."""
    if has_tag(attribute, ValueTag.DURATION):
        return "a duration, such as 1 day 02:00:00, or a number of seconds"
    return {
        Type.DATE: "a date, such as 2024-01-31",
        Type.TIMESTAMP: "a date and time, such as 2024-01-31 17:30",
        Type.TIME: "a time of day, such as 17:30",
    }.get(attribute.type, "a number")


def parse_values(
    attribute: Attribute, values: Sequence[Scalar], default: _GetDefault, choice: str | None = None
) -> Parsed:
    """Encode `values` as cells of an ordered `attribute`.

    `choice` forces the decimal mark or date order. `default` gives the one that breaks a tie.
    """
    markers = attribute.na_values
    values = [None if markers and is_marker(v, markers) else normalize_cell(v) for v in values]
    parse = _parse_temporals if attribute.type in TEMPORAL_TYPES else _parse_numbers
    parsed = parse(attribute, values, default, choice)
    if attribute.type is Type.DATE:
        parsed.numbers[:] = [n and n // dates.DAY_MICROSECONDS for n in parsed.numbers]
    if missing := get_marker_values(markers, attribute.type):
        parsed.numbers[:] = [None if number in missing else number for number in parsed.numbers]
    return parsed


def _parse_numbers(
    attribute: Attribute, values: Sequence[Scalar], default: _GetDefault, choice: str | None
) -> Parsed:
    """Parse `values` as numbers in the unit of `attribute`. See `parse_values`."""
    is_duration = has_tag(attribute, ValueTag.DURATION)
    unit = DURATION_UNIT if is_duration else attribute.notation.get("unit")
    values = [_strip_unit(v, unit) if isinstance(v, str) else v for v in values] if unit else values
    has_comma = any(isinstance(value, str) and "," in value for value in values)
    if not (choice or has_comma) and default("decimal") in (None, "."):
        choice = "."
    parsed = _parse_with_best_convention(values, _encode_number, "decimal", default, choice)
    # A workbook stores as a plain number what its CSV export writes with a currency.
    may_have_currency = parsed.invalid and not unit and not has_tag(attribute, ValueTag.PERCENTAGE)
    if may_have_currency and (currency := find_currency(str(values[parsed.invalid[0]]))):
        attribute = replace(attribute, notation=frozendict(unit=currency))
        return _parse_numbers(attribute, values, default, choice)
    parsed.notation.update({"unit": unit} if unit and unit != DURATION_UNIT else {})
    return replace(parsed, tags=find_number_tags(values))


def _parse_temporals(
    attribute: Attribute, values: Sequence[Scalar], default: _GetDefault, choice: str | None
) -> Parsed:
    """Parse `values` as dates or times, in microseconds. See `parse_values`."""
    first_year = attribute.notation.get("first_year")
    kind = time if attribute.type is Type.TIME else date
    parse = partial(_encode_temporal, kind, first_year=int(first_year or dates.FIRST_YEAR))
    parsed = _parse_with_best_convention(values, parse, "date_order", default, choice)
    parsed.notation.update({"first_year": first_year} if first_year else {})
    return replace(parsed, tags=find_zone_tags(values))


def _encode_number(value: Scalar, decimal_mark: str) -> Number | None:
    """Return a number, a numeral or a percentage as a number, and anything else as None."""
    if isinstance(value, str):
        number = parse_number(value.removesuffix("%").rstrip(), decimal_mark)
        # Dividing by 100 would round twice: 5.6% must equal 0.056.
        return float(Decimal(str(number)).scaleb(-2)) if number and value[-1] == "%" else number
    return value + 0 if isinstance(value, int | float) else None


def _encode_number_with_unit(value: Scalar, decimal_mark: str) -> Number | None:
    """As `_encode_number`, ignoring any unit or currency in `value`."""
    if (number := _encode_number(value, decimal_mark)) is None and isinstance(value, str):
        return _encode_number(split_unit(value)[0], decimal_mark)
    return number


def _encode_temporal(
    kind: type[date | time], value: Scalar, order: str, first_year: int = dates.FIRST_YEAR
) -> int | None:
    """Return `value` in microseconds if it is, or parses as, a `kind`; otherwise None."""
    value = dates.parse_datetime(value, order, first_year) if isinstance(value, str) else value
    return dates.encode_datetime(value) if isinstance(value, kind) else None


def _strip_unit(text: str, unit: str) -> Scalar:
    """Return the numeral or the seconds in `text`; `text` itself if it does not have `unit`."""
    if unit == DURATION_UNIT:
        return text if (seconds := dates.parse_duration(text)) is None else Seconds(seconds)
    numeral, actual_unit = split_unit(text)
    return numeral if actual_unit == unit else text


def _parse_with_best_convention(
    values: Sequence[Scalar], parse: _Parser, key: str, default: _GetDefault, choice: str | None
) -> Parsed:
    """Parse under `choice`, or else the member of `CONVENTIONS[key]` with fewer invalid values."""
    results = {}
    for candidate in [choice] if choice else CONVENTIONS[key]:
        numbers = [None if value is None else parse(value, candidate) for value in values]
        invalid = [i for i, n in enumerate(numbers) if n is None and values[i] is not None]
        results[candidate] = Parsed(numbers, invalid, {key: candidate})
    first, second = (results[choice or candidate] for candidate in CONVENTIONS[key])
    if first.numbers == second.numbers:
        return Parsed(first.numbers, first.invalid, {})
    if len(first.invalid) != len(second.invalid):
        return min(first, second, key=lambda parsed: len(parsed.invalid))
    if (preferred := default(key)) in results:
        return results[preferred]
    if first.invalid != second.invalid:  # both fail, so the caller reports an invalid value
        return first
    index = next(i for i, number in enumerate(first.numbers) if number != second.numbers[i])
    raise AmbiguityError(index, _AMBIGUITY_MESSAGES[key].format(quote(values[index])))
