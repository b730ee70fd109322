"""The HTML page in Firefox with a German locale. Playwright cannot drive a stock Firefox."""

import shutil
from types import SimpleNamespace

import pytest
lazy from marionette_driver.keys import Keys
lazy from marionette_driver.marionette import Marionette

from support.pages import (
    IS_SELECTION_IN_VIEW,
    LIST_TEXT_DIRECTIONS,
    assert_form_matches_predict,
    list_node_names,
)
from support.random_saved_models import make_random_model, make_random_rows

# The driver's own source has constructs that Python 3.15 warns of.
pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore:The profile module")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (binary := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    directory = tmp_path_factory.mktemp("firefox")
    driver = Marionette(
        bin=binary,
        port=0,
        headless=True,
        workspace=str(directory),
        gecko_log=str(directory / "gecko.log"),
        prefs={"intl.accept_languages": "de-DE"},
    )
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def open_model(firefox, model, path):
    """Load the page of `model`, and return an object with Playwright's `evaluate` method."""

    def evaluate(function, *arguments):
        script = f"return ({function})(...arguments);"
        return firefox.execute_script(script, arguments, sandbox=None)

    model.plot().save(path)
    firefox.navigate(path.as_uri())
    return SimpleNamespace(evaluate=evaluate)


# One test, since each worker that ran a part would start its own Firefox.
def test_form_keyboard_and_text_direction(
    firefox, tmp_path, load_model, penguins, right_to_left_rules
):
    firefox.set_window_rect(width=1400, height=900)
    rows = [row for row in make_random_rows(0, 20) if row["colour"] != "mauve"]
    for kind in ("linear", "guarded-softmax"):
        model = load_model(make_random_model(kind, seed=1).text)
        assert_form_matches_predict(
            open_model(firefox, model, tmp_path / f"{kind}.html"), model, rows
        )

    page = open_model(firefox, right_to_left_rules, tmp_path / "rules.html")
    assert set(page.evaluate(LIST_TEXT_DIRECTIONS, "2024-04-10")) == {True}

    page = open_model(firefox, penguins, tmp_path / "penguins.html")
    flipper, bill = firefox.find_elements("css selector", "#row input")
    flipper.send_keys("190")
    bill.send_keys("1,234")
    assert "is ambiguous" in firefox.find_element("css selector", "#row .error").text
    bill.send_keys(Keys.BACK_SPACE * 5 + "39,1")
    assert list_node_names(page, ".selected") == ["bill_length_mm <= 42.3: Adelie"]
    tree = firefox.find_element("id", "viewport")
    for keys in (Keys.END, "+++", "1", "v", Keys.ARROW_UP):
        tree.send_keys(keys)
        assert page.evaluate(IS_SELECTION_IN_VIEW), keys
    assert list_node_names(page, "#outline .selected") == ["island = Dream: Chinstrap"]
