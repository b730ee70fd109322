"""The test oracle for proofs: `predict` on every input, with none of the code that it checks."""

import itertools
import math
import operator

import numpy as np

UNSEEN = "never_seen"
RELATIONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, values: value in values,
    "not in": lambda value, values: value not in values,
    "known": lambda value, _: True,
    "unknown": lambda value, _: False,
}


def is_missing(feature, value):
    return value is None or value in feature.markers


def is_unseen(feature, value):
    return feature.is_nominal and value is not None and value not in feature.samples


def is_seen(feature, value):
    """Whether `value` is neither missing nor an unseen category."""
    return not is_missing(feature, value) and not is_unseen(feature, value)


def is_integral(value):
    """Whether `value` meets the policy statement `integer(Attribute)`, as a missing one does."""
    return value is None or (math.isfinite(value) and value % 1 == 0)


def is_non_integer(feature, value):
    """Whether `value` is not an integer, in a column that had only integers in training."""
    return feature.type == "integer" and not is_integral(value)


def meets_condition(condition, feature, value):
    if condition.or_missing and not is_seen(feature, value):
        return True
    if is_missing(feature, value):
        return condition.relation == "unknown"
    compare = RELATIONS[condition.relation]
    if feature.is_ordinal and condition.relation in ("<", "<=", ">", ">="):
        rank = feature.samples.index
        return value in feature.samples and compare(rank(value), rank(condition.value))
    return compare(value, condition.value)


def meets_conditions(conditions, feature, value):
    return all(
        meets_condition(c, feature, value) for c in conditions if c.attribute == feature.name
    )


def _list_absent_values(feature):
    """Return the values of `feature` that a model treats as missing."""
    return [*[UNSEEN] * feature.is_nominal, *feature.markers, None]


class Oracle:
    """The model's `labels`, in an array with one axis for each feature.

    An axis has the feature's samples, an unseen category if it is nominal, its markers, and a
    missing value. `strategy` is the tree's missing-value strategy, or None if it has no split.
    """

    def __init__(self, model, features, strategy):
        self.model, self.features, self.strategy = model, features, strategy
        self.axis_values = [
            [*feature.samples, *_list_absent_values(feature)] for feature in features
        ]
        columns = zip(*itertools.product(*self.axis_values), strict=True)
        self.table = {
            feature.name: list(cells) for feature, cells in zip(features, columns, strict=True)
        }
        self.labels = model.predict(self.table).reshape([len(each) for each in self.axis_values])
        self.seen_mask = self.select(is_seen)
        self.integer_mask = self.select(lambda feature, value: not is_non_integer(feature, value))

    def map_features(self, function):
        """Return an array of `function(feature, value)`, indexed by feature and then by input."""
        pairs = zip(self.features, self.axis_values, strict=True)
        vectors = [[function(feature, value) for value in values] for feature, values in pairs]
        return np.array(np.meshgrid(*vectors, indexing="ij"))

    def select(self, predicate):
        """Return the mask of the inputs whose values all satisfy `predicate(feature, value)`."""
        return self.map_features(predicate).all(axis=0)

    def select_conditions(self, conditions):
        return self.select(lambda feature, value: meets_conditions(conditions, feature, value))

    def holds_for_values(self, row, predicate):
        return all(
            predicate(feature, row[feature.name])
            for feature in self.features
            if feature.name in row
        )

    def row_meets_conditions(self, row, conditions):
        return self.holds_for_values(
            row, lambda feature, value: meets_conditions(conditions, feature, value)
        )

    def sample_row(self, rng, missing_rate):
        return {
            feature.name: rng.choice(_list_absent_values(feature))
            if rng.random() < missing_rate
            else rng.choice([value for value in feature.samples if value != math.inf])
            for feature in self.features
        }
