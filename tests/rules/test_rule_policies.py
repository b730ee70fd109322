"""Rule lists under a policy, checked on every input against a Python evaluation of their rules."""

import operator
from functools import partial

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Condition

from support.paths import EXAMPLES
from support.policy_oracle import CATEGORIES, UNSEEN, Guard
from support.policy_problems import Problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
CREDIT = EXAMPLES / "credit.csv"
RELATIONS = {
    **{"=": operator.eq, "<=": operator.le, "<": operator.lt, ">": operator.gt, ">=": operator.ge},
    "in": lambda value, values: value in values,
    "known": lambda value, _: True,
    "unknown": lambda value, _: False,
}


def is_satisfied(condition, value):
    if pd.isna(value) or value == UNSEEN:
        return condition.or_missing or condition.relation == "unknown"
    return RELATIONS[condition.relation](value, condition.value)


def match_rules(model, frame):
    """Return the index of the first rule that holds for each row of `frame`."""
    matches = np.ones((len(model.rules), len(frame)), bool)
    for rule, mask in zip(model.rules, matches, strict=True):
        for condition in rule.conditions:
            codes, values = pd.factorize(frame[condition.attribute], use_na_sentinel=False)
            mask &= np.array(list(map(partial(is_satisfied, condition), values)))[codes]
    return matches.argmax(axis=0)


def learn_rules(problem, statements, **options):
    """Return None if the policy is contradictory, or its costs select a forbidden class."""
    policy = problem.format_policy(statements) if statements else None
    try:
        return pydt.learn(problem.table, policy=policy, **problem.options, **options)
    except pydt.PydtError as error:
        assert "is contradictory" in str(error) or "probability 0" in str(error)
        return None


@pytest.mark.parametrize("seed", range(100, 116))
def test_random_list_obeys_its_policy_and_counts_its_rows(seed):
    problem = Problem("rules", seed)
    model = learn_rules(problem, problem.statements)
    if model is None:
        return
    assert all(problem.evaluate_statements(model, problem.statements))
    labels = np.array([rule.label for rule in model.rules])
    assert list(labels[match_rules(model, problem.grid.frame)]) == list(
        model.predict(problem.grid.frame)
    )
    if not problem.assumptions:
        assert set(match_rules(model, problem.grid.frame)) == set(range(len(labels)))
    if "weight" not in problem.options:
        row_counts = np.bincount(match_rules(model, problem.table), minlength=len(labels))
        assert [rule.coverage for rule in model.rules] == list(row_counts)


@pytest.mark.parametrize("seed", range(200, 216))
def test_guards_change_only_forbidden_labels_and_only_their_regions(seed):
    problem = Problem("rules", seed)
    statements = problem.statements + problem.other_statements
    guards = [each for each in statements if isinstance(each, Guard)][:3]
    model, baseline = learn_rules(problem, guards), learn_rules(problem, [])
    if model is None:
        return
    frame = problem.grid.frame
    expected = np.asarray(baseline.predict(frame))
    is_inside, is_forbidden = np.zeros((2, len(frame)), bool)
    for guard in guards:
        region = problem.grid.select_inputs(guard.conditions).ravel()
        is_inside |= region
        is_forbidden |= region & ~np.isin(expected, [problem.classes[r] for r in guard.allowed])
    # A model cannot tell a missing category from an unseen one, so a region grows to have both.
    is_compared = frame[list(CATEGORIES)].isin(CATEGORIES).all(axis=1).to_numpy()
    is_changed = np.asarray(model.predict(frame)) != expected
    assert (is_changed == is_forbidden)[is_compared].all()
    outside = frame[is_compared & ~is_inside]
    assert np.array_equal(model.predict_proba(outside), baseline.predict_proba(outside))


def learn_credit(policy, **options):
    return pydt.learn(CREDIT, rules=True, policy=policy, jobs=1, **options)


def test_guard_that_allows_one_class_is_the_first_rule():
    model = learn_credit("ignores(age).\nalways(review, [unknown(income), arrears = no]).")
    first = model.rules[0]
    assert first.conditions == (
        Condition("income", "unknown", None),
        Condition("arrears", "=", "no"),
    )
    assert (first.label, first.policy) == ("review", (2,))
    assert all(rule.policy == () for rule in model.rules[1:])


def test_guard_that_the_rules_obey_adds_no_rule():
    baseline = learn_credit(None)
    model = learn_credit("never(approve, [income =< 10000]).")
    assert [r.conditions for r in model.rules] == [r.conditions for r in baseline.rules]


def test_exceptions_to_several_rules_merge_into_one():
    baseline = learn_credit(None)
    assert [rule.label for rule in baseline.rules].count("approve") > 1
    model = learn_credit("never(approve, [age > 60]).")
    [exception] = [rule for rule in model.rules if rule.policy]
    assert exception.label == "review"
    assert [each.attribute for each in exception.conditions] == ["age", "income", "arrears"]


def test_condition_with_or_is_printed_in_parentheses():
    model = learn_credit(r"always(refuse, [arrears \= no, age > 60]).")
    assert "if age > 60 and (arrears = yes or missing)" in str(model)


@pytest.mark.parametrize("max_leaves", [2, 3, 4])
def test_max_leaves_counts_the_rules_of_guards(max_leaves):
    model = learn_credit(EXAMPLES / "credit-policy.pl", max_leaves=max_leaves)
    assert model.size == max_leaves


def test_max_leaves_below_the_number_of_guards_is_an_error():
    with pytest.raises(pydt.PydtError, match="max_leaves must be at least 2 for a rule list"):
        learn_credit("always(refuse, [age < 18]).\nalways(review, [age > 70]).", max_leaves=1)


def test_probability_statement_leaves_the_other_classes_unordered():
    """`review` needs a lower bound on income, although the probability of `approve` must rise."""
    model = learn_credit("monotone(income, probability(approve)).")
    table = pd.read_csv(CREDIT)
    assert np.mean(model.predict(table) == table["decision"]) > 0.96
    index = model.classes.index("approve")
    probabilities = [
        np.asarray(model.predict_proba(table.assign(income=income)))[:, index]
        for income in range(5000, 90000, 5000)
    ]
    assert (np.diff(probabilities, axis=0) >= 0).all()
