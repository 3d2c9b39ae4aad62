# SPDX-License-Identifier: MIT
"""Shapes, text and axes for the plots."""

from __future__ import annotations

import html
import math

from ..errors import visible
from .text import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

WIDTH = 460
# From Okabe and Ito's palette for colour-blind readers.
BLUE, VERMILION, GREEN, PURPLE, ORANGE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
INK, GREY, FAINT = "#1c2330", "#6b7280", "#e5e7eb"
SHAPES = {
    "circle": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "up": "m0-6l5.5 10h-11z",
    "down": "m0 6l5.5-10h-11z",
    "square": "m-3.5-3.5h7v7h-7z",
    "diamond": "m0-5l5 5l-5 5l-5-5z",
}


def escape(text: str) -> str:
    return html.escape(visible(text))


def shortened(text: str, most: int) -> str:
    """Cut the middle: run names tend to differ at either end."""
    if width(text) <= most:
        return text
    half = max((most - 1) * len(text) // width(text) // 2, 1)
    return f"{text[:half]}…{text[-half:]}"


class Scale:
    """Maps values to a span of pixels, with round ticks."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        finite = [value for value in values if math.isfinite(value)]
        low, high = min(finite), max(finite)
        if high - low < 1e-290:
            low, high = low - 1, high + 1
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= high - low)
        self.ticks = [step * at for at in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return self._start + (min(max(value, low), high) - low) / (high - low) * (self._end - self._start)


class Canvas:
    def __init__(self, height: float, title: str, size: float = WIDTH) -> None:
        self._parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size:g} {height:g}" width="{size:g}" '
            f'height="{height:g}" role="img" font-family="system-ui,sans-serif" font-size="12" fill="{INK}">'
            f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="#fff"/>'
        ]
        self.text(2, 16, shortened(title, int(size / 7.6)), extra='font-size="13" font-weight="600"')

    def text(self, x: float, y: float, text: str, anchor: str = "start", extra: str = "", turn: int = 0) -> None:
        place = f'transform="translate({x:.1f} {y:.1f}) rotate({turn})"' if turn else f'x="{x:.1f}" y="{y:.1f}"'
        self._parts.append(f'<text {place} text-anchor="{anchor}" {extra}>{escape(text)}</text>')

    def path(self, data: str, fill: str = "none", stroke: str = "none", extra: str = "") -> None:
        self._parts.append(f'<path d="{data}" fill="{fill}" stroke="{stroke}" {extra}/>')

    def line(self, points: Sequence[tuple[float, float]], colour: str, size: float = 1, dash: str = "none") -> None:
        data = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
        self.path(data, stroke=colour, extra=f'stroke-width="{size}" stroke-dasharray="{dash}"')

    def mark(self, x: float, y: float, shape: str, colour: str, *, hollow: bool = False) -> None:
        self.path(f"M{x:.1f} {y:.1f}{SHAPES[shape]}", "#fff" if hollow else colour, colour, 'stroke-width="1.5"')

    def vertical_axis(self, scale: Scale, left: float, right: float, label: str) -> None:
        for tick in scale.ticks:
            self.line([(left, scale(tick)), (right, scale(tick))], GREY if tick == 0 else FAINT)
            self.text(left - 5, scale(tick) + 4, f"{tick:.6g}", "end")
        middle = (scale(scale.ticks[0]) + scale(scale.ticks[-1])) / 2
        self.text(12, middle, shortened(label, 32), "middle", turn=-90)

    def finish(self) -> str:
        return "".join(self._parts) + "</svg>\n"
