# SPDX-License-Identifier: MIT
"""Runs to their scores: reading and scoring, then the rules for topics."""

from __future__ import annotations

from collections import Counter

from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, listed, quoted, warn
from ..formats.rankings.runs_and_qrels import (
    RunReader,
    require_chosen,
    require_real_systems,
    require_used,
    settle_order,
    several_systems,
)
from ..formats.tables.source import short_name
from ..measures.scorer import Scorer, joined
from .choice import directions
from .naming import names_for
from .run_scores import Provenance, RunScores, without_functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved
    from ..formats.rankings.runs_and_qrels import RunFindings, Topics
    from ..measures.judgments import Judgments
    from ..measures.scorer import ScoredTopics, Scorer
    from ..measures.spelling import Measure

    Observer = Callable[[str, Retrieved], Any]
    NamedRun = tuple[str | None, Any]

_TOO_MANY_TO_MISS = 10
_ON_CHUNKS = "Give chunks (--chunks) if, and only if, the run ranks chunks and the qrels judge whole documents."


class RunScorer(Record):
    """Judgments and options, ready for any number of runs."""

    judgments: Judgments
    provenance: Provenance
    excluded: Mapping[str, frozenset[str]]
    reading: ReadingOptions
    notes: Sequence[str]  # On the judgments.
    used_roles: set[str]  # The roles in `columns` that the qrels or some run so far had.
    better: object
    expect_all_topics: bool
    lacks_level: bool  # Grades may be fractions, and the user gave no relevance level.

    def scorer(self, measures: Sequence[Measure]) -> Scorer:
        if self.lacks_level:
            require_own_levels(measures)
        return Scorer(self.judgments, measures, self.provenance.options, self.excluded)

    def score(
        self,
        runs: Sequence[tuple[str | None, Any]],
        measures: Sequence[Measure],
        executor: Executor | None = None,
        *,
        observe: Observer | None = None,
    ) -> list[RunScores]:
        """Scores runs of one system each. Each comes with its name, if it has one, and may be a `RunScores` already.

        `observe` sees what was retrieved for each judged topic, and `RunScores.observed` keeps what it returns.
        """
        return [systems[""] for systems in self._score(runs, measures, executor, observe, {name for name, _ in runs})]

    def score_systems(
        self,
        runs: Sequence[tuple[str, Any]],
        measures: Sequence[Measure],
        executor: Executor | None,
        single: Iterable[str] = (),
    ) -> list[list[tuple[str, RunScores]]]:
        """Scores and names the systems of each run. The runs named in `single` must hold only one.

        Where a run holds several, each has the name in its column, after the run's name if another run has it too.
        """
        held = self._score(runs, measures, executor, None, set(single))
        named = {(name, system) for (name, _), systems in zip(runs, held) for system in systems}
        uses = Counter(system or name for name, system in named)

        def own_name(name: str, system: str) -> str:
            return f"{name}/{system}" if system and uses[system] > 1 else system or name

        return [
            [(own_name(name, system), each) for system, each in systems.items()]
            for (name, _), systems in zip(runs, held)
        ]

    def _score(
        self,
        runs: Sequence[tuple[str | None, Any]],
        measures: Sequence[Measure],
        executor: Executor | None,
        observe: Observer | None,
        single: Container[str | None],
    ) -> list[dict[str, RunScores]]:
        """Gives the scores of each run by system. The key is "" for a system that goes by the run's name."""

        job = Job(scorer=self.scorer(measures), reading=self.reading, observe=observe)
        for name, run in runs if observe else ():
            if isinstance(run, RunScores):
                raise InputError(NO_RANKINGS, name or run.name)
        read = read_all(job, {at: each for at, each in enumerate(runs) if not isinstance(each[1], RunScores)}, executor)
        self.require_used([each.findings for each in read.values()])
        return [
            self._systems(read[at], name, job.scorer, name in single)
            if at in read
            else {"": self._reuse(run, name or run.name, measures)}
            for at, (name, run) in enumerate(runs)
        ]

    def require_used(self, runs: Sequence[RunFindings]) -> None:
        """Refuses a choice of columns or of systems that has had no effect."""
        require_chosen(runs, self.reading)
        self.used_roles.update(*(run.used_roles for run in runs))
        require_used(self.reading, self.used_roles)

    def _reuse(self, scores: RunScores, name: str, measures: Sequence[Measure]) -> RunScores:
        self.provenance.require_same(scores.provenance, name)
        try:
            kept = scores.restricted(measures)
        except InputError as error:
            error.path = name
            raise
        return kept.replace(directions={**kept.directions, **directions(self.better, measures)})

    def _systems(self, run: Read, name: str | None, scorer: Scorer, must_be_one: bool) -> dict[str, RunScores]:
        findings = run.findings
        if findings.saved is not None:
            from .storage import restore

            return {"": self._reuse(restore(findings.saved, findings.name), findings.name, scorer.measures)}
        if not any(each.rows or each.unjudged for each in run.scores.values()):
            raise InputError("the run is empty: it ranks no documents", findings.name)
        if len(run.scores) == 1 and (must_be_one or len(findings.systems) < 2):
            return {"": self._finish(run, next(iter(run.scores)), name or names_for([findings.name])[0], scorer)}
        if must_be_one:
            raise several_systems(findings, run.scores)
        require_real_systems(findings, run.scores, max(each.depth for each in run.scores.values()), self.reading)
        systems = [system for system in self.reading.systems or run.scores if system in run.scores]
        return {system: self._finish(run, system, system, scorer) for system in systems}

    def _finish(self, run: Read, system: str, name: str, scorer: Scorer) -> RunScores:
        """Applies the rules for order and for topics to one system of a run."""
        findings, scores = run.findings, run.scores[system]
        source = findings.name if len(run.scores) == 1 else f"{findings.name}, system {quoted(system)}"
        qrels, rows, unjudged = self.judgments.qrels, scores.rows, scores.unjudged
        misordered, order_notes = settle_order(findings, system, self.reading)
        for note in order_notes:
            warn(note)  # In the note's words, so that the C-style call tells it once.
        if not rows:
            raise InputError(
                f"no topic in common: the run has ids such as {quoted(min(unjudged))}, and the qrels such as "
                f"{quoted(min(qrels))}",
                source,
            )
        notes = [*self.notes, *findings.notes, *order_notes, *_unreached_levels(scorer)]
        if scores.unmatched:
            notes += _report_unmatched(scores.unmatched, len(rows), source)
        missing = sorted(qrels.keys() - rows.keys()) if len(rows) < len(qrels) else []
        if missing and self.expect_all_topics:
            _report_unanswered(missing, len(qrels), source)
        rows.update(scorer.unanswered(missing))
        return RunScores(
            name=name,
            run_id=findings.tag or name,
            measures=without_functions(scorer.measures),
            rows=rows,
            provenance=self.provenance,
            missing_topics=tuple(missing),
            unjudged_topics=tuple(sorted(unjudged)),
            depth=scores.depth,
            directions=directions(self.better, scorer.measures),
            misordered=misordered,
            notes=tuple(notes),
            observed=run.observed,
        )


