"""The options that apply wherever a table is read."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, Unpack

from pydt.data.messages import quote
from pydt.data.parsing.markers import expand_markers
from pydt.data.parsing.values import CONVENTIONS
from pydt.data.table import Attribute
from pydt.errors import OptionError
from pydt.options import SourceKeywords


@dataclass(frozen=True)
class SourceOptions:
    """The validated `SourceKeywords`, and what the caller expects to find in the table."""

    names: Collection[str] = ()  # column names, which identify the header and the worksheet
    attributes: Sequence[Attribute] = ()  # of the model for which the table is read
    header: int | Literal["none"] | None = None
    sheet: str | None = None
    na_values: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None

    @classmethod
    def from_keywords(
        cls,
        names: Iterable[str] = (),
        attributes: Sequence[Attribute] = (),
        **keywords: Unpack[SourceKeywords],
    ) -> Self:
        """Validate `keywords`, and add the names and missing-value markers of the `attributes`."""
        if unsupported := sorted(keywords.keys() - SourceKeywords.__optional_keys__):
            raise OptionError(f"{unsupported[0]} is not an option for reading a table")
        header = keywords.get("header")
        if header not in (None, "none") and (type(header) is not int or header < 1):
            raise OptionError(f"header must be a line number from 1 or 'none', not {quote(header)}")
        for key, (first, second) in CONVENTIONS.items():
            if (choice := keywords.get(key)) not in (None, first, second):
                raise OptionError(f"{key} must be {first!r} or {second!r}, not {quote(choice)}")
        saved = (marker for attribute in attributes for marker in attribute.na_values)
        markers = tuple(sorted({*saved, *expand_markers(keywords.pop("na_values", None))}))
        all_names = [*names, *(attribute.name for attribute in attributes)]
        return cls(all_names, attributes, na_values=markers, **keywords)  # type: ignore[misc, arg-type]

    @property
    def header_line(self) -> int:
        return self.header if isinstance(self.header, int) else 1

    def reject_layout_options(self, origin: str) -> None:
        """Raise `OptionError` if `header` or `sheet` is set; neither applies to `origin`."""
        if self.sheet is not None:
            raise OptionError(f"sheet applies to a workbook, which {origin} is not")
        if self.header is not None:
            raise OptionError(f"header applies to a CSV file or a workbook, which {origin} is not")

    def get_saved_notation(self, key: str) -> str | None:
        """Return a property of the training table, which each of a model's attributes records."""
        return self.attributes[0].notation.get(key) if self.attributes else None

    @cached_property
    def categories(self) -> Collection[str]:
        """The text of every category of the model's attributes."""
        return {str(value) for attribute in self.attributes for value in attribute.values or ()}
