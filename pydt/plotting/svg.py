"""A diagram, or the panels of an ensemble, as one SVG document. Lengths are in pixels."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from pydt.plotting import header, layout, shapes
from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.drawing import Drawing, format_percent
from pydt.plotting.fonts import Font
from pydt.plotting.header import MARGIN
from pydt.plotting.layout import NODE_GAP, PositionedNode
from pydt.plotting.markup import Markup, create_svg_document, to_markup
from pydt.plotting.palette import get_color
from pydt.plotting.panel_shapes import arrange_panels, draw_panels
from pydt.plotting.panels import PanelSet
from pydt.plotting.shapes import Shape

_HEADER_FONTS = header.TITLE_FONT, header.SUBTITLE_FONT, Font(13, bold=True)
_FRACTION_FONT = Font(12, bold=True)
_MIN_WIDTH, _MAX_HEADER_WIDTH, _HEADER_GAP = 460, 1000, 18
_MIN_PATH_WIDTH, _PATH_WIDTH_RANGE = 2, 4  # of a highlighted edge


def render_svg(
    diagram: Diagram, unfolded: Collection[DiagramNode], caption: str, *, has_notes: bool = True
) -> str:
    """Without `has_notes`, the caller shows the sentences of `diagram.legend`."""
    items = layout.compute_layout(diagram, unfolded)
    tree_width, tree_height = layout.measure_extent(items)
    if fractions := [_draw_fraction(item) for item in items if item.shows_fraction]:
        tree_width += layout.FRACTION_WIDTH
        tree_height += layout.FRACTION_HEIGHT
    highlighted_last = sorted(items[1:], key=lambda item: item.node.fraction)
    tree = to_markup(
        t"{[_draw_edge(diagram, item) for item in highlighted_last]}"
        t"{[_draw_node_group(diagram, item) for item in items]}{fractions}"
    )
    legend = _draw_legend_entries(diagram, items)
    notes = diagram.legend if has_notes else []
    return _render_document(diagram, caption, legend, Shape(tree, tree_width, tree_height), notes)


def render_panel_svg(panel_set: PanelSet, caption: str) -> str:
    content = arrange_panels(draw_panels(panel_set))
    return _render_document(panel_set, caption, [], content, panel_set.legend)


def _render_document(
    drawing: Drawing, caption: str, legend: Iterable[Shape], content: Shape, notes: Sequence[str]
) -> str:
    """Return an SVG document with `content` between the headings of `drawing` and `notes`."""
    inner_width = max(content.width, _MIN_WIDTH)
    text_width = min(inner_width, _MAX_HEADER_WIDTH)
    paragraphs = zip(_HEADER_FONTS, (drawing.title, caption, drawing.prediction_text), strict=True)
    heading = header.draw_header(paragraphs, legend, text_width)
    left, top = MARGIN + (inner_width - content.width) / 2, MARGIN + heading.height + _HEADER_GAP
    footer = header.draw_paragraphs(((header.NOTE_FONT, s) for s in notes), text_width)
    footer_y = top + content.height + (_HEADER_GAP if notes else 0)
    body = (
        t"{heading.translate_to(MARGIN, MARGIN)}\n{content.translate_to(left, top)}"
        t"{footer.translate_to(MARGIN, footer_y)}"
    )
    width, height = round(inner_width + 2 * MARGIN), round(footer_y + footer.height + MARGIN)
    return str(create_svg_document(width, height, f"{drawing.title}: {caption}", body))


def _get_highlight_class(diagram: Diagram, node: DiagramNode) -> str:
    return (" highlighted" if node.fraction else " dimmed") if diagram.prediction_text else ""


def _draw_edge(diagram: Diagram, item: PositionedNode) -> Markup:
    node = item.node
    path_width = _MIN_PATH_WIDTH + _PATH_WIDTH_RANGE * node.fraction
    width = path_width if node.fraction else shapes.compute_edge_width(diagram, node)
    return to_markup(
        t'<path class="edge{_get_highlight_class(diagram, node)}" d="{item.edge_path}" '
        t'stroke="{diagram.get_color(node)}" stroke-width="{width}"/>\n'
    )


def _draw_node_group(diagram: Diagram, item: PositionedNode) -> Markup:
    """Return a <g> element with the tooltip, the edge label and the shape of `item`."""
    leaf_ids = ", ".join(f"#{leaf_id}" for leaf_id in item.node.leaf_ids)
    lines = item.node.full_edge_label, leaf_ids, *diagram.list_details(item.node)
    tooltip = "\n".join(filter(None, lines))
    label = item.label.translate_to(item.label_x, item.label_y) if item.node.depth else ""
    return to_markup(
        t'<g class="node{_get_highlight_class(diagram, item.node)}"><title>{tooltip}'
        t"</title>{label}{item.shape.translate_to(item.x, item.y)}</g>\n"
    )


def _draw_fraction(item: PositionedNode) -> Markup:
    """Draw the percentage of the highlighted row that reaches `item`, opposite its edge."""
    text, (_, width, height) = format_percent(item.node.fraction), item.shape
    if item.label_x + item.label.width <= item.x:
        return _FRACTION_FONT.draw_text(text, item.x + width + NODE_GAP, item.y + height / 2 - 8)
    return _FRACTION_FONT.draw_text(text, item.x + width / 2, item.y + height + 5, centered=True)


def _draw_legend_entries(diagram: Diagram, items: Sequence[PositionedNode]) -> Iterator[Shape]:
    for index in diagram.list_legend_classes():
        yield header.draw_legend_entry(t'fill="{get_color(index)}"', diagram.classes[index])
    if note := diagram.format_omitted_classes():
        yield header.draw_legend_entry(t'fill="none"', note, font=header.NOTE_FONT)
    if scale := diagram.get_legend_scale():
        yield header.draw_scale_legend(scale)
    if any(diagram.is_weak_leaf(item.node) for item in items):
        label = shapes.WEAK_LEAF_LEGEND
        yield header.draw_legend_entry(t'class="weak-swatch"', label, font=header.NOTE_FONT)
