# SPDX-License-Identifier: MIT
"""Shows all pairs as a ranking: each system with its mean, its interval and the ranks that it may truly have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

from ..._lazy import Any
from ...engine.family import Outcomes
from ...errors import counted
from ...render.document import (
    Cell,
    Document,
    Style,
    Table,
    count,
    decimal,
    percent,
    score,
    sentences,
)
from ..result import Result
from ..wording import (
    cautions,
    conditions_setting,
    heading,
    places_of,
    procedure_settings,
    sentence,
    some,
    span,
    too_few_collections,
)
from .exhibits import mean_interval_cell
from .paper_table import family_phrases, method, paper_table
from .rule import MOST_PAIRED, Comparisons, Findings, Standing, shared_ranks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...render.plots import Plot

_MOST_NAMED = 300  # Beyond so many systems, rows of data give their rivals as spans.
_LONGEST_RIVALS = 1000  # So does a page beyond so many characters a row, since it prints them all.
_MOST_PLOTTED = 40
_LONGEST_LIST = 70  # The characters that a sentence of the verdict spends on the names of rivals.


class Leaderboard(Result):
    """How do the systems rank, and how sure is each rank? It comes from `ResultsTable.leaderboard`."""

    _comparisons: Comparisons
    _measures: Sequence[Findings]
    _teams: Mapping[str, str]

    def _document(self, style: Style) -> Document:
        comparisons, measures = self._comparisons, self._measures
        return Document(
            title=_title("Leaderboard of", comparisons, measures),
            tables=[_ranking(measures, self._teams), *by_collections(measures)],
            verdict=[*answers(comparisons, measures), *cautions(comparisons.doubts(measures))],
        )

    def _rows(self) -> list[dict[str, Any]]:
        plain = rows(self._measures)
        return [{**row, "team": self._teams.get(row["system"])} for row in plain] if self._teams else plain

    def _settings(self) -> dict[str, Any]:
        return settings(self._measures)

    def _method(self) -> str:
        return method(self._comparisons, self._measures, family_phrases(self._measures))

    def _notes(self) -> Sequence[str]:
        return self._comparisons.notes

    def _plots(self) -> list[Plot]:
        return [*_heat_maps(self._measures), *_mean_plots(self._measures)]


def leaderboard_of(comparisons: Comparisons, measures: Sequence[Findings], teams: Any = None) -> Leaderboard:
    """Ranks the systems on these measures. `teams` is {system: team}, or a table of runs and teams."""
    if teams is None:
        return Leaderboard(_comparisons=comparisons, _measures=measures, _teams={})
    from ...formats.track import read_teams

    return Leaderboard(_comparisons=comparisons, _measures=measures, _teams=read_teams(teams, comparisons.systems))


def document(
    comparisons: Comparisons, markers: str | None, verdict: Sequence[str], details: Sequence[Table]
) -> Document:
    """Lays out the report on all pairs. A few systems get the paper's table first, and many get the ranking."""
    measures = comparisons.findings
    ranking = [_ranking(measures, {})] if any(each.order for each in measures) else []
    paper = None if comparisons.of_means and not markers else paper_table(comparisons, markers)
    if paper is None:
        first = ranking
    elif markers or len(comparisons.systems) <= MOST_PAIRED:
        first = [paper, *ranking]
    else:
        first = [*ranking, paper]
    tables = [*first, *by_collections(measures), *details]
    return Document(title=_title("All pairs of", comparisons, measures), tables=tables, verdict=verdict)


def _title(opening: str, comparisons: Comparisons, measures: Sequence[Findings]) -> str:
    return f"{opening} {len(comparisons.systems):,} systems on {some((each.measure.label for each in measures), 3)}"


def _has_rank_sets(findings: Findings) -> bool:
    return findings.overall.procedure.correction.familywise and findings.overall.sample.backs_claims


# Rows for programs


def settings(measures: Sequence[Findings]) -> dict[str, Any]:
    """Gives the settings that hold for all rows on these measures."""
    first = measures[0].overall
    return {
        **procedure_settings(first.procedure, first.family_size),
        "ci_level": 1 - first.procedure.alpha,
        **conditions_setting(each.overall.sample for each in measures),
    }


def rows(measures: Sequence[Findings]) -> list[dict[str, Any]]:
    """Makes a row for each system on each measure."""
    are_many = len(measures[0].overall.sample.systems) > _MOST_NAMED
    return [
        {**_row(findings, each), "not_separated_from": "; ".join(_rivals(findings, each, as_spans=are_many))}
        for findings in measures
        for each in findings.standings
    ]


