"""Explanations and proofs follow a model's misclassification costs."""

import pytest

import pydt


@pytest.fixture
def load_stump(load_facts):
    def load(costs, lower, upper):
        """`lower` and `upper` are each a leaf's label and its weights of the classes a and b."""
        weights = [sum(pair) for pair in zip(lower[1], upper[1], strict=True)]
        return load_facts(
            "attribute(x, real, range(0, 1), [])",
            f"costs([{costs}])",
            f"test(x, {weights}, [at_most(0.5), above(0.5)])",
            *(f"leaf({label}, {leaf_weights})" for label, leaf_weights in (lower, upper)),
        )

    return load


def test_explanation_prints_probability_and_expected_costs(load_stump):
    model = load_stump("b-5", ("a", [10, 0]), ("b", [7, 3]))
    assert str(model.why({"x": 1})).splitlines()[-2:] == [
        "  ->  b (3 of 10 training rows), P(b) 30.0%",
        "  Expected cost: 0.7 for predicting b, 1.5 for predicting a",
    ]


@pytest.mark.parametrize("cost", [5, 999_999])
@pytest.mark.parametrize(("excess", "label"), [(0, "a"), (3, "b")])
def test_proofs_follow_costs_at_exact_tie(load_stump, cost, excess, label):
    """Without `excess`, both classes have the same expected cost for a missing value."""
    model = load_stump(f"b-{cost}", ("a", [cost - excess, 0]), ("b", [0, 1]))
    assert model.predict({"x": None}) == label
    assert model.check(f"always({label}, [unknown(x)]).").holds
    assert not model.check(f"never({label}, [unknown(x)]).").holds


def test_diff_finds_vote_that_only_costs_change(load_stump):
    old, new = (load_stump(costs, ("a", [8, 0]), ("b", [0, 2])) for costs in ("", "b-5"))
    result = pydt.diff(old, new)
    assert (len(result.regions), result.counterexample.example) == (0, {"x": None})
    assert pydt.diff(old, new, blanks=False).equivalent
    assert pydt.diff(new, load_stump("a-2, b-9", ("a", [8, 0]), ("b", [0, 2]))).equivalent
