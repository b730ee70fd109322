"""Learning and prediction on pandas and NumPy dtypes and indexes that a CSV file cannot express."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt import Branches, DataWarning, Leaf, Threshold
from pydt.data.table import Type

from support.single_column import LABELS, learn_column, predict_column

WEATHER_TREE = Branches("x", {"rain": Leaf("no"), "sun": Leaf("yes")})


@pytest.mark.parametrize("dtype", [object, "str", "string", "string[python]", "category"])
def test_text_dtypes_give_the_same_tree(dtype):
    assert learn_column(pd.Series(["rain", "sun"] * 4, dtype=dtype)).tree == WEATHER_TREE


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("Int64", 2**53, 2**53 + 1), ("Float64", 0.5, 1.5), ("boolean", False, True), (object, 1, 2)],
)
def test_none_nan_and_na_are_missing_values(missing, dtype, low, high):
    values = pd.Series([low, high] * 3 + [missing] * 2, dtype=object).astype(dtype)
    model = learn_column(values)
    assert predict_column(model, values)[:2] == ["no", "yes"]
    assert model.predict_proba({"x": missing}).tolist() == [0.5, 0.5]


def test_categories_match_by_value_not_by_code():
    model = learn_column(pd.Categorical(["rain", "sun"] * 4, ["rain", "sun"]))
    assert predict_column(model, pd.Categorical(["rain", "sun"], ["sun", "rain"])) == ["no", "yes"]


def test_unused_categories_are_ignored():
    values = pd.Categorical(["rain", "sun"] * 4, ["hail", "rain", "sun"])
    model = learn_column(values, pd.Categorical(LABELS, ["maybe", "no", "yes"]))
    assert (model.tree, model.classes) == (WEATHER_TREE, ("no", "yes"))
    with pytest.warns(DataWarning, match="never saw.*'hail'"):
        assert model.predict_proba({"x": ["hail"]}).tolist() == [[0.5, 0.5]]


def test_float_matches_equal_integer_category():
    model = learn_column(pd.Categorical([1, 2] * 4))
    assert predict_column(model, [2.0, 1.0, np.nan])[:2] == ["yes", "no"]
    assert model.predict({"x": 2.0}) == "yes"


def test_ordered_categorical_becomes_ordinal_attribute():
    (attribute,) = learn_column(
        pd.Categorical(["rain", "sun"] * 4, ["sun", "rain"], True)
    ).attributes
    assert (attribute.type, attribute.values) == (Type.TEXT, ("sun", "rain"))
    assert attribute.is_ordinal


def test_dates_split_chronologically_and_print_as_dates():
    model = learn_column(pd.to_datetime(["2023-12-31", "2024-02-01"] * 4))
    assert model.tree == Threshold("x", date(2023, 12, 31), Leaf("no"), Leaf("yes"))
    assert "x <= 2023-12-31" in str(model)
    assert predict_column(model, pd.to_datetime(["1999-01-01", "2030-01-01"])) == ["no", "yes"]


def test_integer_column_names_are_accepted():
    frame = pd.DataFrame(zip(LABELS, ["rain", "sun"] * 4, strict=True))
    assert pydt.learn(frame, target=0, root=1).predict(frame).tolist() == LABELS
    assert pydt.learn(frame[[1]], frame[0]).predict({1: "sun"}) == "yes"


def test_single_row_accepts_series_and_warns_of_unseen_category(penguin_model, penguin_table):
    sample = penguin_table.iloc[::40].rename(columns=str.upper)
    assert (
        sample.apply(penguin_model.predict, axis=1).tolist()
        == penguin_model.predict(sample).tolist()
    )
    with pytest.warns(DataWarning, match="never saw.*'Mars'"):
        penguin_model.predict(dict(penguin_table.iloc[0]) | {"island": "Mars"})


def test_single_row_prediction_uses_date_order():
    model = learn_column([date(2024, 1, 15), date(2024, 3, 1)] * 4)
    labels = [model.predict({"x": "01/02/2024"}, date_order=order) for order in ("dmy", "mdy")]
    assert labels == ["yes", "no"]


@pytest.mark.parametrize("unit", ["D", "s"])
def test_years_outside_the_datetime_range_survive_pickling(unit):
    dates = np.array(["-0500-01-01T01:01", "2024-01-01T01:01", "20000-01-01T01:01"], f"M8[{unit}]")
    model = pydt.learn({"x": dates.repeat(4)}, list("aaaabbbbcccc"))
    assert pickle.loads(pickle.dumps(model)).predict({"x": dates}).tolist() == ["a", "b", "c"]


def test_rows_labels_and_weights_align_by_order_not_by_pandas_index():
    X = pd.DataFrame({"x": ["rain", "sun"] * 4}, index=[9, 2, 7, 4, 15, 0, 3, 8])
    y = pd.Series(LABELS, index=sorted(X.index))
    model = pydt.learn(X, y, weight=pd.Series([3, 1] * 4, index=X.index[::-1]))
    assert (model.tree, model.predict_proba({"x": None}).tolist()) == (WEATHER_TREE, [0.75, 0.25])


def test_object_array_types_are_inferred_per_column():
    rows = [["a", 1.5], ["a", 2.5]] * 4
    model = pydt.learn(np.array(rows, object), LABELS)
    assert model.tree == Threshold("x1", 1.5, Leaf("no"), Leaf("yes"))
    with pytest.warns(DataWarning, match="'x1' as categories, because each has numerals"):
        pydt.learn(np.array(rows), LABELS)


def test_table_without_features_raises_data_error():
    with pytest.raises(pydt.DataError, match="no features"):
        pydt.learn(pd.DataFrame(index=range(8)), LABELS)
