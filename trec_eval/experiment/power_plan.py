# SPDX-License-Identifier: MIT
"""How many topics an experiment needs, from a standard deviation or from pilot scores."""

from __future__ import annotations

from math import sqrt

from .._records import Record
from ..errors import InputError
from ..numerics import planning
from ..render.document import Cell, Document, Table, count, decimal, number, percent
from ..render.presentable import Presentable
from .all_pairs import check_size, standard_error
from .pairing import pair_systems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .score_table import ScoreTable


def pilot(table: ScoreTable, missing: str) -> tuple[float, int]:
    """The standard deviation of differences, as a root mean square over all pairs, and the topic count."""
    check_size(len(table))
    paired = pair_systems(table, list(table), missing)
    n = len(paired.topics)
    sd = standard_error(paired.columns) * sqrt(2 * n)
    if not sd:
        raise InputError(
            "the pilot systems differ by the same amount on every topic, so they give no standard deviation"
        )
    return sd, n


class PowerPlan(Presentable, Record):
    sd: float
    deltas: Sequence[float]
    topics: int | None
    power: float
    alpha: float
    alternative: str

    def _settings(self) -> dict[str, Any]:
        settings = {name: value for name, value in self.as_dict().items() if name != "deltas"}
        if self.topics is not None:
            settings["minimum_detectable_difference"] = planning.minimum_detectable_difference(
                self.topics, self.sd, self.power, self.alpha, alternative=self.alternative
            )
        return settings

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for delta in self.deltas:
            needed = planning.topics_needed(delta, self.sd, self.power, self.alpha, alternative=self.alternative)
            rows.append({"delta": delta, "topics_needed": needed})
            if self.topics is not None:
                rows[-1]["power_now"] = planning.power(
                    self.topics, delta, self.sd, self.alpha, alternative=self.alternative
                )
        return rows

    def _method(self) -> str:
        return (
            f"Topic counts for {percent(self.power)} power were computed from the noncentral t distribution (paired "
            f"t-test, {self.alternative}, alpha = {self.alpha:g}, standard deviation of differences {decimal(self.sd)})"
        )

    def _document(self) -> Document:
        header, verdict = ["true difference", "topics needed"], []
        if self.topics is not None:
            header.append(f"power with {self.topics:,}")
            smallest = decimal(self._settings()["minimum_detectable_difference"])
            verdict = [
                f"With {self.topics:,} topics, the smallest difference found with {percent(self.power)} power "
                f"is {smallest}."
            ]
        rows: list[list[Cell | str]] = [
            [number(delta), count(needed), *map(number, now)] for delta, needed, *now in map(dict.values, self._rows())
        ]
        return Document(
            title="Power",
            tables=[Table(title="Power", header=header, rows=rows, caption=self._method() + ".")],
            verdict=verdict,
        )
