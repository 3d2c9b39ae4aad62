# SPDX-License-Identifier: MIT
"""Cut a large run into pieces that can be read apart, each of whole topics."""

from __future__ import annotations

import os
from itertools import groupby

from ..._records import Record
from ...errors import InputError
from ..tables.source import MAX_LINE, Source
from .headerless import is_plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

PIECE_BYTES = 1 << 22


class Piece(Record):
    """A path that stands for some of its file's bytes."""

    path: str
    span: range

    def __fspath__(self) -> str:
        return self.path


def pieces(run: object) -> list[Piece]:
    """Cuts a large, plain file that looks grouped by topic, which only reading can prove. Other runs give no pieces."""
    if not isinstance(run, (str, os.PathLike)) or run == "-" or not os.path.isfile(run):
        return []
    path, size, cuts = os.fsdecode(run), os.path.getsize(run), [0]
    if size < 2 * PIECE_BYTES or not _looks_grouped(path):
        return []
    with open(path, "rb") as file:
        while cuts[-1] + PIECE_BYTES < size:
            cuts.append(_end_of_topic(file, cuts[-1] + PIECE_BYTES))
    return [Piece(path=path, span=range(start, stop)) for start, stop in zip(cuts, [*cuts[1:], size]) if start < stop]


def _looks_grouped(path: str) -> bool:
    try:
        with Source(path) as source:
            head = source.head(1000)
            if source.is_json() or source.compression or not is_plain(head):
                return False
    except InputError:
        return False  # The reader will say why.
    topics = [topic for topic, _ in groupby(line.split()[0] for _, line in head)]
    return len(set(topics)) == len(topics)


def _end_of_topic(file: BinaryIO, offset: int) -> int:
    file.seek(offset)
    file.readline(MAX_LINE)
    end, line = file.tell(), file.readline(MAX_LINE)
    topic = line.split(None, 1)[:1]
    while line and line.split(None, 1)[:1] == topic:
        end, line = end + len(line), file.readline(MAX_LINE)
    return end
