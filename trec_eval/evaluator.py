# SPDX-License-Identifier: MIT
"""The front door for runs: it prepares judgments once, and scores any number of runs by them."""

from __future__ import annotations

from functools import cached_property

from ._checks import positive, whole
from .errors import InputError, quoted, warn
from .formats.rankings.runs_and_qrels import (
    RunReader,
    ranking_options,
    read_topics_of_qrels,
    require_chosen,
    require_used,
)
from .measures.judgments import default_measures, read_judgments
from .measures.scorer import Options, Scorer
from .measures.spelling import select
from .scoring import choice
from .scoring.naming import Repeats, named_pair, named_runs, repeats_of, scored, with_baseline
from .scoring.run_scores import Provenance
from .scoring.runs import RunScorer, require_own_levels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from .formats.options import ReadingOptions
    from .formats.rankings.runs_and_qrels import Findings
    from .measures import spelling
    from .questions.agree import Agreement
    from .questions.argument_types import (
        Better,
        File,
        Margin,
        Measure,
        Measures,
        Qrels,
        Run,
        Runs,
        Source,
        System,
    )
    from .questions.compare.results_table import AllPairsMatrix, MultiComparisonTable
    from .questions.diff import RunDiff
    from .questions.eval_result import EvalResult
    from .questions.gate.result import GateResult
    from .scores import Scores, ScoreTable


