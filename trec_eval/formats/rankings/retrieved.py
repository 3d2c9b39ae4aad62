# SPDX-License-Identifier: MIT
"""What a run retrieved for one topic, as a list of ids and a list of scores, and the order that they give.

Documents go by score, descending, then by id, descending. Python orders text by code point, which is the order of its
UTF-8 bytes. Measures need only the ranks of judged documents, so those are found by bisecting the bare scores, which
take one pass to sort if the run is written best first. Ids are compared only within a tie.

Converting scores is the dearest step in reading a deep ranking, and most are never needed. Unsigned decimals with the
point in the same place sort as text, so `Decimals` proves on the text that the scores never rise. A document's rank is
then its position, and only its neighbours are converted, to find its ties. All other scores go through `float`.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count, islice
from operator import gt, itemgetter

from ..tables import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any, TypeVar

    Grade = TypeVar("Grade")

_TO_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_FEW_SEARCHES = 4  # Up to this many, searching the list for each is quicker than one pass for all.
_MANY_DOCUMENTS = 20
_MANY_SCORES = 200  # With fewer, converting all is quicker than the proof.
_MOST_OF_A_TOP = 0.5  # A top that holds a larger share of the scores saves too little for the proof to pay.
_SCORES_FOR_A_HIT = 16  # Placing one document by its neighbours costs about as much as converting so many scores.


def scores_of_text(cells: list[str]) -> Sequence[float]:
    """Reads one topic's scores from cells without white space. Raises ValueError if one is no number."""
    if len(cells) >= _MANY_SCORES and "." in cells[0] and cells[-1][:1].isdecimal():
        text = f" {' '.join(cells)} ".encode()
        if stops := _stops_of_fixed_widths(text, cells):
            return Decimals(cells, stops)
        if text.translate(None, b"0123456789") == b" ." * len(cells) + b" " and b" . " not in text:
            return Decimals(cells)
    return values.scores(cells)


def _stops_of_fixed_widths(text: bytes, cells: list[str]) -> list[int]:
    """Checks in one comparison for the usual cells: some shaped like the first, and then the rest like the last.

    A shape is a cell with zeros for its digits. Gives where each of the shapes stops, or nothing for other cells.
    """
    first, last = (f"{cell} ".encode().translate(_TO_ZEROS) for cell in (cells[0], cells[-1]))
    if not all(shape.strip(b"0 ") == b"." and b"0" in shape for shape in (first, last)):
        return []
    extra_length = len(text) - 1 - len(cells) * len(last)
    like_first = extra_length // (len(first) - len(last)) if len(first) != len(last) else len(cells)
    if text.translate(_TO_ZEROS) != b" " + first * like_first + last * (len(cells) - like_first):
        return []
    return sorted({like_first, len(cells)})


class Decimals(Sequence[float]):
    """Scores that are converted only when they are asked for. Each cell is digits with one point.

    `stops`, if they are known, end the stretches of cells that have their points in the same place.
    """

    def __init__(self, cells: list[str], stops: Sequence[int] = ()) -> None:
        self._cells, self._stops = cells, stops

    @cached_property
    def _numbers(self) -> list[float]:
        return list(map(float, self._cells))

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[float]:
        return iter(self._numbers)

    def __getitem__(self, at: Any) -> Any:
        return self._numbers[at] if isinstance(at, slice) else float(self._cells[at])

    def first(self, size: int) -> list[float]:
        """Converts only the first scores."""
        return list(map(float, self._cells[:size]))

    @cached_property
    def never_rise(self) -> bool:
        """Tells whether the text alone proves that no score is above the one before it."""
        stops = self._stops or self._find_stops()
        for start, stop in zip([0, *stops], stops):
            alike = self._cells[start:stop]
            if sorted(alike, reverse=True) != alike or (start and self[start] > self[start - 1]):
                return False
        return bool(stops)

    def _find_stops(self) -> list[int]:
        """Finds the stops of cells whose points only ever move to the left. Gives nothing for other cells."""
        cells, stops, start = self._cells, [], 0
        while start < len(cells):
            place = cells[start].index(".")
            stop = self._end_of_place(start, place)
            if not _have_points_at(place, cells[start:stop]):
                return []
            stops.append(stop)
            start = stop
        return stops

    def _end_of_place(self, start: int, place: int) -> int:
        """Bisects for the first cell whose point comes before this place, as 9.5 follows 10.5."""
        low, high = start + 1, len(self._cells)
        while low < high:
            middle = (low + high) // 2
            if self._cells[middle].index(".") < place:
                high = middle
            else:
                low = middle + 1
        return low

    def tie_at(self, position: int) -> range:
        """Finds the positions that have the same score as this one. The scores must never rise."""
        cells, score = self._cells, self[position]
        start, stop = position, position + 1
        while start > 0 and float(cells[start - 1]) == score:
            start -= 1
        while stop < len(cells) and float(cells[stop]) == score:
            stop += 1
        return range(start, stop)


def _have_points_at(place: int, cells: list[str]) -> bool:
    try:
        return list(map(itemgetter(place), cells)).count(".") == len(cells)
    except IndexError:
        return False


