# SPDX-License-Identifier: MIT
"""Runs and qrels that keep each topic's documents together: in a dict, or a list or set of ids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from ..._lazy import Any
from ...errors import InputError, listed, quoted
from ..tables import values
from ..tables.objects import RepeatedKeys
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
    data: Mapping[Any, Any], role: str, name: str, check: OrderCheck | None
) -> Iterator[tuple[str, Retrieved]]:
    """Yields a run's topics. `role` is what its numbers are, and `check` sees the topics that state an order."""
    convert = partial(_retrieved, role, check)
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
    total = sum(map(sum, scores))
    if any(map("".startswith, documents)) or type(total) not in (float, int) or not abs(total) < _EXACT:
        return None
    return map(Retrieved, documents, scores, batch)


def _plain_grades(batch: list[dict[str, int]]) -> Iterable[dict[str, int]] | None:
    """Copies dicts of whole grades, since qrels are kept, or gives None if some id or grade needs converting."""
    batch = list(map(dict.copy, batch))  # It also brings them into the processor's cache.
    total = sum(map(sum, map(dict.values, batch)))
    if any(map("".startswith, map(tuple, batch))) or type(total) is not int or abs(total) > values.MAX_GRADE:
        return None
    return batch


def _retrieved(role: str, check: OrderCheck | None, topic: str, held: Any) -> Retrieved:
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
    if len(distinct) < len(documents):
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
