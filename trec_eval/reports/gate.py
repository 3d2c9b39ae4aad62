# SPDX-License-Identifier: MIT
"""A gate's verdict in words, and the evidence for it."""

from __future__ import annotations

from math import inf

from ..analyses.gate import EXIT_CODES
from ..numerics.guard import MOST_TOPICS
from ..render.document import Cell, Document, Table, count, decimal, difference, percent, pvalue, score
from ..render.report import Report
from .comparison import design_tables, topic_plots, worst_topics
from .wording import design_phrases, heading, procedure_phrase, procedure_settings, some, topics_phrase, unit_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.comparison import Comparison
    from ..analyses.gate import Check, Gate, GroupCheck
    from ..render.plots import Plot
    from ..render.report import Style

_WORST_TOPICS = 5
_TONES = {"pass": 1, "regression": -1}


def _gain(comparison: Comparison) -> float:
    return comparison.estimate.mean * comparison.sample.sign + 0.0


def _moved(comparison: Comparison) -> str:
    gain = _gain(comparison)
    return f"{'a gain' if gain > 0 else 'a loss'} of {decimal(abs(gain))}" if gain else "no change in the mean"


def _outcome(verdict: str) -> Cell:
    return Cell(text=verdict, tone=_TONES.get(verdict, 0), bold=verdict == "regression")


def _measures(checks: Sequence[Check]) -> str:
    return some(check.comparison.sample.measure for check in checks)


