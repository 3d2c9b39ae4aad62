# SPDX-License-Identifier: MIT
"""The scores of one run."""

from __future__ import annotations

from ..errors import listed
from ..render.document import Cell, Document, Table, count, score
from ..render.report import Report
from ..scoring.choice import bearing_on
from ..scoring.run_scores import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..render.report import Style
    from ..scoring.run_scores import RunScores


class RunReport(Report):
    run: RunScores

    def _conditions(self) -> list[str]:
        run, options = self.run, self.run.provenance.options
        return bearing_on(run.measures, describe(options.replace(skip_missing=len(run.counted) < len(run.rows))))

    def document(self, style: Style) -> Document:
        run = self.run
        rows: list[list[Cell | str]] = [
            [
                measure.label,
                value if isinstance(value, str) else count(value) if isinstance(value, int) else score(value),
            ]
            for measure, value in run.aggregate()
        ]
        caption = "; ".join([f"{len(run.counted):,} topics", *self._conditions()]) + "."
        return Document(title=run.name, tables=[Table(header=["measure", run.name], rows=rows, caption=caption)])

    def rows(self) -> list[dict[str, Any]]:
        return [{"query_id": topic, **dict(zip(self.run.keys, row))} for topic, row in self.run.counted.items()]

    def method(self) -> str:
        subject = f"Effectiveness was measured on {len(self.run.counted):,} topics"
        return "; ".join([subject, *self._conditions()])

    def notes(self) -> Sequence[str]:
        run, missing = self.run, self.run.missing_topics
        fate = "are left out" if run.provenance.options.skip_missing else "score as empty rankings"
        unanswered = (
            f"{len(missing):,} of {len(run.rows):,} topics are unanswered, and {fate}: {listed(missing, 3, str)}."
        )
        return [*run.notes, unanswered] if missing else run.notes
