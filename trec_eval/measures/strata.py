# SPDX-License-Identifier: MIT
"""Estimates from a stratified sample of the pool, as in NIST's sample_eval. The catalog defines each in words.

A negative grade means pooled but not drawn. A judged document stands for its stratum's share of those.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from math import fsum, log2

from ..formats.rankings.retrieved import Retrieved
from .binary import ratio
from .extras import SAMPLE_DEPTH
from .labelled_judgments import LabelledJudgments
from .ranking import View

# The script's smoothing: a stratum without judgments so far counts as one third relevant.
_SOME_RELEVANT, _SOME_JUDGED = 1e-5, 3e-5


class Strata(LabelledJudgments):
    kind = "strata"
    shapes = ("topic iteration document stratum grade",)


class _Sample:
    def __init__(self, judgments: Strata, topic: str) -> None:
        strata = [grades for _, grades in sorted(judgments.labelled[topic].items())]
        self.documents = {each: (at, grade) for at, grades in enumerate(strata) for each, grade in grades.items()}
        self.weights = []
        self.estimated: dict[float, float] = defaultdict(float)  # The pool's documents of each grade.
        for grades in strata:
            judged = Counter(grade for grade in grades.values() if grade >= 0)
            drawn = sum(judged.values())
            self.weights.append(ratio(len(grades), drawn))
            for grade, count in judged.items():
                self.estimated[grade] += count * len(grades) / drawn
        self.ideal_dcg, above = 0.0, 0
        for grade in sorted(filter(None, self.estimated), reverse=True):
            share = int(self.estimated[grade] + 0.5)
            # As in the script, a grade that starts beyond the depth still adds its first rank.
            for rank in range(above + 1, min(above + share, max(above + 1, SAMPLE_DEPTH)) + 1):
                self.ideal_dcg += grade / log2(rank + 1)
            above += share


class SampledRanking:
    """`hits` has (rank, (stratum, grade)) for each pooled document, and `found` the estimate of relevant documents
    among the first 0, 1, 2... of those."""

    def __init__(self, sample: _Sample, retrieved: Retrieved, level: float) -> None:
        self.sample, self.level = sample, level
        self.hits = [hit for hit in retrieved.ranks_of(sample.documents) if hit[0] <= SAMPLE_DEPTH]
        self.pooled, self.judged, relevant = ([0] * len(sample.weights) for _ in range(3))
        self.found = [0.0]
        estimates: dict[int, float] = {}
        for _, (stratum, grade) in self.hits:
            self.pooled[stratum] += 1
            self.judged[stratum] += grade >= 0
            relevant[stratum] += grade >= level
            share = (relevant[stratum] + _SOME_RELEVANT) / (self.judged[stratum] + _SOME_JUDGED)
            estimates[stratum] = self.pooled[stratum] * share
            self.found.append(fsum(estimates.values()))


def view(judgments: Strata, topic: str, retrieved: Retrieved, seen: View) -> SampledRanking:
    return SampledRanking(judgments.keep(_Sample, topic), seen.narrow(retrieved, judgments.qrels[topic]), seen.level)


def relevant(ranking: SampledRanking, _: None) -> float:
    return fsum(count for grade, count in ranking.sample.estimated.items() if grade >= ranking.level)


def relevant_retrieved(ranking: SampledRanking, _: None) -> float:
    return ranking.found[-1]


def precision(ranking: SampledRanking, cutoff: int) -> float:
    return ranking.found[sum(rank <= cutoff for rank, _ in ranking.hits)] / cutoff


def average_precision(ranking: SampledRanking, _: None) -> float:
    total = 0.0
    for above, (rank, (stratum, grade)) in zip(ranking.found, ranking.hits):
        if grade >= ranking.level:
            total += ranking.sample.weights[stratum] * (1 + above) / rank
    return ratio(total, min(relevant(ranking, None), SAMPLE_DEPTH))


def ndcg(ranking: SampledRanking, _: None) -> float:
    total = 0.0
    for rank, (stratum, grade) in ranking.hits:
        if grade > 0:
            total += ranking.pooled[stratum] / ranking.judged[stratum] * grade / log2(rank + 1)
    return ratio(total, ranking.sample.ideal_dcg)
