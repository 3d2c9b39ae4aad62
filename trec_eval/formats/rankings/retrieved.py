# SPDX-License-Identifier: MIT
"""What a run retrieved for one topic, as a list of ids and a list of scores, and the order that they give.

Documents go by score, descending, then by id, descending. Python orders text by code point, which is the order of its
UTF-8 bytes. Measures need only the ranks of judged documents, so those are found by bisecting the bare scores, which
take one pass to sort if the run is written best first. Ids are compared only within a tie.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import compress
from operator import gt, itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import TypeVar

    Grade = TypeVar("Grade")

_FEW_SEARCHES = 4  # Up to this many, searching the list for each is quicker than one pass for all.
_MANY_DOCUMENTS = 10


class Retrieved:
    """Distinct `documents` with their `scores`, in the order of the input. A higher score is better.

    `index` finds a document at once: it is the set of them, or the user's own {document: score}.
    """

    __slots__ = ("documents", "index", "scores")

    def __init__(self, documents: Sequence[str], scores: list[float], index: set[str] | dict[str, float]) -> None:
        self.documents = documents
        self.scores = scores
        self.index = index

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.documents, self.scores))

    def keeping(self, flags: Iterable[bool]) -> Retrieved:
        """Drops the documents whose flag is false."""
        flags = list(flags)
        documents = list(compress(self.documents, flags))
        return Retrieved(documents, list(compress(self.scores, flags)), set(documents))

    def without(self, unwanted: Iterable[str]) -> Retrieved:
        """Drops these documents, where it has them."""
        present = set(filter(self.index.__contains__, unwanted))
        if not present:
            return self
        documents, scores, index = list(self.documents), self.scores.copy(), self.index.copy()
        for position in reversed(self._positions_of(present)):
            del documents[position], scores[position]
        for document in present:
            index.pop(document) if isinstance(index, dict) else index.remove(document)
        return Retrieved(documents, scores, index)

    def top(self, depth: int) -> Retrieved:
        """Keeps the best documents, up to this many."""
        if len(self.scores) <= depth:
            return self
        documents = self.best_first()[:depth]
        return Retrieved(documents, sorted(self.scores, reverse=True)[:depth], set(documents))

    def best_first(self) -> list[str]:
        """Lists all documents in the order of their ranks."""
        if all(map(gt, self.scores, self.scores[1:])):  # As runs are written, unless scores tie.
            return list(self.documents)
        return list(map(itemgetter(1), sorted(zip(self.scores, self.documents), reverse=True)))

    def ranks_of(self, grades: Mapping[str, Grade]) -> list[tuple[int, Grade]]:
        """Gives the (rank, grade) of each graded document that was retrieved, best rank first."""
        size = len(self.scores)
        if len(grades) > size // 2 > _MANY_DOCUMENTS:  # With deep pools, one sort is quicker.
            return [(rank, grades[each]) for rank, each in enumerate(self.best_first(), 1) if each in grades]
        index = self.index
        if len(grades) > _FEW_SEARCHES and isinstance(index, set):
            index = self._scores_of(index.intersection(grades))
        hits = []
        ascending: list[float] = []
        ties: _Ties | None = None
        for document, grade in grades.items():
            if document in index:
                if not ascending:
                    ascending = self.scores[::-1]
                    ascending.sort()
                score = index[document] if isinstance(index, dict) else self.scores[self.documents.index(document)]
                end = bisect_right(ascending, score)
                rank = size + 1 - end
                if end > 1 and ascending[end - 2] == score:
                    ties = ties or _Ties(self, ascending)
                    rank += ties.ahead_of(document, score, end)
                hits.append((rank, grade))
        hits.sort()
        return hits

    def _scores_of(self, present: set[str]) -> dict[str, float]:
        return {self.documents[position]: self.scores[position] for position in self._positions_of(present)}

    def _positions_of(self, present: set[str]) -> list[int]:
        if len(present) <= _FEW_SEARCHES:
            return sorted(map(self.documents.index, present))
        return list(compress(range(len(self.scores)), map(present.__contains__, self.documents)))


class _Ties:
    """Sorts each group of equal scores once, however many judged documents it holds."""

    def __init__(self, retrieved: Retrieved, ascending: list[float]) -> None:
        self._ascending = ascending
        self._groups: dict[int, list[str]] = {}
        self._worst_first = retrieved.documents[::-1]
        if retrieved.scores[::-1] != ascending:
            score_of = retrieved.index if isinstance(retrieved.index, dict) else retrieved.as_dict()
            self._worst_first = sorted(score_of, key=score_of.__getitem__)

    def ahead_of(self, document: str, score: float, end: int) -> int:
        """Counts the documents that win the tie with this one. Their group ends at `end` in the ascending scores."""
        group = self._groups.get(end)
        if group is None:
            group = self._groups[end] = sorted(self._worst_first[bisect_left(self._ascending, score) : end])
        return len(group) - bisect_right(group, document)


NOTHING = Retrieved([], [], set())
