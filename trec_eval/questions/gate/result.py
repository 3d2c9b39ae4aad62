# SPDX-License-Identifier: MIT
"""Holds what a gate found, and says it: the verdict in words, and the evidence for it."""

from __future__ import annotations

from functools import cached_property
from math import inf

from ..._records import ReadOnlyDict, Record
from ...engine.comparison import largest_loss
from ...errors import counted, listed, visible
from ...numerics.guard import MOST_TOPICS
from ...render.document import Cell, Document, Table, count, decimal, difference, percent, pvalue, score
from ..compare.exhibits import design_tables, interval_plots, topic_plots, worst_topics
from ..result import Result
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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.comparison import Comparison
    from ...engine.family import Procedure
    from ...engine.sample import Sample
    from ...render.document import Style
    from ...render.plots import Plot
    from ..compare.two_systems import ComparisonResult

EXIT_CODES = {"regression": 1, "inconclusive": 3, "pass": 0, "unchanged": 0}  # Worst first.
_WORST_TOPICS = 5
_TONES = {"pass": 1, "regression": -1}
_LET_THROUGH = "identical scores are let through, whatever the bound"
_CAUTIONS = {
    "wide_margin": "The margin on {} spans all its scores, so no loss could exceed it.",
    "percentages": "On {}, one system's scores look 100 times the other's. Are they percentages?",
    "zero_baseline": "The baseline scores zero on every topic of {}, so no loss could show there.",
}


