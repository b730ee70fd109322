"""A row of Matplotlib plots below a header, as one `Chart`; or each plot as its own SVG.

Matplotlib draws the axes and curves. All text that comes from the data is in the header, which
header.py draws, so Matplotlib never parses it as mathtext or looks for its glyphs.
"""

import io
import re
import threading
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

lazy import matplotlib.style
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from pydt.errors import OptionError
from pydt.plotting import header
from pydt.plotting.chart import Chart
from pydt.plotting.header import MARGIN
from pydt.plotting.markup import Markup, create_svg_document

_WIDTH, _HEIGHT, _HEADER_GAP = 1000, 350, 8  # of all the plots together, in pixels
_SINGLE_WIDTH, _SINGLE_HEIGHT = 320, 300
_POINTS_PER_INCH = 72  # Matplotlib's SVG has one user unit for each point
_GRAY = "#7d8792"  # legible on the light and the dark background
BASELINE_STYLE: dict[str, Any] = {"linestyle": "--", "color": _GRAY, "linewidth": 1.25}
_METHOD_TEXTS = {"cross_validation": "cross-validated rows", "training": "training rows"}
# Text stays black, for which Matplotlib writes no color, so that diagram.css sets it.
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pydt",  # or the identifiers in the SVG are random
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 12,
    "axes.titlesize": 14,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": _GRAY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.formatter.limits": (-5, 7),  # the powers of ten between which a tick has no exponent
    "axes.axisbelow": True,
    "grid.color": _GRAY,
    "grid.alpha": 0.2,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "figure.constrained_layout.wspace": 0.05,
}
_STYLE_LOCK = threading.Lock()  # a style context sets and restores process-wide parameters
_ID_PREFIX = re.compile(r' id="|url\(#|href="#')  # before an identifier or a reference to one

type Plot = Callable[[Axes], None]


class LegendEntry(NamedTuple):
    color: str
    label: str
    suffix: str


class PlotSet(NamedTuple):
    """Plots that share a header. Nothing is drawn until they are rendered."""

    title: str
    subtitle: str
    legend: Sequence[LegendEntry]
    plots: Sequence[Plot]
    contents: str  # names the plots in the accessible description


def require_matplotlib(operation: str = "plotting an evaluation") -> None:
    """Raise an `OptionError` unless Matplotlib is installed, without importing it."""
    if find_spec("matplotlib") is None:
        raise OptionError(
            f"{operation} requires matplotlib: install it with `pip install matplotlib`, "
            'or run `pip install ".[plot]"` in a clone of pydt'
        )


def format_scored_rows(method: str, row_count: int) -> str:
    return f"{row_count:,} {_METHOD_TEXTS.get(method, 'test rows')}"


def draw_figure(plot_set: PlotSet) -> Chart:
    """Draw the plots side by side, below their header."""
    require_matplotlib()
    title, subtitle, legend, plots, contents = plot_set
    paragraphs = (header.TITLE_FONT, title), (header.SUBTITLE_FONT, subtitle)
    entries = [header.draw_legend_entry(t'fill="{e.color}"', e.label, e.suffix) for e in legend]
    heading = header.draw_header(paragraphs, entries, _WIDTH)
    top = MARGIN + heading.height + _HEADER_GAP
    body = (
        t"{heading.translate_to(MARGIN, MARGIN)}\n"
        t'<g transform="translate({MARGIN} {top})">{_render_plots(plots, _WIDTH, _HEIGHT)}</g>'
    )
    description, height = f"{title}: {contents} on {subtitle}", round(top + _HEIGHT + MARGIN / 2)
    return Chart(str(create_svg_document(_WIDTH + 2 * MARGIN, height, description, body)))


def render_separate_plots(plot_set: PlotSet) -> list[Markup]:
    """Return an <svg> element for each plot, with identifiers that are distinct in one page."""
    elements = (_render_plots([plot], _SINGLE_WIDTH, _SINGLE_HEIGHT) for plot in plot_set.plots)
    return [Markup(_ID_PREFIX.sub(rf"\g<0>plot{i}-", svg)) for i, svg in enumerate(elements)]


def _render_plots(plots: Sequence[Plot], width: int, height: int) -> Markup:
    """Return an <svg> element. A `Figure` made without pyplot needs no backend or registration."""
    size, stream = (width / _POINTS_PER_INCH, height / _POINTS_PER_INCH), io.StringIO()
    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]):
        figure = Figure(size, layout="constrained")
        for plot, axes in zip(plots, figure.subplots(1, len(plots), squeeze=False)[0], strict=True):
            plot(axes)
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(stream, format="svg", transparent=True, metadata=metadata)
    svg = stream.getvalue()
    return Markup(svg[svg.index("<svg") :].replace('pt"', '"', 2))  # its size, from pt to pixels
