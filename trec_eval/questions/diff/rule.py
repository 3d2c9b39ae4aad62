# SPDX-License-Identifier: MIT
"""Scores two runs, compares them over all topics, and chooses the topics to show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from heapq import nsmallest

from ..._checks import positive, several, whole
from ..._lazy import Any, Executor
from ..._records import ReadOnlyDict
from ...engine.assembly import from_runs
from ...engine.family import Procedure, checked_procedure
from ...engine.panel import Panel
from ...errors import InputError, listed, quoted, suggestion
from ...formats.tables.values import identifier
from ...measures.spelling import Measure
from ...numerics.differences import RELATIVE_TOLERANCE, largest, mean
from ...scoring.naming import Repeats, scored
from ...scoring.runs import RunScorer
from ..compare.rule import compare
from ..unjudged import UNANSWERED, Grades, Unjudged, has_bounds, read_queries, top_of
from .result import Overall, RunDiff
from .topics import Lens, TopicDiff

# So far down the other ranking, any document is found. Whole rankings of a large run would take gigabytes.
_FOLLOWED = 100
_MOST = 5


def run_diff(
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
) -> RunDiff:
    """Compares the rankings of two runs, as `Evaluator.diff` describes. `runs` has the baseline, then the candidate."""
    runs = runs if names is None else _renamed(runs, names)
    if topics is not None and most is not None:
        raise InputError("most (--most) has no effect where topics are named")
    depth, most = whole("depth", depth, 1), whole("most", _MOST if most is None else most, 1)
    qrels, ranker = scorer.judgments.qrels, scorer.scorer([measure])
    named = [] if topics is None else _known_topics(topics, qrels)
    texts = {} if queries is None else _query_texts(queries, scorer)
    level, judged_only = ranker.view(measure)
    bounded, procedure = has_bounds(measure, judged_only), checked_procedure(alpha=alpha)
    if max_grade is not None and not bounded:
        raise InputError("max_grade has no effect: bounds need a plain P@k or nDCG@k, with unjudged documents kept in")
    max_grade = positive("max_grade", _highest_grade(qrels, measure, level) if max_grade is None else max_grade)
    if any(isinstance(run, Repeats) for run in runs.values()):
        raise InputError("diff does not handle repeats; give one of them")

    followed = max(depth, _FOLLOWED, measure.parameter if bounded else 0)
    given = [(name, scored(run)) for name, run in runs.items()]
    results = scorer.score(given, [measure], executor, observe=partial(top_of, ranker, followed))
    before, after = (result.column(measure) for result in results)
    panel = from_runs([(name, "", result) for name, result in zip(runs, results)], [measure])
    overall = _compare_overall(panel, measure, before, after, procedure)
    differences = overall.differences
    if skipped := [topic for topic in named if topic not in differences]:
        raise InputError(f"neither run answers the topic {listed(skipped)}, and such topics are left out")

    tops = {topic: [result.observed.get(topic, UNANSWERED) for result in results] for topic in differences}
    unjudged = Unjudged(
        measure=measure,
        level=level,
        max_grade=max_grade,
        procedure=procedure,
        qrels=qrels,
        differences=differences,
        tops=tops,
    )

    lens = Lens(measure=measure, level=level, depth=depth, followed=followed)

    def diff_of(topic: str) -> TopicDiff:
        old, new = tops[topic]
        grades = qrels[topic]
        return TopicDiff(
            topic=topic,
            query=texts.get(topic),
            baseline_score=before[topic],
            candidate_score=after[topic],
            diff=differences[topic],
            bounds=unjudged.of_topic(topic) if bounded else None,
            baseline=lens.ranked(old, new, grades),
            candidate=lens.ranked(new, old, grades),
            cutoff=lens.cutoff(grades),
            moved=lens.moves(old, new, grades),
            unjudged=(lens.count_unjudged(old, grades), lens.count_unjudged(new, grades)),
        )

    shown = named or [*_lost_most(differences, overall.sign, most), *_lost_most(differences, -overall.sign, most)]
    return RunDiff(
        topics=ReadOnlyDict({topic: diff_of(topic) for topic in shown}),
        mean_diff=overall.mean_diff,
        _overall=overall,
        _unjudged=unjudged if bounded else None,
        _queries=texts,
        _topics_were_named=bool(named),
        _lens=lens,
    )


def _renamed(runs: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    if isinstance(names, str) or not len(set(names)) == len(names) == 2:
        raise InputError(f"names must be two different names; got {quoted(names)}")
    return dict(zip(map(str, names), runs.values()))


def _known_topics(topics: object, qrels: Mapping[str, object]) -> list[str]:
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
    texts, used_roles = read_queries(source, scorer.reading)
    scorer.used_roles.update(used_roles)
    if qrels.keys().isdisjoint(texts):
        found = f"the queries are for {listed(texts, 3) or 'none'}, and the qrels for {listed(qrels, 3)}"
        raise InputError(f"no judged topic has a query: {found}")
    return texts


def _highest_grade(qrels: Mapping[str, Grades], measure: Measure, level: float) -> float:
    """Finds the highest grade that a judge could give. A judge can find a document relevant even if the qrels don't."""
    highest = max(max(grades.values()) for grades in qrels.values())
    if measure.definition.uses_level:
        highest = max(highest, level)
    return highest if highest > 0 else 1


def _compare_overall(
    panel: Panel, measure: Measure, before: Mapping[str, float], after: Mapping[str, float], procedure: Procedure
) -> Overall:
    topics = panel.parts[0].all_topics()
    tolerance = RELATIVE_TOLERANCE * largest([*before.values(), *after.values()])
    exact = {topic: after[topic] - before[topic] for topic in topics}
    untested = Overall(
        names=panel.systems,
        measure=measure,
        sign=panel.direction(measure) or 1,
        means=(mean([before[topic] for topic in topics]), mean([after[topic] for topic in topics])),
        differences={topic: value if abs(value) > tolerance else 0.0 for topic, value in exact.items()},
        procedure=procedure,
        outcome=None,
        conditions=panel.conditions,
        notes=panel.notes,
    )
    if len(topics) < 2:
        return untested
    tested = compare(panel, panel.systems[:1], procedure, "error", None)
    outcomes = tested.findings[0].overall
    return untested.replace(outcome=outcomes.get(1, 0), conditions=outcomes.sample.conditions, notes=tested.notes)


def _lost_most(differences: Mapping[str, float], sign: int, most: int) -> list[str]:
    lost = (topic for topic, value in differences.items() if value * sign < 0)
    return nsmallest(most, lost, key=lambda topic: differences[topic] * sign)
