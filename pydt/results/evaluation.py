"""The result of an evaluation. Rates are fractions from 0 to 1, and rows are weighted."""

import json
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal

lazy import numpy as np

from pydt.errors import DataError
from pydt.options import Task
from pydt.results.compliance import Scores
from pydt.results.document import Paragraph
from pydt.typing import Array, Value
lazy from pydt.plotting.chart import Chart
lazy from pydt.plotting.evaluation import create_classifier_plots
lazy from pydt.plotting.figure import PlotSet, draw_figure, format_scored_rows
lazy from pydt.plotting.regression_chart import create_regression_plots

type ByClass = frozendict[Value, float | None]


@dataclass(frozen=True, slots=True)
class Decile:
    """About a tenth of the rows, by their score: their probability of one class.

    Rows with equal scores are never separated, so a decile may have any share of the rows.
    """

    rows: float
    share: float
    min_score: float
    max_score: float
    predicted_rate: float
    """The mean score. It is near `actual_rate` if the model is calibrated."""
    actual_rate: float
    lift: float
    """`actual_rate` divided by the rate of the class among all rows."""
    cumulative_share: float
    """This and the next two are for the rows that score at least `min_score`."""
    cumulative_lift: float
    recall: float


@dataclass(frozen=True, slots=True)
class Cutoff:
    """The metrics of predicting the positive class if its probability is at least `threshold`."""

    threshold: float
    selected: float
    """The share of the rows that are predicted positive."""
    precision: float
    recall: float
    f1: float
    false_positive_rate: float
    accuracy: float
    cost: float | None
    """None for more than two classes."""


@dataclass(frozen=True, slots=True)
class Subgroup:
    """The metrics of the rows that share a value of the column `by`; None where undefined."""

    value: Value | tuple[Value, Value] | None
    """A pair is the minimum and the maximum of a range. None is the missing value."""
    label: str
    rows: int
    weight: float
    accuracy: float | None
    auc: float | None
    log_loss: float | None
    brier: float | None
    cost: float | None
    actual_rate: float | None
    """This and the next four fields are about the positive class."""
    predicted_rate: float | None
    """Its mean probability."""
    selected: float | None
    """The share of the rows that are labelled with it."""
    recall: float | None
    false_positive_rate: float | None
    actual_mean: float | None
    """This and the following fields are for regression."""
    predicted_mean: float | None
    rmse: float | None
    mae: float | None
    r2: float | None


@dataclass(frozen=True, slots=True, eq=False)
class ClassCurves:
    """The ROC and gain curves of one class against the rest, with a point for each threshold."""

    label: str
    rate: float
    auc: float
    thresholds: Array
    selected: Array
    true_positive_rate: Array
    false_positive_rate: Array
    deciles: tuple[Decile, ...]


