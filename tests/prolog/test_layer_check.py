"""check_layers.pl reports each kind of violation. CI runs it on pl/."""

from pathlib import Path

import pytest

from support.runners import run_process

CHECK = Path(__file__).with_name("check_layers.pl")


def check_layers(directory, sources):
    for name, body in sources.items():
        path = directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f":- module({path.stem}, [{path.stem}/0]).\n{body}\n{path.stem}.\n")
    command = ["swipl", "-q", "--on-warning=status", "-g", "main", "-t", "halt", CHECK, "--"]
    return run_process(*command, directory)


def test_import_from_lower_layer_passes(tmp_path):
    result = check_layers(tmp_path, {"tree/a.pl": ":- use_module('../data/b').", "data/b.pl": ""})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ({"data/a.pl": ":- use_module('../tree/b').", "tree/b.pl": ""}, "uses_higher_layer"),
        ({"data/a.pl": ":- autoload('../tree/b', [b/0]).", "tree/b.pl": ""}, "uses_higher_layer"),
        ({"data/a.pl": "a :- b:b.", "tree/b.pl": ""}, "uses_higher_layer"),
        ({"data/a.pl": ":- use_module(b).", "data/b.pl": ":- autoload(a)."}, "import cycle"),
        ({"text/a.pl": "a :- _ = rule_list(_)."}, "uses_private_term(rule_list/1)"),
        ({"misc/a.pl": ""}, "is in no layer"),
    ],
)
def test_violation_fails(tmp_path, sources, expected):
    result = check_layers(tmp_path, sources)
    assert result.returncode == 1
    assert expected in result.stderr
