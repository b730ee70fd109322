"""Leaf ids, segments and drift."""

from dataclasses import replace
from typing import Any

lazy import numpy as np

from pydt.data.table import Table, TrainingTable
from pydt.engine.api.models import fetch_tree_count
from pydt.engine.handle import ModelHandle
from pydt.options import Options
from pydt.runtime.calls import call_cancellable
from pydt.runtime.terms import decode_record, make_pair
from pydt.typing import Array
lazy from pydt.engine.api.prediction import iter_encoded_batches
lazy from pydt.engine.document_decoder import decode_blocks
lazy from pydt.engine.encode import decode_planes, encode_prediction_table, encode_training_table
lazy from pydt.results.segments import Drift, DriftBin, DriftRate, Segment, Segments, TreeDrift


def predict_table_leaves(model: ModelHandle, table: Table) -> Array:
    """Return each row's leaf id; for an ensemble, a row of ids with one for each tree."""
    ids = np.empty((table.row_count, fetch_tree_count(model) if model.is_ensemble else 1), np.intp)
    for rows, row_count, batch in iter_encoded_batches(model, table):
        trees = call_cancellable("segment", "predict_table_leaves", model.term, batch)
        for index, planes in enumerate(trees):
            ids[rows, index] = decode_planes(planes, row_count)
    return ids if model.is_ensemble else ids[:, 0]


def compute_segments(model: ModelHandle, table: TrainingTable | None, options: Options) -> Segments:
    """Count the rows of `table`, whose targets may be missing, or else the training rows."""

    def decode_segment(fields: dict[str, Any]) -> Segment:
        fields["conditions"] = model.decoder.decode_conditions(fields["conditions"])
        return Segment(**_decode_label(model, fields, "prediction"))

    fields, texts = _call_with_table("compute_segments", model, table, options)
    return Segments(tuple(map(decode_segment, map(decode_record, fields["segments"]))), **texts)


def compute_drift(model: ModelHandle, table: TrainingTable, options: Options) -> Drift:
    def decode_tree(fields: dict[str, Any]) -> TreeDrift:
        records = map(decode_record, fields.pop("bins"))
        bins = (DriftBin(leaves=tuple(record.pop("leaves")), **record) for record in records)
        return TreeDrift(**fields, bins=tuple(bins))

    fields, texts = _call_with_table("compute_drift", model, table, options)
    trees, rates = (map(decode_record, fields.pop(name)) for name in ("trees", "rates"))
    fields["trees"] = tuple(map(decode_tree, trees))
    fields["rates"] = tuple(DriftRate(**_decode_label(model, rate, "label")) for rate in rates)
    return Drift(**fields, **texts)


def _call_with_table(
    name: str, model: ModelHandle, table: TrainingTable | None, options: Options
) -> tuple[dict[str, Any], dict[str, Any]]:
    source: object = "training"
    if table is not None:
        targets = replace(table, features=Table(table.features.row_count, ()))
        features = encode_prediction_table(model, table.features)
        source = make_pair(features, encode_training_table(targets))
    record, blocks, text, html = call_cancellable("segment", name, model.term, source, options).args
    forms = {"_paragraphs": decode_blocks(blocks), "_text": text.rstrip("\n"), "_html": html}
    return decode_record(record), forms


def _decode_label(model: ModelHandle, fields: dict[str, Any], key: str) -> dict[str, Any]:
    return fields | {key: model.decode_label(fields[key])} if key in fields else fields
