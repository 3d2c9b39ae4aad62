# SPDX-License-Identifier: MIT
"""Formulas that tell unjudged documents from non-relevant ones. The catalog defines each in words."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from .binary import floored_log
from .ranking import Ranking

# Yilmaz and Aslam's smoothing constant, at the C tool's value.
_SMOOTHING = 1e-5


def bpref(ranking: Ranking, _: None) -> float:
    relevant = ranking.num_relevant
    most = min(ranking.pool.at_least(0) - relevant, relevant)
    total, judged = 0.0, ranking.judged_ranks()
    for found, rank in enumerate(ranking.relevant_ranks):
        above = bisect_left(judged, rank) - found
        if above >= relevant:
            break  # The rest add nothing.
        total += 1 - above / most if above else 1
    return total / relevant if relevant else 0.0


def log_bpref(ranking: Ranking, _: None) -> float:
    return floored_log(bpref(ranking, None))


def inferred_average_precision(ranking: Ranking, _: None) -> float:
    total, judged = 0.0, ranking.judged_ranks()
    pooled = judged if len(judged) == len(ranking.hits) else [rank for rank, _ in ranking.hits]
    for found, rank in enumerate(ranking.relevant_ranks):
        above = rank - 1
        share = (found + _SMOOTHING) / (bisect_left(judged, rank) + 2 * _SMOOTHING)
        total += 1 / rank + above / rank * (bisect_left(pooled, rank) / above) * share if above else 1
    return total / ranking.num_relevant if ranking.num_relevant else 0.0


def nonrelevant_retrieved(ranking: Ranking, _: None) -> int:
    return _judged(ranking, ranking.retrieved) - len(ranking.relevant_ranks)


def _judged(ranking: Ranking, depth: int) -> int:
    return bisect_right(ranking.judged_ranks(), depth)


def judged_share(ranking: Ranking, cutoff: int | None) -> float:
    depth = min(cutoff or ranking.retrieved, ranking.retrieved)
    return _judged(ranking, depth) / depth if depth else 0.0


def unjudged_share(ranking: Ranking, cutoff: int) -> float:
    return (min(cutoff, ranking.retrieved) - _judged(ranking, cutoff)) / cutoff


def rbp_residual(ranking: Ranking, persistence: float) -> float:
    # All ranks together weigh 1, the endless tail included, so take away the judged ones.
    judged = 0.0
    for rank in ranking.judged_ranks():
        weight = persistence ** (rank - 1)
        if judged + weight == judged:
            break  # The rest are lost in rounding too.
        judged += weight
    return max(1 - (1 - persistence) * judged, 0.0)


def relevance_string(ranking: Ranking, length: int) -> str:
    marks = ["-"] * min(length, ranking.retrieved)
    for rank, grade in ranking.hits[:length]:
        if rank <= length:
            marks[rank - 1] = "." if grade < 0 else ">" if grade > 9 else "~" if grade % 1 else str(int(grade))
    return "".join(marks)
