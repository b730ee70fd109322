"""SHAP values for a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pydt.data.table import Table
from pydt.engine.encode import PredictionEncoder, decode_planes, decode_signed_planes
from pydt.engine.handle import ModelHandle
from pydt.results.shap import Scale
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import decode_pairs
from pydt.typing import Array


class TableShap(NamedTuple):
    values: Array
    """The shape is (rows, features, scores)."""
    base_values: Array
    """The shape is (rows, scores)."""
    guarded: Array


def fetch_scale(model: ModelHandle) -> Scale:
    return call_sync("shap", "get_shap_scale", model.term)


def _fetch_batch_size(model: ModelHandle) -> int:
    return int(call_sync("shap", "get_shap_batch_size", model.term))


def list_shap_batches(model: ModelHandle, row_count: int) -> list[slice]:
    """Return batches of about equal size, which do not depend on the number of threads."""
    if row_count <= 1:
        return [slice(0, row_count)]
    batch_count = -(-row_count // _fetch_batch_size(model))
    bounds = (row_count * index // batch_count for index in range(batch_count + 1))
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def compute_table_shap(
    model: ModelHandle, table: Table, names: Sequence[str], jobs: int | None = None
) -> TableShap:
    """Return the values of the features with these `names`, which include the tested ones."""
    tested = tuple(column for column in table.columns if column.attribute.name in model.thresholds)
    encoder = PredictionEncoder(model, replace(table, columns=tested))
    indices = {name: index for index, name in enumerate(names)}

    def compute_batch(rows: slice) -> TableShap:
        row_count = rows.stop - rows.start
        arguments = model.term, encoder.encode_rows(rows, row_count)
        reply = call_cancellable("shap", "compute_table_shap", *arguments, cpu_count=jobs)
        shap, overridden = reply.args
        base_values, unit, pairs = shap.args
        values = np.zeros((row_count, len(names), len(base_values)))
        for name, vectors in decode_pairs(pairs).items():
            for score, vector in enumerate(vectors):
                integers = decode_signed_planes(vector[::-1], row_count)
                values[:, indices[name], score] = integers * unit
        guarded = decode_planes([overridden], row_count) == 1
        return TableShap(values, np.tile(base_values, (row_count, 1)), guarded)

    batches = list_shap_batches(model, table.row_count)
    return TableShap(*map(np.concat, zip(*map(compute_batch, batches), strict=True)))
