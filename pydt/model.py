"""The public model class: a facade over pydt/operations."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NoReturn, Unpack, overload

lazy from dask.dataframe import DataFrame, Series

from pydt.data.table import Attribute
from pydt.engine.api import models
from pydt.engine.handle import ModelHandle
from pydt.options import (
    ExportFormat,
    LearnKeywords,
    PredictKeywords,
    RelationalKeywords,
    ReportKeywords,
    SegmentKeywords,
    Task,
)
from pydt.typing import (
    Array,
    FilePath,
    NumberRange,
    PartitionedFrame,
    Row,
    TableLike,
    Value,
    Vector,
)
from pydt.util.files import write_text
lazy from pydt.engine.api.policies import fetch_compliance, fetch_policy
lazy from pydt.engine.api.reasoning import check_policy, explain_row
lazy from pydt.engine.api.trees import fetch_tree
lazy from pydt.engine.api.tuning import fetch_tuning
lazy from pydt.operations import prediction, reasoning, rendering, training
lazy from pydt.operations.report import report_on_model
lazy from pydt.operations.segments import list_segments, measure_drift
lazy from pydt.operations.shap import compute_shap_values
lazy from pydt.plotting.picture import Picture
lazy from pydt.reporting.report import Report
lazy from pydt.results.compliance import Compliance
lazy from pydt.results.reasoning import Counterfactual, DecisionPath, PolicyCheck, Reason
lazy from pydt.results.rules import Rule
lazy from pydt.results.scorecard import Scorecard
lazy from pydt.results.segments import Drift, Segments
lazy from pydt.results.shap import ShapValues
lazy from pydt.results.tree import Tree
lazy from pydt.results.tuning import Tuning


class Model:
    """A tree, a rule list or an ensemble, with its schema, from `pydt.learn` or `pydt.load`.

    A model is immutable. It can be pickled, and shared between threads.
    """

    _handle: ModelHandle

    def __init__(self, handle: ModelHandle) -> None:
        vars(self)["_handle"] = handle

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The features that the model was learned from."""
        return self._handle.attributes

    @property
    def target(self) -> Attribute:
        return self._handle.target

    @property
    def task(self) -> Task:
        return self._handle.task

    @property
    def classes(self) -> tuple[Value, ...]:
        """The labels, in the order of `predict_proba`'s columns. A regression model has none."""
        return self._handle.classes

    @cached_property
    def size(self) -> int:
        """The number of leaves that training rows reach, in all the trees, or of rules."""
        return models.fetch_size(self._handle)

    @cached_property
    def tree(self) -> Tree:
        return fetch_tree(self._handle)

    @cached_property
    def tree_count(self) -> int:
        """The number of trees: 1 unless the model is an ensemble, and 0 for a rule list."""
        return models.fetch_tree_count(self._handle)

    @cached_property
    def oob_score(self) -> float | None:
        """A forest's out-of-bag accuracy, or R2 for regression. None for any other model."""
        return models.fetch_oob_score(self._handle)

    @cached_property
    def scorecard(self) -> Scorecard:
        """The tables of an additive model, which is boosting with `max_depth=1`."""
        return models.fetch_scorecard(self._handle)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """The rules of a rule list, in order. The last is the default."""
        return models.fetch_rules(self._handle)

    @cached_property
    def tuning(self) -> Tuning | None:
        """The candidates that `auto=True` compared. None for a model learned without it."""
        return fetch_tuning(self._handle)

    @cached_property
    def policy(self) -> str | None:
        """The text of the policy that the model was learned under, or None."""
        return fetch_policy(self._handle)

    @cached_property
    def compliance(self) -> Compliance | None:
        """What the policy cost on the training rows, as recorded in learning. None without one."""
        return fetch_compliance(self._handle)

    @cached_property
    def advice(self) -> tuple[str, ...]:
        """Notes that each give a weakness of a learned model, and the option that would help."""
        return models.fetch_advice(self._handle, "python")

    @cached_property
    def importances(self) -> Mapping[str, float]:
        """Each attribute's fraction of the total gain: in information, or in squared error."""
        return models.fetch_importances(self._handle)

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, table: PartitionedFrame, **options: Unpack[PredictKeywords]
    ) -> Series: ...
    @overload
    def predict(self, table: Row, **options: Unpack[PredictKeywords]) -> Value: ...
    @overload
    def predict(self, table: TableLike, **options: Unpack[PredictKeywords]) -> Array: ...
    def predict(self, table: TableLike | Row, **options: Unpack[PredictKeywords]) -> Any:
        """Return an array with each row's label; for one dict, a label; for Dask, a lazy series.

        The label of a regression model is a float, and its array is float64.

        A relational model needs the new rows' `related` tables, or its `background`. An unseen
        category counts as missing, or with `unseen="error"` is a `DataError`. The options `header`,
        `sheet`, `na_values`, `decimal` and `date_order` say how to parse the table.
        """
        return prediction.predict_labels(self._handle, table, options)

    @overload
    def predict_proba(  # type: ignore[overload-overlap]
        self, table: PartitionedFrame, **options: Unpack[PredictKeywords]
    ) -> DataFrame: ...
    @overload
    def predict_proba(
        self, table: TableLike | Row, **options: Unpack[PredictKeywords]
    ) -> Array: ...
    def predict_proba(self, table: TableLike | Row, **options: Unpack[PredictKeywords]) -> Any:
        """As `predict`, with a row of probabilities in the order of `classes` for each label."""
        return prediction.predict_probabilities(self._handle, table, options)

    def apply(self, table: TableLike | Row, **options: Unpack[PredictKeywords]) -> Any:
        """As `predict`, with the id of each row's leaf or rule, as in `segments` and the exports.

        For an ensemble, each row has an id for each tree.
        """
        return prediction.predict_leaves(self._handle, table, options)

    def segments(
        self,
        table: TableLike | None = None,
        y: Vector | None = None,
        *,
        tree: int | None = None,
        **options: Unpack[SegmentKeywords],
    ) -> Segments:
        """Return each leaf's conditions, rows, share, rate and lift, in training or in `table`.

        The rates are those of the class `positive`, and need the target: a column of `table`, or
        `y`. An ensemble has the leaves of all its trees, unless `tree` selects one, from 1.
        """
        return list_segments(self._handle, table, y, {"tree": tree, **options})

    def drift(
        self, table: TableLike, y: Vector | None = None, **options: Unpack[SegmentKeywords]
    ) -> Drift:
        """Compare `table` with the training rows: by PSI over the leaves, and by their rates."""
        return measure_drift(self._handle, table, y, options)

    def shap_values(self, table: TableLike | Row, **options: Unpack[PredictKeywords]) -> ShapValues:
        """Return each feature's contribution to each row's prediction, by path-dependent SHAP.

        For one dict, the arrays have no axis of rows. The options are those of `predict`.
        """
        return compute_shap_values(self._handle, table, options)

    @overload
    def reasons(
        self, table: Row, count: int = ..., **options: Unpack[PredictKeywords]
    ) -> tuple[str, ...]: ...
    @overload
    def reasons(
        self, table: TableLike, count: int = ..., **options: Unpack[PredictKeywords]
    ) -> list[tuple[str, ...]]: ...
    def reasons(
        self, table: TableLike | Row, count: int = 4, **options: Unpack[PredictKeywords]
    ) -> Any:
        """Return a tuple of at most `count` texts, such as "debt = 3", for each row or for a dict.

        They state the features whose SHAP values push most toward the row's prediction, strongest
        first, or else the conditions of the policy's statements that decided it.
        """
        return prediction.list_reasons(self._handle, table, count, options)

    def why(self, row: Row | TableLike) -> Reason:
        """Return one row's path, its leaf's counts, and minimal values that force its label.

        For a forest or a boosted model other than a scorecard, return its SHAP values instead.
        """
        return explain_row(self._handle, reasoning.read_single_row(self._handle, row, "why"))

    def path(self, example: Row | TableLike, **options: Unpack[RelationalKeywords]) -> DecisionPath:
        """Return one example's path in a relational model, with what satisfied each test."""
        return prediction.create_feature_source(self._handle, options).find_path(example)

    def counterfactual(
        self,
        row: Row | TableLike,
        to: Value | NumberRange,
        *,
        fixed: str | Iterable[str] | None = None,
        only_up: str | Iterable[str] | None = None,
        only_down: str | Iterable[str] | None = None,
    ) -> Counterfactual:
        """Return the fewest, and then the smallest, changes that give one row the label `to`.

        For a regression model, `to` is a range: ">=300000", "<5", "10..20", or `(low, high)` with
        None for no bound.
        """
        return reasoning.find_counterfactual(
            self._handle, row, to, fixed=fixed, only_up=only_up, only_down=only_down
        )

    def check(self, policy: FilePath | None = None, *, blanks: bool = True) -> PolicyCheck:
        """Prove a policy, given as a path or as text, for all inputs; or find counterexamples.

        The default is the policy that the model was learned under. With `blanks=False`, missing
        values and unseen categories are excluded.
        """
        return check_policy(self._handle, policy, bool(blanks))

    def prune(
        self, table: TableLike, y: Vector | None = None, **options: Unpack[LearnKeywords]
    ) -> Model:
        """Return this tree after C4.5's pruning on its training table.

        The options are `confidence`, `min_leaf`, `raising`, and those of `pydt.from_tree`.
        """
        return Model(training.prune_model(self._handle, table, y, options))

    def plot(
        self,
        row: Row | None = None,
        *,
        data: TableLike | None = None,
        unfold: bool = False,
        caption: str | None = None,
        tree: int | None = None,
    ) -> Picture:
        """Draw the model, highlighting the path of `row`. A large tree starts partly folded.

        With a labelled table as `data`, each threshold is drawn on a histogram of its rows. An
        ensemble is drawn as a summary or a scorecard, unless `tree` selects one tree, from 1.
        """
        return rendering.plot_model(self._handle, row, data, unfold, caption, tree)

    def report(
        self,
        table: TableLike,
        y: Vector | None = None,
        *,
        blanks: bool = True,
        **options: Unpack[ReportKeywords],
    ) -> Report:
        """Return an HTML report on the model and `table`, whose target is optional.

        It has the model, metrics and plots, segments, importances, the verdicts of `check` with
        `policy` and `blanks`, and drift. It requires matplotlib.
        """
        return report_on_model(self._handle, table, y, {"blanks": bool(blanks), **options})

    def export(
        self,
        to: ExportFormat,
        *,
        name: str | None = None,
        table: str | None = None,
        proba: bool = False,
        leaf: bool = False,
        dialect: str | None = None,
        unfold: bool = False,
        tree: int | None = None,
    ) -> str:
        """Return code that predicts as `predict` does. docs/exports.md lists the formats.

        `name` is that of the predicate, the function or SQL's new column. SQL reads from `table`,
        with `proba` has a column for each class's probability, and with `leaf` has one for each
        column of `apply`. Without a `dialect`, it runs on SQLite, DuckDB and PostgreSQL alike. The
        formats dot, svg and html are those of `plot`.
        """
        options = {"name": name, "table": table, "dialect": dialect, "tree": tree}
        flags = {"proba": bool(proba) or None, "leaf": bool(leaf) or None, "unfold": unfold or None}
        return rendering.export_model(self._handle, to, options | flags)

    def save(self, path: FilePath) -> None:
        """Write the model for `pydt.load`, the command line and `dt_load/2`."""
        write_text(path, self._handle.saved_text)

    def __str__(self) -> str:
        return models.format_model(self._handle)

    def __repr__(self) -> str:
        return f"<pydt.Model of {models.format_summary(self._handle)}>"

    def _repr_svg_(self) -> str:
        return self.plot().svg

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._handle.saved_text == other._handle.saved_text

    def __hash__(self) -> int:
        return hash(self._handle.saved_text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _parse_model, (self._handle.saved_text, "the pickled model")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a model is immutable")


def _parse_model(text: str, source_name: str) -> Model:
    """Pickles refer to this function by name."""
    return Model(ModelHandle.parse(text, source_name))


_opened = _parse_model  # its name in the pickles of earlier versions
