"""The exports of relational models give `predict`'s labels and probabilities."""

import ast
import csv
import re

import pytest
from relational.conftest import ALEPH_PRELUDE
from relational.test_related_tables import (
    format_instances,
    learn_noise_model,
    make_related,
    make_shop_tables,
)

import pydt

from support.export_runners import create_case_table, format_prolog_term, get_clean_stdout
from support.paths import EXAMPLES
from support.runners import run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

RELATIONAL = EXAMPLES / "relational"


def predict_in_prolog(model, examples, directory, background=None):
    """Return (label, probabilities, leaf id) for each example, from the export without pydt.

    For an example that is a list of values, `classify_ask/2` must give the label too.
    """
    loader = f"{ALEPH_PRELUDE}:- ['{background}'].\n" if background else ""
    (directory / "loader.pl").write_text(loader)
    facts = "".join(f"case_({example}).\n" for example in examples)
    (directory / "model.pl").write_text(f"{model.export('prolog')}\n{facts}")
    goal = (
        "forall(case_(E), ( classify(E, C), classify_probabilities(E, Pairs),"
        "                   ( is_list(E) -> classify_ask([A, V]>>memberchk(A-V, E), C) ; true ),"
        "                   classify_leaf(E, Leaf), pairs_values(Pairs, Ps),"
        "                   format('(\"~w\", ~w, ~w)~n', [C, Ps, Leaf]) ))"
    )
    result = run_prolog(goal, "loader.pl", "model.pl", load_pydt=False, cwd=directory)
    return list(map(ast.literal_eval, get_clean_stdout(result).splitlines()))


def predict_in_pydt(model, rows, **options):
    labels, outputs = model.predict(rows, **options), model.predict_proba(rows, **options)
    leaves = model.apply(rows, **options)
    return list(zip(labels.tolist(), outputs.tolist(), leaves.tolist(), strict=True))


@pytest.fixture(scope="module")
def shop_case():
    """A model, the customers, orders and items that it scores, and pydt's predictions."""
    model = learn_noise_model(1, 0.2, customer_count=60)
    assert "orders" in str(model)
    customers, orders, items = tables = make_shop_tables(2, 40, 0.2)
    return model, tables, predict_in_pydt(model, customers, related=make_related(orders, items))


def test_related_tables_prolog_export_matches_predict(shop_case, tmp_path):
    model, tables, expected = shop_case
    assert predict_in_prolog(model, format_instances(*tables), tmp_path) == expected


def test_related_tables_sql_export_matches_predict(shop_case, database):
    model, tables, expected = shop_case
    if database.dialect == "mysql":
        with pytest.raises(pydt.OptionError, match="would join keys that differ in case"):
            model.export("sql", dialect=database.dialect)
        return
    for name, rows in zip(["data", "orders", "items"], tables, strict=True):
        create_case_table(database, model, rows, name)
    query = model.export("sql", proba=True, leaf=True, dialect=database.dialect)
    results = [row[1 + len(tables[0][0]) :] for row in sorted(database.execute(query))]
    actual = [(label, pytest.approx(output, abs=1e-14), leaf) for label, *output, leaf in results]
    assert actual == expected


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_background_export_matches_predict_with_costs(algorithm, tmp_path):
    with open(RELATIONAL / "loans.csv") as stream:
        rows = [
            row | {"income": int(row["income"]), "debt": int(row["debt"]) if index % 7 else None}
            for index, row in enumerate(csv.DictReader(stream))
        ]
    background, costs = RELATIONAL / "loans.pl", {rows[0]["decision"]: 4}
    model = pydt.learn(rows, background=background, algorithm=algorithm, cost=costs)
    assert re.search(r"\(.*debt.*\)", str(model))
    examples = [
        f"[{', '.join(f'{name}-{format_prolog_term(value)}' for name, value in row.items())}]"
        for row in rows[:50]
    ]
    expected = predict_in_pydt(model, rows[:50], background=background)
    assert predict_in_prolog(model, examples, tmp_path, background) == expected


def test_aleph_export_matches_predict(tmp_path):
    path = RELATIONAL / "wiring.b"
    model = pydt.learn(path)
    texts = (path.with_suffix(suffix).read_text() for suffix in (".f", ".n"))
    examples = re.findall(r"(.+)\.\n", "".join(texts))
    assert predict_in_prolog(model, examples, tmp_path, path) == predict_in_pydt(model, path)
