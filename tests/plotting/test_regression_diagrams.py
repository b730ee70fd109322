"""The diagrams of regression trees, compared with the training table and the printed model."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import pydt
from pydt.plotting.palette import interpolate_color
from pydt.plotting.svg import render_svg

from support.paths import HOUSES
from support.pictures import list_node_texts, list_texts, run_graphviz


@pytest.fixture(scope="module")
def houses():
    return pd.read_csv(HOUSES)


def list_leaf_colors(svg):
    return [
        rect.get("stroke") for rect in ElementTree.fromstring(svg).findall(".//*[@class='leaf']")
    ]


def test_leaves_show_the_mean_spread_and_count_of_their_rows(regression_tree, houses):
    groups = houses.price.groupby(regression_tree.predict(houses))
    expected = [
        [f"{prices.mean():.0f}", f"sd {prices.std(ddof=0):.0f}", f"{len(prices)} rows"]
        for _, prices in groups
    ]
    picture = regression_tree.plot()
    drawn = [lines[-3:] for lines in list_node_texts(picture.svg) if lines[-1].endswith("rows")]
    assert sorted(drawn) == sorted(expected)
    assert set(list_texts(run_graphviz(picture.dot))) >= {*texts for texts in expected}


def test_color_scale_is_linear_and_excludes_an_outlier():
    table = {"x": [0] * 40 + [1] * 40 + [2] * 40 + [3], "y": [0, 1] * 20 + [2, 3] * 20}
    table["y"] += [8, 9] * 20 + [1e9]
    svg = pydt.learn(table, task="regression", prune=False, min_leaf=1).plot().svg
    assert list_leaf_colors(svg) == list(map(interpolate_color, (0, 0.25, 1, 1)))
    assert [float(text.removeprefix("≥ ")) for text in list_texts(svg)[2:4]] == [0.5, 8.5]
    assert list_texts(svg)[3].startswith("≥ ")


def test_folded_subtree_shows_its_mean(regression_tree, houses):
    diagram = regression_tree.plot()._diagram
    assert list_node_texts(render_svg(diagram, set(), ""))[0][1:] == [
        f"7 leaves, {len(houses)} rows",
        f"mean {houses.price.mean():.0f}, sd {houses.price.std(ddof=0):.0f}",
    ]
    assert diagram.root.value == pytest.approx(houses.price.mean())


def test_histogram_bars_have_the_colors_of_their_means():
    table = {"x": [0, 1, 2, 3] * 20, "y": [10.0, 20.0, 50.0, 60.0] * 20}
    model = pydt.learn(table, task="regression", max_leaves=2)
    histogram = model.plot(data=table)._diagram.root.histogram
    assert (histogram.bins, histogram.threshold_index) == (((20,),) * 4, 2)
    assert [*colors for colors in histogram.colors] == [
        *map(interpolate_color, (0, 1 / 8, 7 / 8, 1))
    ]


@pytest.mark.parametrize("render", [lambda p: p.svg, lambda p: run_graphviz(p.dot)])
def test_linear_leaves_show_the_printed_equations(linear_tree, render):
    printed = re.findall(r"^    ([-+] .*?)(?: +(\[.*\]))?$", str(linear_tree), re.MULTILINE)
    drawn = " ".join(list_texts(render(linear_tree.plot())))
    assert len(printed) > 2
    assert [text for texts in printed for text in texts if text not in drawn] == []


def test_row_highlights_one_leaf_and_states_the_prediction(regression_tree, linear_tree, houses):
    for row in houses.replace(np.nan, None).to_dict("records")[:4]:
        for model in (regression_tree, linear_tree):
            svg = model.plot(row).svg
            assert f"This row: {model.predict(row):.0f}, given" in svg
            highlighted = list_node_texts(svg, "highlighted")
            assert [lines[-1].endswith("rows") for lines in highlighted].count(True) == 1
        *_, leaf = list_node_texts(regression_tree.plot(row).svg, "highlighted")
        assert leaf[-3] == f"{regression_tree.predict(row):.0f}"


def test_markup_in_an_equation_is_escaped():
    name, x = "</text><b>\\N&", np.linspace(0, 1, 60)
    picture = pydt.learn({name: x, "y": 3 * x}, linear_leaves=True).plot()
    for svg in (picture.svg, run_graphviz(picture.dot)):
        assert f"* {name}" in " ".join(list_texts(svg))
    assert name not in picture.html