class Evaluator:
    """How good are these runs, by these judgments? It prepares `qrels` once, then scores and compares runs.

    Qrels and runs are paths, open files, "-", nested dicts, rows or data frames. Qrels may also be a list of files,
    which are read together.

    measures: names and functions; None means the group "official".
    relevance_level: the lowest grade that counts as relevant; 1 by default.
    complete_set_average: a judged topic that a run does not answer scores zero with a warning (None), scores zero
        quietly (True), or is left out (False).
    judged_docs_only: remove unjudged documents from each ranking.
    max_docs_per_topic: keep only the top of each ranking.
    num_docs_in_coll: the size of the collection, which `utility` may need.
    ignore_identical_ids: remove a document whose id is its topic's, as BEIR does.
    better: "higher", "lower" or {measure: one of those}, for your own measures.
    columns: {role: name}, for tables whose columns have names that are not known.
    order: what ranks a run's documents: "score", "rank" or "distance" (lowest score first).
    strict_order: if a run's scores mostly contradict its ranks or the order of its rows, raise (True), or
        warn and go by the scores.
    fractional_grades: allow grades such as 2.5. Measures that use a relevance level then need one given.
    exclude: {topic: documents to remove from every ranking}, or a file of that in JSON or as `topic document` lines.
    chunks: how a run's chunks lead to the documents that the qrels judge: a separator, whose last occurrence ends the
        document's id; {chunk: document}, or a `pathlib.Path` to a file of that; or "same", where chunks bear their
        document's id. A document ranks where its best chunk does.
    qrels_format: the C tool's -R: "qrels", "qrels_jg", "prefs" or "qrels_prefs". By default the measures decide what
        kind of judgments `qrels` holds, so a diversity measure reads its second column as the subtopic.
    encoding: that of the text files, such as "utf-16" or "cp1252".
    systems: which to read, of the systems that a run's table names in a column. By default, all.
    shared_roles: the roles in `columns` that may be meant for other files, and so need have no effect here.

    Raises `InputError`, with the file and line, for input that cannot be read without a guess.

    >>> evaluator = Evaluator({"q1": {"a": 1, "b": 0}}, ["P@1", "map"])
    >>> evaluator.evaluate({"q1": {"a": 0.2, "b": 0.9}}).aggregate()
    {'P_1': 0.0, 'map': 0.5}
    """

    def __init__(
        self,
        qrels: Qrels,
        measures: Measures | None = None,
        relevance_level: float | None = None,
        complete_set_average: bool | None = None,
        judged_docs_only: bool = False,
        max_docs_per_topic: int | None = None,
        num_docs_in_coll: int = 0,
        *,
        ignore_identical_ids: bool = False,
        better: Better = None,
        columns: Mapping[str, str] | None = None,
        order: str | None = None,
        strict_order: bool = True,
        fractional_grades: bool = False,
        exclude: Mapping[Any, Iterable[Any]] | File | None = None,
        chunks: str | Mapping[Any, Any] | File | None = None,
        qrels_format: str | None = None,
        encoding: str = "utf-8",
        systems: Iterable[str] | str | None = None,
        shared_roles: Iterable[str] = (),
    ) -> None:
        if complete_set_average not in (None, True, False):
            raise InputError(f"complete_set_average must be None, True or False; got {quoted(complete_set_average)}")
        if max_docs_per_topic is not None:
            max_docs_per_topic = whole("max_docs_per_topic", max_docs_per_topic, 1)
        options = Options(
            relevance_level=_checked_level(relevance_level, fractional_grades),
            judged_docs_only=bool(judged_docs_only),
            max_docs_per_topic=max_docs_per_topic,
            num_docs_in_coll=whole("num_docs_in_coll", num_docs_in_coll, 0),
            ignore_identical_ids=bool(ignore_identical_ids),
            skip_missing=complete_set_average is not None and not complete_set_average,
        )
        self._measures = select(default_measures(qrels_format) if measures is None else measures)
        choice.check_better(better, self._measures)
        lacks_level = fractional_grades and relevance_level is None
        if lacks_level:
            require_own_levels(self._measures)
        reading = ranking_options(
            columns=columns,
            order=order,
            strict_order=strict_order,
            fractional_grades=fractional_grades,
            encoding=encoding,
            systems=systems,
            shared_roles=shared_roles,
            chunks=chunks,
        )
        if reading.chunks:
            options = options.replace(chunks=reading.chunks.signature)
        judgments, findings = read_judgments(qrels, self._measures, qrels_format, reading)
        notes = list(findings.notes)
        excluded = {}
        if exclude is not None:
            from .scoring.exclusion import Exclusion

            exclusion = Exclusion(exclude, judgments, reading.encoding)
            excluded, options = exclusion.documents, options.replace(exclude=exclusion.digest)
            notes += exclusion.notes
        self.scorer = RunScorer(
            judgments=judgments,
            provenance=Provenance(options, judgments),
            excluded=excluded,
            reading=reading,
            notes=notes,
            used_roles=set(findings.used_roles),
            better=better,
            expect_all_topics=complete_set_average is None,
            lacks_level=lacks_level,
        )

    @property
    def topics(self) -> tuple[str, ...]:
        """The judged topics, in order."""
        return tuple(sorted(self.scorer.judgments.qrels))

    def evaluate(self, run: Run, *, executor: Executor | None = None) -> EvalResult:
        """Score one run. It may also be a result, saved or not, from the same judgments and options.

        A large file is split over the workers of the `executor`, if there is one.
        """
        from .questions.eval_result import EvalResult

        return EvalResult(scored=self.scorer.score([(None, _single(run))], self._measures, executor)[0])

    def evaluate_many(self, runs: Runs, *, executor: Executor | None = None) -> dict[str, EvalResult]:
        """Score {name: run}, or a list of paths under the files' names, on the `executor` if there is one.

        A run that holds several systems gives a result for each, under the name in its column of systems.
        """
        from .questions.eval_result import EvalResult

        named = [(name, _single(run)) for name, run in named_runs(runs, "runs").items()]
        held = self.scorer.score_systems(named, self._measures, executor)
        return {name: EvalResult(scored=each) for systems in held for name, each in systems}

    def score_topics(self, run: Run) -> dict[str, tuple[Any, ...]]:
        """Gives bare values, for a tight loop: {topic: a value for each measure}, less `runid` and `num_q`.

        It has the judged topics that the run names, even with no documents. No rule for unanswered topics applies,
        so a mean of these values may flatter the run; `evaluate` is the safe way.

        >>> Evaluator({"q1": {"a": 1}, "q2": {"a": 1}}, ["RR", "P@1"]).score_topics({"q1": ["b", "a"]})
        {'q1': (0.5, 0.0)}
        """
        reader = RunReader(run, self.scorer.reading)
        rows = self._own_scorer.score(reader.topics(), keep_empty=True).rows
        findings = reader.findings()
        self.scorer.require_used([findings])
        for note in findings.notes:  # Bare values have no place for them.
            warn(note)
        return rows

    @cached_property
    def _own_scorer(self) -> Scorer:
        return self.scorer.scorer(self._measures)

    def _chosen(self, measures: Measures | None) -> list[spelling.Measure]:
        if measures is None:
            return choice.defaults(self._measures)
        return choice.comparable(select(measures, self._measures))

    def _scores(
        self,
        runs: Mapping[str, Any],
        measures: Sequence[spelling.Measure],
        executor: Executor | None,
        single: Iterable[str] = (),
    ) -> Scores:
        """Scores the runs. Those named in `single` must hold one system each."""
        from .engine.assembly import from_runs
        from .formats.scores.reading import Reading
        from .scores import Scores

        flat = [(name, seed, run) for name, system in runs.items() for seed, run in repeats_of(system).items()]
        held = self.scorer.score_systems([(name, scored(run)) for name, _, run in flat], measures, executor, single)
        members = [(name, seed, each) for (_, seed, _), systems in zip(flat, held) for name, each in systems]
        reading = Reading(used_roles=frozenset(self.scorer.used_roles))
        return Scores(from_runs(members, measures).replace(reading=reading))

    def scores(self, runs: Runs, measures: Measures | None = None, *, executor: Executor | None = None) -> Scores:
        """Scores every run, ready for a design and for any comparison.

        `runs` is {name: run or Repeats}, or a list of paths. `measures` are by default the evaluator's, less the
        counts and labels that came with a group. A table with a column of systems may hold several.

        >>> evaluator = Evaluator({"q1": {"a": 1}, "q2": {"a": 1}}, ["RR", "P@1"])
        >>> evaluator.scores({"old": {"q1": ["b", "a"], "q2": ["a"]}, "new": {"q1": ["a"], "q2": ["a"]}}).measures
        ('RR', 'P@1')
        """
        return self._scores(named_runs(runs, "runs"), self._chosen(measures), executor)

    def score_table(
        self, runs: Runs, measure: Measure | None = None, *, executor: Executor | None = None
    ) -> ScoreTable:
        """Scores every run on one measure: by default the only one, or else map."""
        chosen = choice.only(self._chosen(measure), named=measure is not None)
        return self._scores(named_runs(runs, "runs"), [chosen], executor).table()

    def compare_against_baseline(
        self,
        baseline: System,
        candidates: Runs,
        measures: Measures | None = None,
        *settings: Any,
        executor: Executor | None = None,
        **options: Any,
    ) -> MultiComparisonTable:
        """Which candidates differ from the baseline? It is a shortcut for `scores` and then `Scores.compare`.

        `options` are those of `Scores.compare`. Test, correction, alpha, num_resamples and seed may go by position.
        """
        from .questions.compare.results_table import MultiComparisonTable, seen_as
        from .scores import Scores, by_keyword

        options = dict(**by_keyword(settings), **options)
        Scores.check_options(**options)
        runs = with_baseline(baseline, candidates)
        scores = self._scores(runs, self._chosen(measures), executor, single=list(runs)[:1])
        return seen_as(MultiComparisonTable, scores.compare(scores.systems[:1], executor=executor, **options))

    def compare_all(
        self,
        runs: Runs,
        measure: Measure | None = None,
        *settings: Any,
        executor: Executor | None = None,
        **options: Any,
    ) -> AllPairsMatrix:
        """Which runs differ from each other? It is a shortcut for `scores` on one measure and then `Scores.compare`.

        `options` are those of `Scores.compare`. Test, correction, alpha, num_resamples and seed may go by position.
        """
        from .scores import Scores, by_keyword

        options = dict(**by_keyword(settings), **options)
        named = named_runs(runs, "runs")
        systems = len(named) if len(named) > 1 else None  # One run may hold several systems.
        Scores.check_options(systems, all_pairs=True, **options)
        return self.score_table(named, measure, executor=executor).compare_all(executor=executor, **options)

    def gate(
        self,
        baseline: System,
        candidate: System,
        margin: Margin,
        measures: Measures | None = None,
        *settings: Any,
        **options: Any,
    ) -> GateResult:
        """Is the candidate shown to lose less than `margin`? It is a shortcut for `scores` and then `Scores.gate`.

        `options` are those of `Scores.gate`. Test, correction, alpha, num_resamples and seed may go by position.
        """
        from .scores import by_keyword

        runs = named_pair(baseline, candidate)
        scores = self._scores(runs, self._chosen(measures), None, single=runs)
        old, new = scores.systems
        return scores.gate(old, new, margin, **by_keyword(settings), **options)

    def diff(
        self,
        baseline: Run,
        candidate: Run,
        measure: Measure | None = None,
        *,
        topics: Iterable[str | int] | str | int | None = None,
        depth: int = 10,
        most: int | None = None,
        queries: Source | None = None,
        max_grade: float | None = None,
        alpha: float = 0.05,
        names: Sequence[str] | None = None,
        executor: Executor | None = None,
    ) -> RunDiff:
        """Why did the candidate lose a topic, and could unjudged documents change the verdict?

        measure: by default the evaluator's only one, or else ndcg@10. P@k and nDCG@k also give `unjudged`.
        topics: the ids to show. By default, the `most` (5) that lost most and as many that gained most.
        depth: how many ranks of each ranking to show. The moves that explain a topic go down to the measure's cutoff.
        queries: {topic: text}, or a table with a column of topics and one such as `text` or `query`.
        max_grade: the highest grade that an unjudged document could get; by default that of the qrels.
        alpha: the significance level of the paired t-test over all topics.
        names: what to call the baseline and the candidate; by default their files' names.
        executor: reads the two runs at once.

        Raises `InputError` for a topic that the qrels lack, and for a result in place of a run.

        >>> topic = Evaluator({"q": {"a": 1}}, "RR").diff({"q": ["a", "b"]}, {"q": ["b", "a"]}).topics["q"]
        >>> topic.diff, [(each.document, each.grade, each.other_rank) for each in topic.candidate]
        (-0.5, [('b', None, 2), ('a', 1, 1)])
        """
        from .questions.diff import run_diff

        if measure is None and len(self._measures) > 1:
            measure = "ndcg@10"
        chosen, runs = choice.only(self._chosen(measure), named=True), named_pair(baseline, candidate)
        return run_diff(self.scorer, runs, chosen, topics, depth, most, queries, max_grade, alpha, names, executor)


