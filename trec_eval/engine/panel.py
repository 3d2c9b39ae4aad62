# SPDX-License-Identifier: MIT
"""Scores by system, measure and topic, with everything that decides how they may be analysed."""

from __future__ import annotations

from functools import cached_property

from .._notes import note
from .._records import Record
from ..errors import InputError, UnknownName, listed, quoted
from ..formats.scores.score_column import in_pairing_order
from ..scoring.choice import bearing_on, catalog_direction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

    from .._notes import Note
    from ..formats.scores.reading import Reading
    from ..formats.scores.score_column import ScoreColumn
    from ..measures.spelling import Measure

    # A system's scores by seed. One that ran once has the seed "".
    Repeated = Mapping[str, ScoreColumn]

COLLECTIONS, SLICES, CLUSTERS, WEIGHTS = "collections", "slices", "clusters", "weights"
REPEATS, HUMAN, ASSESSORS = "repeats", "a human sample", "assessors"
MEANS = "one mean a collection"
# The designs that give each topic one value. Each names a field of both `Part` and `Stratum`.
PER_TOPIC = (CLUSTERS, WEIGHTS)
# The sets of designs that have an estimator, and so do their subsets.
_DEFINED = (
    {COLLECTIONS, CLUSTERS, WEIGHTS},
    {SLICES, CLUSTERS, WEIGHTS},
    {COLLECTIONS, REPEATS},
    {MEANS, REPEATS},
    {HUMAN},
)
UNNAMED = "score"


class Part(Record):
    """The scores of one collection, with its design. Measures go by their identity."""

    name: str = ""
    weight: float = 1.0
    scores: Mapping[Hashable, Mapping[str, Repeated]]  # By measure, then by system.
    topics: Mapping[Hashable, Sequence[str]]  # By measure, in pairing order, even if all their cells are empty.
    unanswered: Mapping[str, frozenset[str]] = {}  # By system.
    depths: Mapping[str, int] = {}  # By system, where known.
    misordered: Mapping[str, int] = {}  # By system: how many topics have scores that contradict their ranks.
    conditions: Sequence[Note] = ()  # How the scores were computed.
    attributes: Mapping[str, Mapping[str, object]] = {}  # By column, then by topic.
    slices: Mapping[str, tuple[str, ...]] | None = None  # Several for a topic, if they are overlapping tags.
    clusters: Mapping[str, str] | None = None
    weights: Mapping[str, float] | None = None
    human: Part | None = None  # Scores by human judgments, on a sample of the topics.

    def all_topics(self) -> list[str]:
        listings = list({id(topics): topics for topics in self.topics.values()}.values())  # Measures share theirs.
        return list(listings[0]) if len(listings) == 1 else in_pairing_order(set().union(*listings))

    def renamed(self, measure: Measure) -> Part:
        """Files the scores of the only measure under another one."""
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

    def notes(self, measures: Sequence[Measure]) -> Iterator[Note]:
        """Notes the topics that runs leave unanswered, and depths that differ within the reach of these measures."""
        if counts := {system: len(topics) for system, topics in self.unanswered.items() if topics}:
            yield note("unanswered", counts=counts, total=len(self.all_topics()))
        if len(set(self.depths.values())) > 1:
            shallow = min(self.depths, key=self.depths.__getitem__)
            deep = max(self.depths, key=self.depths.__getitem__)
            least, most = self.depths[shallow], self.depths[deep]
            if affected := [measure.label for measure in measures if measure.reach > least]:
                yield note("unequal_depths", shallow=shallow, least=least, deep=deep, most=most, measures=affected)


