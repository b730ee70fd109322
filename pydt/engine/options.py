"""The learner's options as the terms of pl/tree/options.pl, which validates them."""

from collections.abc import Mapping
from typing import Any

from pydt.data.parsing.prolog_terms import encode_value
from pydt.errors import OptionError
from pydt.options import Options, convert_scalars
from pydt.runtime.terms import Term
lazy from pydt.data.policy import read_policy


def encode_learner_options(options: Options) -> dict[str, Any]:
    """Return `options`, none of which may be None, sorted by name."""
    encoders = {"cost": _encode_costs, "positive": encode_value, "policy": encode_policy}
    encoded = convert_scalars({k: v for k, v in options.items() if k not in encoders})
    encoded |= {name: encoders[name](options[name]) for name in encoders.keys() & options.keys()}
    return dict(sorted(encoded.items()))


def encode_policy(policy: object) -> Term:
    """Read `policy`, a path or a text, for load_statements/2."""
    text, source_name = read_policy(policy)
    return Term("text", source_name, text)


def _encode_costs(costs: object) -> list[Term]:
    if not isinstance(costs, Mapping):
        raise OptionError(
            f"cost must map a class, or a pair (actual, predicted), to a number, not {costs!r}"
        )
    return [
        Term("=", _encode_cost_key(key), convert_scalars({"cost": cost})["cost"])
        for key, cost in costs.items()
    ]


def _encode_cost_key(key: object) -> object:
    is_pair = isinstance(key, tuple) and len(key) == 2
    return Term(":", *encode_value(key)) if is_pair else encode_value(key)
