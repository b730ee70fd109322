"""Exports of regression trees, linear leaves, forests, boosted trees and scorecards."""

import random
import re
import sqlite3
from contextlib import closing
from functools import partial

import duckdb
import pytest
from export.saved_models import (
    ATTRIBUTES,
    MOMENTS,
    NAMES,
    make_ensemble,
    make_equation,
    make_guards,
    make_number,
    make_rows,
    make_tree,
)

import pydt

from support.export_runners import ExportCase
from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


@pytest.fixture(scope="module")
def regression_cases(load_model):
    rng = random.Random(1)

    def make_case(name, make_prediction, depth):
        tree = make_tree(rng, make_prediction, MOMENTS, depth)
        return ExportCase(name, load_model(ATTRIBUTES, tree, None), make_rows(rng))

    def make_mixed_prediction():
        return make_equation(rng, rng.randrange(5)) if rng.random() < 0.8 else make_number(rng)

    return [
        make_case("constant", partial(make_number, rng), 0),
        make_case("deep", partial(make_number, rng), 14),
        make_case("no terms", partial(make_equation, rng, 0), 0),
        make_case("one long equation", partial(make_equation, rng, 200), 0),
        make_case("linear leaves", make_mixed_prediction, 5),
    ]


@pytest.fixture(scope="module")
def ensemble_cases(load_model):
    rng = random.Random(2)

    def make_case(name, link, *arguments, proba=True, **options):
        model = load_model(*make_ensemble(rng, link, *arguments, **options))
        tolerance = 0 if link == "identity" else 1e-15
        return ExportCase(name, model, make_rows(rng), proba, tolerance)

    costs = "[c000-3, (c001:c000)-0.5]"
    return [
        make_case("no trees", "softmax", 3, []),
        make_case("constant trees", "identity", 0, [0, 0]),
        make_case("large points", "identity", 0, [3, 0, 14], max_points=2**50, divisor=0.3),
        make_case("32-bit points, two batches", "identity", 0, [1] * 101, max_points=2**31 - 1),
        make_case("forest", "identity", 3, [3] * 4, divisor=7e4, costs=costs),
        make_case("near ties", "identity", 4, [2] * 3, max_points=2, divisor=1e6, proba=False),
        make_case("two classes", "logistic", 2, [3] * 4, proba=False),
        make_case("saturated", "softmax", 3, [2] * 3, divisor=2.0, costs=costs),
        make_case("scorecard", "logistic", 2, None, costs=costs),
        make_case("regression scorecard", "identity", 0, None),
        make_case("three-class scorecard", "softmax", 3, None),
    ]


@pytest.fixture(scope="module")
def guarded_cases(load_model):
    rng = random.Random(9)

    def make_case(name, link, class_count, depths, order=None, extra_facts=(), **options):
        *parts, estimation = make_ensemble(rng, link, class_count, depths, **options)
        guards = [*make_guards(rng, class_count, order), *extra_facts]
        tolerance = 0 if link == "identity" else 1e-15
        model = load_model(*parts, estimation + guards)
        return ExportCase(name, model, make_rows(rng), sql_tolerance=tolerance)

    return [
        make_case("clamps", "identity", 0, [2, 2], extra_facts=["guard([], clamp(-1.5, 1.7), 5)"]),
        make_case("no trees", "logistic", 2, []),
        make_case("scorecard", "logistic", 2, None, costs="[c000-3]"),
        make_case("saturated", "softmax", 4, [2] * 2, divisor=2.0, costs="[c001-3]"),
        make_case("forest, with zero totals", "identity", 4, [4], divisor=8.0),
        make_case("median", "identity", 5, [2] * 2, [3, 0, 4, 1, 2], divisor=7e4),
    ]


def test_export_matches_predict_on_guarded_ensembles(find_mismatches, guarded_cases):
    assert find_mismatches(guarded_cases) == []


def test_export_matches_predict_on_random_regression_trees(find_mismatches, regression_cases):
    assert find_mismatches(regression_cases) == []


