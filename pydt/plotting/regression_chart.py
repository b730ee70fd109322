"""The charts of a regression model's evaluation: actual against predicted values, and residuals."""

from functools import partial
from typing import Any, NamedTuple

lazy import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import LinearSegmentedColormap

from pydt.plotting.figure import BASELINE_STYLE, PlotSet
from pydt.plotting.palette import get_color
from pydt.typing import Array

_MAX_POINTS = 2000  # more rows are drawn as a density, so that the SVG's size is bounded
_HEXAGON_COLUMN_RANGE, _BIN_COUNT, _MAX_TICK_STEPS = (16, 36), 40, 4
_MARKER_AREA, _MARKER_ALPHA, _MIN_DENSITY_ALPHA = 14, 0.45, 0.15
_TAIL_FRACTION = 0.01  # of the values at each end, which may be outliers
_OUTLIER_DISTANCE = 2  # from the other values, as a multiple of their range
_AXIS_MARGIN = 0.04

type _Limits = tuple[float, float]


class _Points(NamedTuple):
    """The rows that are drawn, and the limits of the axes, which contain them."""

    actual: Array
    predicted: Array
    weights: Array | None
    value_limits: _Limits
    residual_limits: _Limits
    is_density: bool = False

    @property
    def residuals(self) -> Array:
        return np.subtract(self.actual, self.predicted)


def create_regression_plots(
    target: str,
    subtitle: str,
    actual: Array,
    predicted: Array,
    weights: Array | None,
    *,
    aggregates_only: bool,
) -> PlotSet:
    """Plot the scored rows. With `aggregates_only`, even a few rows are drawn as a density."""
    points, notes = _exclude_outliers(actual, predicted, weights), [subtitle]
    if aggregates_only or len(points.actual) > _MAX_POINTS:
        points = points._replace(is_density=True)
        quantity = "row count" if weights is None else "weight"
        notes.append(f"a hexagon's opacity is its {quantity}, on a log scale")
    elif weights is not None:
        notes.append("a point's area is its weight")
    if outlier_count := len(actual) - len(points.actual):
        outliers = "1 outlier is" if outlier_count == 1 else f"{outlier_count:,} outliers are"
        notes.append(f"{outliers} scored but not drawn")
    plots = [partial(plot, points=points) for plot in (_plot_fit, _plot_residuals, _plot_histogram)]
    return PlotSet(target, "; ".join(notes), [], plots, "predictions and residuals")


def _exclude_outliers(actual: Array, predicted: Array, weights: Array | None) -> _Points:
    """Omit the rows whose values would compress all others into a corner of the axes."""
    values = np.stack([actual, predicted])
    low = np.quantile(values, _TAIL_FRACTION, axis=1, method="higher").min()
    high = np.quantile(values, 1 - _TAIL_FRACTION, axis=1, method="lower").max()
    distance = _OUTLIER_DISTANCE * (high - low) or np.inf
    is_drawn = ((low - distance <= values) & (values <= high + distance)).all(axis=0)
    actual, predicted = values = values[:, is_drawn]
    limits = _compute_limits(values), _compute_limits(np.append(actual - predicted, 0))
    return _Points(actual, predicted, None if weights is None else weights[is_drawn], *limits)


def _compute_limits(values: Array) -> _Limits:
    low, high = float(values.min()), float(values.max())
    margin = _AXIS_MARGIN * (high - low or abs(high) or 1)
    return low - margin, high + margin


def _plot_fit(axes: Axes, points: _Points) -> None:
    limits = points.value_limits
    _plot_points(axes, points, points.actual, limits, limits)
    axes.plot(limits, limits, label="perfect prediction", **BASELINE_STYLE)
    axes.legend(loc="lower right")
    axes.set(title="Actual against predicted", xlabel="Predicted", ylabel="Actual")


def _plot_residuals(axes: Axes, points: _Points) -> None:
    x_limits = _compute_limits(points.predicted)
    _plot_points(axes, points, points.residuals, x_limits, points.residual_limits)
    axes.axhline(0, **BASELINE_STYLE)
    axes.set(title="Residuals", xlabel="Predicted", ylabel="Actual \N{MINUS SIGN} predicted")


def _plot_histogram(axes: Axes, points: _Points) -> None:
    limits, weights = points.residual_limits, points.weights
    counts, edges = np.histogram(points.residuals, _BIN_COUNT, limits, weights=weights)
    axes.stairs(counts, edges, fill=True, color=get_color(0))
    axes.axvline(0, **BASELINE_STYLE)
    axes.set(title="Distribution of residuals", xlabel="Actual \N{MINUS SIGN} predicted")
    axes.set(ylabel="Rows" if weights is None else "Weighted rows", xlim=limits)
    axes.locator_params("x", nbins=_MAX_TICK_STEPS)
    axes.locator_params("y", integer=True)


def _plot_points(
    axes: Axes, points: _Points, y: Array, x_limits: _Limits, y_limits: _Limits
) -> None:
    """Plot `y` against the predicted values."""
    x, weights, color = points.predicted, points.weights, get_color(0)
    if not points.is_density:
        areas = _MARKER_AREA * (1 if weights is None else weights / weights.mean())
        axes.scatter(x, y, areas, color=color, alpha=_MARKER_ALPHA, linewidths=0)
    else:
        # Opacity, unlike lightness, has the same meaning on the light and the dark background.
        colors = LinearSegmentedColormap.from_list("", [(color, _MIN_DENSITY_ALPHA), (color, 1)])
        style: dict[str, Any] = {"cmap": colors, "bins": "log", "mincnt": 1, "linewidths": 0}
        column_count = int(np.clip(len(x) ** 0.5, *_HEXAGON_COLUMN_RANGE))
        style |= {"gridsize": column_count, "extent": (*x_limits, *y_limits)}
        axes.hexbin(x, y, weights, reduce_C_function=np.sum, **style)
    axes.set(xlim=x_limits, ylim=y_limits)
    axes.locator_params("x", nbins=_MAX_TICK_STEPS)
