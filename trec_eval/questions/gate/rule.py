# SPDX-License-Identifier: MIT
"""Decides a release gate, by a test of non-inferiority on every measure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import inf

from ..._lazy import Any
from ...engine.comparison import Comparison, Prefixes
from ...engine.family import Hypotheses, Outcome, Outcomes, Procedure, checked_procedure, decide
from ...engine.pairing import groups_of
from ...engine.panel import Panel
from ...engine.sample import Sample, Stratum
from ...errors import InputError, listed
from ...measures.spelling import Measure
from ...numerics.differences import Differences, mean
from ...numerics.percentiles import Percentile, fewest_topics
from ..compare.two_systems import comparison_result
from .result import EXIT_CODES, Caution, GateCheck, GateResult, GroupCheck
from .terms import Term, settle_terms
from .topics import Look, at_look, counted_sample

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
    planned: int | None,
) -> GateResult:
    """Checks each mean and percentile, and each slice or collection, and gives the worst of their verdicts.

    Passing needs every check, so it needs no correction (an intersection-union test). Failing does.
    """
    if procedure.alpha >= 0.5:
        raise InputError(f"alpha is the chance of a false pass, such as 0.05; got {procedure.alpha:g}")
    terms = settle_terms(panel, baseline, candidate, margin=margin, worst=worst)
    panel, look = (terms.panel, None) if planned is None else at_look(terms.panel, planned)
    by_measure = {term.measure.label: term for term in terms.checks}
    counted = {label: counted_sample(panel, term, missing) for label, term in by_measure.items()}
    samples = {label: sample for label, (sample, _) in counted.items()}
    means = [term for term in terms.checks if term.margin.percentile is None]
    if not means and procedure.test.name != "paired_t":
        raise InputError("test= (--test) has no effect on a gate of percentiles alone")
    procedure.require_valid_for(panel.comparable_design)
    procedure = procedure.replace(test=procedure.test.replace(alternative="less"))
    alpha = look.level(procedure.alpha) if look else procedure.alpha

    # There are two ways to fail: a check is worse, or a group loses more than the margin. They share alpha.
    by_group, group_notes = _groups(panel, means, samples)
    failing_alpha = alpha / 2 if by_group else alpha
    # Each percentile takes one equal part of the checks' alpha, and the means are corrected within the rest.
    part_of_means = len(means) / len(terms.checks)
    overall = [Hypotheses(sample=samples[term.measure.label], baselines=1) for term in means]
    worse = decide(overall, procedure.replace(alpha=failing_alpha * part_of_means))
    t_test = checked_procedure(alternative="less").replace(alpha=failing_alpha)
    beyond_margin = decide([_loses_just_the_margin(term, group) for term, group in by_group], t_test)

    notes = [*panel.data_notes, *(note for sample in samples.values() for note in sample.notes)]
    notes += [*(worse[0].notes if worse else ()), *group_notes, *(beyond_margin[0].notes if beyond_margin else ())]
    notes = list(dict.fromkeys(notes))

    pairs = {label: _t_comparison(sample, notes) for label, sample in samples.items()}
    checks, tested = [], iter(worse)
    for term in terms.checks:
        pair, level = pairs[term.measure.label], term.margin.percentile
        if level is None:
            checks.append(_check_mean(term, next(tested), notes, alpha, part_of_means))
        else:
            check = _check_percentile(term, level, pair, alpha, failing_alpha / len(terms.checks))
            checks.append(_with_topics_needed(check, level, procedure.alpha, look))
    if pass_unchanged and (look is None or look.is_last) and all(map(_is_identical, samples.values())):
        checks = [check.replace(verdict="unchanged", topics_needed=None) for check in checks]
    if look:  # The plan says how many topics there will be.
        checks = [check if check.percentile else check.replace(topics_needed=None) for check in checks]
    groups = [_group_check(term, group, each, notes) for (term, group), each in zip(by_group, beyond_margin)]
    verdict = _worst_verdict(checks, groups)
    return GateResult(
        baseline=panel.systems[_BASELINE],
        candidate=panel.systems[_CANDIDATE],
        verdict=verdict,
        checks=tuple(checks),
        _groups=groups,
        _procedure=procedure,
        _look=look,
        _passing_alpha=alpha,
        _failing_alpha=failing_alpha,
        _data_notes=notes,
        _gaps=[gaps for _, gaps in counted.values()],
        _cautions=_cautions(panel, terms.checks, checks),
        _separator=_undoing_separator(terms.checks, checks, pairs, alpha) if verdict == "pass" else None,
        _unchecked=terms.unchecked,
    )


def _worst_verdict(checks: Sequence[GateCheck], groups: Sequence[GroupCheck]) -> str:
    if any(group.failed for group in groups):
        return "regression"
    return min((check.verdict for check in checks), key=list(EXIT_CODES).index)


def _check_mean(term: Term, outcomes: Outcomes, notes: Sequence[str], alpha: float, part_of_alpha: float) -> GateCheck:
    """Decides on one mean. It passes if the lower bound of its gain is above minus its margin."""
    sample, outcome, test = outcomes.sample, _outcome(outcomes), outcomes.procedure.test
    pair = Comparison(sample=sample, a=_CANDIDATE, b=_BASELINE, test=test, pvalue=outcome.raw, notes=notes)
    margin = _margin_in_units(term, sample.means[_BASELINE])
    # A share of the baseline is itself uncertain, so it is taken off each topic's score before the bound is made.
    cases, taken_off = _cases(term, pair), margin if term.margin.is_share else 0.0
    guards = [each.guard(worst=term.worst) for each in cases]
    bounds = [guard.lower_bound(alpha) for guard in guards]
    if test.method.critical:
        bounds += [_own_bound(each, alpha) for each in cases]
    lower_bound = min(bounds) - taken_off
    t_bound = min(each.estimate.times(term.sign).interval(1 - alpha, "greater")[0] for each in cases) - taken_off
    is_significantly_worse = outcome.gain < 0

    if _clears(lower_bound, margin, pair):
        verdict = "pass"
    # A small, steady loss inside the margin is significant, but it is no regression.
    elif is_significantly_worse and not _clears(t_bound, margin, pair):
        verdict = "regression"
    else:
        verdict = "inconclusive"

    # More topics would not shrink the variance of the seeds, or add to a human sample.
    topics_needed = topics_for_next_try = None
    can_topics_help = lower_bound > -inf and not (sample.seed_noise or sample.strata[0].human)
    if verdict == "inconclusive" and can_topics_help:
        topics_needed = guards[0].topics_needed(sample.size, margin - taken_off, alpha)
        topics_for_next_try = guards[0].topics_needed(sample.size, margin - taken_off, alpha / 2)
    return GateCheck(
        comparison=comparison_result(pair),
        verdict=verdict,
        baseline_score=sample.means[_BASELINE],
        candidate_score=sample.means[_CANDIDATE],
        diff=pair.estimate.mean,
        margin=margin,
        lower_bound=lower_bound,
        p_worse=min(outcome.adjusted / part_of_alpha, 1.0),
        topics_needed=topics_needed,
        _topics_for_next_try=topics_for_next_try,
        _term=term,
        _identical=_is_identical(sample),
        _pair=pair,
    )


def _check_percentile(term: Term, level: Fraction, pair: Comparison, alpha: float, failing_alpha: float) -> GateCheck:
    """Decides on one percentile. It fails if it does not pass, and the upper bound of its gain shows a loss."""

    def percentiles(each: Comparison) -> list[Percentile]:
        return [Percentile(each.sample.column(system), level) for system in (_CANDIDATE, _BASELINE)]

    def gain_bounds(new: Percentile, old: Percentile, at_alpha: float) -> tuple[float, float]:
        return new.difference_bounds(old, at_alpha) if term.sign > 0 else old.difference_bounds(new, at_alpha)

    new, old = percentiles(pair)
    margin = _margin_in_units(term, old.value)
    taken_off = margin if term.margin.is_share else 0.0
    lower_bound = min(gain_bounds(a, b, alpha)[0] for a, b in map(percentiles, _cases(term, pair))) - taken_off
    if _clears(lower_bound, margin, pair):
        verdict = "pass"
    elif gain_bounds(new, old, failing_alpha)[1] < -pair.estimate.tolerance:
        verdict = "regression"
    else:
        verdict = "inconclusive"
    return GateCheck(
        comparison=comparison_result(pair),
        verdict=verdict,
        baseline_score=old.value,
        candidate_score=new.value,
        diff=new.value - old.value,
        margin=margin,
        lower_bound=lower_bound,
        p_worse=None,
        topics_needed=None,
        _term=term,
        _identical=_is_identical(pair.sample),
        _pair=pair,
    )


def _with_topics_needed(check: GateCheck, level: Fraction, alpha: float, look: Look | None) -> GateCheck:
    """Gives a percentile that has no bound the number of topics at which it would have one."""
    if check.lower_bound > -inf:
        return check
    if look is None:
        return check.replace(topics_needed=fewest_topics(level, alpha))
    needed = fewest_topics(level, alpha / 2)  # At the last look. An earlier one has a smaller alpha.
    while needed < look.planned and needed < fewest_topics(level, look.replace(seen=needed).level(alpha)):
        needed += 1
    return check.replace(topics_needed=needed)


def _margin_in_units(term: Term, baseline_score: float) -> float:
    if not term.margin.is_share:
        return term.margin.amount
    if baseline_score <= 0:
        raise InputError(
            f"a margin in percent needs a positive baseline, but the baseline's {term.name} is {baseline_score:.4g}; "
            "give the margin in the measure's units"
        )
    return term.margin.amount * baseline_score


def _cases(term: Term, pair: Comparison) -> list[Comparison]:
    """Lists the comparisons whose lowest bound counts. A margin that is a share is taken off their baseline."""
    cases = _with_dropped_topics(pair)
    if not term.margin.is_share:
        return cases
    # The guarded bound of a mean needs every score within the worst.
    limit = term.worst if term.margin.percentile is None else None
    return [each.replace(sample=_with_share_taken_off(each.sample, term, limit)) for each in cases]


def _with_share_taken_off(sample: Sample, term: Term, limit: float | None = None) -> Sample:
    """Makes each of the baseline's scores worse by the margin's share, but no worse than `limit`."""
    factor, better_of = 1 - term.sign * term.margin.amount, max if term.sign > 0 else min

    def worsened(column: Sequence[float]) -> list[float]:
        scaled = [score * factor for score in column]
        return scaled if limit is None else [better_of(score, limit) for score in scaled]

    return sample.replace(strata=[_with_baseline(stratum, worsened) for stratum in sample.strata])


def _with_baseline(stratum: Stratum, change: Callable[[Sequence[float]], list[float]]) -> Stratum:
    """Changes the baseline's scores, those of each seed and of the human sample included."""
    seeds = dict(stratum.seeds)
    if _BASELINE in seeds:
        seeds[_BASELINE] = list(map(change, seeds[_BASELINE]))
        column = list(map(mean, zip(*seeds[_BASELINE])))
    else:
        column = change(stratum.columns[_BASELINE])
    human = stratum.human and _with_baseline(stratum.human, change)
    return stratum.replace(columns={**stratum.columns, _BASELINE: column}, seeds=seeds, human=human)


