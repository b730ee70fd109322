"""Temporary storage for the batches of a typed file. A column's type depends on all its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from pydt.cli.writers.columns import (
    MAX_BATCH_CELL_COUNT,
    CodedColumn,
    CopiedColumn,
    NumberColumn,
    OutputColumn,
    ProbabilityColumns,
    TextColumn,
)
from pydt.cli.writers.dtypes import create_series, infer_cast
from pydt.errors import DataError
from pydt.util.cleanup import register_cleanup


class Spool:
    """A `TableWriter` that stores Parquet files in `directory`.

    Their columns are named by index, since polars treats some names as patterns.
    """

    def __init__(self, directory: Path, column_count: int) -> None:
        self.directory = directory
        self.row_count = 0
        self._names = [str(index) for index in range(column_count)]
        self._dtypes: dict[str, set[pl.DataType]] = {name: set() for name in self._names}
        self._untyped_names: set[str] = set()
        self._paths: list[Path] = []

    def write_batch(self, columns: Sequence[OutputColumn]) -> None:
        part_size = max(1, MAX_BATCH_CELL_COUNT // len(self._names))
        for start in range(0, len(columns[0]) or 1, part_size):
            self._write_part([column.take(slice(start, start + part_size)) for column in columns])

    def _write_part(self, columns: Sequence[OutputColumn]) -> None:
        entries = [(column, series) for column in columns for series in _convert_column(column)]
        named_series = {}
        for name, (column, series) in zip(self._names, entries, strict=True):
            named_series[name] = series
            self._dtypes[name] |= {series.dtype} - {pl.Null()}
            if isinstance(column, CopiedColumn) and column.typed_cells is None:
                self._untyped_names.add(name)
        self._paths.append(self.directory / f"{len(self._paths)}.parquet")
        pl.DataFrame(named_series).write_parquet(self._paths[-1], compression="lz4")
        self.row_count += len(columns[0])

    def scan_parts(self) -> list[pl.LazyFrame]:
        """Return the rows in parts of bounded size, which all have the same schema."""
        # The files of a Parquet directory, or the batches of a JSON file, may differ in type.
        mixed_names = {name for name, dtypes in self._dtypes.items() if len(dtypes) > 1}
        common_casts = [
            pl.col(name).cast(next(iter(dtypes)) if len(dtypes) == 1 else pl.String)
            for name, dtypes in self._dtypes.items()
        ]
        parts = [pl.scan_parquet(path, glob=False).select(common_casts) for path in self._paths]
        text_names = {name for name in mixed_names if pl.String() in self._dtypes[name]}
        table = pl.concat(parts)
        casts = [infer_cast(table, name) for name in self._untyped_names | mixed_names - text_names]
        return [part.with_columns(casts) for part in parts]


@contextmanager
def open_spool(path: str, column_count: int) -> Iterator[Spool]:
    """Yield a spool for the output `path`, and translate the errors of polars in the block."""
    directory = TemporaryDirectory(prefix="pydt-")
    with directory, register_cleanup(directory.cleanup):
        try:
            yield Spool(Path(directory.name), column_count)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise DataError(f"cannot write {path}: {error}".splitlines()[0]) from None


def _convert_column(column: OutputColumn) -> list[pl.Series]:
    match column:
        case CodedColumn(values, codes):
            return [create_series(values).gather(codes)]
        case NumberColumn(numbers):
            return [pl.Series(numbers, nan_to_null=True)]
        case TextColumn(texts):
            return [pl.Series(texts.tolist(), dtype=pl.String)]
        case ProbabilityColumns(distributions, codes):
            return [pl.Series(numbers, nan_to_null=True) for numbers in distributions[codes].T]
        case CopiedColumn(texts, None):
            return [pl.Series(texts, dtype=pl.String).replace("", None)]
        case CopiedColumn(_, cells):
            return [cells if isinstance(cells, pl.Series) else create_series(cells or [])]
