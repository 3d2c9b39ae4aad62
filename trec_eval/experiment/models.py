# SPDX-License-Identifier: MIT
"""All the models that fit a set of scores, as one report."""

from __future__ import annotations

from math import prod

from .._records import Record
from ..numerics.models.design import CROSSED, Design
from ..numerics.models.reliability import generalizability
from ..numerics.models.reml import mixed_model
from ..numerics.models.two_way import anova
from ..render.document import Document
from ..render.presentable import Presentable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

_MODELS: dict[str, Callable[[Any], Presentable]] = {
    "anova": anova,
    "mixed": mixed_model,
    "generalizability": generalizability,
}


class Models(Presentable, Record):
    parts: Mapping[str, Presentable]
    note: str

    def _method(self) -> str:
        first, *others = (part._method() for part in self.parts.values())
        return "; ".join([first, *(text[0].lower() + text[1:] for text in others)])

    def _rows(self) -> list[dict[str, Any]]:
        rows = [{"model": name, **row} for name, part in self.parts.items() for row in part._rows()]
        blank = dict.fromkeys(key for row in rows for key in row)
        return [{**blank, **row} for row in rows]

    def _extras(self) -> dict[str, Any]:
        return {name: {**part._settings(), **part._extras()} for name, part in self.parts.items()}

    def _document(self) -> Document:
        documents = [part._document() for part in self.parts.values()]
        return Document(
            title="Models of the scores",
            tables=[table for each in documents for table in each.tables],
            verdict=[*(line for each in documents for line in each.verdict), *filter(None, [self.note])],
        )


def fit_models(scores: Any, only: str | None) -> Presentable:
    if only is not None:
        return _MODELS[only](scores)
    design = Design(scores)
    names, note = list(_MODELS), ""
    if design.name != CROSSED:
        names, note = (["generalizability"], f"ANOVA and the mixed model are left out: they handle {CROSSED} only.")
    elif empty := prod(map(len, design.levels)) - len(design.cells):
        names, note = (
            ["mixed"],
            f"ANOVA and generalizability are left out: they need a complete table (empty cells: {empty:,}).",
        )
    return Models(parts={name: _MODELS[name](scores) for name in names}, note=note)
