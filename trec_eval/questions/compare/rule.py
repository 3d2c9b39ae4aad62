# SPDX-License-Identifier: MIT
"""Tests systems against baselines or each other, on several measures: overall, and by collection or slice."""

from __future__ import annotations

from functools import cached_property
from heapq import nlargest
from math import fsum

from ..._records import Record
from ...engine.comparison import Comparison, Doubts, Membership, examine
from ...engine.family import Hypotheses, check_size, decide
from ...engine.pairing import groups_of, line_up
from ...errors import InputError, listed, quoted
from ...numerics.differences import RELATIVE_TOLERANCE
from ...numerics.one_mean import FEWEST_COLLECTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from concurrent.futures import Executor

    from ...engine.family import Outcome, Outcomes, Procedure
    from ...engine.panel import Panel
    from ...measures.spelling import Measure
    from ...numerics.designs import Heterogeneity

# Doubts are sought in the weakest findings: as many as hold so many differences, within these limits.
_DIFFERENCES_EXAMINED = 200_000
_FEWEST_EXAMINED, _MOST_EXAMINED = 20, 1000
MOST_PAIRED = 8  # Of all pairs of more systems than this, only CSV and JSON list each.


class Standing(Record):
    """The place of one system among all, on one measure."""

    system: int
    rank: int  # Equal means share one.
    gains: Sequence[int]  # Of each system on this one.
    best: int  # Of the ranks that it may truly have (Mogstad et al., 2024).
    worst: int


class Findings(Record):
    """One measure's part of three families: overall, within each collection or slice, and on new collections."""

    measure: Measure
    overall: Outcomes
    groups: Mapping[str, Outcomes]
    unseen: Outcomes | None
    independent_groups: bool  # No topic or cluster is in two of them.

    @property
    def claims_unseen(self) -> bool:
        """Whether the collections are enough for a claim about new ones."""
        return self.unseen is not None and self.unseen.sample.backs_claims

    def pairs(self, outcomes: Outcomes | None = None) -> Iterator[tuple[int, int]]:
        """Yields the tested (a, b). Of all pairs, a is the one that is better overall."""
        outcomes = outcomes or self.overall
        present, baselines = outcomes.sample.present, outcomes.hypotheses.baselines
        if baselines is not None:
            return ((a, b) for b in present if b < baselines for a in present if a >= baselines)
        order = [at for at in dict.fromkeys([*self.order, *present]) if at in outcomes.sample.means]
        return ((a, b) for rank, a in enumerate(order) for b in order[rank + 1 :])

    @cached_property
    def order(self) -> list[int]:
        """The systems that have an overall mean, best first."""
        sample = self.overall.sample
        return sorted(sample.present, key=lambda at: -sample.sign * sample.means[at])

    @cached_property
    def standings(self) -> list[Standing]:
        """The places of the systems once all pairs are tested, best first."""
        ranks, standings = shared_ranks(self.overall.sample.means, self.overall.sample.sign), []
        for at in self.order:
            gains = self.overall.gains_on(at)
            best, worst = 1 + gains.count(1), len(ranks) - gains.count(-1)
            standings.append(Standing(system=at, rank=ranks[at], gains=gains, best=best, worst=worst))
        return standings


def shared_ranks(means: Mapping[int, float], sign: int) -> dict[int, int]:
    """Ranks the systems from 1, giving means that differ only by rounding error the same rank."""
    tolerance = RELATIVE_TOLERANCE * max(map(abs, means.values()), default=0.0)
    ranks: dict[int, int] = {}
    leader = -1
    for place, at in enumerate(sorted(means, key=lambda at: -sign * means[at]), 1):
        if not ranks or abs(means[at] - means[leader]) > tolerance:
            leader, ranks[at] = at, place
        ranks[at] = ranks[leader]
    return ranks


