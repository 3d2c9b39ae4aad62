# SPDX-License-Identifier: MIT
"""Asks how many topics an experiment needs, given a standard deviation or pilot scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import sqrt

from .._checks import finite, several, whole
from .._lazy import Any
from .._records import ReadOnlyDict
from ..engine.panel import Panel
from ..engine.sample import Sample
from ..errors import InputError, counted
from ..numerics import planning
from ..numerics.tukey import pooled_error
from ..render.document import Cell, Document, Style, Table, count, decimal, number, percent, places_for, score
from .result import Result
from .wording import Subject

_USUAL_DELTAS = (0.01, 0.02, 0.05, 0.1)


class PowerPlan(Result):
    """How many topics would find each true difference? It comes from `stats.power_plan` and `Scores.power`.

    `topics_needed` maps each true difference to the fewest topics that find it with `power`. If `topics` is
    known, `power_now` maps each to the power that so many give, and `minimum_detectable_difference` is the
    smallest that they find; otherwise these are empty and None. `sd`, `alpha` and `alternative` are as used.
    """

    sd: float
    topics: int | None
    power: float
    alpha: float
    alternative: str
    topics_needed: Mapping[Any, int]
    power_now: Mapping[Any, float]
    minimum_detectable_difference: float | None
    _pilot: Subject | None = None

    def _document(self, style: Style) -> Document:
        header = ["true difference", "topics needed"]
        caption = (
            f"Topics needed is the fewest with which a paired t-test finds the true difference {percent(self.power)} "
            "of the time."
        )
        if self.topics is not None:
            header.append(f"power with {self.topics:,}")
            caption += f" Power is the chance that it does so with {self.topics:,} topics."
        places = places_for(self.topics_needed)
        rows: list[list[Cell | str]] = []
        for delta, needed in self.topics_needed.items():
            now = [number(self.power_now[delta])] if self.power_now else []
            rows.append([score(delta, places), count(needed), *now])
        origin = f", from pilot scores of {self._pilot.described}" if self._pilot else ""
        sides = "two-sided" if self.alternative == "two-sided" else f"one-sided ({self.alternative})"
        footnote = (
            f"The test is {sides}, at alpha = {self.alpha:g}. The standard deviation of the per-topic "
            f"differences is {decimal(self.sd, places=places_for([self.sd]))}{origin}."
        )
        table = Table(title="Power", header=header, rows=rows, caption=caption, footnote=footnote)
        title = f"Topics needed for {self._pilot.in_title}" if self._pilot else f"Topics needed at sd {self.sd:g}"
        return Document(title=title, tables=[table], verdict=self._verdict())

    def _verdict(self) -> list[str]:
        needed, often = self.topics_needed, f"{percent(self.power)} of the time"
        measure = f" in {self._pilot.measure}" if self._pilot else ""
        smallest_first = sorted(needed, key=abs)
        if self.topics is None or self.minimum_detectable_difference is None:
            smallest, largest = smallest_first[0], smallest_first[-1]
            answer = f"To be found {often}, a true difference of {smallest:g} needs {needed[smallest]:,} topics"
            if largest == smallest:
                return [f"{answer}.", "Plan for that many: with fewer, a result that is not significant says little."]
            return [
                f"{answer}, and one of {largest:g} needs {needed[largest]:,}.",
                "Choose the smallest difference that would matter to you, and plan for the topics that it needs.",
            ]
        reach = self.minimum_detectable_difference
        answer = (
            f"With {self.topics:,} topics, the smallest true difference{measure} that is found {often} is "
            f"{decimal(reach, places=places_for([reach]))}."
        )
        out_of_reach = [delta for delta in smallest_first if needed[delta] > self.topics]
        if not out_of_reach:
            return [answer, f"You need no more topics to find a difference of {smallest_first[0]:g}."]
        nearest = out_of_reach[-1]
        more = counted(needed[nearest] - self.topics, "topic")
        return [answer, f"To find a difference of {nearest:g} as often, add {more}, for {needed[nearest]:,} in all."]

    def _extras(self) -> dict[str, Any]:
        return {"verdict": " ".join(self._verdict())}

    def _rows(self) -> list[dict[str, Any]]:
        now = self.power_now
        return [
            {"delta": delta, "topics_needed": needed, **({"power_now": now[delta]} if now else {})}
            for delta, needed in self.topics_needed.items()
        ]

    def _method(self) -> str:
        origin = f", from pilot scores of {self._pilot.described}" if self._pilot else ""
        return (
            f"Topic counts for {percent(self.power)} power were computed from the noncentral t distribution (paired "
            f"t-test, {self.alternative}, alpha = {self.alpha:g}, standard deviation of differences "
            f"{decimal(self.sd)}){origin}"
        )

    def _notes(self) -> Sequence[str]:
        return self._pilot.notes if self._pilot else ()

    def _settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in ("sd", "topics", "power", "alpha", "alternative")}
        if self.topics is not None:
            settings["minimum_detectable_difference"] = self.minimum_detectable_difference
        return {**settings, **(self._pilot.settings() if self._pilot else {})}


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

    `sd` is the standard deviation of per-topic differences; `Scores.power` takes it from pilot scores.
    `deltas` defaults to 0.01, 0.02, 0.05 and 0.1, negated if `alternative` is "less" rather than "two-sided" or
    "greater". With `topics`, the plan also says what so many can find.

    Raises InputError unless `power` is above `alpha`, and for a difference that a billion topics would not find.

    >>> power_plan(0.15, [0.05, 0.1]).topics_needed
    {0.05: 73, 0.1: 20}
    """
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
    return PowerPlan(
        sd=float(sd),
        topics=topics,
        power=float(power),
        alpha=float(alpha),
        alternative=alternative,
        topics_needed=ReadOnlyDict(needed),
        power_now=ReadOnlyDict(now),
        minimum_detectable_difference=smallest,
    )


def pilot_sample(panel: Panel, analysis: str, missing: str) -> tuple[Subject, Sample]:
    """Lines up scores on one measure as a pilot for further topics, and refuses those with a design."""
    from ..engine.family import check_size
    from ..engine.pairing import line_up
    from .wording import Subject

    panel.refuse_design(analysis, advice="it assumes one run a system on independent, equal topics")
    check_size(len(panel.systems))
    [measure] = panel.measures
    sample = line_up(panel, measure, missing)
    notes = (*panel.data_notes, *sample.notes)
    conditions, systems = tuple(sample.conditions), tuple(panel.systems)
    return Subject(measure=measure.label, conditions=conditions, notes=notes, systems=systems), sample


def plan_from_pilot(
    panel: Panel, deltas: Iterable[float] | None, topics: int | None, missing: str, **options: Any
) -> PowerPlan:
    """Plans with the root mean square, over all pairs of systems, of the standard deviation of their differences."""
    pilot, sample = pilot_sample(panel, "power", missing)
    sd = pooled_error(list(map(sample.column, sample.present)))[0] * sqrt(2 * sample.size)
    if not sd:
        raise InputError(
            "the pilot systems differ by the same amount on every topic, so they give no standard deviation"
        )
    plan = power_plan(sd, deltas, topics=sample.size if topics is None else topics, **options)
    low, high = sample.bounds
    is_in_range = all(low <= mean <= high for mean in sample.means.values())  # A file may hold percentages.
    delta = max(plan.topics_needed, key=abs)
    if is_in_range and abs(delta) > high - low:
        raise InputError(
            f"{pilot.measure} runs from {low:g} to {high:g}, so it cannot differ by {delta:g}; write 2 points as 0.02"
        )
    return plan.replace(_pilot=pilot)
