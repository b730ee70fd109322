"""The model that operations take: its Prolog term, and what is derived from it once."""

import itertools
import weakref
from collections import deque
from functools import cached_property
from typing import Any, Literal

from pydt.data.parsing.prolog_terms import decode_attribute, decode_categories, decode_value
from pydt.data.table import Attribute
from pydt.engine.decode import ValueDecoder, make_label_array
from pydt.options import Task
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Packed, Term, decode_pairs, make_pair
from pydt.typing import Array, Row, Value
lazy from pydt.data.rows import RowReader

_cache_keys = itertools.count()
_expired_keys: deque[int] = deque()


class ModelHandle:
    """A model of any kind. It holds no engine resource, so threads may share it."""

    def __init__(self, term: Packed) -> None:
        self.term = term

    @staticmethod
    def parse(text: str, source_name: str) -> ModelHandle:
        """Read the saved format. Error messages refer to `source_name`."""
        return ModelHandle(call_cancellable("model", "parse_model", text, source_name))

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelHandle.parse, (self.saved_text, "the pickled model")

    @cached_property
    def saved_text(self) -> str:
        return str(call_cancellable("model", "write_model", self.term, capture=True))

    @cached_property
    def _schema(self) -> tuple[tuple[Attribute, ...], Attribute]:
        attributes, target = call_sync("model", "model_schema", self.term).args
        return tuple(map(decode_attribute, attributes)), decode_attribute(target)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self._schema[0]

    @property
    def target(self) -> Attribute:
        return self._schema[1]

    @cached_property
    def task(self) -> Task:
        return "regression" if self.target.values is None else "classification"

    @cached_property
    def classes(self) -> tuple[Value, ...]:
        return decode_categories(self.target)

    @cached_property
    def label_array(self) -> Array:
        return make_label_array(self.classes)

    @cached_property
    def is_flat(self) -> bool:
        """Whether the model tests only columns, and no derived features."""
        return self._has_capability("flat")

    @cached_property
    def is_ensemble(self) -> bool:
        return self._has_capability("ensemble")

    @cached_property
    def has_grouped_outputs(self) -> bool:
        """Whether complete rows share a few outputs: one for each leaf or rule."""
        return self._has_capability("grouped_outputs")

    @cached_property
    def is_interpretable(self) -> bool:
        """Whether the model is one tree, a rule list or a scorecard."""
        return any(map(self._has_capability, ("single_component", "additive")))

    def _has_capability(self, capability: str) -> bool:
        return bool(call_sync("model", "has_capability", self.term, capability) == "true")

    def require(self, capability: Literal["classes", "flat", "tree"], operation: str) -> None:
        """Raise a `ModelError` that names `operation`, unless the model has `capability`."""
        call_sync("model", "must_support", self.term, capability, operation, capture=True)

    def require_classes(self, operation: str) -> None:
        """As `require`, with no Prolog call for a classifier."""
        if self.task != "classification":
            self.require("classes", operation)

    @cached_property
    def thresholds(self) -> dict[str, list[float]]:
        """The sorted thresholds of each tested attribute; none for a nominal one."""
        return decode_pairs(call_sync("model", "model_thresholds", self.term))

    @cached_property
    def missing_strategy(self) -> str:
        return str(call_sync("model", "model_missing_strategy", self.term))

    @cached_property
    def slope_names(self) -> frozenset[str]:
        """The attributes that the equation of a linear leaf multiplies."""
        return frozenset(call_sync("model", "list_slope_names", self.term))

    @cached_property
    def tested_names(self) -> tuple[str, ...]:
        return tuple(a.name for a in self.attributes if a.name in self.thresholds)

    @cached_property
    def cache_key(self) -> int:
        """The key of a copy in Prolog's database, so that a one-row call need not send `term`."""
        # A finalizer may run at any moment, even inside Prolog, so it only queues the key.
        while _expired_keys:
            call_sync("predict", "uncache_model", _expired_keys.pop(), capture=True)
        key = next(_cache_keys)
        call_sync("predict", "cache_model", key, self.term, capture=True)
        weakref.finalize(self, _expired_keys.append, key)
        return key

    @cached_property
    def decoder(self) -> ValueDecoder:
        return ValueDecoder(self.attributes)

    def decode_label(self, value: object) -> Value:
        label: Value = decode_value(self.target, value)
        return label

    def encode_row(self, row: Row) -> list[Term]:
        """Return a `Name-Value` pair for each tested attribute that is not missing in `row`."""
        read_row, attributes = self._row_reader
        return [
            make_pair(a.name, cell if a.values is None else a.values[int(cell)])
            for a, cell in zip(attributes, read_row(row), strict=True)
            if cell is not None
        ]

    @cached_property
    def _row_reader(self) -> tuple[RowReader, list[Attribute]]:
        tested = [attribute for attribute in self.attributes if attribute.name in self.thresholds]
        return RowReader(self.attributes, self.tested_names), tested
