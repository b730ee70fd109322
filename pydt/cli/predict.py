"""The command predict."""

import sys
from contextlib import nullcontext
from itertools import chain
from typing import Any

import click

from pydt.cli.options import add_options, add_output_option
from pydt.cli.output import write_message
from pydt.cli.paths import Command, InputPath, TableOutputPath, TablePath, is_standard_output
from pydt.options import PredictKeywords
lazy from pydt.api import load
lazy from pydt.cli.prediction_table import PredictionTable
lazy from pydt.cli.writers import open_table_writer
lazy from pydt.data.messages import format_count
lazy from pydt.operations.prediction import create_feature_source
lazy from pydt.util.progress import show_progress

_MAX_REASON_COUNT = 1000


@click.command(cls=Command)
@click.argument("model_path", metavar="MODEL", type=InputPath())
@click.argument("data", type=TablePath())
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@click.option("--leaf", is_flag=True, help="Add the id of the row's leaf, in each tree.")
@click.option(
    "--reasons",
    type=click.IntRange(1, _MAX_REASON_COUNT),
    metavar="N",
    help="Add the N features that push most toward the row's prediction.",
)
@click.option("--keep", metavar="COL", multiple=True, help="Copy a column of DATA. Repeatable.")
@add_output_option("Write a .csv, .parquet or .xlsx file instead.", TableOutputPath)
@add_options(PredictKeywords)
def predict(model_path: str, data: str, output: str | None, **options: Any) -> None:
    """Write each row's predicted class or number, as CSV on standard output.

    DATA is read in batches, so it may be larger than memory.
    """
    model, keep = load(model_path)._handle, options.pop("keep")
    result = PredictionTable(model, *map(options.pop, ("proba", "leaf", "reasons")))
    tables = create_feature_source(model, options).iter_batches(data, keep)
    with show_progress("reading"):
        first_table = next(tables)  # most errors are raised here, before anything is written
    is_terminal = is_standard_output(output) and sys.stdout.isatty()
    with (
        open_table_writer(output, [*result.list_names(), *first_table.passthrough]) as writer,
        nullcontext() if is_terminal else show_progress("predicting"),
    ):
        for table in chain([first_table], tables):
            for warning in table.warnings:
                write_message(warning)
            for columns in result.iter_batches(table):
                writer.write_batch(columns)
    if result.no_reason_count:
        write_message(
            f"found no reason for {format_count(result.no_reason_count, 'row')}: relative to the "
            "average training row, no feature pushes toward the prediction"
        )
