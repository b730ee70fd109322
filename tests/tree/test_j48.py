"""pydt's trees and probabilities against those of Weka's J48, on the reference data."""

import json
import re
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pytest

import pydt
from pydt.data.readers import read_raw_table
from pydt.data.training import read_training

from support.naive_c45 import NaiveC45, assert_same_tree
from support.paths import SHARED
from support.runners import get_stdout, run_process

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")

DATASETS = sorted(path.stem for path in SHARED.glob("reference/data/*.arff"))
OPTIONS_BY_KIND = {"pruned": {}, "unpruned": {"prune": False}, "no_raising": {"raising": False}}
WEKA = Path("/usr/share/java/weka.jar")
JAVA_FLAGS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")  # a short run takes half the CPU time

# J48 treats numbers within 1e-5 of each other as equal, and counts classes that never occur.
KNOWN_DIFFERENCES = {
    "glass": OPTIONS_BY_KIND,
    "segment": OPTIONS_BY_KIND,
    "anneal-orig": ["unpruned", "no_raising"],
}


def get_data_path(shared, name):
    return shared / "reference" / "data" / f"{name}.arff"


@lru_cache(maxsize=1)
def parse_table(path):
    """Parse the file once for consecutive tests, since that takes as long as learning."""
    raw = read_raw_table(path)
    return replace(raw, get_cells=cache(raw.get_cells))


def load_golden_tree(shared, name, kind):
    return json.loads((shared / "reference" / "golden" / f"{name}.j48.json").read_text())[kind]


def run_j48(shared, *arguments):
    if not WEKA.exists():
        pytest.skip("Debian's weka is not installed")
    tool = shared / "reference" / "tools" / "J48Dump.java"
    return json.loads(get_stdout(run_process("java", *JAVA_FLAGS, "-cp", WEKA, tool, *arguments)))


def build_naive_tree(path, **options):
    table = read_training(path)
    columns, cells = [], []
    for column in table.features.columns:
        values, encoded = column.attribute.values, column.cells.tolist()
        known = [True] * len(encoded) if column.known is None else column.known
        columns.append((column.attribute.name, values))
        cells.append(
            [
                (values[c] if values else c) if k else None
                for c, k in zip(encoded, known, strict=True)
            ]
        )
    labels = table.target.cells.tolist()
    rows = [(row, label, 1) for *row, label in zip(*cells, labels, strict=True)]
    return NaiveC45(columns, table.target.attribute.values, rows, **options).build_tree()


def test_every_golden_tree_is_compared(shared):
    paths = (shared / "reference" / "golden").glob("*.j48.json")
    trees = {path.name.removesuffix(".j48.json"): json.loads(path.read_text()) for path in paths}
    assert sorted(trees) == DATASETS != []
    assert all(OPTIONS_BY_KIND.keys() <= kinds.keys() for kinds in trees.values())
    assert KNOWN_DIFFERENCES.keys() <= trees.keys()


@pytest.mark.parametrize("kind", OPTIONS_BY_KIND)
@pytest.mark.parametrize("name", DATASETS)
def test_tree_matches_j48(shared, name, kind):
    model = pydt.learn(parse_table(get_data_path(shared, name)), **OPTIONS_BY_KIND[kind])
    if kind in KNOWN_DIFFERENCES.get(name, ()):
        assert_same_tree(
            model, build_naive_tree(get_data_path(shared, name), **OPTIONS_BY_KIND[kind])
        )
    else:
        assert_same_tree(model, load_golden_tree(shared, name, kind))


def test_anneal_matches_j48_without_its_unused_class(shared, tmp_path):
    text, removed = re.subn(
        r"(?im)^(@attribute\W+class\W.*?)'?4'?,\s*",
        r"\1",
        get_data_path(shared, "anneal-orig").read_text(),
    )
    assert removed == 1
    (path := tmp_path / "anneal.arff").write_text(text)
    for kind, tree in run_j48(shared, "--golden", path).items():
        assert_same_tree(pydt.learn(path, **OPTIONS_BY_KIND[kind]), tree)


@pytest.mark.parametrize("name", ["soybean", "hypothyroid", "colic", "autos"])
def test_probabilities_match_j48_with_missing_values(shared, name):
    path = get_data_path(shared, name)
    assert any(column.known is not None for column in read_training(path).features.columns)
    expected = run_j48(shared, "--predict", path, path)
    np.testing.assert_allclose(
        pydt.learn(path, smoothing=0).predict_proba(path), expected, atol=1e-9
    )
