"""How the HTML page's form parses the text of a field, compared with `predict`."""

import pytest

import pydt

from support.pages import PREDICT_ROWS, assert_form_matches_predict

# For each notation: the training cells, texts that `predict` accepts, and texts that it rejects.
NOTATIONS = {
    "number": (
        ["-2.5", "1.234", "39.1", "391", "1234"],
        [
            *("39,1", " 39.1 ", "1.234", "1 234", "1,000.5", "1.000,5", "\N{MINUS SIGN}3"),
            *("+.5", "5.", "4e2", "-inf", "3910%"),
        ],
        ["1,2,3", "1.2.3", "1,234", "1e", "0x10", "abc", "5%%"],
    ),
    "comma": (["0,5", "1,234", "39,1", "1234"], ["1,234", "39,1", "39.1", "1.000,5"], ["1,2,3"]),
    "percentage": (["0.7%", "5.6%", "5.7%", "60%"], ["5.6%", "0.056", "5,7 %", "0.7%"], ["5%1"]),
    "currency": (
        ["$5", "$1,200.00", "$30,000"],
        ["$1,200", "1200", "$1,201", "-$5"],
        ["$", "5 kg"],
    ),
    "duration": (
        ["0 days 00:30:00", "1 days 02:00:00", "3 days 00:00:00"],
        ["1 day 02:00:00", "1 day 02:00:00.5", "00:30:00", "1801", "2 days", "-00:10:00"],
        ["1 week"],
    ),
    "date": (
        ["15/01/2024", "29/02/2024", "01/03/2024"],
        ["2024-02-29", "2024/3/1", "01/03/2024", "03.01.2024", "1969-12-31", "2024-02-29 23:59"],
        ["2024-02-30", "2024-13-01", "24"],
    ),
    "local": (
        ["2024-04-10 12:00:00", "2024-04-10 12:00:00.000001", "2024-04-10 14:00:00"],
        ["2024-04-10", "2024-04-10T12:00", "2024-04-10 12:00:00.000001", "2024-04-10 14:00Z"],
        ["2024-04-10 12:00+02:00", "2024-04-10 25:00", "2024-04-10 12:"],
    ),
    "offset": (
        ["2024-04-10 10:00+02:00", "2024-04-10 12:00+02:00", "2024-04-10 14:00+02:00"],
        [
            "2024-04-10 12:00+0200",
            "2024-04-10T10:00Z",
            "2024-04-10 04:30-05:30",
            "2024-04-11 00:00+14",
        ],
        ["2024-04-10 12:00"],
    ),
    "time": (
        ["01:00+02:00", "09:00+02:00", "15:00+02:00"],
        ["01:00+02:00", "9:00+02:00", "23:30-08:00", "07:00:00.5Z"],
        ["09:00", "25:00Z"],
    ),
}


@pytest.fixture
def learn_each_cell(tmp_path):
    """A function that learns from a CSV file whose column x has a class for each of `cells`."""

    def learn_each_cell(cells):
        lines = [f'"{cell}",{label}' for cell, label in zip(cells, "abcde", strict=False)]
        (path := tmp_path / "cells.csv").write_text("\n".join(["x,y", *lines * 4]))
        model = pydt.learn(path, prune=False)
        assert (model.size, model.attributes[0].values) == (len(cells), None)
        return model

    return learn_each_cell


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("notation", NOTATIONS)
def test_field_accepts_and_rejects_what_predict_does(open_picture, learn_each_cell, notation):
    cells, valid_texts, invalid_texts = NOTATIONS[notation]
    model = learn_each_cell(cells)
    page = open_picture(model.plot({"x": cells[1]}))
    assert page.inner_text("#prediction strong") == "b"
    assert_form_matches_predict(page, model, [{"x": text} for text in cells + valid_texts])
    for text in invalid_texts:
        with pytest.raises(pydt.DataError):
            model.predict({"x": text})
        assert isinstance(page.evaluate(PREDICT_ROWS, [{"x": text}])[0], str), text


def test_partial_date_is_an_error_and_an_erased_date_is_missing(open_picture, learn_each_cell):
    page = open_picture(learn_each_cell(["2024-01-15", "2024-03-01"]).plot())
    field = page.get_by_role("textbox", name="x")
    field.press_sequentially("2024-03-")
    assert page.inner_text("#row .error") == "Enter a valid date as YYYY-MM-DD."
    assert page.inner_text("#prediction") == "The value of x is not valid."
    field.press_sequentially("01")
    assert page.inner_text("#prediction strong") == "b"
    for _ in "2024-03-01":
        field.press("Backspace")
    assert page.inner_text("#prediction").startswith("With every value missing")
    assert field.get_attribute("aria-invalid") == "false"


def test_timestamp_field_says_utc_and_shows_the_converted_value(open_picture, learn_each_cell):
    page = open_picture(learn_each_cell(NOTATIONS["offset"][0]).plot())
    page.get_by_role("textbox", name="x (UTC)").fill("2024-04-10 12:00+02:00")
    assert page.inner_text(".field small") == "Read as 2024-04-10 10:00:00 UTC."


@pytest.mark.parametrize(
    ("cells", "outlier"),
    [(["1990", "2024"], "24"), (["2024-01-15", "2024-03-01"], "0024-01-15"), (["5%", "60%"], "15")],
)
def test_value_outside_the_training_range_has_a_warning(
    open_picture, learn_each_cell, cells, outlier
):
    page = open_picture(learn_each_cell(cells).plot({"x": cells[1]}))
    assert page.locator(".warning").count() == 0
    page.fill("#row input", outlier)
    assert page.locator(".warning").all_inner_texts() == [
        "Outside the training range: x",
        f"The training range is {cells[0]} to {cells[1]}.",
    ]


def test_locale_with_a_decimal_comma_never_silently_changes_a_number(
    browser, learn_each_cell, tmp_path
):
    model = learn_each_cell(["2.5", "39.1", "391", "1,234.5"])
    model.plot().save(path := tmp_path / "page.html")
    with browser.new_context(locale="de-DE") as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert_form_matches_predict(page, model, [{"x": x} for x in ("39,1", "39.1", "1.000,5")])
        for text, expected in [
            ("39,1", "Read as 39.1."),
            ("30.000", "Read as 30."),
            ("1,234", "1,234 is ambiguous: enter 1234 or 1.234."),
        ]:
            page.fill("#row input", text)
            assert page.inner_text(".field small") == expected
