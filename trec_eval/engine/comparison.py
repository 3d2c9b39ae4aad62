# SPDX-License-Identifier: MIT
"""Two systems on one measure."""

from __future__ import annotations

from functools import cached_property

from .._records import Record
from ..numerics.differences import norm
from ..numerics.estimate import Estimate
from .family import oriented, pvalue_alone
from .procedure import is_significant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from ..numerics.designs import Assisted
    from ..numerics.differences import Differences
    from ..numerics.guard import Guard
    from ..numerics.paired import PairedTest
    from .procedure import Procedure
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
