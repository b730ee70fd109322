"""Forests that are learned from the partitions of a table."""

import json
from itertools import pairwise

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import pydt
from pydt.operations import distributed

OPTIONS = {"algorithm": "forest", "trees": 6}


def make_frame(parts):
    """Return a Dask frame with exactly these `parts`, whose dtypes may differ."""
    return dd.from_delayed(list(map(dask.delayed, parts)), meta=parts[0][:0], verify_meta=False)


def list_schema_lines(model):
    """Return the lines of the saved model that describe the table, and not the trees."""
    prefixes = ("attribute(", "target(", "about(ignored", "about(incomplete", "about(weights")
    return [line for line in model._handle.saved_text.splitlines() if line.startswith(prefixes)]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_sorted_empty_and_unequal_partitions_give_representative_trees(task):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [700, 200, 100])
    table = pd.DataFrame({"x": y + rng.normal(scale=0.1, size=len(y)), "y": y})
    bounds = [0, 0, 690, 700, 700, *range(701, 1000, 23), 1000]  # more partitions than trees
    parts = [table[start:stop] for start, stop in pairwise(bounds)]
    model = pydt.learn(make_frame(parts), task=task, **OPTIONS)
    assert model.tree_count == 6
    assert model.predict({"x": [0, 1, 2]}) == pytest.approx([0, 1, 2])
    assert model.oob_score > 0.99
    assert "1000 training rows" in str(model).replace(",", "")
    priors = pydt.learn(make_frame(parts), task=task, max_depth=0, **OPTIONS)
    if task == "classification":
        assert priors.predict_proba({"x": 0}) == pytest.approx([0.7, 0.2, 0.1], abs=0.03)
    else:
        assert priors.predict({"x": 0}) == pytest.approx(y.mean(), abs=0.04)


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("target", ["label", "late_fraction"])
def test_schema_is_that_of_the_gathered_table(target):
    rows = np.arange(3300)
    table = pd.DataFrame(
        {
            "id": [f"row{row}" for row in rows],
            "late_fraction": np.where(rows == 3200, 3200.5, rows),
            "late_time": pd.to_datetime(rows * 24 + (rows == 3200), unit="h"),
            "late_values": np.where(rows < 3000, None, "known"),
            "postcode": [f"p{row // 3}" for row in rows],  # more values than a summary keeps
            "code": rows % 1100,
            "size": pd.Categorical.from_codes(rows // 1200, ["s", "m", "l"], ordered=True),
            "marked": np.where(rows % 7, rows % 5, -999),
            "w": np.where(rows < 3000, rows % 90, 0.5),
            "label": np.where(rows % 50, rows // 1000, np.nan),
        }
    )
    table.loc[table.w == 0, "postcode"] = "weightless"
    options = {**OPTIONS, "target": target, "max_depth": 0, "weight": "w", "na_values": -999}
    options["nominal"] = ["code"]
    parts = [table[:1500].astype({"late_fraction": int}), table[1500:3000], table[3000:]]
    model = pydt.learn(make_frame(parts), **options)
    assert list_schema_lines(model) == list_schema_lines(pydt.learn(table, **options))


def test_relative_weights_share_one_scale():
    light = pd.DataFrame({"x": [0] * 200, "w": 0.5, "y": "light"})
    frame = make_frame([light, light.assign(w=4.5, y="heavy")])
    model = pydt.learn(frame[["x"]], frame.y, weight=frame.w, **OPTIONS)
    assert model.predict_proba({"x": 0}) == pytest.approx([0.9, 0.1], abs=0.02)


def test_shards_are_bounded_when_trees_are_few(monkeypatch):
    monkeypatch.setattr(distributed, "_MAX_SHARD_ROWS", 100)
    table = pd.DataFrame({"x": range(1000), "y": np.arange(1000) >= 500})
    model = pydt.learn(dd.from_pandas(table, npartitions=5), algorithm="forest", trees=2)
    assert all(50 < tree["weight"] < 75 for tree in json.loads(model.export("json"))["trees"])
    assert model.predict({"x": [100, 900]}).tolist() == [False, True]


@pytest.mark.parametrize(
    ("y", "options", "error", "message"),
    [
        ([1.0] * 4, {"task": "regression"}, pydt.DataError, "constant"),
        ([1, 2, 3, np.inf], {"task": "regression"}, pydt.DataError, "'y': the target is infinite"),
        ([np.nan] * 4, {}, pydt.DataError, "no rows to learn from; left out 4 rows"),
        (list("abab"), {"cost": {"c": 2}}, pydt.OptionError, "the classes are: a, b"),
        (list("abab"), {"weight": [1] * 4}, pydt.OptionError, "needs weight as a Dask series"),
    ],
)
def test_invalid_input_is_reported(y, options, error, message):
    frame = dd.from_pandas(pd.DataFrame({"x": range(4), "y": y}), npartitions=2)
    with pytest.raises(error, match=message):
        pydt.learn(frame, **OPTIONS, **options)
