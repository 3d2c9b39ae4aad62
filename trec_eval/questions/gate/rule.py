# SPDX-License-Identifier: MIT
"""Decides a release gate, by a test of non-inferiority on every measure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import inf

from ..._lazy import Any
from ...engine.comparison import Comparison, Prefixes
from ...engine.family import Hypotheses, Outcome, Outcomes, Procedure, checked_procedure, decide
from ...engine.pairing import groups_of, line_up
from ...engine.panel import Panel
from ...engine.sample import Sample, Stratum
from ...errors import InputError, listed
from ...measures.spelling import Measure
from ...numerics.differences import Differences
from ..compare.two_systems import comparison_result
from .result import EXIT_CODES, Caution, GateCheck, GateResult, GroupCheck
from .terms import Term, Terms, settle_terms

_BASELINE, _CANDIDATE = 0, 1


def gate(
    panel: Panel,
    baseline: object,
    candidate: object,
    margin: Any,
    procedure: Procedure,
    missing: str,
    pass_unchanged: bool,
    worst: Any,
) -> GateResult:
    """Checks each measure, and each slice or collection, and gives the worst of their verdicts.

    Passing needs every measure, so it needs no correction (an intersection-union test). Failing does.
    """
    alpha = procedure.alpha
    if alpha >= 0.5:
        raise InputError(f"alpha is the chance of a false pass, such as 0.05; got {alpha:g}")
    terms = settle_terms(panel, baseline, candidate, margin=margin, worst=worst, missing=missing)
    panel = terms.panel
    samples = [line_up(panel, term.measure, missing) for term in terms.measures]
    cautions = _cautions(terms)
    procedure.require_valid_for(panel.comparable_design)
    procedure = procedure.replace(test=procedure.test.replace(alternative="less"))

    # There are two ways to fail: a measure is worse, or a group loses more than the margin. They share alpha.
    overall = [Hypotheses(sample=sample, baselines=1) for sample in samples]
    by_group, group_notes = _group_hypotheses(terms, samples)
    failing_alpha = alpha / 2 if by_group else alpha
    worse = decide(overall, procedure.replace(alpha=failing_alpha))
    beyond_margin = decide(by_group, checked_procedure(alpha=failing_alpha, alternative="less"))

    notes = [*panel.data_notes, *(note for sample in samples for note in sample.notes), *worse[0].notes, *group_notes]
    if beyond_margin:
        notes += beyond_margin[0].notes
    notes = list(dict.fromkeys(notes))

    pairs = [_comparison(outcomes, notes) for outcomes in worse]
    checks = [_check(pair, _outcome(each), term, alpha) for pair, each, term in zip(pairs, worse, terms.measures)]
    if pass_unchanged and all(map(_is_identical, samples)):
        checks = [check.replace(verdict="unchanged", topics_needed=None) for check in checks]
    groups = [_group_check(outcomes, notes) for outcomes in beyond_margin]
    verdict = _worst_verdict(checks, groups)
    return GateResult(
        baseline=panel.systems[_BASELINE],
        candidate=panel.systems[_CANDIDATE],
        verdict=verdict,
        checks=tuple(checks),
        _groups=groups,
        _procedure=procedure,
        _failing_alpha=failing_alpha,
        _data_notes=notes,
        _cautions=cautions,
        _separator=_undoing_separator(pairs, terms, alpha) if verdict == "pass" else None,
        _unchecked=terms.unchecked,
    )


def _worst_verdict(checks: Sequence[GateCheck], groups: Sequence[GroupCheck]) -> str:
    if any(group.failed for group in groups):
        return "regression"
    return min((check.verdict for check in checks), key=list(EXIT_CODES).index)


def _check(pair: Comparison, outcome: Outcome, term: Term, alpha: float) -> GateCheck:
    """Decides one measure. It passes if the lower bound of its gain is above minus its margin."""
    cases = _with_dropped_topics(pair)
    guards = [each.guard(worst=term.worst) for each in cases]
    bounds = [guard.lower_bound(alpha) for guard in guards]
    if pair.test.method.critical:
        bounds += [_own_bound(each, alpha) for each in cases]
    lower_bound = min(bounds)
    t_bound = min(each.estimate.times(term.sign).interval(1 - alpha, "greater")[0] for each in cases)
    is_significantly_worse = outcome.gain < 0

    if _clears(lower_bound, term.margin, pair):
        verdict = "pass"
    # A small, steady loss inside the margin is significant, but it is no regression.
    elif is_significantly_worse and not _clears(t_bound, term.margin, pair):
        verdict = "regression"
    else:
        verdict = "inconclusive"

    # More topics would not shrink the variance of the seeds, or add to a human sample.
    sample, topics_needed = pair.sample, None
    can_topics_help = lower_bound > -inf and not (sample.seed_noise or sample.strata[0].human)
    if verdict == "inconclusive" and can_topics_help:
        topics_needed = guards[0].topics_needed(sample.size, term.margin, alpha)
    return GateCheck(
        comparison=comparison_result(pair),
        verdict=verdict,
        margin=term.margin,
        lower_bound=lower_bound,
        p_worse=outcome.adjusted,
        topics_needed=topics_needed,
        _worst_score=term.worst,
        _identical=_is_identical(sample),
        _pair=pair,
    )


def _clears(bound: float, margin: float, pair: Comparison) -> bool:
    """Says whether a bound on the gain is above minus the margin by more than rounding."""
    return bound + margin > pair.estimate.tolerance


def _outcome(outcomes: Outcomes) -> Outcome:
    """Gives what the corrected test made of the candidate against the baseline."""
    outcome = outcomes.get(_CANDIDATE, _BASELINE)
    assert outcome is not None
    return outcome


def _comparison(outcomes: Outcomes, notes: Sequence[str]) -> Comparison:
    test, pvalue = outcomes.procedure.test, _outcome(outcomes).raw
    return Comparison(sample=outcomes.sample, a=_CANDIDATE, b=_BASELINE, test=test, pvalue=pvalue, notes=notes)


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
    """Bounds the gain from below by the interval of the chosen test, such as the bootstrap's."""
    low, high = comparison.replace(test=comparison.test.replace(alternative="greater")).interval(1 - alpha)
    return low if comparison.sample.sign > 0 else -high


