# SPDX-License-Identifier: MIT
"""How each test behaves on differences shaped like the user's."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate, islice
from math import ceil
from random import Random

from .._checks import draws, probability, seed_or_draw
from .._records import Record
from ..errors import InputError
from ..numerics.differences import Differences
from ..numerics.rank_tests import signed_rank
from ..numerics.simulation.nulls import Empirical
from ..numerics.simulation.trials import SIMULATED_TESTS, Rates, Scenario, run_scenarios

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from concurrent.futures import Executor

    from ..engine.sample import Sample
    from .wording import Subject

# Budgets, in differences, that keep an audit to seconds.
_EXAMINED, _REWEIGHTED, _SIMULATED = 1_000_000, 100_000, 1_500_000
_MOST_NULLS = 40
_LEAST_ALPHA = 0.001
# Reweighting that keeps this share of the effective topics leaves the shape much as observed.
_FAITHFUL = 0.8


class AuditedPair(Record):
    """The differences `a` - `b`: their mean `diff`, their shape, and two uncorrected p-values."""

    a: str
    b: str
    diff: float
    skewness: float | None
    kurtosis: float | None
    p_t: float
    p_wilcoxon: float


class Findings(Record):
    """`pairs` were examined, out of `total_pairs`; `simulated_pairs` of them shaped the `simulation`."""

    subject: Subject
    topics: int
    total_pairs: int
    pairs: tuple[AuditedPair, ...]
    simulated_pairs: int
    effective_topics: float  # The fewest that reweighting left any simulated pair.
    simulation: Rates

    @property
    def faithful(self) -> bool:
        return self.effective_topics >= _FAITHFUL * self.topics

    @property
    def disagreements(self) -> list[AuditedPair]:
        """Pairs that only one of t and Wilcoxon finds significant, before any correction."""
        alpha = self.simulation.alpha
        return [pair for pair in self.pairs if (pair.p_t <= alpha) != (pair.p_wilcoxon <= alpha)]


def _nulls(candidates: Iterable[Differences], most: int) -> list[Empirical]:
    """Reweighting pairs that are far apart invents skew, so prefer those that need little."""
    usable = [each for each in candidates if min(each.values) < -each.tolerance and max(each.values) > each.tolerance]
    if not usable:
        raise InputError("no pair of systems has both wins and losses, so no null distribution can be shaped on them")
    # The effective share is about exp(-dz ** 2), which spares reweighting the hopeless.
    near = (Empirical(each.values) for each in usable if abs(each.effect_size) < 0.6)
    faithful = list(islice((null for null in near if null.effective_size >= _FAITHFUL * len(null.support)), most))
    return faithful or [Empirical(min(usable, key=lambda each: abs(each.effect_size)).values)]


def _numbered_pairs(numbers: Iterable[int], systems: int) -> Iterator[tuple[int, int]]:
    """The pairs at these places in the order of `combinations`, without listing them all."""
    starts = list(accumulate(range(systems - 1, 0, -1), initial=0))
    for number in numbers:
        a = bisect_right(starts, number) - 1
        yield a, a + 1 + number - starts[a]


def _sizes(n: int) -> Sequence[int]:
    return [n, *([size for size in (500, 5000) if size >= 2 * n] or [2 * n])]


def audit(
    subject: Subject, sample: Sample, alpha: float, trials: int | None, seed: int | None, executor: Executor | None
) -> Findings:
    alpha, seed = probability("alpha", alpha), seed_or_draw(seed)
    if alpha < _LEAST_ALPHA:
        raise InputError(f"alpha must be at least {_LEAST_ALPHA} for an audit, whose trials would see no rarer event")
    trials = None if trials is None else draws("trials", trials)
    names, scores = sample.systems, sample.strata[0].columns
    n, total_pairs = len(scores[0]), len(names) * (len(names) - 1) // 2
    numbers = Random(seed).sample(range(total_pairs), min(total_pairs, max(_EXAMINED // n, 1)))
    chosen = _numbered_pairs(numbers, len(names))
    differences = {(a, b): Differences.between(scores[a], scores[b]) for a, b in chosen}
    nulls = _nulls(differences.values(), min(max(_REWEIGHTED // n, 1), _MOST_NULLS))
    scenarios = [
        Scenario(
            name=f"shaped like your {subject.measure}",
            nulls=nulls,
            n=size,
            trials=trials or min(max(_SIMULATED // size, 100), 3000),
        )
        for size in _sizes(n)
    ]
    # With this many resamples a p-value can equal alpha, so few are enough for a fair rate.
    simulation = run_scenarios(scenarios, SIMULATED_TESTS, alpha, max(ceil(10 / alpha) - 1, 199), seed, executor)
    pairs = tuple(
        AuditedPair(
            a=names[a],
            b=names[b],
            diff=each.mean,
            skewness=each.skewness(),
            kurtosis=each.kurtosis(),
            p_t=each.t_pvalue(),
            p_wilcoxon=signed_rank(each).pvalue,
        )
        for (a, b), each in sorted(differences.items())
    )
    return Findings(
        subject=subject,
        topics=n,
        total_pairs=total_pairs,
        pairs=pairs,
        simulated_pairs=len(nulls),
        effective_topics=min(null.effective_size for null in nulls),
        simulation=simulation,
    )
