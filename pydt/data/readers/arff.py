"""Weka's ARFF: dense or sparse rows, with their weights."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal, TextIO

import numpy as np

from pydt.data.cells import Cells, DictionaryCells
from pydt.data.messages import format_count, quote, quote_list
from pydt.data.parsing.java_dates import parse_java_date, translate_pattern
from pydt.data.parsing.numbers import parse_number
from pydt.data.raw_table import MAX_WEIGHT, RawTable
from pydt.data.table import Number, Type
from pydt.errors import DataError

type _Row = tuple[list[str], float, int]  # a token for each attribute, the weight, the line number

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"][^\s,{}%]*""", re.ASCII
)
_SIMPLE_ROW = re.compile(r"""(?:(?:[^\s,{}%'"]++|'[^,'\\]*+')(?:,(?!$)|$))++""", re.ASCII)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _FormatError(Exception):
    """A syntax error in the current line."""


@dataclass(frozen=True, slots=True)
class _Declaration:
    name: str
    kind: Literal["nominal", "numeric", "string", "date"]
    values: tuple[str, ...] = ()  # the tokens of a nominal's values, or of a date's format


def read_arff(text: TextIO, origin: str, batch_size: int | None) -> Iterator[RawTable]:
    """Yield tables of at most `batch_size` rows."""
    line_number = 0

    def read_content_lines() -> Iterator[str]:
        nonlocal line_number
        for line in text:
            line_number += 1
            if (content := line.strip()) and not content.startswith("%"):
                yield content

    lines = read_content_lines()
    try:
        declarations = _parse_header(lines)
        defaults = [d.values[0] if d.kind == "nominal" and d.values else "0" for d in declarations]
        while True:
            rows = [(*_parse_row(s, defaults), line_number) for s in islice(lines, batch_size)]
            yield _make_table(origin, declarations, rows)
            if len(rows) != batch_size:
                return
    except _FormatError as error:
        raise DataError(f"{origin}, line {line_number}: {error}") from None


def _tokenize_line(line: str) -> list[str]:
    """Split `line` into words, braces and quoted text (with its quotes). Commas are spaces."""
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise _FormatError("a quote is never closed")
    return tokens


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _parse_header(lines: Iterator[str]) -> list[_Declaration]:
    declarations = []
    for line in lines:
        keyword, *arguments = _tokenize_line(line) or [""]
        if keyword.lower() == "@attribute":
            declarations.append(_parse_declaration(arguments))
        elif keyword.lower() == "@data" and declarations:
            return declarations
        elif keyword.lower() != "@relation":
            raise _FormatError(f"expected @attribute, and found {quote(line)}")
    raise _FormatError("the file ends before @data")


def _parse_declaration(tokens: list[str]) -> _Declaration:
    has_weight = tokens[-4:-2] == ["}", "{"]  # J48 ignores an attribute's weight
    match tokens[:-3] if has_weight else tokens:
        case [name, "{", *values, "}"] if not {"{", "}"} & set(values):
            if len(set(map(_unquote, values))) < len(values):
                raise _FormatError(f"{quote(_unquote(name))} declares a value twice")
            return _Declaration(_unquote(name), "nominal", tuple(values))
        case [name, kind, *_] if kind.lower() in ("numeric", "real", "integer"):
            return _Declaration(_unquote(name), "numeric")
        case [name, kind, *pattern] if kind.lower() in ("string", "date") and len(pattern) < 2:
            try:
                translate_pattern("".join(map(_unquote, pattern)))
            except KeyError as error:
                raise _FormatError(f"the date pattern letter {error} is not supported") from None
            is_date = kind.lower() == "date"
            return _Declaration(_unquote(name), "date" if is_date else "string", tuple(pattern))
        case [_, kind] if kind.lower() == "relational":
            raise _FormatError("relational attributes are not supported: see --related")
    raise _FormatError(
        "@attribute takes a name (quoted if it has spaces), then numeric, string, date or {values}"
    )


def _parse_row(line: str, defaults: list[str]) -> tuple[list[str], float]:
    """Return a token for each attribute, and the row's weight. `defaults` fill a sparse row."""
    tokens = line.split(",") if _SIMPLE_ROW.fullmatch(line) else _tokenize_line(line)
    weight: Number | None = 1
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        weight, tokens = parse_number(tokens[-2]), tokens[:-3]
    if weight is None or not 0 <= weight <= MAX_WEIGHT:
        raise _FormatError(f"a weight must be a number between 0 and {MAX_WEIGHT}")
    if tokens[:1] == ["{"]:
        return _expand_sparse_row(tokens, defaults), weight
    if len(tokens) != len(defaults):
        raise _FormatError(
            f"the row has {format_count(len(tokens), 'value')}, but the header declares "
            f"{len(defaults):,}. Write ? for a missing value, and quote a value that has spaces"
        )
    return tokens, weight


def _expand_sparse_row(tokens: list[str], defaults: list[str]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise _FormatError("a sparse row must have the form {index value, index value}")
    row = defaults.copy()
    for numeral, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not isinstance(index := parse_number(numeral), int) or not 0 <= index < len(row):
            raise _FormatError(f"{quote(numeral)} is not the index of an attribute")
        row[index] = token
    return row


def _make_table(origin: str, declarations: list[_Declaration], rows: list[_Row]) -> RawTable:
    columns = list(zip(*(tokens for tokens, _, _ in rows), strict=True)) or [()] * len(declarations)
    lines = [line for _, _, line in rows]
    weights = np.array([weight for _, weight, _ in rows], np.float64)
    return RawTable(
        origin,
        [declaration.name for declaration in declarations],
        len(rows),
        lambda index: _parse_column(origin, declarations[index], columns[index], lines),
        has_schema=True,
        weights=weights if (weights != 1).any() else None,
    )


def _parse_column(
    origin: str, declaration: _Declaration, tokens: Sequence[str], lines: list[int]
) -> Cells:
    """Parse a column's `tokens` as its `declaration` requires. `lines` locate an invalid token."""
    cells, kind = DictionaryCells.from_values(tokens), declaration.kind
    texts = [None if token == "?" else _unquote(str(token)) for token in cells.values]
    if kind == "string":
        return replace(cells, values=texts)
    values = [_unquote(value) for value in declaration.values]
    parsers: dict[str, tuple[Callable[[str], Number | None], str]] = {
        "nominal": ({v: index for index, v in enumerate(values)}.get, "among the declared values"),
        "numeric": (parse_number, "a number"),
        "date": (partial(parse_java_date, "".join(values[:1])), "a date in the declared format"),
    }
    parse, expected = parsers[kind]
    numbers = [None if text is None else parse(text) for text in texts]
    for code, text in enumerate(texts):
        if numbers[code] is None and text is not None and (kind, text) != ("numeric", "NaN"):
            line, name = lines[cells.find_first_row(code)], quote(declaration.name)
            cause = f"{quote(text)} is not {expected} {quote_list(values)}".rstrip()
            raise DataError(f"{origin}, line {line}, column {name}: {cause}")
    if kind == "nominal":
        return replace(cells, values=texts).declare_values(values)
    return cells.map_to_numbers(Type.REAL if kind == "numeric" else Type.TIMESTAMP, numbers)
