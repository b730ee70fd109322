"""How the leaves and rules that a policy decided are shown."""

import json
import pickle
import re

import pandas as pd
import pytest

import pydt

from support.paths import CREDIT, HOUSES
from support.pictures import list_texts

POLICY = """\
known(debt_ratio).
never(approve, [income < 30000, employment = salaried]).
always(refuse, [age < 18]).
"""
STATEMENT = "Policy 2: always(refuse, [age < 18])."


@pytest.fixture(scope="module")
def model():
    return pydt.learn(CREDIT, policy=POLICY)


def test_printed_tree_has_marks_and_strict_bounds(model):
    text = str(model)
    assert re.match(r"age < 18 +->  refuse +no rows +100.0%  \[policy 2\]\nage >= 18\n", text)
    assert re.search(r" ->  review +0 of \d+ +[\d.]+%  \[policy 1\]\n", text)
    assert "income < 30000" in text
    assert "9999" not in text
    assert model.size == text.count("  ->  ")


def test_printed_rules_have_marks():
    rule_list = pydt.learn(CREDIT, policy=POLICY, rules=True)
    lines = [line for line in str(rule_list).splitlines() if "  ->  " in line]
    marks = [tuple(map(int, re.findall(r"\[policy (\d)\]", line))) for line in lines]
    assert marks == [rule.policy for rule in rule_list.rules]
    assert rule_list.rules[marks.index((2,))].conditions == (pydt.Condition("age", "<", 18),)


def test_pictures_have_marks_and_their_statements(model):
    texts = list_texts(model.plot().svg)
    assert {"policy 2", STATEMENT, "< 18", "\N{GREATER-THAN OR EQUAL TO} 18"} <= set(texts)
    assert "<b>policy 2</b>" in model.export("dot")
    assert "policy 2" in model.export("html")


@pytest.mark.parametrize("language", ["python", "sql", "prolog"])
def test_export_comments_have_marks_and_their_statements(model, language):
    source = model.export(language)
    assert STATEMENT in source
    assert "no rows  100.0%  [policy 2]" in source


def test_json_leaves_have_their_statements(model):
    root = json.loads(model.export("json"))
    assert root["le"]["policy"] == [2]
    assert "policy" not in root["gt"]


def test_tree_objects_keep_their_marks(model):
    leaf = model.tree.at_most
    assert repr(leaf) == "Leaf('refuse', policy=(2,))"
    assert leaf != pydt.Leaf("refuse")
    assert pickle.loads(pickle.dumps(model.tree)) == model.tree


def test_from_tree_keeps_the_labels_and_warns_that_it_drops_the_policy(model):
    with pytest.warns(pydt.DataWarning, match="keeps the tree's labels, but not its policy"):
        copy = pydt.from_tree(model.tree, CREDIT)
    assert not copy.policy
    assert "policy" not in str(copy)
    table = pd.read_csv(CREDIT)
    assert list(copy.predict(table)) == list(model.predict(table))
    assert copy.check(POLICY).holds


@pytest.mark.parametrize("options", [{"prune": False}, {"linear_leaves": True}])
def test_regression_subtrees_without_rows_are_rendered(options):
    policy = "within(0, 300000, [age > 500, rooms < 2])."
    model = pydt.learn(HOUSES, task="regression", policy=policy, max_depth=1, **options)
    assert re.search(r"sd +- +0 rows  \[policy 1\]", str(model))
    assert "policy 1" in model.plot(data=HOUSES).svg
    assert "nan" not in model.export("json").lower()
    assert sum(model.importances.values()) == pytest.approx(1)
