# SPDX-License-Identifier: MIT
"""Finds the design that a set of scores forms, and the models that it allows."""

from __future__ import annotations

from itertools import chain, repeat

from ...engine.panel import ASSESSORS, COLLECTIONS
from ...errors import InputError, quoted
from ...numerics.models.reml import MAX_SMALLER_SIDE
from ...numerics.models.two_way import CROSSED, Design

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ...engine.panel import Panel

MODELS = ("anova", "mixed", "generalizability")


def allowed_models(design: Design) -> tuple[str, ...]:
    """Names the models that a report has if the user picks none."""
    if design.name != CROSSED:
        return ("generalizability",)
    if design.empty_cells:
        return ("mixed",)
    if min(map(len, design.levels)) > MAX_SMALLER_SIDE:
        return ("anova", "generalizability")
    return MODELS


def design_of(panel: Panel) -> Design:
    """Arranges the scores on the panel's one measure by system, topic, and perhaps assessor or collection."""
    [measure], facet = panel.measures, _third_facet(panel)
    for part in panel.parts:
        if measure.identity not in part.topics:
            raise InputError(f"the collection {quoted(part.name)} has no scores for {quoted(measure.label)}")

    def units(topics: Iterable[str], collection: str, assessor: str) -> Iterator[tuple[str, ...]]:
        if facet is None:
            return zip(topics)
        return zip(topics, repeat(collection if facet == "collection" else assessor))

    scores: dict[str, dict[tuple[str, ...], float]] = {system: {} for system in panel.systems}
    for part, system, assessor, column in panel.cells(measure):
        scores[system].update(zip(units(column, part.name, assessor), column.values()))
    topics = [part.topics[measure.identity] for part in panel.parts]
    if facet == "assessor":
        # Crossing topics with all the assessors here could square the memory of a table that is then refused.
        _, _, first_assessor, _ = next(panel.cells(measure))
        every = list(dict.fromkeys(chain(units(topics[0], "", first_assessor), *scores.values())))
    else:
        every = [unit for part, each in zip(panel.parts, topics) for unit in units(each, part.name, "")]
    return Design(scores, every, facet, measure.definition.bounds)


def _third_facet(panel: Panel) -> str | None:
    """Names the facet beside systems and topics, if there is one, and refuses a design that no model handles."""
    panel.refuse_design("a model", (COLLECTIONS, ASSESSORS), "compare and pairs do")
    if len({part.weight for part in panel.parts}) > 1:
        raise InputError("a model does not handle scores with collection weights; compare and pairs do")
    nested, assessed = len(panel.parts) > 1, ASSESSORS in panel.design
    if nested and assessed:
        raise InputError("a design with both assessors and collections is not handled; model one at a time")
    if nested:
        return "collection"
    return "assessor" if assessed else None
