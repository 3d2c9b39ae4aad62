# SPDX-License-Identifier: MIT
"""Scores with their facets, from a table or from long rows, and the design that they form."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from ...errors import InputError, listed, quoted
from ...formats import columns, memory
from ...formats.topic_scores import by_topic, checked_scores, filled_cells
from ...formats.values import identifier, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CROSSED, ASSESSORS, NESTED = "system x topic", "system x topic x assessor", "topics nested in collections"


class Design:
    """`cells` maps (system, topic) or (system, topic, assessor or collection) to a score."""

    def __init__(self, table: Any) -> None:
        self.facets = ["system", "topic"]
        self.cells: dict[tuple[str, ...], float] = {}
        named = self._from_table(table) if isinstance(table, Mapping) else self._from_rows(table)
        self.levels = [list(dict.fromkeys(level)) for level in zip(*named)]
        for system in set(self.levels[0] if named else ()) - {cell[0] for cell in self.cells}:
            raise InputError(f"system {quoted(system)} has no scores")
        for position, facet in enumerate(self.facets):
            found = len(self.levels[position]) if self.cells else 0
            if found < 2:
                raise InputError(f"a model needs at least two {facet}s; the scores have {found}")
        self.name = {"topic": CROSSED, "assessor": ASSESSORS, "collection": NESTED}[self.facets[-1]]

    def _from_table(self, table: Mapping[Any, Any]) -> list[tuple[str, ...]]:
        """Fill `cells`, and return all cells that are named, empty ones too."""
        named: list[tuple[str, ...]] = []
        for name, column in table.items():
            system = identifier(name, "system name")
            if not hasattr(column, "items"):
                raise InputError(f"system {quoted(system)} must hold {{topic: score}}; found {quoted(column)}")
            cells = by_topic(system, column)
            named += [(system, topic) for topic in getattr(table, "topics", cells) or [""]]
            scores = filled_cells(column, cells)
            checked = checked_scores(quoted(system), list(scores.values()), scores)
            self.cells.update(zip(((system, topic) for topic in scores), checked))
        return named

    def _from_rows(self, table: Any) -> list[tuple[str, ...]]:
        header, rows = _header_and_rows(table)
        self.facets += [facet for facet in columns.FACETS if columns.find(header, facet) is not None]
        if len(self.facets) > 3:
            raise InputError("a design with both assessors and collections is not handled; model one at a time")
        positions = [columns.require(header, facet) for facet in self.facets]
        value, measure = columns.require(header, "value"), columns.find(header, "measure")
        if measure is not None and len(measures := dict.fromkeys(row[measure] for row in rows)) > 1:
            raise InputError(f"the rows hold several measures ({listed(measures)}); model one at a time")
        named = {}
        for row in rows:
            cell = tuple(identifier(row[at], facet) for at, facet in zip(positions, self.facets))
            if cell in named:
                raise InputError(f"two scores for {self.describe(cell)}: a design with replicates is not handled")
            named[cell] = row[value]
        for cell, given in filled_cells(table, named).items():
            score = number(given) if isinstance(given, str) else given
            self.cells[cell] = checked_scores(quoted(cell[0]), [score], [cell[1]])[0]
        return list(named)

    def describe(self, cell: tuple[str, ...]) -> str:
        return ", ".join(f"{facet} {quoted(level)}" for facet, level in zip(self.facets, cell))

    def require_crossed(self, model: str) -> None:
        if self.name != CROSSED:
            raise InputError(f"{model} handles {CROSSED} only, not {self.name}; generalizability handles that design")

    def balanced(self) -> tuple[list[float], list[int]]:
        """All scores with the last facet varying fastest, and each facet's size.

        For the nested design the facets are system, topic within collection, collection.
        """
        cells: Any = product(*self.levels)
        sizes = list(map(len, self.levels))
        if self.name == NESTED:
            members: dict[str, dict[str, None]] = {}
            for _, topic, collection in self.cells:
                members.setdefault(collection, {})[topic] = None
            counts = sorted(set(map(len, members.values())))
            if len(counts) > 1 or counts[0] < 2:
                raise InputError(
                    "an unbalanced nested design is not handled: every collection needs the same number of "
                    f"topics, at least two, but they have {listed(counts)}"
                )
            if sizes[1] < counts[0] * len(members):
                raise InputError(
                    "topics crossed with collections are not handled: a topic id occurs in several collections. "
                    "If they are different topics, give them different ids"
                )
            sizes[1] = counts[0]
            slots = [pair for topics in zip(*members.values()) for pair in zip(topics, members)]
            cells = ((system, *slot) for system in self.levels[0] for slot in slots)
        try:
            return [self.cells[cell] for cell in cells], sizes
        except KeyError as error:
            advice = "mixed_model allows missing cells" if self.name == CROSSED else "it must be fully crossed"
            raise InputError(
                f"no score for {self.describe(error.args[0])}: an unbalanced {self.name} design is not "
                f"handled; {advice}"
            ) from None


def _header_and_rows(table: Any) -> tuple[list[Any], list[Any]]:
    if memory.is_frame(table):
        header = list(table.columns)
        return header, list(zip(*(memory.frame_column(table, at) for at in range(len(header)))))
    rows = list(table) if hasattr(table, "__iter__") and not isinstance(table, str) else []
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if not rows or not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        raise InputError(
            "table must be a ScoreTable, {system: {topic: score}}, a data frame, or rows that all have the "
            f"same named fields, such as system, topic and score; got {quoted(table)}"
        )
    return list(rows[0]), [[row[name] for name in rows[0]] for row in rows]
