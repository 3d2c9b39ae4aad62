# SPDX-License-Identifier: MIT
"""Runs and qrels as plain dicts."""

from __future__ import annotations

from ..errors import InputError, warn
from ..formats.rankings.topics import TopicReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .types import Qrels, Run


def read_run(run: Run, *, order: str | None = None) -> dict[str, dict[str, float]]:
    """What does this run hold? {topic: {document: score}}, with higher scores first in the ranking.

    The forms, keywords and errors are those of `Evaluator`, which needs no such step.

    >>> read_run([("q1", "a", 0.5)])
    {'q1': {'a': 0.5}}
    """
    return _whole(TopicReader(run, "run", order=order))


def read_qrels(qrels: Qrels, *, fractional_grades: bool = False) -> dict[str, dict[str, float]]:
    """What do these qrels hold? {topic: {document: grade}}.

    The forms, keywords and errors are those of `Evaluator`, which needs no such step.

    >>> read_qrels([("q1", "a", 2)])
    {'q1': {'a': 2}}
    """
    return _whole(TopicReader(qrels, "qrels", fractional_grades=fractional_grades))


def _whole(reader: TopicReader) -> dict[str, dict[str, float]]:
    topics = dict(iter(reader))
    if reader.saved is not None:
        raise InputError("this is a saved result, which EvalResult.read opens", reader.name)
    for note in reader.notes:  # A dict has no place for them.
        warn(note)
    return topics
