"""SHAP values, and their conversion for the plots of the package shap."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
lazy from shap import Explanation

from pydt.data.messages import format_count, quote_list
from pydt.data.parsing.dates import DAY_MICROSECONDS
from pydt.data.parsing.prolog_terms import decode_categories
from pydt.data.parsing.scalars import to_text
from pydt.data.rows import to_python
from pydt.data.table import Column, Type
from pydt.errors import OptionError
from pydt.typing import Array, Value

type Scale = Literal["value", "probability", "log_odds", "raw_score"]

_DAYS_PER_YEAR = 365.2425
_TIME_AXES = {  # the origin, and the encoded length of a unit: years, or hours for a time of day
    Type.DATE: (1970, _DAYS_PER_YEAR),
    Type.TIMESTAMP: (1970, _DAYS_PER_YEAR * DAY_MICROSECONDS),
    Type.TIME: (0, DAY_MICROSECONDS / 24),
}


@dataclass(frozen=True, eq=False, repr=False)
class ShapValues:
    """A row's score is its `base_values` plus the sum of its `values` over the features.

    The arrays are shaped as in `shap.Explanation`. Those for one dict have no axis of rows.
    """

    values: Array
    """The shape is (rows, features), or (rows, features, classes) if each class has a score."""
    base_values: Array
    """The expected score. The shape is (rows,) or (rows, classes)."""
    feature_names: list[str]
    scale: Scale
    """The score: a predicted number, probabilities, the log odds of the second class, or logits."""
    classes: tuple[Value, ...]
    guarded: Array
    """True where a policy's guard overrides the score, so that the values do not explain it."""
    _columns: tuple[Column, ...] = field(kw_only=True)

    @cached_property
    def data(self) -> Array:
        """The features' values, with NaN where missing: floats if all are numbers, else objects."""
        return self._stack_columns(list(map(_decode_column, self._columns)))

    def to_shap(self, label: Value | None = None) -> Explanation:
        """Return a `shap.Explanation`, which shap's plots take. This needs the package shap.

        A plot shows one class, `label`. With two classes, it defaults to the second.
        """
        values, base_values = self._select_score(label)
        plotted = list(map(_convert_for_plots, self._columns))
        return Explanation(
            values,
            base_values,
            self._stack_columns([coordinates for coordinates, _ in plotted]),
            self._stack_columns([labels for _, labels in plotted]),
            feature_names=self.feature_names,
        )

    def _select_score(self, label: Value | None) -> tuple[Array, Array]:
        if label is None and len(self.classes) <= 2:
            index = -1
        elif label in self.classes:
            index = self.classes.index(label)
        elif self.classes:
            choices = quote_list(self.classes)
            raise OptionError(f"label must be the class to plot, one of {choices}, not {label!r}")
        else:
            raise OptionError("label cannot be given: this model predicts a number")
        if self.scale in ("value", "log_odds"):
            sign = -1 if index == 0 else 1
            return sign * self.values, sign * self.base_values
        return self.values.take(index, axis=-1), self.base_values.take(index, axis=-1)

    def _stack_columns(self, columns: list[Array]) -> Array:
        shape = (*self.guarded.shape, len(columns))
        return np.column_stack(columns).reshape(shape) if columns else np.empty(shape)

    def __repr__(self) -> str:
        rows = format_count(self.guarded.size, "row")
        features = format_count(len(self.feature_names), "feature")
        return f"<pydt.ShapValues of {rows} and {features}, on the scale {self.scale}>"


def _decode_column(column: Column) -> Array:
    attribute = column.attribute
    if attribute.values is not None:
        return _look_up_cells(column, decode_categories(attribute), np.nan)
    if attribute.type in _TIME_AXES:
        decoded = np.full(len(column.cells), np.nan, object)
        known = slice(None) if column.known is None else column.known
        decoded[known] = [to_python(attribute, cell) for cell in column.known_cells.tolist()]
        return decoded
    return _convert_to_floats(column)


def _convert_for_plots(column: Column) -> tuple[Array, Array]:
    """Return the coordinates and the labels of the cells. shap colours only numbers."""
    attribute = column.attribute
    if attribute.values is None:
        origin, unit = _TIME_AXES.get(attribute.type, (0, 1))
        numbers = origin + _convert_to_floats(column) / unit
        return numbers, numbers
    labels = _look_up_cells(column, tuple(map(to_text, decode_categories(attribute))), "missing")
    if attribute.is_ordinal:
        return _convert_to_floats(column), labels
    return labels, labels


def _look_up_cells(column: Column, categories: tuple[Value, ...], missing: object) -> Array:
    codes = (
        column.cells if column.known is None else np.where(column.known, column.cells, np.intp(-1))
    )
    return np.asarray(np.array([*categories, missing], object)[codes])


def _convert_to_floats(column: Column) -> Array:
    floats = column.cells.astype(float)
    return floats if column.known is None else np.where(column.known, floats, np.nan)
