# SPDX-License-Identifier: MIT
"""The analysis of variance of score = system + topic."""

from __future__ import annotations

from math import fsum, inf

from ..._records import Record
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import f_tail
from ..squares import sums_of_squares
from .sphericity import greenhouse_geisser, huynh_feldt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .facets import Design


class Effect(Record):
    """One row of an ANOVA table. The residual has only the first three fields. Omega squared can be negative.

    The `pvalue` is that of `f` with both degrees of freedom multiplied by `epsilon`, Huynh and Feldt's correction.
    """

    df: int
    sum_of_squares: float
    mean_square: float
    f: float | None = None
    pvalue: float | None = None
    omega_squared: float | None = None
    partial_omega_squared: float | None = None
    epsilon: float | None = None


class FTest(Record):
    """A test that all systems have the same mean: `f` on `df1` and `df2` degrees of freedom, and its `pvalue`."""

    f: float
    df1: float
    df2: float
    pvalue: float


class TwoWay:
    """Splits a complete table into the effects of its rows and columns, and the residuals, a list for each row."""

    def __init__(self, rows: Sequence[Sequence[float]]) -> None:
        tolerance = RELATIVE_TOLERANCE * max(map(largest, rows))

        def without_rounding(values: list[float]) -> list[float]:
            return values if largest(values) > tolerance else [0.0] * len(values)

        row_means = list(map(mean, rows))
        grand_mean = mean(row_means)
        self.row_effects = without_rounding([each - grand_mean for each in row_means])
        self.column_effects = without_rounding([mean(column) - grand_mean for column in zip(*rows)])
        self.residuals = [
            without_rounding([value - centre - effect for value, effect in zip(row, self.column_effects)])
            for row, centre in zip(rows, row_means)
        ]

    def greenhouse_geisser(self) -> float:
        """Returns the epsilon for a test of the rows."""
        return greenhouse_geisser(self.residuals, len(self.row_effects) - 1)


def in_rows(values: Sequence[float], length: int) -> list[Sequence[float]]:
    return [values[start : start + length] for start in range(0, len(values), length)]


def f_test(signal: float, noise: float, df1: float, df2: float) -> FTest:
    """Tests the ratio of two mean squares, which may be zero."""
    f = signal / noise if noise else inf if signal else 0.0
    return FTest(f=f, df1=df1, df2=df2, pvalue=f_tail(f, df1, df2))


def effects(design: Design) -> dict[str, Effect]:
    """Returns the rows "system", "topic" and "residual". Each factor is tested with the other as the sample."""
    design.require_crossed("anova")
    scores, sizes = design.crossed()
    squares = sums_of_squares(scores, sizes)
    total = fsum(each for each, _ in squares.values())
    residual, residual_df = squares[0, 1]
    error = residual / residual_df
    dimensions = TwoWay(in_rows(scores, sizes[1])).greenhouse_geisser() * (sizes[0] - 1)
    found = {}
    for position, source in enumerate(design.facets):
        square, df = squares[position,]
        epsilon = huynh_feldt(dimensions / df, df, sizes[1 - position]) if error else 1.0
        test = f_test(square / df, error, epsilon * df, epsilon * residual_df)
        excess = square - df * error
        found[source] = Effect(
            df=df,
            sum_of_squares=square,
            mean_square=square / df,
            f=test.f,
            pvalue=test.pvalue,
            omega_squared=excess and excess / (total + error),
            partial_omega_squared=excess and excess / (excess + len(scores) * error),
            epsilon=epsilon,
        )
    return {**found, "residual": Effect(df=residual_df, sum_of_squares=residual, mean_square=error)}
