"""Speed compared with J48 and scikit-learn: `python tests/benchmarks/speed.py [PART...]`.

The parts are sets, rows, shapes, predict, start and engines; with none named, all run, which takes
about ten minutes. `sets` needs Debian's weka and a JDK; `engines` needs `swipl` 9.2 in SWIPL_92.
"""

import json
import os
import sys
import warnings
from functools import partial
from statistics import geometric_mean

import numpy as np
import pandas as pd
from harness import (
    call_in_subprocess,
    get_peak_megabytes,
    get_reference_directory,
    get_reference_path,
    measure_min_times,
    print_table,
    read_reference_frame,
)
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import pydt

from support.paths import PENGUINS
lazy from support.runners import get_stdout, run_cli, run_process, run_python

LARGE_SETS = ["adult", "bank-marketing", "connect-4", "letter", "magic", "poker", "shuttle"]

warnings.simplefilter("ignore", pydt.DataWarning)


def make_sklearn_tree(**options):
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, **options)


def make_one_hot_pipeline():
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, dtype=np.float32)
    text_columns = make_column_selector(dtype_exclude="number")
    transformer = make_column_transformer((encoder, text_columns), remainder="passthrough")
    return make_pipeline(transformer, make_sklearn_tree())


def make_sklearn_jobs(frame, weights=None):
    """Return a callable for each encoding with which scikit-learn can fit a tree to `frame`."""
    features, labels = frame.iloc[:, :-1], frame.iloc[:, -1]
    text_columns = features.select_dtypes(exclude="number").columns
    if text_columns.empty:
        return [lambda: make_sklearn_tree().fit(features, labels, weights)]

    def fit_categorical():
        categories = features.astype(dict.fromkeys(text_columns, "category"))
        make_sklearn_tree(categorical_features="from_dtype").fit(categories, labels, weights)

    def fit_one_hot():
        make_one_hot_pipeline().fit(features, labels, decisiontreeclassifier__sample_weight=weights)

    supports_categorical = labels.nunique() == 2 and features[text_columns].nunique().max() <= 255
    return [fit_one_hot, fit_categorical] if supports_categorical else [fit_one_hot]


def measure_learning_times(frame, weights=None, repeats=5):
    """Return the wall times to learn from `frame`: pydt's, and scikit-learn's fastest job's."""
    jobs = [lambda: pydt.learn(frame, weight=weights), *make_sklearn_jobs(frame, weights)]
    pydt_time, *sklearn_times = measure_min_times(*jobs, repeats=repeats)
    return pydt_time.wall, min(sklearn_times).wall


def format_comparison(pydt_time, sklearn_time):
    """Return three table cells: both times in seconds, and the speedup of pydt."""
    return f"{pydt_time:.2f}", f"{sklearn_time:.2f}", f"{sklearn_time / pydt_time:.2f}"


def measure_learning_peak(make_frame, *arguments):
    """Learn from `make_frame(*arguments)`, and return the peak memory in megabytes."""
    pydt.learn(make_frame(*arguments))
    return get_peak_megabytes()


def measure_j48_time(name):
    """Return J48's minimum time in seconds, over five runs, on the data set `name`."""
    tool = get_reference_directory() / "tools" / "J48Dump.java"
    java = "java", "-cp", "/usr/share/java/weka.jar", tool
    result = run_process(*java, "--time", "5", get_reference_path(name), timeout=None)
    return json.loads(get_stdout(result))["best_seconds"]


