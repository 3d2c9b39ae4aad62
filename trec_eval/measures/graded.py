# SPDX-License-Identifier: MIT
"""Formulas that use the grade of a document. The catalog defines each in words."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate
from math import log2
from operator import truediv

from ..errors import InputError
from .parameters import NOT_JUDGED, OUTSIDE_POOL, Gains
from .ranking import Hits, Pool, Ranking

GDEVAL_TOP_GRADE = 4
_EXPONENTIAL = "exponential"
_EXPONENTIAL_TOP_GRADE = 1000


class _Ideal:
    """The best possible ranking of a pool. Grades below `least_grade` gain nothing."""

    def __init__(self, pool: Pool, gains: Gains | str, least_grade: float) -> None:
        given = {} if isinstance(gains, str) else dict(gains)
        self.rewards_others = bool(given) and min(given) <= 0
        grades = pool.grades[(bisect_left if 0 in given else bisect_right)(pool.grades, 0) :]
        if gains == _EXPONENTIAL:
            _check_top_grade(pool, _EXPONENTIAL_TOP_GRADE, "exponential gain", "")
            self.gain_of = {grade: 2.0**grade - 1 for grade in set(grades)}
        else:
            self.gain_of = {**{grade: float(grade) for grade in set(grades)}, **given}
        if least_grade:
            self.gain_of = {grade: gain * (grade >= least_grade) for grade, gain in self.gain_of.items()}
        self.gains: list[float] = sorted(map(self.gain_of.__getitem__, grades), reverse=True)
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

    def hits(self, ranking: Ranking) -> Hits:
        """Lists the ranking's hits that may have a gain."""
        if not self.rewards_others:
            return ranking.gainful
        grades = {rank: NOT_JUDGED if grade < 0 else grade for rank, grade in ranking.hits}
        ranks = range(1, ranking.retrieved + 1) if OUTSIDE_POOL in self.gain_of else grades
        return [(rank, grade) for rank in ranks if (grade := grades.get(rank, OUTSIDE_POOL)) in self.gain_of]


def _ideal(ranking: Ranking, gains: Gains | str, least_grade: float = 0) -> _Ideal:
    key = (gains, least_grade) if least_grade else gains
    ideal: _Ideal | None = ranking.pool.ideals.get(key)
    if ideal is None:
        ideal = ranking.pool.ideals[key] = _Ideal(ranking.pool, gains, least_grade)
    return ideal


def _check_top_grade(pool: Pool, top: float, measure: str, hint: str) -> None:
    if pool.grades[-1] > top:
        raise InputError(f"{measure} takes grades up to {top:g}, but the qrels have the grade {pool.grades[-1]}{hint}")


def _dcg(ranking: Ranking, ideal: _Ideal, cutoff: int | None) -> float:
    total = 0.0
    for rank, grade in ideal.hits(ranking):
        if cutoff is not None and rank > cutoff:
            break
        total += ideal.gain_of[grade] / log2(rank + 1)
    return total


def ndcg_at(ranking: Ranking, cutoff: int | None, gains: Gains | str = (), least_grade: float = 0) -> float:
    ideal = _ideal(ranking, gains, least_grade)
    return _dcg(ranking, ideal, cutoff) / ideal.dcg(cutoff) if ideal.gains else 0.0


def dcg_at(ranking: Ranking, cutoff: int | None, gains: Gains | str = (), least_grade: float = 0) -> float:
    return _dcg(ranking, _ideal(ranking, gains, least_grade), cutoff)


def ndcg(ranking: Ranking, gains: Gains, least_grade: float = 0) -> float:
    return ndcg_at(ranking, None, gains, least_grade)


def dcg(ranking: Ranking, gains: Gains, least_grade: float = 0) -> float:
    return dcg_at(ranking, None, gains, least_grade)


def ideal_dcg(ranking: Ranking, gains: Gains) -> float:
    return _ideal(ranking, gains).dcg()


def exponential_ndcg(ranking: Ranking, cutoff: int | None, least_grade: float = 0) -> float:
    return ndcg_at(ranking, cutoff, _EXPONENTIAL, least_grade)


def exponential_dcg(ranking: Ranking, cutoff: int | None, least_grade: float = 0) -> float:
    return dcg_at(ranking, cutoff, _EXPONENTIAL, least_grade)


def _gains_by_rank(ranking: Ranking, ideal: _Ideal) -> list[tuple[int, float]]:
    return [(rank, gain) for rank, grade in ideal.hits(ranking) if (gain := ideal.gain_of[grade])]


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
        total += ndcg_at(ranking, cutoff, gains)
    return total / len(cutoffs)


def normalized_gain(ranking: Ranking, gains: Gains) -> float:
    ideal = _ideal(ranking, gains)
    if not ideal.gains:
        return 0.0
    # Every rank costs its ideal gain, and at least 1.
    costs: list[float] = list(accumulate(gain if gain > 1 else 1 for gain in ideal.gains))
    total = gained = 0.0
    for rank, gain in _gains_by_rank(ranking, ideal):
        gained += gain
        cost = costs[rank - 1] if rank <= len(costs) else costs[-1] + rank - len(costs)
        total += gain / log2(2 + cost - gained)
    return total / list(accumulate(ideal.gains))[-1]


def _rank_biased_gain(ranking: Ranking, ideal: _Ideal, persistence: float, scale: float) -> float:
    total = 0.0
    for rank, gain in _gains_by_rank(ranking, ideal):
        total += gain / scale * persistence ** (rank - 1)
    return (1 - persistence) * total


def rank_biased_precision(ranking: Ranking, persistence_and_gains: tuple[float, Gains]) -> float:
    persistence, gains = persistence_and_gains
    ideal = _ideal(ranking, gains)
    # As in C, each grade up to the topic's highest counts towards the top gain, even if no document has it.
    unreplaced = int(ranking.pool.grades[-1])
    while gains and unreplaced > 0 and unreplaced in dict(gains):
        unreplaced -= 1
    return _rank_biased_gain(ranking, ideal, persistence, max([1, unreplaced, *ideal.gain_of.values()]))


def unscaled_rank_biased_precision(ranking: Ranking, persistence: float, least_grade: float = 0) -> float:
    return _rank_biased_gain(ranking, _ideal(ranking, (), least_grade), persistence, 1)


def expected_reciprocal_rank(ranking: Ranking, cutoff: int | None, max_rel: float = GDEVAL_TOP_GRADE) -> float:
    _check_top_grade(ranking.pool, max_rel, "ERR", "; give the top of your scale, as in ERR(max_rel=5)@10")
    total, still_looking = 0.0, 1.0
    for rank, grade in ranking.gainful:
        if cutoff is not None and rank > cutoff:
            break
        stop = (2**grade - 1) / 2**max_rel
        total += still_looking * stop / rank
        still_looking *= 1 - stop
    return total
