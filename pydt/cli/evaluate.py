"""The command evaluate."""

from typing import Any

import click
lazy import numpy as np

from pydt.cli.options import add_options, add_output_option
from pydt.cli.output import open_output, write_message, write_result
from pydt.cli.paths import (
    Command,
    InputPath,
    OutputPath,
    TableOutputPath,
    TablePath,
    is_standard_output,
)
from pydt.options import LearnKeywords
lazy from pydt import api
lazy from pydt.cli.writers import open_table_writer
lazy from pydt.cli.writers.columns import (
    MAX_BATCH_CELL_COUNT,
    CodedColumn,
    NumberColumn,
    OutputColumn,
    ProbabilityColumns,
    list_probability_names,
)
lazy from pydt.operations.evaluation import cross_validate
lazy from pydt.operations.training import read_problem
lazy from pydt.plotting.figure import require_matplotlib
lazy from pydt.results.evaluation import Evaluation

_CHART_NAMES = {
    "classification": "ROC, calibration and lift",
    "regression": "predictions and residuals",
}


@click.command(cls=Command)
@click.argument("data", type=TablePath())
@click.option("--folds", type=int, help="Number of cross-validation folds. [default: 10]")
@click.option("--seed", type=int, help="Random seed of the folds and of an ensemble. [default: 1]")
@click.option(
    "--time", metavar="COL", help="Train each fold only on rows that are earlier. Not a feature."
)
@click.option("--by", metavar="COL", help="Add the metrics for each value of this column.")
@click.option(
    "--model", type=InputPath(), metavar="MODEL", help="Score this saved model on DATA instead."
)
@click.option(
    "--predictions",
    type=TableOutputPath(),
    metavar="FILE",
    help="Write each row's held-out prediction, and any probabilities: CSV, .parquet or .xlsx.",
)
@click.option(
    "--plot",
    type=OutputPath(".svg"),
    metavar="FILE.svg",
    help="Plot ROC, calibration and lift; for regression, predictions and residuals.",
)
@click.option("--json", "as_json", is_flag=True, help="Write the scores as JSON.")
@add_output_option()
@add_options(LearnKeywords, exclude={"seed"})
def evaluate(
    data: str,
    predictions: str | None,
    plot: str | None,
    as_json: bool,
    output: str | None,
    **options: Any,
) -> None:
    """Estimate accuracy and AUC, or RMSE and R2, by cross-validation.

    Each fold of DATA is predicted by a model that is learned, with these options, from the others.
    """
    if plot is not None:
        require_matplotlib()
    evaluation = _run_evaluation(data, options)
    report = evaluation.to_json() if as_json else evaluation._reports["cli"]
    is_csv_on_stdout = predictions is not None and is_standard_output(predictions)
    if is_csv_on_stdout and is_standard_output(output):
        write_message(report)
    else:
        write_result(report, output)
    if predictions is not None:
        _write_predictions(evaluation, predictions)
        if not is_csv_on_stdout:
            write_message(f"Wrote the predictions to {predictions}")
    if plot is not None:
        with open_output(plot) as stream:
            stream.write(evaluation.plot().svg)
        write_message(f"Plotted {_CHART_NAMES[evaluation.task]} in {plot}")


def _run_evaluation(data: str, options: dict[str, Any]) -> Evaluation:
    if options["model"] is not None:
        return api.evaluate(data, **options)
    folds = options.pop("folds")
    auxiliary = {role: options.pop(role) for role in ("time", "by")}
    problem = read_problem(data, None, options, auxiliary=auxiliary)
    write_message(problem.format_summary())
    evaluation = cross_validate(problem, folds)
    write_message("")
    return evaluation


def _write_predictions(evaluation: Evaluation, path: str) -> None:
    """Write a row for each row of the input. One that was not scored has nulls."""
    outputs, labels = evaluation._outputs, (*evaluation.classes, None)
    row_count = len(outputs.indices)
    columns: dict[str, OutputColumn] = {"row": NumberColumn(np.arange(1, row_count + 1))}
    if evaluation.method == "cross_validation":
        fold_numbers = (None, *range(1, evaluation.folds.max() + 1))
        columns["fold"] = CodedColumn(fold_numbers, evaluation.folds)
    codes = {label: code for code, label in enumerate(labels)}
    for name, values in (("actual", evaluation.actual), ("prediction", evaluation.predictions)):
        if evaluation.task == "regression":
            columns[name] = NumberColumn(values)
        else:
            columns[name] = CodedColumn(labels, np.array([codes[v] for v in values.tolist()]))
    probability_names = list_probability_names(evaluation.classes)
    table = list(columns.values())
    if probability_names:
        table.append(ProbabilityColumns(outputs.distributions, outputs.indices))
    batch_size = max(1, MAX_BATCH_CELL_COUNT // len(labels))
    with open_table_writer(path, [*columns, *probability_names]) as writer:
        for start in range(0, row_count, batch_size):
            writer.write_batch([column.take(slice(start, start + batch_size)) for column in table])