def report_reference_sets():
    def iter_rows():
        ratios = []
        for name in LARGE_SETS:
            frame = read_reference_frame(name)
            pydt_time, sklearn_time = measure_learning_times(frame)
            j48_time = measure_j48_time(name)
            ratios.append((j48_time / pydt_time, sklearn_time / pydt_time))
            peak = call_in_subprocess(measure_learning_peak, read_reference_frame, name)
            times = [f"{seconds:.3f}" for seconds in (pydt_time, j48_time, sklearn_time)]
            yield name, f"{len(frame):,}", *times, *map("{:.2f}".format, ratios[-1]), f"{peak:.0f}"
        means = [f"**{geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)]
        yield "geometric mean", "", "", "", "", *means, ""

    time_headers = ["pydt s", "J48 s", "scikit-learn s"]
    header = ["Set", "Rows", *time_headers, "Times J48", "Times scikit-learn", "Peak MB"]
    print_table(header, iter_rows())


def make_numeric_frame(row_count, column_count=20, **options):
    """Return `make_classification` data as a DataFrame whose last column is the target."""
    options = {"n_informative": 8, "flip_y": 0.05, "random_state": 0} | options
    features, labels = make_classification(row_count, column_count, **options)
    return pd.DataFrame(features).add_prefix("x").assign(label=labels)


def report_row_counts():
    def measure_row(row_count, repeats):
        times = measure_learning_times(make_numeric_frame(row_count), repeats=repeats)
        peak = call_in_subprocess(measure_learning_peak, make_numeric_frame, row_count)
        return f"{row_count:,}", *format_comparison(*times), f"{peak:.0f}"

    header = ["Rows of 20 numbers", "pydt s", "scikit-learn s", "Times scikit-learn", "Peak MB"]
    cases = [(10_000, 5), (100_000, 3), (1_000_000, 1)]
    print_table(header, (measure_row(*case) for case in cases))


def iter_shape_cases():
    """Yield (title, frame, weights) for each table shape that is expensive to learn from."""
    rng = np.random.default_rng(0)
    base_frame = make_numeric_frame(20_000)
    yield "2,000 rows, 1,000 columns", make_numeric_frame(2000, 1000), None
    yield (
        "20,000 rows, 50 classes",
        make_numeric_frame(20_000, n_classes=50, n_informative=10),
        None,
    )
    text_features = {
        f"x{n}": pd.qcut(base_frame[f"x{n}"], 500, labels=False).map("v{}".format) for n in (0, 1)
    }
    yield "20,000 rows, two columns of 500 words", base_frame.assign(**text_features), None
    incomplete_frame = (
        base_frame.iloc[:, :-1].mask(rng.random((20_000, 20)) < 0.2).assign(label=base_frame.label)
    )
    yield "20,000 rows, a fifth of the cells missing", incomplete_frame, None
    yield "20,000 rows, weights that all differ", base_frame, rng.uniform(0.5, 2, 20_000)
    indices = np.arange(20_000)
    yield "20,000 rows, 500 levels deep", pd.DataFrame({"x": indices, "y": indices // 40 % 2}), None


def report_shapes():
    rows = (
        (title, *format_comparison(*measure_learning_times(frame, weights, repeats=2)))
        for title, frame, weights in iter_shape_cases()
    )
    print_table(["Shape", "pydt s", "scikit-learn s", "Times scikit-learn"], rows)


def report_prediction():
    adult = read_reference_frame("adult")
    features = adult.iloc[:, :-1]
    model, pipeline = pydt.learn(adult), make_one_hot_pipeline().fit(features, adult.iloc[:, -1])
    large_frame = features.sample(1_000_000, replace=True, random_state=0, ignore_index=True)
    one_row_frame = features.head(1)

    def measure_row(title, pydt_input, sklearn_input, repeats):
        jobs = partial(model.predict, pydt_input), partial(pipeline.predict, sklearn_input)
        pydt_ms, sklearn_ms = (
            time.wall * 1000 for time in measure_min_times(*jobs, repeats=repeats)
        )
        return title, f"{pydt_ms:.4g}", f"{sklearn_ms:.4g}", f"{sklearn_ms / pydt_ms:.1f}"

    rows = [
        measure_row("A million rows", large_frame, large_frame, 3),
        measure_row("One row, as a dict", features.iloc[0].to_dict(), one_row_frame, 200),
        measure_row("One row, as a frame", one_row_frame, one_row_frame, 200),
    ]
    print_table(["Predict adult", "pydt ms", "One-hot pipeline ms", "Times the pipeline"], rows)


SKLEARN_SCRIPT = """
import sys, pandas
from sklearn.tree import DecisionTreeClassifier, export_text
table = pandas.read_csv(sys.argv[1])
features = pandas.get_dummies(table.drop(columns="species"))
tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2).fit(features, table.species)
print(export_text(tree, feature_names=list(features)))
"""


def report_startup():
    pydt_time, sklearn_time = measure_min_times(
        lambda: get_stdout(run_cli("learn", PENGUINS, "--target", "species")),
        lambda: get_stdout(run_python(SKLEARN_SCRIPT, PENGUINS)),
        repeats=7,
    )
    row = "Penguins", *format_comparison(pydt_time.wall, sklearn_time.wall)
    print_table(["A whole process", "pydt s", "scikit-learn s", "Times scikit-learn"], [row])


def measure_engine_times():
    """Return the wall time to learn each large data set with the `swipl` on PATH."""
    frames = [*map(read_reference_frame, LARGE_SETS), make_numeric_frame(400_000)]
    return [measure_min_times(lambda frame=frame: pydt.learn(frame))[0].wall for frame in frames]


def report_engines():
    if "SWIPL_92" not in os.environ:
        return
    old_times, path = call_in_subprocess(measure_engine_times), os.environ["PATH"]
    os.environ["PATH"] = os.path.dirname(os.environ["SWIPL_92"]) + os.pathsep + path
    new_times = call_in_subprocess(measure_engine_times)
    os.environ["PATH"] = path
    results = zip([*LARGE_SETS, "400,000 rows of 20 numbers"], old_times, new_times, strict=True)
    print_table(
        ["Set", "SWI-Prolog 9.0 s", "9.2 s", "9.2 over 9.0"],
        [(name, f"{old:.3f}", f"{new:.3f}", f"{new / old:.2f}") for name, old, new in results],
    )


REPORTS = {
    "sets": report_reference_sets,
    "rows": report_row_counts,
    "shapes": report_shapes,
    "predict": report_prediction,
    "start": report_startup,
    "engines": report_engines,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or REPORTS:
        REPORTS[name]()
