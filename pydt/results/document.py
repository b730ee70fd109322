"""The parts of a document of pl/text/document.pl, as data for a template."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Grid(NamedTuple):
    """A table of formatted cells."""

    alignments: Sequence[Literal["left", "right"]]
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Paragraph(NamedTuple):
    """Sentences, and then any table with the notes below it."""

    lines: Sequence[str]
    grid: Grid | None = None
    notes: Sequence[str] = ()
