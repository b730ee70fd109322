"""A model as a picture, which pydt/plotting renders, or as code, which pl/export generates."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import get_args

from pydt.engine.api.models import export_code
from pydt.engine.handle import ModelHandle
from pydt.errors import OptionError, warn
from pydt.options import ExportFormat, Options, omit_none
from pydt.typing import Row, TableLike
lazy from pydt.data.prediction import read_for_prediction
lazy from pydt.data.table import Table
lazy from pydt.engine.api import diagrams
lazy from pydt.plotting.diagram import Diagram
lazy from pydt.plotting.histograms import add_histograms
lazy from pydt.plotting.picture import Picture

_DIAGRAM_FORMATS, _DIAGRAM_OPTIONS = ("dot", "svg", "html"), ("unfold", "tree")


def export_model(model: ModelHandle, to: ExportFormat, options: Options) -> str:
    """Validate `options`, where None selects the default, and return `model` in the format `to`."""
    options = omit_none(options)
    if to not in (formats := get_args(ExportFormat.__value__)):
        raise OptionError(f"to must be one of {', '.join(formats)}, not {to!r}")
    if invalid := [
        name for name in options if (name in _DIAGRAM_OPTIONS) != (to in _DIAGRAM_FORMATS)
    ]:
        raise OptionError(f"{invalid[0]} cannot be given for the format {to}")
    if to in _DIAGRAM_FORMATS:
        return str(getattr(plot_model(model, **options), to))
    for name in ("name", "table", "dialect"):
        if not isinstance(options.get(name, ""), str):
            raise OptionError(f"{name} must be a string, not {options[name]!r}")
    return export_code(model, to, options)


def plot_model(
    model: ModelHandle,
    row: Row | None = None,
    data: TableLike | None = None,
    unfold: bool = False,
    caption: str | None = None,
    tree: int | None = None,
) -> Picture:
    if not isinstance(row, Mapping | None):
        raise OptionError(
            f"row must be a dict of one row's values, not a {type(row).__name__}; "
            "for histograms of a table, pass it as data="
        )
    if isinstance(tree, bool) or not isinstance(tree, Integral | None):
        raise OptionError(f"tree must be an integer, not {tree!r}")
    if data is not None:
        for capability in ("flat", "tree"):
            model.require(capability, "a diagram with histograms")
    encoded_row = None if row is None else model.encode_row(row)
    drawing = diagrams.fetch_drawing(model, encoded_row, None if tree is None else int(tree))
    if data is not None and isinstance(drawing, Diagram):
        _add_data_histograms(drawing, model, data)
    fetch_form = partial(diagrams.fetch_form, model, encoded_row)
    caption = drawing.format_summary() if caption is None else caption
    return Picture(drawing, fetch_form, unfold, caption)


def _add_data_histograms(diagram: Diagram, model: ModelHandle, data: TableLike) -> None:
    names = [*model.tested_names, model.target.name]
    table = read_for_prediction(data, [*model.attributes, model.target], tested=names)
    warn(table.warnings)
    *features, target = table.columns
    if features and table.row_count:
        splits, last_splits = diagrams.route_rows(model, Table(table.row_count, tuple(features)))
        add_histograms(diagram, features, target, splits, last_splits)
