# SPDX-License-Identifier: MIT
"""What a user's own measure is given, and how it is called."""

from __future__ import annotations

from collections.abc import Callable

from .._checks import finite
from .._records import Record
from ..formats.rankings.retrieved import Retrieved
from .judgments import Judgments
from .ranking import View


class JudgedRanking(Record):
    """One topic's ranking with its judgments. Your own measure is a function from this to a number.

    `documents` and `grades` are in rank order, with the grade None for a document that the qrels lack.
    `relevant_ranks` count from 1, and `num_relevant` includes the relevant documents that were not retrieved.
    `ideal_grades` are all of the topic's grades, best first.

    >>> import trec_eval
    >>> def sites(ranking):
    ...     return len({document.split("/")[0] for document in ranking.documents[:10]})
    >>> trec_eval.evaluate({"q": {"a/1": 1}}, {"q": ["a/1", "a/2", "b/1"]}, [sites]).aggregate()
    {'sites': 2.0}
    """

    topic: str
    documents: tuple[str, ...] = ()
    grades: tuple[float | None, ...]
    relevant_ranks: tuple[int, ...]
    num_relevant: int
    ideal_grades: tuple[float, ...]


def view(judgments: Judgments, topic: str, retrieved: Retrieved, seen: View) -> JudgedRanking:
    judged, _, pool = judgments.prepared.get(topic) or judgments.prepare(topic)
    documents = tuple(seen.narrow(retrieved, judged).best_first())
    grades = tuple(map(judged.get, documents))
    return JudgedRanking(
        topic=topic,
        documents=documents,
        grades=grades,
        relevant_ranks=tuple(rank for rank, grade in enumerate(grades, 1) if grade is not None and grade >= seen.level),
        num_relevant=pool.at_least(seen.level),
        ideal_grades=tuple(reversed(pool.grades)),
    )


def call(ranking: JudgedRanking, function: Callable[[JudgedRanking], object]) -> float:
    return finite("its result", function(ranking))
