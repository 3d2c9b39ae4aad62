# SPDX-License-Identifier: MIT
"""Words a table of comparisons for people: its document, its verdict and its plots."""

from __future__ import annotations

from ...render.document import Cell, Document, Table, interval, number, percent, pvalue
from ..wording import by_model, heading, sentence, some, too_few_collections, when_significant
from . import groups, leaderboard
from .exhibits import degrees, design_tables, interval_plots, interval_row, marked, tally, topic_plots, worst_topics
from .paper_table import how_tested, paper_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome
    from ...render.plots import Plot
    from .rule import Comparisons, Pair


def document(comparisons: Comparisons, markers: str | None, verdict: Sequence[str]) -> Document:
    """Lays out the paper's table, the tests overall and by group, the design, and for all pairs the leaderboards."""
    pairs, tests = comparisons.listed_pairs(), _overall_tests(comparisons)
    first = paper_table(comparisons, markers)
    tables = [first] if first else []
    if tests:
        tables.append(_tests_table(comparisons, tests))
    if pairs and comparisons.groups:
        tables += groups.tables(pairs)
    tables += design_tables([comparison for _, comparison, _ in tests], comparisons.level)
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


def method(comparisons: Comparisons) -> str:
    """Words the methods sentence, without its ending."""
    subject = f"All pairs of {len(comparisons.systems):,} systems were compared"
    if not comparisons.all_pairs:
        subject = f"Each system was compared with {' and with '.join(comparisons.systems[: comparisons.baselines])}"
    measures = ", ".join(each.measure.label for each in comparisons.findings)
    phrases = how_tested(comparisons)
    if comparisons.findings[0].claims_unseen:
        phrases.append("claims about new collections rest on a t-test over their means, with Hall's correction")
    return f"{subject} on {measures} ({'; '.join(phrases)})"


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
            row.append(degrees(each))
        rows.append([*row, pvalue(outcome.raw), pvalue(outcome.adjusted), tally(each)])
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
        return [*overall, *groups.slices_verdict(pairs)]
    return overall


def _answers_on_collections(comparisons: Comparisons, overall: list[str]) -> list[str]:
    """Answers two questions: on these collections, and on new ones."""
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
    return [" ".join(here), " ".join(there), *groups.why_answers_differ(comparisons.listed_pairs())]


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
    forests = groups.plots(comparisons.listed_pairs()) if comparisons.groups else []
    if comparisons.all_pairs:
        return [*leaderboard.heat_maps(comparisons.findings), *forests]
    rows = []
    for pair, each, outcome in _overall_tests(comparisons):
        label = f"{pair.label}: {heading(each.sample)}"
        rows.append((each, interval_row(each, label, each.interval(comparisons.level), outcome.direction)))
    differences = interval_plots(
        rows,
        f"Differences from {some(comparisons.systems[: comparisons.baselines])}",
        f"Mean differences with {percent(comparisons.level)} intervals, each taken alone. Triangles are "
        f"{when_significant(comparisons.procedure)}; hollow circles are not significant.",
    )
    return [*forests, *differences, *topic_plots([each for each, _ in rows])]


def appendix(comparisons: Comparisons) -> list[Table]:
    """Tabulates the systems that are not separated or, against baselines, the topics that lost most."""
    if comparisons.all_pairs:
        return list(map(leaderboard.rivals_table, comparisons.findings))
    overall = [comparison for _, comparison, _ in _overall_tests(comparisons)]
    return worst_topics(overall, 3 if len(overall) <= 12 else 1)
