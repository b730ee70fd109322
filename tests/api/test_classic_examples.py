"""The classic learners' worked examples, through Python and through the command line."""

import json
import re

import numpy as np
import polars as pl
import pytest

import pydt
from pydt import Leaf, Threshold

from support.paths import EXAMPLES
from support.printed_models import get_body_lines
from support.runners import get_stdout, invoke_cli

RECRUITMENT, READS = EXAMPLES / "recruitment.csv", EXAMPLES / "reads.csv"
STEPS = "x,class 1,a 2,a 3,a 4,b 5,b 6,b"
XOR = "p,q,class" + " n,n,a n,y,b y,n,b y,y,a" * 25


def invoke_command(name, path, *flags, **options):
    """Run `pydt NAME PATH FLAGS`, with each keyword option as the flag of the same name."""
    for option, value in options.items():
        flag = option.replace("_", "-")
        flags += (f"--no-{flag}",) if value is False else (f"--{flag}", str(value))
    return invoke_cli(name, path, *flags)


class PythonInterface:
    def format_tree(self, path, **options):
        return str(pydt.learn(path, **options))

    def get_trace(self, path, **options):
        return json.loads(pydt.trace(path, **options).export("json"))


class CliInterface:
    def format_tree(self, path, **options):
        return get_stdout(invoke_command("learn", path, **options))

    def get_trace(self, path, **options):
        return json.loads(get_stdout(invoke_command("trace", path, to="json", **options)))


@pytest.fixture(params=[PythonInterface, CliInterface])
def interface(request):
    return request.param()


@pytest.fixture
def write_csv(tmp_path):
    """Return a function that writes space-separated `rows` to a CSV file and returns its path."""

    def write_rows(rows):
        (tmp_path / "table.csv").write_text(rows.replace(" ", "\n"))
        return tmp_path / "table.csv"

    return write_rows


def strip_counts(tree_text):
    """Return the printed tree `tree_text` without its counts, on one line."""
    lines = (re.sub(r"(-> +\S+).*", r"\1", line) for line in get_body_lines(tree_text))
    return "; ".join(" ".join(line.split()) for line in lines)


def round_field(steps, key, decimals=4):
    return [round(step[key], decimals) for step in steps]


def test_reads_gains_and_tree_match_textbook(interface):
    root = interface.get_trace(READS, algorithm="dtlearn")["nodes"][0]
    assert root["entropy"] == pytest.approx(1)
    assert round_field(root["candidates"], "gain") == [0, 0.1498, 0.5820, 0]
    tree = (
        "short = false -> false; short = true; | new = false; | | known = false -> false; "
        "| | known = true -> true; | new = true -> true"
    )
    assert (
        strip_counts(interface.format_tree(READS, algorithm="dtlearn"))
        == strip_counts(interface.format_tree(READS))
        == tree
    )


@pytest.mark.parametrize("algorithm", ["dtlearn", "id3", "c45"])
def test_xor_is_one_leaf(interface, write_csv, algorithm):
    assert interface.format_tree(write_csv(XOR), algorithm=algorithm).startswith(
        "always  ->  a  50 of 100"
    )


def test_rounding_error_is_not_a_gain(interface, write_csv):
    path = write_csv("a,goal y,true" + " y,false" * 4 + " n,true" * 2 + " n,false" * 8)
    assert interface.format_tree(path, algorithm="dtlearn").startswith(
        "always  ->  false  12 of 15"
    )


def test_dtlearn_accepts_numeric_values_and_any_column_name(interface, write_csv):
    tree_text = interface.format_tree(write_csv("none,goal 0,0 1,1"), algorithm="dtlearn")
    assert strip_counts(tree_text) == "none <= 0 -> 0; none > 0 -> 1"


@pytest.mark.parametrize(
    ("rows", "name"),
    [(STEPS, "x"), ("a,b,goal p,u,y q,v,n p,w,y", "b"), ("a,goal p,u q,v p,w", "goal")],
)
def test_dtlearn_rejects_non_binary_column(write_csv, rows, name):
    message = f"two-valued columns, and {name} has"
    with pytest.raises(pydt.DataError, match=message):
        pydt.learn(write_csv(rows), algorithm="dtlearn")
    result = invoke_command("learn", write_csv(rows), algorithm="dtlearn")
    assert result.exit_code == 2 and message in result.stderr


def test_min_split_stops_growth(interface, write_csv):
    assert (
        strip_counts(interface.format_tree(write_csv(STEPS), min_split=6))
        == "x <= 3 -> a; x > 3 -> b"
    )
    assert strip_counts(interface.format_tree(write_csv(STEPS), min_split=7)) == "always -> a"


def test_learn_accepts_matrix_and_label_vector():
    matrix, labels = np.arange(1, 7).reshape(6, 1), np.array([1, 1, 1, 2, 2, 2])
    assert pydt.learn(matrix, labels, min_split=6).tree == Threshold("x0", 3, Leaf(1), Leaf(2))
    assert pydt.learn(np.ones((7, 1)), [1, 1, 2, 2, 10, 10, 10]).tree == Leaf(10)


