"""docs/api.md lists exactly the public names, with their signatures.

The documented names are the code spans in the first column of its tables. The actual names come
from introspection of the Python objects, the click commands and the Prolog modules.
"""

import dataclasses
import inspect
import re
from annotationlib import Format
from enum import Enum
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAliasType, get_args, get_type_hints

import click

import pydt
import pydt.sklearn
from pydt.cli import main
from pydt.options import LearnKeywords, PredictKeywords

from support.paths import EXAMPLES, ROOT
from support.runners import get_stdout, invoke_cli, run_prolog

REFERENCE = (ROOT / "docs" / "api.md").read_text()
CODE_SPAN = re.compile(r"`(.+?)`")
CELL_SEPARATOR = re.compile(r"(?<!\\)\|")
ESTIMATOR_CLASSES = (pydt.sklearn.TreeClassifier, pydt.sklearn.TreeRegressor)


def read_rows(heading):
    """Return the cells of each table row in the first section with this `heading`."""
    level = heading.split()[0]
    pattern = rf"^{heading}\n(.*?)(?=^#{{1,{len(level)}}} |\Z)"
    section = re.search(pattern, REFERENCE, re.M | re.S)[1]
    lines = [line for line in section.splitlines() if line.startswith("| `")]
    return [CELL_SEPARATOR.split(line)[1:-1] for line in lines]


def read_names(heading):
    """Return the code spans in the first column of the section with this `heading`."""
    return {name for row in read_rows(heading) for name in CODE_SPAN.findall(row[0])}


def format_indicator(head):
    """Return `name/2` for the Prolog `head` `name(+A, -B)`."""
    return f"{head.partition('(')[0]}/{head.count(',') + 1}"


def query_prolog(goal, *files):
    """Return the lines that `goal` prints, as a set."""
    return set(get_stdout(run_prolog(goal, *files)).splitlines())


