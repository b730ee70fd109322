"""Parquet and Feather: a file, or a directory of Parquet files."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from uuid import UUID

import polars as pl

from pydt.data.messages import quote_list
from pydt.data.raw_table import RawTable
from pydt.data.readers.frames import read_frame
from pydt.errors import DataError
from pydt.util.files import is_parquet
from pydt.util.forks import can_use_polars

_PARTITION_ROWS = 1_000_000
_PANDAS_INDEX = r"^__(index_level_\d+|null_dask_index)__$"
_TABLE_FORMATS = {
    "_delta_log": "Delta Lake",
    ".hoodie": "Hudi",
    "metadata/*.metadata.json": "Iceberg",
}
_PERIOD_UNITS = {"Y-DEC": "y", "A-DEC": "y", "Q-DEC": "q", "M": "mo", "D": "d", "h": "h"}


def read_columnar(source: Path | bytes, origin: str, batch_size: int | None) -> Iterator[RawTable]:
    """Yield the table in `source`, in parts of at most `batch_size` rows."""
    with _translate_errors(origin):
        if isinstance(source, Path) and source.is_dir():
            tables, warnings = _scan_directory(source, origin)
        else:
            tables, warnings = [_scan_file(source)], []
        combined = [pl.concat(tables, how="diagonal_relaxed")]
        for part in _slice_tables(tables, batch_size) if batch_size else combined:
            raw = read_frame(frame := part.collect(), origin)
            assert raw is not None
            raw = replace(raw, warnings=tuple(warnings), get_series=frame.to_series)
            yield replace(raw, get_exact_texts=partial(_get_exact_texts, frame))
            warnings = []


def scan_partitions(
    directory: Path, origin: str
) -> tuple[pl.DataFrame, list[Callable[[], pl.DataFrame]], list[str]]:
    """Return a table's columns with no rows, a picklable reader for each part, and warnings."""
    with _translate_errors(origin):
        tables, warnings = _scan_directory(directory, origin)
        empty = pl.DataFrame(schema=pl.concat(tables, how="diagonal_relaxed").collect_schema())
        parts = _slice_tables(tables, _PARTITION_ROWS)
        return empty, [partial(_read_part, part, empty, origin) for part in parts], warnings


def _read_part(part: pl.LazyFrame, empty: pl.DataFrame, origin: str) -> pl.DataFrame:
    """Read `part` with the columns and the dtypes of `empty`."""
    with _translate_errors(origin):
        return pl.concat([empty, part.collect()], how="diagonal_relaxed")


@contextmanager
def _translate_errors(origin: str) -> Iterator[None]:
    """Raise `DataError` if polars cannot be used, or cannot read the table."""
    if not can_use_polars():
        raise DataError(
            f"cannot read {origin} in a process forked from one that uses polars. "
            "Pass a data frame, or start processes with forkserver or spawn"
        )
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        message = f"cannot read {origin} as Parquet or Feather: {error}"
        raise DataError(message.splitlines()[0]) from None


def _scan_file(source: Path | bytes) -> pl.LazyFrame:
    """Open a file lazily, without a pandas index, and with pandas periods as timestamps."""
    scan = pl.scan_parquet if is_parquet(source) else pl.scan_ipc
    source = source.absolute() if isinstance(source, Path) else source
    table = scan(source, glob=False, hive_partitioning=False).drop(_PANDAS_INDEX)
    for name, dtype in table.collect_schema().items():
        if isinstance(dtype, pl.Extension) and dtype.ext_name() == "pandas.period":
            if not (unit := _PERIOD_UNITS.get(json.loads(dtype.ext_metadata() or "")["freq"])):
                raise DataError(f"cannot read the periods of {name!r}: use to_timestamp() first")
            offset = pl.col(name).ext.storage().cast(pl.String) + unit  # periods since 1970
            table = table.with_columns(pl.datetime(1970, 1, 1).dt.offset_by(offset).alias(name))
    return table


def _scan_directory(directory: Path, origin: str) -> tuple[list[pl.LazyFrame], list[str]]:
    """Return a table for each file, and warnings. A null can make one file's integers floats."""
    resolved = directory.resolve()  # it may be one partition of a table
    root = next(path for path in (resolved, *resolved.parents) if "=" not in path.name)
    for pattern, kind in _TABLE_FORMATS.items():
        if any(directory.rglob(pattern)) or any(root.glob(pattern)):
            raise DataError(
                f"{origin} holds a {kind} table, whose files include deleted rows. Read it with "
                f"a {kind} library, such as polars, and pass the data frame or save it as Parquet"
            )
    names = [path.relative_to(directory) for path in directory.rglob("*") if path.is_file()]
    names = [name for name in names if not any(re.match(r"\.|_(?!.*=)", p) for p in name.parts)]
    # Writers number their parts without padding, and part.10 must follow part.9.
    names.sort(key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), str(name)))
    parts = [name for name in names if name.suffix == ".parquet" or is_parquet(directory / name)]
    if not parts:
        raise DataError(f"{origin} is a directory with no Parquet files: name the file to read")
    keys = pl.DataFrame(list(map(_parse_partition_keys, parts)), infer_schema_length=None)
    keys = pl.DataFrame([_cast_partition_key(column) for column in keys.iter_columns()])
    tables = []
    for index, name in enumerate(parts):
        table = _scan_file(directory / name)
        stored = table.collect_schema().names()
        added = [pl.lit(k[index], k.dtype).alias(k.name) for k in keys if k.name not in stored]
        tables.append(table.select(*added, pl.all()))  # keys first, so that none is the target
    skipped = [str(name) for name in sorted(set(names) - set(parts))]
    return tables, [f"skipped files that are not Parquet: {quote_list(skipped)}"] * bool(skipped)


def _parse_partition_keys(name: Path) -> dict[str, str | None]:
    """Return the Hive partition keys, such as year=2024, in the directories of `name`."""
    pairs = (map(unquote, part.split("=", 1)) for part in name.parent.parts if "=" in part)
    return {key: None if text == "__HIVE_DEFAULT_PARTITION__" else text for key, text in pairs}


def _cast_partition_key(texts: pl.Series) -> pl.Series:
    """Cast to the first type that reproduces every text, so that 007 stays text."""
    texts = texts.cast(pl.String)
    casts = (
        texts.cast(pl.Int64, strict=False),
        texts.cast(pl.Float64, strict=False),
        texts.str.to_date("%F", strict=False),
    )
    return next((cast for cast in casts if cast.cast(pl.String).equals(texts)), texts)


def _get_exact_texts(frame: pl.DataFrame, index: int) -> list[str] | None:
    """Return a column as text if its cells would lose digits, a zone or bytes; otherwise None."""
    series = frame.to_series(index)
    match series.dtype:
        case pl.Binary():
            return [format_bytes(value) for value in series.fill_null(b"")]
        case pl.Datetime(time_zone=None) if (series.dt.nanosecond() % 1000 == 0).all():
            return None
        case pl.Decimal() | pl.Datetime():
            return series.cast(pl.String).fill_null("").to_list()
    return None


def format_bytes(value: bytes) -> str:
    """Return `value` decoded as UTF-8, or else as a UUID or in hexadecimal."""
    try:
        return value.decode()
    except UnicodeDecodeError:  # polars reads a UUID as its 16 bytes
        return str(UUID(bytes=value)) if len(value) == 16 else value.hex()


def _slice_tables(tables: list[pl.LazyFrame], batch_size: int) -> Iterator[pl.LazyFrame]:
    for table in tables:
        for start in range(0, table.select(pl.len()).collect().item() or 1, batch_size):
            yield table.slice(start, batch_size)
