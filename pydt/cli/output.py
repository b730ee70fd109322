"""Results go to standard output or a file, and messages to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from pydt.cli.paths import STANDARD_OUTPUT, is_standard_output, reject_input
from pydt.options import Options
from pydt.util.files import open_atomically, set_error_filename
lazy from pydt.engine.api.models import list_loaded_files
lazy from pydt.operations.problem import Problem
lazy from pydt.operations.training import read_problem


def write_message(text: str) -> None:
    with suppress(OSError):  # an unwritable standard error must not prevent the result
        click.echo(text, err=True)


def write_result(text: str, output: str | None = None) -> None:
    """Write a result, with one trailing newline, to standard output or a file."""
    with open_output(output) as stream:  # click.echo would strip what looks like colour codes
        stream.write(text if text.endswith("\n") else text + "\n")


@contextmanager
def open_output(output: str | None) -> Iterator[TextIO]:
    # The files that a background program consults are known only after Prolog has loaded it.
    reject_input(output or "-", list_loaded_files())
    if output is None or is_standard_output(output):
        with set_error_filename(STANDARD_OUTPUT):
            yield sys.stdout
            sys.stdout.flush()
    else:
        with open_atomically(output) as stream:
            yield stream


def read_problem_and_report(
    data: str, options: Options, *, flat_operation: str | None = None
) -> Problem:
    """As `read_problem`, and write a summary of the data that includes its warnings."""
    problem = read_problem(data, None, options, flat_operation=flat_operation)
    write_message(problem.format_summary())
    return problem
