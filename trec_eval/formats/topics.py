# SPDX-License-Identifier: MIT
"""The way in for runs and qrels, whatever their form."""

from __future__ import annotations

from ..errors import InputError, quoted
from . import layouts, values, whitespace
from .rows import Rows
from .source import Source, display_name, is_file, without_compression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from .rows import Batch, Topics


class TopicReader:
    """Iterates over (topic, {document: value}); see `Rows.by_topic` for topics that come twice.

    Afterwards `tag` is a TREC run's name for itself. If the file was a saved result, there are no
    topics, and `saved` holds its JSON.
    """

    def __init__(
        self,
        data: object,
        kind: str,
        name: str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        order: str | None = None,
        fractional_grades: bool = False,
        strict_order: bool = True,
    ) -> None:
        self._data, self._kind = data, kind
        self.notes: list[str] = []
        self.name = display_name(data) if is_file(data) else name or kind
        self.tag: str | None = None
        self.saved: dict[str, Any] | None = None

    def __iter__(self) -> Topics:
        if is_file(self._data):
            return self._file()
        from . import memory

        return memory.read_topics(self._data, self._kind, self.name)

    def _file(self) -> Topics:
        with Source(self._data) as source:
            yield from self._json(source) if is_json(source) else self._table(source)

    def _table(self, source: Source) -> Topics:
        layout = layouts.detect(source, self._kind)
        read_columns = whitespace.read_columns
        if layout.delimiter:
            from . import delimited

            read_columns = delimited.read_columns

        def read() -> Iterator[Batch]:
            tag = None
            for columns, lines in read_columns(source, layout):
                if lines and layout.extra == "tag":
                    tag = columns[3][-1]
                elif layout.extra == "rank":
                    _check_ranks(columns[3], lines, source)
                yield columns[0], columns[1], columns[2], lines
            self.tag = tag

        role = "score" if layout.role == "rank or score" else layout.role
        rows = Rows(read, role, source.error, clean_ids=not layout.delimiter)
        if role == layout.role:
            return rows.by_topic()
        from .ranks import ranks_or_scores

        return ranks_or_scores(rows, source)

    def _json(self, source: Source) -> Topics:
        from . import json_text, memory, saved

        first = json_text.first_record(source)
        if first is None:
            data = json_text.read(source)
            if self._kind == "run" and saved.is_saved(data):
                self.saved = data
                return iter(())
            return memory.read_topics(data, self._kind, self.name)
        try:
            keys, role = memory.named_keys(list(first), self._kind)
        except InputError as error:
            raise source.error(error.message, source.head(1)[0][0]) from None

        def read() -> Iterator[Batch]:
            for records, lines in json_text.read_records(source):
                yield memory.pick(records, keys, lines, source.error)

        return Rows(read, role, source.error).by_topic()


def is_json(source: Source) -> bool:
    opening = source.opening()
    if opening and without_compression(source.name).lower().endswith((".json", ".jsonl")):
        return True
    # A title may start with a bracket too.
    return opening[:1] == "{" or (opening[:1] == "[" and opening[1:].lstrip()[:1] in '[{]"')


def _check_ranks(ranks: list[str], lines: Sequence[int], source: Source) -> None:
    """The rank is not used, but a fraction there means that the columns are in another order."""
    if not "".join(ranks).isdecimal():
        for rank, line in zip(ranks, lines):
            if not values.number(rank).is_integer():
                raise source.error(
                    f"expected `topic document rank score`, but the rank {quoted(rank)} is not a whole "
                    "number; a header line can name columns that are in another order",
                    line,
                )


def read_qrels(
    data: object,
    *,
    columns: Mapping[str, str] | None = None,
    fractional_grades: bool = False,
    notes: list[str] | None = None,
) -> dict[str, dict[str, Any]]:
    reader = TopicReader(data, "qrels", columns=columns, fractional_grades=fractional_grades)
    qrels = {topic: grades for topic, grades in reader if grades}
    if not qrels:
        raise InputError("the qrels are empty: there are no judgments", reader.name)
    return qrels
