# SPDX-License-Identifier: MIT
"""Asks why two runs differ: their rankings side by side, and what their unjudged documents could change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from heapq import nsmallest
from itertools import zip_longest

from .._checks import positive, several, whole
from .._lazy import Any, Executor
from .._records import ReadOnlyDict, Record
from ..engine.assembly import from_runs
from ..engine.family import Outcome, Procedure, checked_procedure
from ..engine.panel import Panel
from ..errors import InputError, counted, listed, quoted, suggestion
from ..formats.tables.values import identifier
from ..measures.spelling import Measure
from ..numerics.differences import RELATIVE_TOLERANCE, largest, mean
from ..render.document import Cell, Document, Style, Table, count, decimal, difference, interval, p_clause, score
from ..scoring.naming import Repeats, scored
from ..scoring.runs import RunScorer
from .compare.rule import compare
from .result import Result
from .unjudged import UNANSWERED, Grades, Top, Unjudged, WorkSheet, has_bounds, is_judged, read_queries, top_of
from .wording import phrase_for_test, sentence

# So far down the other ranking, any document is found. Whole rankings of a large run would take gigabytes.
_FOLLOWED = 100
_MOST = 5
_QUEUE_SHOWN = 10
_NO_BOUNDS = "bounds over the unjudged documents need a plain P@k or nDCG@k, with those documents kept in"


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


class _Overall(Record):
    """The comparison of the two runs over all topics."""

    names: Sequence[str]  # The baseline, then the candidate.
    measure: Measure
    sign: int  # -1 if lower is better.
    means: tuple[float, float]
    differences: Mapping[str, float]  # By topic. Rounding errors are 0.
    procedure: Procedure
    outcome: Outcome | None  # One topic cannot be tested.
    conditions: Sequence[str]
    notes: Sequence[str]


class _DiffResult(Result):
    """What a diff and its bounds both say: the comparison over all topics, and how safe it is."""

    _overall: _Overall
    _unjudged: Unjudged | None
    _queries: Mapping[str, str]

    def _document_with(self, tables: Sequence[Table], findings: Sequence[str]) -> Document:
        """Puts the tables before the documents to judge, and the findings between the outcome and its safety."""
        baseline, candidate = self._overall.names
        if self._unjudged and self._unjudged.open_topics:
            tables = [*tables, _table_to_judge(self._unjudged)]
        verdict = [_outcome(self._overall), *findings, *_safety(self._unjudged, baseline, candidate)]
        return Document(title=f"{candidate} against {baseline}, topic by topic", tables=tables, verdict=verdict)

    def _method(self) -> str:
        overall = self._overall
        baseline, candidate = overall.names
        scope = "; ".join([counted(len(overall.differences), "topic"), *overall.conditions])
        text = f"We compared {candidate} with {baseline} on {overall.measure.label} ({scope})"
        if overall.outcome:
            text += f" by a {phrase_for_test(overall.procedure.test)}"
        if self._unjudged:
            grades = f"grades from 0 to {self._unjudged.max_grade:g}"
            text += f", and bounded the difference over {grades} for unjudged documents"
        return text

    def _notes(self) -> Sequence[str]:
        return self._overall.notes

    def _extras(self) -> dict[str, Any]:
        outcome, bounds = self._overall.outcome, None
        if self._unjudged:
            lower, upper = self._unjudged.bounds
            bounds = {"lower": lower, "upper": upper, "verdict_is_safe": self._unjudged.verdict_is_safe}
        return {"means": self._overall.means, "pvalue": outcome.raw if outcome else None, "unjudged": bounds}


class UnjudgedBounds(_DiffResult):
    """Could judging the unjudged documents in either top k change the verdict?

    Its rows are the documents to judge, so `to_csv()` is a judge's work sheet.

    Attributes:
        lower: The least that the mean of candidate - baseline can be. Some judging gives exactly this.
        upper: The most that it can be.
        sign_is_safe: Whether one run is ahead under every judging.
        verdict_is_safe: Whether one run is significantly better under every judging, or no judging changes anything.

    >>> from trec_eval import Evaluator
    >>> bounds = Evaluator({"q": {"a": 1}}, "P@2").diff({"q": ["a", "b"]}, {"q": ["c", "a"]}).unjudged
    >>> bounds.lower, bounds.upper, bounds.judge_next
    (-0.5, 0.5, (('q', 'b'), ('q', 'c')))
    """

    lower: float
    upper: float
    sign_is_safe: bool
    verdict_is_safe: bool
    _unjudged: Unjudged

    @cached_property
    def judge_next(self) -> tuple[tuple[str, str], ...]:
        """Each (topic, document) whose grade could change the difference, those with most effect first."""
        return tuple(self._unjudged.judge_next())

    def _document(self, style: Style) -> Document:
        return self._document_with([], [])

    def _columns(self) -> Sequence[str]:
        return WorkSheet(to_judge=(), queries=self._queries).columns()

    def _rows(self) -> list[dict[str, Any]]:
        return WorkSheet(to_judge=self.judge_next, queries=self._queries).rows()


class RunDiff(_DiffResult):
    """Two runs' rankings side by side, as `Evaluator.diff` returns them. It has a row for each topic and rank.

    Attributes:
        topics: The topics shown, by id: those that were named, or those that lost most and then those that gained most.
        mean_diff: Candidate - baseline, over all topics.
    """

    topics: Mapping[str, TopicDiff]
    mean_diff: float
    _topics_were_named: bool
    _level: float
    _depth: int
    _followed: int

    @cached_property
    def unjudged(self) -> UnjudgedBounds | None:
        """What the unjudged documents could change. None unless the measure is P@k or nDCG@k, with those kept in."""
        if self._unjudged is None:
            return None
        lower, upper = self._unjudged.bounds
        return UnjudgedBounds(
            lower=lower,
            upper=upper,
            sign_is_safe=self._unjudged.sign != 0,
            verdict_is_safe=self._unjudged.verdict_is_safe,
            _overall=self._overall,
            _unjudged=self._unjudged,
            _queries=self._queries,
        )

    def _document(self, style: Style) -> Document:
        shown = list(self.topics.values())
        if not shown:
            return self._document_with([], [])
        first, findings = shown[0], []
        if not self._topics_were_named and first.diff * self._overall.sign < 0:
            findings.append(f"The largest loss is on topic {first.topic}: {self._holdings(first)}.")
        return self._document_with([self._overview(), *map(self._side_by_side, shown)], findings)

    def _rows(self) -> list[dict[str, Any]]:
        """Makes a row for each rank of each topic. A topic that neither run answers has one, without a rank."""
        rows = []
        for topic in self.topics.values():
            about = {
                key: getattr(topic, key) for key in ("topic", "query", "baseline_score", "candidate_score", "diff")
            }
            about["lower"], about["upper"] = topic.bounds or (None, None)
            for old, new in list(zip_longest(topic.baseline, topic.candidate)) or [(None, None)]:
                sides = {
                    f"{side}_{field}": getattr(each, field, None)
                    for side, each in (("baseline", old), ("candidate", new))
                    for field in ("document", "grade", "other_rank")
                }
                rows.append({**about, "rank": getattr(old or new, "rank", None), **sides})
        return rows

    def _settings(self) -> dict[str, Any]:
        baseline, candidate = self._overall.names
        return {"baseline": baseline, "candidate": candidate, "measure": self._overall.measure.label}

    def _overview(self) -> Table:
        overall = self._overall
        label = overall.measure.label + (" (lower is better)" if overall.sign < 0 else "")
        of_the_measure = [*overall.names, "diff"]
        key = [f"unjudged: documents in the top {self._depth:,}"]
        if self._unjudged:
            of_the_measure.append("if judged")
            key.append("if judged: the range of diff over every judging of the unjudged documents")
        rows: list[list[Cell | str]] = [
            [
                each.topic,
                score(each.baseline_score),
                score(each.candidate_score),
                difference(each.diff),
                *([interval(*each.bounds)] if each.bounds else []),
                count(_count_unjudged(each.baseline)),
                count(_count_unjudged(each.candidate)),
            ]
            for each in self.topics.values()
        ]
        return Table(
            title="Topics" if self._topics_were_named else "Topics that lost most, then those that gained most",
            groups=["", *[label] * len(of_the_measure), "unjudged", "unjudged"],
            header=["topic", *of_the_measure, *overall.names],
            rows=rows,
            caption=sentence(*key, *overall.conditions),
            turnable=False,
        )

    def _side_by_side(self, topic: TopicDiff) -> Table:
        baseline, candidate = self._overall.names
        measure, pairs = self._overall.measure, list(zip_longest(topic.baseline, topic.candidate))
        caption = self._holdings(topic, " (?)") + "."
        if measure.reach > self._depth and len(pairs) == self._depth:
            caption += f" Lower ranks count too in {measure.label}; --depth shows more."
        return Table(
            title=f"Topic {topic.topic} ({decimal(topic.diff, '+')})" + (f": {topic.query}" if topic.query else ""),
            groups=["", *[baseline] * 3, *[candidate] * 3],
            header=["rank", "document", "grade", f"rank in {candidate}", "document", "grade", f"rank in {baseline}"],
            rows=[[str(rank), *self._cells(old), *self._cells(new)] for rank, (old, new) in enumerate(pairs, 1)],
            caption=caption,
            folded=True,
            turnable=False,
        )

    def _cells(self, each: RankedDocument | None) -> list[Cell | str]:
        if each is None:
            return ["", "", ""]
        grade = Cell(text="?") if each.grade is None else Cell(text=f"{each.grade:g}", bold=each.grade >= self._level)
        absent = f">{self._followed}" if each.may_be_deeper else "-"
        return [each.document, grade, count(each.other_rank) if each.other_rank else Cell(text=absent)]

    def _holdings(self, topic: TopicDiff, mark: str = "") -> str:
        """Words how many relevant and unjudged documents each run has at its top."""
        clauses = []
        for name, ranking in zip(self._overall.names, (topic.baseline, topic.candidate)):
            relevant = sum(each.grade is not None and each.grade >= self._level for each in ranking)
            counts = f"{relevant:,} relevant and {_count_unjudged(ranking):,} unjudged{mark}"
            clauses.append(f"{name} has {counts} in its top {len(ranking):,}" if ranking else f"{name} ranks nothing")
        return ", and ".join(clauses)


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
        raise InputError(f"max_grade has no effect: {_NO_BOUNDS}")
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

    def diff_of(topic: str) -> TopicDiff:
        old, new = tops[topic]
        return TopicDiff(
            topic=topic,
            query=texts.get(topic),
            baseline_score=before[topic],
            candidate_score=after[topic],
            diff=differences[topic],
            bounds=unjudged.of_topic(topic) if bounded else None,
            baseline=_ranked(old, new, qrels[topic], depth, followed),
            candidate=_ranked(new, old, qrels[topic], depth, followed),
        )

    shown = named or [*_lost_most(differences, overall.sign, most), *_lost_most(differences, -overall.sign, most)]
    return RunDiff(
        topics=ReadOnlyDict({topic: diff_of(topic) for topic in shown}),
        mean_diff=overall.outcome.difference if overall.outcome else next(iter(differences.values())),
        _overall=overall,
        _unjudged=unjudged if bounded else None,
        _queries=texts,
        _topics_were_named=bool(named),
        _level=level,
        _depth=depth,
        _followed=followed,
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
) -> _Overall:
    topics = panel.parts[0].all_topics()
    tolerance = RELATIVE_TOLERANCE * largest([*before.values(), *after.values()])
    exact = {topic: after[topic] - before[topic] for topic in topics}
    untested = _Overall(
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


def _ranked(own: Top, other: Top, grades: Grades, depth: int, followed: int) -> list[RankedDocument]:
    """Lists one run's first documents, each with its grade and its rank in the other run."""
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


