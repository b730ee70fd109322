"""Run exported code in SWI-Prolog, GNU Prolog, a database or an isolated Python.

Each runner takes export cases and returns, for each, a (label, probabilities) pair for each row.
For a regression model the label is the predicted number, and the probabilities are None.
"""

import ast
import json
import math
import operator
import pickle
import re
import sys
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property, reduce
from itertools import compress, islice

import pytest

import pydt

from support.runners import run_process, run_prolog


@dataclass
class ExportCase:
    """A model, and the rows on which its exports must agree with `predict`."""

    name: str
    model: pydt.Model
    rows: list[dict]
    proba: bool = True
    """Whether to check the probabilities of the SQL export too, where they are slowest."""
    sql_tolerance: float = 1e-14
    """The error allowed in SQL's probabilities, for the rounding of exp and of JSON text."""

    @property
    def is_regression(self):
        return self.model.task == "regression"

    @cached_property
    def expected(self):
        labels = self.model.predict(self.rows).tolist()
        if self.is_regression:
            return [(number, None) for number in labels]
        return list(zip(labels, self.model.predict_proba(self.rows).tolist(), strict=True))

    @cached_property
    def leaves(self):
        return self.model.apply(self.rows).tolist()

    def list_mismatches(self, predictions):
        """List the rows whose `predictions` differ from `predict`'s, in any bit.

        A prediction whose probabilities are None is compared only by its label, and a
        prediction of None, for a row that a database cannot store, is not compared.
        """
        return [
            (self.name, row, expected, actual)
            for row, expected, actual in zip(self.rows, self.expected, predictions, strict=True)
            if actual is not None
            and (actual[0] != expected[0] or (actual[1] is not None and actual[1] != expected[1]))
        ]


def get_clean_stdout(result):
    """Return the stdout of a subprocess, asserting exit code 0 and an empty stderr."""
    assert (result.returncode, result.stderr) in [(0, ""), (0, b"")], result.stdout[-2000:]
    return result.stdout


# Prolog

_PROLOG_DRIVER = """
main :-
    open('queries.pl', read, In), open('predictions.txt', write, Out),
    run_queries(In, Out), close(Out).
run_queries(In, Out) :-
    repeat, read(In, Term), ( Term == end_of_file -> ! ; run_query(Term, Out), fail ).
run_query(query(Name, Instance), Out) :-
    call(Name, Instance, Number), float(Number),
    write_result(Out, Name, Instance, Number).
run_query(query(Name, Classes, Instance), Out) :-
    call(Name, Instance, Class),
    atom_concat(Name, '_probabilities', Probabilities),
    call(Probabilities, Instance, Pairs),
    findall(P, (member(C, Classes), member(C-P, Pairs)), Ps),
    nth0(Index, Classes, Class),
    write_result(Out, Name, Instance, [Index, Ps]).
write_result(Out, Name, Instance, Prediction) :-
    atom_concat(Name, '_leaf', Predicate), call(Predicate, Instance, Leaf),
    write(Out, [Prediction, Leaf]), nl(Out).
"""


def format_prolog_term(value):
    match value:
        case None:
            return "_"
        case bool():
            return str(value).lower()
        case str():
            codes = (f"\\x{ord(c):x}\\" if c < " " or c in "\\'\x7f" else c for c in value)
            return f"'{''.join(codes)}'"
        case float():
            return f"{value:.17e}".replace("inf", "1.0Inf")
        case datetime():
            return f"date_time({value.year},{value.month},{value.day},{_format_time_fields(value)})"
        case date():
            return f"date({value.year},{value.month},{value.day})"
        case time():
            return f"time({_format_time_fields(value)})"
    return str(value)


def format_instance(row):
    pairs = (f"({format_prolog_term(k)})-({format_prolog_term(v)})" for k, v in row.items())
    return f"[{','.join(pairs)}]"


def _format_time_fields(value):
    fraction = f".{value.microsecond:06}" if value.microsecond else ""
    return f"{value.hour},{value.minute},{value.second}{fraction}"


