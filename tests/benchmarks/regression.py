"""Regression with default settings, beside the peers that are recorded with the reference data.

regression.py                                   the tree, linear leaves and boosting; minutes
regression.py tree --sets ozone,abalone --options min_leaf=10
regression.py --speed 10000 100000              a tree's time, by row count

R2 is that of the pooled out-of-fold predictions, and leaves are the mean over the folds.
"""

import argparse
import csv
import time
import warnings
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd
from accuracy import parse_options
from harness import get_reference_directory, print_table
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

import pydt

MODELS = {
    "tree": ({}, "sk_tree_pruned"),
    "linear_leaves": ({"linear_leaves": True}, "m5p"),
    "boosting": ({"algorithm": "boosting"}, "lightgbm"),
    "forest": ({"algorithm": "forest"}, "sk_forest"),
}
"""The options of each model, and its peer."""
DEFAULT_MODELS = ["tree", "linear_leaves", "boosting"]
TEST_ROW_COUNT = 10_000
SPEED_MIN_LEAF = 20


def read_records(file_name):
    with open(get_reference_directory() / "regression" / file_name) as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def cross_validate(name, target, options):
    """Return the pooled out-of-fold R2 and the mean leaf count on the set's own folds."""
    directory = get_reference_directory() / "regression"
    frame = pd.read_csv(directory / f"{name}.csv", na_values=["", "?"], keep_default_na=False)
    folds = np.loadtxt(directory / f"{name}.folds", int)
    predictions, sizes = np.empty(len(frame)), []
    for fold in np.unique(folds):
        model = pydt.learn(frame[folds != fold], target=target, task="regression", **options)
        predictions[folds == fold] = model.predict(frame[folds == fold])
        sizes.append(model.size)
    return r2_score(frame[target], predictions), fmean(sizes)


def iter_score_rows(model_name, names, options):
    """Yield a table row for each data set as it finishes, and then the means."""
    model_options, peer = MODELS[model_name]
    targets = {record["name"]: record["target"] for record in read_records("SOURCES.tsv")}
    peer_scores = {
        record["set"]: (float(record["score"]), float(record["size"]))
        for record in read_records("PEERS.tsv")
        if record["learner"] == peer
    }
    records = []
    for name in names or targets:
        start = time.process_time()
        scores = cross_validate(name, targets[name], {"jobs": 1, **model_options, **options})
        records.append((*scores, time.process_time() - start, *peer_scores[name]))
        yield name, *format_scores(records[-1])
    means = (fmean, geometric_mean, fmean, fmean, geometric_mean)
    columns = zip(means, zip(*records, strict=True), strict=True)
    yield f"Mean of {len(records)}", *format_scores([mean(column) for mean, column in columns])


def format_scores(record):
    formats = (".4f", ",.1f", ".1f", ".4f", ",.1f")
    return [format(value, spec) for value, spec in zip(record, formats, strict=True)]


def iter_speed_rows(row_counts, options):
    """Yield the time, size and test R2 of each tree on Friedman's first problem, of 20 columns."""
    learners = {
        "scikit-learn, 20 rows a leaf": DecisionTreeRegressor(min_samples_leaf=SPEED_MIN_LEAF).fit,
        "pydt, 20 rows a leaf": lambda features, targets: pydt.learn(
            features, targets, prune=False, min_leaf=SPEED_MIN_LEAF, **options
        ),
        "pydt, default": lambda features, targets: pydt.learn(features, targets, **options),
    }
    for row_count in row_counts:
        features, targets = make_friedman1(row_count + TEST_ROW_COUNT, 20, noise=1, random_state=0)
        for name, fit in learners.items():
            fit(features[:100], targets[:100])  # loads the code
            start, cpu_start = time.perf_counter(), time.process_time()
            model = fit(features[:row_count], targets[:row_count])
            times = (time.perf_counter() - start, time.process_time() - cpu_start)
            size = model.size if isinstance(model, pydt.Model) else model.get_n_leaves()
            score = r2_score(targets[row_count:], model.predict(features[row_count:]))
            yield f"{row_count:,}", name, *(f"{t:.2f}" for t in times), f"{size:,}", f"{score:.4f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("models", nargs="*", choices=list(MODELS))
    parser.add_argument("--sets", type=lambda text: text.split(","))
    parser.add_argument("--options", type=parse_options, default={})
    parser.add_argument("--speed", type=int, nargs="+", metavar="ROW_COUNT")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.speed:
        header = ["Rows", "Learner", "Seconds", "CPU seconds", "Leaves", "Test R2"]
        print_table(header, iter_speed_rows(arguments.speed, arguments.options))
    else:
        for model_name in arguments.models or DEFAULT_MODELS:
            header = [model_name, "R2", "Leaves", "CPU seconds"]
            header += [f"{MODELS[model_name][1]}: R2", "Leaves"]
            print_table(header, iter_score_rows(model_name, arguments.sets, arguments.options))
