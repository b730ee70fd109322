"""A column's raw cells, in whichever of three representations is cheapest to build."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
lazy import polars as pl

from pydt.data.floats import widen_floats
from pydt.data.parsing.dates import decode_datetime
from pydt.data.parsing.markers import get_marker_values, is_marker
from pydt.data.parsing.numbers import LEADING_ZERO_RANGE
from pydt.data.parsing.scalars import Scalar, to_scalar
from pydt.data.parsing.tags import ValueTag
from pydt.data.parsing.values import UNDECIDED, normalize_cell
from pydt.data.table import Indices, Mask, Number, Type
from pydt.typing import Array

type Cells = DictionaryCells | NumericCells | TextCells
type _Numbers = Sequence[Number | None]

_MAX_EXACT_INTEGER = 2**53  # a float64 represents every integer up to this
_FLOAT_OVERFLOW = 2**1024
_INT64_OVERFLOW = 2**63
_PROBE_SIZE = 100
"""A check runs on this many cells first, which decides most columns without a full scan."""


@dataclass(frozen=True)
class DictionaryCells:
    """Dictionary encoding: `codes` index `values`, so each distinct value is processed once."""

    codes: Indices
    values: Sequence[Scalar]
    is_declared: bool = False  # a header fixes the values and their order; the last is None
    is_categorical: bool = False  # a frame types the values as categories, even if numeric
    order: Sequence[Scalar] | None = None  # all of an ordered categorical's values, ascending

    @classmethod
    def from_values(cls, cells: Sequence[object]) -> Self:
        try:
            index = dict.fromkeys(cells, 0)
        except TypeError:  # an unhashable cell, such as a list, is converted to text
            return cls.from_values([to_scalar(cell) for cell in cells])
        index = {value: code for code, value in enumerate(index)}
        codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
        return cls(codes, [to_scalar(value) for value in index])

    @classmethod
    def from_codes(cls, codes: Indices, values: Iterable[object]) -> Self:
        """Build from `codes` into `values`, where the code -1 marks a missing cell."""
        scalars = [to_scalar(value) for value in values]
        if codes.min(initial=0) >= 0:
            return cls(codes, scalars)
        return cls(np.where(codes < 0, np.intp(len(scalars)), codes), [*scalars, None])

    @cached_property
    def value_counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.values))

    def to_dictionary(self) -> Self:
        return self

    def mark_categorical(self, order: Sequence[object] | None = None) -> Self:
        ascending = None if order is None else [to_scalar(value) for value in order]
        return replace(self, is_categorical=True, order=ascending)

    def declare_values(self, values: Sequence[Scalar]) -> DictionaryCells:
        """Re-encode with exactly these `values`. Any other cell becomes missing."""
        indices = {value: index for index, value in enumerate(values)}
        codes = np.array([indices.get(value, len(values)) for value in self.values], np.intp)
        return DictionaryCells(codes[self.codes], [*values, None], is_declared=True)

    def mask_markers(self, markers: tuple[str, ...]) -> Self:
        """Make each cell missing that equals one of the missing-value `markers`."""
        if not markers:
            return self
        values = [None if is_marker(value, markers) else value for value in self.values]
        order = self.order and [value for value in self.order if not is_marker(value, markers)]
        return replace(self, values=values, order=order)

    def has_match(self, pattern: str) -> bool:
        """Return whether the regular expression `pattern` occurs in any text cell."""
        return any(isinstance(v, str) and re.search(pattern, v) for v in self.values)

    def find_texts(self, pattern: str, excluded: str) -> list[str]:
        """Return the distinct texts that match `pattern` but not `excluded`."""
        texts = (value for value in self.values if isinstance(value, str))
        return [t for t in texts if re.search(pattern, t) and not re.search(excluded, t)]

    def take(self, rows: Indices | slice) -> Self:
        return replace(self, codes=self.codes[rows]).drop_unused_values()

    def drop_unused_values(self) -> Self:
        is_used = self.value_counts > 0
        if self.is_declared or is_used.all():
            return self
        values = [self.values[code] for code in np.flatnonzero(is_used).tolist()]
        return replace(self, codes=(np.cumsum(is_used) - 1)[self.codes], values=values)

    def find_first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def get_value(self, row: int) -> Scalar:
        return self.values[int(self.codes[row])]

    def map_to_indices(self, indices: Sequence[int]) -> tuple[Indices, Mask | None]:
        """Return `indices[code]` for each cell, and the `Column.known` mask: false if negative."""
        table = np.array(indices, np.int32)
        cells = np.maximum(table, 0).take(self.codes)
        if table.min(initial=0) >= 0 or (known := (table >= 0).take(self.codes)).all():
            return cells, None
        return cells, known

    def map_to_numbers(
        self, kind: Type, numbers: _Numbers, tags: Iterable[ValueTag] = (), *, exact: bool = False
    ) -> NumericCells:
        """Return `numbers[code]` for each cell. If `exact`, no large integer becomes a float."""
        known = np.array([number is not None for number in numbers], bool)
        values = [number or 0 for number in numbers]
        has_large = exact and any(type(v) is int and abs(v) > _MAX_EXACT_INTEGER for v in values)
        array = np.array(values, object) if has_large else _make_number_array(values)
        return NumericCells.from_array(kind, array[self.codes], known[self.codes], tags)


@dataclass(frozen=True)
class NumericCells:
    """Numbers, or microseconds where `kind` is TIMESTAMP or TIME. A missing cell holds 0."""

    kind: Type
    numbers: Array
    known: Mask | None
    tags: frozenset[ValueTag] = frozenset()

    @classmethod
    def from_array(
        cls, kind: Type, numbers: Array, known: Mask | None = None, tags: Iterable[ValueTag] = ()
    ) -> Self:
        """Widen `numbers` to 64 bits. NaN is missing, and `tags` need a non-missing cell."""
        if numbers.dtype.kind == "f":
            numbers = widen_floats(numbers)
            known = numbers == numbers if known is None else known & (numbers == numbers)
        elif numbers.dtype.kind != "O":
            overflows = numbers.dtype == np.uint64 and numbers.max(initial=0) >= _INT64_OVERFLOW
            numbers = numbers.astype(object if overflows else np.int64, copy=False)
        if known is None or known.all():
            return cls(kind, numbers, None, frozenset(tags if len(numbers) else ()))
        return cls(kind, np.where(known, numbers, 0), known, frozenset(tags if known.any() else ()))

    def to_dictionary(self) -> DictionaryCells:
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        values: list[Scalar] = (distinct + 0).tolist()  # adding 0 turns -0.0 into 0.0
        if self.kind in (Type.TIMESTAMP, Type.TIME):
            values = [decode_datetime(number, self.kind) for number in distinct.tolist()]
        if self.known is None:
            return DictionaryCells(codes, values)
        codes = np.where(self.known, codes, len(values))
        return DictionaryCells(codes, [*values, None]).drop_unused_values()

    def take(self, rows: Indices | slice) -> Self:
        known = None if self.known is None else self.known[rows]
        return self.from_array(self.kind, self.numbers[rows], known, self.tags)

    def mask_markers(self, markers: tuple[str, ...]) -> Self:
        if not (values := get_marker_values(markers, self.kind)):
            return self
        known = ~np.isin(self.numbers, values) & (True if self.known is None else self.known)
        return self.from_array(self.kind, self.numbers, known, self.tags)

    def downcast_to_integers(self) -> Self:
        """Convert floats to int64 if every one is an exactly represented integer."""
        is_integral = self.numbers.dtype.kind == "f" and all(
            ((part == np.rint(part)) & (np.abs(part) <= _MAX_EXACT_INTEGER)).all()
            for part in (self.numbers[:_PROBE_SIZE], self.numbers)
        )
        return replace(self, numbers=self.numbers.astype(np.int64)) if is_integral else self


class TextCells:
    """A long text column, kept in polars so that simple numerals are parsed in one operation."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    def to_dictionary(self) -> DictionaryCells:
        return self._dictionary

    @cached_property
    def _dictionary(self) -> DictionaryCells:
        distinct = self.series.unique(maintain_order=True).drop_nulls()
        codes = self.series.cast(pl.Enum(distinct)).to_physical()
        missing = [None] * codes.has_nulls()
        codes = codes.cast(pl.UInt32).fill_null(len(distinct)) if missing else codes
        return DictionaryCells(codes.to_numpy(), distinct.to_list() + missing)

    def take(self, rows: Indices | slice) -> TextCells:
        return TextCells(self.series[rows])

    def mask_markers(self, markers: tuple[str, ...]) -> TextCells:
        if not markers:
            return self
        return TextCells(self.series.set(self.series.str.strip_chars().is_in(markers), None))

    def has_match(self, pattern: str) -> bool:
        return any(s.str.contains(pattern).any() for s in (self.series[:_PROBE_SIZE], self.series))

    def find_texts(self, pattern: str, excluded: str) -> list[str]:
        """Return the distinct texts that match `pattern` but not `excluded`."""
        texts = self.series.filter(self.series.str.contains(pattern))
        return texts.filter(~texts.str.contains(excluded)).unique(maintain_order=True).to_list()

    def parse_numbers(self, decimal_mark: str) -> NumericCells | None:
        """Return None unless every non-missing cell is a numeral without grouping or a unit."""
        if decimal_mark == UNDECIDED and self.has_match(r"\."):
            return None
        if _cast_numerals(self.series.head(_PROBE_SIZE), decimal_mark) is None:
            return None
        numbers = _cast_numerals(self.series, decimal_mark)
        if numbers is None or numbers.null_count() == len(numbers):
            return None
        known = numbers.is_not_null().to_numpy() if numbers.has_nulls() else None
        return NumericCells.from_array(Type.REAL, numbers.fill_null(0).to_numpy(), known)


