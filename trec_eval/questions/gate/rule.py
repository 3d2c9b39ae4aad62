# SPDX-License-Identifier: MIT
"""A release gate: a test of non-inferiority on every measure."""

from __future__ import annotations

from functools import partial
from math import inf

from ..._records import Record
from ...engine.comparison import Comparison
from ...engine.doubts import Prefixes
from ...engine.family import Hypotheses, decide
from ...engine.pairing import groups_of, line_up
from ...engine.procedure import checked_procedure
from ...errors import InputError, counted, listed, quoted
from ...numerics.differences import Differences
from .terms import settle_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ...engine.family import Outcomes
    from ...engine.panel import Panel
    from ...engine.procedure import Procedure
    from ...engine.sample import Sample, Stratum
    from ...measures.spelling import Measure
    from .terms import Term, Terms

EXIT_CODES = {"regression": 1, "inconclusive": 3, "pass": 0, "unchanged": 0}  # Worst first.
_BASELINE, _CANDIDATE = 0, 1


class Check(Record):
    """One measure. Bounds are on the gain: the difference, or its negative where lower is better."""

    comparison: Comparison
    margin: float
    worst: float
    verdict: str
    lower_bound: float
    p_worse: float  # One-sided, and corrected over the measures.
    topics_needed: int | None
    identical: bool


class GroupCheck(Record):
    """One measure in one slice or collection, which can only fail the gate."""

    comparison: Comparison
    p_beyond: float  # That the loss is beyond the margin: one-sided, and corrected over groups and measures.
    failed: bool


class Gate(Record):
    terms: Terms
    checks: Sequence[Check]
    groups: Sequence[GroupCheck]
    procedure: Procedure
    failing_alpha: float  # The level of the tests that can fail the gate.
    notes: Sequence[str]
    cautions: Sequence[str]  # Notes that belong in the verdict too.
    separator: str | None = None  # Clustering the topics by their ids up to it would undo the pass.

    @property
    def verdict(self) -> str:
        found = {check.verdict for check in self.checks} | {"regression" for each in self.groups if each.failed}
        return next(verdict for verdict in EXIT_CODES if verdict in found)


def gate(
    panel: Panel,
    baseline: object,
    candidate: object,
    margin: Any,
    procedure: Procedure,
    missing: str,
    pass_unchanged: bool,
    worst: Any,
) -> Gate:
    """Passing needs every measure, so it needs no correction (an intersection-union test). Failing does."""
    if procedure.alpha >= 0.5:
        raise InputError(f"alpha is the chance of a false pass, such as 0.05; got {procedure.alpha:g}")
    if missing == "skip":
        raise InputError('the gate does not take missing="skip": dropping hard topics must never help; use "zero"')
    terms, panel = settle_terms(panel, baseline, candidate, margin=margin, worst=worst, pass_unchanged=pass_unchanged)
    _require_ordered_baseline(panel)
    for term in terms.measures:
        _require_topics(panel, term, missing)
    samples = [line_up(panel, term.measure, missing) for term in terms.measures]
    cautions = _cautions(panel, terms)
    procedure.require_valid_for(panel.comparable_design)
    procedure = procedure.replace(test=procedure.test.replace(alternative="less"))

    grouped = [groups_of(panel, sample) for sample in samples]
    beyond_margin = [
        Hypotheses(sample=group, baselines=1, null_gain=-term.margin)
        for (groups, _), term in zip(grouped, terms.measures)
        for group in groups
    ]
    # With groups there are two ways to fail, and they share alpha.
    failing_alpha = procedure.alpha / 2 if beyond_margin else procedure.alpha
    overall = [Hypotheses(sample=sample, baselines=1) for sample in samples]
    worse = decide(overall, procedure.replace(alpha=failing_alpha))
    beyond = decide(beyond_margin, checked_procedure(alpha=failing_alpha, alternative="less"))

    notes = [*panel.data_notes, *(note for sample in samples for note in sample.notes), *worse[0].notes]
    notes += [*(note for _, each in grouped for note in each), *(beyond[0].notes if beyond else ())]
    notes = list(dict.fromkeys(notes))
    checks = [_check(outcomes, term, procedure.alpha, notes) for outcomes, term in zip(worse, terms.measures)]
    if terms.pass_unchanged and all(check.identical for check in checks):
        checks = [check.replace(verdict="unchanged", topics_needed=None) for check in checks]
    result = Gate(
        terms=terms,
        checks=checks,
        groups=[_group_check(outcomes, notes) for outcomes in beyond],
        procedure=procedure,
        failing_alpha=failing_alpha,
        notes=notes,
        cautions=cautions,
    )
    if result.verdict != "pass":
        return result
    return result.replace(separator=_undoing_separator(checks, procedure.alpha))


