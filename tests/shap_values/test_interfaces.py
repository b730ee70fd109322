"""SHAP values through Python, scikit-learn, the REPL and the package shap."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
lazy import matplotlib.pyplot as plt
lazy import shap
lazy from sklearn.tree import DecisionTreeRegressor

import pydt
lazy from pydt.sklearn import TreeClassifier, TreeRegressor

from support.generators import make_dated_table, make_mixed_table
from support.paths import PENGUINS
from support.random_saved_models import make_random_model
from support.runners import get_stdout, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")


@pytest.fixture(scope="module")
def binary_table():
    return make_mixed_table(0).replace({"top": "mid"})


@pytest.mark.parametrize(
    ("options", "scale", "score_shape"),
    [
        ({}, "probability", (2,)),
        ({"algorithm": "boosting", "trees": 3}, "log_odds", ()),
        ({"target": "length", "task": "regression"}, "value", ()),
    ],
)
def test_shapes_for_a_table_a_dict_and_no_rows(binary_table, options, scale, score_shape):
    model = pydt.learn(binary_table.dropna(subset="length"), **options)
    result = model.shap_values(binary_table)
    assert result.scale == scale
    assert result.feature_names == [attribute.name for attribute in model.attributes]
    assert result.values.shape == (200, 4, *score_shape)
    assert result.base_values.shape == (200, *score_shape)
    assert model.shap_values(binary_table[:0]).values.shape == (0, 4, *score_shape)
    single = model.shap_values(binary_table.iloc[5].to_dict())
    assert (single.data.shape, np.shape(single.base_values)) == ((4,), score_shape)
    assert_allclose(single.values, result.values[5], atol=1e-10)


def test_data_has_tested_and_untested_columns():
    table = pd.DataFrame(
        {
            "size": [1, 2, 3, 4, None, 6],
            "day": [date(2020, 1, 1 + index % 2) for index in range(6)],
            "text": ["a", "b", None, "a", "b", "a"],
        }
    )
    model = pydt.learn(table, list("pppqqq"), max_depth=1)
    result = pickle.loads(pickle.dumps(model.shap_values(table)))
    assert np.where(table.isna(), pd.isna(result.data), result.data == table.to_numpy()).all()
    assert not result.values[:, 1:].any()
    assert np.isnan(model.shap_values({"size": 2, "day": "never"}).data).tolist() == [0, 1, 1]


def test_single_leaf_has_only_a_base_value():
    result = pydt.learn({"x": [1, 2, 3], "y": list("aab")}).shap_values({"x": 1})
    assert not result.values.any()
    assert_allclose(result.base_values, [2 / 3, 1 / 3])


def test_prediction_options_apply(penguin_model, penguin_table):
    with pytest.raises(pydt.DataError, match="never saw"):
        penguin_model.shap_values(penguin_table.assign(island="Skye"), unseen="error")
    assert_array_equal(
        penguin_model.shap_values(PENGUINS).values, penguin_model.shap_values(penguin_table).values
    )


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_relational_model_explains_its_derived_features():
    directory = PENGUINS.parent / "relational"
    customers = directory / "customers.csv"
    related = {"orders": (directory / "orders.csv", "customer_id")}
    model = pydt.learn(customers, target="churned", related=related)
    result = model.shap_values(customers, related=related)
    expected = model.predict_proba(customers, related=related)
    assert_allclose(result.base_values + result.values.sum(axis=1), expected)
    assert "orders" in result.feature_names[abs(result.values).sum(axis=(0, 2)).argmax()]


def test_guard_is_reported(binary_table, tmp_path):
    policy = "never(low, [length > 1])."
    model = pydt.learn(binary_table, algorithm="boosting", trees=3, policy=policy)
    with pytest.warns(pydt.DataWarning, match="guard"):
        result = model.shap_values(binary_table)
    assert result.guarded[binary_table.length > 1].all()
    assert not result.guarded[binary_table.length <= 1].any()
    model.save(tmp_path / "m")
    goal = "dt_load(m, M), dt_shap_values(M, [length-2], guarded([1], shap(_, _)))"
    get_stdout(run_prolog(goal, cwd=tmp_path))


@pytest.mark.parametrize("kind", ["linear", "softmax"])
def test_repl_gives_the_same_values(load_text, tmp_path, kind):
    model = load_text(make_random_model(kind, 1).text)
    goal = """dt_load('saved.model', M), dt_shap_values(M, [x-1.5, colour-red], Shap),
        forall(( sub_term(shap(Base, Pairs), Shap), member(_-Value, [base-Base|Pairs]) ),
               writeln(Value))"""
    printed = np.array(get_stdout(run_prolog(goal, cwd=tmp_path)).split(), float)
    result = model.shap_values({"x": 1.5, "n": None, "colour": "red"})
    assert_allclose(printed, np.concat([[result.base_values], result.values]).T.ravel())


def test_estimators_have_a_feature_for_each_column(binary_table):
    X, y = binary_table.iloc[:, :-1], binary_table.kind
    classifier = TreeClassifier(ignore=["count"]).fit(X, y)
    result = classifier.shap_values(X.to_numpy())
    assert result.feature_names == list(X)
    assert not result.values[:, 1].any()
    assert_allclose(result.base_values + result.values.sum(axis=1), classifier.predict_proba(X))
    regressor = TreeRegressor().fit(X, (y == "low") * 1.5)
    result = regressor.shap_values(X)
    assert_allclose(result.base_values + result.values.sum(axis=1), regressor.predict(X), atol=1e-9)


def format_regression_tree(tree):
    """Return the saved text of the `tree_` of scikit-learn, whose nodes are in preorder."""
    lines = [f"attribute(x{index}, real, range(0.0, 1.0), [])" for index in range(tree.n_features)]
    lines.append("target(attribute(y, real, range(0.0, 1.0), []))")
    for node, feature in enumerate(tree.feature):
        moments, limit = f"moments({tree.n_node_samples[node]}, 0.0, 0.0)", tree.threshold[node]
        outcomes = f"[or_missing(at_most({limit})), above({limit})]"
        leaf = f"leaf({tree.value[node].item():.17e}, {moments})"
        lines.append(f"test(x{feature}, {moments}, {outcomes})" if feature >= 0 else leaf)
    return ".\n".join(["pydt_model(2)", *lines, "end_of_model", ""])


def test_deep_tree_equals_tree_explainer(load_text):
    rng = np.random.default_rng(0)
    X = rng.integers(8, size=(300, 25)).astype(float)
    peer = DecisionTreeRegressor(random_state=0).fit(X, rng.normal(size=300))
    assert peer.get_depth() > 15
    expected = shap.TreeExplainer(peer)(X)
    result = load_text(format_regression_tree(peer.tree_)).shap_values(X)
    assert_allclose(result.values, expected.values, atol=1e-9)
    assert_allclose(result.base_values, expected.base_values)
    assert_array_equal(result.data, expected.data)


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")  # shap sorts NaN
def test_shap_plots_accept_text_dates_and_missing_values():
    table = make_dated_table(1)
    model = pydt.learn(table)
    explanation = model.shap_values(table).to_shap("q")
    plt.switch_backend("agg")
    shap.plots.beeswarm(explanation, show=False)
    shap.plots.bar(explanation, show=False)
    shap.plots.scatter(explanation[:, "day"], color=explanation, show=False)
    axes = shap.plots.scatter(explanation[:, "text"], show=False)
    assert {label.get_text() for label in axes.get_xticklabels()} == {*"abcd", "missing"}
    row = table.dropna().iloc[0]
    plt.figure()
    shap.plots.waterfall(model.shap_values(row.to_dict()).to_shap("q"), show=False)
    assert f"{row.text} = text" in [
        label.get_text() for label in plt.gcf().axes[0].get_yticklabels()
    ]
    plt.close("all")


def test_to_shap_selects_a_class(binary_table, penguin_model, penguin_table):
    for options in {}, {"algorithm": "boosting", "trees": 3}:
        result = pydt.learn(binary_table, **options).shap_values(binary_table)
        assert_array_equal(result.to_shap().values, result.to_shap("mid").values)
        assert_array_equal(result.to_shap("low").values, -result.to_shap("mid").values)
    result = penguin_model.shap_values(penguin_table)
    assert_array_equal(result.to_shap("Gentoo").values, result.values[..., 2])
    for label in None, "Emperor":
        with pytest.raises(pydt.OptionError, match="one of 'Adelie', 'Chinstrap'"):
            result.to_shap(label)
