# SPDX-License-Identifier: MIT
"""Generalizability theory (Brennan, 2001): how far a ranking of systems would hold on other topics."""

from __future__ import annotations

from itertools import chain
from math import ceil, fsum, inf, isclose, prod

from ..._checks import probability, whole
from ..._records import ReadOnlyDict, Record
from ...errors import InputError
from ..differences import RELATIVE_TOLERANCE, Differences, largest, mean
from ..one_mean import FEWEST_COLLECTIONS, with_skew
from ..squares import sums_of_squares
from .facets import ASSESSORS, CROSSED, NESTED
from .jackknife import SignalToNoise, signal_to_noise
from .sphericity import huynh_feldt
from .two_way import FTest, TwoWay, f_test, in_rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from .facets import Design

# With fewer, the test of the systems errs too often on real scores.
FEWEST = {"assessor": 5, "collection": FEWEST_COLLECTIONS}


class Reliability(Record):
    """`relative` (E rho^2) is the reliability of the order of the systems, and `absolute` (Phi) of their scores.

    An interval is None where no valid one is known.
    """

    topics: int
    relative: float
    absolute: float
    relative_interval: tuple[float, float] | None
    absolute_interval: tuple[float, float] | None


class TopicsNeeded(Record):
    """None stands for a target that no number of topics reaches. An interval is (fewest, most), or None if withheld."""

    target: float
    relative: int | None
    absolute: int | None
    relative_interval: tuple[int | None, int | None] | None
    absolute_interval: tuple[int | None, int | None] | None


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
    f_test: FTest  # Whether the systems differ, with every other facet random.
    relative_ratio: SignalToNoise | None  # These two give the intervals.
    absolute_ratio: SignalToNoise | None

    @property
    def mean_squares(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: source.mean_square for name, source in self.sources.items()})

    @property
    def raw_variance(self) -> Mapping[str, float]:
        return ReadOnlyDict(self._components())

    @property
    def variance(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: max(value, 0.0) for name, value in self.raw_variance.items()})

    @property
    def effective_topics(self) -> float:
        """So many topics, spread evenly, would make the mean of the collections' means as precise."""
        return self.sizes["topic"] * self.sizes.get("collection", 1)

    @property
    def scarce_facet(self) -> str | None:
        """Names the facet, if any, that has too few levels for a claim about new ones."""
        return next((facet for facet, fewest in FEWEST.items() if self.sizes.get(facet, inf) < fewest), None)

    def _components(self) -> dict[str, float]:
        """A mean square expects its own component and all that contain it, each times its replicates."""
        shares: dict[str, float] = {}
        for name, source in reversed(list(self.sources.items())):
            containing = [shares[other] for other in shares if source.facets < self.sources[other].facets]
            shares[name] = source.mean_square - fsum(containing)
        return {
            name: shares[name] / prod(size for facet, size in self.sizes.items() if facet not in source.facets)
            for name, source in self.sources.items()
        }

    def _noise(self, absolute: bool, others: int) -> tuple[float, float]:
        """Error variance over system variance, as (fixed, per topic): n topics leave fixed + per topic / n."""
        variance, parts = self.variance, [0.0, 0.0]
        for name, source in self.sources.items():
            if name != "system" and (absolute or "system" in source.facets):
                # Nested topics are counted over all collections, so their count already includes those.
                averaged = "assessor" in source.facets or source.facets - {"system"} == {"collection"}
                parts["topic" in source.facets] += variance[name] / (others if averaged else 1)
        signal = variance["system"]
        return (parts[0] / signal, parts[1] / signal) if signal > 0 else (inf, inf)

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
        # The jackknife leaves out whole collections, so it speaks only of collections of the observed size.
        like_observed = self.design == CROSSED or isclose(n / others, self.sizes["topic"])
        columns = n if self.design == CROSSED else others
        level = probability("level", level)

        def coefficient(absolute: bool) -> float:
            fixed, per_topic = self._noise(absolute, others)
            return 1 / (1 + fixed + per_topic / n)

        def interval(ratio: SignalToNoise | None) -> tuple[float, float] | None:
            if ratio is None or not like_observed:
                return None
            least, most = ratio.noise_interval(level)
            return 1 / (1 + most / columns), 1 / (1 + least / columns)

        return Reliability(
            topics=self.topics if topics is None else int(n),
            relative=coefficient(absolute=False),
            absolute=coefficient(absolute=True),
            relative_interval=interval(self.relative_ratio),
            absolute_interval=interval(self.absolute_ratio),
        )

    def topics_needed(
        self, level: float, target: float, assessors: int | None = None, collections: int | None = None
    ) -> TopicsNeeded:
        allowed, others = 1 / probability("target", target) - 1, self._others(assessors, collections)
        level = probability("level", level)

        def needed(fixed: float, per_topic: float) -> int | None:
            topics = per_topic / (allowed - fixed) if fixed < allowed else inf
            return None if topics == inf else max(ceil(topics - 1e-9), 1)

        def interval(ratio: SignalToNoise | None) -> tuple[int | None, int | None] | None:
            if ratio is None or self.design != CROSSED:
                return None
            least, most = ratio.noise_interval(level)
            return needed(0.0, least), needed(0.0, most)

        return TopicsNeeded(
            target=target,
            relative=needed(*self._noise(False, others)),
            absolute=needed(*self._noise(True, others)),
            relative_interval=interval(self.relative_ratio),
            absolute_interval=interval(self.absolute_ratio),
        )


