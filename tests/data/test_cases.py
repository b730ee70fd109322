"""Small tables that each reproduce a bug reported against another tool."""

import csv
import io
import json

import pytest

import pydt

from support.paths import CASES
from support.runners import invoke_cli

CASE_DIRECTORIES = sorted(path.parent for path in CASES.glob("*/case.json"))

pytestmark = [
    pytest.mark.parametrize("directory", CASE_DIRECTORIES, ids=lambda directory: directory.name),
    pytest.mark.filterwarnings("ignore::pydt.DataWarning"),
]


def read_case(directory):
    case = json.loads((directory / "case.json").read_text(encoding="utf-8"))
    return case["target"], case["expect"], directory / "train.csv", directory / "test.csv"


def assert_mentions(message, words, directory):
    message = message.replace(str(directory), "")  # a directory's name must not supply the words
    assert all(word in message for word in words), message


def test_python_api_gives_expected_result(directory):
    target, expected, train, test = read_case(directory)
    if "predictions" in expected:
        assert pydt.learn(train, target=target).predict(test).tolist() == expected["predictions"]
        return
    model = pydt.learn(train, target=target) if test.exists() else None
    with pytest.raises(pydt.DataError) as error:
        model.predict(test) if model else pydt.learn(train, target=target)
    assert_mentions(str(error.value), expected["error_mentions"], directory)


def test_cli_gives_expected_result(directory, tmp_path):
    target, expected, train, test = read_case(directory)
    model = str(tmp_path / "model.pl")
    result = invoke_cli("learn", str(train), "--target", target, "-o", model)
    if test.exists():
        assert result.exit_code == 0, result.output
        result = invoke_cli("predict", model, str(test))
    if "predictions" in expected:
        assert result.exit_code == 0, result.output
        _, *rows = csv.reader(io.StringIO(result.stdout))
        assert [row[0] for row in rows] == expected["predictions"]
    else:
        assert (result.exit_code, result.stdout) == (2, "")
        assert_mentions(result.stderr, expected["error_mentions"], directory)
