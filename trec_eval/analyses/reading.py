# SPDX-License-Identifier: MIT
"""Score files, frames and saved results, merged into a panel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from .._checks import several
from ..errors import InputError, listed, quoted
from ..formats.columns import checked_columns, require_used
from ..formats.held import Deferred
from ..formats.score_sources import is_one_source
from ..formats.scores import ScoreSheet, read_scores
from ..formats.source import is_file
from ..formats.values import number
from ..measures.catalog import GROUPS
from ..measures.spelling import parse, spelled
from ..scoring import choice
from ..scoring.naming import Repeats, named_runs, repeats_of, scored
from ..scoring.run_scores import RunScores
from .assembly import Entry, assemble, from_runs, measure_named
from .attributes import designed
from .panel import UNNAMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from ..formats.scores import Series
    from ..measures.spelling import Measure
    from .panel import Panel


def read_panel(sources: Any, measures: Any, columns: Mapping[str, str] | None) -> Panel:
    """A source that holds one system gives it its name. Spellings of a measure may differ between sources."""
    spellings = [] if measures is None else list(map(spelled, several(measures)))
    expanded = [label for each in spellings for label in _expanded(each)]
    columns = checked_columns(columns, ["scores"])
    if isinstance(sources, Iterator) and not is_file(sources):
        sources = list(sources)
    one = _is_scored(sources) or (not _holds_scored(sources) and is_one_source(sources))
    user_named = not one and isinstance(sources, Mapping)
    named = named_runs([sources] if one else sources, "sources")
    read = [
        (name, seed, _read(source, name, expanded, columns, alone=len(named) == 1 and not seed))
        for name, held in named.items()
        for seed, source in repeats_of(held).items()
    ]
    read = read if spellings else _logs_apart(read)
    runs = [(name, seed, each) for name, seed, each in read if isinstance(each, RunScores)]
    twins = _twins({name: each for name, seed, each in read if isinstance(each, ScoreSheet) and not seed})
    sheets: list[tuple[str | None, str, ScoreSheet]] = []
    order: dict[str, None] = {}
    for name, seed, each in read:
        if isinstance(each, RunScores):
            order[name] = None
        else:
            forced = name if user_named or seed or name in twins else None
            order.update(dict.fromkeys(_systems(each, forced)))
            sheets.append((forced, seed, each))
    require_used(columns, {role for _, _, sheet in sheets for role in sheet.used_columns})

    found = _found(runs, [sheet for _, _, sheet in sheets], spellings)
    chosen = choice.among(spellings, found) if spellings else choice.defaults(found)
    entries = [entry for each in sheets for entry in _entries(*each, found, chosen)]
    panel = from_runs(runs, chosen, entries) if runs else assemble(entries, chosen)
    panel = panel.replace(systems=list(order), chosen=bool(spellings)).noting(
        *(note for _, _, sheet in sheets for note in sheet.notes)
    )
    if twins and not user_named:
        shared = listed(dict.fromkeys(twins.values()))
        panel = panel.noting(f"The systems {listed(twins)} are named after their files, which call them {shared}.")
    counts = [each.label for each in found if each.definition.summary == "sum"]
    if counts and not spellings and not any(each.definition.summary == "sum" for each in chosen):
        panel = panel.noting(f"Counts left out: {listed(counts, 8, str)}.")
    return _with_columns(panel, [sheet for _, _, sheet in sheets])


def _is_scored(source: object) -> bool:
    return isinstance(scored(source), (RunScores, Repeats))


def _holds_scored(sources: object) -> bool:
    items = sources.values() if isinstance(sources, Mapping) else sources if isinstance(sources, (list, tuple)) else ()
    return any(map(_is_scored, {type(each): each for each in items}.values()))


def _read(
    source: object, name: str, measures: Sequence[str], columns: Mapping[str, str], alone: bool
) -> RunScores | ScoreSheet:
    run = scored(source)
    if isinstance(run, RunScores):
        return run
    sheet = read_scores(source, system=name, measures=measures, identify=_identify, columns=columns, alone=alone)
    if sheet.saved is None:
        return sheet
    from ..scoring.storage import restore

    return restore(sheet.saved, sheet.name)


def _logs_apart(read: list[tuple[str, str, RunScores | ScoreSheet]]) -> list[tuple[str, str, RunScores | ScoreSheet]]:
    """If all sources have the same columns for the same topics, those cannot be systems, and so are measures."""
    sheets = [each for _, _, each in read if isinstance(each, ScoreSheet) and each.is_wide]
    if len(sheets) < max(len(read), 2):
        return read
    first = sheets[0].scores
    for sheet in sheets:
        if sheet.scores.keys() != first.keys() or any(
            first[key].keys().isdisjoint(each) for key, each in sheet.scores.items()
        ):
            return read
    columns = listed(dict.fromkeys(each.system for each in first))
    note = f"Each source is taken for one system, and its columns for measures: {columns}."
    turned: list[tuple[str, str, RunScores | ScoreSheet]] = []
    for (name, seed, _), sheet in zip(read, sheets):
        scores = {key.replace(measure=key.system, system=name): each for key, each in sheet.scores.items()}
        turned.append((name, seed, sheet.replace(scores=scores, notes=[*sheet.notes, note])))
    return turned


def _twins(sheets: Mapping[str, ScoreSheet]) -> dict[str, str]:
    """Sources that each hold one system, under one name, for the same topics: two logs of one `model`, say."""
    twins = {}
    earlier: dict[Series, list[tuple[str, Mapping[str, object]]]] = {}
    for name, sheet in sheets.items():
        for series, cells in sheet.scores.items() if len({each.system for each in sheet.scores}) == 1 else ():
            for other, other_cells in earlier.setdefault(series, []):
                if not cells.keys().isdisjoint(other_cells):
                    twins[other] = twins[name] = series.system
                    break
            earlier[series].append((name, cells))
    return twins


def _expanded(spelling: str) -> list[str]:
    """The spelling, and the measures that it stands for if it is a group or lists cutoffs."""
    try:
        members = choice.comparable(parse(spelling)) if spelling.lower() in GROUPS or "," in spelling else []
    except InputError:
        members = []
    return [measure.label for measure in members] or [spelling]


def _identify(name: str) -> Hashable | None:
    measure = measure_named(name)
    return measure.identity if measure.name else None


def _systems(sheet: ScoreSheet, forced: str | None) -> list[str]:
    systems = list(dict.fromkeys(series.system for series in sheet.scores))
    if forced and len(systems) > 1:
        raise InputError(
            f"this holds several systems ({listed(systems, 4)}), so it cannot be {quoted(forced)}", sheet.name
        )
    return [forced] if forced else systems


def _found(
    runs: Sequence[tuple[str, str, RunScores]], sheets: Sequence[ScoreSheet], spellings: Sequence[str]
) -> list[Measure]:
    found = [measure for _, _, run in runs for measure in run.measures]
    names = dict.fromkeys(name for sheet in sheets for name in _measure_names(sheet).values() if name)
    # Nobody chose the counts in `trec_eval -q` output for a comparison, so they go as a group's do.
    found += [measure_named(name).replace(from_group=True) for name in names]
    # A wide table does not say what it measures, so it takes the name that it is given.
    found = found or [measure_named(spellings[0] if spellings else UNNAMED)]
    first: dict[Hashable, Measure] = {}
    for measure in found:
        first.setdefault(measure.identity, measure)
    return list(first.values())


def _measure_names(sheet: ScoreSheet) -> dict[str, str]:
    """Beside named measures, an unnamed score is a measure of its own."""
    names = {series.measure: series.measure for series in sheet.scores}
    return {name: name or UNNAMED for name in names} if len(names) > 1 else names


def _entries(
    forced: str | None, seed: str, sheet: ScoreSheet, found: Sequence[Measure], chosen: Sequence[Measure]
) -> Iterator[Entry]:
    wanted, names = {measure.identity: measure for measure in chosen}, _measure_names(sheet)
    if "" in names.values() and len(chosen) > 1:
        raise InputError(
            f"the table does not say what it measures; choose one of {listed(each.label for each in found)} with -m",
            sheet.name,
        )
    for series, cells in sheet.scores.items():
        name = names[series.measure]
        measure = wanted.get(measure_named(name).identity) if name else chosen[0]
        if series.assessor and (seed or series.seed):
            raise InputError("scores with both assessors and repeats are not handled", sheet.name)
        if measure is not None:
            scores: Any = cells
            yield Entry(
                measure=measure,
                system=forced or series.system,
                scores={topic: each for topic, each in cells.items() if each is not None}
                if None in cells.values()
                else scores,
                topics=cells,
                collection=series.collection,
                seed="/".join(filter(None, [seed, series.seed, series.assessor])),
                source=sheet.name,
            )


def _with_columns(panel: Panel, sheets: Sequence[ScoreSheet]) -> Panel:
    """Attach the topics' attributes, and the design that some of them give."""
    assessed = {bool(series.assessor) for sheet in sheets for series in sheet.scores}
    if len(assessed) > 1:
        raise InputError("the score files do not all have an assessor column")
    roles = {role: column for sheet in sheets for role, column in sheet.design.items()}
    held: dict[str, list[tuple[str, Mapping[tuple[str, str], object]]]] = {}
    for sheet in sheets:
        for column, values in sheet.attributes.items():
            held.setdefault(column, []).append((sheet.name, values))
    table = {column: Deferred(_merged, column, sources) for column, sources in held.items()}
    panel = panel.replace(assessed=True in assessed)
    return designed(panel, table, by=roles.get("slice"), cluster=roles.get("cluster"), weight=roles.get("weight"))


def _merged(
    column: str, sources: Sequence[tuple[str, Mapping[tuple[str, str], object]]]
) -> dict[tuple[str, str], object]:
    merged: dict[tuple[str, str], object] = {}
    for name, values in sources:
        for key, value in values.items():
            earlier = merged.setdefault(key, value)
            if str(earlier) != str(value) and number(earlier) != number(value):
                raise InputError(f"topic {quoted(key[1])} has another {quoted(column)} in an earlier file", name)
    return merged
