"""Collecting the contents of a report. The table is read once, since it may be a stream."""

import hashlib
import math
import os
from dataclasses import replace
from pathlib import Path

from pydt.data.scoring import select_labelled_rows
from pydt.data.table import Column, TrainingTable, Type
from pydt.engine.api import diagrams, evaluation, models, segments
from pydt.engine.api.policies import fetch_policy
from pydt.engine.api.prediction import predict_table_values
from pydt.engine.api.reasoning import check_policy
from pydt.engine.handle import ModelHandle
from pydt.engine.options import encode_learner_options
from pydt.errors import OptionError
from pydt.operations.segments import read_partly_labelled
from pydt.options import Options, omit_none
from pydt.plotting.figure import require_matplotlib
from pydt.reporting.contents import Contents, DataSummary
from pydt.reporting.page import create_report
from pydt.reporting.report import Report
from pydt.results.document import Paragraph
from pydt.results.evaluation import Evaluation
from pydt.results.reasoning import PolicyCheck
from pydt.typing import TableLike, Vector

_MAX_TEXT_SIZE = 1000  # leaves or rules of a model that is included as text
_BAND_DIGITS = 4  # significant digits of the standard deviation of the predictions


def report_on_model(
    model: ModelHandle, data: TableLike, y: Vector | None, options: Options
) -> Report:
    """Return the result of `Model.report`."""
    require_matplotlib("a report")
    options = omit_none(options)
    title = options.pop("title", f"Model report: {model.target.name}")
    if not isinstance(title, str):
        raise OptionError(f"title must be a string, not {title!r}")
    policy, blanks = options.pop("policy", None), options.pop("blanks")
    rate_options = encode_learner_options(omit_none({"positive": options.pop("positive", None)}))
    by = options.pop("by", None)
    table = read_partly_labelled(model, data, y, options, by)
    check = _check_any_policy(model, policy, blanks)
    drift = segments.compute_drift(model, table, rate_options)
    labelled = select_labelled_rows(table)
    if labelled is None and table.auxiliary:
        raise OptionError("by adds metrics for each subgroup, but the data has no target values")
    leaf_segments = first_tree = scores = score_bands = None
    if model.is_interpretable:
        leaf_segments = segments.compute_segments(model, table, rate_options) or None
    elif models.fetch_tree_count(model):
        first_tree = diagrams.fetch_drawing(model, None, 1)
    if labelled and leaf_segments:
        scores = evaluation.score_model(model, labelled, rate_options)
    elif labelled:
        scores, score_bands = _score_with_bands(model, labelled, rate_options)
    contents = Contents(
        title=title,
        target=model.target.name,
        checksum=hashlib.sha256(model.saved_text.encode()).hexdigest(),
        profile=models.fetch_profile(model),
        model_text=models.format_model(model) if models.fetch_size(model) <= _MAX_TEXT_SIZE else "",
        drawing=diagrams.fetch_drawing(model, None, None),
        first_tree=first_tree,
        importances=models.fetch_importances(model),
        data=_summarize_data(data, table, labelled),
        evaluation=scores,
        segments=leaf_segments,
        score_bands=score_bands,
        check=check,
        drift=drift,
    )
    return create_report(contents)


def _check_any_policy(model: ModelHandle, policy: object, blanks: bool) -> PolicyCheck | None:
    if policy is not None or fetch_policy(model) is not None:
        return check_policy(model, policy, blanks)
    if not blanks:
        raise OptionError("blanks=false restricts the proof of a policy, but none is given")
    return None


def _score_with_bands(
    model: ModelHandle, table: TrainingTable, options: Options
) -> tuple[Evaluation, Paragraph | None]:
    """Return the evaluation, and its deciles or, in regression, the subgroups by prediction."""
    if model.task == "classification":
        scores = evaluation.score_model(model, table, options)
        return scores, scores._paragraphs.get("deciles")
    predictions = predict_table_values(model, table.features)
    # The limits of a band are printed exactly, so the predictions are rounded first.
    decimals = _BAND_DIGITS - math.ceil(math.log10(predictions.std() or 1))
    attribute = replace(model.target, name="prediction", type=Type.REAL)
    by_prediction = frozendict(by=Column(attribute, predictions.round(decimals)))
    banded = evaluation.score_model(model, replace(table, auxiliary=by_prediction), options)
    scores = evaluation.score_model(model, table, options) if table.auxiliary else banded
    return scores, banded._paragraphs["subgroups"]


def _summarize_data(
    data: TableLike, table: TrainingTable, labelled: TrainingTable | None
) -> DataSummary:
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    row_count = table.features.row_count
    return DataSummary(
        file_name=path.name if path and os.path.exists(path) else None,
        row_count=row_count,
        unlabelled_count=row_count - (labelled.features.row_count if labelled else 0),
        unseen_counts={
            column.attribute.name: int(column.unseen.sum())
            for column in table.features.columns
            if column.unseen is not None and column.unseen.any()
        },
    )
