"""A progress bar for work that takes over a second, shown only on a terminal."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
lazy import multiprocessing

lazy from rich.console import Console
lazy from rich.progress import Progress

from pydt.util.cleanup import register_cleanup

_DISPLAY_DELAY_SECONDS = 1
_REFRESH_SECONDS = 0.1

_terminal_lock = threading.Lock()  # one bar at a time: the outermost or earliest


@contextmanager
def show_progress(label: str, get_fraction: Callable[[], float] = lambda: 0) -> Iterator[None]:
    """Show a bar on standard error while the block runs. Another thread calls `get_fraction`."""
    if not _is_stderr_terminal() or not _terminal_lock.acquire(blocking=False):
        yield
        return
    finished = threading.Event()
    thread = threading.Thread(target=_draw_bar, args=(label, get_fraction, finished), daemon=True)
    try:
        thread.start()
        yield
    finally:
        finished.set()
        _terminal_lock.release()
        if thread.is_alive():
            thread.join()


def _is_stderr_terminal() -> bool:
    try:
        return sys.stderr.isatty()
    except AttributeError, ValueError:  # there is no such stream, or it is closed
        return False


def _draw_bar(label: str, get_fraction: Callable[[], float], finished: threading.Event) -> None:
    # Worker processes share their parent's terminal, and would draw over one another.
    if finished.wait(_DISPLAY_DELAY_SECONDS) or multiprocessing.parent_process():
        return
    with (
        register_cleanup(_restore_terminal),
        Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar,
    ):
        task = bar.add_task(label, total=None)
        while not finished.wait(_REFRESH_SECONDS):
            if fraction := get_fraction():
                bar.update(task, completed=fraction, total=1)


def _restore_terminal() -> None:
    """Erase the bar and show the cursor, without rich, whose locks another thread may hold."""
    os.write(2, b"\r\x1b[2K\x1b[?25h")
