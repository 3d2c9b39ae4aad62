# SPDX-License-Identifier: MIT
"""GitHub-flavoured Markdown."""

from __future__ import annotations

import re

from ..errors import visible
from .document import Cell, Document, Table

# Inline syntax anywhere; emoji codes; and what would open a list or a heading at the start.
_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]|:(?=\S+:)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)]\s)")


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", visible(text)))


def render(document: Document) -> str:
    parts = [escape(sentence) for sentence in document.verdict]
    for table in document.tables:
        parts += [table.title and f"**{escape(table.title)}**", _table(table), escape(table.caption)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(table: Table) -> str:
    rule = ["---:" if numeric else ":---" for numeric in table.numeric_columns()]
    rows = [list(map(_cell, row)) for row in (table.header, *table.rows)]
    rows.insert(1, rule)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return escape(cell)
    return f"{f'**{cell.text}**' if cell.bold else cell.text} {cell.marker}".rstrip()
