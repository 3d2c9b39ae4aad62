# SPDX-License-Identifier: MIT
"""Runs and qrels as plain dicts."""

from __future__ import annotations

from .errors import InputError, warn
from .formats.rankings.reader import RunReader, ranking_options, read_topics_of_qrels, require_chosen, require_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .formats.options import ReadingOptions
    from .formats.rankings.reader import Findings
    from .questions.argument_types import Qrels, Run


def read_run(
    run: Run,
    *,
    order: str | None = None,
    strict_order: bool = True,
    columns: Mapping[str, str] | None = None,
    systems: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, dict[str, float]]:
    """What does this run hold? {topic: {document: score}}, with higher scores first in the ranking.

    It reads every form that `Evaluator` does, which needs no such step. Each keyword means what it does there.

    >>> read_run([("q1", "a", 0.5)])
    {'q1': {'a': 0.5}}
    """
    options = ranking_options(
        order=order, strict_order=strict_order, columns=columns, systems=systems, encoding=encoding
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
