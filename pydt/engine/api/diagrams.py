"""The contents of a model's picture. `row` is a result of `ModelHandle.encode_row`, or None."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pydt.data.table import Table
from pydt.engine.handle import ModelHandle
from pydt.plotting.diagram import ClassDiagram, Diagram, DiagramNode, NumberDiagram, Split
from pydt.plotting.drawing import format_prediction
from pydt.plotting.palette import ColorScale
from pydt.plotting.panels import BarRow, Panel, PanelSet, Series
from pydt.runtime.calls import call_cancellable
from pydt.runtime.terms import Term, decode_pairs
from pydt.typing import Array
lazy from pydt.engine.encode import decode_planes, encode_prediction_table


def fetch_drawing(
    model: ModelHandle, row: Sequence[object] | None, tree_number: int | None
) -> Diagram | PanelSet:
    """Return the picture of `model`, or of one of its trees, with `row` highlighted."""
    part = "model" if tree_number is None else Term("tree", tree_number)
    arguments = model.term, part, "none" if row is None else row
    fields = decode_pairs(call_cancellable("model", "diagram_summary", *arguments))
    nodes = [_decode_node(term) for term in fields.pop("nodes", [])]
    fields["prediction_text"] = _format_prediction(fields.pop("prediction"), nodes)
    if not nodes:
        series = [Series(*term.args) for term in fields.pop("series")]
        panels = list(map(_decode_panel, fields.pop("panels")))
        return PanelSet(**fields, series=series, panels=panels)
    fields["tree_number"] = tree_number
    if scale := fields.pop("scale", None):
        return NumberDiagram(**fields, nodes=nodes, scale=ColorScale(*scale.args))
    cost = _decode_optional(fields.pop("training_cost"))
    return ClassDiagram(**fields, nodes=nodes, training_cost=cost)


def _format_prediction(prediction: Term | str, nodes: Sequence[DiagramNode]) -> str:
    if not isinstance(prediction, Term):
        return ""
    label, probability, cells = prediction.args
    names = [
        node.title for node, after in pairwise(nodes) if node.fraction and after.depth > node.depth
    ]
    if any(node.fraction and node.equation for node in nodes):
        names = []  # it also uses attributes that are not on the path
    return format_prediction(label, _decode_optional(probability), decode_pairs(cells), names)


def _decode_node(term: Term) -> DiagramNode:
    edge, equation, *others = term.args
    lines = tuple((text, bounds) for text, bounds in (line.args for line in equation))
    fields: list[Any] = [tuple(value) if isinstance(value, list) else value for value in others]
    return DiagramNode(*_decode_label(edge), lines, *fields)


def _decode_panel(term: Term) -> Panel:
    title, note, row_terms = term.args
    rows = []
    for label, kind, cells, is_highlighted, leaf in (row.args for row in row_terms):
        values, texts = zip(*(cell.args for cell in cells), strict=True)
        rows.append(
            BarRow(*_decode_label(label), kind, values, texts, is_highlighted == "true", *leaf)
        )
    return Panel(title, note, rows)


def _decode_label(label: Term | str) -> tuple[str, str]:
    """Return the brief and the full text."""
    brief, full = label.args if isinstance(label, Term) else (label, label)
    return brief, full


def _decode_optional(value: Any) -> Any:
    return None if value == "none" else value


def fetch_form(model: ModelHandle, row: Sequence[object] | None) -> list[object]:
    """Return the JSON data of the HTML page's input form."""
    return call_cancellable("model", "diagram_form", model.term, "none" if row is None else row)


def route_rows(model: ModelHandle, table: Table) -> tuple[list[Split], Array]:
    """Return the splits in preorder, and the index of the last one that each row reaches."""
    encoded = encode_prediction_table(model, table)
    terms, planes = call_cancellable("predict", "route_table", model.term, encoded).args
    splits = [
        Split(name, _decode_optional(threshold), end_index)
        for name, threshold, end_index in (term.args for term in terms)
    ]
    return splits, decode_planes(planes, table.row_count)
