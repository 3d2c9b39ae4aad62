# SPDX-License-Identifier: MIT
"""Line up a panel's scores by topic, and decide what an absent score may count as."""

from __future__ import annotations

from collections import Counter
from itertools import chain
from math import fsum, isnan

from .._checks import one_of
from .._notes import note
from ..errors import InputError, listed, quoted
from ..formats.scores.score_column import ScoreColumn
from ..measures.binary import floored_log
from ..numerics.differences import mean
from .panel import MEANS, PER_TOPIC
from .sample import Sample, Stratum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence
    from typing import Any

    from ..measures.spelling import Measure
    from .panel import Panel, Part, Repeated

MAX_FILLED_CELLS = 50_000_000
_FEW = 10  # Topics in a slice, or human-judged ones.


def line_up(
    panel: Panel, measure: Measure, missing: str, *, takes_means: bool = False, stand_in: float | None = None
) -> Sample:
    """Lines up all the panel's systems on one measure. `missing` says what becomes of empty cells.

    One mean a collection gives a sample of collections, and only to a caller that `takes_means`.
    With a `stand_in`, "zero" fills empty cells with that score, and it is for the caller to say so.
    """
    if panel.of_means and not takes_means:
        raise InputError(f"this needs per-topic scores, and does not handle scores with {MEANS}; compare and pairs do")
    return _Pairing(panel, measure, one_of("missing", missing, ("error", "zero", "skip")), stand_in).sample()


