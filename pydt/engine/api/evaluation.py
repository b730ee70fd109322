"""Cross-validation and test scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pydt.data.table import Attribute, Column, Table, TrainingTable, Type
from pydt.engine.api.prediction import iter_distributions
from pydt.engine.encode import EncodedTable, decode_planes, encode_training_table
from pydt.engine.evaluation_decoder import ScoredRows, decode_evaluation
from pydt.engine.handle import ModelHandle
from pydt.options import Options
from pydt.results.evaluation import Evaluation
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term, encode_pairs

type Split = Sequence[int]
"""The training rows and the held-out rows of a fold, as two bit sets."""


def cross_validate(
    table: TrainingTable, options: Options, splits: list[Split] | None
) -> Evaluation:
    """Do every step in one call. Without `splits`, `options` may have a fold count and a seed."""
    arguments = encode_training_table(table), _encode_auxiliary(table), options, splits or "none"
    return _decode_folds(call_cancellable("evaluation", "run_all_folds", *arguments), table)


def takes_seed(options: Options) -> bool:
    """Return whether the option `seed` applies to the learner that `options` select."""
    return bool(call_sync("evaluation", "check_seed_option", options) == "true")


def assign_folds(table: TrainingTable, options: Options) -> list[Split]:
    labels = encode_training_table(_replace_features(table))
    return call_cancellable("evaluation", "list_folds", labels, _encode_auxiliary(table), options)


def run_fold(table: EncodedTable, options: Options, split: Split) -> object:
    """Learn and predict one fold. The result is opaque, and can be pickled."""
    return call_cancellable("evaluation", "run_fold", table, options, split)


def score_folds(
    table: TrainingTable, encoded: EncodedTable, options: Options, results: object
) -> Evaluation:
    """Combine the `results` of all folds, which were learned with `options`."""
    arguments = encoded, _encode_auxiliary(table), options, results
    return _decode_folds(call_cancellable("evaluation", "score_folds", *arguments), table)


def score_model(model: ModelHandle, table: TrainingTable, options: Options) -> Evaluation:
    """Predict the rows of `table` in batches, and score them against its labels."""
    output_indices = np.empty(table.features.row_count, np.int64)
    outputs: dict[tuple[float, ...], int] = {}
    for rows, distributions, indices in iter_distributions(model, table.features):
        keys = map(tuple, distributions.tolist())
        output_indices[rows] = np.array([outputs.setdefault(k, len(outputs)) for k in keys])[
            indices
        ]
    column = Column(Attribute("output", Type.INTEGER), output_indices)
    encoded = encode_training_table(_replace_features(table, column))
    is_complete = all(column.known is None for column in table.features.columns)
    predicted = Term("outputs", list(outputs), Term("inputs", is_complete, _encode_ranges(table)))
    arguments = model.term, encoded, _encode_auxiliary(table), options, predicted
    reply = call_cancellable("evaluation", "score_outputs", *arguments)
    record, reports, (rounded_outputs, labels) = reply.args
    scored = ScoredRows(rounded_outputs, labels, output_indices, np.ones_like(output_indices))
    return decode_evaluation(record, reports, table, scored)


def _encode_ranges(table: TrainingTable) -> list[Term]:
    """Return the minimum and the maximum of each numeric feature that has a value."""
    ranges = {
        column.attribute.name: Term("range", *cells[[cells.argmin(), cells.argmax()]].tolist())
        for column in table.features.columns
        if column.attribute.values is None and len(cells := column.known_cells)
    }
    return encode_pairs(ranges)


def _replace_features(table: TrainingTable, *columns: Column) -> TrainingTable:
    return replace(table, features=Table(table.features.row_count, columns))


def _encode_auxiliary(table: TrainingTable) -> dict[str, EncodedTable]:
    """Encode each auxiliary column as the only feature of a table."""
    labels = TrainingTable(table.features, table.target)
    return {
        role: encode_training_table(_replace_features(labels, column))
        for role, column in table.auxiliary.items()
    }


def _decode_folds(reply: Term, table: TrainingTable) -> Evaluation:
    record, reports, folds = reply.args
    row_count = table.features.row_count
    outputs: list[Any] = []
    labels: list[int] = []
    output_indices, fold_numbers = np.full(row_count, -1), np.zeros(row_count, np.int64)
    for number, fold in enumerate(folds, 1):
        row_set, fold_outputs, fold_labels, planes = fold.args
        rows = np.flatnonzero(decode_planes([row_set], row_count))
        output_indices[rows] = decode_planes(planes, row_count)[rows] + np.int64(len(outputs))
        fold_numbers[rows] = number
        outputs += fold_outputs
        labels += fold_labels
    scored = ScoredRows(outputs, labels, output_indices, fold_numbers)
    return decode_evaluation(record, reports, table, scored)
