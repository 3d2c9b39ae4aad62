# SPDX-License-Identifier: MIT
"""The pool of some runs, and each run's score without the judgments that only its team brought in (Zobel, 1998).

Each run is read once. Of a ranking, only the top and the ranks of judged documents are kept.
"""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from .._lazy import Any, Executor
from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, quoted
from ..formats.options import ReadingOptions
from ..formats.rankings.retrieved import Retrieved
from ..formats.rankings.runs_and_qrels import (
    RunFindings,
    RunReader,
    require_chosen,
    require_real_systems,
    settle_order,
)
from ..measures.judgments import Judgments
from ..measures.scorer import Options, Scorer
from ..measures.spelling import Measure, summarize
from .naming import Repeats, scored, unused
from .run_scores import RunScores
from .runs import NO_RANKINGS, is_stream

Qrels = Mapping[str, Mapping[str, float]]


class Submission(Record):
    """What is kept of a run, by topic. It is pickled, since lists of ids take six times the memory."""

    tops: Mapping[str, bytes]
    judged: Mapping[str, bytes]  # The length of the ranking, and the rank and id of each document that counts.
    longest: int
    other_topics: Collection[str]  # Those that are not to be pooled.

    def top(self, topic: str) -> list[str]:
        documents: list[str] = pickle.loads(self.tops[topic]) if topic in self.tops else []
        return documents


class Reading(Record):
    """What a worker needs to read any run."""

    options: ReadingOptions
    depth: int  # How much of a ranking to keep.
    reach: float  # The deepest rank that the measure looks at.
    sought: Mapping[str, Mapping[str, str]]  # From `documents_that_count`.
    topics: Collection[str] | None  # Those to pool, or None for all.


def documents_that_count(scorer: Scorer) -> dict[str, dict[str, str]]:
    """Gives each topic's documents whose ranks the measure needs, mapped to themselves for `ranks_of`."""
    return {
        topic: {document: document for document, grade in grades.items() if grade or scorer.needs_pool}
        for topic, grades in scorer.judgments.qrels.items()
    }


def read_submissions(
    runs: Mapping[str, Any], reading: Reading, executor: Executor | None
) -> tuple[dict[str, Submission], list[RunFindings]]:
    """Reads the runs, and gives what is kept of each system and what was found about each source."""
    for name, run in runs.items():
        if isinstance(run, Repeats):
            raise InputError("each run of a pool needs a name of its own; put related runs in one team", name)
        if isinstance(scored(run), RunScores):
            raise InputError(NO_RANKINGS, name)
    # Open files and iterators cannot travel to a worker.
    workers = None if any(map(is_stream, runs.values())) else executor
    read = run_tasks(_read, reading, list(runs.items()), workers, "runs")
    findings = [each for _, each in read]
    require_chosen(findings, reading.options)
    submissions: dict[str, Submission] = {}
    for name, (systems, found) in zip(runs, read):
        for system, submission in systems.items():
            submissions[unused(system if len(found.systems) > 1 else name, submissions)] = submission
    return submissions, findings


def _read(reading: Reading, named_run: tuple[str, Any]) -> tuple[dict[str, Submission], RunFindings]:
    name, run = named_run
    reader = RunReader(run, reading.options, f"run {quoted(name)}")
    systems: dict[str, Submission] = {}
    for system, topics in reader.by_system():
        systems[system] = _with_topics(systems.get(system), topics, reading)
    findings = reader.findings()
    if findings.saved is not None:
        raise InputError(NO_RANKINGS, reader.name)
    if not findings.systems and not any(each.longest for each in systems.values()):
        raise InputError("the run is empty: it ranks no documents", reader.name)
    if len(systems) > 1:
        require_real_systems(findings, systems, max(each.longest for each in systems.values()), reading.options)
    notes = [note for system in systems for note in settle_order(findings, system, reading.options)[1]]
    return systems, findings.replace(notes=[*findings.notes, *notes], orders={})


def _with_topics(earlier: Submission | None, topics: Iterable[tuple[str, Retrieved]], reading: Reading) -> Submission:
    """Adds topics to what is kept of a system, whose rows may come in several stretches."""
    earlier = earlier or Submission(tops={}, judged={}, longest=0, other_topics=())
    tops, judged, longest, others = dict(earlier.tops), dict(earlier.judged), earlier.longest, set(earlier.other_topics)
    for topic, retrieved in topics:
        longest = max(longest, len(retrieved.documents))
        if reading.topics is not None and topic not in reading.topics:
            others.add(topic)
        elif retrieved.documents:
            top = retrieved.top(reading.depth)
            tops[topic] = pickle.dumps(top.best_first())
            if topic in reading.sought:
                seen = top if reading.reach <= reading.depth else retrieved
                judged[topic] = pickle.dumps((len(retrieved.documents), seen.ranks_of(reading.sought[topic])))
    return Submission(tops=tops, judged=judged, longest=longest, other_topics=others)