class _Pairing:
    """Lines up one measure, collection by collection, and gathers the notes on what that took."""

    def __init__(self, panel: Panel, measure: Measure, missing: str, stand_in: float | None) -> None:
        self._panel, self._measure, self._missing, self._stand_in = panel, measure, missing, stand_in
        self._is_geometric = measure.definition.summary == "geometric"
        self._notes: list[str] = []
        self._lacking: dict[str, list[str]] = {}  # The collections that each system lacks.

    def sample(self) -> Sample:
        panel, measure = self._panel, self._measure
        conditions = panel.replace(measures=[measure]).conditions
        if self._is_geometric:
            conditions.append(note("logarithms", measure=measure.label))
        total = fsum(part.weight for part in panel.parts)
        strata = [self._stratum(part).replace(weight=part.weight / total) for part in panel.parts]
        self._check_seeds(strata)
        if self._lacking:
            self._notes.insert(0, note("lacks_collections", lacking=self._lacking))
        return Sample(
            measure=measure.label,
            sign=panel.direction(measure) or 1,
            systems=panel.systems,
            bounds=measure.bounds,
            strata=[_of_collections(strata)] if panel.of_means else strata,
            of_collections=panel.of_means,
            conditions=conditions,
            notes=self._notes,
        )

    def _stratum(self, part: Part) -> Stratum:
        """Lines up a collection with its human sample, and refuses one that is too small to test."""
        stratum, where = self._lined_up(part, is_human=False), self._panel.where(part)
        if self._panel.of_means:
            return stratum
        if len(stratum.topics) < 2:
            raise InputError(f"at least two topics are needed; the comparison{where} has {len(stratum.topics)}")
        if stratum.units < 2:
            raise InputError(f"at least two clusters are needed; the topics{where} are all in one")
        return stratum.replace(human=self._human(part.human, stratum)) if part.human else stratum

    def _lined_up(self, part: Part, *, is_human: bool) -> Stratum:
        tables = self._tables(part)
        topics, gaps = self._settle_gaps(part, tables, self._weighted_topics(part), is_human)
        unanswered = {at: part.unanswered.get(self._panel.systems[at], frozenset()) for at in tables}
        if self._measure.definition.zero_if_unanswered and len(set(unanswered.values())) > 1:
            self._refuse_rewarding_zeros(tables, unanswered)
        rows: dict[int, list[Sequence[float]]] = {
            at: [column.lined_up(topics) for column in repeated.values()] for at, repeated in tables.items()
        }
        zero = floored_log(0.0) if self._is_geometric else 0.0
        stand_in = zero if self._stand_in is None else self._stand_in
        for at in gaps:
            rows[at] = [[stand_in if isnan(score) else score for score in row] for row in rows[at]]
        return Stratum(
            name=part.name,
            topics=topics,
            columns={at: each[0] if len(each) == 1 else list(map(mean, zip(*each))) for at, each in rows.items()},
            seeds={at: each for at, each in rows.items() if len(each) > 1},
            absent={at: each.union(gaps.get(at, ())) for at, each in unanswered.items() if each or at in gaps},
            **{field: _picked(getattr(part, field), topics) for field in PER_TOPIC},
        )

    def _tables(self, part: Part) -> dict[int, Repeated]:
        """Gives the scores of the systems that have this collection, by their position."""
        found, tables = part.scores.get(self._measure.identity, {}), {}
        several = len(self._panel.parts) > 1
        may_be_skipped = several and any(any(repeated.values()) for repeated in found.values())
        for position, system in enumerate(self._panel.systems):
            if system in found and (not several or any(found[system].values())):
                tables[position] = _one_assessor(found[system]) if self._panel.assessed else found[system]
            elif may_be_skipped and self._missing == "skip":
                self._lacking.setdefault(system, []).append(part.name)
            else:
                advice = 'outside a gate, missing="skip" (--missing skip) leaves it out there'
                raise InputError(
                    f"{quoted(system)} has no scores for {quoted(self._measure.label)}{self._panel.where(part)}; "
                    + (advice if may_be_skipped else "choose with -m")
                )
        return tables

    def _collection(self, part: Part) -> str | None:
        """Names the collection for a note, if there are several."""
        return part.name if len(self._panel.parts) > 1 else None

    def _weighted_topics(self, part: Part) -> Sequence[str]:
        topics = part.topics[self._measure.identity]
        if part.weights is None or all(map(part.weights.__getitem__, topics)):
            return topics
        self._notes.append(note("zero_weights", collection=self._collection(part)))
        return [topic for topic in topics if part.weights[topic]]

    def _settle_gaps(
        self, part: Part, tables: Mapping[int, Repeated], topics: Sequence[str], is_human: bool
    ) -> tuple[Sequence[str], dict[int, set[str]]]:
        """Applies `missing`. Returns the topics to use, and those on which each system's score is to be made up."""
        every = len(part.topics[self._measure.identity])
        short = [
            (at, seed, column)
            for at, repeated in tables.items()
            for seed, column in repeated.items()
            if len(column) < every and not all(map(column.__contains__, topics))
        ]
        if not short:
            return topics, {}
        label, systems = self._measure.label, self._panel.systems
        if self._missing == "error":
            at, seed, column = short[0]
            subject = (f"seed {quoted(seed)} of " if seed else "") + quoted(systems[at])
            lacking = listed(topic for topic in topics if topic not in column)
            raise InputError(
                f"{subject} has no {'human ' if is_human else ''}{label} for topic {lacking}{self._panel.where(part)}. "
                + _advice_on_gaps(column, topics)
            )
        facts = {"total": len(topics), "measure": label, "collection": self._collection(part), "is_human": is_human}
        if self._missing == "skip":
            complete = set(topics).intersection(*(column for _, _, column in short))
            by_group = _count_gaps(part, short, topics, systems)
            self._notes.append(note("gaps_skipped", count=len(topics) - len(complete), by_group=by_group, **facts))
            return [topic for topic in topics if topic in complete], {}
        gaps = _gaps_to_fill(short, topics)
        if self._stand_in is not None:
            return topics, gaps
        if not self._is_geometric:
            self._refuse_rewarding_zeros(tables, gaps)
        self._notes.append(note("gaps_filled", counts={systems[at]: len(each) for at, each in gaps.items()}, **facts))
        return topics, gaps

    def _refuse_rewarding_zeros(self, tables: Mapping[int, Repeated], absent: Mapping[int, Collection[str]]) -> None:
        """Refuses to count an absent score as zero where that would improve a system's standing."""
        columns = chain.from_iterable(repeated.values() for repeated in tables.values())
        if self._panel.direction(self._measure) < 0:
            reason = "lower is better"
        elif self._measure.name in ("utility", "yaap") or any(min(each.values(), default=0) < 0 for each in columns):
            reason = "scores can be negative"
        else:
            return
        at = next(at for at, topics in absent.items() if topics)
        raise InputError(
            f"{quoted(self._panel.systems[at])} lacks topic {listed(sorted(absent[at]), 3)}, and a zero there would "
            f"reward it: on {self._measure.label}, {reason}. Complete its scores, or compare on other measures"
        )

    def _human(self, part: Part, model: Stratum) -> Stratum:
        """Lines up the human scores on those of their topics that the model's stratum has kept."""
        human, kept = self._lined_up(part, is_human=True), set(model.topics)
        human = _subset(human, [at for at, topic in enumerate(human.topics) if topic in kept])
        count = len(human.topics)
        if count < 3:
            raise InputError(f"at least three human-judged topics are needed; there are {count}")
        if count < len(model.topics):
            self._notes.append(note("human_sample", count=count, total=len(model.topics)))
        if count < _FEW:
            self._notes.append(note("few_human_topics", limit=_FEW))
        return human

    def _check_seeds(self, strata: Sequence[Stratum]) -> None:
        """Notes the systems with few seeds, if any system has several."""
        if not any(stratum.seeds for stratum in strata):
            return
        counts = {}
        for at, system in enumerate(self._panel.systems):
            having = [part for part, stratum in zip(self._panel.parts, strata) if at in stratum.columns]
            counts[system] = self._count_seeds(system, having) if having else 0
        if single := [system for system, count in counts.items() if count == 1]:
            self._notes.append(note("one_seed", systems=single))
        if double := [system for system, count in counts.items() if count == 2]:
            self._notes.append(note("two_seeds", systems=double))

    def _count_seeds(self, system: str, parts: Sequence[Part]) -> int:
        """Counts a system's seeds, which must be the same on every collection. A lone seed may have any name."""
        first, *others = (list(part.scores[self._measure.identity][system]) for part in parts)
        for part, seeds in zip(parts[1:], others):
            if seeds != first and not len(seeds) == len(first) == 1:
                raise InputError(
                    f"{quoted(system)} needs the same seeds on every collection, but has {listed(first)} on "
                    f"{quoted(parts[0].name)} and {listed(seeds)} on {quoted(part.name)}"
                )
        return len(first)


