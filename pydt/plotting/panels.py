"""The contents of an ensemble's picture: the tables of bars of pl/text/diagram_panels.pl.

A scorecard has a panel for its base and one for each feature. Any other ensemble has one panel, of
the feature importances.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydt.plotting.drawing import Drawing

_MAX_FEATURES, _MAX_CLASSES = 20, 6  # in a folded picture


class Series(NamedTuple):
    """A column of bars in every panel. All series of one kind have the same scale."""

    title: str
    kind: Literal["points", "rows", "outcome", "importance"]  # an outcome has text but no bar
    negative_class: int  # the index of the class whose color a negative bar has, or -1
    positive_class: int


class BarRow(NamedTuple):
    label: str
    full_label: str  # with no list of values abbreviated
    kind: Literal["bin", "missing_bin", "base", "feature"]
    values: Sequence[float]  # one for each series
    texts: Sequence[str]
    is_highlighted: bool
    tree_number: int = 0  # with `leaf_id`, from 1 for a bin, and 0 for any other row
    leaf_id: int = 0


class Panel(NamedTuple):
    title: str
    note: str
    rows: Sequence[BarRow]


@dataclass(frozen=True, slots=True, kw_only=True)
class PanelSet(Drawing):
    series: Sequence[Series]
    panels: Sequence[Panel]  # in descending order of importance

    @property
    def rows(self) -> list[BarRow]:
        return [row for panel in self.panels for row in panel.rows]

    @property
    def feature_names(self) -> list[str]:
        """The names in descending order of importance."""
        titles = [panel.title for panel in self.panels[1:]]
        return titles or [row.label for row in self.rows]


def fold_panels(panel_set: PanelSet) -> PanelSet:
    """Limit the numbers of features and classes, and say in the legend what is omitted."""
    return _limit_features(_limit_classes(panel_set))


def _limit_features(panel_set: PanelSet) -> PanelSet:
    if not panel_set.panels:
        return panel_set
    first, *tables = panel_set.panels
    if (count := len(tables or first.rows)) <= _MAX_FEATURES:
        return panel_set
    panels = [first._replace(rows=first.rows[:_MAX_FEATURES]), *tables[:_MAX_FEATURES]]
    note = f"The {_MAX_FEATURES} most important of {count:,} features are drawn."
    return replace(panel_set, panels=panels, legend=[note, *panel_set.legend])


def _limit_classes(panel_set: PanelSet) -> PanelSet:
    rows, series = panel_set.rows, panel_set.series
    points = [index for index, item in enumerate(series) if item.kind == "points"]
    if len(points) <= _MAX_CLASSES:
        return panel_set
    points.sort(key=lambda index: -max(abs(row.values[index]) for row in rows))
    indices = sorted(set(range(len(series))).difference(points[_MAX_CLASSES:]))

    def select_cells(row: BarRow) -> BarRow:
        values, texts = [row.values[i] for i in indices], [row.texts[i] for i in indices]
        return row._replace(values=values, texts=texts)

    return replace(
        panel_set,
        series=[series[index] for index in indices],
        panels=[p._replace(rows=list(map(select_cells, p.rows))) for p in panel_set.panels],
        legend=[
            f"The {_MAX_CLASSES} of {len(points):,} classes with the largest points are drawn.",
            *panel_set.legend,
        ],
    )
