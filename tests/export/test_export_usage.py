"""Requesting an export through each interface, and calling the exported code."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone

import duckdb
import pandas as pd
import pytest

import pydt

from support.export_runners import ExportCase, get_clean_stdout
from support.paths import PENGUINS, TENNIS
from support.runners import invoke_cli, run_prolog

CODE_FORMATS = ["prolog", "sql", "python", "json"]

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


@pytest.fixture(scope="module")
def penguins():
    return pydt.learn(PENGUINS, target="species")


@pytest.fixture(
    params=[{}, {"algorithm": "cart"}, {"rules": True}],
    ids=["c45", "cart", "rules"],
    scope="module",
)
def tree_or_rules(request):
    return pydt.learn(PENGUINS, target="species", **request.param)


@pytest.fixture
def saved_path(penguins, tmp_path):
    penguins.save(tmp_path / "model")
    return str(tmp_path / "model")


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def load_python_export(model, **options):
    namespace = {}
    exec(model.export("python", **options), namespace)
    return namespace


def predict_in_sql(connection, model):
    return [row[-1] for row in connection.execute(model.export("sql")).fetchall()]


def test_export_is_identical_across_interfaces(penguins, saved_path, tmp_path):
    goal = f"dt_load(model, M), forall(member(F, {CODE_FORMATS}), dt_export(M, F, [file(F)]))"
    get_clean_stdout(run_prolog(goal, cwd=tmp_path))
    for to in CODE_FORMATS:
        printed = invoke_cli("export", saved_path, "--to", to).stdout
        assert printed == (tmp_path / to).read_text() == penguins.export(to)


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--to", "cobol"], "prolog"),
        (["--to", "prolog", "--name", "My rules"], "--name must be a lowercase letter"),
        (["--to", "prolog", "--name", "sort"], "sort/2"),
        (["--to", "python", "--name", "class"], "--name cannot be class"),
        (["--to", "python", "--table", "t"], "--table cannot be given"),
        (["--to", "json", "--proba"], "--proba cannot be given"),
        (["--to", "sql", "--table", "a..b"], "--table must be a name"),
    ],
)
def test_invalid_option_leaves_output_file_unchanged(
    saved_path, tmp_path, options, expected_message
):
    output = tmp_path / "output"
    output.write_text("previous contents")
    result = invoke_cli("export", saved_path, *options, "-o", output)
    assert (result.exit_code, output.read_text()) == (2, "previous contents")
    assert expected_message in result.stderr


def test_export_matches_merged_spellings(find_mismatches, tmp_path):
    spellings = ["red", "red", "RED", " Red", "blue", "blue", "Blue", "blue", "blue"]
    lines = [f'"{cell}",{cell.strip().lower()}ish\n' for cell in spellings * 3]
    (tmp_path / "train.csv").write_text("colour,look\n" + "".join(lines))
    case = ExportCase("", pydt.learn(tmp_path / "train.csv"), [{"colour": c} for c in spellings])
    assert [label for label, _ in case.expected] == ["redish"] * 4 + ["blueish"] * 5
    assert find_mismatches([case]) == []


def test_prolog_export_is_deterministic_validates_input_and_prefixes_names(penguins, tmp_path):
    (tmp_path / "rules.pl").write_text(penguins.export("prolog", name="bird"))
    goals = [
        "call_cleanup(bird([island-'Dream'], C), Det = true), C-Det == 'Chinstrap'-true",
        "\\+ bird([island-'Dream'], 'Adelie')",
        "X is nan, bird_probabilities([bill_length_mm-X], P), bird_probabilities([], P)",
        "catch((bird([isle-'Dream'], _), fail), error(existence_error(_, isle), _), true)",
        "catch((bird([bill_length_mm-long], _), fail), error(type_error(_, long), _), true)",
        "catch((bird(_, _), fail), error(type_error(_, _), _), true)",
        "forall((source_file(H, F), sub_atom(F, _, _, 0, 'rules.pl')),"
        "       (functor(H, Name, _), sub_atom(Name, 0, _, _, bird)))",
    ]
    get_clean_stdout(run_prolog(goals, "rules.pl", load_pydt=False, cwd=tmp_path))


def test_python_export_does_not_declare_target_as_source_encoding():
    model = pydt.learn({"x": [1, 2] * 4, "encoding": ["a", "b"] * 4})
    namespace = {}
    exec(model.export("python").encode(), namespace)
    assert namespace["classify"]({"x": 2}) == "b"


def test_prolog_rules_enumerate_inputs_for_class(tmp_path):
    model = pydt.learn(TENNIS)
    (tmp_path / "rules.pl").write_text(model.export("prolog"))
    goal = "forall(classify_rule(_, [outlook-O|_], no), writeln(O))"
    outlooks = get_clean_stdout(run_prolog(goal, "rules.pl", load_pydt=False, cwd=tmp_path))
    assert len(set(outlooks.split())) == 2 and "overcast" not in outlooks


def test_export_rejects_misspelt_column(tree_or_rules, sqlite):
    pd.read_csv(PENGUINS).rename(columns={"island": "isle"}).to_sql("data", sqlite)
    with pytest.raises(sqlite3.OperationalError, match=r"no such column: t\.island"):
        predict_in_sql(sqlite, tree_or_rules)
    with pytest.raises(KeyError, match="the row has no"):
        load_python_export(tree_or_rules)["classify"]({"isle": "Dream"})


def test_export_accepts_cells_as_text(tree_or_rules, sqlite):
    """csv.DictReader and SQLite's .import give every cell as text."""
    expected = tree_or_rules.predict(PENGUINS).tolist()
    rows = list(csv.DictReader(io.StringIO(PENGUINS.read_text())))
    assert list(map(load_python_export(tree_or_rules)["classify"], rows)) == expected
    pd.DataFrame(rows).to_sql("data", sqlite)
    assert predict_in_sql(sqlite, tree_or_rules) == expected


