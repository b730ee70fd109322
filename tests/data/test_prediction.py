"""A table for prediction is typed by the model's attributes."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pydt.data.prediction import read_for_prediction, read_prediction_batches
from pydt.data.rows import RowReader, from_python, to_python
from pydt.data.training import read_table, read_training
from pydt.errors import DataError


def get_attributes(table):
    return [column.attribute for column in getattr(table, "features", table).columns]


@pytest.fixture
def attributes(write_file):
    text = "sky,size,day,code\nsunny,1,13/01/2024,007\nrain,2,14/01/2024,7\n"
    return get_attributes(read_table(write_file(text, "train.csv")))


def test_columns_are_matched_by_name_and_use_model_types(
    attributes, write_file, decode_table, each_csv_parser
):
    path = write_file("CODE,extra,Day,Size ,sky\n7,x,01/02/2024,007,SUNNY\n007,y,,2.5,hail\n,,,,\n")
    table = read_for_prediction(path, attributes, keep=["size"])
    assert decode_table(table) == {
        "sky": ["sunny", None, None],
        "size": [7, 2.5, None],
        "day": [date(2024, 2, 1), None, None],
        "code": ["7", "007", None],
    }
    assert table.columns[0].unseen.tolist() == [False, True, False]
    assert table.warnings == (
        "'sky' has values that training never saw, which count as missing: 'hail'",
    )
    assert table.passthrough == {"size": ["007", "2.5", ""]}


def test_only_tested_columns_are_required(attributes, decode_table):
    table = read_for_prediction({"size": [3], "sky": ["rain"]}, attributes, tested=["size"])
    assert decode_table(table) == {"size": [3]}
    assert read_for_prediction([{"other": 1}] * 2, attributes, tested=()).row_count == 2
    assert read_for_prediction([], attributes).row_count == 0
    with pytest.raises(DataError, match="no column 'day'"):
        read_for_prediction({"size": [3]}, attributes, tested=["size", "day"])


def test_column_does_not_match_attribute_differing_only_in_case():
    both = get_attributes(read_table({"a": [1], "A": [2]}))
    with pytest.raises(DataError, match="no column 'A'"):
        read_for_prediction({"a": [1]}, both)


def test_empty_line_in_single_column_file_is_a_row(
    attributes, write_file, decode_table, each_csv_parser
):
    table = read_for_prediction(write_file("size\n1,5\n\n2,5\n\n"), attributes, tested=["size"])
    assert decode_table(table) == {"size": [1.5, None, 2.5]}


@pytest.mark.parametrize(("name", "cell"), [("size", "twelve"), ("day", 45000), ("size", date.max)])
def test_cell_of_wrong_type_is_rejected(attributes, name, cell):
    with pytest.raises(DataError, match=f"row 2, column '{name}'.* is not a"):
        read_for_prediction({name: [None, cell]}, attributes, tested=[name])
    with pytest.raises(DataError, match=f"column '{name}'.* is not a"):
        RowReader(attributes, [name])({name: cell})


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "expected"),
    [
        ([1, 2], [2.0, np.nan, 3], [2, None, None]),
        ([1, 2], "x\n2.0\nNA\n1\n", [2, None, 1]),
        ([True, False], "x\nTRUE\nfalse\n", [True, False]),
        ("x\nTRUE\nFALSE\n", [False, True], ["FALSE", "TRUE"]),
        ("x\n1\n2\n", [2, 1.0], ["2", "1"]),
        ("x\n7\n8\n", "x\n007\n8.0\n", [None, "8"]),
        ("x\nRed\nred\nblue\n", "x\nRed\nBLUE\n", ["Red", None]),
        (["red"], ["Red", "red"], [None, "red"]),
    ],
    ids=str,
)
def test_categories_match_by_value_across_files_and_frames(
    training_cells, new_cells, expected, write_file, decode_table
):
    def make_source(cells):
        return write_file(cells) if isinstance(cells, str) else pd.DataFrame({"x": cells})

    attributes = get_attributes(read_table(make_source(training_cells), nominal=["x"]))
    assert decode_table(read_for_prediction(make_source(new_cells), attributes))["x"] == expected


def test_numeric_column_accepts_one_currency(attributes, write_file, decode_table):
    table = read_for_prediction(write_file("size\n$5\n6\n"), attributes, tested=["size"])
    assert decode_table(table) == {"size": [5, 6]}
    for cell in ("€6", "6 kg"):
        with pytest.raises(DataError, match=f"row 2, column 'size': '{cell}' is not a number"):
            read_for_prediction(write_file(f"size\n$5\n{cell}\n"), attributes, tested=["size"])


def test_matrix_columns_are_matched_by_index(attributes, decode_table):
    table = read_for_prediction([["rain", 5, None, "7"]], attributes, tested=["size", "code"])
    assert decode_table(table) == {"size": [5], "code": ["7"]}
    with pytest.raises(DataError, match="3 unnamed columns, but the model has 4"):
        read_for_prediction(np.zeros((1, 3)), attributes)
    without_x1 = get_attributes(read_training(np.eye(3), [0, 1, 0], ignore=[1]))
    assert decode_table(read_for_prediction([[4, 5, 6]], without_x1)) == {"x0": [4], "x2": [6]}


@pytest.mark.parametrize("file_format", ["csv", "parquet", "ndjson"])
def test_batches_concatenate_to_whole_table(
    file_format, attributes, tmp_path, decode_table, monkeypatch
):
    monkeypatch.setattr("pydt.data.readers.files.BATCH_ROWS", 7)
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 50)
    path = tmp_path / "rows"
    sizes = [str(n) for n in range(30)]

    def read_batches():
        getattr(pl.DataFrame({"sky": ["hail"] * 30, "size": sizes}), f"write_{file_format}")(path)
        return list(read_prediction_batches(path, attributes, tested=["sky", "size"]))

    tables = read_batches()
    assert max(table.row_count for table in tables) <= 9
    assert [size for table in tables for size in decode_table(table)["size"]] == list(range(30))
    assert sum(len(table.warnings) for table in tables) == 1
    sizes[24] = "big"
    with pytest.raises(DataError, match="row 25, column 'size'"):
        read_batches()


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_row_reader_equals_table_reader(attributes):
    reader = RowReader(attributes)
    for row in [
        {"sky": "sunny", "size": 2.5, "day": date(2024, 1, 2), "code": 7},
        {"SKY": "hail", "Size": np.int64(3), "day": "01/02/2024", "code": "007", "extra": []},
        {"sky": pd.NA, "size": float("nan"), "day": pd.Timestamp("2024-01-02 13:00"), "code": None},
    ]:
        columns = read_for_prediction([row], attributes).columns
        assert reader(row) == [c.cells[0] if c.known is None else None for c in columns]
    with pytest.raises(DataError, match="the row has no column 'size'"):
        reader({"sky": "rain"})


@pytest.mark.parametrize("value", [3, 0.1, date(1969, 12, 31), datetime(2024, 1, 1, 0, 0, 0, 1)])
def test_ordered_values_round_trip(value):
    (column,) = read_table({"x": [value]}).columns
    assert from_python(column.attribute, value) == column.cells[0]
    assert repr(to_python(column.attribute, column.cells[0])) == repr(value)
