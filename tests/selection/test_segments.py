"""Leaf ids, segments and drift, against pandas and the definitions."""

import operator
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import pydt
from pydt.sklearn import TreeClassifier, TreeRegressor

from support.paths import EXAMPLES
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
COMPARISONS = {"=": operator.eq, "<=": operator.le, ">": operator.gt, "<": operator.lt}
LEARNERS = {
    "c45": {},
    "branch": {"missing": "branch"},
    "rules": {"rules": True},
    "costs": {"algorithm": "cart", "cost": {"bad": 4}},
    "policy": {"policy": "never(good, [x > 7, colour = red])."},
    "scorecard": {"algorithm": "boosting", "max_depth": 1, "trees": 20},
    "boosting": {"algorithm": "boosting", "trees": 4},
    "forest": {"algorithm": "forest", "trees": 3},
    "regression": {"target": "amount"},
    "linear": {"target": "amount", "linear_leaves": True},
    "boosted regression": {"target": "amount", "algorithm": "boosting", "trees": 4},
}


def generate_table(seed, row_count=600, shift=0.0):
    random = np.random.default_rng(seed)
    x, z = random.uniform(0, 10, row_count) + shift, random.integers(0, 20, row_count) * 1.0
    colour = random.choice(["red", "green", "blue", "none"], row_count).astype(object)
    amount = x + 4 * (colour == "red") + 3 * (z > 12) + random.normal(0, 1.5, row_count)
    table = pd.DataFrame({"x": x, "z": z, "colour": colour})
    table = table.mask(random.random(table.shape) < 0.1)
    return table.assign(amount=amount, outcome=np.where(amount > 9, "bad", "good"))


def learn_model(name, table):
    options = {"target": "outcome", **LEARNERS[name]}
    other = "amount" if options["target"] == "outcome" else "outcome"
    return pydt.learn(table, ignore=[other], **options)


@pytest.fixture(scope="module", params=LEARNERS)
def model(request):
    return learn_model(request.param, generate_table(1))


def get_targets(model, table):
    return table.amount if model.task == "regression" else (table.outcome == "bad") * 1.0


def meets_condition(table, condition):
    column = table[condition.attribute]
    match condition.relation:
        case "known" | "unknown":
            return column.isna() == (condition.relation == "unknown")
        case "in" | "not in":
            holds = column.isin(condition.value) == (condition.relation == "in")
        case relation:
            holds = COMPARISONS[relation](column, condition.value)
    return holds.where(column.notna(), condition.or_missing)


def test_conditions_select_exactly_the_rows_with_the_leaf_id(model):
    table = generate_table(2, 200)
    ids = model.apply(table).reshape(len(table), -1)
    remaining = {}
    for segment in model.segments():
        index = (segment.tree or 1) - 1
        mask = np.ones(len(table), bool)
        for condition in segment.conditions:
            mask &= meets_condition(table, condition).to_numpy(bool)
        untaken = remaining.setdefault(index, np.ones(len(table), bool))
        if model.tree_count == 0:
            mask &= untaken
        untaken &= ~mask
        assert (mask == (ids[:, index] == segment.leaf)).all(), segment
    assert not any(mask.any() for mask in remaining.values())


def test_segments_equal_a_group_by_on_leaf_ids(model):
    table = generate_table(3, 300).assign(w=np.arange(300) % 4)
    targets = get_targets(model, table).mask(table.index % 5 == 0)
    table.loc[targets.isna(), model.target.name] = None
    ids = model.apply(table).reshape(len(table), -1)
    labelled_weights = table.w.where(targets.notna(), 0)
    overall = (targets * table.w).sum() / labelled_weights.sum()
    for segment in model.segments(table, weight="w"):
        mask = ids[:, (segment.tree or 1) - 1] == segment.leaf
        assert segment.rows == table.w[mask].sum()
        assert segment.share == pytest.approx(segment.rows / table.w.sum())
        if total := labelled_weights[mask].sum():
            rate = (targets * table.w)[mask].sum() / total
            assert (segment.rate, segment.lift) == pytest.approx((rate, rate / overall))
        else:
            assert segment.rate is segment.lift is None


@pytest.mark.parametrize("name", ["c45", "branch", "rules", "costs", "policy", "regression"])
def test_a_segment_has_the_prediction_and_the_training_counts_of_its_rows(name):
    table = generate_table(4).dropna()
    model = learn_model(name, table)
    segments = {segment.leaf: segment for segment in model.segments()}
    reached = [segments[leaf] for leaf in model.apply(table)]
    assert [segment.prediction for segment in reached] == model.predict(table).tolist()
    if model.classes:
        probabilities = model.predict_proba(table)[:, model.classes.index("bad")]
        assert [segment.predicted for segment in reached] == probabilities.tolist()
    for counted in model.segments(table):
        stored = segments[counted.leaf]
        assert (counted.rows, counted.rate) == pytest.approx((stored.rows, stored.rate))


