# SPDX-License-Identifier: MIT
"""Scores with their facets, and the design that they form."""

from __future__ import annotations

from itertools import product

from ...errors import InputError, quoted
from ..differences import largest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

CROSSED, ASSESSORS, NESTED = "system x topic", "system x topic x assessor", "topics nested in collections"
_SMALLEST = 1e-130


class Design:
    """`scores[system][unit]`, where a unit is (topic,), (topic, assessor) or (topic, collection).

    `units` lists them all, those without any score too. `facet` names their second part, if they have one.
    """

    def __init__(
        self,
        scores: Mapping[str, Mapping[tuple[str, ...], float]],
        units: Sequence[tuple[str, ...]],
        facet: str | None = None,
    ) -> None:
        self.scores, self.units = scores, units
        self.name = {None: CROSSED, "assessor": ASSESSORS, "collection": NESTED}[facet]
        self.facets = ["system", "topic", *filter(None, [facet])]
        self.levels = [list(scores), *(list(dict.fromkeys(level)) for level in zip(*units))]
        for system, column in scores.items():
            if not column:
                raise InputError(f"system {quoted(system)} has no scores")
        for position, name in enumerate(self.facets):
            found = len(self.levels[position]) if scores else 0
            if found < 2:
                raise InputError(f"a model needs at least two {name}s; the scores have {found}")
        if 0 < max(largest(list(column.values())) for column in scores.values()) < _SMALLEST:
            raise InputError(f"the scores are all below {_SMALLEST:g} in size, too small to square; rescale them")

    @property
    def empty_cells(self) -> int:
        return len(self.scores) * len(self.units) - sum(map(len, self.scores.values()))

    def require_crossed(self, model: str) -> None:
        if self.name != CROSSED:
            raise InputError(f"{model} handles {CROSSED} only, not {self.name}; generalizability handles that design")

    def _complete(self, cells: Iterable[tuple[str, tuple[str, ...]]]) -> list[float]:
        values = []
        for system, unit in cells:
            if unit not in self.scores[system]:
                place = ", ".join(f"{facet} {quoted(level)}" for facet, level in zip(self.facets, (system, *unit)))
                advice = "mixed_model allows missing cells" if self.name == CROSSED else "every system needs them all"
                raise InputError(f"no score for {place}: an unbalanced {self.name} design is not handled; {advice}")
            values.append(self.scores[system][unit])
        return values

    def crossed(self) -> tuple[list[float], list[int]]:
        """All scores with the last facet varying fastest, and each facet's size."""
        cells = ((system, unit) for system in self.scores for unit in product(*self.levels[1:]))
        return self._complete(cells), list(map(len, self.levels))

    def by_collection(self) -> list[list[float]]:
        """Each collection's scores, one system after another."""
        members: dict[str, list[tuple[str, ...]]] = {}
        for unit in self.units:
            members.setdefault(unit[1], []).append(unit)
        return [self._complete(product(self.scores, units)) for units in members.values()]
