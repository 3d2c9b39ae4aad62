# SPDX-License-Identifier: MIT
"""The table of a power analysis."""

from __future__ import annotations

from ..render.document import Cell, Document, Table, count, decimal, number, percent, score
from ..render.report import Report, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.power import Plan


class PowerReport(Report):
    plan: Plan

    def document(self, style: Style) -> Document:
        plan, header, verdict = self.plan, ["true difference", "topics needed"], []
        if plan.minimum_detectable_difference is not None:
            header.append(f"power with {plan.topics:,}")
            verdict.append(
                f"With {plan.topics:,} topics, the smallest difference found with {percent(plan.power)} power "
                f"is {decimal(plan.minimum_detectable_difference)}."
            )
        rows: list[list[Cell | str]] = [
            [score(delta), count(needed), *map(number, now)] for delta, needed, *now in map(dict.values, self.rows())
        ]
        table = Table(title="Power", header=header, rows=rows, caption=self.method() + ".")
        return Document(title="Power", tables=[table], verdict=verdict)

    def rows(self) -> list[dict[str, Any]]:
        now = self.plan.power_now
        return [
            {"delta": delta, "topics_needed": needed, **({"power_now": now[delta]} if now else {})}
            for delta, needed in self.plan.topics_needed.items()
        ]

    def method(self) -> str:
        plan = self.plan
        origin = f", from pilot scores of {plan.pilot.described}" if plan.pilot else ""
        return (
            f"Topic counts for {percent(plan.power)} power were computed from the noncentral t distribution (paired "
            f"t-test, {plan.alternative}, alpha = {plan.alpha:g}, standard deviation of differences "
            f"{decimal(plan.sd)}){origin}"
        )

    def notes(self) -> Sequence[str]:
        return self.plan.pilot.notes if self.plan.pilot else ()

    def settings(self) -> dict[str, Any]:
        plan = self.plan
        settings = {name: getattr(plan, name) for name in ("sd", "topics", "power", "alpha", "alternative")}
        if plan.topics is not None:
            settings["minimum_detectable_difference"] = plan.minimum_detectable_difference
        return {**settings, **(plan.pilot.settings() if plan.pilot else {})}
