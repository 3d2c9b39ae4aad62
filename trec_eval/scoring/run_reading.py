# SPDX-License-Identifier: MIT
"""Read and score runs, here or on workers, with large ones in pieces. The outcome never depends on which."""

from __future__ import annotations

from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, quoted
from ..formats.rankings.runs_and_qrels import RunReader
from ..measures.scorer import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..formats.options import ReadingOptions
    from ..formats.rankings.retrieved import Retrieved
    from ..formats.rankings.runs_and_qrels import RunFindings, Topics
    from ..measures.scorer import ScoredTopics, Scorer

    Observer = Callable[[str, Retrieved], Any]
    NamedRun = tuple[str | None, Any]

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
