"""Segments and drift, as frozen objects."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, overload

from pydt.results.document import Paragraph
from pydt.results.rules import Condition
from pydt.typing import Value

type DriftStatus = Literal["stable", "moderate", "major", "inconclusive"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """The rows of one leaf or rule. A figure that is undefined for them is None."""

    tree: int | None = None
    """The number of the tree, from 1, in an ensemble."""
    leaf: int
    """The id that `Model.apply` gives its rows."""
    description: str
    conditions: tuple[Condition, ...]
    prediction: Value | None = None
    rows: float
    share: float | None
    predicted: float | None
    """The rate that the leaf predicts."""
    rate: float | None
    """The fraction of the rows that have the positive class, or the mean of a numeric target."""
    lift: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class _Printable:
    _paragraphs: Sequence[Paragraph] = field(repr=False, compare=False)
    _text: str = field(repr=False, compare=False)
    _html: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html


@dataclass(frozen=True, slots=True)
class Segments(_Printable, Sequence[Segment]):
    """A `Segment` for each leaf, in the order of their ids. It prints as a table."""

    _segments: tuple[Segment, ...]

    @overload
    def __getitem__(self, index: int) -> Segment: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Segment, ...]: ...
    def __getitem__(self, index: int | slice) -> Segment | tuple[Segment, ...]:
        return self._segments[index]

    def __len__(self) -> int:
        return len(self._segments)

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True, slots=True, kw_only=True)
class DriftBin:
    """A leaf, or several small ones, with their share of the training rows and of the table."""

    leaves: tuple[int, ...]
    training_share: float
    share: float
    psi: float


@dataclass(frozen=True, slots=True, kw_only=True)
class TreeDrift:
    """The population stability index of one tree or rule list, which is the sum over its `bins`."""

    tree: int
    feature: str | None = None
    """The one feature of a scorecard's tree."""
    psi: float
    noise: float
    """The PSI that sampling alone rarely exceeds."""
    status: DriftStatus
    bins: tuple[DriftBin, ...] = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class DriftRate:
    """The rate of the class `label`, or the mean of a numeric target."""

    label: Value | None = None
    training: float | None
    predicted: float
    actual: float | None
    margin: float | None
    """Three standard errors of `actual`: a larger gap from `predicted` is rarely chance.

    It is None unless at least 30 rows have a target.
    """


@dataclass(frozen=True, slots=True, kw_only=True)
class Drift(_Printable):
    """How a table differs from the training rows. `psi` and `status` are of the worst tree."""

    rows: int
    psi: float
    status: DriftStatus
    rates: tuple[DriftRate, ...]
    trees: tuple[TreeDrift, ...] = field(repr=False)
