# SPDX-License-Identifier: MIT
"""score ~ system + (1 | topic), by restricted maximum likelihood.

The residual variance has a closed form, which leaves one parameter to search: rho, the logarithm of
topic variance over residual variance. Satterthwaite's degrees of freedom come from the curvature of
the criterion there, as in lmerTest (Kuznetsova, Brockhoff and Christensen, 2017).
"""

from __future__ import annotations

from functools import cached_property
from itertools import chain
from math import exp, fsum, log, sqrt, tau
from operator import sub

from ..._checks import probability
from ..._records import Frozen, ReadOnlyDict, Record
from ...errors import InputError, UnknownName, listed, quoted
from ..differences import RELATIVE_TOLERANCE, largest, mean
from ..distributions import t_pvalue, t_quantile
from .linear import Equations, Layout, dot, innovations
from .two_way import FTest, f_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from .design import Design

MAX_SMALLER_SIDE = 500
_NO_TOPIC_VARIANCE = -60.0  # A rho at which exp(rho) vanishes beside 1.
_HIGHEST_RHO = 20
_STEP = 0.004  # Of the central differences in rho.


class Contrast(Record):
    """A mean or a difference from a mixed model: its `estimate`, standard error `se`, and `df`."""

    estimate: float
    se: float
    df: float

    @property
    def statistic(self) -> float:
        """The t of the estimate against zero."""
        return self.estimate / self.se

    @property
    def pvalue(self) -> float:
        """Two-sided, and not corrected for other contrasts."""
        return t_pvalue(self.statistic, self.df)

    def confidence_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The two-sided t interval at this `level`."""
        reach = self.se * t_quantile((1 - probability("level", level)) / 2, self.df)
        return self.estimate - reach, self.estimate + reach


class _Scores:
    def __init__(self, columns: Sequence[Mapping[tuple[str, ...], float]], topics: Sequence[tuple[str, ...]]) -> None:
        positions = {topic: at for at, topic in enumerate(topics)}
        self.layout = Layout([list(map(positions.__getitem__, column)) for column in columns], len(topics))
        self.means = [mean(list(column.values())) for column in columns]
        # Centring each system changes only its own estimate, and spares the sums below much cancellation.
        centred: list[list[float]] = [[] for _ in topics]
        for column, centre in zip(columns, self.means):
            for topic, value in column.items():
                centred[positions[topic]].append(value - centre)
        self.topic_sums = list(map(fsum, centred))
        self.squares = fsum(dot(values, values) for values in centred)
        self.df = sum(map(len, columns)) - len(columns)
        scale = max(largest(list(column.values())) for column in columns)
        self.noise = (self.df + len(columns)) * (RELATIVE_TOLERANCE * scale) ** 2


class _Fit:
    def __init__(self, scores: _Scores, rho: float) -> None:
        self.equations = Equations(scores.layout, exp(-rho))
        self.shifts, topic_effects = self.equations.solve([0.0] * len(scores.means), scores.topic_sums)
        self.squares = max(scores.squares - dot(topic_effects, scores.topic_sums), 1e-300)
        self.log_determinant = self.equations.log_determinant + len(topic_effects) * rho
        self.criterion = self.log_determinant + scores.df * (1 + log(tau * self.squares / scores.df))

    @cached_property
    def covariance(self) -> list[tuple[float, list[float]]]:
        return self.equations.covariance()

    def variance_of(self, weights: Mapping[int, float]) -> float:
        """Of a weighted sum of the systems' estimates, in residual variances."""
        owns, loadings = zip(*map(self.covariance.__getitem__, weights))
        factors = list(weights.values())
        shared = [dot(factors, each) for each in zip(*loadings)]
        return dot(owns, [factor * factor for factor in factors]) + dot(shared, shared)

    def independent_contrasts(self, estimates: Sequence[float]) -> list[tuple[float, float]]:
        """Each system less the first, given the contrasts before it: the estimate and its variance."""
        (own, first), *others = self.covariance
        covariance = [(each, [sqrt(own), *map(sub, loadings, first)]) for each, loadings in others]
        return innovations(covariance, [estimate - estimates[0] for estimate in estimates[1:]])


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


class MixedFit(Frozen):
    """`variance` has "topic" and "residual"; `criterion` is -2 times the restricted log-likelihood."""

    systems: tuple[str, ...]
    variance: Mapping[str, float]
    criterion: float
    _scores: _Scores
    _fits: list[_Fit]  # At the optimum, just below and just above.

    def __init__(self, design: Design) -> None:
        design.require_crossed("mixed_model")
        systems, columns = tuple(design.scores), list(design.scores.values())
        # A topic without any score says nothing to this model.
        topics = list(dict.fromkeys(chain(*columns)))
        if min(len(systems), len(topics)) > MAX_SMALLER_SIDE:
            raise InputError(
                f"the limit of mixed_model is {MAX_SMALLER_SIDE} systems or {MAX_SMALLER_SIDE} topics; "
                "both are exceeded"
            )
        scores = _Scores(columns, topics)
        if scores.df < len(topics) or scores.squares <= scores.noise:
            raise InputError("the scores are too few, or too alike, to tell topic variance from residual variance")
        rho = _best_rho(lambda rho: _Fit(scores, rho).criterion)
        fits = [_Fit(scores, rho + step) for step in (0, -_STEP, _STEP)]
        residual = fits[0].squares / scores.df
        variance = ReadOnlyDict(
            {"topic": 0.0 if rho == _NO_TOPIC_VARIANCE else residual * exp(rho), "residual": residual}
        )
        vars(self).update(systems=systems, variance=variance, criterion=fits[0].criterion, _scores=scores, _fits=fits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixedFit) and (self.variance, self.means) == (other.variance, other.means)

    @property
    def topics(self) -> int:
        return len(self._scores.topic_sums)

    @property
    def topics_by_system(self) -> Sequence[int]:
        return self._scores.layout.system_counts

    @cached_property
    def means(self) -> dict[str, Contrast]:
        return {system: self.combination((system, 1)) for system in self.systems}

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

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {system: at for at, system in enumerate(self.systems)}

    @cached_property
    def _estimates(self) -> list[float]:
        return [centre + shift for centre, shift in zip(self._scores.means, self._fits[0].shifts)]

    def combination(self, *terms: tuple[str, float]) -> Contrast:
        """The sum of the systems' means, each times its weight."""
        weights = {}
        for system, weight in terms:
            if str(system) not in self._positions:
                raise UnknownName(f"no system {quoted(system)}; available: {listed(self.systems)}")
            weights[self._positions[str(system)]] = weight
        if len(weights) < len(terms):
            raise InputError("a contrast needs two different systems")
        variances = [fit.variance_of(weights) for fit in self._fits]
        return Contrast(
            estimate=fsum(weight * self._estimates[at] for at, weight in weights.items()),
            se=sqrt(variances[0] * self.variance["residual"]),
            df=self._degrees_of_freedom(variances),
        )

    @cached_property
    def f_test(self) -> FTest:
        """Do the systems differ at all? The df pool those of independent contrasts (Fai and Cornelius, 1996)."""
        size = len(self.systems) - 1
        contrasts = [fit.independent_contrasts(self._estimates) for fit in self._fits]
        dfs = [self._degrees_of_freedom([variance for _, variance in each]) for each in zip(*contrasts)]
        signal = fsum(estimate * estimate / variance for estimate, variance in contrasts[0]) / size
        df2 = min(dfs) if min(dfs) <= 2 else 2 + 2 * size / fsum(2 / (df - 2) for df in dfs)
        return f_test(signal, self.variance["residual"], size, df2)
