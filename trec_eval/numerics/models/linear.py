# SPDX-License-Identifier: MIT
"""Does the linear algebra of a two-way layout with missing cells."""

from __future__ import annotations

from math import fsum, log, sqrt
from operator import mul

from ..resampling.bitsums import count_bits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    """Returns the dot product, over the shorter of the two vectors."""
    return fsum(map(mul, a, b))


def _cholesky(matrix: Sequence[Sequence[float]]) -> list[list[float]]:
    """Returns the rows of the lower Cholesky factor. Only the lower triangle is read."""
    lower: list[list[float]] = []
    for values in matrix:
        row = _forward(lower, values)
        row.append(sqrt(values[len(row)] - dot(row, row)))
        lower.append(row)
    return lower


def _forward(lower: Sequence[Sequence[float]], right: Sequence[float]) -> list[float]:
    solution: list[float] = []
    for row, value in zip(lower, right):
        solution.append((value - dot(row, solution)) / row[-1])
    return solution


class Layout:
    """Records which cells are present: the positions of each system's topics, and of each topic's systems."""

    def __init__(self, by_system: Sequence[Sequence[int]], topics: int) -> None:
        by_topic: list[list[int]] = [[] for _ in range(topics)]
        for system, positions in enumerate(by_system):
            for topic in positions:
                by_topic[topic].append(system)
        self.system_counts, self.topic_counts = list(map(len, by_system)), list(map(len, by_topic))
        self.flipped = len(by_system) > topics
        self.many = by_system if self.flipped else by_topic
        self.few = by_topic if self.flipped else by_system
        # For each two of the few: how many of the many link them, by how many cells those have.
        groups: dict[int, list[int]] = {}
        for at, positions in enumerate(self.many):
            groups.setdefault(len(positions), []).append(at)
        self.sizes = list(groups)
        alike = [_mask(positions, len(self.many)) for positions in groups.values()]
        masks = [_mask(positions, len(self.many)) for positions in self.few]
        self.links = [
            [[count_bits(mask & other & group) for group in alike] for other in masks[: at + 1]]
            for at, mask in enumerate(masks)
        ]


def _mask(positions: Sequence[int], size: int) -> int:
    digits = bytearray(b"0" * size)
    for position in positions:
        digits[position] = ord("1")
    return int(digits, 2)


class Equations:
    """Holds Henderson's mixed-model equations, with `ridge` = residual variance / topic variance.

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
        self._lower = _cholesky(schur)
        # The transposed factor, reversed so that it is lower triangular too.
        self._upper = [[row[at] for row in reversed(self._lower[at:])] for at in reversed(range(len(few)))]
        self.log_determinant = fsum(map(log, self._many)) + 2 * fsum(log(row[-1]) for row in self._lower)

    def solve(self, systems: Sequence[float], topics: Sequence[float]) -> tuple[list[float], list[float]]:
        """Returns the system and topic parts of the solution, from those of the right-hand side."""
        layout = self._layout
        many, few = (systems, topics) if layout.flipped else (topics, systems)
        shares = [value / diagonal for value, diagonal in zip(many, self._many)]
        reduced = [value - fsum(map(shares.__getitem__, cells)) for value, cells in zip(few, layout.few)]
        small = _forward(self._upper, _forward(self._lower, reduced)[::-1])[::-1]
        large = [
            share - fsum(map(small.__getitem__, cells)) / diagonal
            for share, cells, diagonal in zip(shares, layout.many, self._many)
        ]
        return (large, small) if layout.flipped else (small, large)
