# SPDX-License-Identifier: MIT
"""score ~ system + (1 | topic), by restricted maximum likelihood.

The residual variance has a closed form, which leaves one parameter to search: rho, the logarithm of
topic variance over residual variance. Satterthwaite's degrees of freedom come from the curvature of
the criterion there, as in lmerTest (Kuznetsova, Brockhoff and Christensen, 2017).
"""

from __future__ import annotations

from functools import cached_property
from math import exp, fsum, log, sqrt, tau

from ..._checks import probability
from ..._records import Frozen, ReadOnlyDict, Record
from ...errors import InputError, UnknownName, listed, quoted
from ...render.document import Cell, Document, Table, interval, number, p_clause
from ...render.presentable import Presentable
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import f_tail, t_pvalue, t_quantile
from .design import Design
from .linear import Equations, Layout, cholesky, dot, forward

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

MAX_SMALLER_SIDE = 500
_NO_TOPIC_VARIANCE = -60.0  # A rho at which exp(rho) vanishes beside 1.
_HIGHEST_RHO = 20
_STEP = 0.004  # Of the central differences in rho.


class Contrast(Record):
    estimate: float
    se: float
    df: float

    @property
    def statistic(self) -> float:
        return self.estimate / self.se

    @property
    def pvalue(self) -> float:
        """Two-sided, and not corrected for other contrasts."""
        return t_pvalue(self.statistic, self.df)

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        reach = self.se * t_quantile((1 - probability("level", level)) / 2, self.df)
        return self.estimate - reach, self.estimate + reach


class FTest(Record):
    f: float
    df1: int
    df2: float
    pvalue: float


class _Scores:
    def __init__(self, design: Design) -> None:
        systems, topics = design.levels
        self.layout = Layout([tuple((system, topic) in design.cells for topic in topics) for system in systems])
        rows = [[design.cells.get((system, topic)) for topic in topics] for system in systems]
        self.means = [mean([value for value in row if value is not None]) for row in rows]
        # Centring each system changes only its own estimate, and spares the sums below much cancellation.
        centred = [[0.0 if value is None else value - centre for value in row] for row, centre in zip(rows, self.means)]
        self.topic_sums = list(map(fsum, zip(*centred)))
        self.squares = fsum(dot(row, row) for row in centred)
        self.df = len(design.cells) - len(systems)
        self.noise = len(design.cells) * (RELATIVE_TOLERANCE * largest(list(design.cells.values()))) ** 2


class _Fit:
    def __init__(self, scores: _Scores, rho: float) -> None:
        self.equations = Equations(scores.layout, exp(-rho))
        self.shifts, topic_effects = self.equations.solve([0.0] * len(scores.means), scores.topic_sums)
        self.squares = max(scores.squares - dot(topic_effects, scores.topic_sums), 1e-300)
        self.log_determinant = self.equations.log_determinant + len(topic_effects) * rho
        self.criterion = self.log_determinant + scores.df * (1 + log(tau * self.squares / scores.df))
        self._no_topics = [0.0] * len(topic_effects)

    def covariance_times(self, weights: Sequence[float]) -> list[float]:
        """In units of the residual variance."""
        return self.equations.solve(weights, self._no_topics)[0]


def _best_rho(criterion: Callable[[float], float]) -> float:
    """A coarse scan, in case of several dips, then golden sections."""
    nearest = min(range(-16, _HIGHEST_RHO + 1, 2), key=criterion)
    if nearest == _HIGHEST_RHO:
        raise InputError("the scores are system + topic almost exactly: no residual variance is left to test against")
    golden = (sqrt(5) - 1) / 2
    far, near = nearest - 2.0, nearest + 2.0
    best = far + golden * (near - far)
    lowest = criterion(best)
    while abs(near - far) > 2e-6:
        trial = near + golden * (far - near)
        if (value := criterion(trial)) < lowest:
            near, best, lowest = best, trial, value
        else:
            far, near = near, trial
    return best if lowest < criterion(_NO_TOPIC_VARIANCE) - 1e-9 else _NO_TOPIC_VARIANCE


