# SPDX-License-Identifier: MIT
"""Tests one system's wins against another's, where the judge may favour the answer that is shown first or second."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import fsum, gcd, lcm, sqrt

from .._records import Record
from .differences import Estimate, mean
from .distributions import incomplete_beta, normal_cdf
from .one_mean import Ends, mean_interval
from .resampling.permutation import sign_flip_pvalue

# A file may have a thousand pairs, so an exact test gets a few hundredths of a second.
_MOST_BIT_STEPS = 10**9
_MOST_OFF_LATTICE = 30
_FINEST = 10_000  # The largest denominator of a topic's share of wins.


def sign_flip(shares: Sequence[float]) -> float:
    """Tests shares of wins against one half, two-sided. Beyond the exact test's reach, its normal limit serves."""
    leans: Counter[Fraction] = Counter()
    for share, topics in Counter(shares).items():
        leans[Fraction(share - 0.5).limit_denominator(_FINEST)] += topics
    leans.pop(Fraction(0), None)
    if not leans:
        return 1.0
    unit = Fraction(gcd(*(lean.numerator for lean in leans)), lcm(*(lean.denominator for lean in leans)))
    weights = [weight for lean, topics in leans.items() for weight in [int(lean / unit)] * topics]
    n, total = len(weights), sum(map(abs, weights))
    if total == n:  # All lean equally far, so the count that lean one way is binomial.
        fewer = min(weights.count(1), weights.count(-1))
        return min(2 * incomplete_beta(n - fewer, fewer + 1, 0.5), 1.0)
    if n * n * total <= _MOST_BIT_STEPS or (n <= _MOST_OFF_LATTICE and total < 2**53):
        return sign_flip_pvalue(weights, 0, "two-sided")
    # Sums lie two units apart, so the correction for continuity is one.
    z_squared = max(abs(sum(weights)) - 1, 0) ** 2 / sum(weight * weight for weight in weights)
    return 2 * normal_cdf(-sqrt(z_squared))


class Shares(Record):
    """A system's share of the wins against one rival on each topic, by the orders in which the topic was judged."""

    both_ways: Sequence[float]
    only_first: Sequence[float]
    only_second: Sequence[float]

    @cached_property
    def by_topic(self) -> list[float]:
        return [*self.both_ways, *self.only_first, *self.only_second]

    def mirrored(self) -> Shares:
        """Gives the rival's shares."""
        return Shares(
            both_ways=[1 - share for share in self.both_ways],
            only_first=[1 - share for share in self.only_second],
            only_second=[1 - share for share in self.only_first],
        )

    @property
    def is_lopsided(self) -> bool:
        """Whether one order is so much commoner that a judge's taste for it could pass for a win.

        Up to this gap, what the taste adds to the square of the sum is no more than it takes from its variance.
        """
        first, second = len(self.only_first), len(self.only_second)
        return (first - second) ** 2 > first + second

    @cached_property
    def balanced(self) -> Estimate | None:
        """The mean share if both orders count equally, or None if only one order was ever judged."""
        first, second = len(self.only_first), len(self.only_second)
        # Each order gets the weight of the topics that would be as precise if they were split evenly.
        each_order = 2 * first * second / (first + second or 1)
        groups = [(len(self.both_ways), self.both_ways), (each_order, self.only_first), (each_order, self.only_second)]
        total = sum(weight for weight, _ in groups)
        if not total:
            return None
        parts = [(weight / total, shares) for weight, shares in groups if weight]
        variances = [(weight**2 * _variance(shares) / len(shares), len(shares)) for weight, shares in parts]
        variance = fsum(each for each, _ in variances)
        df = variance**2 / fsum(each**2 / size for each, size in variances)  # Satterthwaite's.
        return Estimate(fsum(weight * mean(shares) for weight, shares in parts), sqrt(variance), df)

    def pvalue(self) -> float | None:
        """Tests the mean share against one half. With lopsided orders, the balanced mean must bear it out."""
        if self.balanced is None:
            return None
        plain = sign_flip(self.by_topic)
        if not self.is_lopsided:
            return plain
        agree = (self.balanced.mean - 0.5) * (mean(self.by_topic) - 0.5) > 0
        return max(plain, self.balanced.pvalue(null=0.5)) if agree else 1.0

    def interval(self, level: float) -> Ends | None:
        """Gives the interval of the mean share. With lopsided orders, it spans that of the balanced mean too."""
        plain = mean_interval(self.by_topic, level, (0.0, 1.0)) if len(self.by_topic) > 1 else None
        if plain is None or self.balanced is None or not self.is_lopsided:
            return plain
        low, high = self.balanced.interval(level)
        return max(min(low, plain[0]), 0.0), min(max(high, plain[1]), 1.0)


def _variance(shares: Sequence[float]) -> float:
    """Estimates the variance with one win and one loss added, so that a few equal shares do not look certain."""
    padded = [*shares, 0.0, 1.0]
    centre = mean(padded)
    return fsum((share - centre) ** 2 for share in padded) / (len(padded) - 1)
