# SPDX-License-Identifier: MIT
"""The way in for per-topic scores: open each source, find one layout for all, and cut the columns of scores."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import filterfalse
from math import fsum, hypot, isnan, nan

from ..._checks import several
from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, listed, quoted
from ..options import ReadingOptions
from ..roles import Roles, as_record
from ..tables import finding
from ..tables.batches import Table
from ..tables.column import Column, check_marks
from ..tables.sheet import Sheet
from ..tables.source import Source, is_file, short_name
from ..tables.values import are_modest
from . import saved, task_results, unheaded
from .layout import Layout, measure_name
from .log import DESCRIBING, MEAN, NOT_SCORES, Group, Log, MeasureNames, Series, is_index, picked, rows_by_key
from .reading import Reading
from .score_column import MAX_SCORE, ScoreColumn, Topics
from .series import NO_SCORES
from .task_results import TaskResults

_DESIGN = ("collection", "seed", "assessor", *DESCRIBING)
# So many topics are sorted as they are read. A comparison would otherwise hold their scores twice, in two orders.
_MANY_TOPICS = 20_000


class SavedResult(Record):
    """A source that turned out to be a saved result."""

    content: dict[str, Any]
    name: str


def open_source(
    source: Any, system: str, names: MeasureNames, options: ReadingOptions
) -> Log | SavedResult | TaskResults:
    """Reads the rows and columns of a source, whose system is called `system` unless it names its own."""
    if in_folder := task_results.of_path(source, names, options.encoding):
        return in_folder
    if hasattr(source, "to_frame") and hasattr(source, "iloc") and isinstance(getattr(source, "name", None), str):
        source = source.to_frame()
    with Source(source, options.encoding, is_log=True) if is_file(source) else nullcontext(source) as data:
        name = data.name if isinstance(data, Source) else _name_of_object(system)
        found = _table_or_mapping(data, name, names, options)
        if isinstance(found, Mapping) and saved.is_saved(found):
            return SavedResult(content=dict(found), name=name)
        if isinstance(found, Mapping) and is_file(source) and task_results.is_task_result(found):
            return task_results.of_document(found, name, names)
        if isinstance(found, Mapping) and options.rows is None:
            found = unheaded.of_mapping(found, name, names)
        if not isinstance(found, Mapping):
            if not any(found.header):
                problem = "the rows need names for their cells, such as system, topic, measure and value"
                raise InputError(problem if found.header else NO_SCORES, name)
            if "where" in options.shared_roles:
                options = options.replace(where=_within(options.where, found.header))
        sheet = Sheet.read(found, name, options, names.is_wanted)
        places = unheaded.places_in(found) if isinstance(found, Mapping) else {}
        if sheet.table.has_keys and sheet.path in places:
            # What looked like rows inside a document may be {measure: {topic: value}}.
            inner = unheaded.by_measure(places[sheet.path], name, names)
            sheet = sheet if inner is None else Sheet(inner, options.where, sheet.path)
    if not sheet.rows:
        raise sheet.error(NO_SCORES)
    log = Log(sheet, short_name(name) if is_file(source) else "Scores", system)
    log.paths = frozenset(places)
    return log


def open_task_results(results: Sequence[TaskResults], system: str, names: MeasureNames, options: ReadingOptions) -> Log:
    """Makes one source of MTEB's results, so that their splits and revisions are checked against each other."""
    sheet = Sheet(task_results.as_table(results, names), options.where)
    if not sheet.rows:
        raise sheet.error(NO_SCORES)
    log = Log(sheet, "MTEB's results", system)
    log.known_roles = {"collection": "task", "system": "model"}
    log.selecting = [column for column in sheet.columns if column.name in task_results.HEADER]
    return log


def _name_of_object(system: str) -> str:
    is_numbered = system[:4] == "run " and system[4:].isdecimal()
    return f"source {system[4:]}" if is_numbered else f"scores {quoted(system)}"


def _table_or_mapping(data: Any, name: str, names: MeasureNames, options: ReadingOptions) -> Table | Mapping[Any, Any]:
    roles = Roles("scores", {role: "".join(columns[:1]) for role, columns in options.columns.items()})
    if not isinstance(data, Source):
        return finding.find(data, roles, name) or {}
    found = unheaded.printed(data, names.is_measure) or finding.find(data, roles, name)
    if found is None:
        number, line = data.head(1)[0]
        raise data.error(
            f"found no header, but {quoted(line)}. Per-topic scores are `trec_eval -q` output, JSON, or a table "
            "whose header names the topic and the systems or measures",
            number,
        )
    return found


