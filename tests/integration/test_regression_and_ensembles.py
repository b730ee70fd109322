"""Regression models and ensembles are the same through every interface and source of rows."""

import io
import pickle
from functools import cache
from math import inf
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import pydt
from pydt.sklearn import TreeClassifier, TreeRegressor

from support.paths import HOUSES
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = pytest.mark.usefixtures("in_tmp_path")

TABLE = pd.read_csv(HOUSES)
CASES = {
    "regression tree": ("price", {"max_depth": 3}),
    "linear leaves": ("price", {"linear_leaves": True, "max_depth": 2}),
    "regression forest": ("price", {"algorithm": "forest", "trees": 4, "max_depth": 4, "seed": 3}),
    "boosted regression": ("price", {"algorithm": "boosting", "trees": 6, "learning_rate": 0.3}),
    "scorecard": ("price", {"algorithm": "boosting", "trees": 20, "max_depth": 1}),
    "forest": ("district", {"algorithm": "forest", "trees": 4, "max_depth": 4}),
    "binary boosting": ("type", {"algorithm": "boosting", "trees": 6}),
    "multiclass boosting": ("district", {"algorithm": "boosting", "trees": 4}),
}
UNUSUAL_ROWS = [
    dict.fromkeys(TABLE),
    TABLE.iloc[0].to_dict() | {"area": 80.5, "age": -inf, "station_km": inf},
    TABLE.iloc[1].to_dict() | {"area": 10**30, "rooms": None, "condition": None},
]


@cache
def learn_case(name):
    target, options = CASES[name]
    return pydt.learn(HOUSES, target=target, **options)


def is_satisfied(condition, row):
    if (value := row[condition.attribute]) is None:
        return condition.or_missing or condition.relation == "unknown"
    match condition.relation:
        case "known" | "unknown":
            return condition.relation == "known"
        case "=":
            return value == condition.value
        case "in":
            return value in condition.value
    return (value <= condition.value) == {"<=": True, ">": False}[condition.relation]


def find_leaf(node, row):
    while not isinstance(node, pydt.Leaf):
        value = row[node.attribute]
        match node:
            case pydt.IsMissing():
                node = node.missing if value is None else node.known
            case pydt.Threshold() if value is None:
                node = getattr(node, node.missing)
            case pydt.Threshold():
                node = node.at_most if value <= node.threshold else node.above
            case pydt.Groups():
                node = node.branches[next((k for k in node.branches if value in k), node.missing)]
            case pydt.Branches():
                node = node.branches[node.missing if value is None else value]
    return node


def evaluate_equation(equation, row):
    total = equation.intercept
    for term in equation.terms:
        if isinstance(term, pydt.Indicator):
            total += term.coefficient * is_satisfied(term.condition, row)
        else:
            value = row[term.attribute]
            value = term.fill if value is None else min(max(value, term.low), term.high)
            total += term.coefficient * value
    return min(max(total, equation.low), equation.high)


@pytest.fixture(scope="module")
def rows():
    return TABLE.astype(object).where(TABLE.notna(), None).to_dict("records")


@pytest.mark.parametrize("name", CASES)
def test_interfaces_learn_the_same_model(name):
    (target, options), model = CASES[name], learn_case(name)
    assert pydt.learn(TABLE, target=target, **options) == model
    estimator = (TreeRegressor if model.task == "regression" else TreeClassifier)(**options)
    assert estimator.fit(TABLE.drop(columns=target), TABLE[target]).model_ == model
    assert pickle.loads(pickle.dumps(model)) == model

    flags = [f"--{k.replace('_', '-')}={v}".removesuffix("=True") for k, v in options.items()]
    printed = get_stdout(invoke_cli("learn", HOUSES, "--target", target, *flags, "-o", "cli.model"))
    assert pydt.load("cli.model") == model
    assert printed == get_stdout(invoke_cli("show", "cli.model")) == f"{model}\n"

    get_stdout(invoke_cli("facts", HOUSES, "--target", target, "-o", "data.pl"))
    terms = ", ".join(f"{key}({value})".lower() for key, value in options.items())
    goal = f"dt_learn(data, M, [{terms}]), dt_save(M, 'repl.model'), dt_tree_count(M, N), print(N)"
    assert get_stdout(run_prolog(goal, "data.pl")) == str(model.tree_count)
    assert pydt.load("repl.model").predict(TABLE).tolist() == model.predict(TABLE).tolist()