def _predict_in_prolog(cases, directory, run_files):
    """Export every case, and have `run_files` load all the files in one process."""
    files, queries = ["driver.pl"], []
    (directory / "driver.pl").write_text(_PROLOG_DRIVER)
    for number, case in enumerate(cases):
        files.append(f"m{number}.pl")
        source = case.model.export("prolog", name=f"m{number}")
        (directory / files[-1]).write_text(source, encoding="utf-8")
        arguments = f"m{number}"
        if not case.is_regression:
            arguments += f",[{','.join(map(format_prolog_term, case.model.classes))}]"
        for row in case.rows:
            queries.append(f"query({arguments},{format_instance(row)}).\n")
    (directory / "queries.pl").write_text("".join(queries), encoding="utf-8")
    run_files(files)
    lines = (directory / "predictions.txt").read_text().splitlines()
    predictions, leaves = zip(*map(ast.literal_eval, lines), strict=True)
    assert list(leaves) == [leaf for case in cases for leaf in case.leaves]
    predictions = iter(predictions)
    return [
        [
            (result, None) if case.is_regression else (case.model.classes[result[0]], result[1])
            for result in islice(predictions, len(case.rows))
        ]
        for case in cases
    ]


def predict_in_swipl(cases, directory):
    """The files must load in an ASCII locale, with autoloading disabled."""

    def run_files(files):
        goal = (
            "use_module(library(lists), [member/2, nth0/3]), set_prolog_flag(autoload, false), "
            "set_prolog_flag(encoding, utf8), main"
        )
        flags = ["-f", "none", "--on-warning=status"]
        options = {"cwd": directory, "env": {"LC_ALL": "C"}, "timeout": None}
        get_clean_stdout(run_prolog(goal, *files, load_pydt=False, flags=flags, **options))

    return _predict_in_prolog(cases, directory, run_files)


def predict_in_gprolog(cases, directory):
    def run_files(files):
        queries = directory / "queries.pl"
        queries.write_bytes(queries.read_bytes().replace(b"1.0Inf", b"1.0e999"))
        load_flags = [argument for name in files for argument in ("--consult-file", name)]
        command = ["gprolog", *load_flags, "--query-goal", "main,halt"]
        log = get_clean_stdout(run_process(*command, cwd=directory, timeout=None))
        assert not [line for line in log.splitlines() if "warning" in line or "error" in line], log

    return _predict_in_prolog(cases, directory, run_files)


# Python

_PYTHON_DRIVER = """
import importlib, pathlib, pickle, sys
sys.path.insert(0, ".")
predictions, leaves = [], []
for number, rows in enumerate(pickle.loads(pathlib.Path("rows.pickle").read_bytes())):
    m = importlib.import_module(f"m{number}")
    if hasattr(m, "CLASSES"):
        pairs = [(m.classify(r), list(m.classify_probabilities(r).values())) for r in rows]
    else:
        pairs = [(m.predict(r), None) for r in rows]
    predictions.append(pairs)
    leaves.append(list(map(getattr(m, "classify_leaf", None) or m.predict_leaf, rows)))
pickle.dump((predictions, leaves), sys.stdout.buffer)
"""


def predict_in_python(cases, directory):
    """The interpreter is isolated, so that it can import no installed package."""
    for number, case in enumerate(cases):
        (directory / f"m{number}.py").write_text(case.model.export("python"), encoding="utf-8")
    (directory / "rows.pickle").write_bytes(pickle.dumps([case.rows for case in cases]))
    command = [sys.executable, "-ISB", "-Werror", "-c", _PYTHON_DRIVER]
    predictions, leaves = pickle.loads(
        get_clean_stdout(run_process(*command, stdin=b"", cwd=directory, timeout=None))
    )
    assert leaves == [case.leaves for case in cases]
    return predictions


# SQL


def create_case_table(database, model, rows, table="data"):
    """Replace `table` by one with the column row_id, and then those of the dicts `rows`."""
    cell_types, columns = {"row_id": int}, [list(range(len(rows)))]
    nominal = {a.name for a in model.attributes if a.values is not None}
    for name in rows[0]:
        cells = [row[name] for row in rows]
        types = {type(cell) for cell in cells if cell is not None}
        cell_types[name] = types.pop() if len(types) == 1 else str if name in nominal else float
        is_float = cell_types[name] is float
        columns.append([float(c) if is_float and c is not None else c for c in cells])
    database.create_table(cell_types, columns, table)


