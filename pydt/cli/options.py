"""Command-line options, derived from the table in pydt/options.py."""

import re
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, Literal, TypeAliasType, get_args, get_origin
lazy import csv

import click

from pydt.cli.paths import InputPath, OutputPath, RelatedTablePath
from pydt.errors import OptionError
from pydt.options import Flag

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# A message's first word, or `name=` after a word. Neither matches in a list of the user's values.
_OPTION_REFERENCE = re.compile(r"^\w+(?= )|(?:^|(?<=[a-z] ))\w+=(?:(?:true|false)\b)?")


class _Number(click.ParamType[float]):
    """An integer stays an `int`, so that a model records the option as it was typed."""

    name = "number"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        number = float(click.FLOAT.convert(value, param, ctx))
        return int(number) if number.is_integer() else number


def _parse_ordinal(_context: object, _parameter: object, texts: tuple[str, ...]) -> object:
    """Parse each COL=low,mid,high as an entry of `ordinal`. Values are quoted as in CSV."""
    orders = {}
    for text in texts:
        name, separator, values = text.partition("=")
        if not separator or "\n" in values or "\r" in values:
            raise click.BadParameter(f"expected COL=low,mid,high, got {text!r}")
        if name in orders:
            raise OptionError(f"ordinal cannot be given twice for {name!r}")
        orders[name] = [*map(str.strip, next(csv.reader([values], skipinitialspace=True)))]
    return orders or None


def _parse_costs(context: click.Context, parameter: Any, texts: tuple[str, ...]) -> object:
    """Parse each KEY=COST. A class may contain `=` or `:`, so Prolog splits a pair in KEY."""
    costs = {}
    for text in texts:
        key, separator, cost = text.rpartition("=")
        if not separator:
            raise click.BadParameter(f"expected CLASS=COST or CLASS:OTHER=COST, got {text!r}")
        if key in costs:
            raise OptionError(f"cost cannot be given twice for {key!r}")
        costs[key] = _Number().convert(cost, parameter, context)
    return costs or None


def _parse_header(_context: object, _parameter: object, text: str | None) -> int | str | None:
    return text and (int(text) if text.isdecimal() else text.lower())


def _parse_policy(_context: object, _parameter: object, texts: tuple[str, ...]) -> Path | None:
    """Return a `Path`, since a string could be taken for the text of a policy."""
    if len(texts) > 1:  # click would keep the last, and the others would not be enforced
        raise OptionError("policy cannot be given twice; put all the statements in one file")
    return Path(texts[0]) if texts else None


_CUSTOM_SETTINGS: dict[str, dict[str, Any]] = {
    "cost": {"callback": _parse_costs},
    "header": {"callback": _parse_header},
    "ordinal": {"callback": _parse_ordinal},
    "related": {"type": RelatedTablePath()},
    "background": {"type": InputPath()},
    "policy": {"type": InputPath(), "callback": _parse_policy, "multiple": True},
}


def add_options(keywords: Any, exclude: Container[str] = ()) -> Decorator:
    """Return a decorator that adds an option for each key of the TypedDict `keywords`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, annotation in reversed(keywords.__annotations__.items()):
            if name not in exclude:
                command = _make_option(name, *get_args(annotation))(command)
        return command

    return decorate


def _make_option(name: str, python_type: object, flag: Flag) -> Decorator:
    """An option that is omitted passes None, or an empty tuple if it is repeatable."""
    flag_name = flag.name or name.replace("_", "-")
    help_text = f"{flag.help} Repeatable." if flag.multiple else flag.help
    settings: dict[str, Any] = {"help": help_text, "metavar": flag.metavar}
    if flag.metavar:
        settings |= {"multiple": flag.multiple, **_CUSTOM_SETTINGS.get(name, {})}
    elif (value_type := get_args(python_type)[0]) is bool:
        settings.update(is_flag=True, default=None)
        if "/" not in flag_name:
            settings["flag_value"] = not flag_name.startswith("no-")
    else:
        settings["type"] = make_parameter_type(value_type)
    return click.option(f"--{flag_name}", name, **settings)


def make_parameter_type(python_type: Any) -> Any:
    """Return the click type for `int`, `float`, a `Literal`, or an alias of one of them."""
    if isinstance(python_type, TypeAliasType):
        python_type = python_type.__value__
    if get_origin(python_type) is Literal:
        return click.Choice(get_args(python_type))
    return _Number() if python_type is float else python_type


def add_output_option(
    help: str = "Write to a file instead of standard output.",
    path_class: type[OutputPath] = OutputPath,
) -> Decorator:
    return click.option("-o", "--output", type=path_class(), metavar="FILE", help=help)


def rewrite_options_as_flags(message: str, group: click.Group) -> str:
    """Return an `OptionError`'s message with each option as the flag of a command in `group`.

    A message names an option as its first word, or as `name=value`.
    """
    options = {
        parameter.name: parameter
        for command in group.commands.values()
        for parameter in command.params
        if isinstance(parameter, click.Option)
    }

    def format_flag(reference: re.Match[str]) -> str:
        name, separator, value = reference[0].partition("=")
        if name not in options:
            return reference[0]
        option = options[name]
        if not separator:
            return option.opts[-1]
        if option.is_flag:
            return ("--no-" if value == "false" else "--") + name.replace("_", "-")
        return f"{option.opts[-1]} {value}"

    return _OPTION_REFERENCE.sub(format_flag, message)
