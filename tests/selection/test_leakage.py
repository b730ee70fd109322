"""Cross-validation on rows that are not independent: groups, duplicates and identifiers."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import pydt

from support.runners import get_stdout, invoke_cli, run_prolog


@pytest.fixture
def visits():
    """Each patient's class is random, and each visit's weight identifies the patient."""
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.arange(60).repeat(rng.integers(4, 16, 60)))
    return pd.DataFrame(
        {
            "patient_id": [f"P{patient}" for patient in patients],
            "weight": rng.uniform(50, 100, 60)[patients] + rng.normal(0, 0.01, len(patients)),
            "y": rng.choice(["p", "q"], 60)[patients],
        }
    )


def get_fold_indices(table, **options):
    """Return the fold of each row, with the rows grouped by `patient_id`."""
    return pydt.evaluate(table, group="patient_id", **options).folds


def test_grouped_folds_prevent_leakage(visits):
    assert pydt.evaluate(visits, ignore=["patient_id"]).accuracy > 0.9
    result = pydt.evaluate(visits, group="patient_id")
    assert result.accuracy < 0.7
    assert f"of {len(visits)} rows in 60 groups" in str(result)
    by_array = pydt.evaluate(visits.drop(columns="patient_id"), group=visits["patient_id"])
    assert str(by_array) == str(result)


@pytest.mark.parametrize("fold_count", [2, 7, 60])
def test_grouped_folds_keep_groups_together_and_are_balanced(visits, fold_count):
    folds = get_fold_indices(visits, folds=fold_count)
    assert (visits.assign(fold=folds).groupby("patient_id")["fold"].nunique() == 1).all()
    counts = pd.crosstab(folds, visits["y"])
    assert len(counts) == fold_count
    assert (counts.max() - counts.min() <= visits["patient_id"].value_counts().max()).all()


def test_grouped_folds_depend_on_seed(visits):
    first, second = (get_fold_indices(visits, seed=seed) for seed in (1, 2))
    assert (first != second).any()


@pytest.mark.usefixtures("in_tmp_path")
def test_cli_and_repl_report_same_grouped_evaluation_as_python(visits):
    visits.to_csv("visits.csv", index=False)
    expected = f"{pydt.evaluate('visits.csv', group='patient_id')}\n"
    assert invoke_cli("evaluate", "visits.csv", "--group", "patient_id").stdout == expected
    invoke_cli("facts", "visits.csv", "-o", "data.pl")
    goal = "dt_evaluate(data, E, [group(patient_id)]), dt_print(E)"
    assert get_stdout(run_prolog(goal, "data.pl")) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": [1, 1, 1, 1]}, "at least two groups"),
        ({"group": [1, 1, 2, None]}, "row 4, column 'group': the group is missing"),
        ({"group": [1, 1, 2, 2], "folds": 3}, "folds must be an integer from 2 to 2"),
        ({"group": [1, 1, 2, 2], "folds": [0, 1, 0, 1]}, "group cannot be given"),
        ({"group": "y", "target": "y"}, "is the target"),
    ],
)
def test_evaluate_rejects_invalid_groups(options, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.evaluate({"x": [1, 2, 3, 4], "y": list("abab")}, **options)


@pytest.mark.parametrize("seed", range(4))
def test_duplicate_metrics_match_pandas(seed):
    rng = np.random.default_rng(seed)
    distinct = pd.DataFrame(
        {
            "real": rng.normal(size=400).round(seed),
            "count": rng.choice([0, 1, 2, np.nan], 400),
            "kind": rng.choice(["a", "b", "c", None], 400),
        }
    )
    features = distinct.sample(600, replace=True, random_state=seed, ignore_index=True)
    labels, folds, weights = (
        rng.choice(["p", "q"], 600),
        rng.integers(0, 3, 600),
        rng.integers(1, 4, 600),
    )
    result = pydt.evaluate(features, labels, folds=folds, weight=weights)
    by_row = features.assign(fold=folds).groupby(list(features), dropna=False)["fold"]
    is_duplicate = (by_row.transform("nunique") > 1).to_numpy()
    assert 0 < result.duplicates == is_duplicate.sum() < 600
    expected = np.average(
        (result.predictions == labels)[~is_duplicate], weights=weights[~is_duplicate]
    )
    assert result.accuracy_without_duplicates == pytest.approx(expected)
    assert f"{600 - result.duplicates}: {100 * expected:.1f}%" in str(result)
    assert json.loads(result.to_json())["duplicates"] == result.duplicates


def test_duplicates_of_large_table_are_found_within_small_stack_limit(monkeypatch):
    """The rows are compared in several batches. All at once, they would exceed the limit."""
    rng, row_count = np.random.default_rng(0), 60_000
    features = pd.DataFrame(rng.integers([3, 900, 900], size=(row_count, 3)), columns=[*"abc"])
    features = features.mask(rng.random(features.shape) < 0.05)
    labels, folds = rng.integers(2, size=(2, row_count))
    monkeypatch.setenv("PYDT_STACK_LIMIT", "12")
    result = pydt.evaluate(features, labels, folds=folds, max_depth=0, jobs=1)
    by_row = features.assign(fold=folds).groupby([*"abc"], dropna=False).fold
    assert 0 < result.duplicates == (by_row.transform("nunique") > 1).sum() < row_count


def test_report_mentions_duplicates_only_if_present():
    table = pd.DataFrame({"x": range(20), "y": ["a"] * 10 + ["b"] * 10})
    assert "duplicates" not in str(pydt.evaluate(table))
    repeated = pydt.evaluate(pd.concat([table] * 2), folds=[0] * 20 + [1] * 20)
    assert (repeated.duplicates, repeated.accuracy_without_duplicates) == (40, None)
    assert "every held-out row has the features of a training row" in str(repeated)


@pytest.mark.parametrize(
    ("name", "make_cells", "message"),
    [
        ("patient_id", lambda patients: patients, "identifier that repeats"),
        ("patient", lambda patients: patients, "identifier that repeats"),
        ("customer_id", lambda patients: patients.str[1:].astype(int), "identifier that repeats"),
        ("order_number", lambda patients: range(0, 3 * len(patients), 3), "one row only"),
        ("week", lambda patients: range(len(patients)), "one row only"),
        ("age", lambda patients: patients.str[1:].astype(int), None),
        ("ward", lambda patients: [f"W{index % 30}" for index in range(len(patients))], None),
    ],
)
def test_identifier_feature_causes_warning(visits, name, make_cells, message):
    table = {name: make_cells(visits["patient_id"]), "y": visits["y"]}
    with warnings.catch_warnings(record=True, action="always") as records:
        warnings.simplefilter("ignore", pydt.AdviceWarning)
        pydt.learn(table)
    warning_texts = [str(record.message) for record in records]
    assert [name in text and message in text for text in warning_texts] == [True] * bool(message)


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("options", [{}, {"missing": "branch"}, {"algorithm": "cart"}], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_fold_predictions_equal_those_of_a_model_that_never_read_the_fold(seed, options):
    rng = np.random.default_rng(seed)
    folds, kinds = np.arange(180) % 3, rng.integers(0, 5, 180)
    is_rare = rng.random(180) < 0.15  # these rows have values that no other fold has
    table = pd.DataFrame(
        {
            "kind": pd.Series(np.where(is_rare, 5 + folds, kinds)).astype(str),
            "x": np.where(folds == 0, rng.normal(size=180), rng.integers(0, 2, 180)),
        }
    ).mask(rng.random((180, 2)) < 0.1)
    table["y"] = (kinds % 2 + (table.x > 0) + rng.normal(0, 0.7, 180) > 1) | table.kind.isna()
    probabilities = pydt.evaluate(table, folds=folds, **options).probabilities
    for fold in range(3):
        model = pydt.learn(table[folds != fold], **options)
        expected = model.predict_proba(table[folds == fold])
        np.testing.assert_allclose(probabilities[folds == fold], expected, atol=1e-11)
