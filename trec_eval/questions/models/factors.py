# SPDX-License-Identifier: MIT
"""Asks which factors of a grid of settings matter, and by how much. `model` and `tune` both show the findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..._lazy import Any
from ..._notes import as_sentence
from ..._records import Record
from ...engine.factors import Grid, complete_grid
from ...engine.panel import COLLECTIONS, Panel
from ...engine.sample import Sample
from ...errors import InputError, counted, quoted
from ...numerics.models.factorial import FactorEffect, Factorial, Margins
from ...render.document import (
    Cell,
    Table,
    count,
    decimal,
    difference,
    interval,
    number,
    percent,
    places_for,
    pvalue,
    score,
)
from ...render.plots import Interval, Intervals, Plot
from ..wording import sentence, some

_MOST_NAMED = 4


class Level(Record):
    """Holds one level's mean over the other factors, and its distance from the mean of all settings."""

    name: str
    mean: float
    distance: float
    low: float  # The ends of the interval for `distance`.
    high: float


class FactorFindings(Record):
    """Holds the test of each factor and each pair "a:b", and the levels of each factor in the grid's order."""

    effects: Mapping[str, FactorEffect]
    levels: Mapping[str, Sequence[Level]]
    settings: int
    sample: Sample
    alpha: float

    @property
    def means(self) -> dict[str, dict[str, float]]:
        return {factor: {level.name: level.mean for level in levels} for factor, levels in self.levels.items()}

    @property
    def _places(self) -> int:
        return places_for(level.mean for levels in self.levels.values() for level in levels)

    @property
    def _largest_first(self) -> list[str]:
        return sorted(self.effects, key=lambda name: -self.effects[name].share)

    @property
    def _mattering(self) -> list[str]:
        return [name for name in self._largest_first if self.effects[name].significant]

    def _best_first(self, factor: str) -> list[Level]:
        return sorted(self.levels[factor], key=lambda level: -self.sample.sign * level.mean)

    def _spoken(self, effect: str) -> str:
        return f"the {'factor' if effect in self.levels else 'interaction'} {quoted(effect)}"

    def answer(self) -> str:
        """Says which effect matters most and by how much, and names the others that matter."""
        where = f" on the {self._average()}" if len(self.sample.strata) > 1 else ""
        if not self._mattering:
            return f"No factor, and no pair of factors, is shown to matter{where}."
        first, *others = self._mattering
        size = decimal(self.effects[first].size, places=self._places)
        if first in self.levels:
            best, *_, worst = self._best_first(first)
            how_much = f"its best level, {best.name}, beats its worst, {worst.name}, by {size} on average"
        else:
            how_much = f"the effect of each factor depends on the other, which moves the mean by up to {size}"
        # An effect that is larger but uncertain forbids "most" and "only".
        rank = " most" if first == self._largest_first[0] and len(self.effects) > 1 else ""
        rest = f" Also shown to matter: {some(map(self._spoken, others), _MOST_NAMED)}." if others else ""
        return as_sentence(f"{self._spoken(first)} matters{rank}{where}: {how_much}") + rest

    def next_step(self) -> str:
        """Says what the findings mean for choosing a setting."""
        if not self._mattering:
            return "That does not show that they have no effect. Choose by cost, or add topics."
        if pairs := [name for name in self._mattering if name not in self.levels]:
            factors = dict.fromkeys(factor for pair in pairs for factor in pair.split(":"))
            return (
                f"Choose the levels of {' and '.join(factors)} together, not one at a time; tune picks a whole setting."
            )
        return "To pick a setting, and learn what it would score on new topics, use tune."

    def table(self) -> Table:
        """Makes the table of the effects, the largest first."""
        rows: list[list[Cell | str]] = []
        for name in self._largest_first:
            effect = self.effects[name]
            best = self._best_first(name)[0].name if name in self.levels and effect.significant else ""
            matters = Cell(text="yes", bold=True) if effect.significant else "not shown"
            share = Cell(text=f"{effect.share:.1%}")
            rows.append([name, score(effect.size, self._places), share, pvalue(effect.adjusted_pvalue), matters, best])
        pairs = "; for a pair a:b, the most that two levels together add or take away"
        return Table(
            title="Factors",
            header=["effect", "size", "share", "adjusted p", "matters", "best level"],
            rows=rows,
            caption="Size is the gap between a factor's best and worst level, averaged over the other factors"
            f"{pairs if len(self.levels) > 1 else ''}. Share is the effect's part in the variance of the settings' "
            f"means. An effect matters if its p-value, after Holm's correction, is at most {self.alpha:g}.",
            footnote=f"{self._scope()}{' Lower is better.' if self.sample.sign < 0 else ''}",
        )

    def _scope(self) -> str:
        extent = f"{counted(self.settings, 'setting')} on {counted(self.sample.size, 'topic')}"
        if len(self.sample.strata) == 1:
            return f"The grid has {extent}."
        return f"The grid has {extent}. On one collection alone, or on a new one, the findings may differ."

    def _average(self) -> str:
        is_weighted = len({stratum.weight for stratum in self.sample.strata}) > 1
        return f"{'weighted ' if is_weighted else ''}average of these {len(self.sample.strata)} collections"

    def tests_table(self) -> Table:
        """Makes the table of F tests, for a paper."""
        rows: list[list[Cell | str]] = []
        for name, effect in self.effects.items():
            pvalues = pvalue(effect.pvalue), pvalue(effect.adjusted_pvalue)
            rows.append([name, count(effect.df), number(effect.f), number(effect.epsilon), *pvalues])
        return Table(
            title="Tests of the factors",
            header=["effect", "df", "F", "epsilon", "p", "adjusted p"],
            rows=rows,
            caption="F is an effect's variance over what the choice of topics alone would give it. Epsilon is the "
            "share of the degrees of freedom (df) that p uses, since variances differ (Huynh-Feldt). The adjusted p "
            "has Holm's correction.",
        )

    def level_tables(self) -> list[Table]:
        """Makes the table of every factor's levels."""
        places = self._places
        rows: list[list[Cell | str]] = []
        for factor, levels in self.levels.items():
            for level in levels:
                distance = difference(level.distance, places=places)
                ends = interval(level.low, level.high, places=places)
                heading = factor if level is levels[0] else ""
                rows.append([heading, level.name, score(level.mean, places), distance, ends])
        table = Table(
            title="Levels",
            header=["factor", "level", "mean", "against all", f"{percent(1 - self.alpha)} CI"],
            rows=rows,
            caption="A level's mean is over all the settings that have it. Against all is that mean less the mean of "
            "all settings, with its confidence interval (CI), which is not corrected.",
            grouped_rows=True,
        )
        return [table]

    def plots(self) -> list[Plot]:
        """Plots each factor's means, the largest effect first. One axis for all shows which factor matters."""
        rows = {
            factor: [_drawn(level) for level in self.levels[factor]]
            for factor in self._largest_first
            if factor in self.levels
        }
        ends = [end for each in rows.values() for row in each for end in (row.low, row.high)]
        return [
            Intervals(
                title=f"Mean {self.sample.measure} by {factor}",
                caption=f"Each level of {factor}, averaged over the other factors. A line is the "
                f"{percent(1 - self.alpha)} interval of the level's distance from the mean of all settings.",
                rows=each,
                axis=f"{self.sample.measure}{' (lower is better)' if self.sample.sign < 0 else ''}",
                span=(min(ends), max(ends)),
                are_differences=False,
                name=f"factor-{factor}",
            )
            for factor, each in rows.items()
        ]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"source": name, **{key: value for key, value in effect.as_dict().items() if value is not None}}
            for name, effect in self.effects.items()
        ]

    def method(self) -> str:
        """Words a clause for the methods sentence."""
        strata = f" of the {self._average()}, taken as fixed strata" if len(self.sample.strata) > 1 else ""
        return (
            f"the factors ({', '.join(self.levels)}) of {counted(self.settings, 'setting')}"
            f"{' and their pairs' if len(self.levels) > 1 else ''} were tested on {counted(self.sample.size, 'topic')} "
            f"by repeated-measures ANOVA{strata}, with Huynh and Feldt's correction, and Holm's over "
            f"{counted(len(self.effects), 'effect')}"
        )


