# SPDX-License-Identifier: MIT
"""A release gate: a test of non-inferiority on every measure."""

from __future__ import annotations

from math import inf

from .._checks import positive
from .._records import Record
from ..errors import InputError, quoted
from ..numerics.differences import Differences
from ..numerics.planning import topics_needed
from ..render.document import Cell, Document, Table, count, decimal, difference, number, percent, pvalue
from ..render.presentable import Presentable
from .comparison import ComparisonResult, compared
from .comparison_view import MOST_TOPIC_PLOTS, some, topic_plot, worst_topics
from .pairing import pair_systems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence
    from typing import Any

    from ..render.plots import Plot
    from .procedure import Procedure
    from .score_table import ScoreTable

_EXIT_CODES = {"regression": 1, "inconclusive": 3, "pass": 0}  # Worst first.
_WORST_TOPICS = 5


class GateCheck(Record):
    """One measure. `topics_needed` is a rough count that would settle an inconclusive one."""

    comparison: ComparisonResult
    verdict: str
    lower_bound: float
    p_worse: float  # One-sided, and corrected over the measures.
    topics_needed: int | None


class GateResult(Presentable, Record):
    """`verdict` is "pass", "regression" or "inconclusive". The result is true only if it passes."""

    baseline: str
    candidate: str
    margin: float
    checks: tuple[GateCheck, ...]
    _procedure: Procedure

    @property
    def verdict(self) -> str:
        return next(verdict for verdict in _EXIT_CODES if any(check.verdict == verdict for check in self.checks))

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.passed

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def _settings(self) -> dict[str, Any]:
        outcome = {"verdict": self.verdict, "exit_code": self.exit_code, "margin": self.margin}
        settings = self._procedure.settings(len(self.checks))
        return {**outcome, "baseline": self.baseline, "candidate": self.candidate, **settings}

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "measure": check.comparison.measure,
                "baseline_score": check.comparison.mean_b,
                "candidate_score": check.comparison.mean_a,
                "diff": check.comparison.mean_diff,
                "lower_bound": check.lower_bound,
                "p_worse": check.p_worse,
                "outcome": check.verdict,
                "topics": check.comparison.n,
                "topics_needed": check.topics_needed,
            }
            for check in self.checks
        ]

    def _extras(self) -> dict[str, Any]:
        worst = [
            {"measure": check.comparison.measure, "topic": topic, "diff": diff}
            for check in self.checks
            for topic, diff in check.comparison.worst_topics(_WORST_TOPICS)
        ]
        return {"worst_topics": worst}

    def _conditions(self) -> list[str]:
        notes = (note for check in self.checks for note in check.comparison._notes)
        return [self._procedure.describe(len(self.checks)), *dict.fromkeys(notes)]

    def _method(self) -> str:
        return (
            f"{self.candidate} was tested for non-inferiority to {self.baseline}, with a margin of {self.margin:g} on "
            f"{self.checks[0].comparison.n:,} topics ({'; '.join(self._conditions())})"
        )

    def _verdict(self) -> list[str]:
        deciding = [check for check in self.checks if check.verdict == self.verdict]
        measures = some([check.comparison.measure or "" for check in deciding])
        if self.passed:
            return [
                f"PASS: on {measures}, a loss of {self.margin:g} or more from {self.baseline} to "
                f"{self.candidate} is ruled out."
            ]
        if self.verdict == "regression":
            return [f"REGRESSION: {self.candidate} is significantly worse than {self.baseline} on {measures}."]
        if any(check.lower_bound == -inf for check in deciding):
            return [
                f"INCONCLUSIVE: on {measures}, too few topics differ, or too few resamples were drawn, for a "
                "bootstrap bound. Use paired_t."
            ]
        needs = [check.topics_needed for check in deciding if check.topics_needed]
        outlook = "The difference is so close to the margin that more topics are unlikely to settle it."
        if len(needs) == len(deciding):
            outlook = (
                f"Roughly {max(needs):,} topics in all would settle it, if the observed difference is the true one."
            )
        lowest = decimal(-min(check.lower_bound for check in deciding))
        return [
            f"INCONCLUSIVE: on {measures}, {self.candidate} could be as much as {lowest} below {self.baseline}; the "
            f"margin is {self.margin:g}.",
            outlook,
        ]

    def _document(self) -> Document:
        rows: list[list[Cell | str]] = [
            [
                row["measure"],
                count(row["topics"]),
                number(row["baseline_score"]),
                number(row["candidate_score"]),
                difference(row["diff"]),
                difference(row["lower_bound"]),
                pvalue(row["p_worse"]),
                row["outcome"],
            ]
            for row in self._rows()
        ]
        table = Table(
            title="Gate",
            header=["measure", "topics", self.baseline, self.candidate, "diff", "lower bound", "p worse", "outcome"],
            rows=rows,
            caption=f"A measure passes when the one-sided {percent(1 - self._procedure.alpha)} lower bound "
            f"({self._procedure.test.interval_name}) is above {0 - self.margin:g}. For p worse: "
            f"{'; '.join(self._conditions())}.",
        )
        worst = worst_topics([check.comparison for check in self.checks], _WORST_TOPICS)
        return Document(
            title=f"Gate: {self.candidate} against {self.baseline}", tables=[table, *worst], verdict=self._verdict()
        )

    def _plots(self) -> list[Plot]:
        from ..render.plots import Intervals

        bounds = Intervals(
            title=f"{self.candidate} minus {self.baseline}",
            caption="Mean differences with one-sided bounds. To pass, a line must stay to the right of the "
            "dashed margin.",
            rows=[
                (row["measure"], row["diff"], row["lower_bound"], inf, -(row["outcome"] == "regression"))
                for row in self._rows()
            ],
            axis="Mean difference",
            margin=self.margin,
        )
        return [bounds, *(topic_plot(check.comparison) for check in self.checks[:MOST_TOPIC_PLOTS])]


