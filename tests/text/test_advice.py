"""Notes on weak models: when they appear, and that the options they name do help."""

import re
import shlex
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import pydt
from pydt.sklearn import TreeClassifier

from support.paths import CREDIT, PROLOG_LIBRARY, TENNIS
from support.runners import get_stdout, invoke_cli, run_process


def make_imbalanced_table(seed, rare_label="yes", row_count=2000, high_rate=0.3):
    """Return a table whose rare class has `high_rate` where `x` is 9, and 4% elsewhere."""
    rng = np.random.default_rng(seed)
    x = rng.integers(10, size=row_count)
    is_rare = rng.random(row_count) < np.where(x == 9, high_rate, 0.04)
    return pd.DataFrame({"x": x, "y": np.where(is_rare, rare_label, "no")})


def make_incomplete_table(seed, missing_rates, row_count=600):
    """Return a table in which `debt` is missing at these rates for `good` and for `bad` rows."""
    rng = np.random.default_rng(seed)
    is_bad = rng.random(row_count) < 0.4
    is_missing = rng.random(row_count) < np.take(missing_rates, is_bad * 1)
    debt = np.where(is_missing, np.nan, (rng.normal(size=row_count) + is_bad).round(1))
    return pd.DataFrame({"debt": debt, "y": np.where(is_bad, "bad", "good")})


def get_advice(table, **options):
    return "\n".join(pydt.learn(table, **options).advice)


def test_options_named_for_single_leaf_help_on_new_rows():
    training, test = make_imbalanced_table(0), make_imbalanced_table(1)
    advice = get_advice(training)
    assert "single leaf" in advice and f"{(training.y == 'no').mean():.1%} of the rows" in advice
    cost, ranking = re.search(r"Use (.*) to predict yes more often, or (.*) to", advice).groups()
    cost_model, ranking_model = (
        pydt.learn(training, **eval(f"dict({text})")) for text in (cost, ranking)
    )
    assert recall_score(test.y, cost_model.predict(test), pos_label="yes") > 0.35
    assert roc_auc_score(test.y, ranking_model.predict_proba(test)[:, 1]) > 0.65
    assert cost_model.advice == ranking_model.advice == ()


def test_model_that_barely_beats_baseline_is_noted():
    table = make_imbalanced_table(0, high_rate=0.53)
    model = pydt.learn(table)
    baseline, accuracy = (table.y == "no").mean(), (model.predict(table) == table.y).mean()
    assert f"no is {baseline:.1%} accurate, and this model {accuracy:.1%}" in model.advice[0]
    assert get_advice(make_imbalanced_table(0, high_rate=1)) == ""


@pytest.mark.parametrize(
    ("options", "expected", "unexpected"),
    [
        ({"auto": True}, 'or metric="auc" to rank', "auto="),
        ({"rules": True}, "only its default rule", "auto="),
        ({"cost": {"yes": 1.1}}, "no split reduced the cost", "cost="),
        ({"cost": {"yes": 1.1}, "prune": False}, "Use collapse=False to", "prune="),
        ({"cost": {"yes": 1.1}, "auto": True}, 'Use metric="auc" to rank', "cost="),
        ({"cost": {"yes": 1000}}, "predicting yes for every row costs least", "prune="),
        ({"cost": {"no": 1000}}, "Use a lower cost ratio, or auto=True", "prune="),
        ({"cost": {"yes": 1000}, "rules": True}, "Use a lower cost ratio.", "auto="),
        ({"min_leaf": 1500}, "2000 rows are too few", "Use"),
        ({"algorithm": "cart", "ccp_alpha": 0.5}, "by more than 0.5", "Use"),
    ],
)
def test_advice_names_no_option_that_is_in_use_or_invalid(options, expected, unexpected):
    advice = get_advice(make_imbalanced_table(0), **options)
    assert expected in advice and unexpected not in advice


def test_single_leaf_of_small_table_is_blamed_on_pruning_only():
    assert get_advice(TENNIS, algorithm="cart").endswith(
        "Use prune=False to keep every split that gains information."
    )
    assert pydt.learn(TENNIS, algorithm="cart", prune=False).size > 1
    assert "imbalanced" not in get_advice(make_imbalanced_table(0, row_count=100))
    assert get_advice(make_imbalanced_table(0), algorithm="id3") == ""


def test_suggested_cost_is_for_the_positive_class():
    table = make_imbalanced_table(0)
    table.loc[:49, "y"] = "rare"
    assert 'cost={"yes"' in get_advice(table)
    assert 'cost={"rare"' in get_advice(table, positive="rare")


def test_single_leaf_tuned_for_ranking_gets_no_cost_advice():
    table, options = make_imbalanced_table(0).assign(x=1), {"auto": True, "metric": "auc"}
    table.loc[0, "y"] = "rare"
    assert get_advice(table, **options).endswith("no information about the target.")
    assert get_advice(table, positive="rare", **options).endswith(
        "rare has only 1 row, so more data may help."
    )


