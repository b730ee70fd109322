"""Reading a training table: selecting its rows, its target and its features."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from pydt.data.auxiliary import read_auxiliary_columns
from pydt.data.cells import Cells
from pydt.data.features import EXCLUDED_ROLES, assign_roles, read_features, read_orders
from pydt.data.identifiers import get_exclusion_warning, get_identifier_warning
from pydt.data.messages import format_count, quote
from pydt.data.names import ColumnNames, NameIndex, is_column_name, normalize_name
from pydt.data.nominal import read_nominal
from pydt.data.options import SourceOptions
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.readers.memory import read_option_column, read_vector
from pydt.data.table import Column, Floats, Indices, Mask, Table, TrainingTable
from pydt.data.targets import check_target, read_target, select_task
from pydt.data.weights import read_weights, scale_weights
from pydt.errors import DataError, OptionError
from pydt.options import SourceKeywords, Task
from pydt.typing import Array, ColumnName
from pydt.util.progress import show_progress

_DEFAULT_TARGET_NAMES = {"classification": "class", "regression": "target"}


@show_progress("reading")
def read_training(
    source: object,
    y: object = None,
    *,
    target: ColumnName | None = None,
    task: Task | None = None,
    nominal: ColumnNames = (),
    numeric: ColumnNames = (),
    ignore: ColumnNames = (),
    ordinal: Mapping[ColumnName, Iterable[object]] | None = None,
    weight: object = None,
    weight_type: str | None = None,
    group: object = None,
    time: object = None,
    by: object = None,
    allow_no_features: bool = False,
    **keywords: Unpack[SourceKeywords],
) -> TrainingTable:
    """Read and type a table whose target values are in `y`, or in the `target` column."""
    single_columns = [weight, group, time, by, target if y is None else None]
    named = nominal, numeric, ignore, ordinal, single_columns
    raw = read_raw_table(source, SourceOptions.from_keywords(list_column_names(*named), **keywords))
    if not raw.row_count:
        raise DataError(f"{raw.origin} has no rows to learn from")
    orders = read_orders(raw, ordinal)
    roles = assign_roles(raw, nominal=nominal, numeric=numeric, ignore=ignore, ordinal=ordinal)
    weights = read_weights(raw, weight)
    for role, option in (("group", group), ("time", time), ("weight", weight)):
        if is_column_name(option):
            roles[raw.find_column(option)] = role
    given_name, cells, target_role = find_target(raw, y, target, roles)
    task, task_warnings = select_task(raw, given_name or "y", cells, task, target_role)
    name = _DEFAULT_TARGET_NAMES[task] if given_name is None else given_name
    if y is not None:
        name = _make_name_unique(raw, name, cells, roles, is_given=given_name is not None)
    warnings: list[str] = []
    exact = target_role == "nominal"
    labels, usable = read_target(raw, name, cells, warnings, task, exact=exact), raw
    rows, row_mask, removals = find_usable_rows(raw, labels, weights, "learn from")
    if row_mask is not None:
        usable, warnings = raw.take(rows), []
        labels = read_target(usable, name, cells.take(rows), warnings, task, exact=exact)
        weights = None if weights is None else weights[rows]
    weights, applied_type = scale_weights(weights, weight_type)
    check_target(usable, labels)
    warnings += task_warnings

    columns, categorical = read_features(usable, roles, orders, warnings)
    frequencies = weights if applied_type == "frequency" else None
    has_no_header = raw.is_positional and raw.is_text_source
    for index in [index for index in columns if index not in roles and not raw.has_schema]:
        is_first_unnamed = has_no_header and index == 0 and len(columns) > 2
        flags = {"is_categorical": index in categorical, "is_first_unnamed": is_first_unnamed}
        if warning := get_exclusion_warning(column := columns[index], frequencies, **flags):
            del columns[index]
            roles[index] = "identifier"
        warnings += filter(None, [warning or get_identifier_warning(column, labels)])
    if not columns and not allow_no_features:
        if raw.is_text_source and len(raw.names) == 1:
            warnings.append("columns must be separated by commas, semicolons, tabs, bars or spaces")
        summary = f"{raw.origin} has no features to predict {quote(name)} from"
        raise DataError("; ".join([summary, *warnings]))
    # Prediction needs these entries to locate the columns, even if some were excluded here.
    layout = {"width": str(len(raw.names)), "target": name * (y is None)}
    layout = layout if raw.is_positional else {}
    layout["sheet"] = normalize_name(str(raw.options.sheet or ""))
    features = tuple(record_source(raw, column, **layout) for column in columns.values())
    ignored = {i: n for i, n in enumerate(raw.names) if i not in columns and n != name}
    return TrainingTable(
        Table(len(rows), features, (*raw.warnings, *removals, *warnings), origin=raw.origin),
        record_source(raw, labels),
        weights,
        row_mask,
        applied_type,
        tuple(ignored.values()),
        None if group is None else _read_groups(raw, group, rows),
        read_auxiliary_columns(raw, rows, {"time": time, "by": by}, roles, orders),
        frozendict((ignored_name, roles[index]) for index, ignored_name in ignored.items()),
    )


@show_progress("reading")
def read_table(
    source: object,
    *,
    nominal: ColumnNames = (),
    numeric: ColumnNames = (),
    ignore: ColumnNames = (),
    **keywords: Unpack[SourceKeywords],
) -> Table:
    """Read and type a table that has no target. Identifiers are kept, since they may be keys."""
    raw = read_raw_table(source, SourceOptions.from_keywords(**keywords))
    roles = assign_roles(raw, nominal=nominal, numeric=numeric, ignore=ignore)
    warnings = list(raw.warnings)
    features, _ = read_features(raw, roles, None, warnings)
    columns = tuple(record_source(raw, column) for column in features.values())
    return Table(raw.row_count, columns, tuple(warnings), origin=raw.origin)


def list_column_names(*options: object) -> list[str]:
    """Return the strings in `options`, each of which is one value or a collection."""
    lists = (item if isinstance(item, list | tuple | set | dict) else [item] for item in options)
    return [name for names in lists for name in names if isinstance(name, str)]


def resolve_feature_name(table: Table, name: ColumnName) -> str:
    """Return the exact name of a feature given in any letter case or, in a matrix, by index."""
    names = [column.attribute.name for column in table.columns]
    if not isinstance(name, str) and (width := table.columns[0].attribute.notation.get("width")):
        name = f"x{name if name >= 0 else name + int(width)}"
    return names[NameIndex(names, "the table of features").find(str(name))]


def find_target(
    raw: RawTable, y: object, target: ColumnName | None, roles: dict[int, str]
) -> tuple[str | None, Cells, str | None]:
    """Return the target's name if any, its cells, and the option that lists it. Updates `roles`."""
    if y is not None:
        if is_column_name(y):
            raise OptionError(f"y must hold a label for each row. To name a column: target={y!r}")
        y_name, cells = read_vector(y, "y", raw.row_count)
        return str(target) if target is not None else y_name or None, cells, None
    if target is not None and not is_column_name(target):
        raise OptionError("target names a column. Pass the labels themselves as y")
    candidates = [i for i in range(len(raw.names)) if roles.get(i) not in EXCLUDED_ROLES]
    if target is None and not candidates:
        raise DataError(f"{raw.origin} has no column left to be the target")
    index = candidates[-1] if target is None else raw.find_column(target)
    role, roles[index] = roles.get(index), "target"
    return raw.names[index], raw.get_cells(index), role


