# SPDX-License-Identifier: MIT
"""The one ranking, joined with the judgments, from which every measure is computed.

Documents go by score, descending, then by id, descending. Python orders text by code point, which
is the order of its UTF-8 bytes. Measures need only the ranks of judged documents, so those are
found by bisecting the bare scores; ids are looked at only within a tie. Scores may be stand-ins that only sort as
the numbers do, so no measure computes with them.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import gt, itemgetter

from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, TypeVar

    Grade = TypeVar("Grade")
    Hits = list[tuple[int, float]]

_MANY = 10


class View(Record):
    """What a measure sees of a ranking, and the grade from which a document is relevant to it."""

    level: float
    judged_only: bool
    depth: int | None

    def narrow(self, scores: dict[str, float], grades: Mapping[str, float]) -> dict[str, float]:
        """The scores of the documents that remain."""
        if self.depth is not None and len(scores) > self.depth:
            scores = {document: scores[document] for document in ranked(scores)[: self.depth]}
        if self.judged_only:
            scores = {document: score for document, score in scores.items() if grades.get(document, -1) >= 0}
        return scores


def ranked(scores: dict[str, float]) -> list[str]:
    """All documents, best first."""
    values = list(scores.values())
    if all(map(gt, values, values[1:])):  # As runs are written, unless scores tie.
        return list(scores)
    return list(map(itemgetter(1), sorted(zip(values, scores), reverse=True)))


def rank_judged(scores: dict[str, float], grades: Mapping[str, Grade]) -> list[tuple[int, Grade]]:
    """(rank, grade) of each graded document that was retrieved, best rank first."""
    if len(grades) > len(scores) // 2 > _MANY:  # Deep pools: one sort is then quicker.
        return [(rank, grades[each]) for rank, each in enumerate(ranked(scores), 1) if each in grades]
    hits = []
    ascending: list[float] = []
    ties: _Ties | None = None
    beyond = len(scores) + 1
    for document, grade in grades.items():
        if document in scores:
            if not ascending:
                ascending = sorted(scores.values())
            score = scores[document]
            end = bisect_right(ascending, score)
            rank = beyond - end
            if end > 1 and ascending[end - 2] == score:
                ties = ties or _Ties(scores, ascending)
                rank += ties.ahead_of(document, score, end)
            hits.append((rank, grade))
    hits.sort()
    return hits


class _Ties:
    """Sorts each group of equal scores once, however many judged documents it holds."""

    def __init__(self, scores: dict[str, float], ascending: list[float]) -> None:
        self._documents = sorted(scores, key=scores.__getitem__)
        self._ascending = ascending
        self._groups: dict[int, list[str]] = {}

    def ahead_of(self, document: str, score: float, end: int) -> int:
        group = self._groups.get(end)
        if group is None:
            group = self._groups[end] = sorted(self._documents[bisect_left(self._ascending, score) : end])
        return len(group) - bisect_right(group, document)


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
    """The hits once all unjudged documents are removed from the ranking."""
    return list(enumerate((grade for _, grade in hits if grade >= 0), 1))
