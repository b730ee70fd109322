"""Diffs of models that were learned from different tables."""

import random

import pytest

import pydt
from pydt import Condition, Leaf, Threshold

from support.paths import CREDIT

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
SPELLINGS = ["yes", "Yes", "YES", "yEs", "no", "No", "1", "1.0", "1.50", "1.5", "true", " no"]
ROWS = {"x": [1, 2, 3], "y": ["a", "a", "b"]}


def learn_column(values, labels, name="x"):
    """Return the tree for one column of `values` and their `labels`, repeated five times."""
    return pydt.learn([{name: x, "y": y} for x, y in zip(values, labels, strict=True)] * 5)


def test_diff_compares_integer_and_real_columns():
    integer_model = learn_column([1, 2, 3], "aab")
    assert pydt.diff(integer_model, learn_column([1, 2, 4], "aab")).equivalent
    [between] = pydt.diff(
        integer_model, pydt.from_tree(Threshold("x", 2.9, Leaf("a"), Leaf("b")), ROWS)
    ).regions
    assert (integer_model.predict(between.example), between.new) == ("b", "a")
    [region] = pydt.diff(integer_model, learn_column([1, 2.5, 3], "aab")).regions
    assert region.conditions == (Condition("x", ">", 2), Condition("x", "<=", 2.5))
    assert (region.old, region.new, region.rows) == ("b", "a", None)


def test_equal_class_texts_and_aliases_are_equivalent(load_facts):
    assert pydt.diff(learn_column("pq", [0, 1]), learn_column("pq", "01")).equivalent
    old, new = (
        load_facts(
            f"attribute(x, text, values([no, {spelling}]), [spelling({other}, {spelling})])",
            f"test(x, [9, 1], [equal(no), equal({spelling})])",
            "leaf(a, [9, 0])",
            "leaf(b, [0, 1])",
        )
        for spelling, other in [("yes", "'Yes'"), ("'Yes'", "yes")]
    )
    assert pydt.diff(old, new).equivalent


def test_diff_reports_category_seen_by_one_model():
    old = learn_column("ppq", "aab")
    assert pydt.diff(old, learn_column("pqr", "aba")).equivalent
    result = pydt.diff(old, learn_column("pqr", "abb"), {"x": ["p", "r", None]})
    assert (result.equivalent, len(result.regions), result.changed_rows) == (False, 0, 2)
    assert "The old model never saw x = r" in str(result)
    assert "a -> b  if x = r" in str(result)


def test_diff_finds_disagreement_on_missing_value():
    old, new = learn_column([1, 1, 1, 2], "aaab"), learn_column([1, 2, 2, 2], "abbb")
    result = pydt.diff(old, new)
    assert (result.status, result.equivalent, len(result.regions)) == ("different", False, 0)
    assert result.counterexample.conditions == (Condition("x", "unknown", None),)
    assert result.counterexample.example == {"x": None}
    assert "a -> b  if x is missing" in str(result)
    complete_only = pydt.diff(old, new, blanks=False)
    assert complete_only.equivalent and "for inputs without missing or unseen" in str(complete_only)
    assert not pydt.diff(old, new, {"x": [1, None]}, blanks=False).equivalent


def test_diff_finds_spelling_matched_by_one_model(load_facts):
    def load_model(annotations, other_class="a"):
        return load_facts(
            f"attribute(x, text, values([no, yes]), [{annotations}])",
            "test(x, [9, 1], [equal(no), equal(yes)])",
            *(f"leaf({other_class}, [9, 0])", "leaf(b, [0, 1])"),
        )

    case_insensitive, exact = load_model(""), load_model("notation(spelling, exact)")
    assert pydt.diff(
        learn_column(["no", "yes"], "ab"), learn_column(["No", "Yes"], "ab")
    ).equivalent
    example = pydt.diff(case_insensitive, exact, blanks=False).counterexample.example
    assert (example["x"].lower(), case_insensitive.predict(example), exact.predict(example)) == (
        "yes",
        "b",
        "a",
    )
    rules = load_facts(
        "attribute(x, text, values([no, yes]), [notation(spelling, exact)])",
        *("rule([x-equal(no)], a, [1, 0])", "rule([], a, [1, 0])"),
    )
    assert [r.conditions for r in pydt.diff(case_insensitive, rules).regions] == [
        (Condition("x", "=", "yes"),)
    ]


def test_merged_region_requires_known_value_only_if_needed(load_facts):
    attribute = "attribute(x, integer, range(0, 9), [])"
    rules = "rule([x-at_most(4)], a, [1, 0])", "rule([x-above(4)], a, [1, 0])"
    constant = load_facts(attribute, "leaf(b, [0, 1])")
    for default, conditions in ("b", (Condition("x", "known", None),)), ("a", ()):
        [region] = pydt.diff(
            load_facts(attribute, *rules, f"rule([], {default}, [1, 1])"), constant
        ).regions
        assert region.conditions == conditions


def test_regions_cover_changes_in_split_with_many_branches():
    values = [f"v{number}" for number in range(200)]
    old, new = learn_column(values, "ab" * 100), learn_column(values[1:], "b" + "aabb" * 49 + "ab")
    data = {"x": values[1:]}
    changed = {
        value for value in values[1:] if old.predict({"x": value}) != new.predict({"x": value})
    }
    result = pydt.diff(old, new, data)
    assert {value for region in result.regions for value in region.conditions[0].value} == changed
    assert sum(region.rows for region in result.regions) == len(changed) > 0


