"""Archives, open files, JSON layouts, Parquet directories and Prolog data sets."""

import io
import json
import tarfile
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pytest

import pydt
from pydt.data.training import read_table, read_training
from pydt.errors import DataError

from support.paths import PENGUINS
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

COLUMNS = {"town": ["Köln", "Bonn", None] * 4, "size": [1.5, None, 3] * 4, "kind": [*"abb"] * 4}
FRAME = pd.DataFrame(COLUMNS)
WRITERS = {
    "zip": lambda path: FRAME.to_csv(path, index=False, compression="zip"),
    "feather": FRAME.to_feather,
    "json columns": FRAME.to_json,
    "json columns, indented": lambda path: FRAME.to_json(path, indent=2),
    "json index": lambda path: FRAME.to_json(path, orient="index"),
    "json split": lambda path: FRAME.to_json(path, orient="split"),
    "json table": lambda path: FRAME.to_json(path, orient="table", index=False),
    "json lists": lambda path: path.write_text(json.dumps(COLUMNS)),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_format_is_detected_from_contents(writer, tmp_path, decode_table):
    WRITERS[writer](tmp_path / "table")
    assert decode_table(read_training(tmp_path / "table")) == COLUMNS


def test_ambiguous_json_orientation_requires_target(tmp_path, decode_table):
    for orient in ("columns", "index"):
        FRAME.set_axis([*"abcdefghijkl"]).to_json(tmp_path / "table.json", orient=orient)
        with pytest.raises(DataError, match="may be columns or rows"):
            read_training(tmp_path / "table.json")
        assert decode_table(read_training(tmp_path / "table.json", target="kind")) == COLUMNS


def test_json_object_with_scalars_is_one_row():
    row = {"town": "Köln", "size": 1.5, "orders": [{"size": 3}, {"size": 3}]}
    assert pydt.learn(FRAME).predict(io.StringIO(json.dumps(row, indent=2))).tolist() == ["a"]


def test_multi_file_zip_and_tar_are_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for name in ("train.csv", "test.csv", "__MACOSX/._train.csv"):
            archive.writestr(name, "x,y\n1,a\n")
    with pytest.raises(DataError, match=r"ZIP archive of 2 files.*'train.csv', 'test.csv'"):
        read_table(tmp_path / "both.zip")
    FRAME.to_csv(tmp_path / "table.csv")
    with tarfile.open(tmp_path / "table.tgz", "w:gz") as tar:
        tar.add(tmp_path / "table.csv", "table.csv")
    with pytest.raises(DataError, match="is a tar archive"):
        read_table(tmp_path / "table.tgz")


@pytest.mark.parametrize("suffix", ["bz2", "xz", "zip"])
def test_corrupted_archive_raises_data_error(suffix, tmp_path):
    path = tmp_path / f"table.csv.{suffix}"
    FRAME.to_csv(path)
    content = path.read_bytes()
    for corrupted in (content[:-30], content[:45] + bytes(30) + content[75:]):
        path.write_bytes(corrupted)
        with pytest.raises(DataError, match="cannot read"):
            read_table(path)


def test_open_file_is_accepted_as_source(tmp_path):
    text, model = FRAME.to_csv(index=False), pydt.learn(FRAME)
    assert pydt.learn(io.StringIO(text)) == model
    assert pydt.learn(io.BytesIO(FRAME.to_parquet())) == model
    (tmp_path / "table.csv").write_text(text, encoding="cp1252")
    with (tmp_path / "table.csv").open(encoding="cp1252") as stream:
        assert model.predict(stream).tolist() == model.predict(FRAME).tolist()
        assert not stream.closed
    assert pydt.diff(model, model, io.StringIO(text)).equivalent


def write_parts(directory, names):
    for index, name in enumerate(names):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"x": [index], "y": ["a"]}).write_parquet(directory / name)


def test_partition_keys_come_only_from_subdirectories(tmp_path, decode_table):
    names = [
        "code=007/day=2024-01-31/y=b/000000_0",
        "code=9e3/day=__HIVE_DEFAULT_PARTITION__/1.parq",
    ]
    write_parts(tmp_path / "run=7", [*names, "code=a%2Fb/n=5/2.parquet"])
    (tmp_path / "run=7" / "README").write_text("notes")
    table = read_training(tmp_path / "run=7")
    assert decode_table(table) == {
        "code": ["007", "9e3", "a/b"],
        "day": [date(2024, 1, 31), None, None],
        "n": [None, None, 5],
        "x": [0, 1, 2],
        "y": ["a", "a", "a"],
    }
    assert table.target.attribute.name == "y"
    assert table.features.warnings == ("skipped files that are not Parquet: 'README'",)


