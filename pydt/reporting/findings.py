"""The summary of a report: a finding on each topic, and what the report omits."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydt.data.messages import format_count
from pydt.reporting.contents import Contents
from pydt.results.evaluation import Evaluation
from pydt.results.reasoning import PolicyCheck
from pydt.results.segments import DriftRate, DriftStatus

type Level = Literal["good", "neutral", "warning", "failure"]  # a class of report.css

_DRIFT_BADGES: dict[DriftStatus, tuple[Level, str]] = {
    "stable": ("good", "Stable"),
    "inconclusive": ("neutral", "Inconclusive"),
    "moderate": ("warning", "Moderate drift"),
    "major": ("failure", "Major drift"),
}
_MIN_TEST_ROW_COUNT = 30
_COMPARISON_TEXTS = {"better": "better than", "similar": "close to", "worse": "worse than"}


class Finding(NamedTuple):
    level: Level
    label: str
    text: str


def assess_topics(contents: Contents) -> dict[str, Finding]:
    """Return the finding on each topic, by the id of its section."""
    return {
        "performance": _assess_performance(contents.evaluation),
        "policy": _assess_policy(contents.check),
        "drift": _assess_drift(contents),
    }


def _assess_performance(evaluation: Evaluation | None) -> Finding:
    if evaluation is None:
        return Finding("neutral", "Not measured", "The data has no values of the target.")
    if evaluation.method == "training":
        return Finding(
            "warning",
            "Training data",
            "These rows seem to be the training set, so the figures are optimistic. Use data "
            "that the model was not learned from.",
        )
    if evaluation.rows < _MIN_TEST_ROW_COUNT:
        count = format_count(evaluation.rows, "test row")
        text = f"The data has {count}, and a comparison needs at least {_MIN_TEST_ROW_COUNT}."
        return Finding("neutral", "Inconclusive", text)
    names: dict[str, list[str]] = {comparison: [] for comparison in _COMPARISON_TEXTS}
    if grid := evaluation._paragraphs["headline"].grid:
        for name, *_, comparison in grid.rows:
            names[comparison].append(name)
    parts = [
        f"{_COMPARISON_TEXTS[key]} the baseline in {_join_names(names[key])}"
        for key in names
        if names[key]
    ]
    text = f"On {format_count(evaluation.rows, 'test row')}, the model is {'; '.join(parts)}."
    if not names["better"]:
        return Finding("failure", "Weak", text)
    if len(parts) > 1:
        return Finding("warning", "Mixed", text)
    return Finding("good", "Beats the baseline", text)


def _assess_policy(check: PolicyCheck | None) -> Finding:
    if check is None:
        return Finding("neutral", "Not checked", "No policy was given, and the model has none.")
    counts = Counter(verdict.status for verdict in check.verdicts)
    text = f"{counts['holds']} of {format_count(len(check.verdicts), 'statement')} proved"
    if check.holds:
        is_limited = any(verdict.notes for verdict in check.verdicts)
        scope = "within the limits that the verdicts note" if is_limited else "for every input"
        return Finding("good", "Proved", f"{text}, {scope}.")
    failures = [f"{counts[key]} {key}" for key in ("violated", "undecided") if counts[key]]
    label = "VIOLATED" if counts["violated"] else "UNDECIDED"
    return Finding("failure", label, f"{text}; {' and '.join(failures)}.")


def _assess_drift(contents: Contents) -> Finding:
    drift, evaluation = contents.drift, contents.evaluation
    if evaluation and evaluation.method == "training" and not contents.data.unlabelled_count:
        return Finding("neutral", "Not applicable", "The data seems to be the training set.")
    verdict = " ".join(drift._paragraphs[0].lines)
    if drift.status in ("stable", "inconclusive") and any(map(_exceeds_margin, drift.rates)):
        return Finding("warning", "Miscalibrated", verdict)
    return Finding(*_DRIFT_BADGES[drift.status], verdict)


def _exceeds_margin(rate: DriftRate) -> bool:
    if rate.actual is None or rate.margin is None:
        return False
    return abs(rate.actual - rate.predicted) > rate.margin


def iter_caveats(contents: Contents) -> Iterator[str]:
    """Yield a sentence for each part of a report or of the data that is omitted."""
    data, evaluation = contents.data, contents.evaluation
    if evaluation is None:
        yield (
            f"The data has no values of {contents.target}, so the metrics, the plots and all "
            "actual rates are left out. If the column has another name, give it as the target."
        )
    elif data.unlabelled_count:
        yield (
            f"Rows without a value of {contents.target} are left out of the metrics, the plots "
            f"and the rates: {data.unlabelled_count:,} of {data.row_count:,}."
        )
    if evaluation is not None and evaluation.task == "classification" and not evaluation.curves:
        yield "The plots are left out: they need rows of both the positive class and another."
    if evaluation and (count := len(evaluation.classes) - len(contents.drawing.classes)):
        yield f"Rows of a class that training never saw count as errors. Such classes: {count:,}."
    if data.unseen_counts:
        counts = [f"{name} ({format_count(n, 'row')})" for name, n in data.unseen_counts.items()]
        yield f"Categories that training never saw count as missing, in {_join_names(counts)}."


def _join_names(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