def _drawn(level: Level) -> Interval:
    overall = level.mean - level.distance
    return Interval(label=level.name, estimate=level.mean, low=overall + level.low, high=overall + level.high)


def why_not_weighed(panel: Panel) -> str | None:
    """Says in a sentence why the factors of these scores cannot be tested, or gives None if they can."""
    try:
        refuse_unhandled(panel)
    except InputError as refusal:
        return sentence(str(refusal))
    return None


def refuse_unhandled(panel: Panel) -> None:
    """Refuses every design but collections, by name."""
    panel.refuse_design("the test of factors", [COLLECTIONS], "compare one factor's levels with by_factor")


def weigh_factors(panel: Panel, sample: Sample, alpha: float) -> FactorFindings:
    """Tests the panel's factors on its lined-up scores. Systems outside the grid, such as a baseline, are ignored."""
    refuse_unhandled(panel)
    grid = complete_grid(panel)
    names = grid.levels
    sizes = list(map(len, names.values()))
    if max(sizes) < 2:
        raise InputError("the test of factors needs a factor with at least two levels")
    settings = _settings_in_order(grid, sample)
    margins = [Margins([each.columns[at] for at in settings], sizes, each.weight) for each in sample.strata]
    model = Factorial(margins, alpha)

    factors, effects = list(names), {}
    levels: dict[str, list[Level]] = {}
    for positions, effect in model.effects.items():
        name = ":".join(factors[at] for at in positions)
        effects[name] = effect
        if len(positions) == 1:
            levels[name] = []
            for level, estimate in zip(names[name], model.estimates[positions]):
                low, high = estimate.interval(1 - alpha)
                mean = model.mean + estimate.mean
                levels[name].append(Level(name=level, mean=mean, distance=estimate.mean, low=low, high=high))
    return FactorFindings(effects=effects, levels=levels, settings=len(settings), sample=sample, alpha=alpha)


def _settings_in_order(grid: Grid, sample: Sample) -> list[int]:
    """Finds each setting among the sample's systems, and refuses one that lacks a collection."""
    positions = {system: at for at, system in enumerate(sample.systems)}
    for stratum in sample.strata:
        if lacking := [system for system in grid.settings.values() if positions[system] not in stratum.columns]:
            raise InputError(
                f"the setting {quoted(lacking[0])} has no scores on {quoted(stratum.name)}; the test of factors "
                "needs every setting on every collection"
            )
    return [positions[system] for system in grid.settings.values()]
