# SPDX-License-Identifier: MIT
"""Finds the rows inside a JSON document: a list of objects, or an object of objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import chain, islice

from ...errors import InputError, listed, quoted
from ..roles import names_a_row
from . import objects
from .batches import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Held(Protocol):
        """Rows that have been read into columns."""

        def count_numbers(self) -> Tally: ...

        def count_rows(self, names: Sequence[str]) -> Counter[tuple[int, ...]]: ...


Tally = Mapping[str, float]  # By column: how many of its cells are numbers.

KEYS = "(key)"  # The name of the column that an object's keys become.
_SAMPLE_ROWS = 100
_DEEPEST = 12


def find_rows(
    document: Mapping[Any, Any], name: str, path: str | None, hold: Callable[[Table], Held]
) -> tuple[str, Table]:
    """Finds the rows at the user's `path`, or else those that give the most cells of numbers, with their path."""
    if path is not None:
        return path, _rows_at(document, name, path)
    candidates = list(_candidates(document, ()))
    if len(candidates) == 1 and not candidates[0][0]:
        return "", _table(document, name)
    places = dict(candidates)
    tallies = {each: _tally(rows, name, hold) for each, rows in places.items()}
    if any(any(tally.values()) for tally in tallies.values()):
        best = _best_path(tallies, name, lambda each: hold(_table(places[each], name)))
        return best, _table(places[best], name)
    if document and all(map(_is_number_or_null, document.values())):
        return "", _table(document, name)
    raise InputError(
        "there are no per-topic scores here: no list of objects, or object of objects, holds numbers; found the keys "
        f"{listed(document)}",
        name,
    )


def _best_path(tallies: Mapping[str, Tally], name: str, held_at: Callable[[str], Held]) -> str:
    """Chooses the place with the most numbers, unless another has as many, or has more rows of the same kind."""
    sizes = {path: sum(tally.values()) for path, tally in tallies.items()}
    best = max(sizes, key=sizes.__getitem__)
    beside = {path for path in tallies if not _is_inside(path, best) and not _is_inside(best, path)}
    alike = [path for path in beside if _are_alike(tallies[best], tallies[path])]
    adding = []
    if alike:
        chosen = held_at(best)
        adding = [path for path in alike if _adds_rows(held_at(path), chosen, [*tallies[path].keys() & tallies[best]])]
    rivals = [path for path in tallies if path in adding or sizes[path] == sizes[best]]
    if len(rivals) > 1:
        raise InputError(
            f"the rows could be at {listed(rivals)}; choose with --rows PATH (rows= in Python), or if they belong "
            "together, join them into one list",
            name,
        )
    return best


def _is_inside(path: str, other: str) -> bool:
    return not other or f"{path}.".startswith(f"{other}.")


def _are_alike(best: Tally, other: Tally) -> bool:
    """Says whether other rows share two columns with the best, one of which holds numbers that are no ids."""
    shared = best.keys() & other.keys()
    return len(shared) > 1 and any(best[column] and not names_a_row(column) for column in shared)


def _adds_rows(other: Held, best: Held, shared: Sequence[str]) -> bool:
    """Says whether other rows have anything new in the columns that they share with the best.

    A document often lists its rows a second time: as the test cases that were run, or as those that failed.
    """
    return bool(other.count_rows(shared) - best.count_rows(shared))


def paths_to_rows(document: Mapping[Any, Any]) -> list[str]:
    """Lists the places below the top of a document that could hold its rows."""
    return [path for path, _ in _candidates(document, ()) if path]


def _holds_rows(value: Any) -> bool:
    """Whether this is a list of objects or an object of objects. A member may be null, where a request failed."""
    if not isinstance(value, (Mapping, list, tuple)):
        return False
    types = set(map(type, value.values() if isinstance(value, Mapping) else value)) - {type(None)}
    return bool(types) and all(issubclass(kind, Mapping) for kind in types)


def _candidates(value: Any, path: tuple[str, ...], skipped: Container[Any] = ()) -> Iterator[tuple[str, Any]]:
    are_rows = _holds_rows(value)
    if are_rows:
        yield ".".join(path), value
    if not isinstance(value, Mapping) or len(path) > _DEEPEST:
        return
    # What several members have under one key is a part of each row, such as its hits, and not the rows.
    keys = Counter(chain.from_iterable(filter(None, value.values())) if are_rows else ())
    shared = {key for key, count in keys.items() if count > 1}
    for key, member in value.items():
        is_row = are_rows and (member is None or member.keys() <= shared)
        if key not in skipped and not is_row:
            yield from _candidates(member, (*path, str(key)), shared)


def _tally(rows: Any, name: str, hold: Callable[[Table], Held]) -> Tally:
    """Estimates each column's cells of numbers from rows at even steps."""
    step = len(rows) // _SAMPLE_ROWS + 1
    sample = dict(islice(rows.items(), 0, None, step)) if isinstance(rows, Mapping) else rows[::step]
    try:
        counts = hold(_table(sample, name)).count_numbers()
    except InputError:  # Rows with a fault are still the rows, and reading them reports it.
        return {"": len(rows)}
    return {column: count * len(rows) / len(sample) for column, count in counts.items()}


def _rows_at(document: Mapping[Any, Any], name: str, path: str) -> Table:
    rows = _follow(document, path)
    if isinstance(rows, Mapping) and rows and all(isinstance(each, list) for each in rows.values()):
        return objects.of_columns(name, rows, list(rows.values()))
    if _holds_rows(rows) or (isinstance(rows, Mapping) and rows and all(map(_is_number_or_null, rows.values()))):
        return _table(rows, name)
    paths = paths_to_rows(document)
    found = f"there are rows at {listed(paths)}" if paths else f"found the keys {listed(document)}"
    raise InputError(f"--rows (rows=) finds no rows at {quoted(path)}; {found}", name)


def _follow(value: Any, path: str) -> Any:
    """The value at a dotted path, or None. The longest key wins, and a number picks from a list."""
    if not path:
        return value
    if not isinstance(value, (Mapping, list, tuple)):
        return None
    members = {str(key): each for key, each in (value.items() if isinstance(value, Mapping) else enumerate(value))}
    keys = [key for key in members if f"{path}.".startswith(f"{key}.")]
    found = (_follow(members[key], path[len(key) + 1 :]) for key in sorted(keys, key=len, reverse=True))
    return next((each for each in found if each is not None), None)


def _table(rows: Any, name: str) -> Table:
    if not isinstance(rows, Mapping):
        return objects.of_rows(name, [{} if row is None else row for row in rows])
    return objects.of_members(name, rows, KEYS, "value")


def _is_number_or_null(value: object) -> bool:
    return value is None or isinstance(value, (int, float))
