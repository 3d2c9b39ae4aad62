# SPDX-License-Identifier: MIT
"""The four plots. Shape or position always says what colour says."""

from __future__ import annotations

import math
from itertools import groupby

from .._records import Record
from . import svg
from .svg import WIDTH, Canvas, Scale
from .text import width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

_LOOKS = {1: ("up", svg.BLUE), -1: ("down", svg.VERMILION), 0: ("circle", svg.GREY)}


class Plot(Record):
    title: str
    caption: str
    name: str = ""

    def to_svg(self) -> str:
        raise NotImplementedError


class Intervals(Plot):
    """Each row: label, estimate, low, high, and 1, -1 or 0 for higher, lower or not significant."""

    rows: Sequence[tuple[str, float, float, float, int]]
    axis: str
    margin: float | None = None
    name: str = "differences"

    def to_svg(self) -> str:
        top, step = 30, 32
        bottom = top + step * len(self.rows) + 4
        canvas = Canvas(bottom + 40, self.title)
        ends = [0.0, -(self.margin or 0.0), *(value for row in self.rows for value in row[1:4])]
        scale = Scale(ends, 24, WIDTH - 24)
        for tick in scale.ticks:
            canvas.line([(scale(tick), top), (scale(tick), bottom)], svg.INK if tick == 0 else svg.FAINT)
            canvas.text(scale(tick), bottom + 15, f"{tick:.6g}", "middle")
        if self.margin:
            canvas.line([(scale(-self.margin), top), (scale(-self.margin), bottom)], svg.VERMILION, 1.5, "4 3")
        halo = 'stroke="#fff" stroke-width="3" paint-order="stroke"'
        for index, (label, estimate, low, high, direction) in enumerate(self.rows):
            y = top + step * index + 24
            shape, colour = _LOOKS[direction]
            start = scale(low)
            anchor, x = ("start", start) if start < WIDTH / 2 else ("end", scale(high))
            room = WIDTH - x if anchor == "start" else x
            canvas.text(x, y - 10, svg.shortened(label, int(room / 7)), anchor, halo)
            canvas.line([(start, y), (scale(high), y)], colour, 2)
            canvas.mark(scale(estimate), y, shape, colour, hollow=not direction)
        canvas.text(WIDTH / 2, bottom + 33, svg.shortened(self.axis, 64), "middle")
        return canvas.finish()


class TopicBars(Plot):
    differences: Sequence[float]
    axis: str
    name: str = "topics"

    def to_svg(self) -> str:
        left, right, bottom, most_bars = 58, WIDTH - 8, 210, 300
        values = sorted(self.differences, reverse=True)
        total = len(values)
        if total > most_bars:
            # Evenly spaced ranks, both extremes included, draw the same outline at a fixed size.
            values = [values[round(at * (total - 1) / (most_bars - 1))] for at in range(most_bars)]
        canvas = Canvas(bottom + 40, self.title)
        scale = Scale([0.0, *values], bottom, 32)
        canvas.vertical_axis(scale, left, right, self.axis)
        step = (right - left) / len(values)
        bar = step * 0.8 if step > 4 else step
        for sign in (1, -1):
            bars = (
                f"M{left + at * step:.2f} {scale(0):.1f}V{scale(value):.1f}h{bar:.2f}V{scale(0):.1f}z"
                for at, value in enumerate(values)
                if value * sign > 0
            )
            canvas.path("".join(bars), _LOOKS[sign][1])
        canvas.text(left, bottom + 16, "1")
        canvas.text(right, bottom + 16, f"{total:,}", "end")
        canvas.text((left + right) / 2, bottom + 30, "Topics, from largest gain to largest loss", "middle")
        return canvas.finish()


