"""The policy that a model was learned under, and its compliance report."""

from pydt.engine.handle import ModelHandle
from pydt.results.compliance import Compliance, ProvedStatement, Scores
from pydt.runtime.calls import call_sync
from pydt.runtime.terms import Term, decode_pairs


def fetch_policy(model: ModelHandle) -> str | None:
    return str(call_sync("policy", "format_policy", model.term)) or None


def fetch_compliance(model: ModelHandle) -> Compliance | None:
    match call_sync("policy", "describe_compliance", model.term):
        case Term(_, [terms, with_policy, without_policy, text]):
            statements = tuple(
                ProvedStatement(statement, contradicting, total, tuple(names), extent)
                for statement, contradicting, total, names, extent in (term.args for term in terms)
            )
            scores = (Scores(**decode_pairs(pairs)) for pairs in (with_policy, without_policy))
            return Compliance(statements, next(scores), next(scores), text=text)
    return None