@pytest.mark.parametrize("name", CASES)
def test_sources_of_rows_give_identical_predictions(name, rows, monkeypatch):
    model = learn_case(name)
    expected = model.predict(TABLE).tolist()
    assert [model.predict(row) for row in rows[:50]] == expected[:50]
    assert [model.predict(row) for row in UNUSUAL_ROWS] == model.predict(UNUSUAL_ROWS).tolist()
    series = model.predict(dd.from_pandas(TABLE, npartitions=3))
    assert series.compute().tolist() == expected
    assert (series.dtype == np.float64) == (model.task == "regression")

    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 5000)
    assert model.predict(HOUSES).tolist() == expected
    model.save("saved.model")
    output = get_stdout(invoke_cli("predict", "saved.model", HOUSES))
    assert output.split() == ["prediction", *map(str, expected)]


def test_probabilities_of_an_ensemble_are_written_in_parts(monkeypatch):
    monkeypatch.setattr("pydt.cli.prediction_table.MAX_BATCH_CELL_COUNT", 600)
    (model := learn_case("multiclass boosting")).save("saved.model")
    output = get_stdout(invoke_cli("predict", "saved.model", HOUSES, "--proba"))
    probabilities = pd.read_csv(io.StringIO(output)).drop(columns="prediction")
    np.testing.assert_allclose(probabilities, model.predict_proba(TABLE), atol=1e-12)


def test_regression_leaves_describe_their_training_rows(rows):
    model = learn_case("regression tree")
    assert pickle.loads(pickle.dumps(model.tree)) == eval(repr(model.tree), vars(pydt))
    leaves = [find_leaf(model.tree, row) for row in rows]
    assert [leaf.label for leaf in leaves] == model.predict(TABLE).tolist()
    for leaf in set(leaves):
        prices = TABLE.price[[other is leaf for other in leaves]]
        expected = prices.mean(), prices.std(ddof=0), len(prices)
        assert (leaf.label, leaf.spread, leaf.count) == pytest.approx(expected)


def test_equations_reproduce_the_predictions(rows):
    model, rows = learn_case("linear leaves"), rows + UNUSUAL_ROWS
    leaves = [find_leaf(model.tree, row) for row in rows]
    assert any(leaf.equation for leaf in leaves)
    assert eval(repr(model.tree), vars(pydt)) == model.tree
    assert model.predict(rows).tolist() == [
        evaluate_equation(leaf.equation, row) if leaf.equation else leaf.label
        for leaf, row in zip(leaves, rows, strict=True)
    ]


def test_scorecard_reproduces_the_predictions(rows):
    model, rows = learn_case("scorecard"), rows + UNUSUAL_ROWS
    totals = np.full(len(rows), *model.scorecard.base)
    for bins in model.scorecard.tables.values():
        assert sum(entry.count for entry in bins) == len(TABLE)
        for index, row in enumerate(rows):
            (match,) = (b for b in bins if all(is_satisfied(c, row) for c in b.conditions))
            totals[index] += match.scores[0]
    np.testing.assert_allclose(totals, model.predict(rows))


def test_inapplicable_operations_raise_model_errors():
    tree, forest = learn_case("regression tree"), learn_case("forest")
    assert (tree.classes, tree.tree_count, tree.oob_score) == ((), 1, None)
    with pytest.raises(pydt.ModelError, match=r"predict_proba needs .* a regression model"):
        tree.predict_proba(TABLE)
    for name in ("tree", "rules", "scorecard"):
        with pytest.raises(pydt.ModelError, match="this model is an ensemble"):
            getattr(forest, name)
    tree.save("saved.model")
    result = invoke_cli("predict", "saved.model", HOUSES, "--proba", "-o", "predictions.csv")
    assert (result.exit_code, Path("predictions.csv").exists()) == (2, False)
    assert "--proba needs" in result.stderr
