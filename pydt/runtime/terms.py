"""Prolog terms as Python values.

| Python                    | Prolog                                                  |
|---------------------------|---------------------------------------------------------|
| `str`                     | an atom; a string also comes back as `str`              |
| `bool`                    | `true` or `false`, which come back as `str`             |
| `int`, `float`            | a number                                                |
| `list`; as input, `tuple` | a list                                                  |
| `bytes`, as input only    | an atom with a character for each byte                  |
| a mapping, as input only  | an option list, `[Name(Value), ...]`                    |
| `None`                    | a fresh variable                                        |
| `Term`                    | a compound                                              |
| `Packed`                  | any term, kept opaque; Prolog sends `packed(Term)`      |
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class Term:
    """A compound term. `case Term("leaf", [label])` destructures one."""

    __slots__ = ("args", "name")
    __match_args__ = ("name", "args")

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = list(args)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.args))})"


@dataclass(frozen=True, slots=True)
class Packed:
    """An opaque term. Its bytes are valid only for the Prolog of this process."""

    record: bytes


def make_pair(key: object, value: object) -> Term:
    return Term("-", key, value)


def encode_pairs(mapping: Mapping[str, object]) -> list[Term]:
    return [make_pair(key, value) for key, value in mapping.items()]


def decode_pairs(pairs: list[Term]) -> dict[Any, Any]:
    return dict(pair.args for pair in pairs)


def decode_record(record: Term) -> dict[str, Any]:
    """Decode a dict from pl/bridge/record_codec.pl."""
    return decode_pairs(record.args[0])
