# SPDX-License-Identifier: MIT
"""One run to its `EvalResult`: reading and scoring, then the rules for topics."""

from __future__ import annotations

from .._records import Record
from ..errors import InputError, listed, quoted, warn
from ..formats.topics import TopicReader
from .naming import names_for
from .result import EvalResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..measures.scorer import Scorer, Scores
    from ..measures.spelling import Measure
    from .provenance import Provenance

_TOO_MANY_TO_MISS = 10


class ScoredRun(Record):
    """What a worker sends back. It holds nothing of the qrels."""

    source: str
    scores: Scores
    tag: str | None
    saved: dict[str, Any] | None


def score_run(scorer: Scorer, named_run: tuple[str | None, Any]) -> ScoredRun:
    name, run = named_run
    reader = TopicReader(run, "run", name and f"run {quoted(name)}")
    try:
        scores = scorer.score(reader)
    except InputError as error:
        error.path = error.path or reader.name
        raise
    return ScoredRun(source=reader.name, scores=scores, tag=reader.tag, saved=reader.saved)


def reuse(result: EvalResult, name: str, measures: Sequence[Measure], provenance: Provenance) -> EvalResult:
    provenance.require_same(result._provenance, name)
    try:
        return result._restricted(measures)
    except InputError as error:
        error.path = name
        raise


def finish(
    run: ScoredRun, name: str | None, scorer: Scorer, provenance: Provenance, complete_set_average: bool | None
) -> EvalResult:
    if run.saved is not None:
        from .storage import restore

        return reuse(restore(run.saved, run.source), run.source, scorer.measures, provenance)
    qrels, rows, unjudged = scorer.judgments.qrels, run.scores.rows, run.scores.unjudged
    if not rows and not unjudged:
        raise InputError("the run is empty: it ranks no documents", run.source)
    if not rows:
        raise InputError(
            f"no topic in common: the run has ids such as {quoted(min(unjudged))}, and the qrels such as "
            f"{quoted(min(qrels))}",
            run.source,
        )
    if run.scores.unmatched:
        _report_unmatched(run.scores.unmatched, len(rows), run.source)
    missing = sorted(qrels.keys() - rows.keys()) if len(rows) < len(qrels) else []
    if missing and complete_set_average is None:
        _report_unanswered(missing, len(qrels), run.source)
    rows.update(scorer.unanswered(missing))
    name = name or names_for([run.source])[0]
    return EvalResult(
        scorer.measures,
        rows,
        provenance,
        name=name,
        run_id=run.tag or name,
        missing_topics=missing,
        unjudged_topics=unjudged,
    )


def _report_unmatched(examples: tuple[str, str], topics: int, source: str) -> None:
    """A run that finds nothing is legal. Much more often, its ids are of another kind."""
    problem = "no retrieved document is judged: the run has ids such as {}, and the qrels such as {}"
    problem = problem.format(*map(quoted, examples))
    if sum(each.endswith(".0") and each[:-2].isdecimal() for each in examples) == 1:
        raise InputError(f"{problem}; one side's ids were saved as decimal numbers", source)
    if topics >= _TOO_MANY_TO_MISS:
        warn(f"{source}: {problem}")


def unanswered_message(missing: Sequence[str], judged: int) -> str:
    return f"the run does not answer {len(missing):,} of {judged:,} judged topics ({listed(missing, 3)})"


def _report_unanswered(missing: list[str], judged: int, source: str) -> None:
    if 2 * len(missing) > judged:
        raise InputError(
            f"{unanswered_message(missing, judged)}: are these the wrong qrels, or is the file cut short? Pass "
            "complete_set_average=True (-c) to score them zero, or complete_set_average=False (--skip-missing) "
            "to leave them out",
            source,
        )
    warn(f"{source}: {unanswered_message(missing, judged)}; they score zero")
