"""The content of the SVG and DOT output. test_geometry.py checks its rendered geometry."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import pydt
from pydt.plotting.folding import select_unfolded_splits
from pydt.plotting.svg import render_svg

from support.paths import CASES, PENGUINS, ROOT, TENNIS
from support.pictures import list_leaf_ids, list_node_texts, list_texts, run_graphviz
from support.runners import invoke_cli

MANUAL_SVG = ROOT / "docs" / "penguins.svg"


def read_penguin_rows():
    """Return the rows of the CSV file as dicts of text, without their missing values."""
    with PENGUINS.open() as stream:
        rows = list(csv.DictReader(stream))
    return [{name: text for name, text in row.items() if text not in ("", "NA")} for row in rows]


def list_branches(tree):
    """Return (edge label, predicate on a cell's text, subtree) for each branch of a public tree."""
    if isinstance(tree, pydt.Threshold):
        return [
            (f"≤ {tree.threshold}", lambda text: float(text) <= tree.threshold, tree.at_most),
            (f"> {tree.threshold}", lambda text: float(text) > tree.threshold, tree.above),
        ]
    return [(value, value.__eq__, subtree) for value, subtree in tree.branches.items()]


def format_weight(weight):
    return f"{weight:.1f}".removesuffix(".0")


def compute_node_texts(tree, weighted_rows, edge_lines=()):
    """Yield the text of each node but its probability, routing (row, weight) pairs as C4.5 does."""
    if isinstance(tree, pydt.Leaf):
        correct = sum(weight for row, weight in weighted_rows if row["species"] == tree.label)
        total = sum(weight for _, weight in weighted_rows)
        yield [*edge_lines, tree.label, f"{format_weight(correct)} of {format_weight(total)} right"]
        return
    yield [*edge_lines, name := tree.attribute]
    known = [(row, weight) for row, weight in weighted_rows if name in row]
    for label, predicate, subtree in list_branches(tree):
        matching = [(row, weight) for row, weight in known if predicate(row[name])]
        fraction = sum(weight for _, weight in matching) / sum(weight for _, weight in known)
        missing = [(row, weight * fraction) for row, weight in weighted_rows if name not in row]
        yield from compute_node_texts(subtree, matching + missing, [label])


def test_manual_svg_is_not_stale(penguins):
    """To regenerate it: pydt export MODEL --to svg -o docs/penguins.svg"""
    assert MANUAL_SVG.read_text(encoding="utf-8") == penguins.plot().svg


def test_penguin_svg_shows_the_models_tree_and_row_counts(penguins):
    """Checks the content of the manual's SVG against `Model.tree` and the CSV file alone."""
    expected = list(compute_node_texts(penguins.tree, [(row, 1) for row in read_penguin_rows()]))
    assert len(expected) == 15
    assert [lines[:3] for lines in list_node_texts(penguins.plot().svg)] == expected


def test_tennis_diagram_matches_the_textbook_tree(tennis):
    expected = [
        ["outlook"],
        ["overcast", "yes", "4 of 4 right"],
        ["rain", "wind"],
        ["strong", "no", "2 of 2 right"],
        ["weak", "yes", "3 of 3 right"],
        ["sunny", "humidity"],
        ["high", "no", "3 of 3 right"],
        ["normal", "yes", "2 of 2 right"],
    ]
    assert [lines[:3] for lines in list_node_texts(tennis.plot().svg)] == expected
    assert set(list_texts(run_graphviz(tennis.plot().dot))) >= {
        text for node in expected for text in node
    }
    assert list_texts(tennis.plot().svg)[:2] == [
        "Decision tree predicting play",
        "5 leaves, right on 100% of 14 training rows",
    ]
    assert list_texts(tennis.plot(caption="79% held out").svg)[1] == "79% held out"


def test_weak_leaves_are_marked_unless_the_model_has_costs(penguins, branch_model):
    assert penguins.plot().svg.count('class="leaf weak"') == 2  # 1.2 of 2.2, and 1.4 of 1.4
    assert 'class="leaf weak"' not in branch_model.plot().svg  # it has a leaf of 10 of 30


def test_leaf_shows_the_probability_that_predict_gives(random_model):
    model, rows = random_model
    complete_rows = [row for row in rows if None not in row.values()][:6]
    assert complete_rows
    for row in complete_rows:
        *_, percent = list_node_texts(model.plot(row).svg, "highlighted")[-1]
        expected = model.predict_proba(row)[model.classes.index(model.predict(row))]
        assert float(percent.strip("<>%")) == pytest.approx(100 * expected, abs=0.1)


def test_textbook_tree_shows_no_probability():
    svg = pydt.learn(TENNIS, algorithm="id3").plot().svg
    assert list_node_texts(svg)[1] == ["overcast", "yes", "4 of 4 right"]


@pytest.mark.parametrize(
    "render", [lambda p: p.svg, lambda p: run_graphviz(p.dot)], ids=["svg", "dot"]
)
def test_diagram_has_the_legend_of_the_printed_model(penguins, branch_model, render):
    for model, expected in ((penguins, "fractional"), (branch_model, "bad costs 5")):
        legend = " ".join(str(model).split("\n\n")[1].splitlines()[:-1])
        assert expected in legend
        assert legend in " ".join(list_texts(render(model.plot())))


def test_branches_for_missing_values_are_labeled(branch_model):
    """For age, "or missing" is implied. For job it would be, but a merged leaf is larger."""
    svg = branch_model.plot().svg
    assert list_texts(svg)[1] == "10 leaves, right on 84% of 300 training rows, cost 0.21 per row"
    assert list_node_texts(svg) == [
        ["debt"],
        ["is missing", "home"],
        ["own", "bad", "10 of 30 right", "P(bad) 36.5%"],
        ["rent, free or missing", "bad", "20 of 20 right", "P(bad) 92.1%"],
        ["is not missing", "age"],
        ["≤ 40", "job"],
        ["a, g, h or missing", "bad", "27 of 50 right", "P(bad) 29.3% to 57.6%"],
        ["b, c, d, e or f", "good", "107 of 110 right", "P(bad) 1.1% to 7.4%"],
        ["> 40", "good", "89 of 90 right", "P(bad) 1.8%"],
    ]


def test_unseen_category_highlights_the_branch_for_missing_values(branch_model):
    with pytest.warns(pydt.DataWarning, match="never saw"):
        svg = branch_model.plot({"debt": 1, "age": None, "job": "z", "home": None}).svg
    highlighted = [lines[0] for lines in list_node_texts(svg, "highlighted")]
    assert highlighted == ["debt", "is not missing", "≤ 40", "a, g, h or missing"]


def test_folded_subtree_shows_the_label_that_most_of_its_rows_get(branch_model):
    diagram = branch_model.plot()._diagram
    assert list_node_texts(render_svg(diagram, {diagram.root}, ""))[1:] == [
        ["is missing", "home", "2 more leaves, 50 rows", "predicts bad for 100%"],
        ["is not missing", "age", "8 more leaves, 250 rows", "predicts good for 80%"],
    ]


def test_wide_split_merges_leaves_with_equal_labels_and_abbreviates_their_values():
    letters = list("abcdefghijkl") * 10
    model = pydt.learn({"x": letters}, ["in" if x in "aei" else "out" for x in letters])
    assert [lines[:3] for lines in list_node_texts(model.plot().svg)[1:]] == [
        ["a, e or i", "in", "30 of 30 right"],
        ["b, c, d, f or 5 more", "out", "90 of 90 right"],
    ]
    assert "<title>b, c, d, f, g, h, j, k or l" in model.plot().svg


def test_rule_list_diagram_matches_the_printed_rules():
    model = pydt.learn(PENGUINS, target="species", rules=True)
    unwrapped = re.sub(r"\n +and ", " and ", str(model))
    printed = re.findall(r"^ *\d*  (if .*?|otherwise) +->  (\w+)", unwrapped, re.MULTILINE)
    drawn = [(" ".join(lines[:-3]), lines[-3]) for lines in list_node_texts(model.plot().svg)[1:]]
    assert len(printed) == model.size + 1
    assert [(re.sub(r"^\d+\. ", "", a).replace("≤", "<="), b) for a, b in drawn] == printed


def test_missing_value_highlights_every_branch_with_its_fraction(tennis):
    row = {"outlook": "sunny", "humidity": None, "wind": "weak"}
    svg = tennis.plot(row).svg
    highlighted = [lines[0] for lines in list_node_texts(svg, "highlighted")]
    assert highlighted == ["outlook", "sunny", "high", "normal"]
    assert [text for text in list_texts(svg) if re.fullmatch(r"\d+%", text)] == ["60%", "40%"]
    probability = tennis.predict_proba(row)[tennis.classes.index(label := tennis.predict(row))]
    expected = f"This row: {label} ({probability:.0%}), given outlook = sunny, humidity missing"
    assert expected in " ".join(list_texts(svg))


def test_highlighted_leaf_fractions_sum_to_one(random_model):
    model, rows = random_model
    for row in rows[:12]:
        diagram = model.plot(row)._diagram
        reached = [node for node in diagram.nodes if node.fraction and not node.children]
        assert sum(leaf.fraction for leaf in reached) == pytest.approx(1)
        assert diagram.prediction_text.startswith(f"This row: {model.predict(row)} (")
        if None not in row.values():
            assert [leaf.title for leaf in reached] == [model.predict(row)]


def test_drawn_and_folded_leaves_sum_to_the_leaf_count(deep_model):
    drawn = list_node_texts(deep_model.plot().svg)
    [folded_count] = re.findall(r"([\d,]+) more leaves", deep_model.plot().svg)
    assert len(drawn) < 50
    assert (
        sum("right" in "".join(lines) for lines in drawn) + int(folded_count.replace(",", ""))
        == 2001
    )


def test_deep_tree_is_rendered_completely(deep_model):
    assert len(list_node_texts(deep_model.plot(unfold=True).svg)) == 4001
    assert list_node_texts(deep_model.plot({"x": 1501}).svg, "highlighted")[-1][:3] == [
        "≤ 1501",
        "odd",
        "1 of 1 right",
    ]
    assert deep_model.plot().dot.count(" -> ") == 4000


@pytest.mark.parametrize(
    "render", [lambda p: p.svg, lambda p: run_graphviz(p.dot)], ids=["svg", "dot"]
)
def test_markup_in_names_and_values_is_escaped(markup_model, render):
    model, markup_texts = markup_model
    svg = render(model.plot())
    drawn = "".join(list_texts(svg)).replace(" ", "")
    assert [text for text in markup_texts if drawn.count(text.replace(" ", "")) < 2] == []
    assert ElementTree.fromstring(svg).find(".//{*}script") is None


def test_invalid_xml_characters_are_escaped():
    model = pydt.learn({"x": ["a\0\n", "b\uffff", " "] * 3}, ["", "\x1b", "c"] * 3, nominal=["x"])
    assert '"a\\u0000\\n"' in list_texts(model.plot(caption="\0").svg)
    assert '"a\\u0000\\n"' in list_texts(run_graphviz(model.plot(caption="").dot))


def test_histogram_counts_the_rows_that_reach_its_split(penguins):
    """The third split has flippers up to 206 and bills up to 43.3, and a threshold of 42.3."""
    rows = [row for row in read_penguin_rows() if "bill_length_mm" in row]
    bills = [
        (float(row["bill_length_mm"]), row["species"])
        for row in rows
        if int(row["flipper_length_mm"]) <= 206 and float(row["bill_length_mm"]) <= 43.3
    ]
    bins, _, index, min_text, max_text = penguins.plot(data=PENGUINS)._diagram.nodes[2].histogram
    in_range = [(x, label) for x, label in bills if float(min_text) <= x <= float(max_text)]
    for side, is_at_most in ((bins[:index], True), (bins[index:], False)):
        labels = [label for x, label in in_range if (x <= 42.3) == is_at_most]
        assert list(map(sum, zip(*side, strict=True))) == list(map(labels.count, penguins.classes))
    assert sum(map(sum, bins)) >= 0.98 * len(bills)


@pytest.mark.parametrize(
    "case", ["adjacent-floats", "integers-beyond-2-53", "iso-timestamps", "tiny-units"]
)
def test_histogram_bins_agree_with_the_threshold(case):
    path = CASES / case / "train.csv"
    root = pydt.learn(path).plot(data=path)._diagram.root
    bins, index = root.histogram.bins, root.histogram.threshold_index
    class_counts = map(sum, zip(*bins[:index], strict=True))
    assert list(map(bool, class_counts)) == list(map(bool, root.children[0].weights))
    assert sum(map(sum, bins[index:])) > 0


def test_histogram_counts_rows_that_took_a_branch_for_missing_values():
    """Of the rows that reach the split on y, a third have no x."""
    x = [None] * 20 + [1] * 40 + [9] * 60
    y = [1, 9] * 60
    table = {
        "x": x,
        "y": y,
        "z": ["c" if a == 9 else "ab"[b > 5] for a, b in zip(x, y, strict=True)],
    }
    picture = pydt.learn(table, missing="branch").plot(data=table)
    root, child, *_ = picture._diagram.nodes
    assert (child.edge_label[-10:], child.title) == ("or missing", "y")
    assert [sum(map(sum, node.histogram.bins)) for node in (root, child)] == [100, 60]


def test_notebook_displays_the_svg(tennis):
    for value in (tennis, tennis.plot()):
        assert DisplayFormatter().format(value)[0]["image/svg+xml"] == tennis.plot().svg


@pytest.mark.parametrize("extension", ["svg", "dot", "html"])
def test_save_export_and_cli_give_equal_output(penguins, extension, tmp_path):
    penguins.save(tmp_path / "model.pl")
    penguins.plot().save(path := tmp_path / f"tree.{extension}")
    result = invoke_cli("export", tmp_path / "model.pl", "--to", extension)
    assert result.stdout == path.read_text(encoding="utf-8") == penguins.export(extension)


def test_invalid_arguments_are_rejected(penguins, tmp_path):
    with pytest.raises(pydt.OptionError, match=r"must end in \.svg, \.html or \.dot"):
        penguins.plot().save(tmp_path / "tree.png")
    with pytest.raises(pydt.OptionError, match="pass it as data="):
        penguins.plot(PENGUINS)
    with pytest.raises(pydt.OptionError, match="name cannot be given"):
        penguins.export("svg", name="x")
    with pytest.raises(pydt.DataError, match="island"):
        penguins.plot({"flipper_length_mm": 190, "bill_length_mm": 40, "sex": None})
    with pytest.raises(pydt.ModelError, match="histograms needs a tree"):
        pydt.learn(PENGUINS, target="species", rules=True).plot(data=PENGUINS)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("options", [{"group_values": True}, {"auto": True}], ids=str)
def test_grouped_tree_highlights_any_row(options):
    """The tree tests `colour` again below a group of its values."""
    rows = [
        {"colour": c, "size": size} for c in ("red", "green", "blue", "black") for size in range(20)
    ]
    labels = [
        "c"
        if row["colour"][0] == "b"
        else "b"
        if row["colour"] == "green" and row["size"] > 13
        else "a"
        for row in rows
    ]
    model = pydt.learn(rows, labels, **options)
    for row in [*rows[::7], {"colour": None, "size": 19}, {"colour": "blue", "size": None}]:
        assert f"This row: {model.predict(row)}" in model.plot(row).svg


def list_folded_splits(diagram, unfolded):
    return {child for node in unfolded for child in node.children if child.children} - unfolded


def test_folding_hides_no_subtree_that_is_much_heavier_than_a_drawn_split(large_tree):
    """Each flag splits off a few rows, so the largest subtree is also the deepest."""
    rng = np.random.default_rng(0)
    flags = {f"flag{index}": rng.random(6000) < 0.15 for index in range(7)}
    noise = {f"x{index}": rng.random(6000) for index in range(3)}
    labels = rng.random(6000) < np.where(np.any(list(flags.values()), axis=0), 0.8, 0.1)
    for model in (large_tree, pydt.learn(flags | noise, labels, prune=False, collapse=False)):
        diagram = model.plot()._diagram
        unfolded = select_unfolded_splits(diagram)
        max_hidden = max(node.weight for node in list_folded_splits(diagram, unfolded))
        assert max_hidden <= diagram.root.weight / 3
        assert max_hidden <= 4 * min(node.weight for node in unfolded)


def test_no_folded_subtree_of_hmeq_has_a_fifth_of_the_rows(shared):
    diagram = pydt.learn(shared / "reference" / "hmeq.csv", target="BAD").plot()._diagram
    folded = list_folded_splits(diagram, select_unfolded_splits(diagram))
    assert max(node.weight for node in folded) < diagram.root.weight / 5


def test_highlighted_leaf_has_the_id_that_apply_gives(random_model):
    model, rows = random_model
    rows = [row for row in rows if None not in row.values()][:6]
    for row, leaf_id in zip(rows, model.apply(rows), strict=True):
        assert list_leaf_ids(model.plot(row).svg, "highlighted") == [f"#{leaf_id}"]


def test_merged_leaves_list_their_ids_in_svg_and_dot(branch_model):
    picture = branch_model.plot()
    expected = ["#1", "#2", "#3, #9", "#4, #5 +3", "#10"]
    assert list_leaf_ids(picture.svg) == expected
    assert "#4, #5, #6, #7, #8" in picture.svg  # the tooltip
    assert set(expected) <= set(list_texts(run_graphviz(picture.dot)))


def test_leaf_counts_of_folded_subtrees_sum_to_the_size(large_tree, branch_model):
    for model in (large_tree, branch_model):
        diagram = model.plot()._diagram
        assert sum(child.size for child in diagram.root.children) == model.size
        assert list_node_texts(render_svg(diagram, set(), ""))[0][1].startswith(f"{model.size} ")


def test_legend_and_tooltip_count_the_classes_that_they_omit():
    labels = [f"class {index}" for index in range(45)] * 2
    svg = pydt.learn({"x": [0] * 90}, labels).plot().svg
    assert "and 5 more" in list_texts(svg)
    assert "\nand 37 more" in svg


def test_title_names_the_kind_of_model_and_its_target(
    tennis, right_to_left_rules, regression_tree, scorecard, forest
):
    models = tennis, right_to_left_rules, regression_tree, scorecard, forest
    assert [list_texts(model.plot().svg)[0] for model in models] == [
        "Decision tree predicting play",
        "Rule list predicting class",
        "Regression tree predicting price",
        "Scorecard predicting outcome",
        "Forest predicting species",
    ]
