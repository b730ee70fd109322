"""Properties of a column's values that their numeric encoding does not keep.

A time without a zone counts as UTC, which is safe only if no other time has an offset. So an
attribute records which of the two its training values were, and then rejects the other. Times in
UTC are compatible with both.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time
from enum import Enum

from pydt.data.messages import quote
from pydt.data.parsing.dates import parse_datetime_any_order
from pydt.data.parsing.scalars import Scalar, Seconds
from pydt.data.table import Attribute
from pydt.errors import DataError


class ValueTag(Enum):
    """Each member's value is its entry in `Attribute.notation`."""

    NAIVE = ("zone", "none")
    OFFSET = ("zone", "required")
    DURATION = ("duration", "seconds")
    PERCENTAGE = ("display", "percentage")


def has_tag(attribute: Attribute, tag: ValueTag) -> bool:
    return tag.value in attribute.notation.items()


def attach_required_zone(attribute: Attribute, value: date | time) -> date | time:
    """Mark `value` as UTC if `attribute` requires a time zone of its inputs."""
    if isinstance(value, datetime | time) and has_tag(attribute, ValueTag.OFFSET):
        return value.replace(tzinfo=UTC)
    return value


def find_number_tags(values: Collection[Scalar]) -> frozenset[ValueTag]:
    """Return DURATION if any of the `values` is a duration, or else PERCENTAGE if any is one."""
    if any(type(value) is Seconds for value in values):
        return frozenset({ValueTag.DURATION})
    has_percent_sign = any(isinstance(value, str) and value.endswith("%") for value in values)
    return frozenset({ValueTag.PERCENTAGE} if has_percent_sign else ())


def find_zone_tags(values: Iterable[Scalar]) -> frozenset[ValueTag]:
    """Return NAIVE if any date or time has no zone, and OFFSET if any has an offset from UTC."""
    tags = set()
    for value in values:
        if isinstance(value, str):
            clock = value.partition(":")[2]
            if ValueTag.NAIVE in tags and "+" not in clock and "-" not in clock:
                continue  # it can add no tag, so it is not parsed again
            value = parse_datetime_any_order(value)
        if isinstance(value, date | time):
            offset = value.utcoffset() if isinstance(value, datetime | time) else None
            if offset is None:
                tags.add(ValueTag.NAIVE)
            elif offset:
                tags.add(ValueTag.OFFSET)
    return frozenset(tags)


def check_tags(attribute: Attribute, tags: Collection[ValueTag], origin: str = "") -> None:
    """Raise `DataError` if values with these `tags` are not comparable with the training values."""
    if ValueTag.NAIVE in tags and has_tag(attribute, ValueTag.OFFSET):
        cause = "has no time zone, but the training values had offsets from UTC. "
        cause += "Add the zone, as tz_localize does, or an offset such as +09:00"
    elif ValueTag.OFFSET in tags and has_tag(attribute, ValueTag.NAIVE):
        cause = "has an offset from UTC, but the training values had no time zone. "
        cause += "Convert it to the training table's local time, and remove the zone"
    elif ValueTag.DURATION in tags and (unit := attribute.notation.get("unit")):
        cause = f"is a duration, but the training values were numbers in the unit {unit!r}"
    else:
        return
    prefix = f"{origin}, " if origin else ""
    raise DataError(f"{prefix}column {quote(attribute.name)}: a value {cause}")
