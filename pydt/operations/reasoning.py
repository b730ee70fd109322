"""Reading the rows, policies and tables that explanations and proofs take."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydt.data.parsing.categories import CategoryMatcher
from pydt.data.parsing.scalars import to_scalar, to_text
from pydt.engine.api import reasoning
from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, OptionError, warn
from pydt.operations.feature_source import extract_row
from pydt.options import SourceKeywords
from pydt.results.reasoning import Counterfactual
from pydt.typing import NumberRange, Row, TableLike, Value
lazy from pydt.data.options import SourceOptions
lazy from pydt.data.prediction import read_for_prediction
lazy from pydt.data.ranges import parse_range
lazy from pydt.data.readers import read_raw_table
lazy from pydt.data.scoring import read_optional_targets


def find_counterfactual(
    model: ModelHandle,
    row: Row | TableLike,
    to: Value | NumberRange,
    **constraints: str | Iterable[str] | None,
) -> Counterfactual:
    name_lists = {
        constraint: [names] if isinstance(names, str) else list(map(str, names))
        for constraint, names in constraints.items()
        if names is not None
    }
    row = read_single_row(model, row, "counterfactual")
    return reasoning.find_counterfactual(model, row, _encode_target(model, to), name_lists)


def _encode_target(model: ModelHandle, to: Value | NumberRange) -> tuple[Any, object]:
    """Return the counterfactual's target for its result, and for Prolog."""
    if model.task == "regression":
        return to, reasoning.encode_comparisons(model, parse_range(model.target, to))
    index = CategoryMatcher(model.target).find_index(to_scalar(to))
    if index < 0:  # Prolog reports the error, with the valid classes
        return to, to_text(to_scalar(to))
    return model.classes[index], (model.target.values or ())[index]


def read_single_row(model: ModelHandle, data: Any, operation: str) -> Row:
    """Convert a mapping, a pandas Series or a table of one row to a dict."""
    model.require("flat", f"{operation}, unlike path,")
    if isinstance(data, Mapping) or (hasattr(data, "keys") and getattr(data, "ndim", None) == 1):
        return dict(data)
    table = read_for_prediction(data, model.attributes, tested=model.tested_names)
    if table.row_count != 1:
        raise DataError(f"{operation} takes one row; {table.origin} has {table.row_count:,}")
    warn(table.warnings)
    return extract_row(table, 0)


def diff_models(
    models: tuple[ModelHandle, ModelHandle],
    data: TableLike | None,
    target: str | None,
    blanks: bool,
    options: SourceKeywords,
) -> reasoning.Diff:
    """Compare `models`, the old and the new, on all inputs and on the rows of any `data`."""
    if data is None:
        if target is not None:
            raise OptionError("target names a column of the data, and no data is given")
        return reasoning.compare_models(*models, [], [], bool(blanks))
    reasoning.require_comparable(*models)
    # An open file can be read only once. Each model then types the cells in its own way.
    attributes = [attribute for model in models for attribute in model.attributes]
    names = [model.target.name for model in models] if target is None else [str(target)]
    raw = read_raw_table(data, SourceOptions.from_keywords(names, attributes, **options))
    tables = [
        read_for_prediction(raw, model.attributes, tested=model.tested_names, **options)
        for model in models
    ]
    targets, warnings = read_optional_targets(raw, [m.target for m in models], target, options)
    warn(dict.fromkeys([*(message for table in tables for message in table.warnings), *warnings]))
    return reasoning.compare_models(*models, tables, targets, bool(blanks))
