"""One value gets one prediction, from a file, a frame, a dict, the command line and the REPL."""

import random
import unicodedata
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pydt
from pydt.data.floats import widen_floats
from pydt.data.parsing.text import PADDING, fold_case, normalize_text

from support.export_runners import format_prolog_term
from support.runners import get_stdout, invoke_cli, run_prolog

pytestmark = [
    pytest.mark.filterwarnings("ignore::pydt.DataWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]


def learn_distinct_classes(values, **options):
    """The first class is the most frequent, so a value that matches nothing gets `unmatched`."""
    cells = ["@"] * 5 + [value for value in values for _ in range(2)]
    labels = ["unmatched"] * 5 + [f"c{index}" for index in range(len(values)) for _ in range(2)]
    return pydt.learn({"x": cells}, labels, prune=False, **options)


def query_saved_model(model, goal):
    model.save("saved.model")
    Path("goal.pl").write_text(
        f":- encoding(utf8).\ngo :- dt_load('saved.model', M), {goal}.\n", encoding="utf-8"
    )
    environment = {"LC_ALL": "C", "LANG": None}
    return get_stdout(run_prolog("go", "goal.pl", env=environment)).split()


def predict_in_every_interface(model, cells):
    """Assert that the interfaces agree, and return their classes."""
    pd.DataFrame({"n": range(len(cells)), "x": cells}).to_csv("new.csv", index=False)
    expected = [model.predict({"x": cell}) for cell in cells]
    for table in (
        "new.csv",
        *(make({"x": cells}) for make in (pd.DataFrame, pl.DataFrame, pa.table)),
    ):
        assert model.predict(table).tolist() == expected
    terms = ", ".join(map(format_prolog_term, cells))
    goal = f"forall(member(X, [{terms}]), (dt_predict(M, [x-X], C), writeln(C)))"
    assert query_saved_model(model, goal) == expected
    return expected


def test_case_and_padding_variants_match_in_every_interface():
    model = learn_distinct_classes(["yes", "Grün", "ΟΔΟΣ", "ab", "New York", "McKay"])
    expected = {
        **dict.fromkeys(["yes", "Yes", "YES", " yes ", "Yes\u00a0"], "c0"),
        **dict.fromkeys(["grün", "GRÜN", unicodedata.normalize("NFD", "Grün")], "c1"),
        **dict.fromkeys(["οδος", "Οδος"], "c2"),
        **{"ab\t": "c3", " New York": "c4"},
        **dict.fromkeys(["yEs", "AB", "new york", "mckay", "yse"], "unmatched"),
    }
    assert predict_in_every_interface(model, list(expected)) == list(expected.values())


def test_exact_match_wins_and_ambiguous_spelling_is_unseen():
    model = learn_distinct_classes(["yes", "Yes", " no", "no"])
    cells = ["yes", "Yes", "YES", " no", "no", "no "]
    assert predict_in_every_interface(model, cells) == ["c0", "c1", "unmatched", "c2", "c3", "c3"]


def test_nominal_option_makes_matching_case_sensitive():
    model = learn_distinct_classes(["yes", "maybe"], nominal=["x"])
    assert predict_in_every_interface(model, [" yes", "Yes"]) == ["c0", "unmatched"]


def test_prediction_matches_the_spellings_that_reading_merges():
    rng = random.Random(0)
    words = {"".join(rng.choices("abnoéжω1 ", k=rng.randint(1, 4))).strip() for _ in range(150)}
    words = sorted(word for word in words if word and not word.isdigit())
    model = learn_distinct_classes(words, min_leaf=1)
    index_of = {fold_case(word): f"c{index}" for index, word in enumerate(words)}
    forms = (str.upper, str.capitalize, str.title, lambda word: word[:-1] + word[-1].upper())
    cells = [
        unicodedata.normalize(rng.choice(["NFC", "NFD"]), form(word)) + rng.choice(PADDING)
        for word in words
        for form in forms
    ]
    expected = [index_of.get(fold_case(normalize_text(cell)), "unmatched") for cell in cells]
    assert model.predict({"x": cells}).tolist() == expected
    assert len(set(expected)) > 20


def test_python_and_prolog_trim_the_same_characters():
    goal = "pydt_categories:padding_codes(Codes), forall(member(C, Codes), writeln(C)), nonvar(M)"
    assert sorted(map(int, query_saved_model(learn_distinct_classes(["a"]), goal))) == sorted(
        map(ord, PADDING)
    )


def test_unseen_error_rejects_only_unseen_categories():
    model = learn_distinct_classes(["yes", "no"])
    table = {"x": ["Yes", None, "?", "maybe"]}
    assert len(model.predict({"x": table["x"][:3]}, unseen="error")) == 3
    assert model.predict({"x": "NO"}, unseen="error") == "c1"
    for predict in (model.predict, model.predict_proba):
        with pytest.raises(pydt.DataError, match="row 4, column 'x': 'maybe' is a value that"):
            predict(table, unseen="error")
        with pytest.raises(pydt.DataError, match="never saw"):
            predict({"x": "maybe"}, unseen="error")
    with pytest.raises(pydt.OptionError, match="unseen must be"):
        model.predict(table, unseen="skip")

    goal = (
        "dt_predict(M, [x-'Yes'], C, [unseen(error)]), writeln(C), "
        "catch(dt_predict(M, [x-maybe], _, [unseen(error)]), "
        "error(existence_error(_, V), _), writeln(V))"
    )
    assert query_saved_model(model, goal) == ["c0", "maybe"]
    pd.DataFrame(table).to_csv("new.csv")
    result = invoke_cli("predict", "saved.model", "new.csv", "--unseen", "error")
    assert (result.exit_code, result.stdout) == (2, "")


def test_narrow_floats_widen_to_their_printed_decimals():
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 2**32, 30_000, np.uint32).view(np.float32)
    typical = rng.normal(size=60_000) * 10.0 ** rng.integers(-15, 8, 60_000)
    edges = [2.0**n for n in range(-60, 30)] + [10.0**n for n in range(-20, 10)] + [0, np.inf]
    numbers = np.concat(
        [any_bits, typical.astype("f4"), typical.round(2).astype("f4"), np.array(edges, "f4")]
    )
    for narrow in (numbers, np.arange(2**16, dtype=np.uint16).view(np.float16)):
        expected = [float(str(number)) for number in narrow]
        assert np.array_equal(widen_floats(narrow), expected, equal_nan=True)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: pd.DataFrame({"x": x}),
        lambda x: pd.DataFrame({"x": x}, dtype="Float32"),
        lambda x: pd.DataFrame({"x": x}, dtype="float32[pyarrow]"),
        lambda x: pl.DataFrame({"x": x}),
        lambda x: pa.table({"x": x}),
        lambda x: {"x": list(x)},
        lambda x: {"x": np.ma.array(x)},
    ],
)
def test_float32_gives_the_model_and_classes_of_float64(convert):
    values, labels = np.array([0.3, 0.7, 0.9] * 4), ["a", "b", "c"] * 4
    model = pydt.learn({"x": values}, labels)
    narrow = values.astype(np.float32)
    assert pydt.learn(convert(narrow), labels) == model
    assert model.predict(convert(narrow)).tolist() == labels
    assert [model.predict(convert(narrow[n : n + 1]))[0] for n in range(3)] == labels[:3]


