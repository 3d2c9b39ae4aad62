# SPDX-License-Identifier: MIT
"""Shapes, text and axes for the plots."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ..errors import visible
from .fitting import ems

WIDTH = 360  # About the width of a phone, so that text keeps its size there.
# From Okabe and Ito's palette for colour-blind readers.
BLUE, VERMILION, GREEN, PURPLE, ORANGE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
SAND = "#f5b861"
INK, GREY, FAINT, PAPER = "#1c2330", "#6b7280", "#e5e7eb", "#fff"
LINE = 15
SHAPES = {
    "circle": "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "up": "m0-6l5.5 10h-11z",
    "down": "m0 6l5.5-10h-11z",
    "square": "m-3.5-3.5h7v7h-7z",
    "diamond": "m0-5l5 5l-5 5l-5-5z",
}


def escape(text: str) -> str:
    return html.escape(visible(text))


def pixels(text: str, size: float = 12) -> float:
    """The width of text in the widest of the usual system fonts, DejaVu Sans."""
    return 1.27 * size * ems(text)


def shortened(text: str, room: float) -> str:
    """Cut the middle: run names tend to differ at either end."""
    short, half = text, min(len(text) // 2, int(room / 8))
    while half > 0 and pixels(short) > room:
        short, half = f"{text[:half]}…{text[-half:]}", half - 1
    return short


def wrapped(text: str, room: float, size: float = 12) -> list[str]:
    """Lines that break at spaces, and within a word only if it is longer than a line."""
    lines, used = [""], 0.0
    for word in re.findall(r"\s*\S+", visible(text)):
        for piece in [word] if pixels(word, size) <= room else word:
            if used + pixels(piece, size) > room:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += pixels(piece, size)
    return [line.strip() for line in lines]


class Scale:
    """Maps values to a span of pixels, with round ticks."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        finite = [value for value in values if math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=0)
        if high - low <= max(1e-290, 1e-12 * abs(high)):
            pad = abs(high) / 10 if abs(high) > 1e-280 else 1
            low, high = low - pad, high + pad
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= high - low)
        self.ticks = [step * at for at in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return self._start + (min(max(value, low), high) - low) / (high - low) * (self._end - self._start)


class Canvas:
    """Coordinates start below the title, however many lines that takes."""

    def __init__(self, height: float, title: str, width: float = WIDTH) -> None:
        self._height, self._title, self._width = height, title, width
        self._parts: list[str] = []

    def text(self, x: float, y: float, text: str, anchor: str = "start", extra: str = "", turn: int = 0) -> None:
        place = f'transform="translate({x:.1f} {y:.1f}) rotate({turn})"' if turn else f'x="{x:.1f}" y="{y:.1f}"'
        self._parts.append(f'<text {place} text-anchor="{anchor}" {extra}>{escape(text)}</text>')

    def label(self, x: float, y: float, text: str, room: float, anchor: str = "start", turn: int = 0) -> None:
        """Text that is cut to fit, and whole on hover."""
        short = shortened(text, room)
        with self.hover(text if short != text else ""):
            self.text(x, y, short, anchor, turn=turn)

    @contextmanager
    def hover(self, text: str) -> Iterator[None]:
        """What is drawn inside shows this text under the pointer."""
        self._parts.append(text and f"<g><title>{escape(text)}</title>")
        yield
        self._parts.append(text and "</g>")

    def path(self, data: str, fill: str = "none", stroke: str = "none", extra: str = "") -> None:
        outline = "" if stroke == "none" else f'stroke="{stroke}" '
        self._parts.append(f'<path d="{data}" fill="{fill}" {outline}{extra}/>')

    def line(self, points: Sequence[tuple[float, float]], colour: str, size: float = 1, dash: str = "") -> None:
        data = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
        self.path(data, stroke=colour, extra=f'stroke-width="{size}"' + (dash and f' stroke-dasharray="{dash}"'))

    def mark(self, x: float, y: float, shape: str, colour: str, *, hollow: bool = False) -> None:
        self.path(f"M{x:.1f} {y:.1f}{SHAPES[shape]}", PAPER if hollow else colour, colour, 'stroke-width="1.5"')

    def vertical_axis(self, scale: Scale, left: float, right: float, label: str) -> None:
        for tick in scale.ticks:
            self.line([(left, scale(tick)), (right, scale(tick))], GREY if tick == 0 else FAINT)
            self.text(left - 5, scale(tick) + 4, f"{tick:.6g}", "end")
        bottom, top = scale(scale.ticks[0]), scale(scale.ticks[-1])
        self.label(12, (bottom + top) / 2, label, bottom - top + 20, "middle", turn=-90)

    def horizontal_axis(self, scale: Scale, top: float, bottom: float, label: str) -> None:
        for tick in scale.ticks:
            self.line([(scale(tick), top), (scale(tick), bottom)], GREY if tick == 0 else FAINT)
        self.tick_labels(scale, bottom + LINE)
        middle = (scale(scale.ticks[0]) + scale(scale.ticks[-1])) / 2
        self.label(middle, bottom + 33, label, 2 * min(middle, self._width - middle), "middle")

    def tick_labels(self, scale: Scale, y: float) -> None:
        """Along a horizontal axis: every one if there is room, and otherwise some, counted from zero."""
        labels = [f"{tick:.6g}" for tick in scale.ticks]
        every = math.ceil((max(map(pixels, labels)) + 4) / (scale(scale.ticks[1]) - scale(scale.ticks[0])))
        first = scale.ticks.index(0) % every if 0 in scale.ticks else 0
        for tick, text in list(zip(scale.ticks, labels))[first::every]:
            self.text(min(scale(tick), self._width - pixels(text) / 2), y, text, "middle")

    def finish(self, sentences: Iterable[str] = ()) -> str:
        """The image, with the sentences at its foot."""
        title = wrapped(self._title, self._width - 4, 14)
        foot = [line for sentence in sentences for line in wrapped(sentence, self._width, 10.5)]
        top = 17 * len(title) + 5
        height = top + self._height + LINE * len(foot) + (8 if foot else 0)
        for at, line in enumerate(title):
            self.text(2, 16 + 17 * at - top, line, extra='font-size="13" font-weight="600"')
        for at, line in enumerate(foot, 1):
            self.text(2, self._height + LINE * at, line, extra='font-size="11"')
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self._width:g} {height:g}" width="{self._width:g}" '
            f'height="{height:g}" role="img" font-family="system-ui,sans-serif" font-size="12" fill="{INK}">'
            f'<title>{escape(self._title)}</title><rect width="100%" height="100%" fill="{PAPER}"/>'
            f'<g transform="translate(0 {top})">{"".join(self._parts)}</g></svg>\n'
        )
