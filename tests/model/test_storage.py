"""Models that a release saved load without loss, and predict as they did."""

import pickle
import re

import pytest

import pydt

from support.paths import SAVED
from support.runners import invoke_cli

MODEL_FILES = sorted(SAVED.glob("*/*.model"))
INPUTS = {
    "percent-unit": ["rates.csv"],
    "markers": ["rates.csv"],
    "tables": ["customers.csv", "--related", "orders.csv"],
    "background": ["loans.csv", "--background", "loans.pl"],
    "goals": ["wiring.f", "--background", "wiring.b"],
}

each_model = pytest.mark.parametrize("path", MODEL_FILES, ids=lambda p: f"{p.parent.name}-{p.stem}")


@each_model
def test_saved_model_gives_its_recorded_predictions(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    inputs = INPUTS.get(path.stem, ["rows.csv"])
    flags = ["--proba"] if pydt.load(path).task == "classification" else []
    result = invoke_cli("predict", path.name, *inputs, *flags)
    assert result.stdout == path.with_suffix(".predictions").read_text("utf-8")


@each_model
def test_load_and_save_reproduce_the_file_in_the_current_format(path, tmp_path):
    expected = path.read_bytes()
    if path.parent.name == "1":
        expected = expected.replace(b"pydt_model(1)", b"pydt_model(2)")
        expected = re.sub(rb"(?m)^target\(.*\n", rb"\g<0>smoothing(0).\n", expected)
    pydt.load(path).save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == expected


def test_diff_and_prune_reject_mismatched_percentage_scales():
    directory = SAVED / "1"
    old, new = (pydt.load(directory / f"{name}.model") for name in ("percent-unit", "markers"))
    assert old.predict({"rate": 13, "debt": 0}) == new.predict({"rate": 0.13, "debt": 0}) == "low"
    for compare in (lambda: pydt.diff(old, new), lambda: old.prune(directory / "rates.csv")):
        with pytest.raises(pydt.ModelError, match=r"reads 15% in rate as 15, not 0\.15"):
            compare()


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("options", [{}, {"rules": True}, {"auto": True}], ids=str)
def test_no_value_of_an_untested_column_is_saved(options, tmp_path):
    lines = [
        f"{'Secret' if n % 7 else 'secret'}{'abcde'[n % 5]},{n},{n > 60}\n" for n in range(120)
    ]
    (tmp_path / "train.csv").write_text("name,x,y\n" + "".join(lines))
    model = pydt.learn(tmp_path / "train.csv", **options)
    model.save(tmp_path / "saved.model")
    assert b"ecret" not in (tmp_path / "saved.model").read_bytes() + pickle.dumps(model)
    loaded = pydt.load(tmp_path / "saved.model")
    assert loaded == model
    assert loaded.predict({"name": "Secreta", "x": 99}) == "True"
    assert loaded.check("always('True', [name = anyone, x > 70]).").holds


def test_no_value_of_an_untested_related_column_is_saved(tmp_path):
    customers = {"key": range(40), "y": ["a", "b"] * 20}
    orders = {"key": range(40), "amount": [1, 9] * 20, "note": ["secret"] * 38 + ["other"] * 2}
    pydt.learn(customers, related={"orders": (orders, "key")}).save(tmp_path / "saved.model")
    assert "secret" not in (tmp_path / "saved.model").read_text()
