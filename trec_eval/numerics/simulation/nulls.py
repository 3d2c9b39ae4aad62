# SPDX-License-Identifier: MIT
"""Defines distributions of differences with mean zero, for measuring false-positive rates.

The continuous ones are standardized by their population moments, never by a sample's.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, repeat
from math import asinh, copysign, cos, exp, expm1, fsum, lcm, lgamma, log, log1p, log2, sinh, sqrt, tau
from operator import mul
from random import Random

from ..._checks import finite, positive, several
from ..._records import Frozen
from ...errors import InputError, quoted
from ...formats.scores.score_column import checked_scores
from ..differences import RELATIVE_TOLERANCE, largest
from ..distributions import solve

_MOST_SKEWNESS = 50.0
_MOST_KURTOSIS = 1e6


class Null(Frozen):
    """A distribution of differences with mean zero, for `simulate` and `type1_error`.

    `name` labels it in reports. `skewness`, `kurtosis` (excess) and `sd` are the population's.
    """

    name: str
    skewness: float
    kurtosis: float
    sd: float = 1.0

    def sample(self, n: int, random: Random) -> list[float]:
        """Draws `n` independent differences, using only `random`."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.name


def _attainable(name: str, value: float, low: float, high: float, condition: str = "") -> float:
    if not low <= finite(name, value) <= high:
        raise InputError(f"{name} {value:g} is unattainable: the range{condition} is {low:.5g} to {high:.5g}")
    return float(value)


def _lognormal_shape(skewness: float) -> tuple[float, float]:
    """Returns the g of TGH with h = 0 that has this skewness, and its excess kurtosis."""
    _attainable("skewness", skewness, -_MOST_SKEWNESS, _MOST_SKEWNESS)
    spread = (2 * sinh(asinh(skewness / 2) / 3)) ** 2
    return copysign(sqrt(log1p(spread)), skewness), spread * (16 + spread * (15 + spread * (6 + spread)))


class TukeyGH(Null):
    """TGH: (exp(gZ) - 1) / g for a `skewness`, or Z exp(hZ^2 / 2) for an excess `kurtosis`.

    Give one of the two. Raises InputError, with the range, for a value that the family cannot attain.

    >>> round(TukeyGH(skewness=3).kurtosis, 1)
    19.4
    """

    g: float
    h: float

    def __init__(self, skewness: float | None = None, kurtosis: float | None = None) -> None:
        if (skewness is None) == (kurtosis is None):
            raise InputError("TukeyGH takes either skewness or kurtosis")
        if skewness is not None:
            g, implied = _lognormal_shape(skewness)
            vars(self).update(g=g, h=0.0, skewness=skewness, kurtosis=implied, name=f"TGH, skewness {skewness:g}")
        elif kurtosis is not None:
            target = _attainable("kurtosis", kurtosis, 0, _MOST_KURTOSIS)
            h = target and solve(lambda h: 3 * (1 - 2 * h) ** 3 / (1 - 4 * h) ** 2.5 - 3, target, 0, 0.2499)
            vars(self).update(g=0.0, h=h, skewness=0.0, kurtosis=target, name=f"TGH, kurtosis {target:g}")

    def sample(self, n: int, random: Random) -> list[float]:
        """Draws `n` independent differences, using only `random`."""
        uniform, g, half_h = random.random, self.g, self.h / 2
        # Box and Muller's method, several times faster here than calls of `gauss`. `log1p` is quicker than `log`.
        normals = [sqrt(-2.0 * log1p(-uniform())) * cos(tau * uniform()) for _ in repeat(None, n)]
        if g:
            shift, factor = g * g / 2, copysign(1 / sqrt(expm1(g * g)), g)
            return [expm1(g * z - shift) * factor for z in normals]
        factor = (1 - 2 * self.h) ** 0.75
        return [z * exp(half_h * z * z) * factor for z in normals]


_BETAS = (0.1, 200.0)


def _two_piece_moments(xi: float, beta: float) -> tuple[float, float, float, float]:
    """Returns the mean, standard deviation, skewness and excess kurtosis of a two-piece distribution."""
    first, second, third, fourth = (
        exp(lgamma((r + 1) / beta) - lgamma(1 / beta)) * (xi ** (r + 1) + (-1) ** r / xi ** (r + 1)) / (xi + 1 / xi)
        for r in (1, 2, 3, 4)
    )
    variance = second - first**2
    skewness = (third - 3 * first * second + 2 * first**3) / variance**1.5
    kurtosis = (fourth - 4 * first * third + 6 * first**2 * second - 3 * first**4) / variance**2 - 3
    return first, sqrt(variance), skewness, kurtosis