def require_own_levels(measures: Sequence[Measure]) -> None:
    for measure in measures:
        if measure.definition.uses_level and measure.level is None:
            raise InputError(
                f"measure {quoted(measure.label)} needs to know from which fractional grade a document is relevant; "
                "give relevance_level (-l)"
            )


def _unreached_levels(scorer: Scorer) -> list[str]:
    levels = {scorer.view(measure)[0] for measure in scorer.measures if measure.definition.uses_level}
    return [
        f"No judged document reaches the relevance level {level}, so measures that use it find nothing relevant."
        for level in sorted(levels)
        if all(max(grades.values(), default=level) < level for grades in scorer.judgments.qrels.values())
    ]


def one_has_decimal_point(ids: tuple[str, str]) -> bool:
    """Tells whether one of a run's and the qrels' ids is written like 7.0, so that the two sides can never match."""
    return sum(each.endswith(".0") and each[:-2].isdecimal() for each in ids) == 1


def misses_most_topics(unanswered: int, judged: int) -> bool:
    """Tells whether a run answers too few topics to be scored unless the user says how."""
    return 2 * unanswered > judged


def _report_unmatched(examples: tuple[str, str], topics: int, source: str) -> list[str]:
    """Warns of a run that finds no judged document. That is legal, but more often its ids are of another kind."""
    problem = "no retrieved document is judged: the run has ids such as {}, and the qrels such as {}"
    problem = problem.format(*map(quoted, examples))
    if one_has_decimal_point(examples):
        raise InputError(f"{problem}; one side's ids were saved as decimal numbers", source)
    if topics < _TOO_MANY_TO_MISS:
        return []
    note = f"{short_name(source)}: {problem}. {_ON_CHUNKS}"
    warn(note)  # In the note's words, so that the C-style call tells it once.
    return [note]


