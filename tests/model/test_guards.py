"""An ensemble's guards and its median rule: prediction, validation, printing and evaluation."""

import itertools
import random
from fractions import Fraction

import pandas as pd
import pytest

import pydt
from pydt.results.rules import Condition
from pydt.results.scorecard import Guard

from support.paths import EXAMPLES
from support.random_saved_models import make_random_model, make_random_rows

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

CREDIT, CREDIT_POLICY = EXAMPLES / "credit.csv", EXAMPLES / "credit-policy.pl"
HEADER = """\
pydt_model(2).
about(training({statistics})).
about(policy([integer(x), ignores(z), never(a, [colour = red])])).
attribute(x, real, range(0.0, 9.0), []).
attribute(colour, text, values([red, green, blue]), []).
target(attribute(y, {domain}, [])).
"""
FOREST = "ensemble(sum([1, 1, 2], 4.0, identity), 0)"
NUMBER = "ensemble(sum([1], 1.0, identity), 0)"
SCORECARD = [
    "guard([colour-equal(red), x-above(2)], forbid([a]), 2)",
    "ensemble(sum([0, 0, 0], 1.0, softmax), 1)",
    "test(x, [1, 1, 1], [at_most(5), or_missing(above(5))])",
    "leaf([2, 1, 0], [1, 0, 0])",
    "leaf([0, 1, 2], [0, 1, 1])",
]


@pytest.fixture
def load_facts(tmp_path):
    """A function that loads the facts that follow a header, whose target has the classes a, b, c.

    The target is numeric if `is_numeric`, or if the facts have `NUMBER`.
    """

    def load(*facts, is_numeric=False):
        header = HEADER.format(statistics="[1, 1, 1]", domain="text, values([a, b, c])")
        if is_numeric or NUMBER in facts:
            header = HEADER.format(
                statistics="moments(3, 1.0, 1.0)", domain="real, range(0.0, 2.0)"
            )
        body = "".join(f"{fact}.\n" for fact in [*facts, "end_of_model"])
        (tmp_path / "guarded.model").write_text(header + body)
        return pydt.load(tmp_path / "guarded.model")

    return load


@pytest.mark.parametrize("kind", ["guarded-median", "guarded-forest", "guarded-logistic"])
def test_label_is_that_of_the_naive_interpreter(kind, tmp_path):
    for seed in range(4):
        reference, rows = make_random_model(kind, seed), make_random_rows(seed, 60)
        (tmp_path / "model").write_text(reference.text)
        labels = pydt.load(tmp_path / "model").predict(pd.DataFrame(rows))
        assert list(labels) == list(map(reference.compute_label, rows))


@pytest.mark.parametrize("kind", ["guarded-median", "guarded-forest"])
def test_batch_probabilities_equal_those_of_single_rows(kind, tmp_path):
    for seed in range(6):
        (tmp_path / "model").write_text(make_random_model(kind, seed).text)
        model, rows = pydt.load(tmp_path / "model"), make_random_rows(seed, 40)
        expected = [list(model.predict_proba(row)) for row in rows]
        assert model.predict_proba(pd.DataFrame(rows)).tolist() == expected


def test_batch_clamps_exactly_the_numbers_outside_the_bounds(load_facts):
    splits = [f"test(x, weight(1), [at_most({x}), or_missing(above({x}))])" for x in range(9)]
    leaves = [f"leaf([{x - 4}], weight(1))" for x in range(10)]
    model = load_facts(
        "guard([], clamp(-0.3, 1.0Inf), 1)",
        "guard([x-at_most(8)], clamp(-1.0Inf, 0.3), 2)",
        "ensemble(sum([0], 10.0, identity), 1)",
        *itertools.chain(*zip(splits, leaves, strict=False), leaves[-1:]),
        is_numeric=True,
    )
    expected = [-0.3, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.3, 0.5]
    assert list(model.predict({"x": list(range(10))})) == expected


def test_softmax_masks_a_score_that_underflows_the_others(load_facts):
    model = load_facts("guard([], forbid([a]), 2)", "ensemble(sum([5000, 0, 1], 1.0, softmax), 0)")
    assert model.predict_proba({"x": 1}) == pytest.approx([0, 0.2689414, 0.7310586])


