"""Feature importances equal the normalised information gains, recomputed from the training rows."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Branches, Threshold

from support.generators import make_mixed_table
from support.paths import TENNIS
from support.single_column import learn_column


def compute_total_entropy(labels, weights):
    """Return the entropy of the weighted `labels` in bits, multiplied by their total weight."""
    class_weights = weights[weights > 0].groupby(labels).sum()
    return (class_weights * np.log2(class_weights.sum() / class_weights)).sum()


def compute_gains(tree, table, weights):
    """Return each attribute's total information gain in `tree`, for the weighted rows of `table`.

    A row with a missing value follows every branch, in proportion to the branch's known weight.
    """
    match tree:
        case Threshold(name, threshold, at_most, above):
            branches = [(table[name] <= threshold, at_most), (table[name] > threshold, above)]
        case Branches(name, subtrees):
            branches = [(table[name] == value, subtree) for value, subtree in subtrees.items()]
        case _:
            return Counter()
    is_missing = table[name].isna()
    gains = Counter({name: compute_total_entropy(table.kind, weights)})
    for is_in_branch, subtree in branches:
        fraction = weights[is_in_branch].sum() / weights[~is_missing].sum()
        branch_weights = weights * (is_in_branch + fraction * is_missing)
        gains[name] -= compute_total_entropy(table.kind, branch_weights)
        gains.update(compute_gains(subtree, table, branch_weights))
    return gains


@pytest.mark.parametrize("missing_rate", [0, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_importances_equal_recomputed_information_gains(seed, missing_rate):
    table = make_mixed_table(seed, missing_rate=missing_rate)
    model = pydt.learn(table)
    gains = compute_gains(model.tree, table, pd.Series(1.0, table.index))
    assert len(gains) >= 3
    expected = {name: gains[name] / gains.total() for name in table.columns.drop("kind")}
    assert dict(model.importances) == pytest.approx(expected, abs=1e-6)


def test_play_tennis_importances_equal_the_textbook_gains():
    """The root gains 0.2467 bits on 14 rows; the two splits below it 0.9710 bits on 5 rows each."""
    gains = {"outlook": 14 * 0.2467, "temperature": 0, "humidity": 5 * 0.971, "wind": 5 * 0.971}
    expected = {name: gain / sum(gains.values()) for name, gain in gains.items()}
    assert dict(pydt.learn(TENNIS).importances) == pytest.approx(expected, abs=1e-4)


def test_importances_of_a_single_leaf_are_zero():
    assert learn_column([0] * 8).importances == {"x": 0}
