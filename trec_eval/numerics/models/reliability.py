# SPDX-License-Identifier: MIT
"""Generalizability theory (Brennan, 2001): how far a ranking of systems would hold on other topics."""

from __future__ import annotations

from functools import cached_property
from math import ceil, fsum, inf, prod
from random import Random

from ..._checks import probability, whole
from ..._records import ReadOnlyDict, Record
from ...errors import InputError
from ...render.document import Document
from ...render.presentable import Presentable
from ..distributions import f_quantile
from ..squares import sums_of_squares
from .design import CROSSED, NESTED, Design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

_PIVOT_DRAWS = 4000
_TARGETS = (0.9, 0.95)


class Reliability(Record):
    topics: int
    relative: float  # E rho^2: for the order of the systems.
    absolute: float  # Phi: for their scores.
    relative_interval: tuple[float, float]
    absolute_interval: tuple[float, float]


class TopicsNeeded(Record):
    """None stands for a target that no number of topics reaches. Intervals are (fewest, most)."""

    target: float
    relative: int | None
    absolute: int | None
    relative_interval: tuple[int | None, int | None]
    absolute_interval: tuple[int | None, int | None]


class _Source(Record):
    facets: frozenset[str]  # A nested facet brings the one that it is nested in.
    df: int
    mean_square: float


