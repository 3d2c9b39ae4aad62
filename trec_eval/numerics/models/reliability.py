# SPDX-License-Identifier: MIT
"""Estimates how far a ranking of systems would hold on other topics, by generalizability theory (Brennan, 2001).

Its uncertainty comes from leaving out each system and each topic (Arvesen and Schmitz, 1970). The classical intervals
take the systems' means to be normal and their variances equal. Real ones are neither.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from math import ceil, exp, fsum, inf, isclose, log, prod, sqrt

from ..._checks import probability, whole
from ..._records import ReadOnlyDict, Record
from ...errors import InputError
from ..differences import RELATIVE_TOLERANCE, Differences, Estimate, largest, mean, norm, summed
from ..distributions import t_critical
from ..one_mean import FEWEST_COLLECTIONS, with_skew
from ..squares import sums_of_squares
from .two_way import ASSESSORS, CROSSED, NESTED, Design, FTest, TwoWay, dot, f_test, huynh_feldt, in_rows

# With fewer, the test of the systems errs too often on real scores.
FEWEST = {"assessor": 5, "collection": FEWEST_COLLECTIONS}
_VANISHED = 1e-10  # A mean square that falls to this share of the whole table's is zero but for rounding.
_LARGEST_EXPONENT = 600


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
    """Holds the fewest topics that reach a `target`, or None if no number does.

    An interval is (fewest, most), or None if withheld.
    """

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
    """Holds the variance components: in `raw_variance` as estimated, and in `variance` with negative ones set to 0."""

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
        """Gives how many topics, spread evenly, would make the mean of the collections' means as precise."""
        return self.sizes["topic"] * self.sizes.get("collection", 1)

    @property
    def scarce_facet(self) -> str | None:
        """Names the facet, if any, that has too few levels for a claim about new ones."""
        return next((facet for facet, fewest in FEWEST.items() if self.sizes.get(facet, inf) < fewest), None)

    def _components(self) -> dict[str, float]:
        """Solves for the components: a mean square expects its own and all that contain it, times their replicates."""
        shares: dict[str, float] = {}
        for name, source in reversed(list(self.sources.items())):
            containing = [shares[other] for other in shares if source.facets < self.sources[other].facets]
            shares[name] = source.mean_square - fsum(containing)
        return {
            name: shares[name] / prod(size for facet, size in self.sizes.items() if facet not in source.facets)
            for name, source in self.sources.items()
        }

    def _noise(self, absolute: bool, others: int) -> tuple[float, float]:
        """Returns error over system variance as (fixed, per topic): n topics leave fixed + per topic / n."""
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
    """Does the unweighted analysis (Thomas and Hultquist, 1978), which with equal sizes is the usual one.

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


class SignalToNoise(Record):
    """Holds the logarithm of the systems' mean square over an error variance, with its jackknife error."""

    logarithm: float
    standard_error: float
    df: float
    residual_share: float  # So much of the ratio is expected of systems that do not differ.
    topics: int

    def noise_interval(self, level: float) -> tuple[float, float]:
        """Returns the least and the most error variance of a single topic, in units of the systems' variance."""
        reach = self.standard_error * t_critical(1 - level, self.df, "two-sided")

        def noise(logarithm: float) -> float:
            signal = exp(min(logarithm, _LARGEST_EXPONENT)) - self.residual_share
            return self.topics / signal if signal > 0 else inf

        return noise(self.logarithm + reach), noise(self.logarithm - reach)


class _MeanSquares:
    """Makes a table's mean squares from the sums of its squared effects and residuals."""

    def __init__(self, systems: int, topics: int, of_systems: float, of_topics: float, of_residuals: float) -> None:
        self.system = topics * of_systems / (systems - 1)
        self.residual = of_residuals / ((systems - 1) * (topics - 1))
        topic_variance = of_topics / (topics - 1) - self.residual / systems
        self.absolute_error = self.residual + max(topic_variance, 0.0)


def _without_each_row(
    row_effects: Sequence[float], column_effects: Sequence[float], residuals: Sequence[Sequence[float]]
) -> Iterator[tuple[float, float, float]]:
    """Yields the sums of squared row effects, column effects and residuals without each row, with no refit."""
    others = len(row_effects) - 1
    leverage = (others + 1) / others
    of_rows, of_residuals = dot(row_effects, row_effects), fsum(dot(row, row) for row in residuals)
    for effect, row in zip(row_effects, residuals):
        moved = [column - residual / others for column, residual in zip(column_effects, row)]
        yield of_rows - leverage * effect**2, dot(moved, moved), of_residuals - leverage * dot(row, row)


def _jackknife_error(values: Sequence[float]) -> Estimate:
    centre, count = mean(values), len(values)
    return Estimate(0.0, norm([value - centre for value in values]) * sqrt((count - 1) / count), count - 1)


def signal_to_noise(table: TwoWay) -> tuple[SignalToNoise | None, SignalToNoise | None]:
    """Returns the ratios behind E rho^2 and Phi, for a table of systems by topics.

    There are none if leaving out one system or topic leaves no variance between the systems, or no residual.
    """
    by_system, by_topic, residuals = table.row_effects, table.column_effects, table.residuals
    systems, topics = len(by_system), len(by_topic)
    if min(systems, topics) < 3:
        return None, None
    of_residuals = fsum(dot(row, row) for row in residuals)
    whole = _MeanSquares(systems, topics, dot(by_system, by_system), dot(by_topic, by_topic), of_residuals)
    without_a_system = [
        _MeanSquares(systems - 1, topics, *sums) for sums in _without_each_row(by_system, by_topic, residuals)
    ]
    without_a_topic = [
        _MeanSquares(systems, topics - 1, of_systems, of_topics, of_rest)
        for of_topics, of_systems, of_rest in _without_each_row(by_topic, by_system, list(zip(*residuals)))
    ]
    for each in (whole, *without_a_system, *without_a_topic):
        if each.system <= _VANISHED * whole.system or each.residual <= _VANISHED * whole.residual:
            return None, None

    def ratio(error: Callable[[_MeanSquares], float]) -> SignalToNoise:
        def logarithm(squares: _MeanSquares) -> float:
            return log(squares.system / error(squares))

        spread = summed([_jackknife_error(list(map(logarithm, each))) for each in (without_a_system, without_a_topic)])
        return SignalToNoise(
            logarithm=logarithm(whole),
            standard_error=spread.standard_error,
            df=spread.df,
            residual_share=whole.residual / error(whole),
            topics=topics,
        )

    return ratio(lambda squares: squares.residual), ratio(lambda squares: squares.absolute_error)
