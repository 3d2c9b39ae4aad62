# SPDX-License-Identifier: MIT
"""Holds what a gate found, and says it: the verdict in words, and the evidence for it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import inf

from ..._lazy import Any
from ..._records import ReadOnlyDict, Record
from ...engine.comparison import Comparison, largest_loss
from ...engine.family import Procedure
from ...engine.sample import Sample
from ...errors import counted, listed, visible
from ...numerics.guard import MOST_TOPICS
from ...numerics.percentiles import fewest_topics
from ...render.document import (
    Cell,
    Document,
    Style,
    Table,
    count,
    decimal,
    difference,
    percent,
    places_for,
    pvalue,
    score,
    sentences,
)
from ...render.plots import Interval, Plot
from ..compare.exhibits import design_tables, interval_plots, topic_plots, worst_topics
from ..compare.two_systems import ComparisonResult
from ..result import Result
from ..wording import (
    conditions_setting,
    design_phrases,
    procedure_phrase,
    procedure_settings,
    sentence,
    shared_prefixes,
    some,
    topics_phrase,
)
from .terms import Term, percentile_in
from .topics import Gaps, Look

EXIT_CODES = {"regression": 1, "inconclusive": 3, "pass": 0, "unchanged": 0}  # Worst first.
_WORST_TOPICS = 5
_MOST_NAMED = 3
_TONES = {"pass": 1, "regression": -1}
_LET_THROUGH = "identical scores are let through, whatever the bound"
_FILL_IN = "Fill in its missing scores, and gate again"
_IN_RANDOM_ORDER = (
    "Planned looks are valid only if the topics come in random order (draw_topics), and a topic on which the "
    "candidate failed keeps its row."
)
_CHANGE_HEADER = ["outcome", "topics", "baseline", "candidate", "change"]
_CAUTIONS = {
    "wide_margin": "The margin on {} spans all its scores, so no loss could exceed it.",
    "percentages": "On {}, one system's scores look 100 times the other's. Are they percentages?",
    "zero_baseline": "The baseline scores zero on every topic of {}, so no loss could show there.",
    "unchecked_slices": "No slice was checked by itself: slices are checked on means, and not on {}.",
}


class GateCheck(Record):
    """What a gate found on one measure's mean, or on a percentile of it.

    `baseline_score` and `candidate_score` are that mean or percentile, and `diff` is candidate minus baseline.
    `lower_bound` is on the candidate's gain, which is minus `diff` where lower is better; the check passes if it is
    above -`margin`. `margin` is in the measure's units, even if it was given as a share. `p_worse` is one-sided and
    corrected over the checks, and None for a percentile. `topics_needed` is a rough count that could make an
    inconclusive mean pass, or the least that can bound a percentile, or None. `comparison` compares the means.
    """

    comparison: ComparisonResult
    verdict: str
    baseline_score: float
    candidate_score: float
    diff: float
    margin: float
    lower_bound: float
    p_worse: float | None
    topics_needed: int | None
    _term: Term
    _identical: bool
    _pair: Comparison  # What `comparison` is made from.
    _topics_for_next_try: int | None = None  # A mean's `topics_needed` at half of alpha, as the verdict advises.

    def __repr__(self) -> str:
        return f"GateCheck({self.name!r}, {self.verdict}, diff={self.diff!r}, lower_bound={self.lower_bound!r})"

    @property
    def name(self) -> str:
        """The measure, or its percentile, such as "p95(latency_ms)"."""
        return self._term.name

    @property
    def percentile(self) -> float | None:
        """The percentile that was checked, such as 95, or None for a mean."""
        level = self._term.margin.percentile
        return None if level is None else float(100 * level)

    @property
    def _gain(self) -> float:
        return self.diff * self._term.sign + 0.0  # The sum turns -0.0 into 0.0.

    @property
    def _shown(self) -> _Change:
        return _Change(
            term=self._term,
            topics=self._pair.sample.size,
            old=self.baseline_score,
            new=self.candidate_score,
            diff=self.diff,
            margin=self.margin,
        )


class GroupCheck(Record):
    """What a gate found on one measure in one slice or collection, which can only fail it."""

    term: Term
    pair: Comparison
    margin: float
    p_beyond: float  # That the loss is beyond the margin: one-sided, and corrected over groups and measures.
    failed: bool

    @property
    def name(self) -> str:
        return f"{self.term.name} in {self.pair.sample.group}"

    @property
    def _shown(self) -> _Change:
        pair, sample = self.pair, self.pair.sample
        old, new = sample.means[pair.b], sample.means[pair.a]
        return _Change(
            term=self.term, topics=sample.size, old=old, new=new, diff=pair.estimate.mean, margin=self.margin
        )


class _Change(Record):
    """A change from the baseline to the candidate, overall or in a group, as words, cells and a row of data."""

    term: Term
    topics: int
    old: float
    new: float
    diff: float
    margin: float

    @property
    def places(self) -> int:
        return places_for([self.old, self.new])

    def amount(self, value: float) -> str:
        return decimal(abs(value), "", self.places)

    @property
    def harm(self) -> str:
        return "loss" if self.term.sign > 0 else "rise"

    @property
    def in_words(self) -> str:
        if not self.diff:
            return "no change"
        benefit = "gain" if self.term.sign > 0 else "fall"
        return f"a {benefit if self.diff * self.term.sign > 0 else self.harm} of {self.amount(self.diff)}"

    @property
    def margin_in_words(self) -> str:
        if self.term.margin.is_share:
            return f"{self.amount(self.margin)} ({percent(self.term.margin.amount)})"
        return f"{self.margin:,g}"

    def cells(self, outcome: str) -> list[Cell]:
        """Makes the cells under `_CHANGE_HEADER`."""
        word = Cell(text=outcome, tone=_TONES.get(outcome, 0), bold=outcome == "regression")
        scores = [score(self.old, self.places), score(self.new, self.places)]
        # A change that is too small for these digits, and far inside the margin, needs no exponent.
        change = difference(self.diff, places=self.places)
        if abs(self.diff) < 10**-self.places <= self.margin:
            change = change.replace(text=f"{self.diff + 0.0:+.{self.places}f}")
        return [word, count(self.topics), *scores, change]

    def as_change(self, gain: float) -> Cell:
        """Shows a gain with the sign of candidate minus baseline."""
        return Cell(text="n/a") if gain == -inf else difference(self.term.sign * gain + 0.0, places=self.places)

    def row(self) -> dict[str, Any]:
        """Makes a row with every key, so that measures and groups have the same columns in the same order."""
        return {
            "measure": self.term.name,
            "baseline_score": self.old,
            "candidate_score": self.new,
            "diff": self.diff,
            "lower_bound": None,
            "p_worse": None,
            "outcome": None,
            "topics": self.topics,
            "topics_needed": None,
            "margin": self.margin,
            "better": "higher" if self.term.sign > 0 else "lower",
        }


class Caution(Record):
    """A reason why a pass may mean nothing on some measures."""

    kind: str  # A key of `_CAUTIONS`.
    measures: Sequence[str]


class GateResult(Result):
    """Is the candidate shown to lose less than the margin? It is true only if it may ship. See `Scores.gate`.

    `verdict` is "pass", "regression" or "inconclusive", or with `pass_unchanged` also "unchanged". `exit_code` is then
    0, 1, 3 or 0, and `passed` says whether it is 0. `baseline` and `candidate` are names. `checks` has one entry
    for each mean and percentile.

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
    _look: Look | None
    _passing_alpha: float  # The level of the bounds. With planned looks, it is below the procedure's.
    _failing_alpha: float  # The level of the tests that can fail the gate.
    _data_notes: Sequence[str]
    _gaps: Sequence[Gaps]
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
        """The one margin of all checks, or {name: margin} if they differ, in the measures' units."""
        margins = {check.name: check.margin for check in self.checks}
        return self.checks[0].margin if len(set(margins.values())) == 1 else ReadOnlyDict(margins)

    @property
    def worst(self) -> tuple[str, str, str] | None:
        """The candidate, baseline and measure with the largest loss, as in `ResultsTable`."""
        return largest_loss(self._pairs)

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> str:
        """The verdict without the tables, and then the notes, a sentence to a line."""
        return "\n".join(map(visible, dict.fromkeys([*self._summary_sentences(), *self.notes])))

    @staticmethod
    def measure_of(name: str) -> str:
        """The measure that a margin's name is about, which is the one to read from score files.

        >>> GateResult.measure_of("p95(latency_ms)"), GateResult.measure_of("map")
        ('latency_ms', 'map')
        """
        return percentile_in(name)[1]

    @property
    def _pairs(self) -> list[Comparison]:
        return _one_pair_a_measure(self.checks)

    @property
    def _samples(self) -> list[Sample]:
        return [pair.sample for pair in self._pairs]

    @property
    def _means(self) -> list[GateCheck]:
        return [check for check in self.checks if not check.percentile]

    @property
    def _failed_groups(self) -> list[GroupCheck]:
        """The groups that failed, the clearest first."""
        return sorted((group for group in self._groups if group.failed), key=lambda group: group.p_beyond)

    @property
    def _failed_only_in_groups(self) -> list[GroupCheck]:
        """The groups that failed on a measure which did not fail overall."""
        failed_overall = {check.name for check in self.checks if check.verdict == "regression"}
        return [group for group in self._failed_groups if group.term.name not in failed_overall]

    @property
    def _group_noun(self) -> str:
        return "slice" if len(self._samples[0].strata) == 1 else "collection"

    @property
    def _worst_first(self) -> list[GateCheck]:
        return sorted(self.checks, key=lambda check: (list(EXIT_CODES).index(check.verdict), _room(check)))

    @property
    def _deciding(self) -> list[GateCheck]:
        """The checks that have the gate's verdict. There are none if only groups failed."""
        return [check for check in self._worst_first if check.verdict == self.verdict]

    # The verdict in words.

    def _verdict_sentences(self) -> list[str]:
        """Words the answer with the figure that decided it, the next step, and the reasons for doubt."""
        return [sentences(self._claim(), self._deciding_figure()), sentences(*self._next_step()), *self._doubts()]

    def _summary_sentences(self) -> list[str]:
        """Words the verdict for a reader who has no table, and so with the figures of every check."""
        figures = [*map(self._evidence, self._worst_first), *map(_group_evidence, self._failed_groups)]
        return [self._claim(), *figures, *self._next_step(), *self._doubts()]

    def _claim(self) -> str:
        candidate, baseline = self.candidate, self.baseline
        if self.verdict == "unchanged":
            return f"UNCHANGED: the gate passed, because {candidate} scores exactly as {baseline} does on every topic."
        names = [check.name for check in self._deciding]
        for group in self._failed_only_in_groups:
            names.append(f"{group.term.name} in the {self._group_noun} {group.pair.sample.group}")
        places = some(names, _MOST_NAMED)
        if self.verdict == "regression":
            return f"REGRESSION: {candidate} is significantly worse than {baseline} on {places}."
        if self.verdict == "inconclusive":
            return f"INCONCLUSIVE: {candidate} is not shown to be within the margin of {baseline} on {places}."
        places = places if len(names) <= _MOST_NAMED else f"all {len(names):,} checks"
        return f"PASS: {candidate} is not worse than {baseline} by more than the margin, on {places}."

    def _deciding_figure(self) -> str:
        if self.verdict == "unchanged":
            return ""
        if not self._deciding:
            group = self._failed_groups[0]
            return f"On {group.name}, there is {group._shown.in_words}; the margin is {group._shown.margin_in_words}."
        check = self._deciding[0]
        shown, several = check._shown, len(self._deciding) + len(self._failed_only_in_groups) > 1
        if self.verdict == "regression":
            found = f"there is {shown.in_words}"
            if check._gain > -check.margin and check.lower_bound > -inf:
                found += f", which could be as much as {shown.amount(check.lower_bound)}"
        elif check.lower_bound == -inf:
            return ""
        else:
            found = _bound_in_words(check)
        place = f"On {check.name}, the closest to failing, " if self.passed else f"On {check.name}, "
        return sentence(f"{place if several else ''}{found}", f"the margin is {shown.margin_in_words}")

    def _evidence(self, check: GateCheck) -> str:
        """Words one check's change, bound and margin."""
        text = f"{_heading(check._term)}: {check._shown.in_words}"
        if check.lower_bound > -inf and check.verdict != "unchanged":
            text += f"; {_bound_in_words(check)}"
        text += f"; the margin is {check._shown.margin_in_words}"
        if check._term.worst:
            text += f", and the worst score {check._term.worst:g}"
        if len(self.checks) > 1:
            text += f" ({check.verdict})"
        return f"{text}."

    def _next_step(self) -> list[str]:
        look = self._look
        if self.verdict == "inconclusive":
            if self._may_rest_on_gaps() and not look:
                return [f"{_FILL_IN}. That alone may not be enough to pass."]
            return self._outlook(self._deciding)
        if self.verdict == "unchanged":
            return ["It may ship: --pass-unchanged lets equal scores through. Untested topics could still differ."]
        step = "It may ship."
        if not self.passed:
            first = _FILL_IN if self._may_rest_on_gaps() else "Look at the topics that lost most (--full)"
            step = f"Do not ship it as it is. {first}."
        if look and not look.is_last:
            return [f"Stop scoring: {look.seen:,} of the {look.planned:,} planned topics were enough.", step]
        return [step]

    def _may_rest_on_gaps(self) -> bool:
        """Tells whether the candidate took the worst score for missing ones on every measure that decided."""
        deciding = {check._term.measure.label for check in self._deciding}
        deciding.update(group.term.measure.label for group in self._failed_groups)
        return deciding <= {gaps.measure for gaps in self._gaps if gaps.at_worst}

    def _outlook(self, undecided: Sequence[GateCheck]) -> list[str]:
        """Says why some checks are inconclusive, and what to do about it."""
        unbounded = [check for check in undecided if check.lower_bound == -inf]
        if any(not check.percentile for check in unbounded):
            if self._procedure.test.method.critical:
                return ["Too few topics differ, or too few resamples were drawn, for a bootstrap bound. Use paired_t."]
            return ["There are too few degrees of freedom for any bound. More seeds or topics would give one."]
        said = [
            f"A bound on {check.name} needs {check.topics_needed:,} topics, and there are {check._shown.topics:,}."
            for check in unbounded
        ]
        look = self._look
        if look and any((check.topics_needed or 0) > look.planned for check in unbounded):
            return [*said, f"The {look.planned:,} planned topics can never pass, so start again with a larger plan."]
        if look and not look.is_last:
            return [
                f"Go on: score more topics, and gate again. This look saw {look.seen:,} of {look.planned:,}.",
                *said,
            ]
        if same := [check for check in undecided if check._identical and check.lower_bound > -inf]:
            widest = min(same, key=lambda check: check.lower_bound)._shown
            least = widest.amount(min(check.lower_bound for check in same))
            said.append(
                f"The scores on {some(check.name for check in same)} are identical, but a rare failure could go "
                f"unseen: these {widest.topics:,} topics can show only a margin above {least}."
            )
        if all(check._identical for check in self.checks):
            said.append("To let identical scores through, use --pass-unchanged (pass_unchanged=True).")
        if look:
            last = f"This was the last look, at all {look.planned:,} planned topics, so add no more."
            return [last, "Improve the candidate, or decide without the gate.", *said]
        return [*said, _advice(undecided, self._procedure.alpha)]

    def _doubts(self) -> list[str]:
        """Words the notes that belong in the verdict too."""
        said = _gap_sentences(self._gaps, self._samples)
        said += [_CAUTIONS[each.kind].format(listed(each.measures, 8, str)) for each in self._cautions]
        if self._separator:
            said.append(shared_prefixes(self._separator, "this pass"))
            if any(check.percentile for check in self.checks):
                said.append("A percentile takes no clusters; for one, keep a single topic of each prefix.")
        pair = self.checks[0]._pair
        if pair.sample.seed_noise and self.passed:
            seeds = len(pair.sample.strata[0].seeds.get(pair.a, ())) or 1
            share = 1 - self._procedure.alpha ** (1 / seeds)
            said.append(
                f"The candidate's {counted(seeds, 'seed')} can miss a failure that hits {share:.0%} of its runs."
            )
        if self._unchecked:
            said.append(f"Columns of numbers that were not checked: {some(self._unchecked)}.")
        return list(dict.fromkeys(said))

    def _procedure_phrases(self) -> list[str]:
        """Words the tests that can fail the gate."""
        phrases = [procedure_phrase(self._procedure, len(self.checks))] if self._means else []
        if len(self._means) < len(self.checks):
            phrases.append(f"a percentile fails by its other bound, at alpha / {len(self.checks):,}")
        if self._groups:
            phrases.append(f"half of alpha for the measures, and half for the {self._group_noun}s")
        if look := self._look:
            phrases.append(
                f"O'Brien and Fleming's boundary, which at {look.seen:,} of {look.planned:,} planned topics lowers "
                f"alpha from {self._procedure.alpha:g} to {self._passing_alpha:.3g}"
            )
        return phrases

    def _bound_name(self) -> str:
        method, names = self._procedure.test.method, []
        if self._means:
            names.append(f"guarded t, or {method.interval_name} if lower" if method.critical else "guarded t")
        if len(self._means) < len(self.checks):
            names.append("Zou and Donner's method for percentiles")
        return ", and ".join(names)

    # The tables.

    def _document(self, style: Style) -> Document:
        tables = [self._gate_table()]
        if self._groups:
            tables.append(self._groups_table())
        tables += worst_topics(_one_pair_a_measure(self._worst_first), _WORST_TOPICS)
        if self._means:
            tables.append(self._tests_table())
        tables += design_tables(self._pairs, 1 - self._procedure.alpha)
        checked = some((check.name for check in self.checks), 3)
        title = f"Gate: {self.candidate} against {self.baseline} on {checked}"
        return Document(title=title, tables=tables, verdict=self._verdict_sentences(), outcome=self.verdict)

    def _gate_table(self) -> Table:
        """Makes a row for each check, the deciding one first, and one for the group that failed most clearly."""
        has_shares = any(check._term.margin.is_share for check in self.checks)

        def row(label: str, outcome: str, shown: _Change, bound: Cell | str) -> list[Cell | str]:
            margin = shown.term.margin
            share = [Cell(text=percent(margin.amount)) if margin.is_share else ""] if has_shares else []
            return [label, *shown.cells(outcome), bound, shown.as_change(-shown.margin), *share]

        failed, rows = self._failed_only_in_groups, []
        for check in self._worst_first:
            fails_in_part = check.verdict == "pass" and any(group.term.name == check.name for group in failed)
            outcome = "pass overall" if fails_in_part else check.verdict
            rows.append(row(check.name, outcome, check._shown, check._shown.as_change(check.lower_bound)))
        for group in failed[:1]:
            rows.insert(len(self._deciding), row(group.name, "regression", group._shown, ""))
        rule = f"A check passes if its worst case, a one-sided {percent(1 - self._procedure.alpha)} bound"
        rule += " that holds over all looks" if self._look else ""
        rule += ", is better than the change allowed"
        if self.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        lower = dict.fromkeys(check._term.measure.label for check in self.checks if check._term.sign < 0)
        direction = f"; lower is better on {some(lower)}" if lower else ""
        facts = [*self._worst_phrases(), *design_phrases(self._samples)]
        if len(failed) > 1:
            facts.append(f"other regressions: {some(group.name for group in failed[1:])}")
        elif self._groups and not self._failed_groups:
            facts.append(f"no {self._group_noun}'s mean loses significantly more than the margin")
        return Table(
            header=["measure", *_CHANGE_HEADER, "worst case", "allowed", *(["margin"] if has_shares else [])],
            rows=rows,
            caption=f"A change is {self.candidate} minus {self.baseline}{direction}. {rule}.",
            footnote=sentence(*facts) if facts else "",
        )

    def _groups_table(self) -> Table:
        noun = self._group_noun
        rows: list[list[Cell | str]] = []
        for group in [*self._failed_groups, *(each for each in self._groups if not each.failed)]:
            shown = group._shown
            cells = [*shown.cells("regression" if group.failed else "no finding"), shown.as_change(-group.margin)]
            rows.append([_heading(group.term), str(group.pair.sample.group), *cells, pvalue(group.p_beyond)])
        return Table(
            title=f"By {noun}",
            header=["measure", noun, *_CHANGE_HEADER, "allowed", "p beyond"],
            rows=rows,
            caption=f"A {noun} fails the gate if a one-sided t-test finds its change worse than allowed: p beyond is "
            f"below {self._failing_alpha:.3g} after Holm correction over {noun}s and measures. No finding does not "
            "show that it is within the margin.",
        )

    def _tests_table(self) -> Table:
        tested = [(check, check.p_worse) for check in self._worst_first if check.p_worse is not None]
        return Table(
            title="Tests for a regression",
            header=["measure", "p worse"],
            rows=[[_heading(check._term), pvalue(p_worse)] for check, p_worse in tested],
            caption=f"A mean is significantly worse if its corrected p is below {self._failing_alpha:.3g}. That is a "
            "regression unless the loss is steady and inside the margin.",
            footnote=sentence(*self._procedure_phrases()),
        )

    # The data.

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        no_group = {"group": None, "p_beyond_margin": None} if self._groups else {}
        for check in self.checks:
            found = {"lower_bound": check.lower_bound, "p_worse": check.p_worse, "topics_needed": check.topics_needed}
            rows.append({**check._shown.row(), **found, "outcome": check.verdict, **no_group})
        for group in self._groups:
            in_group = {"group": group.pair.sample.group, "p_beyond_margin": group.p_beyond}
            rows.append({**group._shown.row(), "outcome": "regression" if group.failed else None, **in_group})
        return rows

    def _settings(self) -> dict[str, Any]:
        settings = {
            "verdict": self.verdict,
            "exit_code": self.exit_code,
            **({} if isinstance(self.margin, dict) else {"margin": self.margin}),
            "baseline": self.baseline,
            "candidate": self.candidate,
            **procedure_settings(self._procedure, len(self.checks)),
            **conditions_setting(self._samples),
        }
        if self._look:
            settings.update(planned=self._look.planned, topics_seen=self._look.seen, alpha_now=self._passing_alpha)
        return settings

    def _extras(self) -> dict[str, Any]:
        losses = [
            {"measure": pair.sample.measure, "topic": pair.sample.topics[at], "diff": pair.differences.values[at]}
            for pair in self._pairs
            for at in pair.worst(_WORST_TOPICS)
        ]
        return {
            "summary": self._summary_sentences(),
            "worst_topics": losses,
            "worst_scores": self._worst_scores(),
            "unchecked": list(self._unchecked),
        }

    def _worst_scores(self) -> dict[str, float | None]:
        return {check._term.measure.label: check._term.worst for check in self.checks}

    def _worst_phrases(self) -> list[str]:
        """Names the worst scores other than 0, if there are any."""
        unusual = [f"{worst:,g} on {measure}" for measure, worst in self._worst_scores().items() if worst]
        return [f"the worst possible score is {', '.join(unusual)}"] if unusual else []

    def _method(self) -> str:
        margins = ", ".join(f"{check._shown.margin_in_words} on {check.name}" for check in self.checks)
        phrases = [topics_phrase(self._samples), f"lower bounds by {self._bound_name()}"]
        phrases += self._worst_phrases()
        if self._groups:
            phrases.append(f"no {self._group_noun} may lose significantly more")
        if self.verdict == "unchanged":
            phrases.append(_LET_THROUGH)
        return (
            f"{self.candidate} was tested for non-inferiority to {self.baseline}, with a margin of {margins} "
            f"({'; '.join([*phrases, *self._procedure_phrases(), *design_phrases(self._samples)])})"
        )

    def _notes(self) -> Sequence[str]:
        return [*self._data_notes, *([_IN_RANDOM_ORDER] if self._look else []), *self._doubts()]

    def _plots(self) -> list[Plot]:
        # The worst come first, since an image or a brief page has only the first plot.
        checks, has_margins, rows = self._worst_first, any(check.margin for check in self.checks), []
        for check in checks:
            sign = check._term.sign
            low, high = sorted([sign * check.lower_bound, sign * inf])
            interval = Interval(
                label=_heading(check._term),
                estimate=check.diff,
                low=low,
                high=high,
                direction=-sign if check.verdict == "regression" else 0,
                tone=_TONES.get(check.verdict, 0),
                margin=-sign * check.margin if has_margins else None,
            )
            rows.append((check._pair, interval))
        rule = f"a line must stay on the better side of {'its dashed margin' if has_margins else 'zero'}"
        if self.verdict == "unchanged":
            rule += f", but {_LET_THROUGH}"
        caption = f"Changes with one-sided bounds. To pass, {rule}. The gate's verdict: {self.verdict}."
        bounds = interval_plots(rows, f"{self.candidate} minus {self.baseline}", caption, "Change")
        return [*bounds, *topic_plots(_one_pair_a_measure(checks))]


