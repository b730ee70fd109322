"""A random table gives the same model, whichever program's conventions it is saved in."""

import random
from datetime import date, timedelta

import openpyxl
import pandas as pd
import polars as pl
import pytest

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

WORDS = ["north", "south west", "Köln", "a, b", 'the "old" one', "it's", "x;y", "A11", "très"]


def make_table(rng):
    """Columns of every type with missing values, and a target that depends on them."""
    row_count = rng.randint(30, 260)
    pools = {
        "amount": [round(rng.uniform(-50, 5000), 2) for _ in range(30)],
        "count": rng.sample(range(-5, 90), 12),
        "start day": [date(2023, 1, 13) + timedelta(days) for days in range(0, 700, 61)],
        "region": rng.sample(WORDS, 4),
        "rate": [tenths / 1000 for tenths in rng.sample(range(1, 999), 15)],
    }
    table, scores = {}, [rng.random() / 4 for _ in range(row_count)]
    for name in rng.sample(list(pools), rng.randint(2, 5)):
        pool, missing_rate = sorted(pools[name]), rng.choice([0, 0.1])
        ranks = [rng.randrange(len(pool)) for _ in range(row_count)]
        table[name] = [None if rng.random() < missing_rate else pool[rank] for rank in ranks]
        scores = [score + rank / len(pool) for score, rank in zip(scores, ranks, strict=True)]
    median = sorted(scores)[row_count // 2]
    columns = [*table.items()]
    labels = ["high" if score > median else "low" for score in scores]
    columns.insert(rng.randint(0, len(columns)), ("outcome", labels))
    return dict(columns)


def list_rows(table):
    return list(zip(*table.values(), strict=True))


def write_with_pandas(table, path, rng):
    frame, index = pd.DataFrame(table), rng.random() < 0.5
    rng.choice(
        [
            lambda: frame.to_csv(path, index=index, compression=rng.choice([None, "zip", "xz"])),
            lambda: frame.to_csv(path, index=index, sep=";", decimal=",", encoding="utf-8-sig"),
            lambda: frame.to_csv(path, index=index, sep="\t", quoting=2),
            lambda: frame.to_json(
                path, orient=rng.choice(["columns", "records"]), date_format="iso"
            ),
            lambda: frame.to_parquet(path),
            lambda: frame.to_feather(path),
        ]
    )()


def write_with_polars(table, path, rng):
    frame = pl.DataFrame(table)
    rng.choice(
        [
            lambda: frame.write_csv(path, separator=rng.choice(",|\t")),
            lambda: frame.write_csv(path, quote_style="non_numeric", null_value="NA"),
            lambda: frame.write_ndjson(path),
            lambda: frame.write_parquet(path),
            lambda: frame.write_ipc(path),
        ]
    )()


def write_as_r(table, path, rng):
    """write.csv, write.csv2 or write.table, with or without row names."""
    separator, mark, corner = rng.choice([(",", ".", ['""']), (";", ",", ['""']), (" ", ".", [])])

    def format_cell(cell):
        if isinstance(cell, str):
            return '"{}"'.format(cell.replace('"', '""'))
        return "NA" if cell is None else str(cell).replace(".", mark)

    lines = [list(map(format_cell, row)) for row in [table, *list_rows(table)]]
    if rng.random() < 0.7:
        lines = [[f'"{n}"', *row] if n else [*corner, *row] for n, row in enumerate(lines)]
    path.write_text("".join(separator.join(row) + "\n" for row in lines), encoding="utf-8")


def add_title_and_footer(rows, rng):
    """Return `rows` with a random title above and a random footer below."""
    above = [["Quarterly report"], [], ["Prepared by:", "finance"], []][rng.randrange(5) :]
    below = [[], ["Source: internal survey"], ["* figures are provisional"]][
        : rng.choice([0, 2, 3])
    ]
    return [*above, *rows, *below]


def write_workbook(table, path, rng):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in add_title_and_footer([list(table), *list_rows(table)], rng):
        sheet.append(row)
    book.save(path)


def export_from_spreadsheet(table, path, rng):
    """As displayed, in an English or a German locale, and padded to a rectangle."""
    separator, marks, day = rng.choice([(",", ",.", "%m/%d/%Y"), (";", ".,", "%d.%m.%Y")])
    formats = {"amount": "{:,.2f}", "rate": "{:.1%}", "start day": f"{{:{day}}}"}

    def display(name, cell):
        text = "" if cell is None else formats.get(name, "{}").format(cell)
        return text.translate(str.maketrans(",.", marks)) if isinstance(cell, float) else text

    rows = [list(map(display, table, row, strict=True)) for row in list_rows(table)]
    rows = [
        [*row, *[""] * (len(table) - len(row))]
        for row in add_title_and_footer([[*table], *rows], rng)
    ]
    frame = pd.DataFrame(rows)
    options = {"sep": separator, "lineterminator": "\r\n", "encoding": "utf-8-sig"}
    frame.to_csv(path, header=False, index=False, **options)


@pytest.mark.parametrize("first_seed", range(0, 40, 10))
@pytest.mark.parametrize(
    "write",
    [write_with_pandas, write_with_polars, write_as_r, write_workbook, export_from_spreadsheet],
)
def test_every_writer_gives_the_same_model(write, first_seed, tmp_path):
    for seed in range(first_seed, first_seed + 10):
        rng, path = random.Random(seed), tmp_path / f"table{seed}"
        table = make_table(rng)
        expected = pydt.learn(table, target="outcome")
        write(table, path, rng)
        is_last = list(table)[-1] == "outcome"
        model = pydt.learn(path, target=None if is_last else "outcome")
        assert model.tree == expected.tree, seed
        assert model.predict_proba(path).tolist() == expected.predict_proba(table).tolist(), seed
