"""The one prediction dispatch, for every kind of model, data and output."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy from dask.delayed import delayed

from pydt.engine.api import prediction
from pydt.engine.handle import ModelHandle
from pydt.errors import OptionError, warn
from pydt.operations.feature_source import FeatureSource
from pydt.options import Options, is_specified, omit_none
from pydt.typing import Array, Row, TableLike, is_row
from pydt.util.files import is_fact_text
from pydt.util.progress import show_progress
lazy from pydt.data.table import Table
lazy from pydt.engine.api.models import fetch_tree_count
lazy from pydt.engine.api.reasons import format_table_reasons
lazy from pydt.engine.api.segments import predict_table_leaves
lazy from pydt.operations.relational.sources import create_relational_source

type _Predict = Callable[[ModelHandle, Any, Options], Any]


def create_feature_source(model: ModelHandle, options: Options) -> FeatureSource:
    """Validate the `PredictKeywords` in `options`. Only this tests for a relational model."""
    read_options = omit_none(options)
    related, background = read_options.pop("related", None), read_options.pop("background", None)
    if not model.is_flat:
        return create_relational_source(model, related, background, read_options)
    if is_specified(related) or background:
        name = "related" if is_specified(related) else "background"
        raise OptionError(f"{name} cannot be given: this model is not relational")
    return FeatureSource(model, read_options)


def predict_labels(model: ModelHandle, data: TableLike | Row, options: Options) -> Any:
    """Return the result of `Model.predict`."""
    source = create_feature_source(model, options)
    if isinstance(data, dict) and (row := source.get_fast_path_row(data)) is not None:
        return prediction.predict_row_label(model, row)  # the call whose latency matters most
    if source.can_map_partitions(data):
        return _map_partitions(predict_labels, model, data, options)
    if model.task == "regression":
        values = _predict_values(model, source, data)
        return float(values[0]) if _is_row_or_fact(data) else values
    indices = predict_class_indices(model, source, data)
    return model.classes[indices[0]] if _is_row_or_fact(data) else model.label_array[indices]


def predict_probabilities(model: ModelHandle, data: TableLike | Row, options: Options) -> Any:
    """Return the result of `Model.predict_proba`."""
    model.require_classes("predict_proba")
    source = create_feature_source(model, options)
    if source.can_map_partitions(data):
        return _map_partitions(predict_probabilities, model, data, options)
    if (row := source.get_fast_path_row(data)) is not None:
        probabilities = np.array([prediction.predict_row_probabilities(model, row)])
    else:
        predict_table = partial(prediction.predict_table_probabilities, model)
        probabilities = _predict_batches(predict_table, source, data)
    return probabilities[0] if _is_row_or_fact(data) else probabilities


def predict_leaves(model: ModelHandle, data: TableLike | Row, options: Options) -> Any:
    """Return the result of `Model.apply`."""
    source = create_feature_source(model, options)
    if source.can_map_partitions(data):
        return _map_partitions(predict_leaves, model, data, options)
    ids = _predict_batches(partial(predict_table_leaves, model), source, data)
    if not _is_row_or_fact(data):
        return ids
    return ids[0] if model.is_ensemble else int(ids[0])


def list_reasons(model: ModelHandle, data: TableLike | Row, count: int, options: Options) -> Any:
    """Return the result of `Model.reasons`."""
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
        raise OptionError(f"count must be a positive integer, not {count!r}")

    def list_table_reasons(table: Table) -> Array:
        ranks = format_table_reasons(model, table, int(count))
        rows = zip(*ranks, strict=True) if ranks else [()] * table.row_count
        return np.fromiter((tuple(filter(None, row)) for row in rows), object)

    reasons = _predict_batches(list_table_reasons, create_feature_source(model, options), data)
    return reasons[0] if _is_row_or_fact(data) else reasons.tolist()


def list_leaf_columns(model: ModelHandle) -> list[str]:
    """Return the names of the columns of leaf ids, which are the same in SQL."""
    if not model.is_ensemble:
        return ["leaf"]
    return [f"leaf_{number}" for number in range(1, fetch_tree_count(model) + 1)]


def predict_class_indices(
    model: ModelHandle, source: FeatureSource, data: TableLike | Row
) -> Array | list[int]:
    """Return the index of each row's label in `model.classes`."""
    if (row := source.get_fast_path_row(data)) is not None:
        return [model.classes.index(prediction.predict_row_label(model, row))]
    return _predict_batches(partial(prediction.predict_table_classes, model), source, data)


def _predict_values(model: ModelHandle, source: FeatureSource, data: TableLike | Row) -> Array:
    if (row := source.get_fast_path_row(data)) is not None:
        return np.array([prediction.predict_row_label(model, row)], np.float64)
    return _predict_batches(partial(prediction.predict_table_values, model), source, data)


def _is_row_or_fact(data: object) -> bool:
    return is_row(data) or is_fact_text(data)


def _predict_batches(
    predict_table: Callable[[Table], Array], source: FeatureSource, data: TableLike | Row
) -> Array:
    """A file is read one batch at a time, so that only the predictions must fit in memory."""
    predictions = []
    with show_progress("predicting"):
        for table in source.iter_batches(data):
            warn(table.warnings)
            predictions.append(predict_table(table))
    return np.concat(predictions)


def _map_partitions(predict: _Predict, model: ModelHandle, frame: Any, options: Options) -> Any:
    """Return a lazy Dask series of labels or frame of probabilities, with the index of `frame`."""
    # Predicting for no rows gives Dask the types, and reports an absent column before any work.
    meta = _predict_partition(frame._meta, predict, model, options)
    shared_model = delayed(model, traverse=False)  # one copy for each worker, not for each task
    return frame.map_partitions(_predict_partition, predict, shared_model, options, meta=meta)


def _predict_partition(part: Any, predict: _Predict, model: ModelHandle, options: Options) -> Any:
    predictions = predict(model, part, options)
    if predict is predict_leaves:
        frame = pd.DataFrame(predictions, part.index, list_leaf_columns(model))
        return frame if model.is_ensemble else frame["leaf"]
    if predictions.ndim == 2:
        return pd.DataFrame(predictions, part.index, list(model.classes))
    # Dask cannot write a column of objects to Parquet, and partitions must not infer a type.
    is_text = model.classes and all(isinstance(label, str) for label in model.classes)
    dtype = str if is_text else predictions.dtype
    return pd.Series(predictions, part.index, dtype, name="prediction")
