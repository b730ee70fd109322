"""The SVG shape of each panel of bars, and their grid. Lengths are in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from pydt.plotting.fonts import Font
from pydt.plotting.markup import Markup, to_markup
from pydt.plotting.palette import get_color, interpolate_color
from pydt.plotting.panels import BarRow, Panel, PanelSet, Series
from pydt.plotting.shapes import Shape, draw_bar, draw_leaf_ids, measure_leaf_ids

_TITLE_FONT, _CELL_FONT, _NOTE_FONT = Font(14, bold=True), Font(12), Font(11, muted=True)
_PADDING, _COLUMN_GAP, _TEXT_GAP, _PANEL_GAP, _LINE_GAP, _RADIUS = 12, 14, 6, 14, 3, 8
_MIN_LABEL_WIDTH, _MAX_LABEL_WIDTH, _MAX_LABEL_LINES, _MAX_TITLE_LINES = 60, 140, 4, 2
_BAR_WIDTHS = {"points": 80, "rows": 24, "outcome": 0, "importance": 250}
_MIN_OUTCOME_WIDTH = 48
_CLASS_BAR_WIDTH = 56  # of the points, if each class has its own
_BAR_TOP, _BAR_HEIGHT, _MIN_BAR_LENGTH = 3.5, 11, 0.8
_MAX_GRID_WIDTH = 1100
_ROWS_COLOR = "#9aa0a6"
_NEGATIVE_COLOR, _POSITIVE_COLOR = interpolate_color(0.25), interpolate_color(1)


class _Column(NamedTuple):
    """The position of a series, whose numbers end at `text_end`, and the scale of its bars."""

    series: Series
    start: float
    text_end: float
    zero: float
    end: float
    pixels_per_unit: float


def draw_panels(panel_set: PanelSet) -> list[Shape]:
    """Return a shape for each panel. All have the same width, columns and scales."""
    rows = panel_set.rows
    widths = (_CELL_FONT.measure_width(line) for row in rows for line in _wrap_label(row))
    label_x = _PADDING + max((measure_leaf_ids(_format_leaf_id(row)) for row in rows), default=0)
    label_end = label_x + max(_MIN_LABEL_WIDTH, max(widths, default=0))
    columns = _compute_columns(panel_set.series, rows, label_end)
    return [_draw_panel(panel, label_x, columns) for panel in panel_set.panels]


def arrange_panels(panels: Sequence[Shape]) -> Shape:
    """Put each panel in turn below the shortest column of a grid that fits a page."""
    if not panels:
        return Shape(Markup(), 0, 0)
    step = panels[0].width + _PANEL_GAP
    heights = [0.0] * max(1, min(len(panels), int((_MAX_GRID_WIDTH + _PANEL_GAP) // step)))
    elements = []
    for panel in panels:
        index = heights.index(min(heights))
        elements.append(panel.translate_to(index * step, heights[index]))
        heights[index] += panel.height + _PANEL_GAP
    width, height = len(heights) * step - _PANEL_GAP, max(heights) - _PANEL_GAP
    return Shape(to_markup(t"{elements}"), width, height)


def _format_leaf_id(row: BarRow) -> str:
    return f"#{row.leaf_id}" if row.leaf_id else ""


def _wrap_label(row: BarRow) -> list[str]:
    lines = _CELL_FONT.wrap_text(row.label, _MAX_LABEL_WIDTH, _MAX_LABEL_LINES)
    is_truncated = row.kind == "missing_bin" and not lines[-1].endswith("missing")
    return [*lines, "or missing"] if is_truncated else lines


def _compute_columns(series: Sequence[Series], rows: Sequence[BarRow], x: float) -> list[_Column]:
    columns = []
    for kind in dict.fromkeys(item.kind for item in series):
        indices = [index for index, item in enumerate(series) if item.kind == kind]
        values = [0.0, *(row.values[index] for row in rows for index in indices)]
        texts = {row.texts[index] for row in rows for index in indices}
        text_width = max(map(_CELL_FONT.measure_width, texts), default=0)
        if kind == "outcome" and any(texts):  # its title has no bar to extend over
            text_width = max(text_width, _MIN_OUTCOME_WIDTH)
        bar_width = _BAR_WIDTHS[kind] if len(indices) == 1 else _CLASS_BAR_WIDTH
        scale = bar_width / (max(values) - min(values) or 1)
        for index in indices:
            start, text_end = x + _COLUMN_GAP, x + _COLUMN_GAP + text_width
            zero, x = text_end + _TEXT_GAP - scale * min(values), text_end + _TEXT_GAP + bar_width
            columns.append(_Column(series[index], start, text_end, zero, x, scale))
    return columns


def _draw_panel(panel: Panel, label_x: float, columns: Sequence[_Column]) -> Shape:
    right = columns[-1].end
    elements, y = [_draw_right_aligned(_NOTE_FONT, panel.note, right, _PADDING + 1)], _PADDING - 2.0
    title_width = right - _PADDING - _NOTE_FONT.measure_width(panel.note) - 2 * _COLUMN_GAP
    for text in _TITLE_FONT.wrap_text(panel.title, title_width, _MAX_TITLE_LINES):
        elements.append(_TITLE_FONT.draw_text(text, _PADDING, y))
        y += _TITLE_FONT.line_height
    rows = [_draw_row(row, label_x, columns) for row in panel.rows]
    for shape in (_draw_headings(columns), *rows):
        elements.append(shape.translate_to(0, y))
        y += shape.height
    width, height = right + _PADDING, y + _PADDING
    size = to_markup(t'x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="{_RADIUS}"')
    svg = t'<g class="panel"><rect class="background" {size}/>{elements}</g>\n'
    return Shape(to_markup(svg), width, height)


def _draw_headings(columns: Sequence[_Column]) -> Shape:
    elements, line_count = [], 0
    for series, start, text_end, _, end, _ in columns:
        # Wrapping lets a last line overflow a little, which the gap between columns must hold.
        lines = _NOTE_FONT.wrap_text(series.title, end - start - _TEXT_GAP, _MAX_TITLE_LINES)
        for index, text in enumerate(lines):
            x = max(start, text_end - _NOTE_FONT.measure_width(text))
            elements.append(_NOTE_FONT.draw_text(text, x, index * _NOTE_FONT.line_height))
        line_count = max(line_count, len(lines))
    height = line_count * _NOTE_FONT.line_height + _LINE_GAP
    return Shape(to_markup(t"{elements}"), columns[-1].end, height)


def _draw_row(row: BarRow, label_x: float, columns: Sequence[_Column]) -> Shape:
    labels, step = _wrap_label(row), _CELL_FONT.line_height
    width, height = columns[-1].end + _PADDING, max(1, len(labels)) * step + _LINE_GAP
    elements = [_CELL_FONT.draw_text(text, label_x, 1 + i * step) for i, text in enumerate(labels)]
    elements.append(draw_leaf_ids(_format_leaf_id(row), _PADDING, 2))
    for column, value, text in zip(columns, row.values, row.texts, strict=True):
        elements.append(_draw_right_aligned(_CELL_FONT, text, column.text_end, 1))
        if value:
            length = max(_MIN_BAR_LENGTH, abs(value) * column.pixels_per_unit)
            x, color = column.zero - length * (value < 0), _select_color(column.series, value)
            elements.append(draw_bar(x, _BAR_TOP, length, _BAR_HEIGHT, color))
        if column.series.kind == "points" and row.kind != "base":
            elements.append(to_markup(t'<path class="axis zero" d="M{column.zero} 0v{height}"/>'))
    svg = to_markup(
        t'<g class="row{" highlighted" * row.is_highlighted}" '
        t'data-tree="{row.tree_number}" data-leaf="{row.leaf_id}">'
        t'<title>{row.full_label}</title><rect class="band" x="1" width="{width - 2}" '
        t'height="{height}"/>{elements}</g>'
    )
    return Shape(svg, width, height)


def _select_color(series: Series, value: float) -> str:
    if (class_index := series.negative_class if value < 0 else series.positive_class) >= 0:
        return get_color(class_index)
    if series.kind == "rows":
        return _ROWS_COLOR
    return _NEGATIVE_COLOR if value < 0 else _POSITIVE_COLOR


def _draw_right_aligned(font: Font, text: str, right: float, y: float) -> Markup:
    return font.draw_text(text, right - font.measure_width(text), y) if text else Markup()
