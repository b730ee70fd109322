"""Every export reads a value as predict does, whatever its spelling, type, collation or zone."""

import runpy
import sqlite3
import unicodedata
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import pydt

from support.export_runners import ExportCase, predict_in_database

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

TOKYO = timezone(timedelta(hours=9))
PORTABLE_ENGINES = [
    engine + suffix for engine in ("sqlite", "duckdb", "postgresql") for suffix in ("", "-portable")
]


def learn_distinct_classes(values, **options):
    """Return a model that gives each of the `values` a class of its own."""
    labels = [f"c{index}" for index in range(len(values))]
    rows = [{"x": value} for value in values for _ in range(3)]
    return pydt.learn(rows, [label for label in labels for _ in range(3)], min_leaf=1, **options)


def learn_from_text(tmp_path, cells, separator=",", **options):
    lines = [f'"{cell}"{separator}c{index}\n' for index, cell in enumerate(cells)] * 3
    (tmp_path / "train.csv").write_text(f"x{separator}y\n{''.join(lines)}", encoding="utf-8")
    return pydt.learn(tmp_path / "train.csv", min_leaf=1, **options)


def predict_literals(database, model, column_type, literals):
    """Return the export's labels for the SQL `literals` of `column_type`."""
    database.create_literal_table(column_type, literals)
    query = model.export("sql", dialect=database.dialect)
    rows = database.execute(f"SELECT n, prediction FROM ({query}) AS scored")
    return [label for _, label in sorted(rows)]


def quote_all(cells):
    return [f"'{cell}'" for cell in cells]


def predict_all(model, cells):
    return model.predict({"x": list(cells)}).tolist()


@pytest.mark.parametrize(
    "options", [{}, {"rules": True}, {"nominal": ["x"]}, {"missing": "branch"}], ids=str
)
def test_export_matches_category_spellings(find_mismatches, options):
    values = ["yes", "Grün", "ЮЛЯ", "ab", "AB", "New York", "pad ", "pad", "007", "1.50"]
    inputs = [
        *values,
        *("Yes", "YES", " yes\t", "yEs", "yes\r\n", "\u00a0yes\u3000", "\ufeffYES", "grün", "GRÜN"),
        *(unicodedata.normalize("NFD", "grün"), "Юля", "юля ", "Ab", " AB", "new york"),
        *(" pad", "Pad", "7", "7.00", "07", "1.5", "1.500", "15", "", "à", "other"),
    ]
    case = ExportCase("", learn_distinct_classes(values, **options), [{"x": x} for x in inputs])
    assert find_mismatches([case]) == []


@pytest.mark.parametrize(
    ("values", "inputs"),
    [
        (["no", "yes"], [False, True]),
        (["N", "Y"], [0, 1]),
        ([False, True], ["False", "TRUE", "1", "0.0"]),
        (["1", "2", "10"], [1.0, 2.0, 10.0]),
        ([1, 2, 10], ["1", " 2", "10.0"]),
        (["0.0001", "12345678", "20000000"], [0.0001, 12345678.0, 2e7]),
        ([0.1, 1e-7, 2.5e20], [0.1, 1e-7, 2.5e20]),
    ],
    ids=str,
)
def test_export_matches_category_given_in_another_type(find_mismatches, values, inputs):
    model = learn_distinct_classes(values, nominal=["x"], smoothing=0)
    case = ExportCase("", model, [{"x": x} for x in inputs])
    assert all(max(probabilities) == 1 for _, probabilities in case.expected)
    assert find_mismatches([case]) == []


