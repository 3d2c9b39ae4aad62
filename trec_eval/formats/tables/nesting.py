# SPDX-License-Identifier: MIT
"""Turns columns of objects, and of lists of named scores, into a column for each of their fields.

The work is done a column at a time, so that the loops over rows run inside built-ins.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from ..._lazy import Any
from . import objects

_NAME_KEYS = ("name", "metric", "key")
_SCORE_KEYS = ("score", "value")
PLAIN_TYPES = {str, int, float, bool, type(None)}
_DEEPEST = 12
# Objects whose keys differ by more than this from row to row are keyed by data, such as documents, and not by fields.
_MOST_EXTRA_KEYS = 200
_NO_FIELDS: dict[Any, Any] = {}


class Field(NamedTuple):
    """Where a column's cells are: the position of the table's column, and the keys from the row down."""

    position: int
    path: tuple[str, ...]
    origin: str

    @property
    def name(self) -> str:
        return self.path[-1] if self.origin == "named" else ".".join(self.path)

    def is_under(self, other: Field) -> bool:
        depth = len(other.path)
        return self.position == other.position and len(self.path) > depth and self.path[:depth] == other.path


class Repeats(list[object]):
    """The values that one row gives under one name. They are no score: none of them is chosen in silence."""


class Unnester:
    """Splits the batches of one table. `kept_whole` has the fields whose objects proved to be keyed by data."""

    def __init__(self) -> None:
        self.kept_whole: set[Field] = set()
        self.parents: dict[Field, dict[Any, None]] = {}  # The keys met so far under each field.
        self._widest: dict[Field, int] = {}

    def split(self, field: Field, cells: Sequence[Any]) -> Iterator[tuple[Field, Sequence[Any]]]:
        types = set(map(type, cells))
        if any(hasattr(kind, "ndim") for kind in types):  # NumPy's scalars, and tensors of one number.
            cells = [cell.item() if getattr(cell, "ndim", None) == 0 else cell for cell in cells]
            types = set(map(type, cells))
        if types <= PLAIN_TYPES or field in self.kept_whole or len(field.path) > _DEEPEST:
            yield field, cells
            return
        if types == {dict}:
            records, origin = cells, "nested"
        elif any(issubclass(kind, Mapping) for kind in types):
            records, origin = list(map(_fields, cells)), "nested"
        else:
            records, origin = list(map(_named_scores, cells)), "named"
        if (origin == "named" and not any(records)) or not self._has_fields(field, records):
            yield field, cells
            return
        if types != {dict}:
            yield field, [cell if record is _NO_FIELDS else None for cell, record in zip(cells, records)]
        for key in self.parents[field]:
            child = Field(field.position, (*field.path, str(key)), origin)
            yield from self.split(child, list(map(dict.get, records, repeat(key))))

    def _has_fields(self, field: Field, records: Sequence[dict[Any, Any]]) -> bool:
        keys = self.parents.setdefault(field, {})
        if not keys.keys() >= set().union(*records):
            keys.update(dict.fromkeys(chain.from_iterable(records)))
            self._widest[field] = max(self._widest.get(field, 0), *map(len, records))
            if len(keys) > self._widest[field] + _MOST_EXTRA_KEYS:
                self.kept_whole.add(field)
                del self.parents[field]
                return False
        return True


def _fields(cell: object) -> dict[Any, Any]:
    if isinstance(cell, objects.RepeatedKeys):
        return _gathered(cell.items())
    return dict(cell) if isinstance(cell, Mapping) else _NO_FIELDS


def _named_scores(cell: Any) -> dict[Any, Any]:
    """Gives {name: score} for a list such as [{"name": "recall", "score": 0.5}]."""
    if type(cell) is not list and not objects.is_sequence(cell):
        return _NO_FIELDS
    pairs = []
    for item in cell:
        if not isinstance(item, dict):
            return _NO_FIELDS
        name = _first_filled(item, _NAME_KEYS)
        if isinstance(name, str) and ("score" in item or "value" in item):
            pairs.append((name, _first_filled(item, _SCORE_KEYS)))
    return _gathered(pairs) if pairs or len(cell) == 0 else _NO_FIELDS


def _first_filled(item: dict[Any, Any], keys: Sequence[str]) -> Any:
    for key in keys:
        if item.get(key) is not None:
            return item[key]
    return None


def _gathered(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Makes a dict of the pairs, in which a name that comes again has its `Repeats`."""
    record: dict[Any, Any] = {}
    for name, value in pairs:
        record[name] = Repeats([record[name], value]) if name in record else value
    return record
