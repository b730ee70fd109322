"""Detecting the decimal mark or the date order of one column."""

from pydt.data.cells import Cells, NumericCells
from pydt.data.parsing.values import infer_convention, normalize_cell

_CONVENTION_PATTERNS = {"decimal": r"[.,\uff0c\uff0e]", "date_order": r"^\W*\d\d?[-/.]\d"}
"""A cell that does not match parses the same under both conventions."""
_AMBIGUOUS_NUMERAL = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
"""Such as 1.250. A file may have millions, and none is evidence, so they are not parsed."""
_PROBE_SIZE = 20  # the cells that are searched before the whole column


def depends_on_convention(cells: Cells, key: str) -> bool:
    """Return whether the convention `key`, "decimal" or "date_order", may affect any cell."""
    return not isinstance(cells, NumericCells) and cells.has_match(_CONVENTION_PATTERNS[key])


def find_convention(cells: Cells, key: str) -> str | None:
    """Return the "decimal" or "date_order" of the first unambiguous cell; None if there is none."""
    if isinstance(cells, NumericCells):
        return None
    for part in (cells.take(slice(_PROBE_SIZE)), cells):
        for text in part.find_texts(_CONVENTION_PATTERNS[key], _AMBIGUOUS_NUMERAL):
            if choice := infer_convention([normalize_cell(text)], key):
                return choice
    return None
