# SPDX-License-Identifier: MIT
"""Tables and plots of two systems, which the larger results reuse."""

from __future__ import annotations

from ..errors import listed
from ..render.document import Cell, Document, Table, count, difference, interval, number, percent, pvalue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..render.plots import Plot
    from .comparison import ComparisonResult

MOST_TOPIC_PLOTS = 8


def sentence(*clauses: str) -> str:
    text = "; ".join(dict.fromkeys(clauses))
    return text[0].upper() + text[1:] + "."


def some(names: Sequence[str], most: int = 8) -> str:
    return listed(names, most, str)


def tally(comparison: ComparisonResult) -> Cell:
    return Cell(text=f"{comparison.wins}/{comparison.ties}/{comparison.losses}")


def document(comparison: ComparisonResult) -> Document:
    rows: list[list[Cell | str]] = [
        [f"mean of {comparison.name_a}", number(comparison.mean_a)],
        [f"mean of {comparison.name_b}", number(comparison.mean_b)],
        ["difference", difference(comparison.mean_diff)],
        [f"95% CI ({comparison._test.interval_name})", interval(*comparison.confidence_interval())],
        ["statistic" if comparison.test_name == "permutation" else "t", number(comparison.statistic)],
        ["p", pvalue(comparison.pvalue)],
        ["effect size (dz)", number(comparison.effect_size)],
        ["wins/ties/losses", tally(comparison)],
        ["skewness", number(comparison.skewness)],
        ["topics", count(comparison.n)],
    ]
    caption = sentence(comparison._test.description, "one comparison, no correction", *comparison._notes)
    table = Table(header=["", comparison.measure or "score"], rows=rows, caption=caption)
    return Document(title=f"{comparison.name_a} against {comparison.name_b}", tables=[table])


def interval_plot(
    baseline: str, marks: Sequence[tuple[ComparisonResult, int]], level: float, *, marked: bool = True
) -> Plot:
    from ..render.plots import Intervals

    rows = [
        (f"{each.name_a}: {each.measure or 'score'}", each.mean_diff, *each.confidence_interval(level), direction)
        for each, direction in marks
    ]
    caption = f"Mean differences with {percent(level)} intervals, each taken alone."
    if marked:
        caption += " Triangles are significant after correction; hollow circles are not."
    return Intervals(title=f"Differences from {baseline}", caption=caption, rows=rows, axis="Mean difference")


def topic_plot(comparison: ComparisonResult) -> Plot:
    from ..render.plots import TopicBars

    measure = comparison.measure or "score"
    return TopicBars(
        title=f"{comparison.name_a} minus {comparison.name_b}: {measure}",
        caption=f"{comparison.name_a} is higher on {comparison.wins:,} topics, equal on {comparison.ties:,} and "
        f"lower on {comparison.losses:,}.",
        differences=comparison._differences.values,
        axis=f"Difference in {measure}",
    )


def worst_topics(comparisons: Sequence[ComparisonResult], k: int) -> list[Table]:
    """One table, or none if no topic lost."""
    rows: list[list[Cell | str]] = [
        [
            each.name_a,
            each.measure or "score",
            each._topics[at],
            number(each._b[at]),
            number(each._a[at]),
            difference(each._a[at] - each._b[at]),
        ]
        for each in comparisons
        for at in each._worst(k)
    ]
    header = ["candidate", "measure", "topic", "baseline", "score", "diff"]
    return [Table(title="Topics that lost most", header=header, rows=rows)] if rows else []
