"""A forest learned by Dask's workers, from a table that is never in one process.

Partitions may be sorted, empty or unequal, so no tree is grown on one. Their rows are shuffled into
*shards*, random samples of equal size, and each shard grows an equal number of the trees.
"""

import math
import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, batched, pairwise
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy from dask.base import compute, persist
lazy from dask.delayed import Delayed, delayed

from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, OptionError, warn
from pydt.options import Options
from pydt.util.parallel import is_partitioned
from pydt.util.progress import show_progress
lazy from pydt.data import partitions
lazy from pydt.data.messages import quote
lazy from pydt.data.names import is_column_name
lazy from pydt.data.partitions import Layout, SharedSchema
lazy from pydt.data.readers.columnar import scan_partitions
lazy from pydt.data.shards import concatenate_tables, find_extremes, take_rows
lazy from pydt.data.table import TrainingTable
lazy from pydt.engine.api import forests

_MIN_SHARD_COUNT = 2  # so that no worker holds the table
_SHARD_ROWS = 100_000  # a shard is larger only if there are too few trees for more shards
_MAX_SHARD_ROWS = 1_000_000  # beyond this, some rows are in no shard
_TREES_PER_TASK = 10
_MERGE_FAN_IN = 16


@dataclass(frozen=True)
class _Source:
    """A partitioned table, with the options for reading it."""

    parts: Sequence[Delayed]
    layout: Layout


def is_distributed(data: object) -> bool:
    """Return whether `data` is a Dask frame, or a directory while a Dask client is active."""
    if isinstance(data, str | os.PathLike) and os.path.isdir(data) and "distributed" in sys.modules:
        with suppress(ValueError):  # there is no client
            return bool(sys.modules["distributed"].default_client())
    return is_partitioned(data)


def learn_forest(data: Any, y: object, read_options: Options, options: Options) -> ModelHandle:
    """Learn a forest with the learner's `options` from `data`, for which `is_distributed` holds."""
    with show_progress("reading"):
        source = _open_source(data, y, read_options)
        schema, row_counts = _infer_schema(source)
        read = _share(partial(partitions.read_partition, layout=source.layout, schema=schema))
        # Workers keep the typed partitions, so that the source is read only once more.
        tables = persist(*(read(part, number) for number, part in enumerate(source.parts)))
        all_extremes = [delayed(find_extremes)(table) for table in tables]
        extremes = _reduce(_merge_extremes, all_extremes).compute()
    warn(schema.warnings)
    forest = _plan_forest(tables, row_counts, extremes, {"jobs": 1, **options})
    with show_progress("working"):
        model: ModelHandle = forest.compute()
    return model


