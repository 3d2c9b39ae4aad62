# SPDX-License-Identifier: MIT
"""Whether a difference is the same in several independent groups of topics."""

from __future__ import annotations

from math import fsum, inf
from operator import mul

from .._records import Record
from .distributions import f_tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .estimate import Estimate


class Heterogeneity(Record):
    pvalue: float  # Welch's (1951) test, which lets the groups' variances differ.
    i_squared: float
    tau_squared: float  # The variance of the true differences (Paule and Mandel, 1982).


def heterogeneity(estimates: Sequence[Estimate]) -> Heterogeneity:
    """Of at least two estimates, each with some variance."""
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
