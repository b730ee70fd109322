"""Generators of models and rows on which an export might disagree with `predict`."""

import csv
import json
import math
import random
from datetime import date, datetime, time, timedelta

import pydt
from pydt.data.training import read_training

from support.export_runners import ExportCase
from support.paths import CASES

REFERENCE_SETS = [
    *("adult", "soybean", "hypothyroid", "anneal-orig", "audiology"),
    *("autos", "credit-g", "labor", "vote", "glass"),
]


def load_acceptance_cases():
    """Yield each of tests/cases that has predictions, with its cells typed as in a database."""
    for path in sorted(CASES.glob("*/case.json")):
        spec = json.loads(path.read_text(encoding="utf-8"))
        if "predictions" not in spec["expect"]:
            continue
        model = pydt.learn(path.with_name("train.csv"), target=spec["target"])
        column_types = {a.name: a.type.value for a in model.attributes if a.values is None}
        with path.with_name("test.csv").open(encoding="utf-8-sig", newline="") as stream:
            rows = [
                {name: _parse_cell(cell, column_types.get(name)) for name, cell in row.items()}
                for row in csv.DictReader(stream, restval="")
            ]
        case = ExportCase(path.parent.name, model, rows)
        assert [label for label, _ in case.expected] == spec["expect"]["predictions"]
        yield case


def _parse_cell(cell, column_type):
    if column_type is None:
        return cell
    if cell.strip() in ("", "?", "NA"):
        return None
    if column_type == "timestamp":
        return datetime.fromisoformat(cell)
    return int(cell) if cell.strip().isdecimal() else float(cell)


def read_reference_rows(path):
    columns = {}
    for column in read_training(path).features.columns:
        values, cells = column.attribute.values, column.cells.tolist()
        known = [True] * len(cells) if column.known is None else column.known.tolist()
        if any(known):
            columns[column.attribute.name] = [
                (cell if values is None else values[cell]) if is_known else None
                for cell, is_known in zip(cells, known, strict=True)
            ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def corrupt_rows(rows, rng):
    """Return `rows` with 10% of the cells missing, and 3% of the categories unseen."""

    def corrupt_cell(value):
        sample = rng.random()
        return None if sample < 0.1 else "unseen" if sample < 0.13 and type(value) is str else value

    return [{name: corrupt_cell(value) for name, value in row.items()} for row in rows]


def make_reference_case(path, max_rows=None, **options):
    """Return a case with up to `max_rows` rows of a data set, first intact and then corrupted."""
    rng = random.Random(path.stem)
    rows = read_reference_rows(path)
    if max_rows and len(rows) > max_rows:
        rows = rng.sample(rows, max_rows)
    model = pydt.learn(path, **options)
    return ExportCase(
        path.stem, model, rows + corrupt_rows(rows, rng), proba=len(model.classes) <= 2
    )


SPECIAL_TEXTS = [
    *("it's", 'say "x"', "back\\slash", "line\nbreak", "tab\t", "carriage\rreturn", "-- x", "/* x"),
    *("'); DROP TABLE data; --", '"""', "%s ~w {{name}}", "a:-b.", "[]", "{}", "-", "dynamic", "|"),
    *("_", "Row", "élan", "日本", "🐧", "\x1b[0m", "\u2028", "\u202e", "select", "node", "class"),
    *("prediction", "t", "answer", "0", "$VAR", "@@ x", "true"),
]


def _make_column_values(rng):
    """Return the values of a random column, close enough together to expose rounding errors."""
    steps = range(rng.randint(3, 9))
    start = datetime(rng.choice([1969, 2024]), 12, 31, 23, 59, 57)
    interval = timedelta(seconds=rng.choice([1, 0.25, 40_000]))
    base = rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30)
    return rng.choice(
        [
            rng.sample(SPECIAL_TEXTS, rng.randint(2, 5)),
            rng.sample(SPECIAL_TEXTS, 24),
            [False, True],
            [step - 4 for step in steps],
            [2**53 - 2 + step for step in steps],
            [math.nextafter(base, math.inf, steps=step) for step in steps],
            [-math.inf, -0.1, 0.3, 1e-7, math.inf],
            [date(2023, 12, 29) + timedelta(step) for step in steps],
            [start + step * interval for step in steps],
            [time(9, step, 0, 250_000 * (step % 2)) for step in steps],
        ]
    )


def make_random_case(seed, has_costs=False, **options):
    """Return a case on a random table. Without `options`, the seed also selects the learner."""
    rng = random.Random(seed)
    names = rng.sample([name for name in SPECIAL_TEXTS if name == name.strip()], rng.randint(1, 4))
    column_values = {name: _make_column_values(rng) for name in names}
    labels = rng.choice([rng.sample(SPECIAL_TEXTS, 3), [False, True], [-1, 7, 10]])

    def make_row(missing_rate):
        return {
            n: None if rng.random() < missing_rate else rng.choice(column_values[n]) for n in names
        }

    label_by_key = {}
    training = [make_row(0.05) for _ in range(150)]
    keys = [tuple(features[name] for name in names[:2]) for features in training]
    targets = [label_by_key.setdefault(key, rng.choice(labels)) for key in keys]
    options = options or rng.choice([{}, {"prune": False}, {"group_values": True}, {"rules": True}])
    if options.get("task") == "regression":
        targets = [labels.index(label) + rng.random() for label in targets]
    if has_costs:
        options["cost"] = {min(targets): 3}
    model = pydt.learn(training, targets, min_leaf=1, **options)
    return ExportCase(f"seed {seed}", model, corrupt_rows([make_row(0.1) for _ in range(30)], rng))
