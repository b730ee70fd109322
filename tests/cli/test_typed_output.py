"""Parquet and xlsx output, read back with pyarrow, openpyxl and calamine."""

import json
import math
import tempfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

import pydt

from support.paths import PENGUINS
from support.runners import get_stdout, invoke_cli


@pytest.fixture(autouse=True)
def saved_model(in_tmp_path):
    pydt.learn({"x": [1, 2] * 4}, ["a", "b"] * 4).save("model")


def read_columns(path):
    if path.endswith(".parquet"):
        return pq.read_table(path).to_pydict()
    sheet = openpyxl.load_workbook(path).active
    assert not any(cell.data_type in "fe" or cell.hyperlink for row in sheet.rows for cell in row)
    return {name: cells for name, *cells in zip(*sheet.values, strict=True)}


def read_calamine_rows(path):
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1:]
    )


def run_predict(data, output, keep=(), *options):
    result = invoke_cli(
        "predict", "model", data, "-o", output, *options, *(f"--keep={n}" for n in keep)
    )
    assert result.exit_code == 0, result.stderr
    return result


def write_csv(columns):
    pd.DataFrame(columns).assign(x=1).to_csv("new.csv", index=False)


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([0, 7], pa.int64()),
        ([False, True], pa.bool_()),
        ([0.5, 2.0], pa.float64()),
        (["007", "=1+1"], pa.large_string()),
    ],
)
def test_labels_have_the_type_of_the_model(labels, dtype):
    pydt.learn({"x": [1, 2] * 4}, labels * 4).save("model")
    Path("new.csv").write_text("x\n1\n2\n")
    for output in ("out.parquet", "out.xlsx"):
        run_predict("new.csv", output)
    assert pq.read_table("out.parquet") == pa.table({"prediction": pa.array(labels, dtype)})
    rows = read_calamine_rows("out.xlsx")
    assert [label for (label,) in rows] == labels
    assert isinstance(rows[0][0], bool) == isinstance(labels[0], bool)


@pytest.mark.parametrize("output", ["out.parquet", "out.xlsx"])
@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_predictions_in_many_batches_equal_those_of_the_model(output, target, monkeypatch):
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 6000)
    monkeypatch.setattr("pydt.cli.writers.spool.MAX_BATCH_CELL_COUNT", 300)
    task = "classification" if target == "species" else "regression"
    frame = pd.read_csv(PENGUINS)
    model = pydt.learn(frame.dropna(), target=target, task=task, max_depth=3)
    model.save("model")
    run_predict(PENGUINS, output, ["island"], *["--proba"] * bool(model.classes))
    expected = {"prediction": model.predict(frame).tolist()}
    for index, label in enumerate(model.classes):
        expected[f"p_{label}"] = model.predict_proba(frame)[:, index].tolist()
    assert read_columns(output) == expected | {"island": frame.island.tolist()}


def test_csv_column_is_typed_only_if_every_text_is_reproduced():
    typed = {
        "integer": (["-5", "9007199254740993", ""], [-5, 2**53 + 1, None]),
        "real": (["0.1", "3", "94.366666667"], [0.1, 3.0, 94.366666667]),
        "small": (["1e-05", "-2.5e+20", "0.5"], [1e-05, -2.5e20, 0.5]),
        "money": (["12.50", "0.10", "3.00"], [Decimal(t) for t in ("12.50", "0.10", "3.00")]),
        "flag": (["True", "False", ""], [True, False, None]),
        "day": (["", "2024-02-29", ""], [None, date(2024, 2, 29), None]),
        "time": (["2024-02-29T10:30:00", "", ""], [datetime(2024, 2, 29, 10, 30), None, None]),
    }
    texts = {
        "zeros": ["1", "2", "007"],
        "long": ["1", "2", "123456789012345678901"],
        "version": ["1.1", "1.10", "2.0"],
        "gene": ["1", "2", "1E5"],
        "overflow": ["1", "2", "1e+999"],
        "phone": ["1", "2", "+44"],
        "padded": ["1", "2", " 3"],
        "marker": ["1", "2", "NaN"],
        "rounded": ["0.5", "1", "9007199254740993"],
        "^.*$": ["2024-01-01", "2024-1-2", "2024-01-03"],
    }
    write_csv({name: cells for name, (cells, _) in typed.items()} | texts)
    run_predict("new.csv", "out.parquet", [*typed, *texts])
    expected = {"prediction": ["a"] * 3} | {name: cells for name, (_, cells) in typed.items()}
    assert repr(read_columns("out.parquet")) == repr(expected | texts)


