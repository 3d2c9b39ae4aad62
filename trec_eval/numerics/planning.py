# SPDX-License-Identifier: MIT
"""Computes the power of the paired t-test, and what follows from it."""

from __future__ import annotations

from math import sqrt

from .._checks import finite, one_of, positive, probability, whole
from ..errors import InputError
from .distributions import ALTERNATIVES, noncentral_t_cdf, solve_positive, t_critical

MAX_TOPICS = 10**9


def _power(n: int, effect: float, alpha: float, alternative: str) -> float:
    critical, noncentrality = t_critical(alpha, n - 1, alternative), effect * sqrt(n)
    upper = 0.0 if alternative == "less" else noncentral_t_cdf(-critical, n - 1, -noncentrality)
    lower = 0.0 if alternative == "greater" else noncentral_t_cdf(-critical, n - 1, noncentrality)
    return min(upper + lower, 1.0)


def _test(alpha: float, alternative: str) -> tuple[float, str]:
    return probability("alpha", alpha), one_of("alternative", alternative, ALTERNATIVES)


def _target(power: float, alpha: float) -> float:
    if probability("power", power) <= alpha:
        raise InputError(f"power must be above alpha ({alpha:g}); got {power!r}")
    return power


def power(n: int, delta: float, sd: float, alpha: float = 0.05, *, alternative: str = "two-sided") -> float:
    """Returns the chance that `n` topics detect a true mean difference `delta`; `sd` is that of the differences.

    The test is the paired t-test at `alpha`; `alternative` may be "greater" or "less". Raises InputError unless
    `sd` is above 0 and `n` is from 2 to a billion.

    >>> round(power(50, 0.05, 0.15), 3)
    0.637
    """
    effect = finite("delta", delta) / positive("sd", sd)
    return _power(whole("n", n, 2, MAX_TOPICS), effect, *_test(alpha, alternative))


def topics_needed(
    delta: float, sd: float, power: float = 0.8, alpha: float = 0.05, *, alternative: str = "two-sided"
) -> int:
    """Returns the fewest topics that detect a true mean difference `delta` with `power`.

    The other arguments are those of `stats.power`. Raises InputError unless `power` is above `alpha`, and if a
    billion topics would not be enough.

    >>> topics_needed(0.05, 0.15)
    73
    """
    effect, test = finite("delta", delta) / positive("sd", sd), _test(alpha, alternative)
    target = _target(power, alpha)
    too_few, enough = 1, 2
    while _power(enough, effect, *test) < target:
        if enough == MAX_TOPICS:
            raise InputError(
                f"delta = {delta:g} cannot be detected with up to {MAX_TOPICS:,} topics: it is too small, "
                "or on the wrong side for a one-sided test"
            )
        too_few, enough = enough, min(4 * enough, MAX_TOPICS)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (middle, enough) if _power(middle, effect, *test) < target else (too_few, middle)
    return enough


def minimum_detectable_difference(
    n: int, sd: float, power: float = 0.8, alpha: float = 0.05, *, alternative: str = "two-sided"
) -> float:
    """Returns the size of the smallest true difference that `n` topics detect with `power`.

    The other arguments and the errors are those of `stats.power`, and `power` must be above `alpha`.

    >>> round(minimum_detectable_difference(50, 0.15), 4)
    0.0606
    """
    n, sd = whole("n", n, 2, MAX_TOPICS), positive("sd", sd, or_zero=True)
    alpha, alternative = _test(alpha, alternative)
    side = "greater" if alternative == "less" else alternative
    return sd * solve_positive(lambda effect: _power(n, effect, alpha, side), _target(power, alpha), 1 / sqrt(n))