def _single(run: Any) -> Any:
    if isinstance(run, Repeats):
        raise InputError("Repeats are several runs, so they have no single result; pass them to scores()")
    return scored(run)


def _checked_level(level: float | None, fractional_grades: bool) -> float:
    if level is None or not fractional_grades:
        return whole("relevance_level", 1 if level is None else level, 0)
    level = positive("relevance_level", level, or_zero=True)
    return int(level) if level.is_integer() else level


def evaluate(
    qrels: Qrels,
    run: Run,
    measures: Measures | None = None,
    relevance_level: float | None = None,
    complete_set_average: bool | None = None,
    judged_docs_only: bool = False,
    max_docs_per_topic: int | None = None,
    num_docs_in_coll: int = 0,
    **options: Any,
) -> EvalResult:
    """How good is one run? The arguments, keywords and errors are those of `Evaluator`.

    >>> evaluate({"q1": {"a": 1}}, {"q1": ["b", "a"]}, "RR").aggregate()
    {'recip_rank': 0.5}
    """
    settings = relevance_level, complete_set_average, judged_docs_only, max_docs_per_topic, num_docs_in_coll
    return Evaluator(qrels, measures, *settings, **options).evaluate(run)


def agreement(
    reference_qrels: Qrels,
    other_qrels: Qrels,
    runs: Runs | None = None,
    measure: Measure | None = None,
    *,
    relevance_level: float | None = None,
    columns: Mapping[str, str] | None = None,
    fractional_grades: bool = False,
    encoding: str = "utf-8",
    executor: Executor | None = None,
    **options: Any,
) -> Agreement:
    """Can the other judgments, such as a model's, stand in for the reference?

    Labels are compared on the documents that both judge, and runs on the topics that both have. With runs, the
    result says whether both lead to the same best system and the same significant differences.

    Args:
        runs: {name: run}, or a list of paths.
        measure: The measure by which the runs are scored; ndcg@10 by default.
        relevance_level: The lowest relevant grade, for binary kappa and for the measure; 1 by default.
        columns, fractional_grades, encoding: How the files are read, as for `Evaluator`.
        executor: Scores and tests the runs in parallel.
        options: For the runs: `test`, `correction`, `alpha`, `num_resamples` and `seed`, as for
            `Evaluator.compare_all`, and the other options of `Evaluator`.

    Raises:
        InputError: The qrels judge nothing in common, or a run is a result without rankings.

    >>> people = {"q1": {"a": 1, "b": 0}, "q2": {"c": 1, "d": 0}}
    >>> model = {"q1": {"a": 1, "b": 0}, "q2": {"c": 1, "d": 1}}
    >>> result = agreement(people, model)
    >>> result.kappa, result.confusion[0, 1]
    (0.5, 1)
    """
    from .questions.agree import agree

    reading: dict[str, Any] = {"columns": columns, "fractional_grades": fractional_grades, "encoding": encoding}

    def scorer_for(qrels: Qrels, chosen: Measure, **scoring: Any) -> RunScorer:
        return Evaluator(qrels, chosen, relevance_level, **reading, **scoring).scorer

    return agree(
        [reference_qrels, other_qrels],
        runs,
        measure,
        relevance_level=relevance_level,
        reading=ranking_options(**reading),
        options=options,
        scorer_for=scorer_for,
        executor=executor,
    )


