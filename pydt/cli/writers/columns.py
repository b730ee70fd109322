"""The interface of a table writer, and the columns of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydt.data.parsing.scalars import Scalar, to_text
from pydt.data.table import TypedCells
from pydt.typing import Array

type OutputColumn = CodedColumn | NumberColumn | TextColumn | ProbabilityColumns | CopiedColumn

MAX_BATCH_CELL_COUNT = 500_000
"""The number of probabilities to convert at a time, which bounds the memory for many classes."""


class TableWriter(Protocol):
    def write_batch(self, columns: Sequence[OutputColumn]) -> None:
        """Append rows. The `columns` have equal lengths, and are in the order of the header."""


@dataclass(frozen=True, slots=True)
class CodedColumn:
    """The element of `values` at each of the `codes`. The `values` determine the column's type."""

    values: Sequence[Scalar]
    codes: Array

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: slice) -> CodedColumn:
        return CodedColumn(self.values, self.codes[rows])


@dataclass(frozen=True, slots=True)
class NumberColumn:
    """Integers or floats. NaN is null."""

    numbers: Array

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: slice) -> NumberColumn:
        return NumberColumn(self.numbers[rows])


@dataclass(frozen=True, slots=True)
class TextColumn:
    """Strings. None is null."""

    texts: Array

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: slice) -> TextColumn:
        return TextColumn(self.texts[rows])


@dataclass(frozen=True, slots=True)
class ProbabilityColumns:
    """A column for each class: the row of `distributions` at each of the `codes`. NaN is null."""

    distributions: Array
    codes: Array

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: slice) -> ProbabilityColumns:
        return ProbabilityColumns(self.distributions, self.codes[rows])


@dataclass(frozen=True, slots=True)
class CopiedColumn:
    """A column of the input. `typed_cells` is None if the input has no types, as CSV has none."""

    texts: Sequence[str]
    typed_cells: TypedCells | None

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: slice) -> CopiedColumn:
        typed_cells = None if self.typed_cells is None else self.typed_cells[rows]
        return CopiedColumn(self.texts[rows], typed_cells)


def list_probability_names(classes: Sequence[Scalar]) -> list[str]:
    return [f"p_{to_text(label)}" for label in classes]
