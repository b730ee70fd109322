"""Explanations, counterfactuals, policy checks and model comparisons."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

from pydt.data.parsing.prolog_terms import decode_attribute
from pydt.data.table import Column, Table, TrainingTable
from pydt.engine.decode import ValueDecoder
from pydt.engine.handle import ModelHandle
from pydt.engine.options import encode_policy
from pydt.options import DEFAULT_REGION_COUNT, Options
from pydt.results.reasoning import (
    Counterfactual,
    DiffScores,
    DiffStatus,
    Example,
    PolicyCheck,
    Reason,
    Region,
    Verdict,
    Vote,
)
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term, decode_pairs, make_pair
from pydt.typing import Row, Value
lazy from pydt.engine.encode import encode_prediction_table, encode_training_table


def explain_row(model: ModelHandle, row: Row) -> Reason:
    text, reason = call_cancellable(
        "reason", "describe_reason", model.term, model.encode_row(row)
    ).args
    label, cause, votes, missing_names, distribution = reason.args
    conditions, shap_pairs = None, []
    match cause:
        case Term("forced", [pairs]):
            conditions = model.decoder.decode_conditions(pairs)
        case Term("shap", [_, pairs]):
            shap_pairs = pairs
    return Reason(
        model.decode_label(label),
        None if conditions is None else tuple(dict.fromkeys(c.attribute for c in conditions)),
        conditions,
        _decode_votes(model, votes),
        tuple(missing_names),
        _map_classes(model, distribution),
        frozendict(decode_pairs(shap_pairs)),
        text=text,
    )


def _map_classes(model: ModelHandle, numbers: list[float]) -> frozendict[Value, float]:
    """Pair each class with its number. A regression model has no classes."""
    classes = model.classes if model.target.values else ()
    return frozendict(zip(classes, numbers, strict=bool(classes)))


def find_counterfactual(
    model: ModelHandle, row: Row, target: tuple[Any, object], constraints: Options
) -> Counterfactual:
    """`target` has the result's `label`, and its encoding: a class, or a list of comparisons."""
    label, term = target
    arguments = model.term, model.encode_row(row), term, constraints
    text, solution = call_cancellable("reason", "describe_counterfactual", *arguments).args
    if solution == "impossible":
        return Counterfactual(label, None, True, text=text)
    pairs, is_least, prediction = solution.args
    changes = model.decoder.decode_row(pairs)
    return Counterfactual(
        label, changes, is_least == "true", model.decode_label(prediction), text=text
    )


def encode_comparisons(model: ModelHandle, bounds: Mapping[str, float]) -> list[Term]:
    """Return a condition on the model's target for each operator and its operand."""
    return [Term(operator, model.target.name, number) for operator, number in bounds.items()]


def check_policy(model: ModelHandle, policy: object, blanks: bool) -> PolicyCheck:
    """Check `policy`, or the model's own if it is None. `blanks` includes missing values."""
    arguments = model.term, "none" if policy is None else encode_policy(policy), {"blanks": blanks}
    text, terms = call_cancellable("reason", "describe_verdicts", *arguments).args
    return PolicyCheck(tuple(_decode_verdict(model, term) for term in terms), text=text)


def _decode_verdict(model: ModelHandle, term: Term) -> Verdict:
    statement, status, example_terms, notes, finding_lines = term.args
    examples = tuple(_decode_example(model, example) for example in example_terms)
    return Verdict(statement, status, examples, tuple(notes), tuple(finding_lines))


def _decode_example(model: ModelHandle, term: Term) -> Example:
    pairs, mentioned_names, label, output, votes = term.args
    values, names = model.decoder.decode_row(pairs), {*mentioned_names, *model.tested_names}
    row = frozendict((a.name, values.get(a.name)) for a in model.attributes if a.name in names)
    return Example(
        row, model.decode_label(label), _decode_votes(model, votes), _map_classes(model, output)
    )


def _decode_votes(model: ModelHandle, reply: Term) -> tuple[Vote, ...]:
    """Return each leaf or rule that the row reaches, with its fraction of the row."""
    distinct_conditions, votes = reply.args
    conditions = model.decoder.decode_conditions(distinct_conditions)
    return tuple(
        Vote(
            fraction,
            tuple(conditions[index] for index in indices),
            model.decode_label(label),
            _map_classes(model, weights),
            _map_classes(model, probabilities),
        )
        for fraction, indices, label, weights, probabilities in (vote.args for vote in votes)
    )


