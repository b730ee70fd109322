"""Output is never lost, truncated, altered or written over an input."""

import csv
import io
import os
import shlex
import signal
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pydt
from pydt.cli import main
from pydt.cli.paths import Command
from pydt.cli.writers import deduplicate_names
from pydt.cli.writers.csv_writer import FieldFormatter

from support.paths import PENGUINS, PROLOG_LIBRARY
from support.runners import PYDT_COMMAND, invoke_cli, run_python, run_shell


@pytest.fixture(autouse=True)
def input_files(in_tmp_path):
    Path("data.csv").write_text("x,y\n" + "1,a\n2,b\n" * 4)
    Path("policy.pl").write_text("ignores(x).\n")
    pydt.learn("data.csv").save("model")


def invoke_line(command_line):
    return invoke_cli(*shlex.split(command_line))


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


# Output paths


def test_every_command_validates_its_paths():
    assert all(isinstance(command, Command) for command in main.commands.values())


@pytest.mark.parametrize(
    "command",
    [
        "learn data.csv -o hard-link",
        "learn data.csv --auto --plot-tuning data.svg",
        "learn parts -o parts/year=1/0.parquet",
        "learn parts -o linked.parquet",
        "learn data.csv --related parts:x -o parts/year=1/0.parquet",
        "learn data.csv --related orders=orders.svg:x --auto --plot-tuning orders.svg",
        "learn data.csv --background policy.pl -o policy.pl",
        "learn problem.b -o problem.n",
        "evaluate data.csv --model model -o model",
        "predict model parts -o linked.parquet",
        "explain model data.csv --related orders.svg:x --picture orders.svg",
        "explain model data.csv --background orders.svg --picture orders.svg",
        "export model --to json -o ./model",
        "trace parts -o linked.parquet",
        "facts parts -o linked.parquet",
    ],
)
def test_output_path_that_is_an_input_is_rejected(command):
    Path("parts/year=1").mkdir(parents=True)
    for name in ("parts/year=1/0.parquet", "linked.parquet"):
        pl.read_csv("data.csv").write_parquet(name)
    Path("parts/1.parquet").symlink_to("../linked.parquet")
    Path("hard-link").hardlink_to("data.csv")
    Path("data.svg").symlink_to("data.csv")
    for name in ("orders.svg", "problem.b", "problem.n"):
        Path(name).write_text("x\n1\n")
    contents = read_files()
    result = invoke_line(command)
    assert (result.exit_code, "is also an input" in result.stderr) == (2, True), result.stderr
    assert read_files() == contents


@pytest.mark.parametrize(
    "command",
    [
        "learn - -o data.csv < data.csv",
        "predict model data.csv >> data.csv",
        "check model policy.pl >> policy.pl",
    ],
)
def test_redirection_to_an_input_is_rejected(command):
    contents = read_files()
    result = run_shell(f"pydt {command}")
    assert (result.returncode, "is also an input" in result.stderr) == (2, True), result.stderr
    assert read_files() == contents


def test_file_consulted_by_the_background_is_not_overwritten():
    Path("main.pl").write_text(":- modeb(1, is_large(+x)).\n:- [more].\n")
    Path("more.pl").write_text("is_large(X) :- X > 1.\n")
    contents = read_files()
    result = invoke_line("learn data.csv --background main.pl -o more.pl")
    assert (result.exit_code, "is also an input" in result.stderr) == (2, True), result.stderr
    assert read_files() == contents


def test_unrelated_file_is_replaced_and_keeps_its_mode():
    Path("parts").mkdir()
    pl.read_csv("data.csv").write_parquet("parts/0.parquet")
    output_path = Path("parts/notes.csv")
    output_path.write_text("old")
    output_path.chmod(0o660)
    assert invoke_line(f"learn parts -o {output_path}").exit_code == 0
    assert (pydt.load(output_path).size, output_path.stat().st_mode & 0o777) == (2, 0o660)


def test_duplicate_output_paths_are_rejected():
    Path("link.svg").symlink_to("new.svg")
    for name in ("new.svg", "./new.svg", "link.svg"):
        result = invoke_line(f"learn data.csv --auto -o {name} --plot-tuning new.svg")
        assert (result.exit_code, "are the same file" in result.stderr) == (2, True)
    assert not Path("new.svg").exists()


