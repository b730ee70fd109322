"""Locating the table in a file: the same rules for CSV and for a workbook."""

import contextlib
import csv
import io
import random
from datetime import date

import numpy as np
import openpyxl
import pytest

import pydt
from pydt.data.prediction import read_for_prediction
from pydt.data.training import read_table, read_training
from pydt.errors import DataError, OptionError

from support.runners import invoke_cli

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

NAMES = ["size", "colour", "kind"]
ROWS = [
    [n * 7 % 20 + 0.5, ["red", "green", "blue"][n % 3], "ab"[n * 7 % 20 > 9]] for n in range(20)
]
TEXT_ROWS = [[["low", "high"][size > 5], *rest] for size, *rest in ROWS]


def to_columns(names, rows):
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


@pytest.fixture(params=["csv", "padded csv", "long csv", "xlsx"])
def write_rows(request, tmp_path, monkeypatch):
    """A function that writes rows of any lengths to a file, and returns its path."""
    if request.param == "long csv":
        monkeypatch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
        monkeypatch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", 40)

    def write_rows(rows):
        path = tmp_path / "table"
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
            return path
        width = max(map(len, rows)) if request.param == "padded csv" else 0
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return path

    return write_rows


LAYOUTS = {
    "metadata": [["Device", "camera 2"], ["Operator", "lab"], ["Count", 20], NAMES, *ROWS],
    "title and metadata": [["Survey"], [], ["Date:", "2024-05-01"], [], NAMES, *ROWS],
    "target in the title": [["kind"], ["Target", "kind"], NAMES, *ROWS],
    "group names": [["shape", "", "label"], NAMES, *ROWS],
    "repeated group names": [["shape", "shape", "label"], NAMES, [], *ROWS],
    "units": [NAMES, ["cm", "", ""], *ROWS],
    "types and roles": [NAMES, ["continuous", "discrete", "d"], ["", "", "class"], *ROWS],
    "ruled line": [NAMES, ["----", "------", "----"], *ROWS],
    "repeated header": [NAMES, *ROWS[:9], NAMES, *ROWS[9:]],
    "blocks with titles": [["North"], NAMES, *ROWS[:9], [], ["South"], NAMES, *ROWS[9:]],
    "source": [NAMES, *ROWS, [], ["Source: household survey", "2020"]],
    "row count": [NAMES, *ROWS, ["(20 rows)"]],
    "total and notes": [NAMES, *ROWS, ["Total", 200, ""], [], ["* provisional"], ["End"]],
    "unused rows": [NAMES, *ROWS, ["", "", ""], ["", "", ""]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lines_around_the_table_are_skipped(layout, write_rows, decode_table):
    path, expected = write_rows(LAYOUTS[layout]), to_columns(NAMES, ROWS)
    assert decode_table(read_training(path)) == expected
    assert decode_table(read_training(path, target="KIND")) == expected
    assert pydt.learn(expected).predict(path).tolist() == expected["kind"]


@pytest.mark.parametrize("layout", ["metadata", "types and roles", "blocks with titles", "source"])
def test_layout_is_detected_in_text_only_table(layout, write_rows, decode_table):
    rows = [TEXT_ROWS[ROWS.index(row)] if row in ROWS else row for row in LAYOUTS[layout]]
    table = read_training(write_rows(rows))
    assert decode_table(table) == to_columns(NAMES, TEXT_ROWS)
    assert "skipped" in table.features.warnings[0]


@pytest.mark.parametrize(
    "rows",
    [
        [[f"SEQ_{index}X", *row] for index, row in enumerate(ROWS)],
        [[3.5, "violet", "c"], *ROWS],
        [[3.5, "", "a"], *ROWS],
        [[f"name {index}", *row] for index, row in enumerate(TEXT_ROWS)],
        [["low", "red", "a"], ["high", "blue", "b"]] * 5,
    ],
    ids=["identifier", "rare categories", "missing value", "only text", "two distinct rows"],
)
def test_headerless_file_keeps_first_row(rows, write_rows):
    path = write_rows(rows)
    model = pydt.learn(path)
    assert model.target.name == f"x{len(rows[0]) - 1}"
    assert len(model.predict(path)) == len(rows)
    expected = model.predict(path).tolist()[1:2]
    assert model.predict(write_rows([rows[1][:-1]])).tolist() == expected


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (["1", "0", "2"], TEXT_ROWS),
        (["0", "1", "2"], [[index % 3, index % 2, index % 4] for index in range(20)]),
        (["country", "2019", "2020"], [[f"c{n}", 1500 + 50 * n, n % 2] for n in range(20)]),
        (["country", "2021", "2020"], [[f"c{n}", 1500 + 50 * n, 900 + n] for n in range(20)]),
        ([*"13468", "9.5"], [[n * k % 7 for k in range(6)] for n in range(20)]),
        (["q", "1", "2", "y"], [[n % 3, n % 2, n % 4, "ab"[n % 2]] for n in range(20)]),
        (["size", "red", "kind"], ROWS),
        (["text", "spam"], [[f"message {n}", ["ham", "spam"][n % 2]] for n in range(20)]),
        (["Na", "Mg", "K"], [[index, 2 * index, index % 2] for index in range(20)]),
    ],
    ids=lambda value: "-".join(value) if isinstance(value[0], str) else "",
)
def test_header_that_resembles_data_is_detected(header, rows, write_rows, decode_table):
    assert list(decode_table(read_table(write_rows([header, *rows])))) == header


