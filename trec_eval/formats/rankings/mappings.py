# SPDX-License-Identifier: MIT
"""Reads runs and qrels that keep each topic's documents together: in a dict, a list of ids or a list of hits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain, islice, repeat
from operator import itemgetter

from ..._lazy import Any
from ...errors import InputError, listed, quoted
from ..roles import Roles, option, plain
from ..tables import values
from ..tables.batches import Batch, Table
from ..tables.objects import RepeatedKeys, fields, is_sequence
from .by_topic import GRADES, Grouping, Rows
from .order import OrderCheck
from .retrieved import NOTHING, Retrieved

# Beyond this, integers that differ can be one double, and scores are compared as doubles.
_EXACT = 2.0**53
_BATCH = 1000  # Documents: enough to share the cost of a check.
_MTEB = "mteb_model_meta"


def unwrapped(data: Mapping[Any, Any], name: str) -> Mapping[Any, Any]:
    """Takes the run out of MTEB's predictions, which hold it under a subset and a split. Other data stays as it is."""
    if _MTEB not in data:
        return data
    subsets = ((subset, splits) for subset, splits in data.items() if subset != _MTEB and isinstance(splits, Mapping))
    runs = {f"{subset}/{split}": run for subset, splits in subsets for split, run in splits.items()}
    if len(runs) > 1:
        raise InputError(
            f"these MTEB predictions hold several runs: {listed(runs)}; load the JSON and pass one, as "
            "predictions[subset][split]",
            name,
        )
    run = next(iter(runs.values()), None)
    if not isinstance(run, Mapping):
        raise InputError("these MTEB predictions hold no rankings", name)
    return run


def run_topics(
    data: Mapping[Any, Any], role: str, name: str, check: OrderCheck | None, ids_repeat: bool
) -> Iterator[tuple[str, Retrieved]]:
    """Yields a run's topics. `role` is what its numbers are, and `check` sees the topics that state an order.

    With `ids_repeat`, a document may come once for each of its chunks.
    """
    convert = partial(_retrieved, role, check, ids_repeat)
    return chain.from_iterable(_batches(data, name, _plain_scores if role == "score" else None, convert))


