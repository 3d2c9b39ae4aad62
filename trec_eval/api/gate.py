# SPDX-License-Identifier: MIT
"""The result of a release gate."""

from __future__ import annotations

from .._records import Record
from ..analyses.comparison import largest_loss
from ..analyses.gate import EXIT_CODES
from ..errors import visible
from ..reports.gate import GateReport
from .comparison import ComparisonResult
from .result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..analyses.gate import Gate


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


class GateResult(Result):
    """Is the candidate shown to lose less than the margin? It is true only if it may ship. See `Scores.gate`.

    >>> from trec_eval import demo_scores
    >>> result = demo_scores().gate("baseline", "pruned", margin=0.01)
    >>> result.verdict, result.exit_code, bool(result)
    ('regression', 1, False)
    """

    _gate: Gate
    _view: GateReport

    def __init__(self, gate: Gate) -> None:
        report = GateReport(gate=gate)
        super().__init__(report)
        vars(self).update(_gate=gate, _view=report)

    @property
    def baseline(self) -> str:
        """Its name."""
        return self._gate.checks[0].comparison.names[1]

    @property
    def candidate(self) -> str:
        """Its name."""
        return self._gate.checks[0].comparison.names[0]

    @property
    def margin(self) -> float | dict[str, float]:
        """One number, or {measure: margin} if they differ."""
        return self._view.margin

    @property
    def verdict(self) -> str:
        """One of "pass", "regression" and "inconclusive", or with `pass_unchanged` also "unchanged"."""
        return self._gate.verdict

    @property
    def exit_code(self) -> int:
        """0 for pass and unchanged, 1 for regression and 3 for inconclusive."""
        return EXIT_CODES[self.verdict]

    @property
    def passed(self) -> bool:
        """Whether the exit code is 0."""
        return not self.exit_code

    @property
    def worst(self) -> tuple[str, str, str] | None:
        """Where to look first, as in `ResultsTable.worst`."""
        return largest_loss(check.comparison for check in self._gate.checks)

    @property
    def checks(self) -> tuple[GateCheck, ...]:
        """One for each measure."""
        return tuple(
            GateCheck(
                comparison=ComparisonResult(check.comparison),
                verdict=check.verdict,
                margin=check.margin,
                lower_bound=check.lower_bound,
                p_worse=check.p_worse,
                topics_needed=check.topics_needed,
            )
            for check in self._gate.checks
        )

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        """The verdict without the tables, and then the notes, a sentence to a line."""
        return "\n".join(map(visible, [*self._view.verdict(), *self.notes]))
