# SPDX-License-Identifier: MIT
"""What a user's own measure is given, and how it is called."""

from __future__ import annotations

from .._checks import finite
from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .ranking import Ranking


class JudgedRanking(Record):
    """One topic's ranking with its judgments. A measure is a function from this to a number."""

    topic: str
    grades: tuple[int | None, ...]  # In rank order; None for a document that the qrels lack.
    relevant_ranks: tuple[int, ...]  # Counted from 1, at the relevance level.
    num_relevant: int  # Retrieved or not.
    ideal_grades: tuple[int, ...]  # All of the topic's grades, best first.


def call(ranking: Ranking, function: Callable[[JudgedRanking], object], topic: str) -> float:
    grades: list[int | None] = [None] * ranking.retrieved
    for rank, grade in ranking.hits:
        grades[rank - 1] = grade
    judged = JudgedRanking(
        topic=topic,
        grades=tuple(grades),
        relevant_ranks=tuple(ranking.relevant_ranks),
        num_relevant=ranking.num_relevant,
        ideal_grades=tuple(reversed(ranking.pool.grades)),
    )
    return finite("its result", function(judged))
