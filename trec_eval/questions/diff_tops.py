# SPDX-License-Identifier: MIT
"""What is kept of each ranking while a run streams by, since which topics matter is known only at the end."""

from __future__ import annotations

import pickle
from itertools import compress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..formats.rankings.retrieved import Retrieved
    from ..measures.scorer import Scorer


class Head:
    """A ranking's first documents, and the ranks of the later ones whose grade is not 0."""

    __slots__ = ("_packed", "retrieved")

    def __init__(self, documents: list[str], later: dict[str, int], retrieved: int) -> None:
        # A list of ids takes six times the memory.
        self._packed = pickle.dumps((documents, later))
        self.retrieved = retrieved

    def documents(self) -> list[str]:
        documents: list[str] = pickle.loads(self._packed)[0]
        return documents

    def ranks(self) -> dict[str, int]:
        documents, later = pickle.loads(self._packed)
        return {**{document: rank for rank, document in enumerate(documents, 1)}, **later}


UNANSWERED = Head([], {}, 0)


def head_of(scorer: Scorer, length: int, topic: str, retrieved: Retrieved) -> Head:
    ranking, grades = scorer.ranking(topic, retrieved), scorer.judgments.qrels[topic]
    rest = ranking[length:]
    graded = compress(zip(rest, range(length + 1, len(ranking) + 1)), map(grades.get, rest))
    return Head(ranking[:length], dict(graded), len(ranking))