def _plan_forest(
    tables: Sequence[Delayed], row_counts: Sequence[int], extremes: TrainingTable, options: Options
) -> Any:
    """Return the delayed model of the typed `tables`."""
    row_count = sum(row_counts)
    outline = forests.encode_outline(extremes, row_count)
    tree_count = forests.count_trees(outline, options)
    shard_count = max(_MIN_SHARD_COUNT, math.ceil(row_count / _SHARD_ROWS))
    shard_count = min(shard_count, tree_count, row_count)
    encode = _share(partial(forests.encode_shard, extremes=extremes))
    shards = list(map(encode, _shuffle_rows(tables, row_counts, shard_count)))
    bounds = [tree_count * index // shard_count for index in range(shard_count + 1)]
    batches = [
        [
            delayed(forests.grow_trees)(shard, options, indices[0], indices[-1])
            for indices in batched(range(start + 1, stop + 1), _TREES_PER_TASK, strict=False)
        ]
        for shard, (start, stop) in zip(shards, pairwise(bounds), strict=True)
    ]
    statistics = [delayed(forests.summarize_shard)(shard) for shard in shards]
    merge = _share(partial(forests.merge_trees, outline))
    return merge(shards[0], options, batches, statistics, len(tables))


def _open_source(data: Any, y: Any, options: Options) -> _Source:
    """List the partitions of `data`. A Dask series in `y` or `options` becomes a column."""
    if is_column_name(y):
        raise OptionError(f"y must hold a label for each row. To name a column: target={y!r}")
    vectors = {"y": y, "weight": options.get("weight"), "group": options.get("group")}
    for parameter, vector in vectors.items():
        if vector is None or is_column_name(vector):
            continue
        if not (is_partitioned(data) and hasattr(vector, "map_partitions") and vector.ndim == 1):
            raise OptionError(
                f"a distributed forest needs {parameter} as a Dask series beside a Dask frame, or "
                f"as a column named by {'target' if parameter == 'y' else parameter}="
            )
        name = str(options.get("target") or vector.name or "y") if parameter == "y" else parameter
        if name in data.columns:
            raise DataError(f"{parameter} is named {quote(name)}, as a feature is: drop that one")
        data = data.assign(**{name: vector})
        options = {**options, "target" if parameter == "y" else parameter: name}
    if is_partitioned(data):
        return _Source(data.to_delayed(), partitions.read_layout(data._meta, "the table", options))
    origin = os.fsdecode(data)
    empty_table, readers, warnings = scan_partitions(Path(origin), origin)
    warn(warnings)
    parts = [_share(read)() for read in readers]
    return _Source(parts, partitions.read_layout(empty_table, origin, options))


def _infer_schema(
    source: _Source, complete: Collection[int] = ()
) -> tuple[SharedSchema, Sequence[int]]:
    """Return the schema and each partition's row count. `complete` columns are not truncated."""
    summarize = _share(
        partial(partitions.summarize_partition, layout=source.layout, complete=complete)
    )
    summaries = [summarize(part, number) for number, part in enumerate(source.parts)]
    merged = _reduce(partial(partitions.merge_table_summaries, complete=complete), summaries)
    summary, row_counts = compute(merged, [summary.row_count for summary in summaries])
    schema = partitions.infer_schema(summary, source.layout)
    if schema.truncated:
        return _infer_schema(source, {*complete, *schema.truncated})
    return schema, row_counts


def _merge_extremes(tables: Sequence[TrainingTable]) -> TrainingTable:
    return find_extremes(concatenate_tables(tables))


def _shuffle_rows(
    tables: Sequence[Delayed], row_counts: Sequence[int], shard_count: int
) -> list[Delayed]:
    """Return `shard_count` disjoint random samples of the `tables`, with a share of each."""
    stride = max(shard_count, math.ceil(sum(row_counts) / _MAX_SHARD_ROWS))
    split = delayed(_split_rows, nout=shard_count)
    offsets = accumulate(row_counts, initial=0)
    pieces = [
        split(table, offset, shard_count, stride)
        for table, offset, row_count in zip(tables, offsets, row_counts, strict=False)
        if row_count
    ]
    return [delayed(concatenate_tables)(column) for column in zip(*pieces, strict=True)]


def _split_rows(
    table: TrainingTable, offset: int, shard_count: int, stride: int
) -> list[TrainingTable]:
    """Assign the shuffled rows round-robin to `stride` shards, after `offset` earlier rows."""
    rows = np.random.default_rng(offset).permutation(table.features.row_count)
    starts = ((index - offset) % stride for index in range(shard_count))
    return [take_rows(table, rows[start::stride]) for start in starts]


def _reduce(merge: Callable[[Any], Any], items: Sequence[Delayed]) -> Delayed:
    """Merge the `items` in order, by a tree of tasks."""
    merged = [_share(merge)(batch) for batch in batched(items, _MERGE_FAN_IN, strict=False)]
    return merged[0] if len(merged) == 1 else _reduce(merge, merged)


def _share(function: Callable[..., Any]) -> Any:
    """Return `function` as a task, whose bound arguments Dask treats as opaque."""
    return delayed(function, traverse=False)
