"""The color of each class, and of each number on a sequential scale."""

import colorsys
from typing import NamedTuple

# The first seven are Okabe and Ito's, which color-blind readers can distinguish. No larger set is
# safe, which is one reason why every leaf also names its class.
_COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d9c828"),
    *("#7b5fd0", "#a52a5a", "#8fbf4a", "#8c6239", "#35c4c0", "#f4978e", "#6f7d1c"),
    *("#b7a3f0", "#5f7f91", "#e0409a", "#c9a97c", "#2f6b4f", "#9aa0a6"),
)
_HUE_STEP = 0.381966  # the golden angle, as a fraction of a turn
# From low to high. Lightness falls throughout, so that the order does not depend on hue, and both
# ends are visible on the light and the dark background.
_SCALE_COLORS = tuple(map(bytes.fromhex, ("f2cf4a", "f59245", "dd5470", "a8349f", "5b3cc4")))


class ColorScale(NamedTuple):
    """A linear scale. A number beyond either end has the color of that end."""

    low: float
    high: float
    low_text: str
    high_text: str

    def get_color(self, number: float) -> str:
        if self.low == self.high:
            return interpolate_color(0.5)
        clamped = min(max(number, self.low), self.high)
        return interpolate_color((clamped - self.low) / (self.high - self.low))


def get_color(index: int) -> str:
    if index < len(_COLORS):
        return _COLORS[index]
    channels = colorsys.hls_to_rgb(h=index * _HUE_STEP % 1, l=0.4 + 0.1 * (index % 3), s=0.55)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def interpolate_color(fraction: float) -> str:
    """Return the color at `fraction`, from 0 to 1, of the sequential scale."""
    position = fraction * (len(_SCALE_COLORS) - 1)
    index = min(int(position), len(_SCALE_COLORS) - 2)
    channels = zip(_SCALE_COLORS[index], _SCALE_COLORS[index + 1], strict=True)
    return "#" + bytes(round(a + (position - index) * (b - a)) for a, b in channels).hex()


def list_scale_colors(step_count: int) -> list[str]:
    return [interpolate_color(step / (step_count - 1)) for step in range(step_count)]
