# SPDX-License-Identifier: MIT
"""Formulas that see a document as relevant or not. The catalog defines each in words.

Sums are explicit loops in the C tool's order, because `sum` changed its rounding in Python 3.12.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from operator import truediv

from .ranking import Ranking

# The C tool's floor under a geometric mean.
_SMALLEST = 1e-5


def floored_log(value: float) -> float:
    return math.log(max(value, _SMALLEST))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def retrieved(ranking: Ranking, _: None) -> int:
    return ranking.retrieved


def relevant(ranking: Ranking, _: None) -> int:
    return ranking.num_relevant


def relevant_retrieved(ranking: Ranking, _: None) -> int:
    return len(ranking.relevant_ranks)


def _precision_sum(ranking: Ranking, cutoff: int | None) -> float:
    ranks = ranking.relevant_ranks
    total = 0.0
    for found, rank in enumerate(ranks if cutoff is None else ranks[: bisect_right(ranks, cutoff)], 1):
        total += found / rank
    return total


def average_precision(ranking: Ranking, cutoff: int | None) -> float:
    return _precision_sum(ranking, cutoff) / ranking.num_relevant if ranking.relevant_ranks else 0.0


def log_average_precision(ranking: Ranking, _: None) -> float:
    return floored_log(average_precision(ranking, None))


def smoothed_average_precision(ranking: Ranking, _: None) -> float:
    total = _precision_sum(ranking, None)
    return math.log((1 + total) / (1 + ranking.num_relevant - total))


def precision(ranking: Ranking, cutoff: int) -> float:
    return bisect_right(ranking.relevant_ranks, cutoff) / cutoff if cutoff else 0.0


def recall(ranking: Ranking, cutoff: int) -> float:
    return ratio(bisect_right(ranking.relevant_ranks, cutoff), ranking.num_relevant)


def relative_precision(ranking: Ranking, cutoff: int) -> float:
    return ratio(bisect_right(ranking.relevant_ranks, cutoff), min(cutoff, ranking.num_relevant))


def hits(ranking: Ranking, cutoff: int | None) -> float:
    return float(bisect_right(ranking.relevant_ranks, cutoff or ranking.retrieved))


def f1(ranking: Ranking, cutoff: int | None) -> float:
    return ratio(2 * hits(ranking, cutoff), (cutoff or ranking.retrieved) + ranking.num_relevant)


def rank_biased_precision(ranking: Ranking, persistence: float) -> float:
    total = 0.0
    for rank in ranking.relevant_ranks:
        total += persistence ** (rank - 1)
    return (1 - persistence) * total


def success(ranking: Ranking, cutoff: int) -> float:
    return 1.0 if ranking.relevant_ranks and ranking.relevant_ranks[0] <= cutoff else 0.0


def reciprocal_rank(ranking: Ranking, cutoff: int | None) -> float:
    ranks = ranking.relevant_ranks
    return 1 / ranks[0] if ranks and (cutoff is None or ranks[0] <= cutoff) else 0.0


def r_precision(ranking: Ranking, _: None) -> float:
    return precision(ranking, ranking.num_relevant)


def precision_at_multiple(ranking: Ranking, multiple: float) -> float:
    return precision(ranking, int(multiple * ranking.num_relevant + 0.9))


def interpolated_precision(ranking: Ranking, recall_level: float) -> float:
    # Halves round up, as in C 10.0; Python's round() takes them to the even neighbour.
    needed = max(int(recall_level * ranking.num_relevant + 0.5), 1)
    ranks = ranking.relevant_ranks
    return max(map(truediv, range(needed, len(ranks) + 1), ranks[needed - 1 :]), default=0.0)


def mean_interpolated_precision(ranking: Ranking, recall_levels: tuple[float, ...]) -> float:
    total = 0.0
    for recall_level in reversed(recall_levels):
        total += interpolated_precision(ranking, recall_level)
    return total / len(recall_levels)


def binary_gain(ranking: Ranking, _: None) -> float:
    total = 0.0
    for found, rank in enumerate(ranking.relevant_ranks, 1):
        total += 1 / math.log2(2 + rank - found)
    return ratio(total, ranking.num_relevant)


def set_precision(ranking: Ranking, _: None) -> float:
    return precision(ranking, ranking.retrieved)


def set_recall(ranking: Ranking, _: None) -> float:
    return recall(ranking, ranking.retrieved)


def set_relative_precision(ranking: Ranking, _: None) -> float:
    return relative_precision(ranking, ranking.retrieved)


def set_average_precision(ranking: Ranking, _: None) -> float:
    return ratio(len(ranking.relevant_ranks) ** 2, ranking.retrieved * ranking.num_relevant)


def set_f(ranking: Ranking, recall_weight: float) -> float:
    set_p, set_r = set_precision(ranking, None), set_recall(ranking, None)
    return ratio((recall_weight + 1) * set_p * set_r, recall_weight * set_p + set_r)


def utility(ranking: Ranking, weights_and_size: tuple[tuple[float, ...], int]) -> float:
    (hit, false_alarm, miss, rejection), collection_size = weights_and_size
    found = len(ranking.relevant_ranks)
    return (
        hit * found
        + false_alarm * (ranking.retrieved - found)
        + miss * (ranking.num_relevant - found)
        + rejection * (collection_size + found - ranking.retrieved - ranking.num_relevant)
    )
