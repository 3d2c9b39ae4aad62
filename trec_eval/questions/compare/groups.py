# SPDX-License-Identifier: MIT
"""Shows comparisons by collection or slice, and whether a gain carries over from one to the next."""

from __future__ import annotations

from math import isfinite

from ...render.document import Cell, Table, count, decimal, interval, p_clause, percent, pvalue
from ..wording import heading, some, when_significant
from .exhibits import MOST_PLOTS, first_of, interval_row, marked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome
    from ...render.plots import Intervals, Plot
    from .rule import Comparisons, Pair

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


def across_columns(pair: Pair) -> dict[str, Any]:
    """Gives the columns of an overall row on how the difference varies, and on new collections."""
    spread, _ = pair.heterogeneity()
    row: dict[str, Any] = {
        "heterogeneity_pvalue": spread and spread.pvalue,
        "i_squared": spread and spread.i_squared,
        "tau_squared": spread and spread.tau_squared,
    }
    if found := pair.on_new_collections():
        (comparison, outcome), level = found, pair.comparisons.level
        ends = (*comparison.interval(level), *comparison.prediction_interval(level))
        row.update(zip(_NEW, (outcome.difference, outcome.raw, outcome.adjusted, *ends, bool(outcome.direction))))
    elif pair.findings.unseen:
        row.update(dict.fromkeys(_NEW))
    return row


def _test_header(level: float) -> list[str]:
    return ["diff", f"{percent(level)} CI", "p_raw", "p_adj"]


def _test_cells(comparison: Comparison, outcome: Outcome, level: float) -> list[Cell]:
    return [marked(outcome), interval(*comparison.interval(level)), pvalue(outcome.raw), pvalue(outcome.adjusted)]


def _spread_cells(pair: Pair) -> list[Cell]:
    spread, _ = pair.heterogeneity()
    return [Cell(text=f"{spread.i_squared:.0%}"), pvalue(spread.pvalue)] if spread else [Cell(text="undefined")] * 2


def tables(pairs: list[Pair]) -> list[Table]:
    """Tabulates how the differences vary across the groups, and then the tests within each."""
    comparisons = pairs[0].comparisons
    return [table for table in (_across_table(comparisons, pairs), _within_table(comparisons, pairs)) if table.rows]


def _across_table(comparisons: Comparisons, pairs: list[Pair]) -> Table:
    kind, level = comparisons.grouping, comparisons.level
    rows: list[list[Cell | str]] = []
    for pair in pairs:
        names = [pair.label, pair.findings.measure.label]
        if found := pair.on_new_collections():
            comparison, outcome = found
            prediction = interval(*comparison.prediction_interval(level))
            rows.append([*names, *_test_cells(comparison, outcome, level), prediction, *_spread_cells(pair)])
        elif pair.overall():
            rows.append([*names, *_spread_cells(pair)])
    title, tests = f"Does the gain differ between {kind}s?", []
    caption = (
        f"I²: the share of the variation between {kind}s that is beyond chance. p_het: Welch's test that the true "
        "difference is the same in all, not corrected."
    )
    if pairs[0].findings.claims_unseen:
        title, tests = "New collections", [*_test_header(level), f"{percent(level)} prediction"]
        caption = (
            "A t-test on the collections' mean differences, with Hall's correction for skew, as a family of its own. "
            f"The prediction is for one more collection. {caption}"
        )
    header = [comparisons.pair_heading, "measure", *tests, "I²", "p_het"]
    return Table(title=title, header=header, rows=rows, caption=caption)


def _within_table(comparisons: Comparisons, pairs: list[Pair]) -> Table:
    kind, level = comparisons.grouping, comparisons.level
    with_shares = kind == "collection"
    rows: list[list[Cell | str]] = []
    for pair in pairs:
        shares = pair.variance_shares() if with_shares and pair.overall() else {}
        for name, comparison, outcome in pair.in_groups():
            row: list[Cell | str] = [pair.label, pair.findings.measure.label, name, count(comparison.sample.size)]
            row += _test_cells(comparison, outcome, level)
            if with_shares:
                row.append(Cell(text="-" if shares.get(name) is None else f"{shares[name]:.0%}"))
            rows.append(row)
    header = [comparisons.pair_heading, "measure", kind, "topics", *_test_header(level)]
    return Table(
        title=f"By {kind}",
        header=[*header, "variance share"] if with_shares else header,
        rows=rows,
        caption=f"Tests within {kind}s are a family of their own. Significant in one and not in another does not "
        "show that they differ.",
    )


