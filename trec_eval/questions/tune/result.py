# SPDX-License-Identifier: MIT
"""The result of a search among settings, and its words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..._checks import probability
from ..._lazy import Any
from ..._records import ReadOnlyDict
from ...engine.comparison import Comparison, examine
from ...engine.factors import factors_of
from ...engine.pairing import line_up
from ...engine.panel import Panel
from ...engine.sample import Sample
from ...errors import InputError, counted
from ...numerics.distributions import t_critical
from ...render.document import (
    MARKERS,
    Cell,
    Document,
    Style,
    Table,
    decimal,
    difference,
    p_clause,
    places_for,
    pvalue,
    score,
    sentences,
)
from ...render.plots import Interval, Intervals, Plot
from ..compare.two_systems import ComparisonResult, comparison_result
from ..models.factors import FactorFindings, weigh_factors, why_not_weighed
from ..result import Result
from ..wording import cautions, conditions_setting, design_phrases, heading, some, too_few_collections, topics_phrase
from .rule import Search, choose_folds, refuse_designs, search

_MOST_ROWS = 8  # With the verdict and the notes, so many fit one screen.
_MOST_PLOTTED = 40


class Tuning(Result):
    """Which setting is best, and what will it score on topics that did not choose it? It comes from `Scores.tune`.

    `best` is the setting with the best mean, `score`; of tied settings, the first by name. `held_out` is the mean when
    each fold is scored by the setting that is best on the other folds. `optimism` is how much better `score` looks
    than that, whichever way the measure points. `contenders` are the settings that are not shown to be worse than the
    best, which leads them. `picks` maps each fold to its setting, if the folds were given or are collections.
    `against_baseline` compares the best with any baseline, and its `adjusted_pvalue` allows for the search.
    """

    measure: str
    best: str
    score: float
    held_out: float
    optimism: float
    contenders: tuple[str, ...]
    picks: Mapping[Any, str]
    against_baseline: ComparisonResult | None
    alpha: float
    _search: Search
    _knows_direction: bool
    _levels: Mapping[str, Mapping[str, str]]  # By setting, then by factor.
    _factors: FactorFindings | None
    _remarks: Sequence[str]

    @cached_property
    def _places(self) -> int:
        return places_for(self._search.sample.means.values())

    def _number(self, value: float) -> str:
        return decimal(value, "", self._places)

    # The verdict.

    def _verdict(self) -> list[str]:
        verdict = [self._answer()]
        if self.against_baseline:
            verdict.append(self._on_baseline(self.against_baseline))
        winning = self._search.against_baseline.get(self._search.best)
        if winning and winning.significant():
            verdict += cautions(examine([winning]))
        verdict.append(self._next_step())
        return [*verdict, self._factors.answer()] if self._factors else verdict

    def _answer(self) -> str:
        found = self._search
        unseen = "collections" if found.folds.are_collections else "topics"
        winner = (
            f"{self.best} is the best of {len(found.ranked):,} settings on {heading(found.sample)}, "
            f"with {self._number(self.score)}."
        )
        if not self._knows_direction:  # On a cost, this winner would be the dearest setting.
            winner = f"If higher is better (--better), {winner}"
        if not self.optimism:
            return f"{winner} On held-out {unseen} the choice scores the same."
        return (
            f"{winner} On held-out {unseen} the choice scores {self._number(self.held_out)}: "
            f"choosing the best flattered it by {self._number(self.optimism)}."
        )

    def _on_baseline(self, comparison: ComparisonResult) -> str:
        sign = self._search.sample.sign
        if not comparison.significant():
            claim = "is not shown to beat"
        else:
            claim = "beats" if comparison.mean_diff * sign > 0 else "is worse than"
        change = decimal(comparison.mean_diff, "+", self._places)
        held_out = decimal(self.held_out - comparison.mean_b, "+", self._places)
        return (
            f"Allowing for the search, it {claim} {comparison.name_b}: {change} "
            f"({p_clause(comparison.adjusted_pvalue)}), or {held_out} held out."
        )

    def _next_step(self) -> str:
        baseline, rivals = self.against_baseline, self.contenders[1:]
        if baseline and baseline.mean_diff * self._search.sample.sign <= 0:
            return f"Keep {baseline.name_b}: no setting has a better mean."
        if baseline and not baseline.significant():
            return f"Claim no gain over {baseline.name_b} unless {self.best} shows one on new topics."
        if not rivals:
            return "Use it, and report the held-out score. Every other setting is shown to be worse."
        named = f"{rivals[0]} is" if len(rivals) == 1 else f"{len(rivals):,} other settings are"
        return f"Report the held-out score. {named} not shown to be worse, so cost may decide."

    # The tables.

    def _document(self, style: Style) -> Document:
        ranked = self._search.ranked
        tables = [self._ranking(ranked[:_MOST_ROWS], "The best settings")]
        if self._factors:
            tables += [self._factors.table(), *self._factors.level_tables()]
        if self.picks:
            tables.append(self._fold_table())
        if len(ranked) > _MOST_ROWS:
            tables.append(self._ranking(ranked, "All settings").replace(folded=True))
        title = f"The best of {len(ranked):,} settings on {self.measure}: {self.best}"
        return Document(title=title, tables=tables, verdict=self._verdict())

    def _setting_heading(self) -> str:
        """Heads the settings' names with their factors, where the names are made of the levels."""
        if self._levels and all(name == "/".join(levels.values()) for name, levels in self._levels.items()):
            return "/".join(next(iter(self._levels.values())))
        return "setting"

    def _ranking(self, shown: Sequence[int], title: str) -> Table:
        found, places, baseline = self._search, self._places, self.against_baseline
        sample, picked = found.sample, found.shares_picked()
        header = [self._setting_heading(), heading(sample), "vs best", "contender", "picked"]
        caption = (
            "A contender is not shown to be worse than the best. Picked is the share of folds for which a setting "
            "was the best on the other folds; held out is what those picks scored."
        )
        rows: list[list[Cell | str]] = []
        for at in shown:
            rows.append(
                [
                    sample.systems[at],
                    score(sample.means[at], places),
                    "" if at == found.best else difference(self._from_best(at), places=places),
                    "yes" if found.is_contender(at) else "no",
                    Cell(text=f"{picked[at]:.0%}"),
                ]
            )
        if baseline:
            header += [f"vs {baseline.name_b}", "adjusted p"]
            caption += " The p-values are adjusted for the whole search, and ▲ or ▼ marks a significant difference."
            for row, at in zip(rows, shown):
                each = found.against_baseline[at]
                row += [difference(each.estimate.mean, MARKERS[_direction(each)], places), pvalue(each.adjusted)]
        blanks = [""] * (len(header) - 2)
        rows.append(["(held out)", score(self.held_out, places), *blanks])
        if baseline:
            label = baseline.name_b if "baseline" in baseline.name_b else f"{baseline.name_b} (baseline)"
            rows.append([label, score(baseline.mean_b, places), *blanks])
        footnote = f"Means are over {_extent(sample)}."
        if len(shown) < len(found.ranked):
            footnote += f" Of all {len(found.ranked):,} settings, {len(self.contenders):,} are in contention."
        return Table(title=title, header=header, rows=rows, caption=caption, footnote=footnote)

    def _from_best(self, setting: int) -> float:
        return 0.0 if setting == self._search.best else self._search.against_best[setting].estimate.mean

    def _fold_table(self) -> Table:
        fold = "collection" if self._search.folds.are_collections else "fold"
        rows: list[list[Cell | str]] = [
            [str(each["fold"]), each["pick"], score(each["held_out"], self._places)] for each in self._fold_rows()
        ]
        caption = f"For each {fold}, the setting that is best on the others, and its mean on this {fold}."
        return Table(title=f"Picks by {fold}", header=[fold, "pick", "held out"], rows=rows, caption=caption)

    def _plots(self) -> list[Plot]:
        return [*(self._factors.plots() if self._factors else ()), self._contender_plot()]

    def _contender_plot(self) -> Plot:
        found = self._search
        others = found.ranked[1:]
        rows = []
        for comparison in map(found.against_best.__getitem__, others[:_MOST_PLOTTED]):
            estimate, direction = comparison.estimate, _direction(comparison)
            critical = abs(t_critical(self.alpha / len(others), estimate.df, "greater"))
            low, high = estimate.interval(1 - self.alpha, critical=critical)
            row = Interval(label=comparison.names[0], estimate=estimate.mean, low=low, high=high)
            rows.append(row.replace(direction=direction, tone=-1) if direction else row)
        caption = sentences(
            f"Each setting minus the best, {self.best}. The intervals allow for the search: a setting is a contender "
            "if its interval reaches zero, and a triangle marks the others.",
            f"The best {len(rows)} of the {len(others):,} other settings are drawn." if len(rows) < len(others) else "",
        )
        axis = f"Difference in {heading(found.sample)}"
        return Intervals(title="Contenders", name="contenders", caption=caption, rows=rows, axis=axis)

    # For programs and papers.

    def _rows(self) -> list[dict[str, Any]]:
        found = self._search
        picked, rows = found.shares_picked(), []
        for rank, at in enumerate(found.ranked, 1):
            name = found.sample.systems[at]
            row = {
                "system": name,
                **{f"factor_{factor}": level for factor, level in self._levels.get(name, {}).items()},
                "rank": rank,
                "mean": found.sample.means[at],
                "diff_from_best": self._from_best(at),
                "contender": found.is_contender(at),
                "picked": picked[at],
            }
            if each := found.against_baseline.get(at):
                row.update(mean_diff=each.estimate.mean, pvalue=each.pvalue, adjusted_pvalue=each.adjusted)
            rows.append(row)
        return rows

    def _fold_rows(self) -> list[dict[str, Any]]:
        return [
            {"fold": str(fold), "pick": name, "held_out": pick.score}
            for (fold, name), pick in zip(self.picks.items(), self._search.picks[0])
        ]

    def _settings(self) -> dict[str, Any]:
        found = self._search
        return {
            **{name: getattr(self, name) for name in ("measure", "best", "score", "held_out", "optimism", "alpha")},
            "better": "higher" if found.sample.sign > 0 else "lower",
            "baseline": self.against_baseline.name_b if self.against_baseline else None,
            "folds": found.folds.count,
            "seed": found.folds.seed,
            **conditions_setting([found.sample]),
        }

    def _extras(self) -> dict[str, Any]:
        factors = self._factors.rows() if self._factors else []
        return {"contenders": self.contenders, "picks": self._fold_rows(), "factors": factors}

    def _notes(self) -> Sequence[str]:
        return self._remarks

    def _method(self) -> str:
        found = self._search
        sample, count = found.sample, len(found.ranked)
        clauses = [
            f"The best of {count:,} settings was chosen by mean {self.measure} over {_extent(sample)}",
            f"its held-out score was estimated by {self._validation()}",
            f"contenders are the settings that one-sided paired t-tests at {self.alpha:g}/{count - 1:,} did not show "
            "to be worse",
        ]
        if self.against_baseline:
            clauses.append(
                f"the best was compared with {self.against_baseline.name_b} by a two-sided paired t-test on all "
                f"topics, with Holm's correction over the {count:,} settings (alpha = {self.alpha:g})"
            )
        return "; ".join([*clauses, self._factors.method()] if self._factors else clauses)

    def _validation(self) -> str:
        folds = self._search.folds
        if folds.are_collections:
            return "leaving out each collection in turn"
        if folds.names:
            return f"cross-validation over {folds.count:,} given folds"
        over = "whole clusters" if self._search.sample.strata[0].clusters else "topics"
        shuffles = f", averaged over {counted(len(folds.splits), 'shuffle')} (seed {folds.seed})"
        return f"{folds.count:,}-fold cross-validation over {over}{'' if folds.seed is None else shuffles}"


