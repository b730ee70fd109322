"""Widening float16 and float32 to the decimal values that they print as.

A cast turns the float32 0.3 into 0.30000001192, which is above a threshold of 0.3.
"""

import numpy as np

from pydt.data.table import Floats
from pydt.typing import Array

_POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(23)])
"""Those that a float64 represents exactly, so that dividing by one rounds only once."""
_MIN_EXPONENT, _MAX_EXPONENT = -14, 5  # the magnitudes that _POWERS_OF_TEN can round
_CHUNK_SIZE = 1 << 14  # the intermediate arrays of a chunk fit the CPU cache


def widen_floats(numbers: Array) -> Floats:
    """Convert each number to the float64 nearest to its shortest decimal form."""
    if numbers.dtype.itemsize >= np.dtype(np.float64).itemsize:
        return np.ascontiguousarray(numbers, np.float64)
    if numbers.dtype != np.float32:
        return _widen_through_text(numbers)
    wide = np.empty(len(numbers))
    for start in range(0, len(numbers), _CHUNK_SIZE):
        chunk = slice(start, start + _CHUNK_SIZE)
        wide[chunk] = _widen_by_rounding(np.ascontiguousarray(numbers[chunk]))
    return wide


def _widen_through_text(numbers: Array) -> Floats:
    distinct, indices = np.unique(numbers, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[indices]


@np.errstate(all="ignore")
def _widen_by_rounding(narrow: Array) -> Floats:
    """Widen float32 values as `_widen_through_text` does, many times faster.

    Rounding to 6 significant digits finds any shorter form too, and 9 always identify a float32.
    """
    wide = exact = narrow.astype(np.float64)
    exponents = np.floor(np.log10(np.abs(exact)))
    is_in_range = (exponents >= _MIN_EXPONENT) & (exponents <= _MAX_EXPONENT)
    decimal_counts = np.where(is_in_range, -1 - exponents, 0).astype(np.intp)
    for digit_count in (9, 8, 7, 6):
        scale = _POWERS_OF_TEN[decimal_counts + digit_count]
        rounded = np.rint(exact * scale) / scale
        wide = np.where(rounded.astype(np.float32) == narrow, rounded, wide)
    if (is_out_of_range := ~is_in_range & np.isfinite(exponents)).any():
        wide[is_out_of_range] = _widen_through_text(narrow[is_out_of_range])
    return wide