@pytest.mark.parametrize(
    "rows",
    [
        [["Smoker", "Ill"], *[["smoker", "ill"], ["other", "well"], ["smoker", "well"]] * 3],
        [["source", "medium"], ["(direct)", "(none)"], *[["google", "cpc"], ["bing", "seo"]] * 4],
        [["size", "kind"], ["s", "m"], *[["big", "a"], ["tiny", "b"]] * 4],
        [
            ["name", "", "", "", "kind"],
            *([f"n{n}", n, n % 3, n % 4, "ab"[n % 2]] for n in range(9)),
        ],
        *(
            [["name", "age", "city"], *([f"n{n}", n, "Rome"] for n in range(8)), last_row]
            for last_row in (
                ["Juan de la Cruz", "", ""],
                ["Sum", 30, "Paris"],
                ["#4711", "", ""],
                ["Rocky: II", "", ""],
                ["Rocky: III", 30, ""],
            )
        ),
    ],
    ids=[
        "equals header",
        "parentheses",
        "letters",
        "few names",
        "long name",
        "total's name",
        "number sign",
        "colon",
        "colon and number",
    ],
)
def test_data_row_that_resembles_annotation_is_kept(rows, write_rows):
    table = read_table(write_rows(rows))
    assert (table.row_count, table.columns[0].attribute.name) == (9, rows[0][0])


def test_many_sparse_rows_keep_their_order(write_rows, decode_table):
    rows = [[f"name {index}", ""] for index in range(120)]
    table = read_table(write_rows([["name", "kind"], *rows, [], ["Source: survey"]]), header=1)
    assert decode_table(table)["name"] == [name for name, _ in rows]


def test_target_name_identifies_numeric_header(write_rows):
    rows = [[index % 3, index % 2, index % 4] for index in range(20)]
    table = read_training(write_rows([[1, 0, 2], *rows]), target="2")
    assert (table.features.row_count, table.target.attribute.name) == (20, "2")


@pytest.mark.parametrize(
    ("rows", "message", "header", "expected"),
    [
        ([["X1", "X2", "Y"], NAMES, *ROWS], "line 2: .* as may line 1", 1, ["X1", "X2", "Y"]),
        ([["X1", "X2", "Y"], NAMES, *TEXT_ROWS], "line 2: .* as may line 1", 2, NAMES),
        (
            [["t", "b"], *(["t" * (n + 2), "ab"[n % 2]] for n in range(20))],
            "or data",
            1,
            ["t", "b"],
        ),
        ([["t" * (n + 2), "ab"[n % 2]] for n in range(20)], "or data", "none", ["x0", "x1"]),
    ],
    ids=["two headers", "two headers above text", "header or data", "data or header"],
)
def test_ambiguous_header_requires_header_option(
    rows, message, header, expected, write_rows, decode_table
):
    path = write_rows(rows)
    with pytest.raises(DataError, match=f"{message}.*--header N"):
        read_table(path)
    table = read_table(path, header=header)
    assert (list(decode_table(table)), table.row_count) == (expected, 20)


def test_model_records_that_training_had_no_header(write_rows):
    rows = [[f"t{index}", "xy"[index % 2], "ab"[index % 2]] for index in range(20)]
    model = pydt.learn(write_rows([["first", "z", "c"], *rows]), header="none")
    assert model.predict(write_rows([["new", "y"], ["other", "x"]])).tolist() == ["b", "a"]


def test_header_option_may_point_beyond_the_sample(write_rows, decode_table):
    path = write_rows([*([f"note {index}", index, "x"] for index in range(300)), NAMES, *ROWS])
    assert decode_table(read_table(path, header=301)) == to_columns(NAMES, ROWS)


