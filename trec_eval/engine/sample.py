# SPDX-License-Identifier: MIT
"""One measure's scores, lined up by topic, and the estimate that their design gives."""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from math import fsum, inf
from operator import mul, truediv

from .._records import Record
from ..numerics import one_mean
from ..numerics.differences import Differences, by_distance, largest, mean, summed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from ..numerics.designs import Assisted, Jackknife, SeedNoise
    from ..numerics.differences import Estimate

    Column = Sequence[float]

_MANY_SCORES = 100_000  # With fewer, subtracting the scores takes little time, and keeps every digit.


class Clusters(list[str]):
    """The cluster of each topic. Measures may share the list, which is never changed."""

    @cached_property
    def members(self) -> list[list[int]]:
        """The positions of each cluster's topics."""
        members: dict[str, list[int]] = {}
        for position, cluster in enumerate(self):
            members.setdefault(cluster, []).append(position)
        return list(members.values())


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
        if self.clusters is None:
            return [[position] for position in range(len(self.topics))]
        return (self.clusters if isinstance(self.clusters, Clusters) else Clusters(self.clusters)).members

    @property
    def units(self) -> int:
        """How many independent observations there are."""
        return len(self._members) if self.clusters is not None else len(self.topics)

    @cached_property
    def _relative_weights(self) -> Sequence[float]:
        top = max(self.weights or [1.0])
        return [max(weight / top, 1e-100) for weight in self.weights or ()]

    def _sums(self, values: Sequence[float]) -> list[float]:
        """Add up the topics' values within each cluster."""
        return [fsum(map(values.__getitem__, members)) for members in self._members]

    @cached_property
    def _totals(self) -> Sequence[float]:
        return self._sums(self._relative_weights) if self.weights else list(map(len, self._members))

    @cached_property
    def _jackknife(self) -> Jackknife:
        from ..numerics.designs import Jackknife

        total = fsum(self._totals)
        return Jackknife([each / total for each in self._totals])

    @cached_property
    def _cluster_means(self) -> dict[int, Column]:
        return {}

    def observations(self, system: int) -> Column:
        """Returns the scores of the independent units: topics, clusters, or human-judged topics."""
        column = (self.human or self).columns[system]
        if self.clusters is None:
            return column
        if system not in self._cluster_means:
            weighted = list(map(mul, column, self._relative_weights)) if self.weights else column
            self._cluster_means[system] = list(map(truediv, self._sums(weighted), self._totals))
        return self._cluster_means[system]

    def shares(self) -> Sequence[float]:
        """Returns each observation's share in the mean."""
        if self.is_grouped:
            return self._jackknife.shares
        count = len((self.human or self).topics)
        return [1 / count] * count

    def differences(self, a: int, b: int | None) -> Differences:
        return _minus(self.columns.__getitem__, a, b)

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
        """Estimates the mean of a - b, or of a alone. Each design has its line here."""
        if corrected := self.assisted(a, b):
            return corrected.estimate
        if self.is_grouped:
            units = _minus(self.observations, a, b)
            return self._jackknife.estimate(units.values, units.scale)
        return self.differences(a, b).estimate

    def raised(self, system: int, score: float) -> Stratum:
        """Returns a copy that has this score in place of the system's stand-ins."""
        absent = self.absent.get(system, ())

        def filled(column: Column) -> Column:
            return [score if topic in absent else value for topic, value in zip(self.topics, column)]

        return self.replace(
            columns={**self.columns, system: filled(self.columns[system])},
            seeds={at: list(map(filled, rows)) if at == system else rows for at, rows in self.seeds.items()},
            human=self.human and self.human.raised(system, score),
        )


def _minus(column: Callable[[int], Column], a: int, b: int | None) -> Differences:
    if b is None:
        return Differences(list(column(a)), largest(column(a)))
    return Differences.between(column(a), column(b))