def _one_pair_a_measure(checks: Sequence[GateCheck]) -> list[Comparison]:
    """Lists the comparisons behind these checks. A mean and its percentiles have the same topics and scores."""
    return list({check._term.measure.label: check._pair for check in checks}.values())


def _room(check: GateCheck) -> float:
    """Says how far a bound clears its margin, in margins, so that checks in different units can be ordered."""
    return (check.lower_bound + check.margin) / (check.margin or abs(check.baseline_score) or 1.0)


def _heading(term: Term) -> str:
    return term.name + (" (lower is better)" if term.sign < 0 else "")


def _bound_in_words(check: GateCheck) -> str:
    shown = check._shown
    amount = shown.amount(check.lower_bound)
    if check.lower_bound > 0:
        return f"it is better by at least {amount}"
    if check.verdict == "pass":
        return f"a {shown.harm} of more than {amount} is ruled out"
    return f"a {shown.harm} of up to {amount} is not ruled out"


def _group_evidence(group: GroupCheck) -> str:
    return f"{group.name}: {group._shown.in_words}, significantly beyond the margin of {group._shown.margin_in_words}."


def _gap_sentences(gaps: Sequence[Gaps], samples: Sequence[Sample]) -> list[str]:
    """Counts the topics that missing="skip" left out or filled in, in one paragraph for all measures."""
    left_out: dict[tuple[int, int], list[str]] = {}
    at_worst: dict[int, list[str]] = {}
    for each, sample in zip(gaps, samples):
        if each.left_out:
            left_out.setdefault((each.left_out, sample.size), []).append(each.measure)
        if each.at_worst:
            at_worst.setdefault(each.at_worst, []).append(each.measure)
    said = []
    if left_out:
        counts = (f"{lost:,} on {some(names)} ({kept:,} remain)" for (lost, kept), names in left_out.items())
        said.append(f"Topics that the baseline has no score for are left out: {'; '.join(counts)}.")
    if at_worst:
        counts = (f"{filled:,} on {some(names)}" for filled, names in at_worst.items())
        said.append(f"Topics that only the candidate lacks take the worst score: {'; '.join(counts)}.")
    return [sentences(*said)] if said else []


