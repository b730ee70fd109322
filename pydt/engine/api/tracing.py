"""Learning with a trace of each decision."""

from functools import cached_property
from typing import Any, Literal, get_args

from pydt.engine.handle import ModelHandle
from pydt.errors import OptionError
from pydt.options import Options, TraceFormat
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term, decode_pairs
lazy from pydt.data.parsing.scalars import to_scalar
lazy from pydt.engine.encode import EncodedTable
lazy from pydt.results import trace as results

type _Part = Literal["nodes", "expansions", "collapses", "prunings", "complexity_prunings"]

_OPTIONAL_FIELDS = frozenset(
    {"threshold", "ratio", "average_gain", "gain_with_missing", "step", "as_branch", "raised"}
)


class BaseTrace:
    """`pydt.Trace` without its `Model`. The parts are large, so each is decoded on request."""

    def __init__(self, table: EncodedTable, options: Options, depth: int | None) -> None:
        options = options if depth is None else {"depth": to_scalar(depth), **options}
        reply = call_cancellable("trace", "trace_learning", table, options)
        self._term, model_term = reply.args
        self._model = ModelHandle(model_term)

    @cached_property
    def nodes(self) -> tuple[results.Node, ...]:
        """In the order of growth: preorder, unless it is best-first."""
        return self._fetch_records("nodes")

    @cached_property
    def expansions(self) -> tuple[results.Expansion, ...]:
        return self._fetch_records("expansions")

    @cached_property
    def collapses(self) -> tuple[results.Collapse, ...]:
        return self._fetch_records("collapses")

    @cached_property
    def prunings(self) -> tuple[results.Pruning, ...]:
        return self._fetch_records("prunings")

    @cached_property
    def complexity_prunings(self) -> tuple[results.ComplexityPruning, ...]:
        return self._fetch_records("complexity_prunings")

    @cached_property
    def omitted(self) -> int:
        """The number of nodes that are too deep to be in the trace."""
        return call_sync("trace", "get_trace_part", self._term, "omitted")

    def export(self, to: TraceFormat) -> str:
        if to not in get_args(TraceFormat.__value__):
            raise OptionError(f"to must be text, markdown, html or json, not {to!r}")
        if to != "json":
            return call_cancellable("trace", "print_trace", self._term, to, capture=True)
        records = {part: getattr(self, part) for part in get_args(_Part.__value__)}
        return results.format_json(records, self.omitted)

    def __str__(self) -> str:
        return self.export("text").rstrip("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return self.export("html")

    def _fetch_records(self, part: _Part) -> tuple[Any, ...]:
        terms = call_cancellable("trace", "get_trace_part", self._term, part)
        return tuple(map(self._decode_record, terms))

    def _decode_record(self, term: Term) -> object:
        fields = decode_pairs(*term.args)
        record_class = getattr(results, term.name.title().replace("_", ""))
        return record_class(**{k: self._decode_field(k, fields) for k in fields})

    def _decode_field(self, name: str, fields: dict[str, Any]) -> Any:
        """Return the Python value of the field `name` of a record, which has these `fields`."""
        decoder, decode_label = self._model.decoder, self._model.decode_label
        match name, fields[name]:
            case "candidates" | "branches", terms:
                return tuple(map(self._decode_record, terms))
            case "leaf_cost", term:
                return None if term == "none" else self._decode_record(term)
            case "counts" | "unknown", pairs:
                return frozendict((decode_label(p.args[0]), p.args[1]) for p in pairs)
            case "threshold", "none" if decoder.attributes[fields["attribute"]].is_ordinal:
                return "none"  # one of its values
            case _, "none" if name in _OPTIONAL_FIELDS:
                return None
            case "threshold", value:
                return decoder.decode_value(fields["attribute"], value)
            case "label", value:
                return decode_label(value)
            case "averaged" | "takes_missing", value:
                return value == "true"
            case _, value:
                return tuple(value) if isinstance(value, list) else value