class MixedModel(Presentable, Frozen):
    """`variance` has "topic" and "residual"; `criterion` is -2 times the restricted log-likelihood."""

    systems: tuple[str, ...]
    variance: Mapping[str, float]
    criterion: float
    _scores: _Scores
    _fits: list[_Fit]  # At the optimum, just below and just above.

    def __init__(self, design: Design) -> None:
        scores = _Scores(design)
        systems, topics = design.levels
        if scores.df < len(topics) or scores.squares <= scores.noise:
            raise InputError("the scores are too few, or too alike, to tell topic variance from residual variance")
        rho = _best_rho(lambda rho: _Fit(scores, rho).criterion)
        fits = [_Fit(scores, rho + step) for step in (0, -_STEP, _STEP)]
        residual = fits[0].squares / scores.df
        variance = ReadOnlyDict(
            {"topic": 0.0 if rho == _NO_TOPIC_VARIANCE else residual * exp(rho), "residual": residual}
        )
        vars(self).update(
            systems=tuple(systems), variance=variance, criterion=fits[0].criterion, _scores=scores, _fits=fits
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixedModel) and (self.variance, self._rows()) == (other.variance, other._rows())

    def _degrees_of_freedom(self, variances: Sequence[float]) -> float:
        """From a contrast's variance under each of the three fits. The parameters are rho and ln(residual)."""
        residual, df = self.variance["residual"], self._scores.df
        at, below, above = (fit.log_determinant + fit.squares / residual for fit in self._fits)
        curvature = (below - 2 * at + above) / _STEP**2
        mixed = (self._fits[1].squares - self._fits[2].squares) / (2 * _STEP * residual)
        determinant = curvature * df - mixed**2
        if not self.variance["topic"] or determinant <= 0:
            return df
        slope = log(variances[2] / variances[1]) / (2 * _STEP)
        return determinant / (slope**2 * df - 2 * slope * mixed + curvature)

    def _estimates(self) -> list[float]:
        return [centre + shift for centre, shift in zip(self._scores.means, self._fits[0].shifts)]

    def _combination(self, *terms: tuple[str, float]) -> Contrast:
        weights = [0.0] * len(self.systems)
        for system, weight in terms:
            if system not in self.systems:
                raise UnknownName(f"no system {quoted(system)}; available: {listed(self.systems)}")
            weights[self.systems.index(system)] += weight
        if not any(weights):
            raise InputError("a contrast needs two different systems")
        variances = [dot(weights, fit.covariance_times(weights)) for fit in self._fits]
        se = sqrt(variances[0] * self.variance["residual"])
        return Contrast(estimate=dot(weights, self._estimates()), se=se, df=self._degrees_of_freedom(variances))

    def contrast(self, a: str, b: str) -> Contrast:
        """The difference a - b."""
        return self._combination((a, 1), (b, -1))

    def mean(self, system: str) -> Contrast:
        """A system's mean over all topics, those that it lacks included."""
        return self._combination((system, 1))

    @cached_property
    def f_test(self) -> FTest:
        """Do the systems differ at all? The df pool those of independent contrasts (Fai and Cornelius, 1996)."""
        size = len(self.systems) - 1
        factors = []
        for fit in self._fits:
            columns = (fit.covariance_times([-1.0, *(float(at == one) for at in range(size))]) for one in range(size))
            factors.append(cholesky([[value - column[0] for value in column[1:]] for column in columns]))
        first, *others = self._estimates()
        whitened = forward(factors[0], [estimate - first for estimate in others])
        f = dot(whitened, whitened) / size / self.variance["residual"]
        dfs = [self._degrees_of_freedom([factor[at][at] ** 2 for factor in factors]) for at in range(size)]
        df2 = min(dfs) if min(dfs) <= 2 else 2 + 2 * size / fsum(2 / (df - 2) for df in dfs)
        return FTest(f=f, df1=size, df2=df2, pvalue=f_tail(f, size, df2))

    def _method(self) -> str:
        return (
            f"A linear mixed model, with {len(self.systems):,} systems fixed and {len(self._scores.topic_sums):,} "
            "topics random, was fitted by REML and tested with Satterthwaite's degrees of freedom"
        )

    def _settings(self) -> dict[str, Any]:
        return {f"{source}_variance": value for source, value in self.variance.items()}

    def _extras(self) -> dict[str, Any]:
        return {"reml_criterion": self.criterion, "f_test": self.f_test.as_dict()}

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for system, topics in zip(self.systems, self._scores.layout.system_counts):
            estimate = self.mean(system)
            low, high = estimate.confidence_interval()
            rows.append({"system": system, "topics": topics, **estimate.as_dict(), "ci_low": low, "ci_high": high})
        return rows

    def _document(self) -> Document:
        rows: list[list[Cell | str]] = [
            [
                row["system"],
                Cell(text=f"{row['topics']:,}"),
                number(row["estimate"]),
                number(row["se"]),
                Cell(text=f"{row['df']:.1f}"),
                interval(row["ci_low"], row["ci_high"], ""),
            ]
            for row in sorted(self._rows(), key=lambda row: -row["estimate"])
        ]
        table = Table(
            title="Mixed model",
            header=["system", "topics", "mean", "se", "df", "95% CI"],
            rows=rows,
            caption=f"Systems fixed, topics random, REML. Variance: topic {self.variance['topic']:.4g}, residual "
            f"{self.variance['residual']:.4g}. These intervals include topic variance, which differences "
            "between systems do not: overlap does not mean that two systems tie.",
        )
        test = self.f_test
        verdict = (
            f"Test that all systems are equal: F({test.df1}, {test.df2:.1f}) = {test.f:.2f}, {p_clause(test.pvalue)}."
        )
        return Document(title="Mixed model", tables=[table], verdict=[verdict])


def mixed_model(table: Any) -> MixedModel:
    """Fit systems as fixed and topics as random. Cells may be missing, if at random."""
    design = Design(table)
    design.require_crossed("mixed_model")
    # A topic without any score says nothing to this model.
    design.levels[1] = list(dict.fromkeys(topic for _, topic in design.cells))
    if min(map(len, design.levels)) > MAX_SMALLER_SIDE:
        raise InputError(
            f"the limit of mixed_model is {MAX_SMALLER_SIDE} systems or {MAX_SMALLER_SIDE} topics; both are exceeded"
        )
    return MixedModel(design)
