"""Type inference for the columns of a file."""

from datetime import date, datetime, time
from math import inf

import pytest

from pydt.data.report import describe_table
from pydt.data.rows import from_python
from pydt.data.table import Type
from pydt.data.training import read_table, read_training
from pydt.errors import DataError, OptionError


@pytest.fixture
def read_column(write_file, each_csv_parser):
    """A function that reads a file whose column x has the given cells."""

    def read_column(cells, **options):
        lines = [f"{cell};k" for cell in cells]
        return read_table(write_file("\n".join(["x;kind", *lines])), **options)

    return read_column


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["2", "2.0", "2e0", "+3", " -4 "], Type.INTEGER, [2, 2, 2, 3, -4]),
        (["1.5", ".5", "1E-3", "inf", "-Infinity"], Type.REAL, [1.5, 0.5, 0.001, inf, -inf]),
        (
            ["1", "", "?", "NA", "n/a", "NaN", "null", "None", "#REF!"],
            Type.INTEGER,
            [1] + [None] * 8,
        ),
        (["9007199254740993", "", "1.0"], Type.INTEGER, [2**53 + 1, None, 1]),
        ([str(10**30 + 1), "5"], Type.INTEGER, [10**30 + 1, 5]),
        (["1,5", "2", "1,234"], Type.REAL, [1.5, 2, 1.234]),
        (["1,234.5", "1,234", "12,34,567"], Type.REAL, [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234"], Type.REAL, [1234.5, 1234]),
        (["1\u00a0234,5", "1'000"], Type.REAL, [1234.5, 1000]),
        (["1.234", "2.5"], Type.REAL, [1.234, 2.5]),
        (["\u22125", "(6)", "7-", "\uff18"], Type.INTEGER, [-5, -6, -7, 8]),
        (["$1,200.50", "-$3", "$ 4"], Type.REAL, [1200.5, -3, 4]),
        (["12 kg", "3 kg", "4"], Type.INTEGER, [12, 3, 4]),
        (["52kg", "3.5kg"], Type.REAL, [52, 3.5]),
        (["16GB", "8GB"], Type.INTEGER, [16, 8]),
        (["CHF 12.50", "CHF3", "-CHF 1'000"], Type.REAL, [12.5, 3, -1000]),
        (["$5", " $-   ", "$ -", "($2)"], Type.INTEGER, [5, 0, 0, -2]),
        (["5.6%", "15 %", "0", "-100%"], Type.REAL, [0.056, 0.15, 0, -1]),
        (["12,5%", "7%"], Type.REAL, [0.125, 0.07]),
        (["1", "-", "2", "..", "3", "**", "4"], Type.INTEGER, [1, None, 2, None, 3, None, 4]),
        (["25:15:00", "01:00:00"], Type.INTEGER, [90_900, 3600]),
        (
            ["2021-03", "Apr-2021", "May 2021", "06/2021", "2021Q3", "Q4 2021"],
            Type.DATE,
            [date(2021, month, 1) for month in (3, 4, 5, 6, 7, 10)],
        ),
        (
            ["2024-03-15", "2024/3/16", "NA"],
            Type.DATE,
            [date(2024, 3, 15), date(2024, 3, 16), None],
        ),
        (["01/02/2024", "31.01.2024"], Type.DATE, [date(2024, 2, 1), date(2024, 1, 31)]),
        (["1/2/24", "1/31/99"], Type.DATE, [date(2024, 1, 2), date(1999, 1, 31)]),
        (["31-Jan-24", "March 1st, 1960"], Type.DATE, [date(2024, 1, 31), date(1960, 3, 1)]),
        (
            ["2024-01-01T01:30:00+01:00", "1/13/2024 12:05 AM", "2024-01-02"],
            Type.TIMESTAMP,
            [datetime(2024, 1, 1, 0, 30), datetime(2024, 1, 13, 0, 5), datetime(2024, 1, 2)],
        ),
        (
            ["9:30", "5:00 pm", "23:59:59.5"],
            Type.TIME,
            [time(9, 30), time(17), time(23, 59, 59, 500_000)],
        ),
        (["NA", "EU", "None", "?", ""], Type.TEXT, ["NA", "EU", "None", None, None]),
        (["Yes", "YES", " yes", "yes", "NO", "no"], Type.TEXT, ["yes"] * 4 + ["no"] * 2),
        (["<=50K", "<=50K.", "red", "\uff52\uff45\uff44"], Type.TEXT, ["<=50K"] * 2 + ["red"] * 2),
    ],
    ids=str,
)
def test_cells_are_parsed_as_inferred_type(cells, kind, values, read_column, decode_table):
    table = read_column(cells)
    assert (table.columns[0].attribute.type, decode_table(table)["x"]) == (kind, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "70"],
        ["2", "3", "4", "5more"],
        ["1 kg", "2 lb"],
        ["1.2.10", "1.3.11"],
        ["1_000", "0x10"],
        ["10-19", "20-29"],
        ["A11", "A12", "A14"],
        ["2WD", "4WD"],
        ["5k", "10k", "500"],
        ["0", "*", "**", "***"],
        ["1", "-"],
        ["ab", "AB", "mRNA", "MRNA"],
    ],
    ids=str,
)
def test_codes_stay_text(cells, read_column, decode_table):
    assert decode_table(read_column(cells))["x"] == cells


