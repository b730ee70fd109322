"""The charts of an evaluation and of tuning. The drawn coordinates are read back from the SVG."""

import re
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn.metrics import roc_auc_score

import pydt
from pydt.plotting.figure import draw_figure
from pydt.plotting.palette import get_color
from pydt.plotting.regression_chart import create_regression_plots
from pydt.plotting.tuning import draw_tuning_chart

from support.generators import make_mixed_table
from support.paths import HOUSES, PENGUINS, TENNIS
from support.pictures import list_texts
from support.runners import get_stdout, invoke_cli, run_python

BASELINE_STYLE = "stroke-dasharray"


@pytest.fixture(scope="module")
def table():
    table = make_mixed_table(0, row_count=400)
    return table.assign(kind=np.where(table.kind == "top", "bad", "good"))


@pytest.fixture(scope="module")
def evaluation(table):
    return pydt.evaluate(table, algorithm="cart", max_leaves=8, folds=3)


def read_lines(svg, axes_number, style):
    """Return the x and y arrays of each line in one of the axes whose CSS contains `style`."""
    axes = ElementTree.fromstring(svg).find(f".//*[@id='axes_{axes_number}']")
    paths = [path for path in axes.findall("./*/{*}path") if style in path.get("style", "")]
    return [
        np.array(re.findall(r"[\d.]+", path.get("d")), float).reshape(-1, 2).T for path in paths
    ]


def test_area_under_the_drawn_roc_curve_is_the_auc(table, evaluation):
    svg = evaluation.plot().svg
    [((left, right), (bottom, top))] = read_lines(svg, 1, BASELINE_STYLE)
    [(x, y)] = read_lines(svg, 1, get_color(0))
    area = np.trapezoid((y - bottom) / (top - bottom), (x - left) / (right - left))
    expected = roc_auc_score(table.kind == "bad", evaluation.probabilities[:, 0])
    assert area == pytest.approx(expected, abs=1e-3)
    assert re.fullmatch(rf"bad \(.*% of rows\): AUC {expected:.3f}", list_texts(svg)[2])


def test_calibration_points_are_the_predicted_and_actual_rates(evaluation):
    svg = evaluation.plot().svg
    [((left, _), (bottom, _))] = read_lines(svg, 2, BASELINE_STYLE)
    [(x, y)] = read_lines(svg, 2, f"stroke: {get_color(0)}")
    deciles = evaluation.curves[0].deciles
    for drawn, name in ((x - left, "predicted_rate"), (bottom - y, "actual_rate")):
        expected = np.array([getattr(decile, name) for decile in deciles])
        assert drawn / drawn.max() == pytest.approx(expected / expected.max(), abs=1e-4)


def test_lift_curve_gives_the_rate_of_the_top_rows(table, evaluation):
    svg = evaluation.plot().svg
    [((left, right), (unit_y, _))] = read_lines(svg, 3, BASELINE_STYLE)
    [(x, y)] = read_lines(svg, 3, get_color(0))
    scores, is_positive = evaluation.probabilities[:, 0], table.kind == "bad"
    selections = [scores >= threshold for threshold in np.quantile(scores, [0.8, 0.6, 0.3])]
    expected = np.array([is_positive[rows].mean() / is_positive.mean() - 1 for rows in selections])
    drawn = unit_y - np.interp([rows.mean() for rows in selections], (x - left) / (right - left), y)
    assert drawn / drawn[0] == pytest.approx(expected / expected[0], abs=0.01)


def test_many_classes_are_drawn_versus_the_rest_up_to_a_limit():
    labels = [f"c{index}" for index in range(9) for _ in range(6 + index)]
    texts = list_texts(pydt.evaluate({"x": labels, "y": labels}, folds=2).plot().svg)
    assert texts[1].endswith("each class versus the rest, for the 7 most frequent of 9 classes")
    assert [text[:2] for text in texts if "AUC" in text] == [f"c{i}" for i in range(8, 1, -1)]


@pytest.mark.filterwarnings("error")
def test_names_and_labels_are_not_parsed_as_markup_or_mathtext():
    labels = [r"$\frac{$", "</text><script>", "_hidden", "東京 \N{PENGUIN}"]
    table = {"x": list("abcd") * 6, "$a$ & <b>": labels * 6}
    svg = pydt.evaluate(table, folds=2).plot().svg
    title, _, *texts = list_texts(svg)
    assert title == "$a$ & <b>"
    assert {text.split(" (")[0] for text in texts if "AUC" in text} == set(labels)


def read_points(svg, axes_number):
    """Return the x and y arrays of the scatter plot in one of the axes."""
    axes = ElementTree.fromstring(svg).find(f".//*[@id='axes_{axes_number}']")
    points = [use for use in axes.findall(".//{*}use") if get_color(0) in use.get("style", "")]
    return np.array([[float(use.get(name)) for name in "xy"] for use in points]).T


