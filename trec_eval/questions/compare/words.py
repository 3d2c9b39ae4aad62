# SPDX-License-Identifier: MIT
"""A family of comparisons: its tables, its rows and its verdict."""

from __future__ import annotations

from functools import cached_property

from ...render.document import HIGHER, LOWER, MARKERS, Cell, Document, Table, interval, number, percent, pvalue, score
from ...render.report import Report, Style
from ..wording import (
    by_model,
    cautions,
    conditions_setting,
    family_phrases,
    heading,
    procedure_settings,
    sentence,
    some,
    span,
    too_few_collections,
    when_significant,
)
from . import groups
from .groups import Tested, marked
from .paper_table import paper_table
from .exhibits import (
    degrees,
    design_tables,
    details,
    interval_plots,
    interval_row,
    tally,
    topic_plots,
    worst_topics,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...engine.family import Outcome, Outcomes
    from ...render.plots import Plot
    from .leaderboard import LeaderboardReport
    from .rule import Comparisons, Findings

_MOST_PAIRED = 8  # Of all pairs of more systems than this, only CSV and JSON list each.
_MOST_LETTERED = 26


class ComparisonsReport(Report):
    result: Comparisons

    @property
    def _level(self) -> float:
        return 1 - self.result.procedure.alpha

    @property
    def _all_pairs(self) -> bool:
        return self.result.baselines is None

    @property
    def _leaderboard(self) -> LeaderboardReport:
        from .leaderboard import LeaderboardReport

        return LeaderboardReport(result=self.result, findings=self.result.findings)

    @cached_property
    def _pairs(self) -> list[Tested]:
        """Those that are listed one by one: tested overall or, failing that, in some collection."""
        if self._all_pairs and len(self.result.systems) > _MOST_PAIRED:
            return []
        return [
            Tested(result=self.result, findings=each, a=a, b=b)
            for each in self.result.findings
            for a, b in _tested(each)
        ]

    @cached_property
    def _overall(self) -> list[tuple[Tested, Comparison, Outcome]]:
        return [(pair, *found) for pair in self._pairs if (found := pair.of(pair.findings.overall))]

    def _conditions(self) -> list[str]:
        sizes = [outcomes.family_size for each in self.result.findings for outcomes in each.groups.values()]
        return family_phrases(self.result.findings, f"{span(sizes)} within {self.result.grouping}s" if sizes else "")

    def method(self) -> str:
        result = self.result
        subject = f"All pairs of {len(result.systems):,} systems were compared"
        if not self._all_pairs:
            subject = f"Each system was compared with {' and with '.join(result.systems[: result.baselines])}"
        measures = ", ".join(each.measure.label for each in result.findings)
        phrases = self._conditions()
        if result.findings[0].claims_unseen:
            phrases.append("claims about new collections rest on a t-test over their means, with Hall's correction")
        return f"{subject} on {measures} ({'; '.join(phrases)})"

    def names(self) -> set[str]:
        return {*self.result.systems, *self.result.groups, *(each.measure.label for each in self.result.findings)}

    def notes(self) -> Sequence[str]:
        return [*self.result.notes, *(groups.notes(self._pairs) if self.result.groups else ())]

    def entries(self) -> Iterator[tuple[Findings, Outcomes, int, int, Outcome]]:
        """Every test: the overall ones, then those within each group."""
        for name in (None, *self.result.groups):
            for findings in self.result.findings:
                outcomes = findings.overall if name is None else findings.groups.get(name)
                if outcomes is None:
                    continue
                for a, b in findings.pairs(outcomes):
                    if outcome := outcomes.get(a, b):
                        yield findings, outcomes, a, b, outcome

    def row(self, comparison: Comparison, outcome: Outcome) -> dict[str, Any]:
        sample = comparison.sample
        return {
            "candidate": comparison.names[0],
            "baseline": comparison.names[1],
            "measure": sample.measure,
            "group": sample.group,
            "baseline_score": sample.means[comparison.b],
            "candidate_score": sample.means[comparison.a],
            "diff": outcome.difference,
            "statistic": comparison.statistic,
            "p_raw": outcome.raw,
            "p_adj": outcome.adjusted,
            "significant": bool(outcome.direction),
        }

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for findings, outcomes, a, b, outcome in self.entries():
            comparison = self.result.comparison(outcomes, a, b)
            row = {**self.row(comparison, outcome), "marker": MARKERS[outcome.direction]}
            row.update(details(comparison, self.result.interval(outcomes, a, b, self._level)))
            if self.result.groups and outcomes is findings.overall:
                row.update(Tested(result=self.result, findings=findings, a=a, b=b).across())
            rows.append({**row, **_design_columns(comparison)})
        return rows

    def settings(self) -> dict[str, Any]:
        result = self.result
        return {
            **({"baseline": result.systems[0]} if result.baselines == 1 else {}),
            **procedure_settings(result.procedure, result.findings[0].overall.family_size),
            "ci_level": self._level,
            **conditions_setting(each.overall.sample for each in result.findings),
        }

    def extras(self) -> dict[str, Any]:
        return {"verdict": self._verdict(), **({"leaderboard": self._leaderboard.rows()} if self._all_pairs else {})}

    def document(self, style: Style) -> Document:
        result, size, conditions = self.result, len(self.result.systems), sentence(*self._conditions())
        simple = self._all_pairs and len(result.findings) == 1 and not result.groups and style.markers != "letters"
        if simple and size <= _MOST_PAIRED:
            tables = [_square(result.findings[0], conditions)]
        elif simple or (self._all_pairs and size > _MOST_LETTERED and not (style.markers or result.groups)):
            tables = []
        else:
            tables = [paper_table(result, style.markers, conditions)]
        ending = "" if tables else conditions
        if self._overall:
            tables.append(self._tests())
        if self._pairs and result.groups:
            tables += groups.tables(self._pairs)
        tables += design_tables([comparison for _, comparison, _ in self._overall], self._level)
        title = f"Comparison with {some(result.systems[: result.baselines])}"
        if self._all_pairs:
            title = f"All pairs of {size:,} systems"
            if not self._pairs:
                ending += " CSV and JSON list every pair, and the HTML report names those not separated."
            tables += [self._leaderboard.table(each, ending.strip()) for each in result.findings if each.order]
        return Document(title=title, tables=tables, verdict=self._verdict())

    def _tests(self) -> Table:
        result, method = self.result, self.result.procedure.test.method
        with_df = not self._overall[0][1].sample.is_plain
        header = ["candidate" if result.baselines == 1 else "pair", "measure", "diff", f"{percent(self._level)} CI"]
        header += [name for name, shown in (("t", method.studentized), ("df", with_df)) if shown]
        rows: list[list[Cell | str]] = []
        for pair, each, outcome in self._overall:
            ends = result.interval(pair.findings.overall, pair.a, pair.b, self._level)
            row: list[Cell | str] = [pair.label, pair.findings.measure.label, marked(outcome), interval(*ends)]
            if method.studentized:
                row.append(number(each.statistic))
            if with_df:
                row.append(degrees(each))
            rows.append([*row, pvalue(outcome.raw), pvalue(outcome.adjusted), tally(each)])
        scope = f"{method.interval_name} intervals are not corrected"
        if result.procedure.correction.reach:
            scope = "intervals hold for all pairs at once"
        return Table(
            title="These collections" if result.grouping == "collection" else "Tests",
            header=[*header, "p_raw", "p_adj", "W/T/L"],
            rows=rows,
            caption=f"Markers follow p_adj; the {scope}. W/T/L: topics won, tied and lost{by_model(each.sample)}.",
        )

    @cached_property
    def _cautions(self) -> list[str]:
        return cautions(self.result.doubts(self.result.findings))

    def _verdict(self) -> list[str]:
        return [*self._answers(), *self._cautions]

    def _answers(self) -> list[str]:
        result = self.result
        here = self._leaderboard.verdict() if self._all_pairs else self._against_baselines(unseen=False)
        if result.grouping == "slice" and self._pairs:
            return [*here, *groups.slices_verdict(self._pairs)]
        if result.grouping != "collection":
            return here
        if not here:
            return ["No two systems to be compared both have every collection, so there is no overall answer."]
        here = [
            f"Better on these {len(result.groups):,} collections, on average?",
            *self._in_short(unseen=False),
            *here,
        ]
        if not result.findings[0].claims_unseen:
            return [" ".join(here), too_few_collections(len(result.groups))]
        if self._all_pairs:
            from .leaderboard import pairs_that_differ

            there = [pairs_that_differ(each, each.unseen) for each in result.findings if each.unseen]
        else:
            there = self._against_baselines(unseen=True)
        there = ["Better on new collections like them?", *self._in_short(unseen=True), *there]
        return [" ".join(here), " ".join(there), *groups.why_answers_differ(self._pairs)]

    def _in_short(self, *, unseen: bool) -> list[str]:
        """Whether the candidates are better, if that was asked."""
        if self._all_pairs or self.result.procedure.test.alternative == "less":
            return []
        gains = {pair.gain(unseen=unseen) or 0 for pair in self._pairs}
        if any(len(each.order) < len(self.result.systems) for each in self.result.findings):
            gains.add(0)  # A system without an average shows nothing.
        if 1 not in gains:
            return ["No." if gains == {-1} else "Worse in part." if -1 in gains else "Not shown."]
        if gains == {1}:
            return ["Yes."]
        return ["Mixed." if -1 in gains else "In part."]

    def _against_baselines(self, *, unseen: bool) -> list[str]:
        result, sentences = self.result, []
        plain = all(each.overall.sample.sign > 0 for each in result.findings)
        good, bad = ("higher", "lower") if plain else ("better", "worse")
        found: dict[tuple[int, int], dict[int, list[str]]] = {}
        for pair in self._pairs:
            if (gain := pair.gain(unseen=unseen)) is not None:
                found.setdefault((pair.b, gain), {}).setdefault(pair.a, []).append(pair.findings.measure.label)
        for b, baseline in enumerate(result.systems[: result.baselines]):
            against, than = ("", "") if result.baselines == 1 else (f" against {baseline}", f" than {baseline}")
            undecided = {
                "two-sided": f"Not significant{against}, which does not show equality",
                "greater": f"Not significantly {good}{than} ({bad} was not tested)",
                "less": f"Not significantly {bad}{than} ({good} was not tested)",
            }[result.procedure.test.alternative]
            openings = {
                1: f"Significantly {good} than {baseline}",
                -1: f"Significantly {bad} than {baseline}",
                0: undecided,
            }
            for gain, opening in openings.items():
                if candidates := [
                    f"{result.systems[a]} ({some(each, 4)})" for a, each in found.get((b, gain), {}).items()
                ]:
                    sentences.append(f"{opening}: {some(candidates)}.")
        return sentences

    def plots(self) -> list[Plot]:
        result = self.result
        forests = groups.plots(self._pairs) if result.groups else []
        if self._all_pairs:
            return [*self._leaderboard.plots(), *forests]
        rows = []
        for pair, each, outcome in self._overall:
            label = f"{pair.label}: {heading(each.sample)}"
            rows.append((each, interval_row(each, label, each.interval(self._level), outcome.direction)))
        differences = interval_plots(
            rows,
            f"Differences from {some(result.systems[: result.baselines])}",
            f"Mean differences with {percent(self._level)} intervals, each taken alone. Triangles are "
            f"{when_significant(result.procedure)}; hollow circles are not significant.",
        )
        return [*forests, *differences, *topic_plots([each for each, _ in rows])]

    def appendix(self) -> list[Table]:
        if self._all_pairs:
            return self._leaderboard.appendix()
        return worst_topics([each for _, each, _ in self._overall], 3 if len(self._overall) <= 12 else 1)


class MatrixReport(ComparisonsReport):
    """All pairs on one measure, with a short row for each pair: there may be millions."""

    def rows(self) -> list[dict[str, Any]]:
        result, rows = self.result, []
        if result.groups:
            return super().rows()
        outcomes = result.findings[0].overall
        names, means = result.systems, outcomes.sample.means
        for a, b, gap, raw, adjusted, direction in outcomes.listed(result.findings[0].pairs()):
            row = {
                "system_a": names[a],
                "system_b": names[b],
                "mean_a": means[a],
                "mean_b": means[b],
                "diff": gap,
                "p_raw": raw,
                "p_adj": adjusted,
                "significant": bool(direction),
                "marker": MARKERS[direction],
            }
            if result.procedure.correction.reach:
                row["ci_low"], row["ci_high"] = result.interval(outcomes, a, b, self._level)
            rows.append(row)
        return rows

    def settings(self) -> dict[str, Any]:
        outcomes = self.result.findings[0].overall
        settings = procedure_settings(self.result.procedure, outcomes.family_size)
        sample = outcomes.sample
        return {"measure": sample.measure, **settings, "topics": sample.size, **conditions_setting([sample])}


def _tested(findings: Findings) -> list[tuple[int, int]]:
    families = (findings.overall, *findings.groups.values())
    return list(dict.fromkeys(pair for outcomes in families for pair in findings.pairs(outcomes)))


def _design_columns(comparison: Comparison) -> dict[str, Any]:
    sample, columns = comparison.sample, dict[str, object]()
    if sample.seed_noise:
        for role, at in (("baseline", comparison.b), ("candidate", comparison.a)):
            noise = sample.seed_noise.get(at)
            columns[f"{role}_seeds"], columns[f"{role}_seed_sd"] = (noise.seeds, noise.spread) if noise else (1, None)
    if fit := comparison.assisted:
        columns.update(
            human_topics=int(fit.human_only.df) + 1, slope=fit.slope, equivalent_topics=fit.equivalent_topics
        )
    return columns


def _square(findings: Findings, conditions: str) -> Table:
    sample, rows = findings.overall.sample, []
    for standing in findings.standings:
        a = standing.system
        row: list[Cell | str] = [sample.systems[a], score(sample.means[a]).replace(bold=standing.rank == 1)]
        for b in findings.order:
            each = None if a == b else findings.overall.get(a, b)
            row.append(marked(each) if each else "")
        rows.append(row)
    return Table(
        title="Row minus column",
        header=["system", heading(sample), *(sample.systems[at] for at in findings.order)],
        rows=rows,
        caption=f"{HIGHER} / {LOWER}: the row is significantly higher / lower. {conditions}",
        emphasis="Bold: best.",
        turnable=False,
    )