@pytest.mark.parametrize(
    "command",
    [
        "learn absent.csv -o",
        "learn absent.csv --auto --plot-tuning",
        "evaluate absent.csv -o",
        "trace absent.csv -o",
        "facts absent.csv -o",
        "predict absent absent.csv -o",
        "export absent --to sql -o",
        "explain absent absent.csv --picture",
    ],
)
def test_bad_output_path_is_reported_before_any_input_is_read(command):
    Path("directory.svg").mkdir()
    Path("loop.svg").symlink_to("loop.svg")
    names = sorted(os.listdir())
    for path, message in {
        "missing/a.svg": "No such file or directory",
        "data.csv/a.svg": "Not a directory",
        "directory.svg": "Is a directory",
        "new.svg/": "Is a directory",
        "loop.svg": "Too many levels of symbolic links",
        "a" * 300 + ".svg": "File name too long",
    }.items():
        result = invoke_line(f"{command} {path}")
        assert (result.exit_code, result.stderr) == (2, f"Error: {path}: {message}\n")
    assert "is empty" in invoke_line(f"{command} ''").stderr
    assert sorted(os.listdir()) == names


def test_picture_suffix_is_checked_before_any_input_is_read():
    assert "must end in .svg" in invoke_line("explain absent absent.csv --picture a.png").stderr


def test_learn_writes_the_model_to_standard_output():
    result = invoke_line("learn data.csv -o -")
    assert result.stdout == Path("model").read_text()
    assert str(pydt.load("model")) in result.stderr
    assert not Path("-").exists()


def test_descriptor_path_is_appended_to():
    model, log_path = pydt.load("model"), Path("log")
    log_path.write_text("first\n")
    assert run_shell("pydt learn data.csv -o /dev/stdout >> log").returncode == 0
    with log_path.open("a") as log:
        Path("link").symlink_to(f"/dev/fd/{log.fileno()}")
        model.save("link")
    assert log_path.read_text() == "first\n" + Path("model").read_text() * 2


def test_dt_save_keeps_the_mode_and_appends_to_a_descriptor():
    Path("model").chmod(0o600)
    goal = "dt_load(model, M), dt_save(M, model), dt_save(M, new), dt_save(M, '/dev/stdout')"
    command = ["swipl", "-q", "-g", goal, "-t", "halt", str(PROLOG_LIBRARY)]
    result = run_shell(f"umask 022; echo first > log; {shlex.join(command)} >> log")
    assert (result.returncode, result.stderr) == (0, "")
    assert [Path(name).stat().st_mode & 0o777 for name in ("model", "new")] == [0o600, 0o644]
    assert Path("log").read_text() == "first\n" + Path("model").read_text()


# Failed writes and closed streams


@pytest.mark.parametrize(
    ("command", "unbuffered", "message"),
    [
        ("ulimit -f 1; pydt export model --to python > a", "1", "standard output: File too large"),
        ("ulimit -f 1; pydt export model --to python > a", "", "standard output: File too large"),
        ("ulimit -f 1; pydt export model --to python -o a.py", "", "a.py: File too large"),
        ("pydt --help > /dev/full", "", "No space left on device"),
        ("pydt show model >&-", "", "standard output: Bad file descriptor"),
        ("pydt learn - <&-", "", "cannot read standard input: Bad file descriptor"),
    ],
)
def test_stream_error_prints_one_message_and_exits_with_2(command, unbuffered, message):
    result = run_shell(command, env={"PYTHONUNBUFFERED": unbuffered})
    assert (result.returncode, result.stderr) == (2, f"Error: {message}\n")
    assert not list(Path().glob(".pydt-*"))


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_unwritable_standard_error_does_not_affect_the_result(redirection):
    result = run_shell(f"pydt learn data.csv {redirection}")
    assert (result.returncode, result.stdout) == (0, f"{pydt.load('model')}\n")


@pytest.mark.parametrize("command", ["predict model data.csv", "--help"])
def test_closed_pipe_exits_with_141(command):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "w") as pipe:
        result = subprocess.run(
            [*PYDT_COMMAND, *command.split()], stdout=pipe, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr) == (141, b"")


# Signals


def run_cli_after(setup, command):
    script = f"""
import os, signal, sys
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_DFL)
{setup}
from pydt.__main__ import main
main()
"""
    return run_python(script, *command.split(), timeout=60)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_keeps_the_old_output_and_leaves_no_temporary_file(number):
    Path("predictions.csv").write_text("old")
    contents = read_files()
    setup = f"os.fsync = lambda _: os.kill(os.getpid(), {number:d})"
    result = run_cli_after(setup, "predict model data.csv -o predictions.csv")
    assert (result.returncode, result.stderr) == (128 + number, "")
    assert read_files() == contents


