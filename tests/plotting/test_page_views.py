"""The diagram and the outline of the HTML page in Chromium, by pointer, keyboard and printer."""

import re

import pytest

from support.pages import (
    IS_SELECTION_IN_VIEW,
    LAPTOP_SIZE,
    LIST_TEXT_DIRECTIONS,
    PHONE_SIZE,
    assert_form_matches_predict,
    list_node_names,
)

at_both_sizes = pytest.mark.parametrize("size", [LAPTOP_SIZE, PHONE_SIZE], ids=["laptop", "phone"])

# The least height in pixels of a text of the tree, and whether any is cut off on the right.
MEASURE_TEXTS = """() => {
  const texts = [...document.querySelectorAll("main :is(text, .node span)")]
    .filter((text) => text.textContent);
  const getSize = (text) =>
    parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM?.().a ?? 1);
  const { right } = document.querySelector("main").getBoundingClientRect();
  return [
    Math.min(...texts.map(getSize)),
    texts.some((text) => text.getBoundingClientRect().right > right),
  ];
}"""
# Records the tree as it is printed. This listener runs after the page's own.
RECORD_PRINTED_TREE = """() => addEventListener("beforeprint", () => {
  const leaves = document.querySelectorAll(".node:not([aria-expanded])");
  window.printed = [document.body.dataset.view, leaves.length];
})"""


@pytest.fixture(scope="module")
def deep_picture(deep_model):
    """The row reaches the last split, so all 2,000 are unfolded."""
    return deep_model.plot({"x": 1999})


@pytest.mark.parametrize(
    ("name", "size", "expected_view"),
    [
        ("penguins", LAPTOP_SIZE, "diagram"),
        ("penguins", PHONE_SIZE, "outline"),
        ("large_tree", LAPTOP_SIZE, "outline"),
        ("large_tree", PHONE_SIZE, "outline"),
        ("linear_tree", PHONE_SIZE, "outline"),
        ("scorecard", PHONE_SIZE, None),
        ("forest", PHONE_SIZE, None),
    ],
)
def test_page_opens_with_legible_text_that_is_not_cut_off(
    open_picture, request, name, size, expected_view
):
    page = open_picture(request.getfixturevalue(name).plot(), size=size)
    min_text_size, is_cut_off = page.evaluate(MEASURE_TEXTS)
    assert min_text_size >= 8.5 and not is_cut_off
    assert page.get_attribute("body", "data-view") == expected_view


@at_both_sizes
def test_clicks_and_buttons_fold_and_unfold_splits(open_picture, tennis, size):
    page = open_picture(tennis.plot(), size=size)
    sunny = page.get_by_role("treeitem", name="outlook = sunny")
    sunny.get_by_text("sunny").click()
    assert list_node_names(page)[-1] == "outlook = sunny: humidity"
    assert "2 more leaves, 5 rows" in sunny.text_content()
    sunny.get_by_text("sunny").click()
    assert len(list_node_names(page)) == 8
    page.click("#fold")
    assert len(list_node_names(page)) == 4
    page.click("#unfold")
    assert len(list_node_names(page)) == 8


@at_both_sizes
def test_keyboard_navigates_the_tree_and_the_form(open_picture, tennis, size):
    page = open_picture(tennis.plot(), size=size)
    page.focus("#show-outline")
    page.keyboard.press("Tab")
    for key, selected, visible_count in [
        ("ArrowRight", "outlook = overcast: yes", 8),
        ("ArrowDown", "outlook = rain: wind", 8),
        ("ArrowLeft", "outlook = rain: wind", 6),
        ("ArrowDown", "outlook = sunny: humidity", 6),
        ("End", "humidity = normal: yes", 6),
        ("v", "humidity = normal: yes", 6),
        ("ArrowLeft", "outlook = sunny: humidity", 6),
        ("ArrowUp", "outlook = rain: wind", 6),
        ("Enter", "outlook = rain: wind", 8),
        ("Home", "outlook", 8),
        ("Space", "outlook", 1),
    ]:
        page.keyboard.press(key)
        active = "#" + page.get_attribute("#viewport", "aria-activedescendant")
        assert list_node_names(page, active) == [selected], key
        assert len(list_node_names(page)) == visible_count, key
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("o")
    assert page.inner_text("#prediction strong") == "yes"
    assert list_node_names(page, ".node.highlighted") == ["outlook", "outlook = overcast: yes"]


