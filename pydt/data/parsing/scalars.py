"""Converting any Python, numpy or pandas value to one of the few types that a cell may hold."""

from datetime import date, datetime, time, timedelta
from numbers import Integral, Real
from typing import Any
lazy from decimal import Decimal

from pydt.data.table import Category

type Scalar = Category | date | time | None


class Seconds(float):
    """A number of seconds that came from a duration."""

    __slots__ = ()


def to_scalar(value: Any) -> Scalar:
    """Convert `value` to a built-in type: None for any missing value, `Seconds` for a duration."""
    kind = type(value)
    if kind is str or kind is int or kind is bool or kind is Seconds or value is None:
        return value  # type: ignore[no-any-return]
    if isinstance(value, float):
        return None if value != value else float(value)
    if kind.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if kind.__name__ == "Period":
        return to_scalar(value.start_time)
    if kind.__module__ == "numpy" and value.ndim == 0:
        if value.dtype.kind in "mM":  # at nanoseconds, item() would give an integer
            value = value.astype(f"{value.dtype.kind}8[us]")
        if value.dtype.kind == "f":  # a float32 is the decimal that it prints as
            return to_scalar(float(str(value)))
        return to_scalar(value.item())
    match value:
        case str():
            return str.__str__(value)
        case date() | time():
            return value
        case timedelta():
            return Seconds(value // timedelta(microseconds=1) / 1_000_000)
        case bytes():
            return value.decode(errors="backslashreplace")
        case Integral():
            return int(value)
        case Decimal() if value.is_finite() and value == value.to_integral_value():
            return int(value)
        case Real() | Decimal():
            return to_scalar(float(value))
    return str(value)


def to_text(value: Scalar) -> str:
    """Format `value` as a text file would hold it."""
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)
