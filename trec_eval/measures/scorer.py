# SPDX-License-Identifier: MIT
"""The measures of any topic, computed from judgments that are prepared once."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from .._lazy import Any
from .._records import Record
from ..errors import InputError, quoted
from ..formats.rankings.retrieved import NOTHING, Retrieved
from .judgments import Judgments, load, require_kind
from .ranking import Hits, Pool, Ranking, View, judged_only
from .spelling import Measure

Row = tuple[Any, ...]

# Up to this many judged documents retrieved, many topics have the same ranking, and share its values.
_FEW_HITS = 3


class Options(Record):
    """Everything besides the judgments that decides a run's scores.

    A saved result that lacks an option has its default, so a default must never change.
    """

    relevance_level: float = 1
    judged_docs_only: bool = False
    max_docs_per_topic: int | None = None
    num_docs_in_coll: int = 0
    ignore_identical_ids: bool = False
    skip_missing: bool = False
    exclude: str | None = None  # The digest of the excluded documents.
    chunks: str | None = None  # The signature of the rule that gives a chunk's document.


class ScoredTopics(Record):
    rows: dict[str, Row]  # For the judged topics that have documents.
    unjudged: set[str]
    # If no document of the run was found in the judgments: an id from each side.
    unmatched: tuple[str, str] | None
    depth: int  # The most documents that a judged topic has, after the cut.


def joined(parts: Sequence[ScoredTopics]) -> ScoredTopics:
    """Joins parts of one run. A topic in a later part replaces itself in an earlier one."""
    if len(parts) == 1:
        return parts[0]
    unmatched = [part.unmatched for part in parts if part.rows]
    return ScoredTopics(
        rows={topic: row for part in parts for topic, row in part.rows.items()},
        unjudged=set().union(*(part.unjudged for part in parts)),
        unmatched=unmatched[-1] if unmatched and all(unmatched) else None,
        depth=max(part.depth for part in parts),
    )


class Scorer:
    """Gives a row of values for a topic, one for each measure that has values per topic.

    `excluded` has the documents to remove from each topic's ranking.
    """

    def __init__(
        self,
        judgments: Judgments,
        measures: Sequence[Measure],
        options: Options,
        excluded: Mapping[str, frozenset[str]] | None = None,
    ) -> None:
        require_kind(measures, judgments.kind)
        self.judgments, self.measures, self.options, self.excluded = judgments, measures, options, excluded or {}
        self._measures = [measure for measure in measures if measure.definition.summary != "run"]
        # Measures share a view if they have its maker (None for a `Ranking`), level and judged-only in common.
        views: dict[tuple[Any, float, bool], int] = {}
        self._steps: list[tuple[Any, int, Any]] = []
        for measure in self._measures:
            formula, make = _formula(measure)
            self._steps.append(
                (formula, views.setdefault((make, *self.view(measure)), len(views)), self._argument(measure))
            )
        self._views = list(views)
        self.needs_documents = any(make for make, _, _ in views)  # The ranks of the judged ones are not enough.
        # A gain of the user's own may make grade 0 count.
        self.needs_pool = any(level == 0 or judged for make, level, judged in views if not make) or any(
            measure.definition.needs_pool or measure.has_own_gains for measure in self._measures
        )

    def view(self, measure: Measure) -> tuple[float, bool]:
        """Gives the measure's relevance level, and whether it sees judged documents only."""
        level = self.options.relevance_level if measure.level is None else measure.level
        return level, self.options.judged_docs_only if measure.judged_only is None else measure.judged_only

    def _seen(self, level: float, only_judged: bool) -> View:
        return View(level=level, judged_only=only_judged, depth=self.options.max_docs_per_topic)

    def _argument(self, measure: Measure) -> Any:
        if measure.name == "utility":
            return measure.parameter, self.options.num_docs_in_coll
        return measure.function or measure.parameter

    def _without_excluded(self, topic: str, retrieved: Retrieved) -> Retrieved:
        if self.options.ignore_identical_ids:
            retrieved = retrieved.without([topic])
        return retrieved.without(self.excluded[topic]) if topic in self.excluded else retrieved

    def ranking(self, topic: str, retrieved: Retrieved) -> Retrieved:
        """Keeps the documents of a judged topic that the first measure sees."""
        seen = self._seen(*self.view(self.measures[0]))
        return seen.narrow(self._without_excluded(topic, retrieved), self.judgments.qrels[topic])

    def score(self, topics: Iterable[tuple[str, Retrieved]], *, keep_empty: bool = False) -> ScoredTopics:
        """Scores the judged topics. Every form of run comes through here, before exclusions and depth apply."""
        qrels, prepared, prepare = self.judgments.qrels, self.judgments.prepared, self.judgments.prepare
        depth, excludes = self.options.max_docs_per_topic, self.options.ignore_identical_ids or self.excluded
        needs_pool, needs_hits = self.needs_pool, any(make is None for make, _, _ in self._views)
        few_hits = -1 if self.needs_documents else _FEW_HITS
        rows: dict[str, Row] = {}
        known: dict[tuple[Any, ...], Row] = {}
        unjudged = set()
        matched, unmatched, deepest = False, None, 0
        for topic, retrieved in topics:
            if topic not in qrels:
                unjudged.add(topic)
                continue
            if not retrieved.documents and not keep_empty:
                continue
            grades, nonzero, pool = prepared.get(topic) or prepare(topic)
            if not matched and retrieved.documents:
                matched = not grades.keys().isdisjoint(retrieved.documents)
                unmatched = None if matched else (retrieved.documents[0], next(iter(grades)))
            if excludes:
                retrieved = self._without_excluded(topic, retrieved)
            hits = retrieved.ranks_of(grades if needs_pool else nonzero) if needs_hits else []
            size = len(retrieved.documents)
            if depth is not None and size > depth:
                size, hits = depth, [hit for hit in hits if hit[0] <= depth]
            if size > deepest:
                deepest = size
            if len(hits) > few_hits:
                rows[topic] = self._row(topic, retrieved, size, hits, pool)
            else:
                key = (size, pool, *hits)
                rows[topic] = known.get(key) or known.setdefault(key, self._row(topic, retrieved, size, hits, pool))
        return ScoredTopics(rows=rows, unjudged=unjudged, unmatched=unmatched, depth=deepest)

    def _row(self, topic: str, retrieved: Retrieved, size: int, hits: Hits, pool: Pool) -> Row:
        rankings = []
        for make, level, only_judged in self._views:
            if make:
                rankings.append(make(self.judgments, topic, retrieved, self._seen(level, only_judged)))
            else:
                kept = judged_only(hits) if only_judged else hits
                rankings.append(Ranking(len(kept) if only_judged else size, kept, pool, level))
        row = []
        try:
            for formula, view, argument in self._steps:
                row.append(formula(rankings[view], argument))
        except Exception as error:
            label = self._measures[len(row)].label
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise InputError(f"measure {quoted(label)} failed on topic {quoted(topic)}: {cause}") from error
        return tuple(row)

    def unanswered(self, topics: Sequence[str]) -> dict[str, Row]:
        zeros = [0 if measure.definition.summary == "sum" else 0.0 for measure in self._measures]
        computed = [at for at, measure in enumerate(self._measures) if not measure.definition.zero_if_unanswered]
        if not computed or not topics:
            return dict.fromkeys(topics, tuple(zeros))
        scorer = Scorer(self.judgments, [self._measures[at] for at in computed], self.options)
        rows = scorer.score(((topic, NOTHING) for topic in topics), keep_empty=True).rows
        for topic, values in rows.items():
            for position, value in zip(computed, values):
                zeros[position] = value
            rows[topic] = tuple(zeros)
        return rows


def _formula(measure: Measure) -> tuple[Callable[..., Any], Callable[..., Any] | None]:
    """Gives a measure's function, and what makes its first argument if that is no `Ranking`."""
    formula, make = measure.definition.formula or "custom.call", None
    if isinstance(formula, str):
        function = load(formula)
        make = getattr(sys.modules[function.__module__], "view", None)
    else:
        function = formula
    return partial(function, **dict(measure.settings)) if measure.settings else function, make
