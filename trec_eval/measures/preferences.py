# SPDX-License-Identifier: MIT
"""Formulas on preferences between documents, as in NIST's trec_eval. The catalog defines each in words.

A topic may have millions of preferences, so a set of documents is an integer with one bit for each, and each
document has the sets that a group likes less and more. A preference is met if the preferred document is retrieved
and has the earlier position. A scope is "" for all pairs, "_imp" for those with a retrieved document, or "_ret".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from math import fsum

from .._lazy import Any
from ..errors import InputError, listed, quoted
from ..formats.rankings.labelled_qrels import LabelledQrels
from ..formats.rankings.retrieved import Retrieved
from .binary import ratio
from .labelled_judgments import LabelledJudgments
from .ranking import View
from .spelling import summarize

_EVERY = -1  # The set of all documents.


def _size(documents: int) -> int:
    return bin(documents).count("1")


class _Group:
    def __init__(self, subgroups: list[dict[str, float]], bits: dict[str, int]) -> None:
        self.is_simple = len(subgroups) == 1
        self.relevant = {each for levels in subgroups for each, level in levels.items() if level > 0}
        self.nonrelevant = {each for levels in subgroups for each, level in levels.items() if level == 0}
        self.worse, self.better = _closure(subgroups, bits, 1), _closure(subgroups, bits, -1)


def _closure(subgroups: list[dict[str, float]], bits: dict[str, int], sign: int) -> dict[str, int]:
    """Finds for each document those below it (or, with the sign -1, above it), directly or through others.

    A document leads to the next lower tier of each of its subgroups, and a tier to its documents.
    """
    leads_to: dict[Any, list[Any]] = defaultdict(list)
    for subgroup, levels in enumerate(subgroups):
        tiers = {level: tier for tier, level in enumerate(sorted(set(levels.values()))[::sign])}
        for document, level in levels.items():
            leads_to[subgroup, tiers[level]].append(document)
            leads_to[document].append((subgroup, tiers[level] - 1))
    reached: dict[Any, int] = {}
    for node in TopologicalSorter(leads_to).static_order():
        found = 0
        for other in leads_to.get(node, ()):
            found |= reached[other] | bits.get(other, 0)
        reached[node] = found
    return {document: reached[document] for levels in subgroups for document in levels}


class Preferences(LabelledJudgments):
    kind = "preferences"
    shapes = ("topic group subgroup document level", "topic group document level")

    def __init__(self, source: LabelledQrels) -> None:
        super().__init__(source)
        self.bits = {
            topic: {each: 1 << at for at, each in enumerate(sorted(named))} for topic, named in self.qrels.items()
        }
        self.groups = {topic: list(self._groups(topic)) for topic in self.qrels}

    @classmethod
    def shapes_for(cls, qrels_format: str | None) -> tuple[str, ...]:
        return {"prefs": cls.shapes[:1], "qrels_prefs": cls.shapes[1:], None: cls.shapes}[qrels_format]

    def _groups(self, topic: str) -> Iterator[_Group]:
        members = defaultdict(list)
        for labels in self.labelled[topic]:
            members[labels[0]].append(labels)
        for name in sorted(members):
            try:
                group = _Group([self.labelled[topic][labels] for labels in members[name]], self.bits[topic])
            except CycleError as error:
                cycle = [node for node in error.args[1][1:] if isinstance(node, str)]
                raise self._error(topic, members[name], cycle, "the preferences form a cycle") from None
            if both := sorted(group.relevant & group.nonrelevant):
                raise self._error(topic, members[name], both[:1], "a document has both level 0 and a higher level")
            yield group

    def _error(self, topic: str, subgroups: list[tuple[str, ...]], documents: list[str], problem: str) -> InputError:
        """Makes an error that points to the start of the last subgroup that has to do with the problem."""
        involved = [
            labels
            for labels in subgroups
            if len(self.labelled[topic][labels].keys() & documents) >= min(len(documents), 2)
        ]
        message = f"topic {quoted(topic)}, group {quoted(subgroups[0][0])}: {problem}: {listed(documents)}"
        return self.source.error(message, max(self.source.starts[(topic, *labels)] for labels in involved))


class Positions:
    """The topic's documents: the retrieved ones by rank, and then the others by id."""

    def __init__(self, judgments: Preferences, topic: str, ranking: list[str]) -> None:
        self.groups, self.bits = judgments.groups[topic], judgments.bits[topic]
        self.retrieved = [document for document in ranking if document in self.bits]
        self.order = list(dict.fromkeys([*self.retrieved, *self.bits]))
        self._counts: dict[str, list[tuple[int, int]]] = {}

    def set_of(self, documents: Iterable[str]) -> int:
        return sum(map(self.bits.__getitem__, documents))

    def pairs(self, scope: str, among: int = _EVERY) -> Iterator[tuple[str, bool, int]]:
        """Yields each document, whether it is retrieved, and the later ones with which it forms a pair in scope."""
        later = self.set_of(self.retrieved if scope == "_ret" else self.order) & among
        for position, document in enumerate(self.retrieved if scope else self.order):
            if later & self.bits[document]:
                later ^= self.bits[document]
                yield document, position < len(self.retrieved), later

    def count(self, group: _Group, scope: str, among: int = _EVERY) -> tuple[int, int]:
        """Counts the group's preferences that are met, and all that are in scope."""
        met = total = 0
        for document, is_retrieved, later in self.pairs(scope, among):
            if document in group.worse:
                in_order = _size(group.worse[document] & later)
                met += in_order * is_retrieved
                total += in_order + _size(group.better[document] & later)
        return met, total

    def counts(self, scope: str) -> list[tuple[int, int]]:
        if scope not in self._counts:
            self._counts[scope] = [self.count(group, scope) for group in self.groups]
        return self._counts[scope]


