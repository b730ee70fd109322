"""Reading training data, and the operations that fit an existing tree to it."""

from pydt.data.training import read_training, resolve_feature_name
from pydt.engine.api import training
from pydt.engine.handle import ModelHandle
from pydt.engine.options import encode_learner_options
from pydt.errors import OptionError, warn
from pydt.operations.problem import Problem
from pydt.options import (
    FromTreeKeywords,
    LearnerKeywords,
    LearnKeywords,
    Options,
    ReadKeywords,
    RelationalKeywords,
    is_specified,
    omit_none,
    select_options,
)
from pydt.typing import TableLike, Vector
from pydt.util.files import is_aleph_path
lazy from pydt.data.parsing.markers import expand_markers
lazy from pydt.data.raw_table import RawTable
lazy from pydt.operations import distributed
lazy from pydt.operations.relational.training import read_relational_problem
lazy from pydt.results.tree import Tree


def learn_model(data: TableLike, y: Vector | None, options: Options) -> ModelHandle:
    """Return the model of `pydt.learn`, and issue the warnings about the data."""
    options = _validate_names(options)
    is_flat = options.keys().isdisjoint({"literals", *RelationalKeywords.__optional_keys__})
    if options.get("algorithm") == "forest" and is_flat and distributed.is_distributed(data):
        learner_options = encode_learner_options(select_options(options, LearnerKeywords))
        read_options = select_options(options, ReadKeywords)
        return distributed.learn_forest(data, y, read_options, learner_options)
    return read_problem_and_warn(data, y, options).learn_model()


def _validate_names(options: Options) -> Options:
    """Return the `options` that are not None, which must be among those of `learn`."""
    options = omit_none(options)
    if invalid := sorted(options.keys() - LearnKeywords.__optional_keys__):
        names = ", ".join(sorted(LearnKeywords.__optional_keys__))
        raise OptionError(f"{invalid[0]} is not an option; there are: {names}")
    return options


def read_problem(
    data: TableLike | RawTable,
    y: Vector | RawTable | None,
    options: Options,
    *,
    flat_operation: str | None = None,
    auxiliary: Options = frozendict(),
) -> Problem:
    """Validate the `options` of `learn`, and read the data. The caller reports its warnings.

    `flat_operation` names the calling operation if it does not support relational data.
    `auxiliary` has the columns `time` and `by` of an evaluation.
    """
    options = _validate_names(options)
    learner_options = encode_learner_options(select_options(options, LearnerKeywords))
    read_options = select_options(options, ReadKeywords) | omit_none(auxiliary)
    context = {name: read_options.pop(name, None) for name in RelationalKeywords.__optional_keys__}
    if "literals" in options and not (is_specified(context["related"]) or is_aleph_path(data)):
        raise OptionError("literals cannot be given without related tables or Aleph's files")
    if any(map(is_specified, context.values())) or is_aleph_path(data):
        if flat_operation:
            raise OptionError(
                f"{flat_operation} does not support related, background or Aleph's files; "
                "only learn and evaluate do"
            )
        return read_relational_problem(data, y, read_options | context, learner_options)
    table = read_training(data, y, **read_options)
    if "root" in options:
        learner_options["root"] = resolve_feature_name(table.features, learner_options["root"])
    return Problem(table, learner_options)


def read_problem_and_warn(
    data: TableLike, y: Vector | None, options: Options, *, flat_operation: str | None = None
) -> Problem:
    problem = read_problem(data, y, options, flat_operation=flat_operation)
    warn(problem.table.features.warnings)
    return problem


def build_model(tree: Tree, data: TableLike, y: Vector | None, options: Options) -> ModelHandle:
    if invalid := sorted(options.keys() - FromTreeKeywords.__optional_keys__):
        raise OptionError(f"{invalid[0]} cannot be used with from_tree, which does not learn")
    problem = read_problem_and_warn(data, y, options, flat_operation="from_tree")
    return training.build_model(problem.encoded_table, tree, problem.options)


def prune_model(
    model: ModelHandle, data: TableLike, y: Vector | None, options: Options
) -> ModelHandle:
    model.require("flat", "prune")
    markers = model.target.na_values + expand_markers(options.get("na_values"))
    options = {"target": model.target.name, "task": model.task, **options, "na_values": markers}
    problem = read_problem_and_warn(data, y, options, flat_operation="prune")
    return training.prune_model(problem.encoded_table, model, problem.options)
