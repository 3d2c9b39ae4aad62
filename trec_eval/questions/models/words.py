# SPDX-License-Identifier: MIT
"""Puts each model's fit into tables and sentences."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import fsum

from ..._lazy import Any
from ..._records import Record
from ...errors import counted, listed
from ...numerics.models.reliability import FEWEST, Components, Reliability, TopicsNeeded
from ...numerics.models.reml import MAX_SMALLER_SIDE, MixedFit
from ...numerics.models.two_way import ASSESSORS, CROSSED, NESTED, Design, Effect, FTest
from ...render.document import (
    Cell,
    Document,
    Table,
    count,
    decimal,
    interval,
    number,
    p_clause,
    percent,
    places_for,
    pvalue,
    score,
)
from ...render.plots import Interval, Intervals, Plot
from ..wording import Subject

_POPULATIONS = {CROSSED: "", ASSESSORS: " over topics and assessors like these", NESTED: " over collections like these"}
_OVERLAP = "Systems whose intervals overlap may still differ: the topics' variance cancels from a difference."
_TARGETS = (0.9, 0.95)
_ENOUGH = 0.95  # The default target of `topics_needed`.


class Finding(Record):
    """Holds the sentences that open and close a model's verdict, and the test behind them for a footnote."""

    answer: str
    next_step: str
    test: str = ""


def whether_they_differ(
    test: FTest, design: str, means: Mapping[str, float], subject: Subject, alpha: float
) -> Finding:
    """Says whether the systems differ, how far apart the best and the worst are, and what to ask next."""
    worst, *_, best = sorted(means, key=means.__getitem__, reverse=subject.lower_is_better)
    places = places_for(means.values())
    at_best, at_worst = (decimal(means[system], places=places) for system in (best, worst))
    extent = f"mean {subject.measure} runs from {at_worst} ({worst}) to {at_best} ({best})"
    if at_best == at_worst:
        extent = f"all have a mean {subject.measure} of {at_best}"
    elif subject.lower_is_better:
        extent += ", and lower is better"
    df1, df2 = (f"{df:.1f}".removesuffix(".0") for df in (test.df1, test.df2))
    statistic = f"F({df1}, {df2}) = {test.f:.2f}, {p_clause(test.pvalue)}"
    figures = f"The test of whether the systems differ gives {statistic}, at alpha = {alpha:g}."
    if test.pvalue <= alpha:
        return Finding(
            answer=f"The systems differ{_POPULATIONS[design]}: {extent}.",
            next_step=f"To see which system beats which, {_how_to_compare(design)}.",
            test=figures,
        )
    return Finding(
        answer=f"The systems are not shown to differ{_POPULATIONS[design]}: {extent}.",
        next_step=f"That does not make them equal. To see how large each gap could be, {_how_to_compare(design)}.",
        test=figures,
    )


def _how_to_compare(design: str) -> str:
    return "average the assessors' scores and use pairs" if design == ASSESSORS else "use pairs"


def no_verdict(study: Components, facet: str) -> Finding:
    """Says that a facet has too few levels to tell whether the systems differ."""
    return Finding(
        answer=f"There is no verdict on whether the systems differ{_POPULATIONS[study.design]}: that takes at least "
        f"{FEWEST[facet]} {facet}s.",
        next_step=f"For a claim about just these {study.sizes[facet]}, {_how_to_compare(study.design)}.",
    )


def design_notes(design: Design) -> list[str]:
    """Says how the layout of the scores was taken, whatever the model."""
    if design.name == NESTED and len(design.levels[1]) < len(design.units):
        return ["A topic id that occurs in several collections is taken for a different topic in each."]
    if design.name == CROSSED and design.empty_cells:
        return [
            f"The table has {counted(design.empty_cells, 'empty cell')}, taken to be missing at random. A topic "
            "that a system failed should score zero instead."
        ]
    return []


