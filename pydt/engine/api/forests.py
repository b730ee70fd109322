"""The steps of a distributed forest. pl/bridge/forest_calls.pl defines shards and the outline."""

from dataclasses import replace

from pydt.data.table import TrainingTable
from pydt.engine.encode import EncodedTable, encode_training_table
from pydt.engine.handle import ModelHandle
from pydt.options import Options
from pydt.runtime.calls import call_cancellable
from pydt.runtime.terms import Term


def encode_outline(extremes: TrainingTable, row_count: int) -> EncodedTable:
    """Encode the result of `find_extremes` on a table of `row_count` rows."""
    facts = encode_training_table(extremes)
    weighting = Term("about", Term("weights", extremes.weight_type, row_count))
    return [*facts, weighting] if extremes.weight_type else facts


def encode_shard(shard: TrainingTable, extremes: TrainingTable) -> EncodedTable:
    """Encode `shard` with the schema of the whole table, whose `extremes` are given."""
    columns = zip(shard.features.columns, extremes.features.columns, strict=True)
    features = tuple(replace(column, attribute=other.attribute) for column, other in columns)
    target = replace(shard.target, attribute=extremes.target.attribute)
    shard = replace(shard, features=replace(shard.features, columns=features), target=target)
    schema = [fact for fact in encode_training_table(extremes) if fact.name == "schema"]
    return [fact for fact in encode_training_table(shard) if fact.name != "schema"] + schema


def count_trees(outline: EncodedTable, options: Options) -> int:
    """Validate the `options`, and return the number of trees that they specify or imply."""
    return int(call_cancellable("forest", "count_forest_trees", outline, options))


def grow_trees(shard: EncodedTable, options: Options, first: int, last: int) -> object:
    """Return the trees `first` to `last`, from 1, as an opaque value that can be pickled."""
    return call_cancellable("forest", "grow_shard_trees", shard, options, first, last)


def summarize_shard(shard: EncodedTable) -> object:
    """Return the statistics of the target in `shard`, as an opaque value."""
    return call_cancellable("forest", "summarize_shard", shard)


def merge_trees(
    outline: EncodedTable,
    first_shard: EncodedTable,
    options: Options,
    batches: list[list[object]],
    statistics: list[object],
    partition_count: int,
) -> ModelHandle:
    """Return the forest, given each shard's results of `grow_trees` and of `summarize_shard`."""
    arguments = outline, first_shard, options, batches, statistics, partition_count
    return ModelHandle(call_cancellable("forest", "merge_shard_trees", *arguments))
