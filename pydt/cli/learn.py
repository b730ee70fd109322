"""The commands that learn one model: learn and trace."""

from typing import Any

import click

from pydt.cli.options import add_options, add_output_option, make_parameter_type
from pydt.cli.output import read_problem_and_report, write_message, write_result
from pydt.cli.paths import Command, OutputPath, TablePath, is_standard_output
from pydt.options import LearnKeywords, TraceFormat
lazy from pydt import api
lazy from pydt.engine.api.models import fetch_advice
lazy from pydt.model import Model

_NON_TRACE_OPTIONS = frozenset(
    {"auto", "background", "group", "literals", "metric", "related", "rules", "wide_gaps"}
    | {"learning_rate", "linear_leaves", "policy", "seed", "trees"}
)


@click.command(cls=Command)
@click.argument("data", type=TablePath())
@add_output_option("Save the model. With -, write it to standard output.")
@click.option(
    "--plot-tuning", type=OutputPath(".svg"), metavar="FILE.svg", help="Plot the scores of --auto."
)
@add_options(LearnKeywords)
def learn(data: str, output: str | None, plot_tuning: str | None, **options: Any) -> None:
    """Learn a tree or an ensemble from a table, and print it.

    A target of classes gives a classifier, and a quantity a regression model: see --task.

    DATA is a CSV, TSV, ARFF, Parquet, xlsx or JSON Lines file, or - for standard input; or
    NAME.b, a problem in Aleph's files.
    """
    if plot_tuning is not None and not options["auto"]:
        raise click.UsageError("--plot-tuning requires --auto")
    handle = read_problem_and_report(data, options).learn_model()
    model, is_model_on_stdout = Model(handle), output is not None and is_standard_output(output)
    if output is not None:
        write_result(handle.saved_text, output)
        if not is_model_on_stdout:
            write_message(f"Saved the model as {output}")
    tuning = model.tuning if options["auto"] else None
    if tuning and plot_tuning:
        tuning.plot().save(plot_tuning)
        write_message(f"Plotted size against score in {plot_tuning}")
    write_message("")
    write_model = write_message if is_model_on_stdout else write_result
    write_model(f"{tuning}\n\n{model}" if tuning else str(model))
    for note in fetch_advice(handle, "cli"):  # last, or a large tree would scroll it out of view
        write_message(f"\nNote: {note}")


@click.command(cls=Command)
@click.argument("data", type=TablePath())
@click.option("--depth", type=int, help="Maximum depth to show. [default: up to 100 nodes]")
@click.option("--to", type=make_parameter_type(TraceFormat), default="text", help="[default: text]")
@add_output_option()
@add_options(LearnKeywords, exclude=_NON_TRACE_OPTIONS)
def trace(
    data: str, depth: int | None, to: TraceFormat, output: str | None, **options: Any
) -> None:
    """Learn a tree, and show the statistics of every decision.

    --max-leaves requires --algorithm cart.
    """
    problem = read_problem_and_report(data, options, flat_operation="trace")
    text = api.Trace(problem.encoded_table, problem.options, depth).export(to)
    write_message("")
    write_result(text, output)
