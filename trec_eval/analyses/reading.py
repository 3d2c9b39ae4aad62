# SPDX-License-Identifier: MIT
"""Score files, frames and saved results, merged into a panel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from .._checks import several
from ..errors import InputError, listed, quoted
from ..formats.columns import checked_columns, option, require_used
from ..formats.scores.reader import ScoreSheet, read_scores
from ..formats.scores.score_sources import is_one_source
from ..formats.tables.held import Deferred, differ
from ..formats.tables.source import is_file
from ..measures.catalog import GROUPS
from ..measures.spelling import parse, spelled
from ..scoring import choice
from ..scoring.naming import named_runs, repeats_of, scored
from ..scoring.run_scores import RunScores
from ..scoring.storage import restore
from .assembly import Entry, assemble, from_runs, measure_named
from .attributes import designed
from .panel import UNNAMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from ..formats.options import ReadingOptions
    from ..measures.spelling import Measure
    from .panel import Panel


def read_panel(sources: Any, measures: Any, options: ReadingOptions | None) -> Panel:
    """A source that holds one system gives it its name. Spellings of a measure may differ between sources."""
    spellings = [] if measures is None else list(map(spelled, several(measures)))
    expanded = [label for each in spellings for label in _expanded(each)]
    given = options.columns if options else {}
    columns = checked_columns({role: "".join(names) for role, names in given.items()}, ["scores"])
    if isinstance(sources, Iterator) and not is_file(sources):
        sources = list(sources)
    one = is_one_source(sources)
    user_named = not one and isinstance(sources, Mapping)
    read = [
        (name, seed, _read(source, name, expanded, columns))
        for name, held in named_runs([sources] if one else sources, "sources").items()
        for seed, source in repeats_of(held).items()
    ]
    clashing = _clashing([each for _, _, each in read if isinstance(each, ScoreSheet)])
    runs, sheets, order, lone = [], [], [], []
    for name, seed, each in read:
        if isinstance(each, RunScores):
            runs.append((name, seed, each))
            order.append(name)
        else:
            sheet = _of_one_system(each, name, clashing, user_named or bool(seed), bool(spellings))
            if sheet.is_wide and len(each.systems) == 1 and each.systems != [name]:
                lone.append(each)
            sheets.append((seed, sheet))
            order += sheet.systems
    only_sheets = [sheet for _, sheet in sheets]
    require_used(columns, {role for sheet in only_sheets for role in sheet.used_columns})

    found = _found(runs, only_sheets, spellings)
    if lone and (runs or any(series.measure for sheet in only_sheets for series in sheet.scores)):
        column = lone[0].systems[0]
        raise InputError(
            f"its column is {quoted(column)}, but another source has {listed(each.label for each in found)}; if they "
            f"are one measure, pass {option('value', column)}",
            lone[0].name,
        )
    unasked = map(measure_named, dict.fromkeys(name for sheet in only_sheets for name in sheet.unasked))
    chosen = choice.among(spellings, [*found, *unasked]) if spellings else choice.defaults(found)
    entries = [entry for each in sheets for entry in _entries(*each, found, chosen)]
    panel = from_runs(runs, chosen, entries) if runs else assemble(entries, chosen)
    panel = panel.replace(systems=list(dict.fromkeys(order)), chosen=bool(spellings))
    panel = panel.noting(*dict.fromkeys(note for sheet in only_sheets for note in sheet.notes))
    counts = [each.label for each in found if each.definition.summary == "sum"]
    if counts and not spellings and not any(each.definition.summary == "sum" for each in chosen):
        panel = panel.noting(f"Counts left out: {listed(counts, 8, str)}.")
    return _with_columns(panel, only_sheets)


def _read(source: object, name: str, measures: Sequence[str], columns: Mapping[str, str]) -> RunScores | ScoreSheet:
    run = scored(source)
    if isinstance(run, RunScores):
        return run
    sheet = read_scores(source, system=name, measures=measures, identify=_identify, columns=columns)
    return sheet if sheet.saved is None else restore(sheet.saved, sheet.name)


def _clashing(sheets: Sequence[ScoreSheet]) -> set[frozenset[str]]:
    """The sets of system names that several sources have, for the same topics."""
    clashing = set()
    topics: dict[frozenset[str], dict[Hashable, set[str]]] = {}
    counts = Counter(frozenset(sheet.systems) for sheet in sheets)
    for sheet in sheets:
        systems = frozenset(sheet.systems)
        seen = topics.setdefault(systems, {})  # Once a sheet, since comparing these keys takes as long as making them.
        for series, cells in sheet.scores.items() if counts[systems] > 1 else ():
            earlier = seen.setdefault(series, set())
            if not earlier.isdisjoint(cells):
                clashing.add(systems)
                break
            earlier.update(cells)
    return clashing


def _of_one_system(
    sheet: ScoreSheet, name: str, clashing: set[frozenset[str]], is_named: bool, is_labelled: bool
) -> ScoreSheet:
    """Names that clash are not those of the systems: they are measures, or the `model` that two logs share."""
    systems, clashes = sheet.systems, frozenset(sheet.systems) in clashing
    # Unless -m says what a lone score measures, its name does, where that cannot be the system's.
    is_lone = len(systems) == 1 and systems != [name] and not (is_labelled or any(key.measure for key in sheet.scores))
    names_measure = (is_named and sheet.is_wide) or (clashes and sheet.has_name_column)
    if (clashes and sheet.is_wide and sheet.has_topics) or (is_lone and names_measure):
        scores = {key.replace(measure=key.system, system=name): each for key, each in sheet.scores.items()}
        note = f"Each source is taken for one system, and its columns for measures: {listed(systems)}."
        return sheet.replace(scores=scores, notes=[*sheet.notes, note], is_wide=False)
    if is_named and len(systems) > 1:
        problem = f"this holds several systems ({listed(systems, 4)}), so it cannot be {quoted(name)}"
        raise InputError(problem, sheet.name)
    if not is_named and (not clashes or len(systems) > 1):
        return sheet
    notes = [] if is_named else [f"Several sources hold {listed(systems)}, so each gives its system its own name."]
    scores = {key.replace(system=name): each for key, each in sheet.scores.items()}
    return sheet.replace(scores=scores, notes=sheet.notes + notes)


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


def _entries(seed: str, sheet: ScoreSheet, found: Sequence[Measure], chosen: Sequence[Measure]) -> Iterator[Entry]:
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
                system=series.system,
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
    held: dict[str, list[tuple[str, Mapping[Any, object]]]] = {}
    for sheet in sheets:
        for column, values in sheet.attributes.items():
            held.setdefault(column, []).append((sheet.name, values))
    table = {column: Deferred(_merged, column, sources) for column, sources in held.items()}
    panel = panel.replace(assessed=True in assessed)
    return designed(panel, table, by=roles.get("slice"), cluster=roles.get("cluster"), weight=roles.get("weight"))


def _merged(column: str, sources: Sequence[tuple[str, Mapping[Any, object]]]) -> dict[Any, object]:
    merged: dict[Any, object] = {}
    for name, values in sources:
        for key, value in values.items():
            if differ(merged.setdefault(key, value), value):
                raise InputError(f"topic {quoted(key[1])} has another {quoted(column)} in an earlier file", name)
    return merged
