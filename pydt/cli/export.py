"""The command export."""

from typing import Any

import click

from pydt.cli.options import add_output_option, make_parameter_type
from pydt.cli.output import write_result
from pydt.cli.paths import Command, InputPath
from pydt.options import ExportFormat
lazy from pydt.api import load


@click.command(cls=Command)
@click.argument("model", type=InputPath())
@click.option("--to", type=make_parameter_type(ExportFormat), required=True, help="The format.")
@click.option(
    "--name",
    help="The name of the predicate or function [default: classify], "
    "or of SQL's new column [default: prediction].",
)
@click.option("--table", help="The table that SQL reads. [default: data]")
@click.option(
    "--dialect",
    metavar="NAME",
    help="The database that SQL is for: sqlite, duckdb, postgresql, mysql, spark, bigquery, "
    "snowflake or sqlserver. [default: one query for the first three]",
)
@click.option("--proba", is_flag=True, help="Add a probability column for each class to SQL.")
@click.option("--leaf", is_flag=True, help="Add a column to SQL with the leaf id in each tree.")
@click.option("--unfold", is_flag=True, help="Draw all of a large tree or scorecard.")
@click.option("--tree", type=int, metavar="N", help="Draw only tree N, from 1, of an ensemble.")
@add_output_option()
def export(model: str, to: ExportFormat, output: str | None, **options: Any) -> None:
    """Write a saved model in another language, or as a diagram."""
    write_result(load(model).export(to, **options), output)