class GateReport(Report):
    gate: Gate

    @property
    def _comparisons(self) -> list[Comparison]:
        return [check.comparison for check in self.gate.checks]

    @property
    def _names(self) -> tuple[str, str]:
        """The candidate and the baseline."""
        return self.gate.checks[0].comparison.names

    @property
    def margin(self) -> float | dict[str, float]:
        margins = {str(check.comparison.sample.measure): check.margin for check in self.gate.checks}
        return self.gate.checks[0].margin if len(set(margins.values())) == 1 else margins

    def _margin_of(self, group: GroupCheck) -> float:
        measure = group.comparison.sample.measure
        return next(check.margin for check in self.gate.checks if check.comparison.sample.measure == measure)

    def verdict(self) -> list[str]:
        gate, (candidate, baseline) = self.gate, self._names
        deciding = [check for check in gate.checks if check.verdict == gate.verdict]
        failed = [each for each in gate.groups if each.failed]
        if gate.verdict == "unchanged":
            sentences = [
                f"UNCHANGED: {candidate} and {baseline} score the same on every topic and measure. That says nothing "
                "about topics that were not tested."
            ]
        elif gate.verdict == "pass":
            margin = "the margin" if isinstance(self.margin, dict) else f"{self.margin:g}"
            sentences = [
                f"PASS: on {_measures(deciding)}, a loss of {margin} or more from {baseline} to {candidate} "
                "is ruled out."
            ]
        elif gate.verdict == "regression":
            slices = [
                f"{each.comparison.sample.measure} in the slice {each.comparison.sample.group}" for each in failed
            ]
            places = some([*(check.comparison.sample.measure for check in deciding), *slices])
            sentences = [f"REGRESSION: {candidate} is significantly worse than {baseline} on {places}."]
        else:
            sentences = [
                f"INCONCLUSIVE: on {_measures(deciding)}, {candidate} is not shown to be within the margin "
                f"of {baseline}."
            ]
        order = list(EXIT_CODES)
        sentences += map(self._evidence, sorted(gate.checks, key=lambda check: order.index(check.verdict)))
        sentences += [
            f"{heading(each.comparison.sample)} in {each.comparison.sample.group}: {_moved(each.comparison)}, "
            f"significantly beyond the margin of {self._margin_of(each):g}."
            for each in failed
        ]
        if gate.verdict == "inconclusive":
            sentences += self._outlook(deciding)
        if gate.assumed_higher:
            sentences.append("The score has no name, so higher is taken to be better.")
        return sentences

    def _evidence(self, check: Check) -> str:
        text = f"{heading(check.comparison.sample)}: {_moved(check.comparison)}"
        if check.lower_bound > -inf and check.verdict != "unchanged":
            bound = decimal(abs(check.lower_bound))
            text += (
                f", and the loss could be as much as {bound}"
                if check.lower_bound < 0
                else f", with a lower bound of {bound}"
            )
        outcome = f" ({check.verdict})" * (len(self.gate.checks) > 1)
        return f"{text}; the margin is {check.margin:g}{outcome}."

    def _outlook(self, deciding: Sequence[Check]) -> list[str]:
        sample, sentences = deciding[0].comparison.sample, []
        if any(check.lower_bound == -inf for check in deciding):
            if not self.gate.procedure.test.method.critical:
                return ["There are too few degrees of freedom for any bound. More seeds or topics would give one."]
            return ["Too few topics differ, or too few resamples were drawn, for a bootstrap bound. Use paired_t."]
        if same := [check for check in deciding if check.identical]:
            least = decimal(-min(check.lower_bound for check in same))
            sentences.append(
                f"The scores on {_measures(same)} are identical, but a rare failure could go unseen: these "
                f"{sample.size:,} topics can show only a margin above {least}."
            )
        needs = [check.topics_needed for check in deciding if check.topics_needed]
        if len(needs) == len(deciding):
            sentences.append(
                f"Roughly {max(needs):,} topics in all would settle it, if the observed difference is the true one."
            )
        elif any(_gain(check.comparison) <= -check.margin for check in deciding):
            sentences.append(
                "The observed gain does not clear the margin, so more topics are unlikely to make it pass."
            )
        elif sample.seed_noise or sample.strata[0].human:
            sentences.append(
                f"More {'seeds or topics' if sample.seed_noise else 'human-judged topics'} would narrow the bound."
            )
        else:
            sentences.append(f"It would take more than {MOST_TOPICS:,} topics to settle it.")
        if len(same) == len(self.gate.checks):
            sentences.append("To let identical scores through, use --pass-unchanged (pass_unchanged=True).")
        return sentences

    def _conditions(self) -> list[str]:
        samples = [each.sample for each in self._comparisons]
        return [procedure_phrase(self.gate.procedure, len(samples)), *design_phrases(samples)]

    def _bound_name(self) -> str:
        method = self.gate.procedure.test.method
        return "guarded t" + f", or {method.interval_name} if lower" * bool(method.critical)

    def document(self, style: Style) -> Document:
        gate, (candidate, baseline) = self.gate, self._names
        level = 1 - gate.procedure.alpha
        rows: list[list[Cell | str]] = [
            [
                heading(check.comparison.sample),
                _outcome(check.verdict),
                *self._scores(check.comparison),
                difference(check.lower_bound),
                Cell(text=f"{check.margin:g}", scores=(check.margin,)),
                pvalue(check.p_worse),
            ]
            for check in gate.checks
        ]
        change = "diff" if all(each.sample.sign > 0 for each in self._comparisons) else "gain"
        scores = ["topics", "baseline", "candidate", change]
        tables = [
            Table(
                title="Gate",
                header=["measure", "outcome", *scores, "lower bound", "margin", "p worse"],
                rows=rows,
                caption=f"A measure passes when the one-sided {percent(level)} lower bound "
                f"({self._bound_name()}) of its "
                f"{change} is above minus its margin. For p worse: {'; '.join(self._conditions())}.",
            )
        ]
        if gate.groups:
            tables.append(self._groups(scores))
        tables += [*design_tables(self._comparisons, level), *worst_topics(self._comparisons, _WORST_TOPICS)]
        return Document(
            title=f"Gate: {candidate} against {baseline}", tables=tables, verdict=self.verdict(), outcome=gate.verdict
        )

    def _scores(self, comparison: Comparison) -> list[Cell]:
        means = comparison.sample.means
        return [
            count(comparison.sample.size),
            score(means[comparison.b]),
            score(means[comparison.a]),
            difference(_gain(comparison)),
        ]

    def _groups(self, scores: list[str]) -> Table:
        rows: list[list[Cell | str]] = [
            [heading(each.comparison.sample), str(each.comparison.sample.group), *self._scores(each.comparison)]
            for each in self.gate.groups
        ]
        if len(self._comparisons[0].sample.strata) > 1:
            caption = "The gate decides on the average alone."
            return Table(title="By collection", header=["measure", "collection", *scores], rows=rows, caption=caption)
        for row, each in zip(rows, self.gate.groups):
            row.insert(2, _outcome("regression" if each.failed else "no finding"))
            row.append(pvalue(each.p_beyond))
        return Table(
            title="By slice",
            header=["measure", "slice", "outcome", *scores, "p beyond margin"],
            rows=rows,
            caption="A slice fails the gate if a one-sided t-test finds its loss beyond the margin, after "
            "Holm correction "
            "over slices and measures. No finding does not show that it is within the margin.",
        )

    def rows(self) -> list[dict[str, Any]]:
        def row(comparison: Comparison, margin: float, **found: Any) -> dict[str, Any]:
            sample = comparison.sample
            return {
                "measure": sample.measure,
                "baseline_score": sample.means[comparison.b],
                "candidate_score": sample.means[comparison.a],
                "diff": comparison.estimate.mean,
                **dict.fromkeys(("lower_bound", "p_worse", "outcome")),
                "topics": sample.size,
                "topics_needed": None,
                "margin": margin,
                "better": "higher" if sample.sign > 0 else "lower",
                **({"group": sample.group, "p_beyond_margin": None} if self.gate.groups else {}),
                **found,
            }

        return [
            row(
                c.comparison,
                c.margin,
                lower_bound=c.lower_bound,
                p_worse=c.p_worse,
                outcome=c.verdict,
                topics_needed=c.topics_needed,
            )
            for c in self.gate.checks
        ] + [
            row(
                each.comparison,
                self._margin_of(each),
                p_beyond_margin=each.p_beyond,
                outcome="regression" if each.failed else None,
            )
            for each in self.gate.groups
        ]

    def settings(self) -> dict[str, Any]:
        return {
            "verdict": self.gate.verdict,
            "exit_code": EXIT_CODES[self.gate.verdict],
            **({} if isinstance(self.margin, dict) else {"margin": self.margin}),
            "baseline": self._names[1],
            "candidate": self._names[0],
            **procedure_settings(self.gate.procedure, len(self.gate.checks)),
        }

    def extras(self) -> dict[str, Any]:
        worst = [
            {"measure": each.sample.measure, "topic": each.sample.topics[at], "diff": each.differences.values[at]}
            for each in self._comparisons
            for at in each.worst(_WORST_TOPICS)
        ]
        return {"summary": self.verdict(), "worst_topics": worst}

    def method(self) -> str:
        margins = ", ".join(f"{check.margin:g} on {check.comparison.sample.measure}" for check in self.gate.checks)
        slices = ["no slice may lose significantly more"] * (
            bool(self.gate.groups) and len(self._comparisons[0].sample.strata) == 1
        )
        topics = topics_phrase([each.sample for each in self._comparisons])
        return (
            f"{self._names[0]} was tested for non-inferiority to {self._names[1]}, with a margin of {margins} "
            f"({'; '.join([topics, f'lower bounds by {self._bound_name()}', *slices, *self._conditions()])})"
        )

    def notes(self) -> Sequence[str]:
        return self.gate.notes

    def plots(self) -> list[Plot]:
        from ..render.plots import Interval, Intervals

        rows: dict[tuple[str | None, bool], list[Interval]] = {}
        for check in self.gate.checks:
            rows.setdefault((unit_of(check.comparison.sample), check.margin > 0), []).append(
                Interval(
                    label=heading(check.comparison.sample),
                    estimate=_gain(check.comparison),
                    low=check.lower_bound,
                    high=inf,
                    direction=-(check.verdict == "regression"),
                    tone=_TONES.get(check.verdict, 0),
                    margin=-check.margin or None,
                )
            )
        bounds = [
            Intervals(
                title=f"Gain of {self._names[0]} on {self._names[1]}",
                caption="Mean gains with one-sided bounds. To pass, a line must stay to the right of "
                + ("its dashed margin." if has_margin else "zero."),
                rows=each,
                axis="Mean gain",
            )
            for (_, has_margin), each in rows.items()
        ]
        return [*bounds, *topic_plots(self._comparisons)]
