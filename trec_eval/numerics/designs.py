# SPDX-License-Identifier: MIT
"""Estimates a mean where topics are clustered or weighted, scores vary by seed, or a model gave the labels."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import fsum, inf, sqrt
from operator import add, mul

from .._records import Record
from .differences import RELATIVE_TOLERANCE, Differences, Estimate, largest, mean, norm, summed
from .distributions import f_tail


class Jackknife:
    """Leaves out one cluster at a time, with Bell and McCaffrey's (2002) df. `shares` add up to 1.

    See MacKinnon, Nielsen and Webb (2023). Equal shares give the t-test on the clusters' means.
    """

    def __init__(self, shares: Sequence[float]) -> None:
        self.shares = shares
        # Not 1 - share, which is all rounding error when one cluster has nearly all the weight.
        after = list(accumulate(reversed(shares), initial=0.0))[-2::-1]
        others = map(add, accumulate(shares, initial=0.0), after)
        self._odds = [share / rest for share, rest in zip(shares, others)]
        terms = list(map(mul, shares, self._odds))
        pairs = fsum(map(mul, terms, accumulate(terms, initial=0.0)))
        self._df = 1 / (fsum(map(mul, shares, shares)) + 2 * pairs)
        self._heaviest = shares.index(max(shares))

    def estimate(self, values: Sequence[float], scale: float) -> Estimate:
        """Estimates the mean from the clusters' weighted means. `scale` is the largest absolute score behind them."""
        tolerance, clusters, origin = RELATIVE_TOLERANCE * scale, len(values), values[self._heaviest]
        offsets = [value - origin for value in values]
        centre = fsum(map(mul, self.shares, offsets))
        error = 0.0
        if largest(offsets) > tolerance:
            error = norm([odds * (each - centre) for odds, each in zip(self._odds, offsets)])
        return Estimate(origin + centre, error * sqrt((clusters - 1) / clusters), self._df, tolerance)


class SeedNoise(Record):
    """Holds what one system's seeds add to the uncertainty of its mean (Clark, 1973; Sellam et al., 2022)."""

    seeds: int
    between: Estimate  # From the seeds' means.
    within: Sequence[Estimate]  # The part of that which topics explain, and which is counted already. By stratum.

    @property
    def variance(self) -> float:
        """Gives the seeds' variance component."""
        excess = self.between.standard_error**2 - fsum(each.standard_error**2 for each in self.within)
        return self.seeds * max(excess, 0.0)

    @property
    def spread(self) -> float:
        """Gives the standard deviation of the seeds' means."""
        return self.between.standard_error * sqrt(self.seeds)


def seed_noise(strata: Sequence[Sequence[Sequence[float]]], weights: Sequence[float]) -> SeedNoise:
    """Measures the seeds' noise in `strata[stratum][seed][topic]`, which has the same seeds in each stratum."""
    seeds, within = len(strata[0]), []
    for table, weight in zip(strata, weights):
        average = list(map(mean, zip(*table)))
        errors = [Differences.between(row, average).standard_error for row in table]
        within.append(
            Estimate(0.0, weight * norm(errors) / sqrt(seeds * (seeds - 1)), (seeds - 1) * (len(average) - 1))
        )
    means = [fsum(map(mul, weights, map(mean, rows))) for rows in zip(*strata)]
    between = Estimate(0.0, Differences(means, largest(means)).standard_error, seeds - 1)
    return SeedNoise(seeds=seeds, between=between, within=within)


def with_seed_noise(estimate: Estimate, noises: Sequence[SeedNoise]) -> Estimate:
    real = [noise for noise in noises if noise.variance]
    if not real:
        return estimate
    return summed([estimate, *(noise.between for noise in real)], [each for noise in real for each in noise.within])


class Assisted(Record):
    estimate: Estimate
    human_only: Estimate
    slope: float
    equivalent_topics: float | None  # How many human-judged topics alone would be as precise.


