"""What every picture of a model has, whether it is a diagram or panels of bars."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

FULL_FRACTION = 1 - 1e-9  # fractions that should sum to 1 may fall short by a rounding error
_MAX_LISTED_IDS = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Drawing:
    """The headings of a picture. pl/text/diagram_summary.pl supplies them."""

    title: str
    size_text: str
    summary_text: str
    classes: Sequence[str]  # empty for regression
    legend: Sequence[str]  # the sentences of the printed model's legend
    prediction_text: str  # empty unless a row is highlighted

    def format_summary(self) -> str:
        """Return the default subtitle."""
        return self.summary_text


def format_prediction(
    label: str, probability: float | None, cells: Mapping[str, str], names: Iterable[str]
) -> str:
    """Format a row's prediction, with the text in `cells` of `names`, or else of all."""
    texts = [cells[name] for name in dict.fromkeys(names) if name in cells] or cells.values()
    prediction = f"This row: {label}"
    if probability is not None:
        prediction += f" ({format_percent(probability)})"
    return f"{prediction}, given {', '.join(texts)}" if texts else prediction


def format_percent(fraction: float) -> str:
    """Format `fraction` as an integer percentage, which is 0% or 100% only if that is exact."""
    if 0 < fraction < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= fraction < FULL_FRACTION else f"{round_half_up(100 * fraction)}%"


def format_row_count(weight: float, noun: str) -> str:
    """Format `weight`, which missing values and row weights make fractional, as an integer."""
    if not (row_count := round_half_up(weight)):
        return f"under 1 {noun}" if weight else f"no {noun}s"
    return f"1 {noun}" if row_count == 1 else f"{row_count:,} {noun}s"


def format_leaf_ids(leaf_ids: Sequence[int]) -> str:
    """Return a text such as "#5", "#5, #7" or, for ten leaves, "#5, #7 +8"."""
    omitted_count = len(leaf_ids) - _MAX_LISTED_IDS
    listed = ", ".join(f"#{leaf_id}" for leaf_id in leaf_ids[:_MAX_LISTED_IDS])
    return f"{listed} +{omitted_count}" if omitted_count > 0 else listed


def round_half_up(number: float) -> int:
    return int(number + 0.5)
