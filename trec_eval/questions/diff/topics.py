# SPDX-License-Identifier: MIT
"""Compares two rankings of one topic, as far down as the measure looks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf

from ..._records import Record
from ...measures.spelling import Measure
from ..unjudged import Grades, Top, is_judged

# These count the relevant documents above a cutoff, so a move that does not cross it changes nothing.
_BLIND_TO_ORDER = (
    "P recall success relative_P Rprec Rprec_mult f1 hits num_rel_ret utility "
    "set_P set_relative_P set_recall set_map set_F"
)
_OF_THE_FIRST_RELEVANT = ("recip_rank", "recip_rank_cut")


class RankedDocument(Record):
    """A document near the top of one run's ranking.

    Attributes:
        grade: Its grade, or None if it is unjudged.
        other_rank: Its rank in the other run, or None if it was not found there.
        may_be_deeper: Whether the other run could have it below rank 100, where only judged documents are looked for.
        chunk: In a run of chunks, the id of its best chunk.
    """

    rank: int
    document: str
    grade: float | None
    other_rank: int | None
    may_be_deeper: bool
    chunk: str | None = None


class Move(Record):
    """A relevant document whose change of rank counts in the measure.

    Attributes:
        kind: "left" or "entered" if it crossed the cutoff, and "fell" or "rose" if it stayed above the cutoff.
        baseline_rank: Its rank in the baseline, or None if that run lacks it. `candidate_rank` is the candidate's.
        baseline_chunk: In a run of chunks, the id of its best chunk. `candidate_chunk` is the candidate's.
    """

    document: str
    grade: float
    kind: str
    baseline_rank: int | None
    candidate_rank: int | None
    baseline_chunk: str | None = None
    candidate_chunk: str | None = None


class TopicDiff(Record):
    """One topic, with each run's score and first documents.

    Attributes:
        diff: The candidate's score minus the baseline's.
        bounds: The range of `diff` over every judging of the unjudged documents, or None if the measure has no bounds.
        cutoff: The last rank that the measure looks at, or None if it reads the whole ranking.
        moved: The relevant documents that moved, those that gained or lost most in reciprocal rank first.
        unjudged: How many unjudged documents the baseline and the candidate have above the cutoff.
    """

    topic: str
    query: str | None
    baseline_score: float
    candidate_score: float
    diff: float
    bounds: tuple[float, float] | None
    baseline: Sequence[RankedDocument]
    candidate: Sequence[RankedDocument]
    cutoff: int | None
    moved: Sequence[Move]
    unjudged: tuple[int, int]

    def count(self, kind: str) -> int:
        """Counts the moves of one kind."""
        return sum(move.kind == kind for move in self.moved)


class Lens(Record):
    """What a measure sees of a ranking, and how much of the ranking is kept and shown."""

    measure: Measure
    level: float
    depth: int  # The ranks that are shown.
    followed: int  # The ranks at which any document is found, judged or not.

    @property
    def sees_order(self) -> bool:
        return self.measure.name not in _BLIND_TO_ORDER.split()

    @property
    def sees_only_the_first(self) -> bool:
        return self.measure.name in _OF_THE_FIRST_RELEVANT

    def is_relevant(self, grade: float) -> bool:
        """Tells whether a grade adds to the score. A graded measure has no relevance level."""
        return grade >= self.level if self.measure.definition.uses_level else grade > 0

    def cutoff(self, grades: Grades) -> int | None:
        """Gives the last rank that the measure looks at in a topic, or None if it reads the whole ranking."""
        if self.measure.name in ("Rprec", "Rprec_mult"):
            relevant = sum(map(self.is_relevant, grades.values()))
            return int((self.measure.parameter or 1) * relevant + 0.9)  # As C's m_Rprec_mult.c rounds.
        # Our rankings have lost their unjudged documents already, if the measure leaves those out.
        reach = self.measure.replace(judged_only=None).reach
        return None if reach == inf else int(reach)

    def ranked(self, own: Top, other: Top, grades: Grades) -> list[RankedDocument]:
        """Lists one run's first documents, each with its grade and its rank in the other run."""
        ranks, chunks = other.ranks(), own.chunks()
        return [
            RankedDocument(
                rank=rank,
                document=document,
                grade=grades[document] if is_judged(grades, document) else None,
                other_rank=ranks.get(document),
                may_be_deeper=document not in ranks and document not in grades and other.retrieved > self.followed,
                chunk=chunks.get(document),
            )
            for rank, document in enumerate(own.documents()[: self.depth], 1)
        ]

    def count_unjudged(self, top: Top, grades: Grades) -> int:
        """Counts the unjudged documents above the cutoff."""
        cutoff = self.cutoff(grades)
        seen = top.retrieved if cutoff is None else min(cutoff, top.retrieved)
        return seen - sum(rank <= seen and is_judged(grades, document) for document, rank in top.ranks().items())

    def moves(self, old: Top, new: Top, grades: Grades) -> list[Move]:
        """Lists the relevant documents whose change of rank counts in the measure, the largest changes first."""
        old_ranks, new_ranks = old.ranks(), new.ranks()
        old_chunks, new_chunks = old.chunks(), new.chunks()
        before, after = self._relevant_above_cutoff(old_ranks, grades), self._relevant_above_cutoff(new_ranks, grades)
        if self.sees_only_the_first:
            documents = {min(ranks, key=ranks.__getitem__) for ranks in (before, after) if ranks}
        else:
            documents = before.keys() | after.keys() if self.sees_order else before.keys() ^ after.keys()

        def size(document: str) -> float:
            return abs(1 / before.get(document, inf) - 1 / after.get(document, inf))

        return [
            Move(
                document=document,
                grade=grades[document],
                kind=_kind_of_move(before.get(document), after.get(document)),
                baseline_rank=old_ranks.get(document),
                candidate_rank=new_ranks.get(document),
                baseline_chunk=old_chunks.get(document),
                candidate_chunk=new_chunks.get(document),
            )
            for document in sorted(sorted(documents), key=size, reverse=True)
            if before.get(document) != after.get(document)
        ]

    def _relevant_above_cutoff(self, ranks: Mapping[str, int], grades: Grades) -> dict[str, int]:
        cutoff = self.cutoff(grades)
        return {
            document: rank
            for document, rank in ranks.items()
            if (cutoff is None or rank <= cutoff) and self.is_relevant(grades.get(document, -1))
        }


def _kind_of_move(before: int | None, after: int | None) -> str:
    """Names a move from its ranks above the cutoff."""
    if after is None:
        return "left"
    if before is None:
        return "entered"
    return "fell" if after > before else "rose"
