"""CPU time of `algorithm="cart"` on one thread, beside scikit-learn's DecisionTreeClassifier.

cart_speed.py [ROW_COUNT]       50,000 training rows by default
"""

import sys
import warnings
from functools import partial
from itertools import product

import numpy as np
from harness import measure_min_times, print_table
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import pydt

TEST_ROW_COUNT = 10_000


def compare_learners(row_count):
    """Yield a table row for each class count, criterion and leaf limit."""
    for class_count, criterion, max_leaves in product((2, 5), ("entropy", "gini"), (None, 16)):
        features, labels = make_classification(
            row_count + TEST_ROW_COUNT,
            n_features=20,
            n_informative=10,
            n_classes=class_count,
            flip_y=0.05,
            random_state=0,
        )
        training = features[:row_count], labels[:row_count]
        models = {}
        options = {"criterion": criterion, "max_leaves": max_leaves}
        peer = DecisionTreeClassifier(
            criterion=criterion, max_leaf_nodes=max_leaves, random_state=0
        )
        fits = {
            "pydt": partial(pydt.learn, *training, algorithm="cart", jobs=1, **options),
            "peer": partial(peer.fit, *training),
        }
        jobs = [partial(store_model, models, name, fit) for name, fit in fits.items()]
        times = measure_min_times(*jobs, repeats=1)
        sizes = models["pydt"].size, peer.get_n_leaves()
        row = [class_count, criterion, max_leaves or "none"]
        for model, seconds, size in zip(models.values(), times, sizes, strict=True):
            accuracy = np.mean(model.predict(features[row_count:]) == labels[row_count:])
            row.append(f"{seconds.cpu:.2f} s, {size:,} leaves, {accuracy:.1%}")
        yield row


def store_model(models, name, fit):
    models[name] = fit()


if __name__ == "__main__":
    warnings.simplefilter("ignore", pydt.AdviceWarning)
    pydt.learn({"x": [0, 1], "y": ["a", "b"]}, algorithm="cart")  # starts the engine
    header = ["Classes", "Criterion", "max_leaves", "pydt", "scikit-learn"]
    print_table(header, compare_learners(int(sys.argv[1]) if sys.argv[1:] else 50_000))
