"""The tables of an additive model, as frozen objects."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from pydt.results.rules import Condition
from pydt.typing import Value


@dataclass(frozen=True, slots=True)
class Bin:
    """The values of one attribute that satisfy all the `conditions`, and what they add."""

    conditions: tuple[Condition, ...]
    count: float
    """The weight of the training rows in this bin."""
    scores: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Guard:
    """A policy's override of the prediction, for the rows that satisfy all the `conditions`."""

    conditions: tuple[Condition, ...]
    statement_number: int
    """The index, from 1, of its statement among those of the policy that are not assumptions."""
    forbidden: tuple[Value, ...] = ()
    """The classes that get probability 0. The others' probabilities are renormalised."""
    bounds: tuple[float, float] = (-inf, inf)
    """The range to which a predicted number is clamped."""


@dataclass(frozen=True, slots=True)
class Scorecard:
    """A row's scores are `base` plus the scores of its bin in each of the `tables`.

    Regression has one score, the prediction. Two classes have one, the log odds of the second.
    More classes have one each, whose softmax is their probabilities.
    """

    base: tuple[float, ...]
    tables: Mapping[str, tuple[Bin, ...]]
    """The bins of each tested attribute, in descending order of importance."""
    guards: tuple[Guard, ...] = ()
    """The overrides of the result, if the model was learned under a policy."""