class Retrieved:
    """Distinct `documents` with their `scores`, in the order of the input. A higher score is better.

    `index` finds a document at once: it is the set of them, or the user's own {document: score}.
    """

    __slots__ = ("documents", "index", "scores")

    def __init__(self, documents: Sequence[str], scores: Sequence[float], index: set[str] | dict[str, float]) -> None:
        self.documents = documents
        self.scores = scores
        self.index = index

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.documents, self.scores))

    def best_chunks(self) -> dict[str, str]:
        """Names the best chunk of each document, where the run ranks chunks that have ids of their own."""
        return {}

    def keeping(self, flags: Iterable[bool]) -> Retrieved:
        """Drops the documents whose flag is false."""
        flags = list(flags)
        documents = list(compress(self.documents, flags))
        return Retrieved(documents, list(compress(self.scores, flags)), set(documents))

    def without(self, unwanted: Iterable[str]) -> Retrieved:
        """Drops these documents, where it has them."""
        present = set(filter(self.index.__contains__, unwanted))
        if not present:
            return self
        documents, scores, index = list(self.documents), list(self.scores), self.index.copy()
        for position in reversed(self._positions_of(present)):
            del documents[position], scores[position]
        for document in present:
            index.pop(document) if isinstance(index, dict) else index.remove(document)
        return Retrieved(documents, scores, index)

    def top(self, depth: int) -> Retrieved:
        """Keeps the best documents, up to this many."""
        scores = self.scores
        if len(scores) <= depth:
            return self
        if type(scores) is Decimals and depth < _MOST_OF_A_TOP * len(scores) and scores.never_rise:
            size = scores.tie_at(depth - 1).stop  # No later score needs converting.
            head = self.documents[:size]
            return Retrieved(head, scores.first(size), set(head)).top(depth)
        documents = self.best_first()[:depth]
        return Retrieved(documents, sorted(self.scores, reverse=True)[:depth], set(documents))

    def best_first(self) -> list[str]:
        """Lists all documents in the order of their ranks."""
        if all(map(gt, self.scores, self.scores[1:])):  # As runs are written, unless scores tie.
            return list(self.documents)
        return list(map(itemgetter(1), sorted(zip(self.scores, self.documents), reverse=True)))

    def ranks_of(self, grades: Mapping[str, Grade]) -> list[tuple[int, Grade]]:
        """Gives the (rank, grade) of each graded document that was retrieved, best rank first."""
        if len(self.documents) <= _MANY_DOCUMENTS:
            return self._ranks_by_score(self.index, grades) if grades else []
        return self._ranks_in_deep_ranking(grades)

    def _ranks_in_deep_ranking(self, grades: Mapping[str, Grade]) -> list[tuple[int, Grade]]:
        scores, size = self.scores, len(self.documents)
        if 2 * len(grades) > size:  # With deep pools, one sort is quicker.
            return [(rank, grades[each]) for rank, each in enumerate(self.best_first(), 1) if each in grades]
        if isinstance(self.index, dict):
            return self._ranks_by_score(self.index, grades)
        positions = self._positions_of(self.index.intersection(grades))
        if not positions:
            return []
        if type(scores) is Decimals and len(positions) * _SCORES_FOR_A_HIT < size and scores.never_rise:
            return self._ranks_by_position(scores, positions, grades)
        numbers = scores[:]
        return self._ranks_by_score({self.documents[position]: numbers[position] for position in positions}, grades)

    def _ranks_by_score(
        self, index: set[str] | dict[str, float], grades: Mapping[str, Grade]
    ) -> list[tuple[int, Grade]]:
        """Ranks the graded documents that are in `index`, however the scores are ordered."""
        scores = self.scores
        hits = []
        ascending: list[float] = []
        ties: _Ties | None = None
        for document in grades:
            if document in index:
                if not ascending:
                    ascending = scores[::-1]  # type: ignore[assignment]
                    ascending.sort()
                score = index[document] if isinstance(index, dict) else scores[self.documents.index(document)]
                end = bisect_right(ascending, score)
                rank = len(ascending) + 1 - end
                if end > 1 and ascending[end - 2] == score:
                    ties = ties or _Ties(self, ascending)
                    rank += ties.ahead_of(document, score, end)
                hits.append((rank, grades[document]))
        hits.sort()
        return hits

    def _ranks_by_position(
        self, scores: Decimals, positions: list[int], grades: Mapping[str, Grade]
    ) -> list[tuple[int, Grade]]:
        """Ranks the documents at these ascending positions, where the scores never rise."""
        hits = []
        tie = range(0)
        for position in positions:
            if position not in tie:
                tie = scores.tie_at(position)
                tied = sorted(self.documents[tie.start : tie.stop])
            document = self.documents[position]
            hits.append((tie.stop - bisect_left(tied, document), grades[document]))
        return sorted(hits)

    def _positions_of(self, present: set[str]) -> list[int]:
        if len(present) <= _FEW_SEARCHES:
            return sorted(map(self.documents.index, present))
        positions = compress(count(), map(present.__contains__, self.documents))
        return list(islice(positions, len(present)))  # Judged documents are mostly near the top.


class _Ties:
    """Sorts each group of equal scores once, however many judged documents it holds."""

    def __init__(self, retrieved: Retrieved, ascending: list[float]) -> None:
        self._ascending = ascending
        self._groups: dict[int, list[str]] = {}
        self._worst_first = retrieved.documents[::-1]
        if retrieved.scores[::-1] != ascending:
            score_of = retrieved.index if isinstance(retrieved.index, dict) else retrieved.as_dict()
            self._worst_first = sorted(score_of, key=score_of.__getitem__)

    def ahead_of(self, document: str, score: float, end: int) -> int:
        """Counts the documents that win the tie with this one. Their group ends at `end` in the ascending scores."""
        group = self._groups.get(end)
        if group is None:
            group = self._groups[end] = sorted(self._worst_first[bisect_left(self._ascending, score) : end])
        return len(group) - bisect_right(group, document)


NOTHING = Retrieved([], [], set())
