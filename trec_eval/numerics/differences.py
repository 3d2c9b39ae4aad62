# SPDX-License-Identifier: MIT
"""Paired differences: their moments, and their mean as an estimate.

Many differences are held as an array of doubles. The top byte of a double holds its sign and its rough size, so wins
and losses are counted on those bytes, which is many times quicker than making a float of each value.
"""

from __future__ import annotations

import struct
import sys
from array import array
from collections.abc import Sequence
from functools import cached_property
from math import copysign, dist, frexp, fsum, hypot, inf, ldexp, sqrt

from .distributions import t_critical, t_pvalue

# Values this close, relative to the largest score, are equal: 0.3 - 0.2 and 0.4 - 0.3 differ as floats.
RELATIVE_TOLERANCE = 1e-12
# Results keep their differences. An array takes a quarter of the memory of a list, but is slower to loop over.
_PACKED_FROM = 20_000
_PIECE = 2000  # `math.dist` makes a float of each value, and this many stay in the processor's cache.
_TOP_BYTE = 7 if sys.byteorder == "little" else 0
_SIGN_BIT = 0x80


def _top_bytes(values: array[float]) -> bytes:
    return values.tobytes()[_TOP_BYTE::8]


def span(values: Sequence[float]) -> tuple[float, float]:
    """Returns the least and the greatest value. One loop is quicker than `min` and `max`."""
    low = high = values[0]
    for value in values:
        if value > high:
            high = value
        elif value < low:
            low = value
    return low, high


def largest(values: Sequence[float]) -> float:
    """Returns the largest absolute value."""
    low, high = span(values)
    return max(high, -low)


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def norm(values: Sequence[float]) -> float:
    """Returns the root of the sum of squares. The last digit of `math.hypot` differs between Python versions."""
    unit = largest(values)
    return unit and unit * sqrt(fsum([(value / unit) ** 2 for value in values]))


def _deviation(values: list[float], centre: float) -> float:
    squares = [(gap := value - centre) * gap for value in values]
    return sqrt(fsum(squares) / (len(values) - 1))


def _packed(values: list[float]) -> Sequence[float]:
    return values if len(values) < _PACKED_FROM else array("d", struct.pack(f"{len(values)}d", *values))


class Differences:
    """At least two differences. `scale` is the largest absolute score behind them."""

    __slots__ = ("mean", "n", "scale", "sd", "tolerance", "values")

    def __init__(self, values: list[float], scale: float) -> None:
        self.n = n = len(values)
        self.values = _packed(values)
        self.scale = scale = scale if scale > 1e-280 else 1e-280
        self.tolerance = tolerance = RELATIVE_TOLERANCE * scale
        centre = fsum(values) / n
        if 1e-100 < scale < 1e100:
            sd = _deviation(values, centre)
        else:  # Scaling by a power of two is exact, and keeps the squares in range.
            unit = ldexp(1.0, -frexp(scale)[1])
            sd = _deviation([(value - centre) * unit for value in values], 0.0) / unit
        self.mean = centre if abs(centre) > tolerance else 0.0
        self.sd = sd if sd > tolerance else 0.0

    @classmethod
    def between(cls, a: Sequence[float], b: Sequence[float], *, scale: float | None = None) -> Differences:
        """Subtracts b from a. A caller that knows their largest absolute score gives it as `scale`."""
        return cls([x - y for x, y in zip(a, b)], max(largest(a), largest(b)) if scale is None else scale)

    @property
    def all_zero(self) -> bool:
        return not self.sd and not self.mean

    @property
    def effect_size(self) -> float:
        return self.mean / self.sd if self.sd else copysign(inf, self.mean) if self.mean else 0.0

    @property
    def standard_error(self) -> float:
        return self.sd / sqrt(self.n)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.sd / sqrt(self.n), self.n - 1, self.tolerance)

    def nonzero(self) -> list[float]:
        tolerance = self.tolerance
        return [value for value in self.values if value > tolerance or value < -tolerance]

    def count_signs(self) -> tuple[int, int]:
        """Counts the differences that lie above the tolerance, and those that lie below its negative."""
        if isinstance(self.values, array):
            tops, [limit] = _top_bytes(self.values), _top_bytes(array("d", [self.tolerance]))
            # A top byte decides, unless it is the tolerance's own.
            if limit not in tops and limit + _SIGN_BIT not in tops:
                without_higher = tops.translate(None, bytes(range(limit, _SIGN_BIT)))
                without_lower = tops.translate(None, bytes(range(limit + _SIGN_BIT, 256)))
                return self.n - len(without_higher), self.n - len(without_lower)
        nonzero = self.nonzero()
        higher = len([value for value in nonzero if value > 0])
        return higher, len(nonzero) - higher

    def t_pvalue(self, alternative: str = "two-sided") -> float:
        return self.estimate.pvalue(alternative)

    def _moment(self, order: int) -> float:
        spread = self.sd * sqrt((self.n - 1) / self.n)
        return mean([((value - self.mean) / spread) ** order for value in self.values])

    def skewness(self) -> float | None:
        """Returns the adjusted coefficient G1, or None if it is not defined."""
        n = self.n
        return self._moment(3) * sqrt(n * (n - 1)) / (n - 2) if n >= 3 and self.sd else None

    def kurtosis(self) -> float | None:
        """Returns the adjusted excess coefficient G2, or None if it is not defined."""
        n = self.n
        if n < 4 or not self.sd:
            return None
        return ((n + 1) * (self._moment(4) - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))


