"""A later class must lead by over 1e-6, and that rule is not transitive. Proofs must follow it."""

import random
from itertools import accumulate

import pytest

import pydt

OUTCOMES = "[at_most(0.5), above(0.5)]"


@pytest.fixture
def load_model(load_facts):
    def format_split(name, leaves):
        return (
            f"test({name}, {[sum(weights) for weights in zip(*leaves, strict=True)]}, {OUTCOMES})"
        )

    def load(*leaves):
        """Return a split on z. Its lower child is the first leaf or, of three, a split on x."""
        classes = "abcde"[: len(leaves[0])]
        return load_facts(
            *(f"attribute({name}, real, range(0, 1), [])" for name in "xz"),
            format_split("z", leaves),
            *([format_split("x", leaves[:2])] if len(leaves) == 3 else []),
            *(f"leaf({classes[weights.index(max(weights))]}, {weights})" for weights in leaves),
            classes=", ".join(classes),
        )

    return load


def make_leaves(rng, class_count):
    """Return two lower leaves that differ in one weight, and an upper one. Votes nearly tie."""
    offsets = [10**6, *[0] * (class_count - 2), -(10**6)]
    weight = 9 * 10**6 // class_count  # so that 1e-6 of a vote of two leaves is a weight of 18
    increments = accumulate(rng.choice([5, 10, 14, 20]) for _ in offsets)
    first = [weight + sum(pair) for pair in zip(offsets, increments, strict=True)]
    second = first.copy()
    second[rng.randrange(class_count)] += rng.choice([-15, -9, 9, 15])
    return first, second, [weight - offset for offset in offsets]


def test_diff_finds_change_caused_by_tie_with_third_class(load_model):
    upper = [1_000_000, 3_000_000, 5_000_000]
    old = load_model([5_000_000, 3_000_014, 1_000_028], upper)
    new = load_model([4_999_986, 3_000_014, 1_000_028], upper)
    assert (old.predict({"z": None}), new.predict({"z": None})) == ("c", "b")
    assert pydt.diff(old, new).status == "different"
    assert pydt.diff(old, new, blanks=False).equivalent


def test_check_finds_near_tie_vote_for_class_of_no_leaf(load_model):
    model = load_model([3_000_000, 3_000_008, 3_000_010], [3_000_000, 3_000_018, 3_000_028])
    assert [model.predict({"z": z}) for z in (0, 1, None)] == ["c", "c", "b"]
    assert not model.check("never(b, []).").holds


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("class_count", [3, 4, 5])
def test_proofs_on_random_near_ties_match_predict(load_model, class_count, seed):
    first, second, upper = make_leaves(random.Random(seed), class_count)
    old, new = (load_model(lower, upper) for lower in (first, second))
    is_equivalent = old.predict({"z": None}) == new.predict({"z": None})
    assert pydt.diff(old, new).status == ("equivalent" if is_equivalent else "different")

    model = load_model(first, second, [2 * weight for weight in upper])
    low, high, missing = (model.predict({"x": x, "z": None}) for x in (0, 1, None))
    assert model.check("ignores(x).").holds == (low == high == missing)
    is_monotone = model.check(f"monotone(x, {list(model.classes)}).").holds
    assert is_monotone == (low <= high)