class AsymmetricNormal(Null):
    """AGN: a generalized normal whose halves are stretched by xi and 1 / xi (Fernandez and Steel, 1998).

    The default `kurtosis` is that of `TukeyGH` at the same `skewness`. Raises InputError, with the range,
    for a pair that the family cannot attain.

    >>> round(AsymmetricNormal(skewness=1).xi, 4)
    1.5674
    """

    xi: float
    beta: float

    def __init__(self, skewness: float, kurtosis: float | None = None) -> None:
        size, most_xi = abs(_attainable("skewness", skewness, -20, 20)), 1e4

        def xi_for(beta: float) -> float:
            return solve(lambda xi: _two_piece_moments(xi, beta)[2], size, 1, most_xi) if size else 1.0

        def kurtosis_at(beta: float) -> float:
            return _two_piece_moments(xi_for(beta), beta)[3]

        # Light tails limit the skewness, even with all the mass on one side.
        lightest = solve(lambda beta: -_two_piece_moments(most_xi, beta)[2], -size, *_BETAS)
        target = _attainable(
            "kurtosis",
            _lognormal_shape(skewness)[1] if kurtosis is None else kurtosis,
            kurtosis_at(lightest),
            min(kurtosis_at(_BETAS[0]), _MOST_KURTOSIS),
            f" at skewness {skewness:g}",
        )
        beta = solve(lambda beta: -kurtosis_at(beta), -target, _BETAS[0], lightest)
        name = f"AGN, skewness {skewness:g}" + ("" if kurtosis is None else f", kurtosis {kurtosis:g}")
        xi = xi_for(beta) ** (-1 if skewness < 0 else 1)
        vars(self).update(xi=xi, beta=beta, skewness=skewness, kurtosis=target, name=name)

    def sample(self, n: int, random: Random) -> list[float]:
        """Draws `n` independent differences, using only `random`."""
        mean, sd, _, _ = _two_piece_moments(self.xi, self.beta)
        power, uniform = 1 / self.beta, random.random
        up, down, share_up, shift = self.xi / sd, -1 / self.xi / sd, self.xi**2 / (1 + self.xi**2), mean / sd
        # |Y| is Gamma(1 / beta) ** (1 / beta). Gamma(1 + power) ** power times a uniform is equal to it, and does not
        # underflow for a large beta. The gamma is drawn by Cheng's (1977) rejection method, as `gammavariate` draws
        # it, but with its constants set once; `log2` is quicker than `log`.
        shape = 1 + power
        root, ln2 = sqrt(2 * shape - 1), log(2)
        exponent, base, slope, squeeze = 1 / root, shape - 2 * ln2, (shape + root) * ln2 / root, 1 + log(4.5)
        values: list[float] = []
        for _ in repeat(None, n):
            while True:
                first = uniform()
                if 1e-7 < first < 0.9999999:
                    odds, height = first / (1.0 - first), first * first * (1.0 - uniform())
                    gamma = shape * odds**exponent
                    bound = base + slope * log2(odds) - gamma
                    if bound + squeeze >= 4.5 * height or bound >= ln2 * log2(height):
                        break
            values.append(gamma**power * uniform() * (up if uniform() < share_up else down) - shift)
        return values


class GeneralizedNormal(AsymmetricNormal):
    """SGN: density proportional to exp(-|x| ** beta), for an excess `kurtosis` above -1.2.

    Raises InputError, with the range, for any other.

    >>> round(GeneralizedNormal(kurtosis=3).beta, 4)
    1.0
    """

    def __init__(self, kurtosis: float) -> None:
        super().__init__(0.0, finite("kurtosis", kurtosis))
        vars(self).update(name=f"SGN, kurtosis {kurtosis:g}")


