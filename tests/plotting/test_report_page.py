"""A report in Chromium. `open_picture` fails on any request or console message."""

import pytest
from playwright.sync_api import expect

from support.pages import PHONE_SIZE
from support.paths import LOANS

A4_TEXT_SIZE = {"width": 688, "height": 994}  # in CSS pixels
MEASURE_OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def test_names_and_values_stay_text(markup_model, open_picture):
    model, texts = markup_model
    table = {texts[0]: texts * 2, texts[1]: texts[::-1] * 2}
    page = open_picture(model.report(table, by=texts[0], title=texts[0]), size=PHONE_SIZE)
    assert page.title() == page.inner_text("h1") == texts[0]
    assert page.locator("script, img").count() == 0
    for section in ("#performance", "#segments", ".legend"):
        content = " ".join(page.locator(section).all_text_contents())
        assert all(text in content for text in texts)
    assert page.evaluate(MEASURE_OVERFLOW) == 0


@pytest.fixture(scope="module")
def scorecard_report(scorecard):
    return scorecard.report(LOANS, policy="ignores(debt_ratio).")


def test_fits_a_phone(scorecard_report, open_picture):
    page = open_picture(scorecard_report, size=PHONE_SIZE)
    assert page.evaluate(MEASURE_OVERFLOW) == 0
    assert page.get_by_role("alert").bounding_box()["y"] < page.viewport_size["height"] / 2


def test_fits_the_width_of_a_printed_page(scorecard_report, open_picture):
    page = open_picture(scorecard_report, size=A4_TEXT_SIZE)
    page.emulate_media(media="print")
    overflow = page.evaluate(MEASURE_OVERFLOW)
    page.emulate_media(media="screen")
    assert overflow == 0


def test_section_links_stay_in_the_notebook_frame(scorecard_report, browser_tab, tmp_path):
    (path := tmp_path / "notebook.html").write_text(scorecard_report._repr_html_(), "utf-8")
    browser_tab.goto(path.as_uri())
    browser_tab.frame_locator("iframe").locator("nav a", has_text="Drift").click()
    expect(browser_tab.frame_locator("iframe").locator("#drift h2")).to_be_in_viewport()
