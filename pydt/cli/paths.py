"""Path parameters, and their validation before a command does any work.

A parameter of a `Command` is protected by its type: `InputPath`, a subclass, or `OutputPath`.
"""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from pydt.errors import DataError, OptionError
from pydt.util import files
lazy from pydt.operations.relational.specs import parse_related

STANDARD_OUTPUT = "standard output"

_TABLE_FORMATS = {".parquet": "parquet", ".pq": "parquet", ".xlsx": "xlsx"}
_UNSUPPORTED_SUFFIXES = (
    *(".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arrow", ".feather", ".ipc", ".orc", ".avro"),
    *(".tsv", ".tab", ".arff", ".json", ".jsonl", ".ndjson", ".xml", ".html"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip", ".tar"),
    *(".sqlite", ".db", ".duckdb", ".npy", ".npz", ".pkl", ".pickle", ".h5"),
)


class InputPath(click.Path):
    """A file that the command reads. Its reader reports a file that is absent."""

    def __init__(self) -> None:
        super().__init__(readable=False)

    def list_sources(self, value: str) -> list[str]:
        return [value]


class TablePath(InputPath):
    """A file, a directory of Parquet files, Aleph's NAME.b, or - for standard input."""

    def list_sources(self, value: str) -> list[str]:
        return [value[:-1] + suffix for suffix in "bfn"] if files.is_aleph_path(value) else [value]


class RelatedTablePath(InputPath):
    """[NAME=]FILE[:KEY]."""

    def list_sources(self, value: str) -> list[str]:
        return [spec.source for spec in parse_related(value)]


class OutputPath(click.Path):
    """A file that the command writes, or - for standard output."""

    def __init__(self, *suffixes: str, allow_dash: bool = False) -> None:
        super().__init__(readable=False, allow_dash=allow_dash)
        self.suffixes = suffixes

    def check_name(self, value: str) -> None:
        if not value:
            raise OptionError("the name of an output file is empty")
        if self.allow_dash and value == "-":
            return
        if self.suffixes and Path(value).suffix.lower() not in self.suffixes:
            raise OptionError(f"{value}: the file name must end in {' or '.join(self.suffixes)}")


class TableOutputPath(OutputPath):
    """A table in the format that its suffix names. Any suffix of no known format gives CSV."""

    @staticmethod
    def get_format(path: str | None) -> str:
        return _TABLE_FORMATS.get(Path(path or "").suffix.lower(), "csv")

    def check_name(self, value: str) -> None:
        super().check_name(value)
        if (suffix := Path(value).suffix.lower()) in _UNSUPPORTED_SUFFIXES:
            raise OptionError(
                f"{value}: {suffix} is not an output format; "
                "choose a file name that ends in .csv, .parquet or .xlsx"
            )


class Command(click.Command):
    """Rejects an output that is unwritable, is an input, or is the same file as another output."""

    def invoke(self, ctx: click.Context) -> Any:
        sources = [
            source
            for path_type, value in self._list_values(ctx, InputPath)
            for source in path_type.list_sources(value)
        ]
        outputs = list(self._list_values(ctx, OutputPath))
        # The shell may have redirected standard output to any of these files.
        paths = ["-", *(path for _, path in outputs if not is_standard_output(path))]
        for path in paths:
            reject_input(path, sources)
        for path_type, path in outputs:
            path_type.check_name(path)
        _reject_duplicates(paths)
        for path in paths[1:]:
            files.check_writable(path)
        if is_standard_output(ctx.params.get("output")):
            _check_stdout_writable()
        return super().invoke(ctx)

    def _list_values[T](self, ctx: click.Context, path_class: type[T]) -> Iterator[tuple[T, str]]:
        for parameter in self.params:
            value = ctx.params.get(parameter.name or "")
            if isinstance(parameter.type, path_class) and value is not None:
                for item in value if isinstance(value, tuple) else [value]:
                    yield parameter.type, item


def is_standard_output(path: str | None) -> bool:
    if path is None or path == "-":
        return True
    with files.set_error_filename(path):
        return files.find_descriptor(path) == 1


def reject_input(output: str, sources: Iterable[str]) -> None:
    """Raise `DataError` if `output` is one of the files that `sources` name."""
    file_id = _get_file_id(output, sys.stdout)
    if file_id is None:
        return
    for source in sources:
        is_directory = source != "-" and os.path.isdir(source)
        for path in map(str, Path(source).rglob("*")) if is_directory else [source]:
            is_same_file = _get_file_id(path, sys.stdin) == file_id
            if is_same_file and (not is_directory or files.is_parquet(path)):
                raise DataError(
                    f"{_format_name(output)} is also an input; choose another name for the output"
                )


def _reject_duplicates(outputs: list[str]) -> None:
    outputs_by_id: dict[Hashable, str] = {}
    for output in outputs:
        file_id: Hashable = _get_file_id(output, sys.stdout)
        if file_id is None:
            if output == "-" or os.path.exists(output):  # a device or a pipe can be shared
                continue
            with files.set_error_filename(output):
                file_id = os.path.normcase(os.path.realpath(output))
        if file_id in outputs_by_id:
            raise DataError(
                f"{_format_name(outputs_by_id[file_id])} and {output} are the same file; "
                "choose a different name for each output"
            )
        outputs_by_id[file_id] = output


def _check_stdout_writable() -> None:
    try:
        descriptor = sys.stdout.fileno()
    except OSError:  # an in-memory stream
        return
    with files.set_error_filename(STANDARD_OUTPUT):
        os.write(descriptor, b"")


def _get_file_id(path: str, standard_stream: Any) -> tuple[int, int] | None:
    """Return the device and inode of a regular file. The path - means `standard_stream`."""
    try:
        status = os.stat(standard_stream.fileno() if path == "-" else path)
    except OSError, ValueError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _format_name(output: str) -> str:
    return STANDARD_OUTPUT if output == "-" else output
