# SPDX-License-Identifier: MIT
"""A release gate: a test of non-inferiority on every measure."""

from __future__ import annotations

from math import inf

from .._checks import positive
from .._records import Record
from ..errors import InputError, listed, quoted
from ..measures.spelling import look_up
from ..numerics.differences import Differences
from .comparison import Comparison
from .family import Hypotheses, decide
from .pairing import groups_of, line_up
from .panel import UNNAMED
from .procedure import checked_procedure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..measures.spelling import Measure
    from .family import Outcomes
    from .panel import Panel
    from .procedure import Procedure
    from .sample import Sample, Stratum

EXIT_CODES = {"regression": 1, "inconclusive": 3, "pass": 0, "unchanged": 0}  # Worst first.
_BASELINE, _CANDIDATE = 0, 1


class Check(Record):
    """One measure. Bounds are on the gain: the difference, or its negative where lower is better."""

    comparison: Comparison
    margin: float
    verdict: str
    lower_bound: float
    p_worse: float  # One-sided, and corrected over the measures.
    topics_needed: int | None
    identical: bool


class GroupCheck(Record):
    """One measure in one slice, which can fail the gate, or in one collection, which is only shown."""

    comparison: Comparison
    p_beyond: float  # That the loss is beyond the margin: one-sided, and corrected over groups and measures.
    failed: bool


class Gate(Record):
    checks: Sequence[Check]
    groups: Sequence[GroupCheck]
    procedure: Procedure
    notes: Sequence[str]
    cautions: Sequence[str]  # Notes that belong in the verdict too.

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
    worst: Any = None,
) -> Gate:
    """Passing needs every measure, so it needs no correction (an intersection-union test). Failing does."""
    names = [panel.system(baseline), panel.system(candidate)]
    if names[0] == names[1]:
        raise InputError(f"the gate needs two systems, but {quoted(names[0])} is both baseline and candidate")
    if procedure.alpha >= 0.5:
        raise InputError(f"alpha is the chance of a false pass, such as 0.05; got {procedure.alpha:g}")
    if missing == "skip":
        raise InputError('the gate does not take missing="skip": dropping hard topics must never help; use "zero"')
    panel = _on_baseline_measures(panel.narrowed(names))
    margins = _margins(margin, panel.measures)
    _require_directions(panel)
    for measure in panel.measures:
        _require_topics(panel, measure, missing)
    samples = [line_up(panel, measure, missing) for measure in panel.measures]
    cautions = _cautions(panel, margins)
    procedure.require_valid_for(panel.comparable_design)
    procedure = procedure.replace(test=procedure.test.replace(alternative="less"))

    worse = decide([Hypotheses(sample=sample, baselines=1) for sample in samples], procedure)
    grouped = [groups_of(panel, sample) for sample in samples]
    parts = [(sample, each) for (groups, _), each in zip(grouped, margins) for sample in groups]
    beyond = decide(
        [Hypotheses(sample=sample, baselines=1, null_gain=-each) for sample, each in parts],
        checked_procedure(alpha=procedure.alpha, alternative="less"),
    )
    notes = [*panel.data_notes, *(note for sample in samples for note in sample.notes), *worse[0].notes]
    notes += [*(note for _, each in grouped for note in each), *(beyond[0].notes if beyond else ())]
    notes = list(dict.fromkeys(notes))
    checks = [_check(outcomes, each, notes) for outcomes, each in zip(worse, margins)]
    if pass_unchanged and all(check.identical for check in checks):
        checks = [check.replace(verdict="unchanged", topics_needed=None) for check in checks]
    return Gate(
        checks=checks,
        groups=[_group_check(outcomes, notes, can_fail=len(panel.parts) == 1) for outcomes in beyond],
        procedure=procedure,
        notes=notes,
        cautions=cautions,
    )


def _on_baseline_measures(panel: Panel) -> Panel:
    """A new measure has nothing to be compared with yet. One that the candidate has lost stays, as an error."""
    baseline = panel.systems[_BASELINE]
    had = [
        each for each in panel.measures if any(baseline in part.scores.get(each.identity, ()) for part in panel.parts)
    ]
    return panel.keeping(had, ", since the baseline lacks them") if had and not panel.chosen else panel


def _margins(margin: Any, measures: Sequence[Measure]) -> list[float]:
    if not hasattr(margin, "items"):
        return [positive("margin", margin, or_zero=True)] * len(measures)
    given: dict[str, float] = {}
    for name, value in margin.items():
        label = look_up(name, measures).label
        if label in given:
            raise InputError(f"there are two margins for {quoted(label)}")
        given[label] = positive(f"the margin of {quoted(label)}", value, or_zero=True)
    if lacking := [measure.label for measure in measures if measure.label not in given]:
        raise InputError(f"there is no margin for {listed(lacking)}; give one (--margin NAME=VALUE), or choose with -m")
    return [given[measure.label] for measure in measures]


