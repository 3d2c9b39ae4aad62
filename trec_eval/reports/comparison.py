# SPDX-License-Identifier: MIT
"""Two systems on one measure, and the tables and plots of them that larger reports reuse."""

from __future__ import annotations

from ..render.document import Cell, Document, Table, count, difference, interval, number, percent, pvalue, score
from ..render.report import Report
from .wording import design_phrases, heading, phrase_for_test, sentence, settings_of_test, topics_phrase, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.comparison import Comparison
    from ..render.plots import Interval, Plot
    from ..render.report import Style

MOST_TOPIC_PLOTS = 8


class ComparisonReport(Report):
    comparison: Comparison

    def document(self, style: Style) -> Document:
        each, sample = self.comparison, self.comparison.sample
        rows: list[list[Cell | str]] = [
            [f"mean of {each.names[0]}", score(sample.means[each.a])],
            [f"mean of {each.names[1]}", score(sample.means[each.b])],
            ["difference", difference(each.estimate.mean)],
            [f"95% CI ({each.test.method.interval_name})", interval(*each.interval(0.95))],
            ["t" if each.test.method.studentized else "statistic", number(each.statistic)],
            ["p", pvalue(each.pvalue)],
            ["effect size (dz)", number(each.differences.effect_size)],
            ["wins/ties/losses", tally(each)],
            ["skewness", number(each.differences.skewness())],
            ["topics", count(sample.size)],
        ]
        if not sample.is_plain:
            rows.insert(5, ["df", degrees(each)])
        caption = sentence(phrase_for_test(each.test), "one comparison, no correction", *design_phrases([sample]))
        table = Table(header=["", heading(sample)], rows=rows, caption=caption)
        return Document(title=" against ".join(each.names) + self._place(), tables=[table])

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
        }
        return [{**row, **details(each, each.interval(0.95))}]

    def settings(self) -> dict[str, Any]:
        return {**settings_of_test(self.comparison.test), "ci_level": 0.95}

    def method(self) -> str:
        each = self.comparison
        subject = f"{' and '.join(each.names)} were compared on {topics_phrase([each.sample])}{self._place()}"
        phrases = design_phrases([each.sample])
        return "; ".join([f"{subject} with a {phrase_for_test(each.test)}, without correction", *phrases])

    def notes(self) -> Sequence[str]:
        return self.comparison.notes

    def plots(self) -> list[Plot]:
        from ..render.plots import Intervals

        each = self.comparison
        rows = [interval_row(each, f"{each.names[0]}: {heading(each.sample)}", each.interval(0.95))]
        caption = f"The mean difference with its {percent(0.95)} interval."
        title = f"Differences from {each.names[1]}"
        return [Intervals(title=title, caption=caption, rows=rows, axis="Mean difference"), *topic_plots([each])]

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


def degrees(comparison: Comparison) -> Cell:
    return Cell(text=f"{comparison.estimate.df:,.1f}")


def interval_row(
    comparison: Comparison, label: str, ends: tuple[float, float], direction: int = 0, shape: str = "point"
) -> Interval:
    from ..render.plots import Interval

    return Interval(
        label=label,
        estimate=comparison.estimate.mean,
        low=ends[0],
        high=ends[1],
        direction=direction,
        tone=direction * comparison.sample.sign,
        shape=shape,
    )


def topic_plots(comparisons: Sequence[Comparison]) -> list[Plot]:
    """Of the first few. Those in one unit share a scale."""
    from ..render.plots import TopicBars

    shown, plots = comparisons[:MOST_TOPIC_PLOTS], []
    for at, each in enumerate(shown, 1):
        alike = [other.differences.values for other in shown if unit_of(other.sample) == unit_of(each.sample)]
        caption = "{} is better on {:,} topics, equal on {:,} and worse on {:,}.".format(each.names[0], *each.tally)
        if at == len(shown) < len(comparisons):
            caption += f" The topics of {len(comparisons) - at:,} more comparisons are not plotted."
        plots.append(
            TopicBars(
                title=f"{' minus '.join(each.names)}: {heading(each.sample)}",
                caption=caption,
                topics=each.sample.topics,
                differences=each.differences.values,
                axis=f"Difference in {each.sample.measure or 'score'}",
                sign=each.sample.sign,
                span=(min(map(min, alike)), max(map(max, alike))),
            )
        )
    return list(plots)


def worst_topics(comparisons: Sequence[Comparison], most: int) -> list[Table]:
    """One table, or none if no topic lost."""
    rows: list[list[Cell | str]] = []
    several_baselines = len({each.names[1] for each in comparisons}) > 1
    for each in comparisons:
        name = " against ".join(each.names[: 1 + several_baselines])
        new, old = each.sample.column(each.a), each.sample.column(each.b)
        rows += [
            [
                name,
                each.sample.measure or "score",
                each.sample.topics[at],
                score(old[at]),
                score(new[at]),
                difference(new[at] - old[at]),
            ]
            for at in each.worst(most)
        ]
    header = ["candidate", "measure", "topic", "baseline", "score", "diff"]
    return [Table(title="Topics that lost most", header=header, rows=rows)] if rows else []


def design_tables(comparisons: Sequence[Comparison], level: float) -> list[Table]:
    """What the seeds or the human sample did to these overall comparisons."""
    seeds: dict[tuple[str, str], list[Cell | str]] = {}
    human: dict[tuple[str, str], list[Cell | str]] = {}
    for each in comparisons:
        sample, measure = each.sample, each.sample.measure or "score"
        for at, noise in sample.seed_noise.items():
            cells = [
                count(noise.seeds),
                score(sample.means[at]),
                score(noise.spread),
                Cell(text=f"{noise.variance:.3g}"),
            ]
            seeds[sample.systems[at], measure] = [sample.systems[at], measure, *cells]
        for systems in ((each.b,), (each.a,), (each.a, each.b)) if sample.strata[0].human else ():
            name = " - ".join(sample.systems[at] for at in systems)
            if (name, measure) not in human and (fit := sample.strata[0].assisted(*systems)):
                sign, shown = ("+", difference) if len(systems) > 1 else ("", score)
                cells = [
                    cell
                    for e in (fit.estimate, fit.human_only)
                    for cell in (shown(e.mean), interval(*e.interval(level), sign))
                ]
                worth = Cell(text="n/a" if fit.equivalent_topics is None else f"{fit.equivalent_topics:,.1f}")
                human[name, measure] = [name, measure, *cells, number(fit.slope), worth]
    tables = [
        Table(
            title="Seeds",
            header=["system", "measure", "seeds", "mean", "sd", "seed variance"],
            rows=list(seeds.values()),
            caption="sd is that of the seeds' means. The seed variance is the part of it that topics do not explain.",
        ),
        Table(
            title="Human sample",
            header=[
                "",
                "measure",
                "estimate",
                f"{percent(level)} CI",
                "human only",
                f"{percent(level)} CI",
                "slope",
                "worth",
            ],
            rows=list(human.values()),
            caption="The slope is the weight given to the model's scores. Worth: how many human-judged topics alone "
            "would be as precise.",
        ),
    ]
    return [table for table in tables if table.rows]
