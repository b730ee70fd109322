"""Ranking and cost on the two-class reference sets, beside scikit-learn's tree on the same folds.

risk.py auc                 AUC of trees with at most 16 leaves
risk.py cost                cost per row, where misclassifying the rarer class costs 5
risk.py cost hmeq adult     only these data sets
"""

import argparse
import csv
from functools import partial
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd
from harness import get_reference_directory, print_table, read_reference_frame
from joblib import Memory
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import pydt

MAX_LEAVES = 16
RARE_CLASS_COST = 5
DEPTHS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, None]
# Each peer's criterion, and whether it splits categories natively rather than one-hot encoded.
PEERS = {"scikit-learn": ("gini", False), "scikit-learn, entropy and categories": ("entropy", True)}


def list_two_class_sets():
    """Return the names of the two-class sets of 50 rows or more, except monk, whose rows repeat."""
    with open(get_reference_directory() / "data" / "SOURCES.tsv") as stream:
        names = [
            record["name"]
            for record in csv.DictReader(stream, delimiter="\t")
            if int(record["rows"]) >= 50 and not record["name"].startswith("monk")
        ]
    two_class = [name for name in names if read_reference_frame(name).iloc[:, -1].nunique() == 2]
    return sorted([*two_class, "hmeq"])


def read_problem(name):
    """Return the features of the set `name`, whether each row is of the rarer class, and its fold.

    hmeq has no reference folds, so it gets ten seeded stratified ones.
    """
    directory = get_reference_directory()
    if name == "hmeq":
        features = pd.read_csv(directory / "hmeq.csv")
        labels = features.pop("BAD")
        folds = np.zeros(len(labels), int)
        splitter = StratifiedKFold(10, shuffle=True, random_state=1)
        for fold, (_, test_rows) in enumerate(splitter.split(features, labels)):
            folds[test_rows] = fold
    else:
        features = read_reference_frame(name)
        labels = features.pop(features.columns[-1])
        folds = np.loadtxt(directory / "folds" / f"{name}.txt", int)
    return features, (labels == labels.value_counts().idxmin()).to_numpy(), folds


def compute_mean_cost(is_rare, predictions):
    """Return the cost per row of the boolean `predictions` for the boolean labels `is_rare`."""
    return np.mean((predictions != is_rare) * np.where(is_rare, RARE_CLASS_COST, 1))


def fit_best_first_tree(features, is_rare, **options):
    return DecisionTreeClassifier(max_leaf_nodes=MAX_LEAVES, **options).fit(features, is_rare)


def fit_class_weighted_tree(features, is_rare, **options):
    """Return the tree with class weights whose depth has the lowest cost on three inner folds."""
    search = GridSearchCV(
        DecisionTreeClassifier(class_weight={False: 1, True: RARE_CLASS_COST}, **options),
        {"max_depth": DEPTHS},
        scoring=lambda tree, rows, labels: -compute_mean_cost(labels, tree.predict(rows)),
        cv=StratifiedKFold(3, shuffle=True, random_state=1),
    )
    return search.fit(features, is_rare).best_estimator_


def cross_validate_peer(name, metric, criterion, has_native_categories):
    """Return scikit-learn's (`metric` of the pooled held-out predictions, mean leaf count)."""
    features, is_rare, folds = read_problem(name)
    options = {"criterion": criterion, "random_state": 0}
    if has_native_categories:
        features = features.astype(dict.fromkeys(features.select_dtypes("str"), "category"))
        options["categorical_features"] = "from_dtype"
    else:
        features = pd.get_dummies(features).astype(np.float32)
    fit_tree = fit_best_first_tree if metric == "auc" else fit_class_weighted_tree
    probabilities, sizes = np.zeros(len(is_rare)), []
    for training_rows, test_rows in PredefinedSplit(folds).split():
        tree = fit_tree(features.iloc[training_rows], is_rare[training_rows], **options)
        probabilities[test_rows] = tree.predict_proba(features.iloc[test_rows])[:, 1]
        sizes.append(tree.get_n_leaves())
    if metric == "auc":
        return roc_auc_score(is_rare, probabilities), fmean(sizes)
    return compute_mean_cost(is_rare, probabilities > 0.5), fmean(sizes)


def cross_validate_pydt(name, metric, options):
    """Return pydt's (`metric` of the pooled held-out predictions, mean leaf count)."""
    features, is_rare, folds = read_problem(name)
    evaluation = pydt.evaluate(features, is_rare, folds=folds, **options)
    return getattr(evaluation, metric), evaluation.size


def report_scores(metric, names, cache_directory, jobs):
    """Print each learner's `metric` and size on each of the sets `names`, and their means."""
    cost = {True: RARE_CLASS_COST}
    configurations = {
        "auc": {"pydt --auto": {"auto": True, "metric": "auc", "max_leaves": MAX_LEAVES}},
        "cost": {"pydt --auto": {"auto": True, "cost": cost}, "pydt": {"cost": cost}},
    }[metric]
    cached_peer = Memory(cache_directory, verbose=0).cache(cross_validate_peer)
    learners = {
        title: partial(cross_validate_pydt, options=options | {"jobs": jobs})
        for title, options in configurations.items()
    } | {
        title: partial(cached_peer, criterion=criterion, has_native_categories=is_native)
        for title, (criterion, is_native) in PEERS.items()
    }

    def format_row(title, results):
        return title, *(f"{score:.3f} ({size:.1f})" for score, size in results)

    def iter_rows():
        rows = []
        for name in names:
            rows.append([cross_validate(name, metric) for cross_validate in learners.values()])
            yield format_row(name, rows[-1])
        columns = (zip(*column, strict=True) for column in zip(*rows, strict=True))
        means = [(fmean(scores), geometric_mean(sizes)) for scores, sizes in columns]
        yield format_row(f"mean of {len(names)}", means)

    print_table([f"{metric} (leaves)", *learners], iter_rows())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("metric", choices=["auc", "cost"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--cache", help="a directory in which to keep scikit-learn's results")
    parser.add_argument("--jobs", type=int, help="the number of threads for pydt")
    arguments = parser.parse_args()
    names = arguments.names or list_two_class_sets()
    report_scores(arguments.metric, names, arguments.cache, arguments.jobs)
