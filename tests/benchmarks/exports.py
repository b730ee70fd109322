"""Export time, the speed of exported SQL, and the agreement of exports with `predict`.

python tests/benchmarks/exports.py               about a minute
python tests/benchmarks/exports.py --every-row   runs each export on ten whole reference sets
python tests/benchmarks/exports.py --forest      exports a default forest, and runs it everywhere
"""

import os
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest import mock

import duckdb
import numpy as np
from harness import get_reference_path, measure_min_times, print_table, read_reference_frame
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
lazy from export import export_cases

import pydt

lazy from support import databases, export_runners


def measure_export_times(model):
    """Yield a table row for each format: the size and export time of `model`."""
    for export_format in ("prolog", "sql", "python", "json"):
        (seconds,) = measure_min_times(partial(model.export, export_format))
        size = f"{len(model.export(export_format)) / 1e6:.1f}"
        yield export_format, size, f"{seconds.wall:.2f}", f"{seconds.cpu:.2f}"


def measure_sql_prediction():
    """Yield the wall and CPU times of DuckDB and scikit-learn to predict a million rows."""
    features = read_reference_frame("adult").dropna()
    labels = features.pop("class")
    rows = features.sample(1_000_000, replace=True, random_state=1, ignore_index=True)
    # DuckDB evaluates a subquery once for equal rows, so duplicates would understate its time.
    rows["fnlwgt"] += np.random.default_rng(1).integers(0, 1000, len(rows))
    encoder = OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")
    pipeline = make_pipeline(
        make_column_transformer(encoder, remainder="passthrough"),
        DecisionTreeClassifier(random_state=0),
    ).fit(features, labels)
    model = pydt.learn(features, labels)
    query = f"SELECT prediction FROM ({model.export('sql')})"
    with duckdb.connect() as connection:
        connection.from_df(rows).create("data")

        def predict_in_duckdb():
            return connection.execute(query).fetchnumpy()["prediction"]

        assert (predict_in_duckdb() == model.predict(rows)).all()
        times = measure_min_times(predict_in_duckdb, partial(pipeline.predict, rows), repeats=2)
    for clock, duckdb_time, sklearn_time in zip(("wall", "CPU"), *times, strict=True):
        ratio = duckdb_time / sklearn_time
        yield clock, f"{duckdb_time:.2f}", f"{sklearn_time:.2f}", f"{ratio:.2f}", "under 1"


@contextmanager
def open_runners():
    """Yield a dict from each runtime to the function that runs export cases in it."""
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        runners = {
            name: partial(getattr(export_runners, f"predict_in_{name}"), directory=directory)
            for name in ("swipl", "gprolog", "python")
        }
        for name in ("sqlite", "duckdb", "postgresql", "mariadb"):
            database = stack.enter_context(databases.open_database(name))
            runners[name] = partial(export_runners.predict_in_database, database=database)
        yield runners | {"json": export_runners.predict_in_json}


def measure_forest_prediction(case):
    """Yield a table row for each runtime: its times to load the export and predict the rows."""
    one_row_case = replace(case, rows=case.rows[:1])
    cached_export = cache(case.model.export)  # so that the times exclude the export itself
    options = {"prolog": {"name": "m0"}, "python": {}, "json": {}}
    for export_format, keywords in options.items():
        cached_export(export_format, **keywords)
    for dialect in ("sqlite", "duckdb", "postgresql", "mysql"):
        cached_export("sql", proba=case.proba, dialect=dialect)
    with (
        open_runners() as runners,
        mock.patch.object(pydt.Model, "export", staticmethod(cached_export)),
    ):
        for runtime, run_cases in runners.items():
            cells = []
            for timed_case in (one_row_case, case):
                wall_start, cpu_start = time.perf_counter(), sum(os.times()[:4])
                (predictions,) = run_cases([timed_case])
                wall, cpu = time.perf_counter() - wall_start, sum(os.times()[:4]) - cpu_start
                cells.append(f"{wall:.1f} ({cpu:.1f})")
            yield runtime, *cells, len(case.list_mismatches(predictions))


def count_disagreements():
    """Yield a table row for each runtime: the number of rows where it differs from `predict`."""
    cases = [
        export_cases.make_reference_case(get_reference_path(name), algorithm=algorithm)
        for name in export_cases.REFERENCE_SETS
        for algorithm in ("c45", "cart")
    ]
    row_count = sum(len(case.expected) for case in cases)
    with open_runners() as runners:
        for runtime, run_cases in runners.items():
            predictions = run_cases(cases)
            pairs = zip(cases, predictions, strict=True)
            mismatch_count = sum(len(case.list_mismatches(actual)) for case, actual in pairs)
            yield runtime, f"{row_count:,}", mismatch_count, 0


if __name__ == "__main__":
    warnings.simplefilter("ignore", pydt.DataWarning)
    warnings.simplefilter("ignore", pydt.AdviceWarning)
    if "--every-row" in sys.argv:
        header = ["Run in", "Rows, half with missing or unseen values", "Disagreements", "Target"]
        print_table(header, count_disagreements())
    elif "--forest" in sys.argv:
        case = export_cases.make_reference_case(get_reference_path("credit-g"), algorithm="forest")
        header = ["credit-g's forest as", "MB", "Seconds", "CPU seconds"]
        print_table(header, measure_export_times(case.model))
        header = ["Run in", "One row: seconds (CPU)", f"{len(case.rows):,} rows", "Disagreements"]
        print_table(header, measure_forest_prediction(case))
    else:
        for name in ("connect-4", "letter"):  # many leaves, and many classes
            header = [f"{name} as", "MB", "Seconds", "CPU seconds", "Target"]
            rows = measure_export_times(pydt.learn(get_reference_path(name)))
            print_table(header, [(*row, "under 1") for row in rows])
        header = ["A million adult rows", "DuckDB", "scikit-learn", "Ratio", "Target"]
        print_table(header, measure_sql_prediction())
