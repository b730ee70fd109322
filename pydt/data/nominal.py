"""Typing a training column as categories."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, time

from pydt.data.cells import Cells, DictionaryCells, NumericCells
from pydt.data.messages import quote, quote_list
from pydt.data.parsing.categories import UNSEEN, CategoryMatcher
from pydt.data.parsing.numbers import parse_number, parse_quantity
from pydt.data.parsing.scalars import Scalar, to_text
from pydt.data.parsing.text import MISSING_TEXTS, get_merge_key, list_punctuation, normalize_text
from pydt.data.parsing.values import normalize_cell
from pydt.data.raw_table import RawTable
from pydt.data.table import Attribute, Category, Column, Type

type _MergeKey = Callable[[str], str] | None
"""Spellings in a file that share this key are one category. None merges no spellings."""

MAX_CLASSES = 1000

_TYPES: dict[type, Type] = {bool: Type.BOOLEAN, int: Type.INTEGER, float: Type.REAL}
_COMMON_MARKERS = {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N"}
_MAX_LISTED_MERGES = 4


def read_nominal(
    raw: RawTable, name: str, cells: Cells, warnings: list[str], key: _MergeKey = get_merge_key
) -> Column:
    """Type `cells` as unordered categories, and report merged spellings in `warnings`."""
    cells = cells.downcast_to_integers() if isinstance(cells, NumericCells) else cells
    cells = raw.encode_cells(cells)
    originals = merged = [to_text(v) if isinstance(v, date | time) else v for v in cells.values]
    if raw.is_text_source and not cells.is_declared:
        merged = _merge_spellings(name, originals, cells.value_counts.tolist(), key, warnings)
    spellings = {
        (spelling, value)
        for original, value in zip(originals, merged, strict=True)
        if raw.is_text_source and isinstance(original, str) and isinstance(value, str)
        for spelling in (original, normalize_text(original))
        if spelling != value
    }
    values = [value for value in merged if value is not None]
    values = values if cells.is_declared else _sort_categories(set(values))
    notation = {} if key or cells.is_declared else {"spelling": "exact"}
    attribute = _make_attribute(name, values, **notation)
    attribute = replace(attribute, spellings=frozendict(sorted(spellings)))
    indices: dict[Scalar, int] = {value: index for index, value in enumerate(values)}
    encoded = cells.map_to_indices([indices.get(value, -1) for value in merged])
    return Column(attribute, *encoded, is_inferred=not cells.is_declared)


def read_classes(
    raw: RawTable, name: str, cells: Cells, warnings: list[str], *, exact: bool
) -> Column:
    """Type the target. Unless `exact`, among numerals in a file NA is missing and 1.0 is 1."""
    cells = raw.encode_cells(cells)
    if raw.is_text_source and not exact:
        values = [normalize_cell(value) for value in cells.values]
        are_numerals = all(parse_quantity(v) is not None for v in values if isinstance(v, str))
        if are_numerals and len(set(values) - {None}) > len(list_punctuation(cells.values)):
            numerals = DictionaryCells(cells.codes, values)
            return read_nominal(raw, name, numerals, warnings, _normalize_integer_text)
    column = read_nominal(raw, name, cells, warnings, None if exact else get_merge_key)
    if not exact and (warning := get_marker_warning(raw, column.attribute)):
        warnings.append(warning)
    return column


def read_ordinal(raw: RawTable, name: str, cells: Cells, order: Sequence[Scalar]) -> Column:
    """Type `cells` as the ascending categories `order`. Any other value is an error."""
    values = [to_text(v) if v is None or isinstance(v, date | time) else v for v in order]
    attribute, cells = _make_attribute(name, values, order="declared"), raw.encode_cells(cells)
    indices = list(map(CategoryMatcher(attribute).find_index, cells.values))
    for code, index in enumerate(indices):
        if index == UNSEEN and cells.value_counts[code]:
            cause = f"is not among its ordinal values: {quote_list(values, limit=12)}"
            raise raw.make_cell_error(name, cells, code, cause)
    return Column(attribute, *cells.map_to_indices(indices))


def get_marker_warning(raw: RawTable, attribute: Attribute) -> str | None:
    """Return a warning if a file has a category, such as NA, that often marks missing values."""
    markers = sorted(_COMMON_MARKERS.intersection(attribute.values or ()))
    if not (raw.is_text_source and markers):
        return None
    summary = f"{quote_list(markers)} is a category of {quote(attribute.name)}"
    return f"{summary}; if it marks missing values, give --na-value"


def has_only_numerals(attribute: Attribute) -> bool:
    values = attribute.values or (None,)
    return all(isinstance(v, str) and parse_number(v.strip()) is not None for v in values)


def _merge_spellings(
    name: str, values: list[Category | None], counts: list[int], key: _MergeKey, warnings: list[str]
) -> list[Category | None]:
    """Replace each of the `values` by the most frequent normalized spelling with the same `key`."""
    if not any(isinstance(v, str) and normalize_text(v) not in MISSING_TEXTS for v in values):
        return [None if isinstance(value, str) else value for value in values]
    texts = [normalize_text(to_text(value)) for value in values]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for text, cell_count in zip(texts, counts, strict=True):
        groups[key(text) if key else text][text] += cell_count
    replacements: dict[str, str] = {}
    merges = []
    for _, group in sorted(item for item in groups.items() if len(item[1]) > 1):
        kept, *others = sorted(group, key=lambda text: (-group[text], len(text), text.swapcase()))
        replacements |= dict.fromkeys(others, kept)
        merges.append(f"{quote_list(others)} into {quote(kept)}")
    if len(merges) > _MAX_LISTED_MERGES:
        merges[_MAX_LISTED_MERGES:] = [f"and {len(merges) - _MAX_LISTED_MERGES:,} more"]
    if merges:
        warnings.append(f"in {quote(name)}, merged {'; '.join(merges)}")
    return [None if text in MISSING_TEXTS else replacements.get(text, text) for text in texts]


def _sort_categories(values: set[Category]) -> list[Category]:
    """Sort `values`; by magnitude if all are numerals, so that a file and its frame agree."""
    numbers = {}
    for value in values:
        if (number := parse_number(value) if isinstance(value, str) else value) is None:
            return sorted(values, key=lambda value: (isinstance(value, str), value))
        numbers[value] = number
    return sorted(values, key=lambda value: (numbers[value], str(value)))


def _make_attribute(name: str, values: Sequence[Category], **notation: str) -> Attribute:
    types = {float if isinstance(value, float) else type(value) for value in values}
    kind = _TYPES.get(types.pop(), Type.TEXT) if len(types) == 1 else Type.TEXT
    return Attribute(name, kind, tuple(values), notation=frozendict(notation))


def _normalize_integer_text(numeral: str) -> str:
    return str(number) if isinstance(number := parse_number(numeral), int) else numeral
