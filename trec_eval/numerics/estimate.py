# SPDX-License-Identifier: MIT
"""Holds a mean with its uncertainty. Each design gives one, and every t-test and t interval is made from it."""

from __future__ import annotations

from math import copysign, fsum, inf, sqrt

from .distributions import t_critical, t_pvalue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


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
