"""The feature sources of relational models.

Each computes the derived features as columns. The model then predicts as a flat one does.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pydt.data.messages import quote, quote_list
from pydt.data.prediction import read_for_prediction
from pydt.data.raw_table import RawTable
from pydt.data.scoring import read_for_scoring
from pydt.data.table import Column, Table, TrainingTable, Type
from pydt.engine.api import relational
from pydt.engine.api.relational import BackgroundRow, Link, NestedRow, Requirements
from pydt.engine.encode import decode_planes
from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, OptionError, warn
from pydt.operations.feature_source import FeatureSource
from pydt.operations.relational.joins import join_tables, make_relation, read_related_table
from pydt.operations.relational.specs import TableSpec, parse_related, resolve_program_path
from pydt.options import Options, is_specified
from pydt.results.reasoning import DecisionPath
from pydt.typing import FilePath, Row, TableLike, Value, Vector
from pydt.util.files import is_aleph_path, is_fact_text
lazy from pydt.operations.relational.training import read_aleph_table


def create_relational_source(
    model: ModelHandle, related: object, background: FilePath | None, read_options: Options
) -> RelationalSource:
    specs = parse_related(related) if is_specified(related) else []
    requirements = relational.fetch_requirements(model)
    if requirements.kind == "tables":
        if background:
            raise OptionError("background cannot be given: this model was learned without one")
        return RelatedTablesSource(model, read_options, requirements, None, specs)
    if specs:
        raise OptionError("related cannot be given: this model was learned without related tables")
    source_class = AlephSource if requirements.kind == "goals" else BackgroundSource
    path = None if background is None else resolve_program_path(background)
    return source_class(model, read_options, requirements, path)


@dataclass
class RelationalSource(FeatureSource, ABC):
    """The part of `FeatureSource` that is the same for every relational model."""

    requirements: Requirements
    background: str | None

    @abstractmethod
    def read_features(self, data: Any, keep: Sequence[str] = ()) -> Table:
        """Return the tested columns of `data`, followed by the derived features."""

    @abstractmethod
    def find_path(self, example: Any, number: int | None = None) -> DecisionPath:
        """Return the path of example `number` (from 1), or of the only one."""

    def iter_batches(self, data: TableLike | Row, keep: Sequence[str] = ()) -> Iterator[Table]:
        yield self.read_features(data, keep)

    def read_all_features(self, data: TableLike | Row, names: Sequence[str]) -> Table:
        return self.read_features(data)

    def get_fast_path_row(self, data: TableLike | Row) -> None:
        """Return None: even one row needs its derived features."""

    def can_map_partitions(self, data: TableLike | Row) -> bool:
        return False

    def explain_example(self, data: TableLike, number: int | None) -> tuple[Row, DecisionPath]:
        path = self.find_path(data, number)
        return path.row, path

    def _decode_boolean_features(self, bit_sets: list[int], row_count: int) -> tuple[Column, ...]:
        """Each bit set has the rows where a feature holds, which is its value at index 0."""
        return tuple(
            Column(self.model.decoder.attributes[name], 1 - decode_planes([bit_set], row_count))
            for name, bit_set in zip(self.requirements.feature_names, bit_sets, strict=True)
        )


class AlephSource(RelationalSource):
    """The examples are Prolog facts: NAME.b, a file of facts, or their texts."""

    def read_features(self, data: Any, keep: Sequence[str] = ()) -> Table:
        texts, bit_sets = relational.compute_goal_features(
            self.model, self._resolve_background(data), _identify_examples(data)
        )
        if invalid := set(keep) - {"example"}:
            raise DataError(f"the only column of facts is 'example', not {quote(invalid.pop())}")
        columns = self._decode_boolean_features(bit_sets, len(texts))
        return Table(len(texts), columns, passthrough=frozendict.fromkeys(keep, texts))

    def read_for_scoring(
        self, data: TableLike, y: Vector | None, options: Options
    ) -> TrainingTable:
        if not is_aleph_path(data):
            raise DataError("this model is scored only on NAME.b, whose .f and .n have the labels")
        if given := ["y"] if y is not None else sorted(options.keys() & {"target", "weight", "by"}):
            raise DataError(f"{given[0]} cannot be given with Aleph's files")
        return TrainingTable(self.read_features(data), read_aleph_table(data).target)

    def find_path(self, example: Any, number: int | None = None) -> DecisionPath:
        texts = [example]
        if not is_fact_text(example):
            texts = self.read_features(example, ["example"]).passthrough["example"]
        text = texts[_resolve_example_index(number, len(texts))]
        return relational.find_path(self.model, self._resolve_background(example), text)

    def _resolve_background(self, data: Any) -> str | None:
        return self.background or (resolve_program_path(data) if is_aleph_path(data) else None)


def _identify_examples(data: Any) -> relational.Examples:
    if is_fact_text(data):
        return "texts", [data]
    if isinstance(data, str | os.PathLike):
        return "aleph" if is_aleph_path(data) else "file", resolve_program_path(data)
    if isinstance(data, Iterable) and not isinstance(data, Mapping):
        texts = list(data)
        if all(isinstance(text, str) for text in texts):
            return "texts", texts
    raise DataError(f"this model takes Prolog facts, as texts or in a file, not {quote(data)}")


def _resolve_example_index(number: int | None, example_count: int) -> int:
    """Convert `number` (from 1; None for the only example) to an index, or raise `DataError`."""
    if number is None and example_count != 1:
        raise DataError(f"there are {example_count:,} examples; give one, or select it by --row N")
    if (number or 1) > example_count:
        raise DataError(f"there is no example {number}: there are {example_count:,}")
    return (number or 1) - 1


class TabularSource(RelationalSource):
    """The examples are the rows of a main table."""

    @abstractmethod
    def _compute_features(self, raw: RawTable) -> tuple[Sequence[Column], Sequence[str]]:
        """Return the derived features of each row of `raw`, and warnings."""

    @abstractmethod
    def _make_example(self, raw: RawTable, values: dict[str, Value]) -> BackgroundRow | NestedRow:
        """Return the only row of `raw`, which has the tested `values`, with its context."""

    def read_features(self, data: Any, keep: Sequence[str] = ()) -> Table:
        raw = self._read_raw_table(data)
        table = self._read_columns(raw, self.model.tested_names, keep)
        columns, warnings = self._compute_features(raw)
        return replace(
            table, columns=(*table.columns, *columns), warnings=(*table.warnings, *warnings)
        )

    def read_for_scoring(
        self, data: TableLike, y: Vector | None, options: Options
    ) -> TrainingTable:
        raw, model = self._read_raw_table(data), self.model
        options = {**options, **self.read_options}
        table = read_for_scoring(raw, y, model.attributes, model.target, tested=(), **options)
        if table.row_mask is not None:
            raw = raw.take(table.row_mask.nonzero()[0])
        features = self.read_features(raw)
        warnings = tuple(dict.fromkeys((*table.features.warnings, *features.warnings)))
        return replace(table, features=replace(features, warnings=warnings))

    def find_path(self, example: Any, number: int | None = None) -> DecisionPath:
        raw = self._read_raw_table(example)
        raw = raw.take(np.array([_resolve_example_index(number, raw.row_count)]))
        table = self._read_columns(raw, self.model.tested_names)
        warn(table.warnings)
        row = self._make_example(raw, _get_encoded_values(table.columns, 0))
        return relational.find_path(self.model, self.background, row)

    def _read_columns(self, raw: RawTable, names: Sequence[str], keep: Sequence[str] = ()) -> Table:
        """Read the columns in `names` that are not derived features."""
        derived_names = self.requirements.feature_names
        attributes = [a for a in self.model.attributes if a.name not in derived_names]
        return read_for_prediction(raw, attributes, tested=names, keep=keep, **self.read_options)


def _get_encoded_values(columns: Iterable[Column], index: int) -> dict[str, Value]:
    """Return the cells of row `index` that are not missing, as Prolog represents them."""
    row = {}
    for column in columns:
        if column.known is None or column.known[index]:
            attribute, cell = column.attribute, column.cells.item(index)
            if attribute.values is not None:
                row[attribute.name] = attribute.values[cell]
            else:
                row[attribute.name] = float(cell) if attribute.type is Type.REAL else cell
    return row


class BackgroundSource(TabularSource):
    """The derived features are goals of a Prolog program, called with a row's values."""

    def _compute_features(self, raw: RawTable) -> tuple[Sequence[Column], Sequence[str]]:
        inputs = self._read_inputs(raw)
        cells = relational.compute_background_features(self.model, self.background, inputs)
        columns = dict(zip(self.requirements.feature_names, cells, strict=True))
        if not columns:
            return (), ()
        table = read_for_prediction(columns, self.model.attributes, tested=columns)
        return table.columns, table.warnings

    def _make_example(self, raw: RawTable, values: dict[str, Value]) -> BackgroundRow:
        return BackgroundRow(values, self._read_inputs(raw)[0])

    def _read_inputs(self, raw: RawTable) -> list[dict[str, Value]]:
        """Return the goals' arguments for each row. An unseen category is passed as its text."""
        names = self.requirements.input_names
        table = self._read_columns(raw, names, keep=names)
        rows = [_get_encoded_values(table.columns, index) for index in range(raw.row_count)]
        for column in table.columns:
            if column.unseen is not None and column.attribute.type is Type.TEXT:
                for index in np.flatnonzero(column.unseen).tolist():
                    name = column.attribute.name
                    rows[index][name] = table.passthrough[name][index].strip()
        return rows


