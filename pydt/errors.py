"""Exceptions and warnings. Each message names the cause and, if known, the remedy."""

import os
import warnings
from collections.abc import Iterable

_PACKAGE_PREFIX = os.path.dirname(__file__) + os.sep

NO_PROLOG_MESSAGE = (
    "SWI-Prolog 9 or newer is needed: install it with `sudo apt install swi-prolog-nox`, "
    "or from swi-prolog.org"
)
NO_MEMORY_MESSAGE = (
    "Prolog ran out of memory; use fewer rows or columns, or a larger min_leaf, "
    "or raise PYDT_STACK_LIMIT (in megabytes)"
)


class PydtError(Exception):
    """The base of pydt's own errors."""


class DataError(PydtError, ValueError):
    """A table, row, tree or policy cannot be used as it is."""


class OptionError(PydtError, ValueError):
    """An option is unknown, out of range, or incompatible with another."""


class ModelError(PydtError, ValueError):
    """A saved model cannot be loaded, or a model does not support an operation."""


class EngineError(PydtError, RuntimeError):
    """SWI-Prolog is missing, ran out of memory, or failed unexpectedly."""


class DataWarning(UserWarning):
    """The operation continued, but the data may not be what the caller intended."""


class AdviceWarning(UserWarning):
    """The learned model is weak, and another option would probably give a better one."""


def warn(messages: Iterable[str], category: type[Warning] = DataWarning) -> None:
    """Issue each message as a warning that points at the caller's own code."""
    for message in messages:
        warnings.warn(message, category, stacklevel=2, skip_file_prefixes=(_PACKAGE_PREFIX,))