def test_type_of_csv_column_depends_on_every_batch(monkeypatch):
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 100)
    columns = {"code": ["1"] * 49 + ["01"], "amount": ["1"] * 49 + ["1.5"], "late": [""] * 49 + [7]}
    write_csv(columns)
    run_predict("new.csv", "out.parquet", columns)
    last_row = pq.read_table("out.parquet").to_pylist()[-1]
    assert last_row == {"prediction": "a", "code": "01", "amount": 1.5, "late": 7}


TYPED_COLUMNS = {
    "int8": pa.array([1, None], pa.int8()),
    "uint64": pa.array([2**64 - 1, 10**15 - 1], pa.uint64()),
    "float32": pa.array([0.3, math.inf], pa.float32()),
    "decimal": pa.array([Decimal("12345678901234567.80"), Decimal("-0.25")]),
    "text": pa.array(["123", "=A1"], pa.large_string()),
    "date": pa.array([date(1899, 12, 31), date(1900, 3, 1)]),
    "naive": pa.array([1, 10**9], pa.timestamp("ns")),
    "zoned": pa.array([datetime(2024, 1, 1, tzinfo=UTC), None], pa.timestamp("us", "Asia/Tokyo")),
    "time": pa.array([time(1, 2, 3), time(0, 0, 0, 1)], pa.time64("ns")),
    "duration": pa.array([timedelta(hours=30), timedelta(seconds=-1)]),
    "binary": pa.array([b"\xff\x00", None], pa.large_binary()),
    "list": pa.array([[1, 2], None], pa.large_list(pa.int64())),
}


def test_parquet_columns_keep_their_types():
    pq.write_table(pa.table({"x": [1, 2], **TYPED_COLUMNS}), "new.parquet")
    run_predict("new.parquet", "out.parquet", TYPED_COLUMNS)
    assert pq.read_table("out.parquet").drop_columns("prediction") == pa.table(TYPED_COLUMNS)


def test_value_outside_the_range_of_xlsx_is_written_as_text():
    pq.write_table(pa.table({"x": [1, 2], **TYPED_COLUMNS}), "new.parquet")
    result = run_predict("new.parquet", "out.xlsx", TYPED_COLUMNS)
    assert read_columns("out.xlsx") == {
        "prediction": ["a", "b"],
        "int8": [1, None],
        "uint64": ["18446744073709551615", 10**15 - 1],
        "float32": [0.3, "inf"],
        "decimal": ["12345678901234567.80", -0.25],
        "text": ["123", "=A1"],
        "date": ["1899-12-31", datetime(1900, 3, 1)],
        "naive": ["1970-01-01 00:00:00.000000001", datetime(1970, 1, 1, 0, 0, 1)],
        "zoned": ["2024-01-01 09:00:00.000000+09:00", None],
        "time": [time(1, 2, 3), "00:00:00.000001"],
        "duration": [timedelta(hours=30), "-PT1S"],
        "binary": ["ff00", None],
        "list": ["[1, 2]", None],
    }
    assert "wrote 1 value of 'uint64' as text" in result.stderr


