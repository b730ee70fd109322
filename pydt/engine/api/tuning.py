"""The tuning record of a model."""

from typing import Any

from pydt.engine.handle import ModelHandle
from pydt.results.tuning import Tuning, TuningCandidate
from pydt.runtime.calls import call_sync
from pydt.runtime.terms import Term

_BOOLEANS = {"true": True, "false": False}


def fetch_tuning(model: ModelHandle) -> Tuning | None:
    """Return None unless the model was learned with `auto=True`."""
    match call_sync("tuning", "describe_tuning", model.term):
        case Term(_, [metric, chosen_index, terms, text, html]):
            tried = tuple(
                TuningCandidate(size, metric, score, _decode_options(options))
                for size, score, options in (term.args for term in terms)
            )
            return Tuning(tried[chosen_index], tried, text.rstrip("\n"), html)
    return None


def _decode_options(terms: list[Term]) -> frozendict[str, Any]:
    return frozendict((term.name, _BOOLEANS.get(term.args[0], term.args[0])) for term in terms)