@pytest.mark.parametrize("find_mismatches", ["duckdb", "postgresql", "python"], indirect=True)
def test_export_treats_nan_as_missing(tree_or_rules, find_mismatches):
    rows = pd.read_csv(PENGUINS).dropna().to_dict("records")[::30]
    rows = [row | {"flipper_length_mm": float("nan")} for row in rows]
    assert find_mismatches([ExportCase("", tree_or_rules, rows)]) == []


def test_typed_cells_match_categories_learned_from_text(tmp_path, sqlite):
    path = tmp_path / "train.csv"
    path.write_text("paid,zone,y\n" + "true,1,a\ntrue,2,b\nfalse,1,c\nfalse,2,c\n" * 3)
    model, frame = pydt.learn(path, nominal=["zone"]), pd.read_csv(path)
    expected = frame["y"].tolist()
    assert list(map(load_python_export(model)["classify"], frame.to_dict("records"))) == expected
    frame.to_sql("data", sqlite)
    assert predict_in_sql(sqlite, model) == expected
    with duckdb.connect() as connection:
        connection.register("data", frame)
        assert predict_in_sql(connection, model) == expected


@pytest.mark.parametrize("unit", ["date", "timestamp"])
def test_export_reads_iso_timestamps_and_rejects_unexpected_zone(unit, sqlite):
    days = [datetime(2024, 1, 1 + n, 12) for n in range(10)]
    cells = [day.date() if unit == "date" else day for day in days]
    model = pydt.learn([{"when": cell} for cell in cells], ["old"] * 5 + ["new"] * 5)
    timestamps = [days[4] + timedelta(hours=hours) for hours in (-12, -1, 0, 1, 12)]
    expected = model.predict([{"when": timestamp} for timestamp in timestamps]).tolist()
    classify = load_python_export(model)["classify"]
    zoned = [
        (m + timedelta(hours=13)).replace(tzinfo=timezone(timedelta(hours=13))) for m in timestamps
    ]
    for classifier in (classify, model.predict):
        with pytest.raises(ValueError, match="training values had no time zone"):
            classifier({"when": zoned[0]})
    for time_format in ("%F %T", "%FT%T", "%F %T.%f", "%F %T+00:00"):
        texts = [timestamp.strftime(time_format) for timestamp in timestamps]
        assert [classify({"when": text}) for text in texts] == expected
        pd.DataFrame({"when": texts}).to_sql("data", sqlite, if_exists="replace")
        assert predict_in_sql(sqlite, model) == expected


@pytest.mark.parametrize("find_mismatches", ["sqlite"], indirect=True)
def test_sql_reads_column_named_as_boolean_keyword(find_mismatches):
    rows = [{"True": n % 2} for n in range(8)]
    assert find_mismatches([ExportCase("", pydt.learn(rows, ["a", "b"] * 4), rows)]) == []


def test_sql_quotes_names_and_makes_new_columns_unique(sqlite):
    rows = [{"prediction": n % 2} for n in range(8)]
    model = pydt.learn(rows, ["ab", "AB"] * 4)
    pd.DataFrame(rows).to_sql('my "odd" table', sqlite, index=False)

    def get_column_names(**options):
        query = model.export("sql", table='main.my "odd" table', **options)
        return [column[0] for column in sqlite.execute(f"SELECT * FROM ({query})").description]

    assert get_column_names(proba=True) == ["prediction", "prediction_2", "p_AB", "p_ab_2"]
    assert get_column_names(name="my guess") == ["prediction", "my guess"]


@pytest.mark.parametrize("name", ["weather", "soybean"])
def test_json_export_equals_j48_tree(shared, name):
    def load_rounded_json(text):
        return json.loads(
            text,
            parse_float=lambda digits: round(float(digits), 6),
            object_hook=lambda node: {
                key: node[key] for key in node.keys() - {"id", "probabilities"}
            },
        )

    golden = load_rounded_json((shared / "reference" / "golden" / f"{name}.j48.json").read_text())[
        "pruned"
    ]
    tree = load_rounded_json(
        pydt.learn(shared / "reference" / "data" / f"{name}.arff").export("json")
    )
    del tree["target"], tree["classes"], tree["attributes"], tree["missing_strategy"]
    assert tree == golden


@pytest.mark.parametrize(
    ("option", "expected_message"),
    [("name(3)", "name must be an atom, not 3"), ("colour(red)", "colour(red) is not an option")],
)
def test_dt_export_rejects_invalid_option(saved_path, option, expected_message):
    result = run_prolog(f"dt_load('{saved_path}', M), dt_export(M, prolog, [{option}])")
    assert (result.returncode != 0, result.stdout) == (True, "")
    assert expected_message in result.stderr
