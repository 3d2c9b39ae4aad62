# SPDX-License-Identifier: MIT
"""Apply the user's choice of digits, caption and orientation to a document."""

from __future__ import annotations

from .document import Cell, Document, Table, decimal
from .layout import transposed
from .report import Style

_IN_PERCENT = "Scores and differences are multiplied by 100."


def styled(document: Document, style: Style) -> Document:
    tables = [with_digits(table, style) for table in document.tables]
    if tables and style.caption is not None:
        tables[0] = tables[0].replace(title=style.caption)  # The table's own caption is the key, and stays.
    if tables and style.transpose is not None:
        tables[0] = transposed(tables[0]) if style.transpose else tables[0].replace(turnable=False)
    return document.replace(tables=tables)


def has_scores(table: Table) -> bool:
    return any(isinstance(cell, Cell) and cell.scores for row in table.rows for cell in row)


def with_digits(table: Table, style: Style) -> Table:
    as_made = style.digits is None and not style.percent
    factor, digits = 100 if style.percent else 1, 2 if style.digits is None else style.digits

    def printed(value: float, sign: str = "") -> str:
        return decimal(value, sign) if as_made else format(factor * value + 0.0, f"{sign}.{digits}f")

    def reprinted(cell: Cell | str) -> Cell | str:
        if isinstance(cell, str) or not cell.scores or (as_made and cell.spread is None):
            return cell
        texts = [printed(value, "+" if cell.signed else "") for value in cell.scores]
        text = texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
        return cell.replace(text=text, spread_text="" if cell.spread is None else f"± {printed(cell.spread)}")

    caption = f"{_IN_PERCENT} {table.caption}".strip() if style.percent and has_scores(table) else table.caption
    return table.replace(rows=[list(map(reprinted, row)) for row in table.rows], caption=caption)
