"""The estimators follow scikit-learn's conventions."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import pydt
from pydt.sklearn import TreeClassifier, TreeRegressor

from support.paths import HOUSES, PENGUINS


@pytest.fixture(scope="module")
def penguins():
    table = pd.read_csv(PENGUINS)
    return table.drop(columns="species"), table["species"]


@pytest.fixture(scope="module")
def houses():
    table = pd.read_csv(HOUSES)
    return table.drop(columns="price"), table["price"]


def get_expected_failures(estimator):
    """Return the checks that scikit-learn's own ensembles are declared to fail."""
    if estimator.algorithm is None:
        return {}
    names = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return dict.fromkeys(names, "an ensemble samples rows, so a weight is not a repetition")


@parametrize_with_checks(
    [
        TreeClassifier(),
        TreeClassifier(algorithm="forest", trees=3, jobs=1),
        TreeClassifier(algorithm="boosting", trees=3, learning_rate=0.6, jobs=1),
        TreeRegressor(jobs=1),
        TreeRegressor(linear_leaves=True, jobs=1),
        TreeRegressor(algorithm="forest", trees=3, jobs=1),
        TreeRegressor(algorithm="boosting", trees=3, learning_rate=0.6, jobs=1),
    ],
    expected_failed_checks=get_expected_failures,
)
@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_estimator_passes_scikit_learn_checks(estimator, check):
    check(estimator)


def test_text_and_missing_values_need_no_encoder(penguins):
    X, y = penguins
    fitted = TreeClassifier(min_leaf=5).fit(X, y)
    assert fitted.model_ == pydt.learn(X.assign(species=y), min_leaf=5)
    assert fitted.feature_names_in_.tolist() == list(X)
    assert fitted.score(X, y) > 0.95
    for variant in (X[X.columns[::-1]].assign(extra=1), X.to_numpy(), pl.from_pandas(X)):
        assert (fitted.predict(variant) == fitted.predict(X)).all()
    assert (pickle.loads(pickle.dumps(fitted)).predict_proba(X) == fitted.predict_proba(X)).all()


def test_importances_align_with_x_including_excluded_columns():
    X = pd.DataFrame({"id": range(20), "noise": 1, "signal": [0, 1] * 10})
    with pytest.warns(pydt.DataWarning, match="left out 'id'"):
        fitted = TreeClassifier(ignore=["noise"]).fit(X, X["signal"].to_numpy())
    assert fitted.feature_importances_.tolist() == [0, 0, 1]
    assert fitted.predict(np.array([[7, 1, 1], [8, 1, 0]])).tolist() == [1, 0]


def test_refit_on_a_matrix_removes_feature_names(penguins):
    X, y = penguins
    fitted = TreeClassifier().fit(X, y).fit(X.to_numpy(), y)
    assert not hasattr(fitted, "feature_names_in_")
    assert fitted.score(X, y) > 0.95


def test_class_weights_multiply_sample_weights():
    X, y = [[0]] * 10, ["rare"] * 2 + ["usual"] * 8

    def predict_rare(class_weight, sample_weight=None):
        fitted = TreeClassifier(class_weight=class_weight).fit(X, y, sample_weight)
        return fitted.predict_proba([[0]])[0, 0]

    assert predict_rare(None) == pytest.approx(0.2)
    assert predict_rare(None, 2.5) == pytest.approx(0.2)
    assert predict_rare("balanced") == pytest.approx(0.5)
    assert predict_rare({"rare": 3}, [2] * 2 + [1] * 8) == pytest.approx(12 / 20)
    assert predict_rare({"rare": 0}) == 0


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (np.array([9, 10], np.uint8), [9, 10]),
        (["9", "10"], ["10", "9"]),
        (pd.Categorical(["b", "a"], ["z", "b", "a"]), ["a", "b"]),
        (pd.array([True, False], "boolean"), [False, True]),
        ([date(2024, 1, 2), date(2024, 1, 1)], [date(2024, 1, 1), date(2024, 1, 2)]),
    ],
    ids=str,
)
def test_classes_are_sorted_as_scikit_learn_sorts_them(labels, classes):
    X, y = [[0], [1]] * 3, pd.Series(labels).iloc[[0, 1] * 3]
    fitted = TreeClassifier().fit(X, y)
    assert repr(fitted.classes_.tolist()) == repr(classes)
    assert fitted.predict(X).tolist() == y.tolist()
    assert fitted.classes_[fitted.predict_proba(X).argmax(axis=1)].tolist() == y.tolist()


def test_rows_with_a_missing_label_are_excluded():
    y = pd.Series([1, 1, None, 2, 2], dtype="Int64")
    with pytest.warns(pydt.DataWarning, match="1 row with no class"):
        fitted = TreeClassifier(class_weight="balanced").fit([[0], [0], [5], [9], [9]], y)
    assert repr(fitted.predict([[0], [9]]).tolist()) == "[1, 2]"


