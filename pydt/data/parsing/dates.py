"""Parsing dates, times and durations, and encoding them as numbers."""

import re
from datetime import UTC, date, datetime, time, timedelta

from pydt.data.table import Type

SECOND_MICROSECONDS = 1_000_000
DAY_MICROSECONDS = 86_400 * SECOND_MICROSECONDS
FIRST_YEAR = 1969  # the start of the century in which POSIX reads a two-digit year

_MAX_LENGTH = 64  # of the text of a date or a duration
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)

# Frames can hold years outside 1 to 9999, as sentinels for "never" or "always". They are clipped.
MIN_TICKS, MAX_TICKS = ((end - _EPOCH) // _MICROSECOND for end in (datetime.min, datetime.max))

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = {
    name[:length]: month for month, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)
}

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-][\d:]{2,5})?)?")
_CLOCK = re.compile(
    r"(?:^|T|,? )(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"(?:\s?(?P<half>[ap])\.?m\.?)? ?(?:(?P<utc>Z|UTC|GMT)|(?P<zone>[+-]\d\d(?::?\d\d)?))?$",
    re.IGNORECASE,
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_UNAMBIGUOUS_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?P<sep>[-/.])(?P<month>\d\d?)(?P=sep)(?P<day>\d\d?)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        # A month or a quarter stands for its first day.
        r"(?P<year>(?:19|20)\d\d)(?:[-/](?P<month>\d\d)|[- ]?Q(?P<quarter>[1-4]))",
        r"(?:(?P<month>\d\d?/|[a-z]{3,9}\.?[-/ ])|Q(?P<quarter>[1-4])[- ])(?P<year>(?:19|20)\d\d)",
    )
]
# With dots or hyphens a short year needs a padded day and month, or 1.2.10 would be a date.
_AMBIGUOUS_DATE = re.compile(
    rf"(?=.*(?:/|\d{{4}})|.{{8}})(?P<one>\d\d?)(?P<sep>[-/.])(?P<two>\d\d?)(?P=sep){_YEAR}"
)
_DURATION = re.compile(
    r"(?:(?P<days>[+-]?\d+) days?,? ?)?"
    r"(?:(?P<sign>[+-]?)(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?))?",
    re.ASCII,
)


def parse_datetime(text: str, order: str, first_year: int = FIRST_YEAR) -> datetime | time | None:
    """Parse normalized `text`, or return None. `order`, "dmy" or "mdy", resolves 01/02/2024."""
    try:
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        if len(text) > _MAX_LENGTH:
            return None
        if not (clock := _CLOCK.search(text)):
            return _parse_date(text, order, first_year)
        if clock.start() == 0:
            return _parse_time(clock)
        day = _parse_date(text[: clock.start()], order, first_year)
        return day and datetime.combine(day, _parse_time(clock))
    except ValueError:  # the text has the form of a date, but a field is out of range
        return None


def parse_datetime_any_order(text: str) -> datetime | time | None:
    return parse_datetime(text, "dmy") or parse_datetime(text, "mdy")


def _parse_date(text: str, order: str, first_year: int) -> datetime | None:
    if match := _AMBIGUOUS_DATE.fullmatch(text):
        day, month = match.group("one", "two") if order == "dmy" else match.group("two", "one")
    elif match := next(filter(None, (form.fullmatch(text) for form in _UNAMBIGUOUS_DATES)), None):
        day = match.groupdict().get("day", "1")
        month = (match["month"] or str(3 * int(match["quarter"]) - 2)).rstrip(".-/ ")
    else:
        return None
    year = int(match["year"])
    if len(match["year"]) == 2:
        year = first_year + (year - first_year) % 100
    return datetime(year, _MONTHS.get(month.lower()) or int(month), int(day))


def _parse_time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    zone = "Z" if clock["utc"] else clock["zone"] or ""
    return time.fromisoformat(f"{hour:02}{clock['minutes']}{zone}")


def parse_duration(text: str) -> float | None:
    """Return the seconds in text such as `1 days 02:00:00`, as pandas and databases write it."""
    if not 0 < len(text) < _MAX_LENGTH or not (match := _DURATION.fullmatch(text)):
        return None
    minutes = 60 * int(match["hours"] or 0) + int(match["minutes"] or 0)
    clock = 60_000_000 * minutes + round(float(match["seconds"] or 0) * 1e6)
    days = DAY_MICROSECONDS * int(match["days"] or 0)
    return (days - clock if match["sign"] == "-" else days + clock) / SECOND_MICROSECONDS


def encode_datetime(value: date | time) -> int:
    """Return the microseconds since 1970 (in UTC if zoned), or since midnight for a time of day."""
    if isinstance(value, time):
        return encode_datetime(datetime.combine(_EPOCH, value)) % DAY_MICROSECONDS
    if not isinstance(value, datetime):
        value = datetime.combine(value, time())
    epoch = _EPOCH if value.utcoffset() is None else _EPOCH.replace(tzinfo=UTC)
    return (value - epoch) // _MICROSECOND


def decode_datetime(number: int, kind: Type) -> date | time:
    """Return the date, timestamp or time that a column of type `kind` encodes as `number`."""
    ticks = number * DAY_MICROSECONDS if kind is Type.DATE else number
    value = _EPOCH + max(MIN_TICKS, min(ticks, MAX_TICKS)) * _MICROSECOND
    return value.date() if kind is Type.DATE else value.time() if kind is Type.TIME else value
