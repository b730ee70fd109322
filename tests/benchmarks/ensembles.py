"""The forest and boosting with default settings, beside scikit-learn's forest and LightGBM.

ensembles.py                                 both, on the reference sets and folds; an hour
ensembles.py forest --sets iris,car --folds 3 --options trees=20,jobs=1
ensembles.py --speed 10000 100000            the forest's time and memory, by row count

The peers' scores are those recorded with the reference data, on all ten folds.
"""

import argparse
import csv
import time
import warnings
from statistics import fmean, geometric_mean

import numpy as np
from accuracy import parse_options, read_baseline_records
from harness import (
    call_in_subprocess,
    get_peak_megabytes,
    get_reference_directory,
    get_reference_path,
    print_table,
    read_reference_frame,
)
lazy from sklearn.datasets import make_classification
lazy from sklearn.ensemble import RandomForestClassifier

import pydt

PEERS = {"forest": "sk_forest", "boosting": "lightgbm"}
TEST_ROW_COUNT = 10_000


def read_peer_scores(learner):
    """Return the (accuracy in percent, log loss, leaves) of `learner` for each data set."""
    with open(get_reference_directory() / "ensembles.tsv") as stream:
        return {
            record["set"]: tuple(float(record[key]) for key in ("score", "log_loss", "size"))
            for record in csv.DictReader(stream, delimiter="\t")
            if record["learner"] == learner
        }


def cross_validate(name, fold_count, options):
    """Return the accuracy in percent, log loss and leaves on the first `fold_count` folds."""
    folds = np.loadtxt(get_reference_directory() / "folds" / f"{name}.txt", int)
    fold_names = np.unique(folds)
    if fold_count is None or fold_count >= len(fold_names):
        evaluation = pydt.evaluate(get_reference_path(name), folds=folds, **options)
        return 100 * evaluation.accuracy, evaluation.log_loss, evaluation.size
    frame, scores = read_reference_frame(name), []
    for fold in fold_names[:fold_count]:
        model = pydt.learn(frame[folds != fold], **options)
        evaluation = pydt.evaluate(frame[folds == fold], model=model)
        scores.append((100 * evaluation.accuracy, evaluation.log_loss, model.size))
    return tuple(np.mean(scores, axis=0))


def iter_score_rows(algorithm, names, fold_count, options):
    """Yield a table row for each data set as it finishes, and then the means."""
    peer_scores, records = read_peer_scores(PEERS[algorithm]), []
    for name in names:
        start = time.process_time()
        scores = cross_validate(name, fold_count, {"algorithm": algorithm, **options})
        records.append((*scores, time.process_time() - start, *peer_scores[name]))
        yield name, *format_scores(records[-1])
    means = (fmean, fmean, geometric_mean, fmean, fmean, fmean, geometric_mean)
    columns = zip(means, zip(*records, strict=True), strict=True)
    yield f"Mean of {len(names)}", *format_scores([mean(column) for mean, column in columns])


def format_scores(record):
    formats = (".2f", ".3f", ",.0f", ".1f", ".2f", ".3f", ",.0f")
    return [format(value, spec) for value, spec in zip(record, formats, strict=True)]


def measure_forest(learner, row_count, options):
    """Return the CPU seconds, peak megabytes, leaves and test accuracy of a one-thread fit."""
    features, labels = make_classification(
        row_count + TEST_ROW_COUNT, n_features=20, n_informative=10, random_state=0
    )
    start = time.process_time()
    if learner == "pydt":
        options = {"algorithm": "forest", "jobs": 1, **options}
        model = pydt.learn(features[:row_count], labels[:row_count], **options)
    else:
        model = RandomForestClassifier(options.get("trees", 100), random_state=0)
        model.fit(features[:row_count], labels[:row_count])
    seconds, megabytes = time.process_time() - start, get_peak_megabytes()
    size = model.size if learner == "pydt" else sum(tree.get_n_leaves() for tree in model)
    accuracy = 100 * np.mean(model.predict(features[row_count:]) == labels[row_count:])
    return f"{seconds:.1f}", f"{megabytes:,.0f}", f"{size:,}", f"{accuracy:.2f}"


def iter_speed_rows(row_counts, options):
    for row_count in row_counts:
        for learner in ("pydt", "scikit-learn"):
            results = call_in_subprocess(measure_forest, learner, row_count, options)
            yield f"{row_count:,}", learner, *results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("algorithms", nargs="*", choices=list(PEERS))
    parser.add_argument("--sets", type=lambda text: text.split(","))
    parser.add_argument("--folds", type=int)
    parser.add_argument("--options", type=parse_options, default={})
    parser.add_argument("--speed", type=int, nargs="+", metavar="ROW_COUNT")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.speed:
        header = ["Rows", "Learner", "CPU seconds", "Peak MB", "Leaves", "Accuracy"]
        print_table(header, iter_speed_rows(arguments.speed, arguments.options))
    else:
        names = arguments.sets or [record["name"] for record in read_baseline_records()]
        for algorithm in arguments.algorithms or PEERS:
            header = [algorithm, "Accuracy", "Log loss", "Leaves", "CPU seconds"]
            header += [f"{PEERS[algorithm]}: accuracy", "Log loss", "Leaves"]
            rows = iter_score_rows(algorithm, names, arguments.folds, arguments.options)
            print_table(header, rows)
