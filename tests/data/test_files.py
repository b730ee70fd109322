"""Variants of a file in dialect, layout, encoding and format read as the canonical file does."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from compression import zstd
from datetime import date

import openpyxl
import pandas as pd
import polars as pl
import pytest

from pydt.data.training import read_table, read_training
from pydt.errors import DataError

from support.runners import run_python

CANONICAL = """\
town,price,day,kind
Köln,1234.5,2024-03-15,a
"München, Süd",2.25,2024-01-02,b
Düsseldorf,-0.5,2023-12-31,a
Köln,,2023-12-30,b
"""
EXPECTED = {
    "town": ["Köln", "München, Süd", "Düsseldorf", "Köln"],
    "price": [1234.5, 2.25, -0.5, None],
    "day": [date(2024, 3, 15), date(2024, 1, 2), date(2023, 12, 31), date(2023, 12, 30)],
    "kind": ["a", "b", "a", "b"],
}
ROWS = list(csv.reader(io.StringIO(CANONICAL)))


def format_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


VARIANTS = {
    "canonical": CANONICAL,
    "semicolons": format_csv(delimiter=";"),
    "tabs": format_csv(delimiter="\t"),
    "bars": format_csv(delimiter="|"),
    "spaces": format_csv(delimiter=" ", quoting=csv.QUOTE_ALL),
    "all quoted": format_csv(quoting=csv.QUOTE_ALL),
    "padded": "".join(" , ".join(f'"{cell}"' for cell in row) + " \n" for row in ROWS),
    "crlf": CANONICAL.replace("\n", "\r\n"),
    "cr": CANONICAL.replace("\n", "\r"),
    "mixed line ends": CANONICAL.replace("\n", "\r\n", 2),
    "no last line end": CANONICAL.rstrip(),
    "empty lines": "\n" + CANONICAL.replace(",a\n", ",a\n\n  \n") + "\n\n",
    "bare separators": CANONICAL + ",,,\n,,,\n",
    "trailing separators": CANONICAL.replace("\n", ",\n"),
    "trailing separators below the header": CANONICAL.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "title": "Sales report\n\n" + CANONICAL,
    "padded title": "Sales report,,,\n,,,\n" + CANONICAL,
    "details": "Exported,2024-05-01\nBy,the shop\n" + CANONICAL,
    "comments": "# one, two, three\n# four\n" + CANONICAL,
    "group names": "Where,What,,\n" + CANONICAL,
    "units": CANONICAL.replace("kind\n", "kind\n,€,,\n"),
    "totals": CANONICAL + "Total,1236.25,,\n",
    "sep line": "sep=;\n" + format_csv(delimiter=";"),
    "code fence": f"```csv\n{CANONICAL}```\n",
    "decimal commas": format_csv(delimiter=";")
    .replace("1234.5", "1.234,5")
    .replace(".25", ",25")
    .replace("0.5", "0,5"),
    "decomposed accents": CANONICAL.replace("ö", "o\u0308", 1),
    "byte-order mark": CANONICAL.encode("utf-8-sig"),
    "utf-16": CANONICAL.encode("utf-16"),
    "utf-16 with no mark": CANONICAL.encode("utf-16-le"),
    "windows": CANONICAL.encode("cp1252"),
    "gzip": gzip.compress(CANONICAL.encode()),
    "bzip2": bz2.compress(CANONICAL.encode()),
    "xz": lzma.compress(CANONICAL.encode()),
    "zstandard": zstd.compress(CANONICAL.encode()),
    "single quotes": format_csv(quotechar="'"),
    "all in single quotes": format_csv(quotechar="'", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_csv_variant_equals_canonical_file(variant, write_file, decode_table, each_csv_parser):
    assert decode_table(read_training(write_file(VARIANTS[variant]))) == EXPECTED


def test_encoding_is_detected_from_late_text(write_file, decode_table):
    text = "town,kind\n" + "Bonn,a\n" * 40_000 + "Köln,b\nMünchen,b\n"
    assert decode_table(read_table(write_file(text.encode("cp1252"))))["town"][-2:] == [
        "Köln",
        "München",
    ]


def test_other_formats_give_the_same_table(write_file, decode_table, tmp_path):
    frame = pd.DataFrame(EXPECTED)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.set_axis([7, 3, 9, 1]).to_parquet(tmp_path / "indexed.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    records = [dict(zip(EXPECTED, r, strict=True)) for r in zip(*EXPECTED.values(), strict=True)]
    write_file("".join(json.dumps(record, default=str) + "\n" for record in records), "t.jsonl")
    write_file(json.dumps(records, default=str, indent=2), "t.json")
    write_file(gzip.compress((tmp_path / "t.parquet").read_bytes()), "compressed")
    for path in tmp_path.iterdir():
        assert decode_table(read_training(path)) == EXPECTED, path.name


def test_workbook_skips_cover_sheet_and_keeps_precision(tmp_path, decode_table):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [["x", "kind"], [1.2345678901234e-12, 1], ["n/a", 2], ["#DIV/0!", 1]]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_training(tmp_path / "book.xlsx")
    assert decode_table(table) == {"x": [1.2345678901234e-12, None, None], "kind": [1, 2, 1]}
    assert table.features.warnings == (
        "read the sheet 'Data', not 'Sheet'; --sheet chooses another",
    )


def test_parquet_directory_parts_are_in_numeric_order(tmp_path, decode_table):
    for part in range(12):
        directory = tmp_path / "all [2024]" / f"half={part // 6}"
        directory.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"n": [part]}).write_parquet(directory / f"part.{part}.parquet")
    table = read_table(tmp_path / "all [2024]")
    assert decode_table(table) == {"n": list(range(12)), "half": [0] * 6 + [1] * 6}


def test_stdin_is_read_without_importing_a_frame_library():
    script = """
