# SPDX-License-Identifier: MIT
"""Paired differences: their validation, moments and t statistic."""

from __future__ import annotations

from math import copysign, frexp, fsum, inf, isfinite, isnan, ldexp, sqrt
from operator import mul, sub

from .._checks import finite
from ..errors import InputError, listed, quoted
from ..formats.values import identifier, number
from .distributions import t_pvalue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

# Values this close, relative to the largest score, are equal: 0.3 - 0.2 and 0.4 - 0.3 differ as floats.
RELATIVE_TOLERANCE = 1e-12
MAX_SCORE = 1e150


def largest(values: Sequence[float]) -> float:
    return max(max(values), -min(values))


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


class Differences:
    """At least two differences. `scale` is the largest absolute score behind them."""

    __slots__ = ("mean", "n", "scale", "sd", "tolerance", "values")

    def __init__(self, values: list[float], scale: float) -> None:
        self.values = values
        self.n = n = len(values)
        self.scale = scale = max(scale, 1e-280)
        self.tolerance = tolerance = RELATIVE_TOLERANCE * scale
        centre = fsum(values) / n
        # Scaling by a power of two is exact, and keeps the squares from underflowing.
        unit = ldexp(1.0, -frexp(scale)[1])
        deviations = [(value - centre) * unit for value in values]
        sd = sqrt(fsum(map(mul, deviations, deviations)) / (n - 1)) / unit
        self.mean = centre if abs(centre) > tolerance else 0.0
        self.sd = sd if sd > tolerance else 0.0

    @classmethod
    def between(cls, a: Sequence[float], b: Sequence[float]) -> Differences:
        return cls(list(map(sub, a, b)), max(largest(a), largest(b)))

    @property
    def all_zero(self) -> bool:
        return not self.sd and not self.mean

    @property
    def effect_size(self) -> float:
        return self.mean / self.sd if self.sd else copysign(inf, self.mean) if self.mean else 0.0

    @property
    def standard_error(self) -> float:
        return self.sd / sqrt(self.n)

    @property
    def t(self) -> float:
        return self.effect_size * sqrt(self.n)

    def nonzero(self) -> list[float]:
        tolerance = self.tolerance
        return [value for value in self.values if value > tolerance or value < -tolerance]

    def t_pvalue(self, alternative: str = "two-sided") -> float:
        return 1.0 if self.all_zero else t_pvalue(self.t, self.n - 1, alternative)

    def equivalence_pvalue(self, margin: float) -> float:
        """Two one-sided t-tests (Schuirmann, 1987). The nearer margin gives the larger p."""
        room = margin - abs(self.mean)
        if not self.sd:
            return 0.0 if room > self.tolerance else 1.0
        return t_pvalue(room / self.standard_error, self.n - 1, "greater")

    def _moment(self, order: int) -> float:
        spread = self.sd * sqrt((self.n - 1) / self.n)
        return mean([((value - self.mean) / spread) ** order for value in self.values])

    def skewness(self) -> float | None:
        """The adjusted coefficient G1."""
        n = self.n
        return self._moment(3) * sqrt(n * (n - 1)) / (n - 2) if n >= 3 and self.sd else None

    def kurtosis(self) -> float | None:
        """The adjusted excess coefficient G2."""
        n = self.n
        if n < 4 or not self.sd:
            return None
        return ((n + 1) * (self._moment(4) - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))


def in_pairing_order(topics: Iterable[str]) -> list[str]:
    """One order whatever the input's, so that a seed gives one result. Numbers sort as numbers."""
    return sorted(sorted(topics), key=len)


def checked_scores(name: str, values: Sequence[Any], topics: Iterable[object]) -> list[float]:
    try:
        if isfinite(fsum(values)) and (not values or largest(values) <= MAX_SCORE):
            return list(map(float, values))
    except (TypeError, ValueError, OverflowError):
        pass
    for topic, value in zip(topics, values):
        subject = f"the score of {name} for topic {quoted(topic)}"
        if abs(finite(subject, value)) > MAX_SCORE:
            raise InputError(f"{subject} is beyond the limit of {MAX_SCORE:g}: {quoted(value)}")
    return list(map(float, values))


def by_topic(name: str, scores: Any) -> dict[str, Any]:
    pairs = list(scores.items())
    result = {topic if type(topic) is str else identifier(topic, "topic id"): value for topic, value in pairs}
    if len(result) < len(pairs):
        raise InputError(f"{name} has a topic id twice")
    return result


def filled_cells(source: object, cells: dict[Any, Any]) -> dict[Any, Any]:
    """Without the empty ones. Those are None, except in pandas, which has only NaN to mark them with."""
    marks_with_nan = hasattr(source, "isna")
    return {
        key: value
        for key, value in cells.items()
        if value is not None and not (marks_with_nan and isnan(number(value)) and not isinstance(value, str))
    }


def require_topics(count: int, name: str) -> None:
    if count < 2:
        raise InputError(f"at least two topics are needed; {name} {'has' if count else 'have'} {count}")


def pair(a: Any, b: Any) -> tuple[list[str], list[float], list[float]]:
    """Pair two mappings by key, or two sequences by position."""
    for name, scores in (("a", a), ("b", b)):
        if isinstance(scores, (str, bytes, set, frozenset)) or not hasattr(scores, "__iter__"):
            raise InputError(f"{name} must be a mapping or a sequence of scores; got {quoted(scores)}")
    if hasattr(a, "items") != hasattr(b, "items"):
        raise InputError("a and b must both be mappings, paired by key, or both sequences, paired by position")
    if hasattr(a, "items"):
        a, b = by_topic("a", a), by_topic("b", b)
        for name, lacking in (("a", b.keys() - a.keys()), ("b", a.keys() - b.keys())):
            if lacking:
                raise InputError(f"{name} has no score for topic {listed(in_pairing_order(lacking))}")
        topics = in_pairing_order(a)
        a, b = [a[topic] for topic in topics], [b[topic] for topic in topics]
    else:
        a, b = list(a), list(b)
        if len(a) != len(b):
            raise InputError(f"a and b must be equally long; they have {len(a)} and {len(b)} scores")
        topics = list(map(str, range(len(a))))
    require_topics(len(a), "each of a and b")
    return topics, checked_scores("a", a, topics), checked_scores("b", b, topics)
