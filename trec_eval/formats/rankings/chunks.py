# SPDX-License-Identifier: MIT
"""Runs of chunks, to be scored by judgments of documents: a document ranks where its best chunk does."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property

from ..._lazy import Any
from ...errors import InputError, listed, quoted
from ..tables import values
from ..tables.batches import Table
from ..tables.source import Source, is_file
from . import whitespace
from .retrieved import Retrieved

_SAME = "same"
# The names of a map's columns, as `roles.plain` gives them. The first that a table has counts.
_CHUNK_NAMES = ("chunkid", "chunk", "passageid", "pid", "id")
_DOCUMENT_NAMES = ("docno", "docid", "documentid", "document", "doc")


class Chunks:
    """The rule that gives each chunk's document: a separator, "same", a mapping, or a file that holds a mapping."""

    def __init__(self, rule: Any, encoding: str) -> None:
        self._separator = ""
        self._map: dict[str, str] = {}
        self.ids_repeat = isinstance(rule, str) and rule == _SAME
        if not isinstance(rule, str):
            self._map = _read_map(rule, encoding) if is_file(rule) else _checked_map(rule)
        elif not self.ids_repeat:
            self._separator = _checked_separator(rule)

    @cached_property
    def signature(self) -> str:
        """Tells this rule from every other. Saved results hold it."""
        if not self._map:
            return _SAME if self.ids_repeat else f"separator {self._separator}"
        import hashlib
        import json

        return f"map {hashlib.sha256(json.dumps(self._map, sort_keys=True).encode()).hexdigest()}"

    def documents_of(self, topic: str, chunks: Sequence[str]) -> Sequence[str]:
        """Gives the document of each chunk. An id without the separator is a whole document."""
        if separator := self._separator:
            return [chunk.rpartition(separator)[0] or chunk for chunk in chunks]
        if self.ids_repeat:
            return chunks
        try:
            return list(map(self._map.__getitem__, chunks))
        except KeyError as error:
            raise InputError(
                f"topic {quoted(topic)}: the chunk map lacks the chunk {quoted(error.args[0])}; it has chunks such as "
                f"{quoted(next(iter(self._map)))}"
            ) from None

    def merged(self, topic: str, chunks: Retrieved) -> BestChunks:
        """Turns one topic's chunks into their documents."""
        return BestChunks(chunks, self.documents_of(topic, chunks.documents))


class BestChunks(Retrieved):
    """The documents of a ranking of chunks, each with the score of its best chunk."""

    __slots__ = ("_chunks", "_documents_of_chunks")

    def __init__(self, chunks: Retrieved, documents: Sequence[str]) -> None:
        self._chunks, self._documents_of_chunks = chunks, documents
        scores = list(chunks.scores)
        falling = sorted(scores, reverse=True)
        best_first: Iterable[str] = documents
        if falling != scores:
            best_first = map(documents.__getitem__, sorted(range(len(scores)), key=scores.__getitem__, reverse=True))
        best: dict[str, float] = {}
        deque(map(best.setdefault, best_first, falling), maxlen=0)  # No statement runs per chunk.
        super().__init__(list(best), list(best.values()), best)

    def _best_rows(self) -> dict[str, int]:
        """Finds the position of each document's best chunk. Chunks that tie go by id, as documents do."""
        keys = list(zip(self._chunks.scores, self._chunks.documents))
        return {self._documents_of_chunks[row]: row for row in sorted(range(len(keys)), key=keys.__getitem__)}

    def best_chunks(self) -> dict[str, str]:
        chunks = self._chunks.documents
        return {document: chunks[row] for document, row in self._best_rows().items() if chunks[row] != document}

    def beside_documents(self, cells: Sequence[Any]) -> list[Any]:
        """Takes a cell for each chunk, and gives the best chunk's cell for each document."""
        rows = self._best_rows()
        return [cells[rows[document]] for document in self.documents]


