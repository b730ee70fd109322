"""The option table agrees with Prolog's, the command line and the scikit-learn estimator."""

import re

import pytest

from pydt.cli import main
from pydt.options import LearnerKeywords, LearnKeywords, RelationalKeywords
from pydt.sklearn import TreeClassifier, TreeRegressor

from support.runners import get_stdout, run_prolog

PYTHON_TYPE_NAMES = {
    "boolean": "boolean",
    "fraction": "number",
    "positive_number": "number",
    "nonneg_number": "number",
    "squared_amount": "number",
    "positive_fraction": "number",
    "list": "text",
    "any": "path",
    "class_name": "text",
    "nonneg": "integer",
    "positive_integer": "integer",
    "between": "integer",
    "oneof": "choice",
    "column_name": "text",
}
FLAGS = {parameter.name: parameter for parameter in main.commands["learn"].params}


@pytest.fixture(scope="module")
def prolog_options():
    """The type and the default of each option, as text."""
    goal = (
        "forall(pydt_options:learning_option(Name, Type, Default),"
        " format('~w ~w ~w~n', [Name, Type, Default]))"
    )
    rows = map(str.split, get_stdout(run_prolog(goal)).splitlines())
    return {name: (type_text, default) for name, type_text, default in rows}


def test_python_and_prolog_declare_the_same_options(prolog_options):
    assert prolog_options.keys() == LearnerKeywords.__optional_keys__ | {"task"}


@pytest.mark.parametrize("name", ["task", "algorithm", "criterion", "missing", "metric"])
def test_python_and_prolog_declare_the_same_choices(name, prolog_options):
    assert prolog_options[name][0] == f"oneof([{','.join(FLAGS[name].type.choices)}])"


@pytest.mark.parametrize("name", sorted(LearnerKeywords.__optional_keys__))
def test_flag_has_the_type_and_documents_the_default_of_prolog(name, prolog_options):
    (type_text, default), flag = prolog_options[name], FLAGS[name]
    assert flag.type.name == PYTHON_TYPE_NAMES[type_text.partition("(")[0]]
    if flag.is_flag and not flag.secondary_opts:
        assert flag.flag_value is (default == "false")
    elif default != "none":
        assert re.findall(r"\[default: (.*?)[];]", flag.help) == [default]


@pytest.mark.parametrize("command", ["learn", "evaluate"])
def test_command_has_a_flag_for_every_keyword(command):
    names = {parameter.name for parameter in main.commands[command].params}
    assert names >= LearnKeywords.__optional_keys__


CLASSIFICATION_KEYWORDS = {
    *("criterion", "missing", "smoothing", "cost", "positive", "confidence"),
    *("collapse", "raising", "group_values", "wide_gaps", "rules", "class_weight"),
}


@pytest.mark.parametrize(
    ("estimator", "inapplicable"),
    [(TreeClassifier(), {"linear_leaves"}), (TreeRegressor(), CLASSIFICATION_KEYWORDS)],
)
def test_estimator_has_a_parameter_for_every_applicable_keyword(estimator, inapplicable):
    for_files = {"header", "sheet", "decimal", "date_order"}
    relational = {*RelationalKeywords.__optional_keys__, "literals"}
    given_to_fit_or_splitter = {"target", "task", "weight", "group"}
    keywords = LearnKeywords.__optional_keys__ - for_files - relational - given_to_fit_or_splitter
    assert estimator.get_params() == dict.fromkeys({*keywords, "class_weight"} - inapplicable)
