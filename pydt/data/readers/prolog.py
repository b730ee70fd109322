"""A Prolog data set, whose facts are read without running anything in the file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from pydt.data.cells import Cells, DictionaryCells
from pydt.data.parsing.prolog_terms import read_dataset
from pydt.data.raw_table import RawTable


def read_prolog(text: TextIO, origin: str) -> Iterator[RawTable]:
    """Yield the data set's `example/3` facts as one table."""
    columns = read_dataset(text.read(), origin)

    def get_cells(index: int) -> Cells:
        attribute, values = columns[index]
        cells = DictionaryCells.from_values(values)
        if attribute.values is None:
            return cells
        order = attribute.values if attribute.is_ordinal else None
        return replace(cells.declare_values(attribute.values), order=order)

    names = [attribute.name for attribute, _ in columns]
    yield RawTable(origin, names, len(columns[0][1]), get_cells, has_schema=True)
