"""xlsx output. A value that a cell's type cannot hold exactly is written as text."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from pydt.cli.output import open_output, write_message
from pydt.cli.writers.columns import OutputColumn, TableWriter
from pydt.cli.writers.spool import Spool, open_spool
from pydt.data.messages import format_count, quote
from pydt.data.readers.columnar import format_bytes
from pydt.errors import DataError

_MAX_ROW_COUNT = 1_048_575  # below the header
_MAX_COLUMN_COUNT = 16_384
_MAX_TEXT_LENGTH = 32_767
_MAX_DIGIT_COUNT = 15  # Excel shows any further digits as zeros
_MIN_DATE, _MAX_DATE = date(1900, 3, 1), date(9999, 12, 31)  # Excel takes 1900 for a leap year
_MILLISECOND = 1_000_000  # in nanoseconds: the resolution of Excel's times
_MIN_COLUMN_WIDTH, _MAX_COLUMN_WIDTH, _COLUMN_PADDING = 10, 60, 2  # in characters
_NUMBER_FORMATS = {
    int: "0",  # the general format would show 12 digits with an exponent
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class _ExactFloat(float):
    """XlsxWriter formats a number with 16 digits, and a float may need 17."""

    def __format__(self, format_spec: str) -> str:
        return repr(self).upper()


class XlsxWriter:
    """Spools the batches, and then writes them as one worksheet."""

    def __init__(self, path: str, header: Sequence[str], spool: Spool) -> None:
        self._path, self._header, self._spool = path, header, spool
        self.text_counts: Counter[str] = Counter()  # of the values converted to text, by column
        if len(header) > _MAX_COLUMN_COUNT:
            raise self._make_limit_error(f"a worksheet has at most {_MAX_COLUMN_COUNT:,} columns")

    def write_batch(self, columns: Sequence[OutputColumn]) -> None:
        if self._spool.row_count + len(columns[0]) > _MAX_ROW_COUNT:
            raise self._make_limit_error(f"a worksheet has at most {_MAX_ROW_COUNT:,} data rows")
        self._spool.write_batch(columns)

    def create_workbook(self) -> bytes:
        """Return the file's content. Only that, which is compressed, is held in memory."""
        options = {"constant_memory": True, "tmpdir": self._spool.directory, "use_zip64": True}
        workbook = Workbook(content := io.BytesIO(), options)
        sheet = workbook.add_worksheet("predictions")
        formats = {k: workbook.add_format({"num_format": v}) for k, v in _NUMBER_FORMATS.items()}
        with sheet.row_data_fh:  # XlsxWriter leaves this temporary file open after an error
            self._fill_sheet(sheet, formats)
            try:
                workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None  # the OSError
        return content.getvalue()

    def _fill_sheet(self, sheet: Worksheet, formats: Mapping[type, Format]) -> None:
        widths = [_MIN_COLUMN_WIDTH] * len(self._header)
        for row_index, row in enumerate(self._iter_rows()):
            for index, value in enumerate(row):
                if isinstance(value, float):
                    sheet.write_number(row_index, index, _ExactFloat(value))
                    continue
                if isinstance(value, str):  # `write` would detect formulas and URLs
                    if sheet.write_string(row_index, index, value):  # an error code
                        raise self._make_length_error(row_index, index)
                elif value is not None:
                    sheet.write(row_index, index, value, formats.get(type(value)))
                widths[index] = max(widths[index], len(str(value)))
        for index, width in enumerate(widths):
            sheet.set_column(index, index, min(width, _MAX_COLUMN_WIDTH) + _COLUMN_PADDING)
        sheet.freeze_panes(1, 0)

    def _iter_rows(self) -> Iterator[Sequence[Any]]:
        yield self._header
        for part in self._spool.scan_parts():
            columns = map(self._list_cells, self._header, part.collect(), strict=True)
            yield from zip(*columns, strict=True)

    def _list_cells(self, name: str, series: pl.Series) -> list[Any]:
        """Return the values of `series`, with text for those that no other type of cell holds."""
        if isinstance(series.dtype, pl.Extension):
            series = series.ext.storage()
        if series.dtype == pl.Float32:  # the decimal that it prints as
            series = series.cast(pl.String).cast(pl.Float64)
        is_inexact = ~_test_cell_range(series).fill_null(True) & series.is_not_null()
        if not is_inexact.any():
            return series.to_list()
        self.text_counts[name] += int(is_inexact.sum())
        cells = pl.select(pl.when(~is_inexact).then(series)).to_series().to_list()
        texts = _format_values(series.filter(is_inexact))
        for index, text in zip(is_inexact.arg_true(), texts, strict=True):
            cells[index] = text
        return cells

    def _make_length_error(self, row_number: int, column_index: int) -> DataError:
        location = f"row {row_number}, column {quote(self._header[column_index])}"
        return self._make_limit_error(
            f"{location} is longer than a cell's limit of {_MAX_TEXT_LENGTH:,} characters"
        )

    def _make_limit_error(self, cause: str) -> DataError:
        return DataError(f"cannot write {self._path}: {cause}. Write .parquet or .csv instead")


@contextmanager
def open_xlsx_writer(path: str, header: Sequence[str]) -> Iterator[TableWriter]:
    with open_spool(path, len(header)) as spool, open_output(path) as stream:
        yield (writer := XlsxWriter(path, header, spool))
        stream.buffer.write(writer.create_workbook())
    for name, count in writer.text_counts.items():
        write_message(
            f"wrote {format_count(count, 'value')} of {quote(name)} as text, "
            "since no other type of xlsx cell would be exact"
        )


def _test_cell_range(series: pl.Series) -> pl.Series:
    """Return whether a cell of the same type holds each value of `series` exactly."""
    match series.dtype:
        case dtype if dtype.is_float():
            return series.is_finite()
        case dtype if dtype.is_numeric():  # an integer or a decimal
            digits = series.cast(pl.String).str.replace(r"(\.\d*?)0*$", "$1")
            significant_digits = digits.str.replace_all(r"^[-0.]+|\.", "")
            return significant_digits.str.len_bytes() <= _MAX_DIGIT_COUNT
        case pl.Date():
            return series.is_between(_MIN_DATE, _MAX_DATE)
        case pl.Datetime(time_zone=None):
            return _test_cell_range(series.dt.date()) & _test_cell_range(series.dt.time())
        case pl.Time():
            return series.dt.nanosecond() % _MILLISECOND == 0
        case pl.Duration():
            is_whole = series.cast(pl.Duration("ms")).cast(series.dtype) == series
            return is_whole & (series.to_physical() >= 0)
        case pl.String() | pl.Categorical() | pl.Enum() | pl.Boolean():
            return series.is_not_null()
    return series.is_null()


def _format_values(series: pl.Series) -> list[str]:
    if series.dtype.is_temporal():
        return series.dt.to_string("iso").to_list()
    if series.dtype.is_numeric():
        return series.cast(pl.String).to_list()
    return [format_bytes(v) if isinstance(v, bytes) else str(v) for v in series.to_list()]
