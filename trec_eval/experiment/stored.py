# SPDX-License-Identifier: MIT
"""Score files, merged into tables."""

from __future__ import annotations

from ..errors import InputError, listed, quoted
from ..formats.scores import ScoreFile
from ..measures.spelling import Measure, recognised
from . import choice
from .naming import names_for
from .score_table import ScoreTable, tables_from_results
from .storage import restore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class StoredScores:
    """A file that holds one system gives it its name. Spellings of a measure may differ between files."""

    def __init__(self, paths: Sequence[Any]) -> None:
        if not paths:
            raise InputError("no score files were given")
        self._files = [ScoreFile(path, name, _is_measure) for path, name in zip(paths, names_for(paths))]
        self._results = {file.system: restore(file.saved, file.name) for file in self._files if file.saved}
        found = [measure for result in self._results.values() for measure in result._measures]
        # Nobody chose the counts in `trec_eval -q` output for a comparison, so they go as a group's do.
        found += [recognised(name)._replace(from_group=True) for file in self._files for name in file.scores if name]
        self._measures = list({measure.identity: measure for measure in reversed(found)}.values())[::-1]

    def tables(self, spellings: Sequence[str] | None) -> list[ScoreTable]:
        """By default, one for every measure that can be compared."""
        available = self._available(spellings)
        return [
            self._table(each)
            for each in (choice.among(spellings, available) if spellings else choice.defaults(available))
        ]

    def table(self, spelling: str | None) -> ScoreTable:
        return self._table(self._one(spelling))

    def for_models(self, spelling: str | None) -> Any:
        """A table, or long rows if the files have assessor or collection columns."""
        measure, facets = self._one(spelling), self._files[0].facets
        if not facets:
            return self._table(measure)
        if any(file.facets != facets for file in self._files):
            raise InputError("the score files do not all have the same assessor and collection columns")
        return [
            {"system": system, **dict(zip(("topic", *facets), cell)), "score": score}
            for file in self._files
            for system, column in self._scores(file, measure).items()
            for cell, score in column.items()
        ]

    def _available(self, spellings: Sequence[str] | None) -> list[Measure]:
        """A wide table does not say what it measures, so it takes the name that it is given."""
        return self._measures or [recognised(spellings[0] if spellings else "score")]

    def _one(self, spelling: str | None) -> Measure:
        return choice.one_among(spelling, self._available([spelling] if spelling else None))

    def _scores(self, file: ScoreFile, measure: Measure) -> dict[str, dict[Any, float | None]]:
        names = [name for name in file.scores if not name or recognised(name).identity == measure.identity]
        if not names:
            raise InputError(f"the file has no scores for {quoted(measure.label)}", file.name)
        merged: dict[str, dict[Any, float | None]] = {}
        for name in names:
            for system, column in file.scores[name].items():
                cells = merged.setdefault(system, {})
                if not cells.keys().isdisjoint(column):
                    raise InputError(f"{quoted(system)} has two scores for a topic, under {listed(names)}", file.name)
                cells.update(column)
        return merged

    def _table(self, measure: Measure) -> ScoreTable:
        details: dict[str, Any] = {"_measure": measure}
        if self._results:
            [saved] = tables_from_results(self._results, [measure])
            details.update(_notes=saved._notes, _unanswered=saved._unanswered)
        columns: dict[str, Any] = {}
        for file in self._files:
            scores = {file.system: saved[file.system]} if file.saved else self._scores(file, measure)
            for system, column in scores.items():
                if system in columns:
                    raise InputError(f"the system {quoted(system)} is in an earlier file too", file.name)
                columns[system] = _without_facets(column, file)
        return ScoreTable(columns)._with(**details)


def _is_measure(name: str) -> bool:
    return bool(recognised(name).name)


def _without_facets(column: Any, file: ScoreFile) -> Any:
    if not file.facets:
        return column
    flat = {cell[0]: score for cell, score in column.items()}
    if len(flat) < len(column):
        raise InputError(f"a topic has a score for each {file.facets[0]}, which only the models can use", file.name)
    return flat
