"""Typing the target of a training table: as classes, or as the numbers of a regression."""

import numpy as np

from pydt.data.cells import Cells, DictionaryCells, NumericCells, is_categorical
from pydt.data.messages import format_count, quote
from pydt.data.nominal import MAX_CLASSES, read_classes
from pydt.data.ordered import list_distinct_numbers, read_ordered
from pydt.data.parsing.dates import SECOND_MICROSECONDS
from pydt.data.parsing.tags import ValueTag
from pydt.data.parsing.values import TEMPORAL_TYPES, infer_format, normalize_cell
from pydt.data.raw_table import RawTable
from pydt.data.table import Attribute, Column, Type
from pydt.errors import DataError, OptionError
from pydt.options import Task
from pydt.typing import Array
lazy from pydt.data.parsing.prolog_terms import fetch_max_unambiguous_classes, select_numeric_task

_MAX_MAGNITUDE = 1e100  # so that a weighted sum of squares is a finite float
_PROBE_SIZE = 1000  # the cells that show whether a target is text
_BOOLEAN_TEXTS = {"false": 0, "true": 1}
_ROLE_TASKS: dict[str | None, Task] = {"nominal": "classification", "numeric": "regression"}


def select_task(
    raw: RawTable, name: str, cells: Cells, task: Task | None, role: str | None
) -> tuple[Task, list[str]]:
    """Return the task that `task`, the target's `role` or its `cells` imply, and any warning."""
    if task not in (None, *_ROLE_TASKS.values()):
        raise OptionError(f"task must be 'classification' or 'regression', not {quote(task)}")
    if role is not None and role not in _ROLE_TASKS:
        raise OptionError(f"{quote(name)} is the target, so it cannot be listed in {role}")
    if task and task != _ROLE_TASKS.get(role, task):
        raise OptionError(f"task={task} cannot be used with the target {quote(name)} in {role}")
    if declared_task := task or _ROLE_TASKS.get(role):
        return declared_task, []
    if is_categorical(cells):
        return "classification", []
    numbers = list_distinct_numbers(raw, name, cells, min_count=fetch_max_unambiguous_classes() + 1)
    if not len(numbers):
        return "classification", []
    if select_numeric_task(len(numbers), _describe_spacing(numbers)) == "regression":
        return "regression", []
    warning = (
        f"the target {quote(name)} has {len(numbers):,} different numbers, and each is one class. "
        "If they are quantities, give --task regression (task= in Python)"
    )
    return "classification", [warning]


def _describe_spacing(numbers: Array) -> str:
    """Return the spacing of distinct, ascending `numbers`, as pl/data/task.pl defines it."""
    finite = numbers[abs(numbers) < np.inf]
    if (finite % 1).any():
        return "fractional"
    return "consecutive" if int(finite[-1]) - int(finite[0]) < len(finite) else "sparse"


def read_target(
    raw: RawTable, name: str, cells: Cells, warnings: list[str], task: Task, *, exact: bool
) -> Column:
    """Type the target for `task`. If `exact`, no spellings of a class are merged."""
    if task == "classification":
        return read_classes(raw, name, cells, warnings, exact=exact)
    cells = convert_booleans(cells)
    _reject_non_numeric(raw, name, cells)
    column = read_ordered(raw, name, cells, warnings, is_required=True)
    assert column is not None  # `is_required` raises instead
    if column.attribute.type is Type.TIME:
        warnings.append(f"the target {quote(name)} is read as durations, in seconds")
        attribute = Attribute(name, Type.REAL, notation=frozendict([ValueTag.DURATION.value]))
        return Column(attribute, column.cells / SECOND_MICROSECONDS, column.known)
    if column.attribute.type in TEMPORAL_TYPES:
        raise DataError(
            f"{raw.origin}: regression needs a numeric target, and {quote(name)} has dates. "
            "Convert them to numbers, such as the days since a start date"
        )
    return column


def convert_booleans(cells: Cells) -> Cells:
    """Return `cells` with the texts `true` and `false` as 1 and 0, which a frame's booleans are."""
    if isinstance(cells, NumericCells) or not cells.has_match(r"(?i)true|false"):
        return cells
    cells = cells.to_dictionary()
    values = [_BOOLEAN_TEXTS.get(str(value).strip().lower(), value) for value in cells.values]
    return DictionaryCells(cells.codes, values)


def check_target(raw: RawTable, target: Column) -> None:
    """Raise `DataError` if `target`, which has no missing cell, cannot be learned."""
    name, classes = target.attribute.name, target.attribute.values
    if classes is None:
        check_magnitudes(raw, target)
        if float(target.cells.min()) == float(target.cells.max()):
            raise DataError(
                f"{raw.origin}: regression needs a target that varies, and {quote(name)} is "
                f"constant: {target.cells[0]} in {format_count(len(target.cells), 'sample')}"
            )
    elif len(classes) > MAX_CLASSES:
        raise DataError(
            f"{raw.origin}: the target {quote(name)} has {len(classes):,} different values, and "
            f"the limit is {MAX_CLASSES:,} classes. Choose another column with --target or, if the "
            "values are quantities, give --task regression (target= and task= in Python)"
        )


def check_magnitudes(raw: RawTable, target: Column) -> None:
    """Raise `DataError` at the first cell of a numeric `target` that is infinite or too large."""
    if len(rows := np.flatnonzero(abs(target.cells) > _MAX_MAGNITUDE)):
        is_infinite = abs(target.cells[rows[0]]) == np.inf
        cause = "is infinite" if is_infinite else f"exceeds {_MAX_MAGNITUDE} in magnitude"
        message = f"the target {cause}. Correct it, or declare it with --na-value"
        raise raw.make_error(target.attribute.name, int(rows[0]), message)


def _reject_non_numeric(raw: RawTable, name: str, cells: Cells) -> None:
    """Raise `DataError` if the first `cells` have text, and no number, date or time."""
    if isinstance(cells, NumericCells):
        return
    values = map(normalize_cell, raw.encode_cells(cells.take(slice(_PROBE_SIZE))).values)
    texts = [value for value in values if value is not None]
    if texts and all(isinstance(text, str) and infer_format(text) is None for text in texts):
        raise DataError(
            f"{raw.origin}: regression needs a numeric target, and {quote(name)} has text such as "
            f"{quote(texts[0])}. Choose another column with --target, or give --task "
            "classification (target= and task= in Python)"
        )
