"""Ordered categories: a column of them must behave as the column of their indices does."""

import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pydt
from pydt import Leaf, Threshold
from pydt.sklearn import TreeClassifier

from support.runners import get_stdout, invoke_cli, run_prolog

LEVELS = ["none", "low", "mid", "high", "top", "extreme"]
ORDINAL = {"ordinal": {"size": LEVELS}}

pytestmark = [
    pytest.mark.filterwarnings("ignore::pydt.DataWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]


def make_rows(seed, indices=(0, 1, 3, 4, None)):
    rng = random.Random(seed)
    rows = [{"size": rng.choice(indices), "z": rng.randrange(6)} for _ in range(150)]
    return [
        row | {"y": "abc"[((row["size"] or 0) // 2 + (row["z"] > 2) + (rng.random() < 0.1)) % 3]}
        for row in rows
    ]


def to_levels(rows):
    return [row | {"size": None if row["size"] is None else LEVELS[row["size"]]} for row in rows]


@pytest.fixture
def frame():
    sizes = ["none"] * 6 + ["high"] * 3 + ["top"] * 10
    return pd.DataFrame({"size": sizes, "y": ["no"] * 9 + ["yes"] * 10})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": True},
        {"auto": True, "algorithm": "c45"},
        {"group_values": True},
        {"max_leaves": 3},
        {"root": "size"},
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(2))
def test_ordinal_predictions_equal_index_predictions(seed, options):
    rows, inputs = make_rows(seed), make_rows(9, (*range(6), None))
    by_index = pydt.learn(rows, **options)
    by_level = pydt.learn(to_levels(rows), **ORDINAL, **options)
    assert by_level.size == by_index.size
    assert by_level.predict_proba(to_levels(inputs)) == pytest.approx(
        by_index.predict_proba(inputs)
    )


def test_ordinal_cross_validation_equals_index_cross_validation():
    rows = make_rows(0)
    by_level = pydt.evaluate(to_levels(rows), **ORDINAL)
    assert str(by_level) == str(pydt.evaluate(rows))


def test_every_interface_learns_the_same_tree(frame):
    model = pydt.learn(frame, **ORDINAL)
    assert model.tree == Threshold("size", "high", Leaf("no"), Leaf("yes"))
    assert [line.partition("P(")[0].rstrip() for line in str(model).splitlines()[:2]] == [
        "size <= high  ->  no    9 of 9",
        "size > high   ->  yes  10 of 10",
    ]
    categorical = frame.astype({"size": pd.CategoricalDtype(LEVELS, ordered=True)})
    enum = pl.from_pandas(frame).with_columns(pl.col("size").cast(pl.Enum(LEVELS)))
    for table in (categorical, pa.Table.from_pandas(categorical), enum):
        assert pydt.learn(table) == model
    assert TreeClassifier(**ORDINAL).fit(frame[["size"]], frame["y"]).model_ == model

    frame.replace({"top": "TOP "}).to_csv("train.csv", index=False)
    arguments = ["train.csv", "--ordinal", f"size={', '.join(LEVELS)}"]
    result = invoke_cli("learn", *arguments)
    assert result.stdout == f"{model}\n"
    assert "ordinal  'none' < 'low' < 'mid'" in result.stderr
    invoke_cli("facts", *arguments, "-o", "data.pl")
    goal = "dt_learn(data, M), dt_print(M), dt_tree(M, T), dt_model(T, data, N), N == M"
    assert get_stdout(run_prolog(goal, "data.pl")) == f"{model}\n"


def test_unused_declared_value_keeps_its_index(frame):
    pydt.learn(frame, **ORDINAL).save("saved.model")
    model = pydt.load("saved.model")
    assert model.predict({"size": LEVELS}, unseen="error").tolist() == ["no"] * 4 + ["yes"] * 2


def test_from_tree_and_prune_accept_ordinal_thresholds():
    rows = to_levels(make_rows(1))
    unpruned = pydt.learn(rows, prune=False, **ORDINAL)
    assert pydt.from_tree(unpruned.tree, rows, **ORDINAL).tree == unpruned.tree
    assert unpruned.prune(rows, **ORDINAL).tree == pydt.learn(rows, **ORDINAL).tree
    edited = pydt.from_tree(Threshold("size", "mid", Leaf("a"), Leaf("b")), rows, **ORDINAL)
    assert edited.predict({"size": LEVELS}).tolist() == ["a"] * 3 + ["b"] * 3
    with pytest.raises(pydt.DataError, match="other than the last"):
        pydt.from_tree(Threshold("size", "extreme", Leaf("a"), Leaf("b")), rows, **ORDINAL)


def test_trace_and_diagram_show_ordinal_values():
    table = {"size": ["none"] * 4 + ["top"] * 4, "y": ["no"] * 4 + ["yes"] * 4}
    assert pydt.trace(table, **ORDINAL).nodes[0].candidates[0].threshold == "none"
    svg = pydt.learn(table, **ORDINAL).plot({"size": "none"}).svg
    assert "≤ none" in svg and "size = none" in svg


def test_ordinal_with_many_values_is_not_an_identifier():
    values = pd.Series(range(70))
    model = pydt.learn(pd.DataFrame({"band": pd.cut(values, 50)}), values > 34)
    assert model.size == 2


def test_nominal_overrides_the_order_of_a_categorical(frame):
    categorical = frame.astype({"size": pd.CategoricalDtype(LEVELS, ordered=True)})
    assert isinstance(pydt.learn(categorical, nominal=["size"]).tree, pydt.Branches)


@pytest.mark.parametrize(
    ("ordinal", "message"),
    [
        (
            {"size": ["none", "high"]},
            "row 10, column 'size': 'top' is not among its ordinal values",
        ),
        ({"size": ["low", "low"]}, "two or more distinct values"),
        ({"size": "low,high"}, "two or more distinct values"),
        ({"y": ["no", "yes"]}, "is the target"),
        ({"weight": LEVELS}, "has no column 'weight'"),
        (["size"], "must map each column"),
    ],
)
def test_invalid_ordinal_option_is_rejected(frame, ordinal, message):
    with pytest.raises(pydt.PydtError, match=message):
        pydt.learn(frame, target="y", ordinal=ordinal)


@pytest.mark.parametrize(
    ("value", "expected"),
    [("a", "grade <= b"), ("d", "grade in {c, d, e}"), ("g", "grade > e")],
)
def test_explanation_gives_the_widest_range(value, expected):
    grades = list("abcdefg")
    model = pydt.learn({"grade": grades * 3, "y": list("ppqqqpp") * 3}, ordinal={"grade": grades})
    assert f"because {expected}" in str(model.why({"grade": value}))
