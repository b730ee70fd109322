"""The form of the SQL: its length, its nesting, and the columns that it adds."""

import itertools
import random
import re
from functools import cache

import pytest
from export.dialect_cases import MODEL_OPTIONS, make_case
from export.saved_models import MOMENTS, make_ensemble, make_rows

import pydt

from support.export_runners import ExportCase, create_case_table, predict_in_database
from support.paths import CREDIT, LOANS, PENGUINS

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

DIALECTS = [
    *(None, "sqlite", "duckdb", "postgresql", "mysql"),
    *("spark", "bigquery", "snowflake", "sqlserver"),
]
MAX_LINE_COUNT, MAX_LINE_LENGTH, MAX_MEAN_LINE_LENGTH = 60, 210, 110
MAX_CASE_DEPTH = 10
LEAF_COUNT = 12

get_case = cache(make_case)


def assert_queries_are_short(path, **options):
    for learner in ({"algorithm": "cart", "prune": False}, {"missing": "branch"}):
        model = pydt.learn(path, max_leaves=LEAF_COUNT, **learner, **options)
        if "algorithm" in learner:
            assert len(model.segments()) == LEAF_COUNT
        for dialect in DIALECTS:
            lines = model.export("sql", proba=True, dialect=dialect).splitlines()
            assert len(lines) <= MAX_LINE_COUNT, (learner, dialect)
            # The longest line may be the constant that lists Unicode's white space characters.
            lengths = sorted(map(len, lines))
            assert lengths[-2] <= MAX_LINE_LENGTH, (learner, dialect)
            assert sum(lengths) <= MAX_MEAN_LINE_LENGTH * len(lines), (learner, dialect)


@pytest.mark.parametrize(
    ("path", "target"),
    [(CREDIT, None), (LOANS, None), (PENGUINS, "species")],
    ids=["credit", "loans", "penguins"],
)
def test_branch_tree_on_example_fits_line_limit(path, target):
    assert_queries_are_short(path, target=target)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((f"data/{name}.arff", None) for name in ("adult", "bank-marketing", "credit-g")),
        *((f"data/{name}.arff", None) for name in ("hypothyroid", "vote")),
        ("hmeq.csv", "BAD"),
    ],
)
def test_branch_tree_on_reference_set_fits_line_limit(shared, name, target):
    assert_queries_are_short(shared / "reference" / name, target=target)


def test_category_that_always_takes_missing_branch_is_omitted(database, load_model):
    """The category 1.0 is kept all the same, or its text would match the category 1."""
    model = load_model(
        ["attribute(kind, text, values(['1', '1.0', east, north, west]), [])"],
        [
            "test(kind, [9, 9], [among(['1', east, west]), or_missing(other)])",
            "test(kind, [6, 4], [equal(east), or_missing(other)])",
            *("leaf(a, [5, 1])", "leaf(b, [1, 3])", "leaf(b, [3, 5])"),
        ],
    )
    assert "NORTH" not in model.export("sql", dialect=database.dialect)
    kinds = ["1", "1.0", "1.00", "east", "WEST", "north", " North", "south", None]
    case = ExportCase("omitted category", model, [{"kind": kind} for kind in kinds])
    assert case.list_mismatches(*predict_in_database([case], database)) == []


