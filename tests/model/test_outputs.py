"""Smoothed probabilities and cost-sensitive labels, compared with their definitions."""

import itertools

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Leaf, Threshold

from support.paths import CASES, CREDIT
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


def make_noisy_table(seed, class_count=3, row_count=150):
    rng = np.random.default_rng(seed)
    features = rng.integers(0, 12, (row_count, 3))
    labels = (features[:, 0] + features[:, 1] + rng.integers(0, 12, row_count)) * class_count // 34
    return pd.DataFrame(features, columns=list("abc")).assign(y=labels)


def compute_shrinkage(tree, table, classes, strength):
    """Return each row's hierarchical shrinkage estimate, and its leaf's label."""
    estimates, labels = np.zeros((len(table), len(classes))), np.zeros(len(table), int)

    def get_frequencies(rows):
        return np.array([(rows.y == label).mean() for label in classes])

    def visit(node, rows, estimate):
        if isinstance(node, Leaf):
            estimates[rows.index], labels[rows.index] = estimate, node.label
            return
        is_low = rows[node.attribute] <= node.threshold
        for child, subset in ((node.at_most, rows[is_low]), (node.above, rows[~is_low])):
            step = (get_frequencies(subset) - get_frequencies(rows)) / (1 + strength / len(rows))
            visit(child, subset, estimate + step)

    visit(tree, table, get_frequencies(table))
    return estimates, labels


@pytest.mark.parametrize(("seed", "strength"), [*enumerate([0, 1, 10, 10, 10, 200])])
def test_probabilities_are_hierarchical_shrinkage_that_keeps_labels(seed, strength):
    table = make_noisy_table(seed)
    model = pydt.learn(table, prune=False, smoothing=strength)
    expected, labels = compute_shrinkage(model.tree, table, model.classes, strength)
    actual = model.predict_proba(table)
    assert model.tree == pydt.learn(table, prune=False, smoothing=0).tree
    assert model.predict(table).tolist() == labels.tolist() == actual.argmax(axis=1).tolist()
    is_kept = expected.argmax(axis=1) == labels
    np.testing.assert_allclose(actual[is_kept], expected[is_kept], atol=2e-4)
    np.testing.assert_allclose(actual.sum(axis=1), 1)
    assert (actual.min() > 0) == (strength > 0)


def test_projection_pools_the_label_with_the_classes_above_it():
    table = {"x": [0] * 17 + [1] * 3, "y": ["a"] * 18 + ["b"] * 2}
    model = pydt.from_tree(Threshold("x", 0, Leaf("a"), Leaf("b")), table, smoothing=100)
    np.testing.assert_allclose(model.predict_proba({"x": 1}), [0.49995, 0.50005])


def test_smoothing_can_change_the_label_of_a_row_with_a_missing_value():
    table = pd.read_csv(CASES / "missing-value-weighted-vote" / "train.csv").head(50)
    row = {"zone": None, "size": "small"}
    assert pydt.learn(table, smoothing=0).predict_proba(row) == pytest.approx([28 / 50, 22 / 50])
    assert pydt.learn(table).predict(row) == "keep"


@pytest.mark.parametrize("options", [{"algorithm": "id3"}, {"rules": True, "smoothing": 0}])
def test_frequencies_are_not_smoothed(options):
    assert pydt.learn(CREDIT, **options).predict_proba(CREDIT).max() == 1


def test_rule_probabilities_are_m_estimates():
    model, table = pydt.learn(CREDIT, rules=True), pd.read_csv(CREDIT)
    probabilities = model.predict_proba(table)
    is_class = table.decision.to_numpy()[:, None] == np.array(model.classes)
    for output in np.unique(probabilities, axis=0):
        counts = is_class[(probabilities == output).all(axis=1)].sum(axis=0)
        expected = (counts + 5 * is_class.mean(axis=0)) / (counts.sum() + 5)
        np.testing.assert_allclose(output, expected)


