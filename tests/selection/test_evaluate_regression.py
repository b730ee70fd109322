"""Evaluation of a numeric target, checked against learning each fold and scikit-learn."""

import json
import pickle
import re
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pydt

from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

FOLDS = np.arange(160) * 7 % 3
WEIGHTS = np.random.default_rng(1).uniform(0.1, 3, 160)
FAST_OPTIONS = {"max_depth": 2, "prune": False}


def compute_expected_metrics(actual, predicted, weights=None):
    functions = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    scores = [function(actual, predicted, sample_weight=weights) for function in functions]
    return pytest.approx(scores, rel=1e-9)


def get_metrics(result, prefix=""):
    return [getattr(result, prefix + name) for name in ("rmse", "mae", "r2")]


@pytest.mark.parametrize("options", [{}, {"linear_leaves": True}])
def test_cross_validation_matches_learning_each_fold_separately(regression_table, options):
    table, expected, sizes = regression_table, np.empty(160), []
    for fold in range(3):
        model = pydt.learn(table[fold != FOLDS], **options)
        expected[fold == FOLDS] = model.predict(table[fold == FOLDS])
        sizes.append(model.size)
    result = pydt.evaluate(table, folds=FOLDS, **options)
    assert result.predictions == pytest.approx(expected, rel=1e-9)
    assert list(result.sizes) == sizes
    assert get_metrics(result) == compute_expected_metrics(table.price, expected)


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_ensemble_ignores_the_targets_of_held_out_rows(regression_table, algorithm):
    table, options = regression_table, {"algorithm": algorithm, "trees": 4, "folds": FOLDS}
    result = pydt.evaluate(table, **options)
    assert get_metrics(result) == compute_expected_metrics(table.price, result.predictions)
    assert result.r2 > 0.2
    is_held_out = FOLDS == 0
    changed = table.assign(price=table.price.mask(is_held_out, table.price * 1000))
    predictions = pydt.evaluate(changed, **options).predictions
    assert predictions[is_held_out].tolist() == result.predictions[is_held_out].tolist()


@pytest.mark.parametrize("weights", [None, WEIGHTS, np.ceil(WEIGHTS)])
def test_metrics_baselines_and_subgroups_match_scikit_learn(regression_table, weights):
    table = regression_table
    result = pydt.evaluate(table, folds=FOLDS, weight=weights, by="shape", **FAST_OPTIONS)
    weights = np.ones(160) if weights is None else weights
    actual = table.price.to_numpy()

    def score_rows(rows):
        return compute_expected_metrics(actual[rows], result.predictions[rows], weights[rows])

    assert get_metrics(result) == score_rows(slice(None))
    means = np.array([np.average(actual, weights=weights * (fold != FOLDS)) for fold in range(3)])
    expected_baselines = compute_expected_metrics(actual, means[FOLDS], weights)
    assert get_metrics(result, "baseline_") == expected_baselines
    for fold, scores in enumerate(zip(*get_metrics(result, "fold_"), strict=True)):
        assert list(scores) == score_rows(fold == FOLDS)
    assert [subgroup.value for subgroup in result.subgroups] == ["x", "y", "z", None]
    for subgroup in result.subgroups:
        rows = (table["shape"].fillna("") == (subgroup.value or "")).to_numpy()
        assert subgroup.rows == rows.sum()
        assert get_metrics(subgroup) == score_rows(rows)
        pairs = np.stack([actual[rows], result.predictions[rows]])
        expected_means = np.average(pairs, axis=1, weights=weights[rows])
        assert [subgroup.actual_mean, subgroup.predicted_mean] == pytest.approx(expected_means)


def test_folds_are_stratified_by_quantiles_of_the_target():
    target = np.random.default_rng(0).permutation(200) ** 3 + 0.5
    result = pydt.evaluate({"x": np.arange(200) % 7, "y": target}, folds=5, max_depth=0)
    assert (pd.crosstab(pd.qcut(target, 20), result.folds) == 2).all(axis=None)


def test_groups_stay_in_one_fold_and_time_folds_learn_from_the_past(regression_table):
    groups = np.arange(160) // 8
    grouped = pydt.evaluate(regression_table, group=groups, folds=4, max_depth=0)
    assert (pd.Series(grouped.folds).groupby(groups).nunique() == 1).all()
    assert np.bincount(grouped.folds).tolist() == [0, 40, 40, 40, 40]
    timed = pydt.evaluate(regression_table, time=groups, folds=1, max_depth=0)
    assert np.isnan(timed.predictions[:80]).all()
    assert timed.predictions[80:] == pytest.approx(regression_table.price[:80].mean())
    assert timed.rmse == pytest.approx(timed.baseline_rmse)


def test_duplicates_are_scored_separately(regression_table):
    table = pd.concat([regression_table, regression_table[:10]], ignore_index=True)
    folds = np.append(FOLDS, (FOLDS[:10] + 1) % 3)
    result = pydt.evaluate(table, folds=folds, **FAST_OPTIONS)
    expected = metrics.root_mean_squared_error(table.price[10:160], result.predictions[10:160])
    assert (result.duplicates, result.rmse_without_duplicates) == (20, pytest.approx(expected))
    assert "RMSE on the other 150" in str(result)


