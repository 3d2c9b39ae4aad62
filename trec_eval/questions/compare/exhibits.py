# SPDX-License-Identifier: MIT
"""Makes the cells, tables and plots of tested pairs that several results show."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from ..._lazy import Any
from ...engine.comparison import Comparison
from ...engine.family import Outcome
from ...engine.sample import Sample
from ...errors import counted
from ...numerics.differences import Estimate
from ...render.document import MARKERS, USUAL_PLACES, Cell, Table, count, difference, interval, percent, score
from ..wording import by_model, heading, places_of, unit_noun, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...render.plots import Interval, Plot

MOST_PLOTS = 8
Row = list["Cell | str"]


class LaterRows(Sequence[Row]):
    """The rows of a table that only full output shows. They are made when they are first read."""

    def __init__(self, make: Callable[[], list[Row]]) -> None:
        self._make = make

    @cached_property
    def _rows(self) -> list[Row]:
        return self._make()

    def __getitem__(self, at: Any) -> Any:
        return self._rows[at]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._rows == list(other)

    __hash__ = None  # type: ignore[assignment]  # The rows are lists.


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


def marked(outcome: Outcome, places: int = USUAL_PLACES) -> Cell:
    """Shows a difference, with an arrow if it is significant."""
    return difference(outcome.difference, MARKERS[outcome.direction], places).replace(tone=outcome.gain)


def tally(comparison: Comparison) -> Cell:
    return Cell(text="{}/{}/{}".format(*comparison.tally))


def mean_interval_cell(ends: tuple[float, float] | None, places: int = USUAL_PLACES) -> Cell:
    return interval(*ends, "", places) if ends else score(None)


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


def how_telling(comparison: Comparison) -> tuple[bool, float, float]:
    """Gives a key that sorts significant losses first, and then the other differences from the clearest on."""
    estimate = comparison.estimate
    is_loss = comparison.significant() and estimate.mean * comparison.sample.sign < 0
    return not is_loss, comparison.pvalue, -abs(estimate.t())


def topic_plots(comparisons: Sequence[Comparison]) -> list[Plot]:
    """Plots the topics' differences of the most telling comparisons, each on its own scale."""
    from ...render.plots import TopicBars

    plots = []
    for each in sorted(comparisons, key=how_telling)[:MOST_PLOTS]:
        sample, (wins, ties, losses) = each.sample, each.tally
        plot = TopicBars(
            title=f"{' minus '.join(each.names)}: {heading(sample)}",
            caption=f"{each.names[0]} is better on {counted(wins, unit_noun(sample))}, equal on {ties:,} and worse on "
            f"{losses:,}{by_model(sample)}.",
            topics=sample.topics,
            unit=unit_noun(sample),
            differences=each.differences.values,
            axis=f"Difference in {sample.measure or 'score'}",
            sign=sample.sign,
        )
        plots.append(plot)
    return first_of(plots, len(comparisons))


def first_of(plots: Sequence[Plot], total: int) -> list[Plot]:
    """Adds to the last plot's caption how many of `total` were left out."""
    if total == len(plots):
        return list(plots)
    left_out = f"Significant losses and the clearest differences are plotted; {total - len(plots):,} more are not."
    return [*plots[:-1], plots[-1].replace(caption=f"{plots[-1].caption} {left_out}")]


def worst_topics(comparisons: Sequence[Comparison], most: int) -> list[Table]:
    """Tabulates the topics that lost most. The list is empty if none lost."""
    rows: list[list[Cell | str]] = []
    several_baselines = len({each.names[1] for each in comparisons}) > 1
    for each in comparisons:
        name, sample = " against ".join(each.names) if several_baselines else each.names[0], each.sample
        new, old = sample.column(each.a), sample.column(each.b)
        places = places_of(sample)
        for at in each.worst(most):
            cells = [score(old[at], places), score(new[at], places), difference(new[at] - old[at], places=places)]
            rows.append([name, sample.measure or "score", sample.topics[at], *cells])
    if not rows:
        return []
    unit = unit_noun(sample)
    header = ["candidate", "measure", unit, "baseline's score", "its score", "diff"]
    title = f"{unit.capitalize()}s that lost most{by_model(sample)}"
    return [Table(title=title, header=header, rows=rows, caption="diff: the candidate's score minus the baseline's.")]


