# SPDX-License-Identifier: MIT
"""Says how candidates did against baselines: who is better, by how much, and what to do next."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap

from ..._notes import of_kind
from ..._records import Record
from ...engine.comparison import Comparison
from ...engine.family import Outcome, is_significant
from ...engine.sample import Sample
from ...errors import counted
from ...numerics.differences import Estimate
from ...render.document import Cell, Style, Table, as_cell, difference, interval, percent, sentences
from ...render.fitting import with_digits
from ..wording import places_of, some, too_few_collections, unit_noun
from .exhibits import model_only
from .rule import Comparisons, Pair

_MOST_CANDIDATES = 5  # So many get a sentence each. More are counted, and the extremes are named.
_MOST_NAMED = 4
_RESAMPLING_FLOORS = ("too_few_resamples", "at_resampling_floor")
_OPENING_LINES = 4  # The next step belongs in a report's first five lines, of which a page's title takes one.
_LINE_WIDTH = 100


class _Change(Record):
    """One tested difference, candidate minus baseline."""

    comparison: Comparison
    outcome: Outcome

    @property
    def candidate(self) -> str:
        return self.comparison.names[0]

    @property
    def baseline(self) -> str:
        return self.comparison.names[1]

    @property
    def sample(self) -> Sample:
        return self.comparison.sample

    @property
    def measure(self) -> str:
        return self.sample.measure or "score"

    @property
    def improvement(self) -> float:
        """The difference, negated where lower is better."""
        return self.outcome.difference * self.sample.sign


def _overall(pairs: Sequence[Pair]) -> list[_Change]:
    return [_Change(comparison=test[0], outcome=test[1]) for pair in pairs if (test := pair.overall())]


def _on_new_collections(pairs: Sequence[Pair]) -> list[_Change]:
    return [_Change(comparison=test[0], outcome=test[1]) for pair in pairs if (test := pair.on_new_collections())]


def _in_groups(pairs: Sequence[Pair]) -> list[_Change]:
    return [_Change(comparison=each, outcome=outcome) for pair in pairs for _, each, outcome in pair.in_groups()]


def _with_gain(changes: Sequence[_Change], gain: int) -> list[_Change]:
    return [each for each in changes if each.outcome.gain == gain]


def _largest_first(changes: Sequence[_Change]) -> list[_Change]:
    """Sorts by size within each measure, since the sizes of two measures may have different units."""
    measures = list(dict.fromkeys(each.measure for each in changes))
    return sorted(changes, key=lambda each: (measures.index(each.measure), -abs(each.outcome.difference)))


def _is_unconfirmed(change: _Change, by_model: Estimate) -> bool:
    """Tells whether the model's labels alone show a difference that the human sample does not.

    Both are judged before the correction, so that only the labels differ.
    """
    corrected, alpha = change.comparison.estimate, change.comparison.alpha
    is_confirmed = is_significant(corrected.pvalue("two-sided"), alpha) and corrected.mean * by_model.mean > 0
    return is_significant(by_model.pvalue("two-sided"), alpha) and not is_confirmed


def _fails_only_when_pooled(pair: Pair) -> bool:
    """Tells whether a pair's own variance would show a difference on new collections, even by Bonferroni's rule."""
    [change] = _on_new_collections([pair])
    family = change.comparison.family
    return family is not None and family.procedure.rejects(change.outcome.raw * family.size)


class Amounts:
    """Prints differences in a sentence with the digits that they have in the tables."""

    def __init__(self, style: Style) -> None:
        self._style = style

    def of(self, value: float, sample: Sample) -> str:
        return self._printed(difference(value, places=places_of(sample)))

    def between(self, ends: tuple[float, float], sample: Sample) -> str:
        return self._printed(interval(*ends, places=places_of(sample)))

    def _printed(self, cell: Cell) -> str:
        return as_cell(with_digits(Table(header=[""], rows=[[cell]]), self._style).rows[0][0]).text


def way(gain: int, samples: Sequence[Sample]) -> str:
    """Words a gain (1) or a loss (-1): "higher" or "lower", unless lower is better on some measure."""
    good, bad = ("higher", "lower") if all(each.sign > 0 for each in samples) else ("better", "worse")
    return good if gain > 0 else bad


def outcome_phrase(gain: int, alternative: str, samples: Sequence[Sample], baseline: str | None) -> str:
    """Words what a test found, such as "significantly higher than bm25". The baseline may go unsaid."""
    if gain:
        phrase, link = f"significantly {way(gain, samples)}", "than"
    elif alternative == "two-sided":
        phrase, link = "not significantly different", "from"
    else:
        phrase, link = f"not significantly {way(1 if alternative == 'greater' else -1, samples)}", "than"
    return phrase if baseline is None else f"{phrase} {link} {baseline}"


def report_gain(comparison: Comparison, level: float, amounts: Amounts) -> str:
    """Advises to report a significant gain, and gives its interval."""
    sample = comparison.sample
    ends = amounts.between(comparison.interval(level), sample)
    gain = f"the gain of {' over '.join(comparison.names)}" + (f" on {sample.measure}" if sample.measure else "")
    return f"Next: report {gain} with its {percent(level)} interval, {ends}."


def not_equal(comparison: Comparison, level: float, amounts: Amounts) -> str:
    """Says what a difference that is not significant leaves open, and what would settle it."""
    sample = comparison.sample
    if comparison.tally[1] == sample.size and not sample.strata[0].human:
        return f"Next: check that {' and '.join(comparison.names)} differ, since they tie on every {unit_noun(sample)}."
    if any(each.facts["reason"].kind in _RESAMPLING_FLOORS for each in of_kind("caution", comparison.notes)):
        return (
            "Next: draw more resamples, or use paired_t. With so few, even a clear difference may not be significant."
        )
    subject = f"{comparison.names[0]} on {sample.measure or 'score'}"
    if comparison.pvalue <= comparison.alpha:
        doubt = f"{subject} would be significant alone, but is not after the correction"
    else:
        ends = amounts.between(comparison.interval(level), sample)
        doubt = f"the {percent(level)} interval of the difference for {subject} is {ends}"
    side = {"greater": 1, "less": -1}.get(comparison.test.alternative, 0)
    if side * comparison.estimate.mean * sample.sign < 0:
        return (
            f"Next: more data is unlikely to help, since the difference lies on the side that was not tested: {doubt}."
        )
    return f"Next: {_more_data(sample)}. Not significant does not mean equal: {doubt}."


def _more_data(sample: Sample) -> str:
    if sample.strata[0].human:
        return "have people judge more topics"
    if sample.seed_noise:
        return "add seeds or topics"
    if sample.of_collections:
        return "add collections, or compare per-topic scores"
    return "add topics; trec-eval power says how many" if sample.is_plain else "add topics"


class Verdict:
    """Words the verdict on a table of comparisons with baselines."""

    def __init__(self, comparisons: Comparisons, style: Style) -> None:
        self._comparisons = comparisons
        self._amounts = Amounts(style)
        self._samples = [each.overall.sample for each in comparisons.findings]
        self._pairs = comparisons.listed_pairs()
        self._overall = _overall(self._pairs)
        self._baselines = comparisons.systems[: comparisons.baselines]
        self._is_crowded = len(comparisons.systems) - len(self._baselines) > _MOST_CANDIDATES

    def paragraphs(self, cautions: Sequence[str]) -> list[str]:
        """Gives the answer, what the design adds to it, and the next step. A caution has a next step of its own.

        Where the findings are long, the next step comes straight after the first of them.
        """
        answers = self._counts() if self._is_crowded else self._on_candidates()
        ending = [*cautions, self._next_step()] if self._is_crowded or not cautions else cautions
        first, *others = filter(None, [*answers, self._one_sided(), *self._on_design()])
        in_order = [first, *others, *ending]
        lines = sum(len(wrap(paragraph, _LINE_WIDTH)) for paragraph in in_order)
        return in_order if lines <= _OPENING_LINES else [first, *ending, *others]

    def _candidates(self) -> list[list[Pair]]:
        """Groups the pairs by candidate: the best on the first measure first, and those without an average last."""
        by_candidate: dict[int, list[Pair]] = {at: [] for at in self._comparisons.findings[0].order}
        for pair in self._pairs:
            by_candidate.setdefault(pair.a, []).append(pair)
        candidates = list(filter(None, by_candidate.values()))
        if self._samples[0].strata[0].human:  # Corrected differences need not follow the order of the means.
            candidates.sort(key=lambda pairs: [-each.improvement for each in _overall(pairs)])
        return candidates

    def _amount(self, change: _Change) -> str:
        return self._amounts.of(change.outcome.difference, change.sample)

    def _phrase(self, gain: int, baseline: str | None) -> str:
        return outcome_phrase(gain, self._comparisons.procedure.test.alternative, self._samples, baseline)

    def _scope(self) -> str:
        """Words what an overall difference rests on, where that is not simply the mean over the topics."""
        first = self._samples[0]
        if first.of_collections:
            return f"Over {first.size:,} collections, "
        if len(first.strata) > 1:
            return f"On average over {len(first.strata):,} collections, "
        return "Corrected by the human sample, " if first.strata[0].human else ""

    # A sentence a candidate.

    def _on_candidates(self) -> list[str]:
        """Gives each candidate a paragraph. Only the first says what the differences are the average of."""
        return [self._on_candidate(pairs, "" if at else self._scope()) for at, pairs in enumerate(self._candidates())]

    def _on_candidate(self, pairs: list[Pair], scope: str) -> str:
        name, overall = self._comparisons.systems[pairs[0].a], _overall(pairs)
        if not self._samples[0].backs_claims:
            return f"{scope}{name} {self._untested(overall)}."
        within = _in_groups(pairs)
        if not overall:
            opening = f"{name} has no overall comparison."
            undecided = "It is not shown to differ on any collection that it shares with a baseline."
            return sentences(opening, self._on_groups(within, []) or undecided)
        opening = f"{scope}{name} is {self._clauses(overall)}."
        return sentences(opening, self._on_groups(within, overall), self._on_unseen(pairs))

    def _by_measure(self, changes: Sequence[_Change]) -> str:
        return some((f"{self._amount(each)} on {each.measure}" for each in changes), _MOST_NAMED + 1)

    def _untested(self, changes: Sequence[_Change]) -> str:
        against = ((name, [each for each in changes if each.baseline == name]) for name in self._baselines)
        return "differs " + "; and ".join(f"from {name} by {self._by_measure(each)}" for name, each in against)

    def _clauses(self, changes: Sequence[_Change]) -> str:
        """Words one candidate's differences from each baseline: its gains, its losses, and then the rest."""
        clauses = []
        for baseline in self._baselines:
            unsaid: str | None = baseline
            for gain in (1, -1, 0):
                if alike := [each for each in _with_gain(changes, gain) if each.baseline == baseline]:
                    clauses.append(f"{self._phrase(gain, unsaid)}: {self._by_measure(alike)}")
                    unsaid = None
        return "; ".join(clauses)

    def _on_groups(self, within: Sequence[_Change], overall: Sequence[_Change]) -> str:
        """Names the collections or slices in which one candidate loses or gains significantly.

        A collection that only repeats the candidate's overall gain is left to the table.
        """
        gains = _with_gain(within, 1)
        if self._comparisons.grouping == "collection":
            expected = {(each.baseline, each.measure) for each in _with_gain(overall, 1)}
            gains = [each for each in gains if (each.baseline, each.measure) not in expected]
        found = (("loses", _with_gain(within, -1)), ("gains", gains))
        clauses = [f"{verb} significantly {self._places(changes)}" for verb, changes in found if changes]
        return f"It {', and '.join(clauses)}." if clauses else ""

    def _places(self, changes: Sequence[_Change]) -> str:
        """Names the groups of these differences, the largest first, with the amounts if they are few."""
        by_group: dict[str | None, list[str]] = {}
        for each in _largest_first(changes):
            by_group.setdefault(each.sample.group, []).append(self._qualified(each))
        kind = self._comparisons.grouping
        link = "on" if kind == "collection" else "in"
        if len(changes) == len(self._comparisons.groups) * len(self._samples) * len(self._baselines) > 1:
            return f"{link} every {kind}"
        places = some(by_group)
        if len(changes) <= _MOST_NAMED:
            places = some(f"{group} ({some(amounts)})" for group, amounts in by_group.items())
        noun = "" if kind == "collection" else f" the slice{'s' if len(by_group) > 1 else ''}"
        return f"{link}{noun} {places}"

    def _qualified(self, change: _Change) -> str:
        """Words a difference, with its measure and its baseline where there are several."""
        measure = f" on {change.measure}" if len(self._samples) > 1 else ""
        baseline = f" against {change.baseline}" if len(self._baselines) > 1 else ""
        return self._amount(change) + measure + baseline

    def _on_unseen(self, pairs: list[Pair]) -> str:
        unseen = _on_new_collections(pairs)
        if not unseen:
            return ""
        if [each.outcome.gain for each in unseen] == [each.outcome.gain for each in _overall(pairs)]:
            return "The same holds for new collections like these."
        return f"For new collections like these, it is {self._clauses(unseen)}."

    # Many candidates.

    def _counts(self) -> list[str]:
        paragraphs = []
        for baseline in self._baselines:
            changes = [each for each in self._overall if each.baseline == baseline]
            if changes:
                paragraphs.append(sentences(self._best(changes), self._tally(changes)))
        paragraphs.append(self._losers(self._overall, "Significant losses"))
        kind = self._comparisons.grouping
        lost_overall = {each.candidate for each in _with_gain(self._overall, -1)}
        within = [each for each in _in_groups(self._pairs) if each.candidate not in lost_overall]
        paragraphs.append(self._losers(within, f"Significant losses only within a {kind}"))
        if unseen := _on_new_collections(self._pairs):
            gaining = {each.candidate for each in _with_gain(unseen, 1)}
            paragraphs.append(f"For new collections like these, the gains of {len(gaining):,} are significant.")
        return paragraphs

    def _best(self, changes: Sequence[_Change]) -> str:
        on_first = [each for each in changes if each.measure == changes[0].measure]
        best = max(on_first, key=lambda each: each.improvement)
        opening = f"{self._scope()}{best.candidate}, the best of {counted(len(on_first), 'candidate')},"
        if not best.sample.backs_claims:
            return f"{opening} {self._untested([best])}."
        return f"{opening} is {self._clauses([best])}."

    def _tally(self, changes: Sequence[_Change]) -> str:
        if not changes[0].sample.backs_claims:
            return ""
        gaining, losing = ({each.candidate for each in _with_gain(changes, gain)} for gain in (1, -1))
        neither = {each.candidate for each in changes} - gaining - losing
        anywhere = " on some measure" if len(self._samples) > 1 else ""
        return (
            f"Candidates that are significantly {way(1, self._samples)}{anywhere}: {len(gaining):,}; "
            f"{way(-1, self._samples)}: {len(losing):,}; neither: {len(neither):,}."
        )

    def _losers(self, changes: Sequence[_Change], opening: str) -> str:
        """Names the candidates with the largest significant losses, each once."""
        largest: dict[str, str] = {}
        for each in _largest_first(_with_gain(changes, -1)):
            place = "" if each.sample.group is None else f" in {each.sample.group}"
            largest.setdefault(each.candidate, f"{each.candidate} ({self._qualified(each)}{place})")
        return f"{opening}: {some(largest.values(), 2)}." if largest else ""

    # What the design adds.

    def _one_sided(self) -> str:
        alternative = self._comparisons.procedure.test.alternative
        if alternative == "two-sided" or not _with_gain(self._overall, 0):
            return ""
        return f"The test is one-sided: {way(-1 if alternative == 'greater' else 1, self._samples)} was not tested."

    def _on_design(self) -> list[str]:
        comparisons, first = self._comparisons, self._samples[0]
        if not first.backs_claims:
            return [too_few_collections(first.size)]
        if comparisons.grouping == "collection" and self._overall:
            if not comparisons.findings[0].claims_unseen:
                return [too_few_collections(len(comparisons.groups))]
            return [self._why_answers_differ()]
        if comparisons.grouping == "slice" and not self._is_crowded:
            return [self._slices_differ()]
        return [self._human_sample()] if first.strata[0].human else []

    def _extremes(self, pair: Pair) -> str:
        """Words the range of a pair's differences over the groups."""
        ordered = sorted(_in_groups([pair]), key=lambda each: each.outcome.difference)
        lowest, highest = (f"{self._amount(each)} ({each.sample.group})" for each in (ordered[0], ordered[-1]))
        return f"{pair.label} on {pair.findings.measure.label}, from {lowest} to {highest}"

    def _why_answers_differ(self) -> str:
        """Explains the first pair that is significant on these collections and not for new ones."""
        for pair in self._pairs:
            if pair.gain(unseen=False) and pair.gain(unseen=True) == 0:
                if _fails_only_when_pooled(pair):
                    return (
                        f"The answers differ for {pair.label} because its difference is small beside how much the "
                        "other systems vary between collections. To test it alone, compare just those two systems."
                    )
                return (
                    f"The answers differ because new collections are judged from only {len(self._comparisons.groups):,}"
                    f" means, which vary: for {self._extremes(pair)}."
                )
        return ""

    def _slices_differ(self) -> str:
        spreads = [(spread.pvalue, pair) for pair in self._pairs if (spread := pair.heterogeneity()[0])]
        spreads.sort(key=lambda each: each[0])
        varying = [pair for pvalue, pair in spreads if self._comparisons.procedure.rejects(pvalue)]
        if not varying:
            return "The size of the change is not shown to depend on the slice." if spreads else ""
        others = f", and for {counted(len(varying) - 1, 'more comparison')}" if len(varying) > 1 else ""
        return f"The difference varies between slices, before any correction: for {self._extremes(varying[0])}{others}."

    def _human_sample(self) -> str:
        """Says how far the human sample moved the differences that the model's labels give."""
        moves = [(each, model_only(each.comparison)) for each in self._overall]
        on_first = [(each, alone) for each, alone in moves if each.measure == moves[0][0].measure]
        change, alone = max(on_first, key=lambda move: abs(move[0].outcome.difference - move[1].mean))
        moved = (
            f"The human sample moved the difference of {change.candidate}"
            f"{' most,' if len(on_first) > 1 else ''} from {self._amounts.of(alone.mean, change.sample)} "
            f"by the model's labels alone to {self._qualified(change)}."
        )
        if self._amounts.of(alone.mean, change.sample) == self._amount(change):
            moved = f"The human sample left the difference of {change.candidate} at {self._qualified(change)}."
        doubted = [f"{each.candidate} ({each.measure})" for each, alone in moves if _is_unconfirmed(each, alone)]
        if not doubted:
            return moved
        names = some(dict.fromkeys(doubted), _MOST_NAMED)
        return f"{moved} It does not confirm the difference that the model finds for {names}."

    def _next_step(self) -> str:
        if not self._overall:
            return "Next: run the systems on the collections that they lack, or leave those collections out."
        if not self._samples[0].backs_claims:
            return "Next: compare per-topic scores, or add collections."
        if self._is_crowded:
            luck = "Next: the best of many owes some of its lead to luck"
            if self._samples[0].of_collections:
                return f"{luck}; trec-eval pairs says which systems could rank first."
            return f"{luck}; trec-eval tune says what to expect of it."
        losing = _with_gain([*self._overall, *_in_groups(self._pairs)], -1)
        blemished = {each.candidate for each in losing}
        gaining = [each for each in _with_gain(self._overall, 1) if each.candidate not in blemished]
        if gaining:
            return report_gain(_largest_first(gaining)[0].comparison, self._comparisons.level, self._amounts)
        if losing:
            units = f"{unit_noun(self._samples[0])}s"
            return f"Next: look at the {units} on which {losing[0].candidate} lost most, which the HTML report lists."
        closest = min(self._overall, key=lambda each: each.outcome.raw)
        return not_equal(closest.comparison, self._comparisons.level, self._amounts)
