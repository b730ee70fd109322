"""CSV and other delimited text.

The csv module defines the result: it imports quickly, and it reports the line of an error. A long
file is split into blocks, and polars parses each block on which the two are known to agree.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, islice
from typing import TextIO

lazy import polars as pl

from pydt.data.cells import Cells, DictionaryCells, TextCells
from pydt.data.options import SourceOptions
from pydt.data.parsing.values import is_text
from pydt.data.raw_table import RawTable
from pydt.data.readers.body import MAX_FOOTER_ROWS, Line, RowFilter
from pydt.data.readers.dialect import WHITESPACE, Dialect, detect_dialect, has_all_text_quoted
from pydt.data.readers.header import Header, locate_header
from pydt.data.readers.sample import SAMPLE_ROWS, Sample
from pydt.errors import DataError
from pydt.util.forks import can_use_polars

BLOCK_SIZE = 4 << 20  # in characters
MIN_POLARS_SIZE = 512 << 10  # a file of fewer characters is parsed faster than polars is imported
_MIN_POLARS_ROWS = 2000  # in a shorter column, each polars query's overhead outweighs its speed

type _Rows = list[list[str]] | pl.DataFrame


def read_delimited(
    text: TextIO, origin: str, options: SourceOptions, *, batched: bool
) -> Iterator[RawTable]:
    """Detect the dialect and the header, and yield the table; in parts if `batched`."""
    is_small = len(text.read(MIN_POLARS_SIZE)) < MIN_POLARS_SIZE
    text.seek(0)
    lines = list(islice(iter(text.readline, ""), options.header_line + SAMPLE_ROWS))
    text.seek(0)
    dialect = detect_dialect(lines[options.header_line - 1 :] or lines, options)
    sample, line_numbers = dialect.split_sample(lines)
    if not sample:
        raise _make_cell_length_error(origin, 1)
    if dialect.separator == WHITESPACE:  # numpy's savetxt writes the header as a comment
        sample = [row[row[0] == "#" and len(row) == len(sample[-1]) + 1 :] for row in sample]
    header = locate_header(Sample(sample, line_numbers, options), origin)
    skipped_count = line_numbers[header.start] - 1
    head = "".join(text.readline() for _ in range(skipped_count))
    is_na_missing = has_all_text_quoted(head, lines[skipped_count:], dialect.separator)
    if _has_row_names(header, dialect.separator, is_quoted=is_na_missing):
        warning = "the header is one name short, so each row's first cell is its row name"
        header = replace(header, names=["", *header.names], warnings=[*header.warnings, warning])
    row_filter = RowFilter(header, origin, options)
    parser = _BlockParser(text, origin, dialect, is_na_missing, row_filter, skipped_count)

    blocks: Iterator[_Rows] = parser.read_blocks(BLOCK_SIZE)
    if is_small or not (batched or can_use_polars()):
        blocks = parser.read_blocks(None)
    elif not batched:
        blocks = iter([pl.concat(map(parser.to_frame, blocks))])
    for rows in blocks:
        columns = list(zip(*rows, strict=True)) if isinstance(rows, list) else rows
        raw = row_filter.make_table(len(rows), cache(partial(_get_column_cells, columns)))
        yield replace(raw, separator=dialect.separator)


def _has_row_names(header: Header, separator: str, *, is_quoted: bool) -> bool:
    """Return whether every row has an extra, unique first cell, as R's write.table writes.

    With commas as separators, an extra cell may instead come from a thousands separator.
    """
    rows = [row for row in header.data_rows if len(row) > 1]
    is_wider = {len(row) for row in rows} == {len(header.names) + 1} and any(r[-1] for r in rows)
    labels = {row[0] for row in rows}
    is_counter = labels == set(map(str, range(1, len(rows) + 1)))
    are_names = separator != "," and all(is_text(label) or label.isdigit() for label in labels)
    return is_wider and len(labels) == len(rows) and (is_quoted or is_counter or are_names)


def _get_column_cells(columns: Sequence[Sequence[str]] | pl.DataFrame, index: int) -> Cells:
    if isinstance(columns, Sequence):
        cells = DictionaryCells.from_values(columns[index] if columns else ())
    elif len(columns) < _MIN_POLARS_ROWS:
        cells = DictionaryCells.from_values(columns.to_series(index).to_list())
    else:
        return TextCells(columns.to_series(index))
    return DictionaryCells(cells.codes, [value or None for value in cells.values])


@dataclass
class _BlockParser:
    """Parses the lines below the header."""

    text: TextIO
    origin: str
    dialect: Dialect
    is_na_missing: bool  # an unquoted NA is a missing value
    filter: RowFilter
    line: int  # the number of lines read so far

    def read_blocks(self, size: int | None) -> Iterator[_Rows]:
        """Yield the data rows in blocks of about `size` characters, or in one without polars."""
        while True:
            block, last_line = self.text.read(size or -1), self.text.readline()
            block += last_line
            frame = self._parse_with_polars(block) if block and size and can_use_polars() else None
            rows = self.filter.select_rows(self._parse_with_csv(block)) if frame is None else frame
            if not last_line:
                final = self.filter.flush_final_rows()
                yield rows + final if isinstance(rows, list) else rows.vstack(self.to_frame(final))
                return
            yield rows

    def to_frame(self, rows: _Rows) -> pl.DataFrame:
        """Convert `rows` to a frame of strings, with null for an empty cell."""
        if not isinstance(rows, list):
            return rows
        cells = [[cell or None for cell in row] for row in rows]
        return pl.DataFrame(cells, self._schema, orient="row")

    @cached_property
    def _schema(self) -> dict[str, type[pl.String]]:
        return {str(index): pl.String for index in range(self.filter.width)}

    def _parse_with_csv(self, block: str) -> Iterator[Line]:
        """Yield the rows that start in `block`. The last may continue in the rest of the file."""
        if self.dialect.separator != WHITESPACE and self.dialect.quote == '"' in block:
            block = self._strip_quoted_cells(block)
        block = self.dialect.clear_unquoted_na(block) if self.is_na_missing else block
        lines = io.StringIO(block).readlines()
        reader = self.dialect.create_reader(chain(lines, iter(self.text.readline, "")), strict=True)
        start = self.line
        try:
            while reader.line_num < len(lines):
                self.line = start + reader.line_num + 1
                yield self.line, next(reader)
        except csv.Error as error:
            if "field limit" in str(error):
                raise _make_cell_length_error(self.origin, self.line) from None
            raise DataError(
                f"{self.origin}, line {self.line}: a quoted cell does not end at a closing quote. "
                'Put the whole cell in quotes, and double each quote inside it: "a ""b"" c"'
            ) from None
        self.line = start + reader.line_num

    def _strip_quoted_cells(self, block: str) -> str:
        """Remove spaces around quoted cells, and extend `block` until its last one is closed."""
        sep = self.dialect.separator
        cell = r'"(?:[^"]++|"")*+(?:"|(?P<unclosed>\Z))'
        quoted_cell = re.compile(rf"(?m)(?:^|(?<=[{sep}])) *({cell})(?: *(?=[{sep}]|$))?")
        start = 0
        while last := deque(quoted_cell.finditer(block, start), maxlen=1):
            start = last[0].start()
            if last[0]["unclosed"] is None or len(block) - start > csv.field_size_limit():
                break
            if not (line := self.text.readline()):
                break
            block += line
        return quoted_cell.sub(r"\1", block) if ' "' in block or '" ' in block else block

    def _parse_with_polars(self, block: str) -> pl.DataFrame | None:
        """Return the data rows; None unless each line is complete, RFC 4180, and not a header."""
        sep, width = self.dialect.separator, self.filter.width
        if self.dialect != Dialect(sep) or sep == WHITESPACE or width == 1 or block.isspace():
            return None
        is_quoted, cell = '"' in block, rf'(?:"(?:[^"]|"")*"|[^"{sep}\n]*)'
        rfc_4180 = rf"\A(?:{cell}[{sep}\n])*{cell}\z"
        if is_quoted and not pl.Series([block]).str.contains(rfc_4180)[0]:
            return None
        null_values = ["", "NA"] if self.is_na_missing else [""]
        if self.is_na_missing and '"NA"' in block:  # polars would read it as missing too
            block, null_values = self.dialect.clear_unquoted_na(block), [""]
        data, schema = block.encode(), self._schema
        try:
            frame = pl.read_csv(
                data, has_header=False, separator=sep, schema=schema, null_values=null_values
            )
        except pl.exceptions.PolarsError:
            return None
        if self._may_repeat_header(frame) or _may_have_long_cell(frame, data, is_quoted=is_quoted):
            return None
        if frame.to_series(-1).has_nulls():  # polars also pads a short row with nulls
            counts = pl.sum_horizontal(pl.all().str.count_matches(sep, literal=True).sum())
            quoted_count = frame.select(counts).item() if is_quoted else 0
            if data.count(sep.encode()) != len(frame) * (width - 1) + quoted_count:
                return None
        self.line += block.count("\n") if is_quoted else len(frame)
        return self._filter_frame(frame)

    def _filter_frame(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Pass the last rows of `frame`, which may be a footer, through the row filter."""
        tail: deque[list[str]] = deque()
        for index in reversed(range(len(frame))):
            row = [cell or "" for cell in frame.row(index)]
            if self.filter.is_data_row(row) or (any(row) and len(tail) >= MAX_FOOTER_ROWS):
                break
            tail.appendleft(row)
        head = self.filter.flush_pending() if len(tail) < len(frame) else []
        released = self.filter.select_rows((self.line, row) for row in tail)
        frame = frame[: len(frame) - len(tail)]
        if not head and not released:
            return frame
        return pl.concat([self.to_frame(head), frame, self.to_frame(released)])

    def _may_repeat_header(self, frame: pl.DataFrame) -> bool:
        """Return whether the last two columns of `frame` both contain a header name."""
        last_columns = (frame.to_series(index).fill_null("") for index in (-1, -2))
        return all(cells.str.strip_chars().is_in(self.filter.names).any() for cells in last_columns)


def _may_have_long_cell(frame: pl.DataFrame, data: bytes, *, is_quoted: bool) -> bool:
    """Return whether a cell exceeds the csv module's limit. Unquoted, it needs as long a line."""
    limit = csv.field_size_limit()
    windows = range(0, len(data) - limit // 2, limit // 2)
    if not is_quoted and all(data.find(b"\n", start, start + limit // 2) >= 0 for start in windows):
        return False
    return (frame.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0) > limit


def _make_cell_length_error(origin: str, line: int) -> DataError:
    return DataError(
        f"{origin}, line {line}: a cell is longer than the limit of "
        f"{csv.field_size_limit():,} characters. Is a closing quote missing?"
    )
