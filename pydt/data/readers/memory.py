"""Tables that are already in memory: frames, matrices, lists of dicts and dicts of columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from pydt.data.cells import Cells, DictionaryCells, convert_array
from pydt.data.messages import format_count, quote
from pydt.data.names import is_column_name
from pydt.data.raw_table import RawTable, make_positional_names
from pydt.errors import DataError
from pydt.typing import Array
lazy from pydt.data.readers.frames import convert_series, read_frame

_ORIGIN = "the table"
_MAX_SPARSE_CELLS = 500_000_000


def read_in_memory(source: Any) -> RawTable:
    """Return a frame, a matrix, a dict of columns or an iterable of rows as a raw table."""
    if isinstance(source, RawTable):
        return source
    if isinstance(source, np.ndarray):
        return _read_array(source)
    if hasattr(source, "tocsc"):  # before Mapping, since scipy's DOK format is a dict
        return _read_sparse_matrix(source)
    if isinstance(source, Mapping):
        return _read_columns(source)
    if not isinstance(source, list | tuple) and (raw := read_frame(source, _ORIGIN)):
        return raw
    if hasattr(source, "__array__"):
        return _read_array(np.asarray(source))
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise DataError(
            "a table is a path, an open file, a data frame, a matrix, a list of dicts "
            f"or a dict of columns, not {type(source).__name__}"
        )
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
    are_records = all(isinstance(row, Mapping) for row in rows)
    return read_records(rows, _ORIGIN) if are_records else _read_rows(rows)


def read_records(rows: Sequence[Mapping[Any, object]], origin: str) -> RawTable:
    """Return dicts as a raw table. A key that a row lacks is a missing value."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    names, convert = [str(key) for key in keys], DictionaryCells.from_values
    return RawTable(origin, names, len(rows), lambda i: convert([row.get(keys[i]) for row in rows]))


def read_option_column(raw: RawTable, option: object, option_name: str) -> tuple[str, Cells]:
    """Return the name and cells of an option, such as `weight`: a column's name or an array."""
    if _is_name_list(option, raw.row_count):
        raise DataError(
            f"{option_name} must be one column name, or an array with a value for each of the "
            f"{format_count(raw.row_count, 'row')}, not the list {quote(option)}"
        )
    if not is_column_name(option):
        return option_name, read_vector(option, option_name, raw.row_count)[1]
    index = raw.find_column(option)
    return raw.names[index], raw.get_cells(index)


def _is_name_list(option: object, row_count: int) -> bool:
    """Return whether `option` is a list of texts that cannot be the values of `row_count` rows."""
    return (
        isinstance(option, list | tuple)
        and len(option) != row_count
        and all(isinstance(item, str) for item in option)
    )


def read_vector(values: Any, parameter: str, row_count: int) -> tuple[str | None, Cells]:
    """Return the name, if any, and the cells of `values`, which must have one value per row."""
    name = getattr(values, "name", None)
    if isinstance(values, RawTable) or len(getattr(values, "shape", ())) == 2:
        raw = read_in_memory(values)
        if len(raw.names) != 1:
            raise DataError(f"{parameter} must be one column, not {len(raw.names):,}")
        name = None if raw.is_positional else raw.names[0]
        length, cells = raw.row_count, raw.get_cells(0)
    else:
        if not hasattr(values, "__len__") and hasattr(values, "__array__"):
            values = np.asarray(values)
        length, cells = _require_vector_length(values, parameter), _convert_vector(values)
    if length != row_count:
        expected = format_count(row_count, "row")
        raise DataError(f"the table has {expected}, but {parameter} has {length:,}")
    return None if name is None else str(name), cells


def _require_vector_length(values: object, description: str) -> int:
    """Return `len(values)`, or raise `DataError` unless they are a one-dimensional sequence."""
    is_other = isinstance(values, str | bytes | Mapping | Set) or getattr(values, "ndim", 1) != 1
    if is_other or not isinstance(values, Sized):
        raise DataError(f"{description} must be a list of values, not {quote(values)}")
    return len(values)


def _convert_vector(values: Iterable[object]) -> Cells:
    """Return the cells of an array, a Python sequence or a frame's series."""
    if isinstance(values, np.ndarray):
        return convert_array(values)
    if isinstance(values, list | tuple | range):
        return DictionaryCells.from_values(values)
    return convert_series(values) or DictionaryCells.from_values(list(values))


def _read_columns(source: Mapping[Any, Any]) -> RawTable:
    names, columns = [str(name) for name in source], list(source.values())
    lengths = [_require_vector_length(c, f"the column {quote(str(n))}") for n, c in source.items()]
    for name, length in zip(names, lengths, strict=True):
        if length != lengths[0]:
            raise DataError(
                f"the column {quote(name)} has {format_count(length, 'value')}, "
                f"but {quote(names[0])} has {lengths[0]:,}"
            )
    return RawTable(_ORIGIN, names, max(lengths, default=0), lambda i: _convert_vector(columns[i]))


def _read_array(array: Array) -> RawTable:
    if array.dtype.names:
        return _read_columns({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise DataError(
            f"a table has 2 dimensions, and this array has {array.ndim}. Reshape your data: "
            "array.reshape(-1, 1) is one column, and array.reshape(1, -1) is one row"
        )
    if array.dtype.kind == "c":
        raise DataError("Complex data not supported: such numbers have no order")
    matrix = np.asarray(array) if isinstance(array, np.matrix) else array
    raw = _make_matrix_table(matrix.shape, lambda index: convert_array(matrix[:, index]))
    return replace(raw, single_row=list(matrix[0])) if len(matrix) == 1 else raw


def _read_sparse_matrix(source: Any) -> RawTable:
    """Read a scipy matrix, whose absent cells are 0. Only the used columns become dense."""
    if source.ndim != 2 or source.dtype.kind == "c":
        return _read_array(source.toarray())  # raises the error
    matrix, cell_count = source.tocsc(), source.shape[0] * source.shape[1]
    raw = _make_matrix_table(
        source.shape, lambda i: convert_array(matrix[:, i : i + 1].toarray().ravel())
    )
    if cell_count > _MAX_SPARSE_CELLS:
        raise DataError(
            f"the sparse matrix has {cell_count:,} cells, zeros included, and the limit is "
            f"{_MAX_SPARSE_CELLS:,}. Pass text columns as they are, with no encoder, or fewer rows"
        )
    return raw


def _read_rows(rows: list[Any]) -> RawTable:
    width = _require_vector_length(rows[0], "each row of a table")
    for number, row in enumerate(rows, 1):
        if _require_vector_length(row, f"row {number}") != width:
            cell_count = format_count(len(row), "cell")
            raise DataError(f"row {number} has {cell_count}, but row 1 has {width:,}")
    columns = list(zip(*rows, strict=True))
    return _make_matrix_table((len(rows), width), lambda index: _convert_vector(columns[index]))


def _make_matrix_table(shape: tuple[int, ...], get_cells: Callable[[int], Cells]) -> RawTable:
    """Return a table of this `shape`, with the column names x0, x1 and so on."""
    names = make_positional_names(_ORIGIN, shape[1])
    return RawTable(_ORIGIN, names, shape[0], get_cells, is_positional=True)
