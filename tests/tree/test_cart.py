"""`algorithm="cart"`, against scikit-learn and against exhaustive search."""

from functools import partial
from math import comb, log

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import pydt
from pydt import IsMissing, Leaf, Threshold

from support.generators import make_mixed_table
from support.naive_branch import (
    compute_impurity,
    iter_binary_splits,
    iter_node_rows,
    route_rows,
    sum_weights,
)
from support.printed_models import get_body_lines
from support.random_problems import encode_problem, learn_problem, make_problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")
learn_cart = partial(pydt.learn, algorithm="cart")
CRITERIA = ["entropy", "gini"]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(20))
def test_leaves_match_scikit_learn(seed, criterion):
    rng = np.random.default_rng(seed)
    row_count, class_count = rng.choice([40, 200, 700]), rng.choice([2, 2, 3, 9])
    features = rng.integers([3, 20, 500, 50_000], size=(row_count, 4)).astype(float)
    scores = (features / features.max(axis=0)).sum(axis=1) + rng.normal(size=row_count) / 3
    labels = (scores * class_count / 2).astype(int) % class_count
    features[rng.random(features.shape) < rng.choice([0, 0.2], 4) * (1 + labels[:, None] % 2)] = (
        None
    )
    # Distinct weights prevent ties between splits, which scikit-learn breaks at random.
    weights = rng.uniform(1, 2, row_count).astype(np.float32).astype(float)
    max_leaves, max_depth = rng.choice([None, 2, 7, 16]), rng.choice([None, None, 4])
    min_leaf, alpha = rng.choice([1, 1, 9]), rng.choice([0, 0.002, 0.02])
    expected = DecisionTreeClassifier(
        criterion=criterion,
        max_leaf_nodes=max_leaves,
        max_depth=max_depth,
        min_weight_fraction_leaf=min_leaf / weights.sum(),
        ccp_alpha=alpha,
        random_state=0,
    ).fit(features, labels, weights)
    model = learn_cart(
        features,
        labels,
        weight=weights,
        weight_type="frequency",
        criterion=criterion,
        max_leaves=max_leaves,
        max_depth=max_depth,
        min_leaf=min_leaf,
        smoothing=0,
        **({"ccp_alpha": alpha} if alpha else {"prune": False}),
    )
    assert np.allclose(model.predict_proba(features), expected.predict_proba(features))


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(20))
def test_every_split_is_the_best_by_exhaustive_search(seed, criterion):
    *problem, _ = make_problem(seed, (8, 30, 70), (0, 0.2), value_counts=(2, 3, 5, 10**6))
    columns, _, all_rows = encode_problem(*problem)
    tree = learn_problem(
        *problem, algorithm="cart", criterion=criterion, prune=False, min_leaf=0.01
    ).tree
    get_impurity = partial(compute_impurity, criterion)
    for node, rows in iter_node_rows(tree, all_rows):
        impurities = [sum(map(get_impurity, parts)) for parts in iter_binary_splits(columns, rows)]
        if isinstance(node, Leaf):
            assert not impurities or get_impurity(rows) < 1e-9
        else:
            (_, left), (_, right) = route_rows(node, rows)
            assert get_impurity(left) + get_impurity(right) == pytest.approx(min(impurities))


@pytest.mark.parametrize("seed", range(15))
def test_min_leaf_holds_for_every_leaf(seed):
    *problem, _ = make_problem(seed, (120, 400), (0, 0.03, 0.25))
    tree = learn_problem(*problem, algorithm="cart", prune=False, min_leaf=11).tree
    nodes = iter_node_rows(tree, encode_problem(*problem)[2])
    assert min(sum_weights(rows) for _, rows in nodes) > 11 - 1e-6


def prune_by_description_length(tree, rows, columns, value_counts):
    """Return the cost in nats of the best pruning of `tree`, and the rows of its leaves."""
    as_leaf = compute_impurity("entropy", rows) * log(2)
    if isinstance(tree, Leaf):
        return as_leaf, [rows]
    value_count = value_counts[tree.attribute]
    if isinstance(tree, IsMissing):
        test_count = 1
    elif isinstance(tree, Threshold):
        test_count = max(1, min(value_count, sum_weights(rows)) - 1)
    else:
        key = next(iter(tree.branches))
        size = len(key) if isinstance(key, tuple) else 1
        test_count = comb(value_count, size) / (2 if 2 * size == value_count else 1)
    cost = (len({label for _, label, _ in rows}) - 1) / 2 + log(len(columns) * test_count)
    leaves = []
    for branch in route_rows(tree, rows):
        branch_cost, branch_leaves = prune_by_description_length(*branch, columns, value_counts)
        cost, leaves = cost + branch_cost, leaves + branch_leaves
    return (cost, leaves) if cost < as_leaf - 1e-9 else (as_leaf, [rows])


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(8))
def test_default_pruning_minimises_description_length(seed, criterion):
    cells, labels, weights, _ = make_problem(seed, [400], (0, 0.2))
    columns, _, rows = encode_problem(cells, labels, weights)
    value_counts = {f"x{index}": len(set(values) - {None}) for index, values in enumerate(cells)}
    # At this depth the limit on consecutive weak splits cannot apply.
    learn = partial(
        learn_problem, cells, labels, weights, algorithm="cart", criterion=criterion, max_depth=3
    )
    _, expected = prune_by_description_length(learn(prune=False).tree, rows, columns, value_counts)
    nodes = iter_node_rows(learn().tree, rows)
    assert [part for node, part in nodes if isinstance(node, Leaf)] == expected