def test_allowed_classes_without_points_get_equal_probabilities(load_facts):
    model = load_facts("guard([], forbid([a]), 2)", "ensemble(sum([4, 0, 0], 4.0, identity), 0)")
    assert list(model.predict_proba({"x": 1})) == [0, 0.5, 0.5]
    assert model.predict_proba({"x": [1, 2]}).tolist() == [[0, 0.5, 0.5]] * 2


@pytest.mark.parametrize("order", ["abc", "acb", "cab"])
def test_median_never_falls_when_probability_moves_up_by_less_than_the_tolerance(order, load_facts):
    half = 2**20  # so one point is half of the tie tolerance
    levels = [(p, q) for p in range(half - 2, half + 3) for q in range(half - 2, p + 1)]
    facts = []
    for index, (middle, top) in enumerate(levels):
        points = dict(zip(order, [2 * half - middle, middle - top, top], strict=True))
        facts.append(f"test(x, weight(1), [at_most({index}), or_missing(above({index}))])")
        facts.append(f"leaf({[points[label] for label in 'abc']}, weight(1))")
    ensemble = f"ensemble(sum([0, 0, 0], {2.0 * half}, identity), 1)"
    model = load_facts(f"decision(median({list(order)}))", ensemble, *facts, facts[-1])
    ranks = [order.index(label) for label in model.predict({"x": list(range(len(levels)))})]
    assert set(ranks) == {0, 1, 2}
    for (low, low_rank), (high, high_rank) in itertools.product(
        zip(levels, ranks, strict=True), repeat=2
    ):
        assert low_rank <= high_rank or low[0] > high[0] or low[1] > high[1]


@pytest.mark.parametrize(
    ("facts", "problem"),
    [
        (["guard([], forbid([a]), 1)", "leaf(a, [1, 1, 1])"], "only an ensemble"),
        (["guard([], forbid([d]), 1)", FOREST], "does not fit"),
        (["guard([], forbid([a]), 0)", FOREST], "does not fit"),
        (["guard([], clamp(0.0, 1.0), 1)", FOREST], "does not fit"),
        (["guard([], clamp(1.0, 0.0), 1)", NUMBER], "does not fit"),
        (["guard([], clamp(1.5NaN, 0.0), 1)", NUMBER], "does not fit"),
        (["guard([z-is_missing], forbid([a]), 1)", FOREST], "does not fit"),
        (["guard([colour-equal(pink)], forbid([a]), 1)", FOREST], "does not fit"),
        (["guard([x-or_missing(is_missing)], forbid([a]), 1)", FOREST], "does not fit"),
        (["guard([], forbid([a, b, c]), 1)", FOREST], "allows no prediction"),
        (
            [
                "guard([x-or_missing(above(3))], forbid([a]), 1)",
                "guard([x-is_missing], forbid([b]), 2)",
                "guard([colour-equal(red)], forbid([c]), 3)",
                FOREST,
            ],
            "allows no prediction",
        ),
        (
            [
                "guard([x-above(3)], clamp(2.0, 1.0Inf), 1)",
                "guard([x-at_most(3.5)], clamp(0.0, 1.0), 2)",
                NUMBER,
            ],
            "allows no prediction",
        ),
        (["decision(median([a, b]))", FOREST], "does not fit the classes"),
        (["decision(mean)", FOREST], "does not fit the classes"),
        (["decision(median([a, b, c]))", "guard([], forbid([b]), 1)", FOREST], "between two"),
        (["decision(median([a, b, c]))", FOREST.replace("identity", "softmax")], "identity link"),
        ([FOREST.replace("[1, 1", "[-1, 3")], "probability below 0"),
        ([FOREST.replace("4.0", "1.0")], "sum other than 1"),
        ([FOREST.replace("1, 1, 2", "0, 0, 0")], "sum other than 1"),
    ],
)
def test_inconsistent_file_is_rejected(facts, problem, load_facts):
    with pytest.raises(pydt.ModelError, match=problem):
        load_facts(*facts)