class _Discrete(Null):
    support: tuple[float, ...]
    weights: tuple[float, ...]
    _cumulative: list[float]

    def _define(self, name: str, support: Sequence[float], weights: Sequence[float]) -> None:
        scale = largest(support)
        sd = scale * sqrt(_moment([value / scale for value in support], weights, 2))
        standard = [value / sd for value in support]
        vars(self).update(
            name=name,
            support=tuple(support),
            weights=tuple(weights),
            _cumulative=list(accumulate(weights)),
            sd=sd,
            skewness=_moment(standard, weights, 3),
            kurtosis=_moment(standard, weights, 4) - 3,
        )

    def sample(self, n: int, random: Random) -> list[float]:
        """Draws `n` independent differences, using only `random`."""
        return random.choices(self.support, cum_weights=self._cumulative, k=n)


def _moment(support: Sequence[float], weights: Sequence[float], order: int) -> float:
    return fsum(weight * value**order for value, weight in zip(support, weights))


def _normalized(logs: list[float]) -> list[float]:
    top = max(logs)
    weights = [exp(each - top) for each in logs]
    total = fsum(weights)
    return [weight / total for weight in weights]


class BetaBinomial(_Discrete):
    """IBB: a symmetric beta-binomial index into the sorted possible differences of "P@k" or "RR@k".

    `measure` has a k of at most 1,000 or 100, and `sd` is that of the differences. Raises InputError, with the
    range, for an `sd` that the measure cannot attain.

    >>> round(BetaBinomial("P@10", sd=0.25).a, 1)
    37.5
    """

    a: float

    def __init__(self, measure: str, sd: float) -> None:
        support = _possible_differences(measure)
        last = len(support) - 1

        def weights(log_a: float) -> list[float]:
            a = exp(log_a)
            ratios = (log((last - j) * (j + a) / ((j + 1) * (last - j - 1 + a))) for j in range(last))
            return _normalized(list(accumulate(ratios, initial=0.0)))

        def spread(log_a: float) -> float:
            return sqrt(_moment(support, weights(log_a), 2))

        _attainable("sd", positive("sd", sd), spread(25), spread(-15), f" for {measure}")
        log_a = solve(lambda log_a: -spread(log_a), -sd, -15, 25)
        vars(self).update(a=exp(log_a))
        self._define(f"IBB, {measure}, sd {sd:g}", support, weights(log_a))


def _possible_differences(measure: str) -> list[float]:
    name, _, cutoff = str(measure).upper().partition("@")
    if not cutoff.isdecimal() or not 1 <= int(cutoff) <= {"P": 1000, "RR": 100}.get(name, 0):
        raise InputError(f"measure must be P@k (k up to 1,000) or RR@k (k up to 100); got {quoted(measure)}")
    k = int(cutoff)
    if name == "P":
        return [step / k for step in range(-k, k + 1)]
    common = lcm(*range(1, k + 1))  # Exact, so that 1/2 - 1/3 and 1/6 are one value.
    scores = [0, *(common // rank for rank in range(1, k + 1))]
    return [step / common for step in sorted({a - b for a in scores for b in scores})]


class Empirical(_Discrete):
    """Observed differences, reweighted by exp(tilt * d) until their mean is zero.

    Unlike subtracting the mean, this keeps zeros and ties. `effective_size`, 1 / sum(weight ** 2),
    falls as the reweighting moves further from the data. Raises InputError unless there are both wins and losses.

    >>> [round(weight, 2) for weight in Empirical([-0.1, 0.3]).weights]
    [0.75, 0.25]
    """

    effective_size: float

    def __init__(self, differences: Iterable[float]) -> None:
        values = several(differences.values() if isinstance(differences, Mapping) else differences)
        values = checked_scores("differences", values, range(len(values)))
        scale = largest(values) if values else 0.0
        values = [value if abs(value) > RELATIVE_TOLERANCE * scale else 0.0 for value in values]
        if not values or not min(values) < 0 < max(values):
            raise InputError("differences must have both signs: otherwise no reweighting gives them mean zero")

        def weights(stretched_tilt: float) -> list[float]:
            tilt = sinh(stretched_tilt) / scale
            return _normalized([tilt * value for value in values])

        tilted = weights(solve(lambda tilt: fsum(map(mul, values, weights(tilt))), 0.0, -35, 35))
        vars(self).update(effective_size=1 / fsum(map(mul, tilted, tilted)))
        self._define(f"Empirical, {len(values):,} differences", values, tilted)
