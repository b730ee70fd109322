"""Predictions for one row, which need no numpy, and for a table."""

from collections.abc import Iterator
lazy import json

lazy import numpy as np

from pydt.data.table import Table
from pydt.engine.handle import ModelHandle
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term
from pydt.typing import Array, Row, Value
lazy from pydt.engine.encode import (
    EncodedTable,
    PredictionEncoder,
    decode_planes,
    decode_signed_planes,
)

# Complete rows share a few paths, so they go in the widest batch that Prolog holds in one integer.
# Rows that a missing value divides among branches scatter into small groups, each of which costs
# the width of its batch.
_COMPLETE_BATCH_SIZE, _INCOMPLETE_BATCH_SIZE = 256_000, 8_192


def predict_row_label(model: ModelHandle, row: Row) -> Value:
    label = call_sync("predict", "predict_row_label", model.cache_key, model.encode_row(row))
    return model.decode_label(label)


def predict_row_probabilities(model: ModelHandle, row: Row) -> list[float]:
    return call_sync("predict", "predict_row_output", model.cache_key, model.encode_row(row))


def predict_table_classes(model: ModelHandle, table: Table) -> Array:
    """Return the index of each row's label in `model.classes`."""
    indices = np.empty(table.row_count, np.intp)
    for rows, row_count, batch in iter_encoded_batches(model, table):
        planes = call_cancellable("predict", "predict_table_labels", model.term, batch)
        indices[rows] = decode_planes(planes, row_count)
    return indices


def predict_table_probabilities(model: ModelHandle, table: Table) -> Array:
    probabilities = np.empty((table.row_count, len(model.classes)))
    for rows, distributions, indices in iter_distributions(model, table):
        probabilities[rows] = distributions[indices]
    return probabilities


def predict_table_values(model: ModelHandle, table: Table) -> Array:
    """Return the number that a regression model predicts for each row."""
    values = np.empty(table.row_count)
    for rows, outputs, indices in iter_distributions(model, table):
        values[rows] = outputs[indices, 0]
    return values


def iter_distributions(
    model: ModelHandle, table: Table
) -> Iterator[tuple[Array | slice, Array, Array]]:
    """Yield each batch's rows, its outputs, and each row's index in them."""
    for rows, row_count, batch in iter_encoded_batches(model, table):
        match call_cancellable("predict", "predict_table_outputs", model.term, batch):
            case Term("indexed", [text, planes]):
                yield rows, np.array(json.loads(text)), decode_planes(planes, row_count)
            case Term("fixed_point", [vectors, divisor, constants, subsets]):
                totals, *numerators = (decode_signed_planes(v, row_count) for v in vectors)
                divisors = np.where(totals > 0, totals, divisor)
                outputs = np.column_stack(numerators) / divisors[:, np.newaxis]
                for constant, subset in zip(constants, subsets, strict=True):
                    outputs[decode_planes([subset], row_count) == 1] = constant
                yield rows, outputs, np.arange(row_count)
            case Term("listed", [text]):
                yield rows, np.array(json.loads(text)), np.arange(row_count)


def iter_encoded_batches(
    model: ModelHandle, table: Table
) -> Iterator[tuple[Array | slice, int, EncodedTable]]:
    """Yield each batch's rows, their number and their encoding. Complete rows come first."""
    encoder = PredictionEncoder(model, table)
    masks = [column.known for column in table.columns if column.known is not None]
    if masks and model.missing_strategy == "branch":
        masks = []
    complete = np.logical_and.reduce(masks) if masks else np.ones(table.row_count, bool)
    for mask, size in ((complete, _COMPLETE_BATCH_SIZE), (~complete, _INCOMPLETE_BATCH_SIZE)):
        selected = np.flatnonzero(mask)
        for start in range(0, len(selected), size):
            indices = selected[start : start + size]
            rows = indices if masks else slice(start, start + size)
            yield rows, len(indices), encoder.encode_rows(rows, len(indices))
