"""Which inputs a verdict covers: non-integers, unseen categories and missing values."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


def test_non_integer_violates_statement_unless_policy_excludes_it():
    model = pydt.learn({"age": [17, 18] * 4, "y": ["refuse", "approve"] * 4})
    result = model.check("always(refuse, [age < 18]).")
    [example] = result.violations[0].examples
    assert 17 < example.row["age"] < 18 and model.predict(example.row) == "approve"
    assert "only by a fraction" in str(result) and "integer(age)" in str(result)
    [verdict] = model.check("always(refuse, [age < 18]). integer(AGE).").verdicts
    assert (verdict.status, verdict.notes) == ("holds", ("assuming integer('AGE')",))
    [verdict] = model.check("always(refuse, [age < 19]).").verdicts
    assert (verdict.examples[0].row, verdict.notes) == ({"age": 18}, ())


def test_integer_assumption_restricts_real_column():
    model = pydt.learn({"x": [0.25, 0.5, 1.5] * 4, "y": ["a", "a", "b"] * 4})
    assert not model.check("never(b, [x < 1]).")
    assert model.check("integer(x). never(b, [x < 1]).")
    assert model.check("integer(x). never(b, []).").violations[0].examples[0].row == {"x": 1}


@pytest.mark.parametrize(
    ("common", "rare", "condition"),
    [
        ("doctor", "cook", r"x \= doctor"),
        ("doctor", "cook", r"\+ member(x, [DOCTOR])"),
        ("Unseen", "unseen_2", r"x \= 'Unseen'"),
        (True, False, r"x \= true"),
    ],
)
def test_unseen_category_meets_negated_condition(common, rare, condition):
    model = pydt.learn({"x": [common] * 12 + [rare] * 4, "y": ["approve"] * 12 + ["refuse"] * 4})
    policy = f"never(approve, [{condition}])."
    [example] = model.check(policy).violations[0].examples
    assert model.predict(example.row) == "approve"
    with pytest.raises(pydt.DataError):
        model.predict(example.row, unseen="error")
    [verdict] = model.check(policy, blanks=False).verdicts
    assert verdict.status == "holds"
    assert verdict.notes == ("for inputs without missing or unseen values",)


def test_monotone_covers_missing_values_and_checks_class_only(load_facts):
    model = load_facts(
        "attribute(x, real, range(0, 9), [])",
        "attribute(z, real, range(0, 9), [])",
        "test(x, [10, 10], [at_most(4), above(4)])",
        *("test(z, [1, 9], [at_most(4), above(4)])", "leaf(a, [1, 0])", "leaf(b, [0, 9])"),
        *("test(z, [9, 1], [at_most(4), above(4)])", "leaf(a, [9, 0])", "leaf(b, [0, 1])"),
    )
    for statement in ("ignores(x).", "monotone(x, [a, b])."):
        first, second = model.check(statement).violations[0].examples
        assert (first.row["z"], first.label, second.label) == (None, "b", "a")
    [verdict] = model.check("known(z). monotone(x, [a, b]).").verdicts
    assert verdict.status == "holds"
    assert verdict.notes == ("class only; probabilities not checked", "assuming known(z)")


def test_shared_subtrees_are_not_searched(load_facts, monkeypatch):
    """Both values of x lead to the same 60 voting subtrees, with 2**60 combinations."""
    monkeypatch.setenv("PYDT_STEP_LIMIT", "10")
    names = [f"v{number}" for number in range(60)]
    facts = [f"attribute({name}, text, values([p, q]), [])" for name in ("x", *names)]
    facts.append(f"attribute(root, text, values([last, {', '.join(names)}]), [])")
    outcomes = ", ".join(f"equal({name})" for name in (*names, "last"))
    facts.append(f"test(root, [1, 1], [{outcomes}])")
    for name in names:
        facts += [
            f"test({name}, [7, 9], [equal(p), equal(q)])",
            "leaf(a, [5, 2])",
            "leaf(b, [2, 7])",
        ]
    last = "test(x, [5, 5], [equal(p), equal(q)])", "leaf(a, [4, 1])", "leaf(b, [1, 4])"
    assert load_facts(*facts, *last).check("monotone(x, [p, q], [a, b]).").holds


@pytest.mark.parametrize(
    ("statement", "status", "value"),
    [
        ("never(b, [mail = ann])", "violated", "ann"),
        ("never(b, [member(mail, [zoe, bob]), mail \\= zoe])", "violated", "bob"),
        ("never(b, [mail \\= unseen, mail \\= ann, mail \\= bob])", "violated", "unseen_2"),
        ("never(b, [mail = zoe, x =< 1])", "holds", None),
        ("monotone(mail, [zoe, ann], [a, b])", "holds", None),
    ],
)
def test_untested_attribute_accepts_any_value(tmp_path, statement, status, value):
    table = {"x": [1, 1, 2, 2] * 3, "mail": ["ann", "bob"] * 6, "y": ["a", "a", "b", "b"] * 3}
    model = pydt.learn(table)
    model.save(tmp_path / "model")
    reloaded = pydt.load(tmp_path / "model")
    result = model.check(statement + ".")
    assert result == reloaded.check(statement + ".")
    [verdict] = result.verdicts
    assert verdict.status == status
    assert [example.row["mail"] for example in verdict.examples] == [value] * (value is not None)
    assert reloaded.why({"x": 1}).attributes == ("x",)
    assert reloaded.counterfactual({"x": 1}, "b", fixed="mail").changes == {"x": 2}


def test_case_insensitive_name_must_be_unambiguous(load_facts):
    names = "'Age'", "'AGE'", "'Debt'"
    attributes = [f"attribute({name}, real, range(0, 9), [])" for name in names]
    stump = "test('Age', [1, 1], [at_most(4), above(4)])", "leaf(a, [1, 0])", "leaf(b, [0, 1])"
    model = load_facts(*attributes, *stump)
    assert model.check("ignores(debt). ignores(AGE).") and not model.check("ignores(Age).")
    with pytest.raises(pydt.DataError, match="age matches several attributes"):
        model.check("ignores(age).")


def test_witnesses_keep_their_time_zone():
    times = [
        datetime(2024, 1, day, 9, tzinfo=timezone(timedelta(hours=2))) for day in (1, 2, 3)
    ] * 4
    old, new = (pydt.learn({"t": times, "y": list(labels) * 4}) for labels in ("aab", "abb"))
    [example] = old.check("never(b, []).").violations[0].examples
    [region] = pydt.diff(old, new).regions
    assert (old.predict(example.row), new.predict(region.example)) == ("b", "b")
    assert example.row["t"].tzinfo == region.example["t"].tzinfo == UTC
