"""JSON Lines, and one JSON document in any of the layouts that pandas writes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched, chain, islice
from typing import TextIO

from pydt.data.parsing.text import normalize_text
from pydt.data.raw_table import RawTable
from pydt.data.readers.memory import read_records
from pydt.errors import DataError

_IGNORED_LINE = re.compile(r"\s*$|```|//")


def read_json(
    text: TextIO, origin: str, names: Collection[str], batch_size: int | None
) -> Iterator[RawTable]:
    """Yield tables of at most `batch_size` rows. The expected `names` resolve the layout."""
    lines = (line for line in enumerate(text, 1) if not _IGNORED_LINE.match(line[1]))
    head = list(islice(lines, 2))
    rows: Iterable[tuple[int, object]]
    if len(head) > 1 and re.fullmatch(r"\s*\{.*\}\s*", head[0][1]):
        rows = ((number, _parse_json(line, origin, number)) for number, line in chain(head, lines))
    else:
        document = _parse_json("".join(line for _, line in chain(head, lines)), origin, 1)
        rows = ((1, row) for row in _list_rows(document, origin, names))
    records = (_require_object(row, origin, number) for number, row in rows)
    seen: dict[str, None] = {}
    for group in batched(records, batch_size, strict=False) if batch_size else [tuple(records)]:
        # A key that only earlier batches had is missing in this one, not absent.
        raw = read_records([seen | group[0], *group[1:]] if group else [], origin)
        seen = dict.fromkeys(raw.names)
        raw = replace(raw, is_text_source=True, has_typed_cells=True)
        yield replace(raw, names=[normalize_text(name) for name in raw.names])


def _list_rows(document: object, origin: str, names: Collection[str]) -> Sequence[object]:
    """Return the rows of a JSON `document` that is laid out by row, by column, or as one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    nested = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    if not nested or any(name in document and name not in nested for name in names):
        return [document]
    lists = [v for v in nested.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    match document:
        case {"columns": list(columns), "data": [list(), *_] as rows}:
            return [dict(zip(map(str, columns), row, strict=False)) for row in rows]
        case _ if len(lists) == 1:
            return lists[0]
        case _ if len(nested) < len(document):
            return [document]
    parts = {key: v if isinstance(v, dict) else dict(enumerate(v)) for key, v in nested.items()}
    keys = dict.fromkeys(key for part in parts.values() for key in part)
    # The column names are the keys that are expected, or else those that are not row numbers.
    outer, inner = (
        (len(k.keys() & names), not "".join(map(str, k)).isdigit()) for k in (parts, keys)
    )
    if outer == inner:
        raise DataError(
            f"the keys of the JSON object in {origin} may be columns or rows. "
            "Name the target, or write one object for each row (orient='records' in pandas)"
        )
    if inner > outer:
        return list(parts.values())
    return [{name: part.get(key) for name, part in parts.items()} for key in keys]


def _parse_json(text: str, origin: str, line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += min(error.lineno, len(text.splitlines())) - 1
        raise DataError(f"{origin}, line {line}: the JSON is invalid: {error.msg}") from None
    except ValueError, RecursionError:
        raise DataError(
            f"{origin}, line {line}: a value is too long or too deeply nested"
        ) from None


def _require_object(record: object, origin: str, line: int) -> dict[str, object]:
    if not isinstance(record, dict):
        raise DataError(f"{origin}, line {line}: each row must be a JSON object")
    return record
