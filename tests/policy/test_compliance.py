"""The compliance report, against counts and scores that pandas and scikit-learn compute."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pydt

from support.paths import CREDIT, EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

CREDIT_POLICY = EXAMPLES / "credit-policy.pl"


def make_loans(row_count=600):
    """The risk rises with `debt`, and `noise` is irrelevant. Both are continuous."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"debt": rng.random(row_count), "noise": rng.random(row_count)})
    table["job"] = rng.choice(["clerk", "cook", "pilot"], row_count)
    risk = table.debt + 0.2 * (table.job == "cook") + rng.normal(0, 0.1, row_count)
    table["risk"] = risk.round(3)
    table["outcome"] = np.where(risk > 0.6, "bad", "good")
    table["count"] = rng.integers(1, 4, row_count)
    table.loc[::17, "debt"] = np.nan
    return table


LOANS = make_loans()
FEATURES = LOANS[["debt", "noise", "job"]]
SMALL = {"max_depth": 3, "prune": False}  # pruning a regression tree would cross-validate it


@pytest.mark.parametrize("weight", [None, LOANS["count"]], ids=["unit", "weighted"])
def test_rows_in_a_region_with_another_class_contradict_it(weight):
    policy = """never(good, [debt >= 0.4, job \\= pilot]). always(good, [unknown(debt)]).
                never(good, [debt > 2])."""
    model = pydt.learn(FEATURES, LOANS.outcome, policy=policy, weight=weight)
    weights = np.ones(len(LOANS)) if weight is None else weight
    regions = [(LOANS.debt >= 0.4) & (LOANS.job != "pilot"), LOANS.debt.isna(), LOANS.debt > 2]
    expected = [
        (weights[region & (LOANS.outcome == forbidden)].sum(), weights[region].sum())
        for region, forbidden in zip(regions, ["good", "bad", "good"], strict=True)
    ]
    assert [(s.contradicting, s.rows) for s in model.compliance.statements] == expected
    assert ("weighted rows" in str(model.compliance)) == (weight is not None)
    assert "applies to no training row" in str(model)


def test_rows_at_a_bound_do_not_contradict_within():
    region = LOANS.job == "cook"
    low, high = sorted(LOANS.risk[region])[20], sorted(LOANS.risk[region])[-30]
    policy = f"within({low}, {high}, [job = cook])."
    model = pydt.learn(FEATURES, LOANS.risk, policy=policy, **SMALL)
    (statement,) = model.compliance.statements
    outside = ~LOANS.risk[region].between(low, high)
    assert (statement.contradicting, statement.rows) == (outside.sum(), region.sum())


@pytest.mark.parametrize(
    ("target", "true_statement", "false_statement"),
    [
        ("outcome", "monotone(debt, [good, bad]).", "monotone(debt, [bad, good])."),
        ("outcome", "monotone(debt, probability(bad)).", "monotone(debt, probability(good))."),
        ("outcome", "ignores(noise).", "ignores(debt)."),
        ("risk", "monotone(debt, increasing).", "monotone(debt, decreasing)."),
        ("risk", "ignores(noise).", "ignores(debt)."),
    ],
)
def test_many_rows_contradict_only_a_false_statement(target, true_statement, false_statement):
    policies = (true_statement, false_statement)
    models = (pydt.learn(FEATURES, LOANS[target], policy=policy, **SMALL) for policy in policies)
    true_count, false_count = (model.compliance.statements[0].contradicting for model in models)
    assert true_count < 0.05 * len(LOANS) and false_count > 0.2 * len(LOANS)


def test_rows_that_an_ignored_feature_would_correct_contradict_ignores():
    table = pd.read_csv(CREDIT)
    leaf = table.query("income > 19000 and arrears == 'no' and debt_ratio <= 0.5")
    leaf = leaf[leaf.employment == "self_employed"]
    counts = pd.crosstab(leaf.marital_status, leaf.decision)
    (statement,) = pydt.learn(table, policy="ignores(marital_status).").compliance.statements
    assert statement.contradicting == counts.max(axis=1).sum() - counts.sum().max() > 0


@pytest.mark.parametrize(
    "options", [{}, {"rules": True}, {"algorithm": "boosting", "trees": 5}], ids=str
)
def test_training_scores_are_those_of_predict(options):
    options = {"cost": {"bad": 3}, **options}
    model = pydt.learn(FEATURES, LOANS.outcome, policy="never(good, [debt > 0.3]).", **options)
    unconstrained = pydt.learn(FEATURES, LOANS.outcome, **options)
    report = model.compliance
    for scores, source in ((report.with_policy, model), (report.without_policy, unconstrained)):
        is_error = source.predict(FEATURES) != LOANS.outcome
        assert scores.accuracy == pytest.approx(1 - is_error.mean())
        assert scores.cost == pytest.approx((is_error * (1 + 2 * (LOANS.outcome == "bad"))).mean())
        assert scores.size == source.size


