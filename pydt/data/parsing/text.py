"""Normalizing text, recognising missing values, and deciding which spellings are one value."""

import unicodedata
from collections.abc import Iterable

MISSING_TEXTS = frozenset({"", "?"})

_NOT_AVAILABLE = {"na", "n/a", "nan", "-nan", "nat", "<na>", "null", "none", "\\n"}
_SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"}
    | {"#error!", "#nv", "#wert!", "#valeur!", "#¡valor!", "#¡div/0!", "#n/d"}
)
_MISSING_TOKENS = MISSING_TEXTS | _NOT_AVAILABLE | _SPREADSHEET_ERRORS
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}

PADDING = (
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff\0"
)
"""The characters of padding_codes/1 in pl/data/categories.pl."""


def normalize_text(text: str) -> str:
    """Strip padding from `text`, and compose its accents (NFC)."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def is_missing_token(text: str) -> bool:
    """Return whether normalized `text` means a missing value in a column of numbers or dates."""
    return text.lower() in _MISSING_TOKENS or _is_punctuation(text)


def _is_punctuation(text: str) -> bool:
    if text[-1:].isalnum() or text in MISSING_TEXTS:
        return False
    return all(unicodedata.category(char)[0] == "P" or char == "\N{MINUS SIGN}" for char in text)


def list_punctuation(values: Iterable[object]) -> list[str]:
    """Return the distinct `values` that consist only of punctuation, such as - or **."""
    texts = {normalize_text(value) for value in values if isinstance(value, str)}
    return sorted(filter(_is_punctuation, texts))


def fold_case(text: str) -> str:
    """Map `Yes` and `YES` to `yes`. Short codes such as `AB`, and mixed case, are unchanged."""
    lower = text.lower()
    is_word = text.isalpha() and (len(text) >= 3 or lower == "no")
    return lower if is_word and text in (lower.upper(), lower.capitalize()) else text


def get_merge_key(text: str) -> str:
    """As `fold_case`, after converting full-width letters and removing a final full stop."""
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    has_full_stop = text[-1:] == "." and text[-2:-1].isalpha() and len(text) > 3
    return fold_case(text[:-1] if has_full_stop else text)
