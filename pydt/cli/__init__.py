"""The command line: a thin layer over the Python interface."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from pydt.cli.evaluate import evaluate
from pydt.cli.export import export
from pydt.cli.learn import learn, trace
from pydt.cli.options import rewrite_options_as_flags
from pydt.cli.output import write_message
from pydt.cli.predict import predict
from pydt.cli.prolog import facts, repl
from pydt.cli.reason import check, diff, explain
from pydt.cli.report import report
from pydt.cli.show import show
from pydt.errors import DataWarning, OptionError, PydtError


class _CommandError(click.ClickException):
    exit_code = 2


class _CommandGroup(click.Group):
    """Turns pydt's errors into one message and exit 2, and its warnings into messages."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _translate_errors():  # --help and --version write their output here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(action="always", category=DataWarning), _translate_errors():
            warnings.showwarning = lambda message, *_, **__: write_message(str(message))
            return super().invoke(ctx)


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Left to click, these would exit with 1, which `check` and `diff` use for a failed proof."""
    try:
        yield
    except OptionError as error:
        raise _CommandError(rewrite_options_as_flags(str(error), main)) from error
    except PydtError as error:
        raise _CommandError(str(error)) from error
    except KeyboardInterrupt:
        raise click.exceptions.Exit(130) from None  # 128 + SIGINT
    except BrokenPipeError:
        raise click.exceptions.Exit(141) from None  # 128 + SIGPIPE
    except OSError as error:
        prefix = f"{error.filename}: " if error.filename else ""
        raise _CommandError(f"{prefix}{error.strerror or error}") from error
    except MemoryError as error:
        raise _CommandError("out of memory; try fewer rows or columns") from error


@click.group(cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pydt")
def main() -> None:
    """Decision trees that you can read, run and prove things about."""


for command in (
    *(learn, show, trace, evaluate, report, predict, export),
    *(explain, check, diff, facts, repl),
):
    main.add_command(command)
