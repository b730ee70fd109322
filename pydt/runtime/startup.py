"""Finding and initialising SWI-Prolog. This is the only module that imports pyswip."""

import atexit
import importlib
import locale
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from ctypes import CDLL
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
lazy import glob

from pydt.errors import NO_PROLOG_MESSAGE, EngineError
from pydt.runtime.locales import get_utf8_environment, restore_thread_locale, set_utf8_thread_locale

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
PROLOG_DIRECTORY = _PACKAGE_DIRECTORY / "pl"  # in a wheel
if not PROLOG_DIRECTORY.is_dir():
    PROLOG_DIRECTORY = _PACKAGE_DIRECTORY.parent / "pl"  # in a checkout

_MIN_VERSION = 90000
_ARGUMENTS = ("pydt", "-q", "--no-signals", "-f", "none", "--no-packs")

# pyswip falls back to these relative paths, and would run the code that they lead to.
_RELATIVE_SEARCH_PATHS = ("libswipl.so", "lib/libswipl.so", "swipl.home")


def start_prolog() -> CDLL:
    """Return SWI-Prolog's shared library, initialised unless the host program has done that."""
    if "pyswip" in sys.modules:
        core = _import_core()
    else:
        _validate_home(os.environ.get("SWI_HOME_DIR"))
        with _override_environment(get_utf8_environment()):
            is_usable = has_usable_working_directory()
            is_searchable = is_usable and not any(map(os.path.exists, _RELATIVE_SEARCH_PATHS))
            with nullcontext() if is_searchable else _enter_root_directory():
                core = _import_core()
            # pyswip's exit hook halts Prolog under running threads, and garbles sys.exit("text").
            atexit.unregister(core.cleanupProlog)
            with nullcontext() if is_usable else _enter_root_directory():
                _initialise_prolog(core)
    library: CDLL = core._lib
    return library


def has_usable_working_directory() -> bool:
    """Whether the working directory exists and has a Unicode name. Prolog crashes otherwise."""
    try:
        os.getcwd().encode()
    except OSError, UnicodeEncodeError:
        return False
    return True


def _import_core() -> ModuleType:
    """Import `pyswip.core`, which loads the library, without running `pyswip/__init__.py`.

    That file initialises Prolog with fixed arguments, which load the user's init.pl and packs.
    """
    try:
        package = find_spec("pyswip")
        spec = package and PathFinder.find_spec("pyswip.core", package.submodule_search_locations)
        if not spec or not spec.loader:
            raise ImportError("No module named 'pyswip'")
        if (core := sys.modules.get(spec.name)) is None:
            core = module_from_spec(spec)
            spec.loader.exec_module(core)
            sys.modules[spec.name] = core
    except Exception as error:  # pyswip's own error class is in the module that failed
        raise EngineError(f"cannot load SWI-Prolog: {error}. {NO_PROLOG_MESSAGE}") from error
    if core.PL_VERSION < _MIN_VERSION:
        version = f"{core.PL_VERSION // 10000}.{core.PL_VERSION // 100 % 100}"
        raise EngineError(f"{core._path} is version {version}. {NO_PROLOG_MESSAGE}")
    return core


def _initialise_prolog(core: ModuleType) -> None:
    _validate_home(core.SWI_HOME_DIR)
    arguments = [*_ARGUMENTS, *([f"--home={core.SWI_HOME_DIR}"] if core.SWI_HOME_DIR else [])]
    # Prolog keeps the pointer to argv, so the array must live as long as the process.
    argv = vars(core)["_pydt_argv"] = core.list_to_bytes_list(arguments)
    process_locale = locale.setlocale(locale.LC_ALL)
    thread_locale = set_utf8_thread_locale()
    try:
        if not core.PL_initialise(len(arguments), argv):
            raise EngineError(f"{core._path} failed to initialise; its message is on stderr")
        # pyswip's own call of PL_initialise now does nothing.
        pyswip = importlib.import_module("pyswip")
        vars(pyswip)["core"] = core
        list(pyswip.Prolog.query("working_directory(_Path, _Path), fail"))  # Prolog caches it
    finally:
        restore_thread_locale(thread_locale)
        locale.setlocale(locale.LC_ALL, process_locale)


def _validate_home(home: str | None) -> None:
    """Prolog aborts the process if its home directory has no boot file."""
    if home and not glob.glob("boot*.prc", root_dir=home):
        raise EngineError(
            f"the SWI-Prolog home directory {home} has no boot.prc; unset SWI_HOME_DIR, "
            "or set it to a directory such as /usr/lib/swi-prolog"
        )


@contextmanager
def _override_environment(variables: Mapping[str, str]) -> Iterator[None]:
    previous_values = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(previous_values)


@contextmanager
def _enter_root_directory() -> Iterator[None]:
    """Unlike `contextlib.chdir`, this can return to a deleted directory."""
    if os.name != "posix":
        yield
        return
    descriptor = os.open(".", getattr(os, "O_PATH", os.O_RDONLY))
    try:
        os.chdir("/")
        yield
    finally:
        os.fchdir(descriptor)
        os.close(descriptor)
