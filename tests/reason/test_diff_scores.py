"""Diffs of regression trees, and the scores of a diff on data, against every input."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Leaf, Threshold

from support.paths import CREDIT, EXAMPLES
from support.random_saved_models import COLOURS, make_random_model
from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
HOUSES = EXAMPLES / "houses.csv"
# One value from each interval between the random models' thresholds.
GRID = {
    "x": [None, *(number / 2 for number in range(-4, 6))],
    "n": [None, *range(10)],
    "colour": [None, "mauve", *COLOURS],
}
INPUTS = [dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())]
RELATIONS = {
    "=": lambda value, operand: value == operand,
    "in": lambda value, operand: value in operand,
    "not in": lambda value, operand: value not in operand,
    "<=": lambda value, operand: value <= operand,
    ">": lambda value, operand: value > operand,
    "known": lambda value, operand: True,
    "unknown": lambda value, operand: False,
}


def meets_condition(row, condition):
    value = row[condition.attribute]
    if value is None:
        return condition.or_missing or condition.relation == "unknown"
    if value == "mauve" and condition.or_missing:
        return True
    return RELATIONS[condition.relation](value, condition.value)


def is_complete(row):
    return not {None, "mauve"} & {*row.values()}


def select_rows(region, rows):
    return np.array([all(meets_condition(row, c) for c in region.conditions) for row in rows])


def compute_rmse(predicted, actual):
    return pytest.approx(np.sqrt(np.mean((predicted - actual) ** 2)))


@pytest.mark.parametrize("blanks", [True, False])
@pytest.mark.parametrize("seed", range(15))
def test_regression_regions_partition_the_changed_inputs(load_text, seed, blanks):
    references = [make_random_model("regression", 2 * seed + offset) for offset in (0, 1)]
    old, new = (np.array([r.compute_output(row)[0] for row in INPUTS]) for r in references)
    rng = np.random.default_rng(seed)
    is_scored = rng.random(len(INPUTS)) < 0.8
    actual = np.where(is_scored, rng.normal(size=len(INPUTS)), np.nan)
    data = pd.DataFrame(INPUTS).assign(y=actual)
    result = pydt.diff(*(load_text(r.text) for r in references), data, blanks=blanks)

    region_counts = np.zeros(len(INPUTS), int)
    for region in result.regions:
        inside = select_rows(region, INPUTS)
        region_counts += inside
        assert set(old[inside]) == {region.old} and set(new[inside]) == {region.new}
        assert region.change == region.new - region.old != 0
        if blanks:
            scored = inside & is_scored
            assert region.rows == inside.sum()
            assert (region.scores.rows if region.scores else 0) == scored.sum()
            if region.scores:
                assert region.scores.old == compute_rmse(old[scored], actual[scored])
                assert region.scores.new == compute_rmse(new[scored], actual[scored])
    in_scope = np.array([blanks or is_complete(row) for row in INPUTS])
    assert (region_counts == (old != new))[in_scope].all()
    ranks = [(region.rows * abs(region.change), abs(region.change)) for region in result.regions]
    assert ranks == sorted(ranks, reverse=True)
    assert (result.changed_rows, result.scores.rows) == ((old != new).sum(), is_scored.sum())
    assert result.scores.old == compute_rmse(old[is_scored], actual[is_scored])
    assert result.scores.new == compute_rmse(new[is_scored], actual[is_scored])


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart"}, {"rules": True}], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_class_scores_count_the_correct_rows(seed, options):
    rng = random.Random(seed)

    def learn_model(classes):
        rows = [row | {"y": rng.choice(classes)} for row in rng.choices(INPUTS, k=12)]
        return pydt.learn([row for row in rows if row["colour"] != "mauve"] * 4, **options)

    models = learn_model("abc"), learn_model("abd")
    # A row that causes a vote is counted in no region.
    inputs = INPUTS if options else [row for row in INPUTS if is_complete(row)]
    actual = np.array(rng.choices([*"abcde", None], k=len(inputs)))
    data = pd.DataFrame(inputs).assign(y=actual)
    is_correct = [model.predict(data) == actual for model in models]
    is_scored = pd.notna(actual)
    result = pydt.diff(*models, data)
    assert result.regions
    for region in result.regions:
        scored = select_rows(region, inputs) & is_scored
        expected = [scored.sum(), *(mask[scored].sum() for mask in is_correct)]
        assert region.scores == (pydt.DiffScores("correct", *expected) if scored.any() else None)
    totals = is_scored.sum(), *(mask.sum() for mask in is_correct)
    assert result.scores == pydt.DiffScores("correct", *totals)
    unseen_count = sum(label not in (*models[1].classes, None) for label in actual)
    assert f"{unseen_count} rows of a class that the new model never saw" in str(result)
    assert f"Not scored: {(~is_scored).sum()} rows" in str(result)


def test_regression_diff_prints_changes_and_errors():
    rows = {"x": [1, 2, 3, 4], "y": [9.0, 11.0, 22.0, 50.0]}
    options = {"task": "regression", "min_leaf": 1, "prune": False}
    old, new = (pydt.learn(rows, max_leaves=count, **options) for count in (2, 3))
    result = pydt.diff(old, new, rows)
    assert (result.scores.better, result.regions[0].scores.better) == ("new", "new")
    lines = str(result).splitlines()
    assert lines[:2] == [
        "1 row   14.00 -> 22.00 (+8.00)  if x > 2 and x <= 3",
        "        RMSE 8.00 -> 0.00: the new model is closer",
    ]
    assert "The models disagree in 2 regions, by -4.00 to +8.00." in str(result)
    assert lines[-2:] == [
        "Over all rows, the mean absolute change is 4.00, and the mean change 0.00.",
        "On 4 rows, RMSE 4.95 -> 0.71: the new model is closer.",
    ]


def test_regression_scores_equal_those_of_evaluate():
    models = [pydt.learn(HOUSES, max_leaves=count) for count in (4, 9)]
    scores = pydt.diff(*models, HOUSES).scores
    expected = [pydt.evaluate(HOUSES, model=model).rmse for model in models]
    assert [scores.old, scores.new] == pytest.approx(expected)
    assert pydt.diff(models[0], models[0], HOUSES).equivalent
    changes = [abs(region.change) for region in pydt.diff(*models).regions]
    assert changes == sorted(changes, reverse=True)


def test_scores_need_a_target_column_with_values(credit):
    stump, frame = pydt.learn(CREDIT, max_depth=1), pd.read_csv(CREDIT)
    expected = pydt.diff(credit, stump, frame).scores
    assert (expected.old, expected.better) == (389, "old")
    renamed = frame.rename(columns={"decision": "outcome"})
    for data in (renamed, frame.assign(decision=None), frame[:0]):
        result = pydt.diff(credit, stump, data)
        assert result.scores is None and "right" not in str(result)
    assert pydt.diff(credit, stump, renamed, target="outcome").scores == expected
    with pytest.raises(pydt.DataError, match="no column 'outcome'"):
        pydt.diff(credit, stump, frame, target="outcome")
    with pytest.raises(pydt.OptionError, match="no data is given"):
        pydt.diff(credit, stump, target="outcome")


def test_two_target_columns_are_not_guessed():
    rows = {"x": [1, 2], "y": ["a", "b"], "z": ["b", "a"]}
    tree = Threshold("x", 1, Leaf("a"), Leaf("b"))
    old, new = (pydt.from_tree(tree, {"x": rows["x"], name: rows[name]}) for name in "yz")
    with pytest.warns(pydt.DataWarning, match="give one of 'y', 'z' as --target"):
        assert pydt.diff(old, new, rows).scores is None


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("linear", "new model is a regression tree with linear leaves; compare"),
        ("boosted-regression", "new model is an ensemble; compare"),
        (None, "old model's is regression and the new model's classification"),
    ],
)
def test_diff_rejects_unsupported_models(load_text, credit, tmp_path, kind, message):
    load_text(make_random_model("regression", 0).text).save(tmp_path / "old")
    (load_text(make_random_model(kind, 0).text) if kind else credit).save(tmp_path / "new")
    for options in ([], ["--data", CREDIT]):
        result = invoke_cli("diff", tmp_path / "old", tmp_path / "new", *options)
        assert result.exit_code == 2 and message in result.stderr