def _pooled(sources: Sequence[Source]) -> tuple[float, float]:
    """Returns the sum of their mean squares, and its degrees of freedom by Satterthwaite's (1946) rule."""
    total = fsum(source.mean_square for source in sources)
    if len(sources) == 1 or not total:
        return total, sources[0].df
    return total, 1 / fsum((source.mean_square / total) ** 2 / source.df for source in sources)


def _corrected_test(signal: Sequence[Source], noise: Sequence[Source], epsilon: float) -> FTest:
    (above, df1), (below, df2) = _pooled(signal), _pooled(noise)
    return f_test(above, below, epsilon * df1, epsilon * df2)


def _test_over_topics(sources: Mapping[str, Source], table: TwoWay) -> FTest:
    epsilon = huynh_feldt(table.greenhouse_geisser(), sources["system"].df, len(table.column_effects))
    return _corrected_test([sources["system"]], [sources["residual"]], epsilon)


def _test_over_collections(sources: Mapping[str, Source], means: Sequence[Sequence[float]]) -> FTest:
    """Tests the table of the collections' means. Two systems get the p-value that `compare` gives new collections."""
    test = _corrected_test([sources["system"]], [sources["system:collection"]], TwoWay(means).greenhouse_geisser())
    if len(means) == 2:
        return test.replace(pvalue=with_skew(Differences.between(*means)).pvalue())
    return test


def _test_over_assessors(sources: Mapping[str, Source], scores: Sequence[float], sizes: Sequence[int]) -> FTest:
    """Corrects the quasi-F by the smaller epsilon of the two tables of means, by topic and by assessor."""
    _, topics, assessors = sizes
    systems = [in_rows(own, assessors) for own in in_rows(scores, topics * assessors)]
    by_topic = TwoWay([list(map(mean, rows)) for rows in systems])
    by_assessor = TwoWay([list(map(mean, zip(*rows))) for rows in systems])
    return _corrected_test(
        [sources["system"], sources["residual"]],
        [sources["system:topic"], sources["system:assessor"]],
        min(by_topic.greenhouse_geisser(), by_assessor.greenhouse_geisser()),
    )


def _nested_squares(
    blocks: Sequence[Sequence[float]], means: Sequence[float], systems: int
) -> tuple[dict[tuple[int, ...], tuple[float, int]], list[float]]:
    """The unweighted analysis (Thomas and Hultquist, 1978), which with equal sizes is the usual one.

    Each collection counts once in a table of means. Its mean squares have the expectations of a balanced
    design whose collections all have the harmonic mean of the sizes.
    """
    counts = [len(block) // systems for block in blocks]
    if max(counts) < 2:
        raise InputError("a model needs a collection with at least two topics; each has one")
    size = counts[0] if len(set(counts)) == 1 else len(counts) / fsum(1 / count for count in counts)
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


def _sources(design: Design, squares: Mapping[tuple[int, ...], tuple[float, int]]) -> dict[str, Source]:
    sources = {}
    for effect in sorted(squares, key=lambda effect: (len(effect), design.name == NESTED and 1 not in effect)):
        facets = [design.facets[at] for at in effect]
        named = facets[:-1] if design.name == NESTED and "topic" in facets else facets
        square, df = squares[effect]
        name = "residual" if len(effect) == len(design.facets) else ":".join(named)
        sources[name] = Source(facets=frozenset(facets), df=df, mean_square=square / df)
    return sources


def components(design: Design) -> Components:
    sizes: Sequence[float]
    table = None  # The systems by the one facet that the jackknife leaves out, if there is such a table.
    if design.name == NESTED:
        blocks, systems = design.by_collection(), len(design.scores)
        means = list(zip(*(map(mean, in_rows(block, len(block) // systems)) for block in blocks)))
        squares, sizes = _nested_squares(blocks, list(chain(*means)), systems)
        sources = _sources(design, squares)
        test = _test_over_collections(sources, means)
        if len(blocks) >= FEWEST["collection"]:
            table = TwoWay(means)
    else:
        scores, counts = design.crossed()
        sources, sizes = _sources(design, sums_of_squares(scores, counts)), counts
        if design.name == ASSESSORS:
            test = _test_over_assessors(sources, scores, counts)
        else:
            table = TwoWay(in_rows(scores, counts[1]))
            test = _test_over_topics(sources, table)
    relative_ratio, absolute_ratio = signal_to_noise(table) if table else (None, None)
    return Components(
        design=design.name,
        sizes=ReadOnlyDict(zip(design.facets, sizes)),
        topics=len(design.units if design.name == NESTED else design.levels[1]),
        sources=ReadOnlyDict(sources),
        f_test=test,
        relative_ratio=relative_ratio,
        absolute_ratio=absolute_ratio,
    )