def test_one_row_has_the_ids_of_a_table(model):
    table = generate_table(5, 10)
    rows = [model.apply(row) for row in table.to_dict("records")]
    assert np.array_equal(rows, model.apply(table))


def test_without_a_target_there_are_counts_and_no_rates(model):
    table = generate_table(6, 100)[["x", "z", "colour"]]
    segments = model.segments(table)
    assert sum(segment.rows for segment in segments) == 100 * max(1, model.tree_count)
    assert {segment.rate for segment in segments} == {None}
    assert "Rates need data with the target" in str(segments)
    assert model.drift(table).rates[0].actual is None


def test_drift_has_the_mean_prediction_and_the_actual_rate(model):
    table = generate_table(7, 200).assign(w=np.arange(200) % 3 + 1)
    if model.classes:
        outputs = model.predict_proba(table)[:, model.classes.index("bad")]
    else:
        outputs = model.predict(table)
    (rate,) = model.drift(table, weight="w").rates
    assert rate.predicted == pytest.approx(np.average(outputs, weights=table.w))
    assert rate.actual == pytest.approx(np.average(get_targets(model, table), weights=table.w))
    assert rate.training == pytest.approx(get_targets(model, generate_table(1)).mean())


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "linear"])
def test_only_a_shifted_table_drifts(name):
    model = learn_model(name, generate_table(1))
    assert model.drift(generate_table(8)).status in ("stable", "inconclusive")
    assert model.drift(generate_table(8, shift=5)).status == "major"


@pytest.mark.parametrize("name", ["c45", "branch", "rules", "regression"])
def test_the_training_rows_have_no_drift(name):
    table = generate_table(1)
    assert learn_model(name, table).drift(table).psi == pytest.approx(0, abs=1e-9)


def test_psi_follows_its_definition_and_noise_exceeds_the_chi_squared_quantile():
    training, table = generate_table(1), generate_table(9, shift=1)
    model = pydt.learn(training.drop(columns="amount"), algorithm="cart", max_leaves=4)
    old, new = (np.bincount(model.apply(rows))[1:] / 600 for rows in (training, table))
    (tree,) = model.drift(table).trees
    assert tree.psi == pytest.approx(((new - old) * np.log(new / old)).sum())
    assert chi2.ppf(0.95, 3) < tree.noise * 300 < chi2.ppf(0.999, 3)


def test_a_changed_outcome_is_reported_in_a_stable_population():
    model, table = learn_model("branch", generate_table(1)), generate_table(2)
    assert "rate agrees" in str(model.drift(table))
    drift = model.drift(table.assign(outcome=table.outcome.mask(table.index % 4 == 0, "bad")))
    assert drift.status == "stable"
    assert "rate differs" in str(drift)


def test_few_rows_are_inconclusive():
    model = learn_model("branch", generate_table(1))
    drift = model.drift(generate_table(2, 8, shift=5))
    assert (drift.status, drift.rates[0].margin) == ("inconclusive", None)
    assert "Too few rows have a target" in str(drift)
    assert "PSI" not in str(drift) and "agrees" not in str(drift)


@pytest.mark.parametrize("options", [{}, {"rules": True}])
def test_a_single_leaf_does_not_show_that_the_population_is_stable(options):
    drift = pydt.learn({"x": [1] * 50, "y": ["a", "b"] * 25}, **options).drift({"x": [9] * 50})
    assert drift.status == "inconclusive"
    assert "single leaf" in str(drift)


@pytest.mark.parametrize("method", ["segments", "drift"])
def test_unseen_classes_are_a_warning_and_only_unseen_classes_an_error(method):
    count_rows = getattr(pydt.learn({"x": [1, 2, 3, 4, 5], "y": list("aabbb")}), method)
    with pytest.warns(pydt.DataWarning, match="never saw these classes.*'c'"):
        count_rows({"x": [1, 2], "y": ["a", "c"]})
    with pytest.warns(pydt.DataWarning), pytest.raises(pydt.DataError, match="which are: a, b"):
        count_rows({"x": [1, 2, 3], "y": ["yes", "no", None]})


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_segments_are_written_as_a_table(tmp_path, suffix):
    model = pydt.learn({"=f(x)": [1, 2, 3, 4, 5], "y": [1, 1, 0, 0, 0]})
    model.save(tmp_path / "m.model")
    path = tmp_path / f"segments.{suffix}"
    arguments = "show", tmp_path / "m.model", "--data", "-", "-o", path
    assert not get_stdout(invoke_cli(*arguments, stdin="=f(x),y\n1,1\n2,0\n"))
    read_xlsx = partial(pd.read_excel, engine="openpyxl")
    written = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": read_xlsx}[suffix](path)
    expected = pd.DataFrame(model.segments({"=f(x)": [1, 2], "y": [1, 0]}))
    prefix = "'" if suffix == "csv" else ""
    assert list(written.pop("conditions")) == list(prefix + expected.description)
    expected = expected.drop(columns=["tree", "description", "conditions"])
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)


