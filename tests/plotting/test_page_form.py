"""The HTML page's form in Chromium. `open_picture` fails on any request or console message."""

import csv
import json
import re
from datetime import date, datetime, time
from itertools import product

import pytest

import pydt

from support.generators import make_mixed_rows
from support.pages import PHONE_SIZE, PREDICT_ROWS, assert_form_matches_predict, list_node_names
from support.paths import CASES, LOANS, TENNIS
from support.random_saved_models import GUARDED_KINDS, KINDS, make_random_model, make_random_rows


def test_form_matches_predict(open_picture, random_model):
    model, rows = random_model
    assert_form_matches_predict(open_picture(model.plot()), model, rows)


@pytest.mark.parametrize("kind", KINDS + GUARDED_KINDS)
def test_form_matches_predict_for_numbers_and_ensembles(open_picture, load_model, kind):
    model = load_model(make_random_model(kind, seed=1).text)
    rows = [row for row in make_random_rows(0, 60) if row["colour"] != "mauve"]  # it is not listed
    assert_form_matches_predict(open_picture(model.plot()), model, rows)


def test_form_predicts_a_model_without_splits(open_picture, load_model):
    header = """pydt_model(2).
about(training(moments(4, 2.5, 1.0))).
attribute(x, real, range(0.0, 1.0), []).
target(attribute(y, real, range(2.0, 3.0), [])).
"""
    for body in (
        "leaf(2.5, moments(4, 2.5, 1.0)).",
        "ensemble(sum([5], 2.0, identity), 0).",
        "ensemble(sum([1], 2.0, identity), 1).\nleaf([4], weight(4)).",
    ):
        picture = load_model(f"{header}{body}\nend_of_model.\n").plot()
        assert open_picture(picture).inner_text("#prediction strong") == "2.5"
        assert picture.svg


def test_form_of_an_ensemble_applies_its_costs(open_picture):
    rows = make_mixed_rows(0, row_count=230)
    model = pydt.learn(rows[:200], algorithm="forest", trees=3, cost={"c": 6})
    assert_form_matches_predict(open_picture(model.plot()), model, rows[200:])


def test_scorecard_page_and_svg_highlight_the_leaves_that_apply_gives(open_picture, scorecard):
    with LOANS.open() as stream:
        rows = [{k: v or None for k, v in row.items()} for row in csv.DictReader(stream)][:5]
    page = open_picture(scorecard.plot())
    get_leaves = "rows => rows.map(({ dataset }) => [+dataset.tree, +dataset.leaf])"
    for row in [*rows, rows[0] | dict.fromkeys(list(rows[0])[::2])]:
        assert_form_matches_predict(page, scorecard, [row])
        expected = list(map(list, enumerate(scorecard.apply([row])[0], 1)))
        assert sorted(page.locator(".row.highlighted").evaluate_all(get_leaves)) == expected
        in_svg = re.findall(r'highlighted" data-tree="(\d+)".*?>#(\d+)<', scorecard.plot(row).svg)
        assert sorted([int(tree), int(leaf)] for tree, leaf in in_svg) == expected


