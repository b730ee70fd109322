"""The ROC, calibration and lift charts of a classifier's evaluation."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

lazy import numpy as np
lazy from matplotlib.axes import Axes

from pydt.plotting.figure import BASELINE_STYLE, LegendEntry, PlotSet
from pydt.plotting.palette import get_color
from pydt.typing import Array

_MAX_CLASSES = 7  # as many as the palette has colors that are safe for color-blind readers
_GRID_SIZE = 1000  # a curve keeps one point in each step of 1 / _GRID_SIZE along its length
_MIN_LIFT_FRACTION = 0.01  # the lift of a smaller fraction of the rows is mostly noise
_MIN_MARKER_AREA, _MARKER_AREA_RANGE = 8, 300
_AXIS_MARGIN, _HEADROOM = 0.02, 1.15


class ScoreBin(Protocol):
    @property
    def share(self) -> float: ...
    @property
    def predicted_rate(self) -> float: ...
    @property
    def actual_rate(self) -> float: ...


class Curves(Protocol):
    """What is drawn of one class's `ClassCurves`."""

    @property
    def label(self) -> str: ...
    @property
    def rate(self) -> float: ...
    @property
    def auc(self) -> float: ...
    @property
    def false_positive_rate(self) -> Array: ...
    @property
    def true_positive_rate(self) -> Array: ...
    @property
    def selected(self) -> Array: ...
    @property
    def deciles(self) -> Sequence[ScoreBin]: ...


type _Series = Sequence[tuple[Curves, str]]  # each with its color


def create_classifier_plots(
    target: str, subtitle: str, labels: Sequence[str], curves: Sequence[Curves]
) -> PlotSet:
    """Plot the `curves` of the positive class, or of the most frequent of all `labels`."""
    frequent = sorted(curves, key=lambda item: -item.rate)[:_MAX_CLASSES]
    # A class has the same color as in a diagram, unless that could be an unsafe one.
    colored_labels = labels if len(labels) <= _MAX_CLASSES else [item.label for item in frequent]
    series = [(item, get_color(colored_labels.index(item.label))) for item in frequent]
    if len(curves) > 1:
        subtitle += "; each class versus the rest"
    if len(curves) > len(series):
        subtitle += f", for the {len(series)} most frequent of {len(curves):,} classes"
    legend = [LegendEntry(color, item.label, _format_scores(item)) for item, color in series]
    plots = [partial(plot, series=series) for plot in (_plot_roc, _plot_calibration, _plot_lift)]
    return PlotSet(target, subtitle, legend, plots, "ROC, calibration and lift")


def _format_scores(curves: Curves) -> str:
    return f" ({100 * curves.rate:.3g}% of rows): AUC {curves.auc:.3f}"


def _plot_roc(axes: Axes, series: _Series) -> None:
    for curves, color in series:
        x, y = curves.false_positive_rate, curves.true_positive_rate
        indices = _select_points(x + y)
        axes.plot(x[indices], y[indices], color=color)
    _plot_baseline(axes, (0, 1), "random ranking", "lower right")
    axes.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
    _set_percent_axes(axes, 1)


def _select_points(distances: Array) -> Array:
    """Return the indices of the points on either side of each step in the ascending `distances`."""
    steps = np.flatnonzero(np.diff(np.floor(distances * _GRID_SIZE)))
    return np.unique([0, *steps, *(steps + 1), len(distances) - 1])


def _plot_calibration(axes: Axes, series: _Series) -> None:
    limit = 0.0
    for curves, color in series:
        bins = [(item.predicted_rate, item.actual_rate, item.share) for item in curves.deciles]
        predicted, actual, shares = np.transpose(bins)
        areas = _MIN_MARKER_AREA + _MARKER_AREA_RANGE * shares / len(series) ** 0.5
        axes.plot(predicted, actual, color=color, linewidth=1.25)
        axes.scatter(predicted, actual, areas, color=color, linewidths=0, clip_on=False, zorder=3)
        limit = max(limit, predicted.max(), actual.max())
    _plot_baseline(axes, (0, 1), "perfect calibration", "upper left")
    axes.set(title="Calibration", xlabel="Mean predicted probability, by decile")
    axes.set(ylabel="Actual rate")
    _set_percent_axes(axes, min(1, _HEADROOM * limit))  # a rare class would fill only a corner


def _plot_lift(axes: Axes, series: _Series) -> None:
    # Within a group of tied scores the gain is linear, so the lift is not, and is sampled.
    fractions = np.linspace(_MIN_LIFT_FRACTION, 1, _GRID_SIZE)
    for curves, color in series:
        gains = np.interp(fractions, curves.selected, curves.true_positive_rate)
        axes.plot(fractions, gains / fractions, color=color)
    _plot_baseline(axes, (1, 1), "random ranking", "upper right")
    axes.set(title="Lift", xlabel="Rows selected, highest probability first")
    axes.set(ylabel="Cumulative lift", ylim=(0, _HEADROOM * axes.dataLim.ymax))
    axes.set(xlim=(-_AXIS_MARGIN, 1 + _AXIS_MARGIN))
    axes.xaxis.set_major_formatter(_format_tick)


def _plot_baseline(axes: Axes, heights: tuple[float, float], label: str, location: Any) -> None:
    axes.plot((0, 1), heights, label=label, zorder=1.8, **BASELINE_STYLE)
    axes.legend(loc=location)


def _set_percent_axes(axes: Axes, limit: float) -> None:
    limits = -_AXIS_MARGIN * limit, (1 + _AXIS_MARGIN) * limit
    axes.set(xlim=limits, ylim=limits)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_format_tick)


def _format_tick(fraction: float, _index: float) -> str:
    return f"{100 * fraction:g}%"
