# SPDX-License-Identifier: MIT
"""Rows of runs and qrels, in batches of columns, and their grouping by system and topic.

Every tabular form ends here, so one piece of code validates values, finds repeated documents and
copes with topics that come back later in the input.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, compress, islice
from sys import intern

from ..._lazy import Any
from ...errors import InputError, quoted
from ..tables import values
from ..tables.batches import Stretches, stretches
from .retrieved import scores_of_text

# A system and a topic, with the documents, values and ranks of their rows in the order of the input.
Group = tuple[str, str, list[str], Any, list[Any]]
Held = dict[str, dict[str, list[Any]]]

GRADES = ("grade", "fractional grade")
# By what the values are: how to convert a whole column, and how to convert one value with a clear error.
_CONVERTERS: dict[str, tuple[Callable[[Sequence[Any]], Sequence[Any]], Callable[[object], Any]]] = {
    "score": (values.scores, values.score),
    "rank": (values.scores_of_ranks, values.score_of_rank),
    "distance": (values.scores_of_distances, values.score_of_distance),
    "grade": (values.grades, values.grade),
    "fractional grade": (values.fractional_grades, values.fractional_grade),
}


class Rows:
    """Some rows of one system, as columns. `ranks` is empty unless they stand beside the values."""

    __slots__ = ("documents", "lines", "ranks", "system", "topics", "values")

    def __init__(
        self,
        topics: Any,  # A sequence, or `Stretches`.
        documents: Sequence[Any],
        values: Sequence[Any],
        lines: Sequence[int],
        ranks: Sequence[Any] = (),
        system: str = "",
    ) -> None:
        self.topics, self.documents, self.values = topics, documents, values
        self.lines, self.ranks, self.system = lines, ranks, system

    def _columns(self) -> tuple[Any, ...]:
        return self.topics, self.documents, self.values, self.lines, self.ranks

    def keeping(self, flags: Sequence[bool]) -> Rows:
        """Drops the rows whose flag is false."""
        topics, documents, kept, lines, ranks = (list(compress(column, flags)) for column in self._columns())
        return Rows(topics, documents, kept, lines, ranks, self.system)

    def of_topics(self, topics: Container[str]) -> Rows:
        return self.keeping(list(map(topics.__contains__, self.topics)))

    def by_system(self, systems: Sequence[str]) -> Iterator[Rows]:
        """Divides the rows by a column that names the system of each."""
        positions: dict[str, list[int]] = defaultdict(list)
        for position, system in enumerate(systems):
            positions[system].append(position)
        columns = list(map(list, self._columns()))
        for system, own in positions.items():
            topics, documents, kept, lines, ranks = (each and list(map(each.__getitem__, own)) for each in columns)
            yield Rows(topics, documents, kept, lines, ranks, system)


class Grouping:
    """Gathers rows into topics. `read` starts from the first row at each call.

    `role`, a key of `_CONVERTERS`, says what the values are. A run's values come out as scores, whatever their role.
    """

    def __init__(
        self,
        read: Callable[[], Iterable[Rows]],
        role: str,
        error: Callable[[str, int], InputError],
        *,
        is_plain_text: bool = False,  # Every cell is text and is filled, so ids need no check.
    ) -> None:
        self._read, self._role, self._error, self._is_plain_text = read, role, error, is_plain_text

    def groups(self) -> Iterator[Group]:
        """Yields each topic's rows, holding one topic at a time where the input allows.

        A topic that comes back later is yielded again, whole: the later one replaces the earlier.
        """
        batches = iter(self._read())
        first = list(islice(batches, 1))
        has_deep_topics = bool(first) and isinstance(first[0].topics, Stretches)
        if has_deep_topics and self._is_plain_text and self._role == "score":
            # Deep topics keep their scores as text until they are whole, since few then need converting.
            return map(self._with_scores, self._gathered(chain(first, batches), self._read))
        return self._gathered(map(self._checked, chain(first, batches)), self._checked_batches)

    def _with_scores(self, group: Group) -> Group:
        system, topic, documents, cells, ranks = group
        try:
            return system, topic, documents, scores_of_text(cells), ranks
        except ValueError:
            deque(self._checked_batches(), maxlen=0)  # This raises the error that names the line.
            raise

    def _gathered(self, batches: Iterator[Rows], read_again: Callable[[], Iterable[Rows]]) -> Iterator[Group]:
        seen_by_system: dict[str, set[str]] = defaultdict(set)
        system = topic = ""
        documents: list[str] = []
        numbers: list[Any] = []
        ranks: list[Any] = []
        for batches_done, rows in enumerate(batches):
            seen, stop = seen_by_system[rows.system], 0
            for next_topic, size in _stretches(rows.topics):
                start, stop = stop, stop + size
                if next_topic == topic and rows.system == system:
                    documents += rows.documents[start:stop]
                    numbers += rows.values[start:stop]
                    ranks += rows.ranks[start:stop]
                    continue
                if documents:
                    yield system, topic, documents, numbers, ranks
                # A result that kept its own copy of each id would fragment memory, and slow later runs.
                # Slicing makes plain text of a subclass, such as NumPy's.
                system, topic = rows.system, intern(next_topic[:])
                if topic in seen:
                    yield from self._scattered_groups(islice(read_again(), batches_done), chain([rows], batches))
                    return
                seen.add(topic)
                documents = rows.documents[start:stop]  # type: ignore[assignment]
                numbers = rows.values[start:stop]  # type: ignore[assignment]
                ranks = rows.ranks[start:stop]  # type: ignore[assignment]
        if documents:
            yield system, topic, documents, numbers, ranks

    def _checked_batches(self) -> Iterator[Rows]:
        return map(self._checked, self._read())

    def _checked(self, rows: Rows) -> Rows:
        """Gives the rows with valid ids and converted values. All columns but topics and lines are then lists."""
        convert_column = _CONVERTERS[self._role][0]
        topics, documents = rows.topics, rows.documents
        try:
            if not self._is_plain_text:
                topics, documents = values.identifiers(topics), values.identifiers(documents)
            numbers = convert_column(rows.values)
        except (TypeError, ValueError, OverflowError):
            topics, documents, numbers = zip(*map(self._checked_row, topics, documents, rows.values, rows.lines))
        return Rows(topics, _as_list(documents), _as_list(numbers), rows.lines, _as_list(rows.ranks), rows.system)

    def _checked_row(self, topic: object, document: object, value: object, line: int) -> tuple[str, str, Any]:
        convert = _CONVERTERS[self._role][1]
        try:
            return values.identifier(topic, "topic id"), values.identifier(document, "document id"), convert(value)
        except InputError as error:
            raise self._error(f"topic {quoted(topic)}, document {quoted(document)}: {error}", line) from None

    def _scattered_groups(self, done: Iterable[Rows], rest: Iterable[Rows]) -> Iterator[Group]:
        """Holds all remaining rows, then fetches the earlier rows of their topics again."""
        later, width = self._held(rest)
        earlier, _ = self._held(rows.of_topics(later.get(rows.system, ())) for rows in done)
        for system, topics in later.items():
            for topic in list(topics):
                cells = earlier[system].pop(topic, []) + topics.pop(topic)
                yield system, topic, cells[::width], cells[1::width], cells[2::width] if width == 3 else []

    def _held(self, batches: Iterable[Rows]) -> tuple[Held, int]:
        """Holds rows by system and topic, with their cells end to end. Also returns how many cells a row has."""
        held: Held = defaultdict(lambda: defaultdict(list))
        width = 2
        for rows in batches:
            columns: list[Iterable[Any]] = [rows.documents, rows.values]
            if rows.ranks:
                columns.append(map(intern, rows.ranks) if self._is_plain_text else rows.ranks)  # Topics share ranks.
                width = 3
            # No statement runs per row.
            deque(map(list.extend, map(held[rows.system].__getitem__, rows.topics), zip(*columns)), maxlen=0)
        return held, width

    def repeats(self, system: str, topics: Container[str]) -> Iterator[tuple[str, int, Any, Any]]:
        """Reads again, for each row that repeats a document: its subject, its line, the earlier value and its own."""
        earlier: dict[tuple[str, str], Any] = {}
        for batch in self._checked_batches():
            rows = batch.of_topics(topics if batch.system == system else ())
            for topic, document, value, line in zip(rows.topics, rows.documents, rows.values, rows.lines):
                if (topic, document) in earlier:
                    yield f"topic {quoted(topic)}, document {quoted(document)}", line, earlier[topic, document], value
                earlier[topic, document] = value

    def ranked_twice(self, system: str, topic: str) -> InputError:
        """Makes the error for a topic of a run that has some document twice."""
        subject, line, _, _ = next(self.repeats(system, [topic]))
        advice = "if these rows are its chunks, pass chunks='same' (--chunks same)"
        return self._error(f"{subject}: the document is ranked twice; {advice}", line)

    def grades(self, why_two_grades: Callable[[], str] = str) -> dict[str, dict[str, Any]]:
        """Reads qrels as {topic: {document: grade}}. A judgment may be repeated, but only with the same grade."""
        qrels, with_repeats = {}, set()
        for _, topic, documents, grades, _ in self.groups():
            qrels[topic] = judged = dict(zip(documents, grades))
            if len(judged) < len(documents):
                with_repeats.add(topic)
        for subject, line, earlier, grade in self.repeats("", with_repeats) if with_repeats else ():
            if earlier != grade:
                raise self._error(f"{subject}: two grades, {earlier} and {grade}{why_two_grades()}", line)
        return qrels


def _stretches(topics: Any) -> list[tuple[str, int]]:
    return topics.pairs if isinstance(topics, Stretches) else stretches(topics)


def _as_list(column: Sequence[Any]) -> list[Any]:
    return column if type(column) is list else list(column)