def format_signature(function):
    """Return the parameter list of `function`, without `self` and annotations."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def is_defined_in_pydt(value):
    return value.__module__.partition(".")[0] == "pydt"


def find_classes(annotation):
    """Return the classes of pydt that occur in `annotation`. Enums are documented as strings."""
    if isinstance(annotation, TypeAliasType):
        return find_classes(annotation.__value__)
    if isinstance(annotation, type) and not issubclass(annotation, Enum):
        return {annotation} if is_defined_in_pydt(annotation) else set()
    return {cls for argument in get_args(annotation) for cls in find_classes(argument)}


def get_public_members(cls):
    """Return the result type of each public member that pydt defines, by name and signature."""
    members = {}
    for base in filter(is_defined_in_pydt, cls.__mro__):
        for name, member in vars(base).items():
            # scikit-learn adds the set_*_request methods to every estimator.
            if name.startswith("_") or re.fullmatch(r"set_\w+_request", name):
                continue
            if inspect.isfunction(member):
                members[name + format_signature(member)] = get_type_hints(member).get("return")
            elif isinstance(member, property | cached_property):
                getter = member.fget if isinstance(member, property) else member.func
                members[name] = get_type_hints(getter)["return"]
            else:
                members[name] = None
    if dataclasses.is_dataclass(cls):
        members |= {field.name: field.type for field in dataclasses.fields(cls)}
    return {name: value for name, value in members.items() if not name.startswith("_")}


def list_python_names():
    """Return the exports, and the members of the classes that they are or transitively return."""
    constructible = {pydt.Rule, pydt.Condition, pydt.RegressionLeaf, *ESTIMATOR_CLASSES}
    constructible |= find_classes(pydt.Tree)
    names, pending_classes, visited_classes = set(), set(), set()
    for module in (pydt, pydt.sklearn):
        for name in module.__all__:
            value = getattr(module, name)
            is_function = inspect.isfunction(value)
            signature = format_signature(value) if is_function or value in constructible else ""
            names.add(f"{module.__name__}.{name}{signature}")
            annotation = get_type_hints(value)["return"] if is_function else value
            pending_classes |= find_classes(annotation)
    while pending_classes:
        cls = pending_classes.pop()
        visited_classes.add(cls)
        for name, result_type in get_public_members(cls).items():
            names.add(f"{cls.__name__}.{name}")
            pending_classes |= find_classes(result_type) - visited_classes
    return names


def list_fitted_attributes():
    estimators = [cls().fit({"x": [1, 2, 3, 4]}, [0, 0, 1, 1]) for cls in ESTIMATOR_CLASSES]
    return {
        f"{type(estimator).__name__}.{name}"
        for estimator in estimators
        for name in vars(estimator).keys() - estimator.get_params().keys()
        if not name.startswith("_")
    }


def test_python_names_and_signatures_match():
    assert read_names("## Python") == list_python_names() | list_fitted_attributes()


def test_commands_and_their_arguments_match():
    usages = {
        " ".join(["pydt", name, *command.collect_usage_pieces(click.Context(command))[1:]])
        for name, command in main.commands.items()
    }
    assert {name for name in read_names("## Commands") if not name.startswith("-")} == usages


def test_flags_of_each_command_match():
    documented, commands = set(), []
    flag_rows = [row for row in read_rows("## Commands") if row[0].startswith(" `-")]
    for row in flag_rows + read_rows("## Options"):
        commands = CODE_SPAN.findall(row[-2]) or commands
        flags = [usage.split()[0] for usage in CODE_SPAN.findall(row[0])]
        documented |= {(command, flag) for command in commands for flag in flags}
    assert documented == {
        (name, flag)
        for name, command in main.commands.items()
        for parameter in command.params
        if isinstance(parameter, click.Option)
        for flag in parameter.opts + parameter.secondary_opts
    }


def test_python_keywords_match():
    documented = {row[1].strip(" `") for row in read_rows("## Options")}
    assert documented == LearnKeywords.__optional_keys__ | PredictKeywords.__optional_keys__


def test_prolog_exports_match():
    exports = query_prolog(
        "forall(( member(Module-Prefix, [pydt-'', c45-'c45:']),"
        "         module_property(Module, exports(Exports)), member(Export, Exports) ),"
        "       format('~w~w~n', [Prefix, Export]))"
    )
    heads = read_names("### Predicates") | read_names("### Classic learners")
    assert set(map(format_indicator, heads)) == exports


def test_prolog_dict_keys_match(tmp_path):
    # These traces have every kind of step. The keys of their settings are internal.
    dataset = tmp_path / "data.pl"
    invoke_cli("facts", EXAMPLES / "penguins.csv", "--target", "species", "-o", dataset)
    keys = query_prolog(
        "dt_evaluate(data, Evaluation, [folds(2), positive('Adelie'), by(sex)]),"
        "findall(Trace,"
        "        ( member(Options, [[], [algorithm(cart), max_leaves(4)], [cost(['Adelie'=2])]]),"
        "          dt_trace(data, Trace0, Options), put_dict(settings, Trace0, internal, Trace) ),"
        "        Traces),"
        "forall(( sub_term(Dict, Evaluation-Traces), is_dict(Dict, Tag), get_dict(Key, Dict, _) ),"
        "       format('~w.~w~n', [Tag, Key]))",
        dataset,
    )
    rows = read_rows("### Evaluation and tuning") + read_rows("### Traces")
    documented = {
        name.lower()
        for names, meaning in rows + read_rows("### Dict keys")
        for name in CODE_SPAN.findall(names)
        if "Python only" not in meaning and not name.startswith(("pydt.", "Tuning"))
    }
    tagged_keys = (key.partition(".") for key in keys)
    assert documented == {f"{tag.replace('_', '')}.{key}" for tag, _, key in tagged_keys}


def test_policy_statements_match():
    statements = query_prolog(
        "forall(( clause(pydt_policy_parser:statement_constraint(Term, _, _), _),"
        "         functor(Term, Name, Arity) ),"
        "       format('~w/~w~n', [Name, Arity]))",
        ROOT / "pl" / "reason" / "check" / "policy_parser.pl",
    )
    assert set(map(format_indicator, read_names("## Policy statements"))) == statements


def test_environment_variables_match():
    sources = [*ROOT.glob("pydt/**/*.py"), *ROOT.glob("pl/**/*.pl")]
    variables = {name for path in sources for name in re.findall(r"PYDT_\w+", path.read_text())}
    pyswip_source = Path(find_spec("pyswip").origin).with_name("core.py").read_text()
    variables |= set(re.findall(r'^ENV_\w+ = "(\w+)"', pyswip_source, re.M))
    assert read_names("## Environment variables") == variables
