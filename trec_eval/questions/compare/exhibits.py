# SPDX-License-Identifier: MIT
"""Makes the cells, tables and plots of tested pairs that several results show."""

from __future__ import annotations

from ...render.document import MARKERS, Cell, Table, count, difference, interval, number, percent, score
from ..wording import by_model, heading, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome
    from ...render.plots import Interval, Plot

MOST_PLOTS = 8


def details(comparison: Comparison, ends: tuple[float, float]) -> dict[str, Any]:
    """Gives the columns that end every row of a comparison, with `ends` as its interval."""
    return {
        "topics": comparison.sample.size,
        "ci_low": ends[0],
        "ci_high": ends[1],
        "effect_size": comparison.differences.effect_size,
        **dict(zip(("wins", "ties", "losses"), comparison.tally)),
        "skewness": comparison.differences.skewness(),
        "standard_error": comparison.estimate.standard_error,
        "df": comparison.estimate.df,
    }


def marked(outcome: Outcome) -> Cell:
    """Shows a difference, with an arrow if it is significant."""
    return difference(outcome.difference, MARKERS[outcome.direction]).replace(tone=outcome.gain)


def tally(comparison: Comparison) -> Cell:
    return Cell(text="{}/{}/{}".format(*comparison.tally))


def mean_interval_cell(ends: tuple[float, float] | None) -> Cell:
    return interval(*ends, "") if ends else score(None)


def degrees(comparison: Comparison) -> Cell:
    return Cell(text=f"{comparison.estimate.df:,.1f}")


def interval_row(
    comparison: Comparison, label: str, ends: tuple[float, float], direction: int = 0, shape: str = "point"
) -> Interval:
    from ...render.plots import Interval

    return Interval(
        label=label,
        estimate=comparison.estimate.mean,
        low=ends[0],
        high=ends[1],
        direction=direction,
        tone=direction * comparison.sample.sign,
        shape=shape,
    )


def interval_plots(
    rows: Sequence[tuple[Comparison, Interval]], title: str, caption: str, axis: str = "Mean difference"
) -> list[Plot]:
    """Plots the intervals, with a plot for each unit of measurement."""
    from ...render.plots import Intervals

    units: dict[str | None, list[Interval]] = {}
    for comparison, row in rows:
        units.setdefault(unit_of(comparison.sample), []).append(row)
    if len(units) > 1:
        caption += " Measures in other units are not in this plot."
    return [Intervals(title=title, caption=caption, rows=each, axis=axis) for each in units.values()]


def topic_plots(comparisons: Sequence[Comparison]) -> list[Plot]:
    """Plots the topics' differences of the first few comparisons. Those in one unit share a scale."""
    from ...render.plots import TopicBars

    shown, plots = comparisons[:MOST_PLOTS], []
    for each in shown:
        sample, (wins, ties, losses) = each.sample, each.tally
        alike = [other.differences.values for other in shown if unit_of(other.sample) == unit_of(sample)]
        plot = TopicBars(
            title=f"{' minus '.join(each.names)}: {heading(sample)}",
            caption=f"{each.names[0]} is better on {wins:,} topics, equal on {ties:,} and worse on {losses:,}"
            f"{by_model(sample)}.",
            topics=sample.topics,
            differences=each.differences.values,
            axis=f"Difference in {sample.measure or 'score'}",
            sign=sample.sign,
            span=(min(map(min, alike)), max(map(max, alike))),
        )
        plots.append(plot)
    return first_of(plots, len(comparisons))


def first_of(plots: Sequence[Plot], total: int) -> list[Plot]:
    """Adds to the last plot's caption how many of `total` were left out."""
    if total == len(plots):
        return list(plots)
    return [*plots[:-1], plots[-1].replace(caption=f"{plots[-1].caption} {total - len(plots):,} more are not plotted.")]


def worst_topics(comparisons: Sequence[Comparison], most: int) -> list[Table]:
    """Tabulates the topics that lost most. The list is empty if none lost."""
    rows: list[list[Cell | str]] = []
    several_baselines = len({each.names[1] for each in comparisons}) > 1
    for each in comparisons:
        name, sample = " against ".join(each.names) if several_baselines else each.names[0], each.sample
        new, old = sample.column(each.a), sample.column(each.b)
        for at in each.worst(most):
            cells = [score(old[at]), score(new[at]), difference(new[at] - old[at])]
            rows.append([name, sample.measure or "score", sample.topics[at], *cells])
    header = ["candidate", "measure", "topic", "baseline", "score", "diff"]
    return [Table(title=f"Topics that lost most{by_model(sample)}", header=header, rows=rows)] if rows else []


def design_tables(comparisons: Sequence[Comparison], level: float) -> list[Table]:
    """Tabulates what the seeds or the human sample did to these overall comparisons."""
    return [table for table in (_seeds(comparisons), _human_sample(comparisons, level)) if table.rows]


def _seeds(comparisons: Sequence[Comparison]) -> Table:
    rows: list[list[Cell | str]] = []
    for measure, sample in {each.sample.measure or "score": each.sample for each in comparisons}.items():
        for at, noise in sample.seed_noise.items():
            cells = [score(sample.means[at]), score(noise.spread), Cell(text=f"{noise.variance:.3g}")]
            rows.append([sample.systems[at], measure, count(noise.seeds), *cells])
    return Table(
        title="Seeds",
        header=["system", "measure", "seeds", "mean", "sd", "seed variance"],
        rows=rows,
        caption="sd is that of the seeds' means. The seed variance is the part of it that topics do not explain.",
    )


def _human_sample(comparisons: Sequence[Comparison], level: float) -> Table:
    rows: dict[object, list[Cell | str]] = {}
    for each in comparisons:
        sample = each.sample
        for systems in ((each.b,), (each.a,), (each.a, each.b)):
            if (sample.measure, systems) in rows or not (fit := sample.strata[0].assisted(*systems)):
                continue
            row: list[Cell | str] = [" - ".join(sample.systems[at] for at in systems), sample.measure or "score"]
            human_only = sample.replace(strata=[sample.strata[0].human])
            for source, estimate in ((sample, fit.estimate), (human_only, fit.human_only)):
                if len(systems) > 1:
                    row += [difference(estimate.mean), interval(*estimate.interval(level))]
                else:
                    row += [score(estimate.mean), mean_interval_cell(source.mean_interval(systems[0], level))]
            worth = Cell(text="n/a" if fit.equivalent_topics is None else f"{fit.equivalent_topics:,.1f}")
            rows[sample.measure, systems] = [*row, number(fit.slope), worth]
    ends = f"{percent(level)} CI"
    return Table(
        title="Human sample",
        header=["", "measure", "estimate", ends, "human only", ends, "slope", "worth"],
        rows=list(rows.values()),
        caption="The slope is the weight given to the model's scores. Worth: how many human-judged topics alone "
        "would be as precise.",
    )