@pytest.mark.parametrize("module", ["threading", "click"])
def test_sigint_during_imports_exits_with_130(module):
    setup = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules.pop({module!r}, None)
class Interrupter:
    def find_spec(name, *_):
        if name == {module!r}:
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter)
"""
    result = run_cli_after(setup, "show model")
    assert (result.returncode, result.stderr) == (130, "")


def test_sigint_in_native_code_exits_with_130():
    setup = """
import polars, pydt.model, threading  # polars installs a SIGINT handler of its own
def block_in_prolog(_):
    from pyswip import Prolog
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    list(Prolog.query("repeat, fail"))
pydt.model.Model.__str__ = block_in_prolog
"""
    result = run_cli_after(setup, "show model")
    assert (result.returncode, result.stderr) == (130, "")


# CSV


@pytest.mark.parametrize(
    "cell",
    [
        *("=1+1", " =A1", "\t=x", "@SUM(1)", "-2+t.dist.2t(1,2)", "+log10 (5)", "-1\n+cmd|x"),
        *("+A1", "-$B$2", "-1+ab12", "+R1C1", "+A:A", "-'My sheet'!total", "+Table[x]"),
    ],
)
def test_formula_is_escaped(cell):
    formatter = FieldFormatter()
    assert list(csv.reader(formatter.format_cells([cell, cell]))) == [[f"'{cell}"]] * 2
    assert formatter.escaped_count == 2


def test_non_formula_cells_are_unchanged():
    cells = ["=", "+", "-", "+ve", "-ve", "@ann", "-Xk3_a", "+44 (20) 7946", "-1.5e-3", "-1.e5"]
    cells += ["-2+3", "+05:30", "-5%", "-inf", "a=b", "f(x)", "a|b", "", 'a,"b"', "a\rb", "a\nb"]
    formatter = FieldFormatter()
    line = ",".join(formatter.format_cells(cells))
    assert list(csv.reader(io.StringIO(line, newline=""))) == [cells]
    assert formatter.escaped_count == 0


def test_predict_counts_escaped_cells_and_repeats_no_header():
    Path("new.csv").write_text("x,prediction,p_a\n1,=A1,@ann\n2,=A1,-ve\n")
    result = invoke_line("predict model new.csv --proba --keep prediction --keep p_a")
    header, *rows = csv.reader(result.stdout.splitlines())
    assert header == ["prediction", "p_a", "p_b", "prediction_2", "p_a_2"]
    assert [[row[0], *row[3:]] for row in rows] == [["a", "'=A1", "@ann"], ["b", "'=A1", "-ve"]]
    assert "escaped 2 cells" in result.stderr
    assert deduplicate_names(["a", "a", "a_2", "a"]) == ["a", "a_3", "a_2", "a_4"]


@pytest.mark.parametrize("max_count", [1, 100, 10**6])
def test_probabilities_equal_predict_proba_for_any_part_size(max_count, monkeypatch):
    monkeypatch.setattr("pydt.cli.prediction_table.MAX_BATCH_CELL_COUNT", max_count)
    frame = pl.read_csv(PENGUINS, null_values="NA")
    model = pydt.learn(frame, target="species")
    model.save("model")
    is_missing = pl.int_range(pl.len()) % 3 == 0
    frame = frame[::4].with_columns(pl.when(~is_missing).then("flipper_length_mm"))
    frame.write_csv("new.csv")
    predictions = pl.read_csv(invoke_line("predict model new.csv --proba").stdout_bytes)
    assert predictions["prediction"].to_list() == model.predict(frame).tolist()
    expected = model.predict_proba(frame).round(12)
    np.testing.assert_array_equal(predictions.drop("prediction").to_numpy(), expected)


def test_probabilities_take_less_memory_than_their_matrix():
    class_count, row_count = 100, 20_000
    codes = list(range(class_count)) * 4
    pydt.learn({"x": codes}, [f"class{code}" for code in codes]).save("model")
    Path("new.csv").write_text("x\n" + "".join(f"{i % class_count}\n" for i in range(row_count)))
    assert invoke_line("predict model data.csv --proba").exit_code == 0  # imports the modules
    tracemalloc.start()
    try:
        assert invoke_line("predict model new.csv --proba -o /dev/null").exit_code == 0
        _, peak_size = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_size < 8 * class_count * row_count
