"""Predictions for tables that are read in batches or Dask partitions."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import pydt

from support.runners import invoke_cli


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"size": rng.integers(100, size=600), "sky": ["rain", "sun", None] * 200})
    return table.assign(kind=np.where((table["size"] > 40) & (table.sky != "sun"), "yes", "no"))


@pytest.fixture(scope="module")
def model(table):
    return pydt.learn(table)


@pytest.fixture(scope="module")
def parquet_directory(table, tmp_path_factory):
    parquet_directory = tmp_path_factory.mktemp("parts")
    dd.from_pandas(table, npartitions=12).to_parquet(parquet_directory)
    return parquet_directory


def test_dask_prediction_is_lazy_and_keeps_the_index(model, table):
    frame = dd.from_pandas(table, npartitions=5)
    filtered = frame.map_partitions(lambda part: part[part.index >= 300])  # some are empty
    expected = pd.Series(model.predict(table), dtype=object, name="prediction")[300:]
    assert model.predict(filtered).compute().to_dict() == expected.to_dict()
    model.predict(frame.map_partitions(lambda _: 1 / 0, meta=table))
    with pytest.raises(pydt.DataError, match="no column 'size'"):
        model.predict(frame[["sky"]])


def test_dask_predictions_can_be_written_as_parquet(model, table, tmp_path):
    frame = dd.from_pandas(table, npartitions=3)
    frame.assign(prediction=model.predict(frame)).to_parquet(tmp_path)
    assert pd.read_parquet(tmp_path).prediction.tolist() == model.predict(table).tolist()


def test_predict_streams_output_before_the_end_of_the_input(model, tmp_path, monkeypatch):
    monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
    monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 1000)
    monkeypatch.chdir(tmp_path)
    model.save("model.pl")
    Path("rows.csv").write_text("size,sky\n" + "90,rain\n" * 500 + "big,rain\n")
    Path("predictions.csv").write_text("unchanged")
    piped = invoke_cli("predict", "model.pl", "rows.csv")
    assert (piped.exit_code, piped.stdout.count("yes") > 300) == (2, True)
    assert "row 501, column 'size'" in piped.stderr
    invoke_cli("predict", "model.pl", "rows.csv", "-o", "predictions.csv")
    assert Path("predictions.csv").read_text() == "unchanged"


def test_parquet_files_in_a_directory_may_differ_in_type(model, table, tmp_path):
    parts = [table[:300], table[300:].assign(size=lambda part: part["size"].mask(part.index > 590))]
    for number, part in enumerate(parts):
        part.to_parquet(tmp_path / f"{number}.parquet", index=False)
    assert model.predict(tmp_path).tolist() == model.predict(pd.concat(parts)).tolist()
    assert pydt.learn(tmp_path) == pydt.learn(pd.concat(parts))


def test_learn_accepts_a_dask_frame(model, table):
    assert pydt.learn(dd.from_pandas(table, npartitions=3)) == model


def test_parquet_directory_is_predicted_in_batches(
    model, table, parquet_directory, tmp_path, monkeypatch
):
    monkeypatch.setattr("pydt.data.readers.files.BATCH_ROWS", 70)
    expected = model.predict(table).tolist()
    assert model.predict(parquet_directory).tolist() == expected
    np.testing.assert_allclose(model.predict_proba(parquet_directory), model.predict_proba(table))
    model.save(tmp_path / "model.pl")
    result = invoke_cli("predict", tmp_path / "model.pl", parquet_directory)
    assert result.stdout.split() == ["prediction", *expected]
