"""Typing a training column as numbers, dates or times."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import cast

import numpy as np

from pydt.data.cells import Cells, DictionaryCells, NumericCells, TextCells, is_categorical
from pydt.data.conventions import find_convention
from pydt.data.messages import format_count, quote, quote_list
from pydt.data.parsing.dates import (
    DAY_MICROSECONDS,
    MAX_TICKS,
    MIN_TICKS,
    SECOND_MICROSECONDS,
    decode_datetime,
)
from pydt.data.parsing.numbers import has_leading_zero
from pydt.data.parsing.tags import ValueTag
from pydt.data.parsing.text import list_punctuation
from pydt.data.parsing.values import DURATION_UNIT, UNDECIDED, Parsed, infer_format, normalize_cell
from pydt.data.raw_table import RawTable
from pydt.data.table import Attribute, Column, Type
from pydt.errors import DataError
from pydt.typing import Array

_MAX_INVALID_FRACTION = 0.05  # words that are rarer among numbers are typos, not categories
_FREQUENT_VALUE_COUNT = 20  # type inference examines the most frequent values
_SAMPLE_SIZE = 200  # and a sample of the others
_MAX_LISTED_CELLS = 4
_CENTURY = 100
_NOUNS = {Type.REAL: "number", Type.TIMESTAMP: "date", Type.TIME: "time"}


def read_ordered(
    raw: RawTable, name: str, cells: Cells, warnings: list[str], *, is_required: bool = False
) -> Column | None:
    """Type `cells` as numbers, dates or times. Categories give None, or raise if `is_required`."""
    cells = cells.mask_markers(raw.options.na_values)
    numeric, notation = _parse_vectorized(raw, cells)
    if numeric is None:
        cells = cells.to_dictionary()
        if not (result := _infer_and_parse(raw, name, cells, warnings, is_required=is_required)):
            return None
        kind, parsed = result
        numeric, notation = cells.map_to_numbers(kind, parsed.numbers, parsed.tags), parsed.notation
    if numeric.known is not None and not isinstance(cells, NumericCells):
        missing = cells.take(np.flatnonzero(~numeric.known)).to_dictionary()
        if (punctuation := list_punctuation(missing.values)) and not is_required:
            if len(np.unique(numeric.numbers[numeric.known])) <= len(punctuation):
                return None  # categories such as 0, * and **
            warnings.append(f"in {quote(name)}, read {quote_list(punctuation)} as missing")
    return _make_column(name, numeric.mask_markers(raw.options.na_values), notation)


def list_distinct_numbers(raw: RawTable, name: str, cells: Cells, *, min_count: int) -> Array:
    """Return the distinct numbers in `cells`, ascending, ignoring the cells that are not numbers.

    A time such as 1:30:00 is its seconds. The result is empty if there are fewer than `min_count`
    numbers, or most cells are text, dates or codes.
    """
    cells = cells.mask_markers(raw.options.na_values)
    if (numeric := _parse_vectorized(raw, cells)[0]) is None:
        cells = cells.to_dictionary()
        majority = _infer_majority_format(cells) if len(cells.values) >= min_count else None
        if not majority or majority[0] is Type.TIMESTAMP or _has_codes(cells, *majority):
            return np.empty(0)
        parsed = raw.parse_cells(_make_format_attribute(name, *majority), cells)
        numeric = cells.map_to_numbers(majority[0], parsed.numbers)
    column = _make_column(name, numeric.mask_markers(raw.options.na_values), {})
    numbers = np.unique(column.known_cells)
    if numeric.kind is Type.TIMESTAMP or len(numbers) < min_count:
        return np.empty(0)
    return numbers / SECOND_MICROSECONDS if numeric.kind is Type.TIME else numbers


def _parse_vectorized(raw: RawTable, cells: Cells) -> tuple[NumericCells | None, dict[str, str]]:
    """Return the numbers in `cells` and their notation; None if each cell needs its own parse."""
    if not isinstance(cells, TextCells):
        return cells if isinstance(cells, NumericCells) else None, {}
    mark = raw.get_convention("decimal") or "."
    mark = (mark == UNDECIDED and find_convention(cells, "decimal")) or mark
    return cells.parse_numbers(mark), {"decimal": mark} if mark == "," else {}


def _has_codes(cells: DictionaryCells, kind: Type, unit: str) -> bool:
    """Return whether `cells` of this format have a numeral with a leading zero, as a postcode."""
    texts = (text for value in cells.values if isinstance(text := normalize_cell(value), str))
    return kind is Type.REAL and unit != DURATION_UNIT and any(map(has_leading_zero, texts))


def _make_format_attribute(name: str, kind: Type, unit: str) -> Attribute:
    return Attribute(name, kind, notation=frozendict(unit="" if unit == "%" else unit))


def _infer_and_parse(
    raw: RawTable, name: str, cells: DictionaryCells, warnings: list[str], *, is_required: bool
) -> tuple[Type, Parsed] | None:
    """Return the majority type of `cells` and their parsed values; None if they are categories."""
    # A frame's strings stay text, unless they share their column with numbers or dates.
    is_text = not raw.is_text_source and all(isinstance(v, str | bool | None) for v in cells.values)
    is_nominal = is_text or is_categorical(cells)
    majority = None if is_nominal and not is_required else _infer_majority_format(cells)
    kind, unit = majority or (Type.REAL, "")
    if not is_required and (not majority or _has_codes(cells, kind, unit)):
        return None
    attribute = _make_format_attribute(name, kind, unit)
    parsed = raw.parse_cells(attribute, cells)
    if invalid := [code for code in parsed.invalid if cells.value_counts[code]]:
        invalid_count = cells.value_counts[invalid].sum()
        valid_count = cells.value_counts[[number is not None for number in parsed.numbers]].sum()
        # Match scores resemble times, and '1 year' differs from '2 years': neither is a typo.
        is_rare = invalid_count < _MAX_INVALID_FRACTION * (invalid_count + valid_count)
        if is_required or (is_rare and kind is not Type.TIME and not unit):
            raise _make_invalid_cells_error(raw, attribute, cells, invalid, is_required)
        if invalid_count < valid_count:
            words = quote_list([normalize_cell(cells.values[code]) for code in invalid], limit=3)
            warnings.append(f"{quote(name)} is text, because it mixes {_NOUNS[kind]}s with {words}")
        return None
    if (unit := parsed.notation.get("unit", "")) and not is_required:
        warnings.append(f"{quote(name)} is read as numbers, without its unit {unit!r}")
    for code, number in enumerate(parsed.numbers if ValueTag.PERCENTAGE in parsed.tags else ()):
        if number and abs(number) > 1 and "%" not in str(cells.values[code]):
            raise raw.make_cell_error(name, cells, code, "has no percent sign, unlike other cells")
    if kind is Type.TIMESTAMP:
        parsed = _choose_century(raw, attribute, cells, parsed, warnings)
    return kind, parsed


def _infer_majority_format(cells: DictionaryCells) -> tuple[Type, str] | None:
    """Estimate the type and unit of most cells; None if most are text."""
    by_frequency = np.argsort(-cells.value_counts, kind="stable")
    frequent, others = np.split(by_frequency, [_FREQUENT_VALUE_COUNT])
    step = max(1, len(by_frequency) // _SAMPLE_SIZE)
    votes: Counter[tuple[Type, str] | None] = Counter()
    for codes, weight in ((frequent, 1), (others[::step], step)):
        for code in codes:
            if (value := normalize_cell(cells.values[code])) is not None:
                votes[infer_format(value)] += int(cells.value_counts[code]) * weight
    if (Type.REAL, DURATION_UNIT) in votes:  # in a column with 25:15:00, 10:30:00 is a duration
        votes[Type.REAL, DURATION_UNIT] += votes.pop((Type.TIME, ""), 0)
    return max(votes, key=lambda key: (votes[key], key is None, key or ()), default=None)


def _choose_century(
    raw: RawTable, attribute: Attribute, cells: DictionaryCells, parsed: Parsed, warnings: list[str]
) -> Parsed:
    """Move two-digit years from the future to the past, if that narrows the range of years."""

    def parse_from_year(first_year: int) -> Parsed:
        notation = frozendict(first_year=str(first_year))
        return raw.parse_cells(replace(attribute, notation=notation), cells)

    def get_year_range(result: Parsed) -> range:
        ticks = [int(number) for number in result.numbers if number is not None] or [0]
        first, last = (cast(date, decode_datetime(f(ticks), Type.TIMESTAMP)) for f in (min, max))
        return range(first.year, last.year + 1)

    next_year, years = date.today().year + 1, get_year_range(parsed)
    if years[-1] < next_year:
        return parsed
    if (past := get_year_range(parse_from_year(next_year - _CENTURY))) == years:
        return parsed
    if len(past) < len(years) - 1:  # centre the century on the median year
        parsed, years = parse_from_year(past[len(past) // 2] - _CENTURY // 2), past
    name = quote(attribute.name)
    warnings.append(f"{name} has two-digit years, read as {years[0]} to {years[-1]}")
    return parsed


def _make_invalid_cells_error(
    raw: RawTable, attribute: Attribute, cells: DictionaryCells, codes: list[int], is_required: bool
) -> DataError:
    """Return an error that lists the first cells with these `codes`, which cannot be parsed."""
    first, *others = np.flatnonzero(np.isin(cells.codes, codes)).tolist()
    listed, unlisted = others[:_MAX_LISTED_CELLS], others[_MAX_LISTED_CELLS:]
    texts = [f"{quote(cells.get_value(row))} in row {raw.get_row_number(row)}" for row in listed]
    message = f"{quote(cells.get_value(first))} is not a {_NOUNS[attribute.type]}"
    message += f", nor is {', '.join(texts)}" if texts else ""
    message += f" and {format_count(len(unlisted), 'more cell')}" if unlisted else ""
    message += ". Correct such cells, or declare them with --na-value"
    message += "" if is_required else "; or read the column as text with --nominal"
    return raw.make_error(attribute.name, first, message)


def _make_column(name: str, cells: NumericCells, notation: Mapping[str, str]) -> Column:
    """Build the column; as INTEGER if no cell has a fraction, or DATE if all are at midnight."""
    kind, numbers = cells.kind, cells.downcast_to_integers().numbers
    if kind is Type.REAL and numbers.dtype.kind != "f":
        kind = Type.INTEGER
    elif kind is Type.TIMESTAMP:
        # With an offset, midnight in UTC is not local midnight.
        is_date = ValueTag.OFFSET not in cells.tags and not (numbers % DAY_MICROSECONDS).any()
        numbers = numbers.clip(MIN_TICKS, MAX_TICKS)
        if is_date:
            kind, numbers = Type.DATE, numbers // DAY_MICROSECONDS
    if len(cells.tags) == 1:  # a column that mixes naive times and offsets accepts both
        notation = {**notation, **dict(tag.value for tag in cells.tags)}
    return Column(Attribute(name, kind, notation=frozendict(notation)), numbers, cells.known)
