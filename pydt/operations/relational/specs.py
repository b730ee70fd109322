"""Parsing of the options `related` and `background`."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydt.data.messages import quote
from pydt.errors import OptionError
from pydt.typing import FilePath

_USAGE = 'related must be such as {"orders": (orders, "customer_id")} or "orders.csv:customer_id"'


@dataclass(frozen=True, slots=True)
class TableSpec:
    """One related table, as the caller specified it."""

    name: str
    source: Any
    key: str | None = None
    """A column of both tables, or `key=parent_key` if the names differ."""
    parent: str | None = None
    """The name of the related table that it is nested under, if any."""


def parse_related(related: object) -> list[TableSpec]:
    """A parent table precedes the tables that are nested under it."""
    if isinstance(related, str | os.PathLike):
        related = [related]
    if isinstance(related, Mapping):
        specs = list(_parse_mapping(related, None))
    elif isinstance(related, list | tuple):
        specs = list(map(_parse_path, related))
    else:
        raise OptionError(_USAGE)
    names = [spec.name for spec in specs]
    for name in names:
        if names.count(name) > 1:
            raise OptionError(f"two related tables are named {quote(name)}: write NAME=FILE:KEY")
    return specs


def _parse_mapping(related: Mapping[Any, Any], parent: str | None) -> Iterator[TableSpec]:
    for name, entry in related.items():
        match entry:
            case (source, str(key)):
                yield TableSpec(str(name), source, key, parent)
            case (source, str(key), Mapping() as children):
                yield TableSpec(str(name), source, key, parent)
                yield from _parse_mapping(children, str(name))
            case tuple():
                raise OptionError(_USAGE)
            case source:
                yield TableSpec(str(name), source, None, parent)


def _parse_path(text: object) -> TableSpec:
    """Parse [NAME=]FILE[:KEY]. The name of an existing file may contain either separator."""
    if not isinstance(text, str | os.PathLike):
        raise OptionError(_USAGE)
    path, key, name = os.fsdecode(text), None, None
    if ":" in path and not os.path.exists(path):
        path, _, key = path.rpartition(":")
    if "=" in path and not os.path.exists(path):
        name, _, path = path.partition("=")
    return TableSpec(name or Path(path).name.partition(".")[0], path, key or None)


def resolve_program_path(path: FilePath) -> str:
    """Return the absolute path, since Prolog's working directory does not follow `os.chdir`."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"background must be the path of a Prolog file, not {quote(path)}")
    return str(Path(os.fsdecode(path)).absolute())
