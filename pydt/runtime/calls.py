"""Calls to Prolog that can be interrupted, show progress and raise pydt's own errors."""

import os
import threading
from functools import cache
from typing import Any

from pydt.errors import NO_MEMORY_MESSAGE, DataError, EngineError, ModelError, OptionError
from pydt.runtime.memory import get_stack_limit
from pydt.runtime.startup import PROLOG_DIRECTORY
from pydt.runtime.terms import Term
from pydt.util.progress import show_progress
lazy import pydt.runtime.ffi as ffi

_ERRORS = {"data": DataError, "option": OptionError, "model": ModelError, "engine": EngineError}
_POLL_SECONDS = 0.005
_load_lock = threading.Lock()


def call_sync(module: str, name: str, *arguments: object, capture: bool = False) -> Any:
    """Call the predicate `name` of `module`_calls.pl in this thread. It must return quickly.

    Return its additional last argument or, with `capture`, the text that it writes.
    """
    request = "capture" if capture else "call"
    return call_server(Term(request, _load_module(module), Term(name, *arguments)))


def call_cancellable(
    module: str, name: str, *arguments: object, capture: bool = False, cpu_count: int | None = None
) -> Any:
    """As `call_sync`, for work that may take long or need much memory.

    Prolog ignores Ctrl-C, so the call runs in a new thread while this one waits. That thread's
    engine is destroyed with it, which frees its memory. `cpu_count` is the default number of
    worker threads, and is itself by default the number of CPUs that this process may use.
    """
    request = Term("capture" if capture else "call", _load_module(module), Term(name, *arguments))
    job = _Job(request, int(cpu_count or os.process_cpu_count() or 1))
    try:
        job.start()
        with show_progress("working", job.fetch_progress):
            # A signal that another thread receives does not end a wait without a timeout.
            while job.is_alive():
                job.join(_POLL_SECONDS)
    finally:
        job.cancel()
    if job.error:
        raise job.error
    return job.result


def call_server(request: Term | str) -> Any:
    """Send `request` to pydt_server:serve/2 in this thread."""
    if ffi.get_engine_id() >= 0:  # a context manager would add 3% to a one-row prediction
        return _send_request(request)
    with ffi.attach_engine():
        return _send_request(request)


class _Job(threading.Thread):
    """Runs one request in its own Prolog engine."""

    def __init__(self, request: Term, cpu_count: int) -> None:
        super().__init__(name="pydt", daemon=True)
        self.result: Any = None
        self.error: BaseException | None = None
        self._request = request
        self._cpu_count = cpu_count
        self._engine_id: int | None = None
        self._is_cancelled = False
        self._lock = threading.Lock()  # an engine's id is reused as soon as it is destroyed

    def run(self) -> None:
        try:
            with ffi.attach_engine() as engine_id:
                # The limit comes first, since the request's own data may need it.
                limits = get_stack_limit(), self._cpu_count
                _send_request(Term("prepare", f"pydt_{engine_id}", *limits))
                try:
                    with self._lock:
                        self._engine_id = engine_id
                    if not self._is_cancelled:
                        self.result = _send_request(self._request)
                finally:
                    with self._lock:
                        self._engine_id = None
                    ffi.serve_request("collect_atoms")
        except BaseException as error:
            self.error = error

    def fetch_progress(self) -> float:
        return float(call_server(Term("progress", f"pydt_{self._engine_id}")))

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._engine_id is not None:
                call_server(Term("cancel", self._engine_id))
        if self.is_alive():
            self.join()


@cache
def _load_module(module: str) -> str:
    """Load a bridge file once, and return the name of its Prolog module."""
    with _load_lock:
        call_server(Term("load", str(PROLOG_DIRECTORY / "bridge" / f"{module}_calls.pl")))
    return f"pydt_{module}_calls"


def _send_request(request: Term | str) -> Any:
    """Return the result of `request`, or raise the error that Prolog reports."""
    reply = ffi.serve_request(request)
    if reply.name == "exhausted":
        raise EngineError(NO_MEMORY_MESSAGE)
    if reply.name == "error":
        kind, message = reply.args
        raise _ERRORS[kind](message)
    return reply.args[0]
