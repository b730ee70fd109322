"""The labels and probabilities that a model predicts."""

import pickle

import numpy as np
import pytest

import pydt

from support.generators import mask_cells
from support.runners import invoke_cli
from support.single_column import LABELS, learn_column, predict_column


@pytest.fixture(scope="module")
def incomplete_table(penguin_table):
    return mask_cells(penguin_table, 0.4, np.random.default_rng(0))


@pytest.mark.parametrize(
    "labels",
    [(7, 3), (True, False), ("1", "0"), ("true", "false"), (2.0, 0.5), (2**70, 1), (1, "one")],
    ids=str,
)
def test_labels_keep_their_type_after_save_and_pickle(labels, tmp_path):
    model = learn_column([0, 1] * 4, list(labels) * 4)
    model.save(tmp_path / "model.pl")
    for variant in (model, pydt.load(tmp_path / "model.pl"), pickle.loads(pickle.dumps(model))):
        assert repr(predict_column(variant, [0, 1])) == repr(list(labels))
        assert repr(variant.predict({"x": 0})) == repr(labels[0])


def test_long_labels_are_not_truncated():
    labels = ["a", "b" * 500]
    assert predict_column(learn_column([0, 1] * 4, labels * 4), [0, 1]) == labels


def test_probabilities_sum_to_one_in_the_order_of_classes(penguin_model, incomplete_table):
    probabilities = penguin_model.predict_proba(incomplete_table)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    most_probable = np.array(penguin_model.classes)[probabilities.argmax(axis=1)]
    assert most_probable.tolist() == penguin_model.predict(incomplete_table).tolist()


def test_ties_select_the_first_column_and_first_class(tmp_path):
    assert pydt.learn({"b": [0, 1] * 4, "a": [0, 1] * 4}, LABELS).tree.attribute == "b"
    model = learn_column([0] * 8, LABELS[::-1])
    assert (model.predict({"x": 0}), predict_column(model, [0])) == ("no", ["no"])
    model.save(tmp_path / "model.pl")
    (tmp_path / "rows.csv").write_text("x\n0\n")
    result = invoke_cli("predict", tmp_path / "model.pl", tmp_path / "rows.csv")
    assert result.stdout == "prediction\nno\n"


def test_explanation_label_equals_prediction(penguin_model, incomplete_table):
    rows = incomplete_table.iloc[::8].to_dict("records")
    assert [penguin_model.why(row).label for row in rows] == penguin_model.predict(rows).tolist()


def test_prediction_ignores_the_target_column(penguin_model, penguin_table):
    expected = penguin_model.predict(penguin_table.drop(columns="species")).tolist()
    assert penguin_model.predict(penguin_table.assign(species="unseen")).tolist() == expected
