"""The pictures of scorecards, forests and boosted models."""

import csv
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import pydt

from support.paths import HOUSES, LOANS, PENGUINS
from support.pictures import list_node_texts, list_texts, run_graphviz
from support.runners import invoke_cli


def read_rows(path, row_count):
    with path.open() as stream:
        return list(csv.DictReader(stream))[:row_count]


def list_bars(svg, series_index):
    """Return the number and the (x, width) of one series' bar in each row that has all its bars."""
    bars = []
    for row in ElementTree.fromstring(svg).findall(".//{*}g[@data-leaf]"):
        numbers, rects = row.findall("{*}text")[-3:-1], row.findall("{*}rect")[1:]
        if len(rects) == 2:
            rect = rects[series_index]
            bars.append([numbers[series_index].text, rect.get("x"), rect.get("width")])
    return np.array(bars, float).T


def test_scorecard_has_the_printed_tables_in_order(scorecard):
    svg, printed = scorecard.plot().svg, str(scorecard)
    expected = re.findall(r"^  .*?  ([-+][\d.]+) +(\d+) +(\S+%)$", printed, re.MULTILINE)
    assert len(expected) == scorecard.size
    assert [tuple(lines[-3:]) for lines in list_node_texts(svg, "row")[1:]] == expected
    panels = list_node_texts(svg, "panel")[1:]
    assert [lines[1] for lines in panels] == re.findall(r"^(\w+)$", printed, re.MULTILINE)
    assert all(sum("missing" in line for line in lines) == 1 for lines in panels)


@pytest.mark.parametrize("series_index", [0, 1], ids=["points", "rows"])
def test_scorecard_bars_share_a_scale_and_a_zero(scorecard, series_index):
    values, x, widths = list_bars(scorecard.plot().svg, series_index)
    assert len(values) > scorecard.tree_count
    assert widths == pytest.approx(abs(values) * widths.max() / abs(values).max(), abs=0.8)
    assert np.ptp(np.where(values < 0, x + widths, x)) < 0.2


def test_highlighted_points_sum_to_the_log_odds(scorecard):
    for row in read_rows(LOANS, 5):
        svg = scorecard.plot(row).svg
        points = [float(lines[-3]) for lines in list_node_texts(svg, "highlighted")]
        base = float(list_node_texts(svg, "row")[0][-1])
        [label] = re.findall(r"log odds of (\w+)", svg)
        probability = scorecard.predict_proba(row)[scorecard.classes.index(label)]
        expected = math.log(probability / (1 - probability))
        assert base + sum(points) == pytest.approx(expected, abs=0.005)


def test_large_scorecard_is_folded_and_says_what_it_omits(wide_scorecard):
    folded, unfolded = (wide_scorecard.plot(unfold=unfold).svg for unfold in (False, True))
    assert [len(list_node_texts(svg, "panel")) for svg in (folded, unfolded)] == [21, 23]
    assert list_node_texts(folded, "panel")[1][1].startswith("<b>21 & long name")
    first_bin = list_node_texts(folded, "row")[1]
    expected = [*(22 * index / 64 for index in range(2, 8)), 8]
    assert list(map(float, first_bin[-7:])) == pytest.approx(expected, abs=0.001)
    assert list_node_texts(folded, "row")[2][-8] == "or missing"  # after a truncated list
    for note in ("20 most important of 22 features", "6 of 8 classes"):
        assert note in folded and note not in unfolded


def test_summary_has_the_size_the_score_and_the_importances(forest):
    svg = DisplayFormatter().format(forest)[0]["image/svg+xml"]
    assert f"a forest of 5 trees with {forest.size} leaves" in list_texts(svg)[1]
    assert f"accuracy {forest.oob_score:.1%}" in list_texts(svg)[2]
    ranked = sorted(forest.importances.items(), key=lambda pair: -pair[1])
    assert list_node_texts(svg, "row") == [
        [name, f"{share:.1%}"] for name, share in ranked if share
    ]


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
def test_leaves_of_each_tree_combine_to_the_prediction(algorithm):
    model = pydt.learn(HOUSES, target="price", algorithm=algorithm, trees=3, max_depth=3)
    rows, values = read_rows(HOUSES, 3), []
    for row in rows:
        paths = [list_node_texts(model.plot(row, tree=n).svg, "highlighted") for n in (1, 2, 3)]
        values.append([float(path[-1][-2]) for path in paths])
    expected = np.array([model.predict(row) for row in rows])
    if algorithm == "forest":
        assert np.mean(values, axis=1) == pytest.approx(expected, abs=1)
    else:  # the diagrams omit the intercept
        assert np.diff(np.sum(values, axis=1)) == pytest.approx(np.diff(expected), abs=3)


def test_cli_draws_one_tree_in_each_format(forest, tmp_path):
    forest.save(path := tmp_path / "forest.pl")
    for extension in ("svg", "html", "dot"):
        result = invoke_cli("export", path, "--to", extension, "--tree", "5")
        assert result.stdout == getattr(forest.plot(tree=5), extension)
    assert any(text.startswith("Tree 5 (") for text in list_texts(run_graphviz(result.stdout)))


def test_unsupported_requests_say_what_is_supported(forest, scorecard, tennis, tmp_path):
    for model in (forest, scorecard):
        with pytest.raises(pydt.ModelError, match="use svg or html"):
            model.plot().save(tmp_path / "model.dot")
    assert list(tmp_path.iterdir()) == []
    for number in (0, 6):
        with pytest.raises(pydt.OptionError, match=f"from 1 to .* 5, not {number}"):
            forest.plot(tree=number)
    with pytest.raises(pydt.OptionError, match="tree must be an integer"):
        forest.plot(tree=True)
    with pytest.raises(pydt.OptionError, match="tree cannot be given for the format sql"):
        forest.export("sql", tree=1)
    with pytest.raises(pydt.ModelError, match="tree needs a forest or a boosted model"):
        tennis.plot(tree=1)
    with pytest.raises(pydt.ModelError, match="histograms needs a tree"):
        forest.plot(data=PENGUINS)