def _row(findings: Findings, standing: Standing) -> dict[str, Any]:
    sample, procedure = findings.overall.sample, findings.overall.procedure
    low, high = sample.mean_interval(standing.system, 1 - procedure.alpha) or (None, None)
    return {
        "measure": sample.measure,
        "rank": standing.rank,
        "system": sample.systems[standing.system],
        "mean": sample.means[standing.system],
        "ci_low": low,
        "ci_high": high,
        "best_rank": standing.best if _has_rank_sets(findings) else None,
        "worst_rank": standing.worst if _has_rank_sets(findings) else None,
        "better_than": len(findings.order) - standing.worst,
        "worse_than": standing.best - 1,
        "not_separated": standing.worst - standing.best,
    }


def _rivals(findings: Findings, standing: Standing, *, as_spans: bool) -> list[str]:
    """Names the systems that this one is not separated from, best first. Neighbours may go as "first to last"."""
    names, rivals = findings.overall.sample.systems, []
    for near, run in groupby(findings.order, lambda at: at != standing.system and not standing.gains[at]):
        members = [names[at] for at in run] if near else []
        rivals += [f"{members[0]} to {members[-1]}"] if as_spans and len(members) > 2 else members
    return rivals


# Tables


def _ranking(measures: Sequence[Findings], teams: Mapping[str, str]) -> Table:
    """Tabulates the systems, best first on the first measure, with the mean and the possible ranks on each."""
    first, is_lone = measures[0], len(measures) == 1
    names = first.overall.sample.systems
    standings = [{each.system: each for each in findings.standings} for findings in measures]
    headings = [_headings(findings, with_interval=is_lone) for findings in measures]
    places = [places_of(findings.overall.sample) for findings in measures]

    rows: list[list[Cell | str]] = []
    for at in dict.fromkeys(at for findings in measures for at in findings.order):
        held = [(findings, each[at]) for findings, each in zip(measures, standings) if at in each]
        rank = str(standings[0][at].rank) if at in standings[0] else "-"
        row: list[Cell | str] = [rank, Cell(text=names[at], more=_rivals_in_words(held, name_measure=not is_lone))]
        if teams:
            row.append(teams.get(names[at], "-"))
        for findings, own, columns, digits in zip(measures, standings, headings, places):
            row += (
                _cells(findings, own[at], digits, with_interval=is_lone) if at in own else [score(None)] * len(columns)
            )
        rows.append(row)

    labels = ["rank", "system", "team"] if teams else ["rank", "system"]
    return Table(
        title="Leaderboard",
        header=[*labels, *(name for columns in headings for name in columns)],
        rows=rows,
        caption=_caption(measures),
        footnote=sentence(*family_phrases(measures)) if first.overall.sample.backs_claims else "",
        emphasis="Bold: best.",
    )


def _headings(findings: Findings, *, with_interval: bool) -> list[str]:
    """Heads the columns that `_cells` fills."""
    sample = findings.overall.sample
    if not sample.backs_claims:
        return [heading(sample)]
    ends = [f"{percent(1 - findings.overall.procedure.alpha)} CI"] if with_interval else []
    return [heading(sample), *ends, *(["ranks"] if _has_rank_sets(findings) else ["beats", "beaten by"])]


def _cells(findings: Findings, standing: Standing, places: int, *, with_interval: bool) -> list[Cell | str]:
    sample = findings.overall.sample
    cells: list[Cell | str] = [score(sample.means[standing.system], places).replace(bold=standing.rank == 1)]
    if not sample.backs_claims:
        return cells
    if with_interval:
        ends = sample.mean_interval(standing.system, 1 - findings.overall.procedure.alpha)
        cells.append(mean_interval_cell(ends, places))
    if _has_rank_sets(findings):
        return [*cells, span([standing.best, standing.worst])]
    return [*cells, count(len(findings.order) - standing.worst), count(standing.best - 1)]


