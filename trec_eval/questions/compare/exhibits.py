# SPDX-License-Identifier: MIT
"""Two systems on one measure, and the tables and plots of them that larger reports reuse."""

from __future__ import annotations

from ...engine.doubts import examine
from ...render.document import Cell, Document, Table, count, difference, interval, number, percent, pvalue, score
from ...render.report import Report, Style
from .. import wording
from ..wording import by_model, cautions, design_phrases, heading, phrase_for_test, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...render.plots import Interval, Plot

MOST_PLOTS = 8


class ComparisonReport(Report):
    comparison: Comparison

    def document(self, style: Style) -> Document:
        each, sample = self.comparison, self.comparison.sample
        rows: list[list[Cell | str]] = [
            [f"mean of {each.names[0]}", score(sample.means[each.a])],
            [f"mean of {each.names[1]}", score(sample.means[each.b])],
            ["difference", difference(each.estimate.mean)],
            *(self._test_rows() if sample.backs_claims else ()),
            ["effect size (dz)", number(each.differences.effect_size)],
            ["wins/ties/losses", tally(each)],
            ["skewness", number(each.differences.skewness())],
            ["collections" if sample.of_collections else "topics", count(sample.size)],
        ]
        procedure = [phrase_for_test(each.test), "one comparison, no correction"]
        if each.family:
            procedure = [wording.procedure_phrase(each.family.procedure, each.family.size)]
        caption = wording.sentence(*procedure, *design_phrases([sample]))
        if by_model(sample):
            caption += f" Effect size, wins and skewness are of single topics{by_model(sample)}."
        table = Table(header=["", heading(sample)], rows=rows, caption=caption)
        return Document(title=" against ".join(each.names) + self._place(), tables=[table], verdict=self._verdict())

    def _test_rows(self) -> list[list[Cell | str]]:
        each = self.comparison
        rows: list[list[Cell | str]] = [
            [f"95% CI ({each.test.method.interval_name})", interval(*each.interval(0.95))],
            ["t" if each.test.method.studentized else "statistic", number(each.statistic)],
        ]
        if not each.sample.is_plain:
            rows.append(["df", degrees(each)])
        rows.append(["p", pvalue(each.pvalue)])
        if each.family:
            rows.append(["p_adj", pvalue(each.adjusted)])
        return rows

    def _verdict(self) -> list[str]:
        each = self.comparison
        if not each.sample.backs_claims:
            return [wording.too_few_collections(each.sample.size)]
        return cautions(examine([each])) if each.significant() and not each.sample.of_collections else []

    def _place(self) -> str:
        return "" if self.comparison.sample.group is None else f" in {self.comparison.sample.group}"

    def rows(self) -> list[dict[str, Any]]:
        each = self.comparison
        row = {
            "name_a": each.names[0],
            "name_b": each.names[1],
            "measure": each.sample.measure,
            "mean_a": each.sample.means[each.a],
            "mean_b": each.sample.means[each.b],
            "mean_diff": each.estimate.mean,
            "statistic": each.statistic,
            "pvalue": each.pvalue,
            **({"adjusted_pvalue": each.adjusted} if each.family else {}),
        }
        return [{**row, **details(each, each.interval(0.95))}]

    def settings(self) -> dict[str, Any]:
        each = self.comparison
        return {**wording.settings_of_test(each.test), "ci_level": 0.95, **wording.conditions_setting([each.sample])}

    def method(self) -> str:
        each = self.comparison
        subject = f"{' and '.join(each.names)} were compared on {wording.topics_phrase([each.sample])}{self._place()}"
        phrases = design_phrases([each.sample])
        if each.family:
            procedure = wording.procedure_phrase(each.family.procedure, each.family.size)
            return f"{subject} ({'; '.join([procedure, *phrases])})"
        return "; ".join([f"{subject} with a {phrase_for_test(each.test)}, without correction", *phrases])

    def notes(self) -> Sequence[str]:
        return self.comparison.notes

    def plots(self) -> list[Plot]:
        each = self.comparison
        if not each.sample.backs_claims:
            return topic_plots([each])
        row = interval_row(each, f"{each.names[0]}: {heading(each.sample)}", each.interval(0.95))
        plots = interval_plots([(each, row)], f"Differences from {each.names[1]}", "The mean with its 95% interval.")
        return [*plots, *topic_plots([each])]

    def appendix(self) -> list[Table]:
        return worst_topics([self.comparison], 10)


def details(comparison: Comparison, ends: tuple[float, float]) -> dict[str, Any]:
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
    """One for each unit."""
    from ...render.plots import Intervals

    units: dict[str | None, list[Interval]] = {}
    for comparison, row in rows:
        units.setdefault(unit_of(comparison.sample), []).append(row)
    if len(units) > 1:
        caption += " Measures in other units are not in this plot."
    return [Intervals(title=title, caption=caption, rows=each, axis=axis) for each in units.values()]


def topic_plots(comparisons: Sequence[Comparison]) -> list[Plot]:
    """Of the first few. Those in one unit share a scale."""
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
    """The plots, of which the last says how many were left out."""
    if total == len(plots):
        return list(plots)
    return [*plots[:-1], plots[-1].replace(caption=f"{plots[-1].caption} {total - len(plots):,} more are not plotted.")]


def worst_topics(comparisons: Sequence[Comparison], most: int) -> list[Table]:
    """One table, or none if no topic lost."""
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
    """What the seeds or the human sample did to these overall comparisons."""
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
