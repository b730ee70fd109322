"""pydt as scikit-learn estimators. They need the extra `sklearn`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date, time
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pydt.data.cells import DictionaryCells
from pydt.data.parsing.markers import expand_markers
from pydt.data.parsing.scalars import to_text
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.readers.memory import read_vector
from pydt.data.weights import read_weights, scale_weights
from pydt.errors import DataError, warn
from pydt.model import Model
from pydt.operations.prediction import create_feature_source, predict_class_indices
from pydt.operations.shap import compute_shap_values
from pydt.operations.training import read_problem
from pydt.options import Algorithm, Costs, Criterion, Metric, MissingStrategy, Options, WeightType
from pydt.results.shap import ShapValues
from pydt.typing import Array, ColumnName, FilePath, TableLike, Value, Vector

__all__ = ["TreeClassifier", "TreeRegressor"]

# The names of private attributes in the pickles of earlier versions.
_RENAMED_ATTRIBUTES = {
    "_positions": "_class_indices",
    "_names": "_feature_names",
    "_by_name": "_has_named_features",
}


class _BaseTreeEstimator(BaseEstimator):  # type: ignore[misc]
    """The part of an estimator that does not depend on the type of its target."""

    model_: Model

    def _read_training_data(
        self, X: TableLike, y: Vector, sample_weight: Vector | None
    ) -> tuple[RawTable, Any, dict[str, Any]]:
        """Return the cells of `X`, `y` as one column, and the options with the row weights."""
        raw = read_raw_table(X)
        if raw.row_count and not raw.names:
            raise DataError(
                f"X has 0 feature(s) (shape=({raw.row_count}, 0)) while a minimum of 1 is required."
            )
        if y is None:
            name = type(self).__name__
            raise DataError(f"{name} requires y to be passed, but the target y is None")
        # A frame's column is not converted, since numpy would lose its name and missing values.
        is_column = isinstance(y, list) or hasattr(y, "to_numpy")
        column = y if is_column and np.ndim(y) == 1 else column_or_1d(y, warn=True)  # type: ignore[arg-type]
        if isinstance(sample_weight, Real):
            sample_weight = np.full(raw.row_count, sample_weight)
        options = self.get_params() | {"weight": read_weights(raw, sample_weight)}
        if options["weight"] is None:  # it describes the weights that another call may give
            options["weight_type"] = None
        return raw, column, options

    def _learn_model(
        self, X: TableLike, raw: RawTable, target: Vector | RawTable, options: Options
    ) -> None:
        """Set `model_` and the attributes that describe `X`, whose cells are `raw`."""
        problem = read_problem(raw, target, options)
        # Bagging gives a weight of 0 to each row that it does not sample.
        messages = problem.table.features.warnings
        warn(message for message in messages if not message.endswith("with no weight"))
        self.model_ = Model(problem.learn_model())
        self.n_features_in_ = len(raw.names)
        self._feature_names, self._has_named_features = list(raw.names), not raw.is_positional
        # Only pandas frames and dicts can have names that are not strings.
        names = X.keys() if hasattr(X, "keys") else ()
        if self._has_named_features and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(raw.names, object)
        else:
            self.__dict__.pop("feature_names_in_", None)

    def _align_features(self, X: TableLike) -> Any:
        """Return a `RawTable`. Columns match by name if both tables have names, else by index."""
        check_is_fitted(self)
        raw = read_raw_table(X)
        if self._has_named_features and not raw.is_positional:
            return raw
        if len(raw.names) != self.n_features_in_:
            raise DataError(
                f"X has {len(raw.names)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return replace(raw, names=self._feature_names, is_positional=False)

    def apply(self, X: TableLike) -> Any:
        """As `Model.apply`: the id of each row's leaf, in each tree of an ensemble."""
        raw = self._align_features(X)
        return self.model_.apply(raw)

    def reasons(self, X: TableLike, count: int = 4) -> Any:
        """As `Model.reasons`: a tuple of at most `count` texts for each row."""
        raw = self._align_features(X)
        return self.model_.reasons(raw, count)

    def shap_values(self, X: TableLike) -> ShapValues:
        """As `Model.shap_values`, with a feature for each column of the training `X`."""
        raw = self._align_features(X)
        jobs = self.get_params()["jobs"]
        return compute_shap_values(self.model_._handle, raw, {}, self._feature_names, jobs)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.array([self.model_.importances.get(name, 0.0) for name in self._feature_names])

    @property
    def oob_score_(self) -> float:
        check_is_fitted(self)
        if (score := self.model_.oob_score) is None:
            raise AttributeError("oob_score_ needs algorithm='forest' and rows that are out of bag")
        return score

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A parameter that is newer than the pickle is None, which selects its default."""
        renamed = {_RENAMED_ATTRIBUTES.get(name, name): value for name, value in state.items()}
        super().__setstate__(dict.fromkeys(self._get_param_names()) | renamed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.input_tags.sparse = True
        return tags


class TreeClassifier(ClassifierMixin, _BaseTreeEstimator):  # type: ignore[misc]
    """A classification tree or ensemble that takes text, dates and missing values as they are.

    Parameters
    ----------
    class_weight : dict or "balanced", default=None
        The factor of `sample_weight` for each class. The total weight is unchanged.

    The others are the options of `pydt.learn`, and None selects the default.

    Attributes
    ----------
    model_ : pydt.Model
        The fitted model, to print, export or reason about.
    classes_ : ndarray
        The labels, sorted, in the order of `predict_proba`'s columns.
    feature_importances_ : ndarray
        Each column's fraction of the total gain.
    oob_score_ : float
        The out-of-bag accuracy. Only with `algorithm="forest"`.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Only if the columns of X have names, and all are strings.
    """

    def __init__(
        self,
        *,
        algorithm: Algorithm | None = None,
        criterion: Criterion | None = None,
        missing: MissingStrategy | None = None,
        smoothing: float | None = None,
        cost: Costs | None = None,
        metric: Metric | None = None,
        positive: Value | None = None,
        confidence: float | None = None,
        ccp_alpha: float | None = None,
        min_leaf: float | None = None,
        min_split: float | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        prune: bool | None = None,
        collapse: bool | None = None,
        raising: bool | None = None,
        group_values: bool | None = None,
        wide_gaps: bool | None = None,
        auto: bool | None = None,
        rules: bool | None = None,
        trees: int | None = None,
        learning_rate: float | None = None,
        seed: int | None = None,
        root: ColumnName | None = None,
        policy: FilePath | None = None,
        jobs: int | None = None,
        nominal: Iterable[ColumnName] | None = None,
        numeric: Iterable[ColumnName] | None = None,
        ignore: Iterable[ColumnName] | None = None,
        ordinal: Mapping[Any, Iterable[Value]] | None = None,
        na_values: str | float | Collection[object] | None = None,
        weight_type: WeightType | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.__dict__.update((name, value) for name, value in locals().items() if name != "self")

    def fit(self, X: TableLike, y: Vector, sample_weight: Vector | None = None) -> Self:
        """Learn from the rows that have a label.

        Integer weights are row counts, and any others are relative: see `weight_type`.
        """
        raw, labels, options = self._read_training_data(X, y, sample_weight)
        markers = expand_markers(options["na_values"])
        classes, class_indices, codes = _encode_labels(labels, raw.row_count, markers)
        if (class_weight := options.pop("class_weight")) is not None and len(classes):
            options["weight"], options["weight_type"] = _apply_class_weight(
                class_weight, classes, codes, options["weight"], options["weight_type"]
            )
        # Declared classes keep their order, so a tie goes to the class that `argmax` selects.
        name = read_vector(labels, "y", raw.row_count)[0]
        values = [*class_indices, None]
        cells = DictionaryCells(codes % len(values), values, is_declared=True)
        target = RawTable(
            "y", [name or "y"], raw.row_count, lambda _: cells, is_positional=name is None
        )
        self._learn_model(X, raw, target, options | {"task": "classification"})
        self.classes_ = classes
        self._class_indices = np.array([class_indices[label] for label in self.model_.classes])
        return self

    def predict(self, X: TableLike) -> Array:
        """Return each row's label."""
        raw, model = self._align_features(X), self.model_._handle
        indices = predict_class_indices(model, create_feature_source(model, {}), raw)
        return self.classes_.take(self._class_indices[indices])

    def predict_proba(self, X: TableLike) -> NDArray[np.float64]:
        """Return each row's probabilities, in the order of `classes_`."""
        raw = self._align_features(X)
        probabilities = np.zeros((raw.row_count, len(self.classes_)))
        probabilities[:, self._class_indices] = self.model_.predict_proba(raw)
        return probabilities

    def predict_log_proba(self, X: TableLike) -> NDArray[np.float64]:
        """Return the logarithms of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TreeRegressor(RegressorMixin, _BaseTreeEstimator):  # type: ignore[misc]
    """A regression tree or ensemble that takes text, dates and missing values as they are.

    The parameters are the options of `pydt.learn` for regression, and None selects the default.

    Attributes
    ----------
    model_ : pydt.Model
        The fitted model, to print or export.
    feature_importances_ : ndarray
        Each column's fraction of the total gain.
    oob_score_ : float
        The out-of-bag R2. Only with `algorithm="forest"`.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Only if the columns of X have names, and all are strings.
    """

    def __init__(
        self,
        *,
        algorithm: Algorithm | None = None,
        linear_leaves: bool | None = None,
        metric: Metric | None = None,
        ccp_alpha: float | None = None,
        min_leaf: float | None = None,
        min_split: float | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        prune: bool | None = None,
        auto: bool | None = None,
        trees: int | None = None,
        learning_rate: float | None = None,
        seed: int | None = None,
        root: ColumnName | None = None,
        policy: FilePath | None = None,
        jobs: int | None = None,
        nominal: Iterable[ColumnName] | None = None,
        numeric: Iterable[ColumnName] | None = None,
        ignore: Iterable[ColumnName] | None = None,
        ordinal: Mapping[Any, Iterable[Value]] | None = None,
        na_values: str | float | Collection[object] | None = None,
        weight_type: WeightType | None = None,
    ) -> None:
        self.__dict__.update((name, value) for name, value in locals().items() if name != "self")

    def fit(self, X: TableLike, y: Vector, sample_weight: Vector | None = None) -> Self:
        """Learn from the rows that have a target value.

        Integer weights are row counts, and any others are relative: see `weight_type`.
        """
        raw, target, options = self._read_training_data(X, y, sample_weight)
        self._learn_model(X, raw, target, options | {"task": "regression"})
        return self

    def predict(self, X: TableLike) -> NDArray[np.float64]:
        """Return each row's predicted value."""
        raw = self._align_features(X)
        return np.asarray(self.model_.predict(raw))


