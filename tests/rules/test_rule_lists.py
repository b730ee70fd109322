"""Rule lists, checked against a row-by-row evaluation of `model.rules` in Python."""

import operator
import pickle
import random
from dataclasses import FrozenInstanceError
from itertools import product

import numpy as np
import pytest

import pydt
from pydt import Condition, Rule
from pydt.sklearn import TreeClassifier

from support.generators import make_mixed_rows
from support.paths import TENNIS
from support.printed_models import get_body_lines
from support.runners import invoke_cli

RELATIONS = {"=": operator.eq, "<=": operator.le, ">": operator.gt, "in": lambda x, xs: x in xs}
SEEDS = range(8)


def is_satisfied(condition, row):
    value = row[condition.attribute]
    return value is not None and RELATIONS[condition.relation](value, condition.value)


def find_first_match(rules, row):
    return next(rule for rule in rules if all(is_satisfied(c, row) for c in rule.conditions))


def count_errors(rules, rows):
    return sum(find_first_match(rules, row).label != row["grade"] for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_prediction_follows_first_matching_rule(seed):
    model = pydt.learn(make_mixed_rows(seed), rules=True, smoothing=0)
    rows = make_mixed_rows(seed + 100)
    matched = [find_first_match(model.rules, row) for row in rows]
    assert len(set(matched)) > 2
    assert list(model.predict(rows)) == [rule.label for rule in matched]
    assert [model.predict(row) for row in rows[:30]] == [rule.label for rule in matched[:30]]
    assert model.predict_proba(rows).max(axis=1) == pytest.approx([r.confidence for r in matched])


@pytest.mark.parametrize("seed", SEEDS)
def test_coverage_and_confidence_use_weights_of_first_matched_rows(seed):
    rows = make_mixed_rows(seed)
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(rows))
    model = pydt.learn(rows, weight=weights, weight_type="frequency", rules=True)
    grades = np.array([row["grade"] for row in rows])
    matched = [find_first_match(model.rules, row) for row in rows]
    assert len(model.rules) == model.size + 1
    for rule in model.rules:
        rule_weights = weights * [other is rule for other in matched]
        assert rule.coverage == pytest.approx(rule_weights.sum())
        assert rule.confidence == pytest.approx(
            rule_weights[grades == rule.label].sum() / rule_weights.sum()
        )
        assert rule.label == max("abc", key=lambda grade: rule_weights[grades == grade].sum())


@pytest.mark.parametrize("seed", SEEDS)
def test_removing_any_rule_or_condition_adds_training_errors(seed):
    rows = make_mixed_rows(seed)
    rules = pydt.learn(rows, rules=True).rules
    error_count = count_errors(rules, rows)
    for index, rule in enumerate(rules[:-1]):
        before, after = rules[:index], rules[index + 1 :]
        assert count_errors(before + after, rows) > error_count
        for dropped in rule.conditions:
            if others := tuple(c for c in rule.conditions if c != dropped):
                assert (
                    count_errors((*before, Rule(others, rule.label, 0, 0), *after), rows)
                    > error_count
                )


def test_disjunction_is_learned_as_one_rule_per_term():
    cases = [dict(zip("abcdefgh", bits, strict=True)) for bits in product("ny", repeat=8)]
    pairs = ["ab", "cd", "ef"]
    labels = [any(case[p] == case[q] == "y" for p, q in pairs) for case in cases]
    *rules, default = pydt.learn(cases, labels, rules=True).rules
    assert {frozenset(rule.conditions) for rule in rules} == {
        frozenset(Condition(name, "=", "y") for name in pair) for pair in pairs
    }
    assert default == Rule((), False, 108, 1.0)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_rules_are_invariant_to_row_order_jobs_and_frequency_weights(seed):
    rows = make_mixed_rows(seed)
    counts = np.random.default_rng(seed).integers(1, 4, len(rows))
    repeated = [row for row, count in zip(rows, counts, strict=True) for _ in range(count)]
    random.Random(seed).shuffle(repeated)
    weighted = pydt.learn(rows, weight=counts, rules=True, jobs=1)
    assert weighted.rules == pydt.learn(repeated, rules=True, jobs=3).rules