def _undoing_separator(checks: Sequence[Check], alpha: float) -> str | None:
    """Finds a separator in the topic ids whose prefixes, taken as clusters, would undo the pass of some measure."""
    prefixes = Prefixes()
    for check in checks:
        if separator := prefixes.undoing(check.comparison, partial(_still_passes, check, alpha)):
            return separator
    return None


def _still_passes(check: Check, alpha: float, clustered: Comparison) -> bool:
    bounds = [each.guard(worst=check.worst).lower_bound(alpha) for each in _with_dropped_topics(clustered)]
    return min(bounds) + check.margin > clustered.estimate.tolerance


def _require_ordered_baseline(panel: Panel) -> None:
    """A baseline whose rankings are reversed on some topics is easy to beat."""
    baseline = panel.systems[_BASELINE]
    for part in [*panel.parts, *(each.human for each in panel.parts if each.human)]:
        if topics := part.misordered.get(baseline):
            raise InputError(
                f"the scores of the baseline, {quoted(baseline)}, contradict the order that its file states on "
                f"{counted(topics, 'topic')}{panel.where(part)}, so a worse run could pass. Mend the file, or say "
                "which order is right with --order (order= of Evaluator); a saved baseline must then be saved again"
            )


def _every_score(panel: Panel, measure: Measure, system: str) -> list[float]:
    return [each for _, name, _, cells in panel.cells(measure) if name == system for each in cells.values()]


def _cautions(panel: Panel, terms: Terms) -> list[str]:
    """Reasons why a pass may mean nothing. Refuses a baseline that no candidate could lose to."""
    cautions, empty = [], []
    for term in terms.measures:
        measure, margin = term.measure, term.margin
        old, new = (_every_score(panel, measure, system) for system in panel.systems)
        if term.sign > 0 and term.worst == 0 and not any(old):
            empty.append(measure.label)
        elif 0 < max((abs(score - term.worst) for score in [*old, *new]), default=0) <= margin:
            cautions.append(f"The margin on {measure.label} spans all its scores, so no loss could exceed it.")
        small, large = sorted((old, new), key=sum)
        if max(small, default=0) <= 1 < max(large, default=0) and 0 < 30 * sum(small) < sum(large):
            cautions.append(
                f"On {measure.label}, one system's scores look 100 times the other's. Are they percentages?"
            )
    problem = f"baseline scores zero on every topic of {listed(empty, 8, str)}, so no loss could show there"
    # Other scores may be differences, which are tested against zeros.
    if len(empty) == len(terms.measures) and all(measure.definition.formula for measure in panel.measures):
        raise InputError(f"the {problem}; check its ids, and the relevance level (-l)")
    return [*cautions, f"The {problem}."] if empty else cautions


def _require_topics(panel: Panel, term: Term, missing: str) -> None:
    """A zero that stands in for a score of the baseline would be a gift to the candidate.

    So would one that stands in for the candidate's, where a score can be worse than zero.
    """
    measure = term.measure
    is_zero_safe = term.sign > 0 and (term.worst >= 0 or measure.definition.summary == "geometric")
    for part in [*panel.parts, *(each.human for each in panel.parts if each.human)]:
        topics, table = part.topics.get(measure.identity, ()), part.scores.get(measure.identity, {})
        for role, system in zip(("baseline", "candidate"), panel.systems):
            absent = set(part.unanswered.get(system, ()) if role == "baseline" else ())
            for column in table.get(system, {}).values():
                absent.update(set(topics) - column.keys())
            if absent and (role == "baseline" or missing == "error" or not is_zero_safe):
                advice = 'missing="zero" (--missing zero) scores them zero'
                if not is_zero_safe:
                    advice = f"a zero would reward it. Complete its scores, with {term.worst:.15g} where it failed"
                if role == "baseline":
                    advice = "the gate needs its score for every topic. Complete it, or leave those topics out"
                raise InputError(
                    f"the {role}, {quoted(system)}, has no {measure.label} for {len(absent):,} of {len(topics):,} "
                    f"topics ({listed(sorted(absent), 3)}){panel.where(part)}; {advice}"
                )


