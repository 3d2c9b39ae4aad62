# SPDX-License-Identifier: MIT
"""Build a panel: from scored runs, from scores in memory or in files, or from the panels of several collections."""

from __future__ import annotations

from functools import lru_cache, reduce
from itertools import chain

from .._checks import positive
from .._notes import note
from .._records import Record
from ..errors import InputError, listed, quoted
from ..formats.scores.score_column import ScoreColumn, Topics, by_topic, checked_scores, filled_cells, in_pairing_order
from ..formats.tables.values import identifier
from ..measures.spelling import Measure, recognised, spelled
from ..numerics.differences import span
from ..scoring import choice
from ..scoring.naming import repeats_of
from ..scoring.run_scores import describe, without_functions
from .panel import Panel, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from ..scoring.run_scores import RunScores
    from .panel import Repeated


@lru_cache(maxsize=4096)
def measure_named(name: str) -> Measure:
    """Finds the measure that a column's name means. Tools write ERR and G, so "err" and "g" are the user's own."""
    return Measure(key=name, label=name) if name in ("err", "Err", "g") else recognised(name)


class Entry(Record):
    """One system's scores on one measure."""

    measure: Measure
    system: str
    scores: ScoreColumn
    collection: str = ""
    seed: str = ""
    source: str | None = None


def assemble(entries: Iterable[Entry], measures: Sequence[Measure] = (), **shared: Any) -> Panel:
    """Builds a panel. `measures` fix the order and the spellings, and `shared` are further fields of every part."""
    known = {measure.identity: measure for measure in measures}
    systems: dict[str, None] = {}
    collections: dict[str, dict[Hashable, dict[str, dict[str, ScoreColumn]]]] = {}
    for entry, column in _sharing_topics(entries):
        known.setdefault(entry.measure.identity, entry.measure)
        systems[entry.system] = None
        by_system = collections.setdefault(entry.collection, {}).setdefault(entry.measure.identity, {})
        by_seed = by_system.setdefault(entry.system, {})
        by_seed[entry.seed] = _merged(by_seed[entry.seed], column, entry) if entry.seed in by_seed else column
    tables = [by_system for scores in collections.values() for by_system in scores.values()]
    if not any(any(by_seed.values()) for by_system in tables for by_seed in by_system.values()):
        raise InputError("the table is empty: no system has a score")
    if "" in collections and len(collections) > 1:
        named = listed(filter(None, collections), 3)
        raise InputError(f"some scores name their collection ({named}) and others do not")
    for by_system in tables:  # One order of seeds on every collection, whatever the order of the rows.
        by_system.update({system: dict(sorted(each.items())) for system, each in by_system.items() if len(each) > 1})
    parts = [
        Part(name=name, scores=scores, topics=_topics_by_measure(scores), **shared)
        for name, scores in collections.items()
    ]
    return Panel(systems=list(systems), measures=list(known.values()), parts=parts)


def _sharing_topics(entries: Iterable[Entry]) -> Iterator[tuple[Entry, ScoreColumn]]:
    """Yields each entry with its column. Columns of a collection that list the same topics get to share one list."""
    last_topics: dict[str, Topics] = {}
    shared: dict[int, tuple[Topics, Topics]] = {}  # By id: a list, held so that its id stays its own, and its stand-in.
    for entry in entries:
        own, last = entry.scores.topics, last_topics.get(entry.collection)
        if id(own) not in shared:
            shared[id(own)] = own, last if last is not None and own == last else own
        topics = last_topics[entry.collection] = shared[id(own)][1]
        yield entry, entry.scores if topics is own else ScoreColumn(topics, entry.scores.cells)


def _merged(earlier: ScoreColumn, later: ScoreColumn, entry: Entry) -> ScoreColumn:
    """Joins two pieces of one column, such as two files that each hold some of a system's topics."""
    if twice := set(earlier).intersection(later):
        raise InputError(
            f"the system {quoted(entry.system)} has a second {entry.measure.label} for topic {quoted(min(twice))}, "
            "from an earlier file or another spelling; if that name is a measure's, give it with -m",
            entry.source,
        )
    return ScoreColumn.of(dict([*earlier.items(), *later.items()]), dict.fromkeys([*earlier.topics, *later.topics]))


def _topics_by_measure(scores: Mapping[Hashable, Mapping[str, Repeated]]) -> dict[Hashable, list[str]]:
    """Puts each measure's topics in pairing order. Measures whose columns share their topics share one list."""
    by_measure = {}
    ordered: dict[frozenset[int], list[str]] = {}
    for key, table in scores.items():
        listings = {id(column.topics): column.topics for repeated in table.values() for column in repeated.values()}
        which = frozenset(listings)
        if which not in ordered:
            ordered[which] = in_pairing_order(_united(list(listings.values())))
        by_measure[key] = ordered[which]
    return by_measure


