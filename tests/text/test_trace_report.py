"""The depth limit and the output formats of a trace."""

import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import pydt

from support.generators import make_noise_rows
from support.paths import EXAMPLES
from support.runners import invoke_cli

RECRUITMENT = EXAMPLES / "recruitment.csv"


@pytest.fixture(scope="module")
def noise_rows():
    return make_noise_rows(0)


def test_depth_keeps_top_levels_of_full_trace(noise_rows):
    full, truncated = (pydt.trace(noise_rows, min_leaf=1, depth=depth) for depth in (99, 2))
    assert truncated.nodes == tuple(node for node in full.nodes if len(node.path) <= 2)
    assert truncated.prunings == tuple(step for step in full.prunings if len(step.path) <= 2)
    assert (full.omitted, truncated.omitted) == (0, len(full.nodes) - 13)
    assert f"Omitted: {truncated.omitted} nodes below depth 2" in str(truncated)


def test_default_depth_keeps_levels_within_100_nodes(noise_rows):
    trace = pydt.trace(noise_rows, algorithm="id3")
    assert trace.nodes == pydt.trace(noise_rows, algorithm="id3", depth=3).nodes
    assert len(trace.nodes) <= 100 < len(pydt.trace(noise_rows, algorithm="id3", depth=4).nodes)


@pytest.mark.parametrize(
    ("options", "reason", "expected"),
    [
        ({}, "no_candidate", "No test of prog or pres leaves enough rows"),
        ({"min_leaf": 3}, "min_leaf", "too few for two branches of 3 rows"),
        ({"min_split": 5}, "min_split", "a node needs 5 rows"),
        ({"max_depth": 1}, "max_depth", "a path may have only 1 test"),
    ],
)
def test_trace_reports_stop_reason_of_each_leaf(options, reason, expected):
    trace = pydt.trace(RECRUITMENT, **options)
    assert [node.reason for node in trace.nodes] == ["split", reason, "pure", "pure"]
    assert expected in str(trace)


def test_forced_root_is_listed_with_other_candidates():
    root = pydt.trace(RECRUITMENT, algorithm="id3", root="pres").nodes[0]
    assert [test.verdict for test in root.candidates] == ["lower", "best", "forced"]
    assert root.winner.attribute == "pres"


def test_trace_reports_raising_and_collapsing(noise_rows):
    trace = pydt.trace(noise_rows, depth=99)
    collapsing, pruning = str(trace).partition("Collapsing")[2].split("Pruning")
    raised = [step for step in trace.prunings if step.choice == "raise"]
    assert raised and trace.collapses
    for step in raised:
        assert step.as_branch < step.as_tree + 0.1 and f"raise {step.raised}" in pruning
    for step in trace.collapses:
        assert step.as_tree > step.as_leaf - 0.001 and " and ".join(step.path) in collapsing


class ParsedHtml(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.text += "\n" if tag in ("td", "th") else ""

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("output_format", ["markdown", "html"])
def test_export_escapes_markup_in_values(output_format):
    values = ["<b>x</b>", "*a* _b_", "a|b", "[a](b)", "&lt;", "`a`", "$a$ \\", "<=a@b.c>", "~~a~~"]
    rows = [
        {"<i>": value, "y": "<u>" if index % 2 else "#"} for index, value in enumerate(values)
    ] * 2
    text = pydt.trace(rows, algorithm="id3").export(output_format)
    page = ParsedHtml(
        MarkdownIt("gfm-like", {"linkify": False}).render(text)
        if output_format == "markdown"
        else text
    )
    assert not page.tags & {"a", "b", "i", "u", "em", "s"}
    assert {f"= {value}" for value in values} <= set(page.text.splitlines())


def test_json_export_encodes_infinity_as_string():
    rows = [{"x": x, "y": x > 0} for x in (float("-inf"), float("inf"))]
    text = pydt.trace(rows, algorithm="id3").export("json")
    data = json.loads(text, parse_constant=pytest.fail)
    assert data["nodes"][0]["candidates"][0]["threshold"] == "-inf"


def test_cli_prints_same_trace_as_python(tmp_path):
    trace = pydt.trace(RECRUITMENT)
    assert invoke_cli("trace", RECRUITMENT).stdout == f"{trace}\n"
    invoke_cli("trace", RECRUITMENT, "--to", "html", "-o", tmp_path / "page")
    assert (tmp_path / "page").read_text().strip() == trace._repr_html_().strip()


@pytest.mark.parametrize("flags", ["--max-leaves 3", "--depth -1"])
def test_trace_rejects_unsupported_options(flags):
    result = invoke_cli("trace", RECRUITMENT, *flags.split())
    assert result.exit_code == 2 and f"Error: {flags.split()[0]} " in result.stderr


@pytest.mark.parametrize("name", ["auto", "rules", "wide_gaps"])
def test_trace_help_omits_unsupported_options(name):
    with pytest.raises(pydt.OptionError, match=f"{name} cannot be used in a trace"):
        pydt.trace(RECRUITMENT, **{name: True})
    assert f"--{name.replace('_', '-')}" not in invoke_cli("trace", "--help").stdout


def test_long_set_is_abbreviated_in_tables_and_printed_once():
    rows = [{"zip": f"z{n % 120}", "y": "ab"[n % 2]} for n in range(1200)]
    trace = pydt.trace(rows, algorithm="cart", max_leaves=2, nominal=["zip"])
    outcome = trace.nodes[0].candidates[0].branches[0].outcome
    steps, _, tree = str(trace).partition("The tree\n===")
    assert outcome.count(",") == 59 and outcome in tree
    assert [line for line in steps.splitlines() if len(line) > 120] == [
        f"Complete set: zip {outcome}"
    ]
    assert steps.count(outcome) == 1 and ", ...}" in steps


def test_trace_says_whether_leaves_were_merged():
    assert "were merged" in str(pydt.trace(RECRUITMENT, cost={"yes": 2}))
    assert "were merged" not in str(pydt.trace(RECRUITMENT))
