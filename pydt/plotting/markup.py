"""SVG and HTML templates, which escape the text that is interpolated into them."""

import html
import re
from importlib import resources
from string.templatelib import Template

_INVALID_XML_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# A right-to-left name or value. It ends before any Latin letter, separator or operator.
_RIGHT_TO_LEFT_RUN = re.compile(f"{_RIGHT_TO_LEFT}(?:[^A-Za-z,:;<=>≤≥*\n]*{_RIGHT_TO_LEFT})?")


class Markup(str):
    """Text that needs no escaping."""

    __slots__ = ()


def to_markup(template: Template) -> Markup:
    """Render `template` with floats to one decimal, lists concatenated and plain text escaped."""
    parts = (part if isinstance(part, str) else _format_value(part.value) for part in template)
    return Markup("".join(parts))


def _format_value(value: object) -> str:
    match value:
        case Markup():
            return value
        case float():
            return f"{value:.1f}".removesuffix(".0")
        case list():
            return "".join(map(_format_value, value))
    text = _INVALID_XML_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", str(value))
    return html.escape(mark_text_direction(text))


def mark_text_direction(text: str) -> str:
    """End each right-to-left run within `text` with a left-to-right mark.

    Otherwise the bidirectional algorithm reorders the operators, signs and dates that follow it.
    """
    if text.isascii():
        return text
    mark = "\N{LEFT-TO-RIGHT MARK}"
    return _RIGHT_TO_LEFT_RUN.sub(lambda run: run[0] + mark * (run.end() < len(text)), text)


def read_asset(name: str) -> Markup:
    return Markup((resources.files(__package__) / "assets" / name).read_text(encoding="utf-8"))


def create_svg_document(width: int, height: int, description: str, body: Template) -> Markup:
    """Wrap `body` in an <svg> element that has the style sheet and a background."""
    return to_markup(
        t'<svg xmlns="http://www.w3.org/2000/svg" class="pydt" width="{width}" height="{height}" '
        t'viewBox="0 0 {width} {height}" role="img" aria-label="{description}">\n'
        t"<style>\n{read_asset('diagram.css')}</style>\n"
        t'<rect class="background" x=".5" y=".5" width="{width - 1}" height="{height - 1}" '
        t'rx="10"/>\n{to_markup(body)}\n</svg>\n'
    )
