# SPDX-License-Identifier: MIT
"""The fast reader for columns separated by white space.

A block is split once and columns are taken by slicing: no statement runs per line. That is safe if
its outline shows the same separators on every line, or else if the line ends, kept as tokens, fall
at every (width + 1)th place. Any other block is split line by line.
"""

from __future__ import annotations

from .table import Stretches, across, stretches, strided, wrong_width
from .values import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .source import Source
    from .table import Batch


def _spaced(text: str) -> str:
    # Not str.split(), which also cuts ids at no-break spaces and other Unicode blanks.
    return text.replace("\t", " ").replace("\v", " ").replace("\f", " ")


def fields(line: str) -> list[str]:
    return list(filter(None, _spaced(line).split(" ")))


def tab_fields(line: str) -> list[str]:
    """Where tabs separate the columns, an id may hold spaces."""
    return list(filter(None, (field.strip(" ") for field in line.split("\t"))))


def batches(source: Source, header: list[str], tag: str) -> Iterator[Batch]:
    """`tag` is that of a TREC run's first lines."""
    for lines, block, outline in source.blocks():
        column = _regular(block, outline, len(lines), header)
        yield (column, lines) if column else _line_by_line(source, header, tag, lines, block)


def _regular(block: str, outline: bytes, count: int, header: list[str]) -> Callable[[int], Any] | None:
    width = len(header)
    uniform = outline == (b" " * (width - 1) + b"\n") * count
    if uniform and header[-1] == "tag" and _has_deep_topics(block) and (column := _trec_run(block)):
        return column
    if uniform and block.isascii():
        # No line can have more than `width` fields, so if the total is right, none has fewer.
        tokens, stride = block.split(), width
    else:
        tokens, stride = list(filter(None, _spaced(block).replace("\n", " \n ").split(" "))), width + 1
        if tokens[width::stride].count("\n") != count:
            return None
    return strided(tokens, stride) if len(tokens) == stride * count else None


def _has_deep_topics(block: str) -> bool:
    """Whether lines that are well apart share a topic. This only chooses the quicker of two right ways."""
    starts = (block.rfind("\n", 0, min(offset, len(block) - 1)) + 1 for offset in (0, 1500, 3000))
    first, second, third = (block[start : start + 100].split(None, 1)[:1] for start in starts)
    return second in (first, third)


def _trec_run(block: str) -> Callable[[int], Any] | None:
    """Splitting at spaces alone leaves each tag joined to the next line's topic: one token less to make,
    and one that repeats. Returns None if a field is empty; an empty score fails as a number.

    The tags are not one for each row: those that repeat may be left out.
    """
    tokens = _spaced(block).split(" ")
    last_tag = tokens.pop()[:-1]
    joints: list[Any] = [(*joint.split("\n"), length) for joint, length in stretches(tokens[5::5])]
    topics = [(tokens[0], 1)] + [(topic, length) for _, topic, length in joints]
    tags = [joint[0] for joint in joints] + [last_tag]
    columns: list[Any] = [Stretches(topics), tokens[1::5], tokens[2::5], tokens[3::5], tokens[4::5], tags]
    filled = all(tags) and all(topic for topic, _ in topics) and all(map(all, columns[1:4]))
    return columns.__getitem__ if filled else None


def _line_by_line(source: Source, header: list[str], tag: str, lines: range, block: str) -> Batch:
    rows, numbers, width = [], [], len(header)
    tabbed = block.split("\n") if "\t" in block else None
    for number, spaced in zip(lines, _spaced(block).split("\n")):
        row = spaced.split(" ")
        if not all(row):
            row = list(filter(None, row))
        if len(row) != width:
            if not row:
                continue
            if tabbed and len(cells := tab_fields(tabbed[number - lines.start])) == width:
                row = cells
            elif (problem := _fault(row, width, tag)) is not None:
                raise source.error(wrong_width(header, row) + problem, number)
        rows.append(row)
        numbers.append(number)
    return across(rows), numbers


def _fault(row: list[str], width: int, tag: str) -> str | None:
    """What to add to the error for a row of another width. None for a TREC line with remarks at its end."""
    if width != 6 or len(row) < width:
        return ""
    if len(row) >= 11 and row[1] in row[6:8]:
        return "; two lines have run together"
    shifted = row[-1] == tag != row[5] and is_number(row[5])
    return "; an id may hold a space only between tabs" if shifted or not is_number(row[3]) else None
