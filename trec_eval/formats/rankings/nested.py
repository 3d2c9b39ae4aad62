# SPDX-License-Identifier: MIT
"""Runs and qrels that keep each topic's documents together: in a dict, or a list or set of ids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from itertools import chain, islice
from operator import itemgetter

from ...errors import InputError, listed, quoted
from ..tables import values
from ..tables.objects import RepeatedKeys
from .rows import GRADES, Rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from .rows import Topics

# Beyond this, integers that differ can be one double, and scores are compared as doubles.
_EXACT = 2.0**53
_BATCH = 1000  # Documents: enough to share the cost of a check.
_MTEB = "mteb_model_meta"


def unwrapped(data: Mapping[Any, Any], name: str) -> Mapping[Any, Any]:
    """MTEB saves its predictions under a subset and a split."""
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


def by_topic(data: Mapping[Any, Any], role: str, name: str) -> Topics:
    """`role` is what the numbers are, as for `Rows`."""
    return chain.from_iterable(_batches(data, role, name))


def _batches(data: Mapping[Any, Any], role: str, name: str) -> Iterator[Iterable[tuple[str, dict[str, Any]]]]:
    """Short rankings are checked many at a time."""
    try:
        keys = [key for key, _ in data.items()] if isinstance(data, RepeatedKeys) else list(data)
        topics, rest, size = iter(_topic_ids(keys)), iter(data.values()), 1
        while batch := list(islice(rest, size)):
            ids = list(islice(topics, size))
            are_dicts = set(map(type, batch)) == {dict}
            if are_dicts and role != "score":  # Qrels are kept. The copy also brings them into the processor's cache.
                batch = list(map(dict.copy, batch))
            if not (count := are_dicts and _clean_count(batch, role)):
                yield [(topic, _converted(topic, documents, role)) for topic, documents in zip(ids, batch)]
                size = 1
            else:
                yield zip(ids, batch)
                size = max(min(2 * size, size * _BATCH // count), 1)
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


def _clean_count(batch: list[Any], role: str) -> int:
    """How many documents there are, if the dicts can be used as they stand. Otherwise 0.

    `startswith` finds an empty id, and fails on one that is not text. The sum shows any value that is not a plain,
    ordinary number.
    """
    try:
        if any(map("".startswith, map(tuple, batch))):
            return 0
        total = sum(map(sum, map(dict.values, batch)))
    except (TypeError, OverflowError):
        return 0
    if role == "score":
        is_clean = type(total) in (float, int) and abs(total) < _EXACT
    else:
        is_clean = role in GRADES and type(total) is int and abs(total) <= values.MAX_GRADE
    return sum(map(len, batch)) * is_clean


def _converted(topic: str, documents: Any, role: str) -> dict[str, Any]:
    ids, numbers = _ids_and_numbers(topic, documents, role)
    if not ids:
        return {}
    if numbers is None:
        numbers, role = ([1] * len(ids), role) if role in GRADES else (list(range(len(ids), 0, -1)), "score")
    elif role == "rank":
        raise InputError(f"order='rank' (--order rank) needs ranks, and topic {quoted(topic)} has only scores")
    batch = ([topic] * len(ids), ids, numbers, range(len(ids)), ())
    return dict(Rows(lambda: [batch], role, lambda message, _: InputError(message)).by_topic())[topic]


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
