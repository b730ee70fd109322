"""The chart of `auto=True`: score against size, with a line for each configuration.

It is part of a `Tuning`'s display in a notebook, so it does not depend on the extra `plot`.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import Literal, NamedTuple, Protocol

from pydt.plotting import header
from pydt.plotting.chart import Chart
from pydt.plotting.header import MARGIN, NOTE_FONT
from pydt.plotting.markup import Markup, create_svg_document, to_markup
from pydt.plotting.palette import get_color

_WIDTH, _HEADER_GAP, _FOOTER_HEIGHT = 680, 18, 56
_LEFT, _RIGHT, _PLOT_HEIGHT, _X_PADDING = 74, 652, 260, 14  # of the plot area
_MIN_Y_STEP, _MAX_Y_STEPS, _EPSILON = 0.001, 6, 1e-9
_SIGNIFICANT_DIGITS = 4
_MIN_FIXED, _MAX_FIXED = 1e-3, 1e7  # a magnitude outside this range is written with an exponent
_ALGORITHM_NAMES = {"c45": "C4.5", "cart": "CART", "id3": "ID3"}
_OPTION_LABELS = {
    ("criterion", "gini"): "Gini",
    ("criterion", "entropy"): "entropy",
    ("missing", "branch"): "missing branch",
    ("missing", "fractional"): "missing fractional",
    ("group_values", True): "grouped",
    ("wide_gaps", True): "wide gaps",
    ("prune", False): "unpruned",
    ("collapse", False): "not collapsed",
}


class Candidate(Protocol):
    """What is drawn of a `TuningCandidate`."""

    @property
    def size(self) -> int: ...
    @property
    def score(self) -> float: ...
    @property
    def options(self) -> Mapping[str, object]: ...


class _Metric(NamedTuple):
    name: str
    better: str
    unit: Literal["percent", "plain", "target"]  # in the target's, a score has any magnitude

    def format_score(self, score: float) -> str:
        if self.unit == "target":
            return _format_number(score)
        return f"{score:.1%}" if self.unit == "percent" else f"{score:.3f}"

    def format_tick(self, score: float, step: float) -> str:
        if self.unit == "target":
            return _format_number(score)
        scale, style = (100, "%") if self.unit == "percent" else (1, "f")
        return f"{score:.{max(0, math.ceil(-math.log10(scale * step) - _EPSILON))}{style}}"


_METRICS = {
    "accuracy": _Metric("accuracy", "higher", "percent"),
    "auc": _Metric("AUC", "higher", "plain"),
    "log_loss": _Metric("log loss", "lower", "plain"),
    "cost": _Metric("cost per row", "lower", "plain"),
    "rmse": _Metric("RMSE", "lower", "target"),
    "mae": _Metric("MAE", "lower", "target"),
}


class _Axes:
    """A logarithmic size axis and a linear score axis that cover `candidates`."""

    def __init__(self, candidates: Sequence[Candidate], style: _Metric) -> None:
        scores = [candidate.score for candidate in candidates]
        span, min_step = max(scores) - min(scores), _MIN_Y_STEP
        if style.unit == "target" and max(scores):
            min_step *= 10 ** math.floor(math.log10(max(scores)))
        self.step = step = next(s for s in _generate_ticks(min_step) if _MAX_Y_STEPS * s >= span)
        self.high = max(step, math.ceil(max(scores) / step - _EPSILON) * step)
        self.low = min(self.high - step, math.floor(min(scores) / step + _EPSILON) * step)
        self.max_size = max(2, *(candidate.size for candidate in candidates))

    def to_x(self, size: float) -> float:
        width = _RIGHT - _LEFT - 2 * _X_PADDING
        return _LEFT + _X_PADDING + width * math.log(size) / math.log(self.max_size)

    def to_y(self, score: float) -> float:
        return _PLOT_HEIGHT * (self.high - score) / (self.high - self.low)

    def to_point(self, candidate: Candidate) -> tuple[float, float]:
        return self.to_x(candidate.size), self.to_y(candidate.score)


def draw_tuning_chart(candidates: Sequence[Candidate], chosen: Candidate, metric: str) -> Chart:
    axes = _Axes(candidates, style := _METRICS[metric])
    # If algorithms were compared, a candidate that names none has the default.
    algorithm = "c45" if any("algorithm" in c.options for c in candidates) else ""
    series_by_name = defaultdict(list)
    for candidate in candidates:
        series_by_name[_format_configuration(candidate, algorithm)].append(candidate)
    lines: list[Markup] = []
    legend = []
    for index, (name, series) in enumerate(sorted(series_by_name.items())):
        line = _draw_series(axes, series, style, color := get_color(index))
        lines.insert(len(lines) if chosen in series else 0, line)  # the chosen line is on top
        legend.append(header.draw_legend_entry(t'fill="{color}"', name))
    title = f"Size against {style.name} ({style.better} is better)"
    choice = f"{_format_candidate(chosen, style)} ({_format_configuration(chosen, algorithm)})"
    summary = f"The ring is the choice by inner cross-validation: {choice}."
    paragraphs = (header.TITLE_FONT, title), (NOTE_FONT, summary)
    heading = header.draw_header(paragraphs, legend, _WIDTH - 2 * MARGIN)
    top, (x, y) = MARGIN + heading.height + _HEADER_GAP, axes.to_point(chosen)
    body = (
        t'{heading.translate_to(MARGIN, MARGIN)}\n<g transform="translate(0 {top})">'
        t"{list(_draw_grid(axes, style))}\n{lines}"
        t'<circle class="axis" cx="{x}" cy="{y}" r="9" stroke-width="2"/></g>'
    )
    height = round(top + _PLOT_HEIGHT + _FOOTER_HEIGHT)
    return Chart(str(create_svg_document(_WIDTH, height, f"{title}. {summary}", body)))


def _generate_ticks(unit: float) -> Iterator[float]:
    """Yield `unit` times 1, 2, 5, 10, 20, 50 and so on."""
    return (unit * digit * 10**power for power in count() for digit in (1, 2, 5))


def _draw_grid(axes: _Axes, style: _Metric) -> Iterator[Markup]:
    for index in range(round((axes.high - axes.low) / axes.step) + 1):
        score = axes.low + index * axes.step
        y, label = axes.to_y(score), style.format_tick(score, axes.step)
        yield to_markup(t'<path class="axis" opacity=".12" d="M{_LEFT} {y}H{_RIGHT}"/>')
        yield NOTE_FONT.draw_text(label, _LEFT - 8 - NOTE_FONT.measure_width(label), y - 8)
    for size in takewhile(lambda size: size <= axes.max_size, _generate_ticks(1)):
        x = axes.to_x(size)
        yield to_markup(t'<path class="axis" opacity=".12" d="M{x} 0V{_PLOT_HEIGHT + 4}"/>')
        yield NOTE_FONT.draw_text(f"{size:,}", x, _PLOT_HEIGHT + 7, centered=True)
    yield NOTE_FONT.draw_text("leaves", (_LEFT + _RIGHT) / 2, _PLOT_HEIGHT + 28, centered=True)


def _draw_series(
    axes: _Axes, candidates: Sequence[Candidate], style: _Metric, color: str
) -> Markup:
    points, markers = [], []
    for candidate in candidates:
        (x, y), title = axes.to_point(candidate), _format_candidate(candidate, style)
        points.append(to_markup(t"{x},{y} "))
        markers += [to_markup(t'<circle cx="{x}" cy="{y}" r="3.5"><title>{title}</title></circle>')]
    return to_markup(
        t'<g fill="{color}"><polyline points="{points}" fill="none" stroke="{color}" '
        t'stroke-width="1.5"/>{markers}</g>\n'
    )


def _format_configuration(candidate: Candidate, default_algorithm: str) -> str:
    """Return the legend text for the options of `candidate`, such as "CART, min leaf 2"."""
    options = candidate.options
    algorithm = str(options.get("algorithm", default_algorithm))
    labels = [_ALGORITHM_NAMES.get(algorithm, algorithm)] if algorithm else []
    labels += [f"min leaf {options['min_leaf']}"] if "min_leaf" in options else []
    labels += [text for (name, value), text in _OPTION_LABELS.items() if options.get(name) == value]
    return ", ".join(labels) or "as given"


def _format_candidate(candidate: Candidate, style: _Metric) -> str:
    size = "1 leaf" if candidate.size == 1 else f"{candidate.size:,} leaves"
    return f"{size}, {style.name} {style.format_score(candidate.score)}"


def _format_number(number: float) -> str:
    """Format `number` with at least `_SIGNIFICANT_DIGITS`, and with thousands separators."""
    if not _MIN_FIXED <= abs(number) < _MAX_FIXED:
        return f"{number:.{_SIGNIFICANT_DIGITS}g}"
    integer_digits = math.floor(math.log10(abs(number))) + 1
    return f"{number:,.{max(0, _SIGNIFICANT_DIGITS - integer_digits)}f}"
