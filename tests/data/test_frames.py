"""Frames, matrices and built-in containers as tables."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from pydt.data.table import Type
from pydt.data.training import read_table, read_training
from pydt.errors import DataError

COLUMNS = {
    "text": ["b", None, " A"],
    "integer": [2**53 + 1, None, -3],
    "real": [0.5, None, float("inf")],
    "boolean": [True, None, False],
    "day": [date(1960, 1, 2), None, date(2024, 2, 29)],
    "timestamp": [datetime(2024, 1, 1, 8, 30), None, datetime(1969, 12, 31, 23)],
    "time": [time(8, 30), None, time(23)],
}
TYPES = [Type.TEXT, Type.INTEGER, Type.REAL, Type.BOOLEAN, Type.DATE, Type.TIMESTAMP, Type.TIME]
CONTAINERS = {
    "columns": lambda: COLUMNS,
    "dicts": lambda: pa.table(COLUMNS).to_pylist(),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy polars": lambda: pl.LazyFrame(COLUMNS),
    "arrow": lambda: pa.table(COLUMNS),
    "arrow in chunks": lambda: pa.Table.from_batches(pa.table(COLUMNS).to_batches(1)),
    "pandas objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "nullable pandas": lambda: pd.DataFrame({name: pd.array(c) for name, c in COLUMNS.items()}),
    "pandas on arrow": lambda: pa.table(COLUMNS).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_table(container, decode_table):
    table = read_table(CONTAINERS[container]())
    assert decode_table(table) == COLUMNS
    assert [column.attribute.type for column in table.columns] == TYPES


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"x": pd.Categorical(["b", None, "a"], ["z", "b", "a"], ordered=True)}),
        pl.DataFrame({"x": ["b", None, "a"]}, {"x": pl.Enum(["z", "b", "a"])}),
        pl.DataFrame({"x": ["b", None, "a"]}, {"x": pl.Categorical}),
        pa.table({"x": pa.DictionaryArray.from_arrays([1, None, 2], ["z", "b", "a"])}),
    ],
    ids=lambda frame: type(frame).__module__,
)
def test_categorical_has_sorted_used_values(frame, decode_table):
    table = read_table(frame)
    assert (table.columns[0].attribute.values, decode_table(table)["x"]) == (
        ("a", "b"),
        ["b", None, "a"],
    )


def test_categories_may_be_numbers():
    frame = pd.DataFrame({"x": pd.Categorical([10, 2]), "y": [10.0, None]})
    table = read_table(frame, nominal=["y"])
    assert [repr(c.attribute.values) for c in table.columns] == ["(2, 10)", "(10,)"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (np.array([2**63 + 1, 1], np.uint64), [2**63 + 1, 1]),
        (np.array([0.5, np.nan], np.float16), [0.5, None]),
        (np.ma.array([1, 2], mask=[False, True]), [1, None]),
        (np.array(["2024-01-02", "NaT"], "datetime64[ns]"), [date(2024, 1, 2), None]),
        ([np.datetime64("2024-01-02", "ns"), pd.NaT], [date(2024, 1, 2), None]),
        (
            pd.Series([datetime(2024, 1, 1, 5, tzinfo=UTC)]).dt.tz_convert("Asia/Tokyo"),
            [datetime(2024, 1, 1, 5, tzinfo=UTC)],
        ),
        (pd.Series([timedelta(minutes=1), None]), [60, None]),
        (pd.Series([1.5, None], dtype="Sparse[float]"), [1.5, None]),
        (pl.Series([Decimal("1.25"), None]), [1.25, None]),
        (pl.Series([None, None]), [None, None]),
        ([np.int8(1), np.float32(2.5), pd.NA, "?", float("nan")], [1, 2.5, None, None, None]),
        ([10**400, 1], [10**400, 1]),
        (["?", "", "NA", "Yes", "yes"], ["?", "", "NA", "Yes", "yes"]),
        (pd.Series([[1], {"a": 1}]), ["[1]", "{'a': 1}"]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_uncommon_dtypes_are_converted(cells, values, decode_table):
    assert decode_table(read_table({"x": cells}))["x"] == values


def test_matrix_types_are_inferred_per_column(decode_table):
    rows = [[1.5, "a", 0], [2, "b", 1]]
    expected = {"x0": [1.5, 2], "x1": ["a", "b"], "x2": [0, 1]}
    assert decode_table(read_training(rows)) == expected
    assert decode_table(read_training(np.array(rows, object), target=-1)) == expected
    assert (
        "'x0' as categories, because each has numerals as text"
        in read_training(np.array(rows)).features.warnings[0]
    )
    assert decode_table(read_training(np.array(rows), numeric=[0]))["x0"] == [1.5, 2]


@pytest.mark.parametrize("labels", [[10, 2], [True, False], ["b", "a"], [2.0, 1.0]], ids=str)
@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, pl.Series, pa.array, pd.Categorical]
)
def test_labels_keep_their_type(labels, container):
    target = read_training([[1], [2]], container(labels)).target
    assert (repr(target.attribute.values), target.cells.tolist()) == (
        repr(tuple(labels[::-1])),
        [1, 0],
    )


@pytest.mark.parametrize("sparse_format", ["csr", "coo", "lil", "dok"])
def test_sparse_matrix_equals_dense_matrix(sparse_format, decode_table):
    table = read_table(sparse.csr_array([[0, 1.5], [2, 0]]).asformat(sparse_format))
    assert decode_table(table) == {"x0": [0, 2], "x1": [1.5, 0]}


def test_target_among_features_is_rejected():
    frame = pd.DataFrame({"x": [1, 2], "kind": ["a", "b"]})
    with pytest.raises(DataError, match="'kind' is also among the features"):
        read_training(frame, frame["kind"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no rows"),
        (None, "not NoneType"),
        ([1, 2], "each row of a table must be a list"),
        ([[1, 2], [3]], "row 2 has 1 cell"),
        ({"a": [1, 2], "b": [1]}, "'b' has 1 value"),
        (np.zeros(3), "Reshape"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "a", "b"]), "2 columns named 'a'"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_non_table_source_is_rejected(source, message):
    with pytest.raises(DataError, match=message):
        read_training(source)
