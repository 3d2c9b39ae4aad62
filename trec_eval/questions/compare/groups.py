# SPDX-License-Identifier: MIT
"""Comparisons by collection or slice, and whether a gain carries over from one to the next."""

from __future__ import annotations

from math import isfinite

from ..._records import Record
from ...render.document import MARKERS, Cell, Table, count, decimal, difference, interval, p_clause, percent, pvalue
from ..wording import heading, some, when_significant
from .exhibits import MOST_PLOTS, first_of, interval_row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome, Outcomes
    from ...numerics.designs import Heterogeneity
    from ...render.plots import Intervals, Plot
    from .rule import Comparisons, Findings

# The keys of a row that concern new collections.
_NEW = (
    "new_diff",
    "new_p_raw",
    "new_p_adj",
    "new_ci_low",
    "new_ci_high",
    "prediction_low",
    "prediction_high",
    "new_significant",
)


class Tested(Record):
    """A pair on one measure, with what was found overall, in each group and for new collections."""

    result: Comparisons
    findings: Findings
    a: int
    b: int

    @property
    def level(self) -> float:
        return 1 - self.result.procedure.alpha

    @property
    def label(self) -> str:
        names = self.result.systems
        return names[self.a] if self.result.baselines == 1 else f"{names[self.a]} - {names[self.b]}"

    def of(self, outcomes: Outcomes | None) -> tuple[Comparison, Outcome] | None:
        outcome = outcomes and outcomes.get(self.a, self.b)
        return (self.result.comparison(outcomes, self.a, self.b), outcome) if outcomes and outcome else None

    def on_new_collections(self) -> tuple[Comparison, Outcome] | None:
        """Return the test for new collections, if the collections are enough to show it."""
        return self.of(self.findings.unseen) if self.findings.claims_unseen else None

    def gain(self, *, unseen: bool) -> int | None:
        """Overall, or on new collections. None if that was not tested."""
        outcomes = self.findings.unseen if unseen else self.findings.overall
        outcome = outcomes and outcomes.get(self.a, self.b)
        return outcome.gain if outcome else None

    def groups(self) -> list[tuple[str, Comparison, Outcome]]:
        return [(name, *found) for name, outcomes in self.findings.groups.items() if (found := self.of(outcomes))]

    def cells(self, comparison: Comparison, outcome: Outcome) -> list[Cell]:
        return [
            marked(outcome),
            interval(*comparison.interval(self.level)),
            pvalue(outcome.raw),
            pvalue(outcome.adjusted),
        ]

    def heterogeneity(self) -> tuple[Heterogeneity | None, list[str]]:
        return self.findings.heterogeneity(self.a, self.b)

    def across(self) -> dict[str, Any]:
        spread, _ = self.heterogeneity()
        row: dict[str, Any] = {
            "heterogeneity_pvalue": spread and spread.pvalue,
            "i_squared": spread and spread.i_squared,
            "tau_squared": spread and spread.tau_squared,
        }
        if found := self.on_new_collections():
            comparison, outcome = found
            ends = (*comparison.interval(self.level), *comparison.prediction_interval(self.level))
            row.update(zip(_NEW, (outcome.difference, outcome.raw, outcome.adjusted, *ends, bool(outcome.direction))))
        elif self.findings.unseen:
            row.update(dict.fromkeys(_NEW))
        return row


def marked(outcome: Outcome) -> Cell:
    return difference(outcome.difference, MARKERS[outcome.direction]).replace(tone=outcome.gain)


def _spread_cells(pair: Tested) -> list[Cell]:
    spread, _ = pair.heterogeneity()
    return [Cell(text=f"{spread.i_squared:.0%}"), pvalue(spread.pvalue)] if spread else [Cell(text="undefined")] * 2


def tables(pairs: list[Tested]) -> list[Table]:
    result, level = pairs[0].result, percent(pairs[0].level)
    kind, names = result.grouping, ["candidate" if result.baselines == 1 else "pair", "measure"]
    tests = ["diff", f"{level} CI", "p_raw", "p_adj"]
    across: list[list[Cell | str]] = []
    within: list[list[Cell | str]] = []
    for pair in pairs:
        start = [pair.label, pair.findings.measure.label]
        overall = pair.of(pair.findings.overall)
        if found := pair.on_new_collections():
            prediction = interval(*found[0].prediction_interval(pair.level))
            across.append([*start, *pair.cells(*found), prediction, *_spread_cells(pair)])
        elif overall:
            across.append([*start, *_spread_cells(pair)])
        shares = pair.findings.variance_shares(pair.a, pair.b) if overall and kind == "collection" else {}
        for name, comparison, outcome in pair.groups():
            within.append([*start, name, count(comparison.sample.size), *pair.cells(comparison, outcome)])
            if kind == "collection":
                within[-1].append(Cell(text="-" if shares.get(name) is None else f"{shares[name]:.0%}"))
    spread_key = (
        f"I²: the share of the variation between {kind}s that is beyond chance. p_het: Welch's test that the true "
        "difference is the same in all, not corrected."
    )
    if pairs[0].findings.claims_unseen:
        title, header = "New collections", [*tests, f"{level} prediction", "I²", "p_het"]
        caption = (
            "A t-test on the collections' mean differences, with Hall's correction for skew, as a family of its own. "
            f"The prediction is for one more collection. {spread_key}"
        )
    else:
        title, header, caption = f"Does the gain differ between {kind}s?", ["I²", "p_het"], spread_key
    shown = [
        Table(title=title, header=[*names, *header], rows=across, caption=caption),
        Table(
            title=f"By {kind}",
            header=[*names, kind, "topics", *tests, *(["variance share"] if kind == "collection" else [])],
            rows=within,
            caption=f"Tests within {kind}s are a family of their own. Significant in one and not in another does not "
            "show that they differ.",
        ),
    ]
    return [table for table in shown if table.rows]


