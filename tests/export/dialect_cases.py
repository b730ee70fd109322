"""A small export case for each kind of model and input, for databases that are slow or absent."""

import random
import warnings
from datetime import date, datetime, time, timedelta

from export.export_cases import corrupt_rows

import pydt

from support.export_runners import ExportCase

MODEL_OPTIONS = {
    "fractional": {"cost": {"high": 2}},
    "branch": {"missing": "branch"},
    "rules": {"rules": True},
    "regression": {"task": "regression"},
    "linear": {"task": "regression", "linear_leaves": True},
    "forest": {"algorithm": "forest", "trees": 3},
    "boosting": {"algorithm": "boosting", "trees": 2, "cost": {"high": 2}},
    "scorecard": {"algorithm": "boosting", "trees": 5, "max_depth": 1},
    "guards": {"algorithm": "boosting", "trees": 2, "policy": "never(high, [colour = red])."},
}

SYNTAX_TEXTS = [
    *("it's", 'say "x"', "`x`", "[x]", "back\\slash", "end\\", "line\nbreak", "carriage\rreturn"),
    *(
        "join\\\nlines",
        "*/ x",
        "-- x",
        "${x}",
        "${env:HOME}",
        "$(x)",
        "?",
        "%s",
        ":x",
        "@x",
        "élan",
    ),
    *("elan", "Elan", "日本", "🐧", "🐦", "pad ", "pad", "\u202ex"),
]
"""Text that means something to a database or its client, or that a collation finds equal."""

INPUT_VALUES = {
    "text": SYNTAX_TEXTS,
    "boolean": [False, True],
    "numeral": ["1", "2.5", "10"],
    "integer": [2**53 + offset for offset in range(3)],
    "real": [-0.1, 1e-7, 1 / 3, 2.5e20],
    "date": [date(1969, 12, 31) + timedelta(days) for days in range(3)],
    "timestamp": [datetime(2024, 1, 1, 9, 0, 0, microsecond) for microsecond in range(3)],
    "time": [time(9, 0, 0, microsecond) for microsecond in range(3)],
}
OTHER_SPELLINGS = {"text": ["\u00a0pad\t", "unseen"], "numeral": ["1.0", " 2.50", "10.", "2.5.0"]}

CASE_NAMES = [*MODEL_OPTIONS, *INPUT_VALUES]


def make_case(name):
    """Return the case for one of CASE_NAMES."""
    with warnings.catch_warnings(action="ignore", category=pydt.DataWarning):
        return _make_model_case(name) if name in MODEL_OPTIONS else _make_input_case(name)


def _make_model_case(name):
    rng = random.Random(name)
    weights = {"red": 0.0, "green": 0.5, "blue": 1.0}
    rows = [
        {"size": rng.random(), "count": rng.randrange(4), "colour": rng.choice(list(weights))}
        for _ in range(200)
    ]
    targets = [row["size"] + row["count"] / 3 + weights[row["colour"]] for row in rows]
    options = {"max_depth": 3} | MODEL_OPTIONS[name]
    if options.get("task") != "regression":
        targets = [["low", "medium", "high"][int(target)] for target in targets]
    if options.get("rules"):
        del options["max_depth"]
    respelled = [row | {"colour": f" {row['colour'].upper()}"} for row in rows[:5]]
    model = pydt.learn(rows, targets, **options)
    return ExportCase(name, model, respelled + corrupt_rows(rows[:60], rng))


def _make_input_case(name):
    """Each value is a class too, unless it is a time or a float."""
    values = INPUT_VALUES[name]
    labels = values if name in ("text", "boolean", "integer") else list(range(len(values)))
    nominal = ["x"] if name in ("text", "numeral") else []
    model = pydt.learn({"x": values * 3}, labels * 3, min_leaf=1, missing="branch", nominal=nominal)
    rows = [{"x": value} for value in [*values, *OTHER_SPELLINGS.get(name, []), None]]
    case = ExportCase(name, model, rows)
    assert [label for label, _ in case.expected[: len(values)]] == labels
    return case
