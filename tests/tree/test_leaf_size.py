"""How row weights, `min_leaf` and `collapse` decide whether a node is split."""

import pytest

import pydt
from pydt import DataWarning

from support.single_column import LABELS, learn_column


def test_min_leaf_is_compared_with_total_weight():
    assert learn_column([0, 1], ["no", "yes"]).size == 1
    assert learn_column([0, 1], ["no", "yes"], weight=[2, 2]).size == 2
    with pytest.warns(DataWarning, match="1 row with no weight"):
        model = learn_column([0, 1, 0], ["no", "yes", "maybe"], weight=[2, 2, 0])
    assert model == learn_column([0, 1], ["no", "yes"], weight=[2, 2])


def test_small_weights_are_relative_unless_declared_frequencies():
    assert learn_column([0, 1] * 4, weight=[1 / 8] * 8).size == 2
    assert learn_column([0, 1] * 4, weight=[1 / 8] * 8, weight_type="frequency").size == 1
    with pytest.raises(pydt.DataError, match="counts of rows"):
        learn_column([0, 1] * 4, weight=[1e-9, 1e-8] * 4, weight_type="frequency")


def test_weight_column_is_not_a_feature():
    model = pydt.learn({"x": ["rain", "sun"] * 4, "play": LABELS, "w": [1, 2] * 4}, weight="w")
    assert [attribute.name for attribute in model.attributes] == ["x"]
    assert model.predict({"x": "sun"}) == "yes"


def test_collapse_false_keeps_split_whose_leaves_have_one_label():
    values, labels = [0] * 10 + [1] * 10, ["good"] * 16 + ["bad"] * 4
    assert pydt.learn({"x": values}, labels, prune=False).size == 1
    model = pydt.learn({"x": values}, labels, prune=False, collapse=False, smoothing=0)
    assert model.predict_proba({"x": [0, 1]}).tolist() == [[0, 1], [0.4, 0.6]]
