# SPDX-License-Identifier: MIT
"""Shows how score files are read: the kind and the role of each column."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence

from ..._lazy import Any
from ...engine.pairing import line_up
from ...engine.panel import Panel
from ...errors import InputError, counted, listed
from ...formats.scores.reading import LayoutError, Reading, SourceReading
from ...render.document import Document, Style, Table
from ...scoring.naming import names_for
from ..wording import some
from .result import Check, full_stop


class ScoresCheck(Check):
    """What `check_scores` found. It has a row for each column of each source, with its kind, role and a sample.

    Attributes:
        arguments: The words of a command line that state this reading outright. There are none after an error.
        error: Why the columns could not be given their roles, or None if they could.
        warning: Why a comparison of these systems would stop unless it is told more, such as empty cells; or None.
    """

    arguments: tuple[str, ...] = ()
    error: str | None = None
    warning: str | None = None
    _sources: Sequence[SourceReading]
    _summary: str = ""
    _notes_on_scores: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        """Whether the sources can be read as they are. It is also the truth value of the result."""
        return self.error is None

    def _document(self, style: Style) -> Document:
        if self.error is not None:
            verdict = ["These scores cannot be read as they are.", full_stop(f"Error: {self.error}")]
        elif self.warning is not None:
            answer = f"These scores can be read, but not yet compared: {self.warning}"
            verdict = [full_stop(answer), self._summary]
        else:
            verdict = [f"These scores can be read. {self._summary}", "If that is what you meant, compare them."]
        names = names_for([source.name for source in self._sources])
        sources = [source.replace(name=name) for source, name in zip(self._sources, names)]
        title = f"Check of the scores in {some(names, 3)}" if names else "Check of saved scores"
        return Document(title=title, tables=list(map(_table_of_columns, _alike(sources))), verdict=verdict)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"source": source.name, "column": each.name, "kind": each.kind, "role": each.role, "sample": each.sample}
            for source in self._sources
            for each in source.columns
        ]

    def _columns(self) -> Sequence[str]:
        return ("source", "column", "kind", "role", "sample")

    def _extras(self) -> dict[str, Any]:
        return {
            "reading": self._summary,
            "arguments": list(self.arguments),
            "error": self.error,
            "warning": self.warning,
        }

    def _method(self) -> str:
        return f"We checked the columns of {counted(len(self._sources), 'source')} of scores"

    def _notes(self) -> Sequence[str]:
        return self._notes_on_scores


def check_reading(read: Callable[[], Panel]) -> ScoresCheck:
    """Calls `read`, and shows what it made of the columns or, if their roles are in doubt, how far it got."""
    try:
        panel = read()
    except LayoutError as error:
        problem = error.problem
        if error.path and os.path.isabs(error.path):  # The report may be shared.
            problem = problem.replace(error.path, os.path.basename(error.path))
        return ScoresCheck(error=problem, _sources=error.sources)
    reading = panel.reading or Reading()
    words = [word for option in reading.arguments for word in _as_words(*option)]
    measures = [measure.label for measure in panel.measures]
    result = ScoresCheck(
        arguments=tuple(words),
        warning=_obstacle(panel),
        _sources=reading.sources,
        _summary=reading.line or f"Read the saved scores of {listed(panel.systems)} on {listed(measures)}.",
        _notes_on_scores=[note for note in panel.notes if note != reading.line],
    )
    return result.with_hint("These options say the same outright:", shlex.join(words)) if words else result


def _obstacle(panel: Panel) -> str | None:
    """Finds why a comparison would refuse these systems by default. One system alone is not meant for one."""
    try:
        for measure in panel.measures if len(panel.systems) > 1 else ():
            line_up(panel, measure, "error", takes_means=True)
    except InputError as error:
        return error.message
    return None


def _as_words(flag: str, value: str | None = None) -> list[str]:
    """Joins a value that starts with a dash to its flag, since it would otherwise be taken for another flag."""
    if value is None:
        return [flag]
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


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
        caption=f"Kind: what the cells hold. Role: what the column is read as. Sample: a value from {first.name}.",
        essential=True,
        turnable=False,
    )
