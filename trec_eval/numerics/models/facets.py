# SPDX-License-Identifier: MIT
"""Holds scores with their facets, and the design that they form."""

from __future__ import annotations

from itertools import islice, product

from ...errors import InputError, quoted
from ..differences import largest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

CROSSED, ASSESSORS, NESTED = "system x topic", "system x topic x assessor", "topics nested in collections"
_SMALLEST = 1e-130


class Design:
    """Holds `scores[system][unit]`, where a unit is (topic,), (topic, assessor) or (topic, collection).

    `units` lists them all, those without any score too. `facet` names their second part, if they have one.
    `bounds` are the least and the most that the measure can score.
    """

    def __init__(
        self,
        scores: Mapping[str, Mapping[tuple[str, ...], float]],
        units: Sequence[tuple[str, ...]],
        facet: str | None,
        bounds: tuple[float, float],
    ) -> None:
        self.scores, self.units, self.bounds = scores, units, bounds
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

    def _complete(self, units: Sequence[tuple[str, ...]]) -> list[float]:
        values: list[float] = []
        for system, column in self.scores.items():
            try:
                values += map(column.__getitem__, units)
            except KeyError as lacking:
                levels = zip(self.facets, (system, *lacking.args[0]))
                place = ", ".join(f"{facet} {quoted(level)}" for facet, level in levels)
                advice = "mixed_model allows missing cells" if self.name == CROSSED else "every system needs them all"
                problem = f"an unbalanced {self.name} design is not handled; {advice}"
                raise InputError(f"no score for {place}: {problem}") from None
        return values

    def crossed(self) -> tuple[list[float], list[int]]:
        """Returns all scores with the last facet varying fastest, and each facet's size."""
        units = islice(product(*self.levels[1:]), len(self.units) + 1)  # One more is enough to show a gap.
        return self._complete(list(units)), list(map(len, self.levels))

    def by_collection(self) -> list[list[float]]:
        """Returns each collection's scores, one system after another."""
        members: dict[str, list[tuple[str, ...]]] = {}
        for unit in self.units:
            members.setdefault(unit[1], []).append(unit)
        return list(map(self._complete, members.values()))