def _checked_separator(separator: str) -> str:
    if not separator:
        raise InputError(f"chunks (--chunks) is empty; give a separator such as '#', or {_SAME!r}")
    if os.path.isfile(separator):
        raise InputError(
            f"chunks (--chunks) takes a separator, and {quoted(separator)} is a file; give a map as a pathlib.Path "
            "(--chunk-map)"
        )
    return separator


def _checked_map(mapping: Any) -> dict[str, str]:
    if not hasattr(mapping, "items"):
        raise InputError(f"chunks must be a separator, {_SAME!r} or {{chunk: document}}; got {quoted(mapping)}")
    pairs = list(mapping.items())
    columns = [[chunk for chunk, _ in pairs], [document for _, document in pairs]]
    batch = columns.__getitem__, range(1, len(pairs) + 1)
    return _map_in(Table(name="chunks", header=["chunk", "document"], batches=lambda: iter([batch]), unit=""))


def _read_map(file: Any, encoding: str) -> dict[str, str]:
    """Reads {chunk: document} in JSON, a table with a column for each, or lines of `chunk document`."""
    from ..tables import json_text

    with Source(file, encoding) as source:
        found = json_text.table_or_value(source) if source.is_json() else _table_of_text(source)
        if isinstance(found, list):
            from ..tables.objects import of_rows

            found = of_rows(source.name, found)
        try:
            return _map_in(found) if isinstance(found, Table) else _checked_map(found)
        except InputError as error:
            error.path = source.name
            raise


def _table_of_text(source: Source) -> Table:
    from ..tables import delimited

    head = [(number, line, next(filter(line.__contains__, "\t,;"), " ")) for number, line in source.head()]
    for number, line, mark in head:
        cells = delimited.cells(line, mark)
        is_first = number == head[0][0]  # Below a title, a header must name both columns.
        if _position(cells, _DOCUMENT_NAMES) is not None and (is_first or _position(cells, _CHUNK_NAMES) is not None):
            return delimited.table(source, mark, cells, number + 1, named=True)
    _, line, mark = head[0]
    header = ["chunk", "document"]
    if mark == " " or (mark == "\t" and '"' not in line):
        return Table(
            name=source.name, header=header, batches=lambda: whitespace.batches(source, header, ""), unit="line"
        )
    return delimited.table(source, mark, header, 1, named=False, c_comments=True)


def _position(header: Sequence[object], known: Iterable[str]) -> int | None:
    from ..roles import plain

    names = list(map(plain, header))
    return next((names.index(name) for name in known if name in names), None)


def _columns_of(table: Table) -> tuple[int, int]:
    """Finds the columns of chunks and of documents. Of two columns, that of chunks may have any name."""
    chunk, document = _position(table.header, _CHUNK_NAMES), _position(table.header, _DOCUMENT_NAMES)
    if len(table.header) == 2:
        return (1, 0) if document == 0 or chunk == 1 else (0, 1)
    if chunk is None or document is None:
        raise table.error(f"a chunk map needs the columns chunk_id and doc_id; found {listed(table.header)}")
    return chunk, document


def _map_in(table: Table) -> dict[str, str]:
    """Reads a table of chunks. A chunk may come again, but only with the same document."""
    positions = _columns_of(table)
    mapping: dict[str, str] = {}
    for column, lines in table.batches():
        chunks, documents = (_ids(table, column(at), lines) if lines else () for at in positions)
        for chunk, document, line in zip(chunks, documents, lines):
            if mapping.setdefault(chunk, document) != document:
                raise table.error(
                    f"the chunk {quoted(chunk)} has two documents, {quoted(mapping[chunk])} and {quoted(document)}; "
                    "a chunk map has the chunk first, and then its document",
                    line,
                )
    if not mapping:
        raise table.error("the chunk map is empty")
    return mapping


def _ids(table: Table, cells: Sequence[Any], lines: Sequence[int]) -> Sequence[str]:
    try:
        return values.identifiers(cells)
    except TypeError:
        ids = []
    for cell, line in zip(cells, lines):
        try:
            ids.append(values.identifier(cell, "id in the chunk map"))
        except InputError as error:
            raise table.error(error.message, line) from None
    return ids
