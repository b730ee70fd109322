"""What a policy costs a single tree or a rule list, on ten reference sets and their given folds.

policies.py [accuracy] [auc] [cart] [guards] [rules] [time]     by default, all; `auc` takes minutes
"""

import random
import sys
import warnings
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd
from harness import measure_min_times, print_table
from monotone_sets import MONOTONE_SETS
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import pydt

SKLEARN_LEAF_SIZES = [1, 2, 5, 10, 20, 50, 100]
GUARD_POLICY_COUNT = 5
MAX_TUNED_ROW_COUNT = 3000


def list_binary_sets():
    return {name: data for name, data in MONOTONE_SETS.items() if len(data.classes) == 2}


def evaluate_pydt(features, labels, folds, **options):
    return pydt.evaluate(features.assign(label=labels), folds=folds, jobs=1, **options)


def predict_sklearn(data, features, labels, folds, scoring):
    """Return the held-out class probabilities of scikit-learn's tree with `monotonic_cst`.

    It gets ordinal codes, one-hot categories and imputed medians, and an inner 3-fold search
    selects `min_samples_leaf` by `scoring`.
    """
    ordinal = features.select_dtypes("category")
    encoded = pd.get_dummies(features.assign(**{name: ordinal[name].cat.codes for name in ordinal}))
    tree = DecisionTreeClassifier(monotonic_cst=list(map(data.get_sign, encoded)), random_state=0)
    search = GridSearchCV(tree, {"min_samples_leaf": SKLEARN_LEAF_SIZES}, scoring=scoring, cv=3)
    ranks, probabilities = labels.map(data.classes.index), np.zeros((len(labels), 2))
    for fold in np.unique(folds):
        is_held_out = folds == fold
        imputed = encoded.fillna(encoded[~is_held_out].median()).fillna(0)
        training = imputed[~is_held_out].sample(frac=1, random_state=0)
        search.fit(training, ranks[training.index])
        probabilities[is_held_out] = search.predict_proba(imputed[is_held_out])
    return probabilities


def format_scores(scores):
    return [f"{score:.2f}" if score == score else "" for score in scores]


def report_accuracy():
    """Print accuracy and leaves. The first column has the monotone categories unordered."""
    accuracies, rows = [], []
    for name, data in MONOTONE_SETS.items():
        features, labels, folds = data.read_table()
        unordered = features.astype(dict.fromkeys(features.select_dtypes("category"), object))
        ordered = evaluate_pydt(features, labels, folds)
        evaluations = [
            ordered if unordered.equals(features) else evaluate_pydt(unordered, labels, folds),
            ordered,
            evaluate_pydt(features, labels, folds, missing="branch"),
            evaluate_pydt(features, labels, folds, policy=data.format_policy()),
        ]
        sklearn_accuracy = np.nan
        if len(data.classes) == 2:
            ranks = predict_sklearn(data, features, labels, folds, "accuracy").argmax(axis=1)
            sklearn_accuracy = np.mean(np.take(data.classes, ranks) == labels)
        accuracies.append(
            100 * np.array([*(each.accuracy for each in evaluations), sklearn_accuracy])
        )
        sizes = f"{evaluations[1].size:.0f}, {evaluations[3].size:.0f}"
        rows.append([name, *format_scores(accuracies[-1]), sizes])
    accuracies = np.array(accuracies)
    binary = accuracies[~np.isnan(accuracies[:, -1])]
    rows.append(["Mean", *format_scores(accuracies.mean(axis=0)), ""])
    rows.append(["Mean, 2 classes", *format_scores(binary.mean(axis=0)), ""])
    header = ["Default", "`--ordinal`", "and `--missing branch`", "`--policy`", "scikit-learn"]
    print_table(["Set", *header, "Leaves: `--ordinal`, `--policy`"], rows)


def compute_fold_auc(data, labels, folds, probabilities):
    """Return the mean AUC of the folds, in percent."""
    masks = (folds == fold for fold in np.unique(folds))
    return 100 * fmean(data.compute_auc(labels[mask], probabilities[mask]) for mask in masks)


def report_auc():
    """Print AUC on at most MAX_TUNED_ROW_COUNT rows of each set, since tuning is slow."""
    scores, rows = [], []
    for name, data in list_binary_sets().items():
        features, labels, folds = (part[:MAX_TUNED_ROW_COUNT] for part in data.read_table())
        options = {"policy": data.format_policy(), "auto": True, "metric": "auc"}
        evaluation = evaluate_pydt(features, labels, folds, **options)
        columns = [evaluation.classes.index(label) for label in data.classes]
        predictions = [
            np.asarray(evaluation.probabilities)[:, columns],
            predict_sklearn(data, features, labels, folds, "accuracy"),
            predict_sklearn(data, features, labels, folds, "roc_auc"),
        ]
        scores.append([compute_fold_auc(data, labels, folds, each) for each in predictions])
        rows.append([name, *format_scores(scores[-1]), f"{evaluation.size:.0f}"])
    rows.append(["Mean", *format_scores(np.mean(scores, axis=0)), ""])
    header = ["`--auto --metric auc`", "scikit-learn, tuned for accuracy", "tuned for AUC"]
    print_table(["AUC", *header, "pydt's leaves"], rows)


