# SPDX-License-Identifier: MIT
"""Measures agreement between two sets of labels, and between two orders. An undefined statistic is None.

Labels come as a confusion matrix: {(first label, second label): count}. Sums over it are whole
numbers, so a zero denominator is exactly zero.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum, sqrt
from operator import and_

from .differences import RELATIVE_TOLERANCE, largest, mean

Confusion = Mapping[tuple[float, float], int]


def _margins(confusion: Confusion) -> tuple[Counter[float], Counter[float]]:
    rows: Counter[float] = Counter()
    columns: Counter[float] = Counter()
    for (first, second), count in confusion.items():
        rows[first] += count
        columns[second] += count
    return rows, columns


def _equal_labels(confusion: Confusion) -> int:
    return sum(count for (first, second), count in confusion.items() if first == second)


def _matches(first: Counter[float], second: Counter[float]) -> int:
    """Counts the ways to take the same label from each. The time goes with the size of the first."""
    return sum(count * second[label] for label, count in first.items())


def _kappa(n: int, equal: int, matches: int) -> float | None:
    return 1 - n * (n - equal) / (n * n - matches) if matches < n * n else None


def kappa(confusion: Confusion) -> float | None:
    """Returns Cohen's (1960) kappa."""
    return _kappa(sum(confusion.values()), _equal_labels(confusion), _matches(*_margins(confusion)))


def binary(confusion: Confusion, level: float) -> Confusion:
    """Makes the matrix of whether each label reaches `level`."""
    merged: Counter[tuple[float, float]] = Counter()
    for (first, second), count in confusion.items():
        merged[first >= level, second >= level] += count
    return merged


def kappa_standard_error(confusion: Confusion, topics: Sequence[Confusion]) -> float | None:
    """Returns the jackknife error over `topics`, which add up to `confusion`. A topic's labels are not independent."""
    rows, columns = _margins(confusion)
    n, equal, matches = sum(confusion.values()), _equal_labels(confusion), _matches(rows, columns)
    left_out = []
    for topic in topics:
        own_rows, own_columns = _margins(topic)
        lost = _matches(own_rows, columns) + _matches(own_columns, rows) - _matches(own_rows, own_columns)
        without = _kappa(n - sum(topic.values()), equal - _equal_labels(topic), matches - lost)
        if without is None:
            return None
        left_out.append(without)
    centre = mean(left_out)
    return sqrt((len(topics) - 1) * mean([(each - centre) ** 2 for each in left_out]))


def ordinal_alpha(confusion: Confusion) -> float | None:
    """Returns Krippendorff's (2004) alpha, in which labels are as far apart as their mid-ranks among all given."""
    rows, columns = _margins(confusion)
    uses = rows + columns
    twice_rank, total = {}, 0
    for label in sorted(uses):
        twice_rank[label] = 2 * total + uses[label]
        total += uses[label]
    observed = sum(count * (twice_rank[a] - twice_rank[b]) ** 2 for (a, b), count in confusion.items())
    # The squared distances of all pairs follow from those to the mean, which is `total`.
    by_chance = total * sum(count * (twice_rank[label] - total) ** 2 for label, count in uses.items())
    return 1 - (total - 1) * observed / by_chance if by_chance else None


def rank_correlations(x: Sequence[float], y: Sequence[float]) -> tuple[float, float] | None:
    """Returns Kendall's tau-b (1945), and the symmetric tau_AP that allows ties (Urbano and Marrero, 2017).

    Higher is better on both sides.
    """
    x_above, y_above = _above(x), _above(y)
    untied = sum(map(len, x_above)) * sum(map(len, y_above))
    if not untied:
        return None
    concordant = list(map(len, map(and_, x_above, y_above)))
    discordant = sum(at in y_above[other] for at, others in enumerate(x_above) for other in others)
    shares = (
        mean([same / len(above) for same, above in zip(concordant, side) if above]) for side in (x_above, y_above)
    )
    return (sum(concordant) - discordant) / sqrt(untied), fsum(shares) - 1


def _above(scores: Sequence[float]) -> list[set[int]]:
    """Finds, for each score, the positions of those that are higher."""
    tolerance = RELATIVE_TOLERANCE * largest(scores)
    positions = list(enumerate(scores))
    return [{at for at, other in positions if other - score > tolerance} for score in scores]