def test_rare_words_among_numbers_raise_error_naming_them(read_column):
    cells = [*range(20), "about 5", *range(30), "six"]
    with pytest.raises(
        DataError, match=r"row 21, column 'x': 'about 5'.*'six' in row 52.*--nominal"
    ):
        read_column(cells)
    assert len(read_column(cells, nominal=["x"]).columns[0].attribute.values) == 32


def test_frequent_words_make_column_text_with_warning(read_column):
    assert read_column([1, 2, 3, "many"]).warnings == (
        "'x' is text, because it mixes numbers with 'many'",
    )


def test_numeric_option_parses_codes_and_rejects_words(read_column, decode_table):
    assert decode_table(read_column(["007", "8"], numeric="x"))["x"] == [7, 8]
    with pytest.raises(DataError, match="row 2, column 'x': 'b' is not a number"):
        read_column(["1", "b"], numeric=["x"])


def test_ambiguous_number_or_date_requires_option(read_column, decode_table):
    with pytest.raises(DataError, match=r"row 2, column 'x'.*'1,234'.*--decimal"):
        read_column(["5", "1,234"])
    assert decode_table(read_column(["1,234"], decimal=","))["x"] == [1.234]
    assert decode_table(read_column(["1,234"], decimal="."))["x"] == [1234]
    assert decode_table(read_column(["1.234"], decimal=","))["x"] == [1234]
    with pytest.raises(DataError, match=r"'01/02/2024'.*--date-order"):
        read_column(["01/01/2024", "01/02/2024"])
    assert decode_table(read_column(["01/02/2024"], date_order="mdy"))["x"] == [date(2024, 1, 2)]
    with pytest.raises(OptionError, match="date_order must be 'dmy' or 'mdy'"):
        read_column(["1"], date_order="ymd")


def test_dot_before_three_digits_is_ambiguous_in_semicolon_file(
    read_column, write_file, decode_table
):
    with pytest.raises(DataError, match=r"row 2, column 'x'.*'1\.200'.*--decimal"):
        read_column(["950", "1.200"])
    assert decode_table(read_column(["950", "1.200"], decimal=","))["x"] == [950, 1200]
    assert decode_table(read_table(write_file("x,kind\n950,a\n1.200,b\n")))["x"] == [950, 1.2]


def test_percentage_column_rejects_bare_number_above_one(read_column):
    with pytest.raises(DataError, match=r"row 3, column 'x': '20' has no percent sign"):
        read_column(["5%", "15%", "20"])


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        ([55, 62, 85, 99, 3], [1955, 1962, 1985, 1999, 2003]),
        ([75, 99, 24], [1975, 1999, 2024]),
        ([24, 55, 68], [2024, 2055, 2068]),
    ],
    ids=str,
)
def test_two_digit_years_use_century_with_narrowest_range(
    years, expected, read_column, decode_table
):
    table = read_column([f"15/01/{year:02}" for year in years])
    assert [day.year for day in decode_table(table)["x"]] == expected
    warning = f"'x' has two-digit years, read as {min(expected)} to {max(expected)}"
    assert table.warnings == ((warning,) if 55 in years else ())
    attribute = table.columns[0].attribute
    assert from_python(attribute, f"15/01/{years[1]}") == table.columns[0].cells[1]


def test_zero_padded_numerals_warning_suggests_numeric(read_column, write_file):
    assert "--numeric reads them as numbers" in read_column(["07", "12"]).warnings[0]
    lines = [f"{index:05},{index % 3},{index % 2}" for index in range(30)]
    warnings = read_training(write_file("\n".join(["amount,size,kind", *lines]))).features.warnings
    assert warnings[-1].endswith("--numeric keeps it")


def test_marker_like_category_gives_warning(read_column, write_file):
    assert (
        "'NA' is a category of 'y'"
        in read_training(write_file("x,y\n1,f\n2,NA\n")).features.warnings[0]
    )
    assert "--na-value" in read_column(["NA", "EU"]).warnings[0]


