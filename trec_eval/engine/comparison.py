# SPDX-License-Identifier: MIT
"""Compares two systems on one measure, and finds the reasons to doubt a finding that no test removes."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, partial

from .._notes import of_kind
from .._records import Record
from ..numerics.differences import Estimate, norm
from ..numerics.distributions import f_tail
from .family import is_significant, oriented, pvalue_alone
from .sample import Clusters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from ..numerics.designs import Assisted
    from ..numerics.differences import Differences
    from ..numerics.guard import Guard
    from ..numerics.paired import PairedTest
    from .family import Procedure
    from .sample import Sample


class Membership(Record):
    """A comparison's place in a corrected family."""

    procedure: Procedure
    size: int
    adjusted: float


class Comparison(Record):
    """System a against system b, by their positions in the sample."""

    sample: Sample
    a: int
    b: int
    test: PairedTest
    pvalue: float  # Not corrected for other comparisons.
    family: Membership | None = None
    notes: Sequence[str] = ()

    @property
    def adjusted(self) -> float:
        return self.family.adjusted if self.family else self.pvalue

    @property
    def alpha(self) -> float:
        return self.family.procedure.alpha if self.family else 0.05

    def significant(self, alpha: float | None = None) -> bool:
        return self.sample.backs_claims and is_significant(self.adjusted, alpha or self.alpha)

    def would_be_significant(self, pvalue: float) -> bool:
        """Judge another p-value for this pair, raised by the factor by which the correction raised its own."""
        size = self.family.size if self.family else 1
        factor = min(max(self.adjusted / self.pvalue, 1), size) if self.pvalue else size
        return is_significant(pvalue * factor, self.alpha)

    def t_pvalue(self) -> float:
        """Return the p-value of the design's t-test, whichever test gave `pvalue`."""
        return self.estimate.pvalue(oriented(self.test, self.sample).alternative)

    def guarded_pvalue(self) -> float:
        """Test for a difference as observed, allowing for rare ones the other way that the topics do not show."""
        one_sided = self.guard(swapped=self.estimate.mean * self.sample.sign < 0).pvalue(0.0)
        return min(2 * one_sided, 1.0) if self.test.alternative == "two-sided" else one_sided

    @property
    def names(self) -> tuple[str, str]:
        return self.sample.systems[self.a], self.sample.systems[self.b]

    @cached_property
    def differences(self) -> Differences:
        return self.sample.differences(self.a, self.b)

    @cached_property
    def estimate(self) -> Estimate:
        if self.sample.is_plain and not self.sample.of_collections:
            return self.differences.estimate
        return self.sample.estimate(self.a, self.b)

    @property
    def assisted(self) -> Assisted | None:
        return self.sample.strata[0].assisted(self.a, self.b)

    @property
    def statistic(self) -> float:
        return self.estimate.t() if self.test.method.studentized else self.estimate.mean

    @cached_property
    def tally(self) -> tuple[int, int, int]:
        """The numbers of topics that a wins, ties and loses."""
        higher, lower = self.differences.count_signs()
        ties = self.differences.n - higher - lower
        return (higher, ties, lower) if self.sample.sign > 0 else (lower, ties, higher)

    def worst(self, count: int) -> list[int]:
        """Lists the positions of the topics on which a lost most."""
        values, tolerance, sign = self.differences.values, self.differences.tolerance, self.sample.sign
        lost = (at for at, value in enumerate(values) if value * sign < -tolerance)
        return sorted(lost, key=lambda at: values[at] * sign)[:count]

    @cached_property
    def _intervals(self) -> dict[float, tuple[float, float]]:
        return {}

    def interval(self, level: float) -> tuple[float, float]:
        """Returns the confidence interval for a - b, which is one-sided if the test is."""
        if level not in self._intervals:
            test = oriented(self.test, self.sample)
            critical = test.critical(self.differences, 1 - level) if test.method.critical else None
            self._intervals[level] = self.estimate.interval(level, test.alternative, critical)
        return self._intervals[level]

    def prediction_interval(self, level: float) -> tuple[float, float]:
        """Returns an interval for the difference on one more topic, which is of use where topics are collections."""
        error = norm([self.estimate.standard_error, self.differences.sd])
        return Estimate(self.estimate.mean, error, self.estimate.df).interval(level)

    def guard(self, *, swapped: bool = False, worst: float | None = None) -> Guard:
        """Bounds what a gains on b, or b on a if `swapped`. `worst` is the worst possible score, if it is known."""
        from ..numerics.guard import Guard

        sign, strata = self.sample.sign, self.sample.strata  # Where lower is better, all scores are negated.
        a, b = ([sign * score for each in strata for score in each.observations(at)] for at in (self.a, self.b))
        shares = [share * stratum.weight for stratum in strata for share in stratum.shares()]
        sizes = [len(stratum.shares()) for stratum in strata]
        floor = None if worst is None else sign * worst
        if swapped:
            return Guard(self.estimate.times(-sign), b, a, shares, sizes, floor)
        return Guard(self.estimate.times(sign), a, b, shares, sizes, floor)

    def equivalence_pvalue(self, margin: float, *, guarded: bool) -> float:
        """Tests whether the difference lies within the margin, by two one-sided tests (Schuirmann, 1987)."""
        if guarded:
            return max(self.guard().pvalue(margin), self.guard(swapped=True).pvalue(margin))
        return max(self.estimate.pvalue("greater", -margin), self.estimate.pvalue("less", margin))


