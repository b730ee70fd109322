"""Detecting columns that identify rows instead of describing them.

A split on one fits the training rows perfectly and no others. C4.5's requirement of two branches
with two rows each does not prevent it if a few values repeat, or rows are weighted or numbered.
"""

import re

import numpy as np

from pydt.data.messages import quote
from pydt.data.nominal import has_only_numerals
from pydt.data.table import Column, Floats, Type

_MIN_VALUES = 20  # fewer distinct values are weak evidence of an identifier
_MIN_VALUES_IF_CLEAR = 8  # with stronger evidence: an identifier's name, or no repeated value
_MAX_COUNTER_SPAN = 1.1  # the range of a row counter, relative to the row count
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid)|index|row[ ._]?(num(ber)?|names?)?|unnamed: 0(\.\d+)*)|.*[a-z]I[dD]"
)
_POSSIBLE_ID_NAME = re.compile(
    r"(?i:(.*[\W_]|sl?)?(no|nr|num|number|key|obs|#)\.?)|.*[a-z](No|Number|Key)"
)
"""Such as customer_no, but also atomic_number: it is excluded only if it is a row counter."""


def get_exclusion_warning(
    column: Column,
    frequencies: Floats | None,
    *,
    is_categorical: bool = False,
    is_first_unnamed: bool = False,
) -> str | None:
    """Return a warning if `column` is an identifier or free text, and so must be excluded.

    `frequencies` are row weights. A frame's categorical is excluded only if no value repeats.
    `is_first_unnamed` marks the first column of a file with no header.
    """
    attribute, name = column.attribute, column.attribute.name
    may_count = _POSSIBLE_ID_NAME.fullmatch(name) or (is_first_unnamed and column.cells.min() == 1)
    is_id = _ID_NAME.fullmatch(name) or (may_count and _is_row_counter(column))
    if attribute.is_ordinal or (attribute.values is None and not is_id):
        return None
    value_count, row_count = _count_distinct_values(column), len(column.known_cells)
    if frequencies is not None:
        row_count = max(row_count, round(column.select_known(frequencies).sum()))
    if value_count < (2 if name.startswith("Unnamed: 0") else _MIN_VALUES_IF_CLEAR):
        return None
    is_sparse = value_count >= _MIN_VALUES and 2 * value_count > row_count
    if value_count != row_count and not (is_sparse and attribute.values and not is_categorical):
        return None
    option = "numeric" if attribute.values is None or has_only_numerals(attribute) else "nominal"
    return (
        f"left out {quote(name)}, which looks like an identifier or free text "
        f"({value_count:,} values in {row_count:,} cells); --{option} keeps it"
    )


def get_identifier_warning(column: Column, target: Column) -> str | None:
    """Return a warning if a feature may be an identifier, which lets a tree memorise `target`."""
    attribute, name = column.attribute, column.attribute.name
    has_id_name = _ID_NAME.fullmatch(name)
    may_be_id = has_id_name or _POSSIBLE_ID_NAME.fullmatch(name) or _is_row_counter(column)
    if attribute.is_ordinal or (attribute.values is None and not may_be_id):
        return None
    value_count = _count_distinct_values(column)
    if value_count < (_MIN_VALUES_IF_CLEAR if has_id_name else _MIN_VALUES):
        return None
    if not may_be_id and not _determines_target(column, target):
        return None
    summary = f"{quote(name)} is used as a feature, but may be an identifier"
    if value_count == len(column.known_cells):
        return f"{summary}: each of its values is in one row only. --ignore leaves it out"
    return (
        f"{summary} that repeats ({value_count:,} values), which inflates scores. --ignore leaves "
        "it out, and --group also holds out all the rows of a value together"
    )


def _is_row_counter(column: Column) -> bool:
    """Return whether the cells are distinct integers that nearly fill a range, as 1 to n do."""
    if column.attribute.values is not None or column.attribute.type is not Type.INTEGER:
        return False
    row_count = len(cells := column.known_cells)
    span = int(cells.max()) - int(cells.min()) + 1 if row_count >= _MIN_VALUES else 0
    is_dense = 0 < row_count <= span <= _MAX_COUNTER_SPAN * row_count
    return is_dense and _count_distinct_values(column) == row_count


def _count_distinct_values(column: Column) -> int:
    """Count categories or integers. Fractions and dates identify nothing, so they give 0."""
    if column.attribute.values is not None:
        return len(column.attribute.values)
    return len(np.unique(column.known_cells)) if column.attribute.type is Type.INTEGER else 0


def _determines_target(column: Column, target: Column) -> bool:
    """Return whether each value has one target value, although that is unlikely to be chance.

    That takes far fewer classes than values or, for a numeric target, values that repeat.
    """
    values, classes = column.attribute.values or (), target.attribute.values
    cells, labels = column.known_cells, column.select_known(target.cells)
    label_of_value = np.zeros(len(values), labels.dtype)
    label_of_value[cells] = labels
    if classes is None:
        is_unlikely = len(values) <= len(cells) // 2
    else:
        is_unlikely = 1 < len(classes) <= len(values) // 2
    return is_unlikely and bool((label_of_value[cells] == labels).all())
