# SPDX-License-Identifier: MIT
"""Words a table of comparisons for people: its document, its verdict and its plots."""

from __future__ import annotations

from math import isfinite

from ...render.document import Cell, Document, Table, count, decimal, interval, number, p_clause, percent, pvalue
from ..wording import by_model, heading, sentence, some, too_few_collections, when_significant
from . import exhibits, leaderboard
from .exhibits import interval_row, marked
from .paper_table import how_tested, paper_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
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


def document(comparisons: Comparisons, markers: str | None, verdict: Sequence[str]) -> Document:
    """Lays out the paper's table, the tests overall and by group, the design, and for all pairs the leaderboards."""
    pairs, tests = comparisons.listed_pairs(), _overall_tests(comparisons)
    first = paper_table(comparisons, markers)
    tables = [first] if first else []
    if tests:
        tables.append(_tests_table(comparisons, tests))
    if pairs and comparisons.groups:
        by_group = (_across_table(comparisons, pairs), _within_table(comparisons, pairs))
        tables += [table for table in by_group if table.rows]
    tables += exhibits.design_tables([comparison for _, comparison, _ in tests], comparisons.level)
    if not comparisons.all_pairs:
        title = f"Comparison with {some(comparisons.systems[: comparisons.baselines])}"
        return Document(title=title, tables=tables, verdict=verdict)

    ending = [] if first else [sentence(*how_tested(comparisons))]
    if not pairs:
        ending.append("CSV and JSON list every pair, and the HTML report names those not separated.")
    several = len(comparisons.findings) > 1
    ranked = [findings for findings in comparisons.findings if findings.order]
    tables += [leaderboard.table(findings, " ".join(ending), name_measure=several) for findings in ranked]
    return Document(title=f"All pairs of {len(comparisons.systems):,} systems", tables=tables, verdict=verdict)


def _overall_tests(comparisons: Comparisons) -> list[tuple[Pair, Comparison, Outcome]]:
    return [(pair, *test) for pair in comparisons.listed_pairs() if (test := pair.overall())]


def _tests_table(comparisons: Comparisons, tests: list[tuple[Pair, Comparison, Outcome]]) -> Table:
    method = comparisons.procedure.test.method
    _, first, _ = tests[0]
    with_df = not first.sample.is_plain
    header = [comparisons.pair_heading, "measure", "diff", f"{percent(comparisons.level)} CI"]
    header += [name for name, shown in (("t", method.studentized), ("df", with_df)) if shown]
    rows: list[list[Cell | str]] = []
    for pair, each, outcome in tests:
        ends = comparisons.interval(pair.findings.overall, pair.a, pair.b, comparisons.level)
        row: list[Cell | str] = [pair.label, pair.findings.measure.label, marked(outcome), interval(*ends)]
        if method.studentized:
            row.append(number(each.statistic))
        if with_df:
            row.append(exhibits.degrees(each))
        rows.append([*row, pvalue(outcome.raw), pvalue(outcome.adjusted), exhibits.tally(each)])
    scope = f"{method.interval_name} intervals are not corrected"
    if comparisons.procedure.correction.reach:
        scope = "intervals hold for all pairs at once"
    return Table(
        title="These collections" if comparisons.grouping == "collection" else "Tests",
        header=[*header, "p_raw", "p_adj", "W/T/L"],
        rows=rows,
        caption=f"Markers follow p_adj; the {scope}. W/T/L: topics won, tied and lost{by_model(each.sample)}.",
    )


def answers(comparisons: Comparisons) -> list[str]:
    """Says which systems differ: overall, and then within slices or on new collections."""
    if comparisons.all_pairs:
        overall = leaderboard.verdict(comparisons.findings)
    else:
        overall = _against_baselines(comparisons, unseen=False)
    if comparisons.grouping == "collection":
        return _answers_on_collections(comparisons, overall)
    if comparisons.grouping == "slice" and (pairs := comparisons.listed_pairs()):
        return [*overall, *_slices_verdict(pairs)]
    return overall


def _answers_on_collections(comparisons: Comparisons, overall: list[str]) -> list[str]:
    if not overall:
        return ["No two systems to be compared both have every collection, so there is no overall answer."]
    count = len(comparisons.groups)
    here = [f"Better on these {count:,} collections, on average?", *_in_short(comparisons, unseen=False), *overall]
    if not comparisons.findings[0].claims_unseen:
        return [" ".join(here), too_few_collections(count)]
    there = ["Better on new collections like them?", *_in_short(comparisons, unseen=True)]
    if comparisons.all_pairs:
        there += [leaderboard.pairs_that_differ(each, each.unseen) for each in comparisons.findings if each.unseen]
    else:
        there += _against_baselines(comparisons, unseen=True)
    return [" ".join(here), " ".join(there), *_why_answers_differ(comparisons.listed_pairs())]


