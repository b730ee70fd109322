"""A model's picture, in parts that a page can lay out. Its legend is left to the page."""

from collections.abc import Sequence
from typing import NamedTuple

from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.folding import select_unfolded_splits
from pydt.plotting.layout import compute_layout, measure_extent
from pydt.plotting.panel_shapes import draw_panels
from pydt.plotting.panels import fold_panels
from pydt.plotting.shapes import Shape
from pydt.plotting.svg import render_svg
from pydt.reporting.contents import Contents

_MAX_PRINTED_WIDTH, _MAX_PRINTED_HEIGHT = 1400, 1700  # in pixels; A4 holds these at half size
_MAX_PRINTED_LINES = 250


class ModelPicture(NamedTuple):
    svg: str  # of a tree or a rule list; empty for a scorecard
    panels: Sequence[Shape]  # a scorecard's tables, which a page break may separate
    legend: Sequence[str]
    text: str = ""  # the printed model, if `svg` is folded or too large for a sheet of paper
    prints_as_text: bool = False


def draw_model_picture(contents: Contents) -> ModelPicture:
    """An ensemble's importances have their own section, so its first tree is drawn instead."""
    drawing, tree = contents.drawing, contents.first_tree
    if isinstance(drawing, Diagram):
        return _draw_single_model(drawing, contents.model_text)
    if isinstance(tree, Diagram):
        importance_notes = contents.profile["importances"].notes
        legend = [sentence for sentence in drawing.legend if sentence not in importance_notes]
        return ModelPicture(
            _render_diagram(tree, select_unfolded_splits(tree)), [], [*tree.legend, *legend]
        )
    folded = fold_panels(drawing)
    return ModelPicture("", draw_panels(folded), folded.legend)


def _draw_single_model(diagram: Diagram, text: str) -> ModelPicture:
    unfolded = select_unfolded_splits(diagram)
    picture = ModelPicture(_render_diagram(diagram, unfolded), [], diagram.legend)
    width, height = measure_extent(compute_layout(diagram, unfolded))
    is_legible = width <= _MAX_PRINTED_WIDTH and height <= _MAX_PRINTED_HEIGHT
    if is_legible and unfolded == set(diagram.splits):
        return picture
    is_short = 0 < text.count("\n") <= _MAX_PRINTED_LINES
    return picture._replace(text=text, prints_as_text=is_short and not is_legible)


def _render_diagram(diagram: Diagram, unfolded: set[DiagramNode]) -> str:
    return render_svg(diagram, unfolded, diagram.format_summary(), has_notes=False)