class Comparisons(Record):
    """Everything that one call tested, with the findings on each measure. Systems go by their positions."""

    systems: Sequence[str]  # The baselines come first.
    baselines: int | None  # How many; None for all pairs.
    findings: Sequence[Findings]
    grouping: str  # "collection", "slice" or "".
    procedure: Procedure
    notes: Sequence[str]

    @property
    def all_pairs(self) -> bool:
        return self.baselines is None

    @property
    def of_means(self) -> bool:
        """Whether the scores have one mean a collection, so that the overall tests are those for new collections."""
        return self.findings[0].overall.sample.of_collections

    @property
    def level(self) -> float:
        """The confidence level of every interval that is shown."""
        return 1 - self.procedure.alpha

    @property
    def pair_heading(self) -> str:
        """The heading of a column of `Pair.label`."""
        return "candidate" if self.baselines == 1 else "pair"

    @cached_property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.findings for name in each.groups))

    @cached_property
    def _comparisons(self) -> dict[tuple[int, int, int], Comparison]:
        return {}

    def __getstate__(self) -> dict[str, object]:
        return self.as_dict()  # The cache goes by the identity of objects, which a copy does not keep.

    def tests(self) -> Iterator[tuple[Findings, Outcomes, int, int, Outcome]]:
        """Yields every test, with its a and b: the overall ones, then those within each group."""
        for name in (None, *self.groups):
            for findings in self.findings:
                outcomes = findings.overall if name is None else findings.groups.get(name)
                if outcomes is None:
                    continue
                for a, b in findings.pairs(outcomes):
                    if outcome := outcomes.get(a, b):
                        yield findings, outcomes, a, b, outcome

    def listed_pairs(self) -> list[Pair]:
        """Lists the pairs that are shown one by one: those tested overall or, failing that, in some collection."""
        if self.all_pairs and len(self.systems) > MOST_PAIRED:
            return []
        pairs = []
        for findings in self.findings:
            families = (findings.overall, *findings.groups.values())
            tested = dict.fromkeys(pair for outcomes in families for pair in findings.pairs(outcomes))
            pairs += [Pair(comparisons=self, findings=findings, a=a, b=b) for a, b in tested]
        return pairs

    def comparison(self, outcomes: Outcomes, a: int, b: int) -> Comparison:
        """Gives the details of a tested pair. A two-sided one may be asked for either way round."""
        key, test = (id(outcomes), a, b), self.procedure.test
        if key not in self._comparisons:
            outcome = outcomes.get(a, b) or (outcomes.get(b, a) if test.alternative == "two-sided" else None)
            if outcome is None:
                raise InputError(f"{quoted(self.systems[a])} was not tested against {quoted(self.systems[b])}")
            family = Membership(procedure=self.procedure, size=outcomes.family_size, adjusted=outcome.adjusted)
            made = Comparison(
                sample=outcomes.sample, a=a, b=b, test=test, pvalue=outcome.raw, family=family, notes=self.notes
            )
            if self.all_pairs:  # All pairs may be millions.
                return made
            self._comparisons[key] = made
        return self._comparisons[key]

    def interval(self, outcomes: Outcomes, a: int, b: int, level: float) -> tuple[float, float]:
        """Bounds a - b: for all pairs at once if the correction can, and else for this pair alone."""
        reach, outcome = self.procedure.correction.reach, outcomes.get(a, b)
        if reach is None or outcome is None:
            return self.comparison(outcomes, a, b).interval(level)
        key = id(outcomes), level
        if key not in self._reaches:
            self._reaches[key] = reach(list(map(outcomes.sample.column, outcomes.sample.present)), 1 - level)
        return outcome.difference - self._reaches[key], outcome.difference + self._reaches[key]

    @cached_property
    def _reaches(self) -> dict[tuple[int, float], float]:
        return {}

    def doubts(self, findings: Sequence[Findings]) -> Doubts:
        """Examines the significant comparisons, overall and in groups. Of very many, the weakest stand for all."""
        if self.of_means:  # The doubts are about topics.
            return examine([])
        affordable = _DIFFERENCES_EXAMINED // max(each.overall.sample.size for each in findings)
        most = min(max(affordable, _FEWEST_EXAMINED), _MOST_EXAMINED)
        significant = (
            (raw, outcomes, a, b)
            for each in findings
            for outcomes in (each.overall, *each.groups.values())
            for a, b, _, raw, _, direction in outcomes.listed(each.pairs(outcomes))
            if direction
        )
        weakest = nlargest(most + 1, significant, key=lambda found: found[0])
        examined = [self.comparison(outcomes, a, b) for _, outcomes, a, b in weakest[:most]]
        return examine(examined, complete=len(weakest) <= most)

    def require_ranks(self) -> None:
        if not self.all_pairs:
            raise InputError("ranks need all pairs; compare without a baseline")
        if not self.findings[0].overall.sample.backs_claims:
            raise InputError(f"ranks from one mean a collection need {FEWEST_COLLECTIONS} or more collections")
        if not self.procedure.correction.familywise:
            raise InputError(
                f"ranks need a correction that controls the chance of any false finding, such as holm; "
                f"{self.procedure.correction_name} does not"
            )


