"""The histogram of a table's rows at each threshold of a tree."""

import math

import numpy as np

from pydt.data.rows import to_python
from pydt.data.table import Attribute, Column, Type
from pydt.plotting.diagram import Diagram, Histogram, NumberDiagram, Split
from pydt.plotting.palette import get_color
from pydt.typing import Array

_BIN_COUNT = 24
_TRIM_FRACTION = 0.01  # omitted at each end, or outliers would force the other rows into one bin


def add_histograms(
    diagram: Diagram, columns: list[Column], target: Column, splits: list[Split], last_splits: Array
) -> None:
    """Set the nodes' `histogram`. `last_splits` has each row's deepest split, as an index."""
    last_splits = last_splits.astype(np.intp)
    order = np.argsort(last_splits)
    starts = np.searchsorted(last_splits[order], np.arange(len(splits) + 1))
    columns_by_name = {column.attribute.name: column for column in columns}
    for index, node in enumerate(diagram.splits):
        name, threshold, end_index = splits[index]
        if threshold is not None:
            rows = order[starts[index] : starts[end_index]]
            node.histogram = _count_bins(diagram, columns_by_name[name], target, rows, threshold)


def _count_bins(
    diagram: Diagram, column: Column, target: Column, rows: Array, threshold: float
) -> Histogram | None:
    """Return the histogram of `column` at the indices `rows`, or None if no value is finite."""
    for known in (column.known, target.known):
        rows = rows if known is None else rows[known[rows]]
    for cells in (column.cells, target.cells):
        rows = rows[np.isfinite(cells[rows].astype(float))]
    if not len(rows) or not math.isfinite(threshold):
        return None
    values = column.cells[rows]
    ordered, trim_count = np.sort(values), int(_TRIM_FRACTION * len(rows))
    minimum, maximum = ordered[[trim_count, -1 - trim_count]].tolist()
    first_above = ordered[ordered > threshold][:1].tolist()  # so that both branches are shown
    low, high = min(minimum, threshold), max(maximum, threshold, *first_above)
    is_float = isinstance(high, float)
    bin_width = high / _BIN_COUNT - low / _BIN_COUNT if is_float else (high - low) / _BIN_COUNT
    if column.attribute.type is not Type.REAL:
        bin_width = math.ceil(bin_width)
    in_range = (low <= values) & (values <= high)
    # One bin ends at the threshold, so that none has rows from both branches.
    offsets = (np.append(values[in_range], [low, high]) - threshold).astype(float)
    offsets = np.clip(offsets / (bin_width or 1), -_BIN_COUNT, _BIN_COUNT)
    *bins, first, last = np.ceil(offsets).astype(int).tolist()
    indices, targets = np.array(bins, int) - first, target.cells[rows[in_range]]
    counts, colors = _count_segments(diagram, indices, targets, last - first + 1)
    limit_texts = (_format_axis_limit(column.attribute, limit) for limit in (low, high))
    return Histogram(tuple(map(tuple, counts.tolist())), colors, 1 - first, *limit_texts)


def _count_segments(
    diagram: Diagram, indices: Array, targets: Array, bin_count: int
) -> tuple[Array, tuple[tuple[str, ...], ...]]:
    """Divide each bin by class or, for regression, color it by the mean of its `targets`."""
    if isinstance(diagram, NumberDiagram):
        counts = np.bincount(indices, minlength=bin_count)
        means = np.bincount(indices, targets.astype(float) / counts[indices], bin_count)
        return counts[:, None], tuple((diagram.scale.get_color(mean),) for mean in means.tolist())
    counts = np.zeros((bin_count, len(diagram.classes)), int)
    np.add.at(counts, (indices, targets), 1)
    return counts, (tuple(map(get_color, range(len(diagram.classes)))),) * bin_count


def _format_axis_limit(attribute: Attribute, encoded_value: float) -> str:
    value = to_python(attribute, encoded_value)
    return f"{value:.6g}" if isinstance(value, float) else str(value)
