"""Ranked reasons, against a naive ranking of the SHAP values."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import pydt

from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore::pydt.DataWarning"),
]

BOOSTING, FOREST = {"algorithm": "boosting", "trees": 8}, {"algorithm": "forest", "trees": 4}
LEARNERS = {
    "fractional tree": (2, {}),
    "costs": (2, {"missing": "branch", "cost": {"c1": 4}}),
    "rule list": (3, {"rules": True}),
    "forest": (3, FOREST | {"max_depth": 4}),
    "logistic boosting": (2, BOOSTING),
    "softmax boosting": (3, BOOSTING),
    "scorecard": (2, BOOSTING | {"max_depth": 1}),
    "softmax scorecard": (3, BOOSTING | {"max_depth": 1}),
    "regression tree": (0, {"max_leaves": 10}),
    "linear leaves": (0, {"linear_leaves": True}),
    "boosted regression": (0, BOOSTING),
}


def make_table(class_count, row_count=300, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "debt": rng.normal(size=row_count).round(2),
            "late": rng.integers(0, 5, row_count),
            "age": rng.integers(18, 70, row_count),
            "job": rng.choice(["clerk", "cook", "nurse"], row_count),
        }
    )
    risk = table.debt + table.late / 2 - table.age / 30 + (table.job == "cook")
    risk += rng.normal(0, 0.3, row_count)
    labels = "c" + pd.qcut(risk, class_count, labels=False).astype(str) if class_count else risk
    return table.mask(rng.random(table.shape) < 0.1).assign(y=labels)


def learn_model(name, **options):
    class_count, learner_options = LEARNERS[name]
    return pydt.learn(make_table(class_count), **learner_options, **options)


def make_new_rows():
    table = make_table(0, 60, seed=1).drop(columns="y")
    table.loc[::7, "job"] = "pilot"
    return table


def compute_strengths(model, table):
    shap = model.shap_values(table)
    if model.task == "regression":
        return shap.values * np.sign(shap.values.sum(1, keepdims=True))
    values = shap.values
    if values.ndim == 2:
        values = np.stack([-values, values], axis=2)
    indices = [model.classes.index(label) for label in model.predict(table)]
    return values[np.arange(len(table)), :, indices] - values.mean(2)


def format_value(name, value):
    if pd.isna(value):
        return f"{name} is missing"
    if value == "pilot":
        return f"{name} is an unseen category"
    return f"{name} = {value}".removesuffix(".0")


def compute_class_scores(model, table):
    """Return a score for each row and class that rises with its strength, from predictions only."""
    scores = np.log(model.predict_proba(table))
    return scores - scores.mean(1, keepdims=True)


def mask_lowest_bins(model, table):
    """Return whether each cell of `table` is the known value that least supports its prediction."""
    training = make_table(0)
    indices = [model.classes.index(label) for label in model.predict(table)]
    mask = np.zeros(table.shape, bool)
    for column, name in enumerate(table):
        values = training[name].dropna().unique()
        grid = table.iloc[[0] * (len(values) + len(table))].assign(
            **{name: [*values, *table[name]]}
        )
        known, own = np.split(compute_class_scores(model, grid), [len(values)])
        is_lowest = np.isclose(own, known.min(0)) & ~np.isclose(own, known.max(0))
        is_known = table[name].notna() & (table[name] != "pilot")
        mask[:, column] = is_lowest[np.arange(len(table)), indices] & is_known
    return mask


@pytest.mark.parametrize("name", LEARNERS)
def test_reasons_are_the_largest_positive_shap_values(name, monkeypatch):
    monkeypatch.setattr("pydt.engine.api.shap._fetch_batch_size", lambda _: 37)
    model, table = learn_model(name), make_new_rows()
    expected, all_strengths = [], compute_strengths(model, table)
    if "scorecard" in name:
        all_strengths[mask_lowest_bins(model, table)] = 0
    for row, strengths in zip(table.values, all_strengths, strict=True):
        order = np.argsort(-strengths.round(7), kind="stable")
        expected.append(
            tuple(format_value(table.columns[i], row[i]) for i in order if strengths[i] > 1e-7)
        )
    assert len(set(map(len, expected))) > 1
    assert model.reasons(table, 9) == expected
    assert model.reasons(table, 2) == [reasons[:2] for reasons in expected]
    assert model.reasons(table.iloc[7].to_dict()) == expected[7]


def test_declined_row_below_the_base_rate_has_no_favourable_reason():
    table = {"grade": list("a" * 100 + "b" * 100 + "c" * 100)}
    labels = [label for n in (2, 20, 70) for label in ["bad"] * n + ["good"] * (100 - n)]
    pydt.learn(table, labels, cost={"bad": 5}, prune=False, collapse=False).save("model")
    Path("new.csv").write_text("grade\na\nb\nc\n")
    result = invoke_cli("predict", "model", "new.csv", "--reasons", "2")
    assert get_stdout(result).splitlines() == [
        "prediction,reason_1,reason_2",
        "good,grade = a,",
        "bad,,",
        "bad,grade = c,",
    ]
    assert "no reason for 1 row" in result.stderr


LATE_ORDER = {"ordinal": {"late": ["0", "1", "2"]}}


@pytest.mark.parametrize(
    ("options", "sign"),
    [
        (BOOSTING | {"max_depth": 1}, 1),
        (BOOSTING | {"max_depth": 1, "nominal": ["late"]}, 1),
        (BOOSTING | {"max_depth": 1, "task": "regression"}, 1),
        (BOOSTING | {"policy": "monotone(late, probability(1))."}, 1),
        (BOOSTING | {"policy": "monotone(late, probability(0))."}, -1),
        (FOREST | {"policy": "monotone(late, [0, 1])."}, 1),
        ({"algorithm": "cart", "policy": "monotone(late, probability(1))."} | LATE_ORDER, 1),
        ({"task": "regression", "policy": "monotone(late, decreasing)."}, -1),
    ],
)
def test_best_known_value_is_not_a_reason_although_missing_values_do_better(options, sign):
    rng = np.random.default_rng(0)
    late, debt = rng.choice([np.nan] * 3 + [0, 1, 2], 900), rng.integers(0, 2, 900)
    risk = np.where(np.isnan(late), 0.1, 0.6 + 0.2 * late) * (0.7 + 0.6 * debt)
    table = pd.DataFrame({"late": pd.array(sign * late, "Int64"), "debt": debt})
    model = pydt.learn(table, (rng.random(900) < risk) * 1, **options)
    best, worst = ({"late": value, "debt": 1} for value in (0, 2 * sign))
    assert compute_strengths(model, pd.DataFrame([best]))[0, 0] > 0
    assert model.predict(best) > 0.5
    assert model.reasons(best) == ("debt = 1",)
    assert model.reasons(worst) == (f"late = {2 * sign}", "debt = 1")


def test_earlier_feature_wins_a_tie():
    table = {"b": [0, 0, 1, 1] * 9, "a": [0, 1, 0, 1] * 9, "unused": [0] * 36}
    model = pydt.learn(table, [0, 0, 0, 1] * 9, smoothing=0)
    assert model.reasons({"a": 1, "b": 1}) == ("b = 1", "a = 1")


def test_printed_shap_values_of_a_forest_add_up_to_the_probability():
    model = learn_model("forest")
    (sum_line,) = (line for line in str(model.why(LOW_RISK_ROW)).split("\n") if "  sum" in line)
    assert sum_line.split()[-1] == f"{model.predict_proba(LOW_RISK_ROW).max():.1%}"


def test_value_is_in_the_notation_of_training():
    Path("rows.csv").write_text("rate,y\n" + "5%,a\n15%,b\n" * 4)
    assert pydt.learn("rows.csv").reasons({"rate": 0.2}) == ("rate = 20%",)
    model = pydt.learn({"size": ["S", "L"] * 4}, ["a", "b"] * 4, ordinal={"size": ["S", "M", "L"]})
    assert model.reasons({"size": ["S", "L"]}) == [("size = S",), ("size = L",)]


def test_single_leaf_and_empty_table_have_no_reasons():
    assert pydt.learn({"x": [1, 1, 1]}, ["a", "a", "b"]).reasons({"x": [1, 2]}) == [()] * 2
    assert learn_model("costs").reasons(make_new_rows()[:0]) == []


@pytest.mark.parametrize("count", [0, -1, 1.5, True, "2", None])
def test_invalid_count_is_rejected(count):
    with pytest.raises(pydt.OptionError, match="count must be a positive integer"):
        pydt.learn({"x": [1, 2]}, ["a", "b"]).reasons({"x": 1}, count)


LOW_RISK_ROW = {"debt": -2.0, "late": 0, "age": 65, "job": "nurse"}
HIGH_RISK_ROW = {"debt": 2.0, "late": 4, "age": 65, "job": "nurse"}


@pytest.mark.parametrize("name", ["costs", "rule list", "forest", "scorecard", "softmax boosting"])
def test_statements_that_allow_one_class_are_the_only_reasons(name):
    policy = "always(c1, [age > 60, job = nurse]). always(c1, [late = 0, age > 63])."
    policy += " never(c0, [late = 0, age > 63])."  # the same conditions are listed once
    model = learn_model(name, policy=policy)
    assert model.reasons(HIGH_RISK_ROW) == ("age > 60 and job = nurse",)
    assert model.reasons(LOW_RISK_ROW | {"age": 62}) == ("age > 60 and job = nurse",)
    assert len(model.reasons(LOW_RISK_ROW)) == 2
    assert " and " not in "".join(model.reasons(HIGH_RISK_ROW | {"age": 30}))


@pytest.mark.parametrize("options", [{"max_leaves": 12}, BOOSTING, FOREST])
def test_forbidden_class_is_a_reason_only_if_it_changes_the_label(options):
    model = pydt.learn(make_table(3), policy="never(c0, [job = nurse, age > 60]).", **options)
    assert model.reasons(LOW_RISK_ROW) == ("age > 60 and job = nurse",)
    assert model.reasons(HIGH_RISK_ROW)[0] in [format_value(*i) for i in HIGH_RISK_ROW.items()]


@pytest.mark.parametrize("name", ["regression tree", "boosted regression"])
def test_bound_is_a_reason_only_if_it_clamps_the_prediction(name):
    model = learn_model(name, policy="within(-0.25, 100, [age > 60]).")
    assert model.reasons(LOW_RISK_ROW) == ("age > 60",)
    assert model.reasons(HIGH_RISK_ROW, 1) in [("debt = 2",), ("late = 4",)]


@pytest.mark.parametrize("name", ["fractional tree", "softmax boosting"])
def test_command_line_and_repl_agree_with_python(name):
    (model := learn_model(name)).save("model")
    (table := make_new_rows()).to_csv("new.csv", index=False)
    options = ["predict", "model", "new.csv", "--proba", "--leaf", "--reasons=5", "--keep=job"]
    written = pd.read_csv(io.StringIO(get_stdout(invoke_cli(*options))))
    reasons = [tuple(row.dropna()) for _, row in written.filter(like="reason_").iterrows()]
    assert reasons == model.reasons(table, 5)
    leaves = written.filter(like="leaf")
    assert leaves.values.squeeze().tolist() == model.apply(table).tolist()
    assert list(leaves)[-1] == ("leaf" if model.tree_count == 1 else f"leaf_{model.tree_count}")
    get_stdout(invoke_cli(*options, "-o", "out.parquet"))
    typed = pq.read_table("out.parquet")
    assert typed.column_names == list(written)
    assert str(typed[leaves.columns[0]].type) == "int64"
    assert typed["reason_5"].to_pylist() == [None] * len(table)
    goal = """dt_load(model, Model), dt_reasons(Model, [debt-1.5, late-3, job-pilot], 4, Reasons),
              forall(member(Reason, Reasons), writeln(Reason))"""
    expected = model.reasons({"debt": 1.5, "late": 3, "age": None, "job": "pilot"})
    assert tuple(get_stdout(run_prolog(goal)).splitlines()) == expected


@pytest.mark.parametrize(
    "name", ["forest", "logistic boosting", "softmax boosting", "boosted regression"]
)
def test_explanation_of_an_ensemble_has_its_shap_values(name):
    model, table = learn_model(name), make_new_rows()[1:5]
    is_regression = model.task == "regression"
    values = model.shap_values(table).values if is_regression else compute_strengths(model, table)
    for row, row_values in zip(table.to_dict("records"), values, strict=True):
        reason = model.why(row)
        assert reason.label == model.predict(row)
        expected = dict(zip(table, row_values, strict=True))
        assert dict(reason.shap_values) == pytest.approx(expected, abs=1e-7)
        assert list(reason.shap_values) == sorted(expected, key=lambda n: -abs(expected[n]))
        assert all(format_value(*item) in str(reason) for item in row.items())


def test_printed_shap_values_add_up_to_the_log_odds():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 12)).round(1)).add_prefix("x")
    model = pydt.learn(table, table.sum(axis=1) > 0, algorithm="boosting", trees=20)
    row = table.iloc[0].to_dict()
    lines = str(model.why(row)).split("\n")[3:14]
    assert "4 other features" in lines[-2]
    *terms, total = (float(line.split()[-1]) for line in lines)
    probability = model.predict_proba(row).max()
    assert total == pytest.approx(np.log(probability / (1 - probability)), abs=1e-3)
    assert sum(terms) == pytest.approx(total, abs=1e-2)
