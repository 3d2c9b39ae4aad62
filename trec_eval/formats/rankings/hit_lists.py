# SPDX-License-Identifier: MIT
"""Runs and qrels with a list of hits for each topic, as tables with a row for each hit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import repeat

from ..._lazy import Any
from ...errors import listed, quoted
from ..roles import Roles, option, plain
from ..tables.batches import Batch, Table
from ..tables.objects import fields, is_sequence

# The cells that a topic's hits share, the topic first; the hits; and their line.
HitLists = Iterator[tuple[list[Any], Any, int]]

_NUMBERS = ("score", "distance", "rank", "grade")


def of_mapping(data: Mapping[Any, Any], roles: Roles, name: str, is_run: bool) -> Table | None:
    """Makes a table with a row for each hit from {topic: [hit, ...]}."""
    first = next((each for each in data.values() if not isinstance(each, (list, tuple)) or each), None)
    if not isinstance(first, (list, tuple)) or not _holds_hits(first):
        return None
    # A pair is a document and its number, unless its fields say which is which.
    if isinstance(first[0], tuple) and len(first[0]) == 2 and "document" not in roles.among(list(_first_hit(first))):
        return None
    outer = Table(name=name, header=["query_id"], batches=lambda: iter(()))
    return _flat(outer, lambda: (([topic], hits, 0) for topic, hits in data.items()), roles, is_run)


def of_table(table: Table, roles: Roles, is_run: bool) -> Table | None:
    """Flattens a table with a row for each topic, which lists hits, or ids and perhaps their numbers."""
    found = roles.among(table.header)
    if table.delimiter or "topic" not in found or not (batch := next(table.batches(), None)):
        return None
    searched = [found["document"]] if "document" in found else range(len(table.header))
    lists = {at: next(filter(_is_filled, batch[0](at)), ()) for at in searched}
    nested = [at for at, first in lists.items() if _holds_hits(first) or ("document" in found and len(first))]
    if len(nested) > 1:
        names = listed(table.header[at] for at in nested)
        raise table.error(f"several columns hold lists of hits: {names}; choose one with {option('document')}")
    if not nested:
        return None
    found = roles.of(table)
    shared = [found[role] for role in ("topic", "system") if role in found]
    beside = {} if _holds_hits(lists[nested[0]]) else {role: found[role] for role in _NUMBERS if role in found}
    relevant = {} if is_run or beside else {"grade": 1}

    def read() -> HitLists:
        for column, lines in table.batches():
            rows = zip(lines, zip(*map(column, shared)), *map(column, [*nested, *beside.values()]))
            for line, cells, hits, *numbers in rows:
                if _is_filled(hits) and not _holds_hits(hits):
                    if not all(is_sequence(each) and len(each) == len(hits) for each in numbers):
                        raise table.error(f"expected {len(hits):,} numbers, one for each document", line)
                    hits = [dict(zip(("document", *beside), each), **relevant) for each in zip(hits, *numbers)]
                yield list(cells), hits, line

    return _flat(table.replace(header=[table.header[at] for at in shared]), read, roles, is_run)


def _is_filled(cell: Any) -> bool:
    return is_sequence(cell) and len(cell) > 0


def _first_hit(hits: Any) -> dict[Any, Any]:
    return fields(next(iter(hits))) or {}


def _holds_hits(cell: Any) -> bool:
    return _is_filled(cell) and bool(_first_hit(cell))


def _flat(outer: Table, read: Callable[[], HitLists], roles: Roles, is_run: bool) -> Table:
    """Makes a table of the columns of `outer` and the fields of a hit. Hits without a number are in rank order."""
    first = _first_hit(next(hits for _, hits, _ in read() if _holds_hits(hits)))
    keys, names = list(first), {"rank": "rank", **{key: str(key) for key in first}}
    found = {role: keys[at] for role, at in roles.among(keys).items() if role in ("document", *_NUMBERS)}
    if "document" not in found and "id" in map(plain, keys):
        found["document"] = next(key for key in keys if plain(key) == "id")
        names[found["document"]] = "document"
    # A float under an unknown name may be the score, so the user must say.
    counted = is_run and list(found) == ["document"] and float not in map(type, first.values())
    if counted or ("document" in found and len(found) > 1):
        keys = [*found.values(), "rank"] if counted else list(found.values())  # A `name` is no system's.

    def batches() -> Iterator[Batch]:
        position = 0
        for shared, hits, line in read():
            rows: list[Any] = list(map(fields, hits)) if is_sequence(hits) else [None]
            if None in rows:
                raise outer.error(f"topic {quoted(shared[0])} must hold a list of hits; found {quoted(hits)}", line)
            columns = [[cell] * len(rows) for cell in shared] + [list(map(dict.get, rows, repeat(key))) for key in keys]
            if counted:
                columns[-1] = list(range(position, position := position + len(rows)))
            if rows:
                yield columns.__getitem__, [line] * len(rows)

    return outer.replace(header=outer.header + [names[key] for key in keys], batches=batches)
