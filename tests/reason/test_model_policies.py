"""Policy checks of regression trees, probabilities and ensembles."""

import itertools
import random
from collections import Counter

import pytest
from reason.policy_enumeration import MODEL_KINDS, check_random_policy

import pydt

from support.paths import CREDIT, EXAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
NUMBER = "attribute({}, real, range(0.0, 10.0), [])"
MOMENTS = "moments(10, 1.0, 4.0)"


def format_split(name, threshold, statistics="weight(10)"):
    return f"test({name}, {statistics}, [or_missing(at_most({threshold})), above({threshold})])"


def format_regression(names, *facts):
    lines = [
        "pydt_model(2)",
        f"about(training({MOMENTS}))",
        *map(NUMBER.format, names),
        "target(attribute(y, real, range(0.0, 9.0), []))",
        *facts,
        "end_of_model",
    ]
    return "".join(f"{line}.\n" for line in lines)


def format_linear_leaf(intercept, slopes, low, high):
    terms = ", ".join(f"slope({name}, {slope}, 0.0-10.0, 0.0)" for name, slope in slopes.items())
    return f"leaf(linear({intercept}, [{terms}], {low}-{high}), {MOMENTS})"


@pytest.mark.parametrize("kind", MODEL_KINDS)
def test_verdicts_on_random_models_match_brute_force(kind, tmp_path):
    """tests/benchmarks/proofs.py runs more seeds."""
    counts = sum((check_random_policy(kind, seed, tmp_path) for seed in range(3)), Counter())
    assert {status for _, status in counts} == {"holds", "violated"}


def test_probability_decrease_is_found_beside_extreme_scores(tmp_path):
    """Other inputs of this model have log odds beyond the range of exp."""
    assert check_random_policy("softmax", 41, tmp_path)["monotone", "violated"]


def test_probability_counterexample_has_probabilities(credit):
    result = credit.check("monotone(debt_ratio, probability(approve)).")
    first, second = result.verdicts[0].examples
    assert first.row["debt_ratio"] < second.row["debt_ratio"]
    assert first.probabilities["approve"] > second.probabilities["approve"]
    assert f"gets P(approve) {first.probabilities['approve']:.1%}" in str(result)


def test_counterexample_prints_enough_decimals_to_differ(load_text):
    leaves = [f"leaf({value}, {MOMENTS})" for value in (1.0, 5.00002, 5.00001)]
    splits = [format_split("x", threshold, MOMENTS) for threshold in (2.0, 4.0)]
    model = load_text(format_regression(["x"], splits[0], leaves[0], splits[1], *leaves[1:]))
    result = model.check("monotone(x, increasing). within(0, 5, [x > 4]).")
    assert [example.label for example in result.verdicts[0].examples] == [5.00002, 5.00001]
    assert str(result).count("gets 5.00001\n") == 2


@pytest.mark.parametrize(("high", "status"), [(6.0, "violated"), (4.0, "holds")])
def test_linear_leaves_that_cross_only_between_their_clamps(load_text, high, status):
    """Both leaves are clamped at each end of z, and at its typical value."""
    first = format_linear_leaf(-4.0, {"z": 4.0}, 0.0, high)
    second = format_linear_leaf(-4.5, {"z": 4.0}, 4.0, 6.0)
    model = load_text(format_regression(["x", "z"], format_split("x", 5.0, MOMENTS), first, second))
    assert model.check("monotone(x, increasing).").verdicts[0].status == status


@pytest.mark.parametrize(
    "facts",
    [
        [f"leaf({2.0**52}, {MOMENTS})"],
        [f"ensemble(sum([{2**52}], 1.0, identity), 0)"],
    ],
)
@pytest.mark.parametrize(
    ("bounds", "status"),
    [
        ("-1.0Inf, 1.0Inf", "holds"),
        ("1.7976931348623157e308, inf", "violated"),
        ("-inf, -1.7976931348623157e308", "violated"),
        (f"{2**54 + 1}r4, inf", "violated"),
        (f"-inf, {2**56 - 1}r16", "violated"),
    ],
)
def test_extreme_bounds_are_exact(load_text, facts, bounds, status):
    model = load_text(format_regression(["x"], *facts))
    assert model.check(f"within({bounds}, []).").verdicts[0].status == status


