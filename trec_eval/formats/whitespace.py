# SPDX-License-Identifier: MIT
"""The fast reader for columns separated by white space.

A block is split once and columns are taken by slicing: no statement runs per line. That is safe if
its outline shows the same separators on every line, or else if the line ends, kept as tokens, fall
at every (width + 1)th place. Any other block is split line by line.
"""

from __future__ import annotations

from .stretches import Stretches, stretches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .layouts import Layout
    from .source import Source

    # The columns, and the line of each row.
    Block = tuple[list[Any], "range | list[int]"]


def _spaced(text: str) -> str:
    # Not str.split(), which also cuts ids at no-break spaces and other Unicode blanks.
    return text.replace("\t", " ").replace("\v", " ").replace("\f", " ")


def fields(line: str) -> list[str]:
    return list(filter(None, _spaced(line).split(" ")))


def read_columns(source: Source, layout: Layout) -> Iterator[Block]:
    """Yield the columns that the layout wants."""
    for lines, block, outline in source.blocks():
        columns = _regular(block, outline, len(lines), layout)
        yield (columns, lines) if columns else _line_by_line(source, layout, lines, block)


def _regular(block: str, outline: bytes, count: int, layout: Layout) -> list[Any] | None:
    width = layout.width
    uniform = outline == (b" " * (width - 1) + b"\n") * count
    if uniform and layout.extra == "tag" and _has_deep_topics(block) and (columns := _trec_run(block)):
        return columns
    if uniform and block.isascii():
        # No line can have more than `width` fields, so if the total is right, none has fewer.
        tokens, stride = block.split(), width
    else:
        tokens, stride = list(filter(None, _spaced(block).replace("\n", " \n ").split(" "))), width + 1
        if tokens[width::stride].count("\n") != count:
            return None
    return [tokens[position::stride] for position in layout.wanted] if len(tokens) == stride * count else None


def _has_deep_topics(block: str) -> bool:
    """Whether lines that are well apart share a topic. This only chooses the quicker of two right ways."""
    starts = (block.rfind("\n", 0, min(offset, len(block) - 1)) + 1 for offset in (0, 1500, 3000))
    first, second, third = (block[start : start + 100].split(None, 1)[:1] for start in starts)
    return second in (first, third)


def _trec_run(block: str) -> list[Any] | None:
    """Splitting at spaces alone leaves each tag joined to the next line's topic: one token less to make,
    and one that repeats. Returns None if a field is empty; an empty score fails as a number."""
    tokens = _spaced(block).split(" ")
    tag = tokens.pop()[:-1]
    documents, scores = tokens[2::5], tokens[4::5]
    joints = stretches(tokens[5::5])
    topics = [(tokens[0], 1)] + [(joint[joint.index("\n") + 1 :], length) for joint, length in joints]
    filled = tag and tokens[0] and all(joint[0] != "\n" != joint[-1] for joint, _ in joints)
    if filled and all(tokens[1::5]) and all(documents) and all(tokens[3::5]):
        return [Stretches(topics), documents, scores, [tag]]
    return None


def _line_by_line(source: Source, layout: Layout, lines: range, block: str) -> Block:
    rows, numbers = [], []
    for number, line in zip(lines, _spaced(block).split("\n")):
        row = line.split(" ")
        if not all(row):
            row = list(filter(None, row))
        if len(row) != layout.width:
            if not row:
                continue
            layout.check_width(row, source, number)
        rows.append(row)
        numbers.append(number)
    return [[row[position] for row in rows] for position in layout.wanted], numbers
