"""Writing a table in batches, as CSV, Parquet or xlsx."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import count

from pydt.cli.output import write_message
from pydt.cli.paths import TableOutputPath
from pydt.cli.writers.columns import TableWriter
from pydt.data.messages import quote
lazy from pydt.cli.writers.csv_writer import open_csv_writer
lazy from pydt.cli.writers.parquet_writer import open_parquet_writer
lazy from pydt.cli.writers.xlsx_writer import open_xlsx_writer


def open_table_writer(
    path: str | None, names: Sequence[str]
) -> AbstractContextManager[TableWriter]:
    """Open a writer for the format of `path`. The file is replaced if the block has no error."""
    header = deduplicate_names(names)
    for name, unique_name in zip(names, header, strict=True):
        if name != unique_name:
            write_message(f"wrote the second column named {quote(name)} as {quote(unique_name)}")
    match path, TableOutputPath.get_format(path):
        case str(path), "parquet":
            return open_parquet_writer(path, header)
        case str(path), "xlsx":
            return open_xlsx_writer(path, header)
    return open_csv_writer(path, header)


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Give each repeated name the first unused suffix: _2, _3 and so on."""
    reserved_names = set(names)
    unique_names: dict[str, None] = {}
    for name in names:
        if name in unique_names:
            candidates = (f"{name}_{number}" for number in count(2))
            name = next(candidate for candidate in candidates if candidate not in reserved_names)
            reserved_names.add(name)
        unique_names[name] = None
    return list(unique_names)
