# SPDX-License-Identifier: MIT
"""The uncertainty of a reliability, by leaving out each system and each topic (Arvesen and Schmitz, 1970).

The classical intervals take the systems' means to be normal and their variances equal. Real ones are neither.
"""

from __future__ import annotations

from math import exp, fsum, inf, log, sqrt

from ..._records import Record
from ..differences import mean, norm
from ..distributions import t_critical
from ..estimate import Estimate, summed
from .linear import dot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from .two_way import TwoWay

_VANISHED = 1e-10  # A mean square that falls to this share of the whole table's is zero but for rounding.
_LARGEST_EXPONENT = 600


class SignalToNoise(Record):
    """Holds the logarithm of the systems' mean square over an error variance, with its jackknife error."""

    logarithm: float
    standard_error: float
    df: float
    residual_share: float  # So much of the ratio is expected of systems that do not differ.
    topics: int

    def noise_interval(self, level: float) -> tuple[float, float]:
        """Returns the least and the most error variance of a single topic, in units of the systems' variance."""
        reach = self.standard_error * t_critical(1 - level, self.df, "two-sided")

        def noise(logarithm: float) -> float:
            signal = exp(min(logarithm, _LARGEST_EXPONENT)) - self.residual_share
            return self.topics / signal if signal > 0 else inf

        return noise(self.logarithm + reach), noise(self.logarithm - reach)


class _MeanSquares:
    """Makes a table's mean squares from the sums of its squared effects and residuals."""

    def __init__(self, systems: int, topics: int, of_systems: float, of_topics: float, of_residuals: float) -> None:
        self.system = topics * of_systems / (systems - 1)
        self.residual = of_residuals / ((systems - 1) * (topics - 1))
        topic_variance = of_topics / (topics - 1) - self.residual / systems
        self.absolute_error = self.residual + max(topic_variance, 0.0)


def _without_each_row(
    row_effects: Sequence[float], column_effects: Sequence[float], residuals: Sequence[Sequence[float]]
) -> Iterator[tuple[float, float, float]]:
    """Yields the sums of squared row effects, column effects and residuals without each row, with no refit."""
    others = len(row_effects) - 1
    leverage = (others + 1) / others
    of_rows, of_residuals = dot(row_effects, row_effects), fsum(dot(row, row) for row in residuals)
    for effect, row in zip(row_effects, residuals):
        moved = [column - residual / others for column, residual in zip(column_effects, row)]
        yield of_rows - leverage * effect**2, dot(moved, moved), of_residuals - leverage * dot(row, row)


def _jackknife_error(values: Sequence[float]) -> Estimate:
    centre, count = mean(values), len(values)
    return Estimate(0.0, norm([value - centre for value in values]) * sqrt((count - 1) / count), count - 1)


def signal_to_noise(table: TwoWay) -> tuple[SignalToNoise | None, SignalToNoise | None]:
    """Returns the ratios behind E rho^2 and Phi, for a table of systems by topics.

    There are none if leaving out one system or topic leaves no variance between the systems, or no residual.
    """
    by_system, by_topic, residuals = table.row_effects, table.column_effects, table.residuals
    systems, topics = len(by_system), len(by_topic)
    if min(systems, topics) < 3:
        return None, None
    of_residuals = fsum(dot(row, row) for row in residuals)
    whole = _MeanSquares(systems, topics, dot(by_system, by_system), dot(by_topic, by_topic), of_residuals)
    without_a_system = [
        _MeanSquares(systems - 1, topics, *sums) for sums in _without_each_row(by_system, by_topic, residuals)
    ]
    without_a_topic = [
        _MeanSquares(systems, topics - 1, of_systems, of_topics, of_rest)
        for of_topics, of_systems, of_rest in _without_each_row(by_topic, by_system, list(zip(*residuals)))
    ]
    for each in (whole, *without_a_system, *without_a_topic):
        if each.system <= _VANISHED * whole.system or each.residual <= _VANISHED * whole.residual:
            return None, None

    def ratio(error: Callable[[_MeanSquares], float]) -> SignalToNoise:
        def logarithm(squares: _MeanSquares) -> float:
            return log(squares.system / error(squares))

        spread = summed([_jackknife_error(list(map(logarithm, each))) for each in (without_a_system, without_a_topic)])
        return SignalToNoise(
            logarithm=logarithm(whole),
            standard_error=spread.standard_error,
            df=spread.df,
            residual_share=whole.residual / error(whole),
            topics=topics,
        )

    return ratio(lambda squares: squares.residual), ratio(lambda squares: squares.absolute_error)
