"""Evaluation, checked against learning each fold separately, scikit-learn and SciPy."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import pydt

from support.generators import make_mixed_table
from support.runners import invoke_cli


@pytest.fixture(scope="module")
def table():
    return make_mixed_table(0)


@pytest.mark.parametrize(
    ("seed", "options"),
    [*enumerate([{}, {}, {}, {"prune": False}, {"group_values": True}, {"auto": True}])],
)
def test_cross_validation_matches_learning_each_fold_separately(seed, options):
    table, folds = make_mixed_table(seed), np.arange(200) * 7 % 4
    expected, sizes = np.empty(200, object), []
    for fold in range(4):
        model = pydt.learn(table[folds != fold], **options)
        expected[folds == fold] = model.predict(table[folds == fold])
        sizes.append(model.size)
    result = pydt.evaluate(table, folds=folds, **options)
    assert result.predictions.tolist() == expected.tolist()
    assert list(result.sizes) == sizes


def test_held_out_value_is_never_a_threshold():
    """Learned from 1 and 10 only, the threshold is 1; the held-out 5 would have moved it."""
    table = {"x": [1] * 4 + [10] * 4 + [5], "y": ["a"] * 4 + ["b"] * 4 + ["a"]}
    assert pydt.evaluate(table, folds=[0] * 8 + [1]).predictions[-1] == "b"


@pytest.mark.parametrize("weighted", [False, True])
def test_metrics_match_scikit_learn(table, weighted):
    weights = np.random.default_rng(1).random(200) * 3 if weighted else None
    result = pydt.evaluate(table, weight=weights)
    weights = weights / weights.mean() if weighted else None
    labels, options = (table.kind, result.predictions), {"sample_weight": weights}
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        *labels, average=None, **options
    )
    assert result.accuracy == pytest.approx(metrics.accuracy_score(*labels, **options))
    assert result.confusion == pytest.approx(metrics.confusion_matrix(*labels, **options))
    assert list(result.precision.values()) == pytest.approx(precision)
    assert list(result.recall.values()) == pytest.approx(recall)
    assert result.baseline == pytest.approx(support.max() / support.sum())


def test_interval_is_wilson_and_invariant_to_weight_scale(table):
    result = pydt.evaluate(table)
    expected = binomtest(round(200 * result.accuracy), 200).proportion_ci(method="wilson")
    assert result.interval == pytest.approx(tuple(expected))
    model = pydt.learn(make_mixed_table(1))
    unit_weights, large_weights = (
        pydt.evaluate(table, model=model, weight=[w] * 200) for w in (1, 1000)
    )
    assert large_weights.interval == pytest.approx(unit_weights.interval)


def test_predictions_depend_on_seed_but_not_on_jobs(table):
    def predict_folds(**options):
        return pydt.evaluate(table, **options).predictions.tolist()

    assert predict_folds(jobs=1) == predict_folds(jobs=3, seed=1) != predict_folds(seed=2)


def test_predictions_stay_aligned_with_unlabelled_rows(table):
    partly_labelled, folds = (
        table.assign(kind=table.kind.mask(table.index % 9 == 0)),
        np.arange(200) % 5,
    )
    has_label = partly_labelled.kind.notna().to_numpy()
    with pytest.warns(pydt.DataWarning, match="23 rows with no class"):
        result = pydt.evaluate(partly_labelled, folds=folds)
    assert set(result.predictions[~has_label]) == {None}
    expected = pydt.evaluate(partly_labelled[has_label], folds=folds[has_label]).predictions
    assert result.predictions[has_label].tolist() == expected.tolist()


def test_saved_model_is_scored_on_test_table_with_unseen_class(table, tmp_path):
    model, test = pydt.learn(table), make_mixed_table(1)
    model.save(tmp_path / "model.pl")
    test.loc[:4, "kind"] = "new"
    with pytest.warns(pydt.DataWarning, match="never saw these classes.*'new'"):
        result = pydt.evaluate(test[test.columns[::-1]], model=tmp_path / "model.pl")
    assert (result.method, result.classes) == ("test", ("low", "mid", "top", "new"))
    assert result.accuracy == pytest.approx((model.predict(test) == test.kind).mean())
    assert (result.recall["new"], result.precision["new"]) == (0, None)


@pytest.mark.parametrize("missing_rate", [0, 0.1])
@pytest.mark.parametrize("options", [{}, {"rules": True}])
def test_training_table_is_reported_as_training_score(missing_rate, options):
    table = make_mixed_table(2, missing_rate=missing_rate)
    result = pydt.evaluate(table[::-1], model=pydt.learn(table, **options))
    assert result.method == "training"
    assert "TRAINING" in str(result) and "TRAINING" in result._repr_html_()
    assert "interval" not in str(result)


def test_other_rows_with_same_class_counts_are_reported_as_test_score():
    table = make_mixed_table(2, missing_rate=0)
    other = table.assign(length=table.length.to_numpy()[::-1])
    assert pydt.evaluate(other, model=pydt.learn(table)).method == "test"


def test_labels_keep_their_type_and_are_escaped_in_reports():
    rows = np.arange(40.0).reshape(-1, 1)
    result = pydt.evaluate(rows, rows[:, 0] > 19.5)
    assert result.classes == (False, True) and result.predictions.dtype == bool
    result = pydt.evaluate(rows, ["<b>", "a\nb"] * 20)
    assert "<b>" not in result._repr_html_() and '"a\\nb"' in str(result)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_report_of_many_classes_lists_the_largest():
    table = pd.DataFrame({"x": np.arange(300), "y": [f"c{index // 10}" for index in range(300)]})
    lines = str(pydt.evaluate(table, folds=3)).splitlines()
    assert "the 20 largest of 30 classes" in lines[10] and len(lines) == 32
    assert lines[11].split()[:6] == ["class", "rows", "precision", "recall", "F1", "AUC"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be an integer from 2 to 200, not 1"),
        ({"folds": 201}, "folds must be an integer from 2 to 200"),
        ({"folds": 2.5}, "folds must be an integer"),
        ({"folds": [0] * 200}, "from 2 to 10,000 folds, not 1"),
        ({"folds": [0, 1]}, "200 rows, but folds has 2"),
        ({"folds": [0, 1, None, 1] * 50}, "a fold for every row"),
        ({"folds": [0, 1] * 100, "seed": 3}, "seed cannot be given"),
        ({"seed": -1}, "seed must be an integer"),
        ({"min_leaf": 0}, "min_leaf must be"),
        ({"model": "any.pl", "min_leaf": 3}, "min_leaf cannot be given with a model"),
    ],
)
def test_evaluate_rejects_invalid_options(table, options, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.evaluate(table, **options)


def test_evaluate_rejects_invalid_tables(table):
    model = pydt.learn(table)
    with pytest.raises(pydt.DataError, match="kind"):
        pydt.evaluate(table.drop(columns="kind"), model=model)
    with pytest.raises(pydt.DataError, match="any of the model's classes"), pytest.warns():
        pydt.evaluate(table.assign(kind="none of them"), model=model)
    with pytest.raises(pydt.DataError, match="at least two rows"):
        pydt.evaluate({"x": [1], "y": ["a"]})


def test_cli_reports_same_metrics_as_python(table, tmp_path):
    table.to_csv(data := tmp_path / "data.csv", index=False)
    result = pydt.evaluate(data, folds=4, seed=5, min_leaf=3)
    command = ["evaluate", data, "--folds", "4", "--seed", "5", "--min-leaf", "3"]
    assert invoke_cli(*command).stdout == f"{result}\n"
    reported = json.loads(invoke_cli(*command, "--json").stdout)
    assert reported["accuracy"] == result.accuracy
    assert reported["confusion"] == result.confusion.tolist()
