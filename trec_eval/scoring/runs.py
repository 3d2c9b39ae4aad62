# SPDX-License-Identifier: MIT
"""Runs to their scores: reading and scoring, then the rules for topics."""

from __future__ import annotations

from .._records import Record
from ..errors import InputError, listed, quoted, warn
from ..formats.tables.source import short_name
from ..measures.scorer import Scorer
from .choice import directions
from .naming import names_for
from .provenance import Provenance
from .run_scores import RunScores, without_functions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..measures.judgments import Judgments
    from ..measures.spelling import Measure
    from .tasks import Observer, Read

_TOO_MANY_TO_MISS = 10


class RunScorer(Record):
    """Judgments and options, ready for any number of runs."""

    judgments: Judgments
    provenance: Provenance
    excluded: Mapping[str, frozenset[str]]
    reading: Mapping[str, Any]  # The keywords of `TopicReader` for a run.
    notes: Sequence[str]  # On the judgments.
    used_columns: set[str]  # The roles in `columns` that the qrels or some run so far had.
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
        """Each run comes with its name, if it has one. It may be a `RunScores` already.

        `observe` sees each judged topic's documents and sort keys, and `RunScores.observed` keeps what it returns.
        """
        from .tasks import NO_RANKINGS, Job, read_all

        job = Job(scorer=self.scorer(measures), reading=self.reading, observe=observe)
        for name, run in runs if observe else ():
            if isinstance(run, RunScores):
                raise InputError(NO_RANKINGS, name or run.name)
        read = read_all(job, {at: each for at, each in enumerate(runs) if not isinstance(each[1], RunScores)}, executor)
        self.require_used(each.used_columns for each in read.values())
        return [
            self._finish(read[at], name, job.scorer) if at in read else self._reuse(run, name or run.name, measures)
            for at, (name, run) in enumerate(runs)
        ]

    def require_used(self, used_by_runs: Iterable[set[str]]) -> None:
        if self.reading["columns"]:
            from ..formats.columns import require_used

            self.used_columns.update(*used_by_runs)
            require_used(self.reading["columns"], self.used_columns)

    def _reuse(self, scores: RunScores, name: str, measures: Sequence[Measure]) -> RunScores:
        self.provenance.require_same(scores.provenance, name)
        try:
            kept = scores.restricted(measures)
        except InputError as error:
            error.path = name
            raise
        return kept.replace(directions={**kept.directions, **directions(self.better, measures)})

    def _finish(self, run: Read, name: str | None, scorer: Scorer) -> RunScores:
        if run.saved is not None:
            from .storage import restore

            return self._reuse(restore(run.saved, run.source), run.source, scorer.measures)
        qrels, rows, unjudged = self.judgments.qrels, run.scores.rows, run.scores.unjudged
        if not rows and not unjudged:
            raise InputError("the run is empty: it ranks no documents", run.source)
        if not rows:
            raise InputError(
                f"no topic in common: the run has ids such as {quoted(min(unjudged))}, and the qrels such as "
                f"{quoted(min(qrels))}",
                run.source,
            )
        notes = [*self.notes, *run.notes, *_unreached_levels(scorer)]
        if run.scores.unmatched:
            notes += _report_unmatched(run.scores.unmatched, len(rows), run.source)
        missing = sorted(qrels.keys() - rows.keys()) if len(rows) < len(qrels) else []
        if missing and self.expect_all_topics:
            _report_unanswered(missing, len(qrels), run.source)
        rows.update(scorer.unanswered(missing))
        name = name or names_for([run.source])[0]
        return RunScores(
            name=name,
            run_id=run.tag or name,
            measures=without_functions(scorer.measures),
            rows=rows,
            provenance=self.provenance,
            missing_topics=tuple(missing),
            unjudged_topics=tuple(sorted(unjudged)),
            depth=run.scores.depth,
            directions=directions(self.better, scorer.measures),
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


def _report_unmatched(examples: tuple[str, str], topics: int, source: str) -> list[str]:
    """A run that finds nothing is legal. Much more often, its ids are of another kind."""
    problem = "no retrieved document is judged: the run has ids such as {}, and the qrels such as {}"
    problem = problem.format(*map(quoted, examples))
    if sum(each.endswith(".0") and each[:-2].isdecimal() for each in examples) == 1:
        raise InputError(f"{problem}; one side's ids were saved as decimal numbers", source)
    if topics < _TOO_MANY_TO_MISS:
        return []
    note = f"{short_name(source)}: {problem}."
    warn(note)  # In the note's words, so that the C-style call tells it once.
    return [note]


def _report_unanswered(missing: list[str], judged: int, source: str) -> None:
    problem = f"the run does not answer {len(missing):,} of {judged:,} judged topics ({listed(missing, 3)})"
    if 2 * len(missing) > judged:
        raise InputError(
            f"{problem}: are these the wrong qrels, or is the file cut short? Pass "
            "complete_set_average=True (-c) to score them zero, or complete_set_average=False (--skip-missing) "
            "to leave out those that no run answers",
            source,
        )
    warn(f"{source}: {problem}; they score zero")
