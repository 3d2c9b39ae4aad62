# SPDX-License-Identifier: MIT
"""Score files, frames and saved results, merged into a panel."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence

from .._checks import several
from .._lazy import Any
from .._notes import note
from ..errors import InputError, listed, quoted
from ..formats.options import ReadingOptions
from ..formats.roles import check_roles, idle_column, option
from ..formats.scores.attributes import beside_scores
from ..formats.scores.layout import Layout, find_layout
from ..formats.scores.log import DESCRIBING, Log, MeasureNames, Series
from ..formats.scores.opening import SavedResult, cut_scores, describe, open_source, open_task_results
from ..formats.scores.score_column import ScoreColumn
from ..formats.scores.task_results import TaskResults
from ..formats.scores.unheaded import is_one_source
from ..formats.tables.source import is_file
from ..measures.catalog import GROUPS
from ..measures.spelling import Measure, parse, spelled
from ..numerics.differences import span
from ..scoring import choice
from ..scoring.naming import named_runs, repeats_of, scored
from ..scoring.run_scores import RunScores
from ..scoring.storage import restore
from .assembly import Entry, assemble, from_runs, measure_named
from .attaching import designed
from .factors import factors_from_columns
from .panel import MEANS, UNNAMED, Panel

Runs = list[tuple[str, str, RunScores]]  # Each with its system and seed.
Cut = Mapping[Log, Mapping[Series, ScoreColumn]]

_ROUNDING = 1e-4  # How far past its range a score may lie.


def read_panel(sources: Any, measures: Any, options: ReadingOptions | None) -> Panel:
    """Reads all sources by one layout. Spellings of a measure may differ between them."""
    options = options or ReadingOptions()
    check_roles(options.columns, ["scores"])
    spellings = [] if measures is None else list(map(spelled, several(measures)))
    names = MeasureNames([label for each in spellings for label in _expanded(each)], _identify)
    opened = _opened(sources, names, options)
    logs = [each for each in opened if isinstance(each, Log)]
    runs = [
        each for each in opened if not isinstance(each, Log) and (not options.systems or each[0] in options.systems)
    ]

    layout = find_layout(logs, names, options, is_lone=len(opened) == len(logs) == 1)
    _require_effect(layout, options)
    cut = cut_scores(layout, names, options.average_repeats)
    systems = _systems(opened, cut, layout, options)

    spellings = [layout.respelled.get(each.lower(), each) for each in spellings]
    found = _found(runs, cut, spellings)
    unasked = map(measure_named, dict.fromkeys(name for log in logs for name in log.unasked))
    chosen = choice.among(spellings, [*found, *unasked]) if spellings else choice.defaults(found)
    entries = [entry for log, scores in cut.items() for entry in _entries(log, scores, found, chosen)]
    of_means = any(log.means for log in logs)
    if of_means and runs:
        raise InputError(f"{logs[0].title} has one mean for each collection, and a saved result has per-topic scores")
    panel = from_runs(runs, chosen, entries) if runs else assemble(entries, chosen)
    panel = panel.replace(systems=systems, chosen=bool(spellings), of_means=of_means).noting(
        *dict.fromkeys(layout.notes)
    )
    counts = [each.label for each in found if each.definition.summary == "sum"]
    if counts and not spellings and not any(each.definition.summary == "sum" for each in chosen):
        panel = panel.noting(note("counts_left_out", measures=counts))
    if logs:
        labels = [measure.label for measure in panel.measures]
        panel = panel.replace(reading=describe(layout, systems, labels, options))
        panel = panel.replace(factors=factors_from_columns(layout.system_parts))
    if any(log.sheet.table.named and not log.is_our_own for log in logs):
        panel = panel.noting(*_check_ranges(panel, logs[0] if len(logs) == 1 else None))
    return _checked_means(panel, logs) if of_means else _with_columns(panel, logs)


def _opened(sources: Any, names: MeasureNames, options: ReadingOptions) -> list[Log | tuple[str, str, RunScores]]:
    """Opens each source, as a log or as a run's scores with their system and seed."""
    if isinstance(sources, Iterator) and not is_file(sources):
        sources = list(sources)
    is_one = is_one_source(sources)
    opened: list[Log | tuple[str, str, RunScores]] = []
    are_named = not is_one and isinstance(sources, Mapping)
    task_results: dict[tuple[str, str], list[TaskResults]] = {}  # By the name and the seed that the user gave.
    for system, held in named_runs([sources] if is_one else sources, "sources").items():
        for seed, source in repeats_of(held).items():
            found = scored(source)
            if not isinstance(found, RunScores):
                found = open_source(source, system, names, options)
            if isinstance(found, TaskResults):
                task_results.setdefault((system if are_named or seed else "", seed), []).append(found)
                continue
            if isinstance(found, SavedResult):
                found = restore(found.content, found.name)
            if isinstance(found, Log):
                found.seed, found.is_named = seed, bool(seed) or are_named
            opened.append(found if isinstance(found, Log) else (system, seed, found))
    for (system, seed), results in task_results.items():
        log = open_task_results(results, system, names, options)
        log.seed, log.is_named = seed, bool(system)
        opened.append(log)
    return opened


