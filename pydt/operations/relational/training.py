"""Relational training data: Aleph's files, or a table with related tables or a background."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pydt.data.identifiers import get_exclusion_warning
from pydt.data.messages import format_count, quote
from pydt.data.options import SourceOptions
from pydt.data.raw_table import RawTable
from pydt.data.readers import read_raw_table
from pydt.data.report import describe_table
from pydt.data.table import Attribute, Column, Table, TrainingTable, Type
from pydt.data.training import list_column_names, read_table, read_training
from pydt.engine.api import relational
from pydt.engine.api.relational import Link, Program
from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, OptionError
from pydt.operations.problem import Problem
from pydt.operations.relational.joins import join_tables, make_relation, read_related_table
from pydt.operations.relational.specs import TableSpec, parse_related, resolve_program_path
from pydt.options import Options, SourceKeywords, is_specified, select_options
from pydt.results.evaluation import Evaluation
from pydt.util.files import is_aleph_path
lazy from pydt.engine.api import evaluation
lazy from pydt.engine.api.evaluation import Split

_MAIN_TABLE = ""


@dataclass(frozen=True)
class RelationalProblem(Problem):
    """The examples in `table`, and the `context` from which further features are derived."""

    context: relational.Context
    summary: str

    def format_summary(self) -> str:
        return self.summary

    def learn_model(self) -> ModelHandle:
        return relational.learn_model(self.encoded_table, self.context, self.options)

    def cross_validate(self, splits: list[Split] | None, fold_options: Options) -> Evaluation:
        splits = splits or evaluation.assign_folds(self.table, fold_options)
        results = relational.run_folds(self.encoded_table, self.context, self.options, splits)
        return evaluation.score_folds(self.table, self.encoded_table, self.options, results)


def read_relational_problem(
    data: Any, y: object, read_options: Options, learner_options: Options
) -> RelationalProblem:
    options = {name: value for name, value in read_options.items() if is_specified(value)}
    context: relational.Context
    if is_aleph_path(data):
        if options or y is not None:
            raise OptionError(f"{next(iter(options), 'y')} cannot be given with Aleph's files")
        table, context = read_aleph_table(data), Program("aleph", resolve_program_path(data))
        summary = _format_aleph_summary(table)
    elif "background" not in options:
        table, context, summary = _read_joined_tables(data, y, options)
    elif "related" in options:
        raise OptionError("background cannot be given with related tables; use one or the other")
    else:
        context = Program("background", resolve_program_path(options.pop("background")))
        table = read_training(data, y, **options)
        summary = describe_table(table)
    return RelationalProblem(table, learner_options, context, summary)


def read_aleph_table(path: Any) -> TrainingTable:
    """Return the labels of the examples of NAME.b, with no features."""
    name, is_positive = relational.read_aleph_labels(resolve_program_path(path))
    target = Column(Attribute(name, Type.TEXT, ("neg", "pos")), np.array(is_positive, np.intp))
    return TrainingTable(Table(len(is_positive), (), origin=os.fsdecode(path)), target)


def _format_aleph_summary(table: TrainingTable) -> str:
    stem, positive_count = table.features.origin.removesuffix(".b"), int(table.target.cells.sum())
    negative_count = table.features.row_count - positive_count
    return (
        f"Read {format_count(positive_count, 'positive example')} from {stem}.f "
        f"and {format_count(negative_count, 'negative example')} from {stem}.n."
    )


def _read_joined_tables(
    data: object, y: object, options: dict[str, Any]
) -> tuple[TrainingTable, relational.Context, str]:
    """Return the main table, its relations and a summary. This removes `related` from `options`."""
    source_options = select_options(options, SourceKeywords)
    target_names = list_column_names(options.get("target"))
    main = read_raw_table(data, SourceOptions.from_keywords(target_names, **source_options))
    related: dict[Link, RawTable] = {}
    for spec in parse_related(options.pop("related")):
        link, raw = _link_table(spec, main, related)
        related[link] = raw
    roles = _assign_roles(options, main, related)
    table = read_training(main, y, **(options | roles[_MAIN_TABLE]), allow_no_features=True)
    row_mask = table.row_mask
    example_rows = np.arange(main.row_count) if row_mask is None else np.flatnonzero(row_mask)
    joins = join_tables(main, example_rows, related)

    columns: dict[str, list[Column]] = {}
    relations, lines, warnings = {}, [describe_table(table)], []
    for link, raw in related.items():
        matched_count = len(np.unique(joins[link.path].row_indices[-1]))
        parent = link.path[-2] if len(link.path) > 1 else main.origin
        if not matched_count:
            raise DataError(
                f"no {quote(link.key)} of {link.name} is a {quote(link.parent_key)} of {parent}: "
                "check the key, and its format in both tables"
            )
        columns[link.name], messages = _read_features(raw, roles[link.name], source_options)
        if unmatched := raw.row_count - matched_count:
            rows_text = format_count(unmatched, "row")
            messages.append(f"left out {rows_text} that belong to no row of {parent}")
        warnings += [f"in {link.name}, {message}" for message in messages]
        types = [f"{c.attribute.name} ({c.attribute.type})" for c in columns[link.name]]
        lines.append(
            f"Read {format_count(matched_count, 'row')} of {link.name}, linked to {parent} "
            f"by {link.key}: {', '.join(types) or 'no features'}."
        )
        relations[link] = make_relation(link.path, joins[link.path], len(example_rows), columns)
    features = replace(table.features, warnings=(*table.features.warnings, *warnings))
    summary = "\n".join([*lines, *(f"Note: {warning}." for warning in warnings)])
    return replace(table, features=features), relations, summary


def _link_table(
    spec: TableSpec, main: RawTable, earlier: Mapping[Link, RawTable]
) -> tuple[Link, RawTable]:
    """Read a related table. Its parent is `spec.parent`, or else the first table with its key."""
    if spec.key is None:
        raise OptionError(
            f"related must name the key that links {spec.name}, as in "
            f'{spec.name}.csv:customer_id or {{"{spec.name}": (table, "customer_id")}}'
        )
    if _match_column(main, spec.name):
        raise OptionError(f"{quote(spec.name)} is both a column and a related table: rename one")
    key, _, parent_key = spec.key.partition("=")
    raw = read_related_table(spec, spec.name, key)
    if not parent_key or _match_column(raw, spec.key):
        key = parent_key = spec.key
    parents = [(link.path, t) for link, t in earlier.items() if spec.parent in (None, link.name)]
    if spec.parent is None:
        parents.insert(0, ((), main))
    parent_path, parent = next((p for p in parents if _match_column(p[1], parent_key)), parents[0])
    keys = raw.names[raw.name_index.find(key)], parent.names[parent.name_index.find(parent_key)]
    return Link((*parent_path, spec.name), *keys), raw


def _match_column(raw: RawTable, name: str) -> str | None:
    """Return the exact name of the column that `name` matches; None unless exactly one does."""
    indices = raw.name_index.find_all(name)
    return raw.names[indices[0]] if len(indices) == 1 else None


def _assign_roles(
    options: Options, main: RawTable, related: Mapping[Link, RawTable]
) -> dict[str, dict[str, Any]]:
    """Return `nominal`, `numeric` and `ignore` for each table, by name. Every key is ignored."""
    tables = {_MAIN_TABLE: main} | {link.name: raw for link, raw in related.items()}

    def match_columns(names: Iterable[str], table: str) -> list[str]:
        match = partial(_match_column, tables[table])
        return list(filter(None, (match(n) or match(n.removeprefix(f"{table}.")) for n in names)))

    requested = {}
    for role in ("nominal", "numeric", "ignore"):
        names = options.get(role, ())
        requested[role] = [names] if isinstance(names, str) else list(map(str, names))
        for name in requested[role]:
            if not any(match_columns([name], table) for table in tables):
                raise DataError(f"none of the tables has a column {quote(name)}")
    roles, key_names = {}, {key for link in related for key in (link.key, link.parent_key)}
    for table in tables:
        keys = match_columns(key_names, table)
        roles[table] = {
            role: [name for name in match_columns(names, table) if name not in keys]
            for role, names in requested.items()
        }
        roles[table]["ignore"] += keys
    return roles


def _read_features(
    raw: RawTable, roles: Options, source_options: Options
) -> tuple[list[Column], list[str]]:
    """Return a related table's columns, except identifiers and free text, and its warnings."""
    table = read_table(raw, **roles, **source_options)
    columns, warnings = [], list(table.warnings)
    for column in table.columns:
        has_role = column.attribute.name in roles["nominal"] + roles["numeric"]
        if not has_role and (warning := get_exclusion_warning(column, None)):
            warnings.append(warning)
        else:
            columns.append(column)
    return columns, warnings
