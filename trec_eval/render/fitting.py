# SPDX-License-Identifier: MIT
"""Fits tables to the user's style and to a width: reprints their digits, and turns, splits and measures them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby, repeat

from ..errors import visible
from .document import Cell, Document, Style, Table, as_cell, decimal, sentences

# Rounded up from Computer Modern. Other characters take half an em.
_EMS = {
    **dict.fromkeys("ijl.,:;!|'[]", 0.28),
    **dict.fromkeys(" -ft", 0.36),
    **dict.fromkeys("rsI()", 0.4),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZw@+<>=&", 0.78),
    **dict.fromkeys("m%#", 0.84),
    **dict.fromkeys("MW", 1.03),
}


@lru_cache(maxsize=1024)
def ems(text: str) -> float:
    """About how wide the text is in a proportional font."""
    text = visible(text)
    others = repeat(0.5) if text.isascii() else (0.5 if c.isascii() else 0.7 if c < "\u2000" else 1 for c in text)
    return sum(map(_EMS.get, text, others))


def spans(table: Table) -> list[tuple[str, int]]:
    """Each heading above the header, and the number of columns below it. Empty if there is none."""
    return [(name, len(list(run))) for name, run in groupby(table.groups)] if any(table.groups) else []


def full_header(table: Table) -> list[str]:
    """Each column's heading, after that of its group."""
    groups = table.groups or [""] * len(table.header)
    return [f"{group} {name}".strip() if group else name for group, name in zip(groups, table.header)]


def label_columns(table: Table) -> int:
    """How many columns name the row: the leading text, which may follow a rank."""
    numeric = table.numeric_columns()
    return next((at for at in range(1, len(numeric)) if numeric[at]), 1)


def transposed(table: Table) -> Table:
    """Rows become columns, and grouped columns become grouped rows."""
    labels = label_columns(table)
    names = [" ".join(filter(None, (as_cell(cell).text for cell in row[:labels]))) for row in table.rows]
    rows: list[list[Cell | str]] = [list(column) for column in zip(table.header, *table.rows)][labels:]
    grouped = any(table.groups[labels:])
    if grouped:
        groups = table.groups[labels:]
        for row, group, before in zip(rows, groups, ["", *groups]):
            row[:1] = ["" if group == before else group, row[0]] if group else [row[0], ""]
    header = [*(table.corner or [""] * (1 + grouped)), *names]
    return table.replace(header=header, rows=rows, groups=(), grouped_rows=grouped, turnable=False)


def turned_to_fit(table: Table, width: Callable[[Table], float], room: float) -> Table:
    """A table that is too wide, transposed if it may be and that makes it narrower."""
    if (any(table.groups) if table.turnable is None else table.turnable) and width(table) > room:
        return min(table, transposed(table), key=width)
    return table


def split_to_fit(table: Table, width: Callable[[Table], float], room: float) -> list[Table]:
    """Tables that share out the columns. Each repeats those that name the row, and a group stays whole if it can."""
    if width(table) <= room:
        return [table]
    labels = list(range(label_columns(table)))
    parts: list[list[int]] = [[]]
    others = range(len(labels), len(table.header))
    for _, run in groupby(others, lambda at: (table.groups and table.groups[at]) or at):
        group = list(run)
        whole = width(_with_columns(table, labels + group)) <= room
        for columns in [group] if whole else [[at] for at in group]:
            if parts[-1] and width(_with_columns(table, labels + parts[-1] + columns)) > room:
                parts.append([])
            parts[-1] += columns
    return [_with_columns(table, labels + part) for part in parts]


def _with_columns(table: Table, columns: Sequence[int]) -> Table:
    return table.replace(
        header=[table.header[at] for at in columns],
        groups=table.groups and [table.groups[at] for at in columns],
        rows=[[row[at] for at in columns] for row in table.rows],
    )


def widened(table: Table, widths: Sequence[float], measure: Callable[[str], float], gap: float) -> list[float]:
    """The columns' widths, with the last of each group made wide enough for the group's heading."""
    result, end = list(widths), 0
    for name, size in spans(table):
        end += size
        result[end - 1] += max(measure(name) - sum(result[end - size : end]) - gap * (size - 1), 0)
    return result


_IN_PERCENT = "Scores and differences are multiplied by 100."


def styled(document: Document, style: Style) -> Document:
    tables = [with_digits(table, style) for table in document.tables]
    if tables and style.caption is not None:
        # The user's caption replaces ours. The marks still need their key, so that joins the footnote.
        first = tables[0]
        footnote = sentences(first.caption, first.footnote)
        tables[0] = first.replace(title=style.caption, caption="", footnote=footnote)
    if tables and style.transpose is not None:
        tables[0] = transposed(tables[0]) if style.transpose else tables[0].replace(turnable=False)
    return document.replace(tables=tables)


def has_scores(table: Table) -> bool:
    return any(isinstance(cell, Cell) and cell.scores for row in table.rows for cell in row)


def with_digits(table: Table, style: Style) -> Table:
    as_made = style.digits is None and not style.percent
    factor, digits = 100 if style.percent else 1, 2 if style.digits is None else style.digits

    def printed(value: float, sign: str, places: int) -> str:
        return decimal(value, sign, places) if as_made else format(factor * value + 0.0, f"{sign}.{digits}f")

    def reprinted(cell: Cell | str) -> Cell | str:
        if isinstance(cell, str) or not cell.scores or (as_made and cell.spread is None):
            return cell
        texts = [printed(value, "+" if cell.signed else "", cell.places) for value in cell.scores]
        text = texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
        spread = "" if cell.spread is None else f"± {printed(cell.spread, '', cell.places)}"
        return cell.replace(text=text, spread_text=spread)

    if style.percent and has_scores(table):
        table = table.replace(footnote=sentences(_IN_PERCENT, table.footnote))
    return table.replace(rows=[list(map(reprinted, row)) for row in table.rows])