def draw_condition(rng, features):
    """Return the text of a random condition on a column, and the rows that meet it."""
    name = rng.choice(features.columns)
    column = features[name]
    value = column.dropna().iloc[rng.randrange(column.count())]
    if not pd.api.types.is_numeric_dtype(column):
        return f"{name!r} = {value!r}", column == value
    operator, rows = rng.choice([("=<", column <= value), (">", column > value)])
    return f"{name!r} {operator} {value}", rows


def draw_guard(rng, data, features):
    """Return a never or always statement whose region has 2% to 15% of the rows, and those rows."""
    while True:
        conditions = [draw_condition(rng, features) for _ in range(rng.choice([1, 2]))]
        texts, masks = zip(*conditions, strict=True)
        rows = np.logical_and.reduce(masks)
        if 0.02 <= rows.mean() <= 0.15:
            functor, label = rng.choice(["never", "always"]), rng.choice(data.classes)
            return f"{functor}({label!r}, [{', '.join(texts)}]).\n", rows


def learn_under_guards(rng, data, features, training):
    """Return a model of `training` under three consistent guards, and the rows of their regions."""
    while True:
        texts, masks = zip(*(draw_guard(rng, data, features) for _ in range(3)), strict=True)
        try:
            return pydt.learn(training, policy="".join(texts), jobs=1), np.logical_or.reduce(masks)
        except pydt.PydtError as error:
            if "contradictory" not in str(error):
                raise


def iter_guard_rows():
    """Compare predictions outside the regions, holding out another fold for each policy."""
    for name, data in MONOTONE_SETS.items():
        features, labels, folds = data.read_table()
        rng, results = random.Random(name), []
        for fold in range(GUARD_POLICY_COUNT):
            training = features.assign(label=labels)[folds != fold]
            baseline = pydt.learn(training, missing="branch", jobs=1)
            model, is_inside = learn_under_guards(rng, data, features, training)
            outside = features[(folds == fold) & ~is_inside]
            changed = np.sum(np.asarray(model.predict(outside)) != baseline.predict(outside))
            results.append([len(outside), changed, baseline.size, model.size])
        row_count, changed_count, *sizes = np.sum(results, axis=0)
        yield name, row_count, changed_count, *(round(size / len(results)) for size in sizes)


def report_guards():
    header = ["Set", "Held-out rows outside", "Changed", "Leaves without", "Leaves with guards"]
    print_table(header, iter_guard_rows())


def print_policy_cost(evaluations, size_name):
    """Print accuracy and size without and with the policy, from an evaluation of each set."""
    scores = []
    for constrained in evaluations:
        results = constrained.without_policy, constrained
        scores.append([*(100 * each.accuracy for each in results), *(e.size for e in results)])
    records = zip([*MONOTONE_SETS, "Mean"], [*scores, np.mean(scores, axis=0)], strict=True)
    rows = [[name, *(f"{score:.1f}" for score in record)] for name, record in records]
    print_table(["Set", "Accuracy", "with `--policy`", size_name, "with `--policy`"], rows)


def report_cart():
    evaluations = (
        evaluate_pydt(*data.read_table(), algorithm="cart", policy=data.format_policy())
        for data in MONOTONE_SETS.values()
    )
    print_policy_cost(evaluations, "Leaves")


def report_rules():
    """Print accuracy and rules of `--rules`, on a sample of at most MAX_TUNED_ROW_COUNT rows."""
    evaluations = []
    for data in MONOTONE_SETS.values():
        features, labels, folds = data.read_table()
        sample = np.random.default_rng(0).permutation(len(labels))[:MAX_TUNED_ROW_COUNT]
        table = features.iloc[sample], labels.iloc[sample], folds[sample] % 5
        evaluations.append(evaluate_pydt(*table, rules=True, policy=data.format_policy()))
    print_policy_cost(evaluations, "Rules")


def report_time():
    """Print the CPU time of `learn` on adult, which under a policy also fits without it."""
    data = MONOTONE_SETS["adult"]
    features, labels, _ = data.read_table()
    learn = partial(pydt.learn, features.assign(label=labels), jobs=1)
    guards = "never('>50K', [age < 21]). never('<=50K', [age > 30, 'capital-gain' > 9000]). "
    policies = {"monotone": data.format_policy(), "never, ignores": guards + "ignores(sex)."}
    policies["both"] = "".join(policies.values())
    jobs = [partial(learn, policy=policy) for policy in policies.values()]
    default, *times = measure_min_times(learn, *jobs, repeats=3)
    rows = [
        [name, f"{time.cpu:.2f}", f"{time.cpu / default.cpu:.1f}"]
        for name, time in zip(["none", *policies], [default, *times], strict=True)
    ]
    print_table(["Policy on adult", "CPU seconds", "Ratio"], rows)


REPORTS = {
    "accuracy": report_accuracy,
    "auc": report_auc,
    "cart": report_cart,
    "guards": report_guards,
    "rules": report_rules,
    "time": report_time,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for report_name in sys.argv[1:] or REPORTS:
        REPORTS[report_name]()
