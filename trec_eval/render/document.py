# SPDX-License-Identifier: MIT
"""What a result shows, free of any format. All strings are plain text, to be escaped."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from .._records import Record

HIGHER, LOWER = "▲", "▼"
MARKERS = {1: HIGHER, -1: LOWER, 0: ""}
USUAL_PLACES = 4  # As the field reports scores.


class Cell(Record):
    """A number ready to print, or words that need emphasis. A cell that is a plain string is text."""

    text: str
    # A score or a difference, or the ends of an interval for one. `Style` prints these with its own digits.
    scores: tuple[float, ...] = ()
    spread: float | None = None  # The score's standard deviation over repeats.
    spread_text: str = ""  # "± 0.0040", which styling makes from it.
    places: int = USUAL_PLACES  # The decimals of `scores` and `spread`, unless the user chooses others.
    signed: bool = False
    bold: bool = False
    underline: bool = False
    marker: str = ""  # HIGHER or LOWER.
    letters: str = ""  # A superscript.
    tone: int = 0  # 1 is good news and -1 bad news, where a format has colour.
    more: str = ""  # In HTML, text that opens from the cell.

    @property
    def is_number(self) -> bool:
        return not self.text.replace("inf", "").replace("n/a", "").strip("0123456789+-.,e%/ []<>")


def as_cell(value: Cell | str) -> Cell:
    return _text_cell(value) if isinstance(value, str) else value


@lru_cache(maxsize=1024)
def _text_cell(text: str) -> Cell:
    return Cell(text=text)


class Table(Record):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    title: str = ""
    caption: str = ""  # Two or three sentences that explain the columns and the marks.
    footnote: str = ""  # Further facts, which LaTeX sets under the table and not in its caption.
    essential: bool = False  # A table after the first is shown only in full output, unless it is the point.
    groups: Sequence[str] = ()  # A heading above each column, or "". Equal neighbours share theirs.
    folded: bool = False  # In HTML, only the title shows until it is opened.

    emphasis: str = ""  # The key to bold and underline, for the formats that have them.
    # True lets a table be transposed to fit a page, as grouped columns do. False forbids even the user to.
    turnable: bool | None = None
    corner: Sequence[str] = ()  # Once it is transposed, the headings of the groups, if any, and of the old header.
    summary: str = ""  # The column or group that sums up the others. As a row, it is set apart.
    grouped_rows: bool = False  # The first column names a group in its first row, and is "" in the others.

    def numeric_columns(self) -> list[bool]:
        return [
            any(isinstance(row[at], Cell) and as_cell(row[at]).is_number for row in self.rows)
            for at in range(len(self.header))
        ]

    def key(self) -> str:
        """Gives the caption and the footnote for a format that has bold and underline."""
        return sentences(self.emphasis, self.caption, self.footnote)


class Document(Record):
    title: str
    tables: Sequence[Table]
    verdict: Sequence[str] = ()  # Short paragraphs. The first is the answer, and the last says what to do next.
    outcome: str = ""  # "pass", "regression", "inconclusive" or "unchanged", which HTML tells apart.
    notes: Sequence[str] = ()  # Sentences that change the meaning of the numbers. No format may drop them.
    notes_for_author: Sequence[str] = ()  # Those of the notes that a paper does not print.
    hint: tuple[str, str] | None = None  # A sentence, and the shell command that it recommends.
    left_out: Sequence[str] = ()  # The titles of the tables that full output would add.

    def further_notes(self) -> list[str]:
        """Gives the notes that the verdict has not said already."""
        return [note for note in self.notes if note not in self.verdict]


def sentences(*parts: str) -> str:
    """Joins the parts that are not empty into a paragraph."""
    return " ".join(filter(None, parts))


def places_for(means: Iterable[float]) -> int:
    """Chooses the decimals that suit a measure with these means: 0.4181, 0.00262, 41.81 or 1,148."""
    size = max(map(abs, means), default=0.0)
    if not 1e-7 <= size < math.inf:
        return USUAL_PLACES
    magnitude = math.floor(math.log10(size))
    if magnitude < -2:
        return 2 - magnitude  # Three significant digits.
    return USUAL_PLACES if magnitude < 1 else max(3 - magnitude, 0)


def decimal(value: float, sign: str = "", places: int = USUAL_PLACES) -> str:
    """Prints a value with so many decimals, unless that would hide or swamp it."""
    if value and places < USUAL_PLACES and abs(value) < 10**-places:
        places = USUAL_PLACES
    if value and not 0.5 * 10**-places <= abs(value) < 1e9:
        return format(value, sign + ".2e")
    return format(value + 0.0, f"{sign},.{places}f")


def score(value: float | None, places: int = USUAL_PLACES) -> Cell:
    """Makes the cell of a value in the units of a measure. A dash stands for none."""
    return Cell(text="-") if value is None else Cell(text=decimal(value, "", places), scores=(value,), places=places)


def number(value: float | None) -> Cell:
    return Cell(text="n/a" if value is None else decimal(value))


def difference(value: float, marker: str = "", places: int = USUAL_PLACES) -> Cell:
    return Cell(text=decimal(value, "+", places), scores=(value,), signed=True, marker=marker, places=places)


def pvalue(value: float) -> Cell:
    return Cell(text=format(value, ".4g") if value >= 1e-300 else "<1e-300")


def p_clause(value: float) -> str:
    return f"p = {pvalue(value).text}".replace("= <", "< ")


def interval(low: float, high: float, sign: str = "+", places: int = USUAL_PLACES) -> Cell:
    text = f"[{decimal(low, sign, places)}, {decimal(high, sign, places)}]"
    return Cell(text=text, scores=(low, high), signed=bool(sign), places=places)


def count(value: float | None) -> Cell:
    return Cell(text="unreachable" if value is None or math.isinf(value) else f"{value:,}")


def percent(share: float) -> str:
    return f"{100 * share:.12g}%"


class Style(Record):
    """The options of `Result.styled`. Reports read `markers`; the renderers apply the rest."""

    digits: int | None = None
    percent: bool = False
    caption: str | None = None
    label: str | None = None
    markers: str | None = None
    transpose: bool | None = None
    latex_names: bool = False
    hint: tuple[str, str] | None = None  # From `Result.with_hint`.
