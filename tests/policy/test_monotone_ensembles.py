"""Forests, boosting and scorecards under monotone statements, checked on every input."""

import json
from itertools import product

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score, log_loss, r2_score, roc_auc_score

import pydt

from support.generators import mask_cells

# Each axis has a value in every cell that a threshold can bound, and ends with the missing value.
AXES = {
    "rising": [0, 1, 2, 3, 4, 5, None],
    "falling": [0, 1, 2, 3, None],
    "grade": ["c", "a", "d", "b", None],
    "free": ["p", "q", "r", None],
}
GRID = pd.DataFrame(product(*AXES.values()), columns=list(AXES))
GRID_SHAPE = [len(values) for values in AXES.values()]
SIGNS = [1, -1, 1]  # of the first three axes
CLASSES = ["m", "z", "b", "k"]  # from the lowest, and not in the schema's order
LEARNERS = {
    "forest": {"algorithm": "forest", "trees": 3},
    "boosting": {"algorithm": "boosting", "trees": 6, "learning_rate": 0.8},
    "scorecard": {"algorithm": "boosting", "trees": 20, "learning_rate": 0.8, "max_depth": 1},
}


def make_table(seed, class_count=0, row_count=120):
    """Return a table whose target `y` follows the directions only in part."""
    rng = np.random.default_rng(seed)
    indices = rng.integers(np.array(GRID_SHAPE) - 1, size=(row_count, len(AXES)))
    features = pd.DataFrame(
        {name: np.array(AXES[name][:-1])[indices[:, axis]] for axis, name in enumerate(AXES)}
    )
    cell_effects = rng.normal(scale=1.5, size=GRID_SHAPE[:2])[*indices[:, :2].T]
    scores = indices @ [0.5, -0.5, 0.5, 1] + cell_effects + rng.normal(size=row_count)
    scores -= 3 * (indices[:, 0] == 3)
    ranks = scores.argsort().argsort() * class_count // row_count
    targets = np.array(CLASSES)[ranks] if class_count else scores
    return mask_cells(features, 0.1 * (seed % 2), rng).assign(y=targets)


def format_policy(rising, falling=None):
    policy = f"monotone(rising, {rising}).\nmonotone(grade, [c, a, d, b], {rising}).\n"
    return policy + (f"monotone(falling, {falling}).\n" if falling else "")


def format_class_policy(class_count):
    return format_policy(CLASSES[:class_count], CLASSES[:class_count][::-1])


def learn(table, learner, policy, **options):
    options = {"jobs": 1, "numeric": ["rising", "falling"], **LEARNERS[learner], **options}
    return pydt.learn(table, policy=policy, **options)


def is_monotone(values, axes=(0, 1, 2), tolerance=0):
    """Return whether `values`, one for each row of GRID, follow SIGNS along the `axes`."""
    values = np.reshape(values, GRID_SHAPE)
    steps = (SIGNS[axis] * np.diff(np.delete(values, -1, axis), axis=axis) for axis in axes)
    return all(step.min() >= -tolerance for step in steps)


def predict_ranks(model):
    return [CLASSES.index(label) for label in model.predict(GRID)]


def predict_probabilities(model, classes):
    return np.asarray(model.predict_proba(GRID))[:, [model.classes.index(c) for c in classes]]


def iter_splits(node):
    """Yield the children of each split under the exported JSON `node`."""
    children = [node[key] for key in ("le", "gt", "is_missing", "not_missing") if key in node]
    children += [group["tree"] for group in node.get("groups", [])]
    children += node.get("branches", {}).values()
    assert children or "points" in node
    if children:
        yield children
    for child in children:
        yield from iter_splits(child)


