"""Formatting shared by warnings and error messages."""

from collections.abc import Collection, Iterable
from itertools import islice

_MAX_QUOTE_LENGTH = 60


def format_count(number: int, noun: str) -> str:
    """Return `number` and `noun`, in the plural unless `number` is 1."""
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def quote(value: object) -> str:
    """Return the repr of `value`, which shows control characters, truncated if it is long."""
    text, kept_length = repr(value), _MAX_QUOTE_LENGTH - len("...'")
    return text if len(text) <= _MAX_QUOTE_LENGTH else f"{text[:kept_length]}...{text[-1]}"


def quote_row(row: Iterable[str]) -> str:
    return quote(" ".join(filter(None, row)))


def quote_list(values: Collection[object], limit: int = 5) -> str:
    """Quote the first `limit` of the `values`, and give the number of the others."""
    listed = ", ".join(quote(value) for value in islice(values, limit))
    return listed if len(values) <= limit else f"{listed} and {len(values) - limit:,} more"


def format_percentage_warning(name: str) -> str:
    return f"{quote(name)} holds percentages, and has a number above 1: write 15% or 0.15, not 15"


def format_unseen_warning(name: str, values: Collection[object]) -> str:
    listed = quote_list(sorted(values, key=str))
    return f"{quote(name)} has values that training never saw, which count as missing: {listed}"