def test_export_matches_predict_on_ordinal_and_grouped_values(find_mismatches):
    levels = [f"level{index}" for index in range(40)]
    rows = [{"x": level, "z": index % 3} for level in levels[::2] for index in range(6)]
    labels = [(levels.index(row["x"]) // 15 + (row["z"] == 0)) % 3 for row in rows]
    inputs = [{"x": x, "z": z} for x in [*levels, None, "new"] for z in (0, 1, None)]
    cases = [
        ExportCase(str(options), pydt.learn(rows, labels, **options), inputs)
        for options in (
            {"ordinal": {"x": levels}},
            {"ordinal": {"x": levels}, "rules": True},
            {"ordinal": {"x": levels}, "algorithm": "cart"},
            {"group_values": True},
        )
    ]
    assert find_mismatches(cases) == []


@pytest.mark.parametrize("column_type", ["FLOAT4", "FLOAT8", "DECIMAL(12, 3)"])
def test_sql_threshold_is_independent_of_float_width(database, column_type):
    values = [0.1, 0.3, 0.7, 2.1, 1234.567, 16777220.0]
    if database.engine == "spark":
        column_type = {"FLOAT4": "FLOAT", "FLOAT8": "DOUBLE"}.get(column_type, column_type)
    if (database.engine, column_type) == ("mysql", "FLOAT4"):  # which prints only 6 digits
        values[-2:] = [1234.57, 16777200.0]
    model = learn_distinct_classes(values)
    assert predict_literals(database, model, column_type, values) == [
        f"c{n}" for n in range(len(values))
    ]


def test_sql_overrides_or_rejects_case_insensitive_collation(database):
    if database.engine == "postgresql":
        database.execute(
            "CREATE COLLATION IF NOT EXISTS nocase "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    column_types = {"mysql": "TEXT CHARACTER SET latin1", "spark": "STRING COLLATE UTF8_LCASE"}
    column_type = column_types.get(database.engine, "TEXT COLLATE nocase")
    cells = ["ab", "AB", "cd", "CD", "çd"]
    for values in (["ab", "AB", "cd"], ["ab", "cd"]):
        model = learn_distinct_classes(values)
        is_rejected = database.engine != "sqlite" and not database.dialect and "AB" not in values
        expected = [None] * len(cells) if is_rejected else predict_all(model, cells)
        assert predict_literals(database, model, column_type, quote_all(cells)) == expected


def test_sql_accepts_enum_without_a_training_value(database):
    column_type = "ENUM ('red', 'blue')"
    if database.engine in ("sqlite", "spark"):
        pytest.skip(f"{database.engine} has no enums")
    if database.engine == "postgresql":
        database.execute("DROP TYPE IF EXISTS colour CASCADE")
        database.execute(f"CREATE TYPE colour AS {column_type}")
        column_type = "colour"
    model = learn_distinct_classes(["red", "green", "blue"])
    assert predict_literals(database, model, column_type, ["'red'", "'blue'"]) == ["c0", "c2"]


@pytest.mark.parametrize("session_zone", ["America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize(
    "step", [timedelta(days=1), timedelta(hours=5), timedelta(milliseconds=250)], ids=str
)
@pytest.mark.parametrize("zone", [UTC, TOKYO], ids=["utc", "tokyo"])
def test_sql_timestamps_are_independent_of_time_zone(database, zone, step, session_zone):
    start = datetime(2024, 3, 9, tzinfo=UTC)  # clocks change in New York the next day
    values = [(start + index * step).astimezone(zone) for index in range(4)]
    model = learn_distinct_classes(values)
    offsets = [UTC, TOKYO, timezone(-timedelta(hours=3, minutes=30))]
    microsecond = timedelta(microseconds=1)
    inputs = [
        (v + n * microsecond).astimezone(z) for v in values for n in (-1, 0, 1) for z in offsets
    ]
    texts = [timestamp.isoformat().replace("+00:00", "Z") for timestamp in inputs]
    if database.engine == "mysql":
        pytest.skip("MySQL has no type with a time zone")
    column_type = "TIMESTAMP_LTZ" if database.engine == "spark" else "TIMESTAMPTZ"
    with database.set_time_zone(session_zone):
        labels = predict_literals(database, model, column_type, quote_all(texts))
    assert labels == predict_all(model, inputs)


def test_sql_reads_naive_timestamps_in_any_session_time_zone(database):
    values = [datetime(2024, 3, 10, hour, 30) for hour in range(4)]  # 02:30 is skipped in New York
    inputs = [value + timedelta(microseconds=n) for value in values for n in (-1, 0, 1)]
    case = ExportCase("", learn_distinct_classes(values), [{"x": x} for x in inputs])
    with database.set_time_zone("-05:00" if database.engine == "mysql" else "America/New_York"):
        assert case.list_mismatches(*predict_in_database([case], database)) == []


TEXT_TIME_DATABASES = ["sqlite", "duckdb", "postgresql", "duckdb-portable", "postgresql-portable"]


@pytest.mark.parametrize("database", TEXT_TIME_DATABASES, indirect=True)
def test_sql_converts_offset_to_utc_for_naive_model(database):
    model = learn_distinct_classes([datetime(2024, 1, 1, hour) for hour in (0, 10)])
    texts = ["2024-01-01 10:00:00+00:00", "2024-01-01 10:00:00+10:00", "2024-01-01 00:00:00-10:00"]
    assert predict_literals(database, model, "TEXT", quote_all(texts)) == ["c1", "c0", "c1"]


@pytest.mark.parametrize("database", TEXT_TIME_DATABASES, indirect=True)
def test_sql_reads_months_and_missing_texts_in_text_column(database):
    dates = [date(2024, month, 1) for month in (1, 3, 5)]
    times = [time(hour) for hour in (1, 3, 5)]
    for values, texts in [(dates, ["2024-01", " 2024-05", "2024-03-01"]), (times, ["03:00:00"])]:
        model = learn_distinct_classes(values)
        expected = model.predict([{"x": x} for x in (*texts, *[None] * 4)]).tolist()
        literals = quote_all([*texts, "", "?", "N/A", "-"])
        assert predict_literals(database, model, "TEXT", literals) == expected


@pytest.mark.parametrize("database", PORTABLE_ENGINES, indirect=True)
def test_sql_reads_iso_text_of_any_precision(database):
    model = learn_distinct_classes([datetime(2024, 1, 1, hour, tzinfo=UTC) for hour in (0, 10, 11)])
    texts = [
        *("2024-01-01", "2024-01-01T00:00", "2024-01-01T10:00Z", "2024-01-01 10:00:00.000Z"),
        *("2024-01-01T10:00:00.001", "2024-01-01 19:00+09", "2024-01-01T05:30:01-0430", ""),
    ]
    assert predict_literals(database, model, "TEXT", quote_all(texts)) == predict_all(model, texts)


@pytest.mark.parametrize("database", PORTABLE_ENGINES, indirect=True)
def test_sql_reads_infinite_dates(database):
    model = learn_distinct_classes([date(2024, 1, 1), date(2024, 1, 2)])
    assert predict_literals(database, model, "DATE", ["'-infinity'", "'infinity'"]) == ["c0", "c1"]


def test_sql_reads_times_of_day(database):
    model = learn_distinct_classes([time(9), time(9, 30), time(17)])
    texts = ["08:59:59", "09:00:00", "09:00:00.5", "09:30:00", "09:30:01"]
    column_type = {"mysql": "TIME(6)", "spark": "STRING"}.get(database.engine, "TIME")
    assert predict_literals(database, model, column_type, quote_all(texts)) == predict_all(
        model, texts
    )


def test_sql_reads_durations_only_with_dialect(database):
    seconds = [-90, 0.5, 3600, 90_000, 864_000]
    model = learn_distinct_classes([timedelta(seconds=n) for n in seconds])
    expected = [f"c{index}" for index in range(len(seconds))]
    if not database.dialect:
        with pytest.raises(pydt.OptionError, match=r"dialect must be given.*x is a duration"):
            model.export("sql")
        return
    assert predict_literals(database, model, "DECIMAL(12, 3)", seconds) == expected
    column_type, texts = {
        "mysql": ("TIME(6)", ["-00:01:30", "00:00:00.5", "01:00:00", "25:00:00", "240:00:00"]),
        "spark": (
            "INTERVAL DAY TO SECOND",
            ["-0 00:01:30", "0 00:00:00.5", "0 01:00:00", "1 01:00:00", "10 00:00:00"],
        ),
    }.get(
        database.engine,
        ("INTERVAL", ["-00:01:30", "00:00:00.5", "01:00:00", "1 day 01:00:00", "10 days"]),
    )
    if database.engine != "sqlite":
        assert predict_literals(database, model, column_type, quote_all(texts)) == expected


@pytest.mark.parametrize("database", ["sqlite", "sqlite-portable", "mariadb"], indirect=True)
def test_sql_reads_numerals_in_text_column_or_gives_null(database):
    model = learn_distinct_classes([1, 1000, 2000], missing="branch")
    texts = [" 1 ", "1e3", "+1000.5", "", "NA", "-"]
    expected = [*predict_all(model, texts), None, None]
    assert (
        predict_literals(database, model, "TEXT", quote_all([*texts, "1,500", "high"])) == expected
    )


@pytest.mark.parametrize("database", ["sqlite", "sqlite-portable"], indirect=True)
class TestTextInSqlite:
    @pytest.mark.parametrize(
        ("cells", "separator", "others"),
        [
            (["$0.50", "$950", "$1,200.50", "$1,000,000"], ",", ["$1,200", "-$3", "1200.6"]),
            (["0,5", "950", "1.200", "1.200,5", "1.000.000"], ";", ["1,200", "0.75", "1 200"]),
        ],
    )
    def test_export_reads_numbers_in_training_format(
        self, database, tmp_path, cells, separator, others
    ):
        model = learn_from_text(tmp_path, cells, separator)
        expected = [model.predict({"x": cell}) for cell in cells + others]
        assert expected[: len(cells)] == [f"c{index}" for index in range(len(cells))]
        assert predict_literals(database, model, "TEXT", quote_all(cells + others)) == expected
        assert predict_literals(database, model, "REAL", [1.234]) == predict_all(model, [1.234])
        classify = load_python_export(model, tmp_path)
        assert [classify({"x": cell}) for cell in cells + others] == expected

    def test_unparsable_date_gives_null(self, database):
        dates = learn_distinct_classes([date(2024, 3, 1), date(2024, 4, 1)])
        assert predict_literals(database, dates, "TEXT", ["'28.03.2024'", "'28-03-2024'"]) == [
            None,
            None,
        ]


def load_python_export(model, tmp_path):
    (tmp_path / "exported.py").write_text(model.export("python"), encoding="utf-8")
    return runpy.run_path(str(tmp_path / "exported.py"))["classify"]


@pytest.mark.parametrize(
    "values",
    [
        pd.Series(pd.to_timedelta([-1, 0, 90, 1500.25], unit="min")),
        pd.Series([b"ab", b"\xff", b"cd"]),
        pd.Series([0.3, 0.7, 2.1], dtype="float32"),
        pd.Series([Decimal("0.3"), Decimal("0.7"), Decimal("2.1")]),
        pd.Series([2**53 + n for n in range(3)]),
        pd.Series(pd.date_range("2024-01-01", periods=3, freq="h", tz="Asia/Tokyo")),
        pd.Series(pd.date_range("2024-01-01", periods=3)),
        pd.Series(pd.cut([1, 5, 9], 3)),
    ],
    ids=lambda values: str(values.dtype),
)
def test_python_export_accepts_each_pandas_dtype(values, tmp_path):
    frame = pd.DataFrame({"x": values.repeat(3)})
    expected = np.arange(len(values)).repeat(3).tolist()
    model = pydt.learn(frame, expected, min_leaf=1)
    classify = load_python_export(model, tmp_path)
    assert model.predict(frame).tolist() == expected
    assert [classify({"x": cell}) for cell in frame["x"].to_numpy()] == expected
    assert [classify({"x": frame["x"].iloc[index]}) for index in range(len(frame))] == expected


def test_sql_new_columns_avoid_names_of_ignored_columns():
    table = {"x": [1, 2] * 4, "prediction": ["old"] * 8, "P_a": [0] * 8, "y": ["a", "b"] * 4}
    query = pydt.learn(table, ignore=["prediction", "P_a"]).export("sql", proba=True)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE data (x, prediction, P_a)")
        names = [column[0] for column in connection.execute(query).description]
    assert names[3:] == ["prediction_2", "p_a_2", "p_b"]


@pytest.mark.parametrize(
    ("values", "markers"),
    [
        ([1, 5], [-999, -999.0]),
        ([1.5, 5.5], [-0.1, -999, -np.inf]),
        ([date(2025, 1, 1), date(2024, 1, 1)], [date(9999, 12, 31)]),
        ([datetime(2025, 1, 1, 9), datetime(2024, 1, 1, 9)], [datetime(9999, 12, 31)]),
        (["a", "b"], ["Lost", "-999"]),
    ],
    ids=str,
)
def test_export_treats_na_values_as_missing(find_mismatches, values, markers):
    table = {"x": [values[0]] * 4 + [values[1]] * 8, "y": ["low"] * 4 + ["high"] * 8}
    na_values = [-999, -0.1, -np.inf, "lost", "9999-12-31"]
    rows = [{"x": cell} for cell in [*values, *markers]]
    cases = [
        ExportCase(missing, pydt.learn(table, na_values=na_values, missing=missing), rows)
        for missing in ("fractional", "branch")
    ]
    for case in cases:
        assert [label for label, _ in case.expected] == ["low"] + ["high"] * (1 + len(markers))
    assert find_mismatches(cases) == []


@pytest.mark.parametrize(
    ("training_cells", "cells"),
    [
        (["5.6%", "15%", "20%"], ["5.6%", "5.7 %", "0.056", "0.16", "1,000%", "-", "lost"]),
        (["$1", "$5", "$9"], ["$1", "$-", "$6", "..", "$-999", " Lost"]),
        (["₹1", "₹5", "₹5", "₹9"], ["₹-", "₹9", "-"]),
        (["2021-03", "2021-04", "2021-05"], ["2021-03", "2021-04", "2021-04-02", "-", "lost"]),
    ],
    ids=str,
)
@pytest.mark.parametrize("database", PORTABLE_ENGINES, indirect=True)
def test_export_parses_text_as_in_training_file(database, tmp_path, training_cells, cells):
    model = learn_from_text(tmp_path, [*training_cells, "lost"], na_values=["lost", -999])
    expected = predict_all(model, cells)
    assert len(set(expected)) > 1
    is_portable_date = database.dialect is None and model.attributes[0].type == "date"
    if database.engine == "sqlite" or is_portable_date:  # others need a column of the value's type
        assert predict_literals(database, model, "TEXT", quote_all(cells)) == expected
    classify = load_python_export(model, tmp_path)
    assert [classify({"x": cell}) for cell in cells] == expected
