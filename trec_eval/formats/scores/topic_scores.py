# SPDX-License-Identifier: MIT
"""One system's scores held in memory, by topic or by position."""

from __future__ import annotations

from math import hypot, isnan

from ..._checks import finite
from ...errors import InputError, listed, quoted
from ..tables.values import identifier, number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

MAX_SCORE = 1e150


def in_pairing_order(topics: Iterable[str]) -> list[str]:
    """One order whatever the input's, so that a seed gives one result. Numbers sort as numbers."""
    return sorted(sorted(topics), key=len)


def checked_scores(name: str, values: Sequence[Any], topics: Iterable[object]) -> list[float]:
    try:
        if hypot(*values) <= MAX_SCORE:  # False with a NaN too.
            return list(map(float, values))
    except (TypeError, ValueError, OverflowError):
        pass
    for topic, value in zip(topics, values):
        subject = f"the score of {name} for topic {quoted(str(topic))}"
        if abs(finite(subject, value)) > MAX_SCORE:
            raise InputError(f"{subject} is beyond the limit of {MAX_SCORE:g}: {quoted(value)}")
    return list(map(float, values))


def by_topic(name: str, scores: Any) -> dict[str, Any]:
    pairs = list(scores.items())
    result = {topic if type(topic) is str else identifier(topic, "topic id"): value for topic, value in pairs}
    if len(result) < len(pairs):
        raise InputError(f"{name} has a topic id twice")
    return result


def filled_cells(source: object, cells: dict[Any, Any]) -> dict[Any, Any]:
    """Without the empty ones. Those are None, except in pandas, which has only NaN to mark them with."""
    marks_with_nan = hasattr(source, "isna")
    return {
        key: value
        for key, value in cells.items()
        if value is not None and not (marks_with_nan and isnan(number(value)) and not isinstance(value, str))
    }


def require_topics(count: int, name: str) -> None:
    if count < 2:
        raise InputError(f"at least two topics are needed; {name} {'has' if count else 'have'} {count}")


def pair(a: Any, b: Any) -> tuple[Sequence[Any], list[float], list[float]]:
    """Pair two mappings by key, or two sequences by position. The topics come first: keys, or positions."""
    topics: Sequence[Any]
    for name, scores in (("a", a), ("b", b)):
        if isinstance(scores, (str, bytes, set, frozenset)) or not hasattr(scores, "__iter__"):
            raise InputError(f"{name} must be a mapping or a sequence of scores; got {quoted(scores)}")
    if hasattr(a, "items") != hasattr(b, "items"):
        raise InputError("a and b must both be mappings, paired by key, or both sequences, paired by position")
    if hasattr(a, "items"):
        a, b = by_topic("a", a), by_topic("b", b)
        for name, lacking in (("a", b.keys() - a.keys()), ("b", a.keys() - b.keys())):
            if lacking:
                raise InputError(f"{name} has no score for topic {listed(in_pairing_order(lacking))}")
        topics = in_pairing_order(a)
        a, b = [a[topic] for topic in topics], [b[topic] for topic in topics]
    else:
        a, b = list(a), list(b)
        if len(a) != len(b):
            raise InputError(f"a and b must be equally long; they have {len(a)} and {len(b)} scores")
        topics = range(len(a))
    require_topics(len(a), "each of a and b")
    return topics, checked_scores("a", a, topics), checked_scores("b", b, topics)
