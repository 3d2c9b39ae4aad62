# SPDX-License-Identifier: MIT
"""What a result shows, free of any format. All strings are plain text, to be escaped."""

from __future__ import annotations

import math

from .._records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

HIGHER, LOWER = "▲", "▼"
MARKERS = {1: HIGHER, -1: LOWER, 0: ""}


class Cell(Record):
    """A number, ready to print. A cell that is a plain string is text."""

    text: str
    bold: bool = False
    marker: str = ""


class Table(Record):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    title: str = ""

    def numeric_columns(self) -> list[bool]:
        return [any(isinstance(row[at], Cell) for row in self.rows) for at in range(len(self.header))]

    def marked_columns(self) -> list[bool]:
        return [any(getattr(row[at], "marker", "") for row in self.rows) for at in range(len(self.header))]


class Document(Record):
    title: str
    tables: Sequence[Table]
    verdict: Sequence[str] = ()  # Sentences that state the outcome.


def visible(text: str) -> str:
    """Spell out control characters, which would break a row or command a terminal."""
    if text.isprintable():
        return text
    # Joiners are part of how Persian, Indic scripts and emoji are written.
    return "".join(c if c.isprintable() or c in "\xa0\u3000\u200c\u200d" else ascii(c)[1:-1] for c in text)


def decimal(value: float, sign: str = "") -> str:
    """Four places, as the field reports scores, unless that would hide or swamp the value."""
    if value and not 5e-5 <= abs(value) < 1e9:
        return format(value, sign + ".2e")
    return format(value + 0.0, sign + ".4f")


def number(value: float | None, *, bold: bool = False, marker: str = "") -> Cell:
    return Cell(text="n/a" if value is None else decimal(value), bold=bold, marker=marker)


def difference(value: float, marker: str = "") -> Cell:
    return Cell(text=decimal(value, "+"), marker=marker)


def pvalue(value: float) -> Cell:
    return Cell(text=format(value, ".4g") if value >= 1e-300 else "<1e-300")


def p_clause(value: float) -> str:
    return f"p = {pvalue(value).text}".replace("= <", "< ")


def interval(low: float, high: float, sign: str = "+") -> Cell:
    return Cell(text=f"[{decimal(low, sign)}, {decimal(high, sign)}]")


def count(value: float | None) -> Cell:
    return Cell(text="unreachable" if value is None or math.isinf(value) else f"{value:,}")


def percent(share: float) -> str:
    return f"{100 * share:.12g}%"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