import sys
from pydt.data.training import read_training
print(read_training("-").features.row_count, {"polars", "pandas", "narwhals"} & set(sys.modules))
"""
    assert run_python(script, stdin=gzip.compress(CANONICAL.encode())).stdout == b"4 set()\n"


def test_headerless_file_keeps_first_row(write_file, decode_table):
    table = read_training(write_file("5.1,3.5,a\n4.9,3,b\n4.7,3.2,a\n"))
    assert decode_table(table) == {
        "x0": [5.1, 4.9, 4.7],
        "x1": [3.5, 3, 3.2],
        "x2": ["a", "b", "a"],
    }


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021", "400.5,401.5,kind"])
def test_numeric_column_names_are_a_header(header, write_file, decode_table):
    assert list(decode_table(read_table(write_file(f"{header}\n5,3,0\n4,3,1\n")))) == header.split(
        ","
    )


def test_header_with_empty_name_is_detected(write_file, decode_table):
    table = read_table(write_file("a,,c\nx,y,z\nu,v,w\n"))
    assert decode_table(table) == {"a": ["x", "u"], "Unnamed: 1": ["y", "v"], "c": ["z", "w"]}


def test_quote_inside_unquoted_cell_is_literal(write_file, decode_table, each_csv_parser):
    table = read_table(write_file('size,kind\n5" disk,a\n8" disk,b\n'))
    assert decode_table(table)["size"] == ['5" disk', '8" disk']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n" + "1,2,x\n" * 20 + "1,x\n", "line 22: the row has 2 cells, .* has 3"),
        ("a,b\n" + "1,x\n" * 20 + "1,2,x\n", "line 22: the row has 3 cells, .* has 2"),
        ("a,b\n" + "1,x\n" * 20 + '2,"y\n3,z\n', "line 22: a quoted cell"),
        ('a,b\n1,"y\n2,z\n3,"w"\n', "line 2: a quoted cell"),
        ("a,a,b\n1,2,x\n", "2 columns named 'a'"),
        ("a:b\n1:x\n", "no features.*separated by"),
        (gzip.compress(CANONICAL.encode())[:-20], "cannot read"),
        (b"PAR1 and no more", "as Parquet"),
        (b"PK\x03\x04 and no more", "not a zip file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\xff\xfe", "not text"),
        ('{"a": 1, "b": 2}\n{"a": 1,\n', "line 2"),
        ('{"a": 1, "b": 2}\n7\n', "line 2: each row must be a JSON object"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_malformed_file_error_names_the_cause(content, message, write_file, each_csv_parser):
    with pytest.raises(DataError, match=message):
        read_training(write_file(content))


def test_absent_and_oversized_files_are_rejected(write_file, tmp_path):
    with pytest.raises(DataError, match="No such file"):
        read_training(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="no Parquet files"):
        read_training(tmp_path)
    previous_limit = csv.field_size_limit(
        131_072
    )  # Python's default, which scipy's ARFF reader lifts
    with pytest.raises(DataError, match=r"line 3: .* limit of 131,072 characters"):
        read_training(write_file("a,b\n1,x\n2," + "y" * 600_000))
    csv.field_size_limit(previous_limit)
    with pytest.raises(DataError, match="limit is 100,000"):
        read_training(write_file("a," * 100_000 + "b\n"))


def test_polars_and_csv_parsers_agree(write_file, decode_table, monkeypatch):
    """Polars reads only the blocks on which it must agree with the csv module."""
    rng = random.Random(1)
    pools = [
        ["1", "-2", "+3", "", "NA", " 4", "9007199254740993"],
        ["1.5", "2", "1e3", ".5", "inf", "nan", "", '"7"', '""', "-0.0"],
        ["x", '"a,b"', '"a\nb"', '"a""b"', '5"', "", "?", " x", '""', "007", "7"],
        ['"1,5"', '"2,25"', "3", ""],
    ]

    def read_or_get_error(path):
        try:
            return decode_table(read_table(path))
        except DataError as error:
            return str(error)

    for _ in range(80):
        columns = [rng.sample(pool, 3) for pool in rng.choices(pools, k=3)]
        lines = [",".join(map(rng.choice, columns)) for _ in range(12)]
        lines.insert(rng.randrange(1, 13), rng.choice(["", "", ",,", "1,2", "1,2,3,4", "1,2,3,"]))
        path = write_file("one,two,three\n" + "\n".join(lines) + rng.choice(["", "\n", "\n\n"]))
        expected = read_or_get_error(path)
        with monkeypatch.context() as patch:
            patch.setattr("pydt.data.readers.delimited.MIN_POLARS_SIZE", 0)
            patch.setattr("pydt.data.readers.delimited.BLOCK_SIZE", rng.choice([1, 30, 1000]))
            assert read_or_get_error(path) == expected, path.read_text()
