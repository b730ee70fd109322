"""Random trees and rule lists, on input spaces small enough to enumerate."""

import itertools
import math
import random
import re
from ast import literal_eval
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

import pydt

EPOCH = date(1970, 1, 1)
EPSILON = 1e-7


@dataclass(frozen=True)
class Feature:
    """An attribute. Every split treats each known value like one of the `samples`."""

    name: str
    type: str
    samples: tuple
    thresholds: tuple = ()
    training_range: tuple = ()
    is_ordinal: bool = False
    markers: tuple = ()  # the declared markers of a missing value, which are not among `samples`

    @property
    def is_nominal(self):
        return self.type == "text"


def _make_dates(*day_counts):
    return tuple(EPOCH + timedelta(count) for count in day_counts)


def _make_samples(thresholds, *others):
    return tuple(sorted({*others, *thresholds, *(each + EPSILON for each in thresholds)}))


FEATURES = [
    Feature("real", "real", _make_samples((-0.5, 1.25), -2.0, math.inf), (-0.5, 1.25), (-2.0, 3.0)),
    Feature("rank", "integer", _make_samples((2.2, 2.8), 2, 3, 4), (2.2, 2.8, 3), (0, 7)),
    Feature("count", "integer", _make_samples((9, 10), 8, 11), (9, 10), (1, 12)),
    Feature(
        "day", "date", _make_dates(99, 100, 101, 102), _make_dates(100, 101), _make_dates(90, 103)
    ),
    Feature("colour", "text", ("red", "green", "blue", "grey", "pink")),
    Feature("size", "text", ("small", "medium", "large", "huge"), is_ordinal=True),
    Feature("flag", "text", ("no", "yes")),
    Feature("code", "integer", _make_samples((4, 5), 3, 6), (4, 5), (0, 8), markers=(-1, 99)),
]
# With the leaf weights of ModelGenerator, the costs 3, 4 and 5 often give exact ties.
CLASS_COSTS = (0.5, 3, 4, 5, 5, 100_000)
PAIR_COSTS = (0, 0.5, 2, 3, 4, 5)


def _encode_value(value):
    return (value - EPOCH).days if isinstance(value, date) else value


def format_list(items):
    return f"[{', '.join(map(str, items))}]"


def _format_group(values):
    return f"equal({values[0]})" if len(values) == 1 else f"among({format_list(values)})"


def _format_attribute(feature):
    if feature.is_nominal:
        domain = f"values({format_list(feature.samples)})"
    else:
        domain = "range({}, {})".format(*map(_encode_value, feature.training_range))
    notes = ["notation(order, declared)"] * feature.is_ordinal
    notes += [f"na_value('{marker}'), na_value({marker})" for marker in feature.markers]
    return f"attribute({feature.name}, {feature.type}, {domain}, {format_list(notes)})"


def get_strategy(lines):
    """Return the missing-value strategy of a model's `lines`, or None if it has no split.

    A rule list with a condition that holds for a missing value is described like a `branch` tree.
    """
    if not lines[0].startswith("test"):
        return "branch" if any(re.search("(is|or)_missing", line) for line in lines) else None
    return "branch" if "missing" in lines[0] else "fractional"


def remove_missing_branches(lines):
    """Return the tree `lines`, which has no test "is missing", with the strategy `fractional`."""
    return [re.sub(r"or_missing\((\w+(\([^()]*\))?)\)", r"\1", line) for line in lines]


@dataclass(frozen=True)
class Estimation:
    smoothing: int
    costs: dict  # by actual class, and then by (actual, predicted), in the order that Prolog sorts

    def format_facts(self):
        entries = [
            f"({key if isinstance(key, str) else ':'.join(key)})-{cost}"
            for key, cost in self.costs.items()
        ]
        return [f"smoothing({self.smoothing})", f"costs({format_list(entries)})"]

    def relabel_leaf(self, line, classes):
        """Replace a majority label by the class of least cost, so that it is not a user's edit."""
        match = re.fullmatch(r"(leaf\(|rule\(.*, )(\w), (\[.*\])\)", line)
        if not match:
            return line
        weights = dict(zip(classes, literal_eval(match[3]), strict=True))
        if match[2] != max(weights, key=weights.get):
            return line

        def compute_cost(predicted):
            return sum(
                weight * self.costs.get((actual, predicted), self.costs.get(actual, 1))
                for actual, weight in weights.items()
                if actual != predicted
            )

        return f"{match[1]}{min(classes, key=compute_cost)}, {match[3]})"