def test_cross_validation_matches_learning_each_fold_separately():
    rows = make_mixed_rows(1)
    folds = [index % 3 for index in range(len(rows))]
    correct_count = 0
    for fold in range(3):
        training = [row for row, row_fold in zip(rows, folds, strict=True) if row_fold != fold]
        correct_count += 100 - count_errors(pydt.learn(training, rules=True).rules, rows[fold::3])
    assert pydt.evaluate(rows, folds=folds, rules=True).accuracy == pytest.approx(
        correct_count / 300
    )


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_tree_options_constrain_rule_list(seed):
    def learn_rules(**options):
        return pydt.learn(make_mixed_rows(seed, 600), rules=True, **options).rules[:-1]

    def get_relations(rules):
        return {condition.relation for rule in rules for condition in rule.conditions}

    unconstrained = learn_rules()
    assert len(unconstrained) > 3 and "in" in get_relations(unconstrained)
    assert 1 < len(learn_rules(max_leaves=3)) <= 3
    assert min(rule.coverage for rule in learn_rules(min_leaf=40)) >= 40
    assert max(len(rule.conditions) for rule in learn_rules(max_depth=2)) == 2
    assert "in" not in get_relations(learn_rules(group_values=False))


def test_rules_cover_table_with_multi_block_bit_sets():
    x = np.arange(300_000)
    labels = np.where((x % 7 > 4) & (x % 5 == 0), "rare", "common")
    model = pydt.learn({"week": x % 7, "hand": x % 5}, labels, rules=True)
    assert sum(rule.coverage for rule in model.rules) == len(x)
    assert model.size <= 2
    assert {rule.confidence for rule in model.rules} == {1.0}


@pytest.mark.parametrize(
    ("cells", "labels", "default"),
    [
        ([1, 2, 3, 4], "aaaa", Rule((), "a", 4, 1.0)),
        ([1, 1, 1, 1], "abbb", Rule((), "b", 4, 0.75)),
        ([1], "a", Rule((), "a", 1, 1.0)),
    ],
)
def test_table_without_useful_split_gives_only_default_rule(cells, labels, default):
    model = pydt.learn({"x": cells}, list(labels), rules=True)
    assert model.rules == (default,)
    assert str(model).split()[:3] == ["otherwise", "->", default.label]


def test_rule_list_is_printed_saved_and_pickled(tmp_path):
    path = tmp_path / "tennis.model"
    result = invoke_cli("learn", TENNIS, "--rules", "-o", path)
    assert get_body_lines(result.stdout) == [
        "1  if outlook = overcast  ->  yes  4 of 4  P(no) 19.8%",
        "2  if humidity = normal   ->  yes  4 of 5  P(no) 27.9%",
        "   otherwise              ->  no   4 of 5  P(no) 57.9%",
    ]
    assert result.stdout.endswith("\nplay: 2 rules, right on 12 of 14 training rows\n")
    model = pydt.load(path)
    assert f"{model}\n" == result.stdout
    assert pickle.loads(pickle.dumps(model)).rules == pickle.loads(pickle.dumps(model.rules))
    with pytest.raises(FrozenInstanceError):
        model.rules[0].label = "yes"


@pytest.mark.parametrize("seed", range(3))
def test_costs_find_a_rule_that_accuracy_does_not(seed):
    rng = np.random.default_rng(seed)
    features = {"x": rng.integers(0, 10, 2000), "noise": rng.integers(0, 10, 2000)}
    is_bad = rng.random(2000) < np.where(features["x"] > 6, 0.35, 0.02)
    assert pydt.learn(features, is_bad, rules=True).size == 0
    model = pydt.learn(features, is_bad, rules=True, cost={True: 5})
    assert model.predict(features).tolist() == (features["x"] > 6).tolist()


def test_estimator_learns_same_rules_as_learn():
    rows = make_mixed_rows(0)
    labels = [row.pop("grade") for row in rows]
    fitted = TreeClassifier(rules=True).fit(rows, labels)
    assert fitted.model_.rules == pydt.learn(rows, labels, rules=True).rules


def test_operation_for_other_model_kind_raises():
    with pytest.raises(pydt.ModelError, match="needs a tree; this model is a rule list"):
        _ = pydt.learn(TENNIS, rules=True).tree
    with pytest.raises(pydt.ModelError, match=r"option rules; this model is a tree"):
        _ = pydt.learn(TENNIS).rules
    with pytest.raises(pydt.OptionError, match="root cannot be used with rules"):
        pydt.learn(TENNIS, rules=True, root="wind")
