"""A policy that no model obeys, or that no learner can enforce, is rejected before learning."""

import pytest

import pydt

from support.paths import EXAMPLES

ORDER = "monotone(income, [refuse, review, approve])"


def get_error(statements, data="credit.csv"):
    with pytest.raises(pydt.DataError) as caught:
        pydt.learn(EXAMPLES / data, policy="".join(f"{each}.\n" for each in statements))
    return str(caught.value)


@pytest.mark.parametrize(
    ("conflicting", "example"),
    [
        (["always(refuse, [age < 18])", "never(refuse, [age >= 17])"], "age = 17"),
        (
            [f"never({label}, [arrears = yes])" for label in ("approve", "review", "refuse")],
            "arrears = yes",
        ),
        (
            ["always(approve, [income <= 900])", "never(approve, [income = 50000])", ORDER],
            "income = ",
        ),
        (
            ["always(refuse, [age < 18])", "always(approve, [age > 60])", "ignores(age)"],
            "any input",
        ),
        (
            ["always(review, [unknown(arrears)])", r"never(review, [arrears \= no])"],
            "arrears missing or unseen",
        ),
    ],
)
def test_contradiction_names_only_the_conflicting_statements_and_an_input(conflicting, example):
    message = get_error(["ignores(marital_status)", *conflicting])
    summary, *named = message.splitlines()
    assert "contradictory" in summary
    assert example in summary
    assert [line.strip() for line in named] == conflicting


def test_bounds_on_a_number_conflict_through_monotone():
    statements = ["within(0, 100, [area > 50])", "within(200, inf, [area < 10])"]
    message = get_error([*statements, "monotone(area, increasing)"], "houses.csv")
    assert "allows no number" in message


def test_integer_assumption_resolves_a_conflict_between_fractions():
    statements = ["always(refuse, [age < 18])", "never(refuse, [age > 17])"]
    assert "age = 17." in get_error(statements)
    policy = "".join(f"{each}.\n" for each in ["integer(age)", *statements])
    assert pydt.learn(EXAMPLES / "credit.csv", policy=policy).check(policy).holds


@pytest.mark.parametrize(
    ("statements", "reason"),
    [
        (["never(review, [age < 18])", ORDER], "must be consecutive"),
        ([ORDER, "monotone(age, [review, refuse, approve])"], "one order of the classes"),
        ([ORDER, "monotone(age, probability(review))"], "one order of the classes"),
        ([ORDER, "monotone(income, [approve, review, refuse])"], "write ignores(income)"),
        (
            ["never(review, [age < 18])", "monotone(age, probability(refuse))"],
            "orders all the classes",
        ),
    ],
)
def test_unsupported_combination_names_its_statements(statements, reason):
    message = get_error(statements)
    assert message.startswith(f"cannot learn under {' together with '.join(statements)}")
    assert reason in message