def left_out(design: Design, fitted: Sequence[str]) -> list[str]:
    """Says why a report of all the models lacks some."""
    if design.name != CROSSED:
        return [f"ANOVA and the mixed model are left out: they handle {CROSSED} only."]
    if design.empty_cells:
        return [
            "ANOVA and generalizability, which says whether there are enough topics, are left out: they need a "
            "complete table."
        ]
    if "mixed" not in fitted:
        return [f"The mixed model is left out: its limit is {MAX_SMALLER_SIDE} systems or topics."]
    return []


def anova_document(effects: Mapping[str, Effect]) -> Document:
    rows: list[list[Cell | str]] = []
    for source, each in effects.items():
        tested: Sequence[Cell | str] = [""] * 5
        if each.pvalue is not None:
            shares = map(number, (each.omega_squared, each.partial_omega_squared))
            tested = [number(each.f), number(each.epsilon), pvalue(each.pvalue), *shares]
        rows.append([source, count(each.df), number(each.sum_of_squares), number(each.mean_square), *tested])
    table = Table(
        title="ANOVA",
        header=["source", "df", "SS", "MS", "F", "epsilon", "p", "omega^2", "partial omega^2"],
        rows=rows,
        caption="Each score is split into a part for its system, a part for its topic, and a residual. Omega^2 is a "
        "source's share of all variance, and partial omega^2 its share beside the residual alone. A small p says that "
        "the source matters.",
        footnote="SS is the sum of squares, MS is SS over the degrees of freedom (df), and F is MS over the "
        "residual's. Epsilon is the share of df that p uses, since variances differ (Huynh-Feldt).",
    )
    system, topic = (max(effects[source].omega_squared or 0.0, 0.0) for source in ("system", "topic"))
    verdict = f"The choice of system explains {system:.1%} of the variance in scores, and the topic {topic:.1%}."
    return Document(title="Analysis of variance", tables=[table], verdict=[verdict])


def anova_method(effects: Mapping[str, Effect]) -> str:
    return (
        f"the scores of {effects['system'].df + 1:,} systems on {effects['topic'].df + 1:,} topics were "
        "analysed by two-way ANOVA (system + topic), with Huynh and Feldt's correction"
    )


def _best_first(model: MixedFit, level: float, subject: Subject) -> list[dict[str, Any]]:
    return sorted(mixed_rows(model, level), key=lambda row: row["estimate"], reverse=not subject.lower_is_better)


def mixed_document(model: MixedFit, level: float, subject: Subject) -> Document:
    systems = _best_first(model, level, subject)
    places = places_for(row["estimate"] for row in systems)
    rows = []
    for row in systems:
        ends = number(None) if row["ci_low"] is None else interval(row["ci_low"], row["ci_high"], "", places)
        mean, error = score(row["estimate"], places), score(row["se"], places)
        rows.append([row["system"], count(row["topics"]), mean, error, count(round(row["df"])), ends])
    variance = model.variance
    table = Table(
        title="Mixed model",
        header=["system", "topics", "mean", "se", "df", f"{percent(level)} CI"],
        rows=rows,
        caption="A mean is estimated over all topics, from those that the system has; se is its standard error, df "
        f"its degrees of freedom and CI its confidence interval. {_OVERLAP}",
        footnote=f"{'Lower is better. ' if subject.lower_is_better else ''}Systems are fixed and topics random, by "
        f"REML. The variance of topics is {variance['topic']:.4g}, and the residual's {variance['residual']:.4g}.",
    )
    return Document(title="Mixed model", tables=[table])


def mixed_plot(model: MixedFit, level: float, subject: Subject) -> Plot:
    rows = []
    for row in _best_first(model, level, subject):
        mean = row["estimate"]
        low, high = (mean, mean) if row["ci_low"] is None else (row["ci_low"], row["ci_high"])
        rows.append(Interval(label=row["system"], estimate=mean, low=low, high=high))
    return Intervals(
        title=f"Mean {subject.measure} of each system",
        caption=f"Means with {percent(level)} intervals, the best first. {_OVERLAP}",
        rows=rows,
        axis=subject.measure,
        are_differences=False,
        name="means",
    )