@pytest.mark.parametrize("name", ["branch", "rules"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_probabilities_and_leaf_ids_do_not_repeat_conditions(name, dialect):
    model = get_case(name).model
    plain, full = (
        re.findall(r"_size\W [<>]=? \S+", model.export("sql", dialect=dialect, **options))
        for options in ({}, {"proba": True, "leaf": True})
    )
    assert plain == full != []


@pytest.mark.parametrize("name", MODEL_OPTIONS)
def test_leaf_columns_equal_apply(database, name):
    case = get_case(name)
    create_case_table(database, case.model, case.rows)
    query = case.model.export("sql", leaf=True, dialect=database.dialect)
    results = [row[1 + len(case.rows[0]) :] for row in sorted(database.execute(query))]
    ids = case.model.apply(case.rows).reshape(len(case.rows), -1).tolist()
    expected = [(label, *row_ids) for (label, _), row_ids in zip(case.expected, ids, strict=True)]
    assert results == expected


def test_leaf_columns_are_named_as_in_predict(connect_database):
    database = connect_database("sqlite")
    for name, expected in [("branch", ["leaf"]), ("forest", ["leaf_1", "leaf_2", "leaf_3"])]:
        case = get_case(name)
        create_case_table(database, case.model, case.rows)
        cursor = database.connection.execute(case.model.export("sql", leaf=True))
        names = [column[0] for column in cursor.description]
        cursor.close()
        assert names == ["row_id", *case.rows[0], "prediction", *expected]


@pytest.mark.parametrize("name", ["sqlite", "duckdb-portable", "postgresql"])
def test_leaf_columns_of_many_trees_equal_apply(load_model, connect_database, name):
    """Their JSON array is concatenated in parts."""
    rng, database = random.Random(1), connect_database(name)
    model, rows = load_model(*make_ensemble(rng, "identity", 0, [1] * 120)), make_rows(rng, 5)
    create_case_table(database, model, rows)
    results = database.execute(model.export("sql", leaf=True, dialect=database.dialect))
    assert [list(row[-120:]) for row in sorted(results)] == model.apply(rows).tolist()


@pytest.fixture(scope="module")
def complete_tree_case(load_model):
    """No branch of a complete tree is larger than another, so it has the deepest CASE."""
    rng = random.Random(2)
    names = [f"x{level}" for level in range(MAX_CASE_DEPTH + 1)]

    def iter_facts(level):
        if level == len(names):
            yield f"leaf({rng.random()}, {MOMENTS})"
            return
        outcomes = ["at_most(0)", "above(0)"]
        index = rng.randrange(2)
        outcomes[index] = f"or_missing({outcomes[index]})"
        yield f"test({names[level]}, {MOMENTS}, [{', '.join(outcomes)}])"
        for _ in outcomes:
            yield from iter_facts(level + 1)

    attributes = [f"attribute({name}, integer, range(0, 1), [])" for name in names]
    # The first branch of each split is the nested one.
    rows = [
        dict(zip(names, (0,) * (len(names) - 4) + cells, strict=True))
        for cells in itertools.product([0, 1, None], repeat=4)
    ]
    return ExportCase("complete tree", load_model(attributes, list(iter_facts(0)), None), rows)


def test_case_depth_is_within_sql_server_limit(complete_tree_case):
    query = complete_tree_case.model.export("sql", dialect="sqlserver", leaf=True)
    keywords = re.findall(r"\b(?:CASE|END)\b", re.sub("--.*", "", query))
    depths = list(itertools.accumulate(1 if keyword == "CASE" else -1 for keyword in keywords))
    assert depths[-1] == 0 and max(depths) <= MAX_CASE_DEPTH


@pytest.mark.parametrize("find_mismatches", ["sqlite"], indirect=True)
def test_flattened_case_matches_predict(find_mismatches, complete_tree_case):
    assert find_mismatches([complete_tree_case]) == []


HELPER_NAMES = ["_x", "__X", "_kind", "PYDT_leaf", "pydt_text_1", "pydt_padding", "pydt_row"]


@cache
def make_helper_name_case(missing):
    """Every column is tested. The categories have a helper's name after an escaped quote."""
    rng = random.Random(3)
    kinds = ["it's pydt_leaf", "\\' pydt_leaf", "-- pydt_leaf"]
    names = ["x", 'a]" pydt_leaf', *HELPER_NAMES]
    rows = [
        {name: rng.randrange(2) for name in names} | {"kind": rng.choice(kinds)} for _ in range(300)
    ]
    labels = [kinds[sum(map(row.get, names)) > 3 + kinds.index(row["kind"])] for row in rows]
    model = pydt.learn(rows, labels, missing=missing, prune=False)
    assert set(rows[0]) == {name for name in rows[0] if name in str(model)}
    rows = [row | {rng.choice(list(row)): None} for row in rows[:40]]
    return ExportCase("helper names", model, rows)


@pytest.mark.parametrize("missing", ["fractional", "branch"])
def test_training_columns_may_have_helper_names(database, missing):
    case = make_helper_name_case(missing)
    assert case.list_mismatches(*predict_in_database([case], database)) == []


@pytest.mark.parametrize("missing", ["fractional", "branch"])
@pytest.mark.parametrize("name", ["_X", "pydt_leaf", "pydt_row", "pydt_class"])
def test_unknown_column_with_helper_name_does_not_change_result(database, name, missing):
    model = pydt.learn({"x": [1, 2] * 4 + [2]}, ["a", "b"] * 4 + ["b"], missing=missing)
    rows = [{name: 2, "x": 1}, {name: 1, "x": 2}, {name: 1, "x": None}]
    case = ExportCase("unknown column", model, rows)
    try:
        predictions = predict_in_database([case], database)
    except Exception as error:
        assert database.engine in ("mysql", "spark") and "ambiguous" in str(error).lower()
    else:
        assert case.list_mismatches(*predictions) == []