def _caption(measures: Sequence[Findings]) -> str:
    first = measures[0]
    sample, level = first.overall.sample, percent(1 - first.overall.procedure.alpha)
    parts = [f"Sorted by {first.measure.label}."] if len(measures) > 1 else []
    if sample.of_collections:
        parts.append(f"Each score is an average over {sample.size:,} collections.")
    if not sample.backs_claims:
        return sentences(*parts)
    if not _has_rank_sets(first):
        parts.append(
            "Beats, beaten by: systems that differ significantly. This correction gives no confidence sets for ranks."
        )
    elif sample.of_collections:
        parts.append(
            "Ranks: where a system may stand on new collections like these, for all systems at once, with "
            f"{level} confidence."
        )
    else:
        scope = " on each measure" if len(measures) > 1 and first.overall.procedure.family != "all" else ""
        parts.append(f"Ranks: where a system may truly stand, for all systems at once{scope}, with {level} confidence.")
    if len(measures) == 1:
        parts.append("Each interval is for that mean alone, so overlap does not show a tie.")
    return sentences(*parts)


def _rivals_in_words(standings: Sequence[tuple[Findings, Standing]], *, name_measure: bool) -> str:
    """Words what opens from a system's row: those that it is not separated from, best first."""
    parts = []
    for findings, standing in standings:
        if findings.overall.sample.backs_claims:
            place = f" on {findings.measure.label}" if name_measure else ""
            rivals = ", ".join(_rivals(findings, standing, as_spans=False))
            if len(rivals) > _LONGEST_RIVALS:
                rivals = ", ".join(_rivals(findings, standing, as_spans=True)) + ", in the order of the ranking"
            parts.append(f"Not separated{place} from: {rivals}." if rivals else f"Separated{place} from all others.")
    return sentences(*parts)


def by_collections(measures: Sequence[Findings]) -> list[Table]:
    """Makes a table by collection for each measure that has one mean a collection."""
    return [_by_collection(each) for each in measures if each.overall.sample.of_collections]


def _by_collection(findings: Findings) -> Table:
    """Tabulates scores that have one mean a collection, best system first. Of a few systems, it is always shown."""
    sample = findings.overall.sample
    places = places_of(sample)
    columns = [{at: sample.column(at)[place] for at in findings.order} for place in range(sample.size)]
    ranked = [(means, shared_ranks(means, sample.sign)) for means in (sample.means, *columns)]
    rows: list[list[Cell | str]] = [
        [sample.systems[at], *(score(means[at], places).replace(bold=ranks[at] == 1) for means, ranks in ranked)]
        for at in findings.order
    ]
    return Table(
        title=f"{heading(sample)} by collection",
        header=["system", "Average", *sample.topics],
        rows=rows,
        caption="A collection has one mean and no topics, so nothing is tested within it.",
        emphasis="Bold: best.",
        corner=["collection"],
        summary="Average",
        turnable=len(rows) <= MOST_PAIRED,
        essential=len(rows) <= MOST_PAIRED or not sample.backs_claims,
    )


# The verdict


def answers(comparisons: Comparisons, measures: Sequence[Findings] | None = None) -> list[str]:
    """Says who is first and whether that is shown, how many pairs differ, and what to do next."""
    ranked = [findings for findings in measures or comparisons.findings if len(findings.order) > 1]
    if not ranked:
        return ["No two systems both have every collection, so there is no overall answer."]
    first, *others = ranked
    sample = first.overall.sample
    if not sample.backs_claims:
        return [
            sentences(f"{_leaders(first)}.", _other_leaders(others)),
            f"{too_few_collections(sample.size)} Per-topic scores would allow a test on these collections.",
        ]
    pairs = [_pairs_that_differ(ranked, [findings.overall for findings in ranked])]
    if first.claims_unseen:
        unseen = [findings.unseen for findings in ranked if findings.unseen]
        pairs.append(f"For new collections like these, {_pairs_that_differ(ranked, unseen)}")
    elif first.unseen:
        pairs.append(too_few_collections(len(comparisons.groups)))
    return [sentences(_first_place(first), _other_leaders(others)), sentences(*pairs, _next_step(first))]


def _names_in_first_place(findings: Findings) -> list[str]:
    return [findings.overall.sample.systems[each.system] for each in findings.standings if each.rank == 1]


def _leaders(findings: Findings) -> str:
    """Words who has the best mean, and by how much."""
    sample, leaders = findings.overall.sample, _names_in_first_place(findings)
    places = places_of(sample)
    best, second = (sample.means[at] for at in findings.order[:2])
    result = f"on {heading(sample)} with {decimal(best, '', places)}"
    if len(leaders) > 1:
        return f"{_some_names(leaders)} share first place {result}"
    return f"{leaders[0]} ranks first {result}, {decimal(abs(best - second), '', places)} ahead of the second"


def _rivals_of_leader(findings: Findings) -> list[str]:
    return [findings.overall.sample.systems[at] for at in findings.order[1:] if findings.standings[0].gains[at] >= 0]