def _is_identical(sample: Sample) -> bool:
    for stratum in _all_strata(sample):
        old, new = (stratum.seeds.get(at) or [stratum.columns[at]] for at in (_BASELINE, _CANDIDATE))
        if len(old) != len(new) or any(Differences.between(*pair).nonzero() for pair in zip(old, new)):
            return False
    return True


def _group_hypotheses(terms: Terms, samples: Sequence[Sample]) -> tuple[list[Hypotheses], list[str]]:
    """States, for each measure in each slice or collection, that it loses just the margin. Gives their notes too."""
    hypotheses: list[Hypotheses] = []
    notes: list[str] = []
    for term, sample in zip(terms.measures, samples):
        groups, their_notes = groups_of(terms.panel, sample)
        hypotheses += [Hypotheses(sample=group, baselines=1, null_gain=-term.margin) for group in groups]
        notes += their_notes
    return hypotheses, notes


def _group_check(outcomes: Outcomes, notes: Sequence[str]) -> GroupCheck:
    outcome = _outcome(outcomes)
    return GroupCheck(pair=_comparison(outcomes, notes), p_beyond=outcome.adjusted, failed=outcome.gain < 0)


def _undoing_separator(pairs: Sequence[Comparison], terms: Terms, alpha: float) -> str | None:
    """Finds a separator in the topic ids whose prefixes, taken as clusters, would undo the pass of some measure."""
    prefixes = Prefixes()
    for pair, term in zip(pairs, terms.measures):
        if separator := prefixes.undoing(pair, partial(_still_passes, term, alpha)):
            return separator
    return None


def _still_passes(term: Term, alpha: float, clustered: Comparison) -> bool:
    bounds = [each.guard(worst=term.worst).lower_bound(alpha) for each in _with_dropped_topics(clustered)]
    return _clears(min(bounds), term.margin, clustered)


def _cautions(terms: Terms) -> list[Caution]:
    """Finds reasons why a pass may mean nothing, and refuses a baseline that no candidate could lose to."""
    panel, cautions, all_zero = terms.panel, [], []
    for term in terms.measures:
        label = term.measure.label
        old, new = (_every_score(panel, term.measure, system) for system in panel.systems)
        span = max((abs(score - term.worst) for score in [*old, *new]), default=0)
        if term.sign > 0 and term.worst == 0 and not any(old):
            all_zero.append(label)
        elif 0 < span <= term.margin:
            cautions.append(Caution(kind="wide_margin", measures=[label]))
        if _look_like_shares_and_percentages(old, new):
            cautions.append(Caution(kind="percentages", measures=[label]))
    if not all_zero:
        return cautions
    # Other scores may be differences, which are tested against zeros.
    if len(all_zero) == len(terms.measures) and all(measure.definition.formula for measure in panel.measures):
        raise InputError(
            f"the baseline scores zero on every topic of {listed(all_zero, 8, str)}, so no loss could show there; "
            "check its ids, and the relevance level (-l)"
        )
    return [*cautions, Caution(kind="zero_baseline", measures=all_zero)]


def _every_score(panel: Panel, measure: Measure, system: str) -> list[float]:
    return [each for _, name, _, cells in panel.cells(measure) if name == system for each in cells.values()]


def _look_like_shares_and_percentages(old: Sequence[float], new: Sequence[float]) -> bool:
    small, large = sorted((old, new), key=sum)
    only_one_exceeds_unit = max(small, default=0) <= 1 < max(large, default=0)
    return only_one_exceeds_unit and 0 < 30 * sum(small) < sum(large)