class Panel(Record):
    """The scores of one or more collections. A panel is built whole, and every change makes a new one."""

    systems: Sequence[str]
    measures: Sequence[Measure]
    parts: Sequence[Part]
    directions: Mapping[Hashable, int] = {}  # Of measures outside the catalog, where the user gave them.
    directed_by_name: frozenset[Hashable] = frozenset()  # The measures that `better` named. A gate must check them.
    remarks: Sequence[str] = ()  # Notes on how it came about.
    chosen: bool = True  # The user named the measures. Otherwise they are all that were stored.
    reading: Reading | None = None  # How score files were read, if the scores came from any.
    factors: Mapping[str, Mapping[str, str]] = {}  # By system: its level of each factor, if the systems form a grid.
    assessed: bool = False  # What stands for seeds are assessors.
    of_means: bool = False  # Each collection has one score, its mean, and no topics.

    def direction(self, measure: Measure) -> int:
        """Returns 1 if higher is better, -1 if lower is, and 0 if nobody has said."""
        return catalog_direction(measure) or self.directions.get(measure.identity, 0)

    @property
    def design(self) -> list[str]:
        """Names the ways in which the scores are more than one run's on independent, equal topics."""
        repeated = (len(each) > 1 for part in self.parts for table in part.scores.values() for each in table.values())
        found = {
            COLLECTIONS: len(self.parts) > 1 and not self.of_means,
            MEANS: self.of_means,
            **{name: any(getattr(part, name) is not None for part in self.parts) for name in (SLICES, *PER_TOPIC)},
            ASSESSORS if self.assessed else REPEATS: any(repeated),
            HUMAN: any(part.human for part in self.parts),
        }
        return [name for name, present in found.items() if present]

    @property
    def comparable_design(self) -> list[str]:
        """Names the design less the assessors, which comparisons take only where each topic has one."""
        return [name for name in self.design if name != ASSESSORS]

    def checked(self) -> Panel:
        """Returns the panel, unless its designs have no estimator together."""
        design = self.comparable_design
        if not any(set(design) <= defined for defined in _DEFINED):
            raise InputError(
                f"there is no valid test for {' and '.join(design)} together. Clusters and weights may sit inside "
                "collections or slices, and repeats may span collections; leave one out, or analyse its parts apart"
            )
        return self

    def refuse_design(self, analysis: str, allowed: Collection[str] = (), advice: str = "") -> None:
        """Refuses any design that an analysis does not allow, by name."""
        if refused := [name for name in self.design if name not in allowed]:
            ending = f"; {advice}" if advice else ""
            raise InputError(f"{analysis} does not handle scores with {' and '.join(refused)}{ending}")

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.systems)

    def system(self, name: object) -> str:
        """Returns the name as text, unless no system has it."""
        if str(name) not in self._names:
            raise UnknownName(f"no system {quoted(str(name))}; available: {listed(self.systems)}")
        return str(name)

    def narrowed(self, systems: Sequence[str] | None = None, measures: Sequence[Measure] | None = None) -> Panel:
        systems, measures = systems or self.systems, measures or self.measures
        parts = [part.narrowed(systems, measures) for part in self.parts]
        return self.replace(systems=systems, measures=measures, parts=parts)

    def noting(self, *remarks: str) -> Panel:
        return self.replace(remarks=[*self.remarks, *remarks])

    def keeping(self, measures: Sequence[Measure], reason: str = "") -> Panel:
        """Narrows the panel to these measures, with a note on the others."""
        kept = {measure.identity for measure in measures}
        others = [measure.label for measure in self.measures if measure.identity not in kept]
        narrowed = self.narrowed(measures=measures)
        return narrowed.noting(note("measures_left_out", measures=others, reason=reason)) if others else narrowed

    def renamed(self, measure: Measure) -> Panel:
        """Gives the only measure another name, which must point the same way."""
        sign = self.direction(self.measures[0])
        if sign * catalog_direction(measure) < 0:
            raise InputError(f"{quoted(self.measures[0].label)} and {quoted(measure.label)} point opposite ways")
        parts = [part.renamed(measure) for part in self.parts]
        return self.replace(measures=[measure], parts=parts, directions={measure.identity: sign} if sign else {})

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(self.topic_label(part, topic) for part in self.parts for topic in part.all_topics())

    def where(self, part: Part) -> str:
        """Names the collection for an error message, if there are several."""
        return f" on {quoted(part.name)}" if len(self.parts) > 1 else ""

    def topic_label(self, part: Part, topic: str) -> str:
        if self.of_means:
            return part.name
        return f"{part.name}/{topic}" if len(self.parts) > 1 else topic

    def cells(self, measure: Measure) -> Iterator[tuple[Part, str, str, ScoreColumn]]:
        """Yields each collection, system and seed (or assessor), with its scores on a measure."""
        for part in self.parts:
            for system, repeated in part.scores.get(measure.identity, {}).items():
                for seed, column in repeated.items():
                    yield part, system, seed, column

    @property
    def conditions(self) -> list[str]:
        """Lists how the scores were computed, naming the collections where a condition does not hold for all."""
        places: dict[str, list[str]] = {}
        for part in self.parts:
            own = bearing_on(self.measures, part.conditions)
            human = bearing_on(self.measures, part.human.conditions) if part.human else []
            human_only = [note("human_condition", condition=each) for each in human if each not in own]
            for condition in [*own, *human_only]:
                places.setdefault(condition, []).append(part.name)
        return [
            each if len(names) == len(self.parts) else note("local_condition", condition=each, collections=names)
            for each, names in places.items()
        ]

    @property
    def notes(self) -> list[str]:
        """Lists the notes on the data, and then one on the measures whose direction nobody gave."""
        notes = self.data_notes
        if assumed := [measure.label for measure in self.measures if not self.direction(measure)]:
            notes.append(note("direction_assumed", measures=assumed))
        return notes

    @property
    def data_notes(self) -> list[str]:
        """Lists the notes that matter even to an analysis for which direction does not."""
        notes = [*(self.reading.notes if self.reading else ()), *self.remarks]
        for part in self.parts:
            found = part.notes(self.measures)
            if len(self.parts) > 1:
                found = (note("local_remark", remark=each, collections=[part.name]) for each in found)
            notes += found
        return notes
