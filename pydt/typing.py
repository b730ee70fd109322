"""The types of the public signatures."""

import os
from typing import IO, Any, Protocol, TypeIs
lazy from collections.abc import Callable, Mapping, Sequence
lazy from datetime import date, time

lazy import numpy as np
lazy from numpy.typing import ArrayLike, NDArray


class Frame(Protocol):
    """A pandas, polars, Arrow or Dask table."""

    @property
    def columns(self) -> object: ...


class PartitionedFrame(Frame, Protocol):
    """A Dask frame."""

    map_partitions: Callable[..., Any]


class Shaped(Protocol):
    """A series, or a dense or sparse matrix."""

    @property
    def shape(self) -> tuple[int, ...]: ...


type Array = NDArray[Any]
type FilePath = str | os.PathLike[str]
type Value = str | bool | int | float | date | time
type NumberRange = str | tuple[float | None, float | None]
type Row = Mapping[Any, Value | np.generic | None]
type Vector = ArrayLike | Shaped | Sequence[Value | None]
type TableLike = FilePath | IO[Any] | Frame | Mapping[Any, Vector] | Sequence[Row | Vector] | Shaped
type ColumnName = str | int
type RelatedTables = FilePath | Sequence[FilePath] | Mapping[str, TableLike | _KeyedTable]
type _KeyedTable = tuple[TableLike, str] | tuple[TableLike, str, RelatedTables]


def is_row(data: Any) -> TypeIs[Row]:
    """Return whether `data` is a mapping of scalars (not of columns), or a pandas Series."""
    if not isinstance(data, Mapping):
        return hasattr(data, "iat") and data.ndim == 1
    first = next(iter(data.values()), None)
    return isinstance(first, str | bytes) or not hasattr(first, "__len__")
