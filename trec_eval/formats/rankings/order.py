# SPDX-License-Identifier: MIT
"""Whether a run's scores contradict the order that it states: by its ranks, or else by the order of its rows.

A reversed run scores badly without any other sign, and as a baseline it lets every candidate pass. One pair of
documents that ranks and scores put in the same order clears a topic, so a sound topic costs a look at its two ends.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isnan
from operator import gt, itemgetter

from ..._lazy import Any
from ..._records import Record
from ...errors import counted, quoted
from ..tables.values import cell_number

ORDERS = ("score", "rank", "distance")
BARE = "rank or score"
_FEWEST_DOCUMENTS = 3  # Two scores rise by chance in every other topic.
_ENOUGH_ROWS = 10


class Doubt(Record):
    """How one topic contradicts the order that it states."""

    kind: str  # "rising", "equal" or "swapped".
    rows: int
    has_ranks: bool


class Misorder(Record):
    """What is wrong with the order of a run."""

    problem: str  # With the advice.
    topics: int
    is_most: bool  # Most of the run is affected, which is an error.


class OrderCheck:
    """Collects the topics of one system that are in doubt. `role` says what the column of values holds."""

    def __init__(self, role: str, *, is_bare: bool = False) -> None:
        self.role, self.is_bare = role, is_bare
        self.rows: dict[str, int] = {}
        self.doubts: dict[str, Doubt] = {}

    def add(self, topic: str, scores: Sequence[float], ranks: Sequence[Any]) -> None:
        """Checks a topic, whose rows are in the order of the input. A topic that comes again replaces itself."""
        self.rows[topic] = len(scores)
        if topic in self.doubts:
            del self.doubts[topic]
        if _ends_agree(scores, ranks):
            return
        doubt = _doubt(list(scores), ranks, self.role)
        if doubt:
            self.doubts[topic] = doubt

    def include(self, other: OrderCheck) -> None:
        """Adds the topics of another piece of the same run."""
        self.rows.update(other.rows)
        self.doubts.update(other.doubts)

    def misorder(self) -> Misorder | None:
        """Judges the run as a whole. Gives None if it is sound but for short topics, which may rise by chance."""
        if not self.doubts:
            return None
        doubted_rows, rows = sum(doubt.rows for doubt in self.doubts.values()), sum(self.rows.values())
        has_no_ranks = self.role == "rank" and doubted_rows == rows
        is_most = has_no_ranks or (2 * doubted_rows > rows and doubted_rows >= _ENOUGH_ROWS)
        topics = [topic for topic, doubt in self.doubts.items() if is_most or doubt.rows >= _ENOUGH_ROWS]
        if not topics:
            return None
        example = min(topics)
        fault, orders = self._described(self.doubts[example])
        where = f"in {len(topics):,} of {counted(len(self.rows), 'topic')}, such as {quoted(example)}"
        return Misorder(problem=f"{fault}, {where}; {_advice(orders)}", topics=len(topics), is_most=is_most)

    def _described(self, doubt: Doubt) -> tuple[str, list[str]]:
        """Words a fault, and lists the orders that would settle it."""
        by_rank = ["rank"] if doubt.has_ranks or self.is_bare else []
        if self.role == "rank":
            return "the ranks are all equal, so they give no order", ["score"]
        if doubt.kind == "swapped":
            return "the scores count up as the ranks fall, so the two columns look swapped", ["distance", "score"]
        if doubt.kind == "equal":
            lost = "ranks" if doubt.has_ranks else "rows"
            return f"the {self.role}s are all equal, which loses the order of the {lost}", [*by_rank, "score"]
        if self.is_bare:
            return "the third column rises down the file", [*by_rank, "distance", "score"]
        along = "with the rank" if doubt.has_ranks else "from row to row"
        if self.role == "distance":
            return f"the distances fall {along}, which reverses the order", [*by_rank, "score"]
        return f"the scores rise {along}, which reverses the order", [*by_rank, "distance", "score"]


def _ends_agree(scores: Sequence[float], ranks: Sequence[Any]) -> bool:
    """Tells whether a topic's first and last row are enough to clear it."""
    top = scores[0]
    fall = top - scores[-1]
    if not ranks:
        return fall > 0
    try:
        rise, start_as_ranks = _ends_of_ranks(ranks[0], ranks[-1])
    except (TypeError, ValueError, OverflowError):
        return False
    # Swapped columns agree too. They would have whole scores, and ranks that do not rise from the first rank.
    return fall * rise > 0 and (start_as_ranks or not top.is_integer())


@lru_cache(maxsize=128)  # Most topics of a run have the same two.
def _ends_of_ranks(first_cell: Any, last_cell: Any) -> tuple[float, bool]:
    """Gives how far a topic's ranks rise, and whether they rise from 0 or 1 to a whole number."""
    first, last = float(first_cell), float(last_cell)
    return last - first, first in (0, 1) and last > 1 and last.is_integer()


