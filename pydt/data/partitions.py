"""Typing a training table whose partitions are never in one process.

Each partition is summarised, and the usual type inference runs on the merged summaries. Each
partition is then read by those attributes, as a table to predict on is.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import override

import numpy as np

from pydt.data.cells import Cells, DictionaryCells, NumericCells
from pydt.data.features import EXCLUDED_ROLES, Orders, assign_roles, read_features, read_orders
from pydt.data.identifiers import get_exclusion_warning
from pydt.data.messages import format_count, quote
from pydt.data.nominal import MAX_CLASSES
from pydt.data.options import SourceOptions
from pydt.data.prediction import read_for_prediction
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.shards import take_rows
from pydt.data.summaries import ColumnSummary, merge_summaries, summarize_cells
from pydt.data.table import Attribute, Floats, Table, TrainingTable, Type
from pydt.data.targets import check_target, read_target, select_task
from pydt.data.training import find_target, record_source
from pydt.data.weights import read_weights, scale_weights
from pydt.errors import DataError
from pydt.options import Options, SourceKeywords, WeightType, select_options

_MAX_SUMMARY_VALUES = MAX_CLASSES + 1  # enough to show that a target has too many classes


@dataclass(frozen=True)
class Layout:
    """The columns that every partition has, and the role that the options give each."""

    origin: str
    names: Sequence[str]
    roles: Mapping[int, str]
    orders: Orders
    target: int
    target_role: str | None
    options: Options
    source_options: SourceOptions


@dataclass(frozen=True)
class TableSummary:
    """The rows of some partitions that have a target value and a positive weight."""

    row_count: int
    total_weight: float
    weights: ColumnSummary
    columns: Mapping[int, ColumnSummary]
    removals: Counter[str]  # the number of other rows, by what they lack


@dataclass(frozen=True)
class SharedSchema:
    """How every partition is typed and weighted."""

    target: Attribute
    features: tuple[Attribute, ...]
    weight_type: WeightType | None
    mean_weight: float
    ignored: tuple[str, ...]
    warnings: tuple[str, ...]
    truncated: frozenset[int]  # the columns whose summaries lacked some of their categories


class _SummaryTable(RawTable):
    """The merged summaries as a table. Its columns differ in length, and it has no rows to cite."""

    @override
    def make_error(self, name: str, row: int, message: str) -> DataError:
        return DataError(f"{self.origin}, column {quote(name)}: {message}")


def read_layout(empty_table: object, origin: str, options: Options) -> Layout:
    """Resolve the `options` for reading, against a table with the right columns and no rows."""
    source_options = SourceOptions.from_keywords(**select_options(options, SourceKeywords))
    raw = replace(read_raw_table(empty_table, source_options), origin=origin)
    listed = {role: options.get(role) for role in ("nominal", "numeric", "ignore", "ordinal")}
    orders, roles = read_orders(raw, listed["ordinal"]), assign_roles(raw, **listed)
    roles |= {raw.find_column(options[r]): r for r in ("group", "weight") if r in options}
    name, _, target_role = find_target(raw, None, options.get("target"), roles)
    target = raw.find_column(str(name))
    return Layout(origin, raw.names, roles, orders, target, target_role, options, source_options)


def summarize_partition(
    partition: object, number: int, layout: Layout, complete: Collection[int]
) -> TableSummary:
    """Summarise the partition with this `number`. The `complete` columns keep all their values."""
    raw, weights, removals = _read_usable_rows(partition, number, layout)
    counts = np.ones(raw.row_count)
    columns = {
        index: summarize_cells(
            raw.get_cells(raw.find_column(name)), counts, _get_max_values(index, complete)
        )
        for index, name in enumerate(layout.names)
        if layout.roles.get(index) not in EXCLUDED_ROLES
    }
    weight_cells = NumericCells(Type.REAL, weights, None)
    weight_summary = summarize_cells(weight_cells, counts, max_values=1)
    return TableSummary(raw.row_count, float(weights.sum()), weight_summary, columns, removals)


def merge_table_summaries(
    summaries: Sequence[TableSummary], complete: Collection[int]
) -> TableSummary:
    columns = {
        index: merge_summaries(
            [summary.columns[index] for summary in summaries], _get_max_values(index, complete)
        )
        for index in summaries[0].columns
    }
    return TableSummary(
        sum(summary.row_count for summary in summaries),
        sum(summary.total_weight for summary in summaries),
        merge_summaries([summary.weights for summary in summaries], max_values=1),
        columns,
        sum((summary.removals for summary in summaries), Counter()),
    )


def _get_max_values(index: int, complete: Collection[int]) -> int | None:
    return None if index in complete else _MAX_SUMMARY_VALUES


def infer_schema(summary: TableSummary, layout: Layout) -> SharedSchema:
    """Type the table as `read_training` would, given the `summary` of all its partitions."""
    warnings = [
        f"left out {format_count(count, 'row')} with {cause}"
        for cause, count in sorted(summary.removals.items())
    ]
    if not summary.row_count:
        raise DataError("; ".join([f"{layout.origin} has no rows to learn from", *warnings]))

    def get_cells(index: int) -> Cells:
        column = summary.columns[index]
        return column.cells if len(column.counts) else DictionaryCells.from_values([None])

    raw = _SummaryTable(layout.origin, layout.names, 0, get_cells, options=layout.source_options)
    name, cells = layout.names[layout.target], get_cells(layout.target)
    task, notes = select_task(raw, name, cells, layout.options.get("task"), layout.target_role)
    target = read_target(raw, name, cells, warnings, task, exact=layout.target_role == "nominal")
    check_target(raw, replace(target, cells=target.known_cells, known=None))
    warnings += notes
    assert isinstance(summary.weights.cells, NumericCells)
    weights = summary.weights.cells.numbers if "weight" in layout.options else None
    _, weight_type = scale_weights(weights, layout.options.get("weight_type"))
    mean_weight = summary.total_weight / summary.row_count
    features, categorical = read_features(raw, dict(layout.roles), layout.orders, warnings)
    for index in [i for i in features if i not in layout.roles and len(summary.columns[i].counts)]:
        counts = summary.columns[index].counts * (mean_weight if weight_type == "frequency" else 1)
        is_categorical = index in categorical
        if warning := get_exclusion_warning(features[index], counts, is_categorical=is_categorical):
            del features[index]
            warnings.append(warning)
    if not features:
        message = f"{layout.origin} has no features to predict {quote(name)} from"
        raise DataError("; ".join([message, *warnings]))
    return SharedSchema(
        record_source(raw, target).attribute,
        tuple(record_source(raw, column).attribute for column in features.values()),
        weight_type,
        mean_weight,
        tuple(n for index, n in enumerate(layout.names) if index not in features and n != name),
        tuple(warnings),
        frozenset(
            index
            for index, column in features.items()
            if column.attribute.values is not None and summary.columns[index].is_truncated
        ),
    )


def read_partition(
    partition: object, number: int, layout: Layout, schema: SharedSchema
) -> TrainingTable:
    """Return the usable rows of the partition with this `number`, typed by `schema`."""
    raw, weights, _ = _read_usable_rows(partition, number, layout)
    keywords = select_options(layout.options, SourceKeywords)
    attributes = (schema.target, *schema.features)
    target, *features = read_for_prediction(raw, attributes, unseen="error", **keywords).columns
    if schema.weight_type == "relative":
        weights = np.maximum(weights / schema.mean_weight, np.finfo(float).tiny)
    table = TrainingTable(
        Table(raw.row_count, tuple(features)),
        target,
        weights if schema.weight_type else None,
        weight_type=schema.weight_type,
        ignored=schema.ignored,
    )
    return table if target.known is None else take_rows(table, np.flatnonzero(target.known))


def _read_usable_rows(
    partition: object, number: int, layout: Layout
) -> tuple[RawTable, Floats, Counter[str]]:
    """Return the rows with a target value and a positive weight, the weights, and the removals."""
    origin = f"partition {number} of {layout.origin}"
    raw = replace(read_raw_table(partition, layout.source_options), origin=origin)
    weights = read_weights(raw, layout.options.get("weight")) if raw.row_count else None
    weights = np.ones(raw.row_count) if weights is None else weights
    cells = raw.get_cells(raw.find_column(layout.names[layout.target]))
    cells = cells.mask_markers(raw.options.na_values)
    if isinstance(cells, NumericCells):
        known = cells.known
    else:
        cells = cells.to_dictionary()
        _, known = cells.map_to_indices([-(value is None) for value in cells.values])
    has_target = np.ones(raw.row_count, bool) if known is None else known
    is_usable = has_target & (weights > 0)
    removals = {"no target value": ~has_target, "no weight": has_target & ~is_usable}
    counts = Counter({cause: int(mask.sum()) for cause, mask in removals.items()})
    return (
        raw if is_usable.all() else raw.take(np.flatnonzero(is_usable)),
        weights[is_usable],
        counts,
    )
