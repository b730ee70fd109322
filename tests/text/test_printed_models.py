"""The probabilities, the legend and the branches of a printed model."""

import re

import numpy as np
import pandas as pd
import pytest

import pydt

from support.generators import make_mixed_table
from support.paths import TENNIS
from support.printed_models import get_body_lines


def make_rows(counts):
    """Return rows with the feature `x`, from the number of rows of each (x, y)."""
    return [{"x": x, "y": y} for (x, y), count in counts.items() for _ in range(count)]


RISK_ROWS = make_rows(
    {("a", "good"): 95, ("a", "bad"): 5, ("b", "good"): 70, ("b", "bad"): 30}
    | {("c", "good"): 10, ("c", "bad"): 40}
)


def get_legend(model):
    return str(model).partition("\n\n")[2]


def get_probability(model, x, label):
    return model.predict_proba({"x": x})[model.classes.index(label)]


def get_conditions(model):
    return [line.partition("->")[0].rstrip() for line in get_body_lines(model)]


@pytest.mark.parametrize(
    ("options", "positive"),
    [
        ({}, "bad"),
        ({"positive": "good"}, "good"),
        ({"cost": {"bad": 5}, "prune": False, "collapse": False}, "bad"),
        ({"smoothing": 0}, "bad"),
    ],
)
def test_every_leaf_shows_predicted_probability_of_positive_class(options, positive):
    model = pydt.learn(RISK_ROWS, **options)
    for x, line in zip("abc", get_body_lines(model), strict=True):
        probability = get_probability(model, x, positive)
        assert line.split()[4] == model.predict({"x": x})
        assert line.split()[-2:] == [f"P({positive})", f"{probability:.1%}"]
    assert f"P({positive})" in get_legend(model)
    assert ("smoothed" in get_legend(model)) == ("smoothing" not in options)


@pytest.mark.parametrize("options", [{}, {"rules": True}])
def test_leaf_shows_probability_of_its_label_with_three_classes(options):
    rows = make_rows({("a", "p"): 20, ("b", "q"): 10, ("b", "p"): 2, ("c", "r"): 6})
    model = pydt.learn(rows, **options)
    printed = {line.split("->")[1].split()[0]: line.split()[-1] for line in get_body_lines(model)}
    assert printed == {
        label: f"{get_probability(model, x, label):.1%}"
        for x, label in zip("abc", "pqr", strict=True)
    }


@pytest.mark.parametrize(
    ("smoothing", "expected"), [(10, ["<0.1%", ">99.9%"]), (0, ["0.0%", "100.0%"])]
)
def test_only_exact_probabilities_print_as_0_or_100(smoothing, expected):
    table = pd.DataFrame({"x": ["a", "b"], "weight": 10**6, "y": ["p", "q"]})
    model = pydt.learn(table, weight="weight", smoothing=smoothing)
    assert [line.split()[-1] for line in get_body_lines(model)] == expected


def test_costs_threshold_and_training_cost_are_stated():
    model = pydt.learn(RISK_ROWS, cost={"bad": 4})
    assert "misclassifying bad costs 4, any other error 1." in get_legend(model)
    assert "P(bad) is above 20.0%" in get_legend(model)
    errors = [row["y"] for row in RISK_ROWS if model.predict(row) != row["y"]]
    cost = sum(4 if actual == "bad" else 1 for actual in errors) / len(RISK_ROWS)
    assert str(model).endswith(f", cost {cost:.4g} per row")


def test_legend_has_no_default_cost_if_every_error_has_its_own():
    model = pydt.learn(RISK_ROWS, cost={("bad", "good"): 2.5, "good": 0.5})
    assert "Costs: misclassifying good costs 0.5, predicting good for bad costs 2.5." in str(model)


@pytest.mark.parametrize("missing_rate", [0, 0.1])
def test_legend_explains_fractional_rows_only_if_there_are_any(missing_rate):
    model = pydt.learn(make_mixed_table(0, missing_rate=missing_rate))
    has_fractions = any(re.search(r" of \d+\.\d", line) for line in get_body_lines(model))
    assert has_fractions == ("missing value is divided" in get_legend(model)) == (missing_rate > 0)


def test_id3_keeps_textbook_output():
    assert str(pydt.learn(TENNIS, algorithm="id3")).startswith(
        "outlook = overcast     ->  yes  4 of 4\n"
    )
    assert "P(no)" in str(pydt.learn(TENNIS, algorithm="id3", smoothing=2))


def test_missing_branch_is_marked_only_where_training_had_missing_values():
    counts = {(1, "p"): 30, (2, "q"): 10}
    complete = pydt.learn(make_rows(counts), missing="branch")
    assert get_conditions(complete) == ["x <= 1", "x > 1"]
    assert "or else the largest" in get_legend(complete)
    assert complete.predict({"x": None}) == "p"
    incomplete = pydt.learn(make_rows(counts | {(None, "p"): 9}), missing="branch")
    assert get_conditions(incomplete) == ["x <= 1 or missing", "x > 1"]


def test_missing_branch_is_marked_if_no_branch_is_largest():
    model = pydt.learn(make_rows({(1, "p"): 10, (2, "q"): 10}), missing="branch")
    (line,) = (line for line in get_body_lines(model) if "or missing" in line)
    assert line.split("->")[1].split()[0] == model.predict({"x": None})


def test_missing_branch_is_not_marked_where_no_missing_value_arrives():
    rows = make_rows({(1, "p"): 20, (2, "q"): 20, (None, "r"): 60})
    assert get_conditions(pydt.learn(rows, algorithm="cart")) == [
        "x is missing",
        "x is not missing",
        "|   x <= 1",
        "|   x > 1",
    ]


def test_second_branch_of_binary_category_split_names_the_complement():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.choice(list("abcdefghijkl"), 400)})
    model = pydt.learn(table.assign(y=table.x.isin(list("ce"))), algorithm="cart")
    assert "anything else" not in str(model)
    assert "x in {c, e}" in get_conditions(model)


def test_long_set_is_complete_and_does_not_widen_other_lines():
    rows = [{"zip": f"z{n % 120}", "y": "ab"[n % 2]} for n in range(1200)]
    first_line, second_line = get_body_lines(pydt.learn(rows, algorithm="cart", nominal=["zip"]))
    assert len(re.findall(r"z\d+", first_line)) == 60
    assert second_line.startswith("zip = anything else or missing  ->")


@pytest.mark.parametrize(
    ("cost", "expected"),
    [({"bad": 1000}, "0.0999%"), ({"good": 4999}, "99.98%"), ({"bad": 10**6}, "0.0001%")],
)
def test_extreme_decision_threshold_is_a_number(cost, expected):
    assert f"P(bad) is above {expected}." in get_legend(pydt.learn(RISK_ROWS, cost=cost))


@pytest.mark.parametrize(("metric", "expected"), [("auc", True), ("accuracy", False)])
def test_id3_shows_probabilities_if_they_were_tuned(metric, expected):
    model = pydt.learn(RISK_ROWS, algorithm="id3", auto=True, metric=metric)
    assert ("P(bad)" in str(model)) == expected
