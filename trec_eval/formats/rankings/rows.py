# SPDX-License-Identifier: MIT
"""Rows of (topic, document, value), in batches of columns, and their grouping by topic.

Every tabular form ends here, so one piece of code validates values, finds repeated documents and
copes with topics that come back later in the input.
"""

from __future__ import annotations

from collections import defaultdict, deque
from itertools import chain, compress, islice
from sys import intern

from ...errors import InputError, quoted
from ..tables import values
from ..tables.table import Stretches, stretches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator, Sequence
    from typing import Any

    # Topics (a sequence or `Stretches`), documents, values, the number of each row, and perhaps its rank.
    Batch = tuple[Any, Sequence[Any], Sequence[Any], Sequence[int], Sequence[Any]]
    Topics = Iterator[tuple[str, dict[str, Any]]]

GRADES = ("grade", "fractional grade")
_CONVERTERS: dict[str, tuple[Callable[[Sequence[Any]], Sequence[Any]], Callable[[object], Any]]] = {
    "score": (values.scores, values.score),
    "rank": (values.scores_of_ranks, values.score_of_rank),
    "distance": (values.scores_of_distances, values.score_of_distance),
    "grade": (values.grades, values.grade),
    "fractional grade": (values.fractional_grades, values.fractional_grade),
}


class Rows:
    """`read` starts from the first row at each call. `role`, a key of `_CONVERTERS`, says what the values are.

    `ranks` holds, for the topic last yielded, the ranks that came with its rows. `why_two_grades` may add to
    that error. With `only_order`, scores may come as any keys that sort as they do within a topic.
    """

    def __init__(
        self,
        read: Callable[[], Iterable[Batch]],
        role: str,
        error: Callable[[str, int], InputError],
        *,
        clean_ids: bool = False,
        only_order: bool = False,
        why_two_grades: Callable[[], str] = str,
    ) -> None:
        self._read, self._role, self._error, self._clean_ids = read, role, error, clean_ids
        self._why_two_grades = why_two_grades
        self._keys = values.SortKeys() if only_order and role == "score" else None
        self.ranks: list[Any] = []

    def _batches(self) -> Iterator[Batch]:
        convert = self._keys or _CONVERTERS[self._role][0]
        for topics, documents, column, lines, ranks in self._read():
            if not lines:
                continue
            try:
                if not self._clean_ids:
                    topics, documents = values.identifiers(topics), values.identifiers(documents)
                column = convert(column)
            except (TypeError, ValueError, OverflowError):
                topics, documents, column = zip(*map(self._row, topics, documents, column, lines))
            yield topics, documents, column, lines, ranks

    def _row(self, topic: object, document: object, value: object, line: int) -> tuple[str, str, Any]:
        try:
            return (
                values.identifier(topic, "topic id"),
                values.identifier(document, "document id"),
                _CONVERTERS[self._role][1](value),
            )
        except InputError as error:
            raise self._error(f"topic {quoted(topic)}, document {quoted(document)}: {error}", line) from None

    def by_topic(self) -> Topics:
        """Yield each topic with its {document: value}, holding one at a time where the input allows.

        A topic that comes back later is yielded again, whole: the later one replaces the earlier.
        """
        repeats: set[str] = set()
        for topic, documents, rows in self._grouped():
            if len(documents) < rows:
                repeats.add(topic)
                if self._role not in GRADES:
                    break
            yield topic, documents
        if repeats:
            self._check_repeats(repeats)

    def _grouped(self) -> Iterator[tuple[str, dict[str, Any], int]]:
        seen: set[str] = set()
        current, rows = "", 0
        documents: dict[str, Any] = {}
        batches = self._batches()
        for index, batch in enumerate(batches):
            pairs, ranks = zip(batch[1], batch[2]), iter(batch[4]) if batch[4] else None
            for topic, size in batch[0].pairs if isinstance(batch[0], Stretches) else stretches(batch[0]):
                if topic != current:
                    if rows:
                        yield current, documents, rows
                    if topic in seen:
                        if self._keys:
                            self._keys.use_numbers()
                            batch = batch[0], batch[1], list(map(float, batch[2])), batch[3], batch[4]
                        yield from self._regrouped(index, chain([batch], batches))
                        return
                    # A result that kept its own copy of each id would fragment memory, and slow later runs.
                    # Slicing makes plain text of a subclass, such as NumPy's.
                    current, documents, rows = intern(topic[:]), dict(islice(pairs, size)), 0
                    seen.add(current)
                    if ranks:
                        self.ranks = []
                elif values.SortKeys.are_comparable(earlier := next(iter(documents.values())), batch[2][0]):
                    documents.update(islice(pairs, size))
                else:
                    stale = list(documents.items()) if isinstance(earlier, str) else []
                    documents.update((name, float(key)) for name, key in chain(stale, islice(pairs, size)))
                rows += size
                if ranks:
                    self.ranks += islice(ranks, size)
        if rows:
            yield current, documents, rows

    def _regrouped(self, done: int, rest: Iterable[Batch]) -> Iterator[tuple[str, dict[str, Any], int]]:
        """Hold all remaining rows, then fetch the earlier rows of their topics again."""
        held: dict[str, list[Any]] = defaultdict(list)
        held_ranks: dict[str, list[Any]] = defaultdict(list)
        earlier = (_only(batch, held) for batch in islice(self._batches(), done))
        for topics, documents, column, _, ranks in chain(rest, earlier):
            deque(map(list.extend, map(held.__getitem__, topics), zip(documents, column)), maxlen=0)
            for topic, rank in zip(topics, ranks):
                held_ranks[topic].append(rank)
        while held:
            topic, flat = held.popitem()
            self.ranks = held_ranks.pop(topic, [])
            yield topic, dict(zip(flat[::2], flat[1::2])), len(flat) // 2

    def _check_repeats(self, topics: Container[str]) -> None:
        """Read again, for the line. A judgment may be repeated, but only with the same grade."""
        first: dict[tuple[str, str], Any] = {}
        for batch in self._batches():
            for topic, document, value, line in zip(*_only(batch, topics)[:4]):
                if (topic, document) in first:
                    subject = f"topic {quoted(topic)}, document {quoted(document)}"
                    if self._role not in GRADES:
                        raise self._error(f"{subject}: the document is ranked twice", line)
                    if first[topic, document] != value:
                        problem = f"two grades, {first[topic, document]} and {value}{self._why_two_grades()}"
                        raise self._error(f"{subject}: {problem}", line)
                first[topic, document] = value


def _only(batch: Batch, topics: Container[str]) -> Batch:
    keep = list(map(topics.__contains__, batch[0]))
    kept_topics, documents, column, lines, ranks = (list(compress(each, keep)) for each in batch)
    return kept_topics, documents, column, lines, ranks
