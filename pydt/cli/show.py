"""The command show."""

from typing import Any

import click

from pydt.cli.options import add_options, add_output_option
from pydt.cli.output import write_result
from pydt.cli.paths import Command, InputPath, TableOutputPath, TablePath
from pydt.errors import OptionError
from pydt.options import SegmentKeywords, is_specified
lazy from pydt.api import load
lazy from pydt.cli.segment_table import write_segments
lazy from pydt.engine.api.models import format_importances


@click.command(cls=Command)
@click.argument("model_path", metavar="MODEL", type=InputPath())
@click.option("--importances", is_flag=True, help="Print each feature's importance.")
@click.option("--segments", is_flag=True, help="Print each leaf's rows, share, rate and lift.")
@click.option(
    "--data",
    type=TablePath(),
    metavar="FILE",
    help="Count the segments on this table, and not on the training rows. Implies --segments.",
)
@click.option("--tree", type=int, metavar="N", help="Only the segments of tree N of an ensemble.")
@add_output_option("Write the segments to a .csv, .parquet or .xlsx file.", TableOutputPath)
@add_options(SegmentKeywords)
def show(
    model_path: str, importances: bool, segments: bool, data: str | None, **options: Any
) -> None:
    """Print a saved model, or its importances or segments."""
    model, output, parts = load(model_path), options.pop("output"), []
    if output is not None:
        if importances or not (segments or data):
            raise click.UsageError("--output needs --segments or --data, and not --importances")
        write_segments(output, model.segments(data, **options))
        return
    if importances:
        parts.append(format_importances(model._handle))
    if segments or data is not None:
        parts.append(str(model.segments(data, **options)))
    elif names := [name for name, value in options.items() if is_specified(value)]:
        raise OptionError(f"{names[0]} cannot be given without --segments")
    write_result("\n\n".join(parts) or str(model))
