"""Pruning and leaf merging under misclassification costs."""

import math
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

import pydt

from support.generators import make_mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

CLASSES = ["low", "mid", "top"]
COST = {"top": 4.3, ("low", "mid"): 1.7, ("top", "low"): 9.1}
COST_MATRIX = np.array([[0, 1.7, 1], [1, 0, 1], [9.1, 4.3, 0]])  # a row for each actual class


def compute_error_bound(row_count, errors, confidence):
    """Return C4.5's upper confidence limit for a whole number of `errors`."""
    if errors == 0:
        return row_count * (1 - confidence ** (1 / row_count))
    if errors == row_count:
        return errors
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / row_count
    spread = z * z / row_count
    margin = z * math.sqrt((rate * (1 - rate) + spread / 4) / row_count)
    return row_count * (rate + spread / 2 + margin) / (1 + spread)


def prune_naively(tree, rows, confidence):
    """Return the estimated cost of the pruned `tree`, and the label that it gives each row."""
    counts = np.array([(rows.kind == name).sum() for name in CLASSES])
    posterior = counts + 2 / len(CLASSES)
    index = (posterior @ COST_MATRIX).argmin()
    errors = len(rows) - counts[index]
    mean_cost = posterior @ COST_MATRIX[:, index] / (posterior.sum() - posterior[index])
    extra_errors = compute_error_bound(len(rows), errors, confidence) - errors
    as_leaf = counts @ COST_MATRIX[:, index] + mean_cost * extra_errors
    leaf = as_leaf, pd.Series(CLASSES[(counts @ COST_MATRIX).argmin()], rows.index)
    match tree:
        case pydt.Threshold(name, threshold, at_most, above):
            parts = [
                (at_most, rows[rows[name] <= threshold]),
                (above, rows[rows[name] > threshold]),
            ]
        case pydt.Branches(name, branches):
            parts = [(subtree, rows[rows[name] == value]) for value, subtree in branches.items()]
        case _:
            return leaf
    pruned = [prune_naively(subtree, part, confidence) for subtree, part in parts if len(part)]
    as_tree = sum(estimate for estimate, _ in pruned)
    return leaf if as_leaf <= as_tree + 0.1 else (as_tree, pd.concat(p[1] for p in pruned))


def iter_splits(tree):
    """Yield the list of children of each split of `tree`."""
    match tree:
        case pydt.Threshold(_, _, at_most, above):
            children = [at_most, above]
        case pydt.Branches(_, branches) | pydt.Groups(_, branches):
            children = list(branches.values())
        case _:
            return
    yield children
    for child in children:
        yield from iter_splits(child)


@pytest.mark.parametrize(("seed", "confidence"), [*enumerate([0.1, 0.1, 0.25, 0.02])])
def test_pruning_matches_naive_reference(seed, confidence):
    table = make_mixed_table(seed, row_count=300, missing_rate=0)
    unpruned = pydt.learn(table, prune=False, collapse=False)
    options = {"confidence": confidence, "raising": False, "collapse": False, "smoothing": 0}
    model = pydt.learn(table, cost=COST, **options)
    _, expected = prune_naively(unpruned.tree, table, confidence)
    assert 1 < model.size < unpruned.size
    assert model.predict(table).tolist() == expected.sort_index().tolist()


@pytest.mark.parametrize(
    "options", [{}, {"prune": False}, {"max_leaves": 2}, {"algorithm": "cart"}, {"auto": True}]
)
def test_costs_keep_split_that_reduces_no_errors(options):
    rows = np.arange(600)
    table = {"x": rows % 2, "y": np.where(rows % 2, rows % 3 == 0, rows % 50 == 0)}
    assert pydt.learn(table).size == 1
    model = pydt.learn(table, cost={True: 5}, **options)
    assert model.predict({"x": [0, 1]}).tolist() == [False, True]


@pytest.mark.parametrize("seed", range(3))
def test_equal_costs_predict_as_no_costs(seed):
    table = make_mixed_table(seed)
    model = pydt.learn(table, cost=dict.fromkeys(CLASSES, 7), confidence=0.25, smoothing=0)
    assert model.predict(table).tolist() == pydt.learn(table, smoothing=0).predict(table).tolist()


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
@pytest.mark.parametrize("max_leaves", [None, 6])
def test_sibling_leaves_have_different_labels(algorithm, max_leaves):
    for seed in range(3):
        table = make_mixed_table(seed, row_count=400, missing_rate=0)
        model = pydt.learn(table, cost=COST, algorithm=algorithm, max_leaves=max_leaves)
        assert model.size > 2
        for children in iter_splits(model.tree):
            labels = [child.label for child in children if isinstance(child, pydt.Leaf)]
            assert len(labels) == len(set(labels))


@pytest.mark.parametrize("missing_label", ["p", "q"])
def test_merged_leaf_keeps_missing_values(missing_label):
    values = [*"abcd" * 20, *[None] * 10]
    table = pd.DataFrame({"x": values, "y": [*"ppqq" * 20, *missing_label * 10]})
    model = pydt.learn(table, cost={"p": 2}, missing="branch")
    assert model.size == 2
    assert model.predict(table).tolist() == table.y.tolist()


def test_collapse_removes_cart_splits_and_changes_no_label():
    table = make_mixed_table(0, row_count=400)
    options = {"algorithm": "cart", "ccp_alpha": 0.005, "min_leaf": 8}
    model, collapsed = pydt.learn(table, **options), pydt.learn(table, collapse=True, **options)
    assert collapsed.size < model.size
    assert collapsed.predict(table).tolist() == model.predict(table).tolist()


def test_costs_accept_single_class():
    assert pydt.learn({"x": [1, 2, 3, 4], "y": ["a"] * 4}, cost={"a": 3}).size == 1