def test_no_advice_for_good_or_requested_results():
    assert get_advice(TENNIS) == get_advice(CREDIT) == get_advice(TENNIS, max_depth=0) == ""
    assert get_advice([{"x": x, "y": "a"} for x in range(5)]) == ""
    table = make_incomplete_table(0, [0.05, 0.6])
    assert get_advice(table.assign(rating=table.y), target="y") == ""


@pytest.mark.parametrize("rare_label", [">50K", "it's", 'a="b"\\', "a:no"])
def test_suggested_cost_can_be_pasted(rare_label, tmp_path):
    table = make_imbalanced_table(0, rare_label)
    table.to_csv(path := tmp_path / "data.csv", index=False)
    keywords = re.search(r"Use (.*) to predict", get_advice(table))[1]
    model = pydt.learn(table, **eval(f"dict({keywords})"))
    flags = re.search(r"Use (.*) to predict", invoke_cli("learn", path).stderr)[1]
    assert model.size > 1
    assert get_stdout(invoke_cli("learn", path, *shlex.split(flags))) == f"{model}\n"


def test_informative_missingness_is_noted_and_branch_helps(tmp_path):
    training, test = (make_incomplete_table(seed, [0.05, 0.6]) for seed in (0, 1))
    model, branch_model = pydt.learn(training), pydt.learn(training, missing="branch")
    known_rate, missing_rate = (training.y == "bad").groupby(training.debt.isna()).mean()
    assert model.advice == (
        f"y is bad in {missing_rate:.1%} of the rows where debt is missing, "
        f'and {known_rate:.1%} of the others.\nUse missing="branch" to learn from that.',
    )
    accuracy, branch_accuracy = ((m.predict(test) == test.y).mean() for m in (model, branch_model))
    assert branch_accuracy > accuracy + 0.1 and branch_model.advice == ()
    model.save(tmp_path / "model")
    assert pydt.load(tmp_path / "model").advice == model.advice


@pytest.mark.parametrize("weights", [[1], [1, 500], [0.01, 3.5]])
def test_random_gaps_give_no_note(weights):
    rng = np.random.default_rng(0)
    for row_count in [12, 30, 100] * 5:
        table = pd.DataFrame(rng.integers(3, size=(row_count, 20))).add_prefix("x")
        table = table.mask(rng.random(table.shape) < 0.2).assign(
            weight=rng.choice(weights, row_count), y=rng.choice(list("aab"), row_count)
        )
        assert "missing" not in get_advice(table, weight="weight")


@pytest.mark.parametrize(
    "fact",
    [
        "incomplete(foo)",
        "option(min_leaf(1.0Inf))",
        "option(positive(zzz))",
        "option(cost([zzz=2]))",
        "option(f())",
    ],
)
def test_invalid_saved_metadata_is_ignored(fact, tmp_path):
    model = pydt.learn(make_imbalanced_table(0), missing="branch")
    model.save(path := tmp_path / "model")
    path.write_text(path.read_text().replace("\n", f"\nabout({fact}).\n", 1))
    assert pydt.load(path).advice == model.advice != ()
    assert str(pydt.load(path)) == str(model)


def test_learn_warns_and_estimator_does_not():
    table = make_imbalanced_table(0)
    with pytest.warns(pydt.AdviceWarning, match="single leaf") as caught:
        pydt.learn(table)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        estimator = TreeClassifier().fit(table[["x"]], table.y)
    assert "single leaf" in estimator.model_.advice[0]


def test_top_level_prints_advice_in_prolog_syntax(tmp_path):
    make_imbalanced_table(0).to_csv(tmp_path / "data.csv", index=False)
    get_stdout(invoke_cli("facts", tmp_path / "data.csv", "-o", tmp_path / "data.pl"))
    command = ["swipl", "-q", PROLOG_LIBRARY, tmp_path / "data.pl"]
    result = run_process(*command, stdin="dt_learn(data, _).\n")
    assert re.search(r"Use cost\(\[yes=\d+\]\) .* auto\(true\), metric\(auc\)", result.stderr)
    assert run_process(*command, "-g", "dt_learn(data, _)", "-t", "halt").stderr == ""


def test_relational_model_is_not_advised_to_tune():
    table = make_imbalanced_table(0, row_count=600).rename_axis("id").reset_index()
    options = {"target": "y", "related": {"visits": (table[["id", "x"]], "id")}}
    advice = get_advice(table[["id", "y"]], **options)
    assert "Use cost=" in advice and "auto" not in advice
    assert pydt.learn(table[["id", "y"]], cost={"yes": 12}, **options).size > 1
