"""A table to predict on, typed by a model's attributes with no inference."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from pydt.data import messages
from pydt.data.cells import Cells, DictionaryCells, NumericCells, TextCells
from pydt.data.conventions import depends_on_convention, find_convention
from pydt.data.messages import format_count, quote, quote_list
from pydt.data.options import SourceOptions
from pydt.data.parsing.categories import UNSEEN, CategoryMatcher
from pydt.data.parsing.dates import DAY_MICROSECONDS
from pydt.data.parsing.scalars import to_text
from pydt.data.parsing.tags import ValueTag, check_tags, has_tag
from pydt.data.parsing.values import TEMPORAL_TYPES, describe_expected_value
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_parts, read_raw_table
from pydt.data.table import Attribute, Column, Table, Type, TypedCells
from pydt.errors import DataError, OptionError
from pydt.options import SourceKeywords
from pydt.util.parallel import map_columns

type _Result = tuple[Column, str | None]  # a column and its warning


def read_for_prediction(source: object, attributes: Sequence[Attribute], **options: Any) -> Table:
    """Read every row, and a column for each tested attribute. `options` go to `_TableReader`."""
    reader = _TableReader(attributes, **options)
    return reader.read_part(read_raw_table(source, reader.options))


def read_prediction_batches(
    source: object, attributes: Sequence[Attribute], **options: Any
) -> Iterator[Table]:
    """As `read_for_prediction`, in one or more parts of bounded size. No warning is repeated."""
    reader = _TableReader(attributes, **options)
    return map(reader.read_part, read_parts(source, reader.options))


def read_untested_column(
    raw: RawTable, attributes: Sequence[Attribute], name: str, **options: Any
) -> Column | None:
    """Read a column that a model does not need. Return None if it is absent or invalid."""
    if all(attribute.name != name for attribute in attributes):
        attributes = [*attributes, Attribute(name, Type.TEXT, ())]
    try:
        return _TableReader(attributes, tested=[name], **options).read_only_column(raw)
    except DataError:
        return None


class _TableReader:
    """Reads the attributes named in `tested`, and copies the columns named in `keep`."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        *,
        tested: Collection[str] | None = None,
        keep: Iterable[str] = (),
        unseen: str | None = None,
        **keywords: Unpack[SourceKeywords],
    ) -> None:
        if unseen not in (None, "missing", "error"):
            raise OptionError(f"unseen must be 'missing' or 'error', not {quote(unseen)}")
        self._names = frozenset(attribute.name for attribute in attributes)
        tested = self._names if tested is None else frozenset(tested)
        self._keep = [keep] if isinstance(keep, str) else list(map(str, keep))
        self.options = SourceOptions.from_keywords(self._keep, attributes, **keywords)
        self._tested = [attribute for attribute in attributes if attribute.name in tested]
        if markers := self.options.na_values:
            self._tested = [replace(attribute, na_values=markers) for attribute in self._tested]
        self._matchers = {a.name: CategoryMatcher(a) for a in self._tested if a.values is not None}
        self._rejects_unseen = unseen == "error"
        self._conventions: dict[str, str | None] = {}  # by column, detected in the whole file
        self._warned_names: set[str] = set()

    def read_part(self, raw: RawTable) -> Table:
        def read_column(entry: tuple[Attribute, int | None]) -> _Result:
            attribute, cells = entry[0], _get_cells_or_missing(raw, entry[1])
            if attribute.values is not None:
                return self._read_nominal(raw, attribute, cells.to_dictionary())
            column = self._read_ordered(raw, attribute, cells)
            is_large = has_tag(attribute, ValueTag.PERCENTAGE) and column.cells.max(initial=0) > 1
            if is_large and (isinstance(cells, NumericCells) or not cells.has_match("%")):
                return column, messages.format_percentage_warning(attribute.name)
            return column, None

        entries = list(zip(self._tested, self._find_column_indices(raw), strict=True))
        self._detect_conventions(raw, entries)
        results = map_columns(read_column, entries, raw.row_count)
        columns, warnings = tuple(column for column, _ in results), list(raw.warnings)
        for column, warning in results:
            if warning and column.attribute.name not in self._warned_names:
                self._warned_names.add(column.attribute.name)
                warnings.append(warning)
        passthrough = frozendict((name, _copy_column_text(raw, name)) for name in self._keep)
        typed_names = self._keep if raw.has_typed_cells or not raw.is_text_source else []
        typed = frozendict((name, _copy_typed_cells(raw, name)) for name in typed_names)
        return Table(raw.row_count, columns, tuple(warnings), passthrough, raw.origin, typed)

    def read_only_column(self, raw: RawTable) -> Column:
        """A model stores no category of an untested column, so those in `raw` are used."""
        (attribute,), (index,) = self._tested, self._find_column_indices(raw)
        if attribute.values != ():
            return self.read_part(raw).columns[0]
        cells = _get_cells_or_missing(raw, index).to_dictionary().mask_markers(attribute.na_values)
        known = np.array([value is not None for value in cells.values], bool)[cells.codes]
        return Column(
            replace(attribute, values=tuple(map(to_text, cells.values))), cells.codes, known
        )

    def _find_column_indices(self, raw: RawTable) -> list[int | None]:
        """Locate each tested attribute: by name, or by order if the columns have no names."""
        width, attributes = len(raw.names), self.options.attributes
        training_width, target = map(self.options.get_saved_notation, ("width", "target"))
        if not width and not raw.row_count and not raw.is_text_source:  # an empty list
            return [0] * len(self._tested)
        if raw.is_positional and target and str(width + 1) == training_width:  # no target column
            indices = [int(attribute.name[1:]) for attribute in self._tested]
            return [index - (index > int(target[1:])) for index in indices]
        if raw.is_positional and str(width) != training_width:
            order = {attribute.name: index for index, attribute in enumerate(attributes)}
            if width != len(attributes):
                raise DataError(
                    f"{raw.origin} has {format_count(width, 'unnamed column')}, but the model has "
                    f"{len(attributes):,}: {quote_list(order, limit=12)}.{raw.hint}"
                )
            return [order[attribute.name] for attribute in self._tested]
        return [raw.find_column_in_part(a.name, self._names) for a in self._tested]

    def _detect_conventions(
        self, raw: RawTable, entries: Sequence[tuple[Attribute, int | None]]
    ) -> None:
        """Record each column's decimal mark or date order. One pass searches the other parts."""
        pending = {}
        for attribute, index in entries:
            if attribute.values is None and (name := attribute.name) not in self._conventions:
                key = "date_order" if attribute.type in TEMPORAL_TYPES else "decimal"
                if depends_on_convention(cells := _get_cells_or_missing(raw, index), key):
                    self._conventions[name] = find_convention(cells, key)
                    if not self._conventions[name]:
                        pending[name] = key
        for part in raw.read_all_parts() if pending and raw.read_all_parts else ():
            for attribute, index in zip(self._tested, self._find_column_indices(part), strict=True):
                if (name := attribute.name) in pending and (
                    choice := find_convention(_get_cells_or_missing(part, index), pending[name])
                ):
                    self._conventions[name] = choice
                    del pending[name]
            if not pending:
                return

    def _read_nominal(self, raw: RawTable, attribute: Attribute, cells: DictionaryCells) -> _Result:
        """Match `cells` to the attribute's categories, and warn of or reject unseen values."""
        indices = list(map(self._matchers[attribute.name].find_index, cells.values))
        column = Column(attribute, *cells.map_to_indices(indices))
        codes = [c for c, index in enumerate(indices) if index == UNSEEN and cells.value_counts[c]]
        if not codes:
            return column, None
        unseen = (np.array(indices) == UNSEEN)[cells.codes]
        if self._rejects_unseen:
            seen = quote_list(attribute.values or ())
            cause = f"is a value that training never saw; it saw {seen}"
            raise raw.make_cell_error(attribute.name, cells, cells.codes[unseen.argmax()], cause)
        warning = messages.format_unseen_warning(attribute.name, [cells.values[c] for c in codes])
        return replace(column, unseen=unseen), warning

    def _read_ordered(self, raw: RawTable, attribute: Attribute, cells: Cells) -> Column:
        """Parse `cells` as the numbers, dates or times of `attribute`."""
        name, cells = attribute.name, cells.mask_markers(attribute.na_values)
        convention = self._conventions.get(name)
        kind = TEMPORAL_TYPES.get(attribute.type, Type.REAL)
        if isinstance(cells, TextCells) and kind is Type.REAL:
            is_ambiguous = name in self._conventions and not convention
            decimal_mark = raw.get_convention("decimal", attribute) if is_ambiguous else convention
            cells = cells.parse_numbers(decimal_mark or ".") or cells
        if isinstance(cells, NumericCells) and cells.kind is kind:
            check_tags(attribute, cells.tags, raw.origin)
            if attribute.type is Type.DATE:
                cells = replace(cells, kind=Type.DATE, numbers=cells.numbers // DAY_MICROSECONDS)
            cells = cells.mask_markers(attribute.na_values)
            return Column(attribute, cells.numbers, cells.known)
        cells = cells.to_dictionary()
        parsed = raw.parse_cells(attribute, cells, convention)
        if len(codes := cells.codes[np.isin(cells.codes, parsed.invalid)]):
            cause = f"is not {describe_expected_value(attribute)}. Correct it, or give --na-value"
            raise raw.make_cell_error(name, cells, codes[0], cause)
        check_tags(attribute, parsed.tags, raw.origin)
        numeric = cells.map_to_numbers(kind, parsed.numbers, exact=True)
        return Column(attribute, numeric.numbers, numeric.known)


def _get_cells_or_missing(raw: RawTable, index: int | None) -> Cells:
    """Return a column's cells; all missing if `index` is None, as only other parts have it."""
    if index is None:
        return DictionaryCells(np.zeros(raw.row_count, np.intp), [None])
    return raw.get_cells(index)


def _copy_column_text(raw: RawTable, name: str) -> list[str]:
    """Return each cell of the column `name` as its original text."""
    index = raw.find_column_in_part(name)
    if index is not None and raw.get_exact_texts and (texts := raw.get_exact_texts(index)):
        return texts
    cells = _get_cells_or_missing(raw, index).to_dictionary()
    texts = [to_text(value) for value in cells.values]
    return [texts[code] for code in cells.codes.tolist()]


def _copy_typed_cells(raw: RawTable, name: str) -> TypedCells:
    """Return each cell of the column `name` with its type in the source."""
    index = raw.find_column_in_part(name)
    if index is not None and raw.get_series:
        return raw.get_series(index)
    cells = _get_cells_or_missing(raw, index).to_dictionary()
    values = [None if value == "" else value for value in cells.values]
    return [values[code] for code in cells.codes.tolist()]