def _count_unjudged(ranking: Sequence[RankedDocument]) -> int:
    return sum(each.grade is None for each in ranking)


def _outcome(overall: _Overall) -> str:
    """Words the two means, and whether their difference is significant."""
    baseline, candidate = overall.names
    before, after = overall.means
    outcome = overall.outcome
    if not any(overall.differences.values()):
        return f"{candidate} and {baseline} have the same {overall.measure.label} on every topic."
    text = f"On {overall.measure.label}, {candidate} scores {decimal(after)} and {baseline} {decimal(before)}"
    if outcome is None:
        return f"{text}. One topic is too few for a test."
    finding = "significant" if outcome.direction else "not significant"
    return (
        f"{text}: the difference of {decimal(outcome.difference, '+')} is {finding} ({p_clause(outcome.raw)}, paired "
        f"t-test, not corrected; alpha = {overall.procedure.alpha:g})."
    )


def _safety(unjudged: Unjudged | None, baseline: str, candidate: str) -> list[str]:
    """Words whether judging the unjudged documents could change the verdict."""
    if unjudged is None:
        return [sentence(_NO_BOUNDS)]
    if not unjudged.open_topics:
        return ["The verdict is safe: no unjudged document could change the difference."]
    low, high = (decimal(end, "+") for end in unjudged.bounds)
    span = (
        f"Grades from 0 to {unjudged.max_grade:g} for {counted(unjudged.pending, 'unjudged document')} in "
        f"{counted(len(unjudged.open_topics), 'topic')} could put the difference anywhere from {low} to {high}."
    )
    ahead = candidate if unjudged.sign > 0 else baseline
    if unjudged.verdict_is_safe:
        verdict = f"is safe: {ahead} is significantly better however they are judged"
    elif unjudged.sign:
        verdict = f"may change: {ahead} is ahead however they are judged, but perhaps not significantly"
    else:
        verdict = "may change: neither run is sure to be ahead"
    return [span, f"The verdict {verdict}."]


def _table_to_judge(unjudged: Unjudged) -> Table:
    rows = unjudged.judge_next(_QUEUE_SHOWN)
    caption = f"The {len(rows)} of {unjudged.pending:,} with most effect. --judge-next FILE writes them all."
    return Table(title="Judge next", header=["topic", "document"], rows=rows, caption=caption)
