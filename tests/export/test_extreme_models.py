"""Trees at each language's size limits, and probabilities at the tie tolerance."""

import random

import pytest

import pydt

from support.export_runners import ExportCase

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


def format_numeric_attribute(name):
    return f"attribute({name}, integer, range(0, 1), [])"


def format_nominal_attribute(name, count):
    return f"attribute({name}, text, values({[f'v{n}' for n in range(count)]}), [])"


def format_test(name, outcomes, missing_index=None):
    """Return a test/3 fact. The outcome at `missing_index`, if any, takes the missing values."""
    texts = [f"or_missing({o})" if n == missing_index else o for n, o in enumerate(outcomes)]
    return f"test({name}, [1, 1], [{', '.join(texts)}])"


def format_split(name, threshold, missing_index=None):
    return format_test(name, [f"at_most({threshold})", f"above({threshold})"], missing_index)


def format_leaf(number):
    return f"leaf(b, [1, {2 + number % 5}])" if number % 2 else "leaf(a, [3, 1])"


def make_deep_model(load_model, depth, is_branch=False):
    """Return a tree of `depth` splits, which continues alternately on the left and the right.

    If `is_branch`, a missing value descends half of the depth.
    """
    above, below = [], []
    for level in range(depth):
        missing_index = (level + (level < depth // 2)) % 2 if is_branch else None
        if level % 2:
            above += [format_split("x", 2 * depth - level, missing_index)]
            below += [format_leaf(level // 2)]
        else:
            above += [format_split("x", level, missing_index), format_leaf(level // 2)]
    return load_model([format_numeric_attribute("x")], [*above, format_leaf(0), *reversed(below)])


def format_balanced_tree(names, is_branch):
    middle = len(names) // 2
    if not names:
        return []
    low, high = (format_balanced_tree(n, is_branch) for n in (names[:middle], names[middle + 1 :]))
    split = format_split(names[middle], 0, middle % 2 if is_branch else None)
    return [split, *(low or [format_leaf(0)]), *(high or [format_leaf(1)])]


def make_sparse_model(load_model, count, is_branch=False):
    """Return a tree on a column of `count` values, of which each split names only a few."""
    outcomes = ["equal(v1)", "among([v3, v4, v9])", "other"]
    tree = [format_test("kind", outcomes, 2 if is_branch else None), format_leaf(0), format_leaf(1)]
    for level in range(count // 20):
        missing_index = int(level < 5) if is_branch else None
        outcomes = [f"equal(v{10 + level})", "other"]
        tree += [format_test("kind", outcomes, missing_index), format_leaf(level)]
    return load_model([format_nominal_attribute("kind", count)], [*tree, format_leaf(1)])


@pytest.fixture(scope="module", params=[False, True], ids=["fractional", "branch"])
def is_branch(request):
    return request.param


@pytest.fixture(scope="module")
def extreme_cases(load_model, is_branch):
    names = [f"c{n}" for n in range(110)]
    wide = load_model(map(format_numeric_attribute, names), format_balanced_tree(names, is_branch))
    outcomes = [f"equal(v{n})" for n in range(600)]
    many_branches = load_model(
        [format_nominal_attribute("kind", 600)],
        [format_test("kind", outcomes, 301 if is_branch else None), *map(format_leaf, range(600))],
    )
    kind_rows = [{"kind": kind} for kind in (None, "new", *(f"v{n}" for n in (*range(14), 299)))]
    rows = [dict.fromkeys(names, 1) | {name: None for name in names[n::3]} for n in range(3)]
    depth_rows = [{"x": x} for x in (None, *range(0, 700, 37), 349, 350, 351)]
    return [
        ExportCase("deep", make_deep_model(load_model, 350, is_branch), depth_rows, is_branch),
        ExportCase("wide", wide, rows, proba=False),
        ExportCase("many branches", many_branches, kind_rows, proba=False),
        ExportCase("sparse", make_sparse_model(load_model, 300, is_branch), kind_rows),
    ]


@pytest.fixture(scope="module")
def many_class_cases():
    """Smoothing gives each leaf a nonzero probability of each of 200 classes."""
    rows = [{"x": index % 200} for index in range(400)]
    model = pydt.learn(rows, [f"c{row['x']}" for row in rows], max_depth=3, cost={"c7": 2})
    case = ExportCase("many classes", model, [{"x": x} for x in (None, 0, 199)], proba=False)
    assert all(min(probabilities) > 0 for _, probabilities in case.expected)
    return [case]


@pytest.fixture(scope="module")
def near_tie_cases(load_model):
    """With `kind` missing, b's probability exceeds a's by 1e-6, up to rounding."""
    rng = random.Random(1)
    outcomes = ", ".join(f"equal(v{n})" for n in range(9))
    tree = [f"test(pick, [1, 1, 1], [{outcomes}])"]
    for _ in range(8):
        tree.append(f"test(kind, [1, 1, 1], [{outcomes}])")
        weights = [[rng.randrange(50_000), rng.randrange(50_000), 0] for _ in range(8)]
        a, b, _ = map(sum, zip(*weights, strict=True))
        weights.append([499_999 - a, 500_000 - b, 1])
        tree += [
            f"leaf({'ab'[leaf_weights[1] > leaf_weights[0]]}, {leaf_weights})"
            for leaf_weights in weights
        ]
    # Neither b nor c exceeds the class before it by 1e-6, but c exceeds a by more.
    tree += [f"test(kind, [1, 1, 1], [{outcomes}])", "leaf(c, [999998, 1000000, 1000002])"]
    tree += ["leaf(a, [0, 0, 0])"] * 8
    model = load_model(
        [format_nominal_attribute("pick", 9), format_nominal_attribute("kind", 9)],
        tree,
        "[a, b, c]",
    )
    case = ExportCase("near ties", model, [{"pick": f"v{n}", "kind": None} for n in range(9)])
    assert {label for label, _ in case.expected} == {"a", "b", "c"}
    return [case]


@pytest.fixture(scope="module")
def cost_tie_cases(load_model):
    """With `kind` missing, b's score exceeds a's by 1e-6, up to rounding.

    a's score is 3 P(a) - 2 P(c), and the others' are their probabilities.
    """
    rng = random.Random(2)
    outcomes = ", ".join(f"equal(v{n})" for n in range(5))
    tree = [f"test(pick, [1, 1, 1], [{outcomes}])"]
    for _ in range(5):
        tree.append(f"test(kind, [1, 1, 1], [{outcomes}])")
        weights = [[rng.randrange(60_000), rng.randrange(140_000), 0] for _ in range(4)]
        a, b, _ = map(sum, zip(*weights, strict=True))
        weights.append([275_000 - a, 624_999 - b, 100_001])
        for a, b, c in weights:
            _, label = max(zip((3 * a - 2 * c, b, c), "abc", strict=True))
            tree.append(f"leaf({label}, {[a, b, c]})")
    attributes = [format_nominal_attribute("pick", 5), format_nominal_attribute("kind", 5)]
    model = load_model(attributes, tree, "[a, b, c]", ["costs([a-3, (c:a)-3])"])
    case = ExportCase("cost ties", model, [{"pick": f"v{n}", "kind": None} for n in range(5)])
    assert {label for label, _ in case.expected} == {"a", "b"}
    return [case]


def test_export_matches_predict_on_deep_and_wide_trees(find_mismatches, extreme_cases):
    assert find_mismatches(extreme_cases) == []


def test_export_matches_predict_on_many_classes(find_mismatches, many_class_cases):
    assert find_mismatches(many_class_cases) == []


def test_export_matches_predict_near_tie_tolerance(find_mismatches, near_tie_cases, cost_tie_cases):
    assert find_mismatches(near_tie_cases + cost_tie_cases) == []


@pytest.mark.parametrize("to", ["prolog", "sql", "python", "json"])
def test_export_size_is_linear_in_depth(load_model, to, is_branch):
    models = (make_deep_model(load_model, depth, is_branch) for depth in (500, 2000))
    small, large = (len(model.export(to)) for model in models)
    assert large < 4.5 * small


@pytest.mark.parametrize("to", ["prolog", "sql", "python", "json"])
def test_export_size_is_linear_in_value_count(load_model, to, is_branch):
    models = (make_sparse_model(load_model, count, is_branch) for count in (1000, 4000))
    small, large = (len(model.export(to)) for model in models)
    assert large < 6 * small  # if it were values times splits, the ratio would be 16
