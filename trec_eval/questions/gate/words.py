# SPDX-License-Identifier: MIT
"""A gate's verdict in words, and the evidence for it."""

from __future__ import annotations

from functools import cached_property
from math import inf

from ...errors import counted
from ...numerics.guard import MOST_TOPICS
from ...render.document import Cell, Document, Table, count, decimal, difference, percent, pvalue, score
from ...render.report import Report, Style
from ..compare.two_systems_words import design_tables, interval_plots, topic_plots, worst_topics
from ..wording import (
    conditions_setting,
    design_phrases,
    heading,
    procedure_phrase,
    procedure_settings,
    shared_prefixes,
    some,
    topics_phrase,
)
from .rule import EXIT_CODES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...render.plots import Plot
    from .rule import Check, Gate

_WORST_TOPICS = 5
_TONES = {"pass": 1, "regression": -1}
_LET_THROUGH = "identical scores are let through, whatever the bound"


def _gain(comparison: Comparison) -> float:
    return comparison.estimate.mean * comparison.sample.sign + 0.0


def _moved(comparison: Comparison) -> str:
    gain = _gain(comparison)
    return f"{'a gain' if gain > 0 else 'a loss'} of {decimal(abs(gain))}" if gain else "no change in the mean"


def _outcome(verdict: str) -> Cell:
    return Cell(text=verdict, tone=_TONES.get(verdict, 0), bold=verdict == "regression")


def _scores(comparison: Comparison) -> list[Cell]:
    size, means = comparison.sample.size, comparison.sample.means
    return [count(size), score(means[comparison.b]), score(means[comparison.a]), difference(_gain(comparison))]


