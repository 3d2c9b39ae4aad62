# SPDX-License-Identifier: MIT
"""One system's scores held in memory, by topic or by position."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, count, filterfalse, repeat
from math import hypot, isnan, nan
from operator import eq, itemgetter

from ..._checks import finite
from ..._lazy import Any
from ...errors import InputError, listed, quoted
from ..tables.values import count_nans, identifier, number

MAX_SCORE = 1e150
_PIECE = 2000  # Cells are picked this many at a time, so that their floats stay in the processor's cache.


def in_pairing_order(topics: Iterable[str]) -> list[str]:
    """One order whatever the input's, so that a seed gives one result. Numbers sort as numbers."""
    return sorted(sorted(topics), key=len)


class Topics(list[str]):
    """Distinct topic ids, which many columns of scores share. The list is never changed."""

    _wanted: Sequence[str] = ()
    _found: Sequence[int] | None = ()

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self, count()))

    @cached_property
    def sorting(self) -> tuple[Topics, _Picker] | None:
        """The topics in pairing order and what puts their cells in that order, or None if they stand in it."""
        lengths = list(map(len, self))
        order = sorted(sorted(range(len(self)), key=self.__getitem__), key=lengths.__getitem__)
        if all(map(eq, order, count())):
            return None
        return Topics(map(self.__getitem__, order)), _Picker(order)

    def positions_of(self, wanted: Sequence[str]) -> Sequence[int] | None:
        """Says where each wanted topic stands: -1 for one that is absent, and None if all stand as they are wanted.

        The last answer is kept, since each column that shares these topics asks the same.
        """
        if wanted is self:
            return None
        if wanted is not self._wanted:
            self._found = None if wanted == self else list(map(self.positions.get, wanted, repeat(-1)))
            self._wanted = wanted
        return self._found


class ScoreColumn(Mapping[str, float]):
    """One system's scores on one measure: a float for each of its topics, with NaN for an empty cell.

    As a mapping from topic to score, it leaves the empty cells out.
    """

    def __init__(self, topics: Sequence[str], cells: array[float]) -> None:
        self.topics = topics if isinstance(topics, Topics) else Topics(topics)
        self.cells = cells

    @classmethod
    def of(cls, scores: Mapping[str, float], topics: Iterable[str]) -> ScoreColumn:
        """Makes the column of these topics. One that has no score is an empty cell."""
        topics = Topics(topics)
        return cls(topics, array("d", map(scores.get, topics, repeat(nan))))

    @cached_property
    def _empty(self) -> int:
        return count_nans(self.cells)

    def __len__(self) -> int:
        return len(self.cells) - self._empty

    def __iter__(self) -> Iterator[str]:
        is_filled = map(eq, self.cells, self.cells)  # Only NaN differs from itself.
        return compress(self.topics, is_filled) if self._empty else iter(self.topics)

    def __getitem__(self, topic: str) -> float:
        score = self.cells[self.topics.positions[topic]]
        if isnan(score):
            raise KeyError(topic)
        return score

    def values(self) -> Sequence[float]:  # type: ignore[override]
        return list(filterfalse(isnan, self.cells)) if self._empty else self.cells

    def items(self) -> Iterator[tuple[str, float]]:  # type: ignore[override]
        return zip(self, self.values())

    def lined_up(self, topics: Sequence[str]) -> array[float]:
        """Gives a cell for each of these topics, in their order, with NaN where there is no score."""
        positions = self.topics.positions_of(topics)
        if positions is None:
            return self.cells
        return _Picker(positions).pick(self.cells + array("d", [nan]))  # An absent topic has the position -1.

    def in_pairing_order(self) -> ScoreColumn:
        """Gives the same scores in the order in which comparisons take them."""
        if self.topics.sorting is None:
            return self
        ordered, picker = self.topics.sorting
        return ScoreColumn(ordered, picker.pick(self.cells))


class _Picker:
    """Picks the cells at some positions. Making it costs time once, and then it serves many columns."""

    def __init__(self, positions: Sequence[int]) -> None:
        pieces = (positions[start : start + _PIECE] for start in range(0, len(positions), _PIECE))
        self._getters = [(len(piece), itemgetter(*piece)) for piece in pieces]

    def pick(self, cells: array[float]) -> array[float]:
        picked = array("d")
        for size, getter in self._getters:
            floats = getter(cells) if size > 1 else [getter(cells)]  # A getter of one item gives no tuple.
            picked.frombytes(struct.pack(f"{size}d", *floats))  # An array takes bytes more quickly than floats.
        return picked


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


def require_topics(size: int, name: str) -> None:
    if size < 2:
        raise InputError(f"at least two topics are needed; {name} {'has' if size else 'have'} {size}")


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
