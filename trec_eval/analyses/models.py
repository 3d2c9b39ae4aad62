# SPDX-License-Identifier: MIT
"""The design that a set of scores forms, and the models that fit it."""

from __future__ import annotations

from collections.abc import Mapping

from .._checks import one_of, probability
from .._records import Record
from ..errors import InputError, listed, quoted
from ..formats import columns, memory
from ..formats.topic_scores import by_topic, checked_scores, filled_cells
from ..formats.values import identifier, number
from ..numerics.models.design import CROSSED, NESTED, Design
from ..numerics.models.reliability import Components, components
from ..numerics.models.reml import MixedFit
from ..numerics.models.two_way import Effect, effects
from .subject import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MODELS: dict[str, Callable[[Design], Any]] = {"anova": effects, "mixed": MixedFit, "generalizability": components}


class Fits(Record):
    """A model is None if it was not asked for, or if the design does not allow it."""

    subject: Subject
    alpha: float
    only: str | None
    design: str
    empty_cells: int
    shared_ids: bool  # Some topic id occurs in several collections.
    anova: Mapping[str, Effect] | None = None
    mixed: MixedFit | None = None
    generalizability: Components | None = None


def fit(table: Any, only: str | None, alpha: float) -> Fits:
    alpha = probability("alpha", alpha)
    names = list(MODELS) if only is None else [one_of("only", only, MODELS)]
    design = _from_table(table) if isinstance(table, Mapping) else _from_rows(table)
    if only is None and design.name != CROSSED:
        names = ["generalizability"]
    elif only is None and design.empty_cells:
        names = ["mixed"]
    return Fits(
        subject=Subject(measure=getattr(table, "measure", "score") if isinstance(table, Mapping) else "score"),
        alpha=alpha,
        only=only,
        design=design.name,
        empty_cells=design.empty_cells,
        shared_ids=design.name == NESTED and len(design.levels[1]) < len(design.units),
        **{name: MODELS[name](design) for name in names},
    )


def _from_table(table: Mapping[Any, Any]) -> Design:
    scores, topics = {}, dict.fromkeys(getattr(table, "topics", ()))
    for name, column in table.items():
        system = identifier(name, "system name")
        if not hasattr(column, "items"):
            raise InputError(f"system {quoted(system)} must hold {{topic: score}}; found {quoted(column)}")
        cells = by_topic(system, column)
        topics.update(cells)
        filled = filled_cells(column, cells)
        scores[system] = dict(zip(zip(filled), checked_scores(quoted(system), list(filled.values()), filled)))
    return Design(dict(scores), list(zip(topics)))  # type: ignore[arg-type]


def _from_rows(table: Any) -> Design:
    header, rows = _header_and_rows(table)
    facets = ["system", "topic", *(facet for facet in columns.FACETS if columns.find(header, facet) is not None)]
    if len(facets) > 3:
        raise InputError("a design with both assessors and collections is not handled; model one at a time")
    positions = [columns.require(header, facet) for facet in facets]
    value, measure = columns.require(header, "value"), columns.find(header, "measure")
    if measure is not None and len(measures := dict.fromkeys(row[measure] for row in rows)) > 1:
        raise InputError(f"the rows hold several measures ({listed(measures)}); model one at a time")
    named = {}
    for row in rows:
        cell = tuple(identifier(row[at], facet) for at, facet in zip(positions, facets))
        if cell in named:
            raise InputError(f"two scores for {listed(cell)}: a design with replicates is not handled")
        named[cell] = row[value]
    scores: dict[str, dict[tuple[str, ...], float]] = {cell[0]: {} for cell in named}
    for cell, given in filled_cells(table, named).items():
        score = number(given) if isinstance(given, str) else given
        scores[cell[0]][cell[1:]] = checked_scores(quoted(cell[0]), [score], [cell[1]])[0]
    return Design(scores, list(dict.fromkeys(cell[1:] for cell in named)), *facets[2:])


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
