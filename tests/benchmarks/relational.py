"""Relational trees: accuracy compared with Aleph, and time and memory on related tables."""

import re
import sys
import time
import warnings

import numpy as np
from harness import call_in_subprocess, get_peak_megabytes, print_table

import pydt

from support.paths import EXAMPLES, SHARED

# For each set: Aleph's accuracy and CPU seconds a fold, and then pydt's targets for those.
DATA_SETS = {
    "bongard": (100, 0.04, 100, None),
    "mutagenesis": (83.5, 1.0, 82, 0.5),
    "carcinogenesis": (63.4, 4.4, 60, 2),
    "alzheimer_amine": (80.0, 5.2, 88, 2),
    "trains": (100, 0.01, 100, None),
}


def read_fold_lists(directory):
    """Return, for each seed, the fold number of each example in `directory`, positives first."""
    examples = [
        line.removesuffix(".")
        for extension in "fn"
        for line in (directory / f"{directory.name}.{extension}").read_text().split()
    ]
    assignments = re.findall(
        r"^fold\((.*),\w+,(\d+)\)\.", (directory / "folds.pl").read_text(), re.M
    )
    folds_by_seed = {"1": dict(assignments)}
    if (path := directory / "more_folds.pl").exists():
        for seed, example, fold in re.findall(r"seed_fold\((\d),(.*),(\d+)\)\.", path.read_text()):
            folds_by_seed.setdefault(seed, {})[example] = fold
    return [[int(folds[example]) for example in examples] for folds in folds_by_seed.values()]


def compare_with_aleph(name):
    """Return the table row for the data set `name`: pydt's cross-validated results and Aleph's."""
    directory = SHARED / "relational" / name
    options = {"literals": 3} if name == "trains" else {}
    fold_lists = read_fold_lists(directory)
    pydt.evaluate(EXAMPLES / "relational" / "wiring.b")  # starts the engine
    start = time.process_time()
    evaluations = [
        pydt.evaluate(directory / f"{name}.b", folds=folds, **options) for folds in fold_lists
    ]
    seconds = (time.process_time() - start) / sum(len(set(folds)) for folds in fold_lists)
    aleph_accuracy, aleph_seconds, min_accuracy, max_seconds = DATA_SETS[name]
    return (
        f"{name}, three literals" if options else name,
        len(fold_lists),
        f"{100 * np.mean([evaluation.accuracy for evaluation in evaluations]):.1f}",
        f"{100 * evaluations[0].accuracy:.1f}",
        f"{np.mean([evaluation.size for evaluation in evaluations]):.1f}",
        f"{seconds:.2f}",
        f"{min_accuracy}, in {max_seconds} s" if max_seconds else min_accuracy,
        f"{aleph_accuracy}, in {aleph_seconds} s",
    )


def make_shop_tables(customer_count, noise_rate):
    """Return a customer table and its `related=` argument, with ten orders per customer.

    The target is true if a single order is both over 500 and returned; each label is then flipped
    with probability `noise_rate`.
    """
    rng, order_count = np.random.default_rng(1), 10 * customer_count
    customer_ids = rng.integers(customer_count, size=order_count)
    amount = rng.lognormal(5.5, 0.8, order_count).round(2)
    status = rng.choice(["delivered", "returned", "cancelled"], order_count, p=[0.7, 0.2, 0.1])
    churned_ids = customer_ids[(amount > 500) & (status == "returned")]
    has_churned = np.isin(np.arange(customer_count), churned_ids)
    customers = {
        "customer_id": np.arange(customer_count),
        "age": rng.integers(18, 90, customer_count),
        "region": rng.choice(["north", "south", "east", "west"], customer_count),
        "plan": rng.choice(["basic", "plus", "family"], customer_count),
        "churned": has_churned ^ (rng.random(customer_count) < noise_rate),
    }
    orders = {
        "customer_id": customer_ids,
        "amount": amount,
        "quantity": rng.integers(1, 10, order_count),
        "placed": np.datetime64("2024-01-01") + rng.integers(730, size=order_count),
        "status": status,
        "channel": rng.choice(["web", "shop", "phone"], order_count),
    }
    return customers, {"orders": (orders, "customer_id")}


def measure_related_tables(customer_count, noise_rate):
    """Return a table row: the root split, size, CPU times and peak memory on the shop tables."""
    customers, related = make_shop_tables(100, noise_rate)
    pydt.learn(customers, related=related)  # starts the engine
    customers, related = make_shop_tables(customer_count, noise_rate)
    start = time.process_time()
    model = pydt.learn(customers, related=related)
    learn_end = time.process_time()
    model.predict(customers, related=related)
    predict_end = time.process_time()
    return (
        f"{customer_count:,} and {10 * customer_count:,}",
        f"{noise_rate:.0%}",
        str(model).partition("\n")[0].partition("  ")[0],
        model.size,
        f"{learn_end - start:.2f}",
        f"{predict_end - learn_end:.2f}",
        f"{get_peak_megabytes():.0f}",
    )


def main():
    warnings.simplefilter("ignore", pydt.DataWarning)
    if (SHARED / "relational").is_dir():
        header = ["Set", "Seeds", "Accuracy", "First seed", "Leaves", "CPU s a fold", "Target"]
        print_table([*header, "Aleph, first seed"], map(compare_with_aleph, DATA_SETS))
    else:
        print(f"The comparison with Aleph needs its data in {SHARED}", file=sys.stderr)
    print("Target: amount > 500 and status = returned, in 30 s and 2,000 MB; and a tenth of that")
    print("time for a tenth of the data.\n")
    print_table(
        ["Customers and orders", "Noise", "First test", "Leaves", "Learn, CPU s", "Predict", "MB"],
        (
            call_in_subprocess(measure_related_tables, count, noise_rate)
            for noise_rate in (0, 0.05)
            for count in (5_000, 50_000)
        ),
    )


if __name__ == "__main__":
    main()