def _within(where: Mapping[str, object], header: Sequence[str]) -> dict[str, object]:
    """Keeps the conditions on columns that this table has. The others are meant for other files."""
    present = set(map(str.lower, header))
    return {name: value for name, value in where.items() if present & {name.lower(), name.lower().partition(".")[0]}}


# The scores


def cut_scores(layout: Layout, names: MeasureNames, average_repeats: bool) -> dict[Log, dict[Series, ScoreColumn]]:
    """Gives each source's columns of scores. A measure has one spelling, though sources differ in letter case."""
    _check_marks(layout, names)
    spellings = {name.lower(): name for name in reversed(names.asked)}
    scores: dict[Log, dict[Series, ScoreColumn]] = {}
    for log in layout.logs:
        own = dict.fromkeys(series.measure for series in (*log.scored.values(), *(each.series for each in log.groups)))
        # Within one source, names that differ only in case are different measures.
        respelled = {name: spellings.setdefault(name.lower(), name) for name in own if not names.in_catalog(name)}
        respelled = {name: spelling for name, spelling in respelled.items() if spelling not in own}
        scores[log] = {}
        is_large = any(len(group.topics) >= _MANY_TOPICS for group in log.groups)
        for column, named in log.scored.items():
            _check_cells(log, column, names)
            for group in log.groups:
                series = _series_of(group, named)
                series = series.replace(measure=respelled.get(series.measure, series.measure))
                cells = ScoreColumn(group.topics, picked(column.numbers(), group.rows))
                cells = _averaged(cells) if average_repeats else cells
                scores[log][series] = cells.in_pairing_order() if is_large else cells
            if is_large:
                column.forget_numbers()
        if log.means == "rows":
            scores[log] = _by_collection(scores[log])
    return scores


def _by_collection(scores: Mapping[Series, ScoreColumn]) -> dict[Series, ScoreColumn]:
    """Gives each mean a column of its own, in the collection that stood in for its topic."""
    only_topic = Topics([MEAN])
    return {
        series.replace(collection=collection): ScoreColumn(only_topic, array("d", [mean]))
        for series, column in scores.items()
        for collection, mean in zip(column.topics, column.cells)
    }


def _series_of(group: Group, named: Series) -> Series:
    return group.series.replace(
        system=named.system or group.series.system,
        measure=named.measure or group.series.measure,
        collection=named.collection or group.series.collection,
    )


def _check_marks(layout: Layout, names: MeasureNames) -> None:
    """Refuses what may be thousands separators, in each measure and the weights, over all sources."""
    alike: dict[Hashable, list[Column]] = {}
    for log in layout.logs:
        weights = log.roles.get("weight", [])
        log.sheet.check_one_mark([*log.scored, *weights])
        if not log.is_our_own:
            for column, series in log.scored.items():
                alike.setdefault(names.key(series.measure), []).append(column)
            alike.setdefault(("weight",), []).extend(weights)
    for columns in alike.values():
        check_marks(columns)


def _check_cells(log: Log, column: Column, names: MeasureNames) -> None:
    """Every cell that is read must be a number within the limit, or empty."""
    faults, numbers = dict(column.faults()), column.numbers()
    odd = column.fault if faults else None
    if odd and any(odd[0] in group.rows for group in log.groups):
        faults = dict([odd])  # Among verdicts, this is the word that spoils them.
    if not are_modest(numbers) and hypot(*filterfalse(isnan, numbers)) > MAX_SCORE:
        for row, cell in enumerate(column.cells()):
            if abs(numbers[row]) > MAX_SCORE:
                faults[row] = f"the score {quoted(cell)} is infinite or beyond the limit of {MAX_SCORE:g}"
    for group in log.groups if faults else ():
        for row, topic in zip(group.rows, group.topics):
            if row in faults:
                series = _series_of(group, log.scored[column])
                parts = {"system": series.system, "topic": topic, **series.as_dict()}
                if log.means:
                    parts.update(topic="", collection=series.collection or topic)
                subject = ", ".join(f"{role} {quoted(name)}" for role, name in parts.items() if name)
                is_chosen = bool(names.asked) or len(log.scored) == 1 or not log.scored[column].measure
                advice = "" if is_chosen else ". If that column is no measure, name those that are with -m"
                raise log.sheet.error(f"{subject}: {faults[row]}{advice}", row)


def _averaged(column: ScoreColumn) -> ScoreColumn:
    """Gives each topic the mean of its filled cells."""
    rows = rows_by_key(column.topics)
    filled = (list(filterfalse(isnan, map(column.cells.__getitem__, each))) for each in rows.values())
    return ScoreColumn(list(rows), array("d", (fsum(each) / len(each) if each else nan for each in filled)))


