"""`missing="branch"`: each split sends missing values down one branch, which it learns."""

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import IsMissing, Leaf, Threshold

from support.generators import make_mixed_table
from support.naive_branch import NaiveBranchC45, iter_node_rows, route_rows, sum_weights
from support.random_problems import encode_problem, learn_problem, make_problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")
ALGORITHMS = ["c45", "id3", "cart"]


def sort_leaves(leaves):
    return sorted((sorted(map(id, rows)), label) for label, rows in leaves)


@pytest.mark.parametrize("seed", range(60))
def test_c45_matches_naive_reference(seed):
    *problem, options = make_problem(seed, row_counts=(6, 15, 40, 90), missing_rates=(0, 0.1, 0.4))
    columns, classes, rows = encode_problem(*problem)
    tree = learn_problem(*problem, missing="branch", **options).tree
    nodes = iter_node_rows(tree, rows)
    leaves = [(node.label, part) for node, part in nodes if isinstance(node, Leaf)]
    expected = NaiveBranchC45(columns, classes, rows, **options).list_leaves()
    assert sort_leaves(leaves) == sort_leaves(expected)


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart"}])
@pytest.mark.parametrize("seed", range(8))
def test_complete_column_sends_missing_values_down_largest_branch(seed, options):
    *problem, _ = make_problem(seed, row_counts=[400], missing_rates=[0])
    tree = learn_problem(*problem, missing="branch", **options).tree
    for node, rows in iter_node_rows(tree, encode_problem(*problem)[2]):
        if not isinstance(node, Leaf):
            probe = ([None] * len(problem[0]), 0, 0)
            parts = [part for _, part in route_rows(node, [*rows, probe])]
            [taken] = [part for part in parts if probe in part]
            assert sum_weights(taken) == pytest.approx(max(map(sum_weights, parts)))


def test_complete_table_gives_the_fractional_predictions():
    table = make_mixed_table(0, 600, missing_rate=0)
    fractional, branch = (pydt.learn(table, missing=name) for name in ("fractional", "branch"))
    assert np.array_equal(branch.predict_proba(table), fractional.predict_proba(table))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("value", [7, "only"])
def test_column_with_one_value_is_tested_for_missingness(algorithm, value):
    table = {"x": [value] * 20 + [None] * 10, "y": ["no"] * 20 + ["yes"] * 10}
    tree = pydt.learn(table, algorithm=algorithm, missing="branch").tree
    assert tree == IsMissing("x", Leaf("yes"), Leaf("no"))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("label", "side"), [("low", "at_most"), ("high", "above")])
def test_missing_values_join_the_side_with_their_class(algorithm, label, side):
    labels = ["low"] * 10 + ["high"] * 30 + [label] * 5
    table = {"x": [1] * 10 + [2] * 30 + [None] * 5, "y": labels}
    tree = pydt.learn(table, algorithm=algorithm, missing="branch").tree
    assert tree == Threshold("x", 1, Leaf("low"), Leaf("high"), missing=side)


@pytest.mark.parametrize(
    "options",
    [
        {"prune": False},
        {"group_values": True},
        {"root": "x"},
        {"algorithm": "id3"},
        {"algorithm": "cart"},
    ],
)
@pytest.mark.parametrize("value_count", [4, 100])
@pytest.mark.parametrize("is_ordinal", [False, True])
def test_missing_category_joins_the_branch_with_its_class(options, value_count, is_ordinal):
    values = [f"v{index:02}" for index in range(value_count)]
    cells = pd.Categorical([*values * 30, *[None] * 9], values, ordered=is_ordinal)
    is_last = np.asarray((cells == values[-1]) | cells.isna())
    table = pd.DataFrame({"x": cells, "y": np.where(is_last, "yes", "no")})
    model = pydt.learn(table, missing="branch", **options)
    assert list(model.predict(table)) == list(table.y)
    assert "IsMissing" not in repr(model.tree)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_forced_root_can_test_missingness(algorithm):
    table = {"a": list("pq") * 10, "x": [1] * 10 + [None] * 10, "y": list("pq") * 10}
    tree = pydt.learn(table, algorithm=algorithm, missing="branch", root="x").tree
    assert isinstance(tree, IsMissing)


@pytest.mark.parametrize("options", [{}, {"group_values": True}, {"wide_gaps": True}])
def test_rows_stay_whole_in_any_order_on_any_threads(options):
    table = make_mixed_table(1, 3000)
    model = pydt.learn(table, missing="branch", smoothing=0, jobs=1, **options)
    shuffled = table.sample(frac=1, random_state=0)
    assert pydt.learn(shuffled, missing="branch", jobs=3, **options).tree == model.tree
    assert model.size > 10
    class_counts = table.kind.value_counts().sort_index()
    assert model.predict_proba(table).sum(axis=0) == pytest.approx(class_counts.to_numpy())
