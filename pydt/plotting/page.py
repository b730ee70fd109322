"""A picture as one HTML file, whose scripts lay out, fold and highlight the shapes drawn here."""

import json
from collections.abc import Collection, Mapping, Sequence
from string import Template

from pydt.plotting import folding, header, layout, shapes
from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.drawing import FULL_FRACTION, Drawing, format_leaf_ids
from pydt.plotting.markup import Markup, mark_text_direction, read_asset, to_markup
from pydt.plotting.palette import get_color
from pydt.plotting.panel_shapes import draw_panels
from pydt.plotting.panels import PanelSet

# They are concatenated into one module, so each can use the others' declarations.
_FORM_SCRIPTS = "dom.js", "parsing.js", "prediction.js", "prediction_panel.js", "form.js"
_TREE_SCRIPTS = (
    *("tree.js", "diagram.js", "viewport.js", "outline.js"),
    *("tree_view.js", "search.js", "print.js", "tree_page.js"),
)
_PANEL_SCRIPTS = ("panel_page.js",)
_STYLE_SHEETS = "diagram.css", "page.css", "outline.css", "print.css"
_MIN_SCALE = 0.7  # of a shape on a narrow screen; below it, the page scrolls instead
_NO_FORM_NOTE = "This page has no form, since the model has too many leaves."
_CONSTANTS = {
    "BEND_LENGTH": layout.BEND_LENGTH,
    "STUB_LENGTH": layout.STUB_LENGTH,
    "CORNER_RADIUS": layout.CORNER_RADIUS,
    "MIN_BEND_OFFSET": layout.MIN_BEND_OFFSET,
    "TURN_DISTANCE": layout.TURN_DISTANCE,
    "NODE_GAP": layout.NODE_GAP,
    "MAX_CENTERED_HEIGHT": layout.MAX_CENTERED_HEIGHT,
    "FRACTION_WIDTH": layout.FRACTION_WIDTH,
    "MIN_UNFOLDED_FRACTION": folding.MIN_UNFOLDED_FRACTION,
    "FULL_FRACTION": FULL_FRACTION,
}


def render_page(
    diagram: Diagram, unfolded: Collection[DiagramNode], caption: str, form: list[object]
) -> str:
    """Return the HTML. `form` is from diagram_form/3; if it is empty, the page has no form."""
    shape_indices: dict[shapes.Shape, int] = {}  # equal shapes are stored once

    def intern_shape(shape: shapes.Shape) -> int:
        return shape_indices.setdefault(shape, len(shape_indices))

    parents = {child: node for node in diagram.splits for child in node.children}
    nodes: dict[DiagramNode, dict[str, object]] = {
        node: {
            "depth": node.depth,
            **_collect_texts(diagram, node, parents.get(node)),
            "leafIds": node.leaf_ids,
            "share": round(node.weight / (diagram.root.weight or 1), 3),
            "color": diagram.get_color(node),
            "fraction": node.fraction,
            "edgeWidth": round(shapes.compute_edge_width(diagram, node), 1),
            "label": intern_shape(shapes.draw_edge_label(node)),
            "unfoldedShape": intern_shape(shapes.draw_node(diagram, node)),
        }
        for node in diagram.nodes
    }
    for node in diagram.splits:
        nodes[node] |= {
            "isUnfolded": node in unfolded,
            "childLayout": node.children[0].layout,
            "ports": [round(port, 1) for port in layout.compute_ports(diagram, node).values()],
            "indent": round(layout.compute_indent(diagram, node), 1),
            "foldedShape": intern_shape(shapes.draw_node(diagram, node, is_folded=True)),
        }
    data = {
        "nodes": list(nodes.values()),
        "treeNumber": diagram.tree_number,
        "shapes": [[svg, round(width, 1), height] for svg, width, height in shape_indices],
    }
    legend = [
        to_markup(t'<li><i style="background:{get_color(index)}"></i>{diagram.classes[index]}</li>')
        for index in diagram.list_legend_classes()
    ]
    if note := diagram.format_omitted_classes():
        legend.append(to_markup(t"<li>{note}</li>"))
    if any(map(diagram.is_weak_leaf, diagram.nodes)):
        legend.append(to_markup(t'<li><i class="weak"></i>{shapes.WEAK_LEAF_LEGEND}</li>'))
    if scale := diagram.get_legend_scale():
        legend.append(to_markup(t"<li>{_embed_shape(header.draw_scale_legend(scale))}</li>"))
    main = read_asset("tree.html")
    return _fill_template(diagram, caption, form, legend, main, _TREE_SCRIPTS, data)


def _collect_texts(
    diagram: Diagram, node: DiagramNode, parent: DiagramNode | None
) -> dict[str, object]:
    """Return the texts of `node` for the outline, the path, the search and screen readers."""
    if parent and len(node.conditions) > 1:
        condition = f"{parent.title}: {node.full_edge_label}"
    else:
        condition = "".join(node.conditions) or node.full_edge_label
    notes = shapes.list_folded_notes(diagram, node) if node.children else node.notes
    note_line = " \N{MIDDLE DOT} ".join(filter(None, [*notes, node.policy_mark]))
    terms = [f"{term} [{bounds}]" if bounds else term for term, bounds in node.equation]
    texts = {
        "title": node.title,
        "condition": condition,
        "idText": format_leaf_ids(node.leaf_ids),
        "notes": "\n".join([*terms, note_line]),
        "details": ", ".join(diagram.list_details(node)),
    }
    aliases = {"aliases": node.conditions} if len(node.conditions) > 1 else {}
    return {**aliases, **{key: mark_text_direction(text) for key, text in texts.items()}}


def render_panel_page(panel_set: PanelSet, caption: str, form: list[object]) -> str:
    """Return the HTML of an ensemble. The page scrolls, so no panel is folded."""
    panels = list(map(_embed_shape, draw_panels(panel_set)))
    main = to_markup(t'<main id="panels" tabindex="0">{panels}</main>\n')
    data = {"rankedNames": panel_set.feature_names}
    return _fill_template(panel_set, caption, form, [], main, _PANEL_SCRIPTS, data)


def _embed_shape(shape: shapes.Shape) -> Markup:
    svg, width, height = shape
    size = to_markup(t'width="{width}" height="{height}" viewBox="0 0 {width} {height}"')
    style = to_markup(t"min-width:{_MIN_SCALE * width}px")
    return to_markup(t'<svg class="pydt" {size} style="{style}">{svg}</svg>')


def _fill_template(
    drawing: Drawing,
    caption: str,
    form: list[object],
    legend: list[Markup],
    main: Markup,
    scripts: Sequence[str],
    script_data: Mapping[str, object],
) -> str:
    data = {
        **script_data,
        "classes": [{"label": c, "color": get_color(i)} for i, c in enumerate(drawing.classes)],
        "form": form or None,
        "hasInitialRow": bool(drawing.prediction_text),
        "constants": _CONSTANTS,
    }
    notes = drawing.legend if form else [*drawing.legend, _NO_FORM_NOTE]
    return Template(read_asset("page.html")).substitute(
        title=to_markup(t"{drawing.title}"),
        caption=to_markup(t"{caption}"),
        legend=to_markup(t"{legend}"),
        notes=to_markup(t"{[to_markup(t'<p>{note}</p>') for note in notes]}"),
        main=main,
        prediction=to_markup(t"{drawing.prediction_text}"),
        style="".join(map(read_asset, _STYLE_SHEETS)),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(read_asset, (*_FORM_SCRIPTS, *scripts))),
    )
