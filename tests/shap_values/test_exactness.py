"""SHAP values equal brute-force Shapley values, and add up to the prediction."""

import os
import random
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax

import pydt

from support.generators import make_mixed_table
from support.naive_shap import NaiveExplainer
from support.random_saved_models import GUARDED_KINDS, KINDS, make_random_model, make_random_rows

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

# With this many rows, shallow leaves are solved once for each class of equivalent rows.
LARGE_ROW_COUNT = 4_200


def randomize_weights(text, seed):
    """Give the nodes of a random model unequal weights, and some of them none."""
    rng = random.Random(seed)
    pattern = r"(?<=, )(weight|moments)\(10"
    return re.sub(pattern, lambda match: f"{match[1]}({rng.choice([0, 1, 2.5, 7, 900])}", text)


def assert_brute_force_values(model, rows):
    """Compare a few `rows` as a small batch, and then repeated in a large one."""
    explainer = NaiveExplainer(model._handle.saved_text)
    base_values, values = map(np.array, zip(*map(explainer.explain_row, rows), strict=True))
    for row_count in len(rows), LARGE_ROW_COUNT:
        indices = np.arange(row_count) % len(rows)
        result = model.shap_values(pd.DataFrame(rows).iloc[indices])
        assert_allclose(np.atleast_3d(result.values), values[indices], atol=1e-10)
        assert_allclose(result.base_values.reshape(row_count, -1), base_values[indices], atol=1e-10)


def compute_outputs(result):
    scores = result.base_values + result.values.sum(axis=1)
    if result.scale == "log_odds":
        return np.column_stack([expit(-scores), expit(scores)])
    return softmax(scores, axis=1) if result.scale == "raw_score" else scores


def predict_outputs(model, table):
    return model.predict(table) if model.task == "regression" else model.predict_proba(table)


def assert_additive(model, table):
    outputs = compute_outputs(model.shap_values(table))
    assert_allclose(outputs, predict_outputs(model, table), rtol=1e-10, atol=1e-9)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_random_models_equal_brute_force(load_text, kind, seed):
    model = load_text(randomize_weights(make_random_model(kind, seed).text, seed))
    rows = make_random_rows(seed, 25)
    assert_brute_force_values(model, rows)
    assert_additive(model, rows)


@pytest.mark.parametrize(
    "options",
    [
        {"prune": False},
        {"group_values": True},
        {"missing": "branch"},
        {"algorithm": "cart", "max_depth": 7},
        {"algorithm": "boosting", "max_depth": 1, "trees": 20},
        {"rules": True},
        {"rules": True, "policy": "always(mid, [count > 100])."},
        {"policy": "never(top, [length < -1]). always(mid, [count > 100])."},
    ],
    ids=str,
)
def test_learned_models_equal_brute_force(options):
    smoothing = {} if "trees" in options else {"smoothing": 0}
    model = pydt.learn(make_mixed_table(1, 300), **options, **smoothing)
    table = make_mixed_table(2, 10, missing_rate=0.25)
    table.loc[0, "count"], table.loc[1, "colour"] = 200, "unseen"
    assert_brute_force_values(model, table.to_dict("records"))
    assert_additive(model, table)


@pytest.mark.parametrize(
    "options", [{}, {"rules": True}, {"cost": {"low": 5}}, {"algorithm": "forest", "trees": 3}]
)
def test_two_classes_add_up_to_smoothed_probabilities(options):
    table = make_mixed_table(3, 300).replace({"top": "mid"})
    assert_additive(pydt.learn(table, **options), table)


def test_divided_missing_value_contributes_nothing():
    table = make_mixed_table(1, 300)
    result = pydt.learn(table).shap_values(table)
    assert not result.values[table.iloc[:, :-1].isna().to_numpy()].any()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", GUARDED_KINDS)
def test_guarded_marks_the_rows_that_do_not_add_up(load_text, kind, seed):
    text, rows = make_random_model(kind, seed).text, make_random_rows(seed, 60)
    model, unguarded = load_text(text), load_text(re.sub(r"guard\(.*\n", "", text))
    result = model.shap_values(rows)
    outputs, expected = compute_outputs(result), predict_outputs(model, rows)
    assert_allclose(outputs, predict_outputs(unguarded, rows), atol=1e-9)
    assert_allclose(outputs[~result.guarded], expected[~result.guarded], atol=1e-9)
    if model.task == "regression":
        assert (abs(outputs - expected)[result.guarded] > 1e-9).all()
    else:
        assert (expected[result.guarded] == 0).any(axis=1).all()


def make_chain_text(feature_count, scale=1.0):
    """Return a tree whose value is `scale` if every feature exceeds 0, and otherwise 0."""
    names = [f"x{index}" for index in range(feature_count)]
    lines = ["pydt_model(2)", *(f"attribute({name}, real, range(0.0, 1.0), [])" for name in names)]
    lines.append("target(attribute(y, real, range(0.0, 1.0), []))")
    for depth, name in enumerate(names):
        weight = 0.9**depth
        lines.append(
            f"test({name}, moments({weight}, 0.0, 0.0), [or_missing(at_most(0)), above(0)])"
        )
        lines.append(f"leaf(0.0, moments({weight * 0.1}, 0.0, 0.0))")
    lines += [f"leaf({scale:.1e}, moments({0.9**feature_count}, 0.0, 0.0))", "end_of_model", ""]
    return ".\n".join(lines)


@pytest.mark.parametrize(("feature_count", "scale"), [(60, 1.0), (3, 1e290), (3, -1e-280)])
def test_symmetric_features_have_equal_values(load_text, feature_count, scale):
    model = load_text(make_chain_text(feature_count, scale))
    result = model.shap_values(np.ones((3, feature_count)))
    assert_allclose(result.values, scale * (1 - 0.9**feature_count) / feature_count, rtol=1e-9)


@pytest.mark.parametrize("row_count", [1, 2, 3, 4, 49, 96, 97, 700, 70_000])
def test_values_do_not_depend_on_the_batch(load_text, row_count):
    model = load_text(make_random_model("regression", 0).text)
    table = pd.DataFrame(make_random_rows(0, 37))
    indices = np.random.default_rng(0).integers(37, size=row_count)
    expected = model.shap_values(table).values[indices]
    assert_allclose(model.shap_values(table.iloc[indices]).values, expected, atol=1e-10)


@pytest.mark.parametrize(
    ("options", "row_count"),
    [
        ({"prune": False}, 600),
        ({"algorithm": "forest", "trees": 5}, 50),
        ({"algorithm": "boosting", "trees": 6, "max_depth": 3}, LARGE_ROW_COUNT),
    ],
    ids=str,
)
def test_values_do_not_depend_on_the_thread_count(monkeypatch, options, row_count):
    model = pydt.learn(make_mixed_table(1, 300), **options)
    table = make_mixed_table(2, row_count)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    expected = model.shap_values(table).values
    monkeypatch.setattr(os, "process_cpu_count", lambda: 7)
    assert_array_equal(model.shap_values(table).values, expected)