def test_classifier_works_as_the_last_pipeline_step(penguins):
    impute = (SimpleImputer(), ["bill_length_mm"])
    columns = make_column_transformer(impute, remainder="passthrough")
    for step in (columns, clone(columns).set_output(transform="pandas")):
        pipeline = make_pipeline(step, TreeClassifier())
        assert cross_val_score(pipeline, *penguins, cv=3, scoring="roc_auc_ovr").min() > 0.85


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_parallel_grid_search_equals_serial(backend, penguins):
    def search_grid(job_count):
        search = GridSearchCV(TreeClassifier(), {"min_leaf": [2, 40]}, cv=3, n_jobs=job_count)
        return search.fit(*penguins).cv_results_["mean_test_score"].tolist()

    with parallel_config(backend):
        assert search_grid(2) == search_grid(1)
    assert len(set(search_grid(1))) == 2


def test_tied_prediction_equals_argmax_of_probabilities():
    fitted = TreeClassifier().fit([[1]] * 4, ["10", "9", "10", "9"])
    assert fitted.predict([[1]])[0] == fitted.classes_[fitted.predict_proba([[1]]).argmax()] == "10"


def test_labels_may_have_the_name_of_a_feature_but_not_its_values():
    frame = pd.DataFrame({"close": [10, 14] * 15})
    labels = frame["close"].shift(-1) > frame["close"]
    assert TreeClassifier().fit(frame, labels).score(frame, labels) == 1
    with pytest.raises(pydt.DataError, match="also among the features"):
        TreeClassifier().fit(frame, frame["close"])


@pytest.mark.parametrize("make_sparse", [sparse.csr_matrix, sparse.coo_array, sparse.csc_array])
def test_sparse_and_dense_input_give_the_same_model(make_sparse):
    dense = np.random.default_rng(0).choice([0, 0, 0, 1, 2.5], (80, 4))
    labels = dense[:, 1] > dense[:, 3]
    fitted = TreeClassifier().fit(make_sparse(dense), labels)
    assert fitted.model_ == TreeClassifier().fit(dense, labels).model_
    assert (fitted.predict(make_sparse(dense)) == fitted.predict(dense)).all()
    assert fitted.predict(make_sparse(dense[:1])) == fitted.predict(dense[:1])


def test_oversized_sparse_matrix_is_rejected():
    with pytest.raises(pydt.DataError, match="the limit is 500,000,000"):
        TreeClassifier().fit(sparse.csr_array((100_000, 10_000)), np.zeros(100_000))


def test_classifier_reads_many_distinct_numbers_as_classes():
    features, amounts = np.arange(300).reshape(-1, 1), np.arange(300) // 2 * 7
    with pytest.warns(pydt.DataWarning, match="150 different numbers, and each is one class"):
        pydt.learn(features, amounts // 7, max_depth=1)
    assert len(TreeClassifier(max_depth=1).fit(features, amounts).classes_) == 150


def test_regressor_aligns_columns_and_returns_floats(houses):
    X, y = houses
    fitted = TreeRegressor(max_depth=3).fit(X, y)
    predictions = fitted.predict(X)
    assert predictions.dtype == np.float64
    assert fitted.score(X, y) == r2_score(y, predictions) > 0.6
    for variant in (X[X.columns[::-1]].assign(extra=1), X.to_numpy(), pl.from_pandas(X)):
        assert (fitted.predict(variant) == predictions).all()
    assert fitted.predict(X[:1]).tolist() == [predictions[0]]
    assert (pickle.loads(pickle.dumps(fitted)).predict(X) == predictions).all()
    assert fitted.feature_importances_.sum() == pytest.approx(1)
    assert X.columns[fitted.feature_importances_.argmax()] in ("area", "district")


def test_regressor_reads_few_distinct_numbers_as_quantities():
    fitted = TreeRegressor(max_depth=0).fit([[0], [1], [2]], [0, 0, 1], sample_weight=[1, 1, 2])
    assert fitted.predict([[0]]).tolist() == [0.5]


def test_regressor_is_searched_in_a_pipeline_in_parallel(houses):
    columns = make_column_transformer((SimpleImputer(), ["age"]), remainder="passthrough")
    pipeline = make_pipeline(columns, TreeRegressor(trees=5, max_depth=3, jobs=1))

    def search_grid(job_count):
        grid = {"treeregressor__algorithm": ["forest", "boosting"]}
        search = GridSearchCV(pipeline, grid, cv=2, n_jobs=job_count)
        return search.fit(*houses).cv_results_["mean_test_score"].tolist()

    with parallel_config("threading"):
        assert search_grid(2) == (scores := search_grid(1))
    assert min(scores) > 0


def test_only_a_fitted_forest_has_an_out_of_bag_score(penguins, houses):
    for estimator, data in ((TreeClassifier(), penguins), (TreeRegressor(), houses)):
        assert not hasattr(estimator, "oob_score_")
        assert not hasattr(estimator.set_params(max_depth=1).fit(*data), "oob_score_")
        estimator.set_params(algorithm="forest", trees=10, max_depth=5).fit(*data)
        assert 0.6 < estimator.oob_score_ < estimator.score(*data)
