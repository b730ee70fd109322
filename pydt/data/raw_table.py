"""A table before type inference: column names, and raw cells that are loaded on demand."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Self

lazy import polars as pl

from pydt.data.cells import Cells, DictionaryCells
from pydt.data.messages import quote
from pydt.data.names import NameIndex
from pydt.data.options import SourceOptions
from pydt.data.parsing import values
from pydt.data.table import Attribute, Floats, Indices, Type
from pydt.errors import DataError
from pydt.typing import ColumnName

MAX_WEIGHT = 1e100

_MAX_COLUMNS = 100_000
_SAMPLE_ROWS = 1000  # searched for a decimal mark or a date order
_SAMPLE_TEXTS = 100  # the distinct texts of each column that are parsed in that search

# A dataclass evaluates the annotations of its fields, which would import polars. An alias is lazy.
type _SeriesGetter = Callable[[int], pl.Series]


@dataclass(frozen=True)
class RawTable:
    """A whole source, or one part of it. The parts share `conventions` and `partial_names`."""

    origin: str  # the table's name in messages
    names: Sequence[str]
    row_count: int
    get_cells: Callable[[int], Cells]  # by column index
    is_text_source: bool = False  # text is from a file: it may be a number, a date or padded
    is_positional: bool = False  # the columns had no names, and are called x0, x1 and so on
    has_schema: bool = False  # the source declares each column's type, so none is excluded
    warnings: tuple[str, ...] = ()
    weights: Floats | None = None
    source_rows: Sequence[int] | Indices | None = None  # each row's index in the whole source
    single_row: Sequence[object] | None = None  # the values of a one-row frame or matrix
    conventions: dict[str, str | None] = field(default_factory=dict)  # cache of `get_convention`
    read_all_parts: Callable[[], Iterator[RawTable]] | None = None  # None if there is one part
    partial_names: set[str] = field(default_factory=set)  # columns found in only some parts
    get_exact_texts: Callable[[int], list[str] | None] | None = None  # where cells lose precision
    get_series: _SeriesGetter | None = None  # a column with its dtype in the file
    has_typed_cells: bool = False  # a text source that tells numbers from text: JSON or a workbook
    options: SourceOptions = field(default_factory=SourceOptions)
    separator: str | None = None
    hint: str = ""  # how the table was located, appended to the error for an absent column

    def __post_init__(self) -> None:
        check_width(self.origin, len(self.names))

    @cached_property
    def name_index(self) -> NameIndex:
        return NameIndex(self.names, self.origin, hint=self.hint)

    def find_column(self, name: ColumnName) -> int:
        """Return the index of the column `name` or, in a matrix, number; or raise `DataError`."""
        if self.is_positional and isinstance(name, Integral) and -len(self.names) <= name:
            name = f"x{name if name >= 0 else name + len(self.names)}"
        return self.name_index.find(str(name))

    def find_column_in_part(self, name: str, reserved: Collection[str] = ()) -> int | None:
        """As `NameIndex.find`, but return None for a column that only other parts have."""
        if self.read_all_parts and not self.name_index.find_all(name, reserved):
            matches = (part.name_index.find_all(name, reserved) for part in self.read_all_parts())
            if name in self.partial_names or any(matches):
                self.partial_names.add(name)
                return None
        return self.name_index.find(name, reserved)

    def take(self, rows: Indices) -> Self:
        """Return the table with only the `rows` at these indices."""
        subset = replace(self, row_count=len(rows), source_rows=rows)
        return replace(subset, get_cells=lambda index: self.get_cells(index).take(rows))

    def encode_cells(self, cells: Cells) -> DictionaryCells:
        """Dictionary-encode `cells`, with the markers of the option `na_values` made missing."""
        return cells.to_dictionary().mask_markers(self.options.na_values)

    def get_row_number(self, row: int) -> int:
        """Convert a row index to its number in the source, counted from 1 below the header."""
        return (row if self.source_rows is None else int(self.source_rows[row])) + 1

    def make_error(self, name: str, row: int, message: str) -> DataError:
        location = f"{self.origin}, row {self.get_row_number(row)}, column {quote(name)}"
        return DataError(f"{location}: {message}")

    def make_cell_error(
        self, name: str, cells: DictionaryCells, code: int, cause: str
    ) -> DataError:
        """Return an error that quotes the value with this `code`, at its first row."""
        row = cells.find_first_row(code)
        return self.make_error(name, row, f"{quote(cells.values[code])} {cause}")

    def parse_cells(
        self, attribute: Attribute, cells: DictionaryCells, convention: str | None = None
    ) -> values.Parsed:
        """Call `parse_values` on `cells`, with this table's conventions as the defaults."""
        try:
            get_default = partial(self.get_convention, attribute=attribute)
            return values.parse_values(attribute, cells.values, get_default, convention)
        except values.AmbiguityError as error:
            row = cells.find_first_row(error.index)
            raise self.make_error(attribute.name, row, str(error)) from None

    def get_convention(self, key: str, attribute: Attribute | None = None) -> str | None:
        """Return the "decimal" or "date_order" of the option, the columns or training, if any."""
        if not getattr(self.options, key) and key not in self.conventions:
            self.conventions[key] = self._infer_convention(key) if self.is_text_source else None
        if choice := getattr(self.options, key) or self.conventions[key]:
            return str(choice)
        saved = attribute.notation.get(key) if attribute else None
        if key == "decimal" and not saved and self.separator == ";":  # suggests a decimal comma
            had_fractions = self.options.attributes and attribute and attribute.type is Type.REAL
            return None if had_fractions else values.UNDECIDED
        return values.UNDECIDED if saved == self.separator == "," else saved

    def _infer_convention(self, key: str) -> str | None:
        """Return the decimal mark or date order of all unambiguous columns; None if not one."""
        choices = set()
        for sample in self._sample_column_texts():
            texts = sorted(sample, key=lambda t: "," not in t and "." not in t)[:_SAMPLE_TEXTS]
            if not "".join(texts).isalnum():  # no convention affects alphanumeric text
                choices.add(values.infer_convention([*map(values.normalize_cell, texts)], key))
        choices.discard(None)
        return choices.pop() if len(choices) == 1 else None

    def _sample_column_texts(self) -> Collection[Collection[str]]:
        """Return each column's distinct texts in the first rows of the whole source."""
        parts: Iterator[RawTable] = iter([self])
        if self.read_all_parts and (self.row_count < _SAMPLE_ROWS or self.get_row_number(0) > 1):
            parts = self.read_all_parts()
        samples: dict[int, dict[str, None]] = defaultdict(dict)
        remaining_rows = _SAMPLE_ROWS
        while remaining_rows > 0 and (part := next(parts, None)):
            for index in range(len(part.names)):
                with suppress(DataError):  # it is raised again if the column is used
                    cells = part.get_cells(index).take(slice(remaining_rows)).to_dictionary()
                    samples[index] |= dict.fromkeys(v for v in cells.values if isinstance(v, str))
            remaining_rows -= part.row_count
        return samples.values()


def check_width(origin: str, column_count: int) -> None:
    if column_count > _MAX_COLUMNS:
        raise DataError(
            f"{origin} has {column_count:,} columns, and the limit is {_MAX_COLUMNS:,}. "
            "If it is transposed, write one example in each row"
        )


def make_positional_names(origin: str, column_count: int) -> list[str]:
    check_width(origin, column_count)
    return [f"x{index}" for index in range(column_count)]
