"""Driving the HTML page of a model. A `page` needs only Playwright's `evaluate` method."""

from datetime import time

import pytest

LAPTOP_SIZE, PHONE_SIZE = {"width": 1400, "height": 900}, {"width": 390, "height": 720}

# Fills in the form for each row, and reads the number, or the label and the probabilities. If a
# field is not valid, the result is its error message.
PREDICT_ROWS = """(rows) => rows.map((row) => {
  for (const label of document.querySelectorAll("#row label")) {
    const [control, text] = [label.control, row[label.querySelector("bdi").textContent] ?? ""];
    const findCode = () => [...control.options].find((option) => option.textContent === text).value;
    control.value = control.options ? findCode() : text;
  }
  document.querySelector("#row").dispatchEvent(new Event("input"));
  const error = document.querySelector("#row .error");
  if (error) return error.textContent;
  const bars = [...document.querySelectorAll(".probability")];
  const number = document.querySelector("#prediction strong data");
  if (number) return +number.value;
  return [
    document.querySelector("#prediction strong").textContent,
    Object.fromEntries(bars.map((bar) => [bar.firstChild.textContent, +bar.lastChild.value])),
  ];
})"""
IS_SELECTION_IN_VIEW = """() => {
  const [view, node] = ["#viewport", ".selected .ring, #outline .selected"]
    .map((selector) => document.querySelector(selector).getBoundingClientRect());
  return node.left >= view.left && node.right <= view.right
    && node.top >= view.top && node.bottom <= view.bottom;
}"""
# For each occurrence of `text` in the tree, whether its characters run from left to right.
LIST_TEXT_DIRECTIONS = """(text) => [...document.querySelectorAll("text, .condition")]
  .filter((element) => element.textContent.includes(text))
  .map((element) => {
    const start = element.textContent.indexOf(text);
    const positions = [...text].map((_, offset) => {
      const range = new Range();
      range.setStart(element.firstChild, start + offset);
      range.setEnd(element.firstChild, start + offset + 1);
      return range.getBoundingClientRect().right;
    });
    return positions.every((x, index) => !index || x > positions[index - 1]);
  })"""


def format_entry(value):
    if isinstance(value, time):
        return value.isoformat()
    return None if value is None else str(value).lower() if type(value) is bool else str(value)


def assert_form_matches_predict(page, model, rows):
    entries = [{name: format_entry(value) for name, value in row.items()} for row in rows]
    results = page.evaluate(PREDICT_ROWS, entries)
    if model.task == "regression":
        assert results == [model.predict(row) for row in rows]
        return
    for row, result in zip(rows, results, strict=True):
        probabilities = dict(zip(model.classes, model.predict_proba(row), strict=True))
        assert result == [model.predict(row), pytest.approx(probabilities, abs=1e-12)], row


def list_node_names(page, selector=".node"):
    """Return the condition and title of each node that matches `selector`."""
    script = "(query) => [...document.querySelectorAll(query)].map((node) => node.ariaLabel)"
    return [label.split("; ")[0] for label in page.evaluate(script, selector)]
