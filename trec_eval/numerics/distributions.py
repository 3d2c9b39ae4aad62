# SPDX-License-Identifier: MIT
"""The t, F and normal distributions. Tails are computed directly, never as 1 - cdf."""

from __future__ import annotations

from functools import lru_cache
from math import erfc, exp, expm1, fsum, inf, lgamma, log, log1p, pi, sqrt

from .special import beta_from_logs, incomplete_gamma, solve_positive

ALTERNATIVES = ("two-sided", "greater", "less")


def normal_cdf(z: float) -> float:
    return erfc(-z / sqrt(2)) / 2


def _beta_tail(a: float, b: float, log_odds: float) -> float:
    """I_x(a, b) at x = 1 / (1 + odds). In logarithms, because t squared can overflow."""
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
    """The t that is exceeded with probability `upper`."""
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
    """The F that is exceeded with probability `upper`. `df2` may be infinite."""
    if df2 == inf:
        return solve_positive(lambda f: incomplete_gamma(df1 / 2, f * df1 / 2), 1 - upper)
    return solve_positive(lambda f: -f_tail(f, df1, df2), -upper)


def log_sd_weight(u: float, df: float) -> float:
    """The density of u = ln(s / sigma) for a normal sample, relative to its peak at 0.

    It is smooth and dies fast on both sides, so the trapezoid rule over u converges exponentially.
    """
    return exp(df * (u - expm1(2 * u) / 2))


def noncentral_t_cdf(t: float, df: float, noncentrality: float) -> float:
    """The mean, over the sample's s, of P(Z + noncentrality <= t s)."""
    spread = 1 / sqrt(2 * df)
    step = max(min(spread / 2, 0.1, 0.5 / max(abs(noncentrality), 1)), spread / 1000)
    weights, terms = [], []
    for node, direction in ((0, 1), (-1, -1)):
        while (weight := log_sd_weight(node * step, df)) > 1e-17:
            weights.append(weight)
            terms.append(weight * normal_cdf(t * exp(node * step) - noncentrality))
            node += direction
    return fsum(terms) / fsum(weights)