def _lower_bound(comparison: ComparisonResult, absent: Container[str], alpha: float) -> float:
    """With the candidate's absent topics at zero, or at the top score if that is less favourable.

    A zero can erase a large win, and with it enough variance to raise the bound.
    """
    test = comparison._test.replace(alternative="greater")
    bound = test.interval(comparison._differences, 1 - alpha)[0]
    if absent:
        top = max(*comparison._a, *comparison._b)
        scores = [top if topic in absent else score for topic, score in zip(comparison._topics, comparison._a)]
        bound = min(bound, test.interval(Differences.between(scores, comparison._b), 1 - alpha)[0])
    return bound


def _topics_to_settle(comparison: ComparisonResult, margin: float, alpha: float) -> int | None:
    """Enough to pass if the difference is above -margin, and otherwise to show a regression."""
    room = comparison.mean_diff + margin
    try:
        needed = topics_needed(
            room if room > 0 else -comparison.mean_diff, comparison.sd_diff, 0.8, alpha, alternative="greater"
        )
    except InputError:
        return None
    return max(needed, comparison.n + 1)


def gate(
    tables: Sequence[ScoreTable],
    baseline: str,
    candidate: str,
    margin: float,
    procedure: Procedure,
    missing: str = "error",
) -> GateResult:
    """Passing needs every measure, so it needs no correction (an intersection-union test). Failing does."""
    margin = positive("margin", margin, or_zero=True)
    if missing == "skip":
        raise InputError('the gate does not take missing="skip": dropping hard topics must never help; use "zero"')
    procedure = procedure.replace(test=procedure.test.replace(alternative="less"))
    names = [candidate, baseline]
    worse = []
    for table in tables:
        if table._measure.definition.lower_is_better:
            raise InputError(f"the gate needs measures on which higher is better, and {table.measure} is not one")
        paired = pair_systems(table, names, missing)
        # A zero that stands in for the baseline's empty cell would be a gift to the candidate.
        if len(table[baseline]) < len(table.topics):
            raise InputError(f"the gate needs a score for every topic from the baseline, {quoted(baseline)}")
        worse.append(compared(paired, names, 0, 1, procedure.test))
    checks = []
    for table, each, p_worse in zip(tables, worse, procedure.adjust([each.pvalue for each in worse])):
        dropped = set(table._unanswered.get(candidate, ())) - set(table._unanswered.get(baseline, ()))
        lower = _lower_bound(each, dropped | (set(table.topics) - table[candidate].keys()), procedure.alpha)
        clears = lower + margin > each._differences.tolerance
        verdict = "pass" if clears else "regression" if procedure.direction(each.mean_diff, p_worse) else "inconclusive"
        needed = (
            _topics_to_settle(each, margin, procedure.alpha) if verdict == "inconclusive" and lower > -inf else None
        )
        checks.append(
            GateCheck(comparison=each, verdict=verdict, lower_bound=lower, p_worse=p_worse, topics_needed=needed)
        )
    return GateResult(baseline=baseline, candidate=candidate, margin=margin, checks=tuple(checks), _procedure=procedure)
