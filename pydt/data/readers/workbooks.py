"""Spreadsheets: xlsx, and the other formats that calamine reads."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, reduce
from typing import IO, Any
from zipfile import ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pydt.data.cells import Cells, DictionaryCells
from pydt.data.messages import format_count, quote, quote_list
from pydt.data.names import NameIndex, normalize_name
from pydt.data.options import SourceOptions
from pydt.data.raw_table import RawTable
from pydt.data.readers.body import RowFilter, to_texts
from pydt.data.readers.header import locate_header
from pydt.data.readers.sample import MAX_HEADER_DEPTH, SAMPLE_ROWS, Sample, count_filled_cells
from pydt.errors import DataError

type _Address = tuple[int, int]  # a row index and a column index
type _Grid = list[list[Any]]

_NO_RESULT = "?\0"  # no real cell has this text, which counts as missing while locating the table
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^<]*(?:</f>)?<v(?: ?/>|>([^<]*))')
_MIN_TABLE_ROWS = 10  # a shorter sheet that is much smaller than another is a cover or notes
_MAX_DISPLAYED_INTEGER = 1e16


def read_workbook(stream: IO[bytes], origin: str, options: SourceOptions) -> RawTable:
    """Read the table in the sheet that `options` names, or else in the most likely sheet."""
    archive = ZipFile(stream) if is_zipfile(stream) else None

    def read_member(name: str) -> bytes:
        return archive.read(name) if archive and name in archive.namelist() else b""

    ods = read_member("content.xml")
    if re.search(rb'number-rows-spanned="(?!1")', ods):
        raise DataError(f"cannot read the vertically merged cells of {origin}: save it as xlsx")
    stream.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            index = NameIndex(book.sheet_names, origin, "sheet").find(str(options.sheet))
            titles = [book.sheet_names[index]]
        sheets = [book.get_sheet_by_name(title, load_merged_cells=not ods) for title in titles]
    except CalamineError as error:
        raise DataError(f"cannot read {origin} as a spreadsheet: {error}") from None
    if not (sheets := [sheet for sheet in sheets if sheet.start]):
        raise DataError(f"{origin} is empty: it has no header and no rows")
    sheet = _choose_sheet(sheets, options)
    grid = [list(map(_restore_integer, row)) for row in sheet.to_python()]
    worksheets = [s.name for s in book.sheets_metadata if s.typ != SheetTypeEnum.ChartSheet]
    for cell in _find_uncalculated_cells(read_member, worksheets.index(sheet.name) + 1):
        _fill_range(grid, sheet, cell, cell, _NO_RESULT)
    for first, last in [] if ods else sheet.merged_cell_ranges:
        _fill_range(grid, sheet, first, last)
    lines = range((sheet.start or (0,))[0] + 1, sheet.total_height + 2)
    sample = list(map(to_texts, grid[: options.header_line + SAMPLE_ROWS]))
    header = locate_header(Sample(sample, lines, options), origin)
    row_filter = RowFilter(header, origin, options)
    rows = row_filter.select_rows(list(zip(lines, grid, strict=False))[header.start :])
    rows += row_filter.flush_final_rows()

    @cache
    def get_cells(index: int) -> Cells:
        cells = DictionaryCells.from_values([row[index] for row in rows])
        if _NO_RESULT in cells.values:
            raise DataError(
                f"{origin}, column {quote(header.names[index])}: a formula has no saved result. "
                "Recalculate and save the workbook in a spreadsheet program"
            )
        return cells

    raw = replace(row_filter.make_table(len(rows), get_cells), has_typed_cells=True)
    if options.attributes and (empty_count := list(map(count_filled_cells, rows)).count(0)):
        warning = f"read {format_count(empty_count, 'empty row')} among the data as missing values"
        raw = replace(raw, warnings=(*raw.warnings, warning))
    if others := quote_list([other.name for other in sheets if other is not sheet]):
        warning = f"read the sheet {quote(sheet.name)}, not {others}; --sheet chooses another"
        return replace(raw, warnings=(warning, *raw.warnings), hint=f"{raw.hint} pydt {warning}.")
    return raw


def _choose_sheet(sheets: list[CalamineSheet], options: SourceOptions) -> CalamineSheet:
    """Prefer the most expected names, then the training sheet's name, then a table to a cover."""
    expected = set(map(normalize_name, options.names))
    samples = {
        sheet: [[*map(normalize_name, to_texts(row))] for row in sheet.to_python(nrows=SAMPLE_ROWS)]
        for sheet in sheets
    }
    leading_rows = (sample[:MAX_HEADER_DEPTH] for sample in samples.values())
    headers = [{*max(rows, key=count_filled_cells)} - {""} for rows in leading_rows]
    largest = max(sheet.height * sheet.width for sheet in sheets)

    def rank_sheet(sheet: CalamineSheet) -> tuple[int, ...]:
        match_count = max(len(expected.intersection(row)) for row in samples[sheet])
        labels = {row[0] for row in samples[sheet]}
        is_codebook = any(len(names & labels) > max(1, len(names) / 2) for names in headers)
        is_long = sheet.height >= _MIN_TABLE_ROWS or 4 * sheet.height * sheet.width >= largest
        is_saved = normalize_name(sheet.name) == options.get_saved_notation("sheet")
        is_table = is_long and min(sheet.height, sheet.width) > 1 and not is_codebook
        return match_count, is_saved, is_table, is_long

    return max(sheets, key=rank_sheet)


def _find_uncalculated_cells(read_member: Callable[[str], bytes], number: int) -> list[_Address]:
    """Find sheet `number`'s formulas with no result: empty from openpyxl, all 0 from XlsxWriter."""
    # calamine exposes no formulas, so the XML is searched.
    if b'fullCalcOnLoad="1"' not in read_member("xl/workbook.xml"):  # which both libraries set
        return []
    formulas = _FORMULA.findall(read_member(f"xl/worksheets/sheet{number}.xml"))
    placeholders = {b""} if {result for *_, result in formulas} - {b"", b"0"} else {b"", b"0"}
    return [
        (int(row) - 1, reduce(lambda total, code: 26 * total + code - ord("A") + 1, letters, 0) - 1)
        for letters, row, result in formulas
        if result in placeholders
    ]


def _fill_range(
    grid: _Grid, sheet: CalamineSheet, first: _Address, last: _Address, value: str | None = None
) -> None:
    """Set a range of `grid` to `value`, or its first cell's. A lone title stays one cell wide."""
    top, left = sheet.start or (0, 0)
    start, end = first[1] - left, min(sheet.width, last[1] - left + 1)
    rows = grid[first[0] - top : last[0] - top + 1] if first[0] >= top and 0 <= start < end else []
    for row in rows:
        row[start] = value or rows[0][start]
        if count_filled_cells(row) > 1:
            row[start:end] = [row[start]] * (end - start)


def _restore_integer(cell: object) -> object:
    """Convert 3.0 to 3, since a spreadsheet stores every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _MAX_DISPLAYED_INTEGER:
        return int(cell)
    return cell