class ModelGenerator:
    """Makes saved models. Paths may be contradictory, and leaves may be empty or tied."""

    def __init__(self, rng, features, classes):
        self.rng, self.features, self.classes = rng, features, classes
        # A class that comes second in every leaf can win only by a vote.
        self.has_runner_up = len(classes) > 2 and rng.random() < 0.4
        self.always_ends_in_other = False
        self.has_missing_branches = False
        self._missing_rng = random.Random(str(features))  # for the conditions of rules

    def make_estimation(self):
        rng, costs = self.rng, {}
        if rng.random() < 0.5:
            pairs = list(itertools.permutations(self.classes, 2))
            for actual in sorted(rng.sample(self.classes, rng.randint(0, 2))):
                costs[actual] = rng.choice(CLASS_COSTS)
            for pair in sorted(rng.sample(pairs, rng.randint(not costs, 2))):
                costs[pair] = rng.choice(PAIR_COSTS)
        return Estimation(rng.choice([0, 0, 1, 10, 10]), costs)

    def make_classifier(self):
        """Return a rule list or a tree. Later calls of `make_tree` use the same strategy."""
        self.has_missing_branches = self.rng.random() < 0.5
        if self.rng.random() < 0.3:
            return self.make_rules(self.rng.randint(0, 7))
        if FEATURES[1] in self.features and self.rng.random() < 0.4:
            return self._make_non_integer_tree()
        return self.make_tree(self.rng.randint(2, 4))

    def _make_non_integer_tree(self):
        """Return a tree whose splits on `rank` matter only for non-integers and missing values."""
        outer, middle = self.make_tree(2), self.make_tree(1)
        weights = [1] * len(self.classes)
        low, high = (
            self._format_split("rank", weights, [f"at_most({t})", f"above({t})"])
            for t in (2.2, 2.8)
        )
        return [low, *outer, high, *middle, *outer]

    def make_tree(self, depth):
        return self._make_subtree(depth)[0]

    def _make_subtree(self, depth):
        if depth == 0 or self.rng.random() < 0.12:
            label, weights = self._make_label_and_weights()
            return [f"leaf({label}, {weights})"], weights
        feature = self.rng.choice(self.features)
        if self.has_missing_branches and self.rng.random() < 0.2:
            outcomes = ["is_missing", "not_missing"]
        else:
            outcomes = self._make_outcomes(feature)
        subtrees = [self._make_subtree(depth - 1) for _ in outcomes]
        if self.rng.random() < 0.2:  # the split then changes probabilities, but no leaf's class
            lines, weights = subtrees[0]
            subtrees = [(self.change_weights(lines), weights) for _ in outcomes]
        weights = np.sum([weights for _, weights in subtrees], axis=0).tolist()
        child_lines = [line for lines, _ in subtrees for line in lines]
        return [self._format_split(feature.name, weights, outcomes), *child_lines], weights

    def _format_split(self, name, weights, outcomes):
        if self.has_missing_branches and "is_missing" not in outcomes:
            chosen = self.rng.choice(outcomes)
            outcomes = [f"or_missing({each})" if each == chosen else each for each in outcomes]
        return f"test({name}, {weights}, {format_list(outcomes)})"

    def change_weights(self, lines):
        """Return the same splits and labels, with other training weights in some leaves."""
        return [
            f"{line.partition(',')[0]}, {self._make_label_and_weights()[1]})"
            if line.startswith("leaf") and self.rng.random() < 0.3
            else line
            for line in lines
        ]

    def make_rules(self, rule_count):
        lines = []
        for length in [*(self.rng.randint(1, 3) for _ in range(rule_count)), 0]:
            conditions = [
                f"{feature.name}-{self._make_outcome(feature)}"
                for feature in self.rng.choices(self.features, k=length)
            ]
            lines.append(
                "rule({}, {}, {})".format(format_list(conditions), *self._make_label_and_weights())
            )
        return lines

    def _make_label_and_weights(self):
        weights = [self.rng.choice([0, 0, 3, 4, 5]) for _ in self.classes]
        if self.has_runner_up:
            weights = [0] * (len(self.classes) - 1) + [self.rng.randint(1, 4)]
            weights[self.rng.randrange(len(self.classes) - 1)] = 5
        majority = self.classes[weights.index(max(weights))]
        return self.rng.choice([majority] * 9 + [self.rng.choice(self.classes)]), weights

    def _make_outcome(self, feature):
        known = self.rng.choice([each for each in self._make_outcomes(feature) if each != "other"])
        if self.has_missing_branches and self._missing_rng.random() < 0.5:
            outcomes = ["is_missing", "not_missing", *[f"or_missing({known})"] * 2]
            return self._missing_rng.choice(outcomes)
        return known

    def _make_outcomes(self, feature):
        if not feature.is_nominal:
            threshold = _encode_value(self.rng.choice(feature.thresholds))
            return [f"at_most({threshold})", f"above({threshold})"]
        value_count = len(feature.samples)
        branch_count = self.rng.randint(2, value_count)
        values = (
            feature.samples if feature.is_ordinal else self.rng.sample(feature.samples, value_count)
        )
        bounds = [0, *sorted(self.rng.sample(range(1, value_count), branch_count - 1)), value_count]
        groups = [_format_group(values[start:end]) for start, end in itertools.pairwise(bounds)]
        has_other = self.always_ends_in_other or self.rng.random() < 0.5
        return [*groups[:-1], "other" if has_other else groups[-1]]

    def load_model(self, lines, estimation, directory):
        target = f"target(attribute(class, text, values({format_list(self.classes)}), []))"
        facts = ["pydt_model(2)", *map(_format_attribute, self.features), target]
        facts += estimation.format_facts()
        facts += [estimation.relabel_leaf(line, self.classes) for line in lines]
        (directory / "random.model").write_text(".\n".join([*facts, "end_of_model", ""]))
        return pydt.load(directory / "random.model")
