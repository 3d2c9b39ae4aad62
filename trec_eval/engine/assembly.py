# SPDX-License-Identifier: MIT
"""Build a panel: from scored runs, from scores in memory or in files, or from the panels of several collections."""

from __future__ import annotations

from functools import lru_cache, reduce
from itertools import chain

from .._checks import positive
from .._records import Record
from ..errors import InputError, counted, listed, quoted
from ..formats.scores.score_column import ScoreColumn, Topics, by_topic, checked_scores, filled_cells, in_pairing_order
from ..formats.tables.values import identifier
from ..measures.spelling import Measure, recognised, spelled
from ..scoring import choice
from ..scoring.naming import repeats_of
from .panel import Panel, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from ..scoring.run_scores import RunScores
    from .panel import Repeated


@lru_cache(maxsize=4096)
def measure_named(name: str) -> Measure:
    """Tools write ERR and G in capitals. Otherwise they are somebody's own columns, and `err` is an error."""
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
    scores: dict[str, dict[Hashable, dict[str, dict[str, ScoreColumn]]]] = {}
    last_topics: dict[str, Topics] = {}
    for entry in entries:
        key, column = entry.measure.identity, entry.scores
        # The columns of a collection mostly list the same topics, and then one list serves them all.
        topics = last_topics.get(entry.collection)
        if column.topics is not topics and column.topics == topics:
            column = ScoreColumn(topics, column.cells)
        last_topics[entry.collection] = column.topics
        known.setdefault(key, entry.measure)
        systems[entry.system] = None
        repeated = scores.setdefault(entry.collection, {}).setdefault(key, {}).setdefault(entry.system, {})
        repeated[entry.seed] = _merged(repeated[entry.seed], column, entry) if entry.seed in repeated else column
    tables = (table for part in scores.values() for table in part.values())
    if not any(any(repeated.values()) for table in tables for repeated in table.values()):
        raise InputError("the table is empty: no system has a score")
    if "" in scores and len(scores) > 1:
        raise InputError(f"some scores name their collection ({listed(filter(None, scores), 3)}) and others do not")
    for part in scores.values():  # One order of seeds on every collection, whatever the order of the rows.
        for table in part.values():
            table.update({system: dict(sorted(each.items())) for system, each in table.items() if len(each) > 1})
    parts = [Part(name=name, scores=part, topics=_topics_by_measure(part), **shared) for name, part in scores.items()]
    return Panel(systems=list(systems), measures=list(known.values()), parts=parts)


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
            # Input is often in order already, which a set would undo and sorting would have to restore.
            ordered[which] = in_pairing_order(dict.fromkeys(chain.from_iterable(listings.values())))
        by_measure[key] = ordered[which]
    return by_measure


def directed(panel: Panel, better: object) -> Panel:
    """The panel, with the directions that the user gives, and checked."""
    choice.check_better(better, panel.measures)
    given = choice.directions(better, panel.measures)
    if isinstance(better, str) and len(given) > 1:
        covered = [each for each in panel.measures if each.identity in given]
        large = [each.label for each in covered if not _within_unit(panel, each)]
        if 0 < len(large) < len(covered):
            panel = panel.noting(
                f"One direction was given for all measures, so {better} is better on {listed(large, 8, str)} too, "
                "where scores lie outside 0 to 1 (--better MEASURE=...)."
            )
    by_name = panel.directed_by_name | choice.named_by(better, panel.measures)
    return panel.replace(directions={**panel.directions, **given}, directed_by_name=by_name).checked()


def _within_unit(panel: Panel, measure: Measure) -> bool:
    columns = [cells.values() for *_, cells in panel.cells(measure) if cells]
    return all(min(each) >= 0 and max(each) <= 1 for each in columns)


def entry_from_memory(system: str, seed: str, measure: Measure, column: Any) -> Entry:
    if not hasattr(column, "items"):
        raise InputError(f"system {quoted(system)} must hold {{topic: score}}; found {quoted(column)}")
    cells = by_topic(quoted(system), column)
    filled = filled_cells(column, cells)
    scores = dict(zip(filled, checked_scores(quoted(system), list(filled.values()), filled)))
    return Entry(measure=measure, system=system, seed=seed, scores=ScoreColumn.of(scores, cells))


