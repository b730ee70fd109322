"""Boosted stumps, merged into a scorecard."""

import operator

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score

import pydt

from support.generators import make_mixed_table

MAX_BIN_COUNT = 8  # of the known values


def learn_scorecard(*data, **options):
    return pydt.learn(*data, **{"algorithm": "boosting", "max_depth": 1, "jobs": 1, **options})


def evaluate_condition(condition, column):
    """Return the mask of the cells of `column` that satisfy `condition`."""
    if condition.relation in ("known", "unknown"):
        return column.isna() == (condition.relation == "unknown")
    relations = {"<=": operator.le, ">": operator.gt, "=": operator.eq, "in": pd.Series.isin}
    holds = relations[condition.relation](column, condition.value)
    return holds | (column.isna() & condition.or_missing)


def find_bin_rows(entry, column):
    return np.all([evaluate_condition(condition, column) for condition in entry.conditions], axis=0)


@pytest.mark.parametrize("task", ["two classes", "three classes", "regression"])
def test_bins_partition_the_rows_and_their_centred_points_give_the_predictions(task, tmp_path):
    table, rng = make_mixed_table(1, 300), np.random.default_rng(0)
    table["shape"] = pd.Categorical(table["shape"], list("zxy"), ordered=True)
    labels, weights = table.pop("kind"), rng.integers(1, 4, 300)
    amounts = (labels == "top") + rng.normal(size=300)
    targets = {"two classes": labels == "top", "three classes": labels}.get(task, amounts)
    learn_scorecard(table, targets, weight=weights, trees=60).save(tmp_path / "card.model")
    model = pydt.load(tmp_path / "card.model")
    scores = np.tile(model.scorecard.base, (300, 1))
    assert {"length", "colour"} <= set(model.scorecard.tables)
    for name, bins in model.scorecard.tables.items():
        masks = np.array([find_bin_rows(entry, table[name]) for entry in bins])
        assert len(bins) <= MAX_BIN_COUNT + 1
        assert set(masks.sum(axis=0)) == {1}
        assert [entry.count for entry in bins] == list(masks @ weights)
        points = masks.T @ np.array([entry.scores for entry in bins])
        assert np.average(points, axis=0, weights=weights) == pytest.approx(0, abs=1e-3)
        scores += points
    if task == "regression":
        np.testing.assert_allclose(model.predict(table), scores[:, 0], atol=1e-9)
    else:
        scores = np.pad(scores, ((0, 0), (len(model.classes) - scores.shape[1], 0)))
        np.testing.assert_allclose(model.predict_proba(table), softmax(scores, axis=1))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_many_stumps_converge_to_the_linear_model_on_indicators(task):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.integers(3, size=1000), "b": rng.choice(list("pqr"), 1000)})
    table["a"] = table.a.where(rng.random(1000) > 0.2)
    scores = table.a.fillna(3) ** 2 / 4 - table.b.map({"p": 0, "q": 2, "r": 1})
    indicators = pd.get_dummies(table.astype(str).fillna("missing"))
    if task == "regression":
        targets = scores + rng.normal(size=1000)
        expected = LinearRegression().fit(indicators, targets).predict(indicators)
        actual = learn_scorecard(table, targets, trees=200).predict(table)
    else:
        targets = scores + rng.logistic(size=1000) > 0
        expected = LogisticRegression(alpha=1e-9).fit(indicators, targets).predict_proba(indicators)
        actual = learn_scorecard(table, targets, trees=200).predict_proba(table)
    np.testing.assert_allclose(actual, expected, atol=0.02)


def test_one_stump_gives_the_means_of_its_two_sides():
    x = np.arange(100) / 100
    model = learn_scorecard({"x": x}, 10.5 * (x > 0.365) + x / 10, trees=1, learning_rate=1)
    low, high = model.scorecard.tables["x"]
    assert (low.count, high.count) == (37, 63)
    assert model.predict({"x": [0, 1, None]}) == pytest.approx([0, 10.5, 10.5], abs=0.25)


def test_bins_of_a_weak_column_are_chosen_given_the_strong_one():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"strong": rng.integers(4, size=400), "weak": rng.random(400)})
    signal = 10 * table.strong + (table.weak > 0.7)
    model = learn_scorecard(table, signal + rng.normal(0, 0.05, 400), trees=100)
    assert r2_score(table.weak > 0.7, model.predict(table) - 10 * table.strong) > 0.95
    assert len(model.scorecard.tables["weak"]) == 2


def test_unseen_category_scores_as_a_missing_one():
    model = learn_scorecard(make_mixed_table(0), trees=30)
    rows = pd.DataFrame({"length": 0.0, "count": 1, "colour": ["new", None], "shape": "x"})
    with pytest.warns(pydt.DataWarning):
        unseen, missing = np.asarray(model.predict_proba(rows))
    np.testing.assert_array_equal(unseen, missing)
