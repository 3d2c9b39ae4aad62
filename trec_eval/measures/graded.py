# SPDX-License-Identifier: MIT
"""Formulas that use the grade of a document. The catalog defines each in words."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from math import log2
from operator import truediv

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    from .ranking import Pool, Ranking

    # (grade, gain) pairs that replace gain = grade; or EXPONENTIAL.
    Gains = Union[tuple[tuple[int, float], ...], str]

EXPONENTIAL = "exponential"
_ERR_TOP_GRADE = 4
_EXPONENTIAL_TOP_GRADE = 1000


class _Ideal:
    """The best possible ranking of a pool."""

    def __init__(self, pool: Pool, gains: Gains) -> None:
        self.rewards_zero = not isinstance(gains, str) and bool(dict(gains).get(0))
        grades = pool.grades[bisect_left(pool.grades, 0 if self.rewards_zero else 1) :]
        if isinstance(gains, str):
            _check_top_grade(pool, _EXPONENTIAL_TOP_GRADE, "exponential nDCG")
            self.gain_of = {grade: 2.0**grade - 1 for grade in set(grades)}
        else:
            self.gain_of = {**{grade: float(grade) for grade in set(grades)}, **dict(gains)}
        self.gains = sorted(map(self.gain_of.__getitem__, grades), reverse=True)
        while self.gains and self.gains[-1] <= 0:
            self.gains.pop()
        self._dcg = [0.0]

    def dcg(self, cutoff: int | None = None) -> float:
        depth = len(self.gains) if cutoff is None or cutoff > len(self.gains) else cutoff
        sums = self._dcg
        if depth >= len(sums):  # Most measures stop at rank 10, so go no deeper than twice the need.
            discounted = map(truediv, self.gains, map(log2, range(2, 2 * depth + 2)))
            sums = self._dcg = list(accumulate(discounted, initial=0.0))
        return sums[depth]

    def hits(self, ranking: Ranking) -> list[tuple[int, int]]:
        """Those that may have a gain."""
        return [hit for hit in ranking.hits if hit[1] >= 0] if self.rewards_zero else ranking.gainful


def _ideal(ranking: Ranking, gains: Gains) -> _Ideal:
    ideal: _Ideal | None = ranking.pool.ideals.get(gains)
    if ideal is None:
        ideal = ranking.pool.ideals[gains] = _Ideal(ranking.pool, gains)
    return ideal


def _check_top_grade(pool: Pool, top: int, measure: str) -> None:
    if pool.grades[-1] > top:
        raise InputError(f"{measure} takes grades up to {top}, but the qrels have the grade {pool.grades[-1]}")


def _dcg(ranking: Ranking, ideal: _Ideal, cutoff: int | None) -> float:
    total = 0.0
    for rank, grade in ideal.hits(ranking):
        if cutoff is not None and rank > cutoff:
            break
        total += ideal.gain_of[grade] / log2(rank + 1)
    return total


def _ndcg(ranking: Ranking, gains: Gains, cutoff: int | None) -> float:
    ideal = _ideal(ranking, gains)
    return _dcg(ranking, ideal, cutoff) / ideal.dcg(cutoff) if ideal.gains else 0.0


def dcg(ranking: Ranking, gains: Gains) -> float:
    return _dcg(ranking, _ideal(ranking, gains), None)


def ideal_dcg(ranking: Ranking, gains: Gains) -> float:
    return _ideal(ranking, gains).dcg()


def ndcg(ranking: Ranking, gains: Gains) -> float:
    return _ndcg(ranking, gains, None)


def ndcg_at(ranking: Ranking, cutoff: int) -> float:
    return _ndcg(ranking, (), cutoff)


def exponential_ndcg(ranking: Ranking, cutoff: int | None) -> float:
    return _ndcg(ranking, EXPONENTIAL, cutoff)


def _gains_by_rank(ranking: Ranking, ideal: _Ideal) -> list[tuple[int, float]]:
    return [(rank, ideal.gain_of[grade]) for rank, grade in ideal.hits(ranking) if ideal.gain_of[grade]]


def ndcg_over_relevant(ranking: Ranking, gains: Gains) -> float:
    ideal = _ideal(ranking, gains)
    if not ideal.gains:
        return 0.0
    total = so_far = 0.0
    unseen = len(ideal.gains)
    for rank, gain in _gains_by_rank(ranking, ideal):
        so_far += gain / log2(rank + 1)
        if gain > 0:
            total += so_far / ideal.dcg(rank)
            unseen -= 1
    total += unseen * so_far / ideal.dcg()
    return max(total, 0.0) / len(ideal.gains)


def ndcg_over_levels(ranking: Ranking, gains: Gains) -> float:
    best = _ideal(ranking, gains).gains
    if not best or not ranking.num_relevant:
        return 0.0
    cutoffs = [rank for rank, gain in enumerate(best, 1) if rank == len(best) or best[rank] != gain]
    # The C tool adds the end of the ranking only when that is two or more ranks past the last level.
    if ranking.retrieved > len(best) + 1:
        cutoffs.append(ranking.retrieved)
    total = 0.0
    for cutoff in cutoffs:
        total += _ndcg(ranking, gains, cutoff)
    return total / len(cutoffs)


def normalized_gain(ranking: Ranking, gains: Gains) -> float:
    ideal = _ideal(ranking, gains)
    if not ideal.gains:
        return 0.0
    # Every rank costs its ideal gain, and at least 1.
    costs = list(accumulate(max(gain, 1) for gain in ideal.gains))
    total = gained = 0.0
    for rank, gain in _gains_by_rank(ranking, ideal):
        gained += gain
        cost = costs[rank - 1] if rank <= len(costs) else costs[-1] + rank - len(costs)
        total += gain / log2(2 + cost - gained)
    return total / list(accumulate(ideal.gains))[-1]


def rank_biased_precision(ranking: Ranking, persistence: float) -> float:
    top = max(ranking.pool.grades[-1], 1)
    total = 0.0
    for rank, grade in ranking.gainful:
        total += grade / top * persistence ** (rank - 1)
    return (1 - persistence) * total


def expected_reciprocal_rank(ranking: Ranking, cutoff: int | None) -> float:
    _check_top_grade(ranking.pool, _ERR_TOP_GRADE, "ERR")
    total, still_looking = 0.0, 1.0
    for rank, grade in ranking.gainful:
        if cutoff is not None and rank > cutoff:
            break
        stop = (2**grade - 1) / 2**_ERR_TOP_GRADE
        total += still_looking * stop / rank
        still_looking *= 1 - stop
    return total