def test_row_counts_exclude_other_groups_of_split_with_many_branches(load_facts):
    values = [f"v{number}" for number in range(16)]
    attribute = f"attribute(x, text, values([{', '.join(values)}]), [])"
    old = load_facts(
        attribute, "test(x, [1, 1], [among([v0, v9]), other])", "leaf(a, [1, 0])", "leaf(b, [0, 1])"
    )
    new = load_facts(
        attribute,
        f"test(x, [1, 15], [{', '.join(f'equal({value})' for value in values)}])",
        *("leaf(a, [1, 0])" if value == "v9" else "leaf(b, [0, 1])" for value in values),
    )
    assert [region.rows for region in pydt.diff(old, new, {"x": values}).regions] == [1]


def test_merged_region_counts_only_rows_that_meet_its_conditions(load_facts):
    attributes = [f"attribute({name}, integer, range(0, 9), [])" for name in "xz"]
    rules = "[x-at_most(4), z-at_most(4)]", "[x-at_most(4), z-above(4)]", "[x-above(4)]"
    model = load_facts(
        *attributes, *(f"rule({each}, a, [1, 0])" for each in rules), "rule([], b, [0, 1])"
    )
    result = pydt.diff(model, load_facts(*attributes, "leaf(b, [0, 1])"), {"x": [9], "z": [None]})
    [counted] = [region for region in result.regions if region.rows]
    assert counted.conditions == (Condition("x", ">", 4),)


def test_undecided_diff_is_not_equivalent(monkeypatch):
    values = [f"v{number}" for number in range(900)]
    old, new = (learn_column([*values, *["v0"] * n], "ab" * 450 + "a" * n) for n in (1, 2))
    assert pydt.diff(old, new).equivalent
    monkeypatch.setenv("PYDT_STEP_LIMIT", "1")
    result = pydt.diff(old, new)
    assert (result.status, result.equivalent) == ("undecided", False)
    assert "UNDECIDED" in str(result)
    assert pydt.diff(old, new, blanks=False).equivalent


def make_spelling_models(load_facts, seed):
    """Return two models of one split, whose two categories have random spellings."""
    rng = random.Random(seed)

    def make_model():
        first, second = (f"'{rng.choice(part)}'" for part in (SPELLINGS[:4], SPELLINGS[4:]))
        annotations = rng.choice(["", "", "notation(spelling, exact)"])
        return load_facts(
            f"attribute(x, text, values([{first}, {second}]), [{annotations}])",
            f"test(x, [3, 2], [equal({first}), equal({second})])",
            *rng.sample(["leaf(a, [3, 0])", "leaf(b, [0, 2])"], 2),
        )

    return make_model(), make_model()


@pytest.mark.parametrize("seed", range(150))
def test_diff_of_random_spellings_matches_predict(load_facts, seed):
    inputs = {"x": [*SPELLINGS, *(f"{text} " for text in SPELLINGS), "NO", "0", "1.500", "x", None]}
    old, new = make_spelling_models(load_facts, seed)
    result = pydt.diff(old, new)
    assert result.equivalent == (old.predict(inputs) == new.predict(inputs)).all()
    for region in filter(None, [*result.regions, result.counterexample]):
        assert old.predict(region.example) == region.old
        assert new.predict(region.example) == region.new


def test_random_spellings_produce_both_statuses(load_facts):
    statuses = {pydt.diff(*make_spelling_models(load_facts, seed)).status for seed in range(150)}
    assert statuses == {"equivalent", "different"}


@pytest.mark.parametrize(
    ("value_count", "text"),
    [
        (2, "x in {p, q}"),
        (4, "x in {p, q, r, s}"),
        (5, "x is a seen category not in {u, v}"),
        (6, "x is a seen category other than v"),
    ],
)
def test_region_prints_value_set_or_its_shorter_complement(load_facts, value_count, text):
    attribute = "attribute(x, text, values([p, q, r, s, t, u, v]), [])"
    values = ", ".join("pqrstuv"[:value_count])
    rules = load_facts(attribute, f"rule([x-among([{values}])], b, [0, 1])", "rule([], a, [1, 0])")
    result = pydt.diff(load_facts(attribute, "leaf(a, [1, 0])"), rules)
    assert str(result).startswith(f"a -> b  if {text}\n")


@pytest.mark.parametrize("options", [{}, {"group_values": True}, {"rules": True}], ids=str)
def test_reloaded_model_is_equivalent(tmp_path, options):
    model = pydt.learn(CREDIT, **options)
    model.save(tmp_path / "model")
    assert pydt.diff(model, pydt.load(tmp_path / "model")).status == "equivalent"


@pytest.mark.parametrize(
    ("values", "name", "message"),
    [("pq", "x", "ordered .integer. in the old model and nominal"), ([1, 2], "X", "spell")],
)
def test_diff_rejects_incompatible_columns(values, name, message):
    with pytest.raises(pydt.ModelError, match=message):
        pydt.diff(learn_column([1, 2], "ab"), learn_column(values, "ab", name))


def test_regions_support_sequence_protocol(credit):
    result = pydt.diff(credit, pydt.learn(CREDIT, max_depth=1), CREDIT)
    regions = list(result.regions)
    assert sum(region.rows for region in regions) == result.changed_rows > 0
    assert result.regions[-1] == regions[-1]
    for part in (slice(1, 3), slice(None, None, -2), slice(9, None)):
        assert list(result.regions[part]) == regions[part]
    assert f"... and {len(regions) - 1} more" in result.report(1)
    with pytest.raises(IndexError):
        result.regions[len(regions)]
    with pytest.raises(pydt.ModelError, match="two models"):
        pydt.diff(credit, "credit.model")
