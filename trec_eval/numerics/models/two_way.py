# SPDX-License-Identifier: MIT
"""Analyses the variance of score = system + topic.

Epsilon is the share of its degrees of freedom that an F test keeps when some differences vary more than others.
"""

from __future__ import annotations

from array import array
from itertools import combinations
from math import comb, fsum, inf
from random import Random

from ..._records import Record
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import f_tail
from ..squares import sums_of_squares
from .linear import dot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .facets import Design

MOST_PAIRS = comb(500, 2)


class Effect(Record):
    """Holds one row of an ANOVA table. The residual has only the first three fields. Omega squared can be negative.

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
    """Holds a test that all systems have the same mean: `f` on `df1` and `df2` degrees of freedom, and `pvalue`."""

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


def greenhouse_geisser(deviations: Sequence[Sequence[float]], df: int) -> float:
    """Returns Greenhouse and Geisser's (1959) epsilon, trace(C)^2 / (df * sum(C^2)), for an effect with this `df`.

    C has the cross-products of `deviations`, which may lie either way round: the residuals of a two-way table, or
    each topic's orthonormal contrasts less their means.
    """
    unit = max(map(largest, deviations))
    if df == 1 or not unit:
        return 1.0
    shorter_side = deviations if len(deviations) <= len(deviations[0]) else zip(*deviations)
    # Scaled, so that fourth powers stay in range.
    vectors = [array("d", [value / unit for value in vector]) for vector in shorter_side]
    diagonal = [dot(vector, vector) for vector in vectors]
    off_diagonal = mean([dot(a, b) ** 2 for a, b in _pairs(vectors)])
    squares = dot(diagonal, diagonal) + len(vectors) * (len(vectors) - 1) * off_diagonal
    return min(max(fsum(diagonal) ** 2 / squares, 1) / df, 1.0)


def _pairs(vectors: Sequence[Sequence[float]]) -> Iterable[Sequence[Sequence[float]]]:
    """Gives all pairs, or a seeded sample where those would make the time cubic."""
    if comb(len(vectors), 2) <= MOST_PAIRS:
        return combinations(vectors, 2)
    random = Random(0)
    return (random.sample(vectors, 2) for _ in range(MOST_PAIRS))


def huynh_feldt(epsilon: float, df: int, sample_size: int) -> float:
    """Returns Huynh and Feldt's (1976) epsilon from Greenhouse and Geisser's, which is biased low."""
    dimensions = df * epsilon
    spare = sample_size - 1 - dimensions
    if spare < 1e-9:  # Zero but for rounding, as in every sample of two.
        return 1.0
    return min((sample_size * dimensions - 2) / (df * spare), 1.0)
