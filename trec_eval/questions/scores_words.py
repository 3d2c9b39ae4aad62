# SPDX-License-Identifier: MIT
"""Scores as they are, before any test."""

from __future__ import annotations

from ..errors import InputError, counted
from ..numerics.differences import mean
from ..render.document import Cell, Document, Table, count, score
from ..render.report import Report, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..engine.panel import Panel


def _beyond_columns(panel: Panel) -> str:
    if any(part.human for part in panel.parts):
        return "a human sample"
    if len({part.weight for part in panel.parts}) > 1:
        return "the weights of collections"
    overlap = any(len(names) > 1 for part in panel.parts for names in (part.slices or {}).values())
    return "slices that overlap" if overlap else ""


class PanelReport(Report):
    panel: Panel

    def document(self, style: Style) -> Document:
        panel, several = self.panel, len(self.panel.parts) > 1
        rows: list[list[Cell | str]] = []
        for part in panel.parts:
            for system in panel.systems:
                repeats = [part.scores.get(each.identity, {}).get(system, {}).values() for each in panel.measures]
                topics = max(len(set().union(*columns)) for columns in repeats)
                values = ([value for column in columns for value in column.values()] for columns in repeats)
                means = (score(mean(each) if each else None) for each in values)
                rows.append([*([part.name] if several else []), system, count(topics), *means])
        header = [*(["collection"] if several else []), "system", "topics"]
        header += [f"mean {each.label}" for each in panel.measures]
        caption = f"Plain means; comparisons also allow for {', '.join(panel.design)}." if panel.design else ""
        if panel.conditions:
            caption = f"{caption} {'; '.join(panel.conditions)}.".strip()
        return Document(title="Scores", tables=[Table(header=header, rows=rows, caption=caption)])

    def rows(self) -> list[dict[str, Any]]:
        """In long form, with the columns that give the design when they are read back."""
        panel, rows = self.panel, []
        design, repeated = panel.design, "assessor" if panel.assessed else "seed"
        if lost := _beyond_columns(panel):
            raise InputError(f"rows cannot hold {lost} and would give other verdicts; convert the plain scores instead")
        for measure in panel.measures:
            for part, system, seed, column in panel.cells(measure):
                for topic, value in column.items():
                    row: dict[str, Any] = {"name": system, "qid": topic, "measure": measure.label, "value": value}
                    if design:
                        facets = {
                            "collection": part.name if len(panel.parts) > 1 else None,
                            repeated: (seed or "1") if panel.assessed or "repeats" in design else None,
                            "slice": part.slices and ", ".join(part.slices[topic]),
                            "cluster": part.clusters and part.clusters[topic],
                            "weight": part.weights and part.weights[topic],
                        }
                        row.update((name, each) for name, each in facets.items() if each is not None)
                    rows.append(row)
        return rows

    def method(self) -> str:
        panel = self.panel
        topics = sum(len(part.all_topics()) for part in panel.parts)
        measures = ", ".join(measure.label for measure in panel.measures)
        scored = f"{len(panel.systems):,} systems were scored by {measures} on {counted(topics, 'topic')}"
        return "; ".join([scored, *panel.conditions])

    def names(self) -> set[str]:
        panel = self.panel
        return {*panel.systems, *(part.name for part in panel.parts), *(each.label for each in panel.measures)}

    def notes(self) -> Sequence[str]:
        return self.panel.notes


class ScoreTableReport(PanelReport):
    """One measure, which is then a setting and not a column."""

    def rows(self) -> list[dict[str, Any]]:
        return [{name: value for name, value in row.items() if name != "measure"} for row in super().rows()]

    def settings(self) -> dict[str, Any]:
        return {"measure": self.panel.measures[0].label}