class Sample(Record):
    measure: str | None
    sign: int = 1  # -1 if lower is better.
    bounds: tuple[float, float] = (-inf, inf)  # The range of the measure, where the catalog knows it.
    systems: Sequence[str]
    strata: Sequence[Stratum]
    group: str | None = None  # The collection or slice, if it is not all of the topics.
    of_collections: bool = False  # Its topics are whole collections, each with its mean.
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
    def backs_claims(self) -> bool:
        """Whether a verdict may rest on it. A few collections say too little about new ones."""
        return not self.of_collections or self.size >= one_mean.FEWEST_COLLECTIONS

    @property
    def pools_variance(self) -> bool:
        """Whether a corrected finding must also hold with the variance that is pooled over all systems."""
        return self.of_collections and len(self.present) > 2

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
        """Subtracts b from a topic by topic, whatever the design.

        The test and the report both ask, so the answers are kept, while they are fewer than the systems.
        """
        if (a, b) in self._kept_differences:
            return self._kept_differences[a, b]
        scale = max(self._largest_score(a), self._largest_score(b))
        if self.is_plain and self.size * len(self.systems) >= _MANY_SCORES:
            differences = by_distance(self.column(a), self.column(b), self.means[a] - self.means[b], scale)
        else:
            differences = Differences.between(self.column(a), self.column(b), scale=scale)
        if len(self._kept_differences) < len(self.systems):
            self._kept_differences[a, b] = differences
        return differences

    @cached_property
    def _kept_differences(self) -> dict[tuple[int, int], Differences]:
        return {}

    def _largest_score(self, system: int) -> float:
        if system not in self._largest_scores:
            self._largest_scores[system] = largest(self.column(system))
        return self._largest_scores[system]

    @cached_property
    def _largest_scores(self) -> dict[int, float]:
        return {}

    @cached_property
    def seed_noise(self) -> Mapping[int, SeedNoise]:
        repeated = [system for system in self.present if system in self.strata[0].seeds]
        if not repeated:
            return {}
        from ..numerics.designs import seed_noise

        weights = [stratum.weight for stratum in self.strata]
        return {at: seed_noise([stratum.seeds[at] for stratum in self.strata], weights) for at in repeated}

    def estimate(self, a: int, b: int | None = None) -> Estimate:
        """Estimates the mean of a - b, or of a alone."""
        if len(self.strata) == 1:
            estimate = self.strata[0].estimate(a, b)
        else:
            estimate = summed([stratum.estimate(a, b).times(stratum.weight) for stratum in self.strata])
        if self.seed_noise:
            from ..numerics.designs import with_seed_noise

            estimate = with_seed_noise(estimate, [noise for at, noise in self.seed_noise.items() if at in (a, b)])
        return one_mean.with_skew(self.strata[0].differences(a, b), estimate) if self.of_collections else estimate

    def mean_interval(self, system: int, level: float) -> tuple[float, float] | None:
        """Return the interval for one system's mean, or None if its scores cannot back one."""
        if not self.backs_claims:
            return None
        scores = [score for stratum in self.strata for score in (stratum.human or stratum).columns[system]]
        in_range = self.bounds[0] <= min(scores) and max(scores) <= self.bounds[1]  # A file may hold percentages.
        bounds = self.bounds if in_range else one_mean.UNBOUNDED
        if self.is_plain:
            return one_mean.mean_interval(scores, level, bounds)
        estimate = self.estimate(system)
        groups = [
            (stratum.observations(system), [stratum.weight * share for share in stratum.shares()])
            for stratum in self.strata
        ]
        if one_mean.are_binary(scores):
            units = 1 / fsum(share * share for _, shares in groups for share in shares)
            return one_mean.proportion_interval(estimate, units, len(scores), level)
        # The error of a model-assisted mean is that of a regression's residuals, whose skew is not the scores'.
        skew = 0.0 if self.strata[0].human else one_mean.skew_of_weighted_mean(groups)
        return one_mean.skewed_interval(estimate, skew, level, bounds)

    @cached_property
    def means(self) -> Mapping[int, float]:
        if self.is_plain:
            return {at: mean(self.column(at)) for at in self.present}
        return {at: self.estimate(at).mean for at in self.present}

    @cached_property
    def largest_mean(self) -> float:
        """The largest absolute mean, which sets the digits of every row of a table."""
        return max(map(abs, self.means.values()), default=1.0)

    def within(self, stratum: Stratum) -> Sample:
        return self.replace(strata=[stratum.replace(weight=1.0)], group=stratum.name)

    def of_strata(self) -> Sample:
        """Makes the strata the topics of a sample of their own, for claims about further ones."""
        strata = self.strata
        columns = {at: [stratum.estimate(at, None).mean for stratum in strata] for at in self.present}
        seeds = {at: list(zip(*(map(mean, stratum.seeds[at]) for stratum in strata))) for at in self.seed_noise}
        means = Stratum(topics=[stratum.name for stratum in strata], columns=columns, seeds=seeds)
        return self.replace(strata=[means], of_collections=True)
