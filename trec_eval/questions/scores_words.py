# SPDX-License-Identifier: MIT
"""Shows scores as they are, before any test: as plain means for people, and in long form for programs."""

from __future__ import annotations

from collections.abc import Sequence

from .._lazy import Any
from ..engine.panel import Panel, Part
from ..errors import InputError, counted
from ..measures.spelling import Measure
from ..numerics.differences import mean
from ..render.document import Cell, Document, Style, Table, count, score
from .result import Result


class PlainScores(Result):
    """The output that `Scores` and `ScoreTable` share."""

    panel: Panel

    def _document(self, style: Style) -> Document:
        panel = self.panel
        if panel.of_means:
            return Document(title="Scores", tables=list(map(self._means_by_collection, panel.measures)))
        header = ["system", "topics", *(f"mean {each.label}" for each in panel.measures)]
        rows = [self._row_of_means(part, system) for part in panel.parts for system in panel.systems]
        if len(panel.parts) > 1:
            header = ["collection", *header]
        caption = f"Plain means; analyses allow for {', '.join(panel.design)}." if panel.design else ""
        if panel.conditions:
            caption = f"{caption} {'; '.join(panel.conditions)}.".strip()
        return Document(title="Scores", tables=[Table(title="Mean scores", header=header, rows=rows, caption=caption)])

    def _means_by_collection(self, measure: Measure) -> Table:
        panel = self.panel
        rows: list[list[Cell | str]] = []
        for system in panel.systems:
            rows.append([system, *(score(_plain_mean(part, system, measure)) for part in panel.parts)])
        header = ["system", *(part.name for part in panel.parts)]
        return Table(title=f"Mean {measure.label}", header=header, rows=rows, essential=True)

    def _row_of_means(self, part: Part, system: str) -> list[Cell | str]:
        topics, means = 0, []
        for measure in self.panel.measures:
            columns = part.scores.get(measure.identity, {}).get(system, {}).values()
            topics = max(topics, len(set().union(*columns)))
            means.append(score(_plain_mean(part, system, measure)))
        row: list[Cell | str] = [system, count(topics), *means]
        return [part.name, *row] if len(self.panel.parts) > 1 else row

    def _rows(self) -> list[dict[str, Any]]:
        """Makes a row for each score, with the columns that give the design when the rows are read back."""
        panel, rows = self.panel, []
        if lost := _beyond_columns(panel):
            raise InputError(f"rows cannot hold {lost} and would give other verdicts; convert the plain scores instead")
        design = panel.design
        for measure in panel.measures:
            for part, system, seed, column in panel.cells(measure):
                of_column = _design_of_column(panel, design, part, seed)
                for topic, value in column.items():
                    row = {"name": system, "qid": topic, "measure": measure.label, "value": value}
                    if panel.of_means:
                        del row["qid"]
                    rows.append({**row, **of_column, **_design_of_topic(part, topic)} if design else row)
        return rows

    def _method(self) -> str:
        panel = self.panel
        topics = sum(len(part.all_topics()) for part in panel.parts)
        unit = "collection" if panel.of_means else "topic"
        measures = ", ".join(measure.label for measure in panel.measures)
        scored = f"{len(panel.systems):,} systems were scored by {measures} on {counted(topics, unit)}"
        return "; ".join([scored, *panel.conditions])

    def _names(self) -> set[str]:
        panel = self.panel
        return {*panel.systems, *(part.name for part in panel.parts), *(each.label for each in panel.measures)}

    def _notes(self) -> Sequence[str]:
        return self.panel.notes


def _plain_mean(part: Part, system: str, measure: Measure) -> float | None:
    columns = part.scores.get(measure.identity, {}).get(system, {}).values()
    values = [value for column in columns for value in column.values()]
    return mean(values) if values else None


def _beyond_columns(panel: Panel) -> str:
    """Names the part of the design that no column could hold, if there is one."""
    if any(part.human for part in panel.parts):
        return "a human sample"
    if len({part.weight for part in panel.parts}) > 1:
        return "the weights of collections"
    overlap = any(len(names) > 1 for part in panel.parts for names in (part.slices or {}).values())
    return "slices that overlap" if overlap else ""


def _design_of_column(panel: Panel, design: Sequence[str], part: Part, seed: str) -> dict[str, object]:
    cells: dict[str, object] = {}
    if len(panel.parts) > 1:
        cells["collection"] = part.name
    if panel.assessed:
        cells["assessor"] = seed or "1"
    elif "repeats" in design:
        cells["seed"] = seed or "1"
    return cells


def _design_of_topic(part: Part, topic: str) -> dict[str, object]:
    cells: dict[str, object] = {}
    if part.slices:
        cells["slice"] = ", ".join(part.slices[topic])
    if part.clusters:
        cells["cluster"] = part.clusters[topic]
    if part.weights:
        cells["weight"] = part.weights[topic]
    return cells
