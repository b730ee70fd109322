"""Choosing a polars dtype that holds every value of a column exactly, or else String."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta

import polars as pl

from pydt.data.parsing.scalars import Scalar, Seconds, to_text

_MAX_EXACT_INTEGER = 2**53  # a Float64 represents every integer up to this
_INT64_RANGE = range(-(2**63), 2**63)
_MAX_DECIMAL_DIGITS = 38
_SCIENTIFIC = r"^-?[1-9](\.\d*[1-9])?e[+-]\d+$"  # as Python and R write a float
_TIMESTAMP_FORMATS = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f")


def create_series(values: Sequence[Scalar]) -> pl.Series:
    """Return `values` with their common type, or as text if they have none."""
    types = {type(value) for value in values if value is not None}
    integers = [value for value in values if type(value) is int]
    if types == {int, float} and max(map(abs, integers)) <= _MAX_EXACT_INTEGER:
        return pl.Series(values, dtype=pl.Float64)
    if types == {Seconds}:
        return pl.Series([timedelta(seconds=v) if isinstance(v, float) else None for v in values])
    if types == {date, datetime}:  # a workbook's reader gives midnight as a date
        return pl.Series([datetime.combine(v, time()) if type(v) is date else v for v in values])
    if len(types) <= 1 and all(integer in _INT64_RANGE for integer in integers):
        return pl.Series(values)
    return pl.Series([None if value is None else to_text(value) for value in values])


def infer_cast(table: pl.LazyFrame, name: str) -> pl.Expr:
    """Return the text column `name` in the first type that reproduces each text, if there is one.

    So 007, +1 and integers beyond 64 bits stay text, and so does a column with both 1.1 and 1.10.
    """
    texts = table.select(name).drop_nulls()
    if (first_rows := texts.head(1).collect()).is_empty():
        return pl.col(name)
    for cast, is_exact in _iter_casts(pl.col(name), first_rows.item()):
        if all(
            part.select(is_exact.fill_null(False).all()).collect(engine="streaming").item()
            for part in (first_rows.lazy(), texts)
        ):
            return cast
    return pl.col(name)


def _iter_casts(text: pl.Expr, first_text: str) -> Iterator[tuple[pl.Expr, pl.Expr]]:
    """Yield each conversion of `text`, and the condition that it is reversible."""
    integer = text.cast(pl.Int64, strict=False)
    yield integer, integer.cast(pl.String) == text
    real = text.cast(pl.Float64, strict=False)
    shortest = real.cast(pl.String)
    is_plain = (shortest == text) | (shortest == text + ".0")
    has_same_digits = _extract_digits(shortest) == _extract_digits(text)
    yield real, real.is_not_nan() & (is_plain | text.str.contains(_SCIENTIFIC) & has_same_digits)
    if 0 < (scale := len(first_text.partition(".")[2])) < _MAX_DECIMAL_DIGITS:
        decimal = text.cast(pl.Decimal(_MAX_DECIMAL_DIGITS, scale), strict=False)
        yield decimal, decimal.cast(pl.String) == text
    lowercase = text.str.to_lowercase()
    yield lowercase == "true", lowercase.is_in(["true", "false"])
    day = text.str.to_date("%F", strict=False)
    yield day, day.dt.to_string("%F") == text
    for pattern in _TIMESTAMP_FORMATS:
        timestamp = text.str.to_datetime(pattern, time_unit="us", strict=False)
        yield timestamp, timestamp.dt.to_string(pattern) == text


def _extract_digits(numeral: pl.Expr) -> pl.Expr:
    """Return the significant digits of `numeral`."""
    return numeral.str.replace_all(r"e.*|[-.]", "").str.strip_chars("0")