class GateCheck(Record):
    """What a gate found on one measure.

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
    _worst_score: float
    _identical: bool
    _pair: Comparison  # What `comparison` is made from.


class GroupCheck(Record):
    """What a gate found on one measure in one slice or collection, which can only fail it."""

    pair: Comparison
    p_beyond: float  # That the loss is beyond the margin: one-sided, and corrected over groups and measures.
    failed: bool


class Caution(Record):
    """A reason why a pass may mean nothing on some measures."""

    kind: str  # A key of `_CAUTIONS`.
    measures: Sequence[str]


class GateResult(Result):
    """Is the candidate shown to lose less than the margin? It is true only if it may ship. See `Scores.gate`.

    `verdict` is "pass", "regression" or "inconclusive", or with `pass_unchanged` also "unchanged". `exit_code` is then
    0, 1, 3 or 0, and `passed` says whether it is 0. `baseline` and `candidate` are names. `checks` has one entry
    for each measure.

    >>> from trec_eval import demo_scores
    >>> result = demo_scores().gate("baseline", "pruned", margin=0.01)
    >>> result.verdict, result.exit_code, bool(result)
    ('regression', 1, False)
    """

    baseline: str
    candidate: str
    verdict: str
    checks: tuple[GateCheck, ...]
    _groups: Sequence[GroupCheck]
    _procedure: Procedure
    _failing_alpha: float  # The level of the tests that can fail the gate.
    _data_notes: Sequence[str]
    _cautions: Sequence[Caution]
    _separator: str | None  # Clustering the topics by their ids up to it would undo the pass.
    _unchecked: Sequence[str]  # The columns of numbers that the gate left alone.

    @property
    def exit_code(self) -> int:
        """The status with which `trec-eval gate` exits."""
        return EXIT_CODES[self.verdict]

    @property
    def passed(self) -> bool:
        """Whether the candidate may ship."""
        return self.exit_code == 0

    @property
    def margin(self) -> float | dict[str, float]:
        """The one margin of all measures, or {measure: margin} if they differ."""
        return self.checks[0].margin if len(set(self._margins.values())) == 1 else ReadOnlyDict(self._margins)

    @property
    def worst(self) -> tuple[str, str, str] | None:
        """The candidate, baseline and measure with the largest loss, as in `ResultsTable`."""
        return largest_loss(self._pairs)

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        """The verdict without the tables, and then the notes, a sentence to a line."""
        return "\n".join(map(visible, dict.fromkeys([*self._verdict_sentences(), *self.notes])))

    @property
    def _pairs(self) -> list[Comparison]:
        return [check._pair for check in self.checks]

    @property
    def _samples(self) -> list[Sample]:
        return [pair.sample for pair in self._pairs]

    @property
    def _failed_groups(self) -> list[Comparison]:
        return [group.pair for group in self._groups if group.failed]

    @cached_property
    def _margins(self) -> dict[Any, float]:
        return {check._pair.sample.measure: check.margin for check in self.checks}

    @property
    def _group_noun(self) -> str:
        return "slice" if len(self._samples[0].strata) == 1 else "collection"

    @property
    def _worst_first(self) -> list[GateCheck]:
        return sorted(self.checks, key=lambda check: list(EXIT_CODES).index(check.verdict))

    def _verdict_sentences(self) -> list[str]:
        """Words the verdict, its evidence, what would settle it, and the reasons to doubt it."""
        deciding = [check for check in self.checks if check.verdict == self.verdict]
        sentences = [f"{self.verdict.upper()}: {self._claim(deciding)}.", *map(self._evidence, self._worst_first)]
        for pair in self._failed_groups:
            margin = self._margins[pair.sample.measure]
            sentences.append(f"{_in_group(pair)}: {_moved(pair)}, significantly beyond the margin of {margin:g}.")
        if self.verdict == "inconclusive":
            sentences += self._outlook(deciding)
        return [*sentences, *self._doubts()]

    def _claim(self, deciding: Sequence[GateCheck]) -> str:
        candidate, baseline = self.candidate, self.baseline
        places = [check._pair.sample.measure for check in deciding]
        for pair in self._failed_groups:
            places.append(f"{pair.sample.measure} in the {self._group_noun} {pair.sample.group}")
        margin = "the margin" if isinstance(self.margin, dict) else f"{self.margin:g}"
        return {
            "unchanged": f"{candidate} and {baseline} score the same on every topic and measure. That says nothing "
            "about topics that were not tested",
            "pass": f"on {some(places)}, a loss of {margin} or more from {baseline} to {candidate} is ruled out",
            "regression": f"{candidate} is significantly worse than {baseline} on {some(places)}",
            "inconclusive": f"on {some(places)}, {candidate} is not shown to be within the margin of {baseline}",
        }[self.verdict]

    def _evidence(self, check: GateCheck) -> str:
        """Words one measure's gain, bound and margin."""
        text = f"{heading(check._pair.sample)}: {_moved(check._pair)}"
        if check.lower_bound > -inf and check.verdict != "unchanged":
            words = "and the loss could be as much as" if check.lower_bound < 0 else "with a lower bound of"
            text += f", {words} {decimal(abs(check.lower_bound))}"
        text += f"; the margin is {check.margin:g}"
        if check._worst_score:
            text += f", and the worst score {check._worst_score:g}"
        if len(self.checks) > 1:
            text += f" ({check.verdict})"
        return f"{text}."

    def _outlook(self, undecided: Sequence[GateCheck]) -> list[str]:
        """Says why some measures are inconclusive, and what would settle them."""
        if any(check.lower_bound == -inf for check in undecided):
            if self._procedure.test.method.critical:
                return ["Too few topics differ, or too few resamples were drawn, for a bootstrap bound. Use paired_t."]
            return ["There are too few degrees of freedom for any bound. More seeds or topics would give one."]
        sentences = []
        if same := [check for check in undecided if check._identical]:
            least = decimal(-min(check.lower_bound for check in same))
            measures = some(check._pair.sample.measure for check in same)
            sentences.append(
                f"The scores on {measures} are identical, but a rare failure could go unseen: these "
                f"{undecided[0]._pair.sample.size:,} topics can show only a margin above {least}."
            )
        sentences.append(_advice(undecided))
        if len(same) == len(self.checks):
            sentences.append("To let identical scores through, use --pass-unchanged (pass_unchanged=True).")
        return sentences

    def _doubts(self) -> list[str]:
        """Words the notes that belong in the verdict too."""
        sentences = [_CAUTIONS[each.kind].format(listed(each.measures, 8, str)) for each in self._cautions]
        if self._separator:
            sentences.append(shared_prefixes(self._separator, "this pass"))
        pair = self.checks[0]._pair
        if pair.sample.seed_noise and self.passed:
            seeds = len(pair.sample.strata[0].seeds.get(pair.a, ())) or 1
            share = 1 - self._procedure.alpha ** (1 / seeds)
            sentences.append(
                f"The candidate's {counted(seeds, 'seed')} can miss a failure that hits {share:.0%} of its runs."
            )
        if self._unchecked:
            sentences.append(f"Columns of numbers that were not checked: {some(self._unchecked)}.")
        return sentences

    def _conditions(self) -> list[str]:
        phrases = [procedure_phrase(self._procedure, len(self.checks))]
        if self._groups:
            phrases.append(f"half of alpha for this test, and half for the {self._group_noun}s")
        return [*phrases, *design_phrases(self._samples)]

    def _bound_name(self) -> str:
        method = self._procedure.test.method
        return f"guarded t, or {method.interval_name} if lower" if method.critical else "guarded t"

    def _document(self, style: Style) -> Document:
        level = 1 - self._procedure.alpha
        change = "diff" if all(sample.sign > 0 for sample in self._samples) else "gain"
        tables = [self._gate_table(change, level)]
        if self._groups:
            tables.append(self._groups_table(change))
        tables += [*design_tables(self._pairs, level), *worst_topics(self._pairs, _WORST_TOPICS)]
        title = f"Gate: {self.candidate} against {self.baseline}"
        return Document(title=title, tables=tables, verdict=self._verdict_sentences(), outcome=self.verdict)

    def _gate_table(self, change: str, level: float) -> Table:
        """Makes a row for each measure, and for each group that failed."""
        rows: list[list[Cell | str]] = []
        for check in self.checks:
            evidence = [difference(check.lower_bound), _margin_cell(check.margin), pvalue(check.p_worse)]
            rows.append([heading(check._pair.sample), *_outcome_cells(check.verdict, check._pair), *evidence])
        for pair in self._failed_groups:
            margin = _margin_cell(self._margins[pair.sample.measure])
            rows.append([_in_group(pair), *_outcome_cells("regression", pair), "", margin, ""])
        bound = f"the one-sided {percent(level)} lower bound ({self._bound_name()})"
        rule = f"{bound} of its {change} is above minus its margin"
        if self.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        return Table(
            title="Gate",
            header=["measure", *_outcome_header(change), "lower bound", "margin", "p worse"],
            rows=rows,
            caption=f"A measure passes when {rule}. For p worse: {'; '.join(self._conditions())}.",
        )

    def _groups_table(self, change: str) -> Table:
        noun = self._group_noun
        rows: list[list[Cell | str]] = []
        for group in self._groups:
            sample = group.pair.sample
            outcome = _outcome_cells("regression" if group.failed else "no finding", group.pair)
            rows.append([heading(sample), str(sample.group), *outcome, pvalue(group.p_beyond)])
        return Table(
            title=f"By {noun}",
            header=["measure", noun, *_outcome_header(change), "p beyond margin"],
            rows=rows,
            caption=f"A {noun} fails the gate if a one-sided t-test finds its loss beyond the margin, at "
            f"{self._failing_alpha:g} after Holm correction over {noun}s and measures. No finding does not show "
            "that it is within the margin.",
        )

    def _row(self, pair: Comparison, **found: Any) -> dict[str, Any]:
        """Makes a row with every key, so that measures and groups have the same columns in the same order."""
        sample = pair.sample
        row = {
            "measure": sample.measure,
            "baseline_score": sample.means[pair.b],
            "candidate_score": sample.means[pair.a],
            "diff": pair.estimate.mean,
            "lower_bound": None,
            "p_worse": None,
            "outcome": None,
            "topics": sample.size,
            "topics_needed": None,
            "margin": self._margins[sample.measure],
            "better": "higher" if sample.sign > 0 else "lower",
        }
        if self._groups:
            row.update(group=sample.group, p_beyond_margin=None)
        return {**row, **found}

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for check in self.checks:
            found = {"lower_bound": check.lower_bound, "p_worse": check.p_worse, "topics_needed": check.topics_needed}
            rows.append(self._row(check._pair, outcome=check.verdict, **found))
        for group in self._groups:
            outcome = "regression" if group.failed else None
            rows.append(self._row(group.pair, outcome=outcome, p_beyond_margin=group.p_beyond))
        return rows

    def _settings(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "exit_code": self.exit_code,
            **({} if isinstance(self.margin, dict) else {"margin": self.margin}),
            "baseline": self.baseline,
            "candidate": self.candidate,
            **procedure_settings(self._procedure, len(self.checks)),
            **conditions_setting(self._samples),
        }

    def _extras(self) -> dict[str, Any]:
        losses = [
            {"measure": pair.sample.measure, "topic": pair.sample.topics[at], "diff": pair.differences.values[at]}
            for pair in self._pairs
            for at in pair.worst(_WORST_TOPICS)
        ]
        return {
            "summary": self._verdict_sentences(),
            "worst_topics": losses,
            "worst_scores": self._worst_scores(),
            "unchecked": list(self._unchecked),
        }

    def _worst_scores(self) -> dict[Any, float]:
        return {check._pair.sample.measure: check._worst_score for check in self.checks}

    def _method(self) -> str:
        margins = ", ".join(f"{margin:g} on {measure}" for measure, margin in self._margins.items())
        phrases = [topics_phrase(self._samples), f"lower bounds by {self._bound_name()}"]
        if unusual := [f"{worst:g} on {measure}" for measure, worst in self._worst_scores().items() if worst]:
            phrases.append(f"a worst score of {', '.join(unusual)}")
        if self._groups:
            phrases.append(f"no {self._group_noun} may lose significantly more")
        if self.verdict == "unchanged":
            phrases.append(_LET_THROUGH)
        return (
            f"{self.candidate} was tested for non-inferiority to {self.baseline}, with a margin of {margins} "
            f"({'; '.join(phrases + self._conditions())})"
        )

    def _notes(self) -> Sequence[str]:
        return [*self._data_notes, *self._doubts()]

    def _plots(self) -> list[Plot]:
        from ...render.plots import Interval

        # The worst come first, since an image or a brief page has only the first plot.
        checks, has_margins, rows = self._worst_first, any(self._margins.values()), []
        for check in checks:
            interval = Interval(
                label=heading(check._pair.sample),
                estimate=_gain(check._pair),
                low=check.lower_bound,
                high=inf,
                direction=-1 if check.verdict == "regression" else 0,
                tone=_TONES.get(check.verdict, 0),
                margin=-check.margin if has_margins else None,
            )
            rows.append((check._pair, interval))
        rule = f"a line must stay to the right of {'its dashed margin' if has_margins else 'zero'}"
        if self.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        caption = f"Mean gains with one-sided bounds. To pass, {rule}. The gate's verdict: {self.verdict}."
        bounds = interval_plots(rows, f"Gain of {self.candidate} on {self.baseline}", caption, "Mean gain")
        return [*bounds, *topic_plots([check._pair for check in checks])]


