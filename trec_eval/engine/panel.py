# SPDX-License-Identifier: MIT
"""Scores by system, measure and topic, with everything that decides how they may be analysed."""

from __future__ import annotations

from functools import cached_property

from .._records import Record
from ..errors import InputError, UnknownName, counted, listed, quoted
from ..formats.scores.score_column import in_pairing_order
from ..scoring.choice import bearing_on, catalog_direction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence

    from ..formats.scores.reading import Reading
    from ..formats.scores.score_column import ScoreColumn
    from ..measures.spelling import Measure

    # A system's scores by seed. One that ran once has the seed "".
    Repeated = Mapping[str, ScoreColumn]

COLLECTIONS, SLICES, CLUSTERS, WEIGHTS = "collections", "slices", "clusters", "weights"
REPEATS, HUMAN, ASSESSORS = "repeats", "a human sample", "assessors"
# The sets of designs that have an estimator, and so do their subsets.
_DEFINED = ({COLLECTIONS, CLUSTERS, WEIGHTS}, {SLICES, CLUSTERS, WEIGHTS}, {COLLECTIONS, REPEATS}, {HUMAN})
UNNAMED = "score"


class Part(Record):
    """One collection. Measures go by their identity."""

    name: str = ""
    weight: float = 1.0
    scores: Mapping[Hashable, Mapping[str, Repeated]]  # By measure, then by system.
    topics: Mapping[Hashable, Sequence[str]]  # By measure, in pairing order, even if all their cells are empty.
    unanswered: Mapping[str, frozenset[str]] = {}  # By system.
    depths: Mapping[str, int] = {}  # By system, where known.
    misordered: Mapping[str, int] = {}  # By system: how many topics have scores that contradict their ranks.
    conditions: Sequence[str] = ()  # Phrases on how the scores were computed.
    attributes: Mapping[str, Mapping[str, object]] = {}  # By column, then by topic.
    slices: Mapping[str, tuple[str, ...]] | None = None  # Several for a topic, if they are overlapping tags.
    clusters: Mapping[str, str] | None = None
    weights: Mapping[str, float] | None = None
    human: Part | None = None  # Scores by human judgments, on a sample of the topics.

    def all_topics(self) -> list[str]:
        listings = list({id(topics): topics for topics in self.topics.values()}.values())  # Measures share theirs.
        return list(listings[0]) if len(listings) == 1 else in_pairing_order(set().union(*listings))

    def renamed(self, measure: Measure) -> Part:
        if not self.scores:
            return self
        [scores], [topics] = self.scores.values(), self.topics.values()
        return self.replace(
            scores={measure.identity: scores},
            topics={measure.identity: topics},
            human=self.human and self.human.renamed(measure),
        )

    def narrowed(self, systems: Sequence[str], measures: Sequence[Measure]) -> Part:
        present = [measure.identity for measure in measures if measure.identity in self.scores]
        kept = set(systems)
        return self.replace(
            scores={key: {name: each for name, each in self.scores[key].items() if name in kept} for key in present},
            topics={key: self.topics[key] for key in present},
            unanswered={name: topics for name, topics in self.unanswered.items() if name in kept},
            depths={name: depth for name, depth in self.depths.items() if name in kept},
            human=self.human and self.human.narrowed(systems, measures),
        )