def systems_in(mapping: Any, shape: str) -> Iterator[tuple[str, str, Any]]:
    """Each system and seed of a mapping, with what it holds."""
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
    """From each system's name, seed and scores. Where topics are skipped, it is those that no run answers."""
    from ..scoring.run_scores import describe, without_functions

    first, measures = runs[0][2], without_functions(measures)
    for name, _, run in runs:
        first.provenance.require_same(run.provenance, name)
    options = first.provenance.options
    skipped = set(first.missing_topics if options.skip_missing else ())
    skipped.intersection_update(*(run.missing_topics for _, _, run in runs))
    unanswered: dict[str, frozenset[str]] = {}
    depths: dict[str, int] = {}
    misordered: dict[str, int] = {}
    entries = []
    for name, seed, run in runs:
        unanswered[name] = unanswered.get(name, frozenset()).union(run.missing_topics) - skipped
        if run.depth:
            depths[name] = min(run.depth, depths.get(name, run.depth))
        if run.misordered:
            misordered[name] = max(run.misordered, misordered.get(name, 0))
        # A saved result may lack a measure. What that means is for the analysis to say.
        for measure in filter(run.has, measures):
            column = run.column(measure)
            for topic in skipped:
                del column[topic]
            entries.append(entry_from_memory(name, seed, measure, column))
    conditions = describe(options.replace(skip_missing=bool(skipped)))
    panel = assemble(
        [*entries, *others],
        measures,
        unanswered=unanswered,
        depths=depths,
        misordered=misordered,
        conditions=conditions,
    )
    remarks = [note for _, _, run in runs for note in run.notes]
    if skipped:
        remarks.append(f"No run answers {len(skipped):,} of {counted(len(first.rows), 'judged topic')}, left out here.")
    directions = {key: sign for _, _, run in runs for key, sign in run.directions.items()}
    return panel.replace(remarks=remarks, directions=directions)


def join(panels: Mapping[str, Panel], weights: Any) -> Panel:
    """One panel of several collections. A weight that is not given stays what it was before a `split`, or is 1."""
    if weights is not None and not hasattr(weights, "items"):
        raise InputError(f"weights must map collections to numbers; got {quoted(weights)}")
    given = {str(name): weight for name, weight in ({} if weights is None else weights).items()}
    if unknown := sorted(given.keys() - panels.keys()):
        raise InputError(f"there is a weight for {listed(unknown)}, but the collections are {listed(panels)}")
    parts = []
    measures: dict[Hashable, Measure] = {}
    directions: dict[Hashable, int] = {}
    places: dict[str, list[str]] = {}
    for name, panel in panels.items():
        if len(panel.parts) > 1:
            raise InputError(f"{quoted(name)} holds several collections already; join the parts that split() gives")
        weight = positive(f"the weight of {quoted(name)}", given.get(name, panel.parts[0].weight))
        parts.append(panel.parts[0].replace(name=name, weight=weight))
        for measure in panel.measures:
            measures.setdefault(measure.identity, measure)
            sign = panel.direction(measure)
            if sign and directions.setdefault(measure.identity, sign) != sign:
                raise InputError(f"the collections disagree on whether higher is better on {quoted(measure.label)}")
        for remark in dict.fromkeys(panel.remarks):
            places.setdefault(remark, []).append(name)
    readings = [panel.reading for panel in panels.values() if panel.reading]
    return Panel(
        systems=list(dict.fromkeys(system for panel in panels.values() for system in panel.systems)),
        measures=list(measures.values()),
        parts=parts,
        directions=directions,
        directed_by_name=frozenset().union(*(panel.directed_by_name for panel in panels.values())),
        remarks=[
            remark if len(names) == len(panels) else f"On {', '.join(names)}: {remark}"
            for remark, names in places.items()
        ],
        chosen=all(panel.chosen for panel in panels.values()),
        reading=reduce(lambda one, other: one.joined(other), readings) if readings else None,
        assessed=any(panel.assessed for panel in panels.values()),
    ).checked()


def split(panel: Panel) -> dict[str, Panel]:
    """A panel for each collection, with the systems and measures that it has."""
    panels = {}
    for part in panel.parts:
        present = {system for table in part.scores.values() for system in table}
        systems = [system for system in panel.systems if system in present]
        measures = [measure for measure in panel.measures if measure.identity in part.scores]
        if systems:
            panels[part.name] = panel.replace(parts=[part], systems=systems, measures=measures)
    return panels