@at_both_sizes
def test_selection_and_path_follow_the_form(open_picture, penguins, size):
    page = open_picture(penguins.plot(), size=size)
    page.click("#fold")
    page.get_by_role("textbox", name="bill_length_mm").fill("40")
    flipper = page.get_by_role("textbox", name="flipper_length_mm")
    flipper.fill("190")
    assert page.inner_text("#details b") == "#1 Adelie"
    flipper.fill("220")  # this folds the subtree of #1 again
    assert "It takes 94% of the row" in page.inner_text("#details")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    assert page.evaluate("document.activeElement.id") == "viewport"
    assert page.evaluate(IS_SELECTION_IN_VIEW)
    assert page.inner_text("#details b") == f"#7 {page.inner_text('#prediction strong')}"
    names = list_node_names(page)
    page.keyboard.press("Enter")
    assert list_node_names(page) == names


@at_both_sizes
def test_zoom_keeps_the_selected_node_in_view(open_picture, large_tree, size):
    page = open_picture(large_tree.plot(), size=size)
    page.click("#show-diagram")
    page.fill("#search", f"#{large_tree.size // 2}")
    page.focus("#viewport")
    for key in "++-01":
        page.keyboard.press(key)
        assert page.evaluate(IS_SELECTION_IN_VIEW), key
    scale = page.evaluate("document.querySelector('#viewport svg').getScreenCTM().a")
    assert scale == pytest.approx(1, abs=0.001)


@at_both_sizes
def test_path_of_a_deep_leaf_is_shown_in_full(open_picture, deep_picture, size):
    page = open_picture(deep_picture, size=size)
    page.fill("#search", "#40")
    path = page.locator("#details")
    assert path.inner_text().count("\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}") == 40
    assert path.evaluate("(element) => element.scrollHeight <= element.clientHeight")
    assert page.evaluate(IS_SELECTION_IN_VIEW)


def test_search_unfolds_and_selects_its_matches(open_picture, penguins):
    page = open_picture(penguins.plot())
    page.click("#fold")
    page.keyboard.type("/MALE")
    assert page.inner_text("#match-count") == "1 of 2"
    assert list_node_names(page, ".selected") == ["sex = female: Chinstrap"]
    page.keyboard.press("Enter")
    assert page.inner_text("#match-count") == "2 of 2"
    assert list_node_names(page, ".selected") == ["sex = male: Adelie"]
    page.keyboard.type("x")
    assert page.inner_text("#match-count") == "no match"


def test_search_finds_each_printed_condition_and_leaf_id(open_picture, branch_model):
    page = open_picture(branch_model.plot())
    lines = str(branch_model).split("\n\n")[0].splitlines()
    for query in [*(line.split("->")[0] for line in lines), "age<=40", "AGE \u2264 40"]:
        page.fill("#search", query)
        assert page.inner_text("#match-count") == "1 of 1", query
    for query, expected in (("#1", "#1 bad"), ("#10", "#10 good"), ("#7", "#4, #5 +3 good")):
        page.fill("#search", query)
        assert page.inner_text("#match-count") == "1 of 1"
        assert page.inner_text("#details b") == expected


def test_dates_and_signs_keep_their_order_after_right_to_left_names(
    open_picture, right_to_left_rules
):
    page = open_picture(right_to_left_rules.plot())
    for view in ("diagram", "outline"):
        page.click(f"#show-{view}")
        for text in ("2024-04-10", "-5"):
            assert set(page.evaluate(LIST_TEXT_DIRECTIONS, text)) == {True}, (view, text)
    page.fill("#search", re.search(r"تاريخ \S+ 2024-04-10", str(right_to_left_rules))[0])
    assert page.inner_text("#match-count").startswith("1 of")


