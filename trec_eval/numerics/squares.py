# SPDX-License-Identifier: MIT
"""Computes sums of squares for any balanced, fully crossed layout."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from math import fsum, prod
from operator import mul, sub

from .differences import RELATIVE_TOLERANCE, largest, mean


def sums_of_squares(scores: Sequence[float], sizes: Sequence[int]) -> dict[tuple[int, ...], tuple[float, int]]:
    """Returns (sum of squares, df) for each effect, keyed by its facets. The last facet varies fastest.

    Effects are swept out of the scores one by one, so that no two large sums are subtracted.
    """
    grand = mean(scores)
    rest = [score - grand for score in scores]
    noise = len(scores) * (RELATIVE_TOLERANCE * largest(scores)) ** 2
    result = {}
    for order in range(1, len(sizes) + 1):
        for effect in combinations(range(len(sizes)), order):
            fitted = rest
            if order < len(sizes):
                cells = list(product(*(range(size) if at in effect else [0] * size for at, size in enumerate(sizes))))
                groups: dict[tuple[int, ...], list[float]] = {}
                for cell, value in zip(cells, rest):
                    groups.setdefault(cell, []).append(value)
                means = {cell: mean(group) for cell, group in groups.items()}
                fitted = list(map(means.__getitem__, cells))
                rest = list(map(sub, rest, fitted))
            total = fsum(map(mul, fitted, fitted))
            result[effect] = total if total > noise else 0.0, prod(sizes[at] - 1 for at in effect)
    return result