def _require_directions(panel: Panel) -> None:
    unknown = [each.label for each in panel.measures if not panel.direction(each) and each.label != UNNAMED]
    if unknown:
        each = f"{unknown[0]}=" if len(unknown) > 1 else ""
        raise InputError(
            f"the gate must know whether higher or lower is better on {listed(unknown)}; say so "
            f"with --better {each}higher or --better {each}lower (better= of Scores.read, Scores or Evaluator)"
        )


def _every_score(panel: Panel, measure: Measure, system: str) -> list[float]:
    return [each for _, name, _, cells in panel.cells(measure) if name == system for each in cells.values()]


def _cautions(panel: Panel, margins: Sequence[float]) -> list[str]:
    """Reasons why a pass may mean nothing. Refuses a baseline that no candidate could lose to."""
    cautions, empty = [], []
    for measure, margin in zip(panel.measures, margins):
        old, new = (_every_score(panel, measure, system) for system in panel.systems)
        if not panel.direction(measure):
            cautions.append("The score has no name, so higher is taken to be better.")
        if panel.direction(measure) >= 0 and not any(old) and min(new, default=0) >= 0:
            empty.append(measure.label)
        elif 0 < max([0, *old, *new]) - min([0, *old, *new]) <= margin and measure.definition.summary != "geometric":
            cautions.append(f"The margin on {measure.label} spans all its scores, so no loss could exceed it.")
        small, large = sorted((old, new), key=sum)
        if max(small, default=0) <= 1 < max(large, default=0) and 0 < 30 * sum(small) < sum(large):
            cautions.append(
                f"On {measure.label}, one system's scores look 100 times the other's. Are they percentages?"
            )
    problem = f"baseline scores zero on every topic of {listed(empty, 8, str)}, so no loss could show there"
    # Other scores may be differences, which are tested against zeros.
    if len(empty) == len(margins) and all(measure.definition.formula for measure in panel.measures):
        raise InputError(f"the {problem}; check its ids, and the relevance level (-l)")
    return [*cautions, f"The {problem}."] if empty else cautions


def _require_topics(panel: Panel, measure: Measure, missing: str) -> None:
    """A zero that stands in for a score of the baseline would be a gift to the candidate."""
    for part in [*panel.parts, *(each.human for each in panel.parts if each.human)]:
        topics, table = part.topics.get(measure.identity, ()), part.scores.get(measure.identity, {})
        for role, system in zip(("baseline", "candidate"), panel.systems):
            absent = set(part.unanswered.get(system, ()) if role == "baseline" else ())
            for column in table.get(system, {}).values():
                absent.update(set(topics) - column.keys())
            if absent and (role == "baseline" or missing == "error"):
                advice = 'missing="zero" (--missing zero) scores them zero'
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


def _check(outcomes: Outcomes, margin: float, notes: Sequence[str]) -> Check:
    comparison, p_worse, is_worse = _comparison(outcomes, notes)
    alpha, tolerance = outcomes.procedure.alpha, comparison.estimate.tolerance
    cases = [comparison.replace(sample=each) for each in _with_dropped_topics(comparison.sample)]
    student = min(each.estimate.times(each.sample.sign).interval(1 - alpha, "greater")[0] for each in cases)
    guards = [each.guard() for each in cases]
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
        verdict=verdict,
        lower_bound=lower,
        p_worse=p_worse,
        topics_needed=needed,
        identical=_is_identical(sample),
    )


def _all_strata(sample: Sample) -> list[Stratum]:
    return [*sample.strata, *(each.human for each in sample.strata if each.human)]


def _with_dropped_topics(sample: Sample) -> list[Sample]:
    """The sample, and again with the candidate's absent topics at the top score.

    A zero can erase a large win, and with it enough variance to raise the bound.
    """
    strata = _all_strata(sample)
    if not any(stratum.absent.get(_CANDIDATE) for stratum in strata):
        return [sample]
    top = max(max(column) for stratum in strata for column in stratum.columns.values())
    return [sample, sample.replace(strata=[stratum.raised(_CANDIDATE, top) for stratum in sample.strata])]


def _own_bound(comparison: Comparison, alpha: float) -> float:
    low, high = comparison.replace(test=comparison.test.replace(alternative="greater")).interval(1 - alpha)
    return low if comparison.sample.sign > 0 else -high


def _is_identical(sample: Sample) -> bool:
    for stratum in _all_strata(sample):
        old, new = (stratum.seeds.get(at) or [stratum.columns[at]] for at in (_BASELINE, _CANDIDATE))
        if len(old) != len(new) or any(Differences.between(*pair).nonzero() for pair in zip(old, new)):
            return False
    return True


def _group_check(outcomes: Outcomes, notes: Sequence[str], *, can_fail: bool) -> GroupCheck:
    comparison, adjusted, is_beyond = _comparison(outcomes, notes)
    return GroupCheck(comparison=comparison, p_beyond=adjusted, failed=can_fail and is_beyond)
