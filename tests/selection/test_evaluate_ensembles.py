"""Evaluation of forests and boosting on classes, where most rows have their own output."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.AdviceWarning")

FOLDS = np.arange(300) % 2
FOREST = {"algorithm": "forest", "trees": 5, "min_leaf": 8}
BOOSTING = {"algorithm": "boosting", "trees": 5}


@pytest.mark.parametrize("options", [FOREST, BOOSTING, {**BOOSTING, "cost": {"bad": 3}}])
def test_fold_matches_learning_its_training_rows_with_the_seed(binary_table, options):
    """Rows are sampled by index and thresholds by rank, so the test rows repeat a prefix."""
    training, test = binary_table[:200], binary_table[:100]
    table = pd.concat([training, test], ignore_index=True)
    result = pydt.evaluate(table, folds=np.arange(300) // 200, seed=7, **options)
    model = pydt.learn(training, seed=7, **options)
    assert result.probabilities[200:] == pytest.approx(model.predict_proba(test), abs=1e-11)
    assert result.predictions[200:].tolist() == model.predict(test).tolist()
    assert (result.sizes[1], result.tree_counts) == (model.size, (5, 5))
    assert ["trees", "5", "in", "every", "fold"] in map(str.split, str(result).splitlines())


def test_seed_gives_an_ensemble_the_same_folds_as_a_tree(binary_table):
    def list_folds(**options):
        return pydt.evaluate(binary_table, folds=2, **options).folds.tolist()

    assert list_folds(seed=7, **FOREST) == list_folds(seed=7) != list_folds(**FOREST)


@pytest.mark.parametrize("is_saved", [False, True])
def test_weighted_metrics_and_subgroups_match_scikit_learn(binary_table, is_saved):
    table, weights = binary_table, np.random.default_rng(2).uniform(0.1, 3, 300)
    options = {"model": pydt.learn(table[:250], **FOREST)} if is_saved else {"folds": 2, **FOREST}
    result = pydt.evaluate(table, weight=weights, by="shape", **options)
    is_bad, scores = (table.kind == "bad").to_numpy(), result.probabilities[:, 0]
    assert len(np.unique(scores)) > 75
    shapes = table["shape"].fillna("").to_numpy()
    row_sets = [slice(None), *(shapes == (group.value or "") for group in result.subgroups)]
    for scored, rows in zip([result, *result.subgroups], row_sets, strict=True):
        functions = metrics.roc_auc_score, metrics.log_loss, metrics.brier_score_loss
        expected = [f(is_bad[rows], scores[rows], sample_weight=weights[rows]) for f in functions]
        assert [scored.auc, scored.log_loss, scored.brier] == pytest.approx(expected)
        is_correct = (result.predictions == result.actual)[rows]
        assert scored.accuracy == pytest.approx(np.average(is_correct, weights=weights[rows]))


@pytest.mark.parametrize("fold_options", [{"folds": FOLDS}, {"time": "month", "folds": 2}])
def test_seed_of_fixed_folds_needs_a_learner_that_takes_it(binary_table, fold_options):
    def predict_folds(**options):
        return pydt.evaluate(binary_table, **fold_options, **options).to_json()

    expected = predict_folds(seed=2, jobs=1, **FOREST)
    assert predict_folds(seed=2, jobs=2, **FOREST) == expected != predict_folds(seed=3, **FOREST)
    with pytest.raises(pydt.OptionError, match="seed cannot be given with"):
        predict_folds(seed=2)


def test_training_set_is_distinguished_from_rows_with_the_same_class_counts():
    table = pd.DataFrame({"x": np.random.default_rng(0).random(80), "y": ["a", "b"] * 40})
    model = pydt.learn(table[:40], **FOREST)
    methods = [pydt.evaluate(rows, model=model).method for rows in (table[:40], table[40:])]
    assert methods == ["training", "test"]