def _clears(bound: float, margin: float, pair: Comparison) -> bool:
    """Says whether a bound on the gain is above minus the margin by more than rounding."""
    return bound + margin > pair.estimate.tolerance


def _outcome(outcomes: Outcomes) -> Outcome:
    """Gives what the corrected test made of the candidate against the baseline."""
    outcome = outcomes.get(_CANDIDATE, _BASELINE)
    assert outcome is not None
    return outcome


def _t_comparison(sample: Sample, notes: Sequence[str]) -> Comparison:
    """Compares the two means by a t-test that decides nothing, for the tables and plots of the topics."""
    test = checked_procedure(alternative="less").test
    pair = Comparison(sample=sample, a=_CANDIDATE, b=_BASELINE, test=test, pvalue=1.0, notes=notes)
    return pair.replace(pvalue=pair.t_pvalue())


def _all_strata(sample: Sample) -> list[Stratum]:
    return [*sample.strata, *(each.human for each in sample.strata if each.human)]


def _with_dropped_topics(comparison: Comparison) -> list[Comparison]:
    """Gives the comparison, and the same again with the candidate's absent topics at the best score seen.

    A stand-in can erase a large win, and with it enough variance to raise the bound.
    """
    sample = comparison.sample
    strata = _all_strata(sample)
    if not any(stratum.absent.get(_CANDIDATE) for stratum in strata):
        return [comparison]
    best_of = max if sample.sign > 0 else min
    top = best_of(best_of(column) for stratum in strata for column in stratum.columns.values())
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


