"""SHAP values for every kind of model and data."""

from collections.abc import Sequence

import numpy as np

from pydt.data.messages import format_count
from pydt.data.table import Attribute, Column, Type
from pydt.engine.api.shap import compute_table_shap, fetch_scale
from pydt.engine.handle import ModelHandle
from pydt.errors import warn
from pydt.operations.prediction import create_feature_source
from pydt.options import Options
from pydt.results.shap import ShapValues
from pydt.typing import Row, TableLike, is_row
from pydt.util.files import is_fact_text
from pydt.util.progress import show_progress


def compute_shap_values(
    model: ModelHandle,
    data: TableLike | Row,
    options: Options,
    names: Sequence[str] | None = None,
    jobs: int | None = None,
) -> ShapValues:
    """Return the result of `Model.shap_values`, for the features `names` or else the model's."""
    names = [attribute.name for attribute in model.attributes] if names is None else list(names)
    with show_progress("explaining"):
        table = create_feature_source(model, options).read_all_features(data, names)
        warn(table.warnings)
        values, base_values, guarded = compute_table_shap(model, table, names, jobs)
    if guarded_count := int(guarded.sum()):
        rows = format_count(guarded_count, "row")
        warn([f"a guard of the policy overrides the explained score in {rows}; see `guarded`"])
    scale = fetch_scale(model)
    if scale in ("value", "log_odds"):
        values, base_values = values[..., 0], base_values[..., 0]
    if is_row(data) or is_fact_text(data):
        values, base_values, guarded = values[0], base_values[0], guarded[0]
    read = {column.attribute.name: column for column in table.columns}
    columns = tuple(read.get(name) or _make_missing_column(name, table.row_count) for name in names)
    return ShapValues(values, base_values, names, scale, model.classes, guarded, _columns=columns)


def _make_missing_column(name: str, row_count: int) -> Column:
    return Column(Attribute(name, Type.REAL), np.full(row_count, np.nan))
