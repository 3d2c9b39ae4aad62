# SPDX-License-Identifier: MIT
"""Generalizability theory (Brennan, 2001): how far a ranking of systems would hold on other topics."""

from __future__ import annotations

from functools import cached_property
from math import ceil, fsum, inf, prod
from random import Random

from ..._checks import probability, whole
from ..._records import ReadOnlyDict, Record
from ...errors import InputError
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import f_quantile
from ..squares import sums_of_squares
from .design import CROSSED, NESTED
from .two_way import FTest, f_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from .design import Design

PIVOT_DRAWS = 4000


class Reliability(Record):
    """`relative` (E rho^2) is that of the order of the systems, and `absolute` (Phi) that of their scores."""

    topics: int
    relative: float
    absolute: float
    relative_interval: tuple[float, float]
    absolute_interval: tuple[float, float]


class TopicsNeeded(Record):
    """None stands for a target that no number of topics reaches. Intervals are (fewest, most)."""

    target: float
    relative: int | None
    absolute: int | None
    relative_interval: tuple[int | None, int | None]
    absolute_interval: tuple[int | None, int | None]


class Source(Record):
    facets: frozenset[str]  # A nested facet brings the one that it is nested in.
    df: int
    mean_square: float


class Components(Record):
    """`variance` has the components, with negative estimates set to 0; `raw_variance` has them as estimated."""

    design: str
    sizes: Mapping[str, float]  # In the nested design, "topic" is the harmonic mean of the collections' sizes.
    topics: int  # Those of all collections.
    sources: Mapping[str, Source]

    @property
    def mean_squares(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: source.mean_square for name, source in self.sources.items()})

    @property
    def raw_variance(self) -> Mapping[str, float]:
        return ReadOnlyDict(self._components(self.mean_squares))

    @property
    def variance(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: max(value, 0.0) for name, value in self.raw_variance.items()})

    @property
    def effective_topics(self) -> float:
        """So many topics, spread evenly, would make the mean of the collections' means as precise."""
        return self.sizes["topic"] * self.sizes.get("collection", 1)

    @property
    def f_test(self) -> FTest:
        """Do the systems differ, with every other facet random? For assessors, Satterthwaite's (1946) quasi-F."""
        noise = [source for source in self.sources.values() if "system" in source.facets and len(source.facets) == 2]
        signal = [self.sources["system"], *([self.sources["residual"]] if len(noise) > 1 else [])]
        (above, df1), (below, df2) = _pooled(signal), _pooled(noise)
        return f_test(above, below, df1, df2)

    def _components(self, mean_squares: Mapping[str, float]) -> dict[str, float]:
        """A mean square expects its own component and all that contain it, each times its replicates."""
        shares: dict[str, float] = {}
        for name, source in reversed(list(self.sources.items())):
            containing = [shares[other] for other in shares if source.facets < self.sources[other].facets]
            shares[name] = mean_squares[name] - fsum(containing)
        return {
            name: shares[name] / prod(size for facet, size in self.sizes.items() if facet not in source.facets)
            for name, source in self.sources.items()
        }

    def _noise(self, variance: Mapping[str, float], absolute: bool, others: int) -> tuple[float, float]:
        """Error variance over system variance, as (fixed, per topic): n topics leave fixed + per topic / n."""
        parts = [0.0, 0.0]
        for name, source in self.sources.items():
            if name != "system" and (absolute or "system" in source.facets):
                # Nested topics are counted over all collections, so their count already includes those.
                averaged = "assessor" in source.facets or source.facets - {"system"} == {"collection"}
                parts["topic" in source.facets] += max(variance[name], 0.0) / (others if averaged else 1)
        signal = variance["system"]
        return (parts[0] / signal, parts[1] / signal) if signal > 0 else (inf, inf)

    @cached_property
    def _pivots(self) -> list[dict[str, float]]:
        """Plausible components: each mean square times df / chi-square (Weerahandi, 1993)."""
        gamma = Random(0).gammavariate
        return [
            self._components({name: s.mean_square / gamma(s.df / 2, 2 / s.df) for name, s in self.sources.items()})
            for _ in range(PIVOT_DRAWS)
        ]

    def _crossed_noise(self, absolute: bool, upper: float) -> tuple[float, float]:
        """One end of Feldt's (1965) interval, or if absolute of Arteaga, Jeyaratnam and Graybill's (1982)."""
        system, topic, error = self.sources.values()
        systems, topics = self.sizes.values()
        f_error = f_quantile(upper, system.df, error.df)
        s, t, e = system.mean_square, topic.mean_square, error.mean_square
        signal, noise = s - f_error * e, topics * f_error * e
        if absolute and signal > 0:
            f_limit = f_quantile(upper, system.df, inf)
            signal = systems * (s * s - f_limit * s * e + (f_limit - f_error) * f_error * e * e)
            noise = topics * s * (system.df * f_limit * e + f_quantile(upper, system.df, topic.df) * t)
        return 0.0, noise / signal if signal > 0 else inf

    def _estimate(
        self, quantity: Callable[[float, float], float], absolute: bool, level: float, others: int
    ) -> Sequence[float]:
        """A function of the noise, then the two ends of its interval."""
        tail = (1 - probability("level", level)) / 2
        if self.design == CROSSED:
            ends = sorted(quantity(*self._crossed_noise(absolute, upper)) for upper in (tail, 1 - tail))
        else:
            drawn = sorted(quantity(*self._noise(pivot, absolute, others)) for pivot in self._pivots)
            ends = [drawn[int(tail * len(drawn))], drawn[-1 - int(tail * len(drawn))]]
        return quantity(*self._noise(self.raw_variance, absolute, others)), *ends

    def _others(self, assessors: int | None, collections: int | None) -> int:
        others = int(self.sizes.get("assessor") or self.sizes.get("collection", 1))
        for facet, chosen in (("assessor", assessors), ("collection", collections)):
            if chosen is not None and facet not in self.sizes:
                raise InputError(f"{facet}s cannot be varied: the design is {self.design}")
            others = others if chosen is None else whole(f"{facet}s", chosen, 1)
        return others

    def reliability(
        self, level: float, topics: int | None = None, assessors: int | None = None, collections: int | None = None
    ) -> Reliability:
        others = self._others(assessors, collections)
        n = self.effective_topics if topics is None else whole("topics", topics, 1)
        relative, absolute = (
            self._estimate(lambda fixed, per_topic: 1 / (1 + fixed + per_topic / n), kind, level, others)
            for kind in (False, True)
        )
        return Reliability(
            topics=self.topics if topics is None else int(n),
            relative=relative[0],
            absolute=absolute[0],
            relative_interval=(relative[1], relative[2]),
            absolute_interval=(absolute[1], absolute[2]),
        )

    def topics_needed(
        self, level: float, target: float, assessors: int | None = None, collections: int | None = None
    ) -> TopicsNeeded:
        allowed, others = 1 / probability("target", target) - 1, self._others(assessors, collections)

        def needed(fixed: float, per_topic: float) -> float:
            return per_topic / (allowed - fixed) if fixed < allowed else inf

        relative, absolute = (
            [None if n == inf else max(ceil(n - 1e-9), 1) for n in self._estimate(needed, kind, level, others)]
            for kind in (False, True)
        )
        return TopicsNeeded(
            target=target,
            relative=relative[0],
            absolute=absolute[0],
            relative_interval=(relative[1], relative[2]),
            absolute_interval=(absolute[1], absolute[2]),
        )


