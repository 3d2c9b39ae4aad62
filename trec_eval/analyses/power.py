# SPDX-License-Identifier: MIT
"""How many topics an experiment needs, from a standard deviation or from pilot scores."""

from __future__ import annotations

from math import sqrt

from .._checks import finite, several, whole
from .._records import ReadOnlyDict, Record
from ..errors import InputError
from ..numerics import planning
from ..numerics.tukey import pooled_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from .sample import Sample
    from .subject import Subject

_USUAL_DELTAS = (0.01, 0.02, 0.05, 0.1)


class Plan(Record):
    sd: float
    topics: int | None
    power: float
    alpha: float
    alternative: str
    topics_needed: Mapping[Any, int]  # By delta.
    power_now: Mapping[Any, float]  # Empty without `topics`.
    minimum_detectable_difference: float | None
    pilot: Subject | None = None


def plan(
    sd: float, deltas: float | Iterable[float] | None, topics: int | None, power: float, alpha: float, alternative: str
) -> Plan:
    if deltas is None:
        deltas = [-delta if alternative == "less" else delta for delta in _USUAL_DELTAS]
    chosen = [finite("delta", delta) for delta in several(deltas)]
    if not chosen:
        raise InputError("deltas is empty; give a true difference to detect, or None for the usual ones")
    needed: dict[Any, int] = {
        delta: planning.topics_needed(delta, sd, power, alpha, alternative=alternative) for delta in chosen
    }
    now: dict[Any, float] = {}
    smallest = None
    if topics is not None:
        topics = whole("topics", topics, 2, planning.MAX_TOPICS)
        now = {delta: planning.power(topics, delta, sd, alpha, alternative=alternative) for delta in chosen}
        smallest = planning.minimum_detectable_difference(topics, sd, power, alpha, alternative=alternative)
    return Plan(
        sd=float(sd),
        topics=topics,
        power=float(power),
        alpha=float(alpha),
        alternative=alternative,
        topics_needed=ReadOnlyDict(needed),
        power_now=ReadOnlyDict(now),
        minimum_detectable_difference=smallest,
    )


def pilot_sd(sample: Sample) -> float:
    """The root mean square, over all pairs of systems, of the standard deviation of their differences."""
    sd = pooled_error(list(map(sample.column, sample.present)))[0] * sqrt(2 * sample.size)
    if not sd:
        raise InputError(
            "the pilot systems differ by the same amount on every topic, so they give no standard deviation"
        )
    return sd
