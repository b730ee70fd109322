"""`max_leaves`, checked against all pruned subtrees, and `wide_gaps`."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy

import pydt

from support.generators import make_mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

CLASSES = ["low", "mid", "top"]
COST = {"top": 3.1, ("low", "mid"): 0.23, ("top", "low"): 7.3}


def compute_cost(cost, actual, predicted):
    return cost.get((actual, predicted), cost.get(actual, 1)) * (actual != predicted)


def evaluate_cost_leaf(cost, rows):
    """Return the least total `cost` of one label on `rows`, and that label."""
    counts = rows.kind.value_counts().items
    return min(
        (sum(count * compute_cost(cost, actual, label) for actual, count in counts()), label)
        for label in CLASSES
    )


def evaluate_entropy_leaf(rows):
    """Return the entropy of `rows` times their count, and a label that no sibling has."""
    return len(rows) * entropy(rows.kind.value_counts()), rows.index[0]


def enumerate_subtrees(tree, rows, evaluate_leaf):
    """Return (leaf count, loss, label) for each pruned subtree. Only a leaf has a label."""
    subtrees = {(1, *evaluate_leaf(rows))}
    match tree:
        case pydt.Threshold(name, threshold, at_most, above):
            low = rows[name] <= threshold
            parts = [(at_most, rows[low]), (above, rows[~low])]
        case pydt.Branches(name, branches):
            parts = [(subtree, rows[rows[name] == value]) for value, subtree in branches.items()]
        case _:
            return subtrees
    options = [enumerate_subtrees(child, part, evaluate_leaf) for child, part in parts if len(part)]
    for choice in product(*options):
        leaf_labels = {label for _, _, label in choice if label is not None}
        leaf_count = len(leaf_labels) + sum(size for size, _, label in choice if label is None)
        if leaf_count > 1:
            subtrees.add((leaf_count, round(sum(loss for _, loss, _ in choice), 9), None))
    return subtrees


@pytest.mark.parametrize(("seed", "cost"), [(0, {}), (1, {}), (2, {}), (1, COST), (2, COST)])
def test_max_leaves_selects_subtree_with_least_cost(seed, cost):
    table = make_mixed_table(seed, row_count=70, missing_rate=0)
    options = {"prune": False, "collapse": False, "smoothing": 0, "cost": cost or None}
    unpruned = pydt.learn(table, **options)
    subtrees = enumerate_subtrees(unpruned.tree, table, lambda rows: evaluate_cost_leaf(cost, rows))
    assert unpruned.size > 8
    for max_leaves in range(1, unpruned.size):
        model = pydt.learn(table, max_leaves=max_leaves, **options)
        expected = min((loss, size) for size, loss, _ in subtrees if size <= max_leaves)
        pairs = zip(table.kind, model.predict(table), strict=True)
        actual = sum(compute_cost(cost, *pair) for pair in pairs)
        assert (actual, model.size) == pytest.approx(expected)
    assert pydt.learn(table, max_leaves=unpruned.size, **options).tree == unpruned.tree


def test_max_leaves_with_ccp_alpha_selects_subtree_with_least_entropy():
    table = make_mixed_table(0, row_count=70, missing_rate=0)
    unpruned = pydt.learn(table, ccp_alpha=0)
    subtrees = enumerate_subtrees(unpruned.tree, table, evaluate_entropy_leaf)
    for max_leaves in range(1, unpruned.size):
        model = pydt.learn(table, ccp_alpha=0, max_leaves=max_leaves, smoothing=0)
        probabilities = model.predict_proba(table)[table.index, table.kind.map(CLASSES.index)]
        expected = min((loss, size) for size, loss, _ in subtrees if size <= max_leaves)
        assert (-np.log(probabilities).sum(), model.size) == pytest.approx(expected)


@pytest.mark.parametrize("max_leaves", [20, 120, 400])
def test_deep_tree_is_pruned_to_nearly_max_leaves(max_leaves):
    rows = np.repeat(np.arange(500), 2)
    model = pydt.learn({"x": rows, "y": rows % 2}, algorithm="id3", max_leaves=max_leaves)
    assert 0.9 * max_leaves <= model.size <= max_leaves


@pytest.mark.parametrize("scale", [60, 1e140, 10**30])
def test_wide_gaps_breaks_tie_by_gap_width(scale):
    table = {
        "narrow": list(range(20)),
        "wide": [*range(10), *(scale * index for index in range(20, 30))],
        "kind": [0] * 10 + [1] * 10,
    }
    options = {"numeric": ["narrow", "wide"]}
    assert pydt.learn(table, **options).tree.attribute == "narrow"
    assert pydt.learn(table, wide_gaps=True, **options).tree.attribute == "wide"


def test_wide_gaps_is_invariant_to_row_order_with_extreme_values():
    table = make_mixed_table(1, row_count=500, missing_rate=0)
    table.loc[:5, "length"] = [np.inf, -np.inf, 1e308, -1e308, 5e-324, 1e-323]
    model = pydt.learn(table, wide_gaps=True, min_leaf=1)
    assert model.tree == pydt.learn(table[::-1], wide_gaps=True, min_leaf=1).tree


def test_max_leaves_keeps_forced_root():
    table = make_mixed_table(0)
    assert pydt.learn(table, root="count", max_leaves=4).tree.attribute == "count"
    with pytest.raises(pydt.OptionError, match="max_leaves must be at least"):
        pydt.learn(table, root="count", max_leaves=1)


@pytest.mark.parametrize("max_leaves", [0, 2.5])
def test_learn_rejects_invalid_max_leaves(max_leaves):
    with pytest.raises(pydt.OptionError, match=r"^max_leaves "):
        pydt.learn(make_mixed_table(0), max_leaves=max_leaves)
