# SPDX-License-Identifier: MIT
"""Factors: the settings of a sweep as a grid, and a factor's levels as systems.

A setting is a system that has a level of each factor. Any other system, such as a baseline, stands outside the grid.
"""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from itertools import product
from math import fsum, isfinite, isnan, prod

from .._lazy import Any
from .._notes import note
from .._records import Record
from ..errors import InputError, UnknownName, listed, quoted
from ..formats.scores.score_column import ScoreColumn, Topics
from ..formats.tables.values import identifier, number
from .panel import Panel, Part

Repeated = Mapping[str, ScoreColumn]  # A system's scores by seed.


class Grid(Record):
    """Settings that hold every combination of the factors' levels, once each."""

    levels: Mapping[str, Sequence[str]]  # By factor. Numbers are in their order, and words as they first appear.
    settings: Mapping[tuple[str, ...], str]  # The system for each combination, in the order of `itertools.product`.

    def settings_by_level(self, factor: str) -> dict[str, list[str]]:
        """Lists the systems that have each level of a factor."""
        position = list(self.levels).index(factor)
        systems: dict[str, list[str]] = {level: [] for level in self.levels[factor]}
        for combination, system in self.settings.items():
            systems[combination[position]].append(system)
        return systems


def factors_of(panel: Panel) -> dict[str, Mapping[str, str]]:
    """Gives the levels of each of the panel's settings."""
    return {system: panel.factors[system] for system in panel.systems if system in panel.factors}


def with_factors(panel: Panel, given: Any) -> Panel:
    """Gives systems their levels, from {system: {factor: level}}. These replace any that the panel had."""
    if not hasattr(given, "items") or not all(hasattr(levels, "items") for _, levels in given.items()):
        raise InputError(f"factors must be {{system: {{factor: level}}}}; got {quoted(given)}")
    factors = {
        panel.system(system): {identifier(name, "factor"): _level(system, name, each) for name, each in levels.items()}
        for system, levels in given.items()
        if len(levels)
    }
    _by_combination(factors)
    return panel.replace(factors=factors)


def factors_from_columns(cells: Mapping[str, Mapping[str, str]]) -> dict[str, Mapping[str, str]]:
    """Makes factors of the columns that together name the systems. A system with an empty cell is no setting."""
    return {system: levels for system, levels in cells.items() if len(levels) > 1 and all(levels.values())}


def _level(system: object, factor: object, value: object) -> str:
    if not str(value).strip():
        raise InputError(f"{quoted(system)} has an empty level of the factor {quoted(factor)}")
    return str(value)


def _by_combination(factors: Mapping[str, Mapping[str, str]]) -> dict[tuple[str, ...], str]:
    """Files each setting under its levels. All must have the same factors, and no two the same levels."""
    names = list(dict.fromkeys(name for levels in factors.values() for name in levels))
    if misleading := [name for name in names if ":" in name]:
        raise InputError(f"the factor {quoted(misleading[0])} needs a name without a colon, which marks a pair")
    settings: dict[tuple[str, ...], str] = {}
    for system, levels in factors.items():
        if lacking := [name for name in names if name not in levels]:
            raise InputError(f"{quoted(system)} has no level of {listed(lacking)}; give it every factor, or none")
        combination = tuple(levels[name] for name in names)
        if combination in settings:
            raise InputError(
                f"{quoted(settings[combination])} and {quoted(system)} are both the setting "
                f"{_spelled(names, combination)}; add the factor in which they differ"
            )
        settings[combination] = system
    return settings


def _spelled(names: Sequence[str], combination: Sequence[str]) -> str:
    return ", ".join(f"{name}={level}" for name, level in zip(names, combination))


def _in_order(levels: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(levels))
    return sorted(distinct, key=number) if all(isfinite(number(level)) for level in distinct) else distinct


