"""Run the command line, Python scripts, shell scripts and Prolog goals from a test.

Each `run_` function starts a subprocess, takes the keyword options of `run_process` and returns a
`subprocess.CompletedProcess`. Pass that to `get_stdout` where the process must succeed.
"""

import os
import shlex
import subprocess
import sys

from click.testing import CliRunner

from pydt.cli import main

from support.paths import PROLOG_LIBRARY

PYDT_COMMAND = (sys.executable, "-m", "pydt")
TIMEOUT_SECONDS = 300


def invoke_cli(*arguments, stdin=None):
    """Run `pydt ARGUMENTS` in this process; return click's result (exit_code, stdout, stderr)."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin)


def run_process(*command, stdin="", cwd=None, env=None, timeout=TIMEOUT_SECONDS):
    """Run `command` and capture its output: UTF-8 text, or bytes if `stdin` is bytes.

    `env` overrides variables of the current environment; a value of None unsets the variable.
    """
    variables = {**os.environ, **(env or {})}
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        encoding=None if isinstance(stdin, bytes) else "utf-8",
        cwd=cwd,
        env={name: str(value) for name, value in variables.items() if value is not None},
        timeout=timeout,
    )


def run_cli(*arguments, **options):
    """Run `pydt ARGUMENTS` in a subprocess."""
    return run_process(*PYDT_COMMAND, *map(str, arguments), **options)


def run_python(script, *arguments, **options):
    """Run the Python source text `script`, with `arguments` as `sys.argv[1:]`."""
    return run_process(sys.executable, "-c", script, *map(str, arguments), **options)


def run_shell(script, **options):
    """Run `script` with sh, where `pydt` is the command line under test."""
    define_pydt = f'pydt() {{ {shlex.join(PYDT_COMMAND)} "$@"; }}'
    return run_process("sh", "-c", f"{define_pydt}; {script}", **options)


def run_prolog(goal, *files, load_pydt=True, flags=(), **options):
    """Run `goal` in SWI-Prolog, after loading pydt (if `load_pydt`) and then the *.pl `files`.

    `goal` is text without a final period, or a list of independent goals. `flags` are further
    options of swipl. The exit code is nonzero if a goal fails or an error is printed.
    """
    goals = [goal] if isinstance(goal, str) else goal
    goal_flags = [argument for text in goals for argument in ("-g", text)]
    sources = [PROLOG_LIBRARY, *files] if load_pydt else files
    command = ["swipl", "-q", "--on-error=status", *flags, *goal_flags, "-t", "halt", *sources]
    return run_process(*command, **options)


def get_stdout(result):
    """Return the stdout of a `run_` function or `invoke_cli`, asserting that its exit code is 0."""
    is_subprocess = isinstance(result, subprocess.CompletedProcess)
    exit_code = result.returncode if is_subprocess else result.exit_code
    assert exit_code == 0, f"exit code {exit_code}: {result.stderr or result}"
    return result.stdout
