"""Reasons, counterfactuals, policy checks and diffs: speed, growth, and agreement with brute force.

python tests/benchmarks/proofs.py [speed] [growth] [votes] [ensembles] [oracle[=MODELS]]

By default, it runs all five.
"""

import random
import statistics
import sys
import tempfile
import time
import warnings
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from harness import (
    get_reference_path,
    make_high_cardinality_rows,
    measure_min_times,
    print_table,
    read_reference_frame,
)

import pydt

ROW_COUNT = 300
MAX_GROWTH = 15
POLICIES = {
    "adult": """
        never('>50K', [age < 20, 'capital-gain' = 0, 'marital-status' = 'Never-married']).
        always('>50K', ['capital-gain' > 50000, age > 30, age < 60]).
        ignores(sex).
        monotone('capital-gain', ['<=50K', '>50K']).
    """,
    "connect-4": """
        never(win, [a1 = o, b1 = o, c1 = o, d1 = o]).
        always(win, [d1 = x, d2 = x, d3 = x, c2 = x]).
        ignores(d5).
        monotone(g6, [o, b, x], [loss, draw, win]).
    """,
}
# With these two conditions, and some of the others, `never('>50K', ...)` is near its boundary.
LOW_CAPITAL = ["'capital-gain' < 3000", "'capital-loss' < 1000"]
LOW_INCOME_CONDITIONS = [
    *("age < 20", "age < 23", "age < 26", "'education-num' < 9", "'hours-per-week' < 25"),
    *("'marital-status' = 'Never-married'", "relationship = 'Own-child'", "sex = 'Female'"),
    *("occupation = 'Other-service'", "education = 'HS-grad'"),
]
NEVER_STATEMENT_COUNT = 30
TWO_CLASS_SETS = [
    *("adult", "bank-marketing", "breast-w", "credit-a", "credit-g", "diabetes", "hepatitis"),
    *("ionosphere", "kr-vs-kp", "magic", "sick", "sonar", "spambase", "vote"),
]


def measure_speed(name, row_target_ms, model_target_seconds):
    """Yield a table row for each reasoning operation on the tree of the data set `name`."""
    frame = read_reference_frame(name)
    model = pydt.learn(frame)
    rows = frame.sample(ROW_COUNT, random_state=0).to_dict("records")
    labels = [next(c for c in model.classes if c != model.predict(row)) for row in rows]
    row_jobs = {
        "reason": [partial(model.why, row) for row in rows],
        "counterfactual": [
            partial(model.counterfactual, *job) for job in zip(rows, labels, strict=True)
        ],
    }
    for operation, jobs in row_jobs.items():
        times = [1000 * seconds.cpu for seconds in measure_min_times(*jobs, repeats=2)]
        summary = f"{statistics.mean(times):.1f} ms a row; slowest {max(times):.0f} ms"
        yield name, operation, summary, f"{row_target_ms} ms"
    retrained = pydt.learn(frame.sample(frac=0.9, random_state=0))
    for job_name, job in {
        "check of four statements": lambda: model.check(POLICIES[name]),
        "diff with itself": lambda: str(pydt.diff(model, model)),
        "diff with a tree of 90% of the rows": lambda: str(pydt.diff(model, retrained)),
        "the same, ranked by all rows": lambda: str(pydt.diff(model, retrained, frame)),
    }.items():
        yield name, job_name, f"{measure_min_times(job)[0].cpu:.2f} s", f"{model_target_seconds} s"


def report_speed():
    cases = ("adult", 10, 1), ("connect-4", 100, 10)
    print_table(
        ["Tree", "Question", "CPU time", "Target"],
        (row for case in cases for row in measure_speed(*case)),
    )


def make_city_rows(cities, get_label):
    """Return six rows for each of `cities`, labelled by `get_label(city)`."""
    return [{"city": f"city{city}", "y": f"class{get_label(city)}"} for city in cities] * 6


def make_growth_jobs(value_count):
    """Return the timed callables by name, for a text column of `value_count` distinct values."""
    rows = make_city_rows(range(value_count), lambda city: city % 3)
    flat, grouped_flat = pydt.learn(rows), pydt.learn(rows, group_values=True)
    relabelled = pydt.learn(make_city_rows(range(1, value_count + 1), lambda city: city % 4))
    extended = pydt.learn(make_city_rows(range(value_count + 1), lambda city: city % 3))
    reweighted = pydt.learn(rows + rows[:1])
    mixed_rows = make_high_cardinality_rows(
        6 * value_count, value_count, seed=0, kind_effect=1.5, thresholds=(-0.4, 0.9)
    )
    grouped = pydt.learn(mixed_rows, group_values=True)
    missing_row = dict.fromkeys(["city", "a", "b", "c", "kind"])
    other_labels = [label for label in grouped.classes if label != grouped.predict(missing_row)]
    return {
        "diff of a text column with itself": lambda: str(pydt.diff(flat, flat)),
        "with other classes and values": lambda: str(pydt.diff(flat, relabelled)),
        "the same, ranked by 3,000 rows": lambda: str(pydt.diff(flat, relabelled, rows[:3000])),
        "the same, ranked by six rows a value": lambda: str(pydt.diff(flat, relabelled, rows)),
        "with one more value": lambda: str(pydt.diff(flat, extended)),
        "with other weights": lambda: str(pydt.diff(flat, reweighted)),
        "with its grouped tree": lambda: str(pydt.diff(flat, grouped_flat)),
        "why, all-missing row of a grouped tree": lambda: str(grouped.why(missing_row)),
        "counterfactual of that row": lambda: [
            str(grouped.counterfactual(missing_row, label)) for label in other_labels
        ],
    }


