"""The result of hyperparameter tuning with `auto=True`."""

from dataclasses import dataclass, field
from typing import Any

lazy from pydt.plotting.chart import Chart
lazy from pydt.plotting.tuning import draw_tuning_chart


@dataclass(frozen=True, slots=True)
class TuningCandidate:
    """A tree that `auto=True` scored. Add its `options` to those of `learn` to reproduce it."""

    size: int
    metric: str
    score: float
    """By inner cross-validation. The best such score is optimistic; that of `evaluate` is not."""
    options: frozendict[str, Any]

    @property
    def accuracy(self) -> float | None:
        """The score if the metric is accuracy, otherwise None."""
        return self.score if self.metric == "accuracy" else None


@dataclass(frozen=True, slots=True)
class Tuning:
    """The size and score of each candidate tree. Print it for a table."""

    chosen: TuningCandidate
    tried: tuple[TuningCandidate, ...]
    """The smallest first."""
    _text: str = field(repr=False)
    _html: str = field(repr=False)

    @property
    def metric(self) -> str:
        """What was optimised: "accuracy", "auc", "log_loss", "cost", "rmse" or "mae"."""
        return self.chosen.metric

    def plot(self) -> Chart:
        return draw_tuning_chart(self.tried, self.chosen, self.metric)

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self.plot().svg + self._html
