# SPDX-License-Identifier: MIT
"""Lays out a table of comparisons for people: its tables of tests, and its plots."""

from __future__ import annotations

from collections.abc import Sequence

from ..._lazy import Any
from ...engine.comparison import Comparison
from ...engine.family import Outcome
from ...render.document import Cell, Document, Style, Table, count, interval, number, percent, pvalue, sentences
from ..wording import by_model, heading, places_of, safeguards_over_collections, some, unit_noun, when_significant
from . import exhibits
from .exhibits import LaterRows, Row, interval_row, marked
from .leaderboard import by_collections
from .paper_table import mean_scores
from .rule import Comparisons, Findings, Pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...render.plots import Intervals, Plot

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


def document(comparisons: Comparisons, style: Style, verdict: Sequence[str]) -> Document:
    """Lays out a comparison with baselines: the verdict, the table for a paper, and the details."""
    names, count = comparisons.systems, comparisons.baselines
    measures = some((each.measure.label for each in comparisons.findings), 3)
    by_group = f", by {comparisons.grouping}" if comparisons.grouping else ""
    candidates = some(names[count:]) if len(names[count:]) <= 3 else f"{len(names[count:]):,} candidates"
    title = f"{candidates} against {some(names[:count], 3)} on {measures}{by_group}"
    tables = [mean_scores(comparisons, style), *by_collections(comparisons.findings), *details(comparisons)]
    return Document(title=title, tables=tables, verdict=verdict)


def details(comparisons: Comparisons) -> list[Table]:
    """Tabulates the tests of the listed pairs, overall and by group, and what their design did."""
    pairs, tests = comparisons.listed_pairs(), _overall_tests(comparisons)
    tables = []
    if tests and tests[0][1].sample.backs_claims:
        tables.append(_tests_table(comparisons, tests))
    if pairs and comparisons.groups:
        tables.append(_within_table(comparisons, pairs))
    if tests and comparisons.groups:
        tables.append(_across_table(comparisons, [pair for pair, _, _ in tests]))
    on_design = exhibits.design_tables([comparison for _, comparison, _ in tests], comparisons.level)
    if on_design and tests[0][1].sample.strata[0].human and not comparisons.all_pairs:
        return [on_design[0].replace(essential=True), *tables, *on_design[1:]]
    return [*tables, *on_design]


def _overall_tests(comparisons: Comparisons) -> list[tuple[Pair, Comparison, Outcome]]:
    return [(pair, *test) for pair in comparisons.listed_pairs() if (test := pair.overall())]


def _test_key(comparisons: Comparisons) -> str:
    """Explains the columns that every table of tests has."""
    subtraction = "candidate minus baseline" if comparisons.baselines else "the first system minus the second"
    return f"diff: {subtraction}. p_raw, p_adj: the p-value before and after the correction; the arrows follow p_adj."


def _tests_table(comparisons: Comparisons, tests: list[tuple[Pair, Comparison, Outcome]]) -> Table:
    method, sample = comparisons.procedure.test.method, tests[0][1].sample
    with_df = not sample.is_plain

    def row(pair: Pair, each: Comparison, outcome: Outcome) -> Row:
        ends = comparisons.interval(pair.findings.overall, pair.a, pair.b, comparisons.level)
        places = places_of(each.sample)
        cells: Row = [pair.label, pair.findings.measure.label, marked(outcome, places), interval(*ends, places=places)]
        if method.studentized:
            cells.append(number(each.statistic))
        if with_df:
            cells.append(exhibits.degrees(each))
        return [*cells, pvalue(outcome.raw), pvalue(outcome.adjusted), exhibits.tally(each)]

    header = [comparisons.pair_heading, "measure", "diff", f"{percent(comparisons.level)} CI"]
    header += [name for name, shown in (("t", method.studentized), ("df", with_df)) if shown]
    kind = "" if sample.of_collections else f"{method.interval_name} "  # That of collections also spans Hall's.
    scope = "holds for all pairs at once" if comparisons.procedure.correction.reach else "is not corrected"
    return Table(
        title="Tests on the average" if comparisons.grouping == "collection" else "Tests",
        header=[*header, "p_raw", "p_adj", "W/T/L"],
        rows=LaterRows(lambda: [row(*test) for test in tests]),
        caption=_test_key(comparisons),
        footnote=sentences(
            f"CI: the {kind}confidence interval of diff, which {scope}.",
            "t: diff over its standard error." if method.studentized else "",
            "df: degrees of freedom." if with_df else "",
            f"W/T/L: {unit_noun(sample)}s won, tied and lost{by_model(sample)}.",
        ),
    )


