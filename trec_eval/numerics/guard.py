# SPDX-License-Identifier: MIT
"""Computes a lower bound that allows for a loss which the sample has not seen.

A rare failure is most often absent from a sample, and then so is its variance. This bound lets the variance
grow with the distance from the observed mean, at the rate kappa, as Wilson's interval for a proportion does.
It is this project's own, and rests on simulation (benchmarks/validity), not on a proof.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf, sqrt
from operator import mul

from .differences import Estimate, largest
from .distributions import t_pvalue, t_quantile

MOST_TOPICS = 200_000
_NORMAL_80 = 0.8416212335729143


def _typical_shares(shares: Sequence[float], sizes: Sequence[int]) -> list[float]:
    """Gives each score the weight of its collection, divided by that collection's effective size."""
    typical: list[float] = []
    for size in sizes:
        own = shares[len(typical) : len(typical) + size]
        weight = fsum(own)
        typical += [fsum(map(mul, own, own)) / weight if weight else 0.0] * size
    return typical


class Guard:
    """Bounds the `estimate` of a - b, where higher is better.

    `shares` are those of each score in the mean, and `sizes` say how many scores each collection has, in order.
    `floor` is the worst possible score. Without it, the least of 0 and all scores stands in.
    """

    def __init__(
        self,
        estimate: Estimate,
        a: Sequence[float],
        b: Sequence[float],
        shares: Sequence[float],
        sizes: Sequence[int] = (),
        floor: float | None = None,
    ) -> None:
        if floor is None:
            floor = min(0.0, min(a), min(b))
        # In units of the largest score, so that cubes neither overflow nor vanish.
        self._unit = unit = max(largest(a), largest(b), abs(floor)) or 1.0
        self._mean, self._error, self._df = estimate.mean / unit, estimate.standard_error / unit, estimate.df
        self._effective_size = 1 / fsum(map(mul, shares, shares))

        # The unseen loss is put where it would count most: in the collection whose topics have the largest share.
        typical = _typical_shares(shares, sizes or [len(shares)])
        self._n = n = 1 / max(typical)
        deviations = [(first - second) / unit - self._mean for first, second in zip(a, b)]
        scaled = [n * share * each for share, each in zip(typical, deviations)]
        squares = [n * share * each * other for share, each, other in zip(shares, deviations, scaled)]
        self._squares, self._cubes = fsum(squares), fsum(map(mul, squares, scaled))

        stakes = [(score - floor) / unit for score in b]
        weighted = list(map(mul, shares, stakes))
        total = fsum(weighted)
        # The typical loss if the candidate fails a topic outright.
        self._loss = fsum(map(mul, weighted, stakes)) / total if total else ((max(a) - floor) or 1.0) / unit

    def _kappa(self, squares: float, cubes: float) -> float:
        gap = max(self._loss + self._mean, 0.0)
        spread = gap * gap + squares
        # Only skew towards losses counts. Otherwise one large win would cancel the guard.
        return (gap * gap * gap + max(0.0, -cubes)) / spread if spread else 0.0

    def _reach(self, alpha: float, growth: float = 1.0) -> float:
        """Returns how far the bound lies below the mean, with `growth` times as many topics."""
        n, size = self._n * growth, self._effective_size
        more_df = 1.0 if growth == 1 else (size * growth - 1) / max(size - 1, 1e-9)
        q = max(t_quantile(alpha, self._df * more_df), 0.0)
        if q == inf:
            return inf
        shift = q * q * self._kappa(self._squares * more_df, self._cubes * growth) / (2 * n)
        return shift + sqrt(shift * shift + q * q * self._error**2 / growth)

    def lower_bound(self, alpha: float) -> float:
        return (self._mean - self._reach(alpha)) * self._unit

    def pvalue(self, margin: float) -> float:
        """Tests the hypothesis that the difference is at most -margin."""
        room = self._mean + margin / self._unit
        variance = self._error**2 + self._kappa(self._squares, self._cubes) * max(room, 0.0) / self._n
        return t_pvalue(room / sqrt(variance), self._df, "greater") if variance else float(room <= 0)

    def topics_needed(self, topics: int, margin: float, alpha: float) -> int | None:
        """Finds the fewest topics, beyond the present, that clear the margin with 80% power; None above the limit."""
        room = self._mean + margin / self._unit

        def enough(count: int) -> bool:
            growth = count / topics
            return room > self._reach(alpha, growth) + _NORMAL_80 * self._error / sqrt(growth)

        too_few, plenty = topics, MOST_TOPICS
        if topics >= plenty or not enough(plenty):
            return None
        while plenty - too_few > 1:
            middle = (too_few + plenty) // 2
            too_few, plenty = (too_few, middle) if enough(middle) else (middle, plenty)
        return plenty
