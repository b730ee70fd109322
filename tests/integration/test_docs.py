"""Run the manual's examples, each page in a temporary directory that has a copy of examples/.

The language of a code block selects the check:

- `console`: each `$ command` must print the lines below it and exit with 0, or with N if the
  command ends in the comment `# exits with N`.
- `pycon`: doctest.
- `prolog`: each `?- Goal.` must succeed.

A block with title="NAME" is written to the file NAME. Other blocks are not checked. In expected
output, a line of `...` stands for one or more lines, and `...` within a line for part of that line.

The first use of each subcommand on a page starts a new process, which shows that it loads all the
code that it needs. Later uses run in this process, where that code is already loaded.
"""

import doctest
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from support.paths import EXAMPLES, ROOT
from support.runners import get_stdout, invoke_cli, run_prolog, run_shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.M | re.S)
CONSOLE_EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
# Arguments that the shell would not expand, then any pipe, redirection of stdout or comment.
LITERAL_COMMAND = re.compile(r"""pydt((?: +(?:[\w./,:=-]|'[^']*'|"[^"$`\\]*")++)+)( +[|>#].*)?""")
EXIT_CODE_COMMENT = re.compile(r"# exits with (\d+)$")
PROLOG_QUERY = re.compile(r"^\?- (.*?)\.[ \t]*(?:%[^\n]*)?$", re.M | re.S)
ELLIPSIS = "..."
MAX_LINE_WIDTH = 130

parametrize_pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
parametrize_all_pages = pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", EXAMPLES / "README.md"],
    ids=lambda page: str(page.relative_to(ROOT)),
)


def split_lines(text):
    """Return the lines of `text` without trailing whitespace or trailing empty lines."""
    return [line.rstrip() for line in text.rstrip().splitlines()]


def is_output_match(expected, actual):
    """Return whether `actual` matches `expected`, line by line. Ellipses alone match nothing."""
    if ELLIPSIS in expected and not expected.replace(ELLIPSIS, "").strip():
        return False
    pattern = "".join(
        r"(?:.*\n)+" if line == ELLIPSIS else ".+".join(map(re.escape, line.split(ELLIPSIS))) + "\n"
        for line in split_lines(expected)
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in split_lines(actual))))


class LineOutputChecker(doctest.OutputChecker):
    """Makes doctest compare output with `is_output_match`."""

    def check_output(self, want, got, optionflags):
        return is_output_match(want.replace(doctest.BLANKLINE_MARKER, ""), got)


def run_command(command, used_subcommands):
    """Run the shell `command`, and add its subcommand of pydt to `used_subcommands`."""
    if not (match := LITERAL_COMMAND.fullmatch(command.replace("\\\n", ""))):
        return run_shell(command)
    subcommand, *arguments = shlex.split(match[1])
    if subcommand not in used_subcommands:
        used_subcommands.add(subcommand)
        return run_shell(command)
    result = invoke_cli(subcommand, *arguments)
    if isinstance(result.exception, Exception):
        raise result.exception
    replay = f"(printf %s {shlex.quote(result.stderr)} >&2; cat; exit {result.exit_code})"
    return run_shell(replay + (match[2] or ""), stdin=result.stdout)


def check_console_block(text, used_subcommands):
    """Run each command in `text`, and assert its exit code and standard output."""
    for command, expected_output in CONSOLE_EXAMPLE.findall(text):
        comment = EXIT_CODE_COMMENT.search(command)
        expected_exit_code = int(comment[1]) if comment else 0
        result = run_command(command.removeprefix("./run "), used_subcommands)
        transcript = f"$ {command}\n{result.stdout}{result.stderr}"
        assert result.returncode == expected_exit_code, f"wrong exit code: {transcript}"
        assert "Traceback" not in result.stderr, transcript
        assert is_output_match(expected_output, result.stdout), f"wrong output: {transcript}"


def check_pycon_block(text, namespace, page):
    """Run the doctest `text` in a copy of `namespace`, and return the updated copy."""
    test = doctest.DocTestParser().get_doctest(text, namespace, page.name, str(page), 0)
    report = []
    runner = doctest.DocTestRunner(LineOutputChecker(), verbose=False)
    result = runner.run(test, out=report.append, clear_globs=False)
    assert not result.failed, "".join(report)
    return test.globs


@parametrize_pages
def test_examples_give_the_documented_output(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    (tmp_path / "pl").symlink_to(ROOT / "pl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace, goals, used_subcommands = {}, [], set()
    for language, title, text in CODE_BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(text)
        elif language == "console":
            check_console_block(text, used_subcommands)
        elif language == "pycon":
            namespace = check_pycon_block(text, namespace, page)
        elif language == "prolog":
            goals += PROLOG_QUERY.findall(text)
    if goals:
        get_stdout(run_prolog(goals))


@parametrize_all_pages
def test_prose_lines_fit_the_maximum_width(page):
    lines = CODE_BLOCK.sub("", page.read_text()).splitlines()
    assert not [line for line in lines if len(line) > MAX_LINE_WIDTH and not line.startswith("|")]


@parametrize_all_pages
def test_relative_links_and_anchors_resolve(page):
    for link in re.findall(r"\]\((?!http)(.+?)\)", CODE_BLOCK.sub("", page.read_text())):
        filename, _, anchor = link.partition("#")
        target = page.parent / filename if filename else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in anchors, link


@pytest.mark.parametrize("expected", ["a 1\nb 2\nc 3\n", "a 1\n...\n", "...\nb ...\n...\n"])
def test_output_check_accepts_omitted_text(expected):
    assert is_output_match(expected, "a 1\nb 2\nc 3\n")


@pytest.mark.parametrize(
    "expected",
    ["", "...", "...\n...", "a ... 3", "a\n...", "b 2\n...", "...\nb 2", "...\nc 3\n...\na 1"],
)
def test_output_check_rejects_unpinned_partial_or_reordered_lines(expected):
    assert not is_output_match(expected, "a 1\nb 2\nc 3\n")


@pytest.mark.parametrize("command", ["false", "true  # exits with 1", "pydt show absent.model"])
def test_console_check_rejects_an_undocumented_exit_code(command):
    with pytest.raises(AssertionError, match="wrong exit code"):
        check_console_block(f"$ {command}\n", used_subcommands={"show"})