def test_regression_chart_has_a_point_for_each_prediction_and_residual():
    evaluation = pydt.evaluate(HOUSES, target="price", max_leaves=5, folds=2)
    svg, actual, predicted = evaluation.plot().svg, evaluation.actual, evaluation.predictions
    for axes_number, expected_y in ((1, actual), (2, actual - predicted)):
        x, y = read_points(svg, axes_number)
        assert np.corrcoef(x, predicted)[0, 1] == pytest.approx(1)
        assert np.corrcoef(-y, expected_y)[0, 1] == pytest.approx(1)
    assert f"{evaluation.r2:.3f}" in list_texts(svg)[1]


@pytest.mark.filterwarnings("error")
def test_large_regression_chart_is_a_density_without_outliers():
    predicted = np.random.default_rng(0).normal(size=50_000) * 1e-12
    actual = np.append(predicted[::-1][1:], 1e90)
    plots = create_regression_plots("y", "RMSE 1", actual, predicted, None, aggregates_only=False)
    svg = draw_figure(plots).svg
    assert len(svg) < 500_000
    assert "1 outlier is scored but not drawn" in " ".join(list_texts(svg))


@pytest.mark.parametrize("scale", [1e-12, 1, 3e6, 1e40])
def test_tuning_chart_labels_errors_of_any_magnitude(scale):
    scores = {1: 2 * scale, 2: 1.5 * scale, 4: 1.25 * scale}
    candidates = [SimpleNamespace(size=k, score=score, options={}) for k, score in scores.items()]
    root = ElementTree.fromstring(svg := draw_tuning_chart(candidates, candidates[1], "rmse").svg)
    assert list_texts(svg)[0] == "Size against RMSE (lower is better)"
    ticks = root.findall("./{*}g[2]/{*}text")[:2]
    values = [float(tick.text.replace(",", "")) / scale for tick in ticks]
    to_y = np.polynomial.Polynomial.fit(values, [float(tick.get("y")) - 4 for tick in ticks], 1)
    ring = root.find(".//{*}circle[@class='axis']")
    assert float(ring.get("cy")) == pytest.approx(to_y(1.5), abs=1)


def test_chart_neither_reads_nor_changes_matplotlib_settings(evaluation):
    expected = evaluation.plot().svg
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        settings = dict(matplotlib.rcParams.copy())
        assert evaluation.plot().svg == expected
        assert dict(matplotlib.rcParams.copy()) == settings


def test_only_an_evaluation_chart_imports_matplotlib_and_never_pyplot():
    script = f"""
import sys, pydt
model, evaluation = pydt.learn({str(TENNIS)!r}, auto=True), pydt.evaluate({str(TENNIS)!r})
model.plot().html, model.tuning.plot(), evaluation._repr_html_()
print("matplotlib" in sys.modules)
evaluation.plot()
print("matplotlib" in sys.modules, "matplotlib.pyplot" in sys.modules)
"""
    output = get_stdout(run_python(script))
    assert output.split() == ["False", "True", "False"]


def test_missing_matplotlib_is_reported_before_learning(evaluation, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(pydt.OptionError, match="requires matplotlib"):
        evaluation.plot()
    result = invoke_cli("evaluate", TENNIS, "--plot", tmp_path / "chart.svg")
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert "requires matplotlib" in result.stderr and "14 rows" not in result.stderr


def test_cli_and_notebook_give_the_same_chart(tmp_path):
    chart = pydt.evaluate(PENGUINS, target="species").plot()
    invoke_cli("evaluate", PENGUINS, "--target", "species", "--plot", path := tmp_path / "a.svg")
    assert path.read_text(encoding="utf-8") == chart.svg
    assert DisplayFormatter().format(chart)[0]["image/svg+xml"] == chart.svg
    with pytest.raises(pydt.OptionError, match=r"must end in \.svg"):
        chart.save(tmp_path / "chart.png")


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ({}, "accuracy (higher is better)"),
        ({"metric": "auc"}, "AUC (higher is better)"),
        ({"metric": "log_loss"}, "log loss (lower is better)"),
        ({"cost": {"bad": 5}}, "cost per row (lower is better)"),
    ],
    ids=["accuracy", "auc", "log_loss", "cost"],
)
def test_tuning_chart_names_its_metric_and_rings_the_chosen_score(table, options, title):
    tuning = pydt.learn(table[:120], auto=True, **options).tuning
    root = ElementTree.fromstring(svg := tuning.plot().svg)
    assert list_texts(svg)[0] == f"Size against {title}"
    assert {"C4.5", "CART"} <= {text.split(",")[0] for text in list_texts(svg)}
    ticks = root.findall("./{*}g[2]/{*}text")[:2]
    scores = [float(tick.text.rstrip("%")) / (100 if "%" in tick.text else 1) for tick in ticks]
    to_y = np.polynomial.Polynomial.fit(scores, [float(tick.get("y")) - 4 for tick in ticks], 1)
    ring = root.find(".//{*}circle[@class='axis']")
    assert float(ring.get("cy")) == pytest.approx(to_y(tuning.chosen.score), abs=1)
