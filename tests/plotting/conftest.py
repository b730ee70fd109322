import shutil
from datetime import date

import pytest
from playwright.sync_api import sync_playwright

import pydt

from support.generators import make_mixed_rows, make_noise_rows
from support.pages import LAPTOP_SIZE
from support.paths import HOUSES, LOANS, PENGUINS, TENNIS

MARKUP_TEXTS = [
    "</script><script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "<!--<script>",
    "R&amp;D ]]> $data",
    '\\N \\" {a|b}',
    "東京 Ünï \N{PENGUIN}",
]
MODEL_OPTIONS = [
    {},
    {"prune": False},
    {"group_values": True},
    {"rules": True},
    {"cost": {"c": 4, ("a", "b"): 3, ("b", "c"): 0.5}},
    {"rules": True, "cost": {"c": 4}},
    {"missing": "branch"},
    {"algorithm": "cart", "cost": {"c": 4}},
]
BRANCH_MODEL = """\
pydt_model(2).
about(incomplete([debt, home])).
attribute(debt, integer, range(0, 90), []).
attribute(age, integer, range(18, 80), []).
attribute(job, text, values([a, b, c, d, e, f, g, h]), []).
attribute(home, text, values([own, rent, free]), []).
target(attribute(risk, text, values([bad, good]), [])).
smoothing(10).
costs([bad-5]).
test(debt, [61, 239], [is_missing, not_missing]).
test(home, [30, 20], [equal(own), or_missing(other)]).
leaf(bad, [10, 20]).
leaf(bad, [20, 0]).
test(age, [31, 219], [or_missing(at_most(40)), above(40)]).
test(job, [30, 130], \
[or_missing(equal(a)), equal(b), equal(c), equal(d), equal(e), equal(f), other]).
leaf(bad, [24, 16]).
leaf(good, [0, 30]).
leaf(good, [1, 29]).
leaf(good, [2, 28]).
leaf(good, [0, 10]).
leaf(good, [0, 10]).
leaf(bad, [3, 7]).
leaf(good, [1, 89]).
end_of_model.
"""


@pytest.fixture(scope="package")
def penguins():
    return pydt.learn(PENGUINS, target="species")


@pytest.fixture(scope="package")
def tennis():
    return pydt.learn(TENNIS)


@pytest.fixture(scope="package")
def markup_model():
    """A model whose target, feature, values and labels are `MARKUP_TEXTS`, and those texts."""
    table = {MARKUP_TEXTS[0]: MARKUP_TEXTS * 3, MARKUP_TEXTS[1]: MARKUP_TEXTS[::-1] * 3}
    return pydt.learn(table, nominal=MARKUP_TEXTS[:2]), MARKUP_TEXTS