def _extent(sample: Sample) -> str:
    """Words the topics, with their design and how the scores came about."""
    phrases = design_phrases([sample])
    return topics_phrase([sample]) + (f" ({'; '.join(phrases)})" if phrases else "")


def _direction(comparison: Comparison) -> int:
    """Returns 1 if a is significantly higher than b, -1 if it is significantly lower, and otherwise 0."""
    if not comparison.significant():
        return 0
    return 1 if comparison.estimate.mean > 0 else -1


def tune(panel: Panel, baseline: object, folds: object, seed: int, alpha: float, missing: str) -> Tuning:
    """Searches the systems of a panel that has one measure. All but the baseline are settings."""
    refuse_designs(panel)
    alpha = probability("alpha", alpha)
    baseline_name = None if baseline is None else panel.system(baseline)
    [measure] = panel.measures
    sample = line_up(panel, measure, missing, takes_means=True)
    found = search(sample, baseline_name, choose_folds(panel, sample, folds, seed), alpha)
    names, best, held_out = sample.systems, found.best, found.held_out
    factors, factor_notes = _weighed(panel, sample, baseline_name, alpha)
    winning = found.against_baseline.get(best)
    notes = [*panel.notes, *sample.notes]
    picks: dict[Any, str] = {fold: names[pick.setting] for fold, pick in zip(found.folds.names, found.picks[0])}
    return Tuning(
        measure=measure.label,
        best=names[best],
        score=sample.means[best],
        held_out=held_out,
        optimism=max((sample.means[best] - held_out) * sample.sign, 0.0),  # Only rounding could make it negative.
        contenders=tuple(names[at] for at in found.ranked if found.is_contender(at)),
        picks=ReadOnlyDict(picks),
        against_baseline=comparison_result(winning.replace(notes=notes)) if winning else None,
        alpha=alpha,
        _search=found,
        _knows_direction=bool(panel.direction(panel.measures[0])),
        _levels=factors_of(panel),
        _factors=factors,
        _remarks=[*notes, *found.notes, *_search_notes(found, factors_of(panel)), *factor_notes],
    )


