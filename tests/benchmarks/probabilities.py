"""Held-out log loss of the default tree, beside its frequencies and scikit-learn's tree.

probabilities.py                the manual's fourteen data sets
probabilities.py --rules NAME   rule lists, on these data sets
"""

import argparse
import warnings
from statistics import fmean

import numpy as np
import pandas as pd
from harness import get_reference_directory, print_table, read_reference_frame
from sklearn.model_selection import PredefinedSplit
from sklearn.tree import DecisionTreeClassifier

from pydt.sklearn import TreeClassifier

DATA_SETS = [
    *("adult", "bank-marketing", "breast-w", "car", "colic", "credit-a", "credit-g"),
    *("diabetes", "heart-c", "segment", "sick", "soybean", "tic-tac-toe", "vehicle"),
]
MIN_PROBABILITY = 1e-6  # without a floor, one probability of 0 would decide a mean
PEER_MIN_LEAF = 20  # its default of 1 gives only probabilities of 0 and 1


def predict_held_out(estimator, features, labels, folds):
    """Return each row's held-out (label, probability of its true class)."""
    predictions, probabilities = np.empty(len(labels), object), np.zeros(len(labels))
    for training_rows, test_rows in PredefinedSplit(folds).split():
        estimator.fit(features.iloc[training_rows], labels[training_rows])
        predictions[test_rows] = estimator.predict(features.iloc[test_rows])
        is_true_class = labels[test_rows, None] == estimator.classes_
        outputs = estimator.predict_proba(features.iloc[test_rows])
        probabilities[test_rows] = (outputs * is_true_class).sum(axis=1)
    return predictions, probabilities


def measure_data_set(name, rules):
    """Return the three log losses, the complete rows, and how many of those smoothing relabels."""
    features = read_reference_frame(name)
    labels = features.pop(features.columns[-1]).to_numpy(object)
    folds = np.loadtxt(get_reference_directory() / "folds" / f"{name}.txt", int)
    peer = DecisionTreeClassifier(min_samples_leaf=PEER_MIN_LEAF, random_state=0)
    results = [
        predict_held_out(TreeClassifier(rules=rules), features, labels, folds),
        predict_held_out(TreeClassifier(rules=rules, smoothing=0), features, labels, folds),
        predict_held_out(peer, pd.get_dummies(features).astype(np.float32), labels, folds),
    ]
    losses = [-np.log(np.maximum(result[1], MIN_PROBABILITY)).mean() for result in results]
    is_complete = features.notna().all(axis=1).to_numpy(copy=True)
    for training_rows, test_rows in PredefinedSplit(folds).split():
        for _, column in features.select_dtypes("str").items():  # an unseen value is missing
            is_complete[test_rows] &= column.iloc[test_rows].isin(column.iloc[training_rows])
    return *losses, is_complete.sum(), (results[0][0] != results[1][0])[is_complete].sum()


def iter_rows(names, rules):
    def format_row(title, *values):
        return title, *(f"{loss:.3f}" for loss in values[:3]), *(f"{n:,}" for n in values[3:])

    results = []
    for name in names:
        results.append(measure_data_set(name, rules))
        yield format_row(name, *results[-1])
    columns = list(zip(*results, strict=True))
    yield format_row("mean or total", *map(fmean, columns[:3]), *map(sum, columns[3:]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=DATA_SETS)
    parser.add_argument("--rules", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    header = ["Set", "pydt", "--smoothing 0", "scikit-learn", "Complete rows", "Labels changed"]
    print_table(header, iter_rows(arguments.names, arguments.rules))
