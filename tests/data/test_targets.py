"""The task that a target implies, and the reading of a numeric target."""

from datetime import date, timedelta
from decimal import Decimal
from math import inf

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pydt import DataError, OptionError
from pydt.data.report import describe_table
from pydt.data.training import read_training

AMOUNTS = [1000 + 37.25 * index for index in range(30)]
FEATURES = [[index % 3] for index in range(len(AMOUNTS))]


def get_task(table):
    return "regression" if table.target.attribute.values is None else "classification"


@pytest.fixture
def read_target_cells(write_file):
    """A function that reads a CSV file whose target `y` has these cells."""

    def read_target_cells(cells, **options):
        lines = (f'{index % 3},"{cell}"\n' for index, cell in enumerate(cells))
        return read_training(write_file("x,y\n" + "".join(lines)), **options)

    return read_target_cells


@pytest.mark.parametrize(
    ("values", "expected_task", "expects_note"),
    [
        ([index / 4 for index in range(20)], "classification", False),
        ([index / 4 for index in range(21)], "regression", False),
        (range(0, 40, 2), "classification", False),
        (range(0, 42, 2), "classification", True),
        (range(0, 200, 2), "classification", True),
        (range(0, 202, 2), "regression", False),
        (range(-5, 300), "classification", True),
        ([float(index) for index in range(300)], "classification", True),
        ([10**30 * index for index in range(101)], "regression", False),
        ([f"{index * 7:04}" for index in range(150)], "classification", False),
        ([f"c{index * 7}" for index in range(150)], "classification", False),
        ([*range(30), "other"], "classification", True),
        ([date(2024, 1, 1) + timedelta(3 * n) for n in range(150)], "classification", False),
    ],
)
@pytest.mark.usefixtures("each_csv_parser")
def test_file_and_vector_imply_the_same_task(
    values, expected_task, expects_note, read_target_cells
):
    values = list(values)
    for table in (read_target_cells(values), read_training([[1]] * len(values), values)):
        assert get_task(table) == expected_task
        assert any("--task regression" in text for text in table.features.warnings) == expects_note


@pytest.mark.parametrize(
    ("format_amount", "scale"),
    [
        ("${:,.2f}".format, 1),
        ("{:,.2f}".format, 1),
        (lambda amount: f"{amount:_.2f} €".replace(".", ",").replace("_", "."), 1),
        (lambda amount: f"{amount:.2f}".replace(".", ","), 1),
        (" {} kg".format, 1),
        ("({:.2f})".format, -1),
        ("{}%".format, 0.01),
        (lambda amount: pd.Timedelta(seconds=amount), 1),
        (lambda amount: str(timedelta(seconds=amount)), 1),
    ],
)
@pytest.mark.usefixtures("each_csv_parser")
def test_formatted_numbers_are_a_regression_target(format_amount, scale, read_target_cells):
    cells = [format_amount(amount) for amount in AMOUNTS]
    for table in (read_target_cells(cells), read_training(FEATURES, cells)):
        assert table.target.cells == pytest.approx(np.array(AMOUNTS) * scale, rel=1e-15)


@pytest.mark.parametrize(
    "target",
    [
        np.array(AMOUNTS, np.float32),
        pd.Series(AMOUNTS, dtype="Float64"),
        pd.Series(map(str, AMOUNTS)),
        pd.to_timedelta(AMOUNTS, "s"),
        pl.Series(AMOUNTS).cast(pl.Decimal(scale=2)),
        [Decimal(str(amount)) for amount in AMOUNTS],
    ],
    ids=lambda target: str(getattr(target, "dtype", "list")),
)
def test_vector_types_give_the_same_numbers(target):
    table = read_training(FEATURES, target)
    assert (table.target.attribute.name, table.target.cells.tolist()) == ("target", AMOUNTS)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["007", "12"], [7, 12]),
        (["0:01:30", "2:00:00"], [90, 7200]),
    ],
)
def test_explicit_regression_reads_booleans_codes_and_times(cells, expected, read_target_cells):
    assert read_target_cells(cells, task="regression").target.cells.tolist() == expected


def test_integer_that_overflows_a_float_is_rejected():
    with pytest.raises(DataError, match=r"row 2, column 'target': the target exceeds 1e\+100"):
        read_training([[1]] * 200, [10**400 * index for index in range(200)])


def test_boolean_vector_is_zeros_and_ones_in_regression():
    table = read_training([[1], [2]], np.array([True, False]), task="regression")
    assert table.target.cells.tolist() == [1, 0]


@pytest.mark.usefixtures("each_csv_parser")
def test_rows_with_a_missing_target_are_excluded(read_target_cells):
    table = read_target_cells(["", "NA", "?", -999, *AMOUNTS], na_values="-999")
    assert (table.target.cells.tolist(), table.target.known) == (AMOUNTS, None)
    assert describe_table(table).splitlines()[-2:] == [
        "  y  target   regression, 1000.0 to 2080.25",
        "Note: left out 4 rows with no target value.",
    ]


def test_options_and_categoricals_override_the_inferred_task(read_target_cells):
    tables = [
        read_target_cells(AMOUNTS, task="classification"),
        read_target_cells(AMOUNTS, nominal="y"),
        read_training(FEATURES, pd.Categorical(AMOUNTS)),
    ]
    for table in tables:
        assert (len(table.target.attribute.values), table.features.warnings) == (30, ())
    assert get_task(read_target_cells([1, 2, 3], task="regression")) == "regression"
    assert get_task(read_target_cells([1, 2, 3], numeric="y")) == "regression"


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([5, 5.0, ""], {"task": "regression"}, "varies, and 'y' is constant: 5"),
        (["", *AMOUNTS, -inf], {}, "row 32, column 'y': the target is infinite"),
        ([*range(0, 300, 2), inf], {}, "row 151, column 'y': the target is infinite"),
        ([1, "1e200"], {"task": "regression"}, r"row 2, column 'y': the target exceeds 1e\+100"),
        ([1, 10**200], {"task": "regression"}, r"row 2, column 'y': the target exceeds 1e\+100"),
        (["low", "high"], {"task": "regression"}, "numeric target, and 'y' has text such as 'low'"),
        (["2024-01-31", "2024-02-01"], {"task": "regression"}, "numeric target, and 'y' has dates"),
        ([*AMOUNTS, *["tbd"] * 9], {}, "row 31, column 'y': 'tbd' is not a number.*--na-value"),
        (["", "NA"], {"task": "regression"}, "every cell of the target 'y' is missing"),
        (range(1001), {}, "limit is 1,000 classes.*--task regression"),
    ],
)
def test_invalid_target_is_rejected(cells, options, message, read_target_cells):
    with pytest.raises(DataError, match=message):
        read_target_cells(cells, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "ranking"}, "task must be 'classification' or 'regression', not 'ranking'"),
        ({"task": "regression", "nominal": "y"}, "target 'y' in nominal"),
        ({"task": "classification", "numeric": "y"}, "target 'y' in numeric"),
    ],
)
def test_invalid_task_is_rejected(options, message, read_target_cells):
    with pytest.raises(OptionError, match=message):
        read_target_cells(AMOUNTS, **options)


def test_repeated_text_that_determines_a_numeric_target_gets_a_warning():
    shops = {"shop": [f"s{index}" for index in range(len(AMOUNTS))] * 3}
    (warning,) = read_training(shops, AMOUNTS * 3).features.warnings
    assert "'shop' is used as a feature, but may be an identifier that repeats" in warning
    assert not read_training(shops, AMOUNTS * 2 + AMOUNTS[::-1]).features.warnings
