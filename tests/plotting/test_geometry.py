"""The geometry and colors of rendered diagrams, as measured by Chromium."""

from itertools import combinations

import pytest

import pydt
from pydt.plotting.layout import PAGE_WIDTH

from support.generators import make_mixed_rows, make_noise_rows
from support.paths import HOUSES, PENGUINS

# Each text's bounding box, with that of its container: a node's frame, a label or the whole SVG.
GET_TEXT_BOUNDS = """() => [...document.querySelectorAll("svg text")]
  .filter((text) => text.textContent)
  .map((text) => {
    const frame = text.closest(".node > g")?.querySelector("rect:not(.shadow)");
    return [text.textContent, ...[text, frame ?? text.ownerSVGElement].map((element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return [left, top, right, bottom];
    }), Boolean(frame)];
  })"""
# The x and y of each node shape and edge label, as one flat list.
GET_SHAPE_COORDINATES = """() => [...document.querySelectorAll(".node > g")].flatMap((shape) => {
  const { e, f } = shape.transform.baseVal[0].matrix;
  return [e, f];
})"""


def has_overlap(a, b):
    """Return whether two [left, top, right, bottom] boxes overlap by more than rounding."""
    return min(a[2], b[2]) - max(a[0], b[0]) > 1 and min(a[3], b[3]) - max(a[1], b[1]) > 2


def assert_no_overflow_or_overlap(page):
    texts = page.evaluate(GET_TEXT_BOUNDS)
    assert len(texts) > 2
    for text, bounds, container, _ in texts:
        for axis in (0, 1):
            assert container[axis] - 1 <= bounds[axis], text
            assert bounds[axis + 2] <= container[axis + 2] + 1, text
    assert [(a[0], b[0]) for a, b in combinations(texts, 2) if has_overlap(a[1], b[1])] == []
    frames = {tuple(container) for _, _, container, has_frame in texts if has_frame}
    assert not any(has_overlap(a, b) for a, b in combinations(frames, 2))


def test_small_trees_have_no_overlap(open_picture, tennis, penguins, markup_model, branch_model):
    row = dict.fromkeys(attribute.name for attribute in penguins.attributes)
    pictures = [model.plot() for model in (tennis, markup_model[0], branch_model)]
    for picture in [*pictures, penguins.plot(row, data=PENGUINS)]:
        assert_no_overflow_or_overlap(open_picture(picture, "svg"))


def test_regression_trees_have_no_overlap(open_picture, regression_tree, linear_tree):
    for model in (regression_tree, linear_tree):
        assert_no_overflow_or_overlap(open_picture(model.plot(data=HOUSES), "svg"))


def test_panels_have_no_overlap(open_picture, scorecard, wide_scorecard, forest):
    for model in (scorecard, wide_scorecard, forest):
        assert_no_overflow_or_overlap(open_picture(model.plot(), "svg"))


def test_long_texts_do_not_overflow(open_picture):
    values = ["W" * 300, "много слов " * 40, "i, " * 200, "表" * 90]
    model = pydt.learn({"m" * 500: values * 3}, values * 3)
    assert_no_overflow_or_overlap(open_picture(model.plot(), "svg"))


def test_non_latin_rules_do_not_overflow(open_picture, right_to_left_rules):
    assert_no_overflow_or_overlap(open_picture(right_to_left_rules.plot(), "svg"))


def test_random_models_have_no_overlap(open_picture, random_model):
    model, rows = random_model
    picture = model.plot(rows[0] | {"colour": None}, unfold=True)
    assert_no_overflow_or_overlap(open_picture(picture, "svg"))


@pytest.mark.parametrize("name", ["credit-g", "soybean", "adult"])
def test_large_trees_fit_a_page(open_picture, shared, name):
    picture = pydt.learn(shared / "reference" / "data" / f"{name}.arff").plot()
    page = open_picture(picture, "svg")
    assert page.evaluate("document.documentElement.width.baseVal.value") < 1.2 * PAGE_WIDTH
    assert_no_overflow_or_overlap(page)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (make_noise_rows(0), {}),
        (make_noise_rows(0), {"prune": False}),
        (make_noise_rows(0), {"group_values": True}),
        (make_mixed_rows(0), {"rules": True}),
    ],
    ids=["pruned", "unpruned", "grouped", "rules"],
)
def test_page_layout_matches_the_horizontal_svg_layout(open_picture, rows, options):
    """The trees are too wide for the SVG's vertical layout, which the page does not have."""
    picture = pydt.learn(rows, **options).plot(unfold=True)
    in_svg = open_picture(picture, "svg").evaluate(GET_SHAPE_COORDINATES)
    page = open_picture(picture)
    page.click("#show-diagram")
    in_page = page.evaluate(GET_SHAPE_COORDINATES)
    aligned = [value - (in_page[i % 2] - in_svg[i % 2]) for i, value in enumerate(in_page)]
    assert aligned == pytest.approx(in_svg, abs=1)


def test_text_contrasts_with_the_background_in_both_color_schemes(open_picture, tennis):
    page = open_picture(tennis.plot(), "svg")
    get_red = "(query) => +getComputedStyle(document.querySelector(query)).fill.match(/\\d+/)[0]"
    contrasts = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        contrasts.append(page.evaluate(get_red, "text") - page.evaluate(get_red, ".background"))
    assert contrasts[0] > 200 and contrasts[1] < -200
