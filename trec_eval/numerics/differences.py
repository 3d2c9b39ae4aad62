# SPDX-License-Identifier: MIT
"""Paired differences: their moments, and their mean as an estimate."""

from __future__ import annotations

from array import array
from itertools import repeat
from math import copysign, frexp, fsum, inf, ldexp, sqrt
from operator import mul, sub

from .estimate import Estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Values this close, relative to the largest score, are equal: 0.3 - 0.2 and 0.4 - 0.3 differ as floats.
RELATIVE_TOLERANCE = 1e-12
# Results keep their differences. An array takes a quarter of the memory of a list, but is slower to loop over.
_PACKED_FROM = 20_000


def largest(values: Sequence[float]) -> float:
    return max(max(values), -min(values))


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def norm(values: Sequence[float]) -> float:
    """As `math.hypot`, whose last digit differs between Python versions."""
    unit = largest(values)
    return unit and unit * sqrt(fsum([(value / unit) ** 2 for value in values]))


class Differences:
    """At least two differences. `scale` is the largest absolute score behind them."""

    __slots__ = ("mean", "n", "scale", "sd", "tolerance", "values")

    def __init__(self, values: list[float], scale: float) -> None:
        self.values: Sequence[float] = values if len(values) < _PACKED_FROM else array("d", values)
        self.n = n = len(values)
        self.scale = scale = scale if scale > 1e-280 else 1e-280
        self.tolerance = tolerance = RELATIVE_TOLERANCE * scale
        centre = fsum(values) / n
        deviations, unit = list(map(sub, values, repeat(centre))), 1.0
        if not 1e-100 < scale < 1e100:  # Scaling by a power of two is exact, and keeps the squares in range.
            unit = ldexp(1.0, -frexp(scale)[1])
            deviations = [each * unit for each in deviations]
        sd = sqrt(fsum(map(mul, deviations, deviations)) / (n - 1)) / unit
        self.mean = centre if abs(centre) > tolerance else 0.0
        self.sd = sd if sd > tolerance else 0.0

    @classmethod
    def between(cls, a: Sequence[float], b: Sequence[float]) -> Differences:
        return cls(list(map(sub, a, b)), max(largest(a), largest(b)))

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

    def t_pvalue(self, alternative: str = "two-sided") -> float:
        return self.estimate.pvalue(alternative)

    def _moment(self, order: int) -> float:
        spread = self.sd * sqrt((self.n - 1) / self.n)
        return mean([((value - self.mean) / spread) ** order for value in self.values])

    def skewness(self) -> float | None:
        """The adjusted coefficient G1."""
        n = self.n
        return self._moment(3) * sqrt(n * (n - 1)) / (n - 2) if n >= 3 and self.sd else None

    def kurtosis(self) -> float | None:
        """The adjusted excess coefficient G2."""
        n = self.n
        if n < 4 or not self.sd:
            return None
        return ((n + 1) * (self._moment(4) - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