def mixed_rows(model: MixedFit, level: float) -> list[dict[str, Any]]:
    rows = []
    for (system, mean), topics in zip(model.means.items(), model.topics_by_system):
        low, high = model.mean_interval(system, level) or (None, None)
        rows.append({"system": system, "topics": topics, **mean.as_dict(), "ci_low": low, "ci_high": high})
    return rows


def mixed_notes(model: MixedFit) -> list[str]:
    """Names the systems whose estimated mean is impossible."""
    impossible = list(filter(model.is_out_of_range, model.systems))
    if not impossible:
        return []
    return [
        f"Do not report the mean of {listed(impossible)}: it lies outside the range of the scores, and so has no "
        "interval. The model fills empty cells as if a topic were equally hard for all systems, which fails near the "
        "ends of the range. pairs --missing skip compares the systems on the topics that they all have."
    ]


def mixed_method(model: MixedFit) -> str:
    return (
        f"a linear mixed model, with {len(model.systems):,} systems fixed and {model.topics:,} "
        "topics random, was fitted by REML and tested with sandwich errors by topic"
    )


def _predicts(study: Components) -> bool:
    """Says whether reliability is reported. Over collections it is a prediction about new ones."""
    return study.scarce_facet != "collection"


def _estimates(found: Reliability | TopicsNeeded, show: Callable[[Any], Cell], with_intervals: bool) -> list[Cell]:
    cells = []
    for value, ends in ((found.relative, found.relative_interval), (found.absolute, found.absolute_interval)):
        cells.append(show(value))
        if with_intervals:
            cells.append(Cell(text=f"[{show(ends[0]).text}, {show(ends[1]).text}]" if ends else "n/a"))
    return cells


def predictions(study: Components, level: float) -> tuple[list[Reliability], list[TopicsNeeded]]:
    """Gives the reliability at the observed and the usual topic counts, and the topics that each target needs."""
    if not _predicts(study):
        return [], []
    sizes = [None if n == study.topics else n for n in sorted({study.topics, 25, 50, 100, 200})]
    return (
        [study.reliability(level, n) for n in sizes],
        [study.topics_needed(level, target) for target in _TARGETS],
    )


def _whether_enough_topics(study: Components, level: float) -> str:
    now, needed = study.reliability(level), study.topics_needed(level, _ENOUGH).relative
    goal = "to order the systems reliably"
    reached = f"these {study.topics:,} give a reliability of {decimal(now.relative)}"
    low, high = now.relative_interval or (0.0, 1.0)
    if low >= _ENOUGH:
        return f"There are enough topics {goal}: {reached}, where the aim is {_ENOUGH}."
    if now.relative >= _ENOUGH:
        doubt = f"its {percent(level)} interval reaches down to {decimal(low)}"
        if not now.relative_interval:
            doubt = "the estimate has no interval"
        return f"There may be enough topics {goal}: {reached}, where the aim is {_ENOUGH}, but {doubt}."
    if needed is not None:
        few = "probably too few" if high >= _ENOUGH else "too few"
        spread = ", spread evenly over the collections" if "collection" in study.sizes else ""
        return f"There are {few} topics {goal}: {reached}, and {_ENOUGH} would take about {needed:,}{spread}."
    cause = "the systems are too alike"
    if study.design != CROSSED and study.variance["system"]:
        cause = f"that needs more {list(study.sizes)[-1]}s"
    return f"By these estimates, no number of topics would give the order reliability {_ENOUGH}: {cause}."