@dataclass(frozen=True, slots=True)
class Diff:
    """The result of `pydt.diff`."""

    status: DiffStatus
    """It is undecided if the search of missing and unseen values reached the step limit."""
    regions: Sequence[Region]
    """Disjoint, and ranked. They cover all complete inputs that differ.

    Classifiers' regions rank by rows. Regression trees' rank by rows times the absolute change, and
    then by that change. Ties go to the region that restricts the fewest attributes.

    If a model has `missing="branch"`, they also cover the other inputs, unless those cause a vote.
    """
    counterexample: Region | None
    """One disagreement on missing or unseen values, if there are no `regions`."""
    changed_rows: int | None
    """The number of rows of the data whose label changes, complete or not. None without data."""
    scores: DiffScores | None
    """The scores on all rows of the data that have a target value. None if there are none."""
    _term: object = field(repr=False)

    @property
    def equivalent(self) -> bool:
        """Whether the models are proved to agree on every input that the diff covers."""
        return self.status == "equivalent"

    def report(self, top: int | None = DEFAULT_REGION_COUNT) -> str:
        """Format the first `top` regions, or all for None, and a summary."""
        count = len(self.regions) if top is None else min(max(top, 0), len(self.regions))
        return call_cancellable("reason", "format_diff", self._term, count).rstrip("\n")

    def __str__(self) -> str:
        return self.report()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def require_comparable(old: ModelHandle, new: ModelHandle) -> None:
    """Raise `ModelError` unless a diff supports both models, and they have the same task."""
    call_sync("reason", "must_be_comparable", [old.term, new.term], capture=True)


def compare_models(
    old: ModelHandle, new: ModelHandle, tables: list[Table], targets: list[Column], blanks: bool
) -> Diff:
    """`tables` and `targets` are each empty, or have the data as each model reads it."""
    features = [*map(encode_prediction_table, (old, new), tables, strict=True)] if tables else []
    labels = [encode_training_table(TrainingTable(Table(len(t.cells), ()), t)) for t in targets]
    arguments = old.term, new.term, make_pair(features, labels), {"blanks": blanks}
    reply = call_cancellable("reason", "compare_models", *arguments)
    term, attributes, status, region_count, totals, examples = reply.args
    decoder = ValueDecoder(map(decode_attribute, attributes))
    regions = _LazyRegions(term, region_count, old, new, decoder, has_data=bool(tables))
    counterexample = replace(regions.decode_region(examples[0]), rows=None) if examples else None
    changed_count, scores = totals.args if tables else (None, "none")
    return Diff(status, regions, counterexample, changed_count, _decode_scores(scores), term)


def _decode_scores(term: Any) -> DiffScores | None:
    return None if term == "none" else DiffScores(term.name, *term.args)


@dataclass(eq=False)
class _LazyRegions(Sequence[Region]):
    """Large trees differ in very many regions, so each is fetched on demand."""

    term: object
    region_count: int
    old: ModelHandle
    new: ModelHandle
    decoder: ValueDecoder
    has_data: bool

    def __len__(self) -> int:
        return self.region_count

    @overload
    def __getitem__(self, index: int) -> Region: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Region, ...]: ...
    def __getitem__(self, index: int | slice) -> Region | tuple[Region, ...]:
        ranks = range(len(self))[index]
        if isinstance(ranks, int):
            return self[ranks : ranks + 1][0]
        if not ranks:
            return ()
        terms = call_cancellable("reason", "list_regions", self.term, min(ranks), max(ranks) + 1)
        return tuple(map(self.decode_region, terms[:: ranks.step]))

    def __iter__(self) -> Iterator[Region]:
        start = 0
        while start < len(self):
            yield from self[start : (start := 2 * start + DEFAULT_REGION_COUNT)]

    def __repr__(self) -> str:
        return f"<{len(self)} regions>"

    def decode_region(self, term: Term) -> Region:
        conditions, old_label, new_label, row_count, scores, example = term.args
        all_missing = frozendict.fromkeys((*self.old.tested_names, *self.new.tested_names))
        return Region(
            self.decoder.decode_conditions(conditions),
            self.old.decode_label(old_label),
            self.new.decode_label(new_label),
            row_count if self.has_data else None,
            all_missing | self.decoder.decode_row(example),
            new_label - old_label if self.old.task == "regression" else None,
            _decode_scores(scores),
        )
