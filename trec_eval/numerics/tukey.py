# SPDX-License-Identifier: MIT
"""Runs Tukey's all-pairs procedures: the studentized range, and its randomized form."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from math import exp, expm1, fsum, inf, log, log1p, pi, sqrt
from random import Random

from .._tasks import resample_batches
from .differences import RELATIVE_TOLERANCE, largest
from .distributions import log_sd_weight, normal_cdf, solve_positive
from .resampling.bitsums import integers, units_per_score
from .resampling.draws import indices
from .squares import sums_of_squares

_Z_STEP = 0.125
_CELLS_HELD = 1 << 17


class StudentizedRange:
    """Models the range of `k` normal means over an estimate of their standard error with `df`.

    Its tail is the mean, over that estimate s, of the plain range's tail at q s. The nodes of that
    integral are fixed in ln(q s), so thousands of pairs share the costly inner integrals.
    """

    def __init__(self, k: int, df: float) -> None:
        self._k, self._df = k, df
        self._step = min(0.6 / sqrt(2 * df), 0.04)
        self._range_tails: dict[int, float] = {}
        # The largest of the k values is z: its density, and the share of values below it.
        grid = [at * _Z_STEP for at in range(-68, 280)]
        self._maxima = [
            (z, normal_cdf(z), k * _Z_STEP * exp(-z * z / 2) / sqrt(2 * pi) * normal_cdf(z) ** (k - 1)) for z in grid
        ]

    def _range_tail(self, node: int) -> float:
        if node not in self._range_tails:
            width = exp(min(node * self._step, 10))
            terms = []
            for z, below, density in self._maxima:
                if z > width / 2 + 8.5:
                    break
                if density > 1e-20 or z > 0:
                    outside = normal_cdf(z - width) / below
                    terms.append(density * (-expm1((self._k - 1) * log1p(-outside)) if outside < 1 else 1))
            self._range_tails[node] = fsum(terms)
        return self._range_tails[node]

    def tail(self, q: float) -> float:
        if q <= 0 or q == inf:
            return float(q <= 0)
        centre = log(q)
        nearest = round(centre / self._step)
        total = mass = 0.0
        for node, direction in ((nearest, 1), (nearest - 1, -1)):
            # A tiny tail comes from unusually small s, so go further on that side.
            while (weight := log_sd_weight(node * self._step - centre, self._df)) > (
                1e-15 if direction > 0 else 1e-15 * total + 1e-300
            ):
                total += weight * self._range_tail(node)
                mass += weight
                node += direction
        return min(total / mass, 1.0)

    def quantile(self, upper: float) -> float:
        return solve_positive(lambda q: -self.tail(q), -upper)


def pooled_error(columns: Sequence[Sequence[float]]) -> tuple[float, int]:
    """Returns the standard error of one system's mean, pooled over all systems and blocked by topic, and its df."""
    residual, df = sums_of_squares(list(chain(*columns)), (len(columns), len(columns[0])))[0, 1]
    return sqrt(residual / df / len(columns[0])), df


@lru_cache(maxsize=16)
def critical_range(upper: float, k: int, df: float) -> float:
    return StudentizedRange(k, df).quantile(upper)


def shuffled_totals(topics: Sequence[list[int]], resamples: int, random: Random) -> Iterator[tuple[int, ...]]:
    """Gives each resample's system totals, after shuffling every topic's scores among the systems.

    All shuffles advance together: each system in turn takes a random remaining score from every pool.
    """
    systems, n = len(topics[0]), len(topics)
    pools = list(map(list.copy, list(topics) * resamples))
    totals = []
    for remaining in range(systems, 0, -1):
        taken = map(list.pop, pools, indices(random, remaining, len(pools)))
        totals.append(list(map(sum, zip(*[taken] * n))))
    return zip(*totals)


def randomized_tukey(
    columns: Sequence[Sequence[float]], pairs: Sequence[tuple[int, int]], resamples: int, seed: int
) -> list[float]:
    """Finds how often the range of shuffled means reaches each pair's difference (Carterette, 2012)."""
    scale = max(*map(largest, columns), 1e-280)
    units = units_per_score((value for column in columns for value in column), scale)
    weights = [integers(column, units) for column in columns]
    totals, topics = list(map(sum, weights)), list(map(list, zip(*weights)))
    slack = int(RELATIVE_TOLERANCE * scale * units * len(topics))
    gaps = [abs(totals[a] - totals[b]) - slack for a, b in pairs]
    ascending = sorted(set(gaps))
    reaching = [0] * (len(ascending) + 1)  # By the number of distinct gaps that a range reaches.
    random = Random(seed)
    most = max(_CELLS_HELD // (len(topics) * len(columns)), 1)
    for size in resample_batches(resamples, most):
        for shuffled in shuffled_totals(topics, size, random):
            reaching[bisect_left(ascending, max(shuffled) - min(shuffled) + 1)] += 1
    short = dict(zip(ascending, accumulate(reaching)))
    return [(resamples - short[gap] + 1) / (resamples + 1) for gap in gaps]
