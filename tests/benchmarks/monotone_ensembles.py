"""Ensembles under monotone statements, beside pydt without them and scikit-learn with them.

monotone_ensembles.py boosting forest        on the reference folds; an hour
monotone_ensembles.py boosting --sets diabetes,car --folds 3 --options max_depth=1
monotone_ensembles.py boosting --speed adult      CPU seconds of `learn`, with and without a policy

Each figure is a mean over the folds. scikit-learn supports monotonic_cst only for two classes.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from accuracy import parse_options
from harness import measure_min_times, print_table
from monotone_sets import MONOTONE_SETS
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

import pydt

LEARNERS = ("policy", "no policy", "scikit-learn")


def predict_with_pydt(dataset, options, table, is_test):
    """Return the labels and probabilities of the rows `is_test`, from a model of the others."""
    features, labels = table
    model = pydt.learn(features[~is_test], labels[~is_test], **options)
    columns = [model.classes.index(label) for label in dataset.classes]
    probabilities = np.asarray(model.predict_proba(features[is_test]))[:, columns]
    return np.asarray(model.predict(features[is_test])), probabilities


def predict_with_peer(dataset, options, table, is_test):
    """As `predict_with_pydt`. Only boosting has native categories; the forest's are one-hot."""
    features, labels = table
    ordinal = features.select_dtypes("category")
    features = features.assign(
        **{name: column.cat.codes.where(column.notna()) for name, column in ordinal.items()}
    )
    if options["algorithm"] == "boosting":
        features = features.astype(
            dict.fromkeys(features.select_dtypes(exclude="number"), "category")
        )
        model = HistGradientBoostingClassifier(max_depth=options.get("max_depth"), random_state=0)
    else:
        features = pd.get_dummies(features)
        features = features.fillna(features[~is_test].median()).fillna(0)
        model = RandomForestClassifier(options.get("trees", 100), random_state=0)
    features = features.loc[:, features[~is_test].notna().any()]
    model.set_params(monotonic_cst=[dataset.get_sign(name) for name in features])
    model.fit(features[~is_test], labels[~is_test].map(dataset.classes.index))
    predicted = np.array(dataset.classes)[model.predict(features[is_test])]
    return predicted, model.predict_proba(features[is_test])


def cross_validate(dataset, learner, options, fold_count):
    """Return the AUC and the accuracy in percent of `learner`."""
    if learner == "scikit-learn" and len(dataset.classes) > 2:
        return np.full(2, np.nan)
    features, labels, folds = dataset.read_table()
    predict = predict_with_peer if learner == "scikit-learn" else predict_with_pydt
    if learner == "policy":
        options = options | {"policy": dataset.format_policy()}
    scores = []
    for fold in np.unique(folds)[:fold_count]:
        is_test = folds == fold
        predicted, probabilities = predict(dataset, options, (features, labels), is_test)
        auc = dataset.compute_auc(labels[is_test], probabilities)
        scores.append((auc, 100 * np.mean(predicted == labels[is_test])))
    return np.mean(scores, axis=0)


def iter_score_rows(names, learners, options, fold_count):
    """Yield a table row for each data set as it finishes, and then the two-class sets' means."""
    binary_records = []
    for name in names:
        dataset = MONOTONE_SETS[name]
        record = [cross_validate(dataset, learner, options, fold_count) for learner in learners]
        if len(dataset.classes) == 2:
            binary_records.append(record)
        yield name, *map(format_scores, record)
    if binary_records:
        yield "Mean, two classes", *map(format_scores, np.mean(binary_records, axis=0))


def format_scores(scores):
    return "unsupported" if np.isnan(scores).any() else "{:.4f} / {:.2f}".format(*scores)


def measure_speed(name, options):
    dataset = MONOTONE_SETS[name]
    features, labels, _ = dataset.read_table()
    plain, constrained = measure_min_times(
        lambda: pydt.learn(features, labels, **options),
        lambda: pydt.learn(features, labels, policy=dataset.format_policy(), **options),
        repeats=1,
    )
    return name, f"{plain.cpu:.1f}", f"{constrained.cpu:.1f}", f"{constrained.cpu / plain.cpu:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("algorithms", nargs="+", choices=["boosting", "forest"])
    parser.add_argument("--sets", type=lambda text: text.split(","), default=list(MONOTONE_SETS))
    parser.add_argument("--learners", type=lambda text: text.split(","), default=LEARNERS)
    parser.add_argument("--folds", type=int)
    parser.add_argument("--options", type=parse_options, default={})
    parser.add_argument("--speed", nargs="+", choices=list(MONOTONE_SETS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for algorithm in arguments.algorithms:
        options = {"algorithm": algorithm, "jobs": 1, **arguments.options}
        if arguments.speed:
            header = [algorithm, "CPU seconds", "With the policy", "Ratio"]
            print_table(header, (measure_speed(name, options) for name in arguments.speed))
        else:
            header = [f"{algorithm}: AUC / accuracy", *arguments.learners]
            rows = iter_score_rows(arguments.sets, arguments.learners, options, arguments.folds)
            print_table(header, rows)
