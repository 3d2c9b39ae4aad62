# SPDX-License-Identifier: MIT
"""What a check found: a row for each run with its problems, or a row for each column of the score files."""

from __future__ import annotations

from ..errors import counted, listed
from ..render.document import Cell, Document, Table, count, number
from ..render.report import Report
from .check_rule import TOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..formats.scores.reading import SourceReading
    from ..render.report import Style
    from .check_rule import RunCheck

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
                _sentence(f"{kind} in {each.run}: {text}") for each in self.checks for text in getattr(each, field)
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


class ScoresCheckReport(Report):
    """Shows how score files are read or, if there is an `error`, how far the reading got."""

    sources: Sequence[SourceReading]
    line: str = ""
    arguments: Sequence[str] = ()
    remarks: Sequence[str] = ()
    error: str | None = None

    def document(self, style: Style) -> Document:
        verdict = self.line if self.error is None else _sentence(f"Error: {self.error}")
        tables = list(map(_table_of_columns, _alike(self.sources)))
        return Document(title="Check of score files", tables=tables, verdict=[verdict])

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"source": source.name, "column": each.name, "kind": each.kind, "role": each.role, "sample": each.sample}
            for source in self.sources
            for each in source.columns
        ]

    def columns(self) -> Sequence[str]:
        return ("source", "column", "kind", "role", "sample")

    def extras(self) -> dict[str, Any]:
        return {"reading": self.line, "arguments": list(self.arguments), "error": self.error}

    def method(self) -> str:
        return f"We checked the columns of {counted(len(self.sources), 'source')} of scores"

    def notes(self) -> Sequence[str]:
        return self.remarks


def _alike(sources: Sequence[SourceReading]) -> list[list[SourceReading]]:
    """Groups the sources whose columns have the same names, kinds and roles, so that one table serves each group."""
    groups: dict[object, list[SourceReading]] = {}
    for source in sources:
        layout = frozenset((each.name, each.kind, each.role) for each in source.columns)
        groups.setdefault(layout, []).append(source)
    return list(groups.values())


def _table_of_columns(sources: Sequence[SourceReading]) -> Table:
    first = sources[0]
    names = listed((f"{each.name} ({counted(each.rows, 'row')})" for each in sources), show=str)
    return Table(
        title=f"Columns of {names}",
        header=["column", "kind", "role", "sample"],
        rows=[[each.name, each.kind, each.role or "not used", each.sample] for each in first.columns],
        caption=f"The samples are from {first.name}." if len(sources) > 1 else "",
        turnable=False,
    )


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."