class _ByDistance(Differences):
    """Differences whose moments are known, and which are subtracted only if someone asks for them."""

    def __init__(self, a: Sequence[float], b: Sequence[float], gap: float, sd: float, scale: float) -> None:
        self._a, self._b, self.n = a, b, len(a)
        self.scale, self.tolerance = scale, RELATIVE_TOLERANCE * scale
        self.mean, self.sd = gap if abs(gap) > self.tolerance else 0.0, sd

    @cached_property
    def values(self) -> Sequence[float]:  # type: ignore[override]
        return _packed([x - y for x, y in zip(self._a, self._b)])


def by_distance(a: Sequence[float], b: Sequence[float], gap: float, scale: float) -> Differences:
    """Gives a - b, whose mean is `gap`, several times as quickly as subtracting. The deviation has 12 digits.

    The squares are summed by `math.dist`, whose last digit differs between Python versions and is rounded away. Where
    taking the mean out of that sum would cancel digits, this subtracts after all.
    """
    n = len(a)
    distance = hypot(*(dist(a[at : at + _PIECE], b[at : at + _PIECE]) for at in range(0, n, _PIECE)))
    if not max(1e-100, 1e-4 * scale, 2 * sqrt(n) * abs(gap)) < distance < 1e100:
        return Differences.between(a, b, scale=scale)
    sd = sqrt((distance * distance - n * gap * gap) / (n - 1))
    return _ByDistance(a, b, gap, float(f"{sd:.11e}"), scale)


class Estimate:
    """Holds a mean with its standard error, since a variance can overflow or underflow.

    Values within `tolerance` are equal.
    """

    __slots__ = ("df", "mean", "standard_error", "tolerance")

    def __init__(self, mean: float, standard_error: float, df: float, tolerance: float = 0.0) -> None:
        self.mean = mean if abs(mean) > tolerance else 0.0
        self.standard_error = standard_error
        self.df = df
        self.tolerance = tolerance

    def t(self, null: float = 0.0) -> float:
        distance = self.mean - null
        if abs(distance) <= self.tolerance:
            return 0.0
        return distance / self.standard_error if self.standard_error else copysign(inf, distance)

    def pvalue(self, alternative: str = "two-sided", null: float = 0.0) -> float:
        t = self.t(null)
        return t_pvalue(t, self.df, alternative) if t or self.standard_error else 1.0

    def interval(
        self, level: float, alternative: str = "two-sided", critical: float | None = None
    ) -> tuple[float, float]:
        """Returns the t interval: Student's, unless another `critical` value of t is given."""
        if critical is None:
            critical = t_critical(1 - level, self.df, alternative)
        reach = self.standard_error and critical * self.standard_error
        low = -inf if alternative == "less" else self.mean - reach
        return low, inf if alternative == "greater" else self.mean + reach

    def times(self, factor: float) -> Estimate:
        size = abs(factor)
        return Estimate(self.mean * factor, self.standard_error * size, self.df, self.tolerance * size)


def summed(added: Sequence[Estimate], counted_twice: Sequence[Estimate] = ()) -> Estimate:
    """Adds independent estimates, less the variances `counted_twice`, with Satterthwaite's (1946) df."""
    mean, tolerance = fsum(each.mean for each in added), fsum(each.tolerance for each in added)
    unit = max(each.standard_error for each in added)
    if not unit:
        return Estimate(mean, 0.0, sum(each.df for each in added), tolerance)
    terms = [
        (sign * (each.standard_error / unit) ** 2, each.df)
        for sign, estimates in ((1, added), (-1, counted_twice))
        for each in estimates
    ]
    variance = fsum(term for term, _ in terms)
    return Estimate(mean, unit * sqrt(variance), variance**2 / fsum(term**2 / df for term, df in terms), tolerance)