def _groups(
    panel: Panel, means: Sequence[Term], samples: dict[str, Sample]
) -> tuple[list[tuple[Term, Sample]], list[str]]:
    """Lists each mean in each slice or collection, and the notes on those."""
    found: list[tuple[Term, Sample]] = []
    notes: list[str] = []
    for term in means:
        groups, their_notes = groups_of(panel, samples[term.measure.label])
        found += [(term, group) for group in groups]
        notes += their_notes
    return found, notes


def _loses_just_the_margin(term: Term, group: Sample) -> Hypotheses:
    if term.margin.is_share:
        return Hypotheses(sample=_with_share_taken_off(group, term), baselines=1)
    return Hypotheses(sample=group, baselines=1, null_gain=-term.margin.amount)


def _group_check(term: Term, group: Sample, outcomes: Outcomes, notes: Sequence[str]) -> GroupCheck:
    outcome = _outcome(outcomes)
    pair = _t_comparison(group, notes)
    margin = term.margin.amount * (group.means[_BASELINE] if term.margin.is_share else 1)
    return GroupCheck(term=term, pair=pair, margin=margin, p_beyond=outcome.adjusted, failed=outcome.gain < 0)


def _undoing_separator(
    terms: Sequence[Term], checks: Sequence[GateCheck], pairs: dict[str, Comparison], alpha: float
) -> str | None:
    """Finds a separator in the topic ids whose prefixes, taken as clusters, would undo the pass of some check."""
    prefixes = Prefixes()
    for term, check in zip(terms, checks):
        pair, level = pairs[term.measure.label], term.margin.percentile
        if level is None:
            trials = [(pair, partial(_still_passes, term, alpha))]
        else:
            tails = [_tail(pair, system, level) for system in (_CANDIDATE, _BASELINE)]
            trials = [(tail, partial(_percentile_still_passes, term, check, pair, alpha, tail)) for tail in tails]
        for comparison, holds in trials:
            if separator := prefixes.undoing(comparison, holds):
                return separator
    return None


