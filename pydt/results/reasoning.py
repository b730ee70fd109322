"""Explanations and proofs. Each prints as the command line does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydt.results.rules import Condition
from pydt.typing import NumberRange, Value

type DiffStatus = Literal["equivalent", "different", "undecided"]


@dataclass(frozen=True, slots=True)
class TextResult:
    """A result that Prolog has also formatted as text."""

    text: str = field(repr=False, kw_only=True)

    def __str__(self) -> str:
        return self.text.rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True, slots=True)
class Vote:
    """A leaf or a rule that contributes to a row's prediction."""

    share: float
    """The fraction of the row that reaches it: 1 unless a missing value causes a vote."""
    conditions: tuple[Condition, ...]
    label: Value
    weights: Mapping[Value, float]
    """The weight of its training rows, by class."""
    probabilities: Mapping[Value, float]
    """Its smoothed probabilities. The row's are their mean, weighted by `share`."""


@dataclass(frozen=True, slots=True)
class Reason(TextResult):
    """The result of `Model.why`."""

    label: Value
    """The row's predicted label, or a regression tree's number."""
    attributes: tuple[str, ...] | None
    """A minimal set of attributes that force the label.

    None if it depends on a missing value, except with `missing="branch"`, where that is a reason.
    In a regression tree they are those of the path, or None at a linear leaf. In a scorecard they
    are all that it has tables for, and there are no `votes`. Any other ensemble has only
    `shap_values`, and None here.
    """
    conditions: tuple[Condition, ...] | None
    """Conditions on those attributes: every input that satisfies them gets the label."""
    votes: tuple[Vote, ...]
    """The row's leaf or rule; in a vote, each leaf it reaches, largest `share` first."""
    blanks: tuple[str, ...]
    """The attributes that the model tested, and whose value is missing or unseen."""
    probabilities: Mapping[Value, float]
    """Empty for a regression tree, as are the weights and probabilities of its vote."""
    shap_values: Mapping[str, float]
    """Each tested attribute's SHAP value for the label, largest magnitude first, in an ensemble
    other than a scorecard. Empty for any other model.
    """


@dataclass(frozen=True, slots=True)
class Counterfactual(TextResult):
    """The result of `Model.counterfactual`. It is false if no change gives the target."""

    label: Value | NumberRange
    """The requested class, or a regression model's target range as it was given."""
    changes: Mapping[str, Value] | None
    """Each attribute to change, with its new value. None if that is proved impossible."""
    least: bool
    """Whether `changes` is proved minimal. If not, the search reached its step limit."""
    prediction: Value | None = None
    """The model's label or number for the changed row. None if there are no `changes`."""

    def __bool__(self) -> bool:
        return self.changes is not None


@dataclass(frozen=True, slots=True)
class Example:
    """A counterexample to a policy statement, verified by prediction."""

    row: Mapping[str, Value | None]
    """An input for `predict`. None is a missing value."""
    label: Value
    """The predicted class or number."""
    votes: tuple[Vote, ...]
    """The leaves or the rule that produce the label. It is empty for an ensemble."""
    probabilities: Mapping[Value, float]
    """The probability of each class. It is empty in regression."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The result for one statement of a policy."""

    statement: str
    status: Literal["holds", "violated", "undecided"]
    """It is undecided if the search reached the step limit."""
    examples: tuple[Example, ...]
    """For a violation, one input; for `ignores` and `monotone`, two that differ in one value."""
    notes: tuple[str, ...]
    """What the proof does not cover, or that only a non-integer violates the statement."""
    _finding_lines: tuple[str, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class PolicyCheck(TextResult):
    """The result of `Model.check`. It is true if the policy holds."""

    verdicts: tuple[Verdict, ...]

    @property
    def holds(self) -> bool:
        """Whether every statement is proved."""
        return all(verdict.status == "holds" for verdict in self.verdicts)

    @property
    def violations(self) -> tuple[Verdict, ...]:
        return tuple(verdict for verdict in self.verdicts if verdict.status == "violated")

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True, slots=True)
class DiffScores:
    """Both models of a diff, scored on the same rows."""

    metric: Literal["correct", "rmse"]
    """The number of correctly classified rows, or the root mean squared error."""
    rows: int
    """The number of rows that are scored: those that have a target value."""
    old: float
    new: float

    @property
    def better(self) -> Literal["old", "new"] | None:
        """The model with more correct rows or the smaller error. None for a tie."""
        if self.old == self.new:
            return None
        return "new" if (self.new > self.old) == (self.metric == "correct") else "old"


@dataclass(frozen=True, slots=True)
class Region:
    """Every input that satisfies `conditions` gets `old` from one model, `new` from the other."""

    conditions: tuple[Condition, ...]
    old: Value
    new: Value
    rows: int | None
    """The number of rows of the data in this region. None without data."""
    example: Mapping[str, Value | None]
    """One such input, verified against both models. None is a missing value."""
    change: float | None = None
    """`new` minus `old`, for regression trees."""
    scores: DiffScores | None = None
    """None unless some row of the data in this region has a target value."""


@dataclass(frozen=True, slots=True)
class Step:
    """A branch that an example takes in a relational model."""

    test: str
    bindings: tuple[Mapping[str, str], ...]
    """The solution that satisfied the test, as text; for a count, each solution."""


@dataclass(frozen=True, slots=True)
class DecisionPath(TextResult):
    """The result of `Model.path`."""

    label: Value
    steps: tuple[Step, ...]
    row: Mapping[str, Value | None] = field(repr=False)
    """The value of each tested feature. `model.plot(path.row)` highlights the path."""
