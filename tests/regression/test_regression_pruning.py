"""The default regression tree: its invariances, and its size on noise, outliers and tiny tables."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")
learn_regression = partial(pydt.learn, task="regression", jobs=1)


def make_table(seed, row_count):
    """Return mixed features with missing values, and a noisy target with ties."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "real": rng.random(row_count),
            "whole": rng.integers(6, size=row_count).astype(float),
            "kind": rng.choice(list("abcdefghij"), row_count),
        }
    )
    targets = 4 * table.real + (table.whole > 2) + 2 * (table.kind < "d")
    table.loc[rng.random(row_count) < 0.1, "whole"] = None
    return table, np.round(targets + rng.normal(size=row_count), 1).to_numpy()


def make_steps(seed, row_count, noise=0.1):
    """Return features, a target with four levels from 1 to 4, and that target with noise."""
    rng = np.random.default_rng(seed)
    features = rng.random((row_count, 3))
    levels = 1.0 + 2 * (features[:, 0] > 0.5) + (features[:, 1] > 0.5)
    return features, levels, levels + noise * rng.normal(size=row_count)


@pytest.mark.parametrize("seed", range(3))
def test_row_order_does_not_matter(seed):
    table, targets = make_table(seed, 150)
    order = np.random.default_rng(seed).permutation(len(table))
    expected = learn_regression(table, targets)
    assert str(learn_regression(table.iloc[order], targets[order])) == str(expected)


@pytest.mark.parametrize("seed", range(3))
def test_whole_weights_equal_repeated_rows(seed):
    table, targets = make_table(seed, 90)
    counts = np.random.default_rng(seed).choice([0, 1, 1, 2, 3, 20], len(table))
    rows = np.repeat(np.arange(len(table)), counts)
    expected = learn_regression(table.iloc[rows], targets[rows])
    assert learn_regression(table, targets, weight=counts).tree == expected.tree


def test_a_fold_learns_as_its_rows_alone():
    table, targets = make_table(0, 150)
    folds = np.arange(len(table)) % 3
    evaluation = pydt.evaluate(table, targets, task="regression", folds=folds, jobs=1)
    predictions = np.empty(len(table))
    for fold in range(3):
        model = learn_regression(table[folds != fold], targets[folds != fold])
        predictions[folds == fold] = model.predict(table[folds == fold])
    assert evaluation.r2 == pytest.approx(r2_score(targets, predictions))


def test_default_tree_is_as_accurate_as_a_tuned_scikit_learn_tree():
    features, targets = make_friedman1(5500, 6, noise=3, random_state=0)
    training, test = slice(500), slice(500, None)
    grid = {"ccp_alpha": np.geomspace(0.02, 2, 8)}
    peer = GridSearchCV(DecisionTreeRegressor(min_samples_leaf=5, random_state=0), grid)
    expected = peer.fit(features[training], targets[training]).score(features[test], targets[test])
    model = learn_regression(features[training], targets[training])
    assert r2_score(targets[test], model.predict(features[test])) > expected - 0.02


def test_noise_is_pruned():
    table, targets = make_table(0, 400)
    assert learn_regression(table, np.random.default_rng(1).permutation(targets)).size == 1


def test_large_whole_weights_do_not_prevent_pruning():
    table, targets = make_table(0, 400)
    rng = np.random.default_rng(1)
    weights = rng.integers(5000, 9000, len(table))
    assert learn_regression(table, rng.permutation(targets), weight=weights).size <= 2


def test_groups_stay_in_one_fold():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 8)
    table = pd.DataFrame({"x": rng.random(40)[groups], "patient": groups})
    table["y"] = rng.normal(size=40)[groups] + rng.normal(size=len(groups)) / 100
    assert learn_regression(table.drop(columns="patient")).size > 30
    options = {"task": "regression", "group": "patient", "folds": 2, "jobs": 1}
    assert pydt.evaluate(table, **options).size < 10


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-30, 0), (1e30, 0), (1e-3, 1e9)])
def test_units_do_not_matter(scale, offset):
    features, levels, targets = make_steps(0, 200)
    model = learn_regression(features, targets * scale + offset)
    assert model.size == 4
    assert (model.predict(features) - offset) / scale == pytest.approx(levels, abs=0.05)


@pytest.mark.parametrize("outliers", [[200], [1e12], [-1e12], [1e12, 1e9, -1e6]])
def test_outliers_do_not_flatten_the_rest(outliers):
    features, levels, targets = make_steps(0, 400)
    targets[: len(outliers)] = outliers
    errors = np.abs(learn_regression(features, targets).predict(features) - levels)
    assert np.mean(errors < 0.2) > 0.9


@pytest.mark.parametrize("linear_leaves", [False, True])
@pytest.mark.parametrize("outlier", [1e7, -1e4])
def test_outlier_has_its_own_leaf_unless_min_leaf_is_given(outlier, linear_leaves):
    features, _, targets = make_steps(1, 200)
    targets[0] = outlier
    for options, expected_count in [({}, 0), ({"min_leaf": 5}, 5)]:
        model = learn_regression(features, targets, linear_leaves=linear_leaves, **options)
        wrong_count = np.sum(np.abs(model.predict(features) - targets) > 100)
        assert min(wrong_count, 5) == expected_count


def test_heavy_tail_does_not_flatten_the_rest():
    features = np.random.default_rng(0).random((500, 2))
    targets = (1 - features[:, 0]) ** -3
    ratios = learn_regression(features, targets).predict(features) / targets
    assert np.median(np.abs(np.log(ratios))) < 0.2


def test_outliers_are_learned_if_they_are_the_only_signal():
    rng = np.random.default_rng(0)
    features = rng.random((400, 2))
    is_rare = np.arange(len(features)) < 12
    model = learn_regression(np.c_[features, is_rare], 1000 * is_rare + rng.normal(size=400))
    assert model.size == 2


def test_mostly_zero_noise_is_pruned():
    rng = np.random.default_rng(0)
    targets = rng.exponential(1000, 600) * (rng.random(600) < 0.06)
    assert learn_regression(rng.random((600, 3)), targets).size <= 2


@pytest.mark.parametrize(("value_count", "repeat_count"), [(2, 2), (3, 50), (30, 20)])
def test_lookup_table_is_learned(value_count, repeat_count):
    prices = {f"p{index}": 1.5 * index**2 for index in range(value_count)}
    table = {"product": list(prices) * repeat_count, "price": list(prices.values()) * repeat_count}
    predictions = learn_regression(table).predict(table)
    assert r2_score(table["price"], predictions) > 0.99


@pytest.mark.parametrize("row_count", [2, 3, 6, 12])
def test_tiny_table_is_learned(row_count):
    features = np.arange(row_count)[:, None]
    model = learn_regression(features, 10.0 * (features[:, 0] >= row_count // 2))
    assert model.size == 2 or (row_count < 6 and model.size == 1)