def test_float32_series_row_is_predicted_correctly():
    frame = pd.DataFrame({"x": [0.3, 0.7, 0.9] * 4}, dtype="float32")
    model = pydt.learn(frame, ["a", "b", "c"] * 4)
    assert [model.predict(frame.iloc[index]) for index in range(3)] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("training_zone", "prediction_zone", "is_rejected"),
    [
        ("Asia/Tokyo", None, True),
        (None, "Asia/Tokyo", True),
        ("Asia/Tokyo", "Europe/Paris", False),
        ("Asia/Tokyo", "UTC", False),
        ("UTC", "Asia/Tokyo", False),
        ("UTC", None, False),
        (None, "UTC", False),
    ],
)
def test_naive_and_offset_times_are_not_compared(training_zone, prediction_zone, is_rejected):
    instants = pd.date_range("2024-05-01", periods=12, freq="h", tz=UTC)
    labels = ["early"] * 6 + ["late"] * 6
    model = pydt.learn(pd.DataFrame({"t": instants.tz_convert(training_zone)}), labels)
    frame = pd.DataFrame({"t": instants.tz_convert(prediction_zone)})
    frame.to_csv("new.csv")
    for table in (frame, pl.from_pandas(frame), "new.csv", frame.to_dict("records")):
        if is_rejected:
            with pytest.raises(pydt.DataError, match="time zone"):
                model.predict(table)
        else:
            assert model.predict(table).tolist() == labels


def test_counterfactual_time_has_the_required_zone():
    times = pd.date_range("2024-05-01", periods=12, freq="h", tz="Asia/Tokyo")
    model = pydt.learn(pd.DataFrame({"t": times}), ["early"] * 6 + ["late"] * 6)
    changes = model.counterfactual({"t": times[0]}, "late").changes
    assert model.predict(dict(changes)) == "late"
    assert model.tree.threshold == datetime(2024, 4, 30, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("unit", "printed"), [("D", "2 days"), ("h", "02:00:00"), ("s", "00:00:02")]
)
def test_durations_agree_across_sources(unit, printed):
    frame = pd.DataFrame({"delay": pd.to_timedelta(range(-3, 9), unit=unit)})
    labels = ["short"] * 6 + ["long"] * 6
    model = pydt.learn(frame, labels)
    assert str(model).startswith(f"delay <= {printed} ")
    frame.to_csv("new.csv", index=False)
    seconds = {"delay": frame["delay"].dt.total_seconds()}
    texts = {"delay": [str(delay.to_pytimedelta()) for delay in frame["delay"]]}
    for table in ("new.csv", pl.from_pandas(frame), seconds, texts):
        assert model.predict(table).tolist() == labels
    assert pydt.learn(pl.from_pandas(frame), labels) == model
    if unit != "D":  # whole days are numbers with the unit "days"
        assert pydt.learn("new.csv", labels) == model


def test_duration_is_rejected_for_column_with_unit():
    Path("train.csv").write_text("wait,y\n" + "2 days,a\n5 days,b\n" * 3)
    with pytest.raises(pydt.DataError, match="in the unit 'days'"):
        pydt.learn("train.csv").predict({"wait": timedelta(days=2)})