def read_run(
    run: Run,
    *,
    order: str | None = None,
    strict_order: bool = True,
    columns: Mapping[str, str] | None = None,
    systems: str | None = None,
    chunks: str | Mapping[Any, Any] | File | None = None,
    encoding: str = "utf-8",
) -> dict[str, dict[str, float]]:
    """What does this run hold? {topic: {document: score}}, with higher scores first in the ranking.

    It reads every form that `Evaluator` does, which needs no such step. Each keyword means what it does there.

    >>> read_run([("q1", "a", 0.5)])
    {'q1': {'a': 0.5}}
    """
    options = ranking_options(
        order=order, strict_order=strict_order, columns=columns, systems=systems, chunks=chunks, encoding=encoding
    )
    reader = RunReader(run, options)
    topics = {topic: retrieved.as_dict() for topic, retrieved in reader.topics()}
    findings = reader.findings()
    if findings.saved is not None:
        raise InputError("this is a saved result, which EvalResult.read opens", reader.name)
    require_chosen([findings], options)
    _report(findings, options)
    return topics


def read_qrels(
    qrels: Qrels, *, fractional_grades: bool = False, columns: Mapping[str, str] | None = None, encoding: str = "utf-8"
) -> dict[str, dict[str, float]]:
    """What do these qrels hold? {topic: {document: grade}}.

    It reads every form that `Evaluator` does, which needs no such step. Each keyword means what it does there.

    >>> read_qrels([("q1", "a", 2)])
    {'q1': {'a': 2}}
    """
    options = ranking_options(fractional_grades=fractional_grades, columns=columns, encoding=encoding)
    read = read_topics_of_qrels(qrels, options)
    _report(read.findings, options)
    return read.topics


def _report(findings: Findings, options: ReadingOptions) -> None:
    require_used(options, findings.used_roles)
    for note in findings.notes:  # A dict has no place for them.
        warn(note)