@pytest.mark.parametrize(
    ("metadata", "name"),
    [
        ("_delta_log/0.json", "Delta Lake"),
        (".hoodie/x", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_directory_with_transaction_log_is_rejected(metadata, name, tmp_path):
    write_parts(tmp_path / "table", ["year=2024/0.parquet", metadata])
    for directory in (tmp_path, tmp_path / "table", tmp_path / "table" / "year=2024"):
        with pytest.raises(DataError, match=f"{name} table, whose files include deleted rows"):
            read_table(directory)


@pytest.mark.parametrize("frequency", ["M", "Q", "D"])
def test_periods_are_dates_in_every_source(frequency, tmp_path, decode_table):
    frame = pd.DataFrame({"period": pd.period_range("1969-01", periods=15, freq=frequency), "n": 1})
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_csv(tmp_path / "table.csv", index=False)
    expected = [period.start_time.date() for period in frame["period"]]
    for source in (frame, tmp_path / "table.parquet", tmp_path / "table.csv"):
        assert decode_table(read_table(source))["period"] == expected


@pytest.mark.parametrize("convert", [str, lambda period: period], ids=["text", "period"])
def test_period_matches_its_category(convert):
    periods = list(pd.period_range("2021-01", periods=2, freq="M"))
    frame = pd.DataFrame({"x": [convert(periods[0])] * 4 + [convert(periods[1])] * 8})
    model, namespace = pydt.learn(frame, ["a"] * 4 + ["b"] * 8, nominal="x"), {}
    exec(model.export("python"), namespace)
    assert model.predict({"x": periods[0]}) == namespace["classify"]({"x": periods[0]}) == "a"


def test_prolog_dataset_gives_same_model_as_repl(tmp_path):
    frame = pd.read_csv(PENGUINS).assign(
        size=lambda frame: pd.cut(frame["body_mass_g"], 3, labels=["small", "mid", "large"]),
        day=lambda frame: pd.to_datetime(frame["flipper_length_mm"], unit="D"),
        is_long=lambda frame: frame["bill_length_mm"] > 45,
    )
    frame.to_parquet(tmp_path / "table")
    arguments = ["--target", "species", "--ordinal", "size=small,mid,large"]
    invoke_cli("facts", str(tmp_path / "table"), *arguments, "-o", str(tmp_path / "data.pl"))
    goal = "dt_learn(data, Model), dt_print(Model)"
    model = pydt.learn(tmp_path / "data.pl")
    assert f"{model}\n" == get_stdout(run_prolog(goal, tmp_path / "data.pl"))
    assert [a.name for a in model.attributes if a.is_ordinal] == ["size"]
    assert model.predict(tmp_path / "data.pl").tolist() == model.predict(frame).tolist()


DATASET = """\
:- initialization(halt(3)).
attribute_values(sky, [sun, rain]).
class(play).
class_values([yes, no]).
example(1, yes, [sky-sun]).
example(2, _, []).
"""


def test_prolog_dataset_is_not_executed(write_file, decode_table):
    table = read_table(write_file(DATASET, "data.txt"))
    assert decode_table(table) == {"sky": ["sun", None], "play": ["yes", None]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[]).", "[]) :- halt(3).", r"data\.pl, line 6: .* this is a rule"),
        ("sky-sun", "sky-hail", "in example 1, sky is hail, which is not among"),
        ("class(play).", "class(play", r"data\.pl, line 3: syntax error"),
        ("example(", "sample(", r"data\.pl is not a data set.*example"),
        ("sky-sun]", "sky-sun, wind-f(1)]", r"in example 1, wind is f\(1\), which is not an atom"),
    ],
)
def test_invalid_prolog_dataset_is_rejected(old, new, message, write_file):
    with pytest.raises(DataError, match=message):
        read_table(write_file(DATASET.replace(old, new), "data.pl"))
