"""Python, the command line and the REPL agree, from a checkout and from an installed package."""

import os
import sys
from pathlib import Path

import pytest

import pydt

from support.paths import EXAMPLES, PENGUINS, ROOT, TENNIS
from support.runners import get_stdout, invoke_cli, run_cli, run_process, run_prolog
from support.single_column import LABELS, learn_column

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize(
    ("flags", "python_options", "prolog_options"),
    [
        ([], {}, "[]"),
        (
            ["--no-prune", "--min-leaf=1"],
            {"prune": False, "min_leaf": 1},
            "[prune(false), min_leaf(1)]",
        ),
        (
            ["--confidence=0.01", "--no-raising"],
            {"confidence": 0.01, "raising": False},
            "[confidence(0.01), raising(false)]",
        ),
        (["--max-depth=2"], {"max_depth": 2}, "[max_depth(2)]"),
    ],
)
def test_interfaces_learn_and_load_the_same_tree(flags, python_options, prolog_options):
    model = pydt.learn(PENGUINS, target="species", **python_options)
    model.save("python.model")
    expected = f"{model}\n"
    result = invoke_cli("learn", PENGUINS, "--target=species", *flags, "-o", "cli.model")
    assert get_stdout(result) == expected
    get_stdout(invoke_cli("facts", PENGUINS, "--target=species", "-o", "data.pl"))
    goal = f"dt_learn(data, M, {prolog_options}), dt_print(M), dt_save(M, 'repl.model')"
    assert get_stdout(run_prolog(goal, "data.pl")) == expected

    filenames = ["python.model", "cli.model", "repl.model"]
    assert [pydt.load(filename).tree for filename in filenames] == [model.tree] * 3
    assert get_stdout(invoke_cli("show", "repl.model")) == expected
    goal = f"forall(member(F, {filenames}), (dt_load(F, M), dt_print(M)))"
    assert get_stdout(run_prolog(goal)) == expected * 3


def test_goals_in_the_repl_banner_succeed():
    banner = get_stdout(run_cli("repl", TENNIS, stdin="halt.\n"))
    goals = [line.strip() for line in banner.splitlines() if line.startswith("    dt_")]
    assert len(goals) >= 3
    result = run_cli("repl", TENNIS, stdin="\n".join([*goals, "halt.\n"]))
    assert str(pydt.learn(TENNIS)) in result.stdout
    assert "Class = no" in result.stdout + result.stderr
    assert "ERROR" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (["absent.csv"], "absent.csv"),
        ([TENNIS, "--target", "golf"], "golf"),
        (["empty.csv"], "empty.csv"),
        ([TENNIS, "--confidence", "1"], "--confidence"),
        ([TENNIS, "--min-leaf", "few"], "--min-leaf"),
        ([TENNIS, "--max-depth", "-1"], "--max-depth"),
    ],
)
def test_invalid_input_prints_one_error_and_preserves_the_output_file(arguments, expected_text):
    Path("empty.csv").write_text("a,b\n")
    Path("old.model").write_text("original content")
    result = invoke_cli("learn", *arguments, "-o", "old.model")
    assert (result.exit_code, result.stdout) == (2, "")
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert expected_text in message
    assert Path("old.model").read_text() == "original content"


def test_without_prolog_help_succeeds_and_learn_names_the_package_to_install():
    env = {"PATH": "/nowhere", "LIBSWIPL_PATH": "/nowhere/libswipl.so", "SWI_HOME_DIR": "/"}
    assert "learn" in get_stdout(run_cli("--help", env=env))
    result = run_cli("learn", TENNIS, env=env)
    assert result.returncode == 2
    assert "swi-prolog" in result.stderr.splitlines()[-1] and "Traceback" not in result.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_works_in_a_directory_with_special_characters(source, tmp_path):
    def run_isolated(*command):
        """Return the stdout of `command`, run without PYTHONPATH, which may name the checkout."""
        return get_stdout(run_process(*command, env={"PYTHONPATH": None}))

    uv = os.environ.get("UV") or ROOT / ".tools" / "bin" / "uv"
    if source == "wheel":
        run_isolated(uv, "build", "--wheel", "--out-dir", "dist", ROOT)
        (package,) = Path("dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip(f"{ROOT} is not a git checkout")
    venv = tmp_path / "it's $HOME"
    run_isolated(uv, "venv", "--python", sys.executable, venv)
    run_isolated(uv, "pip", "install", "--python", venv / "bin" / "python", package)
    executable = venv / "bin" / "pydt"
    output = run_isolated(executable, "learn", TENNIS, "-o", "tennis.model")
    assert output == f"{pydt.learn(TENNIS)}\n"
    for export_format in ("prolog", "sql", "python", "html"):  # these read package data files
        output = run_isolated(executable, "export", "tennis.model", "--to", export_format)
        assert "outlook" in output


def test_example_programs_print_their_predictions():
    assert "Gentoo" in get_stdout(run_process(sys.executable, EXAMPLES / "penguins.py"))
    assert "is hired" in get_stdout(run_process("swipl", EXAMPLES / "hiring.pl"))


def test_two_prolog_exports_load_into_one_process():
    for name, labels in {"one": LABELS, "other": LABELS[::-1]}.items():
        Path(f"{name}.pl").write_text(learn_column([0, 1] * 4, labels).export("prolog", name=name))
    goal = "[one, other], one([x-0], A), other([x-0], B), print(A-B)"
    result = run_prolog(goal, load_pydt=False)
    assert (result.stdout, result.stderr) == ("no-yes", "")


def test_predict_escapes_spreadsheet_formulas():
    literals = ["+", "-", "=", "-1", "+44 20", "-1.5e-3", "-2+3", "a=b", "<=50K"]
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-cmd|x!A0"]
    rows = "".join(f"{cell},{cell}\n" * 3 for cell in literals + formulas)
    Path("cells.csv").write_text(f"=x,y\n{rows}")
    get_stdout(invoke_cli("learn", "cells.csv", "-o", "cells.model"))
    result = invoke_cli("predict", "cells.model", "cells.csv", "--keep", "=x")
    lines = get_stdout(result).splitlines()
    assert lines[0] == "prediction,'=x"
    expected = [f"{cell},{cell}" for cell in literals] + [f"'{cell},'{cell}" for cell in formulas]
    assert lines[1::3] == expected
