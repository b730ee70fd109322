"""The commands facts and repl."""

import os
import shutil
import signal
from pathlib import Path
from typing import Any
lazy import subprocess
lazy import tempfile

import click

from pydt.cli.options import add_options, add_output_option
from pydt.cli.output import read_problem_and_report, write_result
from pydt.cli.paths import Command, TablePath
from pydt.errors import NO_PROLOG_MESSAGE, EngineError
from pydt.options import ColumnKeywords, Options, SourceKeywords
from pydt.util.cleanup import register_cleanup
lazy from pydt.engine.api.training import format_dataset
lazy from pydt.runtime.locales import get_utf8_environment
lazy from pydt.runtime.startup import PROLOG_DIRECTORY, has_usable_working_directory

_GREETING = """\
The table is the data set `data`. Try:

    dt_learn(data, Model), dt_print(Model).
    dt_learn(data, Model, [min_leaf(5)]), dt_tree(Model, Tree).
    dt_learn(data, Model), data:example(1, _, Row), dt_predict(Model, Row, Class).
    halt.
"""


@click.command(cls=Command)
@click.argument("data", type=TablePath())
@click.option("--name", default="data", help="The name of the data set's module. [default: data]")
@add_output_option()
@add_options(ColumnKeywords)
@add_options(SourceKeywords)
def facts(data: str, name: str, output: str | None, **options: Any) -> None:
    """Write a table as a Prolog data set."""
    write_result(_format_facts(data, name, options), output)


@click.command(cls=Command)
@click.argument("data", required=False, type=TablePath())
@add_options(ColumnKeywords)
@add_options(SourceKeywords)
def repl(data: str | None, **options: Any) -> None:
    """Open SWI-Prolog with pydt, and a table, loaded."""
    swipl = shutil.which("swipl")
    if not swipl:
        raise EngineError(NO_PROLOG_MESSAGE)
    if not has_usable_working_directory():
        raise EngineError(
            "SWI-Prolog cannot start in a working directory that is deleted or whose name is not "
            "UTF-8; change to another directory"
        )
    command = [swipl, "--quiet", str(PROLOG_DIRECTORY / "pydt.pl")]
    directory = tempfile.TemporaryDirectory()
    with register_cleanup(directory.cleanup), directory:
        if data:
            source = Path(directory.name, "data.pl")
            source.write_text(_format_facts(data, "data", options), encoding="utf-8")
            command.append(str(source))
            write_result(_GREETING + "\n")
        prolog = subprocess.Popen(command, env=os.environ | get_utf8_environment())
        with register_cleanup(prolog.terminate), prolog:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for Prolog
        raise SystemExit(prolog.returncode)


def _format_facts(data: str, module_name: str, options: Options) -> str:
    problem = read_problem_and_report(data, options, flat_operation="conversion to facts")
    return format_dataset(problem.encoded_table, module_name)
