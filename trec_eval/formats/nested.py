# SPDX-License-Identifier: MIT
"""Runs and qrels that keep each topic's documents together: in a dict, or a list or set of ids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from operator import itemgetter

from ..errors import InputError, listed, quoted
from . import values
from .rows import GRADES, Rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .rows import Topics

# Beyond this, integers that differ can be one double, and scores are compared as doubles.
_EXACT = 2.0**53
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
    try:
        yield from _by_topic(data, role)
    except InputError as error:
        raise InputError(error.message, name) from None


def _by_topic(data: Mapping[Any, Any], role: str) -> Topics:
    is_run, may_be_clean = role == "score", role == "score" or role in GRADES
    seen = set()
    for topic, documents in data.items():
        if type(topic) is not str or not topic:
            topic = values.identifier(topic, "topic id")
        if topic in seen:
            raise InputError(f"topic {quoted(topic)} appears twice")
        seen.add(topic)
        # The usual dict is used as it stands: `join` fails on an id that is not text, and the sum
        # shows any value that is not a plain, ordinary number.
        clean = False
        if may_be_clean and type(documents) is dict and "" not in documents:
            try:
                "".join(documents)
                total = sum(documents.values())
                if is_run:
                    clean = type(total) in (float, int) and -_EXACT < total < _EXACT
                else:
                    clean = type(total) is int and abs(total) <= values.MAX_GRADE
            except (TypeError, OverflowError):
                pass
        if not clean:
            yield topic, _converted(topic, documents, role)
        else:
            yield topic, documents if is_run else documents.copy()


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