def _require_effect(layout: Layout, options: ReadingOptions) -> None:
    """Sources share the options, so one may miss some of them, but not all."""
    for role, columns in options.columns.items():
        if role not in layout.used_roles and role not in options.shared_roles:
            raise idle_column(role, columns)
    idle = {
        "rows": options.rows is not None and all(log.sheet.path is None for log in layout.logs),
        "where": bool(options.where) and not layout.logs,
    }
    for name, is_idle in idle.items():
        if is_idle and name not in options.shared_roles:
            kind = "a JSON document with rows inside" if name == "rows" else "a table"
            raise InputError(f"{name}= (--{name}) has no effect: no source is {kind}")


def _systems(
    opened: Sequence[Log | tuple[str, str, RunScores]], cut: Cut, layout: Layout, options: ReadingOptions
) -> list[str]:
    """Lists the systems in the order of the sources, or in that of the user's choice."""
    held = ([series.system for series in cut[each]] if isinstance(each, Log) else each[:1] for each in opened)
    found = list(dict.fromkeys(system for systems in held for system in systems))
    if not options.systems or layout.is_wide:
        return found
    if lacking := [system for system in options.systems if system not in found]:
        others = [system for log in layout.logs for system in log.unchosen]
        raise InputError(f"no system {listed(lacking)}; the sources hold {listed(dict.fromkeys([*found, *others]))}")
    return list(options.systems)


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


def _found(runs: Runs, cut: Cut, spellings: Sequence[str]) -> list[Measure]:
    found = [measure for _, _, run in runs for measure in run.measures]
    names = dict.fromkeys(series.measure for scores in cut.values() for series in scores if series.measure)
    # Nobody chose the counts in `trec_eval -q` output for a comparison, so they go as a group's do.
    found += [measure_named(name).replace(from_group=True) for name in names]
    # A wide table does not say what it measures, so it takes the name that it is given.
    found = found or [measure_named(spellings[0] if spellings else UNNAMED)]
    first: dict[Hashable, Measure] = {}
    for measure in found:
        first.setdefault(measure.identity, measure)
    return list(first.values())


def _entries(
    log: Log, scores: Mapping[Series, ScoreColumn], found: Sequence[Measure], chosen: Sequence[Measure]
) -> Iterator[Entry]:
    wanted = {measure.identity: measure for measure in chosen}
    for series, column in scores.items():
        if not series.measure and len(chosen) > 1:
            labels = listed(each.label for each in found)
            raise log.error(f"the table does not say what it measures; choose one of {labels} with -m")
        if series.assessor and (log.seed or series.seed):
            raise log.error("scores with both assessors and repeats are not handled")
        measure = wanted.get(measure_named(series.measure).identity) if series.measure else chosen[0]
        if measure is not None:
            yield Entry(
                measure=measure,
                system=series.system,
                scores=column,
                collection=series.collection,
                seed="/".join(filter(None, [log.seed, series.seed, series.assessor])),
                source=log.sheet.name,
            )


def _check_ranges(panel: Panel, lone: Log | None) -> Iterator[str]:
    """Refuses scores outside a catalog measure's range, unless every system's are percentages, which get a note."""
    for measure in (each for each in panel.measures if each.name):
        least, most = measure.bounds
        spans: dict[str, tuple[float, float]] = {}
        for _, system, _, column in panel.cells(measure):
            if column:
                spans[system] = span([*spans.get(system, ()), *span(column.values())])
        outside = [
            system for system, (low, high) in spans.items() if low < least - _ROUNDING or high > most + _ROUNDING
        ]
        if not outside:
            continue
        if most == 1 and all(low >= 0 and (high == 0 or 1 < high <= 100) for low, high in spans.values()):
            yield note("percentages", measure=measure.label)
            continue
        low, high = spans[outside[0]]
        problem = (
            f"{quoted(measure.label)} has the range {least:g} to {most:g}, but {quoted(outside[0])} has a score of "
            f"{low if low < least else high:g}. Give all systems one scale; or if that is no system, name those that "
            "are with systems= (--systems)"
        )
        raise lone.error(problem) if lone else InputError(problem)


def _checked_means(panel: Panel, logs: Sequence[Log]) -> Panel:
    """Refuses means of only one collection, and columns of a design that needs topics."""
    if len(panel.parts) < 2:
        raise logs[0].sheet.error(
            f"these are means on one collection, {quoted(panel.parts[0].name)}. A test needs per-topic scores, or a "
            "mean for each of several collections"
        )
    for log in logs:
        for role in ("assessor", *DESCRIBING):
            if role in log.roles:
                raise log.error(
                    f"scores with {MEANS} can have no {role}; to ignore that column, pass {option(role, '')}"
                )
    return panel


def _with_columns(panel: Panel, logs: Sequence[Log]) -> Panel:
    """Attaches the topics' attributes, and the design that some of them give."""
    assessed = {"assessor" in log.roles for log in logs}
    if len(assessed) > 1:
        raise InputError("the score files do not all have an assessor column")
    table, design = beside_scores(logs)
    panel = panel.replace(assessed=True in assessed)
    return designed(panel, table, by=design.get("slice"), cluster=design.get("cluster"), weight=design.get("weight"))
