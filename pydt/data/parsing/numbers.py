"""Parsing numerals, with digit grouping, signs, currencies and units."""

import re
import unicodedata

_MAX_LENGTH = 308  # no float has more digits, and Python rejects much longer integers

_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_SIMPLE_NUMERAL = re.compile(
    rf"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|(?ai:inf|infinity))"
)
_INTEGER = re.compile(r"([+-]?[0-9]+)(?:\.0*)?")
_NEGATIVE = re.compile(r"\(([0-9.,].*)\)|([0-9.,].*)-")
_SYMBOLS = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{INFINITY}": "inf"}
    | {"\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\N{THIN SPACE}": " "}
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | {chr(wide): unicodedata.normalize("NFKC", chr(wide)) for wide in range(0xFF0B, 0xFF1A)}
)
_CURRENCY = (
    r"[$€£¥₹₩₽₺₪]|[A-Z]{1,2}\$|Rs\.?|kr\.?|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|RUB|TRY|BRL|MXN|ZAR|SGD|HKD|KRW|AED|SAR|IDR|THB|PHP|NGN|KES"
)
_ATTACHED_UNIT = r"(?!(?:k|bn|mn|st|nd|rd|th)$)[A-Z]?[a-zµ][A-Za-zµ/²³]{0,5}|[KMGT]B|[WV]"
"""Capitals after a number are mostly codes (4WD), and multipliers or ordinals are not units."""
_UNIT_BEFORE = re.compile(rf"([-+(]?)({_CURRENCY})\s*([^\s].*)")
_UNIT_AFTER = re.compile(
    rf"(.*[0-9)]|-)(?:\s?({_CURRENCY}|%|°[CF]?)|(?<!-)\s([^\W\d][\w/]{{0,11}})|(?<=\d)({_ATTACHED_UNIT}))"
)

LEADING_ZERO_RANGE = ("00", "0:")  # the strings that start with a zero and another digit


def has_leading_zero(text: str) -> bool:
    return LEADING_ZERO_RANGE[0] <= text < LEADING_ZERO_RANGE[1]


def _compile_grouped_numeral(decimal_mark: str, group_mark: str) -> re.Pattern[str]:
    """Match digits in groups of three, or in Indian grouping, with an optional fraction."""
    groups = rf"(?P<sep>[{group_mark} '])(?:[0-9]{{2,3}}(?P=sep))*[0-9]{{3}}"
    integer = rf"(?:[1-9][0-9]{{0,2}}{groups}|[0-9]*)"
    return re.compile(rf"[+-]?{integer}(?:[{decimal_mark}][0-9]*)?{_EXPONENT}")


_GROUPED = {".": _compile_grouped_numeral(".", ","), ",": _compile_grouped_numeral(",", ".")}


def parse_quantity(text: str, decimal_mark: str = ".") -> int | float | None:
    """As `parse_number`, but None for a numeral with a leading zero, such as a postcode."""
    return None if has_leading_zero(text) else parse_number(text, decimal_mark)


def parse_number(text: str, decimal_mark: str = ".") -> int | float | None:
    """Parse normalized `text` as a number; None if it is not one. Integers stay exact."""
    if len(text) > _MAX_LENGTH:
        return None
    if decimal_mark != "." or not _SIMPLE_NUMERAL.fullmatch(text):
        text = text if text.isascii() else text.translate(_SYMBOLS)
        if negative := _NEGATIVE.fullmatch(text):
            text = f"-{negative[1] or negative[2]}"
        if grouped := _GROUPED[decimal_mark].fullmatch(text):
            text = text.replace(grouped["sep"] or " ", "").replace(decimal_mark, ".")
        elif "." in text:
            return None
        if not _SIMPLE_NUMERAL.fullmatch(text):
            return None
    return int(integer[1]) if (integer := _INTEGER.fullmatch(text)) else float(text)


def find_currency(text: str) -> str | None:
    """Return the unit of `text` if it is a currency, and otherwise None."""
    unit = split_unit(text)[1]
    return unit if re.fullmatch(_CURRENCY, unit) else None


def split_unit(text: str) -> tuple[str, str]:
    """Split `$5`, `5%` or `5kg` into its numeral and its unit. Other text has the unit ''."""
    numeral, unit = text, ""
    if len(text) <= _MAX_LENGTH:
        if before := _UNIT_BEFORE.fullmatch(text):
            numeral, unit = before[1] + before[3], before[2]
        elif after := _UNIT_AFTER.fullmatch(text):
            numeral, unit = after[1], after[2] or after[3] or after[4]
    return "0" if unit and numeral == "-" else numeral, unit  # accounting formats write 0 as $-