def _approximate(probabilities, tolerance):
    return pytest.approx(probabilities, rel=0, abs=tolerance) if probabilities else None


def predict_in_database(cases, database):
    """The prediction is None for a row that `database` cannot store, such as one with NaN."""
    predictions = []
    for case in cases:
        is_stored = list(map(database.can_store_row, case.rows))
        results = _run_sql_export(case, list(compress(case.rows, is_stored)), database)
        predictions.append([next(results) if stored else None for stored in is_stored])
    return predictions


def _run_sql_export(case, rows, database):
    create_case_table(database, case.model, rows)
    proba = case.proba and not case.is_regression
    result_rows = database.execute(case.model.export("sql", proba=proba, dialect=database.dialect))
    if not database.preserves_order:
        result_rows.sort(key=operator.itemgetter(0))
    assert [row[0] for row in result_rows] == list(range(len(rows)))
    for label, *output in (row[1 + len(rows[0]) :] for row in result_rows):
        yield label, _approximate(output, case.sql_tolerance)


# JSON


def predict_in_json(cases):
    """Evaluate the document as docs/exports.md describes it."""
    documents = [json.loads(case.model.export("json")) for case in cases]
    predictions = []
    for document, case in zip(documents, cases, strict=True):
        rows = [_read_row(document, row) for row in case.rows]
        assert [_find_leaf_id(document, row) for row in rows] == case.leaves
        predictions.append([_predict_from_document(document, row) for row in rows])
    return predictions


def _read_row(document, raw_row):
    return {a["name"]: _read_value(a, raw_row[a["name"]]) for a in document["attributes"]}


def _find_leaf_id(node, row):
    if "trees" in node:
        return [_find_leaf_id(tree, row) for tree in node["trees"]]
    if "rules" in node:
        return _find_rule(node, row)["id"]
    while "attribute" in node:
        if (value := row[node["attribute"]]) is not None:
            node = _select_child(node, value)
        else:
            node = max(
                _list_children(node),
                key=lambda child: (
                    "takes_missing" in child,
                    _sum_in_order(child.get("weights", [])),
                ),
            )
    return node["id"]


def _find_rule(document, row):
    return next(
        r for r in document["rules"] if all(_condition_holds(c, row) for c in r["conditions"])
    )


def _predict_from_document(document, row):
    if "trees" in document:
        output = _compute_ensemble_output(document, row)
        is_regression = document.get("task") == "regression"
        return (output[0], None) if is_regression else (_select_class(document, output), output)
    node = _find_rule(document, row) if "rules" in document else document
    reached = list(_iter_reached_leaves(node, row, document.get("missing_strategy")))
    if document.get("task") == "regression":
        [(leaf, _)] = reached
        return leaf["value"] if "value" in leaf else _evaluate_linear(leaf["linear"], row), None
    if len(reached) == 1:
        return reached[0][0]["class"], reached[0][0]["probabilities"]
    probabilities = [
        _sum_in_order(weight * leaf["probabilities"][index] for leaf, weight in reached)
        for index in range(len(document["classes"]))
    ]
    return _select_class(document, probabilities), probabilities


def _compute_ensemble_output(document, row):
    leaves = [next(_iter_reached_leaves(tree, row, "branch"))[0] for tree in document["trees"]]
    totals = [
        intercept + sum(leaf["points"][index] for leaf in leaves)
        for index, intercept in enumerate(document["intercepts"])
    ]
    totals = [0, *totals] if document["link"] == "logistic" else totals
    guards = [
        guard
        for guard in document.get("guards", [])
        if all(_condition_holds(condition, row) for condition in guard["conditions"])
    ]
    if not guards:
        return _apply_link(document, totals)
    if "classes" not in document:
        low = max(guard.get("min", -math.inf) for guard in guards)
        high = min(guard.get("max", math.inf) for guard in guards)
        return [min(max(*_apply_link(document, totals), low), high)]
    forbidden = [label for guard in guards for label in guard["forbid"]]
    probabilities = _share_among_allowed(document, totals, forbidden)
    return [probabilities.get(label, 0.0) for label in document["classes"]]


