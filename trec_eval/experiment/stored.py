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

_FEW_MEASURES = 5


class StoredScores:
    """A file that holds one system gives it its name. Spellings of a measure may differ between files."""

    def __init__(self, paths: Sequence[Any], spellings: Sequence[str] = ()) -> None:
        """`spellings` are the measures that are wanted. They tell a column of a measure from one of a system."""
        if not paths:
            raise InputError("no score files were given")
        self._spellings = spellings

        def is_measure(name: str) -> bool:
            return name in spellings or bool(recognised(name).name)

        self._files = [ScoreFile(path, name, is_measure) for path, name in zip(paths, names_for(paths))]
        self._results = {file.system: restore(file.saved, file.name) for file in self._files if file.saved}
        found = [measure for result in self._results.values() for measure in result._measures]
        # Nobody chose the counts in `trec_eval -q` output for a comparison, so they go as a group's do.
        found += [recognised(name).replace(from_group=True) for file in self._files for name in file.scores if name]
        # A wide table does not say what it measures, so it takes the name that it is given.
        found = found or [recognised(spellings[0] if spellings else "score")]
        self._measures = list({measure.identity: measure for measure in reversed(found)}.values())[::-1]

    def tables(self, usual: Sequence[str]) -> list[ScoreTable]:
        """By default every stored measure; but of a long list, as trec_eval prints, only the `usual` ones."""
        if self._spellings:
            return list(map(self._table, choice.among(self._spellings, self._measures)))
        measures = choice.defaults(self._measures)
        if len(measures) > _FEW_MEASURES:
            wanted = [recognised(name).identity for name in usual]
            measures = [measure for measure in measures if measure.identity in wanted] or measures
        return list(map(self._table, measures))

    def table(self) -> ScoreTable:
        return self._table(self._one())

    def for_models(self) -> Any:
        """A table, or long rows if the files have assessor or collection columns."""
        measure, facets = self._one(), self._files[0].facets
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

    def _one(self) -> Measure:
        return choice.one_among(self._spellings[0] if self._spellings else None, self._measures)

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
                    raise InputError(
                        f"the system {quoted(system)} is in an earlier file too; if it is a measure, name it with -m",
                        file.name,
                    )
                columns[system] = _without_facets(column, file)
        return ScoreTable(columns)._with(**details)


def _without_facets(column: Any, file: ScoreFile) -> Any:
    if not file.facets:
        return column
    flat = {cell[0]: score for cell, score in column.items()}
    if len(flat) < len(column):
        raise InputError(f"a topic has a score for each {file.facets[0]}, which only the models can use", file.name)
    return flat