def _advice(undecided: Sequence[GateCheck], alpha: float) -> str:
    """Says whether more data could make these checks pass, and how to use it without inviting a false pass."""
    once_more = (
        f"with --alpha {alpha / 2:g}, since each new try can pass by luck. Try twice at most, or start again with "
        "--planned N."
    )
    bounded = [check for check in undecided if check.lower_bound > -inf]
    if any(check._gain <= -check.margin and not check.topics_needed for check in bounded):
        return "The observed change does not clear the margin, so more topics are unlikely to make it pass."
    sample = undecided[0]._pair.sample
    if sample.seed_noise:
        return f"Add seeds or topics, and gate once more {once_more}"
    if sample.strata[0].human:
        return f"Add human-judged topics, and gate once more {once_more}"
    if any(not check.percentile and not check._topics_for_next_try for check in undecided):
        return f"It would take more than {MOST_TOPICS:,} topics to pass, so improve the candidate or widen the margin."
    needs = [check._topics_for_next_try or 0 for check in bounded]
    needs += [fewest_topics(level, alpha / 2) for check in undecided if (level := _unbounded_level(check))]
    in_all = f", to {max(needs):,} or more in all" if any(needs) else ""
    return f"Add topics{in_all}, and gate once more {once_more}"


def _unbounded_level(check: GateCheck) -> Fraction | None:
    return check._term.margin.percentile if check.lower_bound == -inf else None
