"""Decoding of an evaluation, with its predictions aligned to the rows of the input."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from pydt.data.parsing.prolog_terms import decode_categories, decode_value
from pydt.data.table import Attribute, Mask, TrainingTable
from pydt.engine.decode import make_label_array
from pydt.engine.document_decoder import decode_paragraphs
from pydt.results.compliance import Scores
from pydt.results.evaluation import ClassCurves, Cutoff, Decile, Evaluation, RowOutputs, Subgroup
from pydt.runtime.terms import Term, decode_pairs, decode_record
from pydt.typing import Array, Value

_METRICS_BY_CLASS = ("precision", "recall", "f1", "class_auc")
_TUPLES = ("sizes", "tree_counts", "labels", "fold_rmse", "fold_mae", "fold_r2")
_CURVE_ARRAYS = ("thresholds", "selected", "true_positive_rate", "false_positive_rate")


class ScoredRows(NamedTuple):
    """The predictions for the rows of a `TrainingTable`."""

    outputs: Sequence[Sequence[float]]
    class_indices: Sequence[int]
    """The index of the label of each of the `outputs`. Empty in regression."""
    output_indices: Array
    """Each row's index in `outputs`, or -1 if it was not scored."""
    fold_numbers: Array


def decode_evaluation(
    record: Term, reports: list[Term], table: TrainingTable, scored: ScoredRows
) -> Evaluation:
    values = decode_record(record)
    classes = decode_categories(table.target.attribute) if values["classes"] else ()
    texts = decode_pairs(reports)
    paragraphs = decode_paragraphs(texts.pop("paragraphs"))
    by, unconstrained = table.auxiliary.get("by"), values["without_policy"]
    values |= {n: frozendict(zip(classes, values[n], strict=True)) for n in _METRICS_BY_CLASS}
    values |= {name: tuple(values[name]) for name in _TUPLES}
    values |= _align_rows(table, classes, scored) | {
        "target": table.target.attribute.name,
        "classes": classes,
        "positive": None if (index := values["positive_index"]) is None else classes[index],
        "interval": tuple(values["interval"]) if classes else None,
        "confusion": np.array(values["confusion"]) if classes else None,
        "deciles": _decode_deciles(values["deciles"]),
        "thresholds": tuple(Cutoff(**decode_record(item)) for item in values["thresholds"]),
        "curves": tuple(map(_decode_curves, values["curves"])),
        "subgroups": _decode_subgroups(by.attribute, values["subgroups"]) if by else (),
        "without_policy": unconstrained and Scores(**decode_record(unconstrained)),
        "_reports": frozendict((name, text.rstrip("\n")) for name, text in texts.items()),
        "_paragraphs": paragraphs,
    }
    return Evaluation(**{item.name: values[item.name] for item in fields(Evaluation)})


def _decode_deciles(records: list[Term]) -> tuple[Decile, ...]:
    return tuple(Decile(**decode_record(record)) for record in records)


def _decode_curves(record: Term) -> ClassCurves:
    values = decode_record(record)
    values |= {name: np.array(values[name]) for name in _CURVE_ARRAYS}
    values["deciles"] = _decode_deciles(values["deciles"])
    return ClassCurves(**values)


def _decode_subgroups(attribute: Attribute, records: list[Term]) -> tuple[Subgroup, ...]:
    subgroups = []
    for values in map(decode_record, records):
        if values["value"] is not None:
            values["value"] = decode_value(attribute, values["value"])
        subgroups.append(Subgroup(**values))
    return tuple(subgroups)


def _align_rows(
    table: TrainingTable, classes: tuple[Value, ...], scored: ScoredRows
) -> dict[str, Any]:
    """Return the fields that have an element for each row of the input, excluded or not."""
    output_count, width = len(scored.outputs), len(scored.outputs[0])
    outputs = np.zeros((output_count + 1, max(width, len(classes))))
    outputs[:-1, :width] = scored.outputs  # unseen classes come last
    outputs[-1] = np.nan
    row_mask, weights = table.row_mask, table.weights
    indices = _pad_excluded_rows(scored.output_indices, row_mask, -1)
    if classes:
        actual = _select_labels(classes, _pad_excluded_rows(table.target.cells, row_mask, -1))
        predictions = _select_labels(classes, np.array([*scored.class_indices, -1])[indices])
    else:
        actual = _pad_excluded_rows(table.target.cells.astype(float), row_mask, np.nan)
        predictions = outputs[indices, 0]
    return {
        "actual": actual,
        "predictions": predictions,
        "folds": _pad_excluded_rows(scored.fold_numbers, row_mask, 0),
        "_weights": None if weights is None else _pad_excluded_rows(weights, row_mask, 0.0),
        "_outputs": RowOutputs(outputs, indices),
    }


def _pad_excluded_rows(values: Array, row_mask: Mask | None, default: float) -> Array:
    if row_mask is None:
        return values
    padded = np.full(len(row_mask), default)
    padded[row_mask] = values
    return padded


def _select_labels(classes: tuple[Value, ...], indices: Array) -> Array:
    """Return the class at each of the `indices`, or None for -1."""
    is_complete = indices.min() >= 0
    labels = make_label_array(classes) if is_complete else np.array([*classes, None], object)
    selected: Array = labels[indices]
    return selected
