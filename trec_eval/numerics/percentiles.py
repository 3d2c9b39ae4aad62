# SPDX-License-Identifier: MIT
"""Bounds the difference between two systems' percentiles, whatever the shape of their scores.

Each percentile has exact bounds at two ranks. They are joined by the method of variance estimates recovery
(Zou and Donner, 2008), with the correlation that paired topics bring.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, inf, log, sqrt

from .distributions import incomplete_beta


def _fewest_successes(n: int, chance: float, alpha: float) -> int:
    """Finds the smallest k with P(X >= k) <= alpha, for a binomial X. It is n + 1 if even n is too likely."""
    too_few, enough = 0, n + 1
    while enough - too_few > 1:
        k = (too_few + enough) // 2
        if incomplete_beta(k, n - k + 1, chance) <= alpha:
            enough = k
        else:
            too_few = k
    return enough


def bounding_ranks(n: int, level: Fraction, alpha: float) -> tuple[int, int]:
    """Gives the ranks, from 1, that bound a percentile from below and from above. 0 and n + 1 stand for none."""
    return n + 1 - _fewest_successes(n, float(1 - level), alpha), _fewest_successes(n, float(level), alpha)


def fewest_topics(level: Fraction, alpha: float) -> int:
    """Counts the topics that it takes for both bounding ranks to exist."""
    return ceil(log(alpha) / log(max(level, 1 - level)))


class Percentile:
    """One system's percentile. `level` is a fraction, so that the 7th percentile of 100 scores is exactly the 7th."""

    def __init__(self, scores: Sequence[float], level: Fraction) -> None:
        self._scores, self._sorted, self._level = scores, sorted(scores), level
        self.value = self._sorted[ceil(len(scores) * level) - 1]

    def difference_bounds(self, other: Percentile, alpha: float) -> tuple[float, float]:
        """Bounds this percentile minus the other's on the same topics. Each end is one-sided, at `alpha`."""
        n = len(self._scores)
        low, high = bounding_ranks(n, self._level, alpha)
        if low < 1 or high > n:
            return -inf, inf
        difference, rho = self.value - other.value, self._correlation(other)

        def joined(own_rank: int, other_rank: int) -> float:
            own, others = self._distance_to(own_rank), other._distance_to(other_rank)
            return sqrt((own - others) ** 2 + 2 * (1 - rho) * own * others)

        return difference - joined(low, high), difference + joined(high, low)

    def _distance_to(self, rank: int) -> float:
        return abs(self._sorted[rank - 1] - self.value)

    def _correlation(self, other: Percentile) -> float:
        """Correlates lying above the percentile in the two systems. With a tie there, 0 is the safe answer."""
        if self._sorted.count(self.value) > 1 or other._sorted.count(other.value) > 1:
            return 0.0
        n = len(self._scores)
        above = n - ceil(n * self._level)  # The same for both, since neither is tied.
        both = sum(own > self.value and others > other.value for own, others in zip(self._scores, other._scores))
        return max((n * both - above * above) / (above * (n - above)), 0.0)
