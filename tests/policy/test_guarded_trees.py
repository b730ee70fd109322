"""`never`, `always` and `within` in single trees, compared with the tree that has no policy."""

import math
import random
import re

import numpy as np
import pandas as pd
import pytest

import pydt

from support.paths import CREDIT, HOUSES

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")


def draw_inputs(table, seed):
    """Shuffle each column on its own, and make a tenth of the cells missing."""
    rng = np.random.default_rng(seed)
    columns = {name: rng.choice(column.to_numpy(), 400) for name, column in table.items()}
    frame = pd.DataFrame(columns)
    return frame.mask(rng.random(frame.shape) < 0.1)


def draw_region(rng, table, inputs):
    """Return the text of one to three conditions, and the mask of the `inputs` that meet them."""
    texts, mask = [], np.ones(len(inputs), bool)
    for name in rng.sample(list(table.columns[:-1]), rng.randint(1, 3)):
        value, column = rng.choice(table[name].dropna().tolist()), inputs[name]
        candidates = [(f"{name} = {value}", column == value), (f"missing({name})", column.isna())]
        if not isinstance(value, str):
            candidates[:1] = [(f"{name} < {value}", column < value)] * 2
            candidates.append((f"{name} >= {value}", column >= value))
        text, holds = rng.choice(candidates)
        texts.append(text)
        mask &= holds.to_numpy()
    return f"[{', '.join(texts)}]", mask


@pytest.mark.parametrize("seed", range(6))
def test_never_changes_only_forbidden_labels(seed):
    rng, table = random.Random(seed), pd.read_csv(CREDIT)
    inputs = draw_inputs(table, seed)
    options = {"missing": "branch", "algorithm": rng.choice(["c45", "cart"]), "jobs": 1}
    baseline = pydt.learn(table, **options)
    statements, is_allowed = [], np.ones((len(inputs), len(baseline.classes)), bool)
    for _ in range(4):
        forbidden = rng.sample(["approve", "refuse"], rng.randint(1, 2))
        conditions, mask = draw_region(rng, table, inputs)
        statements.append(f"never([{', '.join(forbidden)}], {conditions}).")
        is_allowed[np.ix_(mask, np.isin(baseline.classes, forbidden))] = False
    model = pydt.learn(table, policy="\n".join(statements), **options)
    probabilities, is_outside = np.asarray(baseline.predict_proba(inputs)), is_allowed.all(axis=1)
    expected = np.take(baseline.classes, np.where(is_allowed, probabilities, -1).argmax(axis=1))
    assert list(model.predict(inputs)) == expected.tolist()
    assert (np.asarray(model.predict_proba(inputs)) == probabilities)[is_outside].all()


@pytest.mark.parametrize("seed", range(4))
def test_within_clamps_the_unconstrained_prediction(seed):
    rng, table = random.Random(seed), pd.read_csv(HOUSES)
    inputs = draw_inputs(table, seed)
    options = (
        {"linear_leaves": True, "max_depth": 1} if seed % 2 else {"max_depth": 3, "prune": False}
    )
    options |= {"task": "regression", "jobs": 1}
    expected = np.array(pydt.learn(table, **options).predict(inputs))
    statements = []
    for _ in range(3):
        low, high = rng.choice([0, 250_000, 400_000]), rng.choice([400_000, 550_000])
        conditions, mask = draw_region(rng, table, inputs)
        statements.append(f"within({low}, {high}, {conditions}).")
        expected[mask] = expected[mask].clip(low, high)
    model = pydt.learn(table, policy="\n".join(statements), **options)
    assert list(model.predict(inputs)) == expected.tolist()
    rmse = math.sqrt(np.mean((np.asarray(model.predict(table)) - table["price"]) ** 2))
    assert float(re.search(r"leaves, RMSE (\d+)", str(model))[1]) == pytest.approx(rmse, abs=1)


def test_tree_that_obeys_the_policy_gains_no_split():
    baseline = pydt.learn(CREDIT, missing="branch")
    model = pydt.learn(CREDIT, policy="never(approve, [arrears = yes, age < 30]).")
    assert model.tree == baseline.tree


def test_obeyed_statement_adds_no_split_under_an_order_of_probabilities():
    monotone = "monotone(income, probability(approve))."
    model = pydt.learn(CREDIT, policy=f"{monotone} never(approve, [arrears = yes, age < 30]).")
    assert model.tree == pydt.learn(CREDIT, policy=monotone).tree


def test_equation_within_the_bounds_gains_no_split():
    rows = [{"x": x, "y": 2.0 * x + x % 3} for x in [*range(100)] * 2]
    options = {"task": "regression", "linear_leaves": True}
    assert pydt.learn(rows, policy="within(0, 50, [x < 20]).", **options).size == 1
    assert pydt.learn(rows, policy="within(0, 50, [x < 30]).", **options).size == 2


def test_guard_of_one_class_is_one_leaf_at_the_root():
    baseline = pydt.learn(CREDIT, missing="branch")
    model = pydt.learn(CREDIT, policy="always(refuse, [age < 18]).")
    assert (model.tree.attribute, model.tree.above) == ("age", baseline.tree)
    assert model.tree.at_most == pydt.Leaf("refuse", policy=(1,))
    assert model.size == baseline.size + 1


def test_bound_below_every_leaf_is_one_leaf_at_the_root():
    policy = "within(0, 1000, [age > 300])."
    model = pydt.learn(HOUSES, task="regression", policy=policy, max_depth=2, prune=False)
    assert model.tree.above == pydt.RegressionLeaf(1000.0, 0.0, 0, policy=(1,))


def test_guard_stays_below_a_forced_root():
    model = pydt.learn(CREDIT, policy="always(refuse, [age < 18]).", root="arrears")
    assert model.tree.attribute == "arrears"


def test_too_many_leaves_is_an_error():
    """A tree needs 4^8 leaves for 8 conjunctions of 4 features that they do not share."""
    rows = [{f"x{i}": float(row) for i in range(32)} | {"y": "ab"[row // 4]} for row in range(8)]
    conditions = [", ".join(f"x{4 * number + i} > 9" for i in range(4)) for number in range(8)]
    policy = "\n".join(f"never(b, [{text}])." for text in conditions)
    with pytest.raises(pydt.DataError, match=r"more than 20,000 leaves; learn a rule list"):
        pydt.learn(rows, policy=policy)
    assert pydt.learn(rows, policy=policy, rules=True).size <= 10