def test_text_stays_text_in_xlsx():
    texts = ["=1+1", "{=A1}", "+A1", "http://a.example", "1e5", "TRUE", "#N/A", " a ", "<r>a</r>"]
    texts += ["a\x01b", "_x0041_", "a\r\nb", "a&<b>", "'a", "\N{GRINNING FACE}"]
    pq.write_table(pa.table({"x": [1] * len(texts), "=B1": texts}), "new.parquet")
    run_predict("new.parquet", "out.xlsx", ["=B1"])
    assert list(read_columns("out.xlsx")) == ["prediction", "=B1"]
    rows = read_calamine_rows("out.xlsx")
    assert [text for _, text in rows] == texts


def test_cells_of_a_workbook_keep_their_types():
    columns = {
        "code": ["123", "45"],
        "amount": [1.0, 2.5],
        "seen": [datetime(2024, 1, 1), datetime(2024, 1, 1, 12)],
        "flag": [True, None],
    }
    pd.DataFrame({"x": [1, 2], **columns}).to_excel("new.xlsx", index=False)
    run_predict("new.xlsx", "out.parquet", columns)
    assert repr(read_columns("out.parquet")) == repr({"prediction": ["a", "b"]} | columns)


def test_batches_of_different_types_get_a_common_type(monkeypatch):
    monkeypatch.setattr("pydt.data.readers.files.BATCH_ROWS", 1)
    columns = {"amount": [1, 2.5], "large": [2**53 + 1, 0.5], "code": [1, "2"], "late": [None, 3]}
    rows = pd.DataFrame(columns, dtype=object).assign(x=1).to_dict("records")
    Path("new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run_predict("new.jsonl", "out.parquet", columns)
    expected = columns | {"large": ["9007199254740993", "0.5"], "code": ["1", "2"]}
    assert read_columns("out.parquet") == {"prediction": ["a", "a"]} | expected


@pytest.mark.parametrize("output", ["out.parquet", "out.xlsx"])
def test_table_without_rows_has_a_header(output):
    Path("new.csv").write_text("x,id\n")
    run_predict("new.csv", output, ["id"], "--proba")
    assert read_columns(output) == {"prediction": [], "p_a": [], "p_b": [], "id": []}


@pytest.mark.parametrize(
    ("output", "last_line", "message"),
    [
        ("out.parquet", "oops,a", "row 50, column 'x'"),
        ("out.xlsx", "oops,a", "row 50, column 'x'"),
        ("out.xlsx", "1,a\n1,a", "at most 50 data rows"),
        ("out.xlsx", "1," + "a" * 32_768, "row 50, column 'note' is longer than"),
    ],
    ids=["parquet", "xlsx", "row count", "cell length"],
)
def test_late_error_keeps_the_old_file(output, last_line, message, monkeypatch):
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 100)
    monkeypatch.setattr("pydt.cli.writers.xlsx_writer._MAX_ROW_COUNT", 50)
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    Path("new.csv").write_text("x,note\n" + "1,a\n" * 49 + last_line + "\n")
    Path(output).write_text("old")
    result = invoke_cli("predict", "model", "new.csv", "--keep", "note", "-o", output)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert Path(output).read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"model", "new.csv", output}


@pytest.mark.parametrize("output", ["out.parquet", "out.xlsx"])
def test_write_error_prints_one_message(output):
    Path("new.csv").write_text("x\n1\n")
    Path(output).symlink_to("/dev/full")
    result = invoke_cli("predict", "model", "new.csv", "-o", output)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1), result.stderr
    assert output in result.stderr and "No space left on device" in result.stderr


@pytest.mark.parametrize("output", ["out.parquet", "out.xlsx"])
def test_evaluate_writes_the_same_table_as_in_csv(output):
    labels = pd.array([0, 1, 1, None] * 10, "Int64")
    pd.DataFrame({"x": np.arange(40) % 4, "y": labels}).to_parquet("rows.parquet")
    for path in (output, "out.csv"):
        get_stdout(invoke_cli("evaluate", "rows.parquet", "--folds", "2", "--predictions", path))
    expected = pd.read_csv("out.csv", dtype_backend="pyarrow")
    assert read_columns(output) == pa.table(expected).to_pydict()
    assert type(read_columns(output)["prediction"][0]) is int