def _of_collections(strata: Sequence[Stratum]) -> Stratum:
    """Makes the collections the topics, for the systems that have a mean on each."""
    if len(strata) < 2:
        raise InputError("one mean alone cannot be tested; that needs per-topic scores, or means on more collections")
    if len({stratum.weight for stratum in strata}) > 1:
        raise InputError(f"scores with {MEANS} take no weights: each collection is one observation")
    complete = [at for at in strata[0].columns if all(at in stratum.columns for stratum in strata)]
    repeated = [at for at in complete if at in strata[0].seeds]
    return Stratum(
        topics=[stratum.name for stratum in strata],
        columns={at: [stratum.columns[at][0] for stratum in strata] for at in complete},
        seeds={at: list(zip(*(chain.from_iterable(each.seeds[at]) for each in strata))) for at in repeated},
    )


def _one_assessor(repeated: Repeated) -> Repeated:
    """Merges the columns of assessors who each scored other topics."""
    merged = {topic: score for column in repeated.values() for topic, score in column.items()}
    if len(merged) < sum(map(len, repeated.values())):
        raise InputError(
            "a topic has a score for each assessor, which only the models can use. To average them, pass "
            "columns={'assessor': ''}, average_repeats=True (--column assessor= --average-repeats)"
        )
    return {"": ScoreColumn.of(merged, merged)}


def _count_gaps(
    part: Part, short: Sequence[tuple[int, str, ScoreColumn]], topics: Sequence[str], systems: Sequence[str]
) -> dict[str | None, dict[str, int]]:
    """Counts the topics that some seed of each system lacks: in all, under None, and in each collection or slice.

    It counts those that are present and subtracts, since a sparse table has far more gaps than scores.
    """

    def sizes(present: Collection[str]) -> Counter[str | None]:
        counts: Counter[str | None] = Counter({None: len(present)})
        counts.update(name for topic in present for name in (part.slices[topic] if part.slices else [part.name]))
        return counts

    wanted = set(topics)
    present: dict[str, set[str]] = {}
    for at, _, column in short:
        present[systems[at]] = present.get(systems[at], wanted).intersection(column)
    held = {system: sizes(own) for system, own in present.items()}
    return {group: {system: size - held[system][group] for system in held} for group, size in sizes(topics).items()}


def _gaps_to_fill(short: Sequence[tuple[int, str, ScoreColumn]], topics: Sequence[str]) -> dict[int, set[str]]:
    if len(short) * len(topics) > MAX_FILLED_CELLS:
        raise InputError(f"filling this table with zeros would pass the limit of {MAX_FILLED_CELLS:,} cells")
    wanted = set(topics)
    gaps: dict[int, set[str]] = {}
    for at, _, column in short:
        gaps.setdefault(at, set()).update(wanted.difference(column))
    return gaps


def _advice_on_gaps(column: ScoreColumn, topics: Sequence[str]) -> str:
    """Says what to do about empty cells. Filling or skipping them would hide ids that fail to match."""
    from ..formats.scores.series import unlike_ids

    if unlike := unlike_ids(list(column), topics):
        return unlike
    if 2 * len(column.topics) < len(topics):
        return f"It has only {len(column.topics):,} of the {len(topics):,} topics; check that the ids match"
    return 'Choose missing="zero" or "skip" (--missing) to go on'


def _picked(values: Any, keys: Sequence[object]) -> Any:
    """Lists the values at these topics or positions. None, for a design that is not in use, stays None."""
    return None if values is None else list(map(values.__getitem__, keys))


def _subset(stratum: Stratum, positions: Sequence[int]) -> Stratum:
    """Keeps some topics of a stratum that has no repeats."""
    return stratum.replace(
        columns={at: _picked(column, positions) for at, column in stratum.columns.items()},
        **{field: _picked(getattr(stratum, field), positions) for field in ("topics", *PER_TOPIC)},
    )


def groups_of(panel: Panel, overall: Sample) -> tuple[list[Sample], list[str]]:
    """Makes a sample of each collection or slice that can be tested, and notes on the slices."""
    if len(overall.strata) > 1:
        return list(map(overall.within, overall.strata)), []
    slices, whole = panel.parts[0].slices, overall.strata[0]
    if slices is None:
        return [], []
    members: dict[str, list[int]] = {}
    for position, topic in enumerate(whole.topics):
        for name in slices[str(topic)]:
            members.setdefault(name, []).append(position)
    strata = [_subset(whole, members[name]).replace(name=name) for name in sorted(members)]
    unit = "topic" if whole.clusters is None else "cluster"
    notes: list[str] = []
    if single := [each.name for each in strata if each.units == 1]:
        notes.append(note("untested_slices", unit=unit, slices=single))
    if small := [each.name for each in strata if 1 < each.units < _FEW]:
        notes.append(note("small_slices", limit=_FEW, unit=unit, slices=small))
    return [overall.within(stratum) for stratum in strata if stratum.units > 1], notes