class Pair(Record):
    """Two systems on one measure, with what was found overall, in each group and for new collections."""

    comparisons: Comparisons
    findings: Findings
    a: int
    b: int

    @property
    def label(self) -> str:
        names = self.comparisons.systems
        return names[self.a] if self.comparisons.baselines == 1 else f"{names[self.a]} - {names[self.b]}"

    def _test_in(self, outcomes: Outcomes | None) -> tuple[Comparison, Outcome] | None:
        if outcomes and (outcome := outcomes.get(self.a, self.b)):
            return self.comparisons.comparison(outcomes, self.a, self.b), outcome
        return None

    def overall(self) -> tuple[Comparison, Outcome] | None:
        """Gives the test on all topics, unless one of the two lacks a collection."""
        return self._test_in(self.findings.overall)

    def on_new_collections(self) -> tuple[Comparison, Outcome] | None:
        """Gives the test for new collections, if the collections are enough to show it."""
        return self._test_in(self.findings.unseen) if self.findings.claims_unseen else None

    def in_groups(self) -> list[tuple[str, Comparison, Outcome]]:
        """Lists the tests within collections or slices, each after the name of its group."""
        return [(name, *test) for name, outcomes in self.findings.groups.items() if (test := self._test_in(outcomes))]

    def gain(self, *, unseen: bool) -> int | None:
        """Gives `Outcome.gain` overall or on new collections, and None if that was not tested."""
        outcomes = self.findings.unseen if unseen else self.findings.overall
        outcome = outcomes and outcomes.get(self.a, self.b)
        return outcome.gain if outcome else None

    def heterogeneity(self) -> tuple[Heterogeneity | None, list[str]]:
        """Tests whether the difference varies between the groups, and names those that have no variance to go by."""
        from ...numerics.designs import heterogeneity

        samples = {name: outcomes.sample for name, outcomes in self.findings.groups.items()}
        having = {name: sample for name, sample in samples.items() if {self.a, self.b} <= sample.means.keys()}
        # Seeds are shared between collections, so only the topics' variance makes those differ by chance.
        estimates = {name: sample.strata[0].estimate(self.a, self.b) for name, sample in having.items()}
        usable = [each for each in estimates.values() if each.standard_error]
        flat = [name for name, each in estimates.items() if not each.standard_error]
        has_flat_collection = flat and self.findings.unseen
        defined = len(usable) > 1 and self.findings.independent_groups and not has_flat_collection
        return heterogeneity(usable) if defined else None, flat

    def variance_shares(self) -> dict[str, float | None]:
        """Gives each collection's share in the topics' variance of the overall difference."""
        strata = self.findings.overall.sample.strata
        errors = {each.name: each.estimate(self.a, self.b).standard_error * each.weight for each in strata}
        unit = max(errors.values())
        if not unit:
            return dict.fromkeys(errors)
        total = fsum((error / unit) ** 2 for error in errors.values())
        return {name: (error / unit) ** 2 / total for name, error in errors.items()}


def compare(
    panel: Panel, baselines: Sequence[object] | None, procedure: Procedure, missing: str, executor: Executor | None
) -> Comparisons:
    """Tests every other system against each of the baselines, or all pairs if those are None."""
    if baselines is None:
        check_size(len(panel.systems))
        count = None
    else:
        panel, count = _with_baselines_first(panel, baselines)
    samples = [line_up(panel, measure, missing, takes_means=True) for measure in panel.measures]
    procedure.require_valid_for(panel.comparable_design)
    grouped = [groups_of(panel, sample) for sample in samples]
    several = len(panel.parts) > 1 and not panel.of_means

    families = (
        samples,
        [each for groups, _ in grouped for each in groups],
        [each.of_strata() for each in samples if several],
    )
    overall, within, unseen = (
        decide([Hypotheses(sample=sample, baselines=count) for sample in family], procedure, executor)
        for family in families
    )
    if not any(each.family_size for each in overall + within):
        raise InputError("no two systems that are to be compared have a collection in common")
    remaining, independent = iter(within), _are_independent(panel)
    findings = [
        Findings(
            measure=measure,
            overall=overall[at],
            groups={str(sample.group): next(remaining) for sample in grouped[at][0]},
            unseen=unseen[at] if several else None,
            independent_groups=independent,
        )
        for at, measure in enumerate(panel.measures)
    ]
    notes = [*panel.notes, *(note for sample in samples for note in sample.notes)]
    notes += [note for _, each in grouped for note in each]
    notes += [note for family in (overall, within, unseen) if family for note in family[0].notes]
    if not independent:
        notes.append("Slices share topics or clusters, so whether the gain differs between them is not tested.")
    if procedure.test.alternative != "two-sided" and (lower := [each.measure for each in samples if each.sign < 0]):
        notes.append(
            f'"greater" tests for better and "less" for worse, and lower is better on {listed(lower, 8, str)}.'
        )
    return Comparisons(
        systems=panel.systems,
        baselines=count,
        findings=findings,
        grouping="collection" if several else "slice" if within else "",
        procedure=procedure,
        notes=list(dict.fromkeys(notes)),
    )


def _with_baselines_first(panel: Panel, baselines: Sequence[object]) -> tuple[Panel, int]:
    first = list(dict.fromkeys(map(panel.system, baselines)))
    if not first:
        raise InputError("baselines is empty: name one, or give None for all pairs")
    if len(first) == len(panel.systems):
        raise InputError(f"there is no candidate to compare with {listed(first)}")
    return panel.replace(systems=list(dict.fromkeys([*first, *panel.systems]))), len(first)


def _are_independent(panel: Panel) -> bool:
    """Checks that no topic or cluster is in two slices."""
    slices, clusters = panel.parts[0].slices, panel.parts[0].clusters
    homes: dict[str, str] = {}
    return all(
        homes.setdefault(clusters[topic] if clusters else topic, name) == name
        for topic, names in (slices or {}).items()
        for name in names
    )
