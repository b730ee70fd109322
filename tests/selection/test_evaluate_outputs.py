"""The files that `pydt evaluate` writes."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import pydt

from support.runners import get_stdout, invoke_cli

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_predictions_file_has_a_line_for_each_input_row(binary_table):
    table = binary_table.assign(kind=binary_table.kind.mask(binary_table.index % 50 == 7))
    table.to_csv("rows.csv", index=False)
    get_stdout(invoke_cli("evaluate", "rows.csv", "--time", "month", "--predictions", "out.csv"))
    written, expected = pd.read_csv("out.csv"), pydt.evaluate("rows.csv", time="month")
    assert list(written) == ["row", "fold", "actual", "prediction", "p_bad", "p_good"]
    assert written.row.tolist() == list(range(1, 301))
    assert written.actual.fillna("").tolist() == table.kind.fillna("").tolist()
    assert written.fold.fillna(0).tolist() == expected.folds.tolist()
    assert written.prediction.fillna("").tolist() == [label or "" for label in expected.predictions]
    assert np.allclose(written[["p_bad", "p_good"]], expected.probabilities, equal_nan=True)
    assert written.p_bad.isna().sum() == expected.training_only_rows + 6


def test_predictions_of_saved_model_are_those_of_predict(binary_table):
    binary_table.replace({"bad": "=SUM(A1)", "good": 'a,"b"'}).to_csv("rows.csv", index=False)
    invoke_cli("learn", "rows.csv", "-o", "model.pl")
    result = invoke_cli("evaluate", "rows.csv", "--model", "model.pl", "--predictions", "-")
    expected = get_stdout(invoke_cli("predict", "model.pl", "rows.csv", "--proba"))
    written = pd.read_csv(io.StringIO(get_stdout(result)))
    assert written.drop(columns=["row", "actual"]).equals(pd.read_csv(io.StringIO(expected)))
    assert set(written.actual) == {"'=SUM(A1)", 'a,"b"'}
    assert "Confusion matrix" in result.stderr and "with an apostrophe" in result.stderr


def test_predictions_file_has_exactly_the_probabilities_of_the_metrics(binary_table):
    binary_table.to_csv("rows.csv", index=False)
    get_stdout(invoke_cli("evaluate", "rows.csv", "--smoothing", "0", "--predictions", "out.csv"))
    written = pd.read_csv("out.csv")
    result = pydt.evaluate("rows.csv", smoothing=0)
    assert written[["p_bad", "p_good"]].to_numpy().tolist() == result.probabilities.tolist()
    expected_auc = roc_auc_score(written.actual == "bad", written.p_bad)
    assert result.auc == pytest.approx(expected_auc, abs=1e-14)


def test_probability_is_rounded_half_to_even_as_by_predict():
    table = {"x": [1, 1], "y": ["a", "b"]}
    model = pydt.learn(table, weight=[1, 8191], smoothing=0)
    assert model.predict_proba(table)[0, 0] == 0.0001220703125
    assert pydt.evaluate(table, model=model).probabilities[0, 0] == 0.000122070312


@pytest.mark.parametrize(
    "command", ["evaluate rows.csv --predictions", "predict model rows.csv -o"]
)
@pytest.mark.parametrize("name", ["predictions.xls", "out.FEATHER", "out.csv.gz", "out.tsv"])
def test_name_of_another_format_is_rejected_before_reading(command, name):
    result = invoke_cli(*command.split(), name)
    assert result.exit_code and "ends in .csv, .parquet or .xlsx" in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["out", "out.txt", "out.v2"])
def test_name_of_no_other_format_is_accepted(binary_table, name):
    binary_table.to_csv("rows.csv", index=False)
    get_stdout(invoke_cli("evaluate", "rows.csv", "--folds", "2", "--predictions", name))
    assert len(pd.read_csv(name)) == 300


def test_plot_is_svg(binary_table):
    binary_table.to_csv("rows.csv", index=False)
    get_stdout(invoke_cli("evaluate", "rows.csv", "--folds", "2", "--plot", "charts.svg"))
    assert {"ROC", "Calibration"} <= set(ElementTree.parse("charts.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--predictions rows.csv", "is also an input"),
        ("--predictions out.csv -o out.csv", "are the same file"),
        ("--predictions absent/out.csv", "absent"),
        ("--plot charts.png", "must end in .svg"),
    ],
)
def test_invalid_output_path_is_rejected_before_reading(arguments, message):
    Path("rows.csv").write_text("not a table")
    result = invoke_cli("evaluate", "rows.csv", *arguments.split())
    assert result.exit_code and message in result.stderr
    assert [path.read_text() for path in Path().iterdir()] == ["not a table"]
