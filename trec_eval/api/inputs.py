# SPDX-License-Identifier: MIT
"""Runs and qrels as plain dicts."""

from __future__ import annotations

from ..formats.topics import TopicReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .types import Qrels, Run


def read_run(
    run: Run, *, columns: Mapping[str, str] | None = None, order: str | None = None
) -> dict[str, dict[str, float]]:
    """What does this run hold? {topic: {document: score}}, with higher scores first in the ranking.

    The forms, keywords and errors are those of `Evaluator`, which needs no such step.

    >>> read_run([("q1", "a", 0.5)])
    {'q1': {'a': 0.5}}
    """
    return dict(iter(TopicReader(run, "run", columns=columns, order=order)))


def read_qrels(
    qrels: Qrels, *, columns: Mapping[str, str] | None = None, fractional_grades: bool = False
) -> dict[str, dict[str, float]]:
    """What do these qrels hold? {topic: {document: grade}}.

    The forms, keywords and errors are those of `Evaluator`, which needs no such step.

    >>> read_qrels([("q1", "a", 2)])
    {'q1': {'a': 2}}
    """
    return dict(iter(TopicReader(qrels, "qrels", columns=columns, fractional_grades=fractional_grades)))
