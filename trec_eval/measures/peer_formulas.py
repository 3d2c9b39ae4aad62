# SPDX-License-Identifier: MIT
"""Formulas that other tools brought: Compatibility, and BEIR's Hole. The catalog defines each in words."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter

from ..formats.rankings.retrieved import Retrieved
from .binary import ratio
from .dialects import SETTINGS
from .judgments import Judgments
from .ranking import Ranking, View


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


def _judged_anywhere(judgments: Judgments) -> set[str]:
    return set().union(*judgments.qrels.values())


def view(judgments: Judgments, topic: str, retrieved: Retrieved, seen: View) -> list[bool]:
    """Tells whether the document at each rank is judged for some topic."""
    documents = seen.narrow(retrieved, judgments.qrels[topic]).best_first()
    return list(map(judgments.keep(_judged_anywhere).__contains__, documents))


def hole(judged: list[bool], cutoff: int) -> float:
    return judged[:cutoff].count(False) / cutoff
