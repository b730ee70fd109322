"""Pickles from earlier versions load, and predict as they did.

Each directory of tests/saved/pickles is named after the commit that wrote it. Its models were
learned from penguins.csv, and NAME.csv has what NAME.pickle then predicted for rows.csv.
"""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from support.paths import PENGUINS, SAVED

DIRECTORY = SAVED / "pickles"

pytestmark = [
    pytest.mark.parametrize("commit", ["bb0d2d8", "7eba8e0"]),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
]


def load_pickle(commit, name):
    return pickle.loads((DIRECTORY / commit / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["model", "classifier"])
def test_old_pickle_gives_its_recorded_predictions(commit, name):
    rows = pd.read_csv(DIRECTORY / "rows.csv")
    expected = pd.read_csv(DIRECTORY / commit / f"{name}.csv")
    labels, loaded = expected.pop("prediction").tolist(), load_pickle(commit, name)
    for predictor in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert predictor.predict(rows).tolist() == labels
        np.testing.assert_allclose(predictor.predict_proba(rows), expected, rtol=0, atol=1e-12)


def test_old_classifier_can_be_cloned_and_refitted(commit):
    classifier, features = load_pickle(commit, "classifier"), pd.read_csv(PENGUINS)
    labels = features.pop("species")
    assert "min_leaf=5" in repr(classifier)
    assert classifier.feature_importances_.sum() == pytest.approx(1)
    assert clone(classifier).fit(features, labels).score(features, labels) > 0.95
