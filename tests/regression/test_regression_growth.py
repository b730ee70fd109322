"""Unpruned regression trees, against scikit-learn and against exhaustive search in rationals."""

import random
from collections import defaultdict
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import sqrt, ulp

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.tree import DecisionTreeRegressor

import pydt
from pydt import Leaf

from support.naive_branch import iter_node_rows, route_rows
from support.random_problems import encode_problem, learn_problem, make_problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")
learn_regression = partial(pydt.learn, task="regression")

TARGET_TRANSFORMS = {
    "plain": lambda index, value: value,
    "whole": lambda index, value: float(round(3 * value)),
    "outlier": lambda index, value: 1e12 if index == 3 else value,
    "heavy_tail": lambda index, value: -(10 ** (3 * value)),
    "offset": lambda index, value: 1e9 + value / 1000,
    "clusters": lambda index, value: value + 1e9 * (value > 1),
    "tiny": lambda index, value: value * 1e-40,
}


def sum_rows(rows):
    """Return the exact weight and weighted sum of the targets of `rows`."""
    return sum(weight for *_, weight in rows), sum(target * weight for _, target, weight in rows)


def iter_side_sums(columns, rows):
    """Yield `sum_rows` of one side of every split by a threshold, a set or missingness."""
    for index, (_, categories) in enumerate(columns):
        by_value = defaultdict(list)
        for row in rows:
            by_value[row[0][index]].append(row)
        missing_weight, missing_sum = sum_rows(by_value.pop(None, []))
        groups = [sum_rows(by_value[value]) for value in sorted(by_value)]
        if categories:
            subsets = (c for size in range(len(groups)) for c in combinations(groups, size))
            sides = [(sum(w for w, _ in subset), sum(s for _, s in subset)) for subset in subsets]
        else:
            sides = [(0, 0)]
            for weight, total in groups[:-1]:
                sides.append((sides[-1][0] + weight, sides[-1][1] + total))
        yield from sides
        yield from ((weight + missing_weight, total + missing_sum) for weight, total in sides)


def check_against_exhaustive_search(seed, transform, row_counts, value_counts):
    cells, labels, weights, _ = make_problem(seed, row_counts, (0, 0.2), value_counts)
    rng = random.Random(seed)
    targets = [transform(i, int(label[1:]) + rng.gauss(0, 0.7)) for i, label in enumerate(labels)]
    weights = [float(np.float32(weight)) for weight in weights]
    min_leaf = rng.choice([0.01, 1, 4])
    columns, _, encoded = encode_problem(cells, labels, weights)
    all_rows = [
        (row, Fraction(target), Fraction(weight))
        for (row, _, weight), target in zip(encoded, targets, strict=True)
    ]
    options = {"task": "regression", "prune": False, "min_leaf": min_leaf}
    tree = learn_problem(cells, targets, weights, **options).tree
    for node, rows in iter_node_rows(tree, all_rows):
        weight, total = sum_rows(rows)
        mean = total / weight
        squared_error = sum(w * (target - mean) ** 2 for _, target, w in rows)

        def compute_gain(side_weight, side_sum, weight=weight, mean=mean):
            excess = side_sum - mean * side_weight
            return excess**2 * weight / (side_weight * (weight - side_weight))

        sides = iter_side_sums(columns, rows)
        gains = [compute_gain(w, s) for w, s in sides if min(w, weight - w) >= min_leaf]
        if isinstance(node, Leaf):
            assert not gains or squared_error == 0
            assert abs(node.label - float(mean)) <= ulp(node.label)
            assert node.spread == pytest.approx(sqrt(squared_error / weight), rel=1e-12, abs=0)
        else:
            (_, left), (_, right) = route_rows(node, rows)
            assert min(sum_rows(left)[0], sum_rows(right)[0]) >= min_leaf
            assert max(gains) - compute_gain(*sum_rows(left)) <= squared_error * Fraction(1, 10**9)


@pytest.mark.parametrize("transform", TARGET_TRANSFORMS)
@pytest.mark.parametrize("seed", range(3))
def test_every_split_is_the_best_and_every_leaf_is_exact(seed, transform):
    seed += 10 * list(TARGET_TRANSFORMS).index(transform)
    check_against_exhaustive_search(seed, TARGET_TRANSFORMS[transform], (9, 40, 90), (2, 5, 10**6))


