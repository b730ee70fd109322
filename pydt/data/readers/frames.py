"""Data frames, through narwhals: pandas, polars, Arrow and any other library that it supports."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import narwhals as nw
import numpy as np
from narwhals import dependencies

from pydt.data.cells import Cells, DictionaryCells, NumericCells, TextCells, convert_array
from pydt.data.parsing.tags import ValueTag
from pydt.data.raw_table import RawTable
from pydt.data.table import Type
from pydt.util.forks import can_use_polars
from pydt.util.parallel import is_partitioned

_NARROW_FLOATS = re.compile(r"(?i)float(?:16|32)|float\[")
_MAX_DICT_ROWS = 100  # up to here, a dict finds distinct values faster than pandas' factorize


def read_frame(source: Any, origin: str) -> RawTable | None:
    """Return the data frame `source` as a raw table; None if it is not a data frame."""
    if dependencies.is_pandas_dataframe(source):  # its labels may repeat, or not be text
        names, length = [str(name) for name in source.columns.tolist()], len(source)
        # A conversion to objects would cast a float32, and not widen it by its decimal form.
        is_object_row = length == 1 and not _NARROW_FLOATS.search(str(source.dtypes.tolist()))
        row = source.to_numpy(object)[0] if is_object_row else None
        return RawTable(
            origin, names, length, lambda i: _convert_pandas(source.iloc[:, i]), single_row=row
        )
    if is_partitioned(source):
        return read_frame(source.compute(), origin)
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return read_frame(frame.collect().to_native(), origin)
    if not isinstance(frame, nw.DataFrame):
        return None
    names = frame.columns
    return RawTable(
        origin, names, len(frame), lambda i: _convert_narwhals(frame.get_column(names[i]))
    )


def convert_series(source: Any) -> Cells | None:
    """Return the cells of `source`; None if it is not a series or an array of a frame library."""
    if hasattr(source, "factorize"):  # a pandas Series, Index or extension array
        return _convert_pandas(source)
    if hasattr(source, "to_pylist") and not hasattr(source, "chunks"):  # an unchunked Arrow array
        return DictionaryCells.from_values(source.to_pylist())
    series = nw.from_native(source, series_only=True, pass_through=True)
    return _convert_narwhals(series) if isinstance(series, nw.Series) else None


def _convert_pandas(series: Any) -> Cells:
    """Return the cells of a pandas Series, Index or extension array."""
    dtype, is_series = series.dtype, dependencies.is_pandas_series(series)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return convert_array(series.to_numpy())
    if dtype.kind in "iufM" and is_series and not hasattr(series, "sparse"):
        return _convert_narwhals(nw.from_native(series, series_only=True))
    if dtype.name == "category":
        array = getattr(series, "array", series)
        cells = DictionaryCells.from_codes(array.codes, categories := array.categories.tolist())
        return cells.drop_unused_values().mark_categorical(categories if array.ordered else None)
    if len(series) <= _MAX_DICT_ROWS:
        return DictionaryCells.from_values(series.tolist())
    try:  # narwhals has no dictionary encoding, and pandas' own is ten times faster than a join
        codes, values = series.factorize()
    except TypeError, NotImplementedError:  # lists or dicts in the cells
        return DictionaryCells.from_values(series.tolist())
    return DictionaryCells.from_codes(codes, values.tolist())


def _convert_narwhals(series: nw.Series[Any]) -> Cells:
    """Return the cells of a narwhals series, in the representation that suits its dtype."""
    dtype, native = series.dtype, series.to_native()
    is_polars = dependencies.is_polars_series(native)
    if is_polars and not can_use_polars():
        return DictionaryCells.from_values(series.to_list())
    if dtype.is_float():
        return NumericCells.from_array(Type.REAL, series.to_numpy())
    if dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128):
        return _convert_integers(Type.REAL, series)
    if dtype in (nw.Date, nw.Datetime):
        return _convert_integers(Type.TIMESTAMP, series.dt.timestamp("us"), _find_zone_tags(series))
    if dtype not in (nw.String, nw.Categorical, nw.Enum):
        return DictionaryCells.from_values(series.to_list())
    if is_polars:
        cells = TextCells(native.cast(str)).to_dictionary()
    elif hasattr(native, "dictionary_encode"):  # Arrow
        array = native.dictionary_encode().combine_chunks()
        codes = array.indices.cast("int64").fill_null(-1).to_numpy()
        cells = DictionaryCells.from_codes(codes, array.dictionary.to_pylist()).drop_unused_values()
    else:
        cells = DictionaryCells.from_values(series.to_list())
    return cells if dtype == nw.String else cells.mark_categorical(_get_category_order(series))


def _get_category_order(series: nw.Series[Any]) -> Sequence[object] | None:
    """Return the categories of a polars Enum or an ordered Arrow dictionary; otherwise None."""
    if isinstance(series.dtype, nw.Enum):
        return series.dtype.categories
    if not nw.is_ordered_categorical(series):
        return None
    return list(series.to_native().combine_chunks().dictionary.to_pylist())


def _find_zone_tags(series: nw.Series[Any]) -> set[ValueTag]:
    """Return NAIVE if `series` has no time zone, or OFFSET if any value is offset from UTC."""
    if not getattr(series.dtype, "time_zone", None):
        return {ValueTag.NAIVE}
    local_times = series.dt.replace_time_zone(None).dt.timestamp("us")
    has_offset = (local_times - series.dt.timestamp("us")).abs().max()
    return {ValueTag.OFFSET} if has_offset else set()


def _convert_integers(kind: Type, series: nw.Series[Any], tags: Iterable[ValueTag] = ()) -> Cells:
    """Convert an integer series. Nulls are filled first, or numpy would make all values floats."""
    known = ~series.is_null().to_numpy() if series.null_count() else None
    filled = series if known is None else series.fill_null(0)
    return NumericCells.from_array(kind, filled.to_numpy(), known, tags)
