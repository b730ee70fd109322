"""The SQL of a fractional tree: the weighted vote of its leaves, for rows with missing values."""

import random
from functools import reduce
from itertools import accumulate

import pytest

import pydt

from support.export_runners import create_case_table

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

NUMERIC_NAMES = [f"x{number}" for number in range(6)]
KINDS = [f"v{number}" for number in range(8)]
ATTRIBUTES = [
    *(f"attribute({name}, integer, range(0, 99), [])" for name in NUMERIC_NAMES),
    f"attribute(kind, text, values({KINDS}), [])",
]
KIND_OUTCOMES = ["equal(v0)", "equal(v1)", "among([v2, v3, v4, v5, v6])", "other"]


def make_leaf(rng):
    """Return a leaf with class weights that may be 0. Class c costs twice as much as a and b."""
    weights = [rng.choice([0, rng.randrange(1, 1000)]) for _ in "abc"]
    weights[rng.randrange(3)] += 1
    scores = [weights[0], weights[1], 2 * weights[2]]
    return f"leaf({'abc'[scores.index(max(scores))]}, {weights})"


def make_tree(rng, depth):
    """Return the facts of a complete tree with `depth` levels of splits, in preorder."""
    if depth == 0:
        return [make_leaf(rng)]
    name, threshold = rng.choice([*NUMERIC_NAMES, "kind"]), rng.randrange(30, 70)
    outcomes = KIND_OUTCOMES if name == "kind" else [f"at_most({threshold})", f"above({threshold})"]
    subtrees = (fact for _ in outcomes for fact in make_tree(rng, depth - 1))
    return [f"test({name}, [1, 1, 1], [{', '.join(outcomes)}])", *subtrees]


def make_chain(rng, depth):
    """Return the facts of a tree whose splits each have a leaf on a random side."""
    facts = make_tree(rng, 2)
    for _ in range(depth):
        is_left = rng.random() < 0.5
        threshold = rng.randrange(90, 99) if is_left else rng.randrange(9)
        outcomes = f"[at_most({threshold}), above({threshold})]"
        children = [*facts, make_leaf(rng)] if is_left else [make_leaf(rng), *facts]
        facts = [f"test({rng.choice(NUMERIC_NAMES)}, [1, 1, 1], {outcomes})", *children]
    return facts


def make_rows(rng, row_count):
    """Return rows that range from having no missing value to having only missing values."""
    rows = []
    for index in range(row_count):
        row = {name: rng.randrange(100) for name in NUMERIC_NAMES} | {"kind": rng.choice(KINDS)}
        rows.append(row | dict.fromkeys(rng.sample(sorted(row), index % (len(row) + 1))))
    return rows


def run_export(database, model, rows, **options):
    """Return the cells that the export of `model` adds to each of the `rows`."""
    create_case_table(database, model, rows)
    result_rows = database.execute(model.export("sql", dialect=database.dialect, **options))
    return [row[1 + len(rows[0]) :] for row in sorted(result_rows, key=lambda row: row[0])]


@pytest.fixture(scope="module")
def batched_model(load_model):
    """A tree that is summed in three batches: one ends at its depth, and one at its leaf count."""
    rng = random.Random(1)
    root = "test(x0, [1, 1, 1], [at_most(49), above(49)])"
    tree = [root, *make_chain(rng, 45), *make_tree(rng, 7)]
    model = load_model(ATTRIBUTES, tree, "[a, b, c]", ["costs([c-2])"])
    assert "pydt_votes_3" in model.export("sql")
    return model


def test_vote_matches_predict_and_apply_across_batches(database, batched_model):
    rows = make_rows(random.Random(2), 64)
    results = run_export(database, batched_model, rows, proba=True, leaf=True)
    assert [result[0] for result in results] == batched_model.predict(rows).tolist()
    assert [result[-1] for result in results] == batched_model.apply(rows).tolist()
    tolerance = 1e-14 if database.engine == "sqlite" else 0  # older versions print 15 digits
    expected = pytest.approx(batched_model.predict_proba(rows), rel=0, abs=tolerance)
    assert [list(result[1:-1]) for result in results] == expected


@pytest.mark.parametrize("classes", [(-3, 2**40), (0.5, 2.25), (False, True), ("é'\\", "É ")])
def test_label_has_same_type_for_complete_and_incomplete_rows(database, classes):
    training_rows = [{"x": x} for x in range(10)]
    labels = [classes[row["x"] > 3] for row in training_rows]
    model = pydt.learn(training_rows, labels, task="classification")
    rows = [{"x": 0}, {"x": 9}, {"x": None}]
    actual = [label for (label,) in run_export(database, model, rows)]
    assert actual == model.predict(rows).tolist()
    assert len(set(map(type, actual))) == 1


@pytest.mark.parametrize("class_count", [3, 9, 10, 11, 18, 60])
def test_class_matches_predict_among_chains_of_near_ties(database, load_model, class_count):
    """The probabilities drift upward by less than the tie tolerance from one class to the next."""
    rng = random.Random(class_count)
    tree = []
    for threshold in range(12):
        tree += [f"test(x0, {[1] * class_count}, [at_most({threshold}), above({threshold})])"]
        tree += [f"test(x1, {[1] * class_count}, [at_most(0), above(0)])"]
        base = 10**7 // class_count  # a unit of weight is then a tenth of the tolerance
        weights = list(accumulate((rng.randrange(-5, 9) for _ in range(class_count)), initial=base))
        winner = reduce(
            lambda best, index, w=weights: index if w[index] - w[best] > 10 else best,
            range(class_count),
        )
        tree += [f"leaf(c{winner}, {weights[:class_count]})"] * 2
    tree += [tree[-1]]
    model = load_model(ATTRIBUTES, tree, str([f"c{index}" for index in range(class_count)]))
    rows = [{"x0": x0, "x1": None} for x0 in (*range(12), None)]
    expected = model.predict([row | dict.fromkeys([*NUMERIC_NAMES[2:], "kind"]) for row in rows])
    assert [label for (label,) in run_export(database, model, rows)] == expected.tolist()
    assert len(set(expected)) > 1


def test_export_rejects_more_steps_than_dialect_allows(load_model):
    model = load_model(ATTRIBUTES, make_chain(random.Random(3), 900), "[a, b, c]", ["costs([c-2])"])
    with pytest.raises(pydt.ModelError, match=r"steps .* at most 59"):
        model.export("sql", dialect="mysql")
