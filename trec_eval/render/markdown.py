# SPDX-License-Identifier: MIT
"""GitHub-flavoured Markdown."""

from __future__ import annotations

import re

from ..errors import visible
from .document import Cell, Document, Table
from .fitting import full_header

# Inline syntax anywhere; emoji codes; and what would open a list or a heading at the start.
_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]|:(?=\S+:)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)]\s)")


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", visible(text)))


def render(document: Document) -> str:
    parts = [escape(sentence) for sentence in document.verdict]
    parts += [f"**Note:** {escape(note)}" for note in document.further_notes()]
    for table in document.tables:
        title = table.title.strip()
        parts += [title and f"**{escape(title)}**", _table(table), escape(table.key())]
    if document.hint:
        parts += [escape(document.hint[0]), f"    {visible(document.hint[1])}"]  # No text can end an indented block.
    return "\n\n".join(filter(None, parts)) + "\n"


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