def plots(comparisons: Comparisons) -> list[Plot]:
    """Plots the differences from the baselines: by group, overall, and topic by topic."""
    tests = _overall_tests(comparisons)
    by_topic = exhibits.topic_plots([each for _, each, _ in tests])
    if tests and not tests[0][1].sample.backs_claims:
        return by_topic
    # Each measure's rows stand together, the best candidate first.
    order = {each.measure.label: at for at, each in enumerate(comparisons.findings)}
    tests.sort(key=lambda test: (order[test[0].findings.measure.label], -test[2].difference * test[1].sample.sign))
    rows = []
    for pair, each, outcome in tests:
        label = f"{pair.label}: {heading(each.sample)}"
        rows.append((each, interval_row(each, label, each.interval(comparisons.level), outcome.direction)))
    differences = exhibits.interval_plots(
        rows,
        f"Differences from {some(comparisons.systems[: comparisons.baselines])}",
        f"Mean differences with {percent(comparisons.level)} intervals, each taken alone. Triangles are "
        f"{when_significant(comparisons.procedure)}; hollow circles are not significant.",
    )
    return [*forests(comparisons), *differences, *by_topic]


def appendix(comparisons: Comparisons) -> list[Table]:
    """Tabulates the topics that lost most against the baselines."""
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


def _test_cells(comparison: Comparison, outcome: Outcome, level: float, places: int) -> list[Cell]:
    ends = interval(*comparison.interval(level), places=places)
    return [marked(outcome, places), ends, pvalue(outcome.raw), pvalue(outcome.adjusted)]


def _across_table(comparisons: Comparisons, pairs: list[Pair]) -> Table:
    kind, level = comparisons.grouping, comparisons.level

    def row(pair: Pair) -> Row:
        cells: Row = [pair.label, pair.findings.measure.label]
        if found := pair.on_new_collections():
            comparison, outcome = found
            places = places_of(pair.findings.overall.sample)
            cells += _test_cells(comparison, outcome, level, places)
            cells.append(interval(*comparison.prediction_interval(level), places=places))
        spread, _ = pair.heterogeneity()
        if spread is None:
            return [*cells, Cell(text="n/a"), Cell(text="n/a")]
        return [*cells, Cell(text=f"{spread.i_squared:.0%}"), pvalue(spread.pvalue)]

    title, tests = f"Variation between {kind}s", []
    key = (
        f"I²: the share of the variation between {kind}s that is beyond chance. p_het: Welch's test that the true "
        "difference is the same in all, not corrected; a small value shows that it varies."
    )
    if kind == "collection":
        key += " Both are n/a if a difference does not vary within some collection."
    caption, footnote = key, ""
    if pairs[0].findings.claims_unseen:
        title, tests = "New collections", [*_test_header(level), f"{percent(level)} prediction"]
        caption = f"{_test_key(comparisons)} The prediction bounds the difference on one more collection."
        footnote = f"The test is {unseen_test(pairs[0].findings)}. It is a family of its own. {key}"
    return Table(
        title=title,
        header=[comparisons.pair_heading, "measure", *tests, "I²", "p_het"],
        rows=LaterRows(lambda: list(map(row, pairs))),
        caption=caption,
        footnote=footnote,
    )


def unseen_test(findings: Findings) -> str:
    """Words the test for new collections."""
    sample = (findings.unseen or findings.overall).sample
    return f"a t-test over the collections' means, with {safeguards_over_collections(sample)}"


def _within_table(comparisons: Comparisons, pairs: list[Pair]) -> Table:
    kind, level = comparisons.grouping, comparisons.level
    with_shares = kind == "collection"

    def rows() -> list[Row]:
        made = []
        for pair in pairs:
            shares = pair.variance_shares() if with_shares and pair.overall() else {}
            places = places_of(pair.findings.overall.sample)
            for name, comparison, outcome in pair.in_groups():
                row: Row = [pair.label, pair.findings.measure.label, name, count(comparison.sample.size)]
                row += _test_cells(comparison, outcome, level, places)
                if with_shares:
                    row.append(Cell(text="-" if shares.get(name) is None else f"{shares[name]:.0%}"))
                made.append(row)
        return made

    header = [comparisons.pair_heading, "measure", kind, "topics", *_test_header(level)]
    return Table(
        title=f"Tests by {kind}",
        header=[*header, "noise share"] if with_shares else header,
        rows=LaterRows(rows),
        caption=_test_key(comparisons),
        footnote=sentences(
            "Noise share: how much of the variance of the average comes from this collection." if with_shares else "",
            f"These tests are corrected as a family of their own. Significant in one {kind} and not in another does "
            "not show that the two differ.",
        ),
    )


def notes_on_slices(pairs: list[Pair]) -> list[str]:
    """Names the slices in which some difference does not vary."""
    flat = dict.fromkeys(name for pair in pairs for name in pair.heterogeneity()[1])
    if not flat:
        return []
    return [f"Some differences do not vary within {some(flat)}, so whether slices differ is tested without them."]


def forests(comparisons: Comparisons) -> list[Plot]:
    """Plots the most telling pairs by group, each on its own scale. A significant loss in a group comes first."""

    def how_telling(pair: Pair) -> tuple[bool, float, float]:
        return min(exhibits.how_telling(comparison) for _, comparison, _ in pair.in_groups())

    pairs = sorted((pair for pair in comparisons.listed_pairs() if pair.in_groups()), key=how_telling)
    return exhibits.first_of(list(map(_forest, pairs[: exhibits.MOST_PLOTS])), len(pairs))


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