@pytest.mark.parametrize("class_count", [2, 10])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_default_tree_ignores_noise(criterion, class_count):
    rng, row_count = np.random.default_rng(0), 3000
    table = pd.DataFrame(rng.random((row_count, 6))).add_prefix("x")
    for value_count in (5, 50, 1000, 10**6):
        table[f"c{value_count}"] = [f"v{v}" for v in rng.integers(value_count, size=row_count)]
    labels = rng.integers(class_count, size=row_count)
    model = learn_cart(table, labels, criterion=criterion, nominal=list(table)[6:])
    assert model.size == 1


@pytest.mark.parametrize("criterion", CRITERIA)
def test_weak_signal_beats_high_cardinality_noise(criterion):
    rng, row_count = np.random.default_rng(0), 4000
    table = pd.DataFrame({"signal": rng.integers(2, size=row_count)})
    for value_count in (300, 2000, 10**6):
        table[f"c{value_count}"] = [f"v{v}" for v in rng.integers(value_count, size=row_count)]
    labels = rng.random(row_count) < 0.45 + 0.1 * table.signal
    options = {"criterion": criterion, "max_leaves": 2, "prune": False}
    assert learn_cart(table, labels, nominal=list(table)[1:], **options).tree.attribute == "signal"


@pytest.mark.parametrize("class_count", [2, 5])
def test_informative_high_cardinality_column_needs_one_leaf_per_class(class_count):
    codes = np.random.default_rng(0).integers(300, size=6000)
    table = pd.DataFrame({"city": [f"c{code}" for code in codes], "y": codes % class_count})
    model = learn_cart(table)
    assert model.size == class_count
    assert list(model.predict(table)) == list(table.y)


def test_noisy_high_cardinality_column_separates_many_classes():
    rng, row_count, class_count = np.random.default_rng(0), 4000, 30
    codes = rng.integers(400, size=row_count)
    noise = rng.integers(class_count, size=row_count)
    labels = np.where(rng.random(row_count) < 0.7, codes % class_count, noise)
    model = learn_cart({"city": [f"c{code}" for code in codes]}, [f"k{label}" for label in labels])
    predictions = model.predict({"city": [f"c{code}" for code in range(400)]})
    assert np.mean(predictions == [f"k{code % class_count}" for code in range(400)]) > 0.9


def test_split_that_only_improves_probabilities_is_kept():
    table = {"x": [0] * 200 + [1] * 200, "y": ["good"] * 330 + ["bad"] * 70}
    assert pydt.learn(table).size == 1
    assert learn_cart(table).tree == Threshold(
        "x", 0, Leaf("good"), Leaf("good"), missing="at_most"
    )


def test_parity_of_three_columns_is_learned():
    bits = np.tile(np.indices([2, 2, 2]).reshape(3, -1).T, (20, 1))
    assert learn_cart(bits, bits.sum(axis=1) % 2).size == 8


def test_category_absent_at_a_node_goes_with_the_larger_side():
    rows = (
        [("p", "a", "no")] * 30
        + [("p", "b", "yes")] * 10
        + [("q", "abc"[i % 3], "other") for i in range(90)]
    )
    model = learn_cart(pd.DataFrame(rows, columns=["group", "value", "y"]))
    assert model.predict({"group": "p", "value": "c"}) == "no"


@pytest.mark.parametrize("listed_weight", [1, 100])
def test_only_the_shorter_set_is_printed(listed_weight):
    values = [f"v{index % 30}" for index in range(600)]
    labels = [value in ("v1", "v2") for value in values]
    weights = [listed_weight if label else 1 for label in labels]
    first, second = get_body_lines(learn_cart({"x": values}, labels, weight=weights))[:2]
    assert first.startswith("x in {v1, v2} ")
    assert "v3" not in second


def test_forced_root_counts_towards_max_leaves():
    model = learn_cart(make_mixed_table(0, 500), root="shape", max_leaves=5, prune=False)
    assert (model.tree.attribute, model.size) == ("shape", 5)


def test_c45_accepts_ccp_alpha():
    table = {"x": [0] * 200 + [1] * 200, "y": ["good"] * 330 + ["bad"] * 70}
    stump = DecisionTreeClassifier(criterion="entropy")
    gain = stump.cost_complexity_pruning_path(np.c_[table["x"]], table["y"]).ccp_alphas[-1]
    assert [pydt.learn(table, ccp_alpha=gain * factor).size for factor in (0.99, 1.01)] == [2, 1]


@pytest.mark.parametrize(
    "options", [{}, {"criterion": "gini", "prune": False}, {"max_leaves": 30, "prune": False}]
)
def test_tree_is_independent_of_row_order_and_thread_count(options):
    table = make_mixed_table(2, 3000)
    model = learn_cart(table, jobs=1, **options)
    assert model.size > 10
    assert learn_cart(table.sample(frac=1, random_state=0), jobs=3, **options).tree == model.tree


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "gini"}, "criterion does not apply to algorithm=c45.*: cart"),
        ({"algorithm": "cart", "confidence": 0.1}, "confidence does not apply.*: c45, id3"),
        ({"algorithm": "cart", "group_values": True}, "group_values does not apply"),
        ({"algorithm": "cart", "rules": True}, "rules does not apply"),
        ({"algorithm": "cart", "missing": "fractional"}, "missing=fractional cannot be used"),
        ({"algorithm": "cart", "criterion": "twoing"}, "entropy, gini"),
        ({"missing": "branch", "rules": True}, "missing=branch cannot be used with rules"),
        ({"ccp_alpha": 0.1, "prune": False}, "ccp_alpha=0.1 cannot be used with prune=false"),
        ({"ccp_alpha": 0.1, "confidence": 0.1}, "replaces error-based pruning"),
    ],
)
def test_inapplicable_option_is_an_error(options, message):
    with pytest.raises(pydt.OptionError, match=message):
        pydt.learn(make_mixed_table(0, 20), **options)
