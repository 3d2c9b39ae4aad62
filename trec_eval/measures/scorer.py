# SPDX-License-Identifier: MIT
"""Judgments prepared once, and the measures of any topic computed from them."""

from __future__ import annotations

from itertools import compress

from .._records import Record
from ..errors import InputError, quoted
from .parameters import GAINS
from .ranking import Pool, Ranking, judged_only, rank_judged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .spelling import Measure

    Row = tuple[Any, ...]

# Up to this many judged documents retrieved, many topics have the same ranking, and share its values.
_FEW_HITS = 3


class Options(Record):
    """Everything besides the judgments that decides a run's scores."""

    relevance_level: int = 1
    judged_docs_only: bool = False
    max_docs_per_topic: int | None = None
    num_docs_in_coll: int = 0
    ignore_identical_ids: bool = False
    skip_missing: bool = False


class ScoredTopics(Record):
    rows: dict[str, Row]  # For the judged topics that have documents.
    unjudged: set[str]
    # If no document of the run was found in the judgments: an id from each side.
    unmatched: tuple[str, str] | None
    depth: int  # The most documents that a judged topic has, after the cut.


class Judgments:
    def __init__(self, qrels: dict[str, dict[str, int]]) -> None:
        self.qrels = qrels
        self.prepared: dict[str, tuple[dict[str, int], Iterable[str], Pool]] = {}
        self._pools: dict[tuple[int, ...], Pool] = {}

    def prepare(self, topic: str) -> tuple[dict[str, int], Iterable[str], Pool]:
        """A topic's grades, its documents whose grade is not 0, and its pool."""
        grades = self.qrels[topic]
        nonzero = tuple(compress(grades, grades.values()))
        ascending = sorted(map(grades.__getitem__, nonzero))
        key = (len(grades), *ascending)
        pool = self._pools.get(key) or self._pools.setdefault(key, Pool(len(grades), ascending))
        prepared = self.prepared[topic] = grades, nonzero, pool
        return prepared

    def __reduce__(self) -> tuple[Any, ...]:
        return Judgments, (self.qrels,)


class Scorer:
    """Gives a row of values for a topic, one for each measure that has values per topic."""

    def __init__(self, judgments: Judgments, measures: Sequence[Measure], options: Options) -> None:
        self.judgments, self.measures, self.options = judgments, measures, options
        self._measures = [measure for measure in measures if measure.definition.summary != "run"]
        views = [self._view(measure) for measure in self._measures]
        self._views = list(dict.fromkeys(views))
        self._steps: list[tuple[Any, int, Any]] = [
            (measure.definition.formula, self._views.index(view), self._argument(measure))
            for measure, view in zip(self._measures, views)
        ]
        self._has_custom = any(measure.function for measure in self._measures)
        self._needs_pool = any(level == 0 or judged for level, judged in views) or any(
            measure.definition.needs_pool or _has_custom_gains(measure) for measure in self._measures
        )

    def _view(self, measure: Measure) -> tuple[int, bool]:
        level = self.options.relevance_level if measure.level is None else measure.level
        return level, self.options.judged_docs_only if measure.judged_only is None else measure.judged_only

    def _argument(self, measure: Measure) -> Any:
        if measure.name == "utility":
            return measure.parameter, self.options.num_docs_in_coll
        return measure.function or measure.parameter

    def score(self, topics: Iterable[tuple[str, dict[str, float]]], *, keep_empty: bool = False) -> ScoredTopics:
        qrels, prepared, prepare = self.judgments.qrels, self.judgments.prepared, self.judgments.prepare
        depth, drop_own_id = self.options.max_docs_per_topic, self.options.ignore_identical_ids
        needs_pool, few_hits = self._needs_pool, -1 if self._has_custom else _FEW_HITS
        rows: dict[str, Row] = {}
        known: dict[tuple[Any, ...], Row] = {}
        unjudged = set()
        matched, unmatched, deepest = False, None, 0
        for topic, scores in topics:
            if topic not in qrels:
                unjudged.add(topic)
                continue
            if not scores and not keep_empty:
                continue
            grades, nonzero, pool = prepared.get(topic) or prepare(topic)
            if drop_own_id and topic in scores:
                scores = scores.copy()
                del scores[topic]
            hits = rank_judged(scores, grades, grades if needs_pool else nonzero)
            if not matched and scores:
                matched = not grades.keys().isdisjoint(scores.keys())
                unmatched = None if matched else (next(iter(scores)), next(iter(grades)))
            retrieved = len(scores)
            if depth is not None and retrieved > depth:
                retrieved, hits = depth, [hit for hit in hits if hit[0] <= depth]
            if retrieved > deepest:
                deepest = retrieved
            if len(hits) > few_hits:
                rows[topic] = self._row(topic, retrieved, hits, pool)
            else:
                key = (retrieved, pool, *hits)
                rows[topic] = known.get(key) or known.setdefault(key, self._row(topic, retrieved, hits, pool))
        return ScoredTopics(rows=rows, unjudged=unjudged, unmatched=unmatched, depth=deepest)

    def _row(self, topic: str, retrieved: int, hits: list[tuple[int, int]], pool: Pool) -> Row:
        rankings = []
        for level, only_judged in self._views:
            kept = judged_only(hits) if only_judged else hits
            rankings.append(Ranking(len(kept) if only_judged else retrieved, kept, pool, level))
        row = []
        try:
            for formula, view, argument in self._steps:
                if formula is None:
                    from .custom import call

                    row.append(call(rankings[view], argument, topic))
                else:
                    row.append(formula(rankings[view], argument))
        except Exception as error:
            label = self._measures[len(row)].label
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise InputError(f"measure {quoted(label)} failed on topic {quoted(topic)}: {cause}") from error
        return tuple(row)

    def unanswered(self, topics: Iterable[str]) -> dict[str, Row]:
        zeros = [0 if measure.definition.summary == "sum" else 0.0 for measure in self._measures]
        computed = [at for at, measure in enumerate(self._measures) if not measure.definition.zero_if_unanswered]
        if not computed:
            return dict.fromkeys(topics, tuple(zeros))
        rows = {}
        for topic in topics:
            pool = self.judgments.prepare(topic)[2]
            for position in computed:
                formula, view, argument = self._steps[position]
                zeros[position] = formula(Ranking(0, [], pool, self._views[view][0]), argument)
            rows[topic] = tuple(zeros)
        return rows


def _has_custom_gains(measure: Measure) -> bool:
    """They may give grade 0 a gain."""
    return measure.definition.parameter is GAINS and bool(measure.parameter)
