# SPDX-License-Identifier: MIT
"""Read and score runs, here or on workers, with large ones in pieces. The outcome never depends on which."""

from __future__ import annotations

from .._records import Record
from .._tasks import run_tasks
from ..errors import InputError, quoted
from ..formats.rankings.topics import TopicReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from concurrent.futures import Executor
    from typing import Any

    from ..measures.scorer import ScoredTopics, Scorer

    Observer = Callable[[str, dict[str, float]], Any]
    NamedRun = tuple[str | None, Any]

NO_RANKINGS = "this is a result, which holds scores but no rankings; give the run itself"


class Read(Record):
    """What a worker sends back. It holds nothing of the qrels."""

    source: str
    scores: ScoredTopics
    tag: str | None
    saved: dict[str, Any] | None
    notes: Sequence[str]
    used_columns: set[str]
    observed: dict[str, Any]
    layout: tuple[str, ...]


class Job(Record):
    """What a worker needs for any run."""

    scorer: Scorer
    reading: Mapping[str, Any]
    observe: Observer | None


def _read_and_score(job: Job, named_run: NamedRun) -> Read:
    name, run = named_run
    reader = TopicReader(run, "run", name and f"run {quoted(name)}", only_order=True, **job.reading)
    observed: dict[str, Any] = {}

    def observing(observe: Observer) -> Iterator[tuple[str, dict[str, float]]]:
        for topic, scores in reader:
            if scores and topic in job.scorer.judgments.qrels:
                observed[topic] = observe(topic, scores)
            yield topic, scores

    try:
        scores = job.scorer.score(observing(job.observe) if job.observe else reader)
    except InputError as error:
        error.path = error.path or reader.name
        raise
    if job.observe and reader.saved is not None:
        raise InputError(NO_RANKINGS, reader.name)
    return Read(
        source=reader.name,
        scores=scores,
        tag=reader.tag,
        saved=reader.saved,
        notes=reader.notes,
        used_columns=reader.used_columns,
        observed=observed,
        layout=reader.layout,
    )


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
    """The runs whose pieces all read cleanly. Any other is read again whole, for its error, warning or note."""
    from ..formats.rankings.pieces import pieces

    cut = {at: pieces(run) for at, (_, run) in runs.items()}
    strict = job.replace(reading={**job.reading, "strict_order": True})
    parts = iter(run_tasks(_read_piece, strict, [piece for each in cut.values() for piece in each], executor, "runs"))
    joined = {at: _joined([next(parts) for _ in each]) for at, each in cut.items() if each}
    return {at: read for at, read in joined.items() if read}


def _read_piece(job: Job, piece: object) -> Read | None:
    try:
        read = _read_and_score(job, (None, piece))
    except InputError:
        return None
    # With a delimiter, a quoted cell may span lines.
    return read if read.layout and not read.layout[0] and not read.notes else None


def _joined(parts: Sequence[Read | None]) -> Read | None:
    reads = [part for part in parts if part]
    if len(reads) < len(parts) or len({read.layout for read in reads}) > 1:
        return None
    scored = [read.scores for read in reads]
    rows = {topic: row for each in scored for topic, row in each.rows.items()}
    unjudged = set().union(*(each.unjudged for each in scored))
    if len(rows) + len(unjudged) < sum(len(each.rows) + len(each.unjudged) for each in scored):
        return None  # A topic comes back in a later piece.
    unmatched = [each.unmatched for each in scored if each.rows]
    scores = scored[0].replace(
        rows=rows,
        unjudged=unjudged,
        unmatched=unmatched[-1] if unmatched and all(unmatched) else None,
        depth=max(each.depth for each in scored),
    )
    return reads[-1].replace(
        scores=scores, observed={topic: each for read in reads for topic, each in read.observed.items()}
    )
