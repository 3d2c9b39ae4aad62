# SPDX-License-Identifier: MIT
"""Computes the t, F and normal distributions. Tails are computed directly, never as 1 - cdf."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import erfc, exp, expm1, fsum, inf, lgamma, log, log1p, pi, sqrt

from .._checks import finite, positive
from ..errors import InputError

ALTERNATIVES = ("two-sided", "greater", "less")


def normal_cdf(z: float) -> float:
    return erfc(-z / sqrt(2)) / 2


def _beta_tail(a: float, b: float, log_odds: float) -> float:
    """Returns I_x(a, b) at x = 1 / (1 + odds). It works in logarithms, because t squared can overflow."""
    softened = log1p(exp(-abs(log_odds)))
    if log_odds > 0:
        return beta_from_logs(a, b, -log_odds - softened, -softened)
    return beta_from_logs(a, b, -softened, log_odds - softened)


def t_pvalue(t: float, df: float, alternative: str = "two-sided") -> float:
    size = abs(t)
    both = 1.0 if size == 0 else 0.0 if size == inf else _beta_tail(df / 2, 0.5, 2 * log(size / sqrt(df)))
    if alternative == "two-sided":
        return both
    return both / 2 if (t > 0) == (alternative == "greater") else 1 - both / 2


@lru_cache(maxsize=256)
def t_quantile(upper: float, df: float) -> float:
    """Returns the t that is exceeded with probability `upper`."""
    if upper >= 0.5:
        return 0.0 if upper == 0.5 else -t_quantile(1 - upper, df)
    # Newton's method on ln p against ln t. That is concave, so after one step it closes in from above.
    t = sqrt(-2 * log(2 * upper))
    log_peak = lgamma((df + 1) / 2) - lgamma(df / 2) - log(df * pi) / 2
    for _ in range(100):
        both = t_pvalue(t, df)
        slope = 2 * t * exp(log_peak - (df + 1) / 2 * log1p(t * t / df)) / both
        step = log(both / (2 * upper)) / slope
        t *= exp(min(step, 350))
        if t > 1e150:  # Only with a small fraction of one degree of freedom.
            return inf
        if abs(step) < 1e-9:
            break
    return t


def t_critical(alpha: float, df: float, alternative: str) -> float:
    return t_quantile(alpha / 2 if alternative == "two-sided" else alpha, df)


def f_tail(f: float, df1: float, df2: float) -> float:
    return 1.0 if f <= 0 else 0.0 if f == inf else _beta_tail(df2 / 2, df1 / 2, log(f * df1 / df2))


def f_quantile(upper: float, df1: float, df2: float) -> float:
    """Returns the F that is exceeded with probability `upper`. `df2` may be infinite."""
    if df2 == inf:
        return solve_positive(lambda f: incomplete_gamma(df1 / 2, f * df1 / 2), 1 - upper)
    return solve_positive(lambda f: -f_tail(f, df1, df2), -upper)


def log_sd_weight(u: float, df: float) -> float:
    """Returns the density of u = ln(s / sigma) for a normal sample, relative to its peak at 0.

    It is smooth and dies fast on both sides, so the trapezoid rule over u converges exponentially.
    """
    return exp(df * (u - expm1(2 * u) / 2))


def noncentral_t_cdf(t: float, df: float, noncentrality: float) -> float:
    """Returns the mean, over the sample's s, of P(Z + noncentrality <= t s)."""
    spread = 1 / sqrt(2 * df)
    step = max(min(spread / 2, 0.1, 0.5 / max(abs(noncentrality), 1)), spread / 1000)
    weights, terms = [], []
    for node, direction in ((0, 1), (-1, -1)):
        while (weight := log_sd_weight(node * step, df)) > 1e-17:
            weights.append(weight)
            terms.append(weight * normal_cdf(t * exp(node * step) - noncentrality))
            node += direction
    return fsum(terms) / fsum(weights)


_TINY = 1e-300
_LARGEST_PAIR = 1e7  # Beyond it, fewer than eight digits would be right.
_STEPS = 32
_MOST_TERMS = 1_000_000


