# SPDX-License-Identifier: MIT
"""Special functions, and root finding."""

from __future__ import annotations

from functools import lru_cache
from math import exp, lgamma, log, log1p

from .._checks import finite, positive
from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TINY = 1e-300
_LARGEST_PAIR = 1e7  # Beyond it, fewer than eight digits would be right.
_STEPS = 32
_MOST_TERMS = 1_000_000


def incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularized incomplete beta function I_x(a, b).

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
    """I_x(a, b) from ln x and ln(1 - x), which callers can often form without cancellation."""
    front = exp(a * log_x + b * log_y - _log_beta(a, b))
    x = exp(log_x)
    if x * (a + b + 2) < a + 1:
        return front / (a * _continued_fraction(a, b, x))
    return 1 - front / (b * _continued_fraction(b, a, exp(log_y)))


@lru_cache(maxsize=64)
def _coefficients(a: float, b: float, first: int) -> list[tuple[float, float, float, float]]:
    """For a few steps, the numerator and denominator of each term, less x. A table's tests all share them."""
    steps = ((m, a + m + m) for m in map(float, range(first, first + _STEPS)))
    return [(m * (b - m), (mid - 1.0) * mid, (a + m) * (a + b + m), mid * (mid + 1.0)) for m, mid in steps]


def _continued_fraction(a: float, b: float, x: float) -> float:
    """The denominator of DLMF 8.17.22, by Lentz's method, two terms to a step."""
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
    """The regularized lower incomplete gamma function, by its series (DLMF 8.7.1)."""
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
    """Where an increasing function meets the target, by bisection."""
    while high - low > 1e-15 * max(abs(low), abs(high), 1e-9):
        middle = (low + high) / 2
        if increasing(middle) < target:
            low = middle
        else:
            high = middle
    return (low + high) / 2


def solve_positive(increasing: Callable[[float], float], target: float, start: float = 1.0) -> float:
    """`solve` over all positive numbers."""
    high = start
    while increasing(high) < target and high < 1e300:
        high *= 2
    return solve(increasing, target, 0.0 if high == start else high / 2, high)
