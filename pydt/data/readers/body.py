"""Selecting the data rows below a header, without repeated headers, comments and footers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from pydt.data.cells import Cells
from pydt.data.messages import format_count, quote_row
from pydt.data.options import SourceOptions
from pydt.data.parsing.scalars import to_scalar, to_text
from pydt.data.parsing.text import is_missing_token, normalize_text
from pydt.data.parsing.values import is_text
from pydt.data.raw_table import RawTable
from pydt.data.readers.header import HEADER_HINT, Header
from pydt.data.readers.sample import Fit, compare_row, count_filled_cells
from pydt.errors import DataError

type Line = tuple[int, list[Any]]  # a line number and its cells, with '' for an empty cell

MAX_FOOTER_ROWS = 50

_MAX_NARROW_WIDTH = 5  # in a wider table, a footnote may fill two cells
_MAX_CAPTION_WORDS = 3  # more words after an empty line suggest a footnote
_TOTAL = re.compile(r"(?i)\s*((grand|sub) ?)?(total[es]?|totaal|sum(me)?|gesamt)( \(.*\))?:?\s*$")
_FOOTNOTE = re.compile(r"(?i)\s*([#*]+ |\(\d+ rows?|(sources?|notes?|quelle|fuente|fonte) ?:)")
_LABEL = re.compile(rf"{_FOOTNOTE.pattern}|[^:]{{1,40}}:(\s|$)")


class RowFilter:
    """Takes a table's lines in order, and buffers a possible footer until a data row follows."""

    def __init__(self, header: Header, origin: str, options: SourceOptions) -> None:
        self.width = len(header.names)
        self.names = {f(name) for name in header.repeated_row for f in (str, str.lower, str.upper)}
        self._header, self._origin, self._options = header, origin, options
        self._pending: list[Line] = []
        self._warnings = list(header.warnings)

    def is_data_row(self, row: Sequence[object]) -> bool:
        """Return whether `row` is data even at the end of the table, unless it is a header."""
        if len(row) != self.width or self.width == 1:
            return len(row) == self.width and row[0] != "```"
        label = str(next(filter(None, row), ""))
        return not (self._is_sparse_row(row) or _LABEL.match(label) or _TOTAL.match(label))

    def select_rows(self, lines: Iterable[Line]) -> list[list[Any]]:
        """Return the data rows among `lines`, and buffer last lines that may be a footer."""
        rows, pending = [], self._pending
        for line, row in lines:
            ends_with_names = self.names.issuperset(str(cell).strip() for cell in row[-2:])
            if ends_with_names and self._is_repeated_header(line, row):
                while pending and self._is_title_row(pending[-1][1]):
                    pending.pop()
                self._warnings.append("skipped repeats of the header, and titles above them")
            elif self.is_data_row(row):
                rows += [*self.flush_pending(), row] if pending else [row]
            else:
                pending.append((line, row))
                if len(pending) > MAX_FOOTER_ROWS and any(row):
                    rows += self.flush_pending(len(pending) - MAX_FOOTER_ROWS)
        return rows

    def flush_pending(self, row_count: int | None = None) -> list[list[Any]]:
        """Unbuffer the first `row_count` lines, or all, as no footer; return their data rows."""
        lines, self._pending[:row_count] = self._pending[:row_count], []
        return [fitted for line, row in lines if (fitted := self._fit_row_to_width(line, row))]

    def flush_final_rows(self) -> list[list[Any]]:
        """Return the buffered data rows at the end of the table, and drop any footer."""
        rows = [to_texts(row) for _, row in self._pending]
        filled = [index for index, row in enumerate(rows) if any(row)]
        footer = next((index for index in filled if self._is_footer(rows, index)), None)
        end = max((index + 1 for index in filled if footer is None or index < footer), default=0)
        empty_rows = [row for _, row in self._pending[end:] if len(row) == self.width]
        if footer is not None:
            first_line = quote_row(rows[footer])
            self._warnings.append(f"skipped the lines below the table, from {first_line}")
        elif self.width > 2 and len(empty_rows) > 1:  # a spreadsheet's unused rows
            skipped = format_count(len(empty_rows), "empty row")
            self._warnings.append(f"skipped {skipped} at the end")
        else:
            return self.flush_pending(end) + empty_rows
        return self.flush_pending(end)

    def make_table(self, row_count: int, get_cells: Callable[[int], Cells]) -> RawTable:
        """Build the table. An unnamed column is named after its index, or dropped if empty."""
        header, names = self._header, {}
        for index, name in enumerate(header.names):
            if name or any(to_texts(get_cells(index).to_dictionary().values)):
                names[index] = name or f"Unnamed: {index}"
                while not name and names[index] in header.names:
                    names[index] += ".1"
        indices, warnings, self._warnings = list(names), tuple(dict.fromkeys(self._warnings)), []
        raw = RawTable(self._origin, [*names.values()], row_count, lambda i: get_cells(indices[i]))
        raw = replace(raw, warnings=warnings, hint=f" {HEADER_HINT}." if header.warnings else "")
        return replace(raw, is_text_source=True, is_positional=header.is_absent)

    def _is_repeated_header(self, line: int, row: Sequence[object]) -> bool:
        """Return whether `row` repeats the header. Raise `DataError` if it reorders the names."""
        rows = self._header.repeated_row, row
        names, texts = ([text.lower() for text in to_texts(cells) if text] for cells in rows)
        if texts != names and sorted(texts) == sorted(names) and len(names) > 2:
            raise DataError(f"{self._origin}, line {line}: the header repeats in another order")
        return texts == names and len(names) > 0 and self.width > 1

    def _is_sparse_row(self, row: Sequence[object]) -> bool:
        """Return whether `row` has at most one non-empty cell, or two in a wide table."""
        return count_filled_cells(row) <= (2 if self.width > _MAX_NARROW_WIDTH else 1)

    def _is_title_row(self, row: Sequence[object]) -> bool:
        return not any(row[1:]) and is_text("".join(to_texts(row)))

    def _is_footer(self, rows: list[list[str]], index: int) -> bool:
        """Return whether `rows[index]` is unlike data, and is a total or resembles a footnote."""
        row, (label, *other_cells) = rows[index], filter(None, rows[index])
        others = [other for other in self._header.data_rows if other != row]
        fits = compare_row(row, others, self._options)
        if fits[0] > 0 or Fit.KNOWN_CATEGORY in fits:
            return False
        if _TOTAL.match(label):
            return all(not is_text(cell) or is_missing_token(cell) for cell in other_cells)
        is_short, follows_empty = len(row) < self.width, index > 0 and not any(rows[index - 1])
        word_count = len(" ".join(row).split())
        has_many_words = word_count > _MAX_CAPTION_WORDS and follows_empty
        is_prose = _LABEL.match(label) or (
            word_count > 1 if Fit.OTHER_TYPE in fits else has_many_words
        )
        # In a column of names, a single cell is most likely one more name.
        is_unlike_data = is_short or min(fits) < 0 or _FOOTNOTE.match(label)
        is_isolated = self._is_sparse_row(row) and is_unlike_data
        return sum(map(bool, [is_short, follows_empty, is_prose, is_isolated])) > 1

    def _fit_row_to_width(self, line: int, row: list[Any]) -> list[Any] | None:
        """Return `row` with the table's width, or None for a non-data line; otherwise raise."""
        text = "".join(map(str, row)).strip()
        if len(row) == self.width > 1 or (not row and self.width == 1):
            return row or [""]
        if text in ("", "```", "\x1a"):
            return None
        if len(row) > self.width and not "".join(row[self.width :]).strip():
            return row[: self.width]
        if text.startswith("#") and is_text(row[0][1:]):
            self._warnings.append("skipped comments that start with #")
            return None
        hint = "Give every row all its cells, even empty ones, and remove any notes"
        if len(row) > self.width:
            hint = "Name every column, and quote any cell that holds the separator"
        raise DataError(
            f"{self._origin}, line {line}: the row has {format_count(len(row), 'cell')}, "
            f"but the header has {self.width:,}. {hint}"
        )


def to_texts(row: Sequence[object]) -> list[str]:
    """Return each cell of `row` as normalized text."""
    return [normalize_text(to_text(to_scalar(cell))) for cell in row]