class Pooled(Record):
    """The pool at one depth, and its size at others."""

    unjudged: Mapping[str, Sequence[str]]  # By topic.
    sizes: Mapping[int, int]  # By depth.
    unjudged_sizes: Mapping[int, int]
    unique: Mapping[str, Mapping[str, Collection[str]]]  # By team and topic: the judged documents that only it pooled.


def pooled(teams: Mapping[str, Sequence[Submission]], qrels: Qrels, depth: int, depths: Sequence[int]) -> Pooled:
    """Pools the runs of each team, one topic at a time. `depths` rise, and `depth` is among them."""
    sizes, unjudged_sizes = dict.fromkeys(depths, 0), dict.fromkeys(depths, 0)
    unjudged = {}
    unique: dict[str, dict[str, Collection[str]]] = {team: {} for team in teams}
    for topic in sorted({topic for runs in teams.values() for run in runs for topic in run.tops}):
        tops = {team: [run.top(topic) for run in runs] for team, runs in teams.items()}
        # A negative grade means pooled but not judged.
        judged = {document for document, grade in qrels.get(topic, {}).items() if grade >= 0}
        pool: set[str] = set()
        for start, stop in zip([0, *depths], depths):
            pool.update(*(top[start:stop] for top in chain.from_iterable(tops.values())))
            sizes[stop] += len(pool)
            unjudged_sizes[stop] += len(pool) - len(pool & judged)
            if stop == depth:
                unjudged[topic] = list(pool - judged)
        brought = {team: judged.intersection(chain(*(top[:depth] for top in own))) for team, own in tops.items()}
        finders = Counter(chain.from_iterable(brought.values()))
        found_once = {document for document, number in finders.items() if number == 1}
        for team, documents in brought.items():
            if own := documents & found_once:
                unique[team][topic] = own
    return Pooled(unjudged=unjudged, sizes=sizes, unjudged_sizes=unjudged_sizes, unique=unique)


class _JudgedRanks(Retrieved):
    """A ranking of which only the length and the judged documents are known. Most measures ask no more."""

    __slots__ = ("_placed",)

    def __init__(self, packed: bytes) -> None:
        length, self._placed = pickle.loads(packed)
        documents = [document for _, document in self._placed]
        super().__init__(documents + [""] * (length - len(documents)), (), set())

    def ranks_of(self, grades: Mapping[str, Any]) -> list[tuple[int, Any]]:
        return [(rank, grades[document]) for rank, document in self._placed if document in grades]


def scores_with_and_without(
    scorer: Scorer, runs: Sequence[Submission], unique: Mapping[str, Collection[str]]
) -> list[tuple[float, float]]:
    """Scores each run of a team by all judgments, and again without the team's `unique` documents."""
    qrels = scorer.judgments.qrels
    reduced = {topic: dict(qrels[topic]) for topic in unique}
    for topic, documents in unique.items():
        for document in documents:
            del reduced[topic][document]
    without = Scorer(Judgments(reduced), scorer.measures, scorer.options)
    summary = scorer.measures[0].definition.summary
    scores = []
    for run in runs:
        rankings = {topic: _JudgedRanks(packed) for topic, packed in run.judged.items()}
        full = _by_topic(scorer, rankings)
        left_out = {**full, **_by_topic(without, rankings)}
        scores.append((summarize(summary, list(full.values())), summarize(summary, list(left_out.values()))))
    return scores


def _by_topic(scorer: Scorer, rankings: Mapping[str, Retrieved]) -> dict[str, float]:
    """Scores every topic of the judgments. One that has no ranking, or no judgment left, counts as unanswered."""
    qrels = scorer.judgments.qrels
    rows = scorer.score((topic, ranking) for topic, ranking in rankings.items() if qrels.get(topic)).rows
    rows.update(scorer.unanswered([topic for topic in qrels if topic not in rows]))
    return {topic: rows[topic][0] for topic in sorted(rows)}


def scorer_for(qrels: Qrels, measure: Measure, level: float) -> Scorer:
    """Makes the scorer for the rankings that a pool keeps."""
    scorer = Scorer(Judgments(qrels), [measure], Options(relevance_level=level))
    if scorer.needs_documents:
        raise InputError(
            f"{quoted(measure.label)} needs whole rankings, which a pool does not keep; choose another measure of the "
            "catalog"
        )
    return scorer
