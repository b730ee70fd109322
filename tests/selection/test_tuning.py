"""Hyperparameter tuning with `auto` and `metric`."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import pydt

from support.generators import make_mixed_table
from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

SIZE_OPTIONS = {"max_leaves", "ccp_alpha"}


@pytest.fixture(scope="module")
def table():
    return make_mixed_table(4, row_count=120)


@pytest.fixture(scope="module")
def model(table):
    return pydt.learn(table, auto=True)


def list_configurations(model):
    """Return the distinct options of the candidates of `model`, apart from their size."""
    return {
        frozendict(item for item in candidate.options.items() if item[0] not in SIZE_OPTIONS)
        for candidate in model.tuning.tried
    }


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        ("accuracy", {}),
        ("cost", {"cost": {"top": 4, ("low", "mid"): 0.5}}),
        ("auc", {"max_leaves": 9, "cost": {"top": 4}, "positive": "mid"}),
        ("log_loss", {"root": "shape"}),
    ],
)
def test_options_of_each_candidate_reproduce_it(table, metric, options):
    model = pydt.learn(table, auto=True, metric=metric, **options)
    assert model.tuning.metric == metric
    assert len(model.tuning.tried) > 8
    for candidate in model.tuning.tried:
        assert pydt.learn(table, **{**options, **candidate.options}).size == candidate.size
    relearned = pydt.learn(table, **{**options, **model.tuning.chosen.options})
    assert relearned.tree == model.tree
    assert relearned.predict_proba(table).tolist() == model.predict_proba(table).tolist()


@pytest.mark.parametrize("metric", ["accuracy", "log_loss", "cost"])
def test_score_of_fixed_size_matches_five_fold_cross_validation(table, metric):
    options = {"algorithm": "cart", "ccp_alpha": 0.02, "min_leaf": 3, "cost": {"top": 4}}
    (candidate,) = pydt.learn(table, auto=True, metric=metric, **options).tuning.tried
    evaluation = pydt.evaluate(table, folds=5, **options, **candidate.options)
    assert candidate.score == pytest.approx(getattr(evaluation, metric))
    assert candidate.accuracy == (candidate.score if metric == "accuracy" else None)


@pytest.mark.parametrize(
    ("scale", "options"), [(1, {}), (1e30, {"metric": "mae", "max_leaves": 6, "root": "shape"})]
)
def test_options_of_regression_candidates_reproduce_them(regression_table, scale, options):
    table = regression_table.assign(price=regression_table.price * scale)
    model = pydt.learn(table, auto=True, **options)
    tuning, given = model.tuning, {k: v for k, v in options.items() if k != "metric"}
    assert tuning.metric == options.get("metric", "rmse")
    assert {c["min_leaf"] for c in list_configurations(model)} == {2, 5, 15}
    for candidate in tuning.tried[::5]:
        assert pydt.learn(table, **given, **candidate.options).size == candidate.size
    assert pydt.learn(table, **given, **tuning.chosen.options).tree == model.tree
    assert str(tuning).split()[:2] == ["leaves", tuning.metric.upper()]
    assert pickle.loads(pickle.dumps(model)).tuning == tuning


@pytest.mark.parametrize("metric", ["rmse", "mae"])
def test_regression_score_is_the_mean_over_five_folds(regression_table, metric):
    options = {"ccp_alpha": 0.3, "min_leaf": 4}
    (candidate,) = pydt.learn(regression_table, auto=True, metric=metric, **options).tuning.tried
    evaluation = pydt.evaluate(regression_table, folds=5, **options)
    assert candidate.score == pytest.approx(np.mean(getattr(evaluation, f"fold_{metric}")))


@pytest.mark.parametrize("scale", [1e-60, 1, 1e90])
def test_auto_recovers_a_step_function_in_any_unit(scale):
    rng = np.random.default_rng(0)
    x = rng.integers(9, size=120)
    table = {"x": x, "y": (x // 3 + rng.normal(0, 0.1, 120)) * scale}
    assert pydt.learn(table, auto=True, min_leaf=15).size == 3


def test_auto_with_linear_leaves_tunes_their_number():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 100)
    table = {"x": x, "z": (z := rng.random(100)), "y": abs(x) + z + rng.normal(0, 0.03, 100)}
    model = pydt.learn(table, auto=True, linear_leaves=True, max_leaves=3)
    assert sorted(c.options["max_leaves"] for c in model.tuning.tried) == [1, 2, 3]
    assert model.size == 2
    assert model.tuning.chosen.score < 0.05 < model.tuning.tried[0].score
    relearned = pydt.learn(table, linear_leaves=True, **model.tuning.chosen.options)
    assert relearned.predict(table).tolist() == model.predict(table).tolist()
    assert relearned.importances == model.importances


def test_auto_rejects_ensembles_and_metrics_of_the_other_task(table, regression_table):
    for algorithm in ("forest", "boosting"):
        with pytest.raises(
            pydt.OptionError, match=f"^auto does not apply to algorithm={algorithm}"
        ):
            pydt.learn(regression_table, auto=True, algorithm=algorithm)
    for data, metric in ((table, "rmse"), (regression_table, "auc")):
        with pytest.raises(pydt.OptionError, match=f"^metric={metric} does not apply"):
            pydt.learn(data, auto=True, metric=metric)


def test_default_metric_is_cost_if_costs_are_given(table, model):
    assert model.tuning.metric == "accuracy"
    assert pydt.learn(table, auto=True, cost={"top": 2}, max_depth=1).tuning.metric == "cost"


def test_no_smaller_tree_scores_as_well_as_the_chosen_one(model):
    chosen, tried = model.tuning.chosen, model.tuning.tried
    assert all(other.score < chosen.score for other in tried if other.size < chosen.size)
    assert chosen.score > max(other.score for other in tried) - 0.02


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_probability_metrics_keep_split_with_one_label(algorithm, metric):
    rows = np.arange(600)
    table = {"x": rows % 2, "y": np.where(rows % 2, rows % 3 == 0, rows % 50 == 0)}
    assert pydt.learn(table, auto=True, algorithm=algorithm).size == 1
    assert pydt.learn(table, auto=True, algorithm=algorithm, metric=metric).size == 2


@pytest.mark.parametrize("metric", ["accuracy", "auc"])
def test_auto_selects_branch_for_informative_missing_values(metric):
    rows = np.arange(200)
    table = pd.DataFrame({"x": np.where(rows % 3, rows % 7, np.nan), "y": rows % 3 == 0})
    model = pydt.learn(table, auto=True, algorithm="c45", metric=metric)
    assert model.tuning.chosen.options["missing"] == "branch"
    assert model.predict(table).tolist() == table.y.tolist()


def test_auto_keeps_split_for_separable_rare_class():
    rows = np.arange(5000)
    assert pydt.learn({"x": rows % 200, "y": rows % 200 == 0}, auto=True).size == 2


def test_auto_compares_both_algorithms_and_missing_value_strategies(model):
    assert {(c.get("algorithm"), c.get("missing")) for c in list_configurations(model)} == {
        (None, None),
        (None, "branch"),
        ("cart", None),
    }


def test_auto_skips_options_without_effect():
    model = pydt.learn({"x": list("pq" * 20), "y": list("ab" * 20)}, auto=True)
    names = set().union(*list_configurations(model))
    assert not names & {"missing", "group_values", "wide_gaps"}


def test_auto_does_not_tune_given_options(table):
    given = {"min_leaf": 7, "group_values": False, "wide_gaps": False, "missing": "branch"}
    model = pydt.learn(table, auto=True, max_leaves=5, **given)
    assert max(candidate.size for candidate in model.tuning.tried) <= 5
    assert not set().union(*list_configurations(model)) & set(given)


@pytest.mark.parametrize("metric", ["accuracy", "auc"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"criterion": "entropy"}, "cart"),
        ({"confidence": 0.1}, "c45"),
        ({"group_values": True}, "c45"),
        ({"missing": "fractional"}, "c45"),
    ],
)
def test_option_of_one_algorithm_selects_it(table, metric, options, expected):
    model = pydt.learn(table, auto=True, metric=metric, max_depth=1, **options)
    assert {c.get("algorithm", "c45") for c in list_configurations(model)} == {expected}


@pytest.mark.parametrize("labels", ["a", "aa", "ab", "aab"])
def test_auto_accepts_tables_of_one_to_three_rows(labels):
    model = pydt.learn({"x": range(len(labels)), "y": list(labels)}, numeric=["x"], auto=True)
    assert model.size == model.tuning.chosen.size
    ElementTree.fromstring(model.tuning.plot().svg)


def test_undefined_auc_falls_back_to_log_loss():
    model = pydt.learn({"x": [0, 1] * 10, "y": ["a"] * 20}, auto=True, metric="auc")
    assert (model.tuning.metric, model.size) == ("log_loss", 1)


def test_auc_accepts_training_fold_without_positive_class():
    table = {"x": [0, 1] * 15 + [0], "y": [*"ab" * 15, "rare"]}
    evaluation = pydt.evaluate(table, folds=3, auto=True, metric="auc", positive="rare")
    assert max(evaluation.sizes) == 2


@pytest.mark.parametrize("metric", ["accuracy", "auc"])
def test_forced_root_may_fail_in_some_configurations_and_folds(metric):
    table = {"x": ["p"] * 19 + ["q"], "z": [0, 1] * 10, "same": [1] * 20, "y": list("ab" * 10)}
    assert pydt.learn(table, auto=True, metric=metric, root="x").tree.attribute == "x"
    with pytest.raises(pydt.OptionError, match="root"):
        pydt.learn(table, auto=True, metric=metric, root="same")


def test_tuning_is_pickled_and_independent_of_jobs(table, model):
    assert pickle.loads(pickle.dumps(model)).tuning == model.tuning
    assert pydt.learn(table, auto=True, jobs=1) == model
    assert pydt.learn(table).tuning is None


def test_cli_prints_and_plots_tuning(table, tmp_path):
    table.to_csv(data := tmp_path / "data.csv", index=False)
    model, plot_path = pydt.learn(data, auto=True, metric="auc"), tmp_path / "sizes.svg"
    command = ["learn", data, "--plot-tuning", plot_path]
    assert invoke_cli(*command).exit_code == 2
    output = invoke_cli(*command, "--auto", "--metric", "auc").stdout
    assert output == f"{model.tuning}\n\n{model}\n"
    assert output.split()[:3] == ["leaves", "AUC", "options"]
    points = ElementTree.parse(plot_path).findall(".//{*}circle/{*}title")
    assert len(points) == len(model.tuning.tried)


def test_cli_accepts_the_printed_options(table, model, tmp_path):
    table.to_csv(data := tmp_path / "data.csv", index=False)
    lines = str(model.tuning).partition("\n\n")[0].splitlines()[1:]
    assert any("--collapse" in line for line in lines)
    for size, _, *flags in (line.removesuffix("<- chosen").split() for line in lines):
        assert f"kind: {size} lea" in invoke_cli("learn", data, *flags).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"auto": True, "rules": True}, "^auto cannot be used with rules"),
        ({"metric": "auc"}, "^metric .* needs auto"),
        ({"auto": True, "metric": "f1"}, "accuracy, auc, log_loss, cost"),
        ({"auto": True, "criterion": "gini", "confidence": 0.1}, "^confidence does not apply"),
    ],
)
def test_learn_rejects_invalid_tuning_options(table, options, message):
    with pytest.raises(pydt.OptionError, match=message):
        pydt.learn(table, **options)
