"""The figures of a trace, against scikit-learn and against arithmetic on the table itself."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.stats import entropy, norm
from sklearn.tree import DecisionTreeClassifier

import pydt

from support.generators import make_mixed_table

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

parametrize_criteria = pytest.mark.parametrize("criterion", ["entropy", "gini"])


def compute_impurity(labels, criterion="entropy"):
    proportions = labels.value_counts(normalize=True)
    return entropy(proportions, base=2) if criterion == "entropy" else 1 - (proportions**2).sum()


def compute_gain(labels, masks, criterion):
    conditional = sum(m.mean() * compute_impurity(labels[m], criterion) for m in masks if m.any())
    return compute_impurity(labels, criterion) - conditional


def match_rows(table, condition):
    """Return the mask of the rows of `table` that meet the printed `condition`."""
    name, _, relation = condition.partition(" ")
    column, known_relation = table[name], relation.removesuffix(" or missing")
    match known_relation.translate(str.maketrans("", "", "{,}")).split():
        case ["is", "missing"]:
            return column.isna()
        case ["is", "not", "missing"]:
            return column.notna()
        case ["<=", threshold]:
            mask = column <= float(threshold)
        case [">", threshold]:
            mask = column > float(threshold)
        case ["=" | "in", *values]:
            mask = column.isin(values)
        case ["is", "not", *values] | ["not", "in", *values]:
            mask = column.notna() & ~column.isin(values)
    return mask if known_relation == relation else mask | column.isna()


def select_rows(table, path):
    for condition in path:
        table = table[match_rows(table, condition)]
    return table


def make_numeric_table(seed, row_count=300):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(row_count, 3)).round(3), columns=list("abc"))
    return table.assign(y=np.where(table.a + table.b**2 + rng.normal(size=row_count) > 1, "p", "q"))


@pytest.mark.parametrize(
    "options",
    [{"algorithm": "cart"}, {"algorithm": "cart", "criterion": "gini"}, {"missing": "branch"}],
    ids=str,
)
def test_gains_follow_from_printed_conditions(options):
    table, criterion = make_mixed_table(0), options.get("criterion", "entropy")
    trace = pydt.trace(table, depth=2, **options)
    assert len(trace.nodes) >= 7
    for node in trace.nodes:
        rows = select_rows(table, node.path)
        assert dict(node.counts) == rows.kind.value_counts().to_dict()
        assert node.impurity == pytest.approx(compute_impurity(rows.kind, criterion))
        assert node.entropy == pytest.approx(compute_impurity(rows.kind))
        for test in node.candidates:
            masks = [match_rows(rows, f"{test.attribute} {b.outcome}") for b in test.branches]
            assert [mask.sum() for mask in masks] == [b.weight for b in test.branches]
            gain = compute_gain(rows.kind, masks, criterion)
            assert test.gain + test.penalty == pytest.approx(gain, abs=1e-9)
            assert test.conditional_impurity == pytest.approx(node.impurity - gain)


@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"missing": "branch"}], ids=str)
def test_missing_values_take_branch_of_highest_gain(options):
    table = make_mixed_table(1)
    trace = pydt.trace(table, depth=0, **options)
    tests = [t for t in trace.nodes[0].candidates if t.branches[0].gain_with_missing is not None]
    assert len(tests) == 4
    for test in tests:
        is_missing = table[test.attribute].isna()
        known_masks = [
            match_rows(table, f"{test.attribute} {b.outcome}") & ~is_missing for b in test.branches
        ]
        for branch, selected in zip(test.branches, known_masks, strict=True):
            masks = [mask | is_missing if mask is selected else mask for mask in known_masks]
            expected = compute_gain(table.kind, masks, "entropy") - test.penalty
            assert branch.gain_with_missing == pytest.approx(expected)
        assert max(test.branches, key=lambda branch: branch.gain_with_missing).takes_missing
    gains = sorted(branch.gain_with_missing for branch in trace.nodes[0].winner.branches)
    assert f"instead, the gain would be {gains[-2]:.4f}." in str(trace)


@parametrize_criteria
def test_best_first_order_matches_scikit_learn(criterion):
    table = make_numeric_table(0)
    trace = pydt.trace(table, algorithm="cart", criterion=criterion, max_leaves=7, prune=False)
    peer = DecisionTreeClassifier(criterion=criterion, max_leaf_nodes=7, random_state=0)
    tree = peer.fit(table[list("abc")], table.y).tree_
    impurities = tree.impurity * tree.n_node_samples / len(table)
    # scikit-learn numbers the children of a node when it splits it.
    splits = sorted(np.flatnonzero(tree.children_left > 0), key=lambda i: tree.children_left[i])
    expected = [
        impurities[i] - impurities[tree.children_left[i]] - impurities[tree.children_right[i]]
        for i in splits
    ]
    expanded = [step for step in trace.expansions if step.step]
    assert [step.step for step in expanded] == [1, 2, 3, 4, 5, 6]
    assert [step.decrease for step in expanded] == pytest.approx(expected)
    assert [step.fraction * step.gain for step in expanded] == pytest.approx(expected)
    assert {node.path for node in trace.nodes if node.winner} == {step.path for step in expanded}
    assert "not split" in str(trace) and "the tree reached 7 leaves first" in str(trace)


@parametrize_criteria
def test_complexity_pruning_matches_scikit_learn(criterion):
    table, options = make_numeric_table(1), {"criterion": criterion, "ccp_alpha": 0.012}
    trace = pydt.trace(table, algorithm="cart", max_depth=4, **options)
    peer = DecisionTreeClassifier(max_depth=4, random_state=0, **options)
    tree = peer.fit(table[list("abc")], table.y).tree_
    impurities = tree.impurity * tree.n_node_samples / len(table)
    root = trace.complexity_prunings[-1]
    assert (root.path, root.leaf_count) == ((), tree.n_leaves)
    assert root.as_tree == pytest.approx(impurities[tree.children_left < 0].sum())
    assert {step.choice for step in trace.complexity_prunings} == {"leaf", "keep"}
    for step in trace.complexity_prunings:
        labels = select_rows(table, step.path).y
        expected = len(labels) / len(table) * compute_impurity(labels, criterion)
        assert step.as_leaf == pytest.approx(expected)
        assert step.penalty == pytest.approx(0.012 * (step.leaf_count - 1))
        assert (step.choice == "keep") == (step.as_leaf > step.as_tree + step.penalty)


def count_tests(column, test, row_count):
    """Return the number of tests on `column` like the candidate `test`, as a trace defines it."""
    if test.threshold is not None:
        return min(column.nunique(), row_count) - 1
    if test.branches[0].outcome == "is missing":
        return 1
    set_size = test.branches[0].outcome.count(",") + 1
    return math.comb(column.nunique(), set_size) / (1 + (2 * set_size == column.nunique()))


def test_default_cart_penalty_follows_stated_formula():
    table = make_mixed_table(2, row_count=400)
    trace = pydt.trace(table, algorithm="cart", depth=99)
    assert "(classes at the node - 1)/(2 ln 2) + log2(features x tests)" in str(trace)
    winners = {node.path: node.winner for node in trace.nodes}
    steps = [step for step in trace.complexity_prunings if step.leaf_count == 2]
    assert len({step.attribute for step in steps}) >= 3
    for step in steps:
        labels = select_rows(table, step.path).kind
        test_count = count_tests(table[step.attribute], winners[step.path], len(labels))
        penalty = (labels.nunique() - 1) / (2 * math.log(2)) + math.log2(4 * test_count)
        assert step.penalty == pytest.approx(penalty)
        assert step.as_leaf == pytest.approx(len(labels) * compute_impurity(labels))


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "cart", "criterion": "gini", "max_leaves": 6},
        {"algorithm": "cart", "root": "shape"},
        {"missing": "branch", "group_values": True, "root": "colour"},
        {"cost": {"top": 3}, "positive": "low", "smoothing": 2},
    ],
    ids=str,
)
def test_trace_gives_model_of_learn_in_every_format(options):
    table = make_mixed_table(3)
    trace = pydt.trace(table, **options)
    assert trace.model == pydt.learn(table, **options)
    for output_format in ("text", "markdown", "html"):
        assert str(trace.model).splitlines()[-1] in trace.export(output_format)
    document = json.loads(trace.export("json"))
    assert len(document["expansions"]) == len(trace.expansions)
    assert len(document["complexity_prunings"]) == len(trace.complexity_prunings)


def compute_error_limit(row_count, error_count, confidence):
    """Return the upper limit of C4.5 for the errors of a leaf, for a whole `error_count`."""
    if error_count == 0:
        return row_count * (1 - confidence ** (1 / row_count))
    # Wilson's limit, with a continuity correction, is the rate that is z standard errors away.
    z, observed = norm.isf(confidence), (error_count + 0.5) / row_count
    return row_count * brentq(
        lambda rate: rate - observed - z * math.sqrt(rate * (1 - rate) / row_count), observed, 1
    )


def test_cost_estimates_follow_from_counts():
    table, costs = make_numeric_table(2), {"p": 1, "q": 3}
    trace = pydt.trace(table, cost=costs, confidence=0.2, raising=False, min_leaf=8, depth=99)
    estimates = {}
    for node in trace.nodes:
        counts = {"p": 0, "q": 0} | dict(node.counts)
        # The class that is not predicted costs least, with Laplace's correction.
        other = min("qp", key=lambda label: costs[label] * (counts[label] + 1))
        limit = compute_error_limit(sum(counts.values()), counts[other], 0.2)
        estimates[node.path] = costs[other] * limit
        assert (node.leaf_cost.errors, node.leaf_cost.label != other) == (counts[other], True)
        assert node.leaf_cost.estimate == pytest.approx(estimates[node.path])
        assert f"({limit:.2f} - {counts[other]:.2f}) = {estimates[node.path]:.2f}." in str(trace)
    assert len(trace.prunings) >= 3 and "Estimated costs at confidence 0.2" in str(trace)
    for step in trace.prunings:
        children = [path for path in estimates if path and path[:-1] == step.path]
        assert step.as_leaf == pytest.approx(estimates[step.path])
        assert step.as_tree == pytest.approx(sum(estimates[path] for path in children))
        if step.choice == "keep":
            estimates[step.path] = step.as_tree
