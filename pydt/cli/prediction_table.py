"""The columns that the command predict writes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from pydt.cli.writers.columns import (
    MAX_BATCH_CELL_COUNT,
    CodedColumn,
    CopiedColumn,
    NumberColumn,
    OutputColumn,
    ProbabilityColumns,
    TextColumn,
    list_probability_names,
)
from pydt.data.table import Column, Table
from pydt.engine.api.prediction import (
    iter_distributions,
    predict_table_classes,
    predict_table_values,
)
from pydt.engine.api.reasons import format_table_reasons
from pydt.engine.api.segments import predict_table_leaves
from pydt.engine.handle import ModelHandle
from pydt.operations.prediction import list_leaf_columns


@dataclass
class PredictionTable:
    """The prediction, any probabilities, leaf ids and reasons, and then the copied columns."""

    model: ModelHandle
    has_probabilities: bool
    has_leaves: bool
    reason_count: int | None
    no_reason_count: int = field(default=0, init=False)  # of the rows so far

    def __post_init__(self) -> None:
        if self.has_probabilities:
            self.model.require_classes("--proba")

    def list_names(self) -> list[str]:
        """Return the names of the columns that precede the copied ones."""
        classes = self.model.classes if self.has_probabilities else ()
        leaf_names = list_leaf_columns(self.model) if self.has_leaves else []
        reason_names = [f"reason_{index + 1}" for index in range(self.reason_count or 0)]
        return ["prediction", *list_probability_names(classes), *leaf_names, *reason_names]

    def iter_batches(self, table: Table) -> Iterator[list[OutputColumn]]:
        """Yield the columns for consecutive rows of `table`, in batches of bounded size."""
        columns = [self._predict_labels(table)]
        if self.has_leaves:
            ids = predict_table_leaves(self.model, table)
            columns += map(NumberColumn, np.atleast_2d(ids.T))
        if self.reason_count:
            columns += self._format_reasons(table, self.reason_count)
        for name, texts in table.passthrough.items():
            columns.append(CopiedColumn(texts, table.typed_passthrough.get(name)))
        if not self.has_probabilities:
            yield columns
            return
        for rows in self._split_rows(table):
            labels, *other_columns = (column.take(rows) for column in columns)
            yield [labels, self._predict_probabilities(_slice_table(table, rows)), *other_columns]

    def _predict_labels(self, table: Table) -> OutputColumn:
        if self.model.task == "regression":
            return NumberColumn(predict_table_values(self.model, table))
        return CodedColumn(self.model.classes, predict_table_classes(self.model, table))

    def _format_reasons(self, table: Table, count: int) -> list[TextColumn]:
        ranks = format_table_reasons(self.model, table, count)
        ranks += [np.empty(table.row_count, object)] * (count - len(ranks))
        self.no_reason_count += ranks[0].tolist().count(None)
        return list(map(TextColumn, ranks))

    def _predict_probabilities(self, table: Table) -> ProbabilityColumns:
        parts = [np.empty((0, len(self.model.classes)))]
        codes = np.empty(table.row_count, np.intp)
        for rows, distributions, indices in iter_distributions(self.model, table):
            codes[rows] = indices.astype(np.intp) + sum(map(len, parts))
            parts.append(distributions)
        return ProbabilityColumns(np.concat(parts), codes)

    def _split_rows(self, table: Table) -> list[slice]:
        """Return consecutive ranges of rows, each with a bounded number of distinct probabilities.

        A row may have its own distribution if it has a missing value, or in an ensemble.
        """
        may_be_unique = np.full(table.row_count, not self.model.has_grouped_outputs)
        for column in table.columns:
            if column.known is not None:
                may_be_unique |= ~column.known
        step = max(1, MAX_BATCH_CELL_COUNT // len(self.model.classes))
        bounds = np.flatnonzero(may_be_unique)[step::step].tolist()
        return [slice(*pair) for pair in pairwise([0, *bounds, table.row_count])]


def _slice_table(table: Table, rows: slice) -> Table:
    columns = tuple(
        Column(c.attribute, c.cells[rows], None if c.known is None else c.known[rows])
        for c in table.columns
    )
    return Table(rows.stop - rows.start, columns)
