# SPDX-License-Identifier: MIT
"""Two systems on one measure."""

from __future__ import annotations

from functools import cached_property
from heapq import nsmallest

from .._checks import positive, probability, whole
from .._records import Record
from ..errors import warn
from ..formats.topic_scores import pair
from ..numerics.differences import Differences, mean
from ..numerics.paired import PairedTest
from ..render.presentable import Presentable
from .pairing import pair_systems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..render.document import Document, Table
    from ..render.plots import Plot
    from .pairing import Paired
    from .score_table import ScoreTable


class ComparisonResult(Presentable, Record):
    """System a against system b. Differences are a - b, and "greater" means that a is better."""

    name_a: str
    name_b: str
    measure: str | None
    pvalue: float  # Not corrected for other comparisons.
    _test: PairedTest
    _topics: Sequence[str]
    _a: Sequence[float]
    _b: Sequence[float]
    _notes: Sequence[str] = ()

    @cached_property
    def _differences(self) -> Differences:
        return Differences.between(self._a, self._b)

    @cached_property
    def _intervals(self) -> dict[float, tuple[float, float]]:
        return {}

    @property
    def n(self) -> int:
        return len(self._topics)

    @property
    def mean_a(self) -> float:
        return mean(self._a)

    @property
    def mean_b(self) -> float:
        return mean(self._b)

    @property
    def mean_diff(self) -> float:
        return self._differences.mean

    @property
    def sd_diff(self) -> float:
        return self._differences.sd

    @property
    def statistic(self) -> float:
        """t; for the permutation test, the mean difference."""
        return self._test.statistic(self._differences)

    @property
    def test_name(self) -> str:
        return self._test.name

    @property
    def alternative(self) -> str:
        return self._test.alternative

    @property
    def num_resamples(self) -> int | None:
        return self._test.resamples or None

    @property
    def seed(self) -> int | None:
        """None where nothing is drawn."""
        return self._test.seed if self._test.resamples else None

    @property
    def effect_size(self) -> float:
        """Cohen's dz: the mean difference over the standard deviation of the differences."""
        return self._differences.effect_size

    @cached_property
    def wins(self) -> int:
        return len([value for value in self._differences.nonzero() if value > 0])

    @cached_property
    def ties(self) -> int:
        return self.n - len(self._differences.nonzero())

    @property
    def losses(self) -> int:
        return self.n - self.wins - self.ties

    @property
    def skewness(self) -> float | None:
        """Of the differences (G1). None below three topics, or if they are all equal."""
        return self._differences.skewness()

    @property
    def kurtosis(self) -> float | None:
        """Excess kurtosis of the differences (G2). None below four topics, or if they are all equal."""
        return self._differences.kurtosis()

    def significant(self, alpha: float = 0.05) -> bool:
        return self.pvalue <= probability("alpha", alpha)

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """For the mean difference: bootstrap-t after the bootstrap, else t. One-sided if the test was."""
        level = probability("level", level)
        if level not in self._intervals:
            self._intervals[level] = self._test.interval(self._differences, level)
        return self._intervals[level]

    def _worst(self, k: int) -> list[int]:
        values, tolerance = self._differences.values, self._differences.tolerance
        return nsmallest(k, (at for at, value in enumerate(values) if value < -tolerance), key=values.__getitem__)

    def worst_topics(self, k: int = 5) -> list[tuple[str, float]]:
        """(topic, difference) for up to `k` topics on which a lost, the largest loss first."""
        return [(self._topics[at], self._differences.values[at]) for at in self._worst(whole("k", k, 0))]

    def equivalence_pvalue(self, margin: float) -> float:
        """TOST: a small value shows that the true difference lies within `margin` of zero."""
        return self._differences.equivalence_pvalue(positive("margin", margin))

    def minimum_detectable_difference(self, power: float = 0.8, alpha: float = 0.05) -> float:
        """The smallest true difference that a t-test on this many topics, this noisy, finds with `power`."""
        from ..numerics.planning import minimum_detectable_difference

        return minimum_detectable_difference(self.n, self.sd_diff, power, alpha, alternative=self.alternative)

    def _details(self, level: float = 0.95) -> dict[str, Any]:
        low, high = self.confidence_interval(level)
        counts = {"wins": self.wins, "ties": self.ties, "losses": self.losses}
        return {
            "topics": self.n,
            "ci_low": low,
            "ci_high": high,
            "effect_size": self.effect_size,
            **counts,
            "skewness": self.skewness,
        }

    def _settings(self) -> dict[str, Any]:
        return {**self._test.settings, "ci_level": 0.95}

    def _rows(self) -> list[dict[str, Any]]:
        names = ("name_a", "name_b", "measure", "mean_a", "mean_b", "mean_diff", "statistic", "pvalue")
        return [{**{name: getattr(self, name) for name in names}, **self._details()}]

    def _method(self) -> str:
        subject = f"{self.name_a} and {self.name_b} were compared on {self.n:,} topics"
        return "; ".join([f"{subject} with a {self._test.description}, without correction", *self._notes])

    def _document(self) -> Document:
        from .comparison_view import document

        return document(self)

    def _plots(self) -> list[Plot]:
        from .comparison_view import interval_plot, topic_plot

        return [interval_plot(self.name_b, [(self, 0)], 0.95, marked=False), topic_plot(self)]

    def _appendix(self) -> list[Table]:
        from .comparison_view import worst_topics

        return worst_topics([self], 10)


def compared(
    paired: Paired, names: Sequence[str], a: int, b: int, test: PairedTest, pvalue: float | None = None
) -> ComparisonResult:
    """Columns a and b as a result. The test runs unless its `pvalue` is known."""
    first, second = paired.columns[a], paired.columns[b]
    return ComparisonResult(
        name_a=names[a],
        name_b=names[b],
        measure=paired.measure.label,
        pvalue=_tested(first, second, test) if pvalue is None else pvalue,
        _test=test,
        _topics=paired.topics,
        _a=first,
        _b=second,
        _notes=paired.notes,
    )


def _tested(a: Sequence[float], b: Sequence[float], test: PairedTest) -> float:
    differences = Differences.between(a, b)
    if caution := test.caution(differences):
        warn(caution)
    return test.pvalue(differences)


def compare_systems(table: ScoreTable, a: str, b: str, test: PairedTest) -> ComparisonResult:
    return compared(pair_systems(table, [a, b], "error"), [a, b], 0, 1, test)


def compare_scores(
    a: Any,
    b: Any,
    test: str = "paired_t",
    num_resamples: int | str = 10000,
    seed: int | None = None,
    *,
    alternative: str = "two-sided",
) -> ComparisonResult:
    """Test per-topic scores: two mappings, paired by key, or two sequences, paired by position.

    >>> round(compare_scores([0.5, 0.7, 0.4, 0.9], [0.4, 0.4, 0.3, 0.6]).pvalue, 4)
    0.0405
    """
    paired_test = PairedTest.checked(test, num_resamples, seed, alternative)
    topics, first, second = pair(a, b)
    pvalue = _tested(first, second, paired_test)
    return ComparisonResult(
        name_a="a", name_b="b", measure=None, pvalue=pvalue, _test=paired_test, _topics=topics, _a=first, _b=second
    )
