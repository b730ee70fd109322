"""Reading row weights, and scaling them to row counts."""

import numpy as np

from pydt.data.ordered import read_ordered
from pydt.data.raw_table import MAX_WEIGHT, RawTable
from pydt.data.readers.memory import read_option_column
from pydt.data.table import Floats, Type
from pydt.errors import DataError, OptionError
from pydt.options import WeightType

_MIN_TOTAL_WEIGHT = 0.001
"""C4.5 treats weights within 1e-6 as equal, so below this total the classes would tie."""


def read_weights(raw: RawTable, weight: object) -> Floats | None:
    """Return the column or array `weight`, with 0 if missing, times the source's own weights."""
    if weight is None:
        return raw.weights
    name, cells = read_option_column(raw, weight, "weight")
    column = read_ordered(raw, name, cells, [], is_required=True)
    if not column or column.attribute.type not in (Type.INTEGER, Type.REAL):
        raise raw.make_error(name, 0, "a weight must be a number, not a date or time")
    if len(rows := np.flatnonzero((column.cells < 0) | (column.cells > MAX_WEIGHT))):
        message = f"a weight must lie between 0 and {MAX_WEIGHT}, not {column.cells[rows[0]]}"
        raise raw.make_error(name, int(rows[0]), message)
    weights = column.cells.astype(np.float64)
    return weights if raw.weights is None else weights * raw.weights


def scale_weights(
    weights: Floats | None, weight_type: str | None
) -> tuple[Floats | None, WeightType | None]:
    """Return positive `weights` as row counts, and the weight type that was applied.

    Unless `weight_type` is given, integers are frequencies, and any other weights are relative.
    """
    if weight_type not in (None, "frequency", "relative"):
        raise OptionError(f"weight_type must be 'frequency' or 'relative', not {weight_type!r}")
    if weights is None:
        if weight_type is not None:
            raise OptionError("weight_type cannot be given without weights")
        return None, None
    if weight_type == "relative" or (weight_type is None and (weights % 1).any()):
        ratios = weights / weights.max()  # so that equal weights become exactly 1
        mean = np.sort(ratios).mean()  # sorted, so that the order of the rows does not matter
        return np.maximum(ratios / mean, np.finfo(float).tiny), "relative"
    if (total := weights.sum()) < _MIN_TOTAL_WEIGHT:
        raise DataError(
            f"frequency weights are counts of rows, and these sum to only {total:.3g}. "
            "Use --weight-type relative (weight_type= in Python)"
        )
    return weights, "frequency"
