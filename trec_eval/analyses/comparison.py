# SPDX-License-Identifier: MIT
"""Two systems on one measure."""

from __future__ import annotations

from functools import cached_property

from .._records import Record
from ..numerics.differences import norm
from ..numerics.estimate import Estimate
from .family import oriented, pvalue_alone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..numerics.designs import Assisted
    from ..numerics.differences import Differences
    from ..numerics.guard import Guard
    from ..numerics.paired import PairedTest
    from .sample import Sample


class Comparison(Record):
    """System a against system b, by their positions in the sample."""

    sample: Sample
    a: int
    b: int
    test: PairedTest
    pvalue: float  # Not corrected for other comparisons.
    notes: Sequence[str] = ()

    @property
    def names(self) -> tuple[str, str]:
        return self.sample.systems[self.a], self.sample.systems[self.b]

    @cached_property
    def differences(self) -> Differences:
        return self.sample.differences(self.a, self.b)

    @cached_property
    def estimate(self) -> Estimate:
        return self.differences.estimate if self.sample.is_plain else self.sample.estimate(self.a, self.b)

    @property
    def assisted(self) -> Assisted | None:
        return self.sample.strata[0].assisted(self.a, self.b)

    @property
    def statistic(self) -> float:
        return self.estimate.t() if self.test.method.studentized else self.estimate.mean

    @cached_property
    def tally(self) -> tuple[int, int, int]:
        """Topics that a wins, ties and loses."""
        nonzero = self.differences.nonzero()
        higher = len([value for value in nonzero if value > 0])
        wins = higher if self.sample.sign > 0 else len(nonzero) - higher
        return wins, self.differences.n - len(nonzero), len(nonzero) - wins

    def worst(self, count: int) -> list[int]:
        """The positions of the topics on which a lost most."""
        values, tolerance, sign = self.differences.values, self.differences.tolerance, self.sample.sign
        lost = (at for at, value in enumerate(values) if value * sign < -tolerance)
        return sorted(lost, key=lambda at: values[at] * sign)[:count]

    @cached_property
    def _intervals(self) -> dict[float, tuple[float, float]]:
        return {}

    def interval(self, level: float) -> tuple[float, float]:
        """For a - b. One-sided if the test is."""
        if level not in self._intervals:
            test = oriented(self.test, self.sample)
            critical = test.critical(self.differences, 1 - level) if test.method.critical else None
            self._intervals[level] = self.estimate.interval(level, test.alternative, critical)
        return self._intervals[level]

    def prediction_interval(self, level: float) -> tuple[float, float]:
        """For the difference on one more topic of the sample, which is a collection where this is of use."""
        error = norm([self.estimate.standard_error, self.differences.sd])
        return Estimate(self.estimate.mean, error, self.estimate.df).interval(level)

    def guard(self, *, swapped: bool = False) -> Guard:
        """For what a gains on b, or b on a if `swapped`. Where lower is better, all scores are negated."""
        from ..numerics.guard import Guard

        sign, strata = self.sample.sign, self.sample.strata
        a, b = ([sign * score for each in strata for score in each.observations(at)] for at in (self.a, self.b))
        shares = [share * stratum.weight for stratum in strata for share in stratum.shares()]
        if swapped:
            return Guard(self.estimate.times(-sign), b, a, shares)
        return Guard(self.estimate.times(sign), a, b, shares)

    def equivalence_pvalue(self, margin: float, *, guarded: bool) -> float:
        """Two one-sided tests (Schuirmann, 1987)."""
        if guarded:
            return max(self.guard().pvalue(margin), self.guard(swapped=True).pvalue(margin))
        return max(self.estimate.pvalue("greater", -margin), self.estimate.pvalue("less", margin))


def largest_loss(comparisons: Iterable[Comparison]) -> tuple[str, str, str] | None:
    """The candidate, baseline and measure with the worst mean, among those that lost on some topic."""
    ordered = sorted(comparisons, key=lambda each: each.estimate.mean * each.sample.sign)
    return next(((*each.names, str(each.sample.measure)) for each in ordered if each.tally[2]), None)


def compare_alone(sample: Sample, test: PairedTest, notes: Sequence[str] = ()) -> Comparison:
    """The sample's first system against its second."""
    pvalue, cautions = pvalue_alone(sample, test)
    return Comparison(sample=sample, a=0, b=1, test=test, pvalue=pvalue, notes=[*notes, *sample.notes, *cautions])
