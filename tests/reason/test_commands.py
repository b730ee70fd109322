"""The exit codes that a deployment relies on, and how `explain` reads a row."""

import json
import shutil
from pathlib import Path

import pytest

import pydt

from support.paths import EXAMPLES, TESTS
from support.runners import get_stdout, invoke_cli, run_cli

CASES = {
    path.parent: case
    for path in sorted(TESTS.glob("cases/*/case.json"))
    if "predictions" in (case := json.loads(path.read_text(encoding="utf-8")))["expect"]
}


@pytest.mark.usefixtures("in_tmp_path")
@pytest.mark.parametrize(
    ("command", "exit_code", "expected_text"),
    [
        ("check credit.model satisfied.pl", 0, "Proved: 1 of 1 statement."),
        ("check credit.model credit-policy.pl", 1, "VIOLATED   ignores(marital_status)"),
        ("check credit.model credit.csv", 2, "credit.csv, line 1: "),
        ("check credit.model absent.pl", 2, "absent.pl: No such file"),
        ("diff credit.model credit.model", 0, "equivalent"),
        ("diff credit.model stump.model --data credit.csv --all", 1, "of 400 rows"),
        ("diff credit.model credit.model --no-blanks", 0, "without missing or unseen"),
        ("diff credit.model credit.csv", 2, "not a pydt model"),
        ("explain credit.model credit.csv --row 400", 0, "because"),
        ("explain credit.model credit.csv --row 4 --to approve --fixed income", 0, "No change"),
        ("explain credit.model credit.csv --row 401", 2, "no row 401: credit.csv has 400"),
        ("explain credit.model credit.csv", 2, "--row N"),
        ("explain credit.model credit.csv --row 1 --fixed age", 2, "need --to"),
        ("explain credit.model credit.csv --row 1 --to review --only-up arrears", 2, "--only-up"),
        ("explain credit.model credit.csv --row 1 --picture credit.csv", 2, "also an input"),
    ],
)
def test_command_exits_with_documented_code(credit, command, exit_code, expected_text):
    for name in ("credit.csv", "credit-policy.pl"):
        shutil.copy(EXAMPLES / name, name)
    credit.save("credit.model")
    pydt.learn("credit.csv", max_depth=1).save("stump.model")
    Path("satisfied.pl").write_text("never(approve, [arrears = yes]).")
    result = invoke_cli(*command.split())
    assert result.exit_code == exit_code
    assert expected_text in (result.stderr if exit_code == 2 else result.stdout)


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("directory", CASES, ids=lambda directory: directory.name)
def test_explain_prints_predicted_class(directory, tmp_path):
    expected = CASES[directory]["expect"]["predictions"]
    pydt.learn(directory / "train.csv", target=CASES[directory]["target"]).save(tmp_path / "model")
    for row, label in enumerate(expected[:4], 1):
        arguments = tmp_path / "model", directory / "test.csv", "--row", row, "--to", expected[-1]
        result = invoke_cli("explain", *arguments)
        assert result.exit_code == 0, result.output
        assert result.stdout.startswith(f"{label}, ")


@pytest.mark.usefixtures("in_tmp_path")
@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"rules": True}], ids=str)
def test_explain_works_as_the_first_call_of_a_process(options):
    table = EXAMPLES / "credit.csv"
    model = pydt.learn(table, cost={"refuse": 3}, positive="refuse", **options)
    model.save("saved.model")
    arguments = "explain", "saved.model", table, "--row", "7", "--to", "approve"
    assert get_stdout(run_cli(*arguments)) == get_stdout(invoke_cli(*arguments))
