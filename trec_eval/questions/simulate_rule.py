# SPDX-License-Identifier: MIT
"""The scenarios of a study of false-positive rates."""

from __future__ import annotations

from collections import Counter

from .._checks import draws, several, whole
from ..errors import InputError, quoted
from ..numerics.simulation.nulls import AsymmetricNormal, BetaBinomial, GeneralizedNormal, Null, TukeyGH
from ..numerics.simulation.trials import Scenario

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_TOPICS = 1_000_000


def _study_nulls() -> list[Null]:
    return [
        *(family(skewness=skewness) for family in (TukeyGH, AsymmetricNormal) for skewness in (3, 1.5, 0.5)),
        *(family(kurtosis=kurtosis) for family in (TukeyGH, GeneralizedNormal) for kurtosis in (3, 15)),
        GeneralizedNormal(kurtosis=0),
        BetaBinomial("P@10", sd=0.25),
        BetaBinomial("RR@10", sd=0.45),
    ]


def scenarios(nulls: Iterable[Null] | None, sizes: Iterable[int], trials: int | None) -> list[Scenario]:
    """Each null at each topic count. Without `nulls`, a grid after Urbano (2026)."""
    counts = sorted({whole("n", n, 2, MAX_TOPICS) for n in several(sizes)})
    trials = None if trials is None else draws("trials", trials)
    found = []
    copies: Counter[str] = Counter()
    for null in _study_nulls() if nulls is None else several(nulls):
        if not isinstance(null, Null):
            raise InputError(f"null must be a distribution such as stats.TukeyGH(skewness=1); got {quoted(null)}")
        copies[null.name] += 1
        name = null.name if copies[null.name] == 1 else f"{null.name} ({copies[null.name]})"
        for n in counts:
            chosen = trials or min(max(5_000_000 // n, 200), 10_000)
            found.append(Scenario(name=name, nulls=[null], n=n, trials=chosen))
    return found
