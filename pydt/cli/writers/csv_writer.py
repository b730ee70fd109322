"""CSV output."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

import numpy as np

from pydt.cli.output import open_output, write_message
from pydt.cli.writers.columns import (
    CodedColumn,
    CopiedColumn,
    NumberColumn,
    OutputColumn,
    ProbabilityColumns,
    TextColumn,
)
from pydt.data.messages import format_count
from pydt.data.parsing.scalars import to_text

_FORMULA = re.compile(
    r"""\s*+(?:
        =\s*+\S                                               # a lone = is text
      | [-+@].*?(?:
            [^\W\d]\d*+\s*+\(                                 # a call: SUM(
          | (?<![\w.])(?:
                [a-z]{1,3}\$?\d++ | r\d*+c\d++                # a cell: A1, $A$1, R1C1
              | [a-z]{1,3}:\$?[a-z]{1,3}                      # a range of columns: A:B
            )(?!\w)
          | [\w'\]]![\w$] | \w\[                              # a sheet or a table: S!x, T[x]
          | \|                                                # a DDE link: cmd|x
        )
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_DECIMALS = 12  # as in round_output/2, so that the probabilities of an evaluation are unchanged


class FieldFormatter:
    """Formats cells as CSV fields. It escapes, and counts, those that a spreadsheet could run."""

    def __init__(self) -> None:
        self.escaped_count = 0

    def format_cells(self, cells: Sequence[str]) -> list[str]:
        distinct_cells = set(cells)
        formulas = set(filter(_FORMULA.match, distinct_cells))
        fields = {cell: f"'{cell}" for cell in formulas}
        for cell in filter(_NEEDS_QUOTES.search, distinct_cells):
            fields[cell] = '"' + fields.get(cell, cell).replace('"', '""') + '"'
        if formulas:
            self.escaped_count += sum(cell in formulas for cell in cells)
        return [fields.get(cell, cell) for cell in cells]


class CsvWriter(FieldFormatter):
    def __init__(self, stream: TextIO, header: Sequence[str]) -> None:
        super().__init__()
        self._stream = stream
        stream.write(",".join(self.format_cells(header)) + "\n")

    def write_batch(self, columns: Sequence[OutputColumn]) -> None:
        rows = zip(*map(self._format_column, columns), strict=True)
        self._stream.writelines(f"{','.join(row)}\n" for row in rows)

    def _format_column(self, column: OutputColumn) -> list[str]:
        match column:
            case CodedColumn(values, codes):
                texts = np.array([to_text(value) for value in values], object)
                return self.format_cells(texts[codes].tolist())
            case NumberColumn(numbers):  # repr is the shortest text that parses to the same float
                return [repr(number) if number == number else "" for number in numbers.tolist()]
            case TextColumn(texts):
                return self.format_cells([text or "" for text in texts.tolist()])
            case ProbabilityColumns():
                return _format_probabilities(column)
            case CopiedColumn():
                return self.format_cells(column.texts)


@contextmanager
def open_csv_writer(path: str | None, header: Sequence[str]) -> Iterator[CsvWriter]:
    with open_output(path) as stream:
        yield (writer := CsvWriter(stream, header))
    if writer.escaped_count:
        write_message(
            f"escaped {format_count(writer.escaped_count, 'cell')} with an apostrophe, "
            "so that a spreadsheet runs no formula"
        )


def _format_probabilities(columns: ProbabilityColumns) -> list[str]:
    """Return each row's comma-separated fields. Rows with the same code share one string."""
    texts = np.empty(len(columns.distributions), object)
    is_used = np.zeros(len(texts), bool)
    is_used[columns.codes] = True
    rows = columns.distributions[is_used].round(_DECIMALS).tolist()
    texts[is_used] = [",".join(map(repr, row)).replace("nan", "") for row in rows]
    return list(texts[columns.codes])
