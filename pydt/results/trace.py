"""The statistics of each decision of the learner. docs/api.md defines the fields."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal
lazy import json

from pydt.typing import Value

type Counts = Mapping[Value, float]
type Path = tuple[str, ...]
type StopReason = Literal[
    "pure",
    "no_gain",
    "no_candidate",
    "min_leaf",
    "min_split",
    "max_depth",
    "max_leaves",
    "weak_splits",
]


@dataclass(frozen=True, slots=True)
class Branch:
    """Only `weight` includes the fractions of rows that a missing value divides among branches."""

    outcome: str
    counts: Counts
    entropy: float
    impurity: float
    weight: float
    takes_missing: bool
    gain_with_missing: float | None


@dataclass(frozen=True, slots=True)
class Candidate:
    """A split on one column. `gain` is in the criterion's unit, and net of `penalty`."""

    attribute: str
    threshold: Value | None
    branches: tuple[Branch, ...]
    unknown: Counts
    conditional_entropy: float
    conditional_impurity: float
    penalty: float
    gain: float
    split_information: float
    ratio: float | None
    averaged: bool
    verdict: Literal["best", "forced", "lower", "tie", "below_average", "penalty", "no_gain"]


@dataclass(frozen=True, slots=True)
class LeafCost:
    """`estimate` is `cost` + `error_cost` * (`estimated_errors` - `errors`)."""

    label: Value
    errors: float
    estimated_errors: float
    cost: float
    error_cost: float
    estimate: float


@dataclass(frozen=True, slots=True)
class Node:
    """A node before pruning. `reason` is why it was split, or was not."""

    path: Path
    counts: Counts
    entropy: float
    impurity: float
    label: Value
    candidates: tuple[Candidate, ...]
    average_gain: float | None
    unusable: tuple[str, ...]
    leaf_cost: LeafCost | None
    reason: Literal["split", "forced"] | StopReason

    @property
    def winner(self) -> Candidate | None:
        """The node's split. None at a leaf."""
        verdict = {"split": "best", "forced": "forced"}.get(self.reason)
        return next((c for c in self.candidates if c.verdict == verdict), None)


@dataclass(frozen=True, slots=True)
class Expansion:
    """A leaf in best-first growth. `step` is its turn, from 1, or None if that never came."""

    path: Path
    step: int | None
    fraction: float
    gain: float
    decrease: float


@dataclass(frozen=True, slots=True)
class Collapse:
    """A subtree that became a leaf, since it made no fewer training errors."""

    path: Path
    as_leaf: float
    as_tree: float


@dataclass(frozen=True, slots=True)
class Pruning:
    """The estimated errors of a subtree as a leaf, as its largest branch, and unchanged."""

    path: Path
    attribute: str
    as_leaf: float
    as_branch: float | None
    as_tree: float
    choice: Literal["leaf", "raise", "keep"]
    raised: str | None


@dataclass(frozen=True, slots=True)
class ComplexityPruning:
    """A subtree, which is kept if `as_leaf` exceeds `as_tree` plus `penalty`."""

    path: Path
    attribute: str
    leaf_count: int
    as_leaf: float
    as_tree: float
    penalty: float
    choice: Literal["leaf", "keep"]


def format_json(records: Mapping[str, Iterable[Any]], omitted_count: int) -> str:
    """Return a JSON object with a list for each part of a trace in `records`."""
    parts = {
        part: [asdict(record, dict_factory=_make_json_object) for record in records[part]]
        for part in records
    }
    document = parts | {"omitted": omitted_count}
    return json.dumps(document, indent=1, ensure_ascii=False, default=str) + "\n"


def _make_json_object(fields: list[tuple[str, object]]) -> dict[str, object]:
    """JSON has only string keys, and no infinity."""

    def convert_value(value: object) -> object:
        if isinstance(value, Mapping):
            return {str(key): weight for key, weight in value.items()}
        return str(value) if isinstance(value, float) and math.isinf(value) else value

    return {name: convert_value(value) for name, value in fields}