class HeatMap(Plot):
    """`directions[row][column]` is 1, -1 or 0. Systems come best first."""

    systems: Sequence[str]
    directions: Sequence[Sequence[int]]
    name: str = "heatmap"

    def to_svg(self) -> str:
        total = len(self.systems)
        side = min(400.0, 44.0 * total)
        cell = side / total
        labelled = range(0, total, math.ceil(13 / cell))
        labels = {at: svg.shortened(self.systems[at], 18) for at in labelled}
        room = 14 + 8 * max(map(width, labels.values()))
        left, top = 22 + room, 72 + room
        canvas = Canvas(top + side + 8, self.title, max(left + side + 8, WIDTH))
        # Dark against light, so that the map also reads in grey.
        fills = {1: svg.BLUE, -1: "#f5b861", 0: "#f3f4f6"}
        for x, direction, meaning in (
            (2, 1, "▲ row is higher"),
            (140, -1, "▼ row is lower"),
            (272, 0, "not significant"),
        ):
            canvas.path(f"M{x} 28h14v14h-14z", fills[direction], svg.GREY)
            canvas.text(x + 19, 40, meaning)
        runs: dict[int, list[str]] = {1: [], -1: [], 0: []}
        for row, directions in enumerate(self.directions):
            column = 0
            for direction, run in groupby(directions):
                length = len(list(run))
                runs[direction].append(f"M{column} {row}h{length}v1h-{length}z")
                column += length
        grid = f'transform="translate({left} {top}) scale({cell:.5f})" shape-rendering="crispEdges"'
        for direction, rectangles in runs.items():
            canvas.path("".join(rectangles), fills[direction], extra=grid)
        if cell >= 14:
            self._draw_markers(canvas, left, top, cell)
        canvas.line([(left, top), (left + side, top + side)], svg.GREY)
        for at, label in labels.items():
            middle = (at + 0.5) * cell
            canvas.text(left - 5, top + middle + 4, label, "end")
            canvas.text(left + middle + 4, top - 5, label, turn=-90)
        canvas.text(12, top + side / 2, "Row system", "middle", turn=-90)
        canvas.text(left + side / 2, 64, "Column system", "middle")
        return canvas.finish()

    def _draw_markers(self, canvas: Canvas, left: float, top: float, cell: float) -> None:
        for row, directions in enumerate(self.directions):
            for column, direction in enumerate(directions):
                if direction:
                    x, y = left + (column + 0.5) * cell, top + (row + 0.5) * cell
                    canvas.mark(x, y, _LOOKS[direction][0], "#fff" if direction > 0 else svg.INK)


class ErrorRates(Plot):
    """For each test, points of (topics, rate, low, high)."""

    series: Mapping[str, Sequence[tuple[int, float, float, float]]]
    alpha: float
    name: str = "type1"

    def to_svg(self) -> str:
        left, right, bottom = 58, WIDTH - 110, 220
        canvas = Canvas(bottom + 42, self.title)
        points = [point for each in self.series.values() for point in each]
        scale = Scale([0.0, 2 * self.alpha, *(point[3] for point in points)], bottom, 32)
        canvas.vertical_axis(scale, left, right, "False-positive rate")
        sizes = sorted({point[0] for point in points})
        span = math.log(sizes[-1] / sizes[0]) or 1.0
        across = {size: left + 16 + (right - left - 32) * math.log(size / sizes[0]) / span for size in sizes}
        for size, x in across.items():
            canvas.text(x, bottom + 16, f"{size:,}", "middle")
        canvas.text((left + right) / 2, bottom + 35, "Topics (log scale)", "middle")
        canvas.line([(left, scale(self.alpha)), (right, scale(self.alpha))], svg.INK, 1, "4 3")
        colours = (svg.BLUE, svg.VERMILION, svg.GREEN, svg.PURPLE, svg.ORANGE)
        for index, (test, shape, colour) in enumerate(zip(self.series, svg.SHAPES, colours)):
            canvas.line([(across[point[0]], scale(point[1])) for point in self.series[test]], colour, 2)
            for size, rate, low, high in self.series[test]:
                canvas.line([(across[size], scale(low)), (across[size], scale(high))], colour)
                canvas.mark(across[size], scale(rate), shape, colour)
            canvas.mark(right + 16, 42 + 20 * index, shape, colour)
            canvas.text(right + 27, 46 + 20 * index, test)
        y = 42 + 20 * len(self.series)
        canvas.line([(right + 8, y), (right + 24, y)], svg.INK, 1, "4 3")
        canvas.text(right + 27, y + 4, f"alpha {self.alpha:g}")
        return canvas.finish()
