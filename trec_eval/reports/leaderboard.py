# SPDX-License-Identifier: MIT
"""All pairs as a ranking: each system with its mean, its interval and the ranks that it may truly have."""

from __future__ import annotations

from itertools import groupby

from ..render.document import Cell, Document, Table, count, interval, percent, score
from ..render.report import Report
from .wording import design_phrases, heading, procedure_phrase, procedure_settings, sentence, some, topics_phrase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.compare import Comparisons, Findings, Standing
    from ..render.plots import Plot
    from ..render.report import Style

_MOST_NAMED = 300  # Beyond so many systems, neighbours in the ranking are given as "first to last".
_MOST_PLOTTED = 40


class LeaderboardReport(Report):
    result: Comparisons
    findings: Sequence[Findings]

    def conditions(self) -> list[str]:
        samples = [each.overall.sample for each in self.findings]
        size = self.findings[0].overall.family_size
        return [procedure_phrase(self.result.procedure, size), topics_phrase(samples), *design_phrases(samples)]

    def _rivals(self, findings: Findings, standing: Standing) -> list[str]:
        """The systems that this one is not separated from, best first."""
        names, rivals = self.result.systems, []
        for near, run in groupby(findings.order, lambda at: at != standing.system and not standing.gains[at]):
            members = [names[at] for at in run] if near else []
            rivals += [f"{members[0]} to {members[-1]}"] if len(members) > 2 and len(names) > _MOST_NAMED else members
        return rivals

    def _rows(self, findings: Findings) -> list[dict[str, Any]]:
        sample, procedure = findings.overall.sample, self.result.procedure
        rows = []
        for each in findings.standings:
            low, high = sample.estimate(each.system).interval(1 - procedure.alpha)
            rows.append(
                {
                    "measure": sample.measure,
                    "rank": each.rank,
                    "system": sample.systems[each.system],
                    "mean": sample.means[each.system],
                    "ci_low": low,
                    "ci_high": high,
                    "best_rank": each.best if procedure.correction.familywise else None,
                    "worst_rank": each.worst if procedure.correction.familywise else None,
                    "better_than": len(findings.order) - each.worst,
                    "worse_than": each.best - 1,
                    "not_separated": each.worst - each.best,
                }
            )
        return rows

    def rows(self) -> list[dict[str, Any]]:
        return [
            {**row, "not_separated_from": "; ".join(self._rivals(findings, standing))}
            for findings in self.findings
            for row, standing in zip(self._rows(findings), findings.standings)
        ]

    def tables(self, *, with_conditions: bool) -> list[Table]:
        level, ranked = percent(1 - self.result.procedure.alpha), self.result.procedure.correction.familywise
        caption = (
            "Beats, beaten by: systems that differ significantly. Each interval is for that mean alone, so overlap "
            "does not show a tie."
        )
        if ranked:
            caption += f" The ranks hold for all systems at once, with {level} confidence."
        else:
            caption += " This correction gives no confidence sets for ranks."
        tables = []
        for findings in self.findings:
            rows: list[list[Cell | str]] = []
            for row in self._rows(findings):
                cells: list[Cell | str] = [
                    score(row["mean"]).replace(bold=row["rank"] == 1),
                    interval(row["ci_low"], row["ci_high"], ""),
                ]
                if ranked:
                    cells.append(" to ".join(map(str, sorted({row["best_rank"], row["worst_rank"]}))))
                counts = (count(row[key]) for key in ("better_than", "worse_than", "not_separated"))
                rows.append([str(row["rank"]), row["system"], *cells, *counts])
            header = ["rank", "system", heading(findings.overall.sample), f"{level} CI", *(["ranks"] if ranked else [])]
            tables.append(
                Table(
                    title="Leaderboard" + f" on {findings.measure.label}" * (len(self.findings) > 1),
                    header=[*header, "beats", "beaten by", "not separated"],
                    rows=rows,
                    caption=f"{caption} {sentence(*self.conditions())}" if with_conditions else caption,
                    emphasis="Bold: best.",
                )
            )
        return tables

    def verdict(self) -> list[str]:
        sentences = []
        for findings in (each for each in self.findings if len(each.order) > 1):
            standings, names, label = findings.standings, self.result.systems, findings.measure.label
            pairs, first = len(standings) * (len(standings) - 1) // 2, standings[0]
            sentences.append(
                f"{sum(each.best - 1 for each in standings):,} of {pairs:,} pairs differ significantly on {label}."
            )
            leaders = [names[each.system] for each in standings if each.rank == 1]
            rivals = [names[at] for at in findings.order[1:] if not first.gains[at]]
            standing = (
                f"is not significantly ahead of {some(rivals, 5)}" if rivals else "is significantly ahead of all others"
            )
            if len(leaders) > 1:
                sentences.append(f"{some(leaders, 5)} share first place; {leaders[0]} {standing}.")
            else:
                sentences.append(f"{leaders[0]} ranks first and {standing}.")
        return sentences

    def document(self, style: Style) -> Document:
        return Document(title="Leaderboard", tables=self.tables(with_conditions=True), verdict=self.verdict())

    def settings(self) -> dict[str, Any]:
        procedure = self.result.procedure
        return {**procedure_settings(procedure, self.findings[0].overall.family_size), "ci_level": 1 - procedure.alpha}

    def method(self) -> str:
        measures = ", ".join(each.measure.label for each in self.findings)
        return (
            f"All pairs of {len(self.result.systems):,} systems were compared on {measures} "
            f"({'; '.join(self.conditions())})"
        )

    def notes(self) -> Sequence[str]:
        return self.result.notes

    def appendix(self) -> list[Table]:
        return [
            Table(
                title=f"Not separated on {findings.measure.label}",
                header=["rank", "system", "no significant difference from"],
                rows=[
                    [
                        str(each.rank),
                        self.result.systems[each.system],
                        ", ".join(self._rivals(findings, each)) or "none",
                    ]
                    for each in findings.standings
                ],
                caption="Best first. Not significant does not mean equal."
                + ' "A to B" stands for all from A to B in this ranking.' * (len(self.result.systems) > _MOST_NAMED),
            )
            for findings in self.findings
        ]

    def plots(self) -> list[Plot]:
        from ..render.plots import HeatMap, Interval, Intervals

        plots: list[Plot] = []
        for findings in (each for each in self.findings if len(each.order) > 1):
            label, order, rows = heading(findings.overall.sample), findings.order, self._rows(findings)
            cut = f" The best {_MOST_PLOTTED} of {len(rows):,} systems are shown." * (len(rows) > _MOST_PLOTTED)
            plots += [
                HeatMap(
                    title=f"Significant differences in {label}",
                    caption="Systems go from best to worst, down and across."
                    + " Only some are labelled." * (len(rows) > HeatMap.MOST_LABELS),
                    systems=[row["system"] for row in rows],
                    directions=[[-each.gains[at] for at in order] for each in findings.standings],
                ),
                Intervals(
                    name="leaderboard",
                    title=f"Mean {label}",
                    caption=f"Means with {percent(1 - self.result.procedure.alpha)} intervals, each taken alone.{cut}",
                    rows=[
                        Interval(label=row["system"], estimate=row["mean"], low=row["ci_low"], high=row["ci_high"])
                        for row in rows[:_MOST_PLOTTED]
                    ],
                    axis=label,
                    zero=False,
                ),
            ]
        return plots
