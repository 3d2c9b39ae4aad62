# SPDX-License-Identifier: MIT
"""The one ranking, joined with the judgments, from which every measure is computed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from .._lazy import Any
from .._records import Record
from ..formats.rankings.retrieved import Retrieved

Hits = list[tuple[int, float]]


class View(Record):
    """What a measure sees of a ranking, and the grade from which a document is relevant to it."""

    level: float
    judged_only: bool
    depth: int | None

    def narrow(self, retrieved: Retrieved, grades: Mapping[str, float]) -> Retrieved:
        """Keeps the documents that this view sees."""
        if self.depth is not None:
            retrieved = retrieved.top(self.depth)
        if self.judged_only:
            retrieved = retrieved.keeping(grades.get(document, -1) >= 0 for document in retrieved.documents)
        return retrieved


class Pool:
    """The grades that a topic's judgments hold. Topics with the same grades share one pool."""

    __slots__ = ("grades", "ideals")

    def __init__(self, size: int, nonzero: Sequence[float]) -> None:
        negative = bisect_left(nonzero, 0)
        self.grades = [*nonzero[:negative], *[0] * (size - len(nonzero)), *nonzero[negative:]]  # Ascending.
        self.ideals: dict[Any, Any] = {}  # Ideal rankings by gain function, made on first use.

    def at_least(self, grade: float) -> int:
        return len(self.grades) - bisect_left(self.grades, grade)


class Ranking:
    """One topic as a formula sees it. A negative grade means pooled but not judged.

    `hits` has (rank, grade) pairs. It lacks grade 0 unless some measure in use has `needs_pool`.
    `gainful` has those with a grade above 0.
    """

    __slots__ = ("_judged_ranks", "gainful", "hits", "level", "num_relevant", "pool", "relevant_ranks", "retrieved")

    def __init__(self, retrieved: int, hits: Hits, pool: Pool, level: float) -> None:
        self.retrieved = retrieved
        self.hits = hits
        self.pool = pool
        self.level = level
        self.gainful = [hit for hit in hits if hit[1] > 0]
        self.relevant_ranks = [rank for rank, grade in (self.gainful if level else hits) if grade >= level]
        self.num_relevant = pool.at_least(level)
        self._judged_ranks: list[int] = []

    def judged_ranks(self) -> list[int]:
        self._judged_ranks = self._judged_ranks or [rank for rank, grade in self.hits if grade >= 0]
        return self._judged_ranks


def judged_only(hits: Hits) -> Hits:
    """Renumbers the hits as if all unjudged documents were removed from the ranking."""
    return list(enumerate((grade for _, grade in hits if grade >= 0), 1))