def _share_among_allowed(document, totals, forbidden):
    totals = dict(zip(document["classes"], totals, strict=True))
    allowed = {label: total for label, total in totals.items() if label not in forbidden}
    if order := document.get("median_order"):
        for label in set(forbidden):
            nearest = min(allowed, key=lambda other: abs(order.index(other) - order.index(label)))
            allowed[nearest] += totals[label]
    elif document["link"] == "identity":
        weights = allowed if sum(allowed.values()) > 0 else dict.fromkeys(allowed, 1)
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}
    return dict(zip(allowed, _apply_link(document, allowed.values()), strict=True))


def _apply_link(document, totals):
    scores = [total / document["divisor"] for total in totals]
    if document["link"] == "identity":
        return scores
    weights = [math.exp(max(score - max(scores), -700)) for score in scores]
    return [weight / _sum_in_order(weights) for weight in weights]


def _evaluate_linear(linear, row):
    total = linear["intercept"]
    for term in linear["terms"]:
        value = row[term["attribute"]]
        if "fill" in term:
            factor = term["fill"] if value is None else min(max(value, term["min"]), term["max"])
        else:
            factor = value is None if "is_missing" in term else value in term["values"]
        total += term["coefficient"] * factor
    return min(max(total, linear["min"]), linear["max"])


def _select_class(document, probabilities):
    scores = [
        _sum_in_order(factor * probabilities[index] for index, factor in terms)
        for terms in document.get("score_terms", [])
    ] or probabilities
    best = 0
    for index, score in enumerate(scores):
        if score - scores[best] > 1e-6:
            best = index
    return document["classes"][best]


def _sum_in_order(numbers):
    """The built-in `sum` compensates for rounding, and so differs in the last bit."""
    return reduce(operator.add, numbers, 0.0)


def _iter_reached_leaves(root, row, strategy):
    """Yield (leaf, weight) for each leaf that `row` reaches, from left to right."""
    pending = [(root, 1.0)]
    while pending:
        node, weight = pending.pop()
        if "attribute" not in node:
            yield node, weight
        elif (value := row[node["attribute"]]) is not None:
            pending.append((_select_child(node, value), weight))
        elif strategy == "branch":
            [child] = [child for child in _list_children(node) if child.get("takes_missing")]
            pending.append((child, weight))
        else:
            children = _list_children(node)
            totals = [_sum_in_order(child["weights"]) for child in children]
            totals = totals if any(totals) else [1] * len(children)
            node_total = _sum_in_order(totals)
            pairs = zip(children, totals, strict=True)
            pending += reversed([(c, weight * (total / node_total)) for c, total in pairs if total])


def _list_children(node):
    return [
        *node.get("branches", {}).values(),
        *(group["tree"] for group in node.get("groups", [])),
        *(
            node[key]
            for key in ("le", "gt", "is_missing", "not_missing", "otherwise")
            if key in node
        ),
    ]


def _read_value(attribute, value):
    """Return `value` as the document writes it, or None if it is missing or unseen."""
    if "values" in attribute:
        if value is None or value in attribute["values"]:
            return value
        keys = attribute["spellings"] | {
            str(category): category for category in attribute["values"]
        }
        trimmed = str(value).strip().strip("\ufeff")
        numeral = trimmed.rstrip("0").rstrip(".") if re.fullmatch(r"\d*\.\d*", trimmed) else None
        return next((keys[key] for key in (str(value), trimmed, numeral) if key in keys), None)
    value = str(value) if isinstance(value, date | time) else value
    return None if {value, str(value)} & set(attribute.get("na_values", [])) else value


def _condition_holds(condition, row):
    value = row.get(condition["attribute"])
    if value is None:
        return "is_missing" in condition or "or_missing" in condition
    if "is_missing" in condition or "not_missing" in condition:
        return "not_missing" in condition
    if "values" in condition:
        return value in condition["values"]
    return value <= condition["le"] if "le" in condition else value > condition["gt"]


def _select_child(node, value):
    if "not_missing" in node:
        return node["not_missing"]
    if "threshold" in node:
        return node["le" if value <= node["threshold"] else "gt"]
    if "groups" in node:
        subtrees = (group["tree"] for group in node["groups"] if value in group["values"])
        return next(subtrees, None) or node["otherwise"]
    for key, child in node["branches"].items():
        if value == (key if isinstance(value, str) else json.loads(key)):
            return child
    return node["otherwise"]
