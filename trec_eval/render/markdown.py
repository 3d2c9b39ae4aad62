# SPDX-License-Identifier: MIT
"""GitHub-flavoured Markdown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

from ..errors import visible
from .document import Cell, Document, Table
from .fitting import full_header

# Inline syntax anywhere; emoji codes; and what would open a list or a heading at the start.
_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]|:(?=\S+:)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)]\s)")


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", visible(text)))


def render(document: Document) -> str:
    """Puts the answer first. The tables that are not the point, and the hint, are folded."""
    verdict = list(map(escape, document.verdict))
    parts = [*verdict[:1], _bullets(verdict[1:])]
    for at, table in enumerate(document.tables):
        title = table.title.strip()
        if at and not table.essential:
            parts += _folded(title or "Details", _table(table), escape(table.key()))
        else:
            parts += [title and f"**{escape(title)}**", _table(table), escape(table.key())]
    parts.append(_bullets(f"**Note:** {escape(note)}" for note in document.further_notes()))
    if document.hint:
        # No text can end an indented block.
        parts += _folded("Look closer", escape(document.hint[0]), f"    {visible(document.hint[1])}")
    return "\n\n".join(filter(None, parts)) + "\n"


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _folded(title: str, *parts: str) -> list[str]:
    return [f"<details><summary>{html.escape(visible(title))}</summary>", *parts, "</details>"]


def _table(table: Table) -> str:
    rule = ["---:" if numeric else ":---" for numeric in table.numeric_columns()]
    # Markdown has one row of headings, and no cell that spans columns.
    rows = [list(map(_cell, row)) for row in (full_header(table), *table.rows)]
    rows.insert(1, rule)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return escape(cell)
    text = cell.text if cell.is_number else escape(cell.text)
    if cell.bold:
        text = f"**{text}**"
    if cell.underline:
        text = f"<ins>{text}</ins>"  # GitHub removes <u>.
    if cell.spread_text:
        text += f" {cell.spread_text}"
    if cell.letters:
        text += f"<sup>{escape(cell.letters)}</sup>"
    return f"{text} {cell.marker}".rstrip()
