# SPDX-License-Identifier: MIT
"""A row for each run that was checked, and its problems in words."""

from __future__ import annotations

from ..analyses.check import TOP
from ..errors import counted
from ..render.document import Cell, Document, Table, count, number
from ..render.report import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..analyses.check import RunCheck
    from ..render.report import Style

_TONES = {"ok": 1, "warning": 0, "error": -1}


class CheckReport(Report):
    checks: Sequence[RunCheck]
    topics: int
    max_depth: int | None
    remarks: Sequence[str] = ()

    def document(self, style: Style) -> Document:
        statuses = [each.status for each in self.checks]
        tally = f"{statuses.count('error'):,} with errors, {statuses.count('warning'):,} with warnings only"
        verdict = [f"Checked {counted(len(statuses), 'run')}: {tally}, {statuses.count('ok'):,} ok."]
        for kind, field in (("Error", "errors"), ("Warning", "warnings")):
            verdict += [
                f"{kind} in {each.run}: {text}" + "." * (text[-1] not in ".?")
                for each in self.checks
                for text in getattr(each, field)
            ]
        table = Table(
            title="Runs",
            groups=["", "", *["topics"] * 2, *["depth"] * 2, *[""] * 5],
            header=[
                *("run", "status", "answered", "unknown", "min", "max"),
                *(f"judged@{TOP}", "ties", "misranked", "tags", "copy of"),
            ],
            rows=list(map(_cells, self.checks)),
            caption=f"The qrels have {counted(self.topics, 'topic')}; unknown ones are not scored. Ties: documents "
            "with the score of the one above, which are ordered by id. Misranked: topics whose scores contradict their "
            "ranks.",
            turnable=False,
        )
        return Document(title="Check of runs", tables=[table], verdict=verdict)

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for each in self.checks:
            fields = each.as_dict()
            problems = {name: "; ".join(fields.pop(name)) for name in ("errors", "warnings")}
            rows.append({"run": each.run, "status": each.status, **fields, "tags": " ".join(each.tags), **problems})
        return rows

    def method(self) -> str:
        limit = f", with at most {counted(self.max_depth, 'document')} a topic" if self.max_depth else ""
        return f"We checked {counted(len(self.checks), 'run')} against {counted(self.topics, 'judged topic')}{limit}"

    def notes(self) -> Sequence[str]:
        return self.remarks


def _cells(each: RunCheck) -> list[Cell | str]:
    def counts(*values: int | None) -> list[Cell]:
        return [Cell(text="-") if value is None else count(value) for value in values]

    return [
        each.run,
        Cell(text=each.status, tone=_TONES[each.status], bold=each.status != "ok"),
        *counts(each.answered, each.unknown, each.min_depth, each.max_depth),
        Cell(text="-") if each.judged_at_10 is None else number(each.judged_at_10),
        *counts(each.ties, each.contradictions, len(each.tags) or None),
        each.copy_of or "",
    ]