def _tail(pair: Comparison, system: int, level: Fraction) -> Comparison:
    """Makes a comparison whose differences are 1 where a system's score is above its percentile, and 0 elsewhere."""
    [stratum] = pair.sample.strata
    scores = stratum.columns[system]
    value = Percentile(scores, level).value
    columns = {_CANDIDATE: [float(score > value) for score in scores], _BASELINE: [0.0] * len(scores)}
    return pair.replace(sample=pair.sample.replace(strata=[stratum.replace(columns=columns)]))


def _percentile_still_passes(
    term: Term, check: GateCheck, pair: Comparison, alpha: float, tail: Comparison, clustered: Comparison
) -> bool:
    """Widens a percentile's bound as clusters widen the error of the share of topics above it (Woodruff, 1952)."""
    plain_error, clustered_error = tail.estimate.standard_error, clustered.estimate.standard_error
    if not 0 < plain_error < clustered_error:
        return True
    level, widening = term.margin.percentile, clustered_error / plain_error
    assert level is not None
    if tail.sample.size / widening**2 < fewest_topics(level, alpha):
        return False
    gain = term.sign * check.diff
    return _clears(gain - widening * (gain - check.lower_bound), check.margin, pair)


def _still_passes(term: Term, alpha: float, clustered: Comparison) -> bool:
    bounds = [each.guard(worst=term.worst).lower_bound(alpha) for each in _cases(term, clustered)]
    return _clears(min(bounds), 0.0 if term.margin.is_share else term.margin.amount, clustered)


def _cautions(panel: Panel, terms: Sequence[Term], checks: Sequence[GateCheck]) -> list[Caution]:
    """Finds reasons why a pass may mean nothing, and refuses a baseline that no candidate could lose to."""
    cautions, all_zero = [], []
    if panel.parts[0].slices and all(check.percentile for check in checks):
        cautions.append(Caution(kind="unchecked_slices", measures=[term.name for term in terms]))
    for term, check in zip(terms, checks):
        old, new = (_every_score(panel, term.measure, system) for system in panel.systems)
        span = 0 if term.worst is None else max(abs(extreme([*old, *new]) - term.worst) for extreme in (min, max))
        takes_all = term.margin.is_share and term.sign > 0 and term.margin.amount >= 1
        if term.sign > 0 and term.worst == 0 and not any(old):
            all_zero.append(term.name)
        elif takes_all or 0 < span <= check.margin:
            cautions.append(Caution(kind="wide_margin", measures=[term.name]))
        if _look_like_shares_and_percentages(old, new):
            cautions.append(Caution(kind="percentages", measures=[term.measure.label]))
    if not all_zero:
        return cautions
    # Other scores may be differences, which are tested against zeros.
    if len(all_zero) == len(checks) and all(measure.definition.formula for measure in panel.measures):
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