def _apply_class_weight(
    class_weight: Mapping[Any, float] | str,
    classes: Array,
    codes: Array,
    weights: Array | None,
    weight_type: str | None,
) -> tuple[Array, str | None]:
    """Multiply `weights` by each class's factor, keeping the total, on which pruning depends."""
    is_labelled = codes >= 0
    base = np.where(is_labelled, 1.0 if weights is None else weights, 0)
    if not base.any():
        return base, weight_type
    with np.errstate(divide="ignore"):  # "balanced", for a class that has no weight
        labels = classes[codes[is_labelled]]
        factors = compute_class_weight(
            class_weight, classes=classes, y=labels, sample_weight=base[is_labelled]
        )
    weighted = base * np.where(base > 0, factors[codes], 0)
    if weights is None or scale_weights(base[base > 0], weight_type)[1] == "relative":
        return weighted, "relative"
    return weighted * (base.sum() / (weighted.sum() or 1)), "frequency"


def _encode_labels(
    y: Any, row_count: int, markers: tuple[str, ...]
) -> tuple[Array, dict[Value, int], Array]:
    """Return the sorted classes in the type of `y`, their indices, and each row's index or -1."""
    coded = read_vector(y, "y", row_count)[1].to_dictionary().mask_markers(markers)
    values = [to_text(v) if isinstance(v, date | time) else v for v in coded.values]
    labels = sorted({v for v in values if v is not None}, key=lambda v: (isinstance(v, str), v))
    indices: dict[Value, int] = {label: index for index, label in enumerate(labels)}
    codes = np.array([-1 if v is None else indices[v] for v in values], int)[coded.codes]
    representative_rows = np.zeros(len(labels) + 1, int)
    representative_rows[codes] = np.arange(row_count)
    classes = np.asarray(y)[representative_rows[:-1]]
    if not any(isinstance(label, str) for label in labels):
        if not isinstance(getattr(y, "dtype", None), np.dtype) or classes.dtype == object:
            classes = np.array(labels)  # a missing label has made the others floats or objects
        if any(isinstance(label, float) and not label.is_integer() for label in labels):
            raise DataError("Unknown label type: continuous. A classifier needs classes for y")
    return classes, indices, codes
