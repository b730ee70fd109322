"""Reading the text of a policy, which Prolog parses."""

import codecs
import os
import re
from pathlib import Path

from pydt.errors import DataError
from pydt.util.files import format_path

_END_OF_STATEMENT = re.compile(r"\)\s*(\.\s|\.?$)")


def read_policy(policy: object) -> tuple[str, str]:
    """Return the text of `policy`, which is a path or that text, and its name for messages."""
    if not isinstance(policy, str | os.PathLike):
        raise DataError(f"a policy is a path or its own text, not a {type(policy).__name__}")
    looks_like_text = isinstance(policy, str) and (
        not policy or "\n" in policy or _END_OF_STATEMENT.search(policy)
    )
    if looks_like_text and not os.path.exists(policy):
        return str(policy).removeprefix("\ufeff"), "the policy"
    name = format_path(policy)
    try:
        content = Path(policy).read_bytes()
        is_utf16 = content.startswith((codecs.BOM_LE, codecs.BOM_BE))  # as PowerShell writes
        return content.decode("utf-16" if is_utf16 else "utf-8-sig"), name
    except OSError as error:
        raise DataError(f"{name}: {error.strerror}") from error
    except UnicodeDecodeError:
        raise DataError(f"{name} is not UTF-8 text; save it with that encoding") from None
