"""Random forests in one process."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, r2_score

import pydt

from support.generators import make_mixed_table


def learn_forest(*data, **options):
    return pydt.learn(*data, **{"algorithm": "forest", "trees": 10, "jobs": 1, **options})


def list_trees(model):
    return json.loads(model.export("json"))["trees"]


def iter_leaves(node, depth=0):
    """Yield each leaf within the exported JSON value `node`, with its depth."""
    if isinstance(node, dict) and "points" in node:
        yield node, depth
    elif isinstance(node, dict):
        yield from iter_leaves(list(node.values()), depth + ("attribute" in node))
    elif isinstance(node, list):
        for item in node:
            yield from iter_leaves(item, depth)


@pytest.mark.parametrize(
    ("features", "targets", "peer", "score"),
    [
        (
            *make_classification(1300, 8, n_informative=5, random_state=0),
            RandomForestClassifier,
            accuracy_score,
        ),
        (*make_friedman1(1300, 6, noise=1, random_state=0), RandomForestRegressor, r2_score),
    ],
    ids=["classification", "regression"],
)
def test_held_out_and_out_of_bag_scores_match_scikit_learn(features, targets, peer, score):
    model = learn_forest(features[:300], targets[:300], trees=30)
    expected = peer(30, oob_score=True, random_state=0).fit(features[:300], targets[:300])
    test_score = score(targets[300:], model.predict(features[300:]))
    assert test_score > expected.score(features[300:], targets[300:]) - 0.03
    assert model.oob_score == pytest.approx(expected.oob_score_, abs=0.05)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_out_of_bag_score_of_one_tree_is_its_weighted_score_on_the_other_rows(task):
    # Each weight is a distinct power of two, so the root's weight lists the rows of the bag.
    rng, weights = np.random.default_rng(0), 2 ** np.arange(24)[::-1]
    features, targets = rng.normal(size=(24, 2)), rng.integers(3, size=24)
    costs = {"cost": {0: 30}} if task == "classification" else {}
    score = accuracy_score if task == "classification" else r2_score
    for seed in range(6):
        model = learn_forest(
            features, targets, task=task, weight=weights, trees=1, seed=seed, max_depth=2, **costs
        )
        is_out = weights & int(list_trees(model)[0]["weight"]) == 0
        predictions = model.predict(features[is_out])
        expected = score(targets[is_out], predictions, sample_weight=weights[is_out])
        assert model.oob_score == pytest.approx(expected)


def test_out_of_bag_score_of_noise_is_chance():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(300, 3)), rng.integers(2, size=300)
    model = learn_forest(features, labels)
    assert np.mean(model.predict(features) == labels) > 0.9
    assert model.oob_score == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("target", ["kind", "length"])
def test_model_depends_on_the_seed_and_not_on_the_thread_count(target):
    table = make_mixed_table(0, missing_rate=0)
    model = learn_forest(table, target=target, seed=5)
    assert learn_forest(table, target=target, seed=5, jobs=3) == model
    assert list_trees(learn_forest(table, target=target, seed=6)) != list_trees(model)


def test_points_of_every_leaf_are_probabilities():
    table = make_mixed_table(1)
    weights = np.random.default_rng(0).exponential(size=len(table))
    exported = json.loads(learn_forest(table, weight=weights, max_depth=3).export("json"))
    points = np.array([leaf["points"] for t in exported["trees"] for leaf, _ in iter_leaves(t)])
    assert points.min() >= 0
    assert set(points.sum(axis=1)) == {exported["divisor"] / 10}


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_size_options_bound_every_tree(criterion):
    table = make_mixed_table(2)
    for tree in list_trees(learn_forest(table, criterion=criterion, max_leaves=5)):
        assert len(list(iter_leaves(tree))) == 5
    trees = list_trees(learn_forest(table, criterion=criterion, max_depth=3, min_leaf=8))
    leaves, depths = zip(*(leaf for tree in trees for leaf in iter_leaves(tree)), strict=True)
    assert max(depths) == 3
    assert min(leaf["weight"] for leaf in leaves) == 8


def test_default_leaf_limit_falls_with_the_class_count():
    labels = np.arange(600) % 300
    model = learn_forest({"x": np.arange(600.0) / 2}, labels, task="classification", trees=1)
    assert model.size == 256


def test_node_tries_further_columns_if_its_sample_cannot_split_it():
    # With min_leaf=5, a column with one outlier is not constant, but has no admissible split.
    table = {f"outlier{index}": np.arange(60) == index for index in range(24)}
    table |= {"x": np.arange(60.0) / 2, "y": np.arange(60) > 30}
    trees = list_trees(learn_forest(table, min_leaf=5))
    assert {tree["attribute"] for tree in trees} == {"x"}


def test_outlier_does_not_flatten_the_other_leaves():
    x = np.arange(100.0) / 2
    targets = np.where(x < 25, 0.001, 0.002)
    targets[-1] = 1e6
    model = learn_forest({"x": x}, targets, task="regression")
    assert model.predict({"x": [5, 30]}) == pytest.approx([0.001, 0.002], rel=1e-4)


@pytest.mark.parametrize("scale", [1e-99, 1e99])
def test_extreme_target_is_predicted_and_saved(scale, tmp_path):
    table = pd.DataFrame({"x": np.arange(40) // 20, "y": (np.arange(40) // 20 - 2.0) * scale})
    learn_forest(table, task="regression").save(tmp_path / "forest.model")
    predictions = pydt.load(tmp_path / "forest.model").predict(table)
    np.testing.assert_allclose(predictions, table.y, rtol=1e-9)


def test_table_of_several_blocks_is_sampled_and_scored():
    rng = np.random.default_rng(0)
    x = rng.integers(4, size=300_000)
    model = learn_forest({"x": x}, (x > 1) ^ (rng.random(len(x)) < 0.2), trees=3)
    assert [tree["weight"] for tree in list_trees(model)] == pytest.approx([100_000] * 3, rel=0.01)
    assert model.oob_score == pytest.approx(0.8, abs=0.01)


def test_one_row_has_no_out_of_bag_score():
    model = learn_forest({"x": [1], "y": ["a"]})
    assert model.predict({"x": 2}) == "a"
    assert model.oob_score is None
