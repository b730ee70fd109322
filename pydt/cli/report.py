"""The command report."""

from typing import Any

import click

from pydt.cli.options import add_options
from pydt.cli.output import write_message, write_result
from pydt.cli.paths import Command, InputPath, OutputPath, TablePath, is_standard_output
from pydt.cli.reason import no_blanks_option
from pydt.options import ReportKeywords
lazy from pydt.api import load


@click.command(cls=Command)
@click.argument("model", type=InputPath())
@click.option(
    "--data",
    type=TablePath(),
    required=True,
    metavar="DATA",
    help="The table to assess the model on. Its target column is optional.",
)
@click.option(
    "-o",
    "--output",
    type=OutputPath(".html", ".htm", allow_dash=True),
    required=True,
    metavar="FILE.html",
    help="The file to write, or - for standard output.",
)
@no_blanks_option
@add_options(ReportKeywords)
def report(model: str, data: str, output: str, no_blanks: bool, **options: Any) -> None:
    """Write an HTML report on a model, for a manager or a validator.

    It is one offline file, with the model, its metrics and plots on DATA, segments, importances,
    policy verdicts, and drift from training.
    """
    result = load(model).report(data, blanks=not no_blanks, **options)
    write_result(result.html, output)
    if is_standard_output(output):
        write_message(str(result))
    else:
        write_result(str(result))
        write_message(f"Wrote the report to {output}")
