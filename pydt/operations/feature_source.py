"""How a model gets its features from the caller's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pydt.data.table import Table, TrainingTable
from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, ModelError, warn
from pydt.options import Options
from pydt.typing import Row, TableLike, Value, Vector, is_row
from pydt.util.parallel import is_partitioned
lazy from pydt.data.options import SourceOptions
lazy from pydt.data.prediction import (
    read_for_prediction,
    read_prediction_batches,
    read_untested_column,
)
lazy from pydt.data.raw_table import RawTable
lazy from pydt.data.readers import read_raw_table
lazy from pydt.data.rows import extract_single_row, to_python
lazy from pydt.data.scoring import read_for_scoring
lazy from pydt.engine.api.reasoning import explain_row
lazy from pydt.results.reasoning import DecisionPath, Reason

type _Explanation = tuple[Row, Reason | DecisionPath]


@dataclass
class FeatureSource:
    """Reads a flat table, whose columns are the features. Relational sources override it."""

    model: ModelHandle
    read_options: Options

    def iter_batches(self, data: TableLike | Row, keep: Sequence[str] = ()) -> Iterator[Table]:
        """Yield the tested features, and the columns in `keep`. The caller reports warnings."""
        options = {"tested": self.model.tested_names, "keep": keep, **self.read_options}
        table = [dict(data)] if is_row(data) else data
        return read_prediction_batches(table, self.model.attributes, **options)

    def read_all_features(self, data: TableLike | Row, names: Sequence[str]) -> Table:
        """Return every row's tested features, and any other columns in `names` that are valid."""
        model, options = self.model, self.read_options
        raw = self._read_raw_table(data)
        table = read_for_prediction(raw, model.attributes, tested=model.tested_names, **options)
        untested = [name for name in names if name not in model.thresholds]
        columns = [
            read_untested_column(raw, model.attributes, name, **options) for name in untested
        ]
        return replace(table, columns=(*table.columns, *filter(None, columns)))

    def read_for_scoring(
        self, data: TableLike, y: Vector | None, options: Options
    ) -> TrainingTable:
        """Read the features and the true labels. `options` has the target and the weights."""
        options = {"tested": self.model.tested_names, **options, **self.read_options}
        return read_for_scoring(data, y, self.model.attributes, self.model.target, **options)

    def get_fast_path_row(self, data: TableLike | Row) -> Row | None:
        """Return the only row of `data`; None if it has several, or `read_options` apply."""
        if self.read_options:
            return None
        return data if is_row(data) else extract_single_row(data) or None

    def can_map_partitions(self, data: TableLike | Row) -> bool:
        """Return whether `data` is a Dask frame whose partitions can be predicted separately."""
        return is_partitioned(data)

    def explain_example(self, data: TableLike, number: int | None) -> _Explanation:
        """Return the features and explanation of example `number` (from 1), or of the only one."""
        skipped_count = 0
        for table in self.iter_batches(data):
            warn(table.warnings)
            if number is None and table.row_count > 1:
                raise DataError(f"{data} has several rows; choose one with --row N")
            if (index := (number or 1) - 1 - skipped_count) < table.row_count:
                row = extract_row(table, index)
                return row, explain_row(self.model, row)
            skipped_count += table.row_count
        raise DataError(f"there is no row {number or 1}: {data} has {skipped_count}")

    def find_path(self, example: TableLike | Row) -> DecisionPath:
        raise ModelError("path requires a relational model; use why for this one")

    def _read_raw_table(self, data: TableLike | Row) -> RawTable:
        keywords = {name: value for name, value in self.read_options.items() if name != "unseen"}
        options = SourceOptions.from_keywords((), self.model.attributes, **keywords)
        return read_raw_table([dict(data)] if is_row(data) else data, options)


def extract_row(table: Table, index: int) -> dict[str, Value | None]:
    """Return a row of a table that was read for prediction, as Python values."""
    row: dict[str, Value | None] = {}
    for column in table.columns:
        attribute, cell = column.attribute, column.cells.item(index)
        if column.known is not None and not column.known[index]:
            row[attribute.name] = None
        elif attribute.values is None:
            row[attribute.name] = to_python(attribute, cell)
        else:
            row[attribute.name] = attribute.values[cell]
    return row
