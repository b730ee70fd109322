"""Gradient boosting, against a row-by-row reference in numpy and against scikit-learn."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import accuracy_score, log_loss, r2_score

import pydt

from support.generators import make_mixed_table

L2_PENALTY = 1
MAX_STEP = 4  # in log odds, at a learning rate of 1


def learn_boosting(*data, **options):
    return pydt.learn(*data, **{"algorithm": "boosting", "jobs": 1, **options})


def export_model(model):
    return json.loads(model.export("json"))


def iter_leaf_rows(node, table, rows, depth=0):
    """Yield (leaf, mask, depth) for the exported JSON `node`, which the mask `rows` reaches."""
    if "points" in node:
        yield node, rows, depth
        return
    column = table[node["attribute"]]
    if "threshold" in node:
        branches = [(node["le"], column <= node["threshold"])]
        branches += [(node["gt"], column > node["threshold"])]
    elif "is_missing" in node:
        branches = [(node["is_missing"], column.isna()), (node["not_missing"], column.notna())]
    else:
        branches = [(group["tree"], column.isin(group["values"])) for group in node["groups"]]
    for child, mask in branches:
        if child.get("takes_missing"):
            mask = mask | column.isna()
        yield from iter_leaf_rows(child, table, rows & mask.to_numpy(), depth + 1)


def list_leaves(tree, table):
    return list(iter_leaf_rows(tree, table, np.ones(len(table), bool)))


def apply_link(link, scores):
    if link == "logistic":
        return softmax(np.pad(scores, ((0, 0), (1, 0))), axis=1)
    return softmax(scores, axis=1) if link == "softmax" else scores


def make_problem(link):
    """Return a table with missing, nominal and ordinal values, and a target `y` for `link`."""
    table = make_mixed_table(3, 150)
    table["shape"] = pd.Categorical(table["shape"], list("zxy"), ordered=True)
    labels = table.pop("kind")
    amounts = (labels == "top") * 70.5 + np.random.default_rng(0).exponential(20, len(table))
    return table.assign(y={"softmax": labels, "logistic": labels == "top"}.get(link, amounts))


def make_smooth_problem(row_count=300):
    """Return features, a noise-free function of them, and that function with noise."""
    rng = np.random.default_rng(0)
    features = rng.random((row_count, 3))
    signal = 3 * features[:, 0] + 2 * (features[:, 1] > 0.5)
    return features, signal, signal + rng.normal(0, 0.1, row_count)


def read_validation_loss(model):
    return float(re.search(r"Early stopping: (?:log loss|RMSE) ([\d.]+)", str(model))[1])


@pytest.mark.parametrize("weighting", ["unit", "counts", "relative"])
@pytest.mark.parametrize("link", ["logistic", "softmax", "identity"])
def test_each_leaf_is_a_newton_step_from_the_predictions_of_the_earlier_trees(link, weighting):
    table, rate, rng = make_problem(link), 0.4, np.random.default_rng(1)
    relative = rng.exponential(size=len(table))
    weights = {
        "unit": np.ones(len(table)),
        "counts": rng.integers(1, 6, len(table)),
        "relative": relative / relative.mean(),
    }[weighting]
    model = learn_boosting(table, weight=weights, trees=8, learning_rate=rate)
    exported = export_model(model)
    assert (exported["link"], len(exported["trees"])) == (link, 8)
    is_regression = link == "identity"
    targets = table[["y"]].to_numpy()
    targets = targets if is_regression else targets == np.array(model.classes)
    scores = np.tile(np.array(exported["intercepts"]) / exported["divisor"], (len(table), 1))
    mean = np.average(targets, axis=0, weights=weights)
    assert apply_link(link, scores)[0] == pytest.approx(mean, rel=2e-3)
    for tree in exported["trees"]:
        outputs = apply_link(link, scores)
        hessians = np.ones_like(outputs) if is_regression else outputs * (1 - outputs)
        limit = np.inf if is_regression else MAX_STEP / rate**0.5
        for leaf, rows, _ in list_leaves(tree, table):
            steps = weights[rows] @ (targets - outputs)[rows]
            steps /= weights[rows] @ hessians[rows] + (
                0 if is_regression else L2_PENALTY * weights.mean()
            )
            expected = rate * steps.clip(-limit, limit)[-scores.shape[1] :]
            actual = np.array(leaf["points"]) / exported["divisor"]
            # The fixed-point probabilities have a relative error of about 1%.
            assert actual == pytest.approx(expected, rel=3e-3 if is_regression else 0.06, abs=0.02)
            assert leaf["weight"] == pytest.approx(weights[rows].sum())
            scores[rows] += actual
    predictions = model.predict(table)[:, None] if is_regression else model.predict_proba(table)
    np.testing.assert_allclose(predictions, apply_link(link, scores), rtol=1e-9)


@pytest.mark.parametrize(
    ("features", "targets", "peer", "score"),
    [
        (
            *make_classification(1300, 6, n_informative=4, n_classes=3, random_state=0),
            HistGradientBoostingClassifier,
            accuracy_score,
        ),
        (
            *make_friedman1(1300, 6, noise=1, random_state=0),
            HistGradientBoostingRegressor,
            r2_score,
        ),
    ],
    ids=["classification", "regression"],
)
def test_early_stopped_model_scores_as_scikit_learn_does(features, targets, peer, score):
    model = learn_boosting(features[:300], targets[:300], learning_rate=0.35)
    expected = peer(max_iter=40).fit(features[:300], targets[:300])
    actual = score(targets[300:], model.predict(features[300:]))
    assert actual > expected.score(features[300:], targets[300:]) - 0.03


@pytest.mark.parametrize("class_count", [2, 3])
def test_early_stopping_on_noise_keeps_few_trees_and_reports_the_entropy(class_count):
    rng = np.random.default_rng(0)
    model = learn_boosting(rng.random((400, 3)), rng.integers(class_count, size=400))
    assert model.tree_count < 8
    assert "3-fold cross-validation" in str(model)
    assert read_validation_loss(model) == pytest.approx(np.log(class_count), abs=0.02)


def test_holdout_loss_estimates_the_loss_on_new_rows():
    rng = np.random.default_rng(0)
    x = rng.random(12_000)
    labels = rng.random(12_000) < np.where(x > 0.5, 0.9, 0.2)
    model = learn_boosting({"x": x[:6000]}, labels[:6000], learning_rate=0.5)
    assert "holdout of 25%" in str(model)
    expected = log_loss(labels[6000:], model.predict_proba({"x": x[6000:]}))
    assert read_validation_loss(model) == pytest.approx(expected, abs=0.03)


def test_validation_keeps_groups_together():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.random(30), "y": rng.normal(size=30), "id": range(30)})
    repeated = pd.concat([table] * 5)
    options = {"target": "y", "learning_rate": 1, "task": "regression"}
    grouped = learn_boosting(repeated, group="id", **options)
    ungrouped = learn_boosting(repeated.drop(columns="id"), **options)
    assert read_validation_loss(grouped) > 0.8 * table.y.std() > read_validation_loss(ungrouped)


def test_table_of_counts_gives_the_rate_of_each_category():
    positives = np.random.default_rng(0).integers(10, 90, 25)
    table = {"kind": [f"kind{index}" for index in range(25)] * 2, "y": [1] * 25 + [0] * 25}
    model = learn_boosting(table, weight=np.r_[positives, 100 - positives], learning_rate=0.5)
    rates = np.asarray(model.predict_proba(table))[:25, model.classes.index(1)]
    assert rates == pytest.approx(positives / 100, abs=0.08)


def test_model_depends_on_the_seed_and_not_on_the_thread_count():
    table = make_mixed_table(0, 90)
    model = learn_boosting(table, seed=5, learning_rate=0.6)
    assert learn_boosting(table, seed=5, learning_rate=0.6, jobs=3) == model
    assert export_model(learn_boosting(table, seed=6, learning_rate=0.6)) != export_model(model)


@pytest.mark.parametrize(
    ("options", "max_depth", "max_leaves", "min_weight"),
    [
        ({}, 4, 16, 2),
        ({"max_depth": 0}, 0, 1, 300),
        ({"max_depth": 2, "min_leaf": 30}, 2, 4, 30),
        ({"max_leaves": 3}, 2, 3, 2),
    ],
)
def test_size_options_bound_every_tree(options, max_depth, max_leaves, min_weight):
    table = make_mixed_table(2, 300)
    trees = export_model(learn_boosting(table, trees=6, **options))["trees"]
    leaves = [list_leaves(tree, table) for tree in trees]
    assert max(map(len, leaves)) <= max_leaves
    assert max(depth for tree in leaves for _, _, depth in tree) == max_depth
    assert min(leaf["weight"] for tree in leaves for leaf, _, _ in tree) >= min_weight


def test_costs_change_only_the_decision():
    table = make_mixed_table(4)
    plain, costly = (learn_boosting(table, trees=5, cost=cost) for cost in (None, {"top": 4}))
    probabilities = np.asarray(costly.predict_proba(table))
    np.testing.assert_array_equal(probabilities, plain.predict_proba(table))
    classes = np.array(costly.classes)
    expected = classes[(probabilities * np.where(classes == "top", 4, 1)).argmax(axis=1)]
    assert list(costly.predict(table)) == list(expected) != list(plain.predict(table))


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e12), (1e-90, 0), (1e90, -1e91)])
def test_unit_and_offset_of_the_target_cost_no_accuracy(scale, offset, tmp_path):
    features, signal, targets = make_smooth_problem()
    model = learn_boosting(features, targets * scale + offset, trees=15, learning_rate=0.3)
    model.save(tmp_path / "boosted.model")
    predictions = pydt.load(tmp_path / "boosted.model").predict(features)
    assert r2_score(signal, (predictions - offset) / scale) > 0.99


def test_outliers_do_not_flatten_the_other_rows():
    features, signal, targets = make_smooth_problem()
    targets[:2] = 1e9, -1e4
    predictions = learn_boosting(features, targets, learning_rate=0.4).predict(features)
    assert r2_score(signal[2:], predictions[2:]) > 0.95
    assert predictions[:2] == pytest.approx(targets[:2], abs=10)


def test_outlier_beyond_float_precision_does_not_flatten_the_other_rows():
    features, signal, targets = make_smooth_problem()
    targets[0] = 1e36
    predictions = learn_boosting(features, targets, learning_rate=0.4).predict(features)
    assert r2_score(signal[1:], predictions[1:]) > 0.95
    assert predictions[0] > 1e9


@pytest.mark.parametrize(
    "options", [{}, {"trees": 1}, {"trees": 12, "min_leaf": 10}, {"trees": 12, "max_depth": 1}]
)
def test_predictions_add_up_to_a_target_that_outliers_dominate(options):
    rng = np.random.default_rng(0)
    features, weights = rng.random((200, 2)), rng.integers(1, 4, 200)
    claims = np.where(rng.random(200) < 0.1, rng.uniform(100, 300, 200), 0)
    claims[np.argsort(features[:, 0])[-4:]] = 50_000
    model = learn_boosting(
        features, claims, task="regression", weight=weights, learning_rate=0.5, **options
    )
    assert weights @ model.predict(features) == pytest.approx(weights @ claims, rel=1e-3)
    assert "RMSE" not in str(model)
    if "max_depth" not in options:
        assert model.tree_count == options.get("trees", model.tree_count)


def test_common_factor_on_the_weights_barely_changes_the_model():
    rng = np.random.default_rng(0)
    features = rng.integers(4, size=(300, 2))
    labels = features[:, 0] + rng.logistic(size=300) > 1.5
    plain, scaled = (
        learn_boosting(features, labels, weight=np.full(300, w), min_leaf=2 * w, learning_rate=0.4)
        for w in (1, 700)
    )
    assert "Early stopping" in str(scaled)
    difference = np.asarray(scaled.predict_proba(features)) - plain.predict_proba(features)
    assert np.abs(difference).mean() < 0.03


def test_small_targets_are_learned_beside_a_group_of_large_ones():
    features, signal, targets = make_smooth_problem()
    is_large = np.arange(len(signal)) < 15
    table = pd.DataFrame({"a": features[:, 0], "b": features[:, 1], "is_large": is_large})
    model = learn_boosting(table, targets + 1e4 * is_large, trees=80, learning_rate=0.5)
    predictions = model.predict(table) - 1e4 * is_large
    assert r2_score(signal[~is_large], predictions[~is_large]) > 0.9
    assert np.abs(predictions - signal)[is_large].max() < 10


@pytest.mark.parametrize("other_class_count", [1, 2])
def test_class_of_one_row_in_a_thousand_is_learned(other_class_count):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.permutation(10_000) / 10_000, "z": rng.random(10_000)})
    is_rare = (table.x >= 0.999).to_numpy()
    labels = np.where(is_rare, 9, rng.integers(other_class_count, size=10_000))
    predictions = learn_boosting(table, labels, trees=25, learning_rate=0.4).predict(table)
    np.testing.assert_array_equal(predictions == 9, is_rare)


@pytest.mark.parametrize("max_depth", [1, 4])
@pytest.mark.parametrize(
    ("labels", "classes"),
    [("a", "a"), ("aaaa", "a"), ("aaaa", "ab"), ("bbbb", "ab"), ("aacc", "abc"), ("aaabbb", "ab")],
)
def test_tiny_table_with_absent_classes_is_fitted(labels, classes, max_depth):
    table = {"x": np.arange(len(labels)) / 2, "y": pd.Categorical(list(labels), list(classes))}
    model = learn_boosting(pd.DataFrame(table), max_depth=max_depth, trees=10)
    assert "".join(model.predict(pd.DataFrame(table))) == labels


def test_table_of_several_blocks_is_fitted():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(4, size=(260_000, 2)), columns=["a", "b"])
    labels = (table.a > 1) * 1 + (table.b > 2)
    model = learn_boosting(table, labels, trees=6, learning_rate=1, max_depth=2)
    np.testing.assert_array_equal(model.predict(table[-500:]), labels[-500:])


def test_target_is_read_across_blocks_of_different_precision():
    is_late = np.arange(260_000) >= 256_000
    targets = np.where(is_late, -0.375, 40.0)
    model = learn_boosting(
        {"is_late": is_late}, targets, task="regression", trees=2, learning_rate=1
    )
    assert model.predict({"is_late": [False, True]}) == pytest.approx([40, -0.375], abs=0.01)


def test_learning_rate_above_one_is_an_error():
    with pytest.raises(pydt.OptionError, match="greater than 0 and at most 1"):
        learn_boosting(make_mixed_table(0), learning_rate=1.5)