def _in_short(comparisons: Comparisons, *, unseen: bool) -> list[str]:
    """Says in a word or two whether the candidates are better, if that was asked."""
    if comparisons.all_pairs or comparisons.procedure.test.alternative == "less":
        return []
    gains = {pair.gain(unseen=unseen) or 0 for pair in comparisons.listed_pairs()}
    if any(len(each.order) < len(comparisons.systems) for each in comparisons.findings):
        gains.add(0)  # A system without an average shows nothing.
    if 1 in gains and -1 in gains:
        return ["Mixed."]
    if 1 in gains:
        return ["In part." if 0 in gains else "Yes."]
    if -1 in gains:
        return ["Worse in part." if 0 in gains else "No."]
    return ["Not shown."]


def _against_baselines(comparisons: Comparisons, *, unseen: bool) -> list[str]:
    """Names the candidates that are better than each baseline, worse, and not shown to be either."""
    measures: dict[tuple[int, int], dict[str, list[str]]] = {}  # By baseline and gain, and then by candidate.
    for pair in comparisons.listed_pairs():
        if (gain := pair.gain(unseen=unseen)) is not None:
            by_candidate = measures.setdefault((pair.b, gain), {})
            by_candidate.setdefault(comparisons.systems[pair.a], []).append(pair.findings.measure.label)
    sentences = []
    for b, baseline in enumerate(comparisons.systems[: comparisons.baselines]):
        for gain, opening in _openings(comparisons, baseline).items():
            if (b, gain) in measures:
                candidates = [f"{name} ({some(labels, 4)})" for name, labels in measures[b, gain].items()]
                sentences.append(f"{opening}: {some(candidates)}.")
    return sentences


def _openings(comparisons: Comparisons, baseline: str) -> dict[int, str]:
    """Words a gain (1), a loss (-1) and an undecided test (0) against this baseline."""
    higher_is_better = all(each.overall.sample.sign > 0 for each in comparisons.findings)
    good, bad = ("higher", "lower") if higher_is_better else ("better", "worse")
    against, than = ("", "") if comparisons.baselines == 1 else (f" against {baseline}", f" than {baseline}")
    undecided = {
        "two-sided": f"Not significant{against}, which does not show equality",
        "greater": f"Not significantly {good}{than} ({bad} was not tested)",
        "less": f"Not significantly {bad}{than} ({good} was not tested)",
    }
    return {
        1: f"Significantly {good} than {baseline}",
        -1: f"Significantly {bad} than {baseline}",
        0: undecided[comparisons.procedure.test.alternative],
    }


def plots(comparisons: Comparisons) -> list[Plot]:
    """Plots all pairs as heat maps, or else the differences from the baselines; and any groups as forests."""
    forests = _forests(comparisons.listed_pairs()) if comparisons.groups else []
    if comparisons.all_pairs:
        return [*leaderboard.heat_maps(comparisons.findings), *forests]
    rows = []
    for pair, each, outcome in _overall_tests(comparisons):
        label = f"{pair.label}: {heading(each.sample)}"
        rows.append((each, interval_row(each, label, each.interval(comparisons.level), outcome.direction)))
    differences = exhibits.interval_plots(
        rows,
        f"Differences from {some(comparisons.systems[: comparisons.baselines])}",
        f"Mean differences with {percent(comparisons.level)} intervals, each taken alone. Triangles are "
        f"{when_significant(comparisons.procedure)}; hollow circles are not significant.",
    )
    return [*forests, *differences, *exhibits.topic_plots([each for each, _ in rows])]


def appendix(comparisons: Comparisons) -> list[Table]:
    """Tabulates the systems that are not separated or, against baselines, the topics that lost most."""
    if comparisons.all_pairs:
        return list(map(leaderboard.rivals_table, comparisons.findings))
    overall = [comparison for _, comparison, _ in _overall_tests(comparisons)]
    return exhibits.worst_topics(overall, 3 if len(overall) <= 12 else 1)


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


def notes_on_groups(pairs: list[Pair]) -> list[str]:
    """Names the groups in which some difference does not vary."""
    flat = dict.fromkeys(name for pair in pairs for name in pair.heterogeneity()[1])
    if not flat:
        return []
    effect = "undefined" if pairs[0].comparisons.grouping == "collection" else "tested without them"
    return [f"Some differences do not vary within {some(flat)}, so their heterogeneity is {effect}."]


def _why_answers_differ(pairs: list[Pair]) -> list[str]:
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


def _slices_verdict(pairs: list[Pair]) -> list[str]:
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


def _forests(pairs: list[Pair]) -> list[Plot]:
    """Makes forest plots of the first few pairs. Those of one measure share a scale."""
    forests, ends = list(map(_forest, pairs[: exhibits.MOST_PLOTS])), dict[str, list[float]]()
    for pair, forest in zip(pairs, forests):
        values = (value for row in forest.rows for value in (row.low, row.estimate, row.high))
        ends.setdefault(pair.findings.measure.label, [0.0]).extend(filter(isfinite, values))
    shared = (ends[pair.findings.measure.label] for pair in pairs)
    scaled = [forest.replace(span=(min(each), max(each))) for forest, each in zip(forests, shared)]
    return exhibits.first_of(scaled, len(pairs))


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
