"""The commands explain, check and diff."""

from pathlib import Path
from typing import Any

import click

from pydt.cli.options import add_options
from pydt.cli.output import write_result
from pydt.cli.paths import Command, InputPath, OutputPath, TablePath
from pydt.options import DEFAULT_REGION_COUNT, PredictKeywords, SourceKeywords
lazy from pydt import api
lazy from pydt.operations.prediction import create_feature_source

no_blanks_option = click.option(
    "--no-blanks", is_flag=True, help="Exclude missing values and unseen categories."
)


@click.command(cls=Command)
@click.argument("model_path", metavar="MODEL", type=InputPath())
@click.argument("data", type=TablePath())
@click.option(
    "--row",
    type=click.IntRange(min=1),
    metavar="N",
    help="The row of DATA, counting from 1 below the header. Required unless it has one row.",
)
@click.option(
    "--to",
    metavar="CLASS|RANGE",
    help="Also find the minimal change that gives this class, or a number such as '>=5' or 5..8.",
)
@click.option("--fixed", metavar="COL", multiple=True, help="Must not change. Repeatable.")
@click.option("--only-up", metavar="COL", multiple=True, help="May only increase. Repeatable.")
@click.option("--only-down", metavar="COL", multiple=True, help="May only decrease. Repeatable.")
@click.option(
    "--picture",
    type=OutputPath(".svg", ".html", ".dot"),
    metavar="FILE",
    help="Draw the row's path in an .svg or .html file.",
)
@add_options(PredictKeywords, exclude=["unseen"])
def explain(
    model_path: str, data: str, row: int | None, to: str | None, picture: str | None, **options: Any
) -> None:
    """Explain a row's prediction, and find what would change it."""
    constraints = {name: options.pop(name) for name in ("fixed", "only_up", "only_down")}
    if to is None and any(constraints.values()):
        raise click.UsageError("--fixed, --only-up and --only-down need --to")
    model = api.load(model_path)
    source = create_feature_source(model._handle, options)
    values, explanation = source.explain_example(data, row)
    sections = [str(explanation)]
    if to is not None:
        sections.append(str(model.counterfactual(values, to, **constraints)))
    if picture is not None:
        model.plot(values).save(picture)
    write_result("\n\n".join(sections))


@click.command(cls=Command)
@click.argument("model", type=InputPath())
@click.argument("policy", type=InputPath(), required=False)
@no_blanks_option
def check(model: str, policy: str | None, no_blanks: bool) -> None:
    """Prove that a model satisfies a policy, for all inputs.

    Exits with 1 unless every statement is proved. POLICY defaults to the one that MODEL was learned
    under. It is a file of statements such as:

    \b
        never(approve, [arrears = yes, income < 20000]).
        always(refuse, [age < 18]).
        ignores(marital_status).
        monotone(income, [refuse, review, approve]).
        monotone(debt_ratio, probability(refuse)).
        integer(age).

    For a regression model:

    \b
        monotone(area, increasing).
        within(0, 500000, [rooms < 3]).
    """
    result = api.load(model).check(None if policy is None else Path(policy), blanks=not no_blanks)
    write_result(str(result))
    if not result.holds:
        raise click.exceptions.Exit(1)


@click.command(cls=Command)
@click.argument("old", type=InputPath())
@click.argument("new", type=InputPath())
@click.option(
    "--data",
    type=TablePath(),
    metavar="DATA",
    help="Rank the regions by this table's rows, and score both models if it has the target.",
)
@click.option("--target", metavar="COL", help="DATA's target column. [default: the models']")
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=DEFAULT_REGION_COUNT,
    metavar="N",
    help=f"[default: {DEFAULT_REGION_COUNT} regions]",
)
@click.option("--all", "show_all", is_flag=True, help="Print every region.")
@no_blanks_option
@add_options(SourceKeywords)
def diff(old: str, new: str, top: int, show_all: bool, no_blanks: bool, **options: Any) -> None:
    """List the regions where two trees or rule lists disagree.

    Exits with 1 unless they are proved equivalent.
    """
    result = api.diff(api.load(old), api.load(new), blanks=not no_blanks, **options)
    write_result(result.report(None if show_all else top))
    if not result.equivalent:
        raise click.exceptions.Exit(1)
