"""The structure of a model, its text, its exports, and the programs that were loaded for it."""

from dataclasses import replace
from typing import Literal

from pydt.engine.api.trees import unwrap_policy_mark
from pydt.engine.handle import ModelHandle
from pydt.options import Options
from pydt.runtime.calls import call_cancellable, call_server, call_sync
from pydt.runtime.terms import Term, decode_pairs
lazy from pydt.engine.document_decoder import decode_paragraphs
lazy from pydt.results.document import Paragraph
lazy from pydt.results.rules import Rule
lazy from pydt.results.scorecard import Bin, Guard, Scorecard


def fetch_size(model: ModelHandle) -> int:
    return call_sync("model", "model_size", model.term)


def fetch_tree_count(model: ModelHandle) -> int:
    return call_sync("model", "model_tree_count", model.term)


def fetch_oob_score(model: ModelHandle) -> float | None:
    return next(map(float, call_sync("model", "list_oob_scores", model.term)), None)


def fetch_importances(model: ModelHandle) -> frozendict[str, float]:
    fractions = decode_pairs(call_cancellable("model", "feature_importances", model.term))
    return frozendict((a.name, fractions.get(a.name, 0.0)) for a in model.attributes)


def fetch_rules(model: ModelHandle) -> tuple[Rule, ...]:
    def decode_rule(marked: Term) -> Rule:
        term, policy = unwrap_policy_mark(marked)
        encoded, label, *statistics = term.args
        conditions = model.decoder.decode_conditions(encoded)
        return Rule(conditions, model.decode_label(label), *statistics, policy=policy)

    return tuple(map(decode_rule, call_sync("model", "public_rules", model.term)))


def fetch_scorecard(model: ModelHandle) -> Scorecard:
    def decode_bin(term: Term) -> Bin:
        conditions, count, scores = term.args
        return Bin(model.decoder.decode_conditions(conditions), count, tuple(scores))

    def decode_guard(term: Term) -> Guard:
        conditions, effect, number = term.args
        guard = Guard(model.decoder.decode_conditions(conditions), number)
        if effect.name == "clamp":
            return replace(guard, bounds=tuple(effect.args))
        return replace(guard, forbidden=tuple(map(model.decode_label, effect.args[0])))

    base, pairs, *optional = call_cancellable("model", "public_scorecard", model.term).args
    tables = ((name, tuple(map(decode_bin, bins))) for name, bins in decode_pairs(pairs).items())
    guards = tuple(decode_guard(term) for terms in optional for term in terms)
    return Scorecard(tuple(base), frozendict(tables), guards)


def format_model(model: ModelHandle) -> str:
    return call_cancellable("model", "print_model", model.term, capture=True).rstrip("\n")


def format_importances(model: ModelHandle) -> str:
    return call_cancellable("model", "print_importances", model.term, capture=True).rstrip("\n")


def format_summary(model: ModelHandle) -> str:
    return call_sync("model", "model_summary", model.term)


def fetch_profile(model: ModelHandle) -> frozendict[str, Paragraph]:
    """Return what `model` predicts and how it was learned, as pl/text/model_profile.pl keys it."""
    return decode_paragraphs(call_cancellable("model", "list_profile_paragraphs", model.term))


def fetch_advice(model: ModelHandle, syntax: Literal["cli", "python"]) -> tuple[str, ...]:
    """Return notes on the weaknesses of `model`, which name options in the given `syntax`."""
    return tuple(call_cancellable("model", "model_advice", syntax, model.term))


def export_code(model: ModelHandle, language: str, options: Options) -> str:
    return call_cancellable("model", "format_export", model.term, language, options)


def list_loaded_files() -> list[str]:
    """Return the source files that cancellable calls have loaded, such as background programs."""
    return call_server("list_loaded_files")
