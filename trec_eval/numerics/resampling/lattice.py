# SPDX-License-Identifier: MIT
"""Turns scores into integers, so that sums are exact and ties stay ties."""

from __future__ import annotations

from math import frexp, ldexp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MOST_STEPS = 10**6
# Rounding to this many bits errs by less than a quarter of the tolerance for equal values.
_GRID_BITS = 42


def units_per_score(values: Iterable[float], scale: float) -> float:
    """Returns what to multiply the values by before rounding.

    That is their common denominator if they have a small one (P@10, or scores kept to four
    places), which gives short integers. Otherwise it is a fine binary grid.
    """
    noise = 1e-14 * scale
    grid = ldexp(1.0, _GRID_BITS - frexp(scale)[1])
    common = 1
    for value in values:
        scaled = value * common
        if abs(scaled - round(scaled)) > noise * common:
            common *= _denominator(abs(scaled), noise * common)
            if common > _MOST_STEPS:
                return grid
    return min(common, grid)


def _denominator(value: float, noise: float) -> int:
    """Returns the denominator of the continued fraction's first convergent that is within the noise."""
    previous, current, rest = 0, 1, value % 1
    while rest > 1 / (2 * _MOST_STEPS) and current <= _MOST_STEPS:
        whole, rest = divmod(1 / rest, 1)
        previous, current = current, int(whole) * current + previous
        if abs(value * current - round(value * current)) <= noise * current:
            return current
    return _MOST_STEPS + 1


def integers(values: Iterable[float], units: float) -> list[int]:
    return [round(value * units) for value in values]
