"""Matching a cell to a nominal attribute's values, by the rule of pl/data/categories.pl."""

import re
from functools import cached_property

from pydt.data.parsing.markers import is_marker
from pydt.data.parsing.numbers import parse_number
from pydt.data.parsing.scalars import Scalar, to_text
from pydt.data.parsing.text import MISSING_TEXTS, PADDING, is_missing_token
from pydt.data.table import Attribute
lazy from pydt.data.parsing.prolog_terms import fetch_aliases

MISSING = -1
UNSEEN = -2

_DECIMAL_FRACTION = re.compile(r"-*[0-9]*\.[0-9]*")


class CategoryMatcher:
    """Finds a cell's category by value, whatever type a file or frame has given the cell."""

    def __init__(self, attribute: Attribute) -> None:
        self._attribute = attribute
        self._values = attribute.values or ()
        self._exact: dict[Scalar, int] = {value: index for index, value in enumerate(self._values)}

    def find_index(self, value: Scalar) -> int:
        """Return the index of `value` among the attribute's values, or MISSING or UNSEEN."""
        markers = self._attribute.na_values
        if value is None or (markers and is_marker(value, markers)):
            return MISSING
        index = self._exact.get(value)
        # Python has True == 1; the aliases decide whether those two match.
        if index is not None and isinstance(value, bool) == isinstance(self._values[index], bool):
            return index
        text = to_text(value)
        trimmed = text.strip(PADDING)
        for key in (text, trimmed):
            if (index := self._aliases.get(key)) is not None:
                return index
        if _DECIMAL_FRACTION.fullmatch(trimmed):
            return self._aliases.get(trimmed.rstrip("0").rstrip("."), UNSEEN)
        is_missing = trimmed in MISSING_TEXTS or (self._is_numeric and is_missing_token(trimmed))
        return MISSING if is_missing else UNSEEN

    @cached_property
    def _aliases(self) -> dict[str, int]:
        return fetch_aliases(self._attribute)

    @cached_property
    def _is_numeric(self) -> bool:
        """Whether all values are numbers or booleans. Then NA is missing rather than unseen."""
        return all(
            not isinstance(value, str)
            or value.lower() in ("true", "false")
            or parse_number(value) is not None
            for value in self._values
        )
