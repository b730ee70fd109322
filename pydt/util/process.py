"""Signals and standard streams of the `pydt` program. The library never changes either."""

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import IO, Any, NoReturn

from pydt.util.cleanup import run_cleanups


def install_signal_handlers() -> None:
    """On SIGINT, SIGTERM or SIGHUP, run the cleanup actions and exit with 128 + its number."""
    read_descriptor, write_descriptor = os.pipe()

    # A Python handler waits for the main thread to return from Prolog, polars or numpy.
    # The wakeup descriptor reaches another thread immediately.
    def wait_for_signal() -> None:
        while True:
            number = os.read(read_descriptor, 1)[0]
            if signal.getsignal(number) is _exit_on_signal:
                _exit_on_signal(number)

    os.set_blocking(write_descriptor, False)
    signal.set_wakeup_fd(write_descriptor)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP
            signal.signal(number, _exit_on_signal)
    threading.Thread(target=wait_for_signal, name="pydt-signals", daemon=True).start()


def _exit_on_signal(number: int, _frame: object = None) -> NoReturn:
    run_cleanups()
    os._exit(128 + number)


def configure_standard_streams() -> None:
    """Open closed streams, make a short write an error, and encode output as UTF-8."""
    # The next opened file would take the number of a closed descriptor. The null device takes it
    # instead, in the mode that makes reading standard input or writing standard output fail.
    for descriptor, flags in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, flags), True)
    sys.stdin = sys.stdin or _open_descriptor(0, "r")
    # Always buffered: with PYTHONUNBUFFERED, Python discards the remainder of a short write.
    sys.stdout = _open_descriptor(1, "w")
    sys.stderr = _open_descriptor(2, "w", buffering=1)


def _open_descriptor(descriptor: int, mode: str, buffering: int = -1) -> IO[Any]:
    return open(
        descriptor, mode, buffering, encoding="utf-8", errors="backslashreplace", closefd=False
    )


def discard_unwritable_output() -> None:
    """Close a stream that cannot be flushed, or Python changes the exit code to 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()
