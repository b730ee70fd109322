"""The first rows of a file, with the evidence on whether each is a header or data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from pydt.data.options import SourceOptions
from pydt.data.parsing.numbers import parse_number
from pydt.data.parsing.text import is_missing_token, normalize_text
from pydt.data.parsing.values import infer_type, is_text
from pydt.data.table import Type

type Row = Sequence[str]

SAMPLE_ROWS = 200
MAX_HEADER_DEPTH = 20  # the rows searched for column names when choosing a dialect or a sheet

_SCANNED_COLUMNS = 100
_END_COLUMNS = 30  # in a wide table, only this many cells at either end are compared
_TYPED_ROWS = 12  # the rows that determine a column's type
_MIN_CATEGORY_ROWS = 8
_MIN_ROWS_PER_SINGLETON = 5  # in a categorical column, for each value that occurs once
_OUTLIER_RATIO = 10
_MIN_SERIES_LENGTH = 6  # fewer numbers are often in order by chance
_YEARS = range(1900, 2101)
_ANNOTATION = re.compile(  # a unit, or a type or role as Orange writes it
    r"\(.+\)|\[.+\]|[$€£¥%]|°[CF]?|[kmcµ]?[gmls]|min|h|USD|EUR|GBP|-"
    r"|[dct]|discrete|continuous|string|time|class|meta|ignore|weight"
)
_ORANGE_TYPES = {"d", "s", "discrete", "continuous", "string", "time"}


class Fit(IntEnum):
    """How a cell compares with its column. The value is its weight as evidence for data."""

    OTHER_TYPE = -6
    NEW_WORD = -1
    NEUTRAL = 0
    KNOWN_CATEGORY = 1
    SAME_TYPE = 5


class Sample:
    """`width` is the modal cell count, and `max_filled` the largest frequent `filled_count`."""

    def __init__(self, rows: Sequence[Row], lines: Sequence[int], options: SourceOptions) -> None:
        self.options = options
        self.rows = [
            SampleRow(self, index, lines[index], cells, count_filled_cells(cells))
            for index, cells in enumerate([normalize_text(cell) for cell in row] for row in rows)
        ]
        counts = Counter(row.filled_count for row in self.rows if row.filled_count)
        frequent = (n for n in counts if 4 * counts[n] >= max(counts.values()))
        self.max_filled = max(frequent, default=0)
        self.wide_rows = [row for row in self.rows if row.is_wide] or self.rows[:1]
        self.width = Counter(len(row.cells) for row in self.wide_rows).most_common(1)[0][0]


@dataclass(eq=False)
class SampleRow:
    sample: Sample
    index: int
    line: int
    cells: Row
    filled_count: int

    @property
    def is_wide(self) -> bool:
        """Whether the row spans the table, unlike a title or a comment."""
        cells, filled, full = self.cells, self.filled_count, self.sample.max_filled
        if cells[0].startswith(("#", "```", "sep=")) and filled != full:
            return False
        return 2 * filled > full or (len(cells) >= max(2, full) and cells[-1] != "")

    @cached_property
    def rows_below(self) -> list[Row]:
        rows = (row.cells for row in self.sample.wide_rows if row.index > self.index)
        return [cells for cells in rows if len(cells) == self.sample.width]

    @cached_property
    def fits(self) -> list[Fit]:
        """How each non-empty cell compares with its column in the rows below."""
        cells, below, options = self.cells, self.rows_below, self.sample.options
        fits = compare_row(cells, [other for other in below if other != cells], options)
        copy_count, distinct_count = below.count(cells), len({*map(tuple, below)})
        # Copies of the first row are a repeated header, unless all rows repeat about as often.
        is_typical = 2 * distinct_count <= len(below) <= 2 * copy_count * distinct_count
        is_first = self is self.sample.wide_rows[0]
        if copy_count and Fit.OTHER_TYPE not in fits and (is_typical or not is_first):
            return compare_row(cells, below, options)
        return fits

    @cached_property
    def header_score(self) -> tuple[int, int]:
        """The counts of non-empty cells (plus pandas' unnamed index) and of distinct words."""
        words = {c for c in self.cells[:_SCANNED_COLUMNS] if c[-1:] not in ":" and is_text(c)}
        return self.filled_count + (not self.cells[0]), len(words)

    @property
    def may_start_data(self) -> bool:
        is_unlike = Fit.OTHER_TYPE in self.fits or (max(self.fits) <= 0 and sum(self.fits) < -1)
        return self.header_score[0] >= self.sample.max_filled and not is_unlike

    @cached_property
    def is_header(self) -> bool | None:
        """Whether the row is a header and not data; None if the evidence is too weak."""
        fits, total = self.fits, sum(self.fits)
        if total < 0 or len(self.cells) < self.sample.width:
            return True
        if self.sample.options.get_saved_notation("width"):  # the training table had no header
            return None if self.cells == list(map(str, range(len(self.cells)))) else False
        if total == 0 or (Fit.OTHER_TYPE in fits and Fit.KNOWN_CATEGORY not in fits):
            return True
        is_series = Fit.KNOWN_CATEGORY not in fits and _has_series(self.cells, self.rows_below)
        if is_series is not False:
            return is_series
        return False if Fit.OTHER_TYPE not in fits and (total > 2 or min(fits) > 0) else None

    @property
    def has_only_names(self) -> bool:
        """Whether the cells are distinct, mostly not units or types, and unlike the data."""
        names = list(filter(None, self.cells))
        annotation_count = len([*filter(_ANNOTATION.fullmatch, names)])
        are_names = len(set(names)) == len(names) > 2 * annotation_count
        return are_names and max(self.fits) <= 0 and not self.may_start_data

    def is_subheader(self, *, follows_subheader: bool) -> bool:
        """Return whether the row, directly below a header, is a rule, or has units or labels."""
        cells, fits = list(filter(None, self.cells)), self.fits
        if not "".join(cells).strip("-=:+ "):
            return len(max(cells, key=len)) > 2
        if max(fits) > 0 or len(self.cells) < 2 or not all(map(is_text, cells[:_SCANNED_COLUMNS])):
            return False
        conflict_count = fits.count(Fit.OTHER_TYPE)
        if all(map(_ANNOTATION.fullmatch, cells)):
            are_types = sum(fits) < -1 and {*cells} <= _ORANGE_TYPES
            return follows_subheader or conflict_count > 0 or are_types
        return conflict_count > 1 or (conflict_count == 1 < len(fits) and max(fits) < 0)


def compare_row(row: Row, others: Sequence[Row], options: SourceOptions) -> list[Fit]:
    """Return how each non-empty cell of `row` fits its column in the `others`."""
    indices = [index for index, cell in enumerate(row) if cell]
    del indices[_END_COLUMNS:-_END_COLUMNS]
    fits = [_compare_cell(row[i], [r[i] for r in others if i < len(r)], options) for i in indices]
    return fits or [Fit.NEUTRAL]


def _compare_cell(cell: str, column: list[str], options: SourceOptions) -> Fit:
    missing = {c for c in {cell, *column} if is_missing_token(c) or c in options.na_values}
    if cell in missing:
        return Fit.NEUTRAL
    column = [text for text in column if text not in missing]
    kind, counts = infer_type(cell), Counter(column)
    kinds = Counter(map(infer_type, column[-_TYPED_ROWS:]))
    if kind is not Type.TEXT and (kinds[kind] or not column):
        limit = abs(parse_number(cell) or 0) / _OUTLIER_RATIO
        is_outlier = set(counts) - {"0"} and all(abs(parse_number(t) or 0) < limit for t in counts)
        return Fit.NEUTRAL if is_outlier else Fit.SAME_TYPE
    if counts[cell] or cell in options.categories:
        return Fit.KNOWN_CATEGORY
    if kind is not Type.TEXT or 3 * kinds[Type.TEXT] < kinds.total():
        return Fit.OTHER_TYPE
    min_rows = max(_MIN_CATEGORY_ROWS, _MIN_ROWS_PER_SINGLETON * [*counts.values()].count(1))
    is_above_phrases = cell.isalpha() and counts and all(re.search(r"[ \d]", t) for t in counts)
    return Fit.NEW_WORD if len(column) >= min_rows or is_above_phrases else Fit.NEUTRAL


def _has_series(row: Row, others: Sequence[Row]) -> bool | None:
    """Return whether `row` has years or a sequence, as column names can; None if undecided."""
    numbers = _list_numbers(row)
    steps = {second - first for first, second in pairwise(numbers)}
    if numbers == [0, 1] or (steps == {1} and len(numbers) > 2):
        return True
    if not _is_strictly_monotonic(numbers):
        return False
    if all(number in _YEARS for number in numbers):
        return True
    monotonic_rows = filter(_is_strictly_monotonic, map(_list_numbers, others))
    if len(numbers) < 3 or 2 * len(list(monotonic_rows)) > len(others):
        return False
    if len(numbers) >= _MIN_SERIES_LENGTH:
        return True
    return None if len(numbers) < count_filled_cells(row) else False


def _list_numbers(row: Row) -> list[float]:
    return [number for number in map(parse_number, row[: 2 * _END_COLUMNS]) if number is not None]


def _is_strictly_monotonic(numbers: list[float]) -> bool:
    signs = {(second > first) - (second < first) for first, second in pairwise(numbers)}
    return signs in ({1}, {-1})


def count_filled_cells(row: Sequence[object]) -> int:
    return len(row) - row.count("")
