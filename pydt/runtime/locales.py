"""A UTF-8 locale for Prolog that leaves the locale of the host program unchanged.

SWI-Prolog converts file names and letter case with the C library, according to LC_CTYPE. POSIX
`uselocale` overrides that category for one thread. On Windows, Prolog always uses Unicode.
"""

import ctypes
import locale
import os
import sys
from functools import cache

_LC_CTYPE_MASK = 1 if sys.platform == "linux" else 2  # macOS and the BSDs use bit 1
_UTF8_LOCALE_NAMES = ("C.UTF-8", "en_US.UTF-8")


@cache
def _load_libc() -> ctypes.CDLL:
    libc = ctypes.CDLL(None)
    libc.newlocale.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p
    libc.uselocale.argtypes = (ctypes.c_void_p,)
    libc.newlocale.restype = libc.uselocale.restype = ctypes.c_void_p
    return libc


@cache
def _find_utf8_locale() -> tuple[str, int] | None:
    """Return the name and the `locale_t` of a UTF-8 locale, or None if none is applicable."""
    # If Python encodes file names in a legacy encoding (PYTHONUTF8=0), Prolog must do the same.
    if os.name == "posix" and sys.getfilesystemencoding() in ("utf-8", "ascii"):
        for name in _UTF8_LOCALE_NAMES:
            if handle := _load_libc().newlocale(_LC_CTYPE_MASK, name.encode(), None):
                return name, handle
    return None


def set_utf8_thread_locale() -> int | None:
    """Switch the calling thread to UTF-8. Return the argument for `restore_thread_locale`."""
    utf8_locale = _find_utf8_locale()
    return _load_libc().uselocale(utf8_locale[1]) if utf8_locale else None


def restore_thread_locale(handle: int | None) -> None:
    if handle is not None:
        _load_libc().uselocale(handle)


def get_utf8_environment() -> dict[str, str]:
    """Return the environment variables that a new SWI-Prolog needs in order to use UTF-8."""
    utf8_locale = _find_utf8_locale()
    return {"LC_ALL": utf8_locale[0]} if utf8_locale and locale.getencoding() != "UTF-8" else {}
