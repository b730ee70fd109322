"""A table to score a model on: read as for prediction, with each row's true label."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from pydt.data.auxiliary import read_auxiliary_columns
from pydt.data.cells import Cells, DictionaryCells
from pydt.data.messages import quote, quote_list
from pydt.data.names import is_column_name
from pydt.data.nominal import MAX_CLASSES
from pydt.data.options import SourceOptions
from pydt.data.parsing.categories import UNSEEN, CategoryMatcher
from pydt.data.parsing.scalars import to_text
from pydt.data.parsing.tags import ValueTag, has_tag
from pydt.data.prediction import read_for_prediction
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.readers.memory import read_vector
from pydt.data.table import Attribute, Column, Indices, TrainingTable, Type
from pydt.data.targets import check_magnitudes, convert_booleans, read_target
from pydt.data.training import find_usable_rows, list_column_names
from pydt.data.weights import read_weights, scale_weights
from pydt.errors import DataError
from pydt.options import SourceKeywords


def read_for_scoring(
    source: object,
    y: object,
    attributes: Sequence[Attribute],
    model_target: Attribute,
    *,
    tested: Collection[str],
    target: str | None = None,
    weight: object = None,
    weight_type: str | None = None,
    by: object = None,
    requires_labels: bool = True,
    **keywords: Unpack[SourceKeywords],
) -> TrainingTable:
    """Read the rows that have a label in `y`, else in `target`, else in `model_target`'s column.

    Unless it `requires_labels`, read the other rows too, and accept a table without that column.
    """
    names = list_column_names(target or model_target.name, [weight, by])
    raw = read_raw_table(source, SourceOptions.from_keywords(names, attributes, **keywords))
    if not raw.row_count:
        raise DataError(f"{raw.origin} has no rows to score")
    if y is not None:
        cells = read_vector(y, "y", raw.row_count)[1]
        labels, warnings = _read_labels(raw, model_target, cells, keywords)
    elif requires_labels:
        name = model_target.name if target is None else str(target)
        cells = raw.get_cells(raw.name_index.find(name))
        labels, warnings = _read_labels(raw, model_target, cells, keywords)
    else:
        columns, warnings = read_optional_targets(raw, [model_target], target, keywords)
        labels = columns[0] if columns else _create_missing_labels(model_target, raw.row_count)
    weights = read_weights(raw, weight)
    required = labels if requires_labels else replace(labels, known=None)
    rows, row_mask, removals = find_usable_rows(raw, required, weights, "score")
    auxiliary = _read_subgroups(raw, rows, by, attributes)
    if row_mask is not None:
        raw, weights = raw.take(rows), None if weights is None else weights[rows]
    weights, applied_type = scale_weights(weights, weight_type)
    features = read_for_prediction(raw, attributes, tested=tested, **keywords)
    features = replace(features, warnings=(*features.warnings, *removals, *warnings))
    known = None if labels.known is None or labels.known[rows].all() else labels.known[rows]
    labels = Column(labels.attribute, labels.cells[rows], known)
    return TrainingTable(features, labels, weights, row_mask, applied_type, auxiliary=auxiliary)


def select_labelled_rows(table: TrainingTable) -> TrainingTable | None:
    """Return `table` as if it had been read with `requires_labels`; None if no row has a label."""
    if (mask := table.target.known) is None:
        return table
    if not mask.any():
        return None

    def select_cells(column: Column) -> Column:
        known, unseen = (None if m is None else m[mask] for m in (column.known, column.unseen))
        known = None if known is None or known.all() else known
        return replace(column, cells=column.cells[mask], known=known, unseen=unseen)

    row_mask = np.ones_like(mask) if table.row_mask is None else table.row_mask.copy()
    row_mask[row_mask.nonzero()] = mask
    columns = tuple(map(select_cells, table.features.columns))
    weights = None if table.weights is None else table.weights[mask]
    return replace(
        table,
        features=replace(table.features, row_count=int(mask.sum()), columns=columns),
        target=select_cells(table.target),
        weights=scale_weights(weights, table.weight_type)[0],
        row_mask=row_mask,
        auxiliary=frozendict((role, select_cells(c)) for role, c in table.auxiliary.items()),
    )


def read_optional_targets(
    raw: RawTable, targets: Sequence[Attribute], name: str | None, keywords: SourceKeywords
) -> tuple[list[Column], list[str]]:
    """Read one column as each of the models' `targets`, with a cell for every row, and warnings.

    The column is `name`, or else the one that is named as a target. Without one, or if all its
    cells are missing, the list is empty.
    """
    if name is not None:
        indices = {raw.find_column(name)}
    elif raw.is_positional and str(len(raw.names)) != raw.options.get_saved_notation("width"):
        indices = set()  # the generated names are not those of the training table
    else:
        indices = {index for target in targets for index in raw.name_index.find_all(target.name)}
    if len(indices) > 1:
        names = quote_list([raw.names[index] for index in sorted(indices)])
        return [], [f"no row is scored: give one of {names} as --target (target= in Python)"]
    if not indices or not raw.row_count:
        return [], []
    cells = raw.get_cells(indices.pop())
    results = [_read_labels(raw, target, cells, keywords) for target in targets]
    columns = [column for column, _ in results]
    common_warnings = [text for text in results[0][1] if all(text in w for _, w in results)]
    has_value = np.logical_and.reduce([c.known for c in columns if c.known is not None])
    return (columns, common_warnings) if has_value.any() else ([], [])


def _create_missing_labels(target: Attribute, row_count: int) -> Column:
    return Column(target, np.zeros(row_count, int), np.zeros(row_count, bool))


def _read_labels(
    raw: RawTable, target: Attribute, cells: Cells, keywords: SourceKeywords
) -> tuple[Column, list[str]]:
    if target.values is None:
        return _read_numbers(raw, target, cells, keywords)
    return _match_labels(target, raw.encode_cells(cells))


def _read_subgroups(
    raw: RawTable, rows: Indices, by: object, attributes: Sequence[Attribute]
) -> frozendict[str, Column]:
    """Read the column `by`, if given. Numbers are categories if they are in `attributes`."""
    roles = {}
    if is_column_name(by):
        index = raw.find_column(by)
        if any(a.name == raw.names[index] and a.values is not None for a in attributes):
            roles[index] = "nominal"
    return read_auxiliary_columns(raw, rows, {"by": by}, roles, {})


def _read_numbers(
    raw: RawTable, target: Attribute, cells: Cells, keywords: SourceKeywords
) -> tuple[Column, list[str]]:
    """Parse `cells` as the numbers of `target`, in the notation that it was trained with."""
    warnings: list[str] = []
    if has_tag(target, ValueTag.DURATION):  # as in training, a time of day is a duration too
        cells = cells.mask_markers(target.na_values)
        column = read_target(raw, target.name, cells, [], "regression", exact=False)
    else:
        raw.get_convention("decimal")  # inferred now, while `raw` has all its columns
        cells = convert_booleans(cells)
        isolated = replace(raw, names=[target.name], get_cells=lambda _: cells, warnings=())
        table = read_for_prediction(isolated, [target], **keywords)
        column, warnings = table.columns[0], list(table.warnings)
    numbers = column.cells if column.known is None else np.where(column.known, column.cells, 0)
    check_magnitudes(raw, replace(column, cells=numbers))
    return Column(replace(target, type=Type.REAL), numbers.astype(float), column.known), warnings


def _match_labels(target: Attribute, cells: DictionaryCells) -> tuple[Column, list[str]]:
    """Encode `cells` as classes of `target`, appending unseen ones so that they count as errors."""
    matcher, classes = CategoryMatcher(target), target.values or ()
    used_codes = np.unique(cells.codes).tolist()
    indices = {code: matcher.find_index(cells.values[code]) for code in used_codes}
    texts = {code: to_text(cells.values[code]) for code in used_codes if indices[code] == UNSEEN}
    unseen = {text: index for index, text in enumerate(sorted(set(texts.values())), len(classes))}
    if len(unseen) > MAX_CLASSES:
        name = quote(target.name)
        raise DataError(f"{name} has {len(unseen):,} classes that the model never saw")
    indices |= {code: unseen[text] for code, text in texts.items()}
    labels = np.array([indices.get(code, 0) for code in range(len(cells.values))])[cells.codes]
    warning = "the model never saw these classes, so their rows count as misclassified"
    column = Column(replace(target, values=(*classes, *unseen)), labels, labels >= 0)
    return column, [f"{warning}: {quote_list(unseen)}"] if unseen else []