@pytest.mark.parametrize("learner", LEARNERS)
def test_regression_is_monotone(learner):
    table = make_table(1)
    model = learn(table, learner, format_policy("increasing", "decreasing"))
    assert is_monotone(model.predict(GRID))
    assert r2_score(table.y, model.predict(table)) > 0.2
    assert not is_monotone(learn(table, learner, None).predict(GRID))


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("learner", LEARNERS)
def test_label_and_cumulative_probabilities_are_monotone(learner, class_count):
    table = make_table(class_count // 2, class_count)
    model = learn(table, learner, format_class_policy(class_count))
    ranks = predict_ranks(model)
    assert is_monotone(ranks)
    assert len(set(ranks)) > 1
    probabilities = predict_probabilities(model, CLASSES[:class_count])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    for rank in range(1, class_count):
        assert is_monotone(probabilities[:, rank:].sum(axis=1), tolerance=1e-12)


@pytest.mark.parametrize("learner", LEARNERS)
def test_probability_of_one_of_many_classes_is_monotone(learner):
    model = learn(make_table(1, 4), learner, format_policy("probability(b)"), cost={("m", "k"): 4})
    probabilities = predict_probabilities(model, CLASSES)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert is_monotone(probabilities[:, 2], axes=(0, 2), tolerance=1e-12)
    assert np.ptp(probabilities[:, 2]) > 0.1


@pytest.mark.parametrize(
    ("learner", "cost"),
    [
        ("forest", {("m", "z"): 5, "b": 2}),
        ("boosting", {"z": 6}),
        ("boosting", {("m", "b"): 20}),
    ],
)
def test_costs_change_the_label_and_keep_it_monotone(learner, cost):
    table, policy = make_table(5, 3), format_class_policy(3)
    ranks = predict_ranks(learn(table, learner, policy, cost=cost))
    assert is_monotone(ranks)
    assert ranks != predict_ranks(learn(table, learner, policy))


@pytest.mark.parametrize(
    ("learner", "cost", "message"),
    [
        ("forest", {("m", "b"): 5}, "adjacent classes.*boosting"),
        ("boosting", {("m", "z"): 5}, "a cost for each class"),
    ],
)
def test_costs_that_could_reverse_the_label_are_rejected(learner, cost, message):
    with pytest.raises(pydt.DataError, match=f"cannot learn under monotone.*{message}"):
        learn(make_table(0, 3), learner, format_class_policy(3), cost=cost)


def test_low_learning_rate_keeps_ordered_classes_provable():
    model = learn(make_table(0, 4), "boosting", format_class_policy(4), learning_rate=0.0005)
    assert model.check().holds
    assert is_monotone(predict_ranks(model))


def test_class_without_rows_keeps_softmax_monotone(tmp_path):
    path = tmp_path / "table.arff"
    rows = make_table(3, 4).query("y != 'z'").to_csv(header=False, index=False, na_rep="?")
    types = ["numeric", "numeric", "{a,b,c,d}", "{p,q,r}", "{b,k,m,z}"]
    header = "".join(map("@attribute {} {}\n".format, [*AXES, "y"], types, strict=True))
    path.write_text(f"@relation table\n{header}@data\n{rows}")
    model = learn(path, "boosting", format_class_policy(4))
    log_ratios = np.diff(np.log(predict_probabilities(model, CLASSES)))
    assert all(is_monotone(column, tolerance=1e-9) for column in log_ratios.T)


@pytest.mark.parametrize("outlier", [1e6, -1e6])
def test_outlier_keeps_the_model_monotone_and_its_mean(outlier):
    table = make_table(0)
    table.loc[7, "y"] = outlier
    model = learn(table, "boosting", format_policy("increasing", "decreasing"))
    assert is_monotone(model.predict(GRID))
    assert model.predict(table).mean() == pytest.approx(table.y.mean(), rel=1e-3)
    assert np.median(np.abs(model.predict(table) - table.y)) < 3


@pytest.mark.parametrize("learner", ["forest", "boosting"])
def test_pooled_leaves_are_merged(learner):
    model = learn(make_table(2), learner, format_policy("decreasing", "increasing"))
    for tree in json.loads(model.export("json"))["trees"]:
        for first, second in iter_splits(tree):
            assert "points" not in first or first["points"] != second.get("points")


def test_effect_against_a_direction_does_not_use_up_the_trees():
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.random((300, 2)), columns=["strong", "weak"])
    weak_effect = features.weak > 0.5
    options = LEARNERS["scorecard"] | {"policy": "monotone(strong, increasing)."}
    model = pydt.learn(features, weak_effect - 3 * features.strong, **options)
    predictions = model.predict(features)
    assert np.ptp(predictions) > 0.7
    assert np.corrcoef(predictions, weak_effect)[0, 1] > 0.9


