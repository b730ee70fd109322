"""Reading a file in parts of any size gives the same result as reading it whole."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import polars as pl
import pytest

import pydt
from pydt.data import raw_table
from pydt.data.prediction import read_for_prediction, read_prediction_batches
from pydt.data.readers import delimited, files
from pydt.data.table import Attribute, Type

ATTRIBUTES = [
    Attribute("day", Type.DATE, notation=frozendict(date_order="mdy")),
    Attribute("price", Type.REAL),
    Attribute("amount", Type.REAL, notation=frozendict(decimal=",")),
    Attribute("kind", Type.TEXT, ("a b", "yes")),
]
# Common cells are ambiguous. A rare one determines its column's convention, or conflicts.
COMMON_CELLS = {
    "day": ["02/09/2024", "01/02/2024", "2024-03-04", "05/05/2024"],
    "price": ["1.200", "12", "-3.500", str(2**53 + 1)],
    "amount": ["1,250", "7", "NA"],
    "kind": ["yes", "Yes", " a b", "new", 'say "x"', "two\nlines"],
}
RARE_CELLS = {
    "day": ["13/09/2024", "13/09/2024", "09/13/2024"],
    "price": ["0.5", "1,5", "1.200,5"],
    "amount": ["1,000.5", "0,5"],
    "kind": ["a, b"],
}


def make_rows(rng, names):
    rows = [
        {name: rng.choice(COMMON_CELLS[name]) if rng.random() < 0.7 else "" for name in names}
        for _ in range(rng.randint(5, 40))
    ]
    for name in rng.choices(names, k=rng.randint(0, 3)):
        rng.choice(rows)[name] = rng.choice(RARE_CELLS[name])
    return rows


def format_csv(rng, names, rows):
    separator, padding = rng.choice([",", ";", "\t"]), rng.choice(["", "", " "])

    def quote_cell(cell):
        is_safe = not set(cell) & set(f'"\n,{separator}')
        return cell if is_safe else '{}"{}"'.format(padding, cell.replace('"', '""'))

    lines = [separator.join(map(quote_cell, cells)) for cells in (names, *map(dict.values, rows))]
    return "\n".join(lines) + rng.choice(["", "\n", "\n\n\n"])


def format_json_lines(rng, names, rows):
    return "".join(
        json.dumps({k: v for k, v in row.items() if v} or {"n": 0}) + "\n" for row in rows
    )


def read_whole(*arguments, **options):
    return [read_for_prediction(*arguments, **options)]


def read_cells(read, *arguments, **options):
    """Each column's values, with None for a missing one; or "error"."""
    try:
        tables = list(read(*arguments, **options))
    except pydt.DataError:
        return "error"
    columns = {}
    for table in tables:
        for column in table.columns:
            known = np.ones(table.row_count, bool) if column.known is None else column.known
            cells = [c if k else None for c, k in zip(column.cells.tolist(), known, strict=True)]
            columns.setdefault(column.attribute.name, []).extend(cells)
        for name, texts in table.passthrough.items():
            columns.setdefault(f"passthrough {name}", []).extend(texts)
    return columns


def sample_part_sizes(rng, format_rows):
    """Return sizes in rows for JSON Lines, and in characters for CSV.

    A size under 10 characters gives one line in each part, for which polars is slow.
    """
    if format_rows is format_json_lines:
        return [1, rng.randint(2, 9), rng.randint(10, 200)]
    return [rng.randint(1, 9) if rng.random() < 0.25 else rng.randint(10, 200)]


@pytest.mark.parametrize("format_rows", [format_csv, format_json_lines])
@pytest.mark.parametrize("batch", range(2))
def test_batched_read_equals_whole_read(batch, format_rows, tmp_path, monkeypatch):
    path, error_count = tmp_path / "new.txt", 0
    for seed in range(60 * batch, 60 * batch + 60):
        rng = random.Random(seed)
        attributes = rng.sample(ATTRIBUTES, rng.randint(1, 4))
        names = [attribute.name for attribute in attributes]
        path.write_text(format_rows(rng, names, make_rows(rng, names)))
        options = {"keep": names[:1], "decimal": rng.choice([None, None, ".", ","])}
        monkeypatch.setattr(raw_table, "_SAMPLE_ROWS", rng.choice([3, 1000]))
        expected = read_cells(read_whole, path, attributes, **options)
        error_count += expected == "error"
        for part_size in sample_part_sizes(rng, format_rows):
            with monkeypatch.context() as patch:
                patch.setattr(delimited, "MIN_POLARS_SIZE", 0)
                patch.setattr(delimited, "BLOCK_SIZE", part_size)
                patch.setattr(delimited, "_MIN_POLARS_ROWS", rng.choice([0, 2000]))
                patch.setattr(files, "BATCH_ROWS", part_size)
                actual = read_cells(read_prediction_batches, path, attributes, **options)
            assert actual == expected, (seed, part_size)
    assert 0 < error_count < 30


def test_late_date_determines_order_in_earlier_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MIN_POLARS_SIZE", 0)
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 50)
    (tmp_path / "new.csv").write_text("day,n\n" + "02/09/2024,1\n" * 40 + "13/09/2024,1\n")
    tables = list(read_prediction_batches(tmp_path / "new.csv", ATTRIBUTES[:1]))
    assert len(tables) > 5
    assert date(1970, 1, 1) + timedelta(int(tables[0].columns[0].cells[0])) == date(2024, 9, 2)


def test_column_absent_from_one_parquet_part_is_missing_there(tmp_path):
    pl.DataFrame({"n": [1, 2]}).write_parquet(tmp_path / "0.parquet")
    pl.DataFrame({"n": [3], "price": [0.5]}).write_parquet(tmp_path / "1.parquet")
    columns = read_cells(read_prediction_batches, tmp_path, ATTRIBUTES[1:2])
    assert columns == {"price": [None, None, 0.5]}


def test_passthrough_parquet_columns_are_exact(tmp_path):
    identifier = UUID("f0f1f2f3-0000-4000-8000-000000000001")
    instant = pl.Series([datetime(2024, 1, 1, tzinfo=UTC)]).dt.cast_time_unit("ns")
    frame = pl.DataFrame(
        {
            "amount": [Decimal("12345678901234567.80")],
            "seen": (instant + pl.Series([1], dtype=pl.Duration("ns"))).dt.convert_time_zone(
                "Asia/Tokyo"
            ),
            "key": [identifier.bytes],
            "ratio": pl.Series([0.3], dtype=pl.Float32),
        }
    )
    frame.write_parquet(tmp_path / "new.parquet")
    assert read_for_prediction(tmp_path / "new.parquet", [], keep=frame.columns).passthrough == {
        "amount": ["12345678901234567.80"],
        "seen": ["2024-01-01 09:00:00.000000001+09:00"],
        "key": [str(identifier)],
        "ratio": ["0.3"],
    }
