# SPDX-License-Identifier: MIT
"""Whether unjudged documents could change a comparison of two runs, and which of them to judge first."""

from __future__ import annotations

from functools import cached_property
from math import log2

from .._records import Record
from ..numerics.differences import RELATIVE_TOLERANCE, mean
from ..numerics.estimate import Estimate
from ..numerics.unjudged import least_t, ndcg_bounds, sum_bounds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from ..engine.procedure import Procedure
    from ..measures.spelling import Measure
    from .diff_tops import Head

    Grades = Mapping[str, float]

_PRECISION, _NDCG = "P", "ndcg_cut"


def is_judged(grades: Grades, document: str) -> bool:
    """A negative grade means pooled but not judged."""
    return grades.get(document, -1) >= 0


def has_bounds(measure: Measure, judged_only: bool) -> bool:
    return measure.name in (_PRECISION, _NDCG) and not measure.settings and not judged_only


def _snapped(difference: float) -> float:
    """A rounding error must not pass for a sign."""
    return difference if abs(difference) > RELATIVE_TOLERANCE else 0.0


class OpenTopic(Record):
    """A topic that has unjudged documents in a top k."""

    lower: float
    upper: float
    unit: float  # The ideal DCG, or k: a document's lead over this is its effect on the difference.
    pending: int  # Its documents whose grade could matter.


class Unjudged(Record):
    """Differences are candidate - baseline."""

    measure: Measure
    level: float
    top: float  # The highest grade that a judge could give.
    procedure: Procedure
    qrels: Mapping[str, Grades]
    differences: Mapping[str, float]  # By topic, as judged so far.
    heads: Mapping[str, Sequence[Head]]  # By topic: the baseline's and the candidate's.

    @cached_property
    def _weights(self) -> Sequence[float]:
        """Of ranks 1 to k, or as far as any ranking or ideal ranking can reach."""
        sizes = (len(self.qrels[topic]) + a.retrieved + b.retrieved for topic, (a, b) in self.heads.items())
        ranks = range(1, min(self.measure.parameter, max(sizes)) + 1)
        return [1.0 if self.measure.name == _PRECISION else 1 / log2(rank + 1) for rank in ranks]

    def _leads(self, topic: str) -> dict[str, float]:
        """Each unjudged document's weight in the candidate minus that in the baseline."""
        grades = self.qrels[topic]
        baseline, candidate = (dict(zip(head.documents(), self._weights)) for head in self.heads[topic])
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
                lower, upper = sum_bounds(now, leads, (self.level <= 0) / unit, (self.level <= self.top) / unit)
            else:
                lower, upper, unit = ndcg_bounds(now, leads, self._weights, self.qrels[topic].values(), self.top)
            if abs(lower - now) + abs(upper - now) > RELATIVE_TOLERANCE:
                found[topic] = OpenTopic(lower=_snapped(lower), upper=_snapped(upper), unit=unit, pending=len(leads))
        return found

    def of_topic(self, topic: str) -> tuple[float, float]:
        found, now = self.open_topics.get(topic), self.differences[topic]
        return (now, now) if found is None else (found.lower, found.upper)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        lower, upper = map(mean, zip(*map(self.of_topic, self.differences)))
        return _snapped(lower), _snapped(upper)

    @property
    def sign(self) -> int:
        """That of the difference under every judging, or 0."""
        return (self.bounds[0] > 0) - (self.bounds[1] < 0)

    @cached_property
    def verdict_is_safe(self) -> bool:
        if not self.open_topics or not self.sign or len(self.differences) < 2:
            return not self.open_topics
        lower, upper = zip(*(sorted(self.sign * end for end in self.of_topic(topic)) for topic in self.differences))
        return self.procedure.rejects(Estimate(least_t(lower, upper), 1.0, len(lower) - 1).pvalue())

    @property
    def pending(self) -> int:
        return sum(each.pending for each in self.open_topics.values())

    def queue(self) -> Iterator[tuple[bool, float, str, str]]:
        """Sort keys that end in topic and document. The least is the one to judge first."""
        for topic, each in self.open_topics.items():
            for document, lead in self._leads(topic).items():
                # Without an ideal yet, one relevant document decides the whole topic.
                yield bool(each.unit), -abs(lead) / (each.unit or 1), topic, document
