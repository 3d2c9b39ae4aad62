# SPDX-License-Identifier: MIT
"""Computes Compatibility: how much a ranking overlaps with the best ranking that is nearest to it."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter

from .binary import ratio
from .dialects import SETTINGS
from .ranking import Ranking


def compatibility(ranking: Ranking, _: None, p: float = SETTINGS["p"].default, normalize: bool = True) -> float:
    grades = ranking.pool.grades
    ideal_length = len(grades) - bisect_right(grades, 0)
    # A document is in both lists from the deeper of its two ranks. Within a grade, the ideal follows the run.
    placed: Counter[float] = Counter()
    joining: Counter[int] = Counter()
    for rank, grade in ranking.gainful:
        placed[grade] += 1
        joining[max(rank, len(grades) - bisect_right(grades, grade) + placed[grade])] += 1
    total = best = 0.0
    shared, weight = 0, 1.0
    for depth in range(1, max(ranking.retrieved, ideal_length) + 1):
        shared += joining.get(depth, 0)
        total += weight * shared / depth
        best += weight * min(depth, ideal_length) / depth if normalize else weight
        weight *= p
    return ratio(total, best)