@pytest.mark.parametrize(
    ("name", "expected_view"), [("penguins", "diagram"), ("large_tree", "outline")]
)
def test_printing_shows_every_leaf_and_then_restores_the_view(
    open_picture, request, name, expected_view
):
    picture = request.getfixturevalue(name).plot()
    page = open_picture(picture, size=PHONE_SIZE)
    page.click("#fold")
    names = list_node_names(page)
    page.evaluate(RECORD_PRINTED_TREE)
    page_count = len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))
    assert page.evaluate("printed") == [expected_view, picture._diagram.root.leaf_count]
    assert (page_count == 1) == (expected_view == "diagram")
    assert list_node_names(page) == names
    assert page.get_attribute("body", "data-view") == "outline"


def test_zoom_drag_and_fit_transform_the_tree(open_picture, penguins):
    page = open_picture(penguins.plot())
    svg, viewport = page.locator("#viewport svg"), page.locator("#viewport").bounding_box()
    initial_width = svg.bounding_box()["width"]
    page.click("#in")
    page.keyboard.press("+")
    assert svg.bounding_box()["width"] == pytest.approx(initial_width * 1.25**2, abs=1)
    assert svg.bounding_box()["width"] > viewport["width"]
    left = svg.bounding_box()["x"]
    page.mouse.move(400, 300)
    page.mouse.down()
    page.mouse.move(360, 300, steps=2)
    page.mouse.up()
    assert (svg.bounding_box()["x"], len(list_node_names(page))) == (
        pytest.approx(left - 40, abs=1),
        15,
    )
    page.click("#fit")
    assert all(svg.bounding_box()[side] <= viewport[side] for side in ("width", "height"))


def test_controls_fit_a_narrow_screen(open_picture, markup_model):
    page = open_picture(markup_model[0].plot(), size=PHONE_SIZE | {"width": 320})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for element in page.locator(":is(button, input, select, #viewport, #prediction):visible").all():
        bounds = element.bounding_box()
        assert 0 <= bounds["x"] < bounds["x"] + bounds["width"] <= 320


def test_markup_in_names_and_values_is_escaped(open_picture, markup_model):
    model, texts = markup_model
    page = open_picture(model.plot(caption=texts[2]))
    assert page.title() == f"Decision tree predicting {texts[1]}"
    assert page.inner_text("header p") == texts[2]
    assert page.locator("#legend li").all_text_contents() == sorted(texts)
    assert_form_matches_predict(page, model, [{texts[0]: text} for text in texts])
    for view in ("diagram", "outline"):
        page.click(f"#show-{view}")
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_deep_diagram_renders_only_nodes_near_the_viewport(open_picture, deep_picture):
    page = open_picture(deep_picture)
    assert page.inner_text("#prediction strong") == "odd"
    page.click("#show-diagram")
    leaf = page.locator(".node.highlighted").last
    assert leaf.get_attribute("aria-level") == "2001"
    assert 0 < leaf.bounding_box()["x"] < LAPTOP_SIZE["width"]
    page.locator("#viewport").evaluate("element => element.scrollTo(0, 0)")
    page.get_by_role("treeitem", name="x <= 0: even").wait_for()
    assert page.locator(".node").count() < 100  # only what is near the viewport is rendered


def test_long_outline_renders_a_window_that_follows_scrolling(open_picture, deep_picture):
    page = open_picture(deep_picture)
    page.press("#viewport", "Home")
    last_name = list_node_names(page)[-1]
    page.locator("#viewport").evaluate("element => element.scrollTo(0, element.scrollHeight)")
    page.get_by_role("treeitem", name="x <= 250: even").wait_for(state="attached")
    line = page.get_by_role("treeitem", name=f"{last_name};").bounding_box()
    assert 0 < line["y"] < LAPTOP_SIZE["height"]
    page.press("#viewport", "End")
    assert list_node_names(page, ".selected") == ["x > 1999: even"]
    assert page.evaluate(IS_SELECTION_IN_VIEW)
    assert page.locator(".node").count() == 400