def report_growth():
    small_jobs, large_jobs = make_growth_jobs(500), make_growth_jobs(5000)

    def measure_growth(name):
        small, large = (
            seconds.cpu for seconds in measure_min_times(small_jobs[name], large_jobs[name])
        )
        return name, f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}", MAX_GROWTH

    header = ["Question", "500 values, 3,000 rows", "Ten times both", "Ratio", "Target"]
    print_table(header, map(measure_growth, small_jobs))


def format_atoms(values):
    """Return `values` as quoted Prolog atoms, separated by commas."""
    return ", ".join(
        "'{}'".format(str(v).replace("\\", "\\\\").replace("'", "\\'")) for v in values
    )


def measure_votes(name):
    """Return the table row for the data set `name`: verdict counts when values may be missing.

    It checks each `ignores` and `monotone` statement that holds for rows with no missing value.
    """
    model, statements = pydt.learn(get_reference_path(name)), []
    for attribute in model.attributes:
        if attribute.name in model._handle.tested_names:
            subject = format_atoms([attribute.name])
            statements.append(f"ignores({subject}).")
            if attribute.values is not None:
                subject += f", [{format_atoms(attribute.values)}]"
            for classes in (model.classes, model.classes[::-1]):
                statements.append(f"monotone({subject}, [{format_atoms(classes)}]).")
    jobs = [partial(model.check, text) for text in statements if model.check(text, blanks=False)]
    counts = Counter(job().verdicts[0].status for job in jobs)
    slowest = max((seconds.cpu for seconds in measure_min_times(*jobs, repeats=1)), default=0)
    return (
        name,
        model.size,
        counts["holds"],
        counts["violated"],
        counts["undecided"],
        f"{slowest:.2f} s",
    )


def report_votes():
    header = ["Tree", "Leaves", "Holds", "Violated with missing values", "Undecided", "Slowest"]
    print_table(header, map(measure_votes, TWO_CLASS_SETS))


def make_never_statements():
    rng = random.Random(0)
    samples = (
        rng.sample(LOW_INCOME_CONDITIONS, rng.randint(1, 5)) for _ in range(NEVER_STATEMENT_COUNT)
    )
    return [f"never('>50K', [{', '.join(LOW_CAPITAL + sample)}])." for sample in samples]


def measure_verdicts(model, group_name, policies):
    """Yield a table row for each status among the one-statement `policies`."""
    times_by_status = defaultdict(list)
    for policy in policies:
        start = time.process_time()
        status = model.check(policy).verdicts[0].status
        times_by_status[status].append(time.process_time() - start)
    for status, times in sorted(times_by_status.items()):
        median, slowest = (f"{select(times):.2f} s" for select in (statistics.median, max))
        yield group_name, status, len(times), median, slowest


def report_ensembles():
    """Check 100 boosted trees of adult, learned without a policy and under one."""
    frame = read_reference_frame("adult")
    learn = partial(pydt.learn, frame, algorithm="boosting", trees=100)
    model = learn()
    ignores = [f"ignores({format_atoms([attribute.name])})." for attribute in model.attributes]
    monotone = [
        f"monotone('{name}', {output})."
        for name in ("age", "education-num", "capital-gain", "hours-per-week")
        for output in ("['<=50K', '>50K']", "probability('>50K')")
    ]
    own_policy = [*monotone, "never('>50K', [age < 20, 'capital-gain' < 3000])."]
    rows = [
        *measure_verdicts(model, "never", make_never_statements()),
        *measure_verdicts(model, "ignores", ignores),
        *measure_verdicts(model, "monotone", monotone),
        *measure_verdicts(learn(policy="\n".join(own_policy)), "its own policy", own_policy),
    ]
    print_table(["Statements", "Verdict", "Count", "Median CPU time", "Slowest"], rows)


def report_oracle(model_count="1000"):
    """Compare two sets of `model_count` models with brute force; a mismatch raises an error."""
    from reason.brute_force import check_random_model
    from reason.policy_enumeration import MODEL_KINDS, check_random_policy

    result_counts = Counter()
    with tempfile.TemporaryDirectory() as directory:
        for seed in range(int(model_count)):
            result_counts.update(check_random_model(seed, Path(directory)))
            kind = MODEL_KINDS[seed % len(MODEL_KINDS)]
            for (statement, status), count in check_random_policy(
                kind, seed, Path(directory)
            ).items():
                result_counts[f"{statement} {status} (regression or ensemble)"] += count
    total_count = 2 * int(model_count)
    print(f"{result_counts.total():,} answers about {total_count:,} models match brute force:\n")
    print_table(["Answer", "Count"], sorted(result_counts.items()))


REPORTS = {
    "speed": report_speed,
    "growth": report_growth,
    "votes": report_votes,
    "ensembles": report_ensembles,
    "oracle": report_oracle,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", pydt.DataWarning)
    for argument in sys.argv[1:] or REPORTS:
        report, *parameters = argument.split("=")
        REPORTS[report](*parameters)