def design_tables(comparisons: Sequence[Comparison], level: float) -> list[Table]:
    """Tabulates what the seeds or the human sample did to these overall comparisons."""
    if any(each.sample.strata[0].human for each in comparisons):
        return [_human_differences(comparisons, level), _human_means(comparisons, level)]
    return [_seeds(comparisons)] if any(each.sample.seed_noise for each in comparisons) else []


def _seeds(comparisons: Sequence[Comparison]) -> Table:
    rows: list[Row] = []
    for measure, sample in {each.sample.measure or "score": each.sample for each in comparisons}.items():
        for at, noise in sample.seed_noise.items():
            values = (sample.means[at], noise.spread, noise.variance**0.5)
            cells = [score(value, places_of(sample)) for value in values]
            rows.append([sample.systems[at], measure, count(noise.seeds), *cells])
    return Table(
        title="Seeds",
        header=["system", "measure", "seeds", "mean", "sd", "sd beyond topics"],
        rows=rows,
        caption="sd: the standard deviation of the seeds' means. sd beyond topics: the part of it that the noise of "
        "single topics does not explain, which the test adds to its error.",
    )


def _sources(sample: Sample) -> list[Sample]:
    """Gives the sample by the model's labels, by the human ones, and by both."""
    stratum = sample.strata[0]
    return [sample.replace(strata=[stratum.replace(human=None)]), sample.replace(strata=[stratum.human]), sample]


def model_only(comparison: Comparison) -> Estimate:
    """Estimates a difference as if there were no human sample."""
    return _sources(comparison.sample)[0].estimate(comparison.a, comparison.b)


_SOURCES = "Model only: all topics, by the model's labels. Human only: the human-judged topics. Corrected: both."


def _human_differences(comparisons: Sequence[Comparison], level: float) -> Table:
    """Tabulates each difference by the model's labels, by the human ones, and by both."""
    several_baselines = len({each.b for each in comparisons}) > 1
    rows: list[Row] = []
    for each in comparisons:
        places, fit = places_of(each.sample), each.assisted
        estimates = [source.estimate(each.a, each.b) for source in _sources(each.sample)]
        worth = "n/a" if fit is None or fit.equivalent_topics is None else f"{fit.equivalent_topics:,.0f}"
        row: Row = [" - ".join(each.names) if several_baselines else each.names[0], each.sample.measure or "score"]
        row += [difference(estimate.mean, places=places) for estimate in estimates]
        rows.append([*row, interval(*estimates[-1].interval(level), places=places), Cell(text=worth)])
    return Table(
        title="Differences with and without the human sample",
        header=["candidate", "measure", "model only", "human only", "corrected", f"its {percent(level)} CI", "worth"],
        rows=rows,
        caption=f"{_SOURCES} Worth: how many human-judged topics alone would be as precise.",
    )


def _human_means(comparisons: Sequence[Comparison], level: float) -> Table:
    def rows() -> list[Row]:
        systems = {(each.sample.measure, at): each.sample for each in comparisons for at in (each.b, each.a)}
        made = []
        for (measure, at), sample in systems.items():
            places, fit = places_of(sample), sample.strata[0].assisted(at)
            row: Row = [sample.systems[at], measure or "score"]
            unaided, *others = _sources(sample)
            row.append(score(unaided.means[at], places))
            for source in others:
                row += [score(source.means[at], places), mean_interval_cell(source.mean_interval(at, level), places)]
            made.append([*row, Cell(text=f"{fit.slope:.2f}" if fit else "n/a")])
        return made

    ends = f"its {percent(level)} CI"
    return Table(
        title="Means with and without the human sample",
        header=["system", "measure", "model only", "human only", ends, "corrected", ends, "slope"],
        rows=LaterRows(rows),
        caption=f"{_SOURCES} Slope: the weight, from 0 to 1, that the model's scores get.",
    )
