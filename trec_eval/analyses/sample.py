# SPDX-License-Identifier: MIT
"""One measure's scores, lined up by topic, and the estimate that their design gives."""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from math import fsum
from operator import mul

from .._records import Record
from ..numerics.differences import Differences, largest, mean
from ..numerics.estimate import summed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from ..numerics.designs import Assisted, Jackknife, SeedNoise
    from ..numerics.estimate import Estimate

    Column = Sequence[float]


class Stratum(Record):
    """Topics drawn from one population. Systems go by their position; one that lacks these topics is absent."""

    name: str = ""
    weight: float = 1.0  # Those of a sample's strata add up to 1.
    topics: Sequence[object]
    columns: Mapping[int, Column]  # Averaged over the seeds.
    seeds: Mapping[int, Sequence[Column]] = {}  # Of the systems that have several.
    absent: Mapping[int, frozenset[str]] = {}  # Topics whose score stands in for an answer.
    clusters: Sequence[str] | None = None
    weights: Sequence[float] | None = None
    human: Stratum | None = None

    @property
    def is_grouped(self) -> bool:
        return self.clusters is not None or self.weights is not None

    @cached_property
    def _members(self) -> list[list[int]]:
        members: dict[object, list[int]] = {}
        for position, cluster in enumerate(self.clusters or self.topics):
            members.setdefault(cluster, []).append(position)
        return list(members.values())

    @property
    def units(self) -> int:
        """How many independent observations there are."""
        return len(self._members) if self.clusters is not None else len(self.topics)

    @cached_property
    def _relative_weights(self) -> Sequence[float]:
        top = max(self.weights or [1.0])
        return [max(weight / top, 1e-100) for weight in self.weights or [1.0] * len(self.topics)]

    @cached_property
    def _totals(self) -> list[float]:
        return [fsum(map(self._relative_weights.__getitem__, members)) for members in self._members]

    @cached_property
    def _jackknife(self) -> Jackknife:
        from ..numerics.designs import Jackknife

        total = fsum(self._totals)
        return Jackknife([each / total for each in self._totals])

    @cached_property
    def _unit_columns(self) -> Mapping[int, Column]:
        if self.clusters is None:
            return self.columns
        means = {}
        for system, column in self.columns.items():
            weighted = list(map(mul, column, self._relative_weights))
            sums = (fsum(map(weighted.__getitem__, members)) for members in self._members)
            means[system] = [each / total for each, total in zip(sums, self._totals)]
        return means

    def observations(self, system: int) -> Column:
        """The scores of the independent units: topics, clusters, or human-judged topics."""
        return self.human.columns[system] if self.human else self._unit_columns[system]

    def shares(self) -> Sequence[float]:
        """Of each observation in the mean."""
        if self.is_grouped:
            return self._jackknife.shares
        count = len((self.human or self).topics)
        return [1 / count] * count

    def differences(self, a: int, b: int | None) -> Differences:
        return _minus(self.columns, a, b)

    def assisted(self, a: int, b: int | None = None) -> Assisted | None:
        if self.human is None:
            return None
        from ..numerics.designs import assisted

        return assisted(self.human.differences(a, b), self.differences(a, b), self._human_positions)

    @cached_property
    def _human_positions(self) -> list[int]:
        positions = {topic: at for at, topic in enumerate(self.topics)}
        return [positions[topic] for topic in (self.human or self).topics]

    def estimate(self, a: int, b: int | None) -> Estimate:
        """Of a - b, or of a alone. Each design has its line here."""
        if corrected := self.assisted(a, b):
            return corrected.estimate
        if self.is_grouped:
            units = _minus(self._unit_columns, a, b)
            return self._jackknife.estimate(units.values, units.scale)
        return self.differences(a, b).estimate

    def raised(self, system: int, score: float) -> Stratum:
        """With this score in place of the system's stand-ins."""
        absent = self.absent.get(system, ())

        def filled(column: Column) -> Column:
            return [score if topic in absent else value for topic, value in zip(self.topics, column)]

        return self.replace(
            columns={**self.columns, system: filled(self.columns[system])},
            seeds={at: list(map(filled, rows)) if at == system else rows for at, rows in self.seeds.items()},
            human=self.human and self.human.raised(system, score),
        )


def _minus(columns: Mapping[int, Column], a: int, b: int | None) -> Differences:
    if b is None:
        return Differences(list(columns[a]), largest(columns[a]))
    return Differences.between(columns[a], columns[b])


class Sample(Record):
    measure: str | None
    sign: int = 1  # -1 if lower is better.
    systems: Sequence[str]
    strata: Sequence[Stratum]
    group: str | None = None  # The collection or slice, if it is not all of the topics.
    conditions: Sequence[str] = ()  # Phrases on how the scores came about.
    notes: Sequence[str] = ()

    @cached_property
    def present(self) -> Sequence[int]:
        """The systems that have every stratum."""
        return [at for at in range(len(self.systems)) if all(at in stratum.columns for stratum in self.strata)]

    @property
    def is_plain(self) -> bool:
        """Whether the topics are independent and equal, each with one true score."""
        first = self.strata[0]
        return len(self.strata) == 1 and not (first.is_grouped or first.seeds or first.human)

    @property
    def size(self) -> int:
        return sum(len(stratum.topics) for stratum in self.strata)

    @cached_property
    def topics(self) -> list[str]:
        prefixed = len(self.strata) > 1
        return [f"{each.name}/{topic}" if prefixed else str(topic) for each in self.strata for topic in each.topics]

    def column(self, system: int) -> Column:
        if len(self.strata) == 1:
            return self.strata[0].columns[system]
        return list(chain.from_iterable(stratum.columns[system] for stratum in self.strata))

    def differences(self, a: int, b: int) -> Differences:
        """Topic by topic, whatever the design."""
        return Differences.between(self.column(a), self.column(b))

    @cached_property
    def seed_noise(self) -> Mapping[int, SeedNoise]:
        repeated = [system for system in self.present if system in self.strata[0].seeds]
        if not repeated:
            return {}
        from ..numerics.designs import seed_noise

        weights = [stratum.weight for stratum in self.strata]
        return {at: seed_noise([stratum.seeds[at] for stratum in self.strata], weights) for at in repeated}

    def estimate(self, a: int, b: int | None = None) -> Estimate:
        """Of the mean of a - b, or of a alone."""
        if len(self.strata) == 1:
            estimate = self.strata[0].estimate(a, b)
        else:
            estimate = summed([stratum.estimate(a, b).times(stratum.weight) for stratum in self.strata])
        if self.seed_noise:
            from ..numerics.designs import with_seed_noise

            return with_seed_noise(estimate, [noise for at, noise in self.seed_noise.items() if at in (a, b)])
        return estimate

    @cached_property
    def means(self) -> Mapping[int, float]:
        if self.is_plain:
            return {at: mean(self.column(at)) for at in self.present}
        return {at: self.estimate(at).mean for at in self.present}

    def within(self, stratum: Stratum) -> Sample:
        return self.replace(strata=[stratum.replace(weight=1.0)], group=stratum.name)

    def of_strata(self) -> Sample:
        """The strata as the topics of a sample of their own, for claims about further ones."""
        strata = self.strata
        columns = {at: [stratum.estimate(at, None).mean for stratum in strata] for at in self.present}
        seeds = {at: list(zip(*(map(mean, stratum.seeds[at]) for stratum in strata))) for at in self.seed_noise}
        return self.replace(strata=[Stratum(topics=[stratum.name for stratum in strata], columns=columns, seeds=seeds)])