def test_missing_value_is_outside_the_order():
    table = pd.DataFrame({"x": [1, 2, 3, None] * 20, "y": [1.5, 2.5, 3.5, 9.5] * 20})
    for options in LEARNERS.values():
        options = options | {"task": "regression", "policy": "monotone(x, decreasing)."}
        predictions = pydt.learn(table, **options).predict(table[:4])
        assert predictions == pytest.approx([2.5, 2.5, 2.5, 9.5], abs=0.5)


def test_boosting_ranks_as_well_as_scikit_learn():
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(4000, 4)), columns=list("abcd"))
    scores = features.eval("a + sin(3 * a) - b * (c > 0) + c * d")
    labels = scores + rng.logistic(size=4000) > 0
    policy = "monotone(a, [false, true]). monotone(b, [true, false])."
    options = {"algorithm": "boosting", "trees": 25, "learning_rate": 0.25, "policy": policy}
    peer = HistGradientBoostingClassifier(
        max_iter=25, learning_rate=0.25, max_depth=4, monotonic_cst=[1, -1, 0, 0]
    )
    models = pydt.learn(features[:1500], labels[:1500], **options), peer
    peer.fit(features[:1500], labels[:1500])
    auc, expected = (
        roc_auc_score(labels[1500:], np.asarray(model.predict_proba(features[1500:]))[:, 1])
        for model in models
    )
    assert auc > expected - 0.01


def test_constrained_softmax_approaches_the_bayes_loss():
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(2600, 2)), columns=["a", "b"])
    scores = np.outer(features.a, range(4)) + np.outer(features.b, [0, 2, -2, 0])
    labels = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    options = {"algorithm": "boosting", "trees": 20, "learning_rate": 0.3, "max_depth": 2}
    model = pydt.learn(features[:600], labels[:600], policy="monotone(a, [0, 1, 2, 3]).", **options)
    bayes_loss = log_loss(labels[600:], softmax(scores[600:], axis=1))
    assert log_loss(labels[600:], model.predict_proba(features[600:])) < bayes_loss + 0.1


@pytest.mark.parametrize(
    ("class_count", "guard"),
    [(0, "within(2, 3, [free = p])."), (3, "never(m, [free = p]). never(b, [free = r]).")],
)
def test_out_of_bag_score_includes_guards_and_decision_rule(class_count, guard):
    # Each weight is a distinct power of two, so the root's weight lists the rows of the bag.
    table, weights = make_table(0, class_count, row_count=30), 2 ** np.arange(30)
    policy = format_class_policy(3) if class_count else format_policy("increasing")
    options = {"task": "classification" if class_count else "regression", "weight": weights}
    score = accuracy_score if class_count else r2_score
    for seed in range(2):
        model = learn(table, "forest", policy + guard, trees=1, seed=seed, **options)
        is_out = weights & int(json.loads(model.export("json"))["trees"][0]["weight"]) == 0
        expected = score(
            table.y[is_out], model.predict(table[is_out]), sample_weight=weights[is_out]
        )
        assert model.oob_score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("learner", "options"), [("forest", {}), ("boosting", {"trees": None, "max_depth": 2})]
)
def test_model_does_not_depend_on_the_thread_count(learner, options):
    arguments = make_table(1, 3, row_count=60), learner, format_class_policy(3)
    assert learn(*arguments, **options, jobs=2) == learn(*arguments, **options)


def test_distributed_forest_obeys_the_policy():
    table = make_table(1, 3, row_count=200).sort_values("grade")
    policy = format_class_policy(3) + "never(b, [falling > 2]). ignores(free).\n"
    model = learn(dd.from_pandas(table, npartitions=3, sort=False), "forest", policy, trees=4)
    ranks = np.reshape(predict_ranks(model), GRID_SHAPE)
    assert is_monotone(ranks)
    assert (ranks[:, 3].max(), ranks.max()) == (1, 2)
    assert np.ptp(ranks, axis=3).max() == 0
    assert model.check().holds
    assert 0 < model.oob_score < 1
    with pytest.raises(pydt.DataError, match="contradictory"):
        learn(dd.from_pandas(table, npartitions=3), "forest", policy + "always(b, [rising < 1]).")
