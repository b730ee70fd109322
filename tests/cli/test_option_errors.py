"""Option errors on the command line name flags, and values as they were typed."""

import pytest

from support.runners import invoke_cli


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{n},{'bad' if n % 2 else 'auto=true'}\n" for n in range(20))
    (tmp_path / "data.csv").write_text(f"x,y\n{rows}")
    (tmp_path / "visits.csv").write_text("x,count\n1,2\n2,3\n")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("learn --metric auc", "--metric sets the score that tuning optimises, so it needs --auto"),
        ("learn --criterion gini", "--criterion does not apply to --algorithm c45;"),
        ("learn --rules --missing branch", "--missing branch cannot be used with --rules:"),
        ("learn --ccp-alpha 0.1 --no-prune", "--ccp-alpha 0.1 cannot be used with --no-prune:"),
        ("learn --auto --rules", "--auto cannot be used with --rules:"),
        ("learn --auto --related visits.csv:x", "--auto cannot be used with related tables"),
        ("learn --sheet a", "--sheet applies to a workbook"),
        ("learn --cost bad=inf", "--cost must be a finite positive number, not inf"),
        ("learn --cost bad=1e16", "--cost must be less than 1e+15, not 10000000000000000"),
        ("learn --smoothing inf", "--smoothing must be less than 1e+15, not inf"),
        ("learn --smoothing -inf", "--smoothing must be a number, 0 or more, not -inf"),
        ("learn --cost bad=5 --cost bad=3", "--cost cannot be given twice for 'bad'"),
        ("learn --ordinal x=1,2 --ordinal x=2,1", "--ordinal cannot be given twice for 'x'"),
        ("learn --positive a", "--positive must name a class of y, not a; the classes are: auto="),
        ("trace --max-leaves 3", "--max-leaves cannot be used in a trace without --algorithm cart"),
    ],
)
def test_option_error_uses_command_line_syntax(arguments, expected):
    result = invoke_cli(*arguments.split(), "data.csv")
    assert result.exit_code == 2 and f"Error: {expected}" in result.stderr, result.stderr