def reliability_document(study: Components, level: float) -> Document:
    rows = []
    for row in component_rows(study):
        variance, share = Cell(text=f"{row['raw_variance']:.6f}"), Cell(text=f"{row['share']:.1%}")
        rows.append([row["source"], count(row["df"]), number(row["mean_square"]), variance, share])
    components = Table(
        title="Variance components",
        header=["source", "df", "MS", "variance", "share"],
        rows=rows,
        caption="Variance is how much scores vary with a source alone, and share is its part in the total; a:b is how "
        "much the effect of a depends on b. Both come from the mean square (MS), on df degrees of freedom.",
        footnote=f"The design is {study.design}. A negative variance counts as 0 in the shares and in reliability.",
    )
    if not _predicts(study):
        return Document(title="Generalizability", tables=[components])
    return Document(
        title="Generalizability",
        tables=[*_prediction_tables(study, level), components],
        verdict=[_whether_enough_topics(study, level)],
    )


def _prediction_tables(study: Components, level: float) -> list[Table]:
    studies, needs = predictions(study, level)
    heading = [f"{percent(level)} CI"]
    bounded = any(each.relative_interval for each in studies)
    beside = heading if bounded else []
    key = " CI is the confidence interval." if bounded else ""
    reliability = Table(
        title="Reliability",
        header=["topics", "order (E rho^2)", *beside, "scores (Phi)", *beside],
        rows=[[count(each.topics), *_estimates(each, number, bounded)] for each in studies],
        caption="Reliability, from 0 to 1, says how well the order of the systems, or their scores, would hold on "
        f"another sample of so many topics.{key}",
    )
    bounded = any(each.relative_interval for each in needs)
    beside = heading if bounded else []
    key = " CI is the confidence interval." if bounded else ""
    needed = Table(
        title="Topics needed",
        header=["reliability", "for the order", *beside, "for the scores", *beside],
        rows=[[Cell(text=f"{each.target:.2f}"), *_estimates(each, count, bounded)] for each in needs],
        caption=f"The fewest topics that give the order of the systems, or their scores, this reliability.{key}",
    )
    return [reliability, needed]


def component_rows(study: Components) -> list[dict[str, Any]]:
    raw, kept = study.raw_variance, study.variance
    total = fsum(kept.values()) or 1.0
    return [
        {
            "source": name,
            "df": source.df,
            "mean_square": source.mean_square,
            "raw_variance": raw[name],
            "variance": kept[name],
            "share": kept[name] / total,
        }
        for name, source in study.sources.items()
    ]


def reliability_method(study: Components, level: float) -> str:
    text = (
        f"variance components ({study.design}; {study.sizes['system']:,} systems, {study.topics:,} topics) were "
        f"estimated from {'unweighted ' if study.effective_topics != study.topics else ''}mean squares"
    )
    if _predicts(study):
        text += ", and reliability by generalizability theory"
    if study.relative_ratio:
        text += f", with {percent(level)} jackknife intervals"
    return text


def _why_no_interval(study: Components) -> list[str]:
    if study.design == ASSESSORS:
        return ["Reliability has no intervals with assessors: the usual ones miss too often on real scores."]
    if _predicts(study) and not study.relative_ratio:
        unit = "collection" if study.design == NESTED else "topic"
        return [f"Reliability has no intervals: the systems must still vary when any system or {unit} is left out."]
    if _predicts(study) and study.design == NESTED:
        return ["Reliability has an interval only for collections of the observed size."]
    return []


def reliability_notes(study: Components) -> list[str]:
    notes = _why_no_interval(study)
    if _predicts(study) and study.effective_topics != study.topics:
        notes.append(
            f"The collections differ in size and each counts once, so their {study.topics:,} topics are worth "
            f"{counted(round(study.effective_topics), 'topic')} spread evenly. All other topic counts assume an "
            "even spread."
        )
    return notes + _collection_notes(study)


def _collection_notes(study: Components) -> list[str]:
    """Says what the test over collections takes them for, where there are enough for a verdict."""
    if study.design != NESTED or study.scarce_facet:
        return []
    notes = ["The collections are taken for a sample. For a claim about just these, use compare or pairs."]
    if study.sizes["system"] == 2:
        notes.append("With two systems, p is the larger of F's and Hall's, which allows for skew.")
    return notes