def complete_grid(panel: Panel) -> Grid:
    """Arranges the panel's settings as a grid. If one is missing, the error names it."""
    factors = factors_of(panel)
    if not factors:
        raise InputError(
            "these scores have no factors; they come from several system columns (--column system=A,B), from "
            "placeholders in paths ('runs/{retriever}_{k}.run'), or from with_factors"
        )
    found = _by_combination(factors)
    names = list(next(iter(factors.values())))
    levels = {name: _in_order([each[name] for each in factors.values()]) for name in names}
    size = prod(map(len, levels.values()))
    if len(found) < size:
        missing = next(each for each in product(*levels.values()) if each not in found)
        others = f" and {size - len(found) - 1:,} more" if size - len(found) > 1 else ""
        raise InputError(f"the grid is incomplete: of {size:,} settings, it lacks {_spelled(names, missing)}{others}")
    return Grid(levels=levels, settings={each: found[each] for each in product(*levels.values())})


def by_factor(panel: Panel, factor: object) -> Panel:
    """Makes a system of each level of a factor, averaged over the other factors. Systems outside the grid stay."""
    grid = complete_grid(panel)
    if not isinstance(factor, str) or factor not in grid.levels:
        raise UnknownName(f"no factor {quoted(factor)}; available: {listed(grid.levels)}")
    outside = {system: [system] for system in panel.systems if system not in panel.factors}
    by_level = grid.settings_by_level(factor)
    if outside.keys() & by_level.keys():
        by_level = {f"{factor}={level}": systems for level, systems in by_level.items()}
    # A baseline that was given first stays first.
    members = {**outside, **by_level} if panel.systems[0] in outside else {**by_level, **outside}
    parts = [_averaged_part(panel, part, members) for part in panel.parts]
    others = [name for name, levels in grid.levels.items() if name != factor and len(levels) > 1]
    averaged = panel.replace(systems=list(members), parts=parts, factors={})
    return averaged.noting(note("by_factor", factor=factor, others=others)) if others else averaged


def _averaged_part(panel: Panel, part: Part, members: Mapping[str, Sequence[str]]) -> Part:
    """Averages each group of systems within a collection. A group has the worst run facts of any of its members."""
    scores = {}
    for measure in panel.measures:
        if table := part.scores.get(measure.identity):
            topics, subject = Topics(part.topics[measure.identity]), f"{measure.label}{panel.where(part)}"
            scores[measure.identity] = {
                name: _averaged({system: table.get(system, {}) for system in systems}, topics, subject)
                for name, systems in members.items()
                if any(system in table for system in systems)
            }

    def gathered(facts: Mapping[str, Any]) -> dict[str, list[Any]]:
        found = {name: [facts[each] for each in systems if each in facts] for name, systems in members.items()}
        return {name: values for name, values in found.items() if values}

    return part.replace(
        scores=scores,
        unanswered={name: frozenset().union(*each) for name, each in gathered(part.unanswered).items()},
        depths={name: min(each) for name, each in gathered(part.depths).items()},
        misordered={name: max(each) for name, each in gathered(part.misordered).items()},
        human=part.human and _averaged_part(panel, part.human, members),
    )


def _averaged(systems: Mapping[str, Repeated], topics: Topics, subject: str) -> Repeated:
    """Averages systems seed by seed, so that the variance between seeds stays to be seen."""
    if lacking := [system for system, repeated in systems.items() if not repeated]:
        raise InputError(f"{quoted(lacking[0])} has no scores for {subject}, so its level has no average")
    (first, seeds), *others = systems.items()
    for system, repeated in others:
        if repeated.keys() != seeds.keys():
            raise InputError(
                f"the settings of a level need the same seeds; {quoted(first)} and {quoted(system)} differ"
            )
    return {
        seed: _mean_column({system: repeated[seed] for system, repeated in systems.items()}, topics, subject)
        for seed in seeds
    }


def _mean_column(columns: Mapping[str, ScoreColumn], topics: Topics, subject: str) -> ScoreColumn:
    """Averages columns topic by topic. A cell may be empty only in all of them, or the levels would not be alike."""
    lined_up = [column.lined_up(topics) for column in columns.values()]
    averaged = ScoreColumn(topics, array("d", [fsum(cells) / len(cells) for cells in zip(*lined_up)]))
    if any(len(column) > len(averaged) for column in columns.values()):
        for topic, cells in zip(topics, zip(*lined_up)):
            lacking = [system for system, cell in zip(columns, cells) if isnan(cell)]
            if 0 < len(lacking) < len(columns):
                raise InputError(
                    f"{quoted(lacking[0])} has no {subject} for topic {quoted(topic)}, so its level has no average"
                )
    return averaged