@pytest.mark.parametrize("name", ["rownames", "No.", "sno", "#", "EmployeeNumber", "", None])
def test_row_counter_is_excluded(name, write_file, decode_table):
    lines = [f"{index + 1},{index % 7}.5,{index % 3},{'ab'[index // 15]}" for index in range(30)]
    header = [] if name is None else [f"{name},size,count,kind"]
    table = read_training(write_file("\n".join(header + lines)))
    assert len(table.features.columns) == 2
    assert "looks like an identifier" in table.features.warnings[-1]


def test_consecutive_numbers_with_other_name_are_kept_with_warning():
    table = read_training({"week": range(1, 31), "kind": ["a"] * 15 + ["b"] * 15})
    assert table.features.warnings[0].startswith("'week' is used as a feature, but may be")


def test_unambiguous_column_sets_convention_for_others(write_file, decode_table, each_csv_parser):
    table = read_table(write_file("a;b;c;d;e\n1,5;1,234;1.234;01/02/2024;13/02/2024\n"))
    row = [cells[0] for cells in decode_table(table).values()]
    assert row == [1.5, 1.234, 1234, date(2024, 2, 1), date(2024, 2, 13)]


def test_merged_spellings_are_recorded_and_reported(read_column):
    table = read_column(["Red", "red", "red", "RED "])
    assert table.columns[0].attribute.spellings == {"Red": "red", "RED": "red", "RED ": "red"}
    assert table.warnings == ("in 'x', merged 'Red', 'RED' into 'red'",)
    assert read_column(["Red", "red"], nominal=["X"]).columns[0].attribute.values == ("Red", "red")


def test_numeral_classes_are_sorted_numerically(write_file):
    table = read_training(write_file("x,kind\na,10\nb,2\nc,2.0\nd,NA\ne,-1\n"))
    assert table.target.attribute.values == ("-1", "2", "10")


def test_rows_without_label_or_weight_are_dropped_before_type_inference(write_file, decode_table):
    path = write_file("x,kind,w\n1,a,2\noops,,1\noops,c,0\noops,c,\n2,b,0.5\n")
    table = read_training(path, weight="w", weight_type="frequency")
    assert decode_table(table) == {"x": [1, 2], "kind": ["a", "b"]}
    assert (table.target.attribute.values, table.weights.tolist()) == (("a", "b"), [2, 0.5])
    assert describe_table(table).splitlines() == [
        f"Read 2 rows (frequency weights, total weight 2.5) and 1 feature from {path}.",
        "  x     integer  1 to 2",
        "  kind  target   classification, 2 classes: 'a', 'b'",
        "Note: left out 1 row with no class.",
        "Note: left out 2 rows with no weight.",
    ]


def test_wide_table_is_summarized_by_type():
    table = read_training([[1.5] * 500 + ["u", "a"], [None] * 500 + ["v", "b"]])
    assert describe_table(table).splitlines()[1:3] == [
        "  500 columns  real    'x0', 'x1', 'x2', 'x3' and 496 more; 500 missing cells",
        "  1 column     text    'x500'",
    ]


def test_identifiers_are_excluded_unless_declared(decode_table):
    rows = [{"Id": n, "name": f"n{n // 3 * 2 + n % 2}", "age": n, "kind": n < 9} for n in range(60)]
    assert list(decode_table(read_training(rows))) == ["age", "kind"]
    assert len(decode_table(read_training(rows, nominal="name", numeric="id"))) == 4
    assert len(read_table(rows).columns) == 4


def test_frequency_weights_prevent_identifier_detection(decode_table):
    rows = [{"town": f"t{n % 25}", "kind": n % 2, "count": 5} for n in range(30)]
    assert list(decode_table(read_training(rows, weight="count"))) == ["town", "kind"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target": "knid"}, DataError, "no column 'knid'.*Did you mean 'kind'"),
        ({"ignore": ["x"]}, DataError, "no features"),
        ({"nominal": ["x"], "numeric": ["x"]}, OptionError, "both nominal and numeric"),
        ({"target": "kind", "ignore": ["kind"]}, OptionError, "is the target"),
        ({"weight": [1, -1]}, DataError, "row 2, column 'weight'"),
        ({"weight": [1, inf]}, DataError, "row 2, column 'weight'"),
        ({"weight": [0, 0]}, DataError, "every weight is zero"),
        ({"weight": [1]}, DataError, "2 rows, but weight has 1"),
        ({"y": "kind"}, OptionError, "target='kind'"),
        ({"y": [None, None]}, DataError, "no rows"),
    ],
    ids=str,
)
def test_options_conflicting_with_table_are_rejected(options, error, message):
    with pytest.raises(error, match=message):
        read_training({"x": [1, 2], "kind": ["a", "b"]}, **options)
