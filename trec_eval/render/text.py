# SPDX-License-Identifier: MIT
"""Aligned text for a terminal."""

from __future__ import annotations

from ..errors import visible
from .document import Cell, Document, Table

_WRAP = 100


def render(document: Document) -> str:
    parts = [_table(table) for table in document.tables]
    if document.verdict:
        parts.append("\n".join(map(_wrapped, document.verdict)))
    return "\n\n".join(parts) + "\n"


def width(text: str) -> int:
    """Terminal columns: East Asian letters take two, combining marks none."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _wrapped(sentence: str) -> str:
    from textwrap import fill

    return fill(visible(sentence), _WRAP, break_long_words=False, break_on_hyphens=False)


def _table(table: Table) -> str:
    numeric, marked = table.numeric_columns(), table.marked_columns()
    rows = [list(map(_cell, row, marked)) for row in (table.header, *table.rows)]
    widths = [max(map(width, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * each for each in widths])
    lines = ["  ".join(map(_padded, row, widths, numeric)).rstrip() for row in rows]
    return "\n".join(filter(None, [visible(table.title), *lines, _wrapped(table.caption)]))


def _cell(cell: Cell | str, marked: bool) -> str:
    text, marker = (cell.text, cell.marker) if isinstance(cell, Cell) else (visible(cell), "")
    return f"{text} {marker or ' '}" if marked else text


def _padded(text: str, size: int, right: bool) -> str:
    padding = " " * (size - width(text))
    return padding + text if right else text + padding
