"""Dates in a pattern of Java's SimpleDateFormat, as an ARFF header declares them."""

import re
from datetime import datetime
from functools import cache

from pydt.data.parsing.dates import encode_datetime, parse_datetime

_DIRECTIVES = dict(zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzz", strict=True))
_DIRECTIVES |= {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}
"""The strptime directive for a run of up to four pattern letters, or else for any run."""
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "EST": -5}
_ZONE_HOURS |= {"EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE = re.compile(rf"GMT(?=[+-])|\b(?P<name>{'|'.join(_ZONE_HOURS)})\b")
_MILLISECONDS = re.compile(r"(?<=:\d\d[.,])\d+|(?<=^\d\d[.,])\d+$")


@cache
def translate_pattern(pattern: str) -> str:
    """Return the strptime format for `pattern`. Raise `KeyError` for an unsupported letter."""

    def translate_run(run: re.Match[str]) -> str:
        if not run["letter"]:
            return run["text"] or "'"
        return "%" + (_DIRECTIVES.get(run[0][:4]) or _DIRECTIVES[run["letter"]])

    runs = r"'(?P<text>[^']*)'|(?P<letter>[A-Za-z])\2*"
    return re.sub(runs, translate_run, pattern.replace("%", "%%"))


def parse_java_date(pattern: str, text: str) -> int | None:
    """Return `text` as microseconds; None if it is invalid. An empty `pattern` means ISO 8601."""
    if not pattern:
        value = parse_datetime(text, "dmy")
        return encode_datetime(value) if isinstance(value, datetime) else None
    directives = translate_pattern(pattern)
    if "%z" in directives:  # which needs an offset in hours and minutes
        text = _ZONE.sub(lambda zone: f"{_ZONE_HOURS[zone[0]]:+03}00" if zone["name"] else "", text)
        text = re.sub(r"(?<=:\d\d[+-]\d\d)$|(?<=\.\d{3}[+-]\d\d)$", "00", text)
    if re.search("%S[.,]%f", directives):  # S counts milliseconds, so 01.5 is 1.005 seconds
        text = _MILLISECONDS.sub(lambda digits: digits[0].zfill(3), text)
    try:
        return encode_datetime(datetime.strptime(text, directives))
    except ValueError, re.PatternError:
        return None