def test_costs_are_rejected_exactly_if_a_forbidden_class_can_be_cheapest(load_facts):
    rng, outcomes = random.Random(0), set()
    for _ in range(25):
        costs = {pair: rng.choice([0, 1, 1, 2, 3]) for pair in itertools.permutations("abc", 2)}

        def compute_cost(label, share, costs=costs):
            return share * costs.get(("a", label), 0) + (1 - share) * costs.get(("b", label), 0)

        shares = [Fraction(numerator, 60) for numerator in range(61)]  # has every intersection
        is_unsafe = any(min("cab", key=lambda c: compute_cost(c, s)) == "c" for s in shares)
        entries = ", ".join(f"({actual}:{label})-{cost}" for (actual, label), cost in costs.items())
        facts = f"costs([{entries}])", "guard([], forbid([c]), 1)", FOREST
        outcomes.add(is_unsafe)
        if is_unsafe:
            with pytest.raises(pydt.ModelError, match="a class that the costs can select"):
                load_facts(*facts)
        else:
            assert load_facts(*facts).predict({"x": 1}) != "c"
    assert outcomes == {False, True}


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_costs_that_can_select_a_forbidden_class_are_rejected_before_learning(algorithm):
    costs = {("approve", "refuse"): 5, ("refuse", "approve"): 5}
    with pytest.raises(pydt.DataError, match=r"under never\(review.* gives review probability 0"):
        pydt.learn(CREDIT, algorithm=algorithm, cost=costs, policy="never(review, [age < 30]).")


def test_guards_make_models_unequal_and_keep_their_categories(load_facts, tmp_path):
    model = load_facts(*SCORECARD)
    assert model != load_facts(*SCORECARD[1:])
    model.save(tmp_path / "copy.model")
    assert pydt.load(tmp_path / "copy.model").predict({"x": 3, "colour": "red"}) == "b"
    assert model.importances == {"x": 1, "colour": 0}


def test_every_view_of_a_scorecard_has_its_guards(load_facts):
    model = load_facts(*SCORECARD)
    conditions = Condition("colour", "=", "red"), Condition("x", ">", 2)
    assert model.scorecard.guards == (Guard(conditions, 2, forbidden=("a",)),)
    picture = model.plot()
    for text in (str(model), picture.html.replace("&gt;", ">")):
        assert "If colour = red and x > 2, y is not a." in text
    for text in (str(model), picture.html, *map(model.export, ["prolog", "sql", "python", "json"])):
        assert "Statement 2: never(a, [colour = red])" in text
    assert "Guard: If colour = red" in picture.svg


def test_reason_of_a_scorecard_says_when_a_guard_changed_the_label(load_facts):
    model = load_facts(*SCORECARD)
    guarded = str(model.why({"x": 3, "colour": "red"}))
    assert guarded.startswith("b, by the policy. The row's points alone give a.")
    assert "y is not a" in guarded
    assert "policy" not in str(model.why({"x": 1, "colour": "red"}))


def test_reason_of_a_scorecard_excludes_the_guards_that_do_not_apply(load_facts):
    model = load_facts(*SCORECARD)
    assert model.why({"x": 1, "colour": "red"}).conditions == (Condition("x", "<=", 2),)
    assert Condition("colour", "=", "blue") in model.why({"x": 3, "colour": "blue"}).conditions


def test_median_rule_is_printed(load_facts):
    model = load_facts("decision(median([c, a, b]))", FOREST)
    assert "the median class of c < a < b" in str(model)


def test_cross_validation_of_a_forest_scores_the_median_class():
    table, options = pd.read_csv(CREDIT), {"algorithm": "forest", "trees": 3, "max_depth": 2}
    evaluation = pydt.evaluate(table, folds=2, policy=CREDIT_POLICY, jobs=1, **options)
    order = ["refuse", "review", "approve"]
    probabilities = pd.DataFrame(evaluation.probabilities, columns=evaluation.classes)[order]
    medians = (probabilities.cumsum(axis=1) >= 0.5).idxmax(axis=1)
    assert (medians != probabilities.idxmax(axis=1)).any()
    assert list(evaluation.predictions) == list(medians)
    assert evaluation.accuracy == pytest.approx((medians == table.decision).mean())
