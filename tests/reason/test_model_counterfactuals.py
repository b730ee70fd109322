"""Counterfactuals of ensembles and regression trees, against every change of the row."""

import itertools
import math
import random
from collections import Counter

import pandas as pd
import pytest

import pydt

from support.paths import CREDIT
from support.random_saved_models import COLOURS, GUARDED_KINDS, KINDS, make_random_model
from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
THRESHOLDS = [number / 2 for number in range(-4, 5)]
# Both ends of each interval between the random models' thresholds.
VALUES = {
    "x": [threshold + offset for threshold in THRESHOLDS for offset in (0, 0.1)],
    "n": range(10),
    "colour": COLOURS,
}


def measure_distance(name, start, end):
    if name == "colour" or start is None:
        return 1
    if name == "n":
        return abs(end - start) / 9
    return abs(math.floor(2 * end) / 2 - start) / 10  # to the threshold, not to the value past it


def measure_cost(row, changes):
    return len(changes), sum(measure_distance(name, row[name], x) for name, x in changes.items())


def list_allowed_values(row, name, restrictions):
    start, restriction = row[name], next((k for k, v in restrictions.items() if name in v), None)
    if restriction == "fixed" or (restriction and start is None):
        return []
    return [
        value
        for value in VALUES[name]
        if value != start and (not restriction or (value > start) == (restriction == "only_up"))
    ]


def iter_changes(row, restrictions):
    choices = [[None, *list_allowed_values(row, name, restrictions)] for name in VALUES]
    for values in itertools.product(*choices):
        yield {name: x for name, x in zip(VALUES, values, strict=True) if x is not None}


def make_target(reference, model, rng):
    """Return a target for `counterfactual`, and a function that tests a row for it."""
    if model.task == "classification":
        label = rng.choice(model.classes)
        return label, lambda row: reference.compute_label(row) == label
    # A bound that is an output of the model tests whether the range includes its ends.
    rows = [{name: rng.choice(values) for name, values in VALUES.items()} for _ in range(2)]
    low, high = sorted(reference.compute_output(row)[0] for row in rows)
    target, is_inside = rng.choice(
        [
            ((low, high), lambda number: low <= number <= high),
            (f">={high}", lambda number: number >= high),
            (f">{high}", lambda number: number > high),
            (f"<{low}", lambda number: number < low),
            (f"{low}..{low}", lambda number: number == low),
        ]
    )
    return target, lambda row: is_inside(reference.compute_output(row)[0])


def check_random_counterfactual(reference, model, rng):
    """Return the number of changes, or None if the target is out of reach."""
    row = {
        "x": rng.choice([None, rng.choice(THRESHOLDS), *[rng.randint(-12, 12) / 4] * 3]),
        "n": rng.choice([None, *range(10)]),
        "colour": rng.choice([None, "mauve", *COLOURS]),
    }
    restrictions = rng.choice(
        [{}, {}, {}, {"fixed": ["colour"]}, {"only_up": ["x"]}, {"only_down": ["x", "n"]}]
    )
    target, meets_target = make_target(reference, model, rng)
    result = model.counterfactual(row, target, **restrictions)
    costs = [measure_cost(row, c) for c in iter_changes(row, restrictions) if meets_target(row | c)]
    assert result.least
    if not costs:
        assert result.changes is None
        return None
    changed = row | dict(result.changes)
    assert meets_target(changed) and result.prediction == model.predict(changed)
    assert measure_cost(row, result.changes) == pytest.approx(min(costs))
    return len(result.changes)


@pytest.mark.parametrize("kind", [kind for kind in (*KINDS, *GUARDED_KINDS) if kind != "linear"])
def test_counterfactual_is_the_least_change(load_text, kind):
    change_counts = Counter()
    for seed in range(6):
        reference, rng = make_random_model(kind, seed), random.Random(seed)
        model = load_text(reference.text)
        change_counts.update(check_random_counterfactual(reference, model, rng) for _ in range(4))
    assert change_counts[1] + change_counts[2] > 0


def load_conjunction(load_facts, attribute_count):
    """Return an ensemble that gives b only if all the attributes exceed 4: no one change helps."""
    names = [f"x{index}" for index in range(attribute_count)]
    return names, load_facts(
        *(f"attribute({name}, integer, range(0, 9), [])" for name in names),
        "ensemble(sum([-1], 1.0, logistic), 1)",
        *itertools.chain.from_iterable(
            (
                f"test({name}, weight(10), [or_missing(at_most(4)), above(4)])",
                "leaf([0], weight(5))",
            )
            for name in names
        ),
        "leaf([2], weight(5))",
        metadata=["about(training([5, 5]))"],
    )


def test_counterfactual_is_found_where_no_single_change_helps(load_facts):
    names, model = load_conjunction(load_facts, 4)
    result = model.counterfactual(dict.fromkeys(names, 0), "b")
    assert (dict(result.changes), result.least) == (dict.fromkeys(names, 5), True)
    assert "proved to be the least" in str(result)
    assert not model.counterfactual(dict.fromkeys(names, 0), "b", fixed="x2")


def test_step_limit_gives_the_best_change_so_far(load_facts, monkeypatch):
    names, model = load_conjunction(load_facts, 16)
    monkeypatch.setenv("PYDT_STEP_LIMIT", "1")
    result = model.counterfactual(dict.fromkeys(names, 0), "b")
    assert (dict(result.changes), result.least) == (dict.fromkeys(names, 5), False)
    assert "A smaller change may exist" in str(result)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "forest", "trees": 5},
        {"algorithm": "boosting", "trees": 10, "cost": {"refuse": 4}},
        {"algorithm": "boosting", "trees": 20, "max_depth": 1},
    ],
    ids=str,
)
def test_explain_gives_a_counterfactual_of_a_learned_ensemble(tmp_path, options):
    model = pydt.learn(CREDIT, jobs=1, **options)
    model.save(tmp_path / "model")
    row = pd.read_csv(CREDIT).iloc[3].to_dict()
    label = next(label for label in ("approve", "refuse") if label != model.predict(row))
    result = model.counterfactual(row, label)
    assert result.least and model.predict(row | dict(result.changes)) == label
    output = invoke_cli("explain", tmp_path / "model", CREDIT, "--row", 4, "--to", label)
    assert output.exit_code == 0 and output.stdout.endswith(f"{result}\n")


@pytest.mark.parametrize("target", [300000, "300000", "high", ">=high", (None, None), "1..2..3"])
def test_regression_target_must_be_a_range(load_text, target):
    model = load_text(make_random_model("regression", 0).text)
    with pytest.raises(pydt.OptionError, match="to must be a range of 'y'"):
        model.counterfactual(dict.fromkeys(VALUES), target)


def test_counterfactual_rejects_empty_range_and_linear_leaves(load_text):
    row = dict.fromkeys(VALUES)
    with pytest.raises(pydt.DataError, match="is empty"):
        load_text(make_random_model("regression", 0).text).counterfactual(row, (2, 1))
    with pytest.raises(pydt.ModelError, match="linear leaves"):
        load_text(make_random_model("linear", 0).text).counterfactual(row, ">1")


@pytest.mark.parametrize("target", ["<=-inf", ">=inf"])
def test_infinite_target_is_impossible(load_text, target):
    model = load_text(make_random_model("boosted-regression", 0).text)
    assert str(model.counterfactual(dict.fromkeys(VALUES), target)).startswith("No change gives")
