"""Integer weights are row counts, and any other weights are relative."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

import pydt
from pydt.sklearn import TreeClassifier

from support.paths import CREDIT
from support.runners import invoke_cli


@pytest.fixture(scope="module")
def credit():
    return pd.read_csv(CREDIT)


@pytest.mark.parametrize("weight", [1e-30, 0.0025, 0.05, 7.5])
def test_uniform_relative_weight_gives_unweighted_model(credit, weight):
    assert pydt.learn(credit, weight=np.full(400, weight)) == pydt.learn(credit)


def test_only_the_ratios_of_relative_weights_matter(credit):
    weights = np.random.default_rng(0).integers(1, 9, 400)
    expected = str(pydt.learn(credit, weight=weights, weight_type="relative"))
    for scale in (1 / weights.sum(), 0.3, 1000.1):
        assert str(pydt.learn(credit, weight=weights * scale)) == expected
    assert expected.endswith("of 400 weighted (400 training rows, relative weights)")
    scores = [pydt.evaluate(credit, weight=weights * scale).accuracy for scale in (1e-4, 0.7)]
    assert scores[0] == pytest.approx(scores[1])


def test_integer_weights_equal_repeated_rows(credit):
    weights = np.random.default_rng(0).integers(1, 4, 400)
    weighted = pydt.learn(credit, weight=weights)
    assert weighted.tree == pydt.learn(credit.loc[credit.index.repeat(weights)]).tree
    assert f"of {weights.sum()} weighted (400 training rows, frequency weights)" in str(weighted)
    assert "400 training rows; all counts are weighted" in weighted.plot().svg
    assert "400 rows (counts are weighted" in str(pydt.evaluate(credit, weight=weights))


def test_cli_reports_weight_type(credit, tmp_path):
    credit.assign(w=2).to_csv(tmp_path / "train.csv", index=False)
    arguments = ["learn", str(tmp_path / "train.csv"), "--weight", "w"]
    assert "frequency weights, total weight 800" in invoke_cli(*arguments).stderr
    result = invoke_cli(*arguments, "--weight-type", "relative")
    assert "relative weights, scaled to a mean of 1" in result.stderr
    assert result.stdout == f"{pydt.learn(credit)}\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight_type": "relative"}, "without weights"),
        ({"weight_type": "survey", "weight": "age"}, "must be 'frequency' or 'relative'"),
    ],
)
def test_invalid_weight_type_is_rejected(credit, options, message):
    with pytest.raises(pydt.OptionError, match=message):
        pydt.learn(credit, **options)


@pytest.mark.parametrize("sample_weight", [None, 3, 0.01])
def test_class_weight_leaves_the_total_unchanged(credit, sample_weight):
    features, labels = credit.drop(columns="decision"), credit["decision"]
    factors = {"approve": 1, "refuse": 1, "review": 3}
    texts = {
        str(
            TreeClassifier(class_weight={name: scale * factor for name, factor in factors.items()})
            .fit(features, labels, sample_weight)
            .model_
        )
        for scale in (0.02, 1, 50)
    }
    assert len(texts) == 1
    assert f"of {1200 if sample_weight == 3 else 400} weighted" in texts.pop()


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("value_count", [8, 24, 60])
def test_identifier_detection_counts_weights_as_repeats(value_count):
    table = pd.DataFrame({"city": [f"c{index}" for index in range(value_count)], "constant": 0})
    table["user_id"], table["y"] = range(value_count), ["a", "b"] * (value_count // 2)
    weighted = pydt.learn(table, weight=[5] * value_count)
    assert weighted.attributes == pydt.learn(table.loc[table.index.repeat(5)]).attributes


def test_adaboost_accuracy_matches_sklearn_stump():
    features, labels = load_breast_cancer(return_X_y=True)
    accuracy, sklearn_accuracy = (
        AdaBoostClassifier(stump, n_estimators=10, random_state=0)
        .fit(features[::2], labels[::2])
        .score(features[1::2], labels[1::2])
        for stump in (TreeClassifier(max_depth=1), DecisionTreeClassifier(max_depth=1))
    )
    assert accuracy > sklearn_accuracy - 0.03


@pytest.mark.filterwarnings("error")
def test_bagging_gives_no_warning():
    features, labels = np.arange(60.0).reshape(-1, 1), np.arange(60) >= 30
    bagging = BaggingClassifier(TreeClassifier(), n_estimators=3, random_state=0)
    assert bagging.fit(features, labels).score(features, labels) > 0.9
