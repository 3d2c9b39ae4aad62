# SPDX-License-Identifier: MIT
"""The table and plots of simulated false-positive rates."""

from __future__ import annotations

from ..render.document import Cell, Document, Table, count
from ..render.plots import ErrorRates
from ..render.report import Report, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..numerics.simulation.trials import Rates
    from ..render.plots import Plot


def _draws(simulation: Rates) -> str:
    resamples = f", {simulation.num_resamples:,} resamples a trial" if simulation.resampled else ""
    return f"seed {simulation.seed}{resamples}"


def rates_table(simulation: Rates) -> Table:
    rows: dict[tuple[str, int], list[Cell | str]] = {}
    for each in simulation.rates:
        row = rows.setdefault((each.null, each.n), [each.null, count(each.n), count(each.trials)])
        row.append(Cell(text="{:.3f} [{:.3f}, {:.3f}]".format(each.rate, *each.interval)))
    return Table(
        title="False-positive rates",
        header=["null", "topics", "trials", *dict.fromkeys(each.test for each in simulation.rates)],
        rows=list(rows.values()),
        caption=f"Two-sided tests at alpha = {simulation.alpha:g}, with 95% Monte Carlo intervals; "
        f"{_draws(simulation)}. The true mean difference is zero, so a valid test stays at or below "
        f"{simulation.alpha:g}.",
    )


class SimulationReport(Report):
    simulation: Rates

    def document(self, style: Style) -> Document:
        return Document(title="Type I error", tables=[rates_table(self.simulation)])

    def rows(self) -> list[dict[str, Any]]:
        return [
            {**each.as_dict(), "rate": each.rate, "ci_low": each.interval[0], "ci_high": each.interval[1]}
            for each in self.simulation.rates
        ]

    def method(self) -> str:
        return (
            f"False-positive rates of two-sided tests at alpha = {self.simulation.alpha:g} were estimated by "
            f"simulating differences with mean zero ({_draws(self.simulation)})"
        )

    def settings(self) -> dict[str, Any]:
        simulation = self.simulation
        return {"alpha": simulation.alpha, "resamples": simulation.num_resamples, "seed": simulation.seed}

    def plots(self) -> list[Plot]:
        nulls: dict[str, dict[str, list[tuple[int, float, float, float]]]] = {}
        for each in self.simulation.rates:
            nulls.setdefault(each.null, {}).setdefault(each.test, []).append((each.n, each.rate, *each.interval))
        caption = "Share of true null hypotheses rejected, with 95% Monte Carlo intervals."
        alpha = self.simulation.alpha
        return [ErrorRates(title=null, caption=caption, series=series, alpha=alpha) for null, series in nulls.items()]