@pytest.mark.parametrize("rules", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_label_has_the_least_expected_cost(seed, rules, tmp_path):
    rng, table = np.random.default_rng(seed), make_noisy_table(seed, class_count=4)
    costs, matrix = {seed: 4.5}, 1 - np.eye(4)
    matrix[seed] *= 4.5
    for pair in rng.permutation([*itertools.permutations(range(4), 2)])[:seed].tolist():
        costs[*pair] = matrix[*pair] = rng.integers(0, 9)
    model = pydt.learn(table, cost=costs, rules=rules)
    model.save(tmp_path / "saved.model")
    rows = table.astype(float).mask(rng.random(table.shape) < 0.2)
    expected_costs = model.predict_proba(rows) @ matrix
    labels = model.predict(rows)
    np.testing.assert_allclose(expected_costs[rows.index, labels], expected_costs.min(axis=1))
    assert [model.predict(row) for row in rows.head(30).to_dict("records")] == labels[:30].tolist()
    assert pydt.load(tmp_path / "saved.model").predict(rows).tolist() == labels.tolist()


def test_costs_change_the_labels_of_a_given_tree_but_not_its_probabilities():
    table = {"x": [0] * 20 + [1] * 20, "y": ["good"] * 34 + ["bad"] * 6}
    plain = pydt.from_tree(Threshold("x", 0, Leaf("good"), Leaf("good")), table)
    costly = pydt.from_tree(Threshold("x", 0, Leaf("good"), Leaf("bad")), table, cost={"bad": 5})
    assert costly.predict_proba(table).tolist() == plain.predict_proba(table).tolist()
    assert costly.predict({"x": 1}) == "bad"
    assert costly.prune(table) == costly


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        ({"refused": 2}, "the classes are: approve, refuse, review"),
        ({("refuse", "x"): 2}, "not x; the classes are"),
        ({"refuse": 0}, "finite positive number, not 0"),
        ({"refuse": float("inf")}, "finite positive number"),
        ({"refuse": "5"}, "finite positive number"),
        ({"refuse": None}, "cost cannot be None"),
        ({("refuse", "review"): -1}, "0 or more, not -1"),
        ({("refuse", "refuse"): 2}, "a correct prediction"),
        ({"refuse": 2, "Refuse": 3}, "twice for refuse"),
        ({"refuse": 1e7}, "at most 1,000,000 times"),
        ([("refuse", 2)], "must map a class"),
    ],
)
def test_invalid_cost_is_an_option_error(cost, message):
    with pytest.raises(pydt.OptionError, match=message):
        pydt.learn(CREDIT, cost=cost)


def test_cost_flag_accepts_classes_with_equals_signs_and_colons(tmp_path):
    (tmp_path / "train.csv").write_text("x,y\n" + "0,<=5\n1,a:b\n2,7\n" * 5)
    flags = ["--cost", "<=5=2", "--cost", "a:b=3", "--cost", "a:b:7=4"]
    saved = invoke_cli("learn", tmp_path / "train.csv", *flags, "-o", "-").stdout
    assert "costs(['<=5'-2, 'a:b'-3, ('a:b':'7')-4])." in saved


def test_prolog_option_gives_the_costs_of_python():
    goal = (
        "use_module(examples/recruitment), dt_learn(recruitment, Model, [cost([yes:no=9])]),"
        " dt_predict(Model, [], Class), print(Class)"
    )
    model = pydt.learn(CREDIT.with_name("recruitment.csv"), cost={("yes", "no"): 9})
    row = dict.fromkeys(attribute.name for attribute in model.attributes)
    assert get_stdout(run_prolog(goal)) == model.predict(row) == "yes"


@pytest.mark.parametrize(
    "facts",
    [
        "smoothing(-1).",
        "smoothing(x).",
        "costs([maybe-2]).",
        "costs([a-0]).",
        "costs([a-2, a-3]).",
        "costs([(a:a)-2]).",
        "costs(a).",
    ],
)
def test_invalid_saved_estimation_is_rejected(facts, tmp_path):
    (tmp_path / "saved.model").write_text(
        f"pydt_model(2).\ntarget(attribute(y, text, values([a, b]), [])).\n{facts}\n"
        "leaf(a, [2, 1]).\nend_of_model.\n"
    )
    with pytest.raises(pydt.ModelError, match="damaged"):
        pydt.load(tmp_path / "saved.model")
