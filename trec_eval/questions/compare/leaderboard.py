# SPDX-License-Identifier: MIT
"""Shows all pairs as a ranking: each system with its mean, its interval and the ranks that it may truly have."""

from __future__ import annotations

from itertools import groupby

from ...render.document import Cell, Document, Table, count, percent, score
from ..result import Result
from ..wording import cautions, conditions_setting, heading, procedure_settings, sentence, some, span
from .exhibits import mean_interval_cell
from .paper_table import family_phrases, method

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.family import Outcomes
    from ...render.document import Style
    from ...render.plots import Plot
    from .rule import Comparisons, Findings, Standing

_MOST_NAMED = 300  # Beyond so many systems, neighbours in the ranking are given as "first to last".


class Leaderboard(Result):
    """How do the systems rank, and how sure is each rank? It comes from `ResultsTable.leaderboard`."""

    _comparisons: Comparisons
    _measures: Sequence[Findings]

    def _document(self, style: Style) -> Document:
        measures, how_tested = self._measures, sentence(*family_phrases(self._measures))
        return Document(
            title="Leaderboard",
            tables=[table(findings, how_tested, name_measure=len(measures) > 1) for findings in measures],
            verdict=[*verdict(measures), *cautions(self._comparisons.doubts(measures))],
        )

    def _rows(self) -> list[dict[str, Any]]:
        return rows(self._measures)

    def _settings(self) -> dict[str, Any]:
        return settings(self._measures)

    def _method(self) -> str:
        return method(self._comparisons, self._measures, family_phrases(self._measures))

    def _notes(self) -> Sequence[str]:
        return self._comparisons.notes

    def _plots(self) -> list[Plot]:
        return heat_maps(self._measures)

    def _appendix(self) -> list[Table]:
        return list(map(rivals_table, self._measures))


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
    return [
        {**_row(findings, each), "not_separated_from": "; ".join(_rivals(findings, each))}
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
        "best_rank": standing.best if procedure.correction.familywise else None,
        "worst_rank": standing.worst if procedure.correction.familywise else None,
        "better_than": len(findings.order) - standing.worst,
        "worse_than": standing.best - 1,
        "not_separated": standing.worst - standing.best,
    }


def _rivals(findings: Findings, standing: Standing) -> list[str]:
    """Names the systems that this one is not separated from, best first."""
    names, rivals = findings.overall.sample.systems, []
    for near, run in groupby(findings.order, lambda at: at != standing.system and not standing.gains[at]):
        members = [names[at] for at in run] if near else []
        rivals += [f"{members[0]} to {members[-1]}"] if len(members) > 2 and len(names) > _MOST_NAMED else members
    return rivals


def table(findings: Findings, ending: str, *, name_measure: bool) -> Table:
    """Tabulates the standings on one measure. `ending` ends the caption."""
    procedure = findings.overall.procedure
    level, ranked = percent(1 - procedure.alpha), procedure.correction.familywise
    rows: list[list[Cell | str]] = []
    for each in findings.standings:
        row = _row(findings, each)
        mean = score(row["mean"]).replace(bold=each.rank == 1)
        ends = mean_interval_cell(None if row["ci_low"] is None else (row["ci_low"], row["ci_high"]))
        ranks = [span([each.best, each.worst])] if ranked else []
        counts = (count(row[key]) for key in ("better_than", "worse_than", "not_separated"))
        rows.append([str(each.rank), row["system"], mean, ends, *ranks, *counts])
    header = ["rank", "system", heading(findings.overall.sample), f"{level} CI"]
    promise = "This correction gives no confidence sets for ranks."
    if ranked:
        header.append("ranks")
        promise = f"The ranks hold for all systems at once, with {level} confidence."
    return Table(
        title=f"Leaderboard on {findings.measure.label}" if name_measure else "Leaderboard",
        header=[*header, "beats", "beaten by", "not separated"],
        rows=rows,
        caption="Beats, beaten by: systems that differ significantly. Each interval is for that mean alone, so "
        f"overlap does not show a tie. {promise} {ending}".strip(),
        emphasis="Bold: best.",
    )


def verdict(measures: Sequence[Findings]) -> list[str]:
    """Says for each measure how many pairs differ, and whether the leader is significantly ahead."""
    sentences = []
    for findings in measures:
        if len(findings.order) > 1:
            sentences += [pairs_that_differ(findings, findings.overall), _first_place(findings)]
    return sentences


def _first_place(findings: Findings) -> str:
    names = findings.overall.sample.systems
    leaders = [names[each.system] for each in findings.standings if each.rank == 1]
    rivals = [names[at] for at in findings.order[1:] if findings.standings[0].gains[at] >= 0]
    others = "all others" if len(findings.order) == len(names) else "all others that have an average"
    lead = f"is not significantly ahead of {some(rivals, 5)}" if rivals else f"is significantly ahead of {others}"
    if len(leaders) > 1:
        return f"{some(leaders, 5)} share first place; {leaders[0]} {lead}."
    return f"{leaders[0]} ranks first and {lead}."


def rivals_table(findings: Findings) -> Table:
    """Tabulates, for each system, those that it is not separated from."""
    names = findings.overall.sample.systems
    caption = "Best first. Not significant does not mean equal."
    if len(names) > _MOST_NAMED:
        caption += ' "A to B" stands for all from A to B in this ranking.'
    return Table(
        title=f"Not separated on {findings.measure.label}",
        header=["rank", "system", "no significant difference from"],
        rows=[
            [str(each.rank), names[each.system], ", ".join(_rivals(findings, each)) or "none"]
            for each in findings.standings
        ],
        caption=caption,
    )


def heat_maps(measures: Sequence[Findings]) -> list[Plot]:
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
        if len(findings.order) > 1
    ]


def pairs_that_differ(findings: Findings, outcomes: Outcomes) -> str:
    size = len(findings.order)
    if outcomes is findings.overall:  # The standings have counted them, which is slow for millions of pairs.
        found = sum(each.best - 1 for each in findings.standings)
    else:
        found = sum(outcomes.gains_on(at).count(1) for at in findings.order)
    return f"{found:,} of {size * (size - 1) // 2:,} pairs differ significantly on {findings.measure.label}."