def test_regression_scores_are_those_of_predict():
    model = pydt.learn(FEATURES, LOANS.risk, policy="within(0.3, 0.7, []).", **SMALL)
    unconstrained, report = pydt.learn(FEATURES, LOANS.risk, **SMALL), model.compliance
    for scores, source in ((report.with_policy, model), (report.without_policy, unconstrained)):
        predictions = source.predict(FEATURES)
        assert scores.rmse == pytest.approx(
            metrics.root_mean_squared_error(LOANS.risk, predictions)
        )
        assert scores.r2 == pytest.approx(metrics.r2_score(LOANS.risk, predictions))


@pytest.mark.parametrize(
    ("policy", "widened", "covers"),
    [
        ("never(good, [debt > 0.8]). monotone(debt, [good, bad]).", (), "region"),
        ("never(good, [debt > 0.8, job = cook]). ignores(job).", ("job",), "region"),
        ("never(good, [job = cook]). ignores(job).", ("job",), "all_inputs"),
        ("never(good, [debt < 0.1]). monotone(debt, [good, bad]).", ("debt",), "complete_inputs"),
    ],
)
def test_widened_region_is_reported(policy, widened, covers):
    model = pydt.learn(FEATURES, LOANS.outcome, policy=policy)
    statement = model.compliance.statements[0]
    assert (statement.widened, statement.covers) == (widened, covers)
    assert ("widened" in str(model).lower()) == bool(widened)
    assert any("restricts every input" in note for note in model.advice) == (covers != "region")


def test_single_leaf_is_attributed_to_the_policy():
    with pytest.warns(pydt.AdviceWarning, match="single leaf: no test that the policy allows"):
        pydt.learn(FEATURES[["debt"]], LOANS.outcome, policy="ignores(debt).")


@pytest.mark.parametrize(
    ("target", "policy", "names"),
    [
        ("outcome", "never(good, [debt > 0.3]).", ["accuracy", "auc", "log_loss", "size"]),
        ("risk", "within(0, 0.5, [job = cook]).", ["rmse", "mae", "r2", "size"]),
    ],
)
def test_evaluation_compares_on_the_same_folds(target, policy, names):
    evaluation = pydt.evaluate(FEATURES, LOANS[target], policy=policy, folds=3, **SMALL)
    unconstrained = pydt.evaluate(FEATURES, LOANS[target], folds=3, **SMALL)
    assert unconstrained.without_policy is None
    for name in names:
        assert getattr(evaluation.without_policy, name) == getattr(unconstrained, name)
    assert "with policy" in str(evaluation) and '"without_policy": {' in evaluation.to_json()
    if target == "outcome":
        assert set(evaluation.predictions[LOANS.debt > 0.3]) == {"bad"}
    else:
        assert evaluation.predictions[LOANS.job == "cook"].max() == 0.5


@pytest.fixture(scope="module")
def credit_model():
    return pydt.learn(CREDIT, policy=CREDIT_POLICY)


def load_edited(model, old, new, tmp_path):
    path = tmp_path / "edited.model"
    model.save(path)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return pydt.load(path)


def test_saved_model_keeps_its_policy_and_no_ignored_value(credit_model, tmp_path):
    credit_model.save(path := tmp_path / "credit.model")
    loaded = pydt.load(path)
    assert loaded.compliance == credit_model.compliance and str(loaded) == str(credit_model)
    assert loaded.check().holds and loaded.check() == loaded.check(loaded.policy)
    assert pydt.learn(CREDIT, policy=loaded.policy) == credit_model
    assert "married" not in path.read_text()


def test_edited_policy_is_not_printed_as_proved(credit_model, tmp_path):
    edited = load_edited(credit_model, "always(refuse", "always(approve", tmp_path)
    assert edited.compliance is None and "proved" not in str(edited).lower()
    assert [verdict.statement for verdict in edited.check().violations] == [
        "always(approve, [age < 18])"
    ]


@pytest.mark.parametrize("fact", ["proved(a, b, c, d)", "policy_score(size, 1.5, x)"])
def test_corrupt_record_is_not_printed(credit_model, fact, tmp_path):
    edited = load_edited(credit_model, "about(policy(", f"about({fact}).\nabout(policy(", tmp_path)
    assert edited.compliance is None and "ignores(marital_status)" in str(edited)


def test_corrupt_policy_is_an_error(credit_model, tmp_path):
    with pytest.raises(pydt.ModelError, match="the policy is not a list of statements"):
        load_edited(credit_model, "policy([", "policy([7, ", tmp_path)
    edited = load_edited(credit_model, "ignores(marital_status)", "ignores(height)", tmp_path)
    with pytest.raises(pydt.DataError, match="the model's policy, term 4: there is no attribute"):
        edited.check()


def test_model_without_a_policy_has_none_to_check():
    model = pydt.learn(CREDIT)
    assert model.policy is model.compliance is None
    with pytest.raises(pydt.ModelError, match="not learned under a policy"):
        model.check()
