# SPDX-License-Identifier: MIT
"""Two runs' rankings, on the topics where their scores differ most."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from heapq import nsmallest

from .._checks import positive, several, whole
from .._records import Record
from ..engine.assembly import from_runs
from ..engine.procedure import Procedure, checked_procedure
from ..errors import InputError, listed, quoted, suggestion
from ..formats.rankings.runs_and_qrels import column_names
from ..formats.roles import plain
from ..formats.scores.attributes import read_attributes
from ..formats.tables.values import identifier
from ..numerics.differences import RELATIVE_TOLERANCE, largest, mean
from ..scoring.naming import Repeats, scored
from .compare.rule import compare
from .diff_tops import UNANSWERED, head_of
from .unjudged import Unjudged, has_bounds, is_judged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..engine.family import Outcome
    from ..measures.spelling import Measure
    from ..scoring.runs import RunScorer
    from .diff_tops import Head

# So far down the other ranking, any document is found. Whole rankings of a large run would take gigabytes.
_FOLLOWED = 100
_MOST = 5
NO_BOUNDS = "bounds over the unjudged documents need a plain P@k or nDCG@k, with those documents kept in"
_TEXT_COLUMNS = ("query", "text", "query_text", "title", "question", "user_input", "description")


class RankedDocument(Record):
    """A document near the top of one run's ranking.

    `grade` is None if it is unjudged. `other_rank` is its rank in the other run, or None if that run lacks it. Below
    rank 100, only documents with a grade above 0 are looked for; `may_be_deeper` says that another could be there.
    """

    rank: int
    document: str
    grade: float | None
    other_rank: int | None
    may_be_deeper: bool


class TopicDiff(Record):
    """One topic: each run's score, `diff` (candidate - baseline), and each run's first documents.

    `bounds` are those of `diff` over every judging of the unjudged documents, or None where a measure has none.
    """

    topic: str
    query: str | None
    baseline_score: float
    candidate_score: float
    diff: float
    bounds: tuple[float, float] | None
    baseline: Sequence[RankedDocument]
    candidate: Sequence[RankedDocument]


class Diff(Record):
    names: Sequence[str]  # The baseline, then the candidate.
    measure: Measure
    sign: int  # -1 if lower is better.
    level: float
    conditions: Sequence[str]
    depth: int
    followed: int
    differences: Mapping[str, float]  # Of every topic; rounding errors are 0.
    means: tuple[float, float]
    procedure: Procedure
    outcome: Outcome | None  # One topic cannot be tested.
    shown: Sequence[TopicDiff]
    named: bool  # The user chose the topics.
    queries: Mapping[str, str]
    unjudged: Unjudged | None
    notes: Sequence[str]


def diff(
    scorer: RunScorer,
    runs: Mapping[str, Any],
    measure: Measure,
    topics: object,
    depth: int,
    most: int | None,
    queries: object,
    max_grade: float | None,
    alpha: float,
    names: Sequence[str] | None,
    executor: Executor | None,
) -> Diff:
    """See `Evaluator.diff`. `runs` has the baseline, then the candidate."""
    if names is not None:
        if isinstance(names, str) or not len(set(names)) == len(names) == 2:
            raise InputError(f"names must be two different names; got {quoted(names)}")
        runs = dict(zip(map(str, names), runs.values()))
    if topics is not None and most is not None:
        raise InputError("most (--most) has no effect where topics are named")
    depth, most = whole("depth", depth, 1), whole("most", _MOST if most is None else most, 1)
    qrels, ranker = scorer.judgments.qrels, scorer.scorer([measure])
    named = None if topics is None else _known(topics, qrels)
    texts = {} if queries is None else _query_texts(queries, scorer)
    level, judged_only = ranker.view(measure)
    bounded, procedure = has_bounds(measure, judged_only), checked_procedure(alpha=alpha)
    if max_grade is None:
        highest = max(max(grades.values()) for grades in qrels.values())
        # A judge can always find a document relevant, even if the qrels have none.
        max_grade = max(highest, 0, level if measure.definition.uses_level else 0) or 1
    elif not bounded:
        raise InputError(f"max_grade has no effect: {NO_BOUNDS}")
    top = positive("max_grade", max_grade)
    if any(isinstance(run, Repeats) for run in runs.values()):
        raise InputError("diff does not handle repeats; give one of them")

    followed = max(depth, _FOLLOWED, measure.parameter if bounded else 0)
    given = [(name, scored(run)) for name, run in runs.items()]
    results = scorer.score(given, [measure], executor, observe=partial(head_of, ranker, followed))
    panel = from_runs([(name, "", result) for name, result in zip(runs, results)], [measure])
    before, after = (result.column(measure) for result in results)
    tolerance = RELATIVE_TOLERANCE * largest([*before.values(), *after.values()])
    exact = {topic: after[topic] - before[topic] for topic in panel.parts[0].all_topics()}
    differences = {topic: value if abs(value) > tolerance else 0.0 for topic, value in exact.items()}
    if skipped := [topic for topic in named or () if topic not in differences]:
        raise InputError(f"neither run answers the topic {listed(skipped)}, and such topics are left out")
    heads = {topic: [result.observed.get(topic, UNANSWERED) for result in results] for topic in differences}

    outcome, notes, conditions = None, panel.notes, panel.conditions
    if len(differences) > 1:
        tested = compare(panel, panel.systems[:1], procedure, "error", None)
        overall = tested.findings[0].overall
        outcome, notes, conditions = overall.get(1, 0), list(tested.notes), list(overall.sample.conditions)
    unjudged = Unjudged(
        measure=measure, level=level, top=top, procedure=procedure, qrels=qrels, differences=differences, heads=heads
    )
    sign = panel.direction(measure) or 1
    shown = [
        TopicDiff(
            topic=topic,
            query=texts.get(topic),
            baseline_score=before[topic],
            candidate_score=after[topic],
            diff=differences[topic],
            bounds=unjudged.of_topic(topic) if bounded else None,
            baseline=_ranked(heads[topic], qrels[topic], depth, followed),
            candidate=_ranked(heads[topic][::-1], qrels[topic], depth, followed),
        )
        for topic in named or [*_lost_most(differences, sign, most), *_lost_most(differences, -sign, most)]
    ]
    return Diff(
        names=panel.systems,
        measure=measure,
        sign=sign,
        level=level,
        conditions=conditions,
        depth=depth,
        followed=followed,
        differences=differences,
        means=(mean([before[topic] for topic in differences]), mean([after[topic] for topic in differences])),
        procedure=procedure,
        outcome=outcome,
        shown=shown,
        named=named is not None,
        queries=texts,
        unjudged=unjudged if bounded else None,
        notes=notes,
    )


def _known(topics: object, qrels: Mapping[str, object]) -> list[str]:
    named = list(dict.fromkeys(identifier(topic, "topic id") for topic in several(topics)))
    if not named:
        raise InputError("topics is empty: name one, or give None for those that moved most")
    for topic in named:
        if topic not in qrels:
            hint = suggestion(topic, qrels) or f"; they have {listed(qrels, 3)}"
            raise InputError(f"the qrels have no topic {quoted(topic)}{hint}")
    return sorted(named) if isinstance(topics, set) else named


def _query_texts(source: Any, scorer: RunScorer) -> dict[str, str]:
    qrels = scorer.judgments.qrels
    if isinstance(source, Mapping) and all(isinstance(text, str) for text in source.values()):
        texts = {identifier(topic, "topic id"): text for topic, text in source.items()}
    else:
        table = read_attributes(source, columns=column_names(scorer.reading), used_columns=scorer.used_roles)
        column = next((name for known in _TEXT_COLUMNS for name in table if plain(name) == plain(known)), None)
        if column is None:
            raise InputError(f"the topics have no column of text, such as query or text; found {listed(table)}")
        texts = {topic: str(text) for (_, topic), text in table[column].items()}
    if qrels.keys().isdisjoint(texts):
        found = f"the queries are for {listed(texts, 3) or 'none'}, and the qrels for {listed(qrels, 3)}"
        raise InputError(f"no judged topic has a query: {found}")
    return texts


def _lost_most(differences: Mapping[str, float], sign: int, count: int) -> list[str]:
    lost = (topic for topic, value in differences.items() if value * sign < 0)
    return nsmallest(count, lost, key=lambda topic: differences[topic] * sign)


def _ranked(heads: Sequence[Head], grades: Mapping[str, float], depth: int, followed: int) -> list[RankedDocument]:
    own, other = heads
    ranks = other.ranks()
    return [
        RankedDocument(
            rank=rank,
            document=document,
            grade=grades[document] if is_judged(grades, document) else None,
            other_rank=ranks.get(document),
            may_be_deeper=document not in ranks and other.retrieved > followed and not grades.get(document),
        )
        for rank, document in enumerate(own.documents()[:depth], 1)
    ]