def view(judgments: Preferences, topic: str, retrieved: Retrieved, seen: View) -> Positions:
    # For these measures alone, the C tool breaks ties by id, ascending.
    best_first = sorted(zip((-score for score in retrieved.scores), retrieved.documents))
    return Positions(judgments, topic, [document for _, document in best_first[: seen.depth]])


def num_prefs_poss(positions: Positions, scope: str) -> int:
    return sum(total for _, total in positions.counts(scope))


def num_prefs_ful(positions: Positions, scope: str) -> int:
    return sum(met for met, _ in positions.counts(scope))


def simp(positions: Positions, scope: str) -> float:
    return ratio(num_prefs_ful(positions, scope), num_prefs_poss(positions, scope))


def avgjg(positions: Positions, scope: str) -> float:
    return summarize("mean", [ratio(*counts) for counts in positions.counts(scope)])


def pair(positions: Positions, scope: str) -> float:
    shares, pairs = [], 0
    for document, is_retrieved, later in positions.pairs(scope):
        # The later documents, by the number of groups that like them less, and more, than this one.
        by_votes = {(0, 0): later}
        for group in positions.groups:
            if document in group.worse:
                worse, better = group.worse[document], group.better[document]
                split: dict[tuple[int, int], int] = defaultdict(int)
                for (less, more), documents in by_votes.items():
                    split[less + 1, more] |= documents & worse
                    split[less, more + 1] |= documents & better
                    split[less, more] |= documents & ~(worse | better)
                by_votes = {votes: documents for votes, documents in split.items() if documents}
        for (less, more), documents in by_votes.items():
            if less or more:
                pairs += _size(documents)
                shares.append(_size(documents) * less / (less + more) * is_retrieved)
    return ratio(fsum(shares), pairs)


def avgjg_rnonrel(positions: Positions, scope: str) -> float:
    counts = [_balanced(positions, group, scope) for group in positions.groups]
    return summarize("mean", [met / total for met, total in counts]) if all(total for _, total in counts) else 0.0


def _balanced(positions: Positions, group: _Group, scope: str) -> tuple[int, int]:
    """Counts as `Positions.count` does, once non-relevant documents are added or dropped to match the relevant ones."""
    found = len(group.relevant.intersection(positions.retrieved))
    relevant = found if scope else len(group.relevant)
    nonrelevant = [each for each in (positions.retrieved if scope else positions.order) if each in group.nonrelevant]
    if relevant >= len(nonrelevant):
        met, total = positions.count(group, scope)
        added = relevant - len(nonrelevant)
        return met + found * added, total + len(group.relevant) * added
    # What depends on `is_simple` looks like a slip in the C tool, but its published outputs have it.
    kept = nonrelevant[: relevant if group.is_simple else len(group.relevant)]
    met, total = positions.count(group, scope, ~positions.set_of(nonrelevant[len(kept) :]))
    if group.is_simple:
        retrieved = min(len(group.nonrelevant.intersection(positions.retrieved)), len(kept))
        met += sum(len(kept) - position for position in range(1, retrieved + 1))
        total += len(nonrelevant) * len(kept)
    return met, total
