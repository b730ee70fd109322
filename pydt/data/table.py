"""Typed tables: the result of reading, and the input of the engine's encoder."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

lazy import numpy as np
lazy import polars as pl
lazy from numpy.typing import NDArray

from pydt.options import WeightType
from pydt.typing import Array

type Category = str | bool | int | float
type Number = int | float
type Floats = NDArray[np.float64]
type Indices = NDArray[np.integer]
type Mask = NDArray[np.bool_]
type TypedCells = pl.Series | list[Any]  # a Parquet or Feather column, or scalars


class Type(StrEnum):
    """The type of a column's values. Dates and times are encoded as integers."""

    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    REAL = "real"
    DATE = "date"  # days since 1970-01-01
    TIMESTAMP = "timestamp"  # microseconds since 1970-01-01 00:00, in UTC if it had a zone
    TIME = "time"  # microseconds since midnight


@dataclass(frozen=True, slots=True)
class Attribute:
    """What a model stores about a column, so that later tables are read the same way."""

    name: str
    type: Type
    values: tuple[Category, ...] | None = None  # the categories; None for numbers, dates or times
    spellings: frozendict[str, str] = frozendict()  # each merged spelling, with its category
    notation: frozendict[str, str] = frozendict()  # the training format, such as the decimal mark
    na_values: tuple[str, ...] = ()  # the declared markers of a missing value

    @property
    def is_ordinal(self) -> bool:
        """Whether `values` are in ascending order, so that splits are thresholds."""
        return self.notation.get("order") == "declared"


@dataclass(frozen=True, slots=True)
class Column:
    """Encoded values: indices into the attribute's values if it has any, and otherwise numbers.

    Numbers are float64, int64, or Python integers where int64 is too small.
    """

    attribute: Attribute
    cells: Array  # a missing cell holds an arbitrary value
    known: Mask | None = None  # the cells that are not missing; None if no cell is missing
    unseen: Mask | None = None  # the cells that are missing because their category is unseen
    is_inferred: bool = False  # whether the categories are those that occur, not declared ones

    @property
    def known_cells(self) -> Array:
        return self.select_known(self.cells)

    def select_known(self, array: Array) -> Array:
        """Return the elements of `array` at the rows where this column is not missing."""
        return array if self.known is None else array[self.known]


@dataclass(frozen=True, slots=True)
class Table:
    """Feature columns."""

    row_count: int
    columns: tuple[Column, ...]
    warnings: tuple[str, ...] = ()  # about anything that was dropped, merged or unseen
    passthrough: frozendict[str, list[str]] = frozendict()  # the `keep` columns' original text
    origin: str = "the table"  # its name in messages: the file name, if it has one
    typed_passthrough: frozendict[str, TypedCells] = frozendict()  # if the source has types


@dataclass(frozen=True, slots=True)
class TrainingTable:
    """Rows to learn from. Each has a label and a positive weight."""

    features: Table
    target: Column
    weights: Floats | None = None
    row_mask: Mask | None = None  # the source's rows that are included; None if all are
    weight_type: WeightType | None = None
    ignored: tuple[str, ...] = ()  # the source's columns that are neither features nor the target
    groups: Array | None = None  # each row's group index, for cross-validation
    auxiliary: frozendict[str, Column] = frozendict()  # `time` and `by`, for an evaluation
    roles: frozendict[str, str] = frozendict()  # why each of the `ignored` columns is not a feature
