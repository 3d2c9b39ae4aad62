# SPDX-License-Identifier: MIT
"""How many topics an experiment needs."""

from __future__ import annotations

from ..analyses.power import plan
from ..reports.power import PowerReport
from .result import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from ..analyses.power import Plan


class PowerPlan(Result):
    """What `stats.power_plan` and `ScoreTable.power` return.

    `topics_needed` maps each true difference to the fewest topics that find it with `power`. If `topics` is
    known, `power_now` maps each to the power that so many give, and `minimum_detectable_difference` is the
    smallest that they find; otherwise these are empty and None. `sd`, `alpha` and `alternative` are as used.
    """

    sd: float
    topics: int | None
    power: float
    alpha: float
    alternative: str
    topics_needed: Mapping[float, int]
    power_now: Mapping[float, float]
    minimum_detectable_difference: float | None

    def __init__(self, plan: Plan) -> None:
        super().__init__(PowerReport(plan=plan))
        vars(self).update(plan.as_dict())
        del vars(self)["pilot"]


def power_plan(
    sd: float,
    deltas: float | Iterable[float] | None = None,
    *,
    topics: int | None = None,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: str = "two-sided",
) -> PowerPlan:
    """How many topics does a paired t-test need to find each of these true differences?

    `sd` is the standard deviation of per-topic differences; `ScoreTable.power` takes it from pilot scores.
    `deltas` defaults to 0.01, 0.02, 0.05 and 0.1, negated if `alternative` is "less" rather than "two-sided" or
    "greater". With `topics`, the plan also says what so many can find.

    Raises InputError unless `power` is above `alpha`, and for a difference that a billion topics would not find.

    >>> power_plan(0.15, [0.05, 0.1]).topics_needed
    {0.05: 73, 0.1: 20}
    """
    return PowerPlan(plan(sd, deltas, topics, power, alpha, alternative))