def _comparison(outcomes: Outcomes, notes: Sequence[str]) -> tuple[Comparison, float, bool]:
    """With its corrected p-value, and whether that is significant."""
    outcome = outcomes.get(_CANDIDATE, _BASELINE)
    assert outcome is not None
    comparison = Comparison(
        sample=outcomes.sample, a=_CANDIDATE, b=_BASELINE, test=outcomes.procedure.test, pvalue=outcome.raw, notes=notes
    )
    return comparison, outcome.adjusted, outcome.gain < 0


def _check(outcomes: Outcomes, term: Term, alpha: float, notes: Sequence[str]) -> Check:
    comparison, p_worse, is_worse = _comparison(outcomes, notes)
    margin, tolerance = term.margin, comparison.estimate.tolerance
    cases = _with_dropped_topics(comparison)
    student = min(each.estimate.times(term.sign).interval(1 - alpha, "greater")[0] for each in cases)
    guards = [each.guard(worst=term.worst) for each in cases]
    lower = min(guard.lower_bound(alpha) for guard in guards)
    if comparison.test.method.critical:
        lower = min(lower, *(_own_bound(each, alpha) for each in cases))

    # A small, steady loss inside the margin is significant, but it is no regression.
    verdict = "regression" if is_worse and student + margin <= tolerance else "inconclusive"
    if lower + margin > tolerance:
        verdict = "pass"
    sample, needed = comparison.sample, None
    # More topics would not shrink the variance of the seeds, or add to a human sample.
    if verdict == "inconclusive" and lower > -inf and not (sample.seed_noise or sample.strata[0].human):
        needed = guards[0].topics_needed(sample.size, margin, alpha)
    return Check(
        comparison=comparison,
        margin=margin,
        worst=term.worst,
        verdict=verdict,
        lower_bound=lower,
        p_worse=p_worse,
        topics_needed=needed,
        identical=_is_identical(sample),
    )


def _all_strata(sample: Sample) -> list[Stratum]:
    return [*sample.strata, *(each.human for each in sample.strata if each.human)]


def _with_dropped_topics(comparison: Comparison) -> list[Comparison]:
    """Gives the comparison, and the same again with the candidate's absent topics at the top score.

    A zero can erase a large win, and with it enough variance to raise the bound.
    """
    sample = comparison.sample
    strata = _all_strata(sample)
    if not any(stratum.absent.get(_CANDIDATE) for stratum in strata):
        return [comparison]
    top = max(max(column) for stratum in strata for column in stratum.columns.values())
    raised = sample.replace(strata=[stratum.raised(_CANDIDATE, top) for stratum in sample.strata])
    return [comparison, comparison.replace(sample=raised)]


def _own_bound(comparison: Comparison, alpha: float) -> float:
    low, high = comparison.replace(test=comparison.test.replace(alternative="greater")).interval(1 - alpha)
    return low if comparison.sample.sign > 0 else -high


def _is_identical(sample: Sample) -> bool:
    for stratum in _all_strata(sample):
        old, new = (stratum.seeds.get(at) or [stratum.columns[at]] for at in (_BASELINE, _CANDIDATE))
        if len(old) != len(new) or any(Differences.between(*pair).nonzero() for pair in zip(old, new)):
            return False
    return True


def _group_check(outcomes: Outcomes, notes: Sequence[str]) -> GroupCheck:
    comparison, adjusted, is_beyond = _comparison(outcomes, notes)
    return GroupCheck(comparison=comparison, p_beyond=adjusted, failed=is_beyond)
