# SPDX-License-Identifier: MIT
"""Runs and qrels held in memory: nested dicts, ranked lists, rows and data frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from operator import itemgetter

from ..errors import InputError, quoted
from . import columns, values
from .rows import BATCH_ROWS, Rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    from .rows import Batch, Topics

# Beyond this, integers that differ can be one double, and scores are compared as doubles.
_EXACT = 2.0**53


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and hasattr(data, "shape")


def frame_column(frame: Any, position: int, rows: slice = slice(None)) -> list[Any]:
    series = frame[frame.columns[position]]
    return list(getattr(series, "iloc", series)[rows].to_list())


def read_topics(data: Any, kind: str, name: str) -> Topics:
    """`kind` is "run" or "qrels"; `name` is what errors call the data."""
    try:
        if isinstance(data, Mapping):
            yield from _nested(data, kind)
        elif is_frame(data):
            yield from _frame(data, kind).by_topic()
        elif isinstance(data, Iterable) and not isinstance(data, (str, bytes)):
            yield from _records(list(data), kind).by_topic()
        else:
            raise InputError(f"expected a path, an open file, a dict, rows or a data frame; got {quoted(data)}")
    except InputError as error:
        raise InputError(error.message, name) from None


def _nested(data: Mapping[Any, Any], kind: str) -> Topics:
    is_run = kind == "run"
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
        if type(documents) is dict and "" not in documents:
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
            yield topic, _converted(topic, documents, "score" if is_run else "grade")
        else:
            yield topic, documents if is_run else documents.copy()


def _converted(topic: str, documents: Any, role: str) -> dict[str, Any]:
    pairs = _pairs(topic, documents, role)
    if not pairs:
        return {}
    ids, column = list(map(itemgetter(0), pairs)), list(map(itemgetter(1), pairs))
    batch = ([topic] * len(ids), ids, column, range(len(ids)))
    return dict(Rows(lambda: [batch], role, lambda message, _: InputError(message)).by_topic())[topic]


def _pairs(topic: str, documents: Any, role: str) -> list[Any]:
    if (
        role == "score"
        and hasattr(documents, "to_frame")
        and hasattr(documents, "index")
        and documents.index.dtype.kind == "i"
        and documents.dtype.kind != "f"
    ):
        raise InputError(
            f"topic {quoted(topic)}: this Series could hold documents or scores; use to_list() or to_dict()"
        )
    if hasattr(documents, "items"):
        return list(documents.items())
    if isinstance(documents, Iterable) and not isinstance(documents, (str, bytes, Set)):
        items = list(documents)
        if all(isinstance(item, (tuple, list)) and len(item) == 2 for item in items):
            return items
        if role == "score":
            return list(zip(items, range(len(items), 0, -1)))
    wanted = "{document: score} or a list in rank order" if role == "score" else "{document: grade}"
    raise InputError(f"topic {quoted(topic)} must hold {wanted}; found {quoted(documents)}")


def _row_error(message: str, row: int) -> InputError:
    return InputError(f"row {row + 1}: {message}")


def _spans(count: int) -> Iterator[range]:
    # Slicing a frame costs tens of microseconds, so batches are larger than a file's.
    size = 8 * BATCH_ROWS
    return (range(start, min(start + size, count)) for start in range(0, count, size))


def _frame(frame: Any, kind: str) -> Rows:
    positions, role = columns.locate(list(frame.columns), kind)

    def read() -> Iterator[Batch]:
        for span in _spans(len(frame)):
            topics, ids, column = (frame_column(frame, at, slice(span.start, span.stop)) for at in positions)
            yield topics, ids, column, span

    return Rows(read, role, _row_error)


def _records(records: list[Any], kind: str) -> Rows:
    keys: Sequence[Any] = (0, 1, 2)
    role = "score" if kind == "run" else "grade"
    first = records[0] if records else None
    fields = getattr(first, "_fields", ())
    if isinstance(first, Mapping):
        keys, role = named_keys(list(first), kind)
    elif (
        len(fields) > 3
        or "rank" in fields
        or None not in (columns.find(fields, "topic"), columns.find(fields, "document"))
    ):
        keys, role = columns.locate(fields, kind)
    elif set(map(type, records)) - {tuple, list} or set(map(len, records)) != {3}:
        for row, record in enumerate(records):
            if isinstance(record, (str, bytes)) or not hasattr(record, "__len__") or len(record) != 3:
                raise _row_error(f"expected (topic, document, {role}); found {quoted(record)}", row)

    def read() -> Iterator[Batch]:
        for span in _spans(len(records)):
            yield pick(records[span.start : span.stop], keys, span, _row_error)

    return Rows(read, role, _row_error)


def named_keys(names: list[Any], kind: str) -> tuple[list[Any], str]:
    positions, role = columns.locate(names, kind)
    return [names[position] for position in positions], role


def pick(
    records: list[Any], keys: Sequence[Any], lines: Sequence[int], error: Callable[[str, int], InputError]
) -> Batch:
    """The topic, document and value columns of some records."""
    picked: list[list[Any]] = []
    for key in keys:
        picked.append([])
        try:
            picked[-1].extend(map(itemgetter(key), records))
        except (LookupError, TypeError):
            row = len(picked[-1])
            raise error(f"no field {quoted(key)} in {quoted(records[row])}", lines[row]) from None
    return picked[0], picked[1], picked[2], lines
