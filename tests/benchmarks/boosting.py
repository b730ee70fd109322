"""The time and memory of boosting on 20 columns, beside HistGradientBoosting, on one thread.

boosting.py                                     both tables; about ten minutes
boosting.py --growth 10000 100000               default settings, by row count
boosting.py --speed 100000 --tasks regression   100 trees of depth 4

The score is R2 or log loss on further rows. ensembles.py and regression.py measure accuracy.
"""

import argparse
import time

from harness import call_in_subprocess, get_peak_megabytes, print_table
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss, r2_score
from threadpoolctl import threadpool_limits

import pydt

TASKS = ("classification", "regression")
COLUMN_COUNT = 20
TEST_ROW_COUNT = 20_000
MAX_MEGABYTES = 3000
MAX_TIME_GROWTH = 1.2  # relative to the growth in rows
SPEED_OPTIONS = {"trees": 100, "max_depth": 4, "learning_rate": 0.1}


def make_table(task, row_count):
    """Return features and targets. Their distribution does not depend on `row_count`."""
    if task == "regression":
        return make_friedman1(row_count, COLUMN_COUNT, noise=1, random_state=0)
    features, scores = make_friedman1(row_count, COLUMN_COUNT, noise=2, random_state=0)
    return features, scores > 15


def measure_fit(learner, task, row_count, options):
    """Return the CPU seconds, peak megabytes, tree count and test score of one fit."""
    features, targets = make_table(task, row_count + TEST_ROW_COUNT)
    training = features[:row_count], targets[:row_count]
    pydt.learn(features[:200], targets[:200], algorithm="boosting", trees=1)  # loads the engine
    start = time.process_time()
    if learner == "pydt":
        model = pydt.learn(*training, algorithm="boosting", jobs=1, **options)
        tree_count = model.tree_count
    else:
        tree_count = options["trees"]
        model = fit_peer(task, training, options)
    seconds, megabytes = time.process_time() - start, get_peak_megabytes()
    if task == "regression":
        score = r2_score(targets[row_count:], model.predict(features[row_count:]))
    else:
        score = log_loss(targets[row_count:], model.predict_proba(features[row_count:]))
    return seconds, megabytes, tree_count, score


def fit_peer(task, training, options):
    peer = HistGradientBoostingRegressor if task == "regression" else HistGradientBoostingClassifier
    model = peer(
        max_iter=options["trees"],
        max_depth=options["max_depth"],
        learning_rate=options["learning_rate"],
        early_stopping=False,
    )
    with threadpool_limits(1):
        return model.fit(*training)


def iter_growth_rows(tasks, row_counts):
    for task in tasks:
        previous = None
        for row_count in row_counts:
            seconds, megabytes, trees, score = call_in_subprocess(
                measure_fit, "pydt", task, row_count, {}
            )
            growth, holds = "", megabytes < MAX_MEGABYTES
            if previous:
                row_ratio, time_ratio = row_count / previous[0], seconds / previous[1]
                growth = f"{time_ratio:.1f} for {row_ratio:g}"
                holds &= time_ratio <= MAX_TIME_GROWTH * row_ratio
            previous = row_count, seconds
            cells = f"{seconds:.1f}", growth, f"{megabytes:,.0f}", trees, f"{score:.4f}"
            yield task, f"{row_count:,}", *cells, "hold" if holds else "MISSED"


def iter_speed_rows(tasks, row_counts):
    for task in tasks:
        for row_count in row_counts:
            (seconds, *_, score), (peer_seconds, *_, peer_score) = (
                call_in_subprocess(measure_fit, learner, task, row_count, SPEED_OPTIONS)
                for learner in ("pydt", "scikit-learn")
            )
            times = f"{seconds:.2f}", f"{peer_seconds:.2f}", f"{peer_seconds / seconds:.2f}"
            yield task, f"{row_count:,}", *times, f"{score:.4f}", f"{peer_score:.4f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--growth", type=int, nargs="+", metavar="ROW_COUNT")
    parser.add_argument("--speed", type=int, nargs="+", metavar="ROW_COUNT")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    arguments = parser.parse_args()
    if not (arguments.growth or arguments.speed):
        arguments.growth, arguments.speed = [10_000, 100_000, 1_000_000], [100_000]
    if arguments.growth:
        header = ["Task", "Rows", "CPU seconds", "Growth", "Peak MB", "Trees", "Score", "Targets"]
        print_table(header, iter_growth_rows(arguments.tasks, arguments.growth))
    if arguments.speed:
        header = ["Task", "Rows", "CPU seconds", "scikit-learn's", "Relative speed", "Score"]
        print_table([*header, "scikit-learn's"], iter_speed_rows(arguments.tasks, arguments.speed))