def _united(listings: Sequence[Sequence[str]]) -> Iterable[str]:
    """Gives each topic once. Input is often in order already, which a set would undo and sorting have to restore."""
    if listings and all(each == listings[0] for each in listings[1:]):
        return listings[0]
    return dict.fromkeys(chain.from_iterable(listings))


def directed(panel: Panel, better: object) -> Panel:
    """Gives the panel the directions that the user states, and checks it."""
    choice.check_better(better, panel.measures)
    given = choice.directions(better, panel.measures)
    if isinstance(better, str) and len(given) > 1:
        covered = [each for each in panel.measures if each.identity in given]
        large = [each.label for each in covered if not _within_unit(panel, each)]
        if 0 < len(large) < len(covered):
            panel = panel.noting(note("one_direction", better=better, measures=large))
    by_name = panel.directed_by_name | choice.named_by(better, panel.measures)
    return panel.replace(directions={**panel.directions, **given}, directed_by_name=by_name).checked()


def _within_unit(panel: Panel, measure: Measure) -> bool:
    """Says whether the scores look like shares. This only prompts a note, so the first thousand of each column do."""
    columns = (cells.values()[:1000] for *_, cells in panel.cells(measure) if cells)
    return all(low >= 0 and high <= 1 for low, high in map(span, columns))


def entry_from_memory(system: str, seed: str, measure: Measure, column: Any) -> Entry:
    """Checks a mapping from topic to score, and makes an entry of it."""
    if not hasattr(column, "items"):
        raise InputError(f"system {quoted(system)} must hold {{topic: score}}; found {quoted(column)}")
    cells = by_topic(quoted(system), column)
    filled = filled_cells(column, cells)
    scores = dict(zip(filled, checked_scores(quoted(system), list(filled.values()), filled)))
    return Entry(measure=measure, system=system, seed=seed, scores=ScoreColumn.of(scores, cells))


def systems_in(mapping: Any, shape: str) -> Iterator[tuple[str, str, Any]]:
    """Yields each system and seed of a mapping with what it holds. `shape` is for the error message."""
    if not hasattr(mapping, "items") or not len(mapping):
        raise InputError(f"expected {shape}; got {quoted(mapping)}")
    seen = set()
    for key, held in mapping.items():
        name = identifier(key, "system name")
        if name in seen:
            raise InputError(f"system {quoted(name)} must appear once")
        seen.add(name)
        for seed, each in repeats_of(held).items():
            yield name, seed, each


def from_memory(mapping: Any) -> Panel:
    """Builds a panel from {system: {measure: {topic: value}}}."""
    from ..formats.tables.objects import is_frame

    if is_frame(mapping):
        raise InputError("Scores takes nested dicts; give a frame to Scores.read")
    shape, entries = "{system: {measure: {topic: value}}}", []
    for system, seed, columns in systems_in(mapping, shape):
        if not hasattr(columns, "items") or not all(hasattr(column, "items") for _, column in columns.items()):
            raise InputError(
                f"expected {shape}, but {quoted(system)} holds {quoted(columns)}; ScoreTable takes one measure"
            )
        entries += [
            entry_from_memory(system, seed, measure_named(spelled(name)), each) for name, each in columns.items()
        ]
    return assemble(entries)


def from_runs(
    runs: Sequence[tuple[str, str, RunScores]], measures: Sequence[Measure], others: Iterable[Entry] = ()
) -> Panel:
    """Builds a panel from each system's name, seed and scores. It skips a topic only if no run answers it."""
    first, measures = runs[0][2], without_functions(measures)
    for name, _, run in runs:
        first.provenance.require_same(run.provenance, name)
    options = first.provenance.options
    skipped = set(first.missing_topics if options.skip_missing else ())
    skipped.intersection_update(*(run.missing_topics for _, _, run in runs))
    entries = [entry for name, seed, run in runs for entry in _run_entries(name, seed, run, measures, skipped)]
    conditions = describe(options.replace(skip_missing=bool(skipped)))
    panel = assemble([*entries, *others], measures, conditions=conditions, **_run_facts(runs, skipped))
    remarks = [remark for _, _, run in runs for remark in run.notes]
    if skipped:
        remarks.append(note("answered_by_none", count=len(skipped), total=len(first.rows)))
    directions = {key: sign for _, _, run in runs for key, sign in run.directions.items()}
    return panel.replace(remarks=remarks, directions=directions)


