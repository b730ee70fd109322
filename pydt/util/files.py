"""Atomic file writing, and file names."""

import errno
import io
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from pydt.typing import FilePath
from pydt.util.cleanup import register_cleanup

_MAX_SYMLINK_DEPTH = 40


@contextmanager
def open_atomically(path: FilePath) -> Iterator[TextIO]:
    """A UTF-8 stream whose text replaces `path` if the block ends without an error.

    A device, a pipe or an open descriptor such as /dev/stdout is appended to instead.
    """
    with set_error_filename(path):
        if (destination := _resolve_stream(path)) is not None:
            with _open_stream(destination) as stream:
                yield stream
            return
        target = Path(path).resolve()
        with _create_temporary_file(target) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            stream.close()  # Windows cannot rename an open file
            os.replace(stream.name, target)


def write_text(path: FilePath, text: str) -> None:
    with open_atomically(path) as stream:
        stream.write(text)


def check_writable(path: FilePath) -> None:
    """Raise the `OSError` that `open_atomically` would raise. `path` is unchanged."""
    with set_error_filename(path):
        destination = _resolve_stream(path)
        if destination is None:
            with _create_temporary_file(Path(path).resolve()):
                pass
        elif isinstance(destination, int):
            os.write(destination, b"")
        elif not os.access(destination, os.W_OK):  # opening a FIFO would block until it is read
            raise _create_error(errno.EACCES)


def find_descriptor(path: FilePath) -> int | None:
    """Return this process's descriptor that `path` names, such as 1 for /dev/stdout, or None."""
    match = _match_descriptor_path(path)
    return int(match["number"]) if match and match["pid"] in (None, str(os.getpid())) else None


@contextmanager
def set_error_filename(name: FilePath) -> Iterator[None]:
    """Make an `OSError` report `name`, instead of no file or a temporary file."""
    try:
        yield
    except OSError as error:
        if error.errno is not None:
            error.filename = os.fspath(name)
            del error.filename2
        raise


def _resolve_stream(path: FilePath) -> int | FilePath | None:
    """Return the descriptor or path to append to; None for a file. Raise for a directory."""
    if not os.fspath(path):
        raise _create_error(errno.ENOENT)
    # `Path` would remove a trailing slash, and so turn "newdir/" into a file name.
    if os.path.basename(path) in ("", ".", "..") or os.path.isdir(path):
        raise _create_error(errno.EISDIR)
    if _match_descriptor_path(path):
        descriptor = find_descriptor(path)
        return path if descriptor is None else descriptor
    try:
        return None if stat.S_ISREG(os.stat(path).st_mode) else path
    except FileNotFoundError:
        return None


def _match_descriptor_path(path: FilePath) -> re.Match[str] | None:
    """Follow symbolic links one at a time, since `realpath` continues to the descriptor's file."""
    pattern = r"(?:/dev|/proc/(?P<pid>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})"
    link = Path(path)
    for _ in range(_MAX_SYMLINK_DEPTH):
        link = link.parent.resolve() / link.name
        if (match := re.fullmatch(pattern, str(link))) or not link.is_symlink():
            return match
        link = link.parent / link.readlink()
    return None


def _open_stream(destination: int | FilePath) -> TextIO:
    is_descriptor = isinstance(destination, int)
    if destination == 1 and sys.stdout:
        sys.stdout.flush()  # keeps the order of the caller's own output
    return open(destination, "a", encoding="utf-8", newline="", closefd=not is_descriptor)


@contextmanager
def _create_temporary_file(target: Path) -> Iterator[TextIO]:
    """Open a new file in the directory of `target`, with its mode. Remove it afterwards."""
    path = target.with_name(f".pydt-{os.urandom(16).hex()}.tmp")
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    opener = partial(os.open, mode=0o666 if mode is None else mode)
    with register_cleanup(path.unlink):
        try:
            with open(path, "x", encoding="utf-8", newline="", opener=opener) as stream:
                if mode is not None:
                    path.chmod(mode)  # restores the bits that the umask removed
                yield stream
        finally:
            with suppress(OSError):
                path.unlink()


def _create_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def is_aleph_path(source: object) -> bool:
    """Return whether `source` names a problem in Aleph's files, NAME.b, rather than a table."""
    return isinstance(source, str | os.PathLike) and os.fsdecode(source).endswith(".b")


def is_parquet(source: FilePath | bytes) -> bool:
    """Return whether a file, given as its path or its contents, has Parquet's signature."""
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as stream:
        return stream.read(4) == b"PAR1"


def format_path(path: FilePath) -> str:
    """Return `path` as valid Unicode, for messages."""
    return os.fsdecode(path).encode(errors="replace").decode()


def is_fact_text(source: object) -> bool:
    """Return whether `source` is the text of a Prolog fact, rather than a path."""
    return isinstance(source, str) and "(" in source and not os.path.exists(source)