def is_categorical(cells: Cells) -> bool:
    return isinstance(cells, DictionaryCells) and (cells.is_declared or cells.is_categorical)


def _cast_numerals(texts: pl.Series, decimal_mark: str) -> pl.Series | None:
    """Cast `texts` to Int64 or Float64; None if a value or a leading zero would be lost."""
    if decimal_mark == ",":
        if texts.str.contains(".", literal=True).any():
            return None
        texts = texts.str.replace(",", ".", literal=True)
    if texts.head(1).str.starts_with(" ").any():
        texts = texts.str.strip_chars()
    has_point = texts.head(_PROBE_SIZE).str.contains(".", literal=True).any()
    for dtype in (pl.Float64,) if has_point else (pl.Int64, pl.Float64):
        numbers = texts.cast(dtype, strict=False)
        if numbers.null_count() > texts.null_count():
            rejected = texts.filter(numbers.is_null()).drop_nulls().unique()
            if any(normalize_cell(text) is not None for text in rejected):
                continue
        if dtype is pl.Float64 and _may_have_rounded_integers(numbers):
            return None
        low, high = map(pl.lit, LEADING_ZERO_RANGE)
        return None if texts.is_between(low, high, closed="left").any() else numbers
    return None


def _may_have_rounded_integers(floats: pl.Series) -> bool:
    extremes = (floats.min(), floats.max())
    is_large = any(isinstance(x, float) and not abs(x) < _MAX_EXACT_INTEGER for x in extremes)
    return is_large and floats.abs().is_between(_MAX_EXACT_INTEGER, np.inf, closed="left").any()


