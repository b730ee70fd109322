"""Relational learning, and the derived features of relational models. File paths are absolute."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydt.data.parsing.prolog_terms import decode_attribute
from pydt.data.table import Attribute, Column
from pydt.engine.encode import EncodedTable, encode_column, pack_bits
from pydt.engine.handle import ModelHandle
from pydt.errors import warn
from pydt.options import Options
from pydt.results.reasoning import DecisionPath, Step
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term, decode_pairs, encode_pairs, make_pair
from pydt.typing import Array, Value
lazy from pydt.engine.api.evaluation import Split

type JoinPath = tuple[str, ...]
"""The names of the related tables from the main table, which has none, down to one of them."""
type Examples = tuple[Literal["aleph", "file"], str] | tuple[Literal["texts"], list[str]]
type EncodedValues = Mapping[str, Value]


class Link(NamedTuple):
    """A related table, whose column `key` matches `parent_key` of the table above it."""

    path: JoinPath
    key: str
    parent_key: str

    @property
    def name(self) -> str:
        return self.path[-1]


class Relation(NamedTuple):
    """The rows joined along `path`. A separator row follows those of each example."""

    path: JoinPath
    is_separator: Array
    columns: list[tuple[str, Column]]
    """Each column, with the name of its table."""


class Program(NamedTuple):
    kind: Literal["aleph", "background"]
    path: str


class Requirements(NamedTuple):
    """What a relational model needs in order to compute its derived features."""

    kind: Literal["goals", "background", "tables"]
    feature_names: list[str]
    links: dict[Link, list[Attribute]]
    input_names: list[str]
    """The columns that background goals take."""
    paths: list[JoinPath]
    tested_columns: list[tuple[str, str]]
    """Pairs of a related table's name and a column's name."""


@dataclass(frozen=True, slots=True)
class NestedRow:
    """A row, with its related rows by table name and then by row number."""

    values: EncodedValues
    children: dict[str, dict[int, NestedRow]] = field(default_factory=dict)


class BackgroundRow(NamedTuple):
    values: EncodedValues
    inputs: EncodedValues


type Context = Program | Mapping[Link, Relation]


def read_aleph_labels(path: str) -> tuple[str, list[bool]]:
    """Return the name of the target predicate, and whether each example is positive."""
    name, labels = call_cancellable("relational", "read_labels", path).args
    return name, [label == "pos" for label in labels]


def learn_model(table: EncodedTable, context: Context, options: Options) -> ModelHandle:
    arguments = table, _encode_context(context), options
    warnings, term = call_cancellable("relational", "learn_with_context", *arguments).args
    warn(warnings)
    return ModelHandle(term)


def run_folds(
    table: EncodedTable, context: Context, options: Options, splits: list[Split]
) -> object:
    """Return the opaque results that `evaluation.score_folds` takes."""
    arguments = table, _encode_context(context), options, splits
    warnings, results = call_cancellable("relational", "run_folds", *arguments).args
    warn(warnings)
    return results


def _encode_context(context: Context) -> Term:
    if isinstance(context, Program):
        return Term(*context)
    relations, links = list(map(_encode_relation, context.values())), []
    for link, relation in zip(context, relations, strict=True):
        attributes = [f.args[1] for f in relation.args[2] if f.args[0] == link.name]
        links.append(Term("link", link.path, Term("=", link.key, link.parent_key), attributes))
    return Term("related", links, relations)


def _encode_relation(relation: Relation) -> Term:
    fields = [Term("field", table, *encode_column(0, column)) for table, column in relation.columns]
    return Term("relation", relation.path, pack_bits(relation.is_separator), fields)


def fetch_requirements(model: ModelHandle) -> Requirements:
    reply = call_sync("relational", "feature_requirements", model.term)
    kind, feature_names, link_terms, terms = reply.args
    links = {
        Link(tuple(path), *keys.args): list(map(decode_attribute, attributes))
        for path, keys, attributes in (term.args for term in link_terms)
    }
    if kind != "tables":
        return Requirements(kind, feature_names, links, terms, [], [])
    paths = [tuple(*term.args) for term in terms if term.name == "path"]
    columns = [tuple(term.args) for term in terms if term.name == "column"]
    return Requirements(kind, feature_names, links, [], paths, columns)


def compute_goal_features(
    model: ModelHandle, background: str | None, examples: Examples
) -> tuple[list[str], list[int]]:
    """Return each example's text, and for each feature the bit set of examples where it holds."""
    arguments = model.term, _encode_background(background), Term(*examples)
    texts, bit_sets = call_cancellable("relational", "compute_goal_features", *arguments).args
    return texts, bit_sets


def compute_background_features(
    model: ModelHandle, background: str | None, inputs: Sequence[EncodedValues]
) -> list[list[Value | None]]:
    """Return a column for each feature, given the `inputs` of each row."""
    arguments = model.term, _encode_background(background), list(map(encode_pairs, inputs))
    return call_cancellable("relational", "evaluate_column_features", *arguments)


def compute_join_features(
    model: ModelHandle, row_count: int, relations: list[Relation]
) -> list[int]:
    """Return for each feature the bit set of rows where it holds."""
    terms = list(map(_encode_relation, relations))
    return call_cancellable("relational", "evaluate_join_features", model.term, row_count, terms)


def find_path(
    model: ModelHandle, background: str | None, example: str | BackgroundRow | NestedRow
) -> DecisionPath:
    arguments = model.term, _encode_background(background), _encode_example(example)
    text, path = call_cancellable("relational", "describe_path", *arguments).args
    pairs, step_terms, _, label = path.args
    steps = tuple(
        Step(test, tuple(frozendict(decode_pairs(solution)) for solution in solutions))
        for test, solutions in (term.args for term in step_terms)
    )
    values = model.decoder.decode_row(pairs)
    row = frozendict((name, values.get(name)) for name in model.tested_names)
    return DecisionPath(model.decode_label(label), steps, row, text=text.rstrip("\n"))


def _encode_background(path: str | None) -> Term | str:
    return "none" if path is None else Term("file", path)


def _encode_example(example: str | BackgroundRow | NestedRow) -> Term:
    if isinstance(example, str):
        return Term("text", example)
    if isinstance(example, BackgroundRow):
        return Term("inputs", *map(encode_pairs, example))
    children = [
        make_pair(table, [make_pair(number, _encode_example(row)) for number, row in rows.items()])
        for table, rows in example.children.items()
    ]
    return Term("nested", encode_pairs(example.values), children)