def _advice(undecided: Sequence[GateCheck]) -> str:
    """Says whether more data would make these measures pass, and how much."""
    needs = [check.topics_needed for check in undecided if check.topics_needed]
    if len(needs) == len(undecided):
        return f"Roughly {max(needs):,} topics in all would settle it, if the observed difference is the true one."
    if any(_gain(check._pair) <= -check.margin for check in undecided):
        return "The observed gain does not clear the margin, so more topics are unlikely to make it pass."
    sample = undecided[0]._pair.sample
    if sample.seed_noise:
        return "More seeds or topics would narrow the bound."
    if sample.strata[0].human:
        return "More human-judged topics would narrow the bound."
    return f"It would take more than {MOST_TOPICS:,} topics to settle it."


def _gain(pair: Comparison) -> float:
    return pair.estimate.mean * pair.sample.sign + 0.0  # The sum turns -0.0 into 0.0.


def _moved(pair: Comparison) -> str:
    gain = _gain(pair)
    return f"{'a gain' if gain > 0 else 'a loss'} of {decimal(abs(gain))}" if gain else "no change in the mean"


def _in_group(pair: Comparison) -> str:
    return f"{heading(pair.sample)} in {pair.sample.group}"


def _outcome_header(change: str) -> list[str]:
    return ["outcome", "topics", "baseline", "candidate", change]


def _outcome_cells(verdict: str, pair: Comparison) -> list[Cell]:
    """Makes the cells under `_outcome_header`."""
    outcome = Cell(text=verdict, tone=_TONES.get(verdict, 0), bold=verdict == "regression")
    means = pair.sample.means
    return [outcome, count(pair.sample.size), score(means[pair.b]), score(means[pair.a]), difference(_gain(pair))]


def _margin_cell(margin: float) -> Cell:
    return Cell(text=f"{margin:g}", scores=(margin,))
