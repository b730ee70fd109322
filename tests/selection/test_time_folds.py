"""Cross-validation in time order."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit

import pydt

from support.paths import EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")


def test_each_fold_is_learned_from_earlier_rows_without_time_column(binary_table):
    result = pydt.evaluate(binary_table, time="month", folds=4)
    months, features = binary_table.month, binary_table.drop(columns="month")
    for fold in range(1, 5):
        is_held_out = result.folds == fold
        model = pydt.learn(features[months < months[is_held_out].min()])
        expected = model.predict_proba(features[is_held_out]).round(12)
        assert result.probabilities[is_held_out].tolist() == expected.tolist()
    is_scored = result.folds > 0
    assert (result.rows, result.training_only_rows) == (is_scored.sum(), (~is_scored).sum())
    assert np.isnan(result.probabilities[~is_scored]).all()
    assert set(result.predictions[~is_scored]) == {None}
    assert result.accuracy == (result.predictions == result.actual)[is_scored].mean()
    assert f"{result.training_only_rows} more rows were only trained on" in str(result)


def test_distinct_times_give_scikit_learns_splits(binary_table):
    result = pydt.evaluate(binary_table, time=np.arange(300), folds=5, max_depth=0)
    expected = [test.tolist() for _, test in TimeSeriesSplit(5).split(binary_table)]
    assert [np.flatnonzero(result.folds == fold).tolist() for fold in range(1, 6)] == expected


@pytest.mark.parametrize("seed", range(8))
def test_equal_times_share_a_fold_and_no_fold_is_empty(binary_table, seed):
    rng = np.random.default_rng(seed)
    times = rng.zipf(1.8, 300) * (-1) ** seed  # most rows are at the first or the last time
    fold_count = int(rng.integers(1, len(set(times))))
    folds = pydt.evaluate(binary_table, time=times, folds=fold_count, max_depth=0).folds
    by_time = pd.Series(folds).groupby(times)
    assert (by_time.nunique() == 1).all() and by_time.first().is_monotonic_increasing
    assert set(folds) == set(range(fold_count + 1))


def test_every_ordered_type_gives_same_folds(binary_table):
    def assign_folds(times, **options):
        table = binary_table.assign(month=times)
        return pydt.evaluate(table, time="month", max_depth=0, **options).folds.tolist()

    months, expected = binary_table.month, assign_folds(binary_table.month)
    dates = pd.Timestamp("2023-12-20") + pd.to_timedelta(months, "D")
    names, order = months.map("M{}".format), [f"M{month}" for month in range(30)]
    for times in (months / 7, dates, dates.astype(str), pd.Categorical(names, order, ordered=True)):
        assert assign_folds(times) == expected
    assert assign_folds(names, ordinal={"month": order}) == expected


def test_only_earlier_rows_make_a_row_a_duplicate():
    table = {"x": [1, 2, 3, 3, 1, 4, 4, 5], "y": list("abababab")}
    assert pydt.evaluate(table, time=[1, 1, 2, 2, 2, 2, 3, 3]).duplicates == 2


def test_joblib_workers_give_same_result(binary_table):
    options = {"time": "month", "folds": 3, "by": "shape", "cost": {"bad": 3}, "positive": "good"}
    with joblib.parallel_config(backend="threading", n_jobs=2):
        result = pydt.evaluate(binary_table, **options)
    expected = pydt.evaluate(binary_table, **options)
    assert json.loads(result.to_json()) == json.loads(expected.to_json())
    assert np.array_equal(result.probabilities, expected.probabilities, equal_nan=True)


def test_relational_folds_match_learning_each_separately():
    table = pd.read_csv(EXAMPLES / "relational" / "loans.csv")
    options = {"background": EXAMPLES / "relational" / "loans.pl"}
    result = pydt.evaluate(table, time=np.arange(len(table)), folds=1, by="job", **options)
    is_held_out = result.folds == 1
    model, test = pydt.learn(table[~is_held_out], **options), table[is_held_out]
    saved = pydt.evaluate(test, model=model, by="job", **options)
    assert result.probabilities[is_held_out].tolist() == saved.probabilities.tolist()
    assert [(group.value, group.rows) for group in result.subgroups] == [
        (group.value, group.rows) for group in saved.subgroups
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": ["jan", "feb", "mar", "apr"]}, "time must have numbers.*'apr'.*--ordinal"),
        ({"time": [1, 2, None, 4]}, "row 3, column 'time': the time is missing"),
        ({"time": [7, 7, 7, 7]}, "at least two distinct times"),
        ({"time": [1, 1, 2, 3], "folds": 3}, "folds must be an integer from 1 to 2"),
        ({"time": "x", "folds": [0, 1, 0, 1]}, "time cannot be given"),
        ({"time": "x", "seed": 2}, "seed cannot be given with time"),
        ({"time": "x", "group": [1, 1, 2, 2]}, "group cannot be given with time"),
        ({"time": "y", "target": "y"}, "is the target, so it cannot be listed in time"),
        ({"time": "x", "model": "any.pl"}, "time cannot be given with a model"),
    ],
)
def test_evaluate_rejects_invalid_times(options, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.evaluate({"x": [1, 2, 3, 4], "z": [1, 1, 2, 2], "y": list("abab")}, **options)
