# SPDX-License-Identifier: MIT
"""The result of a release gate."""

from __future__ import annotations

from ..._records import ReadOnlyDict, Record
from ...engine.comparison import largest_loss
from ...errors import visible
from ..compare.two_systems import ComparisonResult
from ..result import ReportResult as Result
from .rule import EXIT_CODES
from .words import GateReport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .rule import Check, Gate


class GateCheck(Record):
    """One measure of a gate.

    `lower_bound` is on the candidate's gain, which is minus the difference where lower is better; the measure passes
    if it is above -`margin`. `p_worse` is one-sided, and corrected over the measures. `topics_needed` is a rough count
    that would make an inconclusive measure pass, or None.
    """

    comparison: ComparisonResult
    verdict: str
    margin: float
    lower_bound: float
    p_worse: float
    topics_needed: int | None


def _public(check: Check) -> GateCheck:
    fields = {name: getattr(check, name) for name in ("verdict", "margin", "lower_bound", "p_worse", "topics_needed")}
    return GateCheck(comparison=ComparisonResult(check.comparison), **fields)


class GateResult(Result):
    """Is the candidate shown to lose less than the margin? It is true only if it may ship. See `Scores.gate`.

    `verdict` is "pass", "regression" or "inconclusive", or with `pass_unchanged` also "unchanged". `exit_code` is then
    0, 1, 3 or 0, and `passed` says whether it is 0. `baseline` and `candidate` are names. `margin` is one number, or
    {measure: margin} if they differ. `checks` has one entry for each measure, and `worst` is as in `ResultsTable`.

    >>> from trec_eval import demo_scores
    >>> result = demo_scores().gate("baseline", "pruned", margin=0.01)
    >>> result.verdict, result.exit_code, bool(result)
    ('regression', 1, False)
    """

    baseline: str
    candidate: str
    margin: float | dict[str, float]
    verdict: str
    exit_code: int
    passed: bool
    checks: tuple[GateCheck, ...]
    worst: tuple[str, str, str] | None
    _view: GateReport

    def __init__(self, gate: Gate) -> None:
        report = GateReport(gate=gate)
        super().__init__(report)
        candidate, baseline = gate.checks[0].comparison.names
        vars(self).update(
            baseline=baseline,
            candidate=candidate,
            margin=ReadOnlyDict(report.margin) if isinstance(report.margin, dict) else report.margin,
            verdict=gate.verdict,
            exit_code=EXIT_CODES[gate.verdict],
            passed=not EXIT_CODES[gate.verdict],
            checks=tuple(map(_public, gate.checks)),
            worst=largest_loss(check.comparison for check in gate.checks),
            _view=report,
        )

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        """The verdict without the tables, and then the notes, a sentence to a line."""
        return "\n".join(map(visible, dict.fromkeys([*self._view.verdict(), *self.notes])))