# The reading


def describe(layout: Layout, systems: Sequence[str], measures: Sequence[str], options: ReadingOptions) -> Reading:
    """Says how the sources were read, given the systems and the labels of the measures that came of them."""
    unnamed = measures[0] if len(measures) == 1 else "score"  # An unnamed column takes the name that -m gives.
    others = [pair for log in layout.logs for pair in _other_columns(log, layout, unnamed)]
    held = ({group.series.system for group in log.groups} for log in layout.logs)
    return Reading(
        rows=sum(log.sheet.rows for log in layout.logs),
        selection=_selection(layout.logs, options),
        roles=_columns_by_role(layout),
        systems=systems,
        measures=measures,
        other_columns=_distinct(name for name, _ in others),
        number_columns=_distinct(name for name, has_numbers in others if has_numbers),
        unread_columns=_distinct(column.name for log in layout.logs for column in _unread(log)),
        sources=[log.shown() for log in layout.logs],
        arguments=list(_arguments(layout, systems, measures, options)),
        used_roles=layout.used_roles,
        of_means=any(log.means for log in layout.logs),
        shared_source=layout.is_wide or any(len(each) > 1 for each in held),
        system_parts=layout.system_parts,
    )


def _unread(log: Log) -> list[Column]:
    """Lists the named columns that have no role and hold no scores."""
    first = log.sheet.columns[0]
    columns = [column for column in log.unexplained() if column not in log.scored]
    columns = [column for column in columns if not (log.is_our_own and column.name == "notes")]
    return [column for column in columns if column.name and not (column is first and is_index(column.name))]


def _other_columns(log: Log, layout: Layout, unnamed: str) -> Iterator[tuple[str, bool]]:
    """Yields all but the topic, the system and the design as -m would name them, and whether they hold numbers."""
    if "measure" in log.roles:
        measures = [*(group.series.measure for group in log.groups), *log.unasked]
        yield from ((name, True) for name in _distinct(measures) if not name.startswith(NOT_SCORES))
    elif not layout.is_wide:
        yield from ((series.measure or unnamed, True) for series in log.scored.values())
    for column in _unread(log):
        yield measure_name(log, column), column.kind in ("number", "verdict")


def _selection(logs: Sequence[Log], options: ReadingOptions) -> str:
    phrases = []
    if paths := _distinct(log.sheet.path for log in logs):
        phrases.append(f"under {listed(paths, 2, str)}")
    if options.where:
        conditions = (f"{name} is {' or '.join(map(str, several(each)))}" for name, each in options.where.items())
        phrases.append(f"where {' and '.join(conditions)}")
    if options.average_repeats:
        phrases.append("with repeats averaged")
    return " ".join(phrases)


def _columns_by_role(layout: Layout) -> dict[str, list[str]]:
    found = {role: _distinct(_words_for(log, role) for log in layout.logs) for role in ("topic", "system", *_DESIGN)}
    return {**found, "system": ["columns"]} if layout.is_wide else found


def _words_for(log: Log, role: str) -> str:
    if role == "collection" and log.means == "columns":
        return "columns"
    return " and ".join(column.name or "the index" for column in log.shown_roles().get(role, ()))


def _arguments(
    layout: Layout, systems: Sequence[str], measures: Sequence[str], options: ReadingOptions
) -> Iterator[tuple[str, ...]]:
    """Yields the options that would say the same outright. What differs between the sources cannot be said."""
    if options.encoding != "utf-8":
        yield "--encoding", options.encoding
    paths = _distinct(log.sheet.path for log in layout.logs)
    if len(paths) == 1:
        yield "--rows", paths[0]
    for name, values in options.where.items():
        yield from (("--where", f"{name}={value}") for value in several(values))
    if options.average_repeats:
        yield ("--average-repeats",)
    for role in ("topic", "system", "measure", "value", *_DESIGN):
        held = (log.shown_roles().get(role) for log in layout.logs if log.sheet.table.named)
        found = {tuple(column.name for column in columns) for columns in held if columns}
        if role in options.columns and role in layout.used_roles:
            yield "--column", f"{role}={as_record(options.columns[role])}"
        elif len(found) == 1 and all(columns := found.pop()):
            yield "--column", f"{role}={as_record(columns)}"
    if layout.is_wide or options.systems:
        yield "--systems", as_record(systems)
    for measure in measures:
        yield "-m", measure


def _distinct(names: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