def incomplete_beta(a: float, b: float, x: float) -> float:
    """Returns the regularized incomplete beta function I_x(a, b).

    Raises InputError unless `a` and `b` are above 0, one is at most 1e7, and `x` is from 0 to 1.

    >>> round(incomplete_beta(2, 3, 0.5), 12)
    0.6875
    """
    a, b, x = positive("a", a), positive("b", b), finite("x", x)
    if not 0 <= x <= 1:
        raise InputError(f"x must lie from 0 to 1; got {x!r}")
    if min(a, b) > _LARGEST_PAIR:
        raise InputError(f"a and b may not both be beyond the limit of {_LARGEST_PAIR:g}")
    return x if x in (0, 1) else beta_from_logs(a, b, log(x), log1p(-x))


def beta_from_logs(a: float, b: float, log_x: float, log_y: float) -> float:
    """Returns I_x(a, b) from ln x and ln(1 - x), which callers can often form without cancellation."""
    front = exp(a * log_x + b * log_y - _log_beta(a, b))
    x = exp(log_x)
    if x * (a + b + 2) < a + 1:
        return front / (a * _continued_fraction(a, b, x))
    return 1 - front / (b * _continued_fraction(b, a, exp(log_y)))


@lru_cache(maxsize=64)
def _coefficients(a: float, b: float, first: int) -> list[tuple[float, float, float, float]]:
    """Gives the numerator and denominator of each term, less x, for a few steps. A table's tests all share them."""
    steps = ((m, a + m + m) for m in map(float, range(first, first + _STEPS)))
    return [(m * (b - m), (mid - 1.0) * mid, (a + m) * (a + b + m), mid * (mid + 1.0)) for m, mid in steps]


def _continued_fraction(a: float, b: float, x: float) -> float:
    """Evaluates the denominator of DLMF 8.17.22, by Lentz's method, two terms to a step."""
    value = upper = 1 - (a + b) * x / (a + 1) or _TINY
    lower = 1.0
    for first in range(1, _MOST_TERMS, _STEPS):
        for even, even_divisor, odd, odd_divisor in _coefficients(a, b, first):
            term = even * x / even_divisor
            lower = 1.0 / (1.0 + term * lower or _TINY)
            upper = 1.0 + term / upper or _TINY
            value *= upper * lower
            term = odd * x / odd_divisor
            lower = 1.0 / (1.0 - term * lower or _TINY)
            upper = 1.0 - term / upper or _TINY
            change = upper * lower
            value *= change
            if 0.999999999999999 < change < 1.000000000000001:
                return value
    raise InputError(f"a = {a:g} and b = {b:g} are too large for the incomplete beta function")


@lru_cache(maxsize=64)
def _log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 100:
        return lgamma(a) + lgamma(b) - lgamma(a + b)
    # Subtracting two huge lgamma values loses digits, so subtract their Stirling series instead.
    rise = (large - 0.5) * log1p(small / large) + small * (log(a + b) - 1)
    return lgamma(small) - rise - _stirling_rest(a + b) + _stirling_rest(large)


def _stirling_rest(z: float) -> float:
    return (1 / 12 - (1 / 360 - 1 / (1260 * z * z)) / (z * z)) / z


def incomplete_gamma(a: float, x: float) -> float:
    """Returns the regularized lower incomplete gamma function, by its series (DLMF 8.7.1)."""
    if x > a + 40 + 12 * a**0.5:
        return 1.0
    term = total = 1.0
    step = 0
    while term > total * 1e-17:
        step += 1
        term *= x / (a + step)
        total += term
    return total * exp(a * log(x) - x - lgamma(a + 1))


def solve(increasing: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Finds where an increasing function meets the target, by bisection."""
    while high - low > 1e-15 * max(abs(low), abs(high), 1e-9):
        middle = (low + high) / 2
        if increasing(middle) < target:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def solve_positive(increasing: Callable[[float], float], target: float, start: float = 1.0) -> float:
    """Finds where an increasing function meets the target, among all positive numbers."""
    high = start
    while increasing(high) < target and high < 1e300:
        high *= 2
    return solve(increasing, target, 0.0 if high == start else high / 2, high)
