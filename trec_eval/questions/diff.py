# SPDX-License-Identifier: MIT
"""The results of `Evaluator.diff`."""

from __future__ import annotations

from functools import cached_property

from .diff_rule import diff
from .diff_words import DiffReport, UnjudgedReport
from .result import ReportResult as Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from .diff_rule import TopicDiff


class RunDiff(Result):
    """Two runs' rankings side by side, as `Evaluator.diff` returns them. It has a row for each topic and rank."""

    _report: DiffReport

    @property
    def topics(self) -> Mapping[str, TopicDiff]:
        """The topics shown, by id: those that were named, or those that lost most and then those that gained most."""
        return {each.topic: each for each in self._report.diff.shown}

    @property
    def mean_diff(self) -> float:
        """Candidate - baseline, over all topics."""
        found = self._report.diff
        return found.outcome.difference if found.outcome else next(iter(found.differences.values()))

    @cached_property
    def unjudged(self) -> UnjudgedBounds | None:
        """What the unjudged documents could change. None unless the measure is P@k or nDCG@k, with those kept in."""
        found = self._report.diff
        return None if found.unjudged is None else UnjudgedBounds(UnjudgedReport(diff=found, unjudged=found.unjudged))


class UnjudgedBounds(Result):
    """Could judging the unjudged documents in either top k change the verdict?

    Its rows are the documents to judge, so `to_csv()` is a judge's work sheet.

    >>> from trec_eval import Evaluator
    >>> bounds = Evaluator({"q": {"a": 1}}, "P@2").diff({"q": ["a", "b"]}, {"q": ["c", "a"]}).unjudged
    >>> bounds.lower, bounds.upper, bounds.judge_next
    (-0.5, 0.5, (('q', 'b'), ('q', 'c')))
    """

    _report: UnjudgedReport

    @property
    def lower(self) -> float:
        """The least that the mean of candidate - baseline can be. Some judging gives exactly this."""
        return self._report.unjudged.bounds[0]

    @property
    def upper(self) -> float:
        """The most that it can be."""
        return self._report.unjudged.bounds[1]

    @property
    def sign_is_safe(self) -> bool:
        """Whether one run is ahead under every judging."""
        return bool(self._report.unjudged.sign)

    @property
    def verdict_is_safe(self) -> bool:
        """Whether one run is significantly better under every judging, or no judging changes anything."""
        return self._report.unjudged.verdict_is_safe

    @cached_property
    def judge_next(self) -> tuple[tuple[str, str], ...]:
        """Each (topic, document) whose grade could change the difference, those with most effect first."""
        return tuple((topic, document) for _, _, topic, document in sorted(self._report.unjudged.queue()))


def run_diff(*arguments: Any) -> RunDiff:
    return RunDiff(DiffReport(diff=diff(*arguments)))
