"""The rows of a long table that a report lists, and the bars beside a table's rows."""

from collections.abc import Mapping, Sequence

from pydt.results.document import Paragraph
from pydt.results.segments import Drift, Segments

_MAX_SEGMENTS, _MAX_CLASSES = 30, 20
_MAX_BINS = 200  # of a scorecard, whose features each need all their bins
_MIN_PSI_SCALE = 0.25  # major drift; or a negligible PSI would have a long bar

type Bars = list[list[float]]
"""The lengths, from 0 to 1, for each row, in the descending order of the printed table."""


def shorten_segment_table(segments: Segments) -> Paragraph:
    """Return the table of `segments`, without the smallest if there are too many."""
    max_count = _MAX_BINS if any(segment.tree for segment in segments) else _MAX_SEGMENTS
    note = f"These are the {max_count} segments with the most rows; pydt show --segments has all."
    row_counts = [segment.rows for segment in segments]
    return _keep_largest_rows(segments._paragraphs[0], row_counts, max_count, note)


def shorten_rate_table(drift: Drift) -> Paragraph:
    """Return the table of `drift.rates`, without the rarest classes if there are too many."""
    note = f"These are the {_MAX_CLASSES} most frequent classes in training."
    rates = [rate.training or 0 for rate in drift.rates]
    return _keep_largest_rows(drift._paragraphs[0], rates, _MAX_CLASSES, note)


def _keep_largest_rows(
    paragraph: Paragraph, sizes: Sequence[float], max_count: int, note: str
) -> Paragraph:
    """Keep at most `max_count` rows, in their order. If any is omitted, add `note`."""
    if paragraph.grid is None or len(sizes) <= max_count:
        return paragraph
    by_size = sorted(range(len(sizes)), key=lambda index: -sizes[index])
    rows = [paragraph.grid.rows[index] for index in sorted(by_size[:max_count])]
    return Paragraph(paragraph.lines, paragraph.grid._replace(rows=rows), [note, *paragraph.notes])


def list_importance_bars(importances: Mapping[str, float]) -> Bars:
    return _scale_bars([[value] for value in sorted(importances.values(), reverse=True)])


def list_drift_bars(drift: Drift, is_ensemble: bool) -> Bars:
    """Return each tree's PSI for an ensemble, and otherwise each bin's two shares."""
    if is_ensemble:
        values = sorted(([tree.psi] for tree in drift.trees), reverse=True)
        return _scale_bars(values, _MIN_PSI_SCALE)
    bins = sorted(drift.trees[0].bins, key=lambda item: -item.psi)
    return _scale_bars([[item.training_share, item.share] for item in bins])


def _scale_bars(rows: list[list[float]], min_scale: float = 0.0) -> Bars:
    scale = max([min_scale, *map(max, rows)]) or 1
    return [[value / scale for value in row] for row in rows]