@pytest.mark.parametrize("seed", range(12))
def test_predictions_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.choice([30, 200, 600])
    features = rng.integers([3, 20, 500, 50_000], size=(row_count, 4)).astype(float)
    targets = (features / features.max(axis=0)).sum(axis=1) + rng.normal(size=row_count) / 3
    features[rng.random(features.shape) < rng.choice([0, 0.2], 4)] = None
    weights = rng.integers(2**20, 2**21, row_count) / 2**20 if seed % 2 else np.ones(row_count)
    max_leaves, max_depth = rng.choice([None, None, 2, 16]), rng.choice([None, None, 4])
    min_leaf, alpha = rng.choice([1, 3, 9]), rng.choice([0, 0, 0.0005, 0.005])
    expected = DecisionTreeRegressor(
        max_leaf_nodes=max_leaves,
        max_depth=max_depth,
        min_weight_fraction_leaf=(min_leaf - 1e-6) / weights.sum(),
        ccp_alpha=alpha,
        random_state=0,
    ).fit(features, targets, weights)
    model = learn_regression(
        features,
        targets,
        weight=weights,
        weight_type="frequency",
        max_leaves=max_leaves,
        max_depth=max_depth,
        min_leaf=min_leaf,
        **({"ccp_alpha": alpha} if alpha else {"prune": False}),
    )
    assert model.size == expected.get_n_leaves()
    assert model.predict(features) == pytest.approx(expected.predict(features), rel=1e-9)


@pytest.mark.parametrize("value_count", [12, 150])
def test_many_categories_are_cut_in_the_order_of_their_means(value_count):
    rng = np.random.default_rng(value_count)
    codes = rng.integers(value_count, size=600)
    targets = rng.normal(size=value_count)[codes] + rng.normal(size=len(codes))
    table = {"city": [f"c{code}" for code in codes]}
    ranks = pd.Series(targets).groupby(codes).transform("mean").rank().to_numpy()[:, None]
    expected = DecisionTreeRegressor(max_depth=2).fit(ranks, targets).predict(ranks)
    model = learn_regression(table, targets, nominal=["city"], prune=False, max_depth=2)
    assert model.predict(table) == pytest.approx(expected)


def test_ordinal_column_is_cut_in_its_declared_order():
    table = {"size": ["small", "medium", "large"] * 4, "y": [0.5, 9.5, 2.5] * 4}
    model = learn_regression(table, ordinal={"size": table["size"][:3]}, prune=False, max_depth=1)
    assert list(model.predict(table)[:3]) == [0.5, 6, 6]


@pytest.mark.parametrize("options", [{}, {"prune": False}, {"max_leaves": 3}])
def test_forced_root_is_kept(options):
    features, targets = make_friedman1(80, 6, random_state=0)
    assert learn_regression(features, targets, root="x5", **options).tree.attribute == "x5"


def test_forced_root_needs_two_leaves():
    with pytest.raises(pydt.OptionError, match="max_leaves must be at least 2"):
        learn_regression(*make_friedman1(20, 5, random_state=0), root="x0", max_leaves=1)


def test_min_split_matches_scikit_learn():
    features, targets = make_friedman1(200, 5, random_state=0)
    expected = DecisionTreeRegressor(min_samples_split=30).fit(features, targets).predict(features)
    model = learn_regression(features, targets, prune=False, min_split=30)
    assert model.predict(features) == pytest.approx(expected)


def test_approximate_search_is_accurate_on_any_number_of_threads():
    features, targets = make_friedman1(12_000, 8, noise=1, random_state=0)
    expected = DecisionTreeRegressor(min_samples_leaf=150).fit(features, targets).predict(features)
    one, two = (
        learn_regression(features, targets + 1e9, prune=False, min_leaf=150, jobs=jobs)
        for jobs in (1, 2)
    )
    assert one.tree == two.tree
    assert np.std(one.predict(features) - targets) < 1.03 * np.std(expected - targets)


def test_steps_are_found_exactly_in_a_table_of_several_blocks():
    rng, row_count = np.random.default_rng(0), 260_000
    table = pd.DataFrame(rng.integers(1000, size=(row_count, 2)), columns=["a", "b"], dtype=float)
    table.loc[rng.random(row_count) < 0.1, "b"] = None
    table["c"] = pd.Categorical.from_codes(rng.integers(3, size=row_count), ["p", "q", "r"])
    targets = 8.5 * (table.a > 36) + 2.0 * ~(table.b > 700) - 0.25 * (table.c == "q")
    model = learn_regression(table, targets, prune=False, jobs=1)
    assert model.size == 8
    assert np.array_equal(model.predict(table), targets)