class GateReport(Report):
    gate: Gate

    @property
    def _comparisons(self) -> list[Comparison]:
        return [check.comparison for check in self.gate.checks]

    @property
    def _names(self) -> tuple[str, str]:
        """The candidate and the baseline."""
        return self.gate.checks[0].comparison.names

    @cached_property
    def _margins(self) -> dict[Any, float]:
        return {check.comparison.sample.measure: check.margin for check in self.gate.checks}

    @property
    def margin(self) -> float | dict[str, float]:
        return self.gate.checks[0].margin if len(set(self._margins.values())) == 1 else dict(self._margins)

    @property
    def _group_noun(self) -> str:
        return "slice" if len(self._comparisons[0].sample.strata) == 1 else "collection"

    @property
    def _worst_first(self) -> list[Check]:
        return sorted(self.gate.checks, key=lambda check: list(EXIT_CODES).index(check.verdict))

    def verdict(self) -> list[str]:
        outcome, (candidate, baseline) = self.gate.verdict, self._names
        deciding = [check for check in self.gate.checks if check.verdict == outcome]
        failed = [each.comparison for each in self.gate.groups if each.failed]
        places = [check.comparison.sample.measure for check in deciding]
        places += [f"{each.sample.measure} in the {self._group_noun} {each.sample.group}" for each in failed]
        margin = "the margin" if isinstance(self.margin, dict) else f"{self.margin:g}"
        claim = {
            "unchanged": f"{candidate} and {baseline} score the same on every topic and measure. That says nothing "
            "about topics that were not tested",
            "pass": f"on {some(places)}, a loss of {margin} or more from {baseline} to {candidate} is ruled out",
            "regression": f"{candidate} is significantly worse than {baseline} on {some(places)}",
            "inconclusive": f"on {some(places)}, {candidate} is not shown to be within the margin of {baseline}",
        }[outcome]
        sentences = [f"{outcome.upper()}: {claim}.", *map(self._evidence, self._worst_first)]
        sentences += [
            f"{heading(each.sample)} in {each.sample.group}: {_moved(each)}, significantly beyond the margin of "
            f"{self._margins[each.sample.measure]:g}."
            for each in failed
        ]
        if outcome == "inconclusive":
            sentences += self._outlook(deciding)
        return [*sentences, *self._cautions()]

    def _cautions(self) -> list[str]:
        gate, sentences = self.gate, list(self.gate.cautions)
        if gate.separator:
            sentences.append(shared_prefixes(gate.separator, "this pass"))
        comparison = gate.checks[0].comparison
        if comparison.sample.seed_noise and not EXIT_CODES[gate.verdict]:
            seeds = len(comparison.sample.strata[0].seeds.get(comparison.a, ())) or 1
            share = 1 - gate.procedure.alpha ** (1 / seeds)
            sentences.append(
                f"The candidate's {counted(seeds, 'seed')} can miss a failure that hits {share:.0%} of its runs."
            )
        if gate.terms.unchecked:
            sentences.append(f"Columns of numbers that were not checked: {some(gate.terms.unchecked)}.")
        return sentences

    def _evidence(self, check: Check) -> str:
        text = f"{heading(check.comparison.sample)}: {_moved(check.comparison)}"
        if check.lower_bound > -inf and check.verdict != "unchanged":
            words = "and the loss could be as much as" if check.lower_bound < 0 else "with a lower bound of"
            text += f", {words} {decimal(abs(check.lower_bound))}"
        outcome = f" ({check.verdict})" if len(self.gate.checks) > 1 else ""
        text += f"; the margin is {check.margin:g}"
        if check.worst:
            text += f", and the worst score {check.worst:g}"
        return f"{text}{outcome}."

    def _outlook(self, deciding: Sequence[Check]) -> list[str]:
        sample, sentences = deciding[0].comparison.sample, []
        if any(check.lower_bound == -inf for check in deciding):
            if not self.gate.procedure.test.method.critical:
                return ["There are too few degrees of freedom for any bound. More seeds or topics would give one."]
            return ["Too few topics differ, or too few resamples were drawn, for a bootstrap bound. Use paired_t."]
        if same := [check for check in deciding if check.identical]:
            least = decimal(-min(check.lower_bound for check in same))
            measures = some(check.comparison.sample.measure for check in same)
            sentences.append(
                f"The scores on {measures} are identical, but a rare failure could go unseen: these "
                f"{sample.size:,} topics can show only a margin above {least}."
            )
        needs = [check.topics_needed for check in deciding if check.topics_needed]
        if len(needs) == len(deciding):
            advice = (
                f"Roughly {max(needs):,} topics in all would settle it, if the observed difference is the true one."
            )
        elif any(_gain(check.comparison) <= -check.margin for check in deciding):
            advice = "The observed gain does not clear the margin, so more topics are unlikely to make it pass."
        elif sample.seed_noise or sample.strata[0].human:
            advice = f"More {'seeds or topics' if sample.seed_noise else 'human-judged topics'} would narrow the bound."
        else:
            advice = f"It would take more than {MOST_TOPICS:,} topics to settle it."
        sentences.append(advice)
        if len(same) == len(self.gate.checks):
            sentences.append("To let identical scores through, use --pass-unchanged (pass_unchanged=True).")
        return sentences

    def _conditions(self) -> list[str]:
        samples = [each.sample for each in self._comparisons]
        phrases = [procedure_phrase(self.gate.procedure, len(samples))]
        if self.gate.groups:
            phrases.append(f"half of alpha for this test, and half for the {self._group_noun}s")
        return [*phrases, *design_phrases(samples)]

    def _bound_name(self) -> str:
        method = self.gate.procedure.test.method
        return f"guarded t, or {method.interval_name} if lower" if method.critical else "guarded t"

    def document(self, style: Style) -> Document:
        gate, (candidate, baseline) = self.gate, self._names
        level = 1 - gate.procedure.alpha
        rows: list[list[Cell | str]] = [
            [
                heading(check.comparison.sample),
                _outcome(check.verdict),
                *_scores(check.comparison),
                difference(check.lower_bound),
                Cell(text=f"{check.margin:g}", scores=(check.margin,)),
                pvalue(check.p_worse),
            ]
            for check in gate.checks
        ]
        for each in (group.comparison for group in gate.groups if group.failed):
            name, margin = f"{heading(each.sample)} in {each.sample.group}", self._margins[each.sample.measure]
            rows.append(
                [name, _outcome("regression"), *_scores(each), "", Cell(text=f"{margin:g}", scores=(margin,)), ""]
            )
        change = "diff" if all(each.sample.sign > 0 for each in self._comparisons) else "gain"
        scores = ["topics", "baseline", "candidate", change]
        bound = f"the one-sided {percent(level)} lower bound ({self._bound_name()})"
        rule = f"{bound} of its {change} is above minus its margin"
        if gate.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        header = ["measure", "outcome", *scores, "lower bound", "margin", "p worse"]
        caption = f"A measure passes when {rule}. For p worse: {'; '.join(self._conditions())}."
        tables = [Table(title="Gate", header=header, rows=rows, caption=caption)]
        if gate.groups:
            tables.append(self._groups(scores))
        tables += [*design_tables(self._comparisons, level), *worst_topics(self._comparisons, _WORST_TOPICS)]
        return Document(
            title=f"Gate: {candidate} against {baseline}", tables=tables, verdict=self.verdict(), outcome=gate.verdict
        )

    def _groups(self, scores: list[str]) -> Table:
        rows: list[list[Cell | str]] = [
            [heading(each.comparison.sample), str(each.comparison.sample.group), *_scores(each.comparison)]
            for each in self.gate.groups
        ]
        noun = self._group_noun
        for row, each in zip(rows, self.gate.groups):
            row.insert(2, _outcome("regression" if each.failed else "no finding"))
            row.append(pvalue(each.p_beyond))
        return Table(
            title=f"By {noun}",
            header=["measure", noun, "outcome", *scores, "p beyond margin"],
            rows=rows,
            caption=f"A {noun} fails the gate if a one-sided t-test finds its loss beyond the margin, at "
            f"{self.gate.failing_alpha:g} after Holm correction over {noun}s and measures. No finding does not show "
            "that it is within the margin.",
        )

    def _row(self, comparison: Comparison) -> dict[str, Any]:
        sample = comparison.sample
        return {
            "measure": sample.measure,
            "baseline_score": sample.means[comparison.b],
            "candidate_score": sample.means[comparison.a],
            "diff": comparison.estimate.mean,
            **dict.fromkeys(("lower_bound", "p_worse", "outcome")),
            "topics": sample.size,
            "topics_needed": None,
            "margin": self._margins[sample.measure],
            "better": "higher" if sample.sign > 0 else "lower",
            **({"group": sample.group, "p_beyond_margin": None} if self.gate.groups else {}),
        }

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for check in self.gate.checks:
            found = {name: getattr(check, name) for name in ("lower_bound", "p_worse", "topics_needed")}
            rows.append({**self._row(check.comparison), **found, "outcome": check.verdict})
        for each in self.gate.groups:
            outcome = "regression" if each.failed else None
            rows.append({**self._row(each.comparison), "p_beyond_margin": each.p_beyond, "outcome": outcome})
        return rows

    def settings(self) -> dict[str, Any]:
        return {
            "verdict": self.gate.verdict,
            "exit_code": EXIT_CODES[self.gate.verdict],
            **({} if isinstance(self.margin, dict) else {"margin": self.margin}),
            "baseline": self._names[1],
            "candidate": self._names[0],
            **procedure_settings(self.gate.procedure, len(self.gate.checks)),
            **conditions_setting(each.sample for each in self._comparisons),
        }

    def extras(self) -> dict[str, Any]:
        worst = [
            {"measure": each.sample.measure, "topic": each.sample.topics[at], "diff": each.differences.values[at]}
            for each in self._comparisons
            for at in each.worst(_WORST_TOPICS)
        ]
        terms = self.gate.terms
        return {
            "summary": self.verdict(),
            "worst_topics": worst,
            "worst_scores": {term.measure.label: term.worst for term in terms.measures},
            "unchecked": list(terms.unchecked),
        }

    def method(self) -> str:
        margins = ", ".join(f"{margin:g} on {measure}" for measure, margin in self._margins.items())
        phrases = [topics_phrase([each.sample for each in self._comparisons]), f"lower bounds by {self._bound_name()}"]
        terms = self.gate.terms.measures
        if worst := [f"{term.worst:g} on {term.measure.label}" for term in terms if term.worst]:
            phrases.append(f"a worst score of {', '.join(worst)}")
        if self.gate.groups:
            phrases.append(f"no {self._group_noun} may lose significantly more")
        if self.gate.verdict == "unchanged":
            phrases.append(_LET_THROUGH)
        return (
            f"{self._names[0]} was tested for non-inferiority to {self._names[1]}, with a margin of {margins} "
            f"({'; '.join(phrases + self._conditions())})"
        )

    def notes(self) -> Sequence[str]:
        return [*self.gate.notes, *self._cautions()]

    def plots(self) -> list[Plot]:
        from ...render.plots import Interval

        # The worst come first, since an image or a brief page has only the first plot.
        checks, dashed, rows = self._worst_first, any(self._margins.values()), []
        for check in checks:
            row = Interval(
                label=heading(check.comparison.sample),
                estimate=_gain(check.comparison),
                low=check.lower_bound,
                high=inf,
                direction=-1 if check.verdict == "regression" else 0,
                tone=_TONES.get(check.verdict, 0),
                margin=-check.margin if dashed else None,
            )
            rows.append((check.comparison, row))
        rule = f"a line must stay to the right of {'its dashed margin' if dashed else 'zero'}"
        if self.gate.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        caption = f"Mean gains with one-sided bounds. To pass, {rule}. The gate's verdict: {self.gate.verdict}."
        bounds = interval_plots(rows, "Gain of {} on {}".format(*self._names), caption, "Mean gain")
        return [*bounds, *topic_plots([check.comparison for check in checks])]
