# SPDX-License-Identifier: MIT
"""How far a difference between two rankings can move once their unjudged documents are judged.

A document's *lead* is its weight in one ranking minus its weight in the other, so that a difference in
precision or DCG is the sum of lead times gain. The idea is that of Carterette, Allan and Sitaraman (2006).
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from math import fsum, inf, sqrt
from operator import mul

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def sum_bounds(known: float, leads: Sequence[float], least: float, most: float) -> tuple[float, float]:
    """The extremes of `known` plus each lead times a gain from `least` to `most`."""
    ahead, behind = fsum(lead for lead in leads if lead > 0), fsum(lead for lead in leads if lead < 0)
    return known + least * ahead + most * behind, known + most * ahead + least * behind


class NdcgBounds:
    """The exact extremes of a difference in nDCG, whose ideal DCG moves with the judgments too.

    Think of a gain as a stack of steps, with a step ending at each gain that the topic's judgments have,
    up to `top`. (Between those, the difference is a ratio of linear functions, with no extreme of its own.)
    At the largest difference, the n documents that climb a step are those with the largest leads, and no step
    has more than the one below it. What a step adds to the DCGs and to the ideal depends on its n alone.
    So one sweep over the steps maximises `difference in DCG - r * ideal`, and repeating that with the ratio
    r just found ends at the largest ratio (Dinkelbach, 1967). Trying every judging takes exponential time.
    """

    def __init__(self, discounts: Sequence[float], gains: Sequence[float], top: float) -> None:
        """`discounts` are those of ranks 1 to k, and `gains` those of the topic's judged documents."""
        best = sorted(gains, reverse=True)[: len(discounts)]
        self.ideal = fsum(map(mul, best, discounts))
        ends = sorted({0, top, *(gain for gain in best if gain < top)})
        ascending = best[::-1]
        # From the highest step down: its height, and the discounts of the ideal's ranks that are still free there.
        self._steps = [
            (end - start, discounts[len(best) - bisect_left(ascending, end) :]) for start, end in zip(ends, ends[1:])
        ][::-1]

    def bounds(self, known: float, leads: Sequence[float]) -> tuple[float, float]:
        """`known` is the difference in DCG from the judged documents, and `leads` are those of the others."""
        ideal_gains = [
            list(accumulate([*free[: len(leads)], *[0.0] * (len(leads) - len(free))], initial=0.0))
            for _, free in self._steps
        ]
        lowest = 0.0 - self._largest(-known, [-lead for lead in leads], ideal_gains)
        return lowest, self._largest(known, leads, ideal_gains)

    def _largest(self, known: float, leads: Sequence[float], ideal_gains: list[list[float]]) -> float:
        gained = list(accumulate(sorted(leads, reverse=True), initial=0.0))
        ratio = known / self.ideal if self.ideal else 0.0
        while True:
            # For each step and n: the most that this step and those above it can add.
            sweep: list[list[float]] = []
            for (height, _), costs in zip(self._steps, ideal_gains):
                above = accumulate(sweep[-1], max) if sweep else [0.0] * len(gained)
                sweep.append([height * (gain - ratio * cost) + rest for gain, cost, rest in zip(gained, costs, above)])
            difference, ideal, n = known, self.ideal, len(leads)
            for (height, _), costs, totals in reversed(list(zip(self._steps, ideal_gains, sweep))):
                n = totals.index(max(totals[: n + 1]))
                difference += height * gained[n]
                ideal += height * costs[n]
            if not ideal or difference / ideal <= ratio:
                return ratio
            ratio = difference / ideal


def least_t(lower: Sequence[float], upper: Sequence[float]) -> float:
    """A floor for the t statistic of any differences within these bounds. `lower` must have a positive sum.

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
    n = len(lower)
    return sqrt((n - 1) / (n * ratio - 1)) if n * ratio > 1 else inf
