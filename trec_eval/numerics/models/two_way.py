# SPDX-License-Identifier: MIT
"""The analysis of variance of score = system + topic."""

from __future__ import annotations

from math import fsum, inf

from ..._records import Record
from ..distributions import f_tail
from ..squares import sums_of_squares

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .design import Design


class Effect(Record):
    """One row of an ANOVA table. The residual has only the first three fields. Omega squared can be negative."""

    df: int
    sum_of_squares: float
    mean_square: float
    f: float | None = None
    pvalue: float | None = None
    omega_squared: float | None = None
    partial_omega_squared: float | None = None


class FTest(Record):
    """A test that all systems have the same mean: `f` on `df1` and `df2` degrees of freedom, and its `pvalue`."""

    f: float
    df1: float
    df2: float
    pvalue: float


def f_test(signal: float, noise: float, df1: float, df2: float) -> FTest:
    """Of two mean squares, which may be zero."""
    f = signal / noise if noise else inf if signal else 0.0
    return FTest(f=f, df1=df1, df2=df2, pvalue=f_tail(f, df1, df2))


def effects(design: Design) -> dict[str, Effect]:
    """Those of "system", "topic" and "residual"."""
    design.require_crossed("anova")
    scores, sizes = design.crossed()
    squares = sums_of_squares(scores, sizes)
    total = fsum(each for each, _ in squares.values())
    residual, residual_df = squares[0, 1]
    error = residual / residual_df
    found = {}
    for position, source in enumerate(design.facets):
        square, df = squares[position,]
        test, excess = f_test(square / df, error, df, residual_df), square - df * error
        found[source] = Effect(
            df=df,
            sum_of_squares=square,
            mean_square=square / df,
            f=test.f,
            pvalue=test.pvalue,
            omega_squared=excess and excess / (total + error),
            partial_omega_squared=excess and excess / (excess + len(scores) * error),
        )
    return {**found, "residual": Effect(df=residual_df, sum_of_squares=residual, mean_square=error)}
