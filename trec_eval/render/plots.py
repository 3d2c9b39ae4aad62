# SPDX-License-Identifier: MIT
"""The plots. Shape or position always says what colour says."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby, takewhile

from .._records import Record
from . import svg
from .document import decimal, interval
from .svg import LINE, WIDTH, Canvas, Scale

_SHAPES = {1: "up", -1: "down", 0: "circle"}
_COLOURS = {1: svg.BLUE, -1: svg.VERMILION, 0: svg.GREY}
_MOST_INTERVALS = 200
_WIDEST_LABEL = 140
_MOST_BARS = 300
_MOST_NAMED = 15


class Plot(Record):
    title: str
    caption: str
    name: str = ""

    def draw(self) -> Canvas:
        raise NotImplementedError

    def to_svg(self, notes: Sequence[str] = ()) -> str:
        """An image that stands alone, so it holds its caption and the notes."""
        return self.draw().finish(filter(None, [self.caption, *(f"Note: {note}" for note in notes)]))


class Interval(Record):
    """One row of `Intervals`. Its ends may be infinite."""

    label: str
    estimate: float
    low: float
    high: float
    direction: int = 0  # 1 is significantly higher and -1 lower: a triangle in place of a hollow circle.
    tone: int = 0  # 1 is good news and -1 bad news.
    shape: str = "point"  # Or "diamond" for a combined estimate, or "bar" for a prediction interval.
    margin: float | None = None  # A signed threshold, drawn as a dashed line across this row.

    def draw(self, canvas: Canvas, scale: Scale, y: float) -> None:
        colour = _COLOURS[self.tone]
        low, middle, high = scale(self.low), scale(self.estimate), scale(self.high)
        if self.margin is not None:
            canvas.line([(scale(self.margin), y - 9), (scale(self.margin), y + 9)], svg.VERMILION, 2, "4 3")
        if self.shape == "diamond":
            outline = f"M{low:.1f} {y}L{middle:.1f} {y - 6}L{high:.1f} {y}L{middle:.1f} {y + 6}z"
            canvas.path(outline, colour if self.direction else svg.PAPER, colour, 'stroke-width="1.5"')
        elif self.shape == "bar":
            canvas.path(f"M{low:.1f} {y - 3}H{high:.1f}v6H{low:.1f}z", colour, extra='opacity=".5"')
        else:
            canvas.line([(low, y), (high, y)], colour, 2)
            canvas.mark(middle, y, _SHAPES[self.direction], colour, hollow=not self.direction)
        for end, x, back in ((self.low, low, 6), (self.high, high, -6)):
            if math.isinf(end):
                canvas.line([(x + back, y - 4), (x, y), (x + back, y + 4)], colour, 2)


class Intervals(Plot):
    rows: Sequence[Interval]
    axis: str
    span: Sequence[float] = ()  # A range that the axis shares with neighbouring plots.
    are_differences: bool = True  # Differences are signed, and their axis shows zero. Means need neither.
    name: str = "differences"

    def draw(self) -> Canvas:
        rows = self.rows[:_MOST_INTERVALS]
        widest = max((svg.pixels(row.label) for row in rows), default=0)
        # Short labels stand beside their intervals. Long ones stand above them, whole.
        beside = widest <= _WIDEST_LABEL
        labels = [[] if beside else svg.wrapped(row.label, WIDTH - 4) for row in rows]
        step = 18 if len(rows) > 20 else 22
        tall = len(rows) > 30
        edges = list(accumulate((step + LINE * len(lines) for lines in labels), initial=24 if tall else 6))
        hidden = len(self.rows) - len(rows)
        canvas = Canvas(edges[-1] + (60 if hidden else 42), self.title)
        values = [each for row in rows for each in (row.estimate, row.low, row.high, row.margin) if each is not None]
        sign, zero = ("+", [0.0]) if self.are_differences else ("", [])
        scale = Scale([*zero, *self.span, *values], max(widest + 14, 24) if beside else 24, WIDTH - 24)
        canvas.horizontal_axis(scale, edges[0], edges[-1], self.axis)
        if tall:
            canvas.tick_labels(scale, edges[0] - 6)
        halo = f'stroke="{svg.PAPER}" stroke-width="4" paint-order="stroke"'
        for row, lines, top, bottom in zip(rows, labels, edges, edges[1:]):
            y = bottom - step // 2
            with canvas.hover(f"{row.label}: {decimal(row.estimate, sign)} {interval(row.low, row.high, sign).text}"):
                if beside:
                    canvas.text(2, y + 4, row.label)
                for at, line in enumerate(lines, 1):
                    canvas.text(2, top + LINE * at, line, extra=halo)
                row.draw(canvas, scale, y)
        if hidden:
            canvas.text(2, edges[-1] + 52, f"Only the first {len(rows)} of {len(self.rows):,} rows are drawn.")
        return canvas


class TopicBars(Plot):
    topics: Sequence[str]
    differences: Sequence[float]
    axis: str
    sign: int = 1  # -1 if lower is better.
    unit: str = "topic"  # What a bar stands for.
    span: Sequence[float] = ()  # A range that the axis shares with neighbouring plots.
    name: str = "topics"

    def draw(self) -> Canvas:
        left, right, bottom = 64, WIDTH - 8, 190
        bars = sorted(zip(self.topics, self.differences), key=lambda bar: -self.sign * bar[1])
        total = len(bars)
        label = f"{self.unit.capitalize()}s, best to worst"
        if total > _MOST_BARS:
            # Evenly spaced ranks, both extremes included, draw the same outline at a fixed size.
            bars = [bars[round(at * (total - 1) / (_MOST_BARS - 1))] for at in range(_MOST_BARS)]
            label += f" ({_MOST_BARS} drawn)"
        canvas = Canvas(bottom + 40, self.title)
        scale = Scale([0.0, *self.span, *(value for _, value in bars)], bottom, 10)
        canvas.vertical_axis(scale, left, right, self.axis)
        step = (right - left) / max(len(bars), 1)
        thickness = step * 0.8 if step > 4 else step
        for at, (topic, value) in enumerate(bars):
            if value:
                outline = f"M{left + at * step:.1f} {scale(0):.1f}V{scale(value):.1f}h{thickness:.1f}V{scale(0):.1f}z"
                with canvas.hover(f"{topic}: {decimal(value, '+')}"):
                    canvas.path(outline, _COLOURS[1 if self.sign * value > 0 else -1])
        canvas.text(left, bottom + 16, "1")
        canvas.text(right, bottom + 16, f"{total:,}", "end")
        canvas.text((left + right) / 2, bottom + 32, label, "middle")
        return canvas


class Scatter(Plot):
    """Points of (name, x, y) on equal axes, with the diagonal on which the two agree."""

    points: Sequence[tuple[str, float, float]]
    x_axis: str
    y_axis: str
    name: str = "scatter"

    def draw(self) -> Canvas:
        left, top, side = 60, 10, WIDTH - 70
        canvas = Canvas(top + side + 42, self.title)
        values = [value for point in self.points for value in point[1:]]
        across, up = Scale(values, left, left + side), Scale(values, top + side, top)
        canvas.horizontal_axis(across, top, top + side, self.x_axis)
        canvas.vertical_axis(up, left, left + side, self.y_axis)
        canvas.line([(left, top + side), (left + side, top)], svg.GREY, 1, "4 3")
        for name, x, y in self.points:
            with canvas.hover(f"{name}: {decimal(x)}, {decimal(y)}"):
                canvas.mark(across(x), up(y), "circle", svg.BLUE, hollow=True)
        # The points on which the two disagree most are named first, and the others where there is room.
        taken = [(across(x) - 5, across(x) + 5, up(y)) for _, x, y in self.points]
        for name, x, y in sorted(self.points, key=lambda point: -abs(point[1] - point[2]))[:_MOST_NAMED]:
            text = svg.shortened(name, _WIDEST_LABEL)
            size = svg.pixels(text)
            starts = [start for start in (across(x) + 7, across(x) - 7 - size) if left <= start <= WIDTH - size]
            places = [(start, start + size, up(y) + shift) for shift in (0, -13, 13) for start in starts]
            if place := next((each for each in places if not _overlaps(each, taken)), None):
                canvas.text(place[0], place[2] + 4, text)
                taken.append(place)
        return canvas


def _overlaps(place: tuple[float, float, float], taken: Sequence[tuple[float, float, float]]) -> bool:
    """Says whether a line of text, given as (left, right, middle), would touch any other."""
    start, end, middle = place
    return any(start < right and left < end and abs(middle - height) < 12 for left, right, height in taken)


class HeatMap(Plot):
    """`directions[row][column]` is 1 if the row is better, -1 if it is worse, or 0. Systems come best first."""

    MOST_LABELS = 16

    systems: Sequence[str]
    directions: Sequence[Sequence[int]]
    name: str = "heatmap"

    def draw(self) -> Canvas:
        total = len(self.systems)
        # Numbers tie the columns to the rows, so the names stand only once.
        names = [f"{name} ({at})" for at, name in enumerate(_distinct_parts(self.systems), 1)]
        room = min(math.ceil(max(map(svg.pixels, names))), _WIDEST_LABEL)
        left, top = room + 8, 86
        side = min(WIDTH - left - 4.0, 44.0 * total)
        cell = side / total
        labels = {at: names[at] for at in range(0, total, math.ceil(total / self.MOST_LABELS))}
        canvas = Canvas(top + side + 8, self.title)
        # Dark against light, so that the map also reads in grey.
        fills = {1: svg.BLUE, -1: svg.SAND, 0: svg.FAINT}
        keys = [(2, 6, "▲ row is better"), (140, 6, "▼ row is worse"), (2, 26, "not significant")]
        for (x, y, meaning), fill in zip(keys, fills.values()):
            canvas.path(f"M{x} {y}h14v14h-14z", fill, svg.GREY)
            canvas.text(x + 19, y + 12, meaning)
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
        for row, directions in enumerate(self.directions if cell >= 14 else ()):
            for column, direction in enumerate(directions):
                if direction:
                    centre = left + (column + 0.5) * cell, top + (row + 0.5) * cell
                    canvas.mark(*centre, _SHAPES[direction], svg.PAPER if direction > 0 else svg.INK)
        canvas.line([(left, top), (left + side, top + side)], svg.GREY)
        for at, label in labels.items():
            middle = (at + 0.5) * cell
            canvas.label(left - 5, top + middle + 4, label, room, "end")
            canvas.text(left + middle + 4, top - 5, f"({at + 1})", turn=-90)
        return canvas


def _distinct_parts(names: Sequence[str]) -> list[str]:
    """Without most of the beginning and the ending that all the names share."""

    def shared(texts: Sequence[str]) -> int:
        return max(len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*texts)))) - 6, 0)

    if max(map(svg.pixels, names)) <= _WIDEST_LABEL - 30:
        return list(names)
    start = shared(names)
    end = shared([name[start:][::-1] for name in names])
    before, after = "…" if start else "", "…" if end else ""
    return [before + name[start : len(name) - end] + after for name in names]


class ErrorRates(Plot):
    """For each test, points of (topics, rate, low, high)."""

    series: Mapping[str, Sequence[tuple[int, float, float, float]]]
    alpha: float
    name: str = "type1"

    def draw(self) -> Canvas:
        left, right, bottom = 58, WIDTH - 8, 200
        canvas = Canvas(bottom + 50 + 18 * (len(self.series) // 2 + 1), self.title)
        points = [point for each in self.series.values() for point in each]
        scale = Scale([0.0, 2 * self.alpha, *(point[3] for point in points)], bottom, 10)
        canvas.vertical_axis(scale, left, right, "False-positive rate")
        sizes = sorted({point[0] for point in points})
        span = math.log(sizes[-1] / sizes[0]) or 1.0
        across = {size: left + 16 + (right - left - 32) * math.log(size / sizes[0]) / span for size in sizes}
        edge = 0.0
        for size, x in across.items():
            half = svg.pixels(f"{size:,}") / 2
            if x - half > edge:
                canvas.text(x, bottom + 16, f"{size:,}", "middle")
                edge = x + half
        canvas.text((left + right) / 2, bottom + 35, "Topics (log scale)", "middle")
        canvas.line([(left, scale(self.alpha)), (right, scale(self.alpha))], svg.INK, 1, "4 3")
        colours = (svg.BLUE, svg.VERMILION, svg.GREEN, svg.PURPLE, svg.ORANGE)
        keys = [(left + 150 * (at % 2), bottom + 54 + 18 * (at // 2)) for at in range(len(self.series) + 1)]
        # Tests often have the same rate. Each is moved a little aside, and the first is drawn last, on top.
        for index, (test, shape, colour) in reversed(list(enumerate(zip(self.series, svg.SHAPES, colours)))):
            aside = 5 * (index - (len(self.series) - 1) / 2)
            canvas.line([(across[size] + aside, scale(rate)) for size, rate, _, _ in self.series[test]], colour, 2)
            for size, rate, low, high in self.series[test]:
                canvas.line([(across[size] + aside, scale(low)), (across[size] + aside, scale(high))], colour)
                canvas.mark(across[size] + aside, scale(rate), shape, colour)
            x, y = keys[index]
            canvas.mark(x, y, shape, colour)
            canvas.text(x + 12, y + 4, test)
        x, y = keys[-1]
        canvas.line([(x - 8, y), (x + 8, y)], svg.INK, 1, "4 3")
        canvas.text(x + 12, y + 4, f"alpha {self.alpha:g}")
        return canvas
