"""Segments and drift of a model, on a table whose target is optional."""

from pydt.data.table import TrainingTable
from pydt.engine.api import segments
from pydt.engine.handle import ModelHandle
from pydt.engine.options import encode_learner_options
from pydt.errors import OptionError, warn
from pydt.operations.prediction import create_feature_source
from pydt.options import Options, PredictKeywords, is_specified, omit_none, select_options
from pydt.results.segments import Drift, Segments
from pydt.typing import TableLike, Vector

_RATE_OPTIONS = ("positive", "tree")


def list_segments(
    model: ModelHandle, data: TableLike | None, y: Vector | None, options: Options
) -> Segments:
    """Return the result of `Model.segments`."""
    table_options, rate_options = _split_options(options)
    if data is not None:
        table = read_partly_labelled(model, data, y, table_options)
    elif names := [
        name for name, value in {"y": y, **table_options}.items() if is_specified(value)
    ]:
        raise OptionError(f"{names[0]} cannot be given without data=TABLE")
    else:
        table = None
    return segments.compute_segments(model, table, rate_options)


def measure_drift(model: ModelHandle, data: TableLike, y: Vector | None, options: Options) -> Drift:
    """Return the result of `Model.drift`."""
    table_options, rate_options = _split_options(options)
    table = read_partly_labelled(model, data, y, table_options)
    return segments.compute_drift(model, table, rate_options)


def read_partly_labelled(
    model: ModelHandle, data: TableLike, y: Vector | None, options: Options, by: object = None
) -> TrainingTable:
    """Read every row of `data` that has a weight, whether or not it has a target."""
    source_options = select_options(options, PredictKeywords)
    label_options = {name: options[name] for name in options.keys() - source_options.keys()}
    if invalid := sorted(label_options.keys() - {"target", "weight"}):
        raise OptionError(f"{invalid[0]} is not an option for the data of a model")
    source = create_feature_source(model, source_options)
    label_options |= omit_none({"requires_labels": False, "by": by})
    table = source.read_for_scoring(data, y, label_options)
    warn(table.features.warnings)
    return table


def _split_options(options: Options) -> tuple[Options, Options]:
    table_options = omit_none(options)
    rate_options = {
        name: table_options.pop(name) for name in _RATE_OPTIONS if name in table_options
    }
    return table_options, encode_learner_options(rate_options)
