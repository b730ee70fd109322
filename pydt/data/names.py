"""Finding columns by name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import TypeIs
lazy from difflib import get_close_matches

from pydt.data.messages import quote, quote_list
from pydt.data.parsing.text import normalize_text
from pydt.errors import DataError
from pydt.typing import ColumnName

type ColumnNames = ColumnName | Iterable[ColumnName] | None


class NameIndex:
    """Looks up columns or sheets. An exact match wins; otherwise case and padding are ignored."""

    def __init__(self, names: Sequence[str], origin: str, noun: str = "column", hint: str = ""):
        self._names, self._origin, self._noun, self._hint = names, origin, noun, hint
        self._indices: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._indices[normalize_name(name)].append(index)

    def find_all(self, name: str, reserved: Collection[str] = ()) -> list[int]:
        """Return the indices that match `name`. A name in `reserved` matches only exactly."""
        candidates = self._indices.get(normalize_name(name), [])
        exact = [index for index in candidates if self._names[index] == name]
        return exact or [index for index in candidates if self._names[index] not in reserved]

    def find(self, name: str, reserved: Collection[str] = ()) -> int:
        """Return the one index that `find_all` gives, or raise `DataError`."""
        matches = self.find_all(name, reserved)
        if len(matches) > 1:
            raise DataError(
                f"{self._origin} has {len(matches)} {self._noun}s named {quote(name)}: "
                f"rename all but one.{self._hint}"
            )
        if not matches:
            similar = get_close_matches(name, [n for n in self._names if n not in reserved], 1)
            hint = f" Did you mean {quote(similar[0])}?" if similar else self._hint
            raise DataError(
                f"{self._origin} has no {self._noun} {quote(name)}. "
                f"Its {self._noun}s are: {quote_list(self._names, limit=12) or 'none'}.{hint}"
            )
        return matches[0]


def is_column_name(value: object) -> TypeIs[ColumnName]:
    return isinstance(value, str | Integral)


def normalize_name(name: str) -> str:
    """Remove case, padding, and the comment sign that numpy's savetxt puts before a header."""
    return normalize_text(name).casefold().removeprefix("# ")