@pytest.mark.parametrize("value", ["1.0Inf", "-1.0Inf", "1.0e18", 2**60 + 1, 10**400], ids=range(5))
def test_linear_leaf_is_bounded_at_an_extreme_input(load_text, value):
    """Only a z above 9.95 violates the statement, and no round number below 10 is."""
    leaf = format_linear_leaf(0.0, {"x": 0.0, "z": 1.0}, 0.0, 20.0)
    model = load_text(format_regression(["x", "z"], leaf))
    result = model.check(f"within(0, 9.95, [x = {value}, z < 10]).")
    assert result.verdicts[0].status == "violated"


def test_ensemble_search_over_step_limit_is_undecided(load_text, monkeypatch):
    """Trees cancel in pairs, which their separate bounds do not detect."""
    monkeypatch.setenv("PYDT_STEP_LIMIT", "1")
    names = [f"x{index}" for index in range(30)]
    facts = [
        fact
        for name, sign in itertools.product(names, (1, -1))
        for fact in (format_split(name, 5.0), *(f"leaf([{p}], weight(5))" for p in (sign, -sign)))
    ]
    model = load_text(format_regression(names, "ensemble(sum([0], 1.0, identity), 60)", *facts))
    result = model.check("within(-1, 1, []). monotone(x0, increasing). ignores(x1).")
    assert [verdict.status for verdict in result.verdicts] == ["undecided", "holds", "holds"]
    assert "PYDT_STEP_LIMIT" in str(result)


def test_violation_of_deep_trees_is_found_within_a_small_step_limit(load_text, monkeypatch):
    monkeypatch.setenv("PYDT_STEP_LIMIT", "1")
    rng, names = random.Random(0), [f"x{index}" for index in range(20)]

    def format_tree(unused_names, depth):
        if depth == 0:
            return [f"leaf([{rng.randint(-9, 9)}], weight(5))"]
        name, *others = rng.sample(unused_names, len(unused_names))
        subtrees = [format_tree(others, depth - 1) for _ in range(2)]
        return [format_split(name, rng.uniform(3, 7)), *itertools.chain(*subtrees)]

    facts = [fact for _ in range(40) for fact in format_tree(names, 7)]
    text = format_regression(names, "ensemble(sum([0], 9.0, logistic), 40)", *facts)
    text = text.replace(MOMENTS, "[5, 5]").replace("real, range(0.0, 9.0)", "text, values([a, b])")
    model = load_text(text)
    for verdict in model.check("ignores(x0). monotone(x1, [a, b]).").verdicts:
        assert verdict.status == "violated"
        assert [model.predict(dict(example.row)) for example in verdict.examples] == ["b", "a"]


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_saved_ensemble_gives_the_same_verdicts(algorithm, tmp_path):
    model = pydt.learn(CREDIT, algorithm=algorithm, trees=3, policy=EXAMPLES / "credit-policy.pl")
    model.save(tmp_path / "credit.model")
    policy = """
        never(approve, [marital_status = widowed, arrears = yes]).
        monotone(income, probability(approve)). monotone(debt_ratio, probability(approve)).
    """
    assert str(pydt.load(tmp_path / "credit.model").check(policy)) == str(model.check(policy))


def test_recorded_policy_is_not_trusted(load_text):
    facts = [format_split("x", 5.0), "leaf([2], weight(5))", "leaf([1], weight(5))"]
    text = format_regression(["x"], "ensemble(sum([0], 1.0, identity), 1)", *facts)
    model = load_text(text.replace("about(", "about(policy([monotone(x, increasing)])).\nabout("))
    assert model.check().verdicts[0].status == "violated"


@pytest.mark.parametrize(
    ("column", "name"),
    [
        ("Größe", "GRÖSSE"),
        ("Année", "anne\N{COMBINING ACUTE ACCENT}e"),
        ("ΟΔΟΣ", "οδος"),
        ("İl", "i\N{COMBINING DOT ABOVE}l"),
        ("Age", " age "),
    ],
)
def test_policy_names_match_columns_as_options_do(column, name):
    table = {column: [1, 2] * 5, "other": [0] * 10, "y": ["a", "b"] * 5}
    assert pydt.learn(table, ignore=[name]).size == 1
    assert pydt.learn(table).check(f"ignores('{name}').").verdicts[0].status == "violated"


def test_ambiguous_policy_name_is_an_error(load_facts):
    model = load_facts(NUMBER.format("'Age'"), NUMBER.format("'AGE'"), "leaf(a, [1, 0])")
    assert model.check("ignores('AGE').").holds
    with pytest.raises(pydt.DataError, match=r"age matches several attributes.*Age, AGE"):
        model.check("ignores(age).")
