"""A declared marker is a missing value in training, in every interface, and in proofs."""

import io
import pickle
import random
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pydt
from pydt.sklearn import TreeClassifier

from support.runners import get_stdout, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

MARKERS = [-999, "lost", "9999-12-31"]
LABELS = ["low"] * 4 + ["high"] * 8 + ["low", "high"]
CASES = {
    "integer": ([1] * 4 + [5] * 8, -999),
    "real": ([1.5] * 4 + [5.5] * 8, -999.0),
    "date": ([date(2025, 1, 1)] * 4 + [date(2024, 1, 1)] * 8, date(9999, 12, 31)),
    "text": (["a"] * 4 + ["b"] * 8, "Lost"),
}


@pytest.mark.parametrize("kind", CASES)
def test_marker_equals_missing_value_in_every_source(kind, monkeypatch):
    cells, marker = CASES[kind]
    reference = pydt.learn({"x": [*cells, None, None], "y": LABELS})
    expected = reference.predict_proba({"x": None}).tolist()
    frame = pd.DataFrame({"x": [*cells, marker, marker], "y": LABELS})
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)

    def list_sources():
        yield from (frame, pl.DataFrame(frame.to_dict("list")), frame.to_dict("records"))
        for row_count in (0, 2000):
            monkeypatch.setattr("pydt.data.readers.delimited._MIN_POLARS_ROWS", row_count)
            yield io.StringIO(frame.to_csv(index=False))

    for source in list_sources():
        model = pickle.loads(pickle.dumps(pydt.learn(source, na_values=MARKERS)))
        assert model.tree == reference.tree
    for source in list_sources():
        assert model.predict_proba(source, unseen="error")[-1].tolist() == expected
    for source in list_sources():
        assert reference.predict_proba(source, na_values=MARKERS)[-1].tolist() == expected
    for cell in (marker, " LOST ", "-999.00" if kind != "date" else "9999-12-31"):
        assert model.predict_proba({"x": cell}).tolist() == expected


def test_repl_and_estimator_apply_markers(tmp_path):
    matrix = np.array([[cell] for cell in [*CASES["real"][0], -999, -999]])
    estimator = TreeClassifier(na_values=[-999, "lost"]).fit(matrix, LABELS)
    assert estimator.predict([[-999], [-998]]).tolist() == ["high", "low"]
    estimator.model_.save(tmp_path / "model")
    goal = (
        f"dt_load('{tmp_path / 'model'}', M), "
        "forall(member(X, [-999, -999.0, lost, -998]), (dt_predict(M, [x0-X], C), writeln(C)))"
    )
    assert get_stdout(run_prolog(goal)).split() == ["high", "high", "high", "low"]


def test_rows_with_marker_label_are_excluded():
    table = {"x": [1, 2, 3] * 4, "y": [0, 1, -999] * 4}
    model = pydt.learn(table, na_values=-999)
    assert model.classes == (0, 1)
    assert pydt.evaluate(table, model=model).rows == 8


def test_marker_is_not_a_category_alias():
    model = pydt.learn({"x": ["no"] * 4 + ["yes"] * 8 + [None] * 2, "y": LABELS}, na_values=0)
    namespace = {}
    exec(model.export("python"), namespace)
    for cell, expected in (("0", "high"), (0, "high"), ("false", "low")):
        assert model.predict({"x": cell}) == namespace["classify"]({"x": cell}) == expected


def test_pruning_scoring_and_the_estimator_keep_the_markers():
    table = {"x": [1] * 4 + [5] * 8 + [1, 1], "w": [1] * 12 + [9999] * 2, "y": LABELS}
    model = pydt.learn(table, weight="w", na_values=[9999, -999, "lost"])
    assert model.prune(table, weight="w") == model.prune(
        table, weight="w", na_values=[9999, -999, "lost"]
    )
    assert pydt.evaluate(table, model=model, weight="w").accuracy == 1
    assert len(model.predict(io.StringIO("x,w\nlost,lost\n1,1\n5,1\n"))) == 3
    estimator = TreeClassifier(na_values=[-999]).fit([[1], [2], [3]] * 2, [0, 1, -999] * 2)
    assert estimator.classes_.tolist() == [0, 1]


