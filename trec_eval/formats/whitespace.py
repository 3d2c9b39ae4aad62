# SPDX-License-Identifier: MIT
"""The fast reader for columns separated by white space.

A block is split once, with each line end kept as a token, and columns are taken by slicing: no
statement runs per line. Where the line ends do not fall at every (width + 1)th token, the block is
irregular and is split line by line.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .layouts import Layout
    from .source import Source

    # Columns of equal length, and the line of each row.
    Block = tuple[list[list[str]], "range | list[int]"]


def _spaced(text: str) -> str:
    # Not str.split(), which also cuts ids at no-break spaces and other Unicode blanks.
    return text.replace("\t", " ").replace("\v", " ").replace("\f", " ")


def fields(line: str) -> list[str]:
    return list(filter(None, _spaced(line).split(" ")))


def read_columns(source: Source, layout: Layout) -> Iterator[Block]:
    """Yield the columns that the layout wants."""
    width, stride = layout.width, layout.width + 1
    for lines, block in source.blocks():
        tokens = _spaced(block).replace("\n", " \n ").split(" ")
        tokens.pop()
        if not all(tokens):
            tokens = list(filter(None, tokens))
        if len(tokens) == stride * len(lines) and tokens[width::stride].count("\n") == len(lines):
            yield [tokens[position::stride] for position in layout.wanted], lines
        else:
            yield _line_by_line(source, layout, lines, block)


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
