"""What a policy costs: the record of learning under it, and the scores of learning without it."""

from dataclasses import dataclass
from typing import Literal

from pydt.results.reasoning import TextResult


@dataclass(frozen=True, slots=True)
class Scores:
    """The size and the metrics of a model. A metric that was not computed is None."""

    size: float
    """The number of leaves or rules; in cross-validation, its mean over the folds."""
    trees: float | None = None
    """In cross-validation, the mean number of trees of an ensemble."""
    accuracy: float | None = None
    auc: float | None = None
    log_loss: float | None = None
    brier: float | None = None
    cost: float | None = None
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None


@dataclass(frozen=True, slots=True)
class ProvedStatement:
    """A statement that was proved when the model was learned. Counts of rows are weighted."""

    statement: str
    contradicting: float
    """The training rows that contradict it, as docs/policies.md defines them."""
    rows: float
    """The training rows in its region; for `ignores` and `monotone`, all of them."""
    widened: tuple[str, ...]
    """The features along which `ignores` or `monotone` statements extended its region."""
    covers: Literal["region", "complete_inputs", "all_inputs"]
    """Whether that extended it to every input, or to every one without missing values."""


@dataclass(frozen=True, slots=True)
class Compliance(TextResult):
    """The value of `Model.compliance`. Its scores are on the training rows."""

    statements: tuple[ProvedStatement, ...]
    with_policy: Scores
    without_policy: Scores
    """Of the model that the same options give without the policy."""