def test_marker_with_decimal_comma_matches_by_value():
    model = pydt.learn(io.StringIO("x;y\n" + "1,5;a\n2,5;b\n-99,90;b\n" * 3), na_values="-99,9")
    assert model.predict({"x": [-99.9, -99.8]}).tolist() == ["b", "a"]


def test_grouped_numeral_is_compared_with_markers_by_value():
    model = pydt.learn(io.StringIO("x;y\n" + "9.000;a\n1,5;b\n2,5;b\n" * 3), na_values=9)
    assert model.predict(io.StringIO("x\n9.000\n9\n1,5\n")).tolist() == ["a", "b", "b"]


def test_pruning_adds_to_the_saved_markers():
    table = {"x": [1] * 4 + [5] * 8, "y": LABELS[:12]}
    model = pydt.learn(table, na_values=-999)
    assert model.prune(table, na_values=None).target.na_values == ("-999",)
    assert model.prune(table, na_values=7).target.na_values == ("-999", "7")


def test_proofs_with_markers_match_predict():
    for seed in range(25):
        rng = random.Random(seed)
        cells, markers = [rng.randrange(12) for _ in range(40)], rng.sample(range(12), 5)
        labels = ["ab"[cell // 3 % 2] for cell in cells]
        model = pydt.learn({"x": cells}, [*labels[:-2], "a", "b"], na_values=markers)
        for _ in range(8):
            low, label = rng.randrange(11), rng.choice("ab")
            high = low + rng.randrange(3)
            policy = f"integer(x). never({label}, [x >= {low}, x =< {high}])."
            inputs = [x for x in range(low, high + 1) if x not in markers]
            if not inputs:
                with pytest.raises(pydt.DataError, match="no input can meet"):
                    model.check(policy)
                continue
            violations = [x for x in inputs if model.predict({"x": x}) == label]
            result = model.check(policy)
            assert result.holds == (not violations), (seed, policy)
            assert result.holds or any(f"x = {x} gets" in str(result) for x in violations)


@pytest.mark.parametrize("label", ["low", "high"])
@pytest.mark.parametrize("conditions", ["x = -999", "x >= -999, x =< -999"])
def test_policy_on_marker_value_is_rejected(conditions, label):
    model = pydt.learn({"x": [1] * 4 + [5] * 8, "y": LABELS[:12]}, na_values=-999)
    with pytest.raises(pydt.DataError, match="marks a missing value"):
        model.check(f"always({label}, [{conditions}]).")


def test_counterexample_is_fractional_if_integers_are_markers():
    model = pydt.learn({"x": [1] * 4 + [9] * 8, "y": LABELS[:12]}, na_values=6)
    report = str(model.check("never(high, [x > 5, x < 7])."))
    assert "VIOLATED" in report
    assert "x = 5.1 gets high" in report


def test_timestamp_marker_does_not_match_date():
    table = {"x": [date(2024, 1, 1)] * 4 + [date(2025, 1, 1)] * 8, "y": LABELS[:12]}
    assert pydt.learn(table, na_values="2024-01-01 10:00").predict({"x": date(2024, 1, 1)}) == "low"


def test_counterfactual_never_proposes_marker():
    model = pydt.learn({"x": [1] * 8 + [5] * 4, "y": ["a"] * 8 + ["b"] * 4}, na_values=[2, 3])
    assert model.counterfactual({"x": 1}, "b").changes == {"x": 4}


def test_diff_rejects_models_with_different_markers():
    table = {"x": [1] * 4 + [5] * 8, "y": LABELS[:12]}
    old, new = pydt.learn(table), pydt.learn(table, na_values=-999)
    assert old.predict({"x": -999}) != new.predict({"x": -999})
    with pytest.raises(pydt.ModelError, match="different markers of a missing value for x"):
        pydt.diff(old, new)
    assert pydt.diff(new, new).equivalent
