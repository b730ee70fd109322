"""Ranked reasons for the predictions of a table."""

import numpy as np

from pydt.data.table import Table
from pydt.engine.api.shap import list_shap_batches
from pydt.engine.encode import PredictionEncoder, decode_planes, pack_bits
from pydt.engine.handle import ModelHandle
from pydt.runtime.calls import call_cancellable
from pydt.runtime.terms import make_pair
from pydt.typing import Array


def format_table_reasons(model: ModelHandle, table: Table, max_count: int) -> list[Array]:
    """Return each row's first reason, each row's second, and so on, with None for no reason.

    The list ends after `max_count` arrays, or when no row has another reason.
    """
    if not table.row_count:
        return []
    encoder = PredictionEncoder(model, table, exact=True)
    unseen_masks = {c.attribute.name: c.unseen for c in table.columns if c.unseen is not None}
    ranks: list[Array] = []
    for rows in list_shap_batches(model, table.row_count):
        row_count = rows.stop - rows.start
        unseen = [make_pair(name, pack_bits(mask[rows])) for name, mask in unseen_masks.items()]
        arguments = model.term, encoder.encode_rows(rows, row_count), unseen, max_count
        batch_ranks = call_cancellable("ranked_reason", "format_table_reasons", *arguments)
        ranks += [np.empty(table.row_count, object) for _ in batch_ranks[len(ranks) :]]
        for texts, groups in zip(ranks, batch_ranks, strict=False):
            for subset, lines in (group.args for group in groups):
                mask = decode_planes([subset], row_count) == 1
                texts[rows][mask] = np.array(lines.split("\n"), object)
    return ranks