def _make_number_array(numbers: Sequence[Number]) -> Array:
    """Use int64, or objects, for integers and float64 otherwise. A float overflows to infinity."""
    has_fraction = any(isinstance(number, float) and number % 1 != 0 for number in numbers)
    if has_fraction or all(isinstance(n, float) or abs(n) <= _MAX_EXACT_INTEGER for n in numbers):
        dtype = np.int64 if all(isinstance(number, int) for number in numbers) else np.float64
        clamped = [n if abs(n) < _FLOAT_OVERFLOW else np.inf if n > 0 else -np.inf for n in numbers]
        return np.array(clamped, dtype)
    integers = [int(number) for number in numbers]
    return np.array(integers, np.int64 if max(map(abs, integers)) < _INT64_OVERFLOW else object)


def convert_array(array: Array) -> Cells:
    """Return the cells of a one-dimensional numpy array, which may be masked."""
    if isinstance(array, np.ma.MaskedArray):
        if array.dtype.kind == "f":
            return NumericCells.from_array(Type.REAL, array.filled(np.nan))
        return DictionaryCells.from_values(array.tolist())
    match array.dtype.kind:
        case "i" | "u" | "f":
            return NumericCells.from_array(Type.REAL, array)
        case "b":
            return DictionaryCells(array.astype(np.intp), [False, True]).drop_unused_values()
        case "M":
            ticks, known = array.astype("datetime64[us]").astype(np.int64), ~np.isnat(array)
            return NumericCells.from_array(Type.TIMESTAMP, ticks, known, {ValueTag.NAIVE})
        case "m":
            seconds = array.astype("timedelta64[us]") / np.timedelta64(1, "s")
            return NumericCells.from_array(Type.REAL, seconds, tags={ValueTag.DURATION})
    return DictionaryCells.from_values(array.tolist())
