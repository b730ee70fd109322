"""Prediction, forests, cross-validation and tuning on a Dask cluster of two worker processes."""

import os
import pickle

import dask
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream

import pydt

from support.generators import make_mixed_table

FOREST_OPTIONS = {"algorithm": "forest", "trees": 6}
# By default, each process wakes every 10 to 20 ms to sample its stack and time its event loop.
MONITORING_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        dask.config.set(MONITORING_SETTINGS),
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
    ):
        yield cluster


def test_workers_predict_as_one_process_does(cluster, tmp_path):
    table = make_mixed_table(0)
    model = pydt.learn(table)
    dd.from_pandas(table, npartitions=12).to_parquet(tmp_path)
    with Client(cluster), get_task_stream() as tasks:
        frame = dd.read_parquet(tmp_path)
        labelled = frame.assign(prediction=model.predict(frame)).compute()
        probabilities = model.predict_proba(frame).compute()
    assert labelled.prediction.tolist() == model.predict(table).tolist()
    assert tuple(probabilities) == model.classes
    np.testing.assert_allclose(probabilities, model.predict_proba(table))
    assert len({task["worker"] for task in tasks.data}) == 2


def test_workers_learn_without_the_client_holding_the_table(cluster, monkeypatch):
    client_pid, row_count, received_sizes = os.getpid(), 50_000, []

    def create_partition(label):
        assert os.getpid() != client_pid
        x = np.random.default_rng(label).normal(4 * label, size=row_count)
        return pd.DataFrame({"x": x, "label": label})

    def record_size(self, *arguments, gather=Client.gather, **options):
        results = gather(self, *arguments, **options)
        received_sizes.append(len(pickle.dumps(results)))
        return results

    monkeypatch.setattr(Client, "gather", record_size)
    frame = dd.from_map(create_partition, range(3), meta={"x": float, "label": int})
    with Client(cluster), get_task_stream() as tasks:
        model = pydt.learn(frame, **FOREST_OPTIONS, max_depth=2)
    assert 0 < sum(received_sizes) < row_count  # a partition has 16 bytes for each row
    assert len([task for task in tasks.data if str(task["key"]).startswith("grow_trees")]) == 2
    assert model.predict({"x": [0, 4, 8]}).tolist() == [0, 1, 2]
    assert model.oob_score == pytest.approx(0.97, abs=0.01)  # the Bayes accuracy


def test_parquet_directory_on_a_cluster_gives_the_model_of_its_frame(cluster, tmp_path):
    frame = dd.from_pandas(make_mixed_table(0), npartitions=3)
    frame.to_parquet(tmp_path)
    expected = pydt.learn(frame, **FOREST_OPTIONS)
    with Client(cluster):
        assert pydt.learn(tmp_path, **FOREST_OPTIONS) == expected
        with pytest.raises(pydt.DataError, match=r"partition \d .* 'colour'"):
            pydt.learn(tmp_path, weight="colour", **FOREST_OPTIONS)
    assert "Partitions: 3" in str(expected)
    assert "Partitions" not in str(pydt.learn(tmp_path, **FOREST_OPTIONS))


def test_fits_on_two_workers_match_single_process(cluster):
    table = make_mixed_table(5)
    with Client(cluster), joblib.parallel_config(backend="dask"):
        with get_task_stream() as fold_tasks:
            result = pydt.evaluate(table, seed=3, min_leaf=3)
        with get_task_stream() as tuning_tasks:
            model = pydt.learn(table, auto=True)
        with pytest.raises(pydt.OptionError, match="min_leaf must be"):
            pydt.evaluate(table, min_leaf=0)
    assert fold_tasks.data and tuning_tasks.data
    assert len({task["worker"] for task in fold_tasks.data + tuning_tasks.data}) == 2
    expected = pydt.evaluate(table, seed=3, min_leaf=3)
    assert result.to_json() == expected.to_json()
    assert result.predictions.tolist() == expected.predictions.tolist()
    assert model == pydt.learn(table, auto=True)
