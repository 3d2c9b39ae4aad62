# SPDX-License-Identifier: MIT
"""Picks the best setting, estimates its score by cross-validation, and tests it with the search allowed for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from math import fsum
from operator import itemgetter, mul
from random import Random

from ..._checks import whole
from ..._records import Record
from ...engine.attaching import folds_of_topics
from ...engine.comparison import Comparison, Membership
from ...engine.family import Hypotheses, Outcomes, checked_procedure, decide
from ...engine.panel import CLUSTERS, COLLECTIONS, MEANS, WEIGHTS, Panel
from ...engine.sample import Sample
from ...errors import InputError, listed, quoted
from ...formats.scores.score_column import in_pairing_order
from ...numerics.differences import RELATIVE_TOLERANCE, largest, mean

USUAL_FOLDS = 5
SHUFFLES = 10  # One split into folds is noisy, so those of several shuffles are averaged.

Split = Sequence[Sequence[int]]  # For each fold, the positions of its topics in the sample.


class Folds(Record):
    """The ways in which the topics are split. Folds that were given, or are collections, have names and one split."""

    splits: Sequence[Split]
    names: Sequence[Hashable] = ()
    are_collections: bool = False
    seed: int | None = None  # Of the shuffles, if there were any.

    @property
    def count(self) -> int:
        return len(self.splits[0])


class Pick(Record):
    """The setting that is best outside a fold, and how it does inside."""

    setting: int
    score: float  # Its mean on the fold.
    share: float  # The fold's share in the mean over all topics.


class Search(Record):
    """What a search among settings found. Systems go by their position in the sample."""

    sample: Sample
    ranked: Sequence[int]  # The settings, best first.
    folds: Folds
    picks: Sequence[Sequence[Pick]]  # By split, then by fold.
    against_best: Mapping[int, Comparison]  # One-sided, for each of the other settings.
    against_baseline: Mapping[int, Comparison]  # For each setting, if there is a baseline.
    notes: Sequence[str]

    @property
    def best(self) -> int:
        return self.ranked[0]

    @property
    def held_out(self) -> float:
        if all(pick.setting == self.best for split in self.picks for pick in split):
            return self.sample.means[self.best]  # The sum below would differ from it by rounding alone.
        return mean([fsum(pick.score * pick.share for pick in split) for split in self.picks])

    def is_contender(self, setting: int) -> bool:
        return setting == self.best or not self.against_best[setting].significant()

    def shares_picked(self) -> dict[int, float]:
        """Gives each setting the share of the folds for which it was picked."""
        counts = Counter(pick.setting for split in self.picks for pick in split)
        return {setting: counts[setting] / (len(self.picks) * self.folds.count) for setting in self.ranked}


def refuse_designs(panel: Panel) -> None:
    """Refuses the designs under which held-out topics would not give an honest score."""
    advice = "it takes one run of each setting, with collections, clusters or weights"
    panel.refuse_design("tune", (COLLECTIONS, MEANS, CLUSTERS, WEIGHTS), advice)


def search(sample: Sample, baseline: str | None, folds: Folds, alpha: float) -> Search:
    """Ranks the settings, cross-validates the choice, and tests the others and the baseline against the winner.

    The held-out scores are not tested: the folds share their training topics, so a t-test on them errs too often.
    """
    by_name = sorted((at for at in sample.present if sample.systems[at] != baseline), key=sample.systems.__getitem__)
    if len(by_name) < 2:
        besides = "" if baseline is None else " besides the baseline"
        raise InputError(f"tune needs at least two settings{besides}, and there {'is 1' if by_name else 'are none'}")
    best = by_name[_first_of_best([sample.means[at] for at in by_name], sample.sign)]
    others = sorted((at for at in by_name if at != best), key=lambda at: -sample.sign * sample.means[at])

    # Subset selection (Gupta, 1965): the true best is dropped only if some setting beats it at alpha / (settings - 1).
    one_sided = checked_procedure(correction="bonferroni", alpha=alpha, alternative="less")
    [worse] = decide([Hypotheses(sample=_of_systems(sample, [best, *others]), baselines=1)], one_sided)
    notes, against_baseline = list(worse.notes), {}
    if baseline is not None:
        position = sample.systems.index(baseline)
        if position not in sample.present:
            raise InputError(f"the baseline {quoted(baseline)} lacks a collection, so it has no average")
        family = Hypotheses(sample=_of_systems(sample, [position, best, *others]), baselines=1)
        [differing] = decide([family], checked_procedure(alpha=alpha))
        against_baseline = dict(zip([best, *others], _comparisons(differing)))
        notes += differing.notes
    return Search(
        sample=sample,
        ranked=[best, *others],
        folds=folds,
        picks=_cross_validated(sample, by_name, folds.splits),
        against_best=dict(zip(others, _comparisons(worse))),
        against_baseline=against_baseline,
        notes=notes,
    )


def _first_of_best(values: Sequence[float], sign: int) -> int:
    """Finds the first of the best values. Rounding must not break a tie, since it could favour the held-out fold."""
    top, tolerance = max(values) if sign > 0 else min(values), RELATIVE_TOLERANCE * largest(values)
    return next(at for at, value in enumerate(values) if abs(value - top) <= tolerance)


def _of_systems(sample: Sample, positions: Sequence[int]) -> Sample:
    """Keeps these systems, in this order."""
    strata = [each.replace(columns=dict(enumerate(each.columns[at] for at in positions))) for each in sample.strata]
    return sample.replace(systems=[sample.systems[at] for at in positions], strata=strata)


def _comparisons(outcomes: Outcomes) -> Iterator[Comparison]:
    """Yields the comparison of each other system with the first."""
    sample, procedure = outcomes.sample, outcomes.procedure
    for a, b, _, raw, adjusted, _ in outcomes.listed((a, 0) for a in range(1, len(sample.systems))):
        family = Membership(procedure=procedure, size=outcomes.family_size, adjusted=adjusted)
        yield Comparison(sample=sample, a=a, b=b, test=procedure.test, pvalue=raw, family=family)


# Cross-validation.


def _topic_shares(sample: Sample) -> list[float]:
    """Gives each topic's share in a system's mean."""
    shares = []
    for stratum in sample.strata:
        weights = stratum.weights or [1.0] * len(stratum.topics)
        heaviest = max(weights)  # Dividing by it keeps the total in range.
        total = fsum(weight / heaviest for weight in weights)
        shares += [stratum.weight * (weight / heaviest) / total for weight in weights]
    return shares


def _cross_validated(sample: Sample, settings: Sequence[int], splits: Sequence[Split]) -> list[list[Pick]]:
    """Picks, for each fold of each split, the setting that is best on the other folds."""
    shares = _topic_shares(sample)
    fold_by_fold = [itemgetter(*chain.from_iterable(split)) for split in splits]
    ends = [list(accumulate(map(len, split), initial=0)) for split in splits]
    spans = [list(map(slice, each, each[1:])) for each in ends]
    outside: list[list[list[float]]] = [[[] for _ in split] for split in splits]  # By split, fold and setting.
    for setting in settings:
        terms = list(map(mul, sample.column(setting), shares))
        total = sum(terms)
        for arrange, split_spans, split_sums in zip(fold_by_fold, spans, outside):
            arranged = arrange(terms)
            for span, sums in zip(split_spans, split_sums):
                sums.append(total - sum(arranged[span]))

    def pick(fold: Sequence[int], sums: Sequence[float]) -> Pick:
        setting = settings[_first_of_best(sums, sample.sign)]
        column, share = sample.column(setting), fsum(shares[at] for at in fold)
        return Pick(setting=setting, score=fsum(column[at] * shares[at] for at in fold) / share, share=share)

    return [list(map(pick, split, split_sums)) for split, split_sums in zip(splits, outside)]


def choose_folds(panel: Panel, sample: Sample, given: object, seed: int) -> Folds:
    """Makes the folds: the collections, those that the user gives, or so many drawn at random."""
    seed = whole("seed", seed, 0)
    if len(sample.strata) > 1 or sample.of_collections:
        if given is not None:
            raise InputError("over several collections each collection is a fold, so leave out folds (--folds)")
        names = [each.name for each in sample.strata for _ in each.topics]
        return _named(sample.topics if sample.of_collections else names).replace(are_collections=True)
    [stratum] = sample.strata
    if given is None or isinstance(given, (float, bool)) or hasattr(given, "__index__"):
        units = _grouped(stratum.clusters or sample.topics)
        count = min(USUAL_FOLDS, len(units)) if given is None else whole("folds", given, 2)
        if count > len(units):
            kind = "clusters" if stratum.clusters else "topics"
            raise InputError(f"{count:,} folds need as many {kind}, and there are {len(units):,}")
        return _dealt(list(units.values()), count, seed)
    labels = folds_of_topics(panel.parts[0], given, sample.topics)
    for cluster, members in _grouped(stratum.clusters or ()).items():
        if len(spanned := dict.fromkeys(labels[at] for at in members)) > 1:
            raise InputError(f"the cluster {quoted(cluster)} lies in the folds {listed(spanned)}; keep it in one")
    if len(set(labels)) < 2:
        raise InputError(f"at least two folds are needed; all the topics are in {quoted(labels[0])}")
    order = {text: at for at, text in enumerate(in_pairing_order(set(map(str, labels))))}
    members_of = _grouped(labels)
    names_in_order = sorted(members_of, key=lambda label: order[str(label)])
    return Folds(splits=[[members_of[name] for name in names_in_order]], names=names_in_order)


def _grouped(labels: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    positions: dict[Hashable, list[int]] = {}
    for position, label in enumerate(labels):
        positions.setdefault(label, []).append(position)
    return positions


def _named(labels: Sequence[Hashable]) -> Folds:
    members = _grouped(labels)
    return Folds(splits=[list(members.values())], names=list(members))


def _dealt(units: Sequence[Sequence[int]], count: int, seed: int) -> Folds:
    """Shuffles the topics or clusters several times, and deals them into folds as cards are dealt."""
    if count == len(units):
        return Folds(splits=[units])  # Every shuffle would give these folds.
    uniform, splits = Random(seed).random, []
    for _ in range(SHUFFLES):
        shuffled = sorted(units, key=lambda _: uniform())
        splits.append([list(chain.from_iterable(shuffled[fold::count])) for fold in range(count)])
    return Folds(splits=splits, seed=seed)