def _pooled(sources: Sequence[Source]) -> tuple[float, float]:
    """The sum of their mean squares, and its degrees of freedom."""
    total = fsum(source.mean_square for source in sources)
    if len(sources) == 1 or not total:
        return total, sources[0].df
    return total, 1 / fsum((source.mean_square / total) ** 2 / source.df for source in sources)


def _nested_squares(design: Design) -> tuple[dict[tuple[int, ...], tuple[float, int]], list[float]]:
    """The unweighted analysis (Thomas and Hultquist, 1978), which with equal sizes is the usual one.

    Each collection counts once in a table of means. Its mean squares have the expectations of a balanced
    design whose collections all have the harmonic mean of the sizes.
    """
    blocks, systems = design.by_collection(), len(design.scores)
    counts = [len(block) // systems for block in blocks]
    if max(counts) < 2:
        raise InputError("a model needs a collection with at least two topics; each has one")
    size = counts[0] if len(set(counts)) == 1 else len(counts) / fsum(1 / count for count in counts)
    means = [mean(block[at * n : (at + 1) * n]) for at in range(systems) for block, n in zip(blocks, counts)]
    # Means that are all zero but for rounding cannot tell by themselves what is noise.
    noise = len(means) * (RELATIVE_TOLERANCE * max(map(largest, blocks))) ** 2
    squares = {
        tuple(2 * at for at in effect): (square * size if square > noise else 0.0, df)
        for effect, (square, df) in sums_of_squares(means, (systems, len(blocks))).items()
    }
    within = [sums_of_squares(block, (systems, n)) for block, n in zip(blocks, counts)]
    for effect in ((1,), (0, 1)):
        squares[(*effect, 2)] = fsum(each[effect][0] for each in within), sum(each[effect][1] for each in within)
    return squares, [systems, size, len(blocks)]


def components(design: Design) -> Components:
    sizes: Sequence[float]
    if design.name == NESTED:
        squares, sizes = _nested_squares(design)
    else:
        scores, counts = design.crossed()
        squares, sizes = sums_of_squares(scores, counts), counts
    sources = {}
    for effect in sorted(squares, key=lambda effect: (len(effect), design.name == NESTED and 1 not in effect)):
        facets = [design.facets[at] for at in effect]
        named = facets[:-1] if design.name == NESTED and "topic" in facets else facets
        square, df = squares[effect]
        name = "residual" if len(effect) == len(sizes) else ":".join(named)
        sources[name] = Source(facets=frozenset(facets), df=df, mean_square=square / df)
    return Components(
        design=design.name,
        sizes=ReadOnlyDict(zip(design.facets, sizes)),
        topics=len(design.units if design.name == NESTED else design.levels[1]),
        sources=ReadOnlyDict(sources),
    )