def qrels_topics(data: Mapping[Any, Any], role: str, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each topic with its {document: grade}."""
    return chain.from_iterable(_batches(data, name, _plain_grades, partial(_grades, role)))


def _batches(
    data: Mapping[Any, Any],
    name: str,
    take_plain: Callable[[list[Any]], Iterable[Any] | None] | None,
    convert: Callable[[str, Any], Any],
) -> Iterator[Iterable[tuple[str, Any]]]:
    """Takes plain dicts many at a time, which shares the cost of their check. Other topics are converted one by one."""
    try:
        keys = [key for key, _ in data.items()] if isinstance(data, RepeatedKeys) else list(data)
        topics, rest, size = iter(_topic_ids(keys)), iter(data.values()), 1
        while batch := list(islice(rest, size)):
            ids = list(islice(topics, size))
            try:
                plain = take_plain(batch) if take_plain and set(map(type, batch)) == {dict} else None
            except (TypeError, OverflowError):
                plain = None
            if plain is None:
                yield zip(ids, list(map(convert, ids, batch)))
                size = 1
            else:
                yield zip(ids, plain)
                size = max(min(2 * size, size * _BATCH // (sum(map(len, batch)) or 1)), 1)
    except InputError as error:
        raise InputError(error.message, name) from None


def _topic_ids(keys: list[Any]) -> Sequence[str]:
    try:
        ids = values.identifiers(keys)
    except TypeError:
        ids = [values.identifier(key, "topic id") for key in keys]
    if len(set(ids)) < len(ids):
        raise InputError(f"topic {quoted(Counter(ids).most_common(1)[0][0])} appears twice")
    return ids


# In the next two functions, `startswith` finds an empty id, and fails on one that is not text. The sum shows any value
# that is not a plain, ordinary number.


def _plain_scores(batch: list[dict[str, float]]) -> Iterable[Retrieved] | None:
    """Takes dicts of scores as they stand, or gives None if some id or score needs converting."""
    documents, scores = list(map(tuple, batch)), list(map(list, map(dict.values, batch)))
    total = sum(chain.from_iterable(scores))
    if any(map("".startswith, documents)) or type(total) not in (float, int) or not abs(total) < _EXACT:
        return None
    return map(Retrieved, documents, scores, batch)


def _plain_grades(batch: list[dict[str, int]]) -> Iterable[dict[str, int]] | None:
    """Copies dicts of whole grades, since qrels are kept, or gives None if some id or grade needs converting."""
    batch = list(map(dict.copy, batch))  # It also brings them into the processor's cache.
    total = sum(chain.from_iterable(map(dict.values, batch)))
    if any(map("".startswith, map(tuple, batch))) or type(total) is not int or abs(total) > values.MAX_GRADE:
        return None
    return batch


def _retrieved(role: str, check: OrderCheck | None, ids_repeat: bool, topic: str, held: Any) -> Retrieved:
    ids, numbers = _ids_and_numbers(topic, held, role)
    if not ids:
        return NOTHING
    if numbers is None:
        numbers, role, check = list(range(len(ids), 0, -1)), "score", None
        if (in_rank_order := _plain_ids(ids, numbers)) is not None:
            return in_rank_order
    elif role == "rank":
        raise InputError(f"order='rank' (--order rank) needs ranks, and topic {quoted(topic)} has only scores")
    grouping = _grouping(topic, ids, numbers, role)
    [(_, _, documents, scores, _)] = grouping.groups()
    distinct = set(documents)
    if len(distinct) < len(documents) and not ids_repeat:
        raise grouping.ranked_twice("", topic)
    if check and not hasattr(held, "items"):  # A mapping states no order.
        check.add(topic, scores, ())
    return Retrieved(documents, scores, distinct)


def _plain_ids(ids: list[Any], scores: list[float]) -> Retrieved | None:
    """Takes a list of ids as it stands, or gives None if one needs converting or comes twice."""
    try:
        documents = values.identifiers(ids)
    except TypeError:
        return None
    distinct = set(documents)
    return Retrieved(documents, scores, distinct) if len(distinct) == len(documents) else None


def _grades(role: str, topic: str, held: Any) -> dict[str, Any]:
    ids, numbers = _ids_and_numbers(topic, held, role)
    if not ids:
        return {}
    return _grouping(topic, ids, numbers or [1] * len(ids), role).grades()[topic]


def _grouping(topic: str, ids: list[Any], numbers: list[Any], role: str) -> Grouping:
    rows = Rows([topic] * len(ids), ids, numbers, range(len(ids)))
    return Grouping(lambda: [rows], role, lambda message, _: InputError(message))


def _ids_and_numbers(topic: str, documents: Any, role: str) -> tuple[list[Any], list[Any] | None]:
    if (
        role not in GRADES
        and hasattr(documents, "to_frame")
        and hasattr(documents, "index")
        and documents.index.dtype.kind == "i"
        and documents.dtype.kind != "f"
    ):
        raise InputError(
            f"topic {quoted(topic)}: this Series could hold documents or scores; use to_list() or to_dict()"
        )
    if hasattr(documents, "items"):
        documents = documents.items()
    elif (
        not isinstance(documents, Iterable)
        or isinstance(documents, (str, bytes))
        or (isinstance(documents, Set) and role not in GRADES)
    ):
        wanted = (
            "{document: grade} or the relevant ids" if role in GRADES else "{document: score} or a list in rank order"
        )
        raise InputError(f"topic {quoted(topic)} must hold {wanted}; found {quoted(documents)}")
    items = list(documents)
    if all(isinstance(item, (tuple, list)) and len(item) == 2 for item in items):
        return list(map(itemgetter(0), items)), list(map(itemgetter(1), items))
    return items, None


# The cells that a topic's hits share, the topic first; the hits; and their line.
HitLists = Iterator[tuple[list[Any], Any, int]]

_NUMBERS = ("score", "distance", "rank", "grade")


def hits_in_mapping(data: Mapping[Any, Any], roles: Roles, name: str, is_run: bool) -> Table | None:
    """Makes a table with a row for each hit from {topic: [hit, ...]}."""
    first = next((each for each in data.values() if not isinstance(each, (list, tuple)) or each), None)
    if not isinstance(first, (list, tuple)) or not _holds_hits(first):
        return None
    # A pair is a document and its number, unless its fields say which is which.
    if isinstance(first[0], tuple) and len(first[0]) == 2 and "document" not in roles.among(list(_first_hit(first))):
        return None
    outer = Table(name=name, header=["query_id"], batches=lambda: iter(()))
    return _flat(outer, lambda: (([topic], hits, 0) for topic, hits in data.items()), roles, is_run)


def hits_in_table(table: Table, roles: Roles, is_run: bool) -> Table | None:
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