class _Regression:
    """Regresses y on x, with the slope kept from 0 to 1."""

    def __init__(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.mean_x, self.mean_y = mean(x), mean(y)
        self.dx, self.dy = [each - self.mean_x for each in x], [each - self.mean_y for each in y]
        self.xx = fsum(map(mul, self.dx, self.dx)) if max(x) - min(x) > RELATIVE_TOLERANCE else 0.0
        self.xy = fsum(map(mul, self.dx, self.dy))
        self.slope = _slope(self.xy, self.xx)


def _slope(xy: float, xx: float) -> float:
    return min(max(xy / xx, 0.0), 1.0) if xx else 0.0


def assisted(human: Differences, model: Differences, positions: Sequence[int]) -> Assisted:
    """Estimates by two-phase regression (Cochran), as in PPI++ (Angelopoulos et al., 2023), with a jackknife.

    `positions` are those of the human-judged topics among the model's.
    """
    n, alone = human.n, human.estimate
    if n == model.n:
        return Assisted(estimate=alone, human_only=alone, slope=0.0, equivalent_topics=float(n))
    unit = max(human.scale, model.scale)
    x, y = [model.values[at] / unit for at in positions], [value / unit for value in human.values]
    fit, everywhere = _Regression(x, y), model.mean / unit
    left_out = []
    for at, (dx, dy) in enumerate(zip(fit.dx, fit.dy)):
        xx = fit.xx - n / (n - 1) * dx * dx
        if xx > 1e-6 * fit.xx:
            slope = _slope(fit.xy - n / (n - 1) * dx * dy, xx)
        else:  # This one topic held all the variation, so subtracting it leaves rounding error.
            slope = fit.xx and _Regression(x[:at] + x[at + 1 :], y[:at] + y[at + 1 :]).slope
        left_out.append(fit.mean_y - dy / (n - 1) + slope * (everywhere - fit.mean_x + dx / (n - 1)))
    jackknife = Differences(left_out, 1 / n).standard_error * (n - 1) * unit
    error = norm([jackknife, fit.slope * model.standard_error])
    centre = (fit.mean_y + fit.slope * (everywhere - fit.mean_x)) * unit
    return Assisted(
        estimate=Estimate(centre, error, n - 1, RELATIVE_TOLERANCE * unit),
        human_only=alone,
        slope=fit.slope,
        equivalent_topics=(human.sd / error) ** 2 if error else None,
    )


class Heterogeneity(Record):
    pvalue: float  # Welch's (1951) test, which lets the groups' variances differ.
    i_squared: float
    tau_squared: float  # The variance of the true differences (Paule and Mandel, 1982).


def heterogeneity(estimates: Sequence[Estimate]) -> Heterogeneity:
    """Measures how far at least two estimates disagree. Each must have some variance."""
    k, unit = len(estimates), max(each.standard_error for each in estimates)
    means = [each.mean / unit for each in estimates]
    variances = [max((each.standard_error / unit) ** 2, 1e-200) for each in estimates]

    def cochran_q(between: float) -> float:
        weights = [1 / (variance + between) for variance in variances]
        centre = fsum(map(mul, weights, means)) / fsum(weights)
        return fsum(weight * (each - centre) ** 2 for weight, each in zip(weights, means))

    q, total = cochran_q(0.0), fsum(1 / variance for variance in variances)
    spread = fsum((1 - 1 / variance / total) ** 2 / each.df for variance, each in zip(variances, estimates))
    f = q / (k - 1) / (1 + 2 * (k - 2) * spread / (k * k - 1))
    low, high = 0.0, (max(means) - min(means)) ** 2 if q > k - 1 else 0.0
    while high - low > 1e-13 * high and high < inf:
        middle = (low + high) / 2
        low, high = (middle, high) if cochran_q(middle) > k - 1 else (low, middle)
    return Heterogeneity(
        pvalue=f_tail(f, k - 1, (k * k - 1) / (3 * spread)),
        i_squared=1 - (k - 1) / q if q > k - 1 else 0.0,
        tau_squared=high * unit * unit,
    )
