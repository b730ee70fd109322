"""Parsing a range of a numeric target, such as that of a counterfactual."""

import re
from dataclasses import replace

from pydt.data.messages import quote
from pydt.data.rows import from_python
from pydt.data.table import Attribute, Type
from pydt.errors import DataError, OptionError

_COMPARISON = re.compile(r"\s*(<=?|>=?)(.+)")


def parse_range(target: Attribute, value: object) -> dict[str, float]:
    """Return the operand of each comparison operator that `value` implies.

    `value` is a text such as ">=5" or "5..8", or a pair `(low, high)` of inclusive bounds in which
    None is no bound. A bound may be written as the cells of `target` are, such as 15%.
    """
    match value:
        case str() if comparison := _COMPARISON.fullmatch(value):
            operands = {comparison[1]: comparison[2]}
        case str() if value.count("..") == 1:
            operands = dict(zip((">=", "<="), (s or None for s in value.split("..")), strict=True))
        case (low, high):
            operands = {">=": low, "<=": high}
        case _:
            operands = {}
    attribute = replace(target, type=Type.REAL, na_values=())
    try:
        bounds = {key: from_python(attribute, x) for key, x in operands.items() if x is not None}
    except DataError:
        bounds = {}
    if not bounds or None in bounds.values():
        raise OptionError(
            f"to must be a range of {quote(target.name)} for a regression model, such as '>=100', "
            f"'<100' or '100..200', not {quote(value)}"
        )
    return {key: float(number) for key, number in bounds.items() if number is not None}
