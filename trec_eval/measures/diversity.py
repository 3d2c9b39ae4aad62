# SPDX-License-Identifier: MIT
"""Formulas on qrels by subtopic, as in NIST's ndeval. The catalog defines each in words.

A document's novelty is the sum, over the subtopics that it covers, of (1 - alpha) to the power of the number of
documents above it that cover the same subtopic.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from heapq import heapify, heappop, heapreplace
from itertools import islice
from math import log, log2

from ..formats.rankings.retrieved import Retrieved
from .binary import ratio
from .dialects import SETTINGS
from .labelled_judgments import LabelledJudgments
from .ranking import Hits, View

Discount = Callable[[int], float]

_ALPHA, _BETA = SETTINGS["alpha"].default, SETTINGS["beta"].default


class Subtopics(LabelledJudgments):
    kind = "subtopics"
    shapes = ("topic subtopic document grade",)


class _Coverage:
    """The subtopics that each document of a topic covers. Those that none covers are left out."""

    def __init__(self, judgments: Subtopics, topic: str, level: float) -> None:
        parts = judgments.labelled[topic]
        self.covers: dict[str, tuple[int, ...]] = {}
        self.sizes: list[int] = []
        # In ndeval's order, by number, since the rounding of a sum can decide a tie.
        for labels in sorted(parts, key=lambda labels: (len(labels[0]), labels)):
            covering = [document for document, grade in parts[labels].items() if grade >= level]
            subtopic = (len(self.sizes),)
            for document in covering:
                self.covers[document] = self.covers.get(document, ()) + subtopic
            if covering:
                self.sizes.append(len(covering))
        self._ideals: dict[float, tuple[Hits, Iterator[tuple[int, float]]]] = {}

    def ideal(self, alpha: float, depth: int) -> Hits:
        """Gives the (rank, novelty) of the greedy ideal ranking, down to `depth` at least."""
        # Taken out while it grows, so that no other thread runs the same generator.
        ideal, rest = self._ideals.pop(alpha, ([], enumerate(self._greedy(alpha), 1)))
        if len(ideal) < depth:
            ideal += islice(rest, depth - len(ideal))
        self._ideals[alpha] = ideal, rest
        return ideal

    def _greedy(self, alpha: float) -> Iterator[float]:
        """Builds the ideal ranking: the most novel document comes next, and among equals the one with the greatest id.

        Documents that cover the same subtopics wait in one queue. Novelty only falls, so a heap of the queues'
        last known novelties needs to refresh only its top.
        """
        queues = defaultdict(list)
        for place, document in enumerate(sorted(self.covers)):
            queues[self.covers[document]].append(-place)
        heap = [(-float(len(subtopics)), queue.pop(), subtopics) for subtopics, queue in queues.items()]
        heapify(heap)
        worth, decay = [1.0] * len(self.sizes), 1 - alpha
        while heap:
            known, place, subtopics = heap[0]
            novelty = 0.0
            for subtopic in subtopics:
                novelty += worth[subtopic]
            if novelty == -known:
                yield novelty
                for subtopic in subtopics:
                    worth[subtopic] *= decay
                if not queues[subtopics]:
                    heappop(heap)
                    continue
                place = queues[subtopics].pop()
            heapreplace(heap, (-novelty, place, subtopics))


class CoveredRanking:
    """`hits` has the rank of each retrieved document that covers something, with its subtopics."""

    def __init__(self, coverage: _Coverage, retrieved: Retrieved) -> None:
        self.coverage, self.subtopics = coverage, len(coverage.sizes)
        self.hits = retrieved.ranks_of(coverage.covers)
        self._novelties: dict[float, Hits] = {}

    def novelties(self, alpha: float) -> Hits:
        if alpha not in self._novelties:
            worth, decay = [1.0] * self.subtopics, 1 - alpha
            found = self._novelties[alpha] = []
            for rank, subtopics in self.hits:
                novelty = 0.0
                for subtopic in subtopics:
                    novelty += worth[subtopic]
                    worth[subtopic] *= decay
                found.append((rank, novelty))
        return self._novelties[alpha]

    def top(self, cutoff: int) -> list[int]:
        """Lists the subtopics that the top documents cover, each as often as it is covered."""
        return [subtopic for rank, subtopics in self.hits[:cutoff] if rank <= cutoff for subtopic in subtopics]


def view(judgments: Subtopics, topic: str, retrieved: Retrieved, seen: View) -> CoveredRanking:
    return CoveredRanking(judgments.keep(_Coverage, topic, seen.level), seen.narrow(retrieved, judgments.qrels[topic]))


def _by_log(rank: int) -> float:
    return log2(rank + 1)


def _discounted(novelties: Iterable[tuple[int, float]], discount: Discount, cutoff: int) -> float:
    total = 0.0
    for rank, novelty in novelties:
        if rank > cutoff:
            break
        total += novelty / discount(rank)
    return total


@lru_cache(maxsize=256)
def _ceiling(alpha: float, discount: Discount, cutoff: int) -> float:
    """Gives the score for one subtopic that every document covers."""
    return _discounted(((rank, (1 - alpha) ** (rank - 1)) for rank in range(1, cutoff + 1)), discount, cutoff)


def _over_ceiling(ranking: CoveredRanking, cutoff: int, alpha: float, discount: Discount) -> float:
    most = ranking.subtopics * _ceiling(alpha, discount, cutoff)
    return ratio(_discounted(ranking.novelties(alpha), discount, cutoff), most)


def _over_ideal(ranking: CoveredRanking, cutoff: int, alpha: float, discount: Discount) -> float:
    best = _discounted(ranking.coverage.ideal(alpha, cutoff), discount, cutoff)
    return ratio(_discounted(ranking.novelties(alpha), discount, cutoff), best)


def dcg(ranking: CoveredRanking, cutoff: int, alpha: float = _ALPHA) -> float:
    return _over_ceiling(ranking, cutoff, alpha, _by_log)


def normalized_dcg(ranking: CoveredRanking, cutoff: int, alpha: float = _ALPHA) -> float:
    return _over_ideal(ranking, cutoff, alpha, _by_log)


def err(ranking: CoveredRanking, cutoff: int, alpha: float = _ALPHA) -> float:
    return _over_ceiling(ranking, cutoff, alpha, float)


def normalized_err(ranking: CoveredRanking, cutoff: int, alpha: float = _ALPHA) -> float:
    return _over_ideal(ranking, cutoff, alpha, float)


def _rank_biased(novelties: Hits, beta: float) -> float:
    total = 0.0
    for rank, novelty in novelties:
        total += novelty * beta ** (rank - 1)
    return total


def rbp(ranking: CoveredRanking, _: None, alpha: float = _ALPHA, beta: float = _BETA) -> float:
    return ratio(_rank_biased(ranking.novelties(alpha), beta) * (1 - (1 - alpha) * beta), ranking.subtopics)


def normalized_rbp(ranking: CoveredRanking, _: None, alpha: float = _ALPHA, beta: float = _BETA) -> float:
    if not alpha and beta == 1:  # NRBP is then 0 for every ranking.
        return 0.0
    # Deeper ranks weigh too little to change a double.
    depth = 2 + int(log(2**-54) / log(beta)) if 0 < beta < 1 else len(ranking.coverage.covers)
    best = _rank_biased(ranking.coverage.ideal(alpha, depth), beta)
    return ratio(_rank_biased(ranking.novelties(alpha), beta), best)


def precision(ranking: CoveredRanking, cutoff: int) -> float:
    return ratio(len(ranking.top(cutoff)), cutoff * ranking.subtopics)


def recall(ranking: CoveredRanking, cutoff: int) -> float:
    return ratio(len(set(ranking.top(cutoff))), ranking.subtopics)


def average_precision(ranking: CoveredRanking, _: None) -> float:
    found, sizes = [0] * ranking.subtopics, ranking.coverage.sizes
    total = 0.0
    for rank, subtopics in ranking.hits:
        for subtopic in subtopics:
            found[subtopic] += 1
            total += found[subtopic] / (rank * sizes[subtopic])
    return ratio(total, ranking.subtopics)