class Panel(Record):
    """It is built whole, and every change makes a new one."""

    systems: Sequence[str]
    measures: Sequence[Measure]
    parts: Sequence[Part]
    directions: Mapping[Hashable, int] = {}  # Of measures outside the catalog, where the user gave them.
    directed_by_name: frozenset[Hashable] = frozenset()  # The measures that `better` named. A gate must check them.
    remarks: Sequence[str] = ()  # Notes on how it came about.
    chosen: bool = True  # The user named the measures. Otherwise they are all that were stored.
    reading: Reading | None = None  # How score files were read, if the scores came from any.
    assessed: bool = False  # What stands for seeds are assessors.

    def direction(self, measure: Measure) -> int:
        """1 if higher is better, -1 if lower is, and 0 if nobody has said."""
        return catalog_direction(measure) or self.directions.get(measure.identity, 0)

    @property
    def design(self) -> list[str]:
        """The ways in which these are more than one run's scores on independent, equal topics."""
        repeated = (len(each) > 1 for part in self.parts for table in part.scores.values() for each in table.values())
        found = {
            COLLECTIONS: len(self.parts) > 1,
            SLICES: any(part.slices is not None for part in self.parts),
            CLUSTERS: any(part.clusters is not None for part in self.parts),
            WEIGHTS: any(part.weights is not None for part in self.parts),
            ASSESSORS if self.assessed else REPEATS: any(repeated),
            HUMAN: any(part.human for part in self.parts),
        }
        return [name for name, present in found.items() if present]

    @property
    def comparable_design(self) -> list[str]:
        """Comparisons take assessors only if each topic has one, and then they make no difference."""
        return [name for name in self.design if name != ASSESSORS]

    def checked(self) -> Panel:
        design = self.comparable_design
        if not any(set(design) <= defined for defined in _DEFINED):
            raise InputError(
                f"there is no valid test for {' and '.join(design)} together. Clusters and weights may sit inside "
                "collections or slices, and repeats may span collections; leave one out, or analyse its parts apart"
            )
        return self

    def refuse_design(self, analysis: str, allowed: Collection[str] = (), advice: str = "") -> None:
        if refused := [name for name in self.design if name not in allowed]:
            ending = f"; {advice}" if advice else ""
            raise InputError(f"{analysis} does not handle scores with {' and '.join(refused)}{ending}")

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.systems)

    def system(self, name: object) -> str:
        if str(name) not in self._names:
            raise UnknownName(f"no system {quoted(str(name))}; available: {listed(self.systems)}")
        return str(name)

    def narrowed(self, systems: Sequence[str] | None = None, measures: Sequence[Measure] | None = None) -> Panel:
        systems, measures = systems or self.systems, measures or self.measures
        parts = [part.narrowed(systems, measures) for part in self.parts]
        return self.replace(systems=systems, measures=measures, parts=parts)

    def noting(self, *sentences: str) -> Panel:
        return self.replace(remarks=[*self.remarks, *sentences])

    def keeping(self, measures: Sequence[Measure], reason: str = "") -> Panel:
        """Narrowed to these measures, with a note on the others."""
        kept = {measure.identity for measure in measures}
        others = [measure.label for measure in self.measures if measure.identity not in kept]
        narrowed = self.narrowed(measures=measures)
        return narrowed.noting(f"Measures left out{reason}: {listed(others, 8, str)}.") if others else narrowed

    def renamed(self, measure: Measure) -> Panel:
        """With its only measure under another name, which points the same way."""
        sign = self.direction(self.measures[0])
        if sign * catalog_direction(measure) < 0:
            raise InputError(f"{quoted(self.measures[0].label)} and {quoted(measure.label)} point opposite ways")
        parts = [part.renamed(measure) for part in self.parts]
        return self.replace(measures=[measure], parts=parts, directions={measure.identity: sign} if sign else {})

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(self.topic_label(part, topic) for part in self.parts for topic in part.all_topics())

    def where(self, part: Part) -> str:
        """For messages: which collection, if there are several."""
        return f" on {quoted(part.name)}" if len(self.parts) > 1 else ""

    def topic_label(self, part: Part, topic: str) -> str:
        return f"{part.name}/{topic}" if len(self.parts) > 1 else topic

    def cells(self, measure: Measure) -> Iterator[tuple[Part, str, str, ScoreColumn]]:
        """Each collection, system and seed (or assessor), with its scores."""
        for part in self.parts:
            for system, repeated in part.scores.get(measure.identity, {}).items():
                for seed, column in repeated.items():
                    yield part, system, seed, column

    @property
    def conditions(self) -> list[str]:
        """Phrases on how the scores were computed."""
        places: dict[str, list[str]] = {}
        for part in self.parts:
            for phrase in part.conditions:
                places.setdefault(phrase, []).append(part.name)
            for phrase in part.human.conditions if part.human else ():
                if phrase not in part.conditions:
                    places[f"{phrase} for the human scores"] = [part.name]
        return [
            phrase if len(places[phrase]) == len(self.parts) else f"{phrase} on {', '.join(places[phrase])}"
            for phrase in bearing_on(self.measures, list(places))
        ]

    @property
    def notes(self) -> list[str]:
        assumed = listed((measure.label for measure in self.measures if not self.direction(measure)), 8, str)
        return self.data_notes + ([f"Higher is assumed to be better on {assumed} (--better)."] if assumed else [])

    @property
    def data_notes(self) -> list[str]:
        """Those that matter even where direction does not."""
        notes = list(self.reading.notes) if self.reading else []
        notes += self.remarks
        for part in self.parts:
            found = filter(None, [_unanswered_note(part), _depth_note(part, self.measures)])
            notes += [f"On {part.name}: {note}" if len(self.parts) > 1 else note for note in found]
        return notes


def _unanswered_note(part: Part) -> str:
    lacking = [(system, len(topics)) for system, topics in part.unanswered.items() if topics]
    if not lacking:
        return ""
    total = len(part.all_topics())
    shown = listed((f"{count:,} of {total:,} for {system}" for system, count in lacking), 8, str)
    return f"Unanswered topics score as empty rankings: {shown}."


def _depth_note(part: Part, measures: Iterable[Measure]) -> str:
    if len(set(part.depths.values())) < 2:
        return ""
    shallow, deep = (choose(part.depths, key=part.depths.__getitem__) for choose in (min, max))
    least = part.depths[shallow]
    affected = [measure.label for measure in measures if measure.reach > least]
    if not affected:
        return ""
    return (
        f"Runs differ in depth, from {counted(least, 'document')} ({shallow}) to {part.depths[deep]:,} ({deep}), "
        f"which affects {listed(affected, 4, str)}; -M {least} (max_docs_per_topic) would equalise them."
    )
