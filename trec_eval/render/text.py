# SPDX-License-Identifier: MIT
"""Aligned text for a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from textwrap import wrap

from ..errors import listed, visible
from .document import Cell, Document, Table, as_cell, sentences
from .fitting import spans, turned_to_fit, widened

_WRAP = 100
_WIDEST_TABLE = 120
_WIDEST_CELL = 70
_MOST_TITLES = 3
_GAP = "  "


def render(document: Document) -> str:
    parts = [_paragraphs(document.verdict), *map(_table, document.tables)]
    parts.append(_paragraphs(f"Note: {note}" for note in document.further_notes()))
    if document.left_out:
        titles = listed(document.left_out, _MOST_TITLES, '"{}"'.format)
        parts.append(_paragraphs([f"More tables, with --full: {titles}."]))
    if document.hint:
        parts.append(f"{_paragraphs(document.hint[:1])}\n  {visible(document.hint[1])}")
    return "\n\n".join(filter(None, parts)) + "\n"


def width(text: str) -> int:
    """Terminal columns: East Asian letters take two, combining marks none."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _wrapped(text: str, most: int) -> list[str]:
    return [text] if len(text) <= most else wrap(text, most, break_long_words=False, break_on_hyphens=False)


def _paragraphs(sentences: Iterable[str]) -> str:
    return "\n".join(line for sentence in sentences for line in _wrapped(visible(sentence), _WRAP))


def _table(table: Table) -> str:
    table = turned_to_fit(table, lambda each: max(map(width, _lines(each))), _WIDEST_TABLE)
    key = sentences(table.caption, table.footnote)
    return "\n".join(filter(None, [_paragraphs([table.title]), *_lines(table), _paragraphs([key])]))


def _lines(table: Table) -> list[str]:
    numeric = table.numeric_columns()
    columns = [_column(cells) for cells in zip(table.header, *table.rows)]
    least = [max(width(line) for cell in column for line in cell) for column in columns]
    widths = [int(each) for each in widened(table, least, lambda name: width(visible(name)), len(_GAP))]
    header, *rows = zip(*columns)
    lines = [
        _GAP.join(map(_padded, line, widths, numeric))
        for row in (header, [["-" * each] for each in widths], *rows)
        for line in zip_longest(*row, fillvalue="")
    ]
    headings, rules, end = [], [], 0
    for name, size in spans(table):
        end += size
        room = sum(widths[end - size : end]) + len(_GAP) * (size - 1)
        headings.append(_padded(" " * ((room - width(visible(name))) // 2) + visible(name), room, False))
        rules.append(("-" if name else " ") * room)
    return [line.rstrip() for line in (_GAP.join(headings), _GAP.join(rules), *lines)]


def _column(values: Sequence[Cell | str]) -> list[list[str]]:
    """The lines of each cell. Marks get room of their own, so that digits stay aligned."""
    cells = list(map(as_cell, values))
    marks = [f"{cell.spread_text} {cell.marker}{cell.letters}".strip() for cell in cells]
    room = max(map(len, marks))
    return [
        _wrapped(visible(cell.text), _WIDEST_CELL) or [""] if not room else [f"{visible(cell.text)} {mark:{room}}"]
        for cell, mark in zip(cells, marks)
    ]


def _padded(text: str, size: int, right: bool) -> str:
    padding = " " * (size - width(text))
    return padding + text if right else text + padding
