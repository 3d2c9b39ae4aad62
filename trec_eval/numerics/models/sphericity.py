# SPDX-License-Identifier: MIT
"""The share of its degrees of freedom, epsilon, that an F test keeps when some differences vary more than others."""

from __future__ import annotations

from array import array
from itertools import combinations
from math import comb, fsum
from random import Random

from ..differences import largest, mean
from .linear import dot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

MOST_PAIRS = comb(500, 2)


def greenhouse_geisser(deviations: Sequence[Sequence[float]], df: int) -> float:
    """Returns Greenhouse and Geisser's (1959) epsilon, trace(C)^2 / (df * sum(C^2)), for an effect with this `df`.

    C has the cross-products of `deviations`, which may lie either way round: the residuals of a two-way table, or
    each topic's orthonormal contrasts less their means.
    """
    unit = max(map(largest, deviations))
    if df == 1 or not unit:
        return 1.0
    shorter_side = deviations if len(deviations) <= len(deviations[0]) else zip(*deviations)
    # Scaled, so that fourth powers stay in range.
    vectors = [array("d", [value / unit for value in vector]) for vector in shorter_side]
    diagonal = [dot(vector, vector) for vector in vectors]
    off_diagonal = mean([dot(a, b) ** 2 for a, b in _pairs(vectors)])
    squares = dot(diagonal, diagonal) + len(vectors) * (len(vectors) - 1) * off_diagonal
    return min(max(fsum(diagonal) ** 2 / squares, 1) / df, 1.0)


def _pairs(vectors: Sequence[Sequence[float]]) -> Iterable[Sequence[Sequence[float]]]:
    """Gives all pairs, or a seeded sample where those would make the time cubic."""
    if comb(len(vectors), 2) <= MOST_PAIRS:
        return combinations(vectors, 2)
    random = Random(0)
    return (random.sample(vectors, 2) for _ in range(MOST_PAIRS))


def huynh_feldt(epsilon: float, df: int, sample_size: int) -> float:
    """Returns Huynh and Feldt's (1976) epsilon from Greenhouse and Geisser's, which is biased low."""
    dimensions = df * epsilon
    spare = sample_size - 1 - dimensions
    if spare < 1e-9:  # Zero but for rounding, as in every sample of two.
        return 1.0
    return min((sample_size * dimensions - 2) / (df * spare), 1.0)
