"""What the plots draw, read back from their SVG."""

import re
from math import inf
from xml.etree import ElementTree

import pytest
from specimens import LONG_NAMES, plots
from support import AWKWARD_NAMES

from trec_eval.render.plots import Interval, Intervals, Scatter, TopicBars
from trec_eval.render.svg import BLUE, VERMILION

ABOUT = {"title": "Title", "caption": "Caption.", "axis": "Axis"}


def parsed(plot):
    return ElementTree.fromstring(re.sub(' xmlns="[^"]*"', "", plot.to_svg()))


def ticks(plot, coordinate):
    """Where each number is written."""
    texts = parsed(plot).iter("text")
    return {float(each.text): float(each.get(coordinate)) for each in texts if re.fullmatch(r"-?[\d.]+", each.text)}


def hovered(plot):
    """The shapes under each text that shows on hover."""
    return {group[0].text: group.findall("path") for group in parsed(plot).iter("g") if group[0].tag == "title"}


def numbers(path):
    return [float(each) for each in re.findall(r"-?[\d.]+", path.get("d"))]


def test_an_interval_and_its_margin_lie_where_the_axis_says():
    plot = Intervals(rows=[Interval(label="a", estimate=0.2, low=0.1, high=0.3, margin=-0.2)], **ABOUT)
    margin, line, mark = hovered(plot)["a: +0.2000 [+0.1000, +0.3000]"]
    at = ticks(plot, "x")
    assert (numbers(margin)[0], numbers(line)[::2], numbers(mark)[0]) == (at[-0.2], [at[0.1], at[0.3]], at[0.2])


def test_colour_follows_the_tone_and_shape_the_direction():
    def mark(**looks):
        row = Interval(label="a", estimate=0.2, low=0.1, high=0.3, **looks)
        (shapes,) = hovered(Intervals(rows=[row], **ABOUT)).values()
        return shapes[-1]

    good, bad, lower = mark(direction=1, tone=1), mark(direction=1, tone=-1), mark(direction=-1, tone=1)
    assert (good.get("fill"), bad.get("fill"), lower.get("fill")) == (BLUE, VERMILION, BLUE)
    assert good.get("d") == bad.get("d") != lower.get("d")


def test_zero_is_on_the_axis():
    rows = [Interval(label="a", estimate=0.7, low=0.65, high=0.75)]
    assert min(ticks(Intervals(rows=rows, **ABOUT), "x")) == 0


@pytest.mark.parametrize("shape", ["point", "diamond", "bar"])
@pytest.mark.parametrize("values", [(0, -inf, inf), (0, 0, 0), (1e18, 1e18, 1e18), (1e-200, 0, 2e-200), (inf,) * 3])
def test_extreme_intervals_have_finite_coordinates(values, shape):
    row = Interval(label="a", shape=shape, **dict(zip(("estimate", "low", "high"), values)))
    drawing = " ".join(each.get("d") for each in parsed(Intervals(rows=[row], **ABOUT)).iter("path"))
    assert not re.search("nan|inf", drawing)


def test_rows_that_are_not_drawn_are_counted():
    rows = [Interval(label=f"s{at}", estimate=at, low=0, high=at) for at in range(2000)]
    assert len(hovered(Intervals(rows=rows[:129], **ABOUT))) == 129
    assert "the first 200 of 2,000 rows" in Intervals(rows=rows, **ABOUT).to_svg()


@pytest.mark.parametrize(("sign", "order"), [(1, ["b: +0.3000", "a: -0.1000"]), (-1, ["a: -0.1000", "b: +0.3000"])])
def test_bars_name_their_topics_with_gains_first(sign, order):
    bars = hovered(TopicBars(topics=["a", "b"], differences=[-0.1, 0.3], sign=sign, **ABOUT))
    assert [(name, shape.get("fill")) for name, (shape,) in bars.items()] == list(zip(order, (BLUE, VERMILION)))


def test_many_bars_keep_their_extremes():
    bars = hovered(TopicBars(topics=list(map(str, range(7000))), differences=range(1, 7001), **ABOUT))
    assert (len(bars), next(iter(bars)), list(bars)[-1]) == (300, "6999: +7,000.0000", "0: +1.0000")


def test_a_span_gives_neighbours_one_scale():
    small, large = (TopicBars(topics=["a"], differences=[size], span=(-0.5, 0.8), **ABOUT) for size in (0.01, 0.8))
    assert ticks(small, "y") == ticks(large, "y")


def test_a_point_of_a_scatter_lies_where_the_axes_say():
    plot = Scatter(title="", caption="", points=[("low", 0, 1), ("high", 1, 0)], x_axis="x", y_axis="y")
    (left, top), (right, bottom) = (numbers(shape)[:2] for (shape,) in hovered(plot).values())
    assert right - left == bottom - top > 250


@pytest.mark.parametrize("names", [AWKWARD_NAMES, LONG_NAMES])
def test_names_are_whole_and_stay_text(names):
    for plot in plots(names)[0], plots(names)[2], plots(names)[4]:
        assert all(name in " ".join(parsed(plot).itertext()) for name in names)


def test_a_heat_map_shows_where_long_names_differ():
    text = " ".join(each.text for each in parsed(plots(LONG_NAMES)[3].replace(title="")).iter("text") if each.text)
    assert all(f".{letter}." in text for letter in "ABC")
