"""A column reduced to the distinct values that type inference needs. Summaries can be merged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pydt.data.cells import Cells, DictionaryCells, NumericCells, is_categorical
from pydt.data.parsing.dates import DAY_MICROSECONDS
from pydt.data.parsing.scalars import Scalar
from pydt.data.table import Floats, Type


@dataclass(frozen=True)
class ColumnSummary:
    """The distinct known values of a column; or, if it `is_truncated`, only the first of them."""

    cells: Cells
    counts: Floats  # the number of rows with each of the cells
    is_truncated: bool = False


def summarize_cells(cells: Cells, counts: Floats, max_values: int | None) -> ColumnSummary:
    """Reduce `cells`, each of which stands for `counts` rows, to about `max_values` at most."""
    if isinstance(cells, NumericCells):
        return _summarize_numbers(cells, counts, max_values)
    return _summarize_values([(cells.to_dictionary(), counts)], max_values)


def merge_summaries(summaries: Sequence[ColumnSummary], max_values: int | None) -> ColumnSummary:
    """Return the summary of the concatenated columns, whose dtypes may differ."""
    filled = [summary for summary in summaries if len(summary.counts)] or summaries[:1]
    numeric = [summary.cells for summary in filled if isinstance(summary.cells, NumericCells)]
    if len(numeric) == len(filled) and len({cells.kind for cells in numeric}) == 1:
        numbers = np.concat([cells.numbers for cells in numeric])
        tags = frozenset().union(*(cells.tags for cells in numeric))
        counts = np.concat([summary.counts for summary in filled])
        cells = NumericCells(numeric[0].kind, numbers, None, tags)
        merged = _summarize_numbers(cells, counts, max_values)
    else:
        parts = [(summary.cells.to_dictionary(), summary.counts) for summary in filled]
        merged = _summarize_values(parts, max_values)
    return replace(merged, is_truncated=any(s.is_truncated for s in (merged, *filled)))


def _summarize_numbers(
    cells: NumericCells, counts: Floats, max_values: int | None
) -> ColumnSummary:
    """Keep the smallest numbers, the largest, and one with a fraction or a time of day if any."""
    known = slice(None) if cells.known is None else cells.known
    numbers, codes = np.unique(cells.numbers[known], return_inverse=True)
    totals = np.bincount(codes, counts[known], len(numbers)).astype(float)
    is_kept = np.arange(len(numbers)) < (max_values or len(numbers))
    if not is_kept.all():
        is_kept[-1] = True
        if cells.kind is Type.TIMESTAMP:
            is_kept[np.argmax(numbers % DAY_MICROSECONDS != 0)] = True
        elif numbers.dtype.kind == "f":
            is_kept[np.argmax(numbers != np.floor(numbers))] = True
    kept = replace(cells, numbers=numbers[is_kept], known=None)
    return ColumnSummary(kept, totals[is_kept], not is_kept.all())


def _summarize_values(
    parts: Sequence[tuple[DictionaryCells, Floats]], max_values: int | None
) -> ColumnSummary:
    """Keep the first values in text order, so that every part keeps the same ones."""
    totals: dict[Scalar, float] = defaultdict(float)
    for cells, counts in parts:
        value_counts = np.bincount(cells.codes, counts, len(cells.values)).tolist()
        for value, count in zip(cells.values, value_counts, strict=True):
            if count and value is not None:
                totals[value] += count
    values = sorted(totals, key=str)[:max_values]
    kept = DictionaryCells(np.arange(len(values)), values)
    if any(is_categorical(cells) for cells, _ in parts):
        order = dict.fromkeys(value for cells, _ in parts for value in cells.order or ())
        kept = kept.mark_categorical(list(order) or None)
    kept_counts = np.array([totals[value] for value in values], float)
    return ColumnSummary(kept, kept_counts, len(values) < len(totals))
