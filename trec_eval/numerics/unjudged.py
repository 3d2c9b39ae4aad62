# SPDX-License-Identifier: MIT
"""Bounds how far a difference between two rankings can move once their unjudged documents are judged.

A document's *lead* is its weight in one ranking minus its weight in the other, so that a difference in
precision or DCG is the sum of lead times gain. The idea is that of Carterette, Allan and Sitaraman (2006).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import fsum, inf, sqrt
from operator import mul


def sum_bounds(known: float, leads: Sequence[float], least: float, most: float) -> tuple[float, float]:
    """Returns the extremes of `known` plus each lead times a gain from `least` to `most`."""
    ahead, behind = fsum(lead for lead in leads if lead > 0), fsum(lead for lead in leads if lead < 0)
    return known + least * ahead + most * behind, known + most * ahead + least * behind


def ndcg_bounds(
    now: float, leads: Sequence[float], discounts: Sequence[float], gains: Iterable[float], top: float
) -> tuple[float, float, float]:
    """Returns the exact extremes of a difference in nDCG that is `now`, and the ideal DCG of the judged `gains`.

    Think of a gain as a stack of steps, with one ending at each judged gain, up to `top`. (Between those, the
    difference is a ratio of linear functions, with no extreme of its own.) At the largest difference, the n
    documents that climb a step are those with the largest leads, and no step has more than the one below it.
    What a step adds to the DCGs and to the ideal depends on its n alone. So one sweep over the steps maximises
    `difference in DCG - r * ideal`, and repeating that with the ratio r just found ends at the largest ratio
    (Dinkelbach, 1967). Trying every judging takes exponential time.
    """
    best = sorted((gain for gain in gains if gain > 0), reverse=True)[: len(discounts)]
    ideal, ends = fsum(map(mul, best, discounts)), sorted({0, top, *(gain for gain in best if gain < top)})
    steps = []  # Lowest first: its height, and what n documents on it add to the ideal for each unit of height.
    for start, end in zip(ends, ends[1:]):
        free = [*discounts[sum(gain >= end for gain in best) :], *[0.0] * len(leads)]
        steps.append((end - start, list(accumulate(free[: len(leads)], initial=0.0))))

    def largest(sign: int) -> float:
        gained = list(accumulate(sorted((sign * lead for lead in leads), reverse=True), initial=0.0))
        ratio = sign * now
        while True:
            # For each step and n: the most that this step and those above it can add.
            sweep: list[list[float]] = []
            for height, costs in reversed(steps):
                above = accumulate(sweep[-1], max) if sweep else [0.0] * len(gained)
                sweep.append([height * (gain - ratio * cost) + rest for gain, cost, rest in zip(gained, costs, above)])
            difference, new_ideal, n = sign * now * ideal, ideal, len(leads)
            for (height, costs), totals in zip(steps, reversed(sweep)):
                n = totals.index(max(totals[: n + 1]))
                difference += height * gained[n]
                new_ideal += height * costs[n]
            if not new_ideal or difference / new_ideal <= ratio:
                return ratio
            ratio = difference / new_ideal

    return -largest(-1), largest(1), ideal


def least_t(lower: Sequence[float], upper: Sequence[float]) -> float:
    """Returns a floor for the t statistic of any differences within these bounds. `lower` must have a positive sum.

    t falls as (sum of squares) / sum^2 rises. A square lies below its chord, so for any given sum, the
    squares are at most what comes of raising the topics with the steepest chords first.
    """
    total, squares = fsum(lower), fsum(map(mul, lower, lower))
    ratio = squares / total**2
    for low, high in sorted(zip(lower, upper), key=fsum, reverse=True):
        slope, end = low + high, total + high - low
        intercept = squares - slope * total
        peak = -2 * intercept / slope if slope else end
        for at in (end, peak if total < peak < end else end):
            ratio = max(ratio, (intercept + slope * at) / at**2)
        total, squares = end, intercept + slope * end
    return _t_of_ratio(ratio, len(lower))


def greatest_t(lower: Sequence[float], upper: Sequence[float]) -> float:
    """Returns the largest t statistic of any differences within these bounds, or 0 if none has a positive mean.

    For a given sum, the squares are least where every difference is as near to one level as its bounds allow. So the
    level sweeps upwards. Between two bounds, the differences that are held at a bound have a fixed sum S and sum of
    squares Q, and (sum of squares) / sum^2 is least at the level Q / S, or else at an end.
    """
    if fsum(upper) <= 0:
        return 0.0
    # A difference follows the level from its lower bound, and is held again from its upper bound.
    events = sorted([*((low, -1) for low in lower), *((high, 1) for high in upper)])
    total, squares, following = fsum(lower), fsum(map(mul, lower, lower)), 0
    ratio, start = inf, events[0][0]
    for end, held in events:
        best = min(max(squares / total, start), end) if total > 0 else end
        if total + following * best > 0:
            ratio = min(ratio, (squares + following * best**2) / (total + following * best) ** 2)
        total, squares, following = total + held * end, squares + held * end**2, following - held
        start = end
    return _t_of_ratio(ratio, len(lower))


def _t_of_ratio(ratio: float, n: int) -> float:
    """Returns the t statistic of n differences whose (sum of squares) / sum^2 is this ratio."""
    return sqrt((n - 1) / (n * ratio - 1)) if n * ratio > 1 else inf
