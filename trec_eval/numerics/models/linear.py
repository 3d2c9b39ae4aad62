# SPDX-License-Identifier: MIT
"""The linear algebra of a two-way layout with missing cells."""

from __future__ import annotations

from itertools import compress
from math import fsum, log, sqrt
from operator import mul

from ..resampling.bitsums import count_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Over the shorter of the two."""
    return fsum(map(mul, a, b))


def cholesky(matrix: Sequence[Sequence[float]]) -> list[list[float]]:
    """The rows of the lower factor. Only the lower triangle is read."""
    lower: list[list[float]] = []
    for values in matrix:
        row = forward(lower, values)
        row.append(sqrt(values[len(row)] - dot(row, row)))
        lower.append(row)
    return lower


def forward(lower: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    solution: list[float] = []
    for row, value in zip(lower, right):
        solution.append((value - dot(row, solution)) / row[-1])
    return solution


class Layout:
    """Which cells are present, as flags by system and by topic."""

    def __init__(self, by_system: Sequence[tuple[bool, ...]]) -> None:
        by_topic: Sequence[tuple[bool, ...]] = list(zip(*by_system))
        self.system_counts = [flags.count(True) for flags in by_system]
        self.topic_counts = [flags.count(True) for flags in by_topic]
        self.flipped = len(by_system) > len(by_topic)
        self.many, self.few = (by_system, by_topic) if self.flipped else (by_topic, by_system)
        # For each two of the few: how many of the many link them, by how many cells those have.
        sizes = self.system_counts if self.flipped else self.topic_counts
        self.sizes = sorted(set(sizes))
        self.links = _links(
            self.few, [sum(1 << at for at, each in enumerate(sizes) if each == size) for size in self.sizes]
        )


def _links(few: Sequence[tuple[bool, ...]], groups: list[int]) -> list[list[list[int]]]:
    masks = [int("".join("01"[flag] for flag in reversed(flags)), 2) for flags in few]
    return [
        [[count_bits(mask & other & group) for group in groups] for other in masks[: at + 1]]
        for at, mask in enumerate(masks)
    ]


class Equations:
    """Henderson's mixed-model equations, with `ridge` = residual variance / topic variance.

    Both diagonal blocks are diagonal matrices, so the larger is eliminated and only a matrix of the
    smaller side is factored.
    """

    def __init__(self, layout: Layout, ridge: float) -> None:
        self._layout = layout
        systems, topics = list(map(float, layout.system_counts)), [count + ridge for count in layout.topic_counts]
        self._many, few = (systems, topics) if layout.flipped else (topics, systems)
        inverses = [-1 / (size if layout.flipped else size + ridge) for size in layout.sizes]
        schur = [[dot(counts, inverses) for counts in row] for row in layout.links]
        for row, diagonal in zip(schur, few):
            row[-1] += diagonal
        self._lower = cholesky(schur)
        # The transposed factor, reversed so that it is lower triangular too.
        self._upper = [[row[at] for row in reversed(self._lower[at:])] for at in reversed(range(len(few)))]
        self.log_determinant = fsum(map(log, self._many)) + 2 * fsum(log(row[-1]) for row in self._lower)

    def solve(self, systems: Sequence[float], topics: Sequence[float]) -> tuple[list[float], list[float]]:
        """The system and topic parts of the solution, from those of the right-hand side."""
        layout = self._layout
        many, few = (systems, topics) if layout.flipped else (topics, systems)
        shares = [value / diagonal for value, diagonal in zip(many, self._many)]
        reduced = [value - fsum(compress(shares, flags)) for value, flags in zip(few, layout.few)]
        small = forward(self._upper, forward(self._lower, reduced)[::-1])[::-1]
        large = [
            share - fsum(compress(small, flags)) / diagonal
            for share, flags, diagonal in zip(shares, layout.many, self._many)
        ]
        return (large, small) if layout.flipped else (small, large)