def _run_entries(
    system: str, seed: str, run: RunScores, measures: Sequence[Measure], skipped: set[str]
) -> Iterator[Entry]:
    """Yields a run's columns. A saved result may lack a measure, and what that means is for the analysis to say."""
    for measure in filter(run.has, measures):
        column = run.column(measure)
        for topic in skipped:
            del column[topic]
        yield entry_from_memory(system, seed, measure, column)


def _run_facts(runs: Sequence[tuple[str, str, RunScores]], skipped: set[str]) -> dict[str, Any]:
    """Gathers the fields of a `Part` that describe runs. A system has the worst that any of its seeds has."""
    unanswered: dict[str, frozenset[str]] = {}
    depths: dict[str, int] = {}
    misordered: dict[str, int] = {}
    for name, _, run in runs:
        unanswered[name] = unanswered.get(name, frozenset()).union(run.missing_topics) - skipped
        if run.depth:
            depths[name] = min(run.depth, depths.get(name, run.depth))
        if run.misordered:
            misordered[name] = max(run.misordered, misordered.get(name, 0))
    return {"unanswered": unanswered, "depths": depths, "misordered": misordered}


def join(panels: Mapping[str, Panel], weights: Any) -> Panel:
    """Makes one panel of several collections. A weight that is not given stays as before a `split`, or is 1."""
    parts = _weighted_parts(panels, weights)
    measures: dict[Hashable, Measure] = {}
    directions: dict[Hashable, int] = {}
    for panel in panels.values():
        for measure in panel.measures:
            measures.setdefault(measure.identity, measure)
            sign = panel.direction(measure)
            if sign and directions.setdefault(measure.identity, sign) != sign:
                raise InputError(f"the collections disagree on whether higher is better on {quoted(measure.label)}")
    of_means = {panel.of_means for panel in panels.values()}
    if len(of_means) > 1:
        raise InputError("some of these collections have per-topic scores, and others only a mean")
    readings = [panel.reading for panel in panels.values() if panel.reading]
    return Panel(
        systems=list(dict.fromkeys(system for panel in panels.values() for system in panel.systems)),
        measures=list(measures.values()),
        parts=parts,
        directions=directions,
        directed_by_name=frozenset().union(*(panel.directed_by_name for panel in panels.values())),
        remarks=_joined_remarks(panels),
        chosen=all(panel.chosen for panel in panels.values()),
        reading=reduce(lambda one, other: one.joined(other), readings) if readings else None,
        factors={system: levels for panel in panels.values() for system, levels in panel.factors.items()},
        of_means=True in of_means,
        assessed=any(panel.assessed for panel in panels.values()),
    ).checked()


def _weighted_parts(panels: Mapping[str, Panel], weights: Any) -> list[Part]:
    if weights is not None and not hasattr(weights, "items"):
        raise InputError(f"weights must map collections to numbers; got {quoted(weights)}")
    given = {} if weights is None else {str(name): weight for name, weight in weights.items()}
    if unknown := sorted(given.keys() - panels.keys()):
        raise InputError(f"there is a weight for {listed(unknown)}, but the collections are {listed(panels)}")
    parts = []
    for name, panel in panels.items():
        if len(panel.parts) > 1:
            raise InputError(f"{quoted(name)} holds several collections already; join the parts that split() gives")
        weight = positive(f"the weight of {quoted(name)}", given.get(name, panel.parts[0].weight))
        parts.append(panel.parts[0].replace(name=name, weight=weight))
    return parts


def _joined_remarks(panels: Mapping[str, Panel]) -> list[str]:
    """Lists each remark once, with its collections unless all have it."""
    places: dict[str, list[str]] = {}
    for name, panel in panels.items():
        for remark in dict.fromkeys(panel.remarks):
            places.setdefault(remark, []).append(name)
    return [
        remark if len(names) == len(panels) else note("local_remark", remark=remark, collections=names)
        for remark, names in places.items()
    ]


def split(panel: Panel) -> dict[str, Panel]:
    """Makes a panel of each collection, with the systems and measures that it has."""
    panels = {}
    for part in panel.parts:
        present = {system for table in part.scores.values() for system in table}
        systems = [system for system in panel.systems if system in present]
        measures = [measure for measure in panel.measures if measure.identity in part.scores]
        if systems:
            panels[part.name] = panel.replace(parts=[part], systems=systems, measures=measures)
    return panels
