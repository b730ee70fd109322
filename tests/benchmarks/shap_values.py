"""Wall time of SHAP values on one core and on two, beside LightGBM and shap.TreeExplainer.

shap_values.py boosting     100 trees of depth 4 on 50,000 rows
shap_values.py trees        a C4.5 tree and a forest of 10 trees on adult, and one row

Each learner fits its own model. Times run from a DataFrame to the array of values. TreeExplainer's
own code has one thread, so it runs once. Cores are limited by CPU affinity, which needs Linux.
"""

import os
import sys
import warnings
from contextlib import contextmanager
from functools import partial

import lightgbm
import numpy as np
import pandas as pd
import shap
from harness import measure_min_times, print_table, read_reference_frame
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import pydt

ROW_COUNT = 50_000
TREE_COUNT, DEPTH = 100, 4
FOREST_TREE_COUNT, FOREST_ROW_COUNT = 10, 500
CORE_COUNTS = 1, 2


def read_adult():
    """Return the features and the target."""
    frame = read_reference_frame("adult")
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def iter_problems():
    """Yield a name, the features, the target and LightGBM's estimator."""
    features, labels = make_classification(ROW_COUNT, 30, n_informative=15, random_state=7)
    yield "30 numbers, two classes", pd.DataFrame(features), labels, lightgbm.LGBMClassifier
    features, values = make_regression(ROW_COUNT, 50, n_informative=25, noise=20, random_state=7)
    yield "50 numbers, regression", pd.DataFrame(features), values, lightgbm.LGBMRegressor
    features, labels = read_adult()
    rows = np.arange(ROW_COUNT) % len(labels)
    categories = dict.fromkeys(features.select_dtypes(exclude="number"), "category")
    yield "adult", features.astype(categories).iloc[rows], labels[rows], lightgbm.LGBMClassifier


def create_explainer(peer):
    """Return a TreeExplainer that runs shap's own code, where it would call the peer's."""
    explainer = shap.TreeExplainer(peer)
    explainer.model.model_type = "internal"
    return explainer


def encode_categories(features):
    columns = features.select_dtypes(exclude="number")
    return features.assign(**{name: columns[name].astype("category").cat.codes for name in columns})


@contextmanager
def limit_cores(core_count):
    """Restrict this thread, and the threads that it starts, to `core_count` cores."""
    cores = os.sched_getaffinity(0)
    if len(cores) < core_count:
        sys.exit(f"this benchmark needs {core_count} cores, but has {len(cores)}")
    os.sched_setaffinity(0, sorted(cores)[:core_count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def measure_wall_time(job, core_count=1, repeats=1):
    with limit_cores(core_count):
        return measure_min_times(job, repeats=repeats)[0].wall


def compare_boosting():
    for name, features, target, estimator in iter_problems():
        options = {"algorithm": "boosting", "trees": TREE_COUNT, "max_depth": DEPTH}
        model = pydt.learn(features, target, **options)
        peer = estimator(n_estimators=TREE_COUNT, max_depth=DEPTH, num_leaves=2**DEPTH, verbose=-1)
        peer.fit(features, target)
        peer_size = sum(tree["num_leaves"] for tree in peer.booster_.dump_model()["tree_info"])
        explain = partial(create_explainer(peer).shap_values, check_additivity=False)
        explainer_time = measure_wall_time(partial(explain, encode_categories(features)))
        for core_count in CORE_COUNTS:
            predict = partial(peer.predict, features, pred_contrib=True, num_threads=core_count)
            own_time = measure_wall_time(partial(model.shap_values, features), core_count)
            peer_times = measure_wall_time(predict, core_count), explainer_time
            times = (f"{seconds:.3g}" for seconds in (own_time, *peer_times))
            sizes = f"{model.size:,} / {peer_size:,}"
            yield name, sizes, core_count, *times, f"{own_time / min(peer_times):.2f}"


def compare_trees():
    """The peers have as many leaves as pydt's models."""
    features, labels = read_adult()
    encoded = encode_categories(features)
    tree = pydt.learn(features, labels)
    forest = pydt.learn(features, labels, algorithm="forest", trees=FOREST_TREE_COUNT)
    peer_tree = DecisionTreeClassifier(max_leaf_nodes=tree.size, random_state=0)
    peer_forest = RandomForestClassifier(
        forest.tree_count, max_leaf_nodes=forest.size // forest.tree_count, random_state=0
    )
    boosted = pydt.learn(features, labels, algorithm="boosting", trees=TREE_COUNT, max_depth=DEPTH)
    peer_boosted = lightgbm.LGBMClassifier(n_estimators=TREE_COUNT, max_depth=DEPTH, verbose=-1)
    for name, model, peer, row_counts in (
        ("C4.5", tree, peer_tree, (len(labels), 1)),
        ("Forest", forest, peer_forest, (FOREST_ROW_COUNT, 1)),
        ("Boosting", boosted, peer_boosted, (1,)),
    ):
        explainer = create_explainer(peer.fit(encoded, labels))
        for row_count in row_counts:
            repeats = 1 if row_count > 1 else 3
            explain = partial(model.shap_values, features[:row_count])
            times = [measure_wall_time(explain, count, repeats) for count in CORE_COUNTS]
            explain = partial(explainer.shap_values, encoded[:row_count], check_additivity=False)
            times.append(measure_wall_time(explain, repeats=repeats))
            yield name, f"{model.size:,}", f"{row_count:,}", *(f"{time:.3g}" for time in times)


if __name__ == "__main__":
    warnings.simplefilter("ignore", pydt.AdviceWarning)
    pydt.learn({"x": [0, 1], "y": ["a", "b"]}).shap_values({"x": 0})  # starts the engine
    print("Seconds of wall time\n")
    if sys.argv[1:] != ["trees"]:
        times = ["pydt", "LightGBM", "TreeExplainer", "Ratio to the faster"]
        print_table(["Data", "Leaves, pydt / LightGBM", "Cores", *times], compare_boosting())
    if sys.argv[1:] != ["boosting"]:
        times = [*(f"pydt, cores: {count}" for count in CORE_COUNTS), "TreeExplainer"]
        print_table(["Model", "Leaves", "Rows", *times], compare_trees())
