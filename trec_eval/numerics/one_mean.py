# SPDX-License-Identifier: MIT
"""Gives intervals and tests for one mean that allow for skew. Student's miss on scores that pile up at an end."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import copysign, fsum, inf

from .differences import Differences, Estimate, largest, norm
from .distributions import f_quantile, t_critical, t_pvalue

Ends = tuple[float, float]

# With fewer, a claim about new collections errs up to 12% of the time at alpha = 0.05, by any method that was tried.
FEWEST_COLLECTIONS = 10
UNBOUNDED = (-inf, inf)


def skew_of_mean(terms: Iterable[float], standard_error: float) -> float:
    """Estimates the skewness of a mean. A term is an observation's deviation times its share in the mean.

    For n equal shares this is Hall's g over the root of n.
    """
    return fsum([(term / standard_error) ** 3 for term in terms]) if standard_error else 0.0


def skew_of_weighted_mean(groups: Iterable[tuple[Sequence[float], Sequence[float]]]) -> float:
    """Estimates the skewness of a mean over groups, each given as its observations and their shares in that mean.

    A group's moments are taken without its shares. Otherwise the heaviest observation alone would set the skew.
    """
    terms = []  # For each observation, its group's skewness and the standard deviation of its part in the mean.
    for observations, shares in groups:
        values = Differences(list(observations), largest(observations))
        skew = skew_of_mean((value - values.mean for value in observations), values.sd) / values.n
        terms += [(skew, values.sd * share) for share in shares]
    error = norm([spread for _, spread in terms])
    return fsum(skew * (spread / error) ** 3 for skew, spread in terms) if error else 0.0


def _cubic(t: float, skew: float) -> float:
    """Applies Hall's (1992) cubic, which rises with t and removes the first-order effect of skew."""
    return t + skew * t * t / 3 + skew * skew * t * t * t / 27 + skew / 6


def _inverse_cubic(value: float, skew: float) -> float:
    """Inverts `_cubic`, in a form that does not divide by a skew near zero."""
    shifted = value - skew / 6
    cube = 1 + skew * shifted
    root = copysign(abs(cube) ** (1 / 3), cube)
    return 3 * shifted / (root * root + root + 1)


def hall_interval(estimate: Estimate, skew: float, critical: float) -> Ends:
    """Returns Hall's interval at a critical value of t. `skew` comes from `skew_of_mean`."""
    if critical == inf:
        return UNBOUNDED
    mean, error = estimate.mean, estimate.standard_error
    return mean - error * _inverse_cubic(critical, skew), mean - error * _inverse_cubic(-critical, skew)


def clopper_pearson(ones: float, n: float, level: float) -> Ends:
    """Returns Clopper and Pearson's (1934) interval for a proportion. The counts may be fractional."""
    tail, zeros = (1 - level) / 2, n - ones

    def lowest_share(hits: float, misses: float) -> float:
        if hits <= 0:
            return 0.0
        return hits / (hits + (misses + 1) * f_quantile(tail, 2 * (misses + 1), 2 * hits))

    return lowest_share(ones, zeros), 1 - lowest_share(zeros, ones)


def proportion_interval(estimate: Estimate, units: float, topics: int, level: float) -> Ends:
    """Returns Korn and Graubard's (1998) interval for a proportion under a design.

    It is Clopper and Pearson's at the number of independent scores that would be as precise. `units` is the
    effective number of independent observations behind the scores of the `topics`.
    """
    share = min(max(estimate.mean, 0.0), 1.0)
    if not estimate.standard_error or share in (0, 1):
        return clopper_pearson(share * units, units, level)
    as_precise = min(share * (1 - share) / estimate.standard_error**2, topics)
    plain, designed = (t_critical(1 - level, df, "two-sided") for df in (topics - 1, estimate.df))
    size = as_precise * min(plain / designed, 1.0) ** 2
    return clopper_pearson(share * size, size, level)


def are_binary(scores: Iterable[float]) -> bool:
    return all(score in (0, 1) for score in scores)


def skewed_interval(estimate: Estimate, skew: float, level: float, bounds: Ends = UNBOUNDED) -> Ends | None:
    """Returns Hall's interval, clipped to `bounds`. Without variance there is none, since nothing gives its width."""
    if not estimate.standard_error:
        return None
    low, high = hall_interval(estimate, skew, t_critical(1 - level, estimate.df, "two-sided"))
    return max(low, bounds[0]), min(high, bounds[1])


def mean_interval(scores: Sequence[float], level: float, bounds: Ends = UNBOUNDED) -> Ends | None:
    """Returns the interval for the mean of two or more independent scores: Clopper and Pearson's, or else Hall's."""
    if are_binary(scores):
        return clopper_pearson(fsum(scores), len(scores), level)
    estimate = with_skew(Differences(list(scores), largest(scores)))
    return skewed_interval(estimate, estimate.skew, level, bounds)


class SkewedEstimate(Estimate):
    """Holds an estimate that claims only what Student's method and Hall's both do."""

    __slots__ = ("skew",)

    def __init__(self, estimate: Estimate, skew: float) -> None:
        super().__init__(estimate.mean, estimate.standard_error, estimate.df, estimate.tolerance)
        self.skew = skew

    def pvalue(self, alternative: str = "two-sided", null: float = 0.0) -> float:
        student = super().pvalue(alternative, null)
        if not self.standard_error:
            return student
        t = self.t(null)
        corrected = _cubic(t, self.skew)
        if alternative != "two-sided":
            return max(student, t_pvalue(corrected, self.df, alternative))
        observed_side = t_pvalue(corrected, self.df, "greater" if t > 0 else "less")
        return max(student, min(1.0, 2 * observed_side))

    def interval(self, level: float, alternative: str = "two-sided", critical: float | None = None) -> Ends:
        """Spans both intervals, so that a value lies outside exactly if `pvalue` rejects it."""
        if critical is None:
            critical = t_critical(1 - level, self.df, alternative)
        student, hall = super().interval(level, alternative, critical), hall_interval(self, self.skew, critical)
        return min(student[0], hall[0]), max(student[1], hall[1])


def with_skew(values: Differences, estimate: Estimate | None = None) -> SkewedEstimate:
    """Estimates the mean of independent values, such as one a collection. Give `estimate` if seeds add to its error."""
    estimate = estimate or values.estimate
    terms = ((value - values.mean) / values.n for value in values.values)
    return SkewedEstimate(estimate, skew_of_mean(terms, estimate.standard_error))
