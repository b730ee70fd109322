"""Rendering the contents of a report with the templates."""

from datetime import date
from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pydt.data.messages import format_count
from pydt.plotting.figure import PlotSet, render_separate_plots
from pydt.plotting.markup import read_asset, to_markup
from pydt.reporting import tables
from pydt.reporting.contents import Contents
from pydt.reporting.findings import assess_topics, iter_caveats
from pydt.reporting.pictures import draw_model_picture
from pydt.reporting.report import Report
from pydt.results.evaluation import Evaluation


def create_report(contents: Contents) -> Report:
    evaluation, segments = contents.evaluation, contents.segments
    findings, plot_set = assess_topics(contents), _create_any_plots(evaluation)
    template = _create_environment().get_template("report.html")
    html = template.render(
        contents=contents,
        paragraphs=evaluation._paragraphs if evaluation else {},
        findings=findings,
        caveats=list(iter_caveats(contents)),
        picture=draw_model_picture(contents),
        plot_set=plot_set,
        plots=render_separate_plots(plot_set) if plot_set else [],
        segments=segments and tables.shorten_segment_table(segments),
        rates=tables.shorten_rate_table(contents.drift),
        importance_bars=tables.list_importance_bars(contents.importances),
        drift_bars=tables.list_drift_bars(contents.drift, contents.is_ensemble),
        diagram_style=read_asset("diagram.css"),
        date=date.today(),
        version=version("pydt"),
    )
    summary = "\n".join(f"{topic.title()}: {f.label}. {f.text}" for topic, f in findings.items())
    return Report(contents.title, html, evaluation, contents.check, contents.drift, summary)


def _create_any_plots(evaluation: Evaluation | None) -> PlotSet | None:
    if evaluation is None or (evaluation.task == "classification" and not evaluation.curves):
        return None
    return evaluation._create_plots(aggregates_only=True)


@cache
def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_escape_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["format_count"] = format_count
    return environment


def _escape_text(value: object) -> object:
    """Escape plain text as the pictures do, which also keeps right-to-left names in order."""
    return Markup(to_markup(t"{value}")) if type(value) is str else value
