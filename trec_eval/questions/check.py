# SPDX-License-Identifier: MIT
"""Check runs before they are submitted or scored, and see how score files are read."""

from __future__ import annotations

import shlex

from .._checks import whole
from ..errors import listed
from ..formats.rankings.runs_and_qrels import ranking_options, require_used
from ..formats.scores.reading import LayoutError, Reading
from ..scores import Scores
from ..scoring.naming import named_runs
from .check_rule import Rules, check, judged
from .check_words import CheckReport, ScoresCheckReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from concurrent.futures import Executor
    from typing import Any

    from .argument_types import Measures, Qrels, Runs, Source
    from .check_rule import RunCheck


class RunChecks(Result):
    """What `check_runs` found. It has a row for each run."""

    _report: CheckReport

    @property
    def runs(self) -> Mapping[str, RunCheck]:
        """Each run's figures, errors and warnings, by name."""
        return {each.run: each for each in self._report.checks}

    @property
    def passed(self) -> bool:
        """Whether no run has an error. Warnings do not count. It is also the truth value of the result."""
        return not any(each.errors for each in self._report.checks)

    @property
    def exit_code(self) -> int:
        """0 if it passed, else 2."""
        return 0 if self.passed else 2

    def __bool__(self) -> bool:
        return self.passed


def check_runs(
    qrels: Qrels,
    runs: Runs,
    *,
    max_depth: int | None = None,
    columns: Mapping[str, str] | None = None,
    order: str | None = None,
    fractional_grades: bool = False,
    encoding: str = "utf-8",
    systems: str | None = None,
    executor: Executor | None = None,
) -> RunChecks:
    """Are these runs sound? A bad run does not raise, but gets an error in its row, and the others are still checked.

    It is an error if a run cannot be read, is empty, shares no topic with the qrels, or passes `max_depth`. Unanswered
    topics, scores that contradict ranks, mixed tags and copies of an earlier run are warnings.

    Args:
        runs: {name: run}, or a list of paths.
        max_depth: The most documents that a topic may have.
        columns: As for `Evaluator`, and so are `order`, `fractional_grades`, `encoding` and `systems`.
        executor: Reads the runs in parallel.

    Raises:
        InputError: The qrels cannot be read, or an argument is not legal.

    >>> result = check_runs({"q": {"a": 1}}, {"good": {"q": ["a", "b"]}, "deep": {"q": ["a", "b", "c"]}}, max_depth=2)
    >>> result.passed, result.runs["good"].judged_at_10, result.runs["deep"].errors
    (False, 0.5, ("has more than 2 documents in 1 topic ('q')",))
    """
    max_depth = None if max_depth is None else whole("max_depth", max_depth, 1)
    reading = ranking_options(
        columns=columns, order=order, fractional_grades=fractional_grades, encoding=encoding, systems=systems
    )
    named, judgments = named_runs(runs, "runs"), judged(qrels, reading)
    checks, used_in_runs = check(Rules(qrels=judgments.topics, max_depth=max_depth, reading=reading), named, executor)
    notes = list(judgments.findings.notes)
    result = RunChecks(CheckReport(checks=checks, topics=len(judgments.topics), max_depth=max_depth, remarks=notes))
    if result.passed:  # Else a run that could not be read may have had the columns.
        require_used(reading, judgments.findings.used_roles | used_in_runs)
    return result


class ScoresCheck(Result):
    """What `check_scores` found. It has a row for each column of each source, with its kind, role and a sample."""

    _report: ScoresCheckReport

    @property
    def arguments(self) -> tuple[str, ...]:
        """The words of a command line that state this reading outright. There are none after an error."""
        return tuple(self._report.arguments)

    @property
    def error(self) -> str | None:
        """Why the columns could not be given their roles, or None if they could."""
        return self._report.error

    @property
    def passed(self) -> bool:
        """Whether the sources can be read as they are. It is also the truth value of the result."""
        return self.error is None

    @property
    def exit_code(self) -> int:
        """0 if it passed, else 2."""
        return 0 if self.passed else 2

    def __bool__(self) -> bool:
        return self.passed


def check_scores(sources: Source, measures: Measures | None = None, **options: Any) -> ScoresCheck:
    """Show how `Scores.read` reads these sources, given the same arguments.

    If the roles of the columns are in doubt, this does not raise: the result has the error beside the columns.

    Raises:
        InputError: A source has no rows and columns to show, or an argument is not legal.

    >>> log = [{"id": "a", "answer": "Paris", "acc": 1}, {"id": "b", "answer": "Rome", "acc": 0}]
    >>> result = check_scores({"mine": log})
    >>> result.passed, "topic=id" in result.arguments
    (True, True)
    """
    try:
        scores = Scores.read(sources, measures, **options)
    except LayoutError as error:
        return ScoresCheck(ScoresCheckReport(sources=error.sources, error=error.problem))
    reading = scores.panel.reading or Reading()
    words = [word for option in reading.arguments for word in _as_words(*option)]
    notes = [note for note in scores.notes if note != reading.line]
    line = reading.line or f"Read the saved scores of {listed(scores.systems)} on {listed(scores.measures)}."
    result = ScoresCheck(ScoresCheckReport(sources=reading.sources, line=line, arguments=words, remarks=notes))
    return result.with_hint("These options say the same outright:", shlex.join(words)) if words else result


def _as_words(flag: str, value: str | None = None) -> list[str]:
    """Joins a value that starts with a dash to its flag, since it would otherwise be taken for another flag."""
    if value is None:
        return [flag]
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]