def notes(pairs: list[Pair]) -> list[str]:
    """Names the groups in which some difference does not vary."""
    flat = dict.fromkeys(name for pair in pairs for name in pair.heterogeneity()[1])
    if not flat:
        return []
    effect = "undefined" if pairs[0].comparisons.grouping == "collection" else "tested without them"
    return [f"Some differences do not vary within {some(flat)}, so their heterogeneity is {effect}."]


def why_answers_differ(pairs: list[Pair]) -> list[str]:
    """Explains the first pair that is significant on these collections and not for new ones."""
    for pair in pairs:
        overall, unseen = pair.overall(), pair.on_new_collections()
        if not (overall and unseen):
            continue
        (comparison, here), (_, there) = overall, unseen
        if here.direction and not there.direction:
            ordered = sorted((outcome.difference, name) for name, _, outcome in pair.in_groups())
            lowest, highest = (f"{decimal(value, '+')} ({name})" for value, name in (ordered[0], ordered[-1]))
            return [
                f"The answers differ because the first rests on {comparison.sample.size:,} topics, and the second on "
                f"only {len(ordered):,} collections. For {pair.label} on {pair.findings.measure.label}, their "
                f"differences range from {lowest} to {highest}, so {p_clause(here.adjusted)} here but "
                f"{p_clause(there.adjusted)} for new ones."
            ]
    return []


def slices_verdict(pairs: list[Pair]) -> list[str]:
    """Names any slice that lost significantly, and says whether the gain differs between slices."""
    procedure, sentences = pairs[0].comparisons.procedure, []
    lost = [
        f"{pair.label} in {name} ({pair.findings.measure.label})"
        for pair in pairs
        for name, _, outcome in pair.in_groups()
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


def plots(pairs: list[Pair]) -> list[Plot]:
    """Makes forest plots of the first few pairs. Those of one measure share a scale."""
    forests, ends = list(map(_forest, pairs[:MOST_PLOTS])), dict[str, list[float]]()
    for pair, forest in zip(pairs, forests):
        values = (value for row in forest.rows for value in (row.low, row.estimate, row.high))
        ends.setdefault(pair.findings.measure.label, [0.0]).extend(filter(isfinite, values))
    shared = (ends[pair.findings.measure.label] for pair in pairs)
    return first_of([forest.replace(span=(min(each), max(each))) for forest, each in zip(forests, shared)], len(pairs))


def _forest(pair: Pair) -> Intervals:
    from ...render.plots import Intervals

    comparisons = pair.comparisons
    names, level, kind = comparisons.systems, comparisons.level, comparisons.grouping
    rows = [
        interval_row(comparison, f"{name} ({comparison.sample.size:,})", comparison.interval(level), outcome.direction)
        for name, comparison, outcome in pair.in_groups()
    ]
    overall = "These collections" if kind == "collection" else "All topics"
    for label, found in ((overall, pair.overall()), ("New collections", pair.on_new_collections())):
        if found:
            comparison, outcome = found
            rows.append(interval_row(comparison, label, comparison.interval(level), outcome.direction, "diamond"))
    if found := pair.on_new_collections():
        comparison, _ = found
        rows.append(interval_row(comparison, "One more collection", comparison.prediction_interval(level), shape="bar"))
    return Intervals(
        name="forest" if kind == "collection" else "slices",
        title=f"{names[pair.a]} minus {names[pair.b]}: {heading(pair.findings.overall.sample)}",
        caption=f"Mean differences by {kind} (topics), with {percent(level)} intervals, each taken alone. "
        f"Diamonds span the overall intervals. Filled marks are {when_significant(comparisons.procedure)}."
        + (" The bar is a prediction interval." if found else ""),
        rows=rows,
        axis="Mean difference",
    )
