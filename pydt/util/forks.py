"""Fork detection. polars deadlocks in a forked child, which lacks its thread pool."""

import os
import sys

_has_lost_threads = False


def can_use_polars() -> bool:
    return not _has_lost_threads


def _record_fork() -> None:
    global _has_lost_threads
    _has_lost_threads = "polars" in sys.modules


if hasattr(os, "register_at_fork"):  # absent on Windows
    os.register_at_fork(after_in_child=_record_fork)
