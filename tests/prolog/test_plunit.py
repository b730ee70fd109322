"""The plunit suites. A leftover choice point is a warning, and fails them."""

import subprocess
from pathlib import Path

import pytest

SUITES = sorted(Path(__file__).parent.glob("*.plt"))


def test_there_are_suites():
    assert SUITES


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.stem)
def test_plunit(suite):
    strict = ["--on-warning=status", "--on-error=status"]
    command = ["swipl", *strict, "-g", "run_tests", "-t", "halt", suite]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout + done.stderr
