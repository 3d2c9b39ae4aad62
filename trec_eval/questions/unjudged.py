# SPDX-License-Identifier: MIT
"""Unjudged documents: whether they could change a comparison of two runs, and the sheet on which to judge them."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nsmallest
from math import log2

from .._lazy import Any
from .._records import Record
from ..engine.family import Procedure
from ..errors import InputError, listed
from ..formats.options import ReadingOptions
from ..formats.rankings.retrieved import Retrieved
from ..formats.roles import plain
from ..formats.scores.attributes import read_topic_table
from ..formats.tables.values import identifier
from ..formats.track import TEXT_COLUMNS
from ..measures.scorer import Scorer
from ..measures.spelling import Measure
from ..numerics.differences import RELATIVE_TOLERANCE, Estimate, mean
from ..numerics.unjudged import greatest_t, least_t, ndcg_bounds, sum_bounds

Grades = Mapping[str, float]

_PRECISION, _NDCG = "P", "ndcg_cut"


class Top(Record):
    """What is kept of a ranking while its run streams by, since which topics matter is known only at the end."""

    # Its first documents, the ranks of later ones, and their best chunks. A list of ids takes six times the memory.
    packed: bytes
    retrieved: int

    def documents(self) -> list[str]:
        documents, _, _ = pickle.loads(self.packed)
        return list(documents)

    def ranks(self) -> dict[str, int]:
        """Unpacks the ranks of the first documents, and of the later ones that the qrels have."""
        documents, later, _ = pickle.loads(self.packed)
        return {**{document: rank for rank, document in enumerate(documents, 1)}, **later}

    def chunks(self) -> dict[str, str]:
        """Unpacks the best chunk of each document that was kept. It is empty unless the run ranks chunks."""
        _, _, chunks = pickle.loads(self.packed)
        return dict(chunks)


UNANSWERED = Top(packed=pickle.dumps(([], {}, {})), retrieved=0)


def top_of(scorer: Scorer, length: int, topic: str, retrieved: Retrieved) -> Top:
    """Keeps so many documents of a ranking, and the ranks of the later ones that the qrels have."""
    ranking, grades = scorer.ranking(topic, retrieved), scorer.judgments.qrels[topic]
    first = ranking.top(length).best_first()
    judged = ranking.ranks_of({document: document for document in grades})
    later = {document: rank for rank, document in judged if rank > length}
    best = retrieved.best_chunks()
    chunks = {document: best[document] for document in (*first, *later)} if best else {}
    return Top(packed=pickle.dumps((first, later, chunks)), retrieved=len(ranking.documents))


def is_judged(grades: Grades, document: str) -> bool:
    """Tells whether a document has a grade. A negative one means pooled but not judged."""
    return grades.get(document, -1) >= 0


def has_bounds(measure: Measure, judged_only: bool) -> bool:
    return measure.name in (_PRECISION, _NDCG) and not measure.settings and not judged_only


def _snapped(difference: float) -> float:
    """Turns a rounding error into 0, so that it does not pass for a sign."""
    return difference if abs(difference) > RELATIVE_TOLERANCE else 0.0


class OpenTopic(Record):
    """A topic that has unjudged documents in a top k."""

    lower: float
    upper: float
    unit: float  # The ideal DCG, or k: a document's lead over this is its effect on the difference.
    pending: int  # Its documents whose grade could matter.


class Unjudged(Record):
    """Bounds candidate - baseline over every judging of the unjudged documents in either top k."""

    measure: Measure
    level: float
    max_grade: float  # The highest grade that a judge could give.
    procedure: Procedure
    qrels: Mapping[str, Grades]
    differences: Mapping[str, float]  # By topic, as judged so far.
    tops: Mapping[str, Sequence[Top]]  # By topic: the baseline's and the candidate's.

    @cached_property
    def _weights(self) -> Sequence[float]:
        """The weights of ranks 1 to k, or as far as any ranking or ideal ranking can reach."""
        sizes = (len(self.qrels[topic]) + a.retrieved + b.retrieved for topic, (a, b) in self.tops.items())
        ranks = range(1, min(self.measure.parameter, max(sizes)) + 1)
        return [1.0 if self.measure.name == _PRECISION else 1 / log2(rank + 1) for rank in ranks]

    def _leads(self, topic: str) -> dict[str, float]:
        """Gives each unjudged document's weight in the candidate minus that in the baseline."""
        grades = self.qrels[topic]
        baseline, candidate = (dict(zip(top.documents(), self._weights)) for top in self.tops[topic])
        either = {**baseline, **candidate}
        leads = {
            each: candidate.get(each, 0.0) - baseline.get(each, 0.0) for each in either if not is_judged(grades, each)
        }
        # In nDCG, a document that has one rank in both runs still moves the ideal.
        matters = self.measure.name == _NDCG and baseline != candidate
        return leads if matters else {document: lead for document, lead in leads.items() if lead}

    @cached_property
    def open_topics(self) -> Mapping[str, OpenTopic]:
        found = {}
        for topic, now in self.differences.items():
            leads = list(self._leads(topic).values())
            if not leads:
                continue
            if self.measure.name == _PRECISION:
                unit = self.measure.parameter
                lower, upper = sum_bounds(now, leads, (self.level <= 0) / unit, (self.level <= self.max_grade) / unit)
            else:
                lower, upper, unit = ndcg_bounds(now, leads, self._weights, self.qrels[topic].values(), self.max_grade)
            if abs(lower - now) + abs(upper - now) > RELATIVE_TOLERANCE:
                found[topic] = OpenTopic(lower=_snapped(lower), upper=_snapped(upper), unit=unit, pending=len(leads))
        return found

    def of_topic(self, topic: str) -> tuple[float, float]:
        """Gives the least and the most that one topic's difference can be."""
        found, now = self.open_topics.get(topic), self.differences[topic]
        return (now, now) if found is None else (found.lower, found.upper)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that the mean difference can be."""
        lower, upper = map(mean, zip(*map(self.of_topic, self.differences)))
        return _snapped(lower), _snapped(upper)

    @property
    def sign(self) -> int:
        """The sign that the difference has under every judging, or 0 if it has no such sign."""
        lower, upper = self.bounds
        if lower > 0:
            return 1
        return -1 if upper < 0 else 0

    def _ranges(self, sign: int) -> tuple[Sequence[float], Sequence[float]]:
        """Gives the lower and the upper ends of the topics' differences, after multiplying them by a sign."""
        lower, upper = zip(*(sorted(sign * end for end in self.of_topic(topic)) for topic in self.differences))
        return lower, upper

    def _is_significant(self, t: float) -> bool:
        return self.procedure.rejects(Estimate(t, 1.0, len(self.differences) - 1).pvalue())

    @cached_property
    def stays_significant(self) -> bool:
        """Whether even the least favourable judging leaves one run a significant lead."""
        if not self.sign or len(self.differences) < 2:
            return False
        return self._is_significant(least_t(*self._ranges(self.sign)))

    @cached_property
    def stays_not_significant(self) -> bool:
        """Whether even the most favourable judging gives neither run a significant lead."""
        if len(self.differences) < 2:
            return False
        return not any(self._is_significant(greatest_t(*self._ranges(sign))) for sign in (1, -1))

    @property
    def verdict_is_safe(self) -> bool:
        """Whether every judging is shown to give the same verdict."""
        return not self.open_topics or self.stays_significant or self.stays_not_significant

    @property
    def pending(self) -> int:
        return sum(each.pending for each in self.open_topics.values())

    def judge_next(self, most: int | None = None) -> list[tuple[str, str]]:
        """Lists each topic and document whose grade could matter, or the `most` first, by falling effect."""
        keys = sorted(self._sort_keys()) if most is None else nsmallest(most, self._sort_keys())
        return [(topic, document) for _, _, topic, document in keys]

    def _sort_keys(self) -> Iterator[tuple[bool, float, str, str]]:
        for topic, each in self.open_topics.items():
            for document, lead in self._leads(topic).items():
                # Without an ideal yet, one relevant document decides the whole topic.
                yield bool(each.unit), -abs(lead) / (each.unit or 1), topic, document


def read_queries(source: Any, options: ReadingOptions) -> tuple[dict[str, str], frozenset[str]]:
    """Reads each topic's query from {topic: text} or a table, and tells which of the user's column roles it used."""
    if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
        return {identifier(topic, "topic id"): text for topic, text in source.items()}, frozenset()
    found = read_topic_table(source, options)
    table = found.attributes
    column = next((name for known in TEXT_COLUMNS for name in table if plain(name) == plain(known)), None)
    if column is None:
        raise InputError(f"the topics have no column of text, such as query or text; found {listed(table)}")
    return {topic: str(text) for (_, topic), text in table[column].items()}, found.used_roles
