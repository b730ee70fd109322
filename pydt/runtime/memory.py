"""The memory that Prolog's stacks may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydt.errors import OptionError

_DEFAULT_MEMORY_SIZE = 8 << 30  # for a platform without os.sysconf


def get_stack_limit() -> int:
    """Return the bytes for each Prolog thread: half of the memory, or PYDT_STACK_LIMIT."""
    megabytes = os.environ.get("PYDT_STACK_LIMIT")
    if megabytes is None:
        return read_memory_size() // 2
    if not megabytes.isdecimal() or not 0 < int(megabytes) < 2**40:
        raise OptionError(f"PYDT_STACK_LIMIT must be a number of megabytes, not {megabytes!r}")
    return int(megabytes) << 20


@cache
def read_memory_size(root: str = "/") -> int:
    """Return the physical memory in bytes, or the limit of the process's cgroup if it is lower."""
    if hasattr(os, "sysconf"):
        size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    else:
        size = _DEFAULT_MEMORY_SIZE
    for limit_path in _list_limit_paths(Path(root)):
        with suppress(OSError, ValueError):  # the file is absent, or contains "max"
            size = min(size, int(limit_path.read_bytes()))
    return size


def _list_limit_paths(root: Path) -> Iterator[Path]:
    """Yield the limit files of the cgroup and its ancestors, for cgroup versions 1 and 2."""
    try:
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            file_name = "memory.limit_in_bytes" if controllers else "memory.max"
            group = Path(name.lstrip("/"))
            for ancestor in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / ancestor / file_name
