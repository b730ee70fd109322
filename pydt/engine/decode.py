"""Decoding of labels, rows and conditions."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

lazy import numpy as np

from pydt.data.parsing.prolog_terms import decode_value
from pydt.data.table import Attribute
from pydt.runtime.terms import Term, decode_pairs
from pydt.typing import Array, Value
lazy from pydt.results.rules import Condition, Relation

_RELATIONS: dict[str, Relation] = {
    "equal": "=",
    "among": "in",
    "except": "not in",
    "at_most": "<=",
    "above": ">",
    "below": "<",
    "at_least": ">=",
    "known": "known",
    "missing": "unknown",
    "not_missing": "known",
    "is_missing": "unknown",
}


def make_label_array(classes: tuple[Value, ...]) -> Array:
    labels = np.array(classes)
    # numpy would round huge integers, and make every label as wide as the longest text.
    is_exact = labels.dtype.kind in "bif" and labels.tolist() == list(classes)
    return labels if is_exact else np.array(classes, object)


class ValueDecoder:
    """Decodes terms that refer to attributes by name."""

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}

    def decode_value(self, name: str, value: Any) -> Any:
        return decode_value(self.attributes[name], value)

    def decode_row(self, pairs: list[Term]) -> frozendict[str, Value]:
        return frozendict((k, self.decode_value(k, v)) for k, v in decode_pairs(pairs).items())

    def decode_conditions(self, pairs: list[Term]) -> tuple[Condition, ...]:
        return tuple(self._decode_condition(*pair.args) for pair in pairs)

    def _decode_condition(self, name: str, outcome: Term | str) -> Condition:
        if isinstance(outcome, str):
            takes_unseen = outcome == "is_missing" and self.attributes[name].values is not None
            return Condition(name, _RELATIONS[outcome], None, or_missing=takes_unseen)
        if outcome.name == "or_missing":
            return replace(self._decode_condition(name, *outcome.args), or_missing=True)
        return Condition(name, _RELATIONS[outcome.name], self.decode_value(name, *outcome.args))