def test_two_header_rows_are_joined_where_names_repeat(write_rows, decode_table):
    rows = [[index, index % 5, index % 3, index % 2] for index in range(20)]
    for groups in (["width", "", "height", ""], ["width", "width", "height", "height"]):
        table = read_table(write_rows([groups, ["mean", "std"] * 2, *rows]))
        assert list(decode_table(table)) == ["width mean", "width std", "height mean", "height std"]


def test_reordered_repeated_header_is_rejected(write_rows):
    with pytest.raises(DataError, match="line 22: the header repeats in another order"):
        read_table(write_rows([NAMES, *TEXT_ROWS, NAMES[::-1], *TEXT_ROWS]))


def test_sparse_and_empty_rows_get_a_prediction(write_rows):
    rows = [NAMES, ["", "", ""], *ROWS, ["", "", ""], [3, "", ""], ["", "violet", ""]]
    assert len(pydt.learn(to_columns(NAMES, ROWS)).predict(write_rows(rows))) == 24


def test_generated_column_name_is_unique(write_rows, decode_table):
    table = read_table(write_rows([["", "Unnamed: 0", "kind"], [0, 0, "a"], [1, 1, "b"]]))
    assert list(decode_table(table)) == ["Unnamed: 0.1", "Unnamed: 0", "kind"]


@pytest.mark.parametrize(
    "text",
    [
        '"x","y"\n"1",1.5,"a b"\n"2",2,NA\n"3",NA,"NA"\n',
        '"x" "y"\n"1" 1.5 "a b"\n"2" 2 NA\n"3" NA "NA"\n',
        '"","x","y"\n"1",1.5,"a b"\n"2",2,NA\n"3",NA,"NA"\n',
        '"";"x";"y"\n"1";1,5;"a b"\n"2";2;NA\n"3";NA;"NA"\n',
    ],
    ids=["write.table with commas", "write.table", "write.csv", "write.csv2"],
)
def test_r_output_is_read_with_row_names_and_bare_na(
    text, write_file, decode_table, each_csv_parser
):
    table = read_table(write_file(text), ignore="Unnamed: 0")
    assert decode_table(table) == {"x": [1.5, 2, None], "y": ["a b", None, "NA"]}


def test_thousands_separator_does_not_imply_row_names(write_file):
    with pytest.raises(DataError, match="line 2: the row has 4 cells, but the header has 3"):
        read_table(write_file("age,income,y\n23,1,500,a\n35,2,100,b\n"))


def test_bare_na_is_text_if_other_text_is_unquoted(write_file, decode_table):
    assert decode_table(read_table(write_file('"x","y"\n1,EU\n2,NA\n')))["y"] == ["EU", "NA"]
    assert decode_table(read_table(write_file('x,y\n1,"Asia, East"\n2,NA\n')))["y"] == [
        "Asia, East",
        "NA",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "x\tz\ty\n1.5\t\t2\tab\n3\t4\t\tcd\n",
        'x z y\n1.5   2\t"ab"\n3     4\t"cd"\n',
        "  x  z  y\n  1,5  2  ab\n  3,0  4  cd\n",
        "# x z y\n1.5 2 ab\n3 4 cd\n",
        "x,z,y\n1.5,2,ab\n# checked, 2024\n3,4,cd\n",
        "| x | z | y |\n|---|---|---|\n| 1.5 | 2 | ab |\n| 3 | 4 | cd |\n",
        " x   | z | y\n-----+---+----\n 1.5 | 2 | ab\n   3 | 4 | cd\n(2 rows)\n",
    ],
    ids=["tabs", "spaces and a tab", "decimal commas", "savetxt", "comment", "Markdown", "psql"],
)
def test_aligned_and_annotated_text_is_parsed(text, write_file, decode_table, each_csv_parser):
    assert decode_table(read_table(write_file(text))) == {
        "x": [1.5, 3],
        "z": [2, 4],
        "y": ["ab", "cd"],
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("full name\tcity\nAnn Lee\tRome\nBo Wu\tOslo\n", ["Ann Lee", "Bo Wu"]),
        ("city\nNew York\nSan Jose\n", ["New York", "San Jose"]),
        ("5 120 300\n7 150 410\n", [5, 7]),
        ("day time n\n2024-01-01 10:00 5\n", [date(2024, 1, 1)]),
        (",\n1,2\n3,4\n", [None, 1, 3]),
        ("x label\n5 cat\n7 dog\n", [5, 7]),
        ('"x" "y"\n"1" 58 115\n"2" 59 117\n', [1, 2]),
        ("1,5;2,5\n3,5;9,5\n", [1.5, 3.5]),
        ("x,y\n'it\\'s, ok',a\nbare,b\n", ["it's, ok", "bare"]),
        ("x,y\n'loose',a\nloose,b\n", ["'loose'", "loose"]),
        ("x,y\n'90s,a\n'tis',b\n", ["'90s", "'tis'"]),
    ],
    ids=repr,
)
def test_dialect_detection_keeps_separators_and_quotes_in_text(
    text, expected, write_file, decode_table
):
    assert next(iter(decode_table(read_table(write_file(text))).values())) == expected


