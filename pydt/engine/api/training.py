"""Calls on a training table: learning, pruning, counting a user's tree, and writing facts."""

from pydt.engine.encode import EncodedTable
from pydt.engine.handle import ModelHandle
from pydt.options import Options
from pydt.runtime.calls import call_cancellable
lazy from pydt.engine.api.trees import encode_tree
lazy from pydt.results.tree import Tree


def learn_model(table: EncodedTable, options: Options) -> ModelHandle:
    return ModelHandle(call_cancellable("train", "learn_model", table, options))


def validate_policy(table: EncodedTable, options: Options) -> None:
    """Raise the error that learning would, if the policy in `options` is invalid for `table`."""
    call_cancellable("train", "validate_policy", table, options)


def list_tuning_fits(table: EncodedTable, options: Options) -> list[object]:
    """Return the independent fits of `auto=True`, as opaque values that can be pickled."""
    return call_cancellable("train", "list_tuning_fits", table, options)


def run_tuning_fit(table: EncodedTable, options: Options, fit: object) -> object:
    return call_cancellable("train", "run_tuning_fit", table, options, fit)


def learn_tuned_model(table: EncodedTable, options: Options, results: list[object]) -> ModelHandle:
    """Learn the best candidate, given the `results` of `run_tuning_fit`."""
    return ModelHandle(call_cancellable("train", "learn_tuned_model", table, options, results))


def prune_model(table: EncodedTable, model: ModelHandle, options: Options) -> ModelHandle:
    return ModelHandle(call_cancellable("train", "prune_to_table", table, model.term, options))


def build_model(table: EncodedTable, tree: Tree, options: Options) -> ModelHandle:
    return ModelHandle(call_cancellable("train", "build_model", table, encode_tree(tree), options))


def format_dataset(table: EncodedTable, module_name: str) -> str:
    return call_cancellable("train", "format_dataset", table, module_name)