def _report_unanswered(missing: list[str], judged: int, source: str) -> None:
    problem = f"the run does not answer {len(missing):,} of {judged:,} judged topics ({listed(missing, 3)})"
    if misses_most_topics(len(missing), judged):
        raise InputError(
            f"{problem}: are these the wrong qrels, or is the file cut short? Pass "
            "complete_set_average=True (-c) to score them zero, or complete_set_average=False (--skip-missing) "
            "to leave out those that no run answers",
            source,
        )
    warn(f"{source}: {problem}; they score zero")


NO_RANKINGS = "this is a result, which holds scores but no rankings; give the run itself"


class Read(Record):
    """What a worker sends back. It holds nothing of the qrels."""

    scores: dict[str, ScoredTopics]  # By system, which is "" if no column names it. Empty if there are no rows.
    observed: dict[str, Any]
    findings: RunFindings


class Job(Record):
    """What a worker needs for any run."""

    scorer: Scorer
    reading: ReadingOptions
    observe: Observer | None


def _read_and_score(job: Job, named_run: NamedRun) -> Read:
    name, run = named_run
    reader = RunReader(run, job.reading, name and f"run {quoted(name)}")
    observed: dict[str, Any] = {}

    def observing(topics: Topics, observe: Observer) -> Topics:
        for topic, retrieved in topics:
            if retrieved.scores and topic in job.scorer.judgments.qrels:
                observed[topic] = observe(topic, retrieved)
            yield topic, retrieved

    parts: dict[str, list[ScoredTopics]] = {}
    try:
        for system, topics in reader.by_system():
            scored = job.scorer.score(observing(topics, job.observe) if job.observe else topics)
            parts.setdefault(system, []).append(scored)
    except InputError as error:
        error.path = error.path or reader.name
        raise
    findings = reader.findings()
    if job.observe and findings.saved is not None:
        raise InputError(NO_RANKINGS, reader.name)
    return Read(scores={system: joined(each) for system, each in parts.items()}, observed=observed, findings=findings)


def read_all(job: Job, runs: Mapping[int, NamedRun], executor: Executor | None) -> dict[int, Read]:
    read = {}
    if executor is not None:
        # Open files and iterators cannot travel to a worker.
        read = {at: _read_and_score(job, run) for at, run in runs.items() if is_stream(run[1])}
        read.update(_in_pieces(job, runs, executor))
    whole = [at for at in runs if at not in read]
    return {**read, **dict(zip(whole, run_tasks(_read_and_score, job, [runs[at] for at in whole], executor, "runs")))}


def is_stream(run: object) -> bool:
    return hasattr(run, "__next__") or hasattr(run, "readline") or (isinstance(run, str) and run == "-")


def _in_pieces(job: Job, runs: Mapping[int, NamedRun], executor: Executor) -> dict[int, Read]:
    """Reads large runs in pieces. A run whose pieces do not read cleanly is left out, to be read whole."""
    from ..formats.rankings.pieces import pieces

    if job.reading.encoding.lower() not in ("utf-8", "utf8"):
        return {}  # In another encoding, a newline's byte may not end a line.
    cut = {at: pieces(run) for at, (_, run) in runs.items()}
    parts = iter(run_tasks(_read_piece, job, [piece for each in cut.values() for piece in each], executor, "runs"))
    whole = {at: _from_pieces([next(parts) for _ in each]) for at, each in cut.items() if each}
    return {at: read for at, read in whole.items() if read}


def _read_piece(job: Job, piece: object) -> Read | None:
    try:
        read = _read_and_score(job, (None, piece))
    except InputError:
        return None
    layout = read.findings.layout
    # With a delimiter, a quoted cell may span lines.
    return read if layout and not layout[0] and read.scores and not read.findings.notes else None


def _from_pieces(parts: Sequence[Read | None]) -> Read | None:
    reads = [part for part in parts if part]
    if len(reads) < len(parts) or len({read.findings.layout for read in reads}) > 1:
        return None
    scored = [read.scores[""] for read in reads]
    scores = joined(scored)
    if len(scores.rows) + len(scores.unjudged) < sum(len(each.rows) + len(each.unjudged) for each in scored):
        return None  # A topic comes back in a later piece.
    findings = reads[-1].findings
    for system, check in findings.orders.items():
        for read in reads[:-1]:
            check.include(read.findings.orders[system])
    observed = {topic: each for read in reads for topic, each in read.observed.items()}
    return Read(scores={"": scores}, observed=observed, findings=findings)
