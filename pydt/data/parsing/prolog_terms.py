"""Attributes and values as the terms of pl/data, and the Prolog calls that reading needs."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any

from pydt.data.table import Attribute, Type
from pydt.runtime.calls import call_cancellable, call_sync
from pydt.runtime.terms import Term
from pydt.typing import Value
lazy from pydt.data.parsing.dates import decode_datetime
lazy from pydt.data.parsing.markers import get_marker_values
lazy from pydt.data.parsing.scalars import to_scalar
lazy from pydt.data.parsing.tags import attach_required_zone

_TEMPORAL_TYPES = (Type.DATE, Type.TIMESTAMP, Type.TIME)


def encode_attribute(attribute: Attribute, bounds: tuple[float, float] = (0, 0)) -> Term:
    """`bounds` is the minimum and the maximum of an ordered attribute."""
    values = attribute.values
    domain = Term("range", *bounds) if values is None else Term("values", values)
    annotations = [Term("spelling", *entry) for entry in attribute.spellings.items()]
    annotations += [Term("notation", *entry) for entry in attribute.notation.items()]
    # An ordered column's markers are also sent as values, so that Prolog need not parse them.
    numbers = get_marker_values(attribute.na_values, attribute.type) if values is None else ()
    annotations += [Term("na_value", marker) for marker in (*attribute.na_values, *numbers)]
    return Term("attribute", attribute.name, attribute.type.value, domain, annotations)


def decode_attribute(term: Term) -> Attribute:
    name, type_name, domain, annotations = term.args
    values = None
    if domain.name == "values":
        values = tuple(v == "true" if type_name == Type.BOOLEAN else v for v in domain.args[0])
    spellings, notation = (
        frozendict(entry.args for entry in annotations if entry.name == functor)
        for functor in ("spelling", "notation")
    )
    markers = (entry.args[0] for entry in annotations if entry.name == "na_value")
    na_values = tuple(marker for marker in markers if isinstance(marker, str))
    return Attribute(name, Type(type_name), values, spellings, notation, na_values)


def encode_value(value: object) -> Any:
    """Convert a scalar, or a tuple of them, to the public terms of pl/data/value.pl."""
    match list(map(encode_value, value)) if isinstance(value, tuple) else to_scalar(value):
        case None:
            return repr(value)
        case datetime() as timestamp:
            timestamp = timestamp.astimezone(UTC) if timestamp.tzinfo else timestamp
            day, clock = encode_value(timestamp.date()), encode_value(timestamp.time())
            return Term("date_time", *day.args, *clock.args)
        case date() as day:
            return Term("date", day.year, day.month, day.day)
        case time() as clock:
            return Term("time", clock.hour, clock.minute, clock.second + clock.microsecond / 1e6)
        case constant:
            return constant


def decode_value(attribute: Attribute, value: Any) -> Any:
    """Convert an encoded value or a public term to its Python type, and a list to a tuple.

    `raw(Term)` is an input that `attribute` does not list.
    """
    match value:
        case list():
            return tuple(decode_value(attribute, item) for item in value)
        case Term("raw", [Term() as term]):
            return decode_value(attribute, term)
        case Term("raw", ["true" | "false" as atom]) if attribute.type is Type.BOOLEAN:
            return atom == "true"
        case Term("raw", [constant]):
            return constant
        case Term("date", parts):
            return date(*parts)
        case Term("time" | "date_time", [*parts, seconds]):
            parts += divmod(round(seconds * 1e6), 10**6)
            value_class = time if value.name == "time" else datetime
            return attach_required_zone(attribute, value_class(*parts))
    if attribute.type is Type.BOOLEAN:
        return value in ("true", True)
    if attribute.type in _TEMPORAL_TYPES:
        return attach_required_zone(attribute, decode_datetime(int(value), attribute.type))
    return value


def decode_categories(attribute: Attribute) -> tuple[Any, ...]:
    return tuple(decode_value(attribute, value) for value in attribute.values or ())


def read_dataset(text: str, source_name: str) -> list[tuple[Attribute, list[Value | None]]]:
    """Return each column's attribute and cells, decoded. Nothing in `text` is executed.

    An attribute lists its values only if the data set declares them.
    """
    columns = []
    for column in call_cancellable("model", "parse_dataset", text, source_name):
        attribute_term, is_declared, terms = column.args
        attribute = decode_attribute(attribute_term)
        cells = [None if term is None else decode_value(attribute, term) for term in terms]
        if attribute.values is not None:
            values = decode_categories(attribute) if is_declared == "true" else None
            attribute = replace(attribute, values=values)
        columns.append((attribute, cells))
    return columns


@cache
def fetch_max_unambiguous_classes() -> int:
    return int(call_sync("model", "max_unambiguous_classes"))


def select_numeric_task(value_count: int, spacing: str) -> str:
    """Apply the rule of pl/data/task.pl to a target with `value_count` distinct numbers."""
    return str(call_sync("model", "select_numeric_task", value_count, spacing))


def fetch_aliases(attribute: Attribute) -> dict[str, int]:
    """Map each text that matches a value of the nominal `attribute` to that value's index."""
    texts, indices = call_sync("model", "list_aliases", encode_attribute(attribute)).args
    return dict(zip(texts, indices, strict=True))
