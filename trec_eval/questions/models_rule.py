# SPDX-License-Identifier: MIT
"""The design that a set of scores forms, and the models that fit it."""

from __future__ import annotations

from itertools import chain, repeat

from .._checks import one_of, probability
from .._records import Record
from ..engine.panel import ASSESSORS, COLLECTIONS
from ..errors import InputError, listed, quoted
from ..numerics.models.facets import CROSSED, NESTED, Design
from ..numerics.models.reliability import Components, components
from ..numerics.models.reml import MAX_SMALLER_SIDE, MixedFit
from ..numerics.models.two_way import Effect, effects
from .wording import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from typing import Any

    from ..engine.panel import Panel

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


def fit(panel: Panel, only: str | None, alpha: float) -> Fits:
    alpha = probability("alpha", alpha)
    names = list(MODELS) if only is None else [one_of("only", only, MODELS)]
    design, [measure] = _design(panel), panel.measures
    if only is None and design.name != CROSSED:
        names = ["generalizability"]
    elif only is None and design.empty_cells:
        names = ["mixed"]
    elif only is None and min(map(len, design.levels)) > MAX_SMALLER_SIDE:
        names.remove("mixed")
    logarithms = ["as the mean of logarithms"] if measure.definition.summary == "geometric" else []
    return Fits(
        subject=Subject(
            measure=measure.label,
            conditions=(*panel.conditions, *logarithms),
            # Only the mixed model puts the systems in order, so only there does an assumed direction matter.
            notes=tuple(panel.notes if "mixed" in names else panel.data_notes),
            lower_is_better=panel.direction(measure) < 0,
        ),
        alpha=alpha,
        only=only,
        design=design.name,
        empty_cells=design.empty_cells,
        shared_ids=design.name == NESTED and len(design.levels[1]) < len(design.units),
        **{name: MODELS[name](design) for name in names},
    )


def _design(panel: Panel) -> Design:
    if len(panel.measures) > 1:
        labels = listed(measure.label for measure in panel.measures)
        raise InputError(f"the scores hold several measures ({labels}); model one at a time, with Scores.table")
    panel.refuse_design("a model", (COLLECTIONS, ASSESSORS), "compare and pairs do")
    if len({part.weight for part in panel.parts}) > 1:
        raise InputError("a model does not handle scores with collection weights; compare and pairs do")
    [measure], nested, assessed = panel.measures, len(panel.parts) > 1, ASSESSORS in panel.design
    if nested and assessed:
        raise InputError("a design with both assessors and collections is not handled; model one at a time")
    for part in panel.parts:
        if measure.identity not in part.topics:
            raise InputError(f"the collection {quoted(part.name)} has no scores for {quoted(measure.label)}")

    def units(topics: Iterable[str], collection: str, assessor: str) -> Iterator[tuple[str, ...]]:
        return zip(topics, repeat(collection if nested else assessor)) if nested or assessed else zip(topics)

    scores: dict[str, dict[tuple[str, ...], float]] = {system: {} for system in panel.systems}
    for part, system, assessor, column in panel.cells(measure):
        scores[system].update(zip(units(column, part.name, assessor), column.values()))
    topics = [part.topics[measure.identity] for part in panel.parts]
    if assessed:
        # Crossing topics with all the assessors here could square the memory of a table that is then refused.
        first = next(panel.cells(measure))[2]
        every = list(dict.fromkeys(chain(units(topics[0], "", first), *scores.values())))
    else:
        every = [unit for part, each in zip(panel.parts, topics) for unit in units(each, part.name, "")]
    facet = "collection" if nested else "assessor" if assessed else None
    return Design(scores, every, facet, measure.definition.bounds)
