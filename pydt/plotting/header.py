"""The title, notes and legend above a diagram or a chart. Lengths are in pixels."""

from collections.abc import Iterable
from string.templatelib import Template

from pydt.plotting.fonts import Font
from pydt.plotting.markup import Markup, to_markup
from pydt.plotting.palette import ColorScale, list_scale_colors
from pydt.plotting.shapes import Shape, draw_bar

MARGIN = 20
TITLE_FONT, SUBTITLE_FONT = Font(18, bold=True), Font(13, muted=True)
LEGEND_FONT, NOTE_FONT = Font(12), Font(12, muted=True)
_MAX_LINES, _LINE_GAP, _LEGEND_TOP_GAP = 8, 2, 6
_ENTRY_GAP, _ENTRY_HEIGHT, _ENTRY_TEXT_X, _MAX_LABEL_WIDTH = 14, 20, 17, 320
_SCALE_STEPS, _SCALE_STEP_WIDTH, _SCALE_GAP, _SWATCH_SIZE = 32, 5, 6, 12

type Paragraph = tuple[Font, str]


def draw_header(paragraphs: Iterable[Paragraph], legend: Iterable[Shape], width: float) -> Shape:
    """Draw `paragraphs` above the entries of `legend`, all wrapped to `width`."""
    text = draw_paragraphs(paragraphs, width)
    elements, x, y = [text.svg], 0.0, text.height + _LEGEND_TOP_GAP
    for entry in legend:
        if x and x + entry.width > width:
            x, y = 0, y + entry.height
        elements.append(entry.translate_to(x, y))
        x += entry.width + _ENTRY_GAP
    return Shape(to_markup(t"{elements}"), width, y + LEGEND_FONT.line_height if x else text.height)


def draw_paragraphs(paragraphs: Iterable[Paragraph], width: float) -> Shape:
    elements, y = [], 0.0
    for font, text in paragraphs:
        for line in font.wrap_text(text, width, _MAX_LINES):
            elements.append(font.draw_text(line, 0, y))
            y += font.line_height + _LINE_GAP
    return Shape(to_markup(t"{elements}"), width, y)


def draw_legend_entry(
    style: Template, label: str, suffix: str = "", font: Font = LEGEND_FONT
) -> Shape:
    """Draw a swatch with the attributes `style`, then `label`, which may be cut, and `suffix`."""
    line = "".join(font.wrap_text(label, _MAX_LABEL_WIDTH, max_lines=1)) + suffix
    size = to_markup(t'width="{_SWATCH_SIZE}" height="{_SWATCH_SIZE}"')
    swatch = to_markup(t'<rect y="2" {size} rx="3" {to_markup(style)}/>')
    svg = Markup(swatch + font.draw_text(line, _ENTRY_TEXT_X, 0))
    return Shape(svg, _ENTRY_TEXT_X + font.measure_width(line), _ENTRY_HEIGHT)


def draw_scale_legend(scale: ColorScale) -> Shape:
    """Draw the colors of `scale` between its two limits."""
    elements = [LEGEND_FONT.draw_text(scale.low_text, 0, 0)]
    x = round(LEGEND_FONT.measure_width(scale.low_text)) + _SCALE_GAP
    # Unlike a gradient, steps need no identifier, which the pictures of a notebook would share.
    for color in list_scale_colors(_SCALE_STEPS):
        elements.append(draw_bar(x, 2, _SCALE_STEP_WIDTH + 1, _SWATCH_SIZE, color))
        x += _SCALE_STEP_WIDTH
    elements.append(LEGEND_FONT.draw_text(scale.high_text, x + _SCALE_GAP, 0))
    width = x + _SCALE_GAP + LEGEND_FONT.measure_width(scale.high_text)
    return Shape(to_markup(t"{elements}"), width, _ENTRY_HEIGHT)