def test_scorecard_page_has_every_panel_and_escapes_markup(open_picture, wide_scorecard):
    page = open_picture(wide_scorecard.plot(), size=PHONE_SIZE | {"width": 320})
    assert (page.locator(".panel").count(), page.locator("main :is(b, i)").count()) == (23, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_form_matches_predict_on_every_branch_for_missing_values(open_picture, branch_model):
    values = {"debt": [None, 0], "age": [None, 40, 41], "job": [None, *"abgh"]}
    values["home"] = [None, "own", "rent"]
    rows = [dict(zip(values, cells, strict=True)) for cells in product(*values.values())]
    page = open_picture(branch_model.plot())
    assert_form_matches_predict(page, branch_model, rows)
    assert "the row takes one branch" in page.inner_text("#row p")
    assert "misclassifying bad costs 5" in page.inner_text("#notes")


def test_form_predicts_the_least_cost_and_not_the_highest_probability(open_picture, branch_model):
    page = open_picture(branch_model.plot({"debt": None, "age": 0, "job": "a", "home": "own"}))
    assert page.locator("#prediction :is(small, bdi, data)").all_inner_texts()[:7] == [
        *("Prediction, by least cost", "bad", "Leaf #1"),
        *("bad", "36.5%", "good", "63.5%"),
    ]


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_form_starts_with_the_prediction_for_an_unseen_category(open_picture, random_model):
    model, rows = random_model
    row = rows[0] | {"colour": "unseen"}
    page = open_picture(model.plot(row))
    shown = page.locator(".probability data").evaluate_all("bars => bars.map((bar) => +bar.value)")
    assert page.inner_text("#prediction strong") == model.predict(row)
    assert sorted(shown) == pytest.approx(sorted(model.predict_proba(row)))


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize(
    "case",
    [
        *("adjacent-floats", "integers-beyond-2-53", "tiny-units", "value-on-threshold"),
        *("iso-timestamps", "empty-branch", "identical-rows-different-classes", "single-class"),
        *("markup-characters", "missing-value-weighted-vote", "seventy-categories"),
    ],
)
def test_form_predicts_the_expected_labels_of_edge_cases(open_picture, case):
    expected = json.loads((CASES / case / "case.json").read_text(encoding="utf-8"))
    # The expected labels are C4.5's, whose vote on a missing value uses training frequencies.
    model = pydt.learn(CASES / case / "train.csv", target=expected["target"], smoothing=0)
    with (CASES / case / "test.csv").open(encoding="utf-8") as stream:
        results = open_picture(model.plot()).evaluate(PREDICT_ROWS, list(csv.DictReader(stream)))
    assert [label for label, _ in results] == expected["expect"]["predictions"]


@pytest.mark.parametrize(
    "values",
    [
        [date(999, 12, 31), date(2024, 2, 29), date(2024, 3, 1)],
        [time(9, 5), time(9, 5, 0, 500_000), time(9, 5, 1)],
        [datetime(2024, 1, 1), datetime(2024, 1, 1, 0, 0, 1), datetime(2024, 1, 1, 0, 1)],
        [-1e300, -0.5, 1e22],
    ],
)
def test_form_compares_thresholds_exactly(open_picture, values):
    model = pydt.learn({"x": values * 4}, list("abc") * 4)
    assert model.size == 3
    assert_form_matches_predict(
        open_picture(model.plot()), model, [{"x": x} for x in [*values, None]]
    )


def test_form_breaks_ties_with_the_models_tolerance(open_picture):
    """Class b leads by 2e-7, which is a tie that the earlier class wins, and then by 2e-5."""
    for weight, expected in ((1.0000004, "a"), (1.00004, "b")):
        table = {"x": [0, 0], "w": [1.0, weight], "y": ["a", "b"]}
        model = pydt.learn(table, target="y", weight="w")
        assert open_picture(model.plot()).inner_text("#prediction strong") == expected
        assert model.predict({"x": 0}) == expected


@pytest.mark.parametrize(
    ("options", "expected"), [({}, "divided among the branches"), ({"rules": True}, "no rule")]
)
def test_form_explains_how_missing_values_are_predicted(open_picture, options, expected):
    assert expected in open_picture(pydt.learn(TENNIS, **options).plot()).inner_text("#row p")


def test_form_evaluates_rule_conditions_on_missing_values(open_picture):
    policy = "always(c, [(x > 4 ; missing(x)), known(y)]). always(a, [unknown(y)])."
    table = {"x": [1, 5, 3] * 4, "y": [1, 2] * 6}
    model = pydt.learn(table, list("bca") * 4, rules=True, policy=policy)
    rows = [{"x": x, "y": y} for x in (None, 1, 5) for y in (None, 1)]
    assert_form_matches_predict(open_picture(model.plot()), model, rows)


def test_form_reads_a_marker_as_missing(open_picture):
    model = pydt.learn({"x": [1] * 4 + [5] * 8}, ["a"] * 4 + ["b"] * 8, na_values=[-999, "void"])
    assert_form_matches_predict(
        open_picture(model.plot()), model, [{"x": x} for x in (-999, -999.0, -998, "void")]
    )


def test_initial_row_keeps_its_microseconds(open_picture):
    model = pydt.learn({"x": [time(1, 1, 1, 1), time(1, 1, 1, 2)] * 4}, list("ab") * 4)
    assert open_picture(model.plot({"x": time(1, 1, 1, 2)})).inner_text("#prediction strong") == "b"


def test_editing_the_form_highlights_the_path(open_picture, penguins):
    page = open_picture(penguins.plot())
    page.click("#fold")
    page.get_by_role("textbox", name="flipper_length_mm").press_sequentially("210")
    assert list_node_names(page, ".node.highlighted")[2:] == [
        "island = Biscoe: Gentoo",
        "island = Dream: Chinstrap",
        "island = Torgersen: Adelie",
    ]
    page.get_by_role("combobox", name="island").select_option(label="Dream")
    assert list_node_names(page, ".node.highlighted") == [
        "flipper_length_mm",
        "flipper_length_mm > 206: island",
        "island = Dream: Chinstrap",
    ]
    assert page.inner_text("#prediction strong") == "Chinstrap"
    page.get_by_role("textbox", name="flipper_length_mm").press_sequentially("e")
    assert page.inner_text("#prediction") == "The value of flipper_length_mm is not valid."
    page.get_by_role("button", name="Clear").click()
    assert (len(list_node_names(page)), list_node_names(page, ".node.highlighted")) == (3, [])


def test_plotted_row_fills_the_form(open_picture, tennis):
    page = open_picture(tennis.plot({"outlook": "rain", "wind": "strong", "humidity": None}))
    assert page.locator("option:checked").all_text_contents() == ["rain", "strong", ""]
    assert list_node_names(page, ".node.highlighted") == [
        "outlook",
        "outlook = rain: wind",
        "wind = strong: no",
    ]


def test_relational_model_has_a_field_for_each_query(open_picture, tmp_path):
    (tmp_path / "rich.b").write_text(
        ":- modeh(1, rich(+person)).\n:- modeb(1, owns(+person, #thing)).\n"
        ":- determination(rich/1, owns/2).\n"
        + "".join(f"owns(p{n}, {'yacht' if n < 6 else 'kite'}).\n" for n in range(12))
    )
    for extension, people in (("f", range(6)), ("n", range(6, 12))):
        (tmp_path / f"rich.{extension}").write_text("".join(f"rich(p{n}).\n" for n in people))
    model = pydt.learn(tmp_path / "rich.b")
    [feature] = model._handle.tested_names
    page = open_picture(model.plot({feature: "yes"}))
    label = "pos" if "yacht" in feature else "neg"
    assert list_node_names(page, ".node.highlighted")[1].endswith(f": {label}")
    examples = ["rich(p0)", "rich(p6)"] if label == "pos" else ["rich(p6)", "rich(p0)"]
    expected = model.predict_proba(examples, background=tmp_path / "rich.b")
    results = page.evaluate(PREDICT_ROWS, [{feature: "yes"}, {feature: "no"}])
    for (_, probabilities), row in zip(results, expected, strict=True):
        assert probabilities == pytest.approx(dict(zip(model.classes, row, strict=True)))


def test_page_of_one_tree_predicts_with_the_ensemble(open_picture, forest):
    row = {"flipper_length_mm": 200, "bill_length_mm": 45, "island": "Dream"}
    row = dict.fromkeys(attribute.name for attribute in forest.attributes) | row
    page = open_picture(forest.plot(tree=4))
    assert_form_matches_predict(page, forest, [row])
    assert page.inner_text("#details b").startswith(f"#{forest.apply([row])[0, 3]} ")


def test_classes_after_the_third_are_counted_and_can_be_listed(open_picture):
    model = pydt.learn({"x": [*range(7)] * 3}, list("abcdefg") * 3)
    page = open_picture(model.plot())
    assert page.locator(".probability:visible").count() == 3
    page.get_by_text("and 4 more").press("Enter")
    page.fill("#row input", "3")
    assert page.locator(".probability:visible").count() == 7