@dataclass
class RelatedTablesSource(TabularSource):
    """The derived features test the rows that are joined to an example."""

    specs: list[TableSpec]

    def _compute_features(self, raw: RawTable) -> tuple[Sequence[Column], Sequence[str]]:
        related, columns, warnings = self._read_related_tables()
        joins = join_tables(raw, np.arange(raw.row_count), related)
        for link, table in related.items():
            if raw.row_count > 1 and table.row_count and not len(joins[link.path].example_indices):
                warnings.append(f"no row of {link.name} matches the data on {quote(link.key)}")
        bit_sets = [0] * len(self.requirements.feature_names)
        if raw.row_count:
            paths = self.requirements.paths
            relations = [make_relation(path, joins[path], raw.row_count, columns) for path in paths]
            bit_sets = relational.compute_join_features(self.model, raw.row_count, relations)
        return self._decode_boolean_features(bit_sets, raw.row_count), warnings

    def _make_example(self, raw: RawTable, values: dict[str, Value]) -> NestedRow:
        related, columns, _ = self._read_related_tables()
        joins = join_tables(raw, np.arange(1), related)
        # A row is identified by its path, and by the row index in each table on that path.
        rows: dict[tuple[object, ...], NestedRow] = {((), 0): NestedRow(values)}
        for link in related:
            for indices in zip(*(a.tolist() for a in joins[link.path].row_indices), strict=True):
                row = NestedRow(_get_encoded_values(columns[link.name], indices[-1]))
                rows[link.path, *indices] = row
                parent = rows[link.path[:-1], *indices[:-1]]
                parent.children.setdefault(link.name, {})[indices[-1] + 1] = row
        return rows[(), 0]

    def _read_related_tables(
        self,
    ) -> tuple[dict[Link, RawTable], dict[str, Sequence[Column]], list[str]]:
        """Return the related tables that the model uses, their tested columns, and warnings."""
        specs = self._match_specs()
        related, warnings = {}, []
        columns: dict[str, Sequence[Column]] = {}
        for link, attributes in self.requirements.links.items():
            (path, key, parent_key), name = link, link.name
            if not any(used[: len(path)] == path for used in self.requirements.paths):
                continue
            if name not in specs:
                raise OptionError(f"related must have the table {quote(name)}, which is tested")
            raw = read_related_table(specs[name], name, key)
            if text := specs[name].key:
                key, _, other = (text, "", "") if text in (key, parent_key) else text.partition("=")
                parent_key = other or parent_key
            related[Link(path, key, parent_key)] = raw
            tested = [a for a in attributes if (name, a.name) in self.requirements.tested_columns]
            columns[name] = [Column(attribute, np.zeros(0, int)) for attribute in tested]
            if raw.row_count:
                names = [attribute.name for attribute in tested]
                table = read_for_prediction(raw, attributes, tested=names, **self.read_options)
                columns[name] = table.columns
                warnings += [f"in {name}, {message}" for message in table.warnings]
        return related, columns, warnings

    def _match_specs(self) -> dict[str, TableSpec]:
        """Key `specs` by table name, or raise. A renamed file takes the one table with its key."""
        keys = {link.name: link.key for link in self.requirements.links}
        matches = {spec.name: spec for spec in self.specs if spec.name in keys}
        for spec in self.specs:
            if spec.name not in keys:
                key = spec.key and spec.key.partition("=")[0]
                names = [name for name in keys if name not in matches and key in (None, keys[name])]
                if len(names) != 1 or not isinstance(spec.source, str):
                    raise OptionError(
                        f"related cannot have {quote(spec.name)}: the model's tables are "
                        f"{quote_list(keys)}. To name a file's table, write NAME=FILE"
                    )
                matches[names[0]] = spec
        return matches