def notes(pairs: list[Tested]) -> list[str]:
    flat = dict.fromkeys(name for pair in pairs for name in pair.heterogeneity()[1])
    if not flat:
        return []
    effect = "undefined" if pairs[0].result.grouping == "collection" else "tested without them"
    return [f"Some differences do not vary within {some(flat)}, so their heterogeneity is {effect}."]


def why_answers_differ(pairs: list[Tested]) -> list[str]:
    """For the first pair that is significant on these collections and not for new ones."""
    for pair in pairs:
        here, there = pair.of(pair.findings.overall), pair.on_new_collections()
        if here and there and here[1].direction and not there[1].direction:
            ordered = sorted((outcome.difference, name) for name, _, outcome in pair.groups())
            ends = [f"{decimal(value, '+')} ({name})" for value, name in (ordered[0], ordered[-1])]
            return [
                f"The answers differ because the first rests on {here[0].sample.size:,} topics, and the second on only "
                f"{len(ordered):,} collections. For {pair.label} on {pair.findings.measure.label}, their differences "
                f"range from {ends[0]} to {ends[1]}, so {p_clause(here[1].adjusted)} here but "
                f"{p_clause(there[1].adjusted)} for new ones."
            ]
    return []


def slices_verdict(pairs: list[Tested]) -> list[str]:
    """Any slice that lost significantly, and whether the gain differs between slices."""
    procedure, sentences = pairs[0].result.procedure, []
    lost = [
        f"{pair.label} in {name} ({pair.findings.measure.label})"
        for pair in pairs
        for name, _, outcome in pair.groups()
        if outcome.gain < 0
    ]
    if lost:
        sentences.append(f"Significantly worse within a slice: {some(lost)}.")
    spreads = [(pair, spread) for pair in pairs if (spread := pair.heterogeneity()[0])]
    varying = [
        f"{pair.label} ({pair.findings.measure.label}, {p_clause(spread.pvalue)})"
        for pair, spread in spreads
        if procedure.rejects(spread.pvalue)
    ]
    if varying:
        sentences.append(f"The gain differs between slices, before any correction: {some(varying)}.")
    elif spreads:
        sentences.append("The gain is not shown to differ between slices.")
    return sentences


def plots(pairs: list[Tested]) -> list[Plot]:
    """Forest plots of the first few. Those of one measure share a scale."""
    forests, ends = list(map(_forest, pairs[:MOST_PLOTS])), dict[str, list[float]]()
    for pair, forest in zip(pairs, forests):
        values = (value for row in forest.rows for value in (row.low, row.estimate, row.high))
        ends.setdefault(pair.findings.measure.label, [0.0]).extend(filter(isfinite, values))
    shared = (ends[pair.findings.measure.label] for pair in pairs)
    return first_of([forest.replace(span=(min(each), max(each))) for forest, each in zip(forests, shared)], len(pairs))


def _forest(pair: Tested) -> Intervals:
    from ...render.plots import Intervals

    result, level, kind = pair.result, pair.level, pair.result.grouping
    rows = [
        interval_row(comparison, f"{name} ({comparison.sample.size:,})", comparison.interval(level), outcome.direction)
        for name, comparison, outcome in pair.groups()
    ]
    overall = "These collections" if kind == "collection" else "All topics"
    for label, found in ((overall, pair.of(pair.findings.overall)), ("New collections", pair.on_new_collections())):
        if found:
            rows.append(interval_row(found[0], label, found[0].interval(level), found[1].direction, "diamond"))
    if found := pair.on_new_collections():
        rows.append(interval_row(found[0], "One more collection", found[0].prediction_interval(level), shape="bar"))
    return Intervals(
        name="forest" if kind == "collection" else "slices",
        title=f"{result.systems[pair.a]} minus {result.systems[pair.b]}: {heading(pair.findings.overall.sample)}",
        caption=f"Mean differences by {kind} (topics), with {percent(level)} intervals, each taken alone. "
        f"Diamonds span the overall intervals. Filled marks are {when_significant(result.procedure)}."
        + (" The bar is a prediction interval." if found else ""),
        rows=rows,
        axis="Mean difference",
    )