def _stated_ranks(cells: Sequence[Any]) -> list[float]:
    """Reads the ranks as numbers. There are none if some cell is no number, or if all are equal."""
    try:
        ranks = list(map(float, cells))
    except (TypeError, ValueError, OverflowError):
        ranks = [cell_number(str(cell)) for cell in cells]
    return ranks if ranks and not isnan(sum(ranks)) and min(ranks) < max(ranks) else []


def _doubt(scores: list[float], rank_cells: Sequence[Any], role: str) -> Doubt | None:
    """Applies the whole rule to one topic. Higher `scores` are better, whatever the `role` of their column."""
    size = len(scores)
    are_equal = scores.count(scores[0]) == size
    if role == "rank":
        return Doubt(kind="equal", rows=size, has_ranks=False) if size > 1 and are_equal else None
    if size < _FEWEST_DOCUMENTS:
        return None
    if are_equal:
        # The ranks only choose the advice here, so their two ends will mostly do.
        ranks = _stated_ranks([*rank_cells[:1], *rank_cells[-1:]]) or _stated_ranks(rank_cells)
        return Doubt(kind="equal", rows=size, has_ranks=bool(ranks))
    ranks = _stated_ranks(rank_cells)
    if role == "distance" and _are_swapped([-score for score in scores], ranks):
        return None  # The user has said that the lowest goes first, which mends the swap.
    if role == "score" and _are_swapped(scores, ranks):
        return Doubt(kind="swapped", rows=size, has_ranks=True)
    if not _never_fall(scores, ranks):
        return None
    return Doubt(kind="rising", rows=size, has_ranks=bool(ranks))


def _never_fall(scores: list[float], ranks: list[float]) -> bool:
    # Among equal ranks the lower score comes first, so the order of their rows decides nothing.
    stated = list(map(itemgetter(1), sorted(zip(ranks, scores)))) if ranks else scores
    return not any(map(gt, stated, stated[1:]))


def _are_swapped(scores: list[float], ranks: list[float]) -> bool:
    """Tells whether the scores are really ranks: they count from 0 or 1, and the column of ranks falls as they rise."""
    lowest = min(scores) if ranks else None
    if lowest is None or lowest not in (0, 1):
        return False
    count = [lowest + step for step in range(len(scores))]
    if sorted(scores) != count:
        return False
    ranks_by_score = list(map(itemgetter(1), sorted(zip(scores, ranks))))
    if ranks_by_score != sorted(ranks, reverse=True):
        return False
    # Many sound runs score their ranks 1, 2, 3 as 3, 2, 1. Unless the count runs down the file, the ranks decide.
    return scores == count or not _could_be_ranks(ranks)


def _could_be_ranks(numbers: list[float]) -> bool:
    """Tells whether these are whole numbers that start at 0 or 1, or go on without a gap from an earlier topic."""
    lowest = min(numbers)
    has_no_gap = max(numbers) - lowest + 1 == len(set(numbers)) == len(numbers)
    return all(map(float.is_integer, numbers)) and (lowest in (0, 1) or has_no_gap)


def _advice(orders: Iterable[str]) -> str:
    meanings = {"rank": "", "distance": " for the lowest first", "score": " for the highest first"}
    first, *others = orders
    alternatives = "".join(f", or {each!r}{meanings[each]}" for each in others)
    return f"pass order={first!r} (--order {first}){meanings[first]}{alternatives}"


class BareColumn:
    """Watches a third column without a name. Whole numbers are ranks if they count from 0 or 1 in every topic."""

    def __init__(self) -> None:
        self._not_counting: dict[str, None] = {}
        self._counts_down: dict[str, bool] = {}
        self._highest = 0.0

    def add(self, topic: str, numbers: list[float]) -> None:
        """Takes a topic's whole numbers. A topic that comes again replaces itself."""
        ascending = sorted(numbers)
        lowest, highest = ascending[0], ascending[-1]
        self._highest = max(self._highest, highest)
        if lowest in (0, 1) and len(set(numbers)) == len(numbers) == highest - lowest + 1:
            self._not_counting.pop(topic, None)
        else:
            self._not_counting[topic] = None
        if len(numbers) > 1:
            self._counts_down[topic] = numbers == ascending[::-1]

    def ambiguity(self) -> str:
        """Says why the numbers cannot be taken for ranks. It is empty if they can."""
        if self._not_counting:
            reason = f"in topic {quoted(next(iter(self._not_counting)))} they do not count 1, 2, 3, ..."
        elif self._counts_down and self._highest == 1:
            reason = "they are all 0 or 1"
        elif self._counts_down and all(self._counts_down.values()):
            reason = "they count down, as scores would"
        else:
            return ""
        return (
            f"cannot tell whether the whole numbers in the third column are ranks or scores: {reason}; "
            "pass order='rank' or 'score' (--order), or add the header line `qid docid rank` or `qid docid score`"
        )