def largest_loss(comparisons: Iterable[Comparison]) -> tuple[str, str, str] | None:
    """Finds the candidate, baseline and measure with the worst mean, among those that lost on some topic."""
    ordered = sorted(comparisons, key=lambda each: each.estimate.mean * each.sample.sign)
    return next(((*each.names, str(each.sample.measure)) for each in ordered if each.tally[2]), None)


def compare_alone(sample: Sample, test: PairedTest, notes: Sequence[str] = ()) -> Comparison:
    """Compares the sample's first system with its second, outside any family."""
    pvalue, cautions = pvalue_alone(sample, test)
    return Comparison(sample=sample, a=0, b=1, test=test, pvalue=pvalue, notes=[*notes, *sample.notes, *cautions])


SEPARATORS = "_-#:./|@"
_FEW_PREFIXES = 10
_MANY_DIFFERING = 1000


def _prefix(topic: str, separator: str) -> str:
    """Return the id up to the last separator, or the whole id if that leaves nothing."""
    return topic.rpartition(separator)[0] or topic


class Prefixes:
    """Finds ids that share prefixes. Use one for all measures, so that it splits each list of topics once."""

    def __init__(self) -> None:
        self._clusters: dict[tuple[object, ...], dict[str, Clusters]] = {}
        self._samples: dict[int, tuple[Sample, dict[str, Sample]]] = {}

    def undoing(self, comparison: Comparison, holds: Callable[[Comparison], bool]) -> str | None:
        """Return a separator whose clusters would undo a finding, or None.

        `holds` gets the comparison with its topics clustered, and says whether the finding stands there.
        """
        for separator, sample in self._clustered(comparison.sample).items():
            clustered = comparison.replace(sample=sample)
            if not holds(clustered) and not _is_only_weak(clustered, comparison):
                return separator
        return None

    def _clustered(self, sample: Sample) -> dict[str, Sample]:
        """Cluster the sample by each separator that groups its topics."""
        if any(each.clusters is not None or each.seeds or each.human for each in sample.strata):
            return {}  # These have their clusters, or cannot take any.
        if id(sample) not in self._samples:
            found = [self._by_separator(stratum.topics) for stratum in sample.strata]
            clustered = {}
            for separator in dict.fromkeys(separator for each in found for separator in each):
                strata = [stratum.replace(clusters=each.get(separator)) for stratum, each in zip(sample.strata, found)]
                clustered[separator] = sample.replace(strata=strata)
            self._samples[id(sample)] = sample, clustered  # Holding the sample keeps its id from being reused.
        return self._samples[id(sample)][1]

    def _by_separator(self, topics: Sequence[object]) -> dict[str, Clusters]:
        key = tuple(topics)
        if key not in self._clusters:
            ids = list(map(str, topics))
            present = filter("".join(ids).__contains__, SEPARATORS)
            split = {separator: Clusters(_prefix(each, separator) for each in ids) for separator in present}
            self._clusters[key] = {name: each for name, each in split.items() if 1 < len(set(each)) < len(ids)}
        return self._clusters[key]


def _is_only_weak(clustered: Comparison, plain: Comparison) -> bool:
    """Tell whether the clusters are too few to confirm any finding, and show no sign of dependence.

    Ids such as 2023-17 and 2024-5 would otherwise cast doubt on everything. The ratio of the variances is about F.
    """
    wide, narrow = clustered.estimate, plain.estimate
    if sum(stratum.units for stratum in clustered.sample.strata) >= _FEW_PREFIXES or not narrow.standard_error:
        return False
    return f_tail((wide.standard_error / narrow.standard_error) ** 2, wide.df, narrow.df) > 0.05


def rests_on_few(finding: Comparison) -> bool:
    """Tell whether most topics tie, and a rare large difference the other way could cancel the others."""
    differing = sum(finding.differences.count_signs())
    if 2 * differing >= finding.sample.size or differing >= _MANY_DIFFERING:
        return False
    return not finding.would_be_significant(finding.guarded_pvalue())


def gains_from_gaps(finding: Comparison) -> bool:
    """Tell whether more topics were left out for the winner's empty cells than for the loser's."""
    winner, loser = finding.names if finding.estimate.mean * finding.sample.sign > 0 else reversed(finding.names)
    skips = of_kind("gaps_skipped", finding.sample.notes)
    counts = [each.facts["by_group"].get(finding.sample.group, {}) for each in skips]
    return bool(sum(each.get(winner, 0) - each.get(loser, 0) for each in counts) > 0)


class Doubts(Record):
    """The findings that a verdict must qualify."""

    separator: str | None  # It ends the prefixes whose clusters undo the most findings.
    related: Sequence[Comparison]  # The findings that those clusters undo.
    lopsided: Sequence[Comparison]
    flattered: Sequence[Comparison]  # The winner's failures may be among the topics that were left out.
    complete: bool  # Every finding was examined.


def examine(findings: Sequence[Comparison], *, complete: bool = True) -> Doubts:
    """Look for doubts about significant comparisons."""
    undoing = partial(Prefixes().undoing, holds=lambda each: each.would_be_significant(each.t_pvalue()))
    separators = list(map(undoing, findings))
    counts = Counter(filter(None, separators))
    separator = max(counts, key=counts.__getitem__, default=None)
    return Doubts(
        separator=separator,
        related=[each for each, found in zip(findings, separators) if found and found == separator],
        lopsided=list(filter(rests_on_few, findings)),
        flattered=list(filter(gains_from_gaps, findings)),
        complete=complete,
    )
