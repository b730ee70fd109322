"""The public functions, and the result of `trace`."""

from functools import cached_property
from os import PathLike
from typing import Unpack

from pydt.engine.api.tracing import BaseTrace
from pydt.engine.handle import ModelHandle
from pydt.errors import AdviceWarning, ModelError, warn
from pydt.model import Model
from pydt.options import FromTreeKeywords, LearnKeywords, SourceKeywords
from pydt.typing import ColumnName, FilePath, TableLike, Vector
from pydt.util.files import format_path
lazy from pydt.engine.api.reasoning import Diff
lazy from pydt.operations import evaluation, training
lazy from pydt.operations.reasoning import diff_models
lazy from pydt.results.evaluation import Evaluation
lazy from pydt.results.tree import Tree


def learn(table: TableLike, y: Vector | None = None, **options: Unpack[LearnKeywords]) -> Model:
    """Learn a model of the last column: by default a pruned C4.5 tree, or a regression tree.

    `table` is a path, an open file, a pandas, polars or Arrow frame, a list of dicts or a matrix.
    The target may be given separately, as `y`. docs/learning.md explains each option. Each
    note in the model's `advice` is issued as an `AdviceWarning`.
    """
    model = Model(training.learn_model(table, y, options))
    warn(model.advice, AdviceWarning)
    return model


def from_tree(
    tree: Tree, table: TableLike, y: Vector | None = None, **options: Unpack[FromTreeKeywords]
) -> Model:
    """Return a model with exactly the splits and labels of `tree`, and the counts of `table`.

    The table is read as `learn` reads it. A node that does not match it is a `DataError`.
    """
    return Model(training.build_model(tree, table, y, options))


def load(path: FilePath) -> Model:
    """Load a saved model. The file is read as data; nothing in it is executed."""
    name = format_path(path)
    try:
        with open(path, encoding="utf-8-sig") as stream:
            return Model(ModelHandle.parse(stream.read(), name))
    except OSError as error:
        raise ModelError(f"{name}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise ModelError(f"{name} is not a pydt model, or is damaged: it is not UTF-8") from None


def evaluate(
    table: TableLike,
    y: Vector | None = None,
    *,
    folds: int | Vector | None = None,
    time: ColumnName | Vector | None = None,
    by: ColumnName | Vector | None = None,
    model: Model | FilePath | None = None,
    **options: Unpack[LearnKeywords],
) -> Evaluation:
    """Cross-validate `learn` with these options; or, given a `model`, score it on the table.

    `folds` is the number of stratified folds (10), shuffled with `seed` (1), or an array with each
    row's fold. With `group`, a column or an array, the rows of each group stay in one fold.
    With `time`, each fold is learned only from earlier rows. `by` adds metrics for each subgroup.
    `seed` also seeds a forest or boosting.
    """
    if model is None:
        problem = training.read_problem(table, y, options, auxiliary={"time": time, "by": by})
        warn(problem.table.features.warnings)
        return evaluation.cross_validate(problem, folds)
    arguments = {"folds": folds, "time": time, "by": by}
    test_options = evaluation.validate_test_options({**arguments, **options})
    return evaluation.score_model(_resolve_model(model)._handle, table, y, test_options)


def _resolve_model(model: object) -> Model:
    """Return the `model` of `evaluate`, which is loaded if it is a path."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str | PathLike):
        return load(model)
    is_estimator = hasattr(model, "get_params")
    hint = ". For a fitted estimator of pydt.sklearn, pass its model_" if is_estimator else ""
    raise ModelError(
        f"model must be a pydt.Model or the path of a saved one, not {type(model).__name__}{hint}"
    )


def diff(
    old: Model,
    new: Model,
    data: TableLike | None = None,
    *,
    target: str | None = None,
    blanks: bool = True,
    **options: Unpack[SourceKeywords],
) -> Diff:
    """Return the regions where two models disagree, or a proof that there are none.

    With a table as `data`, the regions are ranked by its rows. If it has the models' target column,
    or the column `target`, both models are scored in each region and overall. With `blanks=False`,
    missing values and categories that neither model has seen are excluded.
    """
    for model in (old, new):
        if not isinstance(model, Model):
            raise ModelError(
                f"diff compares two models, as from pydt.learn or pydt.load, not {model!r:.60}"
            )
    return diff_models((old._handle, new._handle), data, target, blanks, options)


def trace(
    table: TableLike,
    y: Vector | None = None,
    *,
    depth: int | None = None,
    **options: Unpack[LearnKeywords],
) -> Trace:
    """Learn a tree as `learn` does, and record the statistics of each decision.

    Nodes deeper than `depth` are omitted. By default, the trace has as many complete levels as
    fit in 100 nodes.
    """
    problem = training.read_problem_and_warn(table, y, options, flat_operation="trace")
    return Trace(problem.encoded_table, problem.options, depth)


class Trace(BaseTrace):
    """The result of `trace`. Print it, show it in a notebook, or read its records."""

    @cached_property
    def model(self) -> Model:
        """The model that `learn` returns for the same table and options."""
        return Model(self._model)