class Generalizability(Presentable, Record):
    """`variance` has the components, with negative estimates set to 0; `raw_variance` has them as estimated."""

    design: str
    sizes: Mapping[str, int]  # In the nested design, "topic" counts those of one collection.
    _sources: Mapping[str, _Source]

    @property
    def mean_squares(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: source.mean_square for name, source in self._sources.items()})

    @property
    def raw_variance(self) -> Mapping[str, float]:
        return ReadOnlyDict(self._components(self.mean_squares))

    @property
    def variance(self) -> Mapping[str, float]:
        return ReadOnlyDict({name: max(value, 0.0) for name, value in self.raw_variance.items()})

    @property
    def topics(self) -> int:
        return self.sizes["topic"] * self.sizes.get("collection", 1)

    def _components(self, mean_squares: Mapping[str, float]) -> dict[str, float]:
        """A mean square expects its own component and all that contain it, each times its replicates."""
        shares: dict[str, float] = {}
        for name, source in reversed(list(self._sources.items())):
            containing = [shares[other] for other in shares if source.facets < self._sources[other].facets]
            shares[name] = mean_squares[name] - fsum(containing)
        return {
            name: shares[name] / prod(size for facet, size in self.sizes.items() if facet not in source.facets)
            for name, source in self._sources.items()
        }

    def _noise(self, variance: Mapping[str, float], absolute: bool, others: int) -> tuple[float, float]:
        """Error variance over system variance, as (fixed, per topic): n topics leave fixed + per topic / n."""
        parts = [0.0, 0.0]
        for name, source in self._sources.items():
            if name != "system" and (absolute or "system" in source.facets):
                # Nested topics are counted over all collections, so their count already includes those.
                averaged = "assessor" in source.facets or source.facets - {"system"} == {"collection"}
                parts["topic" in source.facets] += max(variance[name], 0.0) / (others if averaged else 1)
        signal = variance["system"]
        return (parts[0] / signal, parts[1] / signal) if signal > 0 else (inf, inf)

    @cached_property
    def _pivots(self) -> list[dict[str, float]]:
        """Plausible components: each mean square times df / chi-square (Weerahandi, 1993)."""
        gamma = Random(0).gammavariate
        return [
            self._components({name: s.mean_square / gamma(s.df / 2, 2 / s.df) for name, s in self._sources.items()})
            for _ in range(_PIVOT_DRAWS)
        ]

    def _crossed_noise(self, absolute: bool, upper: float) -> tuple[float, float]:
        """One end of Feldt's (1965) interval, or if absolute of Arteaga, Jeyaratnam and Graybill's (1982)."""
        system, topic, error = self._sources.values()
        systems, topics = self.sizes.values()
        f_error = f_quantile(upper, system.df, error.df)
        s, t, e = system.mean_square, topic.mean_square, error.mean_square
        signal, noise = s - f_error * e, topics * f_error * e
        if absolute and signal > 0:
            f_limit = f_quantile(upper, system.df, inf)
            signal = systems * (s * s - f_limit * s * e + (f_limit - f_error) * f_error * e * e)
            noise = topics * s * (system.df * f_limit * e + f_quantile(upper, system.df, topic.df) * t)
        return 0.0, noise / signal if signal > 0 else inf

    def _estimate(
        self, quantity: Callable[[float, float], float], absolute: bool, level: float, others: int
    ) -> Sequence[float]:
        """A function of the noise, then the two ends of its interval."""
        tail = (1 - probability("level", level)) / 2
        if self.design == CROSSED:
            ends = sorted(quantity(*self._crossed_noise(absolute, upper)) for upper in (tail, 1 - tail))
        else:
            drawn = sorted(quantity(*self._noise(pivot, absolute, others)) for pivot in self._pivots)
            ends = [drawn[int(tail * len(drawn))], drawn[-1 - int(tail * len(drawn))]]
        return quantity(*self._noise(self.raw_variance, absolute, others)), *ends

    def _others(self, assessors: int | None, collections: int | None) -> int:
        others = self.sizes.get("assessor") or self.sizes.get("collection", 1)
        for facet, chosen in (("assessor", assessors), ("collection", collections)):
            if chosen is not None and facet not in self.sizes:
                raise InputError(f"{facet}s cannot be varied: the design is {self.design}")
            others = others if chosen is None else whole(f"{facet}s", chosen, 1)
        return others

    def reliability(
        self,
        topics: int | None = None,
        *,
        assessors: int | None = None,
        collections: int | None = None,
        level: float = 0.95,
    ) -> Reliability:
        """For a study of this size; by default the observed one. `topics` counts those of all collections."""
        n, others = (
            self.topics if topics is None else whole("topics", topics, 1),
            self._others(assessors, collections),
        )
        relative, absolute = (
            self._estimate(lambda fixed, per_topic: 1 / (1 + fixed + per_topic / n), kind, level, others)
            for kind in (False, True)
        )
        return Reliability(
            topics=n,
            relative=relative[0],
            absolute=absolute[0],
            relative_interval=(relative[1], relative[2]),
            absolute_interval=(absolute[1], absolute[2]),
        )

    def topics_needed(
        self, target: float = 0.95, *, assessors: int | None = None, collections: int | None = None, level: float = 0.95
    ) -> TopicsNeeded:
        """The fewest topics at which each coefficient reaches the target."""
        allowed, others = 1 / probability("target", target) - 1, self._others(assessors, collections)

        def needed(fixed: float, per_topic: float) -> float:
            return per_topic / (allowed - fixed) if fixed < allowed else inf

        relative, absolute = (
            [None if n == inf else max(ceil(n - 1e-9), 1) for n in self._estimate(needed, kind, level, others)]
            for kind in (False, True)
        )
        return TopicsNeeded(
            target=target,
            relative=relative[0],
            absolute=absolute[0],
            relative_interval=(relative[1], relative[2]),
            absolute_interval=(absolute[1], absolute[2]),
        )

    def _interval_method(self) -> str:
        if self.design == CROSSED:
            return "95% intervals after Feldt and after Arteaga et al."
        return f"95% generalized intervals from {_PIVOT_DRAWS:,} draws with seed 0"

    def _method(self) -> str:
        return (
            f"Variance components ({self.design}; {self.sizes['system']:,} systems, {self.topics:,} topics) were "
            f"estimated from mean squares, and reliability by generalizability theory, with {self._interval_method()}"
        )

    def _settings(self) -> dict[str, Any]:
        return {"design": self.design}

    def _rows(self) -> list[dict[str, Any]]:
        raw, kept = self.raw_variance, self.variance
        total = fsum(kept.values()) or 1.0
        return [
            {
                "source": name,
                "df": source.df,
                "mean_square": source.mean_square,
                "raw_variance": raw[name],
                "variance": kept[name],
                "share": kept[name] / total,
            }
            for name, source in self._sources.items()
        ]

    def _studies(self) -> tuple[list[Reliability], list[TopicsNeeded]]:
        sizes = sorted({self.topics, 25, 50, 100, 200})
        return [self.reliability(n) for n in sizes], [self.topics_needed(target) for target in _TARGETS]

    def _extras(self) -> dict[str, Any]:
        studies, needs = self._studies()
        return {
            "reliability": [each.as_dict() for each in studies],
            "topics_needed": [each.as_dict() for each in needs],
        }

    def _document(self) -> Document:
        from .reliability_view import document

        return document(self)


def generalizability(table: Any) -> Generalizability:
    """Variance components of a complete table, or of long rows with an `assessor` or `collection` column."""
    design = Design(table)
    scores, sizes = design.balanced()
    pooled: dict[frozenset[str], tuple[float, int]] = {}
    for effect, (square, df) in sums_of_squares(scores, sizes).items():
        facets = frozenset(design.facets[at] for at in effect)
        if design.name == NESTED and "topic" in facets:
            facets |= {"collection"}
        so_far = pooled.get(facets, (0.0, 0))
        pooled[facets] = so_far[0] + square, so_far[1] + df
    sources = {}
    for facets in sorted(pooled, key=len):
        named = facets - {"collection"} if "topic" in facets else facets
        name = "residual" if len(facets) == len(sizes) else ":".join(f for f in design.facets if f in named)
        square, df = pooled[facets]
        sources[name] = _Source(facets=facets, df=df, mean_square=square / df)
    return Generalizability(design=design.name, sizes=ReadOnlyDict(zip(design.facets, sizes)), _sources=sources)