@pytest.mark.parametrize("scale", [2.0**-300, 2.0**-40, 2.0**300])
def test_metrics_scale_with_the_target(regression_table, scale):
    expected = pydt.evaluate(regression_table, folds=FOLDS, **FAST_OPTIONS)
    table = regression_table.assign(price=regression_table.price * scale)
    result = pydt.evaluate(table, folds=FOLDS, by="shape", **FAST_OPTIONS)
    rescaled = [result.rmse / scale, result.mae / scale, result.r2]
    assert rescaled == pytest.approx(get_metrics(expected))
    printed = re.search(r"^RMSE +(\S+)", str(result), re.M)[1]
    assert float(printed) / scale == pytest.approx(expected.rmse, rel=1e-3)
    assert not re.search(r"\d{16}", str(result))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"auto": True},
        {"linear_leaves": True},
        {"algorithm": "forest"},
        {"algorithm": "boosting"},
    ],
)
def test_fold_with_a_constant_training_target_predicts_it(options):
    table = {"x": range(12), "y": [2.5] * 11 + [9.0]}
    result = pydt.evaluate(table, folds=[0] * 9 + [1] * 3, task="regression", **options)
    assert result.predictions[9:] == pytest.approx(2.5)
    assert result.fold_r2[0] is None


@pytest.mark.parametrize("options", [{}, {"algorithm": "boosting", "trees": 4}])
def test_saved_model_is_scored_against_its_training_mean(regression_table, options):
    training, test = regression_table[:80], regression_table[80:]
    model, weights = pydt.learn(training, **options), WEIGHTS[80:]
    result = pydt.evaluate(test, model=model, weight=weights)
    assert get_metrics(result) == compute_expected_metrics(test.price, model.predict(test), weights)
    constant = np.full(80, training.price.mean())
    expected_baselines = compute_expected_metrics(test.price, constant, weights)
    assert get_metrics(result, "baseline_") == expected_baselines
    methods = [pydt.evaluate(rows, model=model).method for rows in (training, test)]
    assert methods == ["training", "test"]


def test_test_targets_may_be_constant_or_missing_but_not_text_or_infinite(regression_table):
    model, features = pydt.learn(regression_table, **FAST_OPTIONS), regression_table[:3]
    result = pydt.evaluate(features, [0.1, None, 0.1], model=model)
    assert (result.rows, result.r2) == (2, None)
    assert np.isnan([result.actual[1], result.predictions[1]]).all()
    assert "undefined, since all the actual values are equal" in str(result)
    for value, message in [("cheap", "is not a number"), (np.inf, "the target is infinite")]:
        with pytest.raises(pydt.DataError, match=message):
            pydt.evaluate(features, [1, value, 2], model=model)


@pytest.mark.parametrize(
    ("convert", "unit"),
    [
        (lambda value: f"{value}%", 0.01),
        (lambda value: timedelta(minutes=value), 60),
        (lambda value: time(minute=value), 60),
    ],
)
def test_test_targets_are_parsed_as_in_training(convert, unit):
    table = {"x": np.arange(30) // 5, "y": [convert(value) for value in range(30)]}
    result = pydt.evaluate(table, model=pydt.learn(table, task="regression", **FAST_OPTIONS))
    assert result.actual == pytest.approx(unit * np.arange(30))


@pytest.mark.parametrize("options", [{"positive": 1}, {"cost": {1: 5}}])
def test_class_options_are_rejected(regression_table, options):
    for model in (None, pydt.learn(regression_table, **FAST_OPTIONS)):
        with pytest.raises(pydt.OptionError, match=r"does not apply to .*regression"):
            pydt.evaluate(regression_table, model=model, **options)


def test_metrics_of_the_other_task_are_none(regression_table, binary_table):
    result = pickle.loads(pickle.dumps(pydt.evaluate(regression_table, **FAST_OPTIONS)))
    assert [result.accuracy, result.auc, result.confusion, result.probabilities] == [None] * 4
    assert (result.task, result.classes, result.deciles) == ("regression", (), ())
    assert repr(result).startswith("<pydt.Evaluation of price: RMSE ")
    assert get_metrics(pydt.evaluate(binary_table, folds=2)) == [None] * 3


def test_command_writes_json_predictions_and_plot(regression_table, tmp_path):
    data, predictions, plot = (tmp_path / name for name in ("data.csv", "out.csv", "plot.svg"))
    regression_table.to_csv(data, index=False)
    outputs = "--json", "--predictions", predictions, "--plot", plot
    scores = json.loads(invoke_cli("evaluate", data, "--folds", 3, *outputs).stdout)
    rows = pd.read_csv(predictions)
    assert rows.columns.tolist() == ["row", "fold", "actual", "prediction"]
    assert rows.actual.tolist() == regression_table.price.tolist()
    expected = compute_expected_metrics(rows.actual, rows.prediction)
    assert [scores["rmse"], scores["mae"], scores["r2"]] == expected
    assert f"R2 {scores['r2']:.3f}" in plot.read_text()
