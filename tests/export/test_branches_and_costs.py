"""Exports of trees that send a missing value down one branch, and of models with costs.

The models are written as saved files, so they include paths that no learner would grow.
"""

import itertools
import json
import random
import re

import pytest

from support.export_runners import ExportCase, get_clean_stdout
from support.runners import run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

CATEGORIES = {"few": ["red", "green", "blue"], "many": [f"v{n}" for n in range(30)]}
ATTRIBUTES = [
    "attribute(x, integer, range(0, 9), [na_value('-999'), na_value(-999)])",
    *(f"attribute({name}, text, values({v}), [])" for name, v in CATEGORIES.items()),
]
INPUTS = {
    "x": [None, -999, 1, 2, 8],
    "few": [None, "unseen", "red", " Green", "BLUE"],
    "many": [None, "unseen", "v0", "V14", "v29"],
}
ROWS = [dict(zip(INPUTS, cells, strict=True)) for cells in itertools.product(*INPUTS.values())]
# Each key is an actual class, or actual:predicted. The last gives scores with negative factors.
COST_TABLES = [
    {"b": 5},
    {"a": 0.1, "c": 7.5},
    {"b": 4, "a:b": 0, "c:a": 7.5, "c:b": 3},
]


def make_random_outcomes(rng, name):
    if name == "x":
        threshold = rng.choice([1, 4, 5])
        return [f"at_most({threshold})", f"above({threshold})"]
    values = rng.sample(CATEGORIES[name], rng.choice([1, 2] if name == "few" else [2, 14, 25]))
    return [f"equal({values[0]})", *[f"among({values[1:]})"] * (len(values) > 1), "other"]


def make_random_leaf(rng, costs):
    """Return the label of least cost for some class weights, and those, which may all be 0."""
    weights = [rng.choice([0, 0, 1, 2, 7, 20]) for _ in "abc"]

    def compute_cost(label):
        return sum(
            weight * costs.get(f"{actual}:{label}", costs.get(actual, 1))
            for actual, weight in zip("abc", weights, strict=True)
            if actual != label
        )

    return min("abc", key=compute_cost), weights


def make_random_tree(rng, depth, strategy, costs):
    """Return the facts of a tree of at most `depth` levels, and the class weights of its root."""
    if depth == 0:
        label, weights = make_random_leaf(rng, costs)
        return [f"leaf({label}, {weights})"], weights
    name = rng.choice(list(INPUTS))
    outcomes = make_random_outcomes(rng, name)
    if strategy == "branch" and rng.random() < 0.3:
        outcomes = ["is_missing", "not_missing"]
    elif strategy == "branch":
        index = rng.randrange(len(outcomes))
        outcomes[index] = f"or_missing({outcomes[index]})"
    depths = [0 if depth < 3 and rng.random() < 0.4 else depth - 1 for _ in outcomes]
    subtrees, child_weights = zip(
        *(make_random_tree(rng, d, strategy, costs) for d in depths), strict=True
    )
    weights = [sum(column) for column in zip(*child_weights, strict=True)]
    return [
        f"test({name}, {weights}, [{', '.join(outcomes)}])",
        *itertools.chain(*subtrees),
    ], weights


def make_random_rules(rng, costs):
    def make_condition():
        name = rng.choice(list(INPUTS))
        known = make_random_outcomes(rng, name)[0]
        outcomes = [known, known, *[f"or_missing({known})"] * 2, "is_missing", "not_missing"]
        return f"{name}-{rng.choice(outcomes)}"

    conditions = [", ".join(make_condition() for _ in range(count)) for count in (3, 2, 2, 2, 1, 1)]
    return [
        "rule([{}], {}, {})".format(c, *make_random_leaf(rng, costs)) for c in [*conditions, ""]
    ]


@pytest.fixture(scope="module")
def random_cases(load_model):
    """Each strategy with each table of costs, and more trees with the strategy `branch`."""
    variants = [
        *itertools.product(["fractional", "branch", "no_match"], COST_TABLES),
        *[("branch", {})] * 4,
    ]
    cases = []
    for seed, (strategy, costs) in enumerate(variants, 1):
        rng = random.Random(seed)
        if strategy == "no_match":
            facts = make_random_rules(rng, costs)
        else:
            facts, _ = make_random_tree(rng, 4, strategy, costs)
        entries = ", ".join(f"({key})-{cost}" for key, cost in costs.items())
        estimation = [f"smoothing({rng.choice([0, 10])})", f"costs([{entries}])"]
        model = load_model(ATTRIBUTES, facts, "[a, b, c]", estimation)
        cases.append(ExportCase(f"seed {seed}", model, ROWS, proba=strategy != "fractional"))
    return cases


@pytest.fixture(scope="module")
def loan_model(load_model):
    attributes = [
        "attribute(job, text, values([clerk, manager, nurse]), [])",
        "attribute(owner, text, values([no, yes]), [])",
    ]
    tree = [
        "test(owner, [40, 60], [is_missing, not_missing])",
        "leaf(bad, [25, 5])",
        "test(job, [15, 55], [or_missing(equal(clerk)), other])",
        "leaf(bad, [14, 16])",
        "leaf(good, [1, 39])",
    ]
    return load_model(attributes, tree, "[bad, good]", ["smoothing(10)", "costs([bad-5])"])


def test_export_matches_predict_on_every_input(find_mismatches, random_cases):
    assert find_mismatches(random_cases) == []


def test_costs_change_labels_of_votes_in_random_cases(random_cases):
    for case in random_cases[: len(COST_TABLES)]:
        votes = [e for row, e in zip(ROWS, case.expected, strict=True) if None in row.values()]
        assert any(label != "abc"[output.index(max(output))] for label, output in votes)


@pytest.mark.parametrize("to", ["prolog", "sql", "python"])
def test_branch_export_has_costs_and_leaf_probabilities_but_no_vote(loan_model, to):
    source = loan_model.export(to)
    assert "misclassifying bad costs 5" in source
    leaf_pattern = r"\S+ of \S+ +P\(bad\) +\S+"
    printed = [" ".join(text.split()) for text in re.findall(leaf_pattern, str(loan_model))]
    assert [" ".join(text.split()) for text in re.findall(leaf_pattern, source)] == printed
    assert len(printed) == 3
    assert not re.search("vote|score|RECURSIVE", source)


def test_json_export_lists_costs(load_model):
    estimation = ["costs([b-4, (a:b)-0.5])"]
    document = json.loads(load_model([], ["leaf(b, [3, 1])"], estimation=estimation).export("json"))
    assert document["costs"] == [
        {"actual": "b", "cost": 4},
        {"actual": "a", "predicted": "b", "cost": 0.5},
    ]
    assert (document["class"], document["probabilities"]) == ("b", [0.75, 0.25])


def test_prolog_branch_rules_enumerate_every_input_once(loan_model, tmp_path):
    (tmp_path / "rules.pl").write_text(loan_model.export("prolog"))
    goal = (
        "forall(( Row = [job-J, owner-O], classify_rule(_, Row, Class) ),"
        "       ( classify(Row, Class), numbervars(Row, 0, _, [singletons(true)]),"
        "         format('~p ~p~n', [J, O]) ))"
    )
    output = get_clean_stdout(run_prolog(goal, "rules.pl", load_pydt=False, cwd=tmp_path))
    jobs = ["_", "clerk", "manager", "nurse"]
    expected = ["_ _", *(f"{job} {owner}" for job in jobs for owner in ("no", "yes"))]
    assert sorted(output.splitlines()) == sorted(expected)