def _make_name_unique(
    raw: RawTable, name: str, cells: Cells, roles: dict[int, str], *, is_given: bool
) -> str:
    """Return a name for the `cells` of `y` that no feature has. A copy among them is an error."""
    used = {n: index for index, n in enumerate(raw.names) if roles.get(index) != "ignore"}
    may_be_copy = is_given and not name.isdigit() and name in used
    if may_be_copy and _have_equal_values(cells, raw.get_cells(used[name])):
        raise DataError(f"the target {quote(name)} is also among the features: drop it")
    while name in used:
        name += "_"
    return name


def _have_equal_values(first: Cells, second: Cells) -> bool:
    encoded = (first.to_dictionary(), second.to_dictionary())
    first_values, second_values = (np.array(c.values, object)[c.codes] for c in encoded)
    return bool((first_values == second_values).all())


def _read_groups(raw: RawTable, group: object, rows: Indices) -> Array:
    """Return the group index of each of the `rows`. `group` is a column's name or an array."""
    name, cells = read_option_column(raw, group, "group")
    column = read_nominal(raw, name, cells.take(rows), [])
    if column.known is not None:
        row = int(rows[column.known.argmin()])
        raise raw.make_error(name, row, "the group is missing, and every row needs one")
    return column.cells


def find_usable_rows(
    raw: RawTable, labels: Column, weights: Floats | None, purpose: str
) -> tuple[Indices, Mask | None, list[str]]:
    """Return the rows with a label and a positive weight, their mask unless all, and warnings."""
    usable, warnings = np.ones(raw.row_count, bool), []
    no_label = "no target value" if labels.attribute.values is None else "no class"
    masks = {no_label: labels.known, "no weight": None if weights is None else weights > 0}
    for cause, mask in masks.items():
        if mask is not None and (removed_count := int((usable & ~mask).sum())):
            warnings.append(f"left out {format_count(removed_count, 'row')} with {cause}")
            usable &= mask
    if not usable.any():
        cause = "every weight is zero or missing"
        if labels.known is not None and not labels.known.any():
            cause = f"every cell of the target {quote(labels.attribute.name)} is missing"
        raise DataError(f"{raw.origin} has no rows to {purpose}: {cause}")
    return np.flatnonzero(usable), None if usable.all() else usable, warnings


def record_source(raw: RawTable, column: Column, **layout: str) -> Column:
    """Store `raw`'s missing-value markers and the non-empty `layout` entries in the attribute."""
    notation = column.attribute.notation | {key: text for key, text in layout.items() if text}
    attribute = replace(column.attribute, notation=notation, na_values=raw.options.na_values)
    return replace(column, attribute=attribute)
