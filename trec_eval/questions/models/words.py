# SPDX-License-Identifier: MIT
"""Puts each model's fit into tables and sentences."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import fsum

from ..._lazy import Any
from ...errors import counted
from ...numerics.models.reliability import FEWEST, Components, Reliability, TopicsNeeded
from ...numerics.models.reml import MAX_SMALLER_SIDE, MixedFit
from ...numerics.models.two_way import ASSESSORS, CROSSED, NESTED, Design, Effect, FTest
from ...render.document import Cell, Document, Table, count, decimal, interval, number, p_clause, percent, pvalue, score

_POPULATIONS = {CROSSED: "", ASSESSORS: " over topics and assessors like these", NESTED: " over collections like these"}
_TARGETS = (0.9, 0.95)
_ENOUGH = 0.95  # The default target of `topics_needed`.


def whether_they_differ(test: FTest, design: str, alpha: float) -> str:
    df1, df2 = (f"{df:.1f}".removesuffix(".0") for df in (test.df1, test.df2))
    answer = "differ" if test.pvalue <= alpha else "are not shown to differ"
    return (
        f"The systems {answer}{_POPULATIONS[design]}: F({df1}, {df2}) = {test.f:.2f}, {p_clause(test.pvalue)}, at "
        f"alpha = {alpha:g}."
    )


def no_verdict(study: Components, facet: str) -> str:
    """Says that a facet has too few levels to tell whether the systems differ."""
    advice = "use compare or pairs" if facet == "collection" else "average their scores and use pairs"
    return (
        f"There is no verdict on whether the systems differ{_POPULATIONS[study.design]}: that takes at least "
        f"{FEWEST[facet]} {facet}s. For a claim about just these {study.sizes[facet]}, {advice}."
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
        caption="Score = system + topic. Epsilon is the share of the degrees of freedom that p uses, since "
        "variances differ (Huynh-Feldt). Omega^2 estimates each source's share of all variance.",
    )
    system, topic = (max(effects[source].omega_squared or 0.0, 0.0) for source in ("system", "topic"))
    verdict = f"Systems account for {system:.1%} of the variance and topics for {topic:.1%}."
    return Document(title="Analysis of variance", tables=[table], verdict=[verdict])


def anova_method(effects: Mapping[str, Effect]) -> str:
    return (
        f"the scores of {effects['system'].df + 1:,} systems on {effects['topic'].df + 1:,} topics were "
        "analysed by two-way ANOVA (system + topic), with Huynh and Feldt's correction"
    )


def mixed_document(model: MixedFit, level: float, lower_is_better: bool) -> Document:
    rows = []
    for row in sorted(mixed_rows(model, level), key=lambda row: row["estimate"], reverse=not lower_is_better):
        ends = number(None) if row["ci_low"] is None else interval(row["ci_low"], row["ci_high"], "")
        df = count(round(row["df"]))
        rows.append([row["system"], count(row["topics"]), score(row["estimate"]), score(row["se"]), df, ends])
    variance = model.variance
    table = Table(
        title="Mixed model",
        header=["system", "topics", "mean", "se", "df", f"{percent(level)} CI"],
        rows=rows,
        caption=f"{'Lower is better. ' if lower_is_better else ''}Systems fixed, topics random, REML. "
        f"Variance: topic {variance['topic']:.4g}, residual {variance['residual']:.4g}. These intervals include "
        "topic variance, which differences between systems do not: overlap does not mean that two systems tie.",
    )
    return Document(title="Mixed model", tables=[table])


def mixed_rows(model: MixedFit, level: float) -> list[dict[str, Any]]:
    rows = []
    for (system, mean), topics in zip(model.means.items(), model.topics_by_system):
        low, high = model.mean_interval(system, level) or (None, None)
        rows.append({"system": system, "topics": topics, **mean.as_dict(), "ci_low": low, "ci_high": high})
    return rows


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


def _whether_enough_topics(study: Components, level: float) -> list[str]:
    now, needed = study.reliability(level), study.topics_needed(level, _ENOUGH).relative
    goal = f"order these systems with reliability {_ENOUGH}"
    low, high = now.relative_interval or (0.0, 1.0)
    if low >= _ENOUGH:
        answer = f"There are enough topics to {goal}."
    elif now.relative >= _ENOUGH:
        doubt = f"its {percent(level)} interval reaches down to {decimal(low)}"
        if not now.relative_interval:
            doubt = "the estimate has no interval"
        answer = f"There may be enough topics to {goal}, but {doubt}."
    elif needed is not None:
        few = "probably too few" if high >= _ENOUGH else "too few"
        spread = ", spread evenly over the collections" if "collection" in study.sizes else ""
        answer = f"There are {few} topics to {goal}: that would take about {needed:,}{spread}."
    else:
        cause = "they are too alike"
        if study.design != CROSSED and study.variance["system"]:
            cause = f"that needs more {list(study.sizes)[-1]}s"
        answer = f"By these estimates, no number of topics would {goal}: {cause}."
    return [
        answer,
        f"With these {study.topics:,} topics, the order of the systems has reliability {decimal(now.relative)} "
        f"and their scores {decimal(now.absolute)}.",
    ]


def reliability_document(study: Components, level: float) -> Document:
    rows = []
    for row in component_rows(study):
        variance, share = Cell(text=f"{row['raw_variance']:.6f}"), Cell(text=f"{row['share']:.1%}")
        rows.append([row["source"], count(row["df"]), number(row["mean_square"]), variance, share])
    components = Table(
        title="Variance components",
        header=["source", "df", "MS", "variance", "share"],
        rows=rows,
        caption=f"Design: {study.design}. A negative estimate counts as 0 from here on.",
    )
    if not _predicts(study):
        return Document(title="Generalizability", tables=[components])
    return Document(
        title="Generalizability",
        tables=[components, *_prediction_tables(study, level)],
        verdict=_whether_enough_topics(study, level),
    )


def _prediction_tables(study: Components, level: float) -> list[Table]:
    studies, needs = predictions(study, level)
    heading = [f"{percent(level)} CI"]
    bounded = any(each.relative_interval for each in studies)
    beside = heading if bounded else []
    reliability = Table(
        title="Reliability",
        header=["topics", "E rho^2", *beside, "Phi", *beside],
        rows=[[count(each.topics), *_estimates(each, number, bounded)] for each in studies],
        caption="E rho^2 is the reliability of the order of the systems, and Phi that of their scores.",
    )
    bounded = any(each.relative_interval for each in needs)
    beside = heading if bounded else []
    needed = Table(
        title="Topics needed",
        header=["target", "for E rho^2", *beside, "for Phi", *beside],
        rows=[[Cell(text=f"{each.target:.2f}"), *_estimates(each, count, bounded)] for each in needs],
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
