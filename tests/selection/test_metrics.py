"""The metrics, deciles, thresholds and subgroups of an evaluation, checked against scikit-learn."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pydt
from pydt.sklearn import TreeClassifier

from support.generators import make_mixed_table
from support.paths import EXAMPLES
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

COSTS = {"bad": 5, ("good", "bad"): 2}


def make_weights(kind, row_count):
    rng = np.random.default_rng(1)
    fractions = rng.random(row_count) + 0.01
    by_kind = {"frequency": rng.integers(1, 5, row_count), "relative": fractions / fractions.mean()}
    return by_kind.get(kind, np.ones(row_count))


def compute_cost(actual, predicted, weights):
    """Return the mean cost under `COSTS`."""
    return np.average((actual != predicted) * np.where(actual == "bad", 5, 2), weights=weights)


def assert_losses_match(result, actual, probabilities, weights, classes):
    options = {"sample_weight": weights, "labels": classes}
    assert result.log_loss == pytest.approx(metrics.log_loss(actual, probabilities, **options))
    expected_brier = metrics.brier_score_loss(actual, probabilities, **options)
    assert result.brier == pytest.approx(expected_brier)


@pytest.mark.parametrize("weight_kind", ["none", "frequency", "relative"])
@pytest.mark.parametrize("options", [{}, {"rules": True}, {"algorithm": "cart", "smoothing": 0}])
def test_binary_metrics_match_scikit_learn(binary_table, weight_kind, options):
    weights, actual = make_weights(weight_kind, 300), binary_table.kind.to_numpy()
    result = pydt.evaluate(binary_table, folds=3, weight=weights, cost=COSTS, **options)
    assert (result.classes, result.positive) == (("bad", "good"), "bad")
    assert_losses_match(result, actual, result.probabilities, weights, result.classes)
    auc = metrics.roc_auc_score(actual == "bad", result.probabilities[:, 0], sample_weight=weights)
    f1 = metrics.f1_score(actual, result.predictions, average=None, sample_weight=weights)
    assert (result.auc, list(result.f1.values())) == (pytest.approx(auc), pytest.approx(f1))
    assert result.cost == pytest.approx(compute_cost(actual, result.predictions, weights))


@pytest.mark.parametrize("weight_kind", ["none", "relative"])
def test_multiclass_metrics_match_scikit_learn(weight_kind):
    table, weights = make_mixed_table(0), make_weights(weight_kind, 200)
    result = pydt.evaluate(table, folds=3, weight=weights)
    assert_losses_match(result, table.kind, result.probabilities, weights, result.classes)
    aucs = metrics.roc_auc_score(
        table.kind, result.probabilities, multi_class="ovr", average=None, sample_weight=weights
    )
    assert list(result.class_auc.values()) == pytest.approx(aucs)
    assert result.auc == pytest.approx(aucs.mean())
    assert (result.positive, result.deciles, result.thresholds) == (None, (), ())
    for_top = pydt.evaluate(table, folds=3, weight=weights, positive="top")
    assert for_top.auc == pytest.approx(aucs[2]) and for_top.deciles
    assert {cutoff.cost for cutoff in for_top.thresholds} == {None}


def test_baselines_are_those_of_best_constant_prediction(binary_table):
    result, actual = pydt.evaluate(binary_table, folds=2, cost=COSTS), binary_table.kind
    constant = np.full(300, (actual == "good").mean())
    assert result.baseline_log_loss == pytest.approx(metrics.log_loss(actual, constant))
    assert result.baseline_brier == pytest.approx(constant[0] * (1 - constant[0]))
    costs = [compute_cost(actual, label, None) for label in result.classes]
    assert result.baseline_cost == pytest.approx(min(costs))


def test_probabilities_are_those_of_each_folds_model(binary_table):
    result = pydt.evaluate(binary_table, folds=3, cost=COSTS)
    for fold in (1, 2, 3):
        is_held_out = result.folds == fold
        model = pydt.learn(binary_table[~is_held_out], cost=COSTS)
        rows = binary_table[is_held_out]
        expected = model.predict_proba(rows).round(12)
        assert result.probabilities[is_held_out].tolist() == expected.tolist()
        assert result.predictions[is_held_out].tolist() == model.predict(rows).tolist()


def test_probabilities_that_differ_by_floating_point_error_are_tied():
    table = {"x": ["p"] * 5 + ["q"] * 20, "y": list("abbbb") * 5}
    tree = pydt.Branches("x", {"p": pydt.Leaf("b"), "q": pydt.Leaf("b")})
    model = pydt.from_tree(tree, table, smoothing=0)
    test = {"x": ["p", None], "y": ["a", "b"]}  # None gets the weighted mean of two equal leaves
    assert len(set(model.predict_proba(test)[:, 0])) == 2
    result = pydt.evaluate(test, model=model, by=[0, 0])
    assert (result.auc, result.subgroups[0].auc, len(result.deciles)) == (0.5, 0.5, 1)
    assert result.probabilities[0].tolist() == result.probabilities[1].tolist()


def test_labels_are_decided_before_probabilities_are_rounded():
    """With this cost, the label changes at P(a) = 0.999999e-6, to which both rates are rounded."""
    table, cost = {"x": [1, 1], "y": ["a", "b"]}, {"a": 999_999}
    labels = []
    for rate in (0.9999988e-6, 0.9999992e-6):
        model = pydt.learn(table, weight=[rate, 1 - rate], cost=cost, smoothing=0)
        result = pydt.evaluate(table, model=model, weight=[1, 3])
        labels.append(model.predict(table)[0])
        assert result.probabilities[0, 0] == 0.999999e-6
        assert result.predictions[0] == labels[-1]
        assert result.accuracy == {"a": 0.25, "b": 0.75}[labels[-1]]
    assert labels == ["b", "a"]


@pytest.mark.parametrize("max_leaves", [3, 100])
def test_deciles_never_separate_tied_rows(binary_table, max_leaves):
    table, weights = binary_table.dropna(), make_weights("relative", len(binary_table.dropna()))
    model = pydt.learn(table, algorithm="cart", ccp_alpha=0, max_leaves=max_leaves)
    result = pydt.evaluate(table, model=model, weight=weights)
    scores, is_bad = result.probabilities[:, 0], (table.kind == "bad").to_numpy()
    base_rate = np.average(is_bad, weights=weights)
    assert 2 <= len(result.deciles) <= min(10, max_leaves)
    assert sum(decile.rows for decile in result.deciles) == pytest.approx(weights.sum())
    for decile in result.deciles:
        is_above = scores >= decile.min_score
        is_inside = is_above & (scores <= decile.max_score)
        actual_rate = np.average(is_bad, weights=weights * is_inside)
        assert decile.rows == pytest.approx(weights[is_inside].sum())
        assert decile.predicted_rate == pytest.approx(
            np.average(scores, weights=weights * is_inside)
        )
        assert (decile.actual_rate, decile.lift) == pytest.approx(
            (actual_rate, actual_rate / base_rate)
        )
        top_rate = np.average(is_bad, weights=weights * is_above)
        assert decile.cumulative_lift == pytest.approx(top_rate / base_rate)
        assert decile.recall == pytest.approx(np.average(is_above, weights=weights * is_bad))


def test_decile_of_negligible_weight_keeps_its_rate():
    model = pydt.learn({"x": [1, 1, 2, 2, 2], "y": list("aabbb")}, min_leaf=1, prune=False)
    test = {"x": [1, 1, 2, 2], "y": list("abab")}
    result = pydt.evaluate(test, model=model, weight=[1, 1, 1e-30, 3e-30])
    assert [decile.actual_rate for decile in result.deciles] == pytest.approx([0.5, 0.25])


def test_thresholds_and_curves_match_scikit_learn(binary_table):
    weights, is_bad = make_weights("relative", 300), binary_table.kind == "bad"
    result = pydt.evaluate(binary_table, folds=3, weight=weights, cost=COSTS)
    scores, options = result.probabilities[:, 0], {"sample_weight": weights}
    assert len({cutoff.selected for cutoff in result.thresholds}) == len(result.thresholds) > 5
    for cutoff in result.thresholds:
        is_selected = scores >= cutoff.threshold
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            is_bad, is_selected, average="binary", **options
        )
        assert (cutoff.precision, cutoff.recall, cutoff.f1) == pytest.approx(
            (precision, recall, f1)
        )
        assert cutoff.accuracy == pytest.approx(np.average(is_selected == is_bad, weights=weights))
        labels = np.where(is_selected, "bad", "good")
        assert cutoff.cost == pytest.approx(compute_cost(binary_table.kind, labels, weights))
    (curves,) = result.curves
    *rates, thresholds = metrics.roc_curve(is_bad, scores, drop_intermediate=False, **options)
    expected_points = np.array(rates)[:, np.isin(thresholds, curves.thresholds)]
    points = np.array([curves.false_positive_rate, curves.true_positive_rate])
    assert points == pytest.approx(expected_points)
    assert metrics.auc(*points) == pytest.approx(result.auc)


def test_saved_model_keeps_its_labels_and_defaults_to_its_options(binary_table):
    model = pydt.learn(binary_table[:150], cost=COSTS, positive="good")
    test = binary_table[150:]
    result = pydt.evaluate(test, model=model)
    assert result.probabilities.tolist() == model.predict_proba(test).round(12).tolist()
    assert result.positive == "good"
    assert result.cost == pytest.approx(compute_cost(test.kind, model.predict(test), None))
    repriced = pydt.evaluate(test, model=model, cost={"bad": 1}, positive="bad")
    assert repriced.predictions.tolist() == model.predict(test).tolist()
    assert (repriced.positive, repriced.cost) == ("bad", pytest.approx(1 - result.accuracy))


def test_unseen_class_has_probability_zero_and_is_never_predicted(binary_table):
    model = pydt.learn(binary_table, cost=COSTS)
    test = binary_table.assign(kind=binary_table.kind.mask(binary_table.index < 9, "new"))
    with pytest.warns(pydt.DataWarning, match="never saw"):
        result = pydt.evaluate(test, model=model, cost={"new": 100})
    assert result.predictions.tolist() == model.predict(test).tolist()
    assert not result.probabilities[:, 2].any()
    assert_losses_match(result, test.kind, result.probabilities, None, result.classes)
    assert "summed over 3 classes: from 0 to 2" in str(result)
    assert "for two classes: from 0 to 1" in str(pydt.evaluate(binary_table, model=model))


def test_auc_is_none_for_test_rows_of_one_class(binary_table):
    result = pydt.evaluate(binary_table.query("kind == 'good'"), model=pydt.learn(binary_table))
    assert (result.auc, result.deciles, result.curves) == (None, (), ())
    assert json.loads(result.to_json())["auc"] is None
    with pytest.raises(pydt.DataError, match="no ROC"):
        result.plot()


@pytest.mark.parametrize("is_saved", [False, True])
def test_subgroup_metrics_match_scikit_learn(binary_table, is_saved):
    weights = make_weights("frequency", 300)
    options = {"model": pydt.learn(binary_table[:99], cost=COSTS)} if is_saved else {"folds": 3}
    result = pydt.evaluate(binary_table, by="colour", weight=weights, cost=COSTS, **options)
    assert [subgroup.value for subgroup in result.subgroups] == [*"abcdef", None]
    for subgroup in result.subgroups:
        rows = (binary_table.colour.fillna("") == (subgroup.value or "")).to_numpy()
        actual, predicted, scores = (
            result.actual[rows],
            result.predictions[rows],
            result.probabilities[rows],
        )
        is_bad, is_selected, row_weights = actual == "bad", predicted == "bad", weights[rows]
        assert (subgroup.rows, subgroup.weight) == (rows.sum(), row_weights.sum())
        assert_losses_match(subgroup, actual, scores, row_weights, result.classes)
        expected = {
            "accuracy": np.average(actual == predicted, weights=row_weights),
            "auc": metrics.roc_auc_score(is_bad, scores[:, 0], sample_weight=row_weights),
            "cost": compute_cost(actual, predicted, row_weights),
            "actual_rate": np.average(is_bad, weights=row_weights),
            "predicted_rate": np.average(scores[:, 0], weights=row_weights),
            "selected": np.average(is_selected, weights=row_weights),
            "recall": np.average(is_selected, weights=row_weights * is_bad),
            "false_positive_rate": np.average(is_selected, weights=row_weights * ~is_bad),
        }
        assert {name: getattr(subgroup, name) for name in expected} == pytest.approx(expected)


def test_subgroups_of_wide_table_match_pandas():
    """With 6,000 rows and 300 values, the rows are compacted while they are partitioned."""
    table, rng = make_mixed_table(4, 6000), np.random.default_rng(4)
    regions = pd.Series(rng.integers(300, size=6000)).map("r{}".format).mask(table.length > 2)
    weights = make_weights("frequency", 6000)
    result = pydt.evaluate(table, folds=2, by=regions, weight=weights, max_depth=3)
    frame = pd.DataFrame({"correct": weights * (result.predictions == table.kind), "all": weights})
    sums = frame.groupby(regions.fillna("(missing)")).sum()
    accuracies = {subgroup.label: subgroup.accuracy for subgroup in result.subgroups}
    assert accuracies == pytest.approx((sums.correct / sums["all"]).to_dict())
    assert "for the 20 largest of 301 subgroups" in str(result)


def test_continuous_column_is_cut_into_ranges_even_if_ignored(binary_table):
    result = pydt.evaluate(binary_table, folds=2, by="length", ignore="length")
    *ranges, missing = result.subgroups
    counts = [binary_table.length.between(*subgroup.value).sum() for subgroup in ranges]
    assert [subgroup.rows for subgroup in ranges] == counts and len(ranges) == 10
    assert max(counts) - min(counts) <= 3
    assert missing.rows == 300 - sum(counts) == binary_table.length.isna().sum()


def test_subgroup_of_one_class_has_no_auc(binary_table):
    bad, good = pydt.evaluate(binary_table, folds=2, by="kind").subgroups
    assert (bad.auc, bad.false_positive_rate, good.recall, good.actual_rate) == (
        None,
        None,
        None,
        0,
    )


def test_infinite_subgroup_value_is_text_in_json(binary_table):
    result = pydt.evaluate(binary_table, folds=2, by=[1.5, np.inf] * 150)
    subgroups = json.loads(result.to_json())["subgroups"]
    assert [subgroup["value"] for subgroup in subgroups] == [1.5, "Infinity"]


def test_category_named_none_is_not_missing(binary_table):
    table = binary_table.replace({"bad": "none", "x": "none"})
    result = pydt.evaluate(table, folds=2, by="shape")
    assert [subgroup.value for subgroup in result.subgroups] == ["none", "y", "z", None]
    assert (result.positive, result.labels) == ("none", ("good", "none"))


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "worse"}, "positive must name a class of kind.*bad, good"),
        ({"cost": {"worse": 2}}, "cost must name a class of kind.*bad, good"),
        ({"by": "color"}, "no column 'color'.*Did you mean 'colour'"),
        ({"by": [1, 2]}, "300 rows, but by has 2"),
        ({"by": ["colour", "shape"]}, r"by must be one column name.*300 rows.*\['colour', 'shape"),
    ],
)
def test_evaluate_rejects_invalid_scoring_options(binary_table, is_saved, options, message):
    model = pydt.learn(binary_table, max_depth=1) if is_saved else None
    with pytest.raises(pydt.PydtError, match=message):
        pydt.evaluate(binary_table, model=model, **options)


def test_estimator_is_rejected_as_model(binary_table):
    features, labels = binary_table[["month"]], binary_table.kind
    estimator = TreeClassifier().fit(features, labels)
    with pytest.raises(pydt.ModelError, match=r"not TreeClassifier.*pass its model_"):
        pydt.evaluate(features, labels, model=estimator)
    with pytest.raises(pydt.ModelError, match=r"path of a saved one, not int$"):
        pydt.evaluate(features, labels, model=3)
    result = pydt.evaluate(features, labels, model=estimator.model_)
    assert result.accuracy == pytest.approx(estimator.score(features, labels))


def test_report_states_costs_as_learn_does(binary_table):
    model = pydt.learn(binary_table, cost=COSTS)
    (expected,) = (line for line in str(model).splitlines() if line.startswith("Costs:"))
    repeated = pd.concat([binary_table, binary_table[:3].assign(month=24)])
    for options in ({"time": "month", "cost": COSTS}, {"model": model}):
        lines = str(pydt.evaluate(repeated, **options)).splitlines()
        assert expected in lines and len(lines) <= 40
    assert "Costs:" not in str(pydt.evaluate(binary_table, folds=2))


@pytest.mark.parametrize(
    ("saved_cost", "expected"),
    [({"bad": 5}, ["with other costs"]), (None, ["without costs"]), ({"good": 2.0}, [])],
)
def test_report_says_if_saved_costs_are_replaced(binary_table, saved_cost, expected):
    model = pydt.learn(binary_table, cost=saved_cost)
    report = str(pydt.evaluate(binary_table, model=model, cost={"good": 2}))
    assert "Costs: misclassifying good costs 2, any other error 1." in report
    assert re.findall(r"The model was learned (.*?)\.", report) == expected


@pytest.mark.parametrize("options", [{}, {"cost": {"bad": 2}}, {"rules": True}])
def test_constant_models_get_the_advice_of_learn(options):
    table = {"x": list("pq") * 150, "y": ["bad"] * 60 + ["good"] * 240}
    model = pydt.learn(table, **options)
    (expected,) = model.advice
    assert str(pydt.evaluate(table, folds=3, **options)).endswith(expected)
    with pytest.warns(pydt.DataWarning, match="never saw"):
        result = pydt.evaluate({"x": ["p", "q"], "y": ["bad", "new"]}, model=model)
    assert str(result).endswith(expected)


def test_single_leaf_advice_is_about_the_training_rows_of_a_fold():
    table = {"x": [0, 1] * 15, "y": ["a", "b"] * 15}
    assert "its 20 rows are too few" in str(pydt.evaluate(table, folds=3, min_leaf=12))
    assert "single leaf" not in str(pydt.evaluate(table, folds=3, max_depth=0))
    assert "single leaf" not in str(pydt.evaluate(table, folds=3))


def test_report_fits_one_screen_and_advises_on_imbalance(binary_table):
    shuffled = np.random.default_rng(0).permutation(binary_table.kind)
    table = pd.concat(
        [binary_table.assign(kind=shuffled), binary_table.query("kind == 'good'")[:3]]
    )
    result = pydt.evaluate(table, prune=False)
    lines = str(result).splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100
    assert {"Confusion", "Deciles", "Thresholds:", "duplicates"} <= set(str(result).split())
    assert "imbalanced" in lines[-2] and "auto=True" in lines[-1]
    assert "imbalanced" not in str(pydt.evaluate(table, folds=2, cost=COSTS))


@pytest.mark.usefixtures("in_tmp_path")
def test_cli_python_and_repl_print_same_report(binary_table):
    binary_table.to_csv("rows.csv", index=False)
    invoke_cli("facts", "rows.csv", "-o", "data.pl")
    model = pydt.learn("rows.csv", cost={"bad": 5}, max_depth=2)
    model.save("model.pl")
    reports = [
        pydt.evaluate("rows.csv", folds=3, time="month", by="colour", cost={"bad": 5}),
        pydt.evaluate("rows.csv", model=model, by="length", positive="good"),
    ]
    expected = "".join(f"{report}\n" for report in reports)
    commands = [
        "--folds 3 --time month --by colour --cost bad=5",
        "--model model.pl --by length --positive good",
    ]
    outputs = (invoke_cli("evaluate", "rows.csv", *command.split()) for command in commands)
    assert "".join(map(get_stdout, outputs)) == expected
    goals = [
        "dt_evaluate(data, E, [folds(3), time(month), by(colour), cost([bad=5])]), dt_print(E)",
        "dt_load('model.pl', M), dt_evaluate(data, E, [model(M), by(length), positive(good)]),"
        "dt_print(E)",
    ]
    assert get_stdout(run_prolog(goals, "data.pl")) == expected


@pytest.mark.usefixtures("in_tmp_path")
def test_repl_scores_relational_models_as_python_does():
    loans, background, wiring = (
        EXAMPLES / "relational" / name for name in ("loans.csv", "loans.pl", "wiring.b")
    )
    invoke_cli("facts", loans, "-o", "data.pl")
    models = pydt.learn(loans, background=background), pydt.learn(wiring)
    reports = (
        pydt.evaluate(loans, model=models[0], background=background, by="job"),
        pydt.evaluate(wiring, model=models[1]),
    )
    goals = [
        f"dt_learn(data, M, [background('{background}')]),"
        f"dt_evaluate(data, E, [model(M), background('{background}'), by(job)]), dt_print(E)",
        f"dt_learn('{wiring}', M), dt_evaluate('{wiring}', E, [model(M)]), dt_print(E)",
    ]
    printed = get_stdout(run_prolog(goals, "data.pl")).replace("unsafe(House):", "unsafe:")
    assert printed == "".join(f"{report}\n" for report in reports)


@pytest.mark.parametrize("is_pruned", [True, False])
def test_relational_advice_names_only_costs(is_pruned):
    table = pd.read_csv(EXAMPLES / "relational" / "loans.csv")
    table["decision"] = np.where(table.index % 7, "approve", "refuse")
    options = {"background": EXAMPLES / "relational" / "loans.pl"}
    cross_validation = {"folds": 4, "prune": is_pruned}
    for scoring in (cross_validation, {"model": pydt.learn(table, **options)}):
        remedy = str(pydt.evaluate(table, **scoring, **options)).splitlines()[-1]
        assert "cost=" in remedy and "auto" not in remedy
