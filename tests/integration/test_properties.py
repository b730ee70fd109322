"""Invariants of learning and prediction, checked on seeded random tables."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pydt
from pydt import Branches, Leaf, Threshold

from support.generators import make_dated_table, mask_cells

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")


def map_split_values(tree, attribute, convert):
    """Return `tree` with `convert` applied to each threshold or branch value of `attribute`."""

    def map_value(value):
        return convert(value) if tree.attribute == attribute else value

    def map_subtree(subtree):
        return map_split_values(subtree, attribute, convert)

    match tree:
        case Threshold(name, threshold, at_most, above):
            return Threshold(name, map_value(threshold), map_subtree(at_most), map_subtree(above))
        case Branches(name, branches):
            return Branches(name, {map_value(v): map_subtree(t) for v, t in branches.items()})
    return tree


@pytest.fixture(scope="module", params=range(12))
def table_and_model(request):
    table = make_dated_table(request.param)
    model = pydt.learn(table)
    assert model.size > 3
    return table, model


def test_model_is_independent_of_row_order(table_and_model):
    table, model = table_and_model
    assert pydt.learn(table.sample(frac=1, random_state=1)) == model


@pytest.mark.parametrize("factor", [2.0**-200, 1e-9, 1000, 1e200])
def test_scaling_a_column_changes_only_its_thresholds(table_and_model, factor):
    table, model = table_and_model
    expected = map_split_values(model.tree, "real", lambda threshold: threshold * factor)
    assert pydt.learn(table.assign(real=table.real * factor)).tree == expected


def test_order_preserving_renaming_changes_only_branch_values(table_and_model):
    table, model = table_and_model
    names = {"a": "'A b'", "b": "[]", "c": "_x\\", "d": "é\n"}
    expected = map_split_values(model.tree, "text", names.get)
    assert pydt.learn(table.assign(text=table.text.map(names))).tree == expected


@pytest.mark.parametrize("start", [-1.0, -2e-323, 1.0, 1e15])
def test_threshold_separates_adjacent_floats(start):
    floats = [start]
    while len(floats) < 40:
        floats.append(np.nextafter(floats[-1], np.inf))
    indices = np.random.default_rng(0).permutation(80) // 2
    model = pydt.learn({"x": np.array(floats)[indices]}, indices > 16)
    assert model.tree == Threshold("x", floats[16], Leaf(False), Leaf(True))


def test_integer_weight_equals_repeated_rows(table_and_model):
    table, _ = table_and_model
    counts = np.random.default_rng(len(table)).integers(5, size=len(table))
    weighted = pydt.learn(table, weight=counts)
    repeated = pydt.learn(table.loc[table.index.repeat(counts)])
    assert weighted.tree == repeated.tree
    np.testing.assert_allclose(
        weighted.predict_proba(table), repeated.predict_proba(table), atol=1e-9
    )


def test_integer_weight_equals_repeated_rows_on_a_large_high_cardinality_table():
    rng, row_count = np.random.default_rng(0), 270_000
    table = pd.DataFrame(
        {"n": rng.integers(12, size=row_count), "code": rng.integers(90, size=row_count)}
    )
    labels = (table.n > 4) ^ (table.code % 3 == 0) ^ (rng.random(row_count) < 0.02)
    table = mask_cells(table, 0.01, rng).assign(kind=labels)
    aggregated = table.value_counts(dropna=False).reset_index()
    repeated = pydt.learn(table, nominal="code")
    assert repeated.size >= 180
    assert repeated.tree == pydt.learn(aggregated, nominal="code", weight="count").tree
    assert (repeated.predict(table) == labels).mean() > 0.96


def test_model_is_independent_of_input_format_and_thread_count(table_and_model, tmp_path):
    table, model = table_and_model
    table.to_csv(tmp_path / "table.csv", index=False)
    for source in (tmp_path / "table.csv", pl.from_pandas(table), table.to_dict("records")):
        assert pydt.learn(source, jobs=1) == model


def test_single_row_predictions_equal_batch_predictions(table_and_model):
    table, model = table_and_model
    rows = table.to_dict("records")
    assert [model.predict(row) for row in rows] == model.predict(table).tolist()
    probabilities = [model.predict_proba(row) for row in rows]
    np.testing.assert_allclose(probabilities, model.predict_proba(table), atol=1e-12)


def test_one_row_frame_predictions_equal_batch_predictions(table_and_model):
    table, model = table_and_model
    for index in range(10):
        row, batch = table.iloc[[index]], table.iloc[[index, index]]
        assert model.predict(row).tolist() == model.predict(batch).tolist()[:1]
        np.testing.assert_allclose(model.predict_proba(row), model.predict_proba(batch)[:1])


def test_loaded_model_equals_saved_model(table_and_model, tmp_path):
    table, model = table_and_model
    model.save(tmp_path / "model.pl")
    loaded = pydt.load(tmp_path / "model.pl")
    assert (loaded, loaded.tree, loaded.attributes) == (model, model.tree, model.attributes)
    assert (loaded.predict_proba(table) == model.predict_proba(table)).all()


@pytest.mark.parametrize("options", [{}, {"group_values": True}])
@pytest.mark.parametrize("value_count", [70, 400])
def test_batch_probabilities_equal_single_row_ones_on_a_split_with_many_branches(
    value_count, options
):
    rng = np.random.default_rng(value_count)
    codes, numbers = rng.integers(0, value_count, 4000), rng.random(4000)
    table = pd.DataFrame({"city": [f"c{code}" for code in codes], "x": numbers})
    model = pydt.learn(table, (codes + (numbers > 0.8)) % 20, nominal=["city"], **options)
    cities = [None, "unseen", *(f"c{code}" for code in range(value_count))]
    rows = [{"city": city, "x": x} for city in cities for x in (None, 0.1, 0.9)]
    expected = [model.predict_proba(row) for row in rows]
    assert np.array_equal(model.predict_proba(rows), expected)
