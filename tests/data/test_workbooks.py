"""Choosing a worksheet, merged cells, and formulas."""

import zipfile

import openpyxl
import pandas as pd
import pytest

import pydt
from pydt.data.training import read_table, read_training
from pydt.errors import DataError

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

CUSTOMERS = [
    ["visits", "loyal"],
    *([n * 3 % 20, "yes" if n * 3 % 20 > 9 else "no"] for n in range(20)),
]
LOG = [["second", "event"], *([index, ["open", "close"][index % 2]] for index in range(200))]
CODEBOOK = [["column", "meaning"], *([name, "text"] for name in ["visits", "loyal", *"abcdefghij"])]


@pytest.fixture
def write_workbook(tmp_path):
    def write_workbook(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell_range in merged:
                sheet.merge_cells(cell_range)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write_workbook


@pytest.mark.parametrize(
    ("sheets", "options"),
    [
        ({"customers": CUSTOMERS, "log": LOG}, {}),
        ({"cover": [["Title", "Shop"], ["Year", 2024]], "customers": CUSTOMERS}, {}),
        ({"codebook": CODEBOOK, "customers": CUSTOMERS}, {}),
        ({"log": LOG, "codebook": CODEBOOK, "customers": CUSTOMERS}, {"target": "loyal"}),
        ({"log": LOG, "customers": CUSTOMERS}, {"sheet": "Customers"}),
    ],
    ids=["first table", "cover", "codebook", "target", "option"],
)
def test_the_sheet_is_chosen_for_training_and_prediction(sheets, options, write_workbook):
    path = write_workbook(**sheets)
    model = pydt.learn(path, **options)
    assert model.predict(path).tolist() == [label for _, label in CUSTOMERS[1:]]
    assert pydt.evaluate(path, model=model).accuracy == 1


def test_model_prefers_its_training_sheet(write_workbook):
    path = write_workbook(old=CUSTOMERS[:12], new=CUSTOMERS)
    model = pydt.learn(path, sheet="NEW")
    assert (len(model.predict(path)), len(model.predict(path, sheet="old"))) == (20, 11)


def test_errors_list_the_sheets(write_workbook):
    path = write_workbook(customers=CUSTOMERS, log=LOG)
    with pytest.raises(DataError, match=r"no sheet 'Data'. Its sheets are: 'customers', 'log'"):
        read_training(path, sheet="Data")
    with pytest.raises(
        DataError, match=r"no column 'churn'.*sheet 'customers', not 'log'; --sheet"
    ):
        read_training(path, target="churn")


def test_merged_cell_value_fills_its_range(write_workbook, decode_table):
    rows = [["Title"], ["region", "a", "b", "kind"], ["north", 1, None, "x"], [None, 2, 3, None]]
    rows += [["south", 4, 5, "y"], ["Source: a survey"]]
    path = write_workbook(merged=["A1:D1", "A3:A4", "B3:C3", "D3:D4", "A6:D6"], data=rows)
    assert decode_table(read_table(path)) == {
        "region": ["north", "north", "south"],
        "a": [1, 2, 4],
        "b": [1, 3, 5],
        "kind": ["x", "x", "y"],
    }


def test_multiindex_frame_round_trips(tmp_path, decode_table):
    columns = {"region": ["n"] * 5 + ["s"] * 5, "week": [*range(5)] * 2, "sales": [*range(10)]}
    frame = pd.DataFrame(columns)
    frame.set_index(["region", "week"]).to_excel(tmp_path / "rows.xlsx", startrow=2, startcol=1)
    assert decode_table(read_table(tmp_path / "rows.xlsx")) == columns
    frame.columns = pd.MultiIndex.from_arrays([["key", "key", "value"], frame.columns])
    frame.to_excel(tmp_path / "columns.xlsx")
    assert decode_table(read_table(tmp_path / "columns.xlsx", ignore="Unnamed: 0")) == columns


@pytest.mark.parametrize("writer", ["to_csv", "to_excel"])
def test_three_header_rows_are_combined(writer, tmp_path, decode_table):
    frame = pd.DataFrame({"shop": [*"aabb"], "day": [*"xyxy"], "u": range(4), "v": range(4, 8)})
    getattr(frame.groupby(["shop", "day"]).agg(["min", "max"]), writer)(tmp_path / "t.xlsx")
    columns = decode_table(read_table(tmp_path / "t.xlsx"))
    assert list(columns) == ["shop", "day", "u min", "u max", "v min", "v max"]
    assert (columns["shop"], columns["v max"]) == ([*"aabb"], [4, 5, 6, 7])


def test_uncalculated_formula_is_rejected_only_in_used_column(write_workbook, decode_table):
    rows = [["x", "total", "kind"], [1, "=A2*2", "a"], [2, 4, "b"], ["Total", "=SUM(B2:B3)"]]
    path = write_workbook(cover=[["=1+1"]], data=rows)
    with pytest.raises(DataError, match="column 'total': a formula has no saved result"):
        read_table(path)
    assert decode_table(read_table(path, ignore="total")) == {"x": [1, 2], "kind": ["a", "b"]}
    rows[1][1] = 2
    assert decode_table(read_table(write_workbook(data=rows)))["total"] == [2, 4]


def test_ods_with_merged_rows_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", '<table:table-cell table:number-rows-spanned="2"/>')
    with pytest.raises(DataError, match=r"vertically merged cells .* save it as xlsx"):
        read_table(tmp_path / "book.ods")


def test_percentage_has_same_value_in_every_source(write_file, write_workbook):
    model = pydt.learn(write_file("rate,y\n" + "5.6%,low\n15%,high\n" * 6))
    assert str(model).startswith("rate <= 5.6%")
    workbook = write_workbook(data=[["rate", "y"], *[[0.056, "low"], [0.15, "high"]] * 6])
    for learned in (model, pydt.learn(workbook)):
        for source in (write_file("rate\n5.6%\n5.7%\n"), {"rate": [0.056, 0.057]}):
            assert learned.predict(source).tolist() == ["low", "high"]
    with pytest.raises(DataError, match=r"'\$5' is not a number"):
        model.predict({"rate": "$5"})
    for source in ({"rate": 5}, {"rate": [5]}):
        with pytest.warns(pydt.DataWarning, match=r"write 15% or 0\.15, not 15"):
            model.predict(source)
