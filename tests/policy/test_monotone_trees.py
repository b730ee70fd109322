"""Single trees under monotone statements. test_random_problems.py checks every input."""

import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import IsotonicRegression

import pydt

RISING = "monotone(x, [no, yes])."
GRID = pd.DataFrame([{"x": x, "z": z} for z in range(10) for x in range(10)])
GUARDED = f"{RISING} never(yes, [z > 7, x < 3]). always(yes, [z < 1, x > 4])."


def make_noisy_table(seed, classes=("no", "yes"), row_count=300):
    """Return rows whose class rises with x and z, except for a dip in x."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, 10, (row_count, 2)), columns=["x", "z"])
    scores = table.x + table.z - 6 * table.x.between(5, 6) + rng.normal(0, 2, row_count)
    return table.assign(label=pd.qcut(scores, len(classes), labels=classes).astype(str))


def make_table(*groups):
    """Return a table from groups of (x, z, label, row_count)."""
    rows = [row for *row, row_count in groups for _ in range(row_count)]
    return pd.DataFrame(rows, columns=["x", "z", "label"])


def get_tree_text(model):
    return str(model).partition("\n\n")[0]


@pytest.mark.parametrize("direction", ["increasing", "decreasing"])
def test_full_tree_on_one_column_is_the_isotonic_regression(direction):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.permutation(60) / 2})
    table["y"] = np.sin(table.x / 3.5) + rng.normal(0, 0.3, len(table))
    weights = rng.integers(1, 5, len(table))
    policy = f"monotone(x, {direction})."
    model = pydt.learn(table, policy=policy, prune=False, min_leaf=1, weight=weights)
    reference = IsotonicRegression(increasing=direction == "increasing")
    expected = reference.fit_transform(table.x, table.y, sample_weight=weights)
    assert list(model.predict(table)) == pytest.approx(expected)
    assert model.size < len(table) / 4


def test_tree_that_obeys_the_policy_keeps_its_predictions():
    table = make_table((0, 0, "no", 20), (1, 0, "yes", 15), (0, 1, "no", 9), (1, 1, "no", 9))
    model, baseline = pydt.learn(table, policy=RISING), pydt.learn(table, missing="branch")
    assert list(model.predict(GRID)) == list(baseline.predict(GRID))
    assert model.size == baseline.size == 3


def test_conflict_in_a_region_without_rows_costs_no_training_accuracy():
    table = make_table(
        *[(0, 1, "yes", 12), (0, 0, "no", 4), (1, 2, "no", 40), (2, 2, "no", 40), (0, 2, "no", 40)],
        *[(2, 0, "yes", 14), (2, 1, "yes", 14)],
    )
    policy = "monotone(x, [no, yes]). monotone(z, [yes, no])."
    assert not pydt.learn(table, missing="branch").check(policy).holds
    model = pydt.learn(table, policy=policy)
    assert (model.predict(table) == table.label).sum() == len(table) - 4


@pytest.mark.parametrize("seed", [3, 4])
def test_repeated_conflict_splits_fit_sparse_monotone_data(seed):
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(rng.integers(0, 8, (200, 4)), columns=list("wxyz"))
    table = features.assign(label=np.where(features.sum(axis=1) > 14, "yes", "no"))
    policy = "".join(f"monotone({name}, [no, yes]). " for name in features)
    model = pydt.learn(table, policy=policy, weight=np.full(len(table), 5))
    assert (model.predict(table) != table.label).mean() <= 0.01


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("cost", [None, {"mid": 3}])
def test_three_classes_have_monotone_labels_and_stated_probabilities(seed, cost):
    classes = ["low", "mid", "high"]
    policy = "monotone(x, [low, mid, high]). monotone(x, probability(high))."
    model = pydt.learn(make_noisy_table(seed, classes), policy=policy, cost=cost, prune=False)
    ranks = np.reshape([classes.index(label) for label in model.predict(GRID)], (10, 10))
    probabilities = np.asarray(model.predict_proba(GRID))[:, model.classes.index("high")]
    assert len(np.unique(ranks)) == 3
    assert (np.diff(ranks) >= 0).all()
    assert (np.diff(probabilities.reshape(10, 10)) >= 0).all()


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart"}])
def test_row_order_does_not_change_the_tree(options):
    table = make_noisy_table(0)
    shuffled = table.sample(frac=1, random_state=0)
    first, second = (pydt.learn(rows, policy=GUARDED, **options) for rows in (table, shuffled))
    assert get_tree_text(first) == get_tree_text(second)


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart"}, {"root": "z"}, {"auto": True}])
def test_max_leaves_includes_the_leaves_of_guards(options):
    model = pydt.learn(make_noisy_table(1), policy=GUARDED, max_leaves=6, **options)
    assert 3 <= model.size <= 6


def test_max_leaves_below_what_the_guards_need_is_an_error():
    policy = "never(yes, [z > 7]). always(yes, [z < 2])."
    with pytest.raises(pydt.PydtError, match="max_leaves must be at least 2 for a tree under"):
        pydt.learn(make_noisy_table(1), policy=policy, max_leaves=1)


def test_monotone_statements_respect_max_depth():
    policy = f"{RISING} monotone(z, [no, yes])."
    for seed in range(5):
        model = pydt.learn(make_noisy_table(seed), policy=policy, max_depth=3)
        assert "|   " * 3 not in get_tree_text(model)


def test_chosen_options_reproduce_the_tuned_tree():
    table = make_noisy_table(2)
    tuned = pydt.learn(table, policy=GUARDED, auto=True)
    repeated = pydt.learn(table, policy=GUARDED, **tuned.tuning.chosen.options)
    assert get_tree_text(tuned) == get_tree_text(repeated)


def test_nominal_column_is_split_along_the_stated_order():
    grades = {"b": "no", "d": "no", "a": "yes", "c": "yes"}
    table = pd.DataFrame([*grades.items()] * 10, columns=["grade", "label"])
    model = pydt.learn(table, policy="monotone(grade, [d, b, c, a], [no, yes]).")
    assert model.size == 2
    assert list(model.predict(table)) == list(table.label)


def test_guard_applies_to_a_category_that_only_a_held_out_row_has():
    table = make_noisy_table(0)
    table.insert(0, "kind", ["rare"] + ["usual"] * 299)
    for label in ("no", "yes"):
        evaluation = pydt.evaluate(table, folds=3, policy=f"always({label}, [kind = rare]).")
        assert evaluation.probabilities[0][evaluation.classes.index(label)] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"linear_leaves": True, "policy": "monotone(x, increasing)."}, "remove linear_leaves"),
        ({"root": "x", "policy": "ignores(x)."}, "root=x would test that column"),
    ],
)
def test_unsupported_options_are_errors(options, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.learn(GRID.assign(y=GRID.x + GRID.z / 7), **options)