@dataclass(frozen=True, slots=True, eq=False)
class RowOutputs:
    """Each input row's probabilities or predicted number, with one copy of each distinct vector."""

    distributions: Array
    indices: Array
    """The index in `distributions`. The last has only NaN, for the rows that were not scored."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `pydt.evaluate`. docs/evaluation.md defines each metric.

    A field that does not apply to the `task` is None, or empty if it is a tuple or a mapping.
    """

    target: str
    task: Task
    method: Literal["cross_validation", "test", "training"]
    """`training` if a model was scored on what appears to be its own training data."""
    rows: int
    """The number of rows that were scored."""
    time: str | None
    training_only_rows: int
    """With `time`, the number of earliest rows, which no fold predicts."""
    classes: tuple[Value, ...]
    labels: tuple[str, ...]
    """The classes as text."""
    positive: Value | None
    accuracy: float | None
    interval: tuple[float, float] | None
    """Wilson's 95% confidence interval for the accuracy."""
    baseline: float | None
    """The accuracy of always predicting the majority class."""
    auc: float | None
    """Of the positive class or, if there is none, the mean of `class_auc`."""
    log_loss: float | None
    baseline_log_loss: float | None
    brier: float | None
    baseline_brier: float | None
    cost: float | None
    baseline_cost: float | None
    rmse: float | None
    mae: float | None
    r2: float | None
    """None if all the actual values are equal."""
    baseline_rmse: float | None
    """This and the next two are for predicting the mean of each model's training rows."""
    baseline_mae: float | None
    baseline_r2: float | None
    fold_rmse: tuple[float, ...]
    """This and the next two have the metric of each fold's own rows."""
    fold_mae: tuple[float, ...]
    fold_r2: tuple[float | None, ...]
    unit: Literal["leaves", "rules"]
    size: float
    sizes: tuple[int, ...]
    """The size of each fold's model. `size` is their mean."""
    trees: float | None
    tree_counts: tuple[int, ...]
    """The number of trees in each fold's ensemble. `trees` is their mean, or None for one tree."""
    duplicates: int | None
    """The number of held-out rows that have the same features as a training row of their model.

    None for a saved model, which stores no rows, and for relational learning.
    """
    accuracy_without_duplicates: float | None
    """The accuracy on the other rows. None if there are none, or if `duplicates` is None."""
    rmse_without_duplicates: float | None
    without_policy: Scores | None
    """With a policy, the scores of the same options without it, on the same folds."""
    confusion: Array | None
    """A row for each actual class and a column for each predicted one, as in `classes`."""
    precision: ByClass
    """None for a class that was never predicted."""
    recall: ByClass
    """None for a class that no row has."""
    f1: ByClass
    class_auc: ByClass
    deciles: tuple[Decile, ...]
    thresholds: tuple[Cutoff, ...]
    by: str | None
    subgroups: tuple[Subgroup, ...]
    curves: tuple[ClassCurves, ...] = field(metadata={"json": False})
    """Of the positive class or, if there is none, of each class that has an AUC."""
    actual: Array = field(metadata={"json": False})
    """The label of each row of the input; None, or NaN in regression, if it was excluded."""
    predictions: Array = field(metadata={"json": False})
    """The prediction for each row of the input; None, or NaN in regression, if not scored."""
    folds: Array = field(metadata={"json": False})
    """The number, from 1, of the fold that held out each row; 0 for a row that was not scored."""
    _weights: Array | None = field(metadata={"json": False})
    _outputs: RowOutputs = field(metadata={"json": False})
    _reports: frozendict[str, str] = field(metadata={"json": False})
    _paragraphs: frozendict[str, Paragraph] = field(metadata={"json": False})

    @cached_property
    def probabilities(self) -> Array | None:
        """A row for each row of the input and a column for each class; NaN if it was not scored.

        The values are rounded to 12 decimals, and the metrics are computed from these values.
        """
        if self.task == "regression":
            return None
        probabilities: Array = self._outputs.distributions[self._outputs.indices]
        return probabilities

    def plot(self) -> Chart:
        """Draw ROC, calibration and lift; or predictions and residuals. It requires matplotlib."""
        return draw_figure(self._create_plots())

    def _create_plots(self, *, aggregates_only: bool = False) -> PlotSet:
        scored_rows = format_scored_rows(self.method, self.rows)
        if self.task == "regression":
            is_scored = self.folds > 0
            actual, predicted = self.actual[is_scored], self.predictions[is_scored]
            weights = None if self._weights is None else self._weights[is_scored]
            subtitle = f"{scored_rows}: {self._reports['errors']}"
            return create_regression_plots(
                self.target, subtitle, actual, predicted, weights, aggregates_only=aggregates_only
            )
        if not self.curves:
            raise DataError(
                "there is no ROC, calibration or lift to plot: the scored rows must include both "
                "the positive class and another class"
            )
        return create_classifier_plots(self.target, scored_rows, self.labels, self.curves)

    def to_json(self) -> str:
        """Return all but the curves and the fields for each row. Metrics by class are lists."""
        names = (item.name for item in fields(self) if item.metadata.get("json", True))
        lines = (f'  "{name}": {_format_json(getattr(self, name))}' for name in names)
        return "{\n" + ",\n".join(lines) + "\n}"

    def __str__(self) -> str:
        return self._reports["text"]

    def __repr__(self) -> str:
        scores = self._reports["errors"] if self.task == "regression" else f"{self.accuracy:.1%}"
        trees = "" if self.trees is None else f"{self.trees:g} trees and "
        summary = f"{scores} by {self.method}, with {trees}{self.size:g} {self.unit}"
        return f"<pydt.Evaluation of {self.target}: {summary}>"

    def _repr_html_(self) -> str:
        return self._reports["html"]


def _format_json(value: Any) -> str:
    """Return `value` on one line or, if it is a table, with a line for each record."""
    match value:
        case frozendict():
            value = list(value.values())
        case Scores():
            value = asdict(value)
        case np.ndarray():
            value = value.tolist()
        case (first, *_) if is_dataclass(first):
            records = (f"    {_format_json(asdict(record))}" for record in value)
            return "[\n" + ",\n".join(records) + "\n  ]"
    # JSON has no infinity, so the round trip turns that value of a subgroup into text.
    value = json.loads(json.dumps(value, default=str), parse_constant=str)
    return json.dumps(value, ensure_ascii=False)
