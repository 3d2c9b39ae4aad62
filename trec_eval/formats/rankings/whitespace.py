# SPDX-License-Identifier: MIT
"""The fast reader for columns separated by white space.

A block is split once and columns are taken by slicing: no statement runs per line. There are three ways, each for what
the one before cannot prove regular. Where topics are deep, all that a topic's lines share is cut out before splitting.
Otherwise the block's outline must show the same separators on every line, or its line ends, kept as tokens, must fall
at every (width + 1)th place. Any other block is split line by line.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ..._lazy import Any
from ..tables.batches import Batch, Stretches, across, strided, wrong_width
from ..tables.source import Source
from ..tables.values import is_number

_MARK, _FEW_LINES = " \0 ", 32
_TAB_TO_SPACE, _PRINTABLE = bytes.maketrans(b"\t", b" "), bytes(range(33, 256))


def _spaced(text: str) -> str:
    # Not str.split(), which also cuts ids at no-break spaces and other Unicode blanks.
    return text.replace("\t", " ").replace("\v", " ").replace("\f", " ")


def fields(line: str) -> list[str]:
    return list(filter(None, _spaced(line).split(" ")))


def tab_fields(line: str) -> list[str]:
    """Splits a line at its tabs alone, so that an id may hold spaces."""
    return list(filter(None, (field.strip(" ") for field in line.split("\t"))))


def batches(source: Source, header: list[str], tag: str) -> Iterator[Batch]:
    """Yields the file's rows in batches of columns. `tag` is the tag on a TREC run's first lines."""
    for lines, block, column in source.blocks(
        cut=lambda text: _by_topic(text, header, tag) or _regular(text, len(header))
    ):
        yield (column, lines) if column else _line_by_line(source, header, tag, lines, block)


def _by_topic(block: str, header: list[str], tag: str) -> tuple[int, Callable[[int], Any]] | None:
    """Splits a block of deep topics. Gives the number of its lines and its columns, or None if it is not regular.

    There is a tag for each topic, not for each row. An empty value is left to fail as a number.
    """
    text, width = _spaced(block), len(header)
    # The columns from `first` up to `stop` vary within a topic. The others are the same on all its lines.
    first = 2 if header[1] in ("Q0", "iteration") else 1
    stop = width - 1 if header[-1] == "tag" else width
    topics: list[tuple[str, int]] = []
    seconds: list[tuple[str, int]] = []
    bodies, tags, start, has_remarks = [], [], 0, False
    while start < len(text):
        row = text[start : text.index("\n", start)].split(" ")
        if not all(row):
            return None
        if len(row) != width:
            if "\t" in block or _fault(row, width, tag) is not None:
                return None
            has_remarks = True
        stretch = _without_shared_text(text, start, " ".join([*row[:first], ""]), " ".join(["", *row[stop:]]))
        if stretch is None:
            return None
        body, count, start = stretch
        is_inner = topics and start < len(text)  # The block's ends may cut a deep topic short.
        if count < _FEW_LINES and is_inner:
            return None  # Only because the other way is then quicker.
        topics.append((row[0], count))
        seconds.append((row[1], count))
        bodies.append(body)
        tags += row[stop:width]
    total = sum(count for _, count in topics)
    varying = _columns_between_marks(_MARK.join(bodies), total, stop - first)
    if varying is None or (has_remarks and not "".join(varying[1]).isdecimal()):
        return None
    columns = {0: Stretches(topics), 1: Stretches(seconds), **dict(enumerate(varying, first)), stop: tags}
    return total, columns.__getitem__


def _without_shared_text(text: str, start: int, opening: str, closing: str) -> tuple[str, int, int] | None:
    """Cuts from one topic's lines the text that they all open and close with, and puts a mark between them.

    That proves the text to be shared, counts the lines, and leaves fewer tokens to make. The mark is a NUL, which no
    block holds. Gives what is left, the number of lines and where the next line starts, or None if the lines differ.
    """
    joint, end = f"{closing}\n{opening}", _end_of_stretch(text, start, opening)
    whole = text[start + len(opening) : end - len(closing)]
    body = whole.replace(joint, _MARK)
    saved_at_a_joint = len(joint) - len(_MARK)
    if "\n" in body or not saved_at_a_joint or not text.endswith(closing, start, end):
        return None
    return body, (len(whole) - len(body)) // saved_at_a_joint + 1, end + 1


def _columns_between_marks(text: str, rows: int, width: int) -> list[list[str]] | None:
    """Splits rows that have marks between them. Gives None for another width, or an empty cell before the last."""
    tokens, stride = text.split(" "), width + 1
    if len(tokens) != stride * rows - 1 or tokens[width::stride].count("\0") != rows - 1:
        return None
    columns = [tokens[at::stride] for at in range(width)]
    return columns if all(map(all, columns[:-1])) else None


def _end_of_stretch(text: str, start: int, opening: str) -> int:
    """Finds where the last of the nearby lines with this opening ends."""
    reach = 4096
    while (line := text.find("\n", start + reach) + 1) and text.startswith(opening, line):
        reach *= 2
    return text.index("\n", max(text.rfind("\n" + opening, start, start + reach + len(opening)) + 1, start))


def _regular(block: str, width: int) -> tuple[int, Callable[[int], Any] | None]:
    # The outline is what remains without the printable characters, with tabs as spaces.
    outline = block.encode().translate(_TAB_TO_SPACE, _PRINTABLE)
    count = len(outline) // width
    if outline == (b" " * (width - 1) + b"\n") * count and block.isascii():
        # No line can have more than `width` fields, so if the total is right, none has fewer.
        tokens, stride = block.split(), width
    else:
        count = outline.count(b"\n")
        tokens, stride = list(filter(None, _spaced(block).replace("\n", " \n ").split(" "))), width + 1
        if tokens[width::stride].count("\n") != count:
            return count, None
    return count, strided(tokens, stride) if len(tokens) == stride * count else None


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
    """Says what to add to the error for a row of another width. Gives None for a TREC line that ends in remarks."""
    if width != 6 or len(row) < width:
        return ""
    if len(row) >= 11 and row[1] in row[6:8]:
        return "; two lines have run together"
    shifted = row[-1] == tag != row[5] and is_number(row[5])
    return "; an id may hold a space only between tabs" if shifted or not is_number(row[3]) else None