def test_estimators_give_leaf_ids_and_reasons_for_an_array():
    table = generate_table(1, 100)
    X = table.drop(columns=["outcome", "amount"])
    for estimator in TreeClassifier().fit(X, table.outcome), TreeRegressor().fit(X, table.amount):
        assert list(estimator.apply(X.to_numpy())) == list(estimator.model_.apply(X))
        assert estimator.reasons(X.to_numpy(), 2) == estimator.model_.reasons(X, 2)


def test_many_classes_have_the_rate_of_the_predicted_class_unless_one_is_positive():
    table = pd.read_csv(EXAMPLES / "penguins.csv")
    model = pydt.learn(table, target="species", algorithm="cart", max_leaves=3)
    ids = model.apply(table)
    for positive in (None, "Gentoo"):
        for segment in model.segments(table, positive=positive):
            species = table.species[ids == segment.leaf]
            assert segment.rate == (species == (positive or segment.prediction)).mean()
    assert [rate.label for rate in model.drift(table).rates] == list(model.classes)


def test_a_class_named_none_stays_text():
    model = pydt.learn({"x": [1, 2, 3, 4, 5], "y": ["none", "none", "a", "a", "a"]})
    assert [segment.prediction for segment in model.segments()] == ["none", "a"]
    assert model.drift({"x": [1]}).rates[0].label == "none"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--positive", "bad"], "--positive cannot be given without --segments"),
        (["--segments", "--weight", "w"], "--weight cannot be given without --data"),
        (["-o", "-"], "--output needs --segments"),
        (["--segments", "--positive", "worse"], "worse"),
        (["--segments", "--tree", "1"], "needs a forest or a boosted model"),
    ],
)
def test_an_option_that_does_not_apply_is_an_error(tmp_path, arguments, message):
    learn_model("c45", generate_table(1, 100)).save(tmp_path / "m.model")
    result = invoke_cli("show", tmp_path / "m.model", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_relational_model_counts_its_segments_with_the_related_table():
    customers, orders = (EXAMPLES / "relational" / name for name in ("customers.csv", "orders.csv"))
    model = pydt.learn(customers, related=[f"{orders}:customer_id"])
    segments = model.segments(customers, related=[str(orders)])
    assert list(segments) == list(model.segments())
    assert segments[1].description.startswith("(has no orders with amount > 500 and status")


def test_the_repl_gives_the_same_ids_segments_and_drift(tmp_path):
    training, table = generate_table(1, 200), generate_table(2, 60, shift=2).drop(columns="amount")
    model = learn_model("c45", training)
    model.save(tmp_path / "m.model")
    table.to_csv(tmp_path / "new.csv", index=False)
    get_stdout(invoke_cli("facts", tmp_path / "new.csv", "--name", "new", "-o", tmp_path / "n.pl"))
    goal = """dt_load('m.model', M),
        forall(new:example(_, _, Row), (dt_apply(M, Row, Leaf), writeln(Leaf))),
        dt_segments(M, Segments, [data(new)]), dt_print(Segments),
        dt_drift(M, new, Drift), dt_print(Drift)"""
    results = [*model.apply(table), model.segments(table), model.drift(table)]
    output = get_stdout(run_prolog(goal, tmp_path / "n.pl", cwd=tmp_path))
    assert output == "".join(f"{result}\n" for result in results)


def test_the_repl_counts_examples_without_a_class():
    goal = """findall(example(X, Class, [x-X]), member(X-Class, [1-a, 2-a, 3-b, 4-b, 5-b]), Old),
        dt_learn(Old, Model),
        forall(member(First, [a, _]),
               ( New = [example(1, _, [x-1]), example(2, First, [x-1]), example(3, _, [x-5])],
                 dt_segments(Model, Table, [data(New)]), get_dict(segments, Table, Segments),
                 forall(member(S, Segments), (_{rows: N, rate: R} :< S, writeln(N/R))),
                 dt_drift(Model, New, Drift), get_dict(rows, Drift, 3) ))"""
    assert get_stdout(run_prolog(goal)).split() == ["2/1.0", "1/none", "2/none", "1/none"]


def test_the_repl_warns_of_unseen_classes_and_compares_models_on_unlabelled_examples():
    goal = """findall(example(X, Class, [x-X]), member(X-Class, [1-a, 2-a, 3-b, 4-b, 5-b]), Old),
        dt_learn(Old, Tree), dt_learn(Old, Leaf, [min_leaf(9)]),
        dt_drift(Tree, [example(1, a, [x-1]), example(2, 'A', [x-1])], _),
        forall(member(First, [a, _]),
               ( New = [example(1, First, [x-1]), example(2, _, [x-1]), example(3, _, [x-5])],
                 dt_diff(Tree, Leaf, [differ(_, a, b, Counts)|_], [data(New)]),
                 writeln(Counts) ))"""
    result = run_prolog(goal)
    assert "never saw these classes: A" in result.stderr
    assert get_stdout(result).split() == ["correct(1,1,0)", "none"]
