"""Accuracy and model size on the reference data sets and folds, compared with J48 and C5.0.

accuracy.py                       the manual's table; the --auto row takes several minutes
accuracy.py rules=True,min_leaf=3 group_values=True      one row for each set of options
accuracy.py --half 1 --each auto=True                    every second data set, one row for each
accuracy.py --costs               the time of evaluate, --auto and --rules, in default fits
"""

import argparse
import ast
import csv
from functools import partial
from statistics import fmean, geometric_mean

import numpy as np
from harness import (
    get_reference_directory,
    get_reference_path,
    measure_min_times,
    print_table,
    read_reference_frame,
)

import pydt

# The column prefix of each baseline learner in accuracy.tsv.
BASELINES = {
    "J48 (counts empty leaves)": "j48",
    "C5.0 tree": "c50_tree",
    "C5.0 rules": "c50_rules",
}
DEFAULT_CONFIGURATIONS = [{}, {"group_values": True}, {"auto": True}, {"rules": True}]
TARGETS = {"--auto": (85.7, 15.1), "--rules": (85.8, 13.3)}  # minimum accuracy, maximum size


def read_baseline_records():
    """Return the record of accuracy.tsv for each data set of 50 to 13,000 rows.

    The monk data sets are excluded because they have duplicate rows.
    """
    with open(get_reference_directory() / "accuracy.tsv") as stream:
        return [
            record
            for record in csv.DictReader(stream, delimiter="\t")
            if 50 <= int(record["rows"]) <= 13_000 and not record["name"].startswith("monk")
        ]


def cross_validate(name, options):
    """Return pydt's (accuracy in percent, size) on the data set `name` and its reference folds."""
    folds = np.loadtxt(get_reference_directory() / "folds" / f"{name}.txt", int)
    evaluation = pydt.evaluate(get_reference_path(name), folds=folds, **options)
    return 100 * evaluation.accuracy, evaluation.size


def get_baseline_score(record, prefix):
    """Return the (accuracy in percent, size) of the baseline learner `prefix` in `record`."""
    return float(record[f"{prefix}_acc"]), float(record[f"{prefix}_size"])


def summarize_scores(learner, scores):
    """Return the table row for `learner`: the means of its (accuracy, size) `scores`."""
    accuracies, sizes = zip(*scores, strict=True)
    accuracy, size = fmean(accuracies), geometric_mean(max(size, 1) for size in sizes)
    target = ""
    if learner in TARGETS:
        min_accuracy, max_size = TARGETS[learner]
        status = "holds" if accuracy >= min_accuracy and size <= max_size else "MISSED"
        target = f"{min_accuracy} at {max_size} or less: {status}"
    return learner, f"{accuracy:.2f}", f"{size:.1f}", target


def format_flags(options):
    """Return the command-line flags that are equivalent to the keyword `options`."""
    flags = (f"--{k.replace('_', '-')}" + f" {v}" * (v is not True) for k, v in options.items())
    return " ".join(flags) or "default"


def report_accuracy(records, configurations, show_each_set):
    """Print the mean scores of the baselines and each of `configurations` on the `records`."""

    def iter_set_rows(options, scores):
        """Yield a table row for each data set, and append its score to `scores`."""
        for record in records:
            scores.append(cross_validate(record["name"], options))
            prefix = "c50_rules" if options.get("rules") else "c50_tree"
            values = *scores[-1], *get_baseline_score(record, prefix)
            yield record["name"], *(f"{value:.2f}" for value in values)

    rows = [
        summarize_scores(name, [get_baseline_score(record, prefix) for record in records])
        for name, prefix in BASELINES.items()
    ]
    for options in configurations:
        scores = []
        if show_each_set:
            header = [format_flags(options), "Accuracy", "Size", "C5.0's accuracy", "C5.0's size"]
            print_table(header, iter_set_rows(options, scores))
        else:
            scores = [cross_validate(record["name"], options) for record in records]
        rows.append(summarize_scores(format_flags(options), scores))
    print_table([f"Learner, on {len(records)} sets", "Accuracy", "Size", "Target"], rows)


def measure_relative_costs():
    """Yield each operation's CPU time over a default fit's, on one thread to exclude load."""
    for name in ("credit-g", "adult"):
        frame = read_reference_frame(name)
        fit = partial(pydt.learn, frame, jobs=1)
        jobs = {
            "evaluate": (partial(pydt.evaluate, frame, jobs=1), 12),
            "--auto": (partial(fit, auto=True), 30),
            "--rules": (partial(fit, rules=True), 10),
        }
        repeats = 5 if len(frame) < 10_000 else 2
        for operation, (job, max_ratio) in jobs.items():
            fit_time, job_time = measure_min_times(fit, job, repeats=repeats)
            yield operation, name, f"{job_time.cpu / fit_time.cpu:.1f}", f"{max_ratio} or less"


def parse_options(text):
    """Return the keyword options in `text`, which is `default` or `name=value,name=value`."""
    pairs = (option.split("=") for option in text.split(",") if option != "default")
    return {name: ast.literal_eval(value) for name, value in pairs}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("configurations", nargs="*", type=parse_options)
    parser.add_argument("--half", type=int, choices=[1, 2], help="one to tune, one to validate")
    parser.add_argument("--each", action="store_true")
    parser.add_argument("--costs", action="store_true")
    arguments = parser.parse_args()
    if arguments.costs:
        print_table(["Work", "Set", "Default fits", "Target"], measure_relative_costs())
    else:
        records = read_baseline_records()
        records = records[arguments.half - 1 :: 2] if arguments.half else records
        report_accuracy(records, arguments.configurations or DEFAULT_CONFIGURATIONS, arguments.each)
