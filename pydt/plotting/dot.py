"""A diagram in Graphviz's DOT language. No subtree is folded."""

from pydt.plotting import shapes
from pydt.plotting.diagram import Diagram, DiagramNode, Segments
from pydt.plotting.drawing import format_leaf_ids
from pydt.plotting.header import NOTE_FONT
from pydt.plotting.markup import Markup, to_markup
from pydt.plotting.palette import get_color, list_scale_colors

_FONT = 'fontname="Helvetica"'
_BAR_WIDTH, _MAX_VERTICAL_LEAVES, _LEGEND_COLUMNS, _SCALE_STEPS = 70, 12, 5, 9
_CAPTION_LIMITS = 600, 8  # the maximum width and line count
_HIGHLIGHT_COLOR, _LEAF_ALPHA, _EDGE_ALPHA, _DIMMED_ALPHA = "#1f2328", "29", "80", "30"


def render_dot(diagram: Diagram, caption: str) -> str:
    is_horizontal = diagram.has_sequential_layout or diagram.root.leaf_count > _MAX_VERTICAL_LEAVES
    lines = [
        "digraph tree {",
        f"  graph [{_FONT}, label=<{_format_header(diagram, caption)}>, labelloc=t, ordering=out,",
        f"         rankdir={'LR' if is_horizontal else 'TB'}, nodesep=0.15, ranksep=0.3, pad=0.2];",
        f'  node [{_FONT}, shape=box, style="rounded,filled", color="#7d8792",',
        '        fillcolor="#f3f5f7", height=0.35];',
        f"  edge [{_FONT}, fontsize=12, arrowhead=none];",
    ]
    ids = {node: f"n{index}" for index, node in enumerate(diagram.nodes)}
    for node in diagram.nodes:
        lines.append(f"  {ids[node]} [{_format_node_attributes(diagram, node)}];")
        edges = {ids[child]: _format_edge_attributes(diagram, child) for child in node.children}
        lines += [f"  {ids[node]} -> {child} [{text}];" for child, text in edges.items()]
    return "\n".join([*lines, "}\n"])


def _escape_lines(lines: list[str], separator: str = "<br/>") -> Markup:
    """Join `lines` for an HTML-like label, in which Graphviz still expands escapes such as \\N."""
    escaped = [to_markup(t"{line.replace('\\', '\\\\')}").replace("]", "&#93;") for line in lines]
    return Markup(separator.join(escaped) or " ")


def _format_header(diagram: Diagram, caption: str) -> Markup:
    legend = []
    for number, class_index in enumerate(diagram.list_legend_classes(), 1):
        lines = shapes.LEAF_FONT.wrap_text(diagram.classes[class_index], *shapes.TITLE_LIMITS)
        legend += [_format_swatch(get_color(class_index)), Markup(" "), _escape_lines(lines[:1])]
        legend.append(Markup("   " if number % _LEGEND_COLUMNS else "<br/>"))
    legend.append(to_markup(t"{diagram.format_omitted_classes()}"))
    if scale := diagram.get_legend_scale():
        low, high = _escape_lines([scale.low_text]), _escape_lines([scale.high_text])
        swatches = list(map(_format_swatch, list_scale_colors(_SCALE_STEPS)))
        legend.append(to_markup(t"{low} {swatches} {high}"))
    texts = diagram.title, caption, diagram.prediction_text
    title, *notes = (shapes.SPLIT_FONT.wrap_text(text, *_CAPTION_LIMITS) for text in texts)
    subtitle = _escape_lines([*lines for lines in notes])
    if lines := [*NOTE_FONT.wrap_text(text, *_CAPTION_LIMITS) for text in diagram.legend]:
        legend.append(to_markup(t'<br/><font point-size="11">{_escape_lines(lines)}</font><br/>'))
    return to_markup(t"<b>{_escape_lines(title)}</b><br/>{subtitle}<br/>{legend} ")


def _format_swatch(color: str) -> Markup:
    return to_markup(t'<font color="{color}">\N{BLACK SQUARE}</font>')


def _format_node_attributes(diagram: Diagram, node: DiagramNode) -> str:
    title = _escape_lines(shapes.LEAF_FONT.wrap_text(node.title, *shapes.TITLE_LIMITS))
    pen_width, color = f"penwidth={3 if node.fraction else 1}", diagram.get_color(node)
    if node.children:
        return f"label=<{title}>, {pen_width}"
    notes = _escape_lines(shapes.wrap_notes(node.notes))
    cells = [t'<font point-size="11">{format_leaf_ids(node.leaf_ids)}</font>', t"<b>{title}</b>"]
    if node.equation:
        lines = ["  ".join(line).rstrip() for line in shapes.wrap_equation(node.equation)]
        equation = _escape_lines([*lines, ""], '<br align="left"/>')
        cells.append(t'<font point-size="12">{equation}</font>')
    cells.append(t'<font point-size="11">{notes}</font>')
    if segments := diagram.list_segments(node):
        cells.append(t"{_format_bar(segments)}")
    if node.policy_mark:
        cells.append(t'<font point-size="11"><b>{node.policy_mark}</b></font>')
    table = _format_table([to_markup(t"<tr><td>{to_markup(cell)}</td></tr>") for cell in cells])
    is_weak = diagram.is_weak_leaf(node)
    style = 'style="rounded,dashed"' if is_weak else f'fillcolor="{color}{_LEAF_ALPHA}"'
    return f'label=<{table}>, color="{color}", {style}, {pen_width}'


def _format_bar(segments: Segments) -> Markup:
    """Return a table of a fixed size, since Graphviz would widen it by gaps between the cells."""
    sizes, colors = zip(*segments, strict=True)
    widths = [round(_BAR_WIDTH * size / sum(sizes)) for size in sizes]
    cells = [
        to_markup(t'<td fixedsize="true" width="{width}" height="5" bgcolor="{color}"></td>')
        for width, color in zip(widths, colors, strict=True)
        if width
    ]
    size = to_markup(t' fixedsize="true" width="{sum(widths)}" height="5"')
    return _format_table([to_markup(t"<tr>{cells}</tr>")], size) if cells else Markup()


def _format_table(rows: list[Markup], attributes: str = "") -> Markup:
    return to_markup(
        t'<table border="0" cellspacing="0" cellpadding="0"{attributes}>{rows}</table>'
    )


def _format_edge_attributes(diagram: Diagram, node: DiagramNode) -> str:
    """Return the DOT attributes of the edge into `node`."""
    alpha = _DIMMED_ALPHA if diagram.prediction_text else _EDGE_ALPHA
    color = _HIGHLIGHT_COLOR if node.fraction else diagram.get_color(node) + alpha
    width = max(shapes.compute_edge_width(diagram, node) / 2, 2 if node.fraction else 1)
    label = _escape_lines([f" {line} " for line in shapes.wrap_edge_label(node)])
    return f'label=<{label}>, color="{color}", penwidth={width:.1f}'