def test_nominal_and_numeric_override_inferred_type(interface, write_csv):
    path = write_csv("x,class 5,a 5,a 5,a 6,b 6,b 6,b")
    assert strip_counts(interface.format_tree(path, nominal="x")) == "x = 5 -> a; x = 6 -> b"
    path = write_csv("x,class 05,a 05,a 05,a 06,b 06,b 06,b")
    assert strip_counts(interface.format_tree(path, numeric="x")) == "x <= 5 -> a; x > 5 -> b"


@pytest.mark.parametrize(
    ("options", "gain"), [({"algorithm": "id3"}, 1), ({}, 0.736), ({"min_leaf": 1}, 0.613)]
)
def test_threshold_gain_includes_mdl_penalty(interface, write_csv, options, gain):
    [candidate] = interface.get_trace(write_csv(STEPS), **options)["nodes"][0]["candidates"]
    assert (candidate["threshold"], round(candidate["gain"], 3)) == (3, gain)
    assert candidate["gain"] + candidate["penalty"] == pytest.approx(1)


def test_recruitment_entropies_match_textbook(interface):
    root, boring, *_ = interface.get_trace(RECRUITMENT, algorithm="id3")["nodes"]
    assert round_field([root], "entropy") == [0.9710]
    assert round_field(root["candidates"], "conditional_entropy") == [0.6, 0.3245, 0.8265]
    assert round_field(root["candidates"], "ratio") == [0.2361, 0.4115, 0.1115]
    assert round_field(root["candidates"][0]["branches"], "entropy", 3)[0] == 0.918
    assert round_field(boring["candidates"], "conditional_entropy") == [0, 0.6887]


def test_recruitment_trees_match_textbook(interface):
    other_branches = "com = liar -> no; com = ok -> yes"
    textbook = (
        "com = boring; | prog = average -> no; | prog = good -> yes; | prog = poor -> no; "
        + other_branches
    )
    assert strip_counts(interface.format_tree(RECRUITMENT, algorithm="id3")) == textbook
    assert strip_counts(interface.format_tree(RECRUITMENT, min_leaf=1, prune=False)) == textbook
    for options in ({}, {"min_leaf": 1}, {"prune": False}):
        assert (
            strip_counts(interface.format_tree(RECRUITMENT, **options))
            == "com = boring -> no; " + other_branches
        )


def test_recruitment_pruning_estimates_match_textbook(interface):
    boring, root = interface.get_trace(RECRUITMENT, min_leaf=1)["prunings"]
    assert [round(boring[key], 2) for key in ("as_tree", "as_leaf")] == [2.50, 2.17]
    estimates = [round(root[key], 2) for key in ("as_leaf", "as_branch", "as_tree")]
    assert estimates == [5.56, 5.56, 4.39]
    assert (boring["choice"], root["choice"]) == ("leaf", "keep")


@pytest.mark.parametrize(("root", "expected"), [("prog", "no"), ("com", "no"), ("pres", "yes")])
def test_prediction_depends_on_forced_root(tmp_path, write_csv, root, expected):
    model = pydt.learn(RECRUITMENT, algorithm="id3", root=root)
    assert model.tree.attribute == root
    assert model.predict({"prog": "poor", "com": "liar", "pres": "neat"}) == expected
    invoke_command("learn", RECRUITMENT, algorithm="id3", root=root, output=tmp_path / "model")
    result = invoke_command(
        "predict", tmp_path / "model", write_csv("prog,com,pres poor,liar,neat")
    )
    assert result.stdout.split()[1] == expected


def test_missing_value_is_split_fractionally(interface, write_csv):
    path = write_csv(RECRUITMENT.read_text().replace("good,ok,neat", "good,?,neat"))
    com = interface.get_trace(path)["nodes"][0]["candidates"][1]
    assert round_field([com], "gain", 3) + round_field([com], "split_information", 3) == [
        0.502,
        1.846,
    ]
    assert round_field(com["branches"], "weight", 2) == [4.44, 3.33, 2.22]
    assert com["unknown"] == {"no": 0, "yes": 1}


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
def test_unseen_value_takes_weighted_vote():
    unseen_row = pl.DataFrame({"com": ["shy"]})
    assert pydt.learn(RECRUITMENT).predict_proba(unseen_row)[0] == pytest.approx([0.6, 0.4])


def test_best_ratio_needs_average_gain(interface, write_csv):
    path = write_csv("a,b,class" + " t,t,y f,t,y" * 2 + " f,f,y" + " f,f,n" * 4 + " f,t,n")
    a, b = interface.get_trace(path)["nodes"][0]["candidates"]
    assert round_field([a, b], "gain", 3) + round_field([a], "ratio", 3) == [0.236, 0.278, 0.328]
    assert (a["verdict"], b["verdict"]) == ("below_average", "best")


def test_pure_leaves_can_be_pruned(interface, write_csv):
    [step] = interface.get_trace(write_csv("v,class" + " p,a" * 6 + " q,a" * 9 + " r,b"))[
        "prunings"
    ]
    assert (round(step["as_tree"], 2), round(step["as_leaf"], 2)) == (3.27, 2.48)
    assert (round(step["as_leaf"] / 16, 4), step["choice"]) == (0.1547, "leaf")
