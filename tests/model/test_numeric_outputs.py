"""Regression trees and ensembles predict, save and print as a naive interpreter says."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import pydt

from support.paths import EXAMPLES
from support.random_saved_models import GUARDED_KINDS, KINDS, make_random_model, make_random_rows

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


def load_text(text, tmp_path):
    (tmp_path / "random.model").write_text(text)
    return pydt.load(tmp_path / "random.model")


def predict_outputs(model, data):
    is_regression = model.task == "regression"
    return np.array(model.predict(data))[..., None] if is_regression else model.predict_proba(data)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS + GUARDED_KINDS)
def test_table_and_single_rows_get_the_naive_output(kind, seed, tmp_path):
    reference, rows = make_random_model(kind, seed), make_random_rows(seed, 150)
    model = load_text(reference.text, tmp_path)
    outputs = predict_outputs(model, pd.DataFrame(rows))
    np.testing.assert_allclose(outputs, list(map(reference.compute_output, rows)), rtol=1e-12)
    np.testing.assert_array_equal(outputs, [predict_outputs(model, row) for row in rows])
    assert list(model.predict(pd.DataFrame(rows))) == list(map(model.predict, rows))


@pytest.mark.parametrize("kind", KINDS + GUARDED_KINDS)
def test_saved_and_pickled_copies_are_equal(kind, tmp_path):
    model = load_text(make_random_model(kind, 0).text, tmp_path)
    model.save(tmp_path / "copy.model")
    assert pydt.load(tmp_path / "copy.model") == pickle.loads(pickle.dumps(model)) == model
    assert str(model).splitlines()[-1].startswith("y: ")


@pytest.mark.parametrize(
    ("kind", "old", "new", "problem"),
    [
        ("logistic", "logistic", "softmax", "does not fit the target"),
        ("softmax", "softmax", "logistic", "does not fit the target"),
        ("forest", "about(training([5, 5, 5])).\n", "", "lacks the statistics"),
        ("forest", "identity), ", "identity), 1", "do not make up a model"),
        ("forest", "leaf([", "leaf([1, ", "does not fit"),
        ("logistic", "leaf([", "leaf([0.5|", "does not fit"),
        ("logistic", "leaf([-", "leaf([-99999999999999999", "add up to more"),
        ("regression", "moments(10, 1.0, 4.0)", "[10]", "does not fit"),
        ("regression", "or_missing", "", "no branch for missing values"),
        ("linear", "-2.0-6.0", "6.0-2.0", "does not fit"),
        ("linear", "slope(x", "slope(colour", "does not fit"),
        ("linear", "0.25)", "1.0Inf)", "does not fit"),
    ],
)
def test_inconsistent_file_is_rejected(kind, old, new, problem, tmp_path):
    text = make_random_model(kind, 0).text
    assert old in text
    with pytest.raises(pydt.ModelError, match=problem):
        load_text(text.replace(old, new), tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_pruning_names_the_unsupported_model(kind, tmp_path):
    model = load_text(make_random_model(kind, 0).text, tmp_path)
    with pytest.raises(pydt.ModelError, match=r"this model is (an ensemble|a regression)"):
        model.prune(pd.DataFrame(make_random_rows(0, 9)).assign(y=np.arange(9) / 7))


@pytest.mark.parametrize("costs", ["[a-7]", "[b-1000000]", "[(a:b)-0]", "[(b:a)-0]"])
def test_cutoff_on_the_sum_gives_the_label_of_least_cost(costs, tmp_path):
    text = make_random_model("logistic", 1).text.replace("ensemble(", f"costs({costs}).\nensemble(")
    model, rows = load_text(text, tmp_path), make_random_rows(0, 100)
    assert list(model.predict(pd.DataFrame(rows))) == list(map(model.predict, rows))


def test_reason_of_a_regression_tree_is_its_path(tmp_path):
    model = load_text(make_random_model("regression", 0).text, tmp_path)
    for row in make_random_rows(0, 20):
        reason = model.why(row)
        assert reason.label == model.predict(row)
        others = dict.fromkeys(row.keys() - set(reason.attributes))
        assert model.predict(row | others) == reason.label


def test_reason_of_a_scorecard_lists_points_that_add_up():
    houses = pd.read_csv(EXAMPLES / "houses.csv")
    model = pydt.learn(houses, algorithm="boosting", max_depth=1, trees=30)
    for row in houses[houses.age.isna()].head(3).to_dict("records"):
        reason = model.why(row)
        *points, total = map(int, re.findall(r"(?m) ([+-]\d+)$", str(reason)))
        assert len(points) == len(reason.attributes) + 1
        assert sum(points) == pytest.approx(model.predict(row), abs=len(points))
        assert total == pytest.approx(reason.label, abs=0.5)
