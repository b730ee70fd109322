"""Each dialect's names, literals and limits. sqlglot stands in for databases that are not run."""

from functools import cache

import pytest
import sqlglot
from export.dialect_cases import CASE_NAMES, SYNTAX_TEXTS, make_case
from sqlglot import exp

import pydt

from support.databases import DuckDB
from support.export_runners import create_case_table, predict_in_database

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

PARSED_DIALECTS = {"bigquery": "bigquery", "snowflake": "snowflake", "sqlserver": "tsql"}
"""sqlglot's name for each dialect whose database the tests cannot run."""

get_case = cache(make_case)


class TranspiledDatabase(DuckDB):
    """DuckDB, which runs sqlglot's translation of each query in `dialect`."""

    preserves_order = False

    def __init__(self, connection, dialect):
        super().__init__(connection)
        self.dialect = dialect

    def execute(self, statement):
        if statement.startswith("--"):
            query = parse_query(statement, self.dialect)
            for node in reversed(list(query.walk())):
                node.replace(complete_translation(node, self.dialect))
            statement = query.sql("duckdb", comments=False)
        return super().execute(statement)


def complete_translation(node, dialect):
    """Return `node` as DuckDB needs it, where sqlglot has no translation or lacks the types."""
    match node:
        case exp.Collate() | exp.Collation():  # DuckDB compares code points by default
            return node.this
        case exp.National():
            return exp.Literal.string(node.name)
        case exp.Anonymous(name="NCHAR"):
            return exp.func("chr", *node.expressions)
        case exp.Add(expression=exp.Chr() | exp.Literal(is_string=True)):
            return exp.DPipe(this=node.this, expression=node.expression)
        case exp.Anonymous(name="SQL_VARIANT_PROPERTY"):  # no test column has the type real
            return exp.Literal.string("float")
        case exp.NumberToStr():
            return exp.cast(node.this, "TEXT")
        case exp.Anonymous(name="SWITCHOFFSET"):
            return node.expressions[0]
        case exp.DataType(this=exp.DataType.Type.FLOAT):  # SQL Server's has 64 bits
            return exp.DataType.build("DOUBLE")
        case exp.DataType(this=exp.DataType.Type.BIT):
            return exp.DataType.build("BOOLEAN")
        case exp.Join(this=exp.Lateral() as lateral):
            side = "INNER" if lateral.args["cross_apply"] else "LEFT"
            table = exp.Lateral(this=lateral.this, alias=lateral.args["alias"])
            return exp.Join(this=table, side=side, on=exp.true())
        case exp.Bracket(expressions=[index]) if dialect == "snowflake":  # from 0
            return exp.func("list_extract", node.this, index + 1)
    return node


def parse_query(text, dialect):
    [query] = sqlglot.parse(text, PARSED_DIALECTS[dialect])
    assert isinstance(query, exp.Select)
    return query


def learn_from_column(name):
    return pydt.learn({name: [0, 1] * 4}, ["a", "b"] * 4, missing="branch")


@pytest.mark.parametrize("dialect", PARSED_DIALECTS)
def test_transpiled_export_matches_predict(connect_database, dialect):
    """The case `text` also shows that each string literal survives the dialect's tokenizer."""
    cases = list(map(get_case, CASE_NAMES))
    database = TranspiledDatabase(connect_database("duckdb").connection, dialect)
    for case, predictions in zip(cases, predict_in_database(cases, database), strict=True):
        assert case.list_mismatches(predictions) == []


def test_text_stays_text_in_categories_labels_and_comments(database):
    case = get_case("text")
    assert case.list_mismatches(*predict_in_database([case], database)) == []


@pytest.mark.parametrize(
    ("database", "statement", "reset_statement"),
    [
        ("postgresql", "SET standard_conforming_strings = off", "RESET ALL"),
        ("mariadb", "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'", "SET sql_mode = DEFAULT"),
        ("mariadb", "SET character_set_connection = latin1", "SET NAMES utf8mb4"),
    ],
    indirect=["database"],
)
def test_string_literals_are_independent_of_session_settings(database, statement, reset_statement):
    case = get_case("text")
    create_case_table(database, case.model, case.rows)
    database.execute(statement)
    try:
        rows = database.execute(case.model.export("sql", dialect=database.dialect))
    finally:
        database.execute(reset_statement)
    assert [row[-1] for row in sorted(rows)] == [label for label, _ in case.expected]


def test_export_can_be_a_view_with_long_and_similar_names(database):
    prefix = "é" * 29
    labels = [f"{prefix * 3}{suffix}" for suffix in ("a", "b ", "🐧")]
    rows = [{f"{prefix}long1": n // 2, f"{prefix}long2": n % 2} for n in range(3)]
    model = pydt.learn(rows * 3, labels * 3, min_leaf=1, missing="branch")
    create_case_table(database, model, rows)
    query = model.export("sql", dialect=database.dialect, proba=True)
    database.execute(f"CREATE VIEW scored AS {query}")
    try:
        assert [row[3] for row in sorted(database.execute("SELECT * FROM scored"))] == labels
    finally:
        database.execute("DROP VIEW scored")


@pytest.mark.parametrize("dialect", PARSED_DIALECTS)
def test_table_name_survives_the_tokenizer(dialect):
    model = get_case("boolean").model
    for name in SYNTAX_TEXTS:
        if (dialect, name) != ("sqlserver", "$(x)"):
            query = parse_query(model.export("sql", dialect=dialect, table=name), dialect)
            assert name in {table.name for table in query.find_all(exp.Table)}


@pytest.mark.parametrize(
    ("dialect", "name", "expected_message"),
    [
        ("spark", "${x}", "starts a variable"),
        ("sqlserver", "$(x)", "starts a variable"),
        ("bigquery", "Sepal.Length", r"cannot contain the character U\+002E"),
        ("mysql", "🐧", r"cannot contain the character U\+1F427"),
    ],
)
def test_export_rejects_name_that_dialect_cannot_hold(dialect, name, expected_message):
    with pytest.raises(pydt.ModelError, match=expected_message):
        learn_from_column(name).export("sql", dialect=dialect)


@pytest.mark.parametrize(("dialect", "prefix"), [("spark", "${"), ("sqlserver", "$(")])
def test_export_has_no_variable_reference(dialect, prefix):
    assert prefix not in get_case("text").model.export("sql", dialect=dialect, proba=True)


def test_export_rejects_unknown_dialect():
    choices = "sqlite, duckdb, postgresql, mysql, spark, bigquery, snowflake, sqlserver"
    with pytest.raises(pydt.OptionError, match=f"dialect must be one of {choices}, not"):
        learn_from_column("x").export("sql", dialect="oracle")