def _weighed(
    panel: Panel, sample: Sample, baseline: str | None, alpha: float
) -> tuple[FactorFindings | None, list[str]]:
    """Weighs the factors, or says why not. The search itself needs no complete grid."""
    if not factors_of(panel):
        return None, []
    if reason := why_not_weighed(panel):
        return None, [reason]
    # A baseline with levels may be a point of the grid, as the default setting is, or lie outside it.
    without_baseline = panel.narrowed([system for system in panel.systems if system != baseline])
    problems = []
    for grid in (panel, without_baseline):
        try:
            return weigh_factors(grid, sample, alpha), []
        except InputError as error:
            problems.append(error.message)
    return None, [f"The factors are not tested, because {problems[0]}."]


def _search_notes(found: Search, levels: Mapping[str, object]) -> list[str]:
    sample, notes = found.sample, []
    if tied := [sample.systems[at] for at, each in found.against_best.items() if not each.estimate.mean]:
        notes.append(f"Tied with the best, which is the first by name: {some(tied, 4)}.")
    if levels and (outside := [sample.systems[at] for at in found.ranked if sample.systems[at] not in levels]):
        notes.append(f"Counted as settings, though they have no factors: {some(outside, 4)}. See --baseline.")
    if found.folds.names and not found.folds.are_collections:
        sizes = [f"{len(fold):,} in {name}" for name, fold in zip(found.folds.names, found.folds.splits[0])]
        notes.append(f"The topics are in {len(sizes):,} given folds: {some(sizes, 12)}.")
    if not sample.backs_claims:
        notes.append(too_few_collections(sample.size))
    elif len(sample.strata) > 1:
        notes.append("The tests speak of new topics in these collections, and not of new collections.")
    return notes