@pytest.fixture(scope="package")
def deep_model(tmp_path_factory):
    """A tree of depth 2,000 that predicts whether x is even."""
    depth = 2000
    lines = [
        "pydt_model(1).",
        f"attribute(x, integer, range(0, {depth}), []).",
        "target(attribute(y, text, values([even, odd]), [])).",
    ]
    for x in range(depth + 1):
        if remaining := depth - x:
            weights = [remaining // 2 + 1, (remaining + 1) // 2]
            lines.append(f"test(x, {weights}, [at_most({x}), above({x})]).")
        lines.append("leaf(odd, [0, 1])." if x % 2 else "leaf(even, [1, 0]).")
    path = tmp_path_factory.mktemp("chain") / "model.pl"
    path.write_text("\n".join([*lines, "end_of_model.\n"]))
    return pydt.load(path)


@pytest.fixture(scope="package")
def branch_model(tmp_path_factory):
    """A model with costs, and with each outcome of the strategy `branch`."""
    path = tmp_path_factory.mktemp("branch") / "model.pl"
    path.write_text(BRANCH_MODEL)
    return pydt.load(path)


@pytest.fixture(scope="package")
def regression_tree():
    return pydt.learn(HOUSES, target="price", max_leaves=7)


@pytest.fixture(scope="package")
def linear_tree():
    return pydt.learn(HOUSES, target="price", linear_leaves=True)


@pytest.fixture(scope="package")
def scorecard():
    return pydt.learn(LOANS, algorithm="boosting", max_depth=1, trees=40)


@pytest.fixture(scope="package")
def forest():
    return pydt.learn(PENGUINS, target="species", algorithm="forest", trees=5)


@pytest.fixture(scope="package")
def large_tree():
    """A tree that is folded at first, and whose outline needs several sheets of paper."""
    return pydt.learn(make_noise_rows(0), prune=False)


@pytest.fixture(scope="package")
def right_to_left_rules():
    """A rule list that tests a date, a negative number and a category, with non-Latin names."""
    days = [date(2024, 4, 1 + index % 20) for index in range(120)]
    numbers = [index * 7 % 13 - 9 for index in range(120)]
    cities = ["ШУШЕНСКОЕ ЩЖЮ" if index % 3 else "Москва" for index in range(120)]
    labels = [
        "نعم" if day.day > 10 and number > -5 and city == "Москва" else "لا"
        for day, number, city in zip(days, numbers, cities, strict=True)
    ]
    return pydt.learn({"تاريخ": days, "גיל": numbers, "Город": cities}, labels, rules=True)


@pytest.fixture
def load_model(tmp_path):
    """A function that loads the text of a saved model."""

    def load_model(text):
        (path := tmp_path / "model.pl").write_text(text, encoding="utf-8")
        return pydt.load(path)

    return load_model


@pytest.fixture
def wide_scorecard(load_model):
    """A scorecard of 8 classes and 22 features, with long names that contain markup."""
    names = [f"'<b>{index} & {'long name ' * 12}x'" for index in range(22)]
    classes = ", ".join(f"'</text>{'W' * 5 * index}{index}'" for index in range(8))
    values = [f"'<i>category {'w' * 20} {index}'" for index in range(9)]
    lines = ["pydt_model(2).", f"about(training({[2] * 8}))."]
    lines += [f"attribute({name}, text, values([{', '.join(values)}]), [])." for name in names]
    lines.append(f"target(attribute(y, text, values([{classes}]), [])).")
    lines.append(f"ensemble(sum({[0] * 8}, 64.0, softmax), {len(names)}).")
    for scale, name in enumerate(names, 1):
        lines.append(f"test({name}, {[2] * 8}, [equal({values[0]}), or_missing(other)]).")
        for sign in (1, -1):
            lines.append(f"leaf({[sign * scale * index for index in range(8)]}, {[1] * 8}).")
    return load_model("\n".join([*lines, "end_of_model.\n"]))


@pytest.fixture(scope="package", params=MODEL_OPTIONS, ids=str)
def random_model(request):
    """A model of noisy rows with missing values, and 25 further rows to predict."""
    rows = make_mixed_rows(len(str(request.param)), row_count=525, missing_rate=0.15)
    return pydt.learn(rows[:500], **request.param), rows[500:]


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def browser_tab(browser):
    return browser.new_page()


@pytest.fixture
def open_picture(browser_tab, tmp_path):
    """A function that loads a picture in Chromium. Any other request or any log entry fails."""
    paths, requests, messages = [], [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: messages.append(message.text),
        "pageerror": lambda error: messages.append(error),
        "dialog": lambda dialog: (messages.append(dialog.message), dialog.dismiss()),
    }

    def open_picture(picture, extension="html", size=LAPTOP_SIZE):
        paths.append(path := tmp_path / f"{len(paths)}.{extension}")
        picture.save(path)
        browser_tab.set_viewport_size(size)
        browser_tab.goto(path.as_uri())
        return browser_tab

    for event, listener in listeners.items():
        browser_tab.on(event, listener)
    yield open_picture
    for event, listener in listeners.items():
        browser_tab.remove_listener(event, listener)
    assert messages == []
    # The browser's date inputs have icons in data: URLs.
    assert [url for url in requests if not url.startswith("data:")] == [p.as_uri() for p in paths]
