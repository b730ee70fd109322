"""The feature columns of a training table, typed by their contents and the options."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set

from pydt.data.cells import DictionaryCells, is_categorical
from pydt.data.messages import quote, quote_list
from pydt.data.names import ColumnNames, is_column_name
from pydt.data.nominal import get_marker_warning, has_only_numerals, read_nominal, read_ordinal
from pydt.data.ordered import read_ordered
from pydt.data.parsing.scalars import Scalar, to_scalar
from pydt.data.raw_table import RawTable
from pydt.data.table import Column
from pydt.errors import OptionError
from pydt.util.parallel import map_columns

type Orders = Mapping[int, list[Scalar]]  # each ordinal column's values, ascending

EXCLUDED_ROLES = ("ignore", "weight", "group", "time")


def assign_roles(raw: RawTable, **options: ColumnNames) -> dict[int, str]:
    """Map the index of each column that one of the `options` lists to that option's name."""
    roles: dict[int, str] = {}
    for role, names in options.items():
        for name in () if names is None else [names] if is_column_name(names) else names:
            if not is_column_name(name) and not isinstance(name, tuple):  # a MultiIndex label
                raise OptionError(f"{role} takes names of columns, not {quote(name)}")
            earlier = roles.setdefault(raw.find_column(name), role)
            if earlier != role:
                raise OptionError(f"column {quote(name)} is listed in both {earlier} and {role}")
    return roles


def read_orders(raw: RawTable, ordinal: object) -> Orders:
    """Validate the option `ordinal`, and key its value lists by column index."""
    if not isinstance(ordinal, Mapping | None):
        raise OptionError(f"ordinal must map each column to its values, not {quote(ordinal)}")
    orders = {}
    for name, values in (ordinal or {}).items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | Set)
        order = [to_scalar(value) for value in values] if is_list else []
        if len(order) < 2 or None in order or len(set(order)) < len(order):
            raise OptionError(
                f"ordinal must list two or more distinct values of {quote(name)}, lowest first, "
                f"not {quote(values)}"
            )
        orders[raw.find_column(name)] = order
    return orders


def read_features(
    raw: RawTable, roles: dict[int, str], orders: Orders | None, warnings: list[str]
) -> tuple[dict[int, Column], set[int]]:
    """Return the features by column index, and the indices of the source's categoricals.

    If `orders` is None, no column is ordinal, not even an ordered categorical.
    """
    used = [index for index in range(len(raw.names)) if roles.get(index) != "ignore"]
    for name, name_count in Counter(raw.names[index] for index in used).items():
        if name_count > 1:
            raw.name_index.find(name)  # raises the duplicate-name error
    features = [index for index in used if roles.get(index) not in ("target", *EXCLUDED_ROLES)]
    by_column: dict[int, list[str]] = {index: [] for index in features}
    categorical = set()

    def read_column(index: int) -> Column:
        name, cells, role = raw.names[index], raw.get_cells(index), roles.get(index)
        order = orders and orders.get(index)
        if isinstance(cells, DictionaryCells) and is_categorical(cells) and not role:
            categorical.add(index)
            if orders is not None:
                order = list(cells.mask_markers(raw.options.na_values).order or ())
        if order:
            return read_ordinal(raw, name, cells, order)
        if role == "nominal":
            return read_nominal(raw, name, cells, by_column[index], key=None)
        column = read_ordered(raw, name, cells, by_column[index], is_required=role == "numeric")
        return column or read_nominal(raw, name, cells, by_column[index])

    columns = dict(zip(features, map_columns(read_column, features, raw.row_count), strict=True))
    warnings += [warning for group in by_column.values() for warning in group]
    inferred = [columns[i].attribute for i in features if i not in roles and i not in categorical]
    numerals = [attribute.name for attribute in inferred if has_only_numerals(attribute)]
    if numerals and not raw.has_schema:
        cause = "a numeral with a leading zero" if raw.is_text_source else "numerals as text"
        warnings.append(
            f"read {quote_list(numerals)} as categories, because each has {cause}. --numeric reads "
            "them as numbers, and --nominal confirms this (numeric= and nominal= in Python)"
        )
    warnings += filter(None, (get_marker_warning(raw, attribute) for attribute in inferred))
    return columns, categorical