def _first_place(findings: Findings) -> str:
    leaders, rivals = _names_in_first_place(findings), _rivals_of_leader(findings)
    subject = leaders[0] if len(leaders) > 1 else "It"
    if rivals:
        return f"{_leaders(findings)}. {subject} is not significantly ahead of {_some_names(rivals)}."
    are_all_ranked = len(findings.order) == len(findings.overall.sample.systems)
    others = "all others" if are_all_ranked else "all others that have an average"
    return f"{_leaders(findings)}. {subject} is significantly ahead of {others}."


def _some_names(names: Sequence[str]) -> str:
    """Lists as many names as fit in part of a line, and counts the rest."""
    fitting = [most for most in range(1, 6) if len(", ".join(names[:most])) <= _LONGEST_LIST]
    return some(names, max(fitting, default=1))


def _other_leaders(measures: Sequence[Findings]) -> str:
    """Names the leaders on the later measures, and says whether each lead is significant."""
    led: dict[tuple[str, bool], list[str]] = {}
    for findings in measures:
        is_shown = not _rivals_of_leader(findings)
        led.setdefault((_some_names(_names_in_first_place(findings)), is_shown), []).append(findings.measure.label)
    return sentences(
        *(
            f"First on {some(labels)}: {names}, {'ahead' if is_shown else 'not shown to be ahead'} of all others."
            for (names, is_shown), labels in led.items()
        )
    )


def _pairs_that_differ(measures: Sequence[Findings], tested: Sequence[Outcomes]) -> str:
    """Counts the significant pairs of each measure, among its outcomes in `tested`."""
    parts: list[str] = []
    for findings, outcomes in zip(measures, tested):
        if outcomes is findings.overall:  # The standings have counted them, which is slow for millions of pairs.
            found = sum(each.best - 1 for each in findings.standings)
        else:
            found = sum(outcomes.gains_on(at).count(1) for at in findings.order)
        size = len(findings.order)
        claim = "" if parts else " pairs differ significantly"
        parts.append(f"{found:,} of {size * (size - 1) // 2:,}{claim} on {findings.measure.label}")
    return f"{', '.join(parts)}."


def _next_step(findings: Findings) -> str:
    rivals = _rivals_of_leader(findings)
    if not rivals:
        return "Report the leader, and for the others say only what the tests show."
    if findings.overall.sample.of_collections:
        return "To separate more, add collections, or compare per-topic scores."
    return f"To choose among the {counted(len(rivals) + 1, 'contender')}, compare them on new topics."


# Plots


def plots(comparisons: Comparisons) -> list[Plot]:
    """Plots which pairs differ, and the best means with their intervals."""
    return [*_heat_maps(comparisons.findings), *_mean_plots(comparisons.findings)]


def _mean_plots(measures: Sequence[Findings]) -> list[Plot]:
    from ...render.plots import Interval, Intervals

    made: list[Plot] = []
    for findings in measures:
        sample, level = findings.overall.sample, 1 - findings.overall.procedure.alpha
        rows = []
        for at in findings.order[:_MOST_PLOTTED]:
            low, high = sample.mean_interval(at, level) or (sample.means[at], sample.means[at])
            rows.append(Interval(label=sample.systems[at], estimate=sample.means[at], low=low, high=high))
        which = f"The best {len(rows)} of {len(findings.order):,} means" if findings.order[len(rows) :] else "Means"
        ends = f", with {percent(level)} intervals, each taken alone" if sample.backs_claims else ""
        if rows:
            title, axis = f"Mean {heading(sample)}", findings.measure.label
            caption = f"{which}{ends}."
            made.append(
                Intervals(name="means", title=title, caption=caption, rows=rows, axis=axis, are_differences=False)
            )
    return made


def _heat_maps(measures: Sequence[Findings]) -> list[Plot]:
    """Plots which pairs differ, for each measure."""
    from ...render.plots import HeatMap

    return [
        HeatMap(
            title=f"Significant differences in {heading(findings.overall.sample)}",
            caption="Systems go from best to worst, down and across."
            + (" Only some are labelled." if len(findings.order) > HeatMap.MOST_LABELS else ""),
            systems=[findings.overall.sample.systems[at] for at in findings.order],
            directions=[[-each.gains[at] for at in findings.order] for each in findings.standings],
        )
        for findings in measures
        if len(findings.order) > 1 and findings.overall.sample.backs_claims
    ]
