"""The SVG shape of each node and edge label of a diagram. Lengths are in pixels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from pydt.plotting.diagram import Diagram, DiagramNode, Equation, Histogram, Segments
from pydt.plotting.drawing import format_leaf_ids
from pydt.plotting.fonts import Font
from pydt.plotting.markup import Markup, to_markup

WEAK_LEAF_LEGEND = "weak: few or mixed rows"
SPLIT_FONT, LEAF_FONT = Font(14), Font(14, bold=True)
_SPLIT_RADIUS, _LEAF_RADIUS, _SHADOW_OFFSET = 13, 5, 3
TITLE_LIMITS = 220, 12  # the maximum width and line count
_TERM_LIMITS = 260, 4  # of each term of an equation, and of its bounds
_EQUATION_PADDING, _TERM_INDENT = 3, "\N{NO-BREAK SPACE}" * 4
_LABEL_LIMITS = {"centered": (150, 5), "sequential": (560, 40)}
_NOTE_FONT, _LABEL_FONT, _EQUATION_FONT = Font(11, muted=True), Font(12), Font(12)
_MARK_FONT = Font(11, bold=True)
_MIN_NODE_WIDTH, _PADDING, _TOP_PADDING, _BOTTOM_PADDING, _LABEL_PADDING = 40, 9, 4, 6, 5
_BAR_HEIGHT, _MIN_SEGMENT_WIDTH = 5, 0.2
_HISTOGRAM_WIDTH, _HISTOGRAM_HEIGHT, _MIN_BIN_HEIGHT, _BIN_GAP = 125, 40, 2.5, 0.6
_MIN_EDGE_WIDTH, _EDGE_WIDTH_RANGE = 1.25, 16


class Shape(NamedTuple):
    """An SVG fragment whose top left corner is at the origin."""

    svg: Markup
    width: float
    height: float

    def translate_to(self, x: float, y: float) -> Markup:
        return to_markup(t'<g transform="translate({x} {y})">{self.svg}</g>')


class _Heading(NamedTuple):
    title: str
    font: Font = SPLIT_FONT
    leaf_ids: str = ""


def draw_node(diagram: Diagram, node: DiagramNode, *, is_folded: bool = False) -> Shape:
    if not node.children:
        heading = _Heading(node.title, LEAF_FONT, format_leaf_ids(node.leaf_ids))
        leaf = _draw_content(heading, node.equation, node.notes, diagram.list_segments(node))
        if node.policy_mark:
            leaf = _add_policy_mark(leaf, node.policy_mark)
        return _draw_leaf(leaf, diagram.get_color(node), diagram.is_weak_leaf(node))
    if not is_folded:
        return _draw_split(node.title, node.histogram)
    notes, segments = list_folded_notes(diagram, node), diagram.list_segments(node)
    content, width, height = _draw_content(_Heading(node.title), (), notes, segments)
    size = to_markup(t'width="{width}" height="{height}" rx="{_SPLIT_RADIUS}"')
    shadow = t'<rect class="frame split shadow" x="{_SHADOW_OFFSET}" y="{_SHADOW_OFFSET}" {size}/>'
    return Shape(to_markup(shadow + t'<rect class="frame split" {size}/>{content}'), width, height)


def list_folded_notes(diagram: Diagram, node: DiagramNode) -> tuple[str, ...]:
    """Return the size of the subtree at `node`, and what it predicts."""
    leaves = "1 more leaf" if node.size == 1 else f"{node.size:,} more leaves"
    size = f"{leaves if node.depth else diagram.size_text}, {diagram.format_weight(node.weight)}"
    marked = [f"{node.marked_count:,} decided by the policy"] if node.marked_count else []
    return size, *marked, *diagram.list_subtree_notes(node)


@lru_cache(1024)
def _draw_split(title: str, histogram: Histogram | None) -> Shape:
    content, width, height = heading = _draw_content(_Heading(title))
    if histogram:
        chart = _draw_histogram(histogram)
        width, height = max(width, chart.width), height + chart.height
        upper = heading.translate_to((width - heading.width) / 2, 0)
        content = Markup(upper + chart.translate_to((width - chart.width) / 2, heading.height))
    frame = t'<rect class="frame split" width="{width}" height="{height}" rx="{_SPLIT_RADIUS}"/>'
    return Shape(to_markup(frame + t"{content}"), width, height)


def _add_policy_mark(content: Shape, text: str) -> Shape:
    """Draw `text` on a badge below `content`."""
    badge_width = _MARK_FONT.measure_width(text) + 2 * _LABEL_PADDING
    width, height = max(content.width, badge_width + 2 * _PADDING), _MARK_FONT.line_height + 2
    size = to_markup(t'width="{badge_width}" height="{height}" rx="{_LEAF_RADIUS}"')
    label = _MARK_FONT.draw_text(text, badge_width / 2, 0.5, centered=True)
    badge = Shape(to_markup(t'<g class="policy"><rect {size}/>{label}</g>'), badge_width, height)
    upper = content.translate_to((width - content.width) / 2, 0)
    lower = badge.translate_to((width - badge_width) / 2, content.height)
    return Shape(Markup(upper + lower), width, content.height + height + _BOTTOM_PADDING)


def _draw_leaf(content: Shape, color: str, is_weak: bool) -> Shape:
    _, width, height = content
    size = to_markup(t'width="{width}" height="{height}" rx="{_LEAF_RADIUS}"')
    frames = t'<rect class="frame" {size}/><rect class="{"leaf weak" if is_weak else "leaf"}" '
    svg = to_markup(frames + t'{size} fill="{color}" stroke="{color}"/>{content.svg}')
    return Shape(svg, width, height)


def measure_leaf_ids(text: str) -> float:
    """Return the width of the leaf ids in `text`, with the gap that follows them."""
    return _NOTE_FONT.measure_width(text) + _LABEL_PADDING if text else 0


def draw_leaf_ids(text: str, x: float, y: float) -> Markup:
    element = t'<g class="leaf-ids">{_NOTE_FONT.draw_text(text, x, y)}</g>'
    return to_markup(element) if text else Markup()


@lru_cache(1024)
def _draw_content(
    heading: _Heading, equation: Equation = (), notes: Sequence[str] = (), segments: Segments = ()
) -> Shape:
    """Draw `heading` above any `equation`, `notes` and a stacked bar of `segments`."""
    title, font, leaf_ids = heading
    title_lines, lines = font.wrap_text(title, *TITLE_LIMITS), wrap_notes(notes)
    title_width = max(map(font.measure_width, title_lines), default=0)
    terms, x, ids_width = _draw_equation(equation), _PADDING + 1.0, measure_leaf_ids(leaf_ids)
    widths = ids_width + title_width, terms.width, *map(_NOTE_FONT.measure_width, lines)
    width, y = max(_MIN_NODE_WIDTH, max(widths) + 2 * x), float(_TOP_PADDING)
    elements = [draw_leaf_ids(leaf_ids, x, y + font.size - _NOTE_FONT.size)]
    title_x = max(width / 2, x + ids_width + title_width / 2)  # centered, if the ids leave room
    for line in title_lines:
        elements.append(font.draw_text(line, title_x, y, centered=True))
        y += font.line_height
    if equation:
        elements.append(terms.translate_to((width - terms.width) / 2, y))
        y += terms.height
    for line in lines:
        elements.append(_NOTE_FONT.draw_text(line, width / 2, y, centered=True))
        y += _NOTE_FONT.line_height
    if segments:
        scale = (width - 2 * x) / sum(size for size, _ in segments)
        for size, color in segments:
            if (length := size * scale) >= _MIN_SEGMENT_WIDTH:
                elements.append(draw_bar(x, y + 2, length, _BAR_HEIGHT, color))
            x += length
        y += _BAR_HEIGHT + 3
    return Shape(to_markup(t"{elements}"), width, y + _BOTTOM_PADDING)


def _draw_equation(equation: Equation) -> Shape:
    """Draw the terms in one column, and their bounds in another."""
    lines = wrap_equation(equation)
    term_width = max((_EQUATION_FONT.measure_width(term) for term, _ in lines), default=0)
    elements, width, y = [], term_width, _EQUATION_PADDING
    for term, bounds in lines:
        elements.append(_EQUATION_FONT.draw_text(term, 0, y))
        if bounds:
            elements.append(_NOTE_FONT.draw_text(bounds, term_width + _PADDING, y + 1))
            width = max(width, term_width + _PADDING + _NOTE_FONT.measure_width(bounds))
        y += _EQUATION_FONT.line_height
    return Shape(to_markup(t"{elements}"), width, y + _EQUATION_PADDING)


def _draw_histogram(histogram: Histogram) -> Shape:
    """Draw stacked bars, with a line at the threshold and the range below the axis."""
    bins, colors, threshold_index, min_text, max_text = histogram
    width = max(_HISTOGRAM_WIDTH, _NOTE_FONT.measure_width(min_text + max_text) + 2 * _PADDING)
    bin_width, scale = width / len(bins), _HISTOGRAM_HEIGHT / max(1, *map(sum, bins))
    elements = []
    for bin_index, counts in enumerate(bins):
        x, y = _PADDING + bin_index * bin_width, float(_HISTOGRAM_HEIGHT)
        for count, color in zip(counts, colors[bin_index], strict=True):
            if count:
                height = count * max(scale, _MIN_BIN_HEIGHT / sum(counts))
                y -= height
                elements.append(draw_bar(x, y, bin_width - _BIN_GAP, height, color))
    x, y = _PADDING + threshold_index * bin_width - _BIN_GAP / 2, _HISTOGRAM_HEIGHT + 0.5
    max_text_x = _PADDING + width - _NOTE_FONT.measure_width(max_text)
    elements += [
        to_markup(t'<path class="axis" d="M{_PADDING} {y}h{width}M{x} -2V{y + 2}"/>'),
        _NOTE_FONT.draw_text(min_text, _PADDING, y + 1),
        _NOTE_FONT.draw_text(max_text, max_text_x, y + 1),
    ]
    height = _HISTOGRAM_HEIGHT + _NOTE_FONT.line_height + _BOTTOM_PADDING
    return Shape(to_markup(t"{elements}"), width + 2 * _PADDING, height)


def draw_bar(x: float, y: float, width: float, height: float, color: str) -> Markup:
    return to_markup(t'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{color}"/>')


def wrap_notes(notes: Sequence[str]) -> list[str]:
    return [line for note in notes for line in _NOTE_FONT.wrap_text(note, *TITLE_LIMITS)]


def wrap_equation(equation: Equation) -> list[tuple[str, str]]:
    """Return the term and the bounds of each line. The further lines of a term are indented."""
    lines: list[tuple[str, str]] = []
    for term, bounds in equation:
        first, *others = _EQUATION_FONT.wrap_text(term, *_TERM_LIMITS)
        bounds_lines = _NOTE_FONT.wrap_text(bounds and f"[{bounds}]", *_TERM_LIMITS)
        term_lines = [first, *(_TERM_INDENT + line for line in others)]
        lines += zip_longest(term_lines, bounds_lines, fillvalue="")
    return lines


def wrap_edge_label(node: DiagramNode) -> tuple[str, ...]:
    return tuple(_LABEL_FONT.wrap_text(node.edge_label, *_LABEL_LIMITS[node.layout]))


def draw_edge_label(node: DiagramNode) -> Shape:
    return _draw_label_lines(wrap_edge_label(node))


@lru_cache(1024)
def _draw_label_lines(lines: Sequence[str]) -> Shape:
    if not lines:
        return Shape(Markup(), 0, 0)
    font, x = _LABEL_FONT, _LABEL_PADDING
    width, height = max(map(font.measure_width, lines)) + 2 * x, font.line_height * len(lines) + 4
    texts = [font.draw_text(line, x, 1.5 + font.line_height * i) for i, line in enumerate(lines)]
    svg = to_markup(t'<rect class="label" width="{width}" height="{height}" rx="{x}"/>{texts}')
    return Shape(svg, width, height)


def compute_edge_width(diagram: Diagram, node: DiagramNode) -> float:
    """Return the stroke width of the edge into `node`, which grows with its training weight."""
    total = diagram.root.weight
    return _MIN_EDGE_WIDTH + (_EDGE_WIDTH_RANGE * min(1, node.weight / total) if total else 0)
