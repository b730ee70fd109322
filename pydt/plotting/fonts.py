"""Measuring and wrapping text without a font file. All fonts of diagram.css have equal metrics."""

import re
import unicodedata
from dataclasses import dataclass

from pydt.plotting.markup import Markup, to_markup

_MAX_OVERFLOW = 18  # of a last line, in pixels, so that a letter or two is not wrapped alone
# Line break opportunities, the most preferred first.
_BREAK_PATTERNS = list(map(re.compile, (r"(?= and )", r",(?= )|(?= or )", r"(?= )", r"[-_/.]")))
_FIRST_EMOJI = 0x1F000


def _index_by_character(groups: dict[int, str]) -> dict[str, int]:
    return {character: width for width, group in groups.items() for character in group}


# In thousandths of the font size.
_REGULAR_WIDTHS = _index_by_character(
    {191: "'", 222: "ijl", 260: "|", 278: "\xa0 !,./:;I[\\]ft", 333: "()-`r{}²", 355: '"', 389: "*"}
    | {469: "^", 500: "Jcksvxyz", 556: "#$0123456789?L_abdeghnopqu≤≥", 584: "+<=>~", 611: "FTZ"}
    | {667: "&ABEKPSVXY", 722: "CDHNRUw", 778: "GOQ", 833: "Mm", 889: "%", 944: "W", 1000: "…@"}
)
_BOLD_WIDTHS = _index_by_character(
    {238: "'", 278: " ,./I\\ijl|", 333: "!()-:;[]`ft", 389: "*r{}", 474: '"', 500: "z"}
    | {556: "#$0123456789J_aceksvxy≤", 584: "+<=>^~", 611: "?FLTZbdghnopqu", 667: "EPSVXY"}
    | {722: "&ABCDHKNRU", 778: "GOQw", 833: "M", 889: "%m", 944: "W", 1000: "…@"}
)


@dataclass(frozen=True, slots=True)
class Font:
    size: int
    bold: bool = False
    muted: bool = False

    @property
    def line_height(self) -> int:
        return self.size + 3

    def measure_width(self, text: str) -> float:
        widths = _BOLD_WIDTHS if self.bold else _REGULAR_WIDTHS
        return self.size * sum(widths.get(c) or _estimate_width(c, widths) for c in text) / 1000

    def wrap_text(self, text: str, width: float, max_lines: int) -> list[str]:
        """Split `text` into lines of about `width`, truncated to `max_lines` with an ellipsis."""
        lines: list[str] = []
        for remainder in text.splitlines():
            while remainder and len(lines) <= max_lines:
                end = self._find_line_end(remainder, width)
                lines.append(remainder[:end].rstrip())
                remainder = remainder[end:].lstrip()
        if len(lines) > max_lines:
            lines[max_lines - 1 :] = [lines[max_lines - 1][:-1] + "\N{HORIZONTAL ELLIPSIS}"]
        return lines

    def _find_line_end(self, text: str, width: float) -> int:
        if len(text) < width and self.measure_width(text) <= width + _MAX_OVERFLOW:
            return len(text)
        line_width = 0.0
        for end, character in enumerate(text):
            line_width += self.measure_width(character)
            if line_width > width and end:
                return _find_line_break(text, end)
        return len(text)

    def draw_text(self, text: str, x: float, y: float, *, centered: bool = False) -> Markup:
        """Return a <text> element of one line, whose top is at `y`."""
        style = " ".join(["bold"] * self.bold + ["muted"] * self.muted + ["centered"] * centered)
        # The measured width is enforced, so that the text cannot overflow in any fallback font.
        return to_markup(
            t'<text x="{x}" y="{y + self.size}" font-size="{self.size}" class="{style}" '
            t'textLength="{self.measure_width(text)}" lengthAdjust="spacingAndGlyphs">{text}</text>'
        )


def _find_line_break(text: str, end: int) -> int:
    """Return the index of the preferred break in the last three quarters of `text[:end]`."""
    for pattern in _BREAK_PATTERNS:
        indices = [match.end() for match in pattern.finditer(text[: end + len(" and ")])]
        if last := max((index for index in indices if end // 4 < index <= end), default=0):
            return last
    return end


def _estimate_width(character: str, widths: dict[str, int]) -> int:
    """Estimate the width of a `character` that is not in `widths`."""
    if unicodedata.category(character) in ("Mn", "Cf"):  # combining marks and format controls
        return 0
    if base_width := widths.get(unicodedata.normalize("NFD", character)[0]):
        return base_width
    if unicodedata.east_asian_width(character) in "WF":
        return 1000 if ord(character) < _FIRST_EMOJI else 1250
    if unicodedata.bidirectional(character) in ("R", "AL"):  # Hebrew and Arabic letters
        return 520
    return 750 if character.isupper() else 620
