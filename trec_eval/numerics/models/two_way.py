# SPDX-License-Identifier: MIT
"""The analysis of variance of score = system + topic."""

from __future__ import annotations

from collections.abc import Mapping
from math import fsum, inf

from ..._records import ReadOnlyDict, Record
from ...errors import UnknownName, listed, quoted
from ...render.document import Cell, Document, Table, count, number, p_clause, pvalue
from ...render.presentable import Presentable
from ..distributions import f_tail
from ..squares import sums_of_squares
from .design import Design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class Effect(Record):
    """One row of the table. The residual has only the first three. Omega squared can be negative."""

    df: int
    sum_of_squares: float
    mean_square: float
    f: float | None = None
    pvalue: float | None = None
    omega_squared: float | None = None
    partial_omega_squared: float | None = None


class Anova(Presentable, Record, Mapping[str, Effect]):
    """A mapping from "system", "topic" and "residual" to their `Effect`."""

    _effects: Mapping[str, Effect]

    def __getitem__(self, source: str) -> Effect:
        if source not in self._effects:
            raise UnknownName(f"no effect {quoted(source)}; available: {listed(self)}")
        return self._effects[source]

    def __iter__(self) -> Iterator[str]:
        return iter(self._effects)

    def __len__(self) -> int:
        return len(self._effects)

    def _method(self) -> str:
        return (
            f"The scores of {self['system'].df + 1:,} systems on {self['topic'].df + 1:,} topics were analysed "
            "by two-way ANOVA (system + topic)"
        )

    def _rows(self) -> list[dict[str, Any]]:
        return [{"source": source, **effect.as_dict()} for source, effect in self.items()]

    def _document(self) -> Document:
        rows = []
        for source, each in self.items():
            row: list[Cell | str] = [source, count(each.df), number(each.sum_of_squares), number(each.mean_square)]
            if each.pvalue is None:
                rows.append(row + [""] * 4)
            else:
                rows.append(
                    [
                        *row,
                        number(each.f),
                        pvalue(each.pvalue),
                        number(each.omega_squared),
                        number(each.partial_omega_squared),
                    ]
                )
        table = Table(
            title="ANOVA",
            header=["source", "df", "SS", "MS", "F", "p", "omega^2", "partial omega^2"],
            rows=rows,
            caption="Score = system + topic. Omega^2 estimates each source's share of all variance.",
        )
        system, topic = (max(self[source].omega_squared or 0.0, 0.0) for source in ("system", "topic"))
        verdict = (
            f"Systems account for {system:.1%} of the variance ({p_clause(self['system'].pvalue or 0.0)}) "
            f"and topics for {topic:.1%}."
        )
        return Document(title="Analysis of variance", tables=[table], verdict=[verdict])


def anova(table: Any) -> Anova:
    """Fit score = system + topic to a complete table, or to long rows."""
    design = Design(table)
    design.require_crossed("anova")
    scores, sizes = design.balanced()
    squares = sums_of_squares(scores, sizes)
    total = fsum(each for each, _ in squares.values())
    residual, residual_df = squares[0, 1]
    error = residual / residual_df
    effects = {}
    for position, source in enumerate(design.facets):
        square, df = squares[position,]
        f = square / df / error if error else inf if square else 0.0
        excess = square - df * error
        effects[source] = Effect(
            df=df,
            sum_of_squares=square,
            mean_square=square / df,
            f=f,
            pvalue=f_tail(f, df, residual_df),
            omega_squared=excess and excess / (total + error),
            partial_omega_squared=excess and excess / (excess + len(scores) * error),
        )
    effects["residual"] = Effect(df=residual_df, sum_of_squares=residual, mean_square=error)
    return Anova(_effects=ReadOnlyDict(effects))
