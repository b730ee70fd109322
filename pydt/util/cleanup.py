"""Cleanup actions that must run even if a signal ends the process without unwinding the stack."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_actions: list[Callable[[], object]] = []


@contextmanager
def register_cleanup(action: Callable[[], object]) -> Iterator[None]:
    """Make `run_cleanups` call `action` while the block runs, possibly from another thread."""
    _actions.append(action)
    try:
        yield
    finally:
        _actions.remove(action)


def run_cleanups() -> None:
    for action in _actions[::-1]:
        with suppress(OSError):
            action()
