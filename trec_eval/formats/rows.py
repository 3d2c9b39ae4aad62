# SPDX-License-Identifier: MIT
"""Rows of (topic, document, value), in batches of columns, and their grouping by topic.

Every tabular form ends here, so one piece of code validates values, finds repeated documents and
copes with topics that come back later in the input.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import chain, compress, islice
from sys import intern

from ..errors import InputError, quoted
from . import values
from .stretches import Stretches, stretches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator, Sequence
    from typing import Any

    # Topics (a sequence or `Stretches`), documents, values, and each row's line (or position, in memory).
    Batch = tuple[Any, Sequence[Any], Sequence[Any], Sequence[int]]
    Topics = Iterator[tuple[str, dict[str, Any]]]

BATCH_ROWS = 1000
_CONVERTERS: dict[str, tuple[Callable[[Sequence[Any]], Sequence[Any]], Callable[[object], Any]]] = {
    "score": (values.scores, values.score),
    "rank": (values.scores_of_ranks, values.score_of_rank),
    "grade": (values.grades, values.grade),
}


class Rows:
    """`read` starts from the first row at each call. `role` is "score", "rank" or "grade"."""

    def __init__(
        self,
        read: Callable[[], Iterable[Batch]],
        role: str,
        error: Callable[[str, int], InputError],
        *,
        clean_ids: bool = False,
    ) -> None:
        self._read, self._role, self._error, self._clean_ids = read, role, error, clean_ids

    def _batches(self) -> Iterator[Batch]:
        convert = _CONVERTERS[self._role][0]
        for batch in self._read():
            topics, documents, column, lines = batch
            if not lines:
                continue
            try:
                if not self._clean_ids:
                    topics, documents = values.identifiers(topics), values.identifiers(documents)
                column = convert(column)
            except (TypeError, ValueError, OverflowError):
                topics, documents, column = zip(*map(self._row, *batch))
            yield topics, documents, column, lines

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
                if self._role != "grade":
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
            pairs = zip(batch[1], batch[2])
            for topic, size in batch[0].pairs if isinstance(batch[0], Stretches) else stretches(batch[0]):
                if topic != current:
                    if rows:
                        yield current, documents, rows
                    if topic in seen:
                        yield from self._regrouped(index, chain([batch], batches))
                        return
                    # A result that kept its own copy of each id would fragment memory, and slow later runs.
                    current, documents, rows = intern(topic), {}, 0
                    seen.add(current)
                documents.update(islice(pairs, size))
                rows += size
        if rows:
            yield current, documents, rows

    def _regrouped(self, done: int, rest: Iterable[Batch]) -> Iterator[tuple[str, dict[str, Any], int]]:
        """Hold all remaining rows, then fetch the earlier rows of their topics again."""
        held: dict[str, list[Any]] = defaultdict(list)
        earlier = (_only(batch, held) for batch in islice(self._batches(), done))
        for topics, documents, column, _ in chain(rest, earlier):
            for topic, pair in zip(topics, zip(documents, column)):
                held[topic] += pair
        while held:
            topic, flat = held.popitem()
            yield topic, dict(zip(flat[::2], flat[1::2])), len(flat) // 2

    def _check_repeats(self, topics: Container[str]) -> None:
        """Read again, for the line. A judgment may be repeated, but only with the same grade."""
        first: dict[tuple[str, str], Any] = {}
        for batch in self._batches():
            for topic, document, value, line in zip(*_only(batch, topics)):
                if (topic, document) in first:
                    problem = repeat_problem(self._role, topic, document, first[topic, document], value)
                    if problem:
                        raise self._error(problem, line)
                first[topic, document] = value


def _only(batch: Batch, topics: Container[str]) -> Batch:
    keep = list(map(topics.__contains__, batch[0]))
    kept_topics, documents, column, lines = (list(compress(each, keep)) for each in batch)
    return kept_topics, documents, column, lines


def repeat_problem(role: str, topic: str, document: str, earlier: object, later: object) -> str | None:
    subject = f"topic {quoted(topic)}, document {quoted(document)}"
    if role != "grade":
        return f"{subject}: the document is ranked twice"
    return None if earlier == later else f"{subject}: two grades, {earlier} and {later}"