def test_column_name_matches_without_comment_sign(tmp_path):
    matrix = [[index, index > 4] for index in range(10)]
    np.savetxt(tmp_path / "saved.csv", matrix, "%d", delimiter=",", header="x,y")
    assert pydt.learn(tmp_path / "saved.csv").predict({"x": 9}) == "1"


def test_random_files_raise_only_data_errors(write_file):
    rng = random.Random(1)
    cells = [
        "",
        "",
        "a",
        "b",
        "1",
        "2.5",
        "-",
        "NA",
        "#",
        "# c",
        "Total",
        "x: y",
        "'q'",
        '"',
        "(m)",
    ]
    model = pydt.learn([[1, "a"], [2, "b"]] * 3, ["p", "q"] * 3)
    for _ in range(400):
        separator, width = rng.choice(",;\t "), rng.randint(1, 4)
        rows = [
            rng.choices(cells, k=rng.choice([width] * 5 + [0, 1, 5]))
            for _ in range(rng.randint(1, 12))
        ]
        path = write_file("\n".join(map(separator.join, rows)))
        for read in (read_training, model.predict):
            with contextlib.suppress(DataError):
                read(path, header=rng.choice([None, None, "none", 2]))


def test_truncated_last_row_is_rejected(write_file):
    with pytest.raises(DataError, match="line 4: the row has 1 cell"):
        read_table(write_file("x,z,y\n1,2,a\n3,4,b\n5\n"))


def test_saved_decimal_comma_is_ambiguous_in_comma_separated_file(write_file, decode_table):
    (column,) = read_table(write_file("x;y\n1,5;a\n"), ignore="y").columns
    assert decode_table(read_for_prediction(write_file("x;y\n1.250;a\n"), [column.attribute])) == {
        "x": [1250]
    }
    with pytest.raises(DataError, match=r"'1\.250' may mark decimals or thousands"):
        read_for_prediction(write_file("x,y\n1.250,a\n"), [column.attribute])


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("x,y\n1,a\n", {"header": 0}, OptionError, "header must be a line number from 1"),
        ("x,y\n1,a\n", {"header": 9}, DataError, "has no header at line 9"),
        ("x,y\n1,a\n", {"sheet": "Data"}, OptionError, "sheet applies to a workbook"),
        ('{"x": 1, "y": 2}\n', {"header": 1}, OptionError, "header applies to a CSV file"),
        ({"x": [1], "y": [2]}, {"header": "none"}, OptionError, "header applies to a CSV file"),
        ("1,a\n2,a\n", {"target": "y"}, DataError, "no column 'y'.*--header"),
    ],
    ids=str,
)
def test_inapplicable_option_is_rejected(source, options, error, message):
    with pytest.raises(error, match=message):
        read_training(io.StringIO(source) if isinstance(source, str) else source, **options)


@pytest.mark.parametrize(
    "command",
    [
        "learn DATA",
        "evaluate DATA --folds 2",
        "evaluate DATA --model MODEL",
        "trace DATA",
        "facts DATA",
        "predict MODEL DATA",
        "explain MODEL DATA --row 20",
        "diff MODEL MODEL --data DATA",
    ],
)
def test_every_command_accepts_reading_options(command, tmp_path):
    book = openpyxl.Workbook()
    for sheet, last_cell in ((book.active, "invalid"), (book.create_sheet("New"), "lost")):
        for row in [NAMES[::-1], NAMES, *ROWS, *ROWS, [last_cell, "red", "a"]]:
            sheet.append(row)
    book.save(tmp_path / "DATA")
    pydt.learn(to_columns(NAMES, ROWS)).save(tmp_path / "MODEL")
    arguments = [str(tmp_path / word) if word.isupper() else word for word in command.split()]
    options = {"--header": "2", "--sheet": "new", "--na-value": "lost"}
    for omitted in (None, *options):
        flags = [word for pair in options.items() if pair[0] != omitted for word in pair]
        result = invoke_cli(*arguments, *flags)
        assert result.exit_code == (2 if omitted else 0), (omitted, result.output)