def test_export_matches_predict_on_random_ensembles(find_mismatches, ensemble_cases):
    assert find_mismatches(ensemble_cases) == []


@pytest.mark.parametrize("find_mismatches", ["sqlite", "postgresql"], indirect=True)
def test_sql_sums_more_tree_columns_than_one_select_allows(load_model, find_mismatches):
    rng = random.Random(3)
    model = load_model(*make_ensemble(rng, "identity", 40, [0] * 130 + [1], divisor=4e5))
    assert model.export("sql").count(" AS pydt_tree_") > 2000
    assert find_mismatches([ExportCase("", model, make_rows(rng, 5), sql_tolerance=0)]) == []


def test_sql_ensemble_writes_each_tree_once_with_short_lists(load_model):
    model = load_model(*make_ensemble(random.Random(4), "softmax", 5, [3] * 10))
    label_query, proba_query = (model.export("sql", proba=proba) for proba in (False, True))
    assert len(proba_query) < 1.05 * len(label_query)
    lists = re.findall(r'"_kind" IN \((.*?)\)', label_query)
    assert max(values.count(",") + 1 for values in lists) == 4


@pytest.mark.parametrize("to", ["prolog", "sql", "python", "json"])
def test_export_size_is_linear_in_tree_count(load_model, to):
    attributes, (_, *tree), classes, _ = make_ensemble(random.Random(5), "logistic", 2, [4])
    models = (
        load_model(attributes, [f"ensemble(sum([0], 1.0, logistic), {n})", *tree * n], classes)
        for n in (30, 120)
    )
    small, large = (len(model.export(to)) for model in models)
    assert large < 4.1 * small


def test_sql_rejects_model_beyond_database_limits(load_model):
    rng = random.Random(6)
    equation = load_model(ATTRIBUTES, [f"leaf({make_equation(rng, 201)}, {MOMENTS})"], None)
    with pytest.raises(pydt.ModelError, match=r"201 terms of a linear leaf.* at most 200"):
        equation.export("sql")
    ensemble = load_model(*make_ensemble(rng, "softmax", 300, [1] * 20))  # one tree in a batch
    with pytest.raises(pydt.ModelError, match=r"steps.* at most 59"):
        ensemble.export("sql", dialect="mysql")


@pytest.mark.parametrize("to", ["prolog", "sql", "python"])
def test_proba_is_an_error_for_regression(regression_cases, tmp_path, to):
    regression_cases[0].model.save(tmp_path / "model")
    result = invoke_cli("export", tmp_path / "model", "--to", to, "--proba")
    assert result.exit_code == 2
    assert "--proba cannot be given for a regression model" in result.stderr


def test_sql_slope_reads_float32_as_its_decimal(load_model):
    equation = "linear(0.0, [slope(size, 1.0, 0.0-1.0, 0.5)], 0.0-1.0)"
    query = load_model(ATTRIBUTES, [f"leaf({equation}, {MOMENTS})"], None).export("sql")
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE data AS SELECT CAST(0.1 AS REAL) AS size")
        assert connection.execute(query).fetchone()[-1] == 0.1


@pytest.mark.parametrize("proba", [False, True])
def test_sql_ensemble_gives_null_for_unreadable_text(load_model, proba):
    model = load_model(*make_ensemble(random.Random(7), "logistic", 2, None))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE data (count, size, colour, kind)")
        connection.execute("INSERT INTO data VALUES (1, 'big', 'red', 'v1'), (1, 2, 'red', 'v1')")
        unreadable, readable = connection.execute(model.export("sql", proba=proba)).fetchall()
    assert set(unreadable[4:]) == {None} and None not in readable


@pytest.mark.parametrize(("to", "marker"), [("prolog", "%"), ("sql", "--"), ("python", "#")])
def test_scorecard_has_one_block_for_each_column(load_model, to, marker):
    source = load_model(*make_ensemble(random.Random(8), "logistic", 2, None)).export(to)
    assert re.findall(rf"{marker} The points for (\w+)", source) == NAMES
