"""A summary of a training table, for the user to check how it was read."""

from collections import defaultdict

from pydt.data.messages import format_count, quote, quote_list
from pydt.data.parsing.tags import ValueTag, has_tag
from pydt.data.rows import to_python
from pydt.data.table import Column, TrainingTable

_MAX_LISTED_COLUMNS = 25  # a wider table is summarised by type
_MAX_LISTED_ORDINALS = 6
_MAX_LISTED_VALUES = 4


def describe_table(table: TrainingTable) -> str:
    """Report the row count, each column's type, range and missing cells, and the warnings."""
    features, columns = table.features, table.features.columns
    lines = [
        f"Read {format_count(features.row_count, 'row')}{_describe_weights(table)} and "
        f"{format_count(len(columns), 'feature')} from {features.origin}."
    ]
    if len(columns) <= _MAX_LISTED_COLUMNS:
        rows = [(c.attribute.name, _describe_type(c), _describe_values(c)) for c in columns]
    else:
        rows = _summarize_by_type(columns)
    rows.append((table.target.attribute.name, "target", _describe_target(table.target)))
    rows = [(name if name.isprintable() else repr(name), kind, text) for name, kind, text in rows]
    name_width, type_width = (max(len(row[index]) for row in rows) for index in (0, 1))
    lines += [f"  {name:<{name_width}}  {kind:<{type_width}}  {text}" for name, kind, text in rows]
    return "\n".join(lines + [f"Note: {warning}." for warning in features.warnings])


def _describe_target(target: Column) -> str:
    attribute = target.attribute
    if (classes := attribute.values) is not None:
        return f"classification, {format_count(len(classes), 'class')}: {quote_list(classes)}"
    unit = "seconds" if has_tag(attribute, ValueTag.DURATION) else attribute.notation.get("unit")
    return f"regression, {_describe_values(target)}" + (f" ({unit})" if unit else "")


def _describe_weights(table: TrainingTable) -> str:
    if table.weights is None:
        return ""
    if table.weight_type == "relative":
        return " (relative weights, scaled to a mean of 1)"
    return f" (frequency weights, total weight {table.weights.sum():,.6g})"


def _describe_type(column: Column) -> str:
    attribute = column.attribute
    has_numeric_categories = attribute.values is not None and attribute.type in ("integer", "real")
    kind = "category" if has_numeric_categories else str(attribute.type)
    return "ordinal" if attribute.is_ordinal else kind


def _describe_values(column: Column) -> str:
    attribute, cells = column.attribute, column.known_cells
    if not len(cells):
        return "all missing"
    if has_tag(attribute, ValueTag.PERCENTAGE):
        text = f"{100 * cells.min():.15g}% to {100 * cells.max():.15g}%"
    elif attribute.values is None:
        text = f"{to_python(attribute, cells.min())} to {to_python(attribute, cells.max())}"
    elif attribute.is_ordinal and len(attribute.values) <= _MAX_LISTED_ORDINALS:
        text = " < ".join(map(quote, attribute.values))
    elif len(attribute.values) <= _MAX_LISTED_VALUES:
        text = quote_list(attribute.values)
    else:
        text = format_count(len(attribute.values), "value")
    missing_count = len(column.cells) - len(cells)
    return f"{text}; {missing_count:,} missing" if missing_count else text


def _summarize_by_type(columns: tuple[Column, ...]) -> list[tuple[str, str, str]]:
    """Return a report row for each type: the column count, the type, and the first names."""
    groups = defaultdict(list)
    for column in columns:
        groups[_describe_type(column)].append(column)
    rows = []
    for kind, group in groups.items():
        text = quote_list([column.attribute.name for column in group], _MAX_LISTED_VALUES)
        if missing_count := sum(int((~c.known).sum()) for c in group if c.known is not None):
            text += f"; {format_count(missing_count, 'missing cell')}"
        rows.append((format_count(len(group), "column"), kind, text))
    return rows
