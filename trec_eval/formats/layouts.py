# SPDX-License-Identifier: MIT
"""Work out the columns of a run or qrels file from its first lines."""

from __future__ import annotations

from .._records import Record
from ..errors import InputError, quoted
from . import columns, values, whitespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .source import Source


class Layout(Record):
    shape: str  # The columns, as an error message names them.
    width: int
    wanted: tuple[int, ...]  # Topic, document, value, then the `extra` column if there is one.
    role: str  # What the value is: "score", "rank", "grade", or "rank or score".
    extra: str = ""  # "tag" or "rank".
    delimiter: str = ""  # Empty for plain white space.
    first_line: int = 1

    def check_width(self, row: list[str], source: Source, line: int) -> None:
        """Raise for a row that is not `width` long, unless it is a TREC line with remarks at its end."""
        problem = f"expected {self.width} columns ({self.shape}) but found {len(row)}"
        if self.extra == "tag" and len(row) > self.width:
            if len(row) >= 11 and row[1] in row[6:8]:
                problem = "two lines have run together"
            elif values.is_number(row[3]):
                return
            else:
                problem += "; an id may not hold a space"
        raise source.error(f"{problem}: {quoted((self.delimiter or ' ').join(row))}", line)


_TREC_QRELS = Layout(shape="topic iteration document grade", width=4, wanted=(0, 2, 3), role="grade")
_TREC_RUN = Layout(shape="topic Q0 document rank score tag", width=6, wanted=(0, 2, 4, 5), role="score", extra="tag")
_SHORT_RUNS = {
    3: Layout(shape="topic document rank", width=3, wanted=(0, 1, 2), role="rank or score"),
    4: Layout(shape="topic document rank score", width=4, wanted=(0, 1, 3, 2), role="score", extra="rank"),
}


def detect(source: Source, kind: str) -> Layout:
    head = source.head()
    for index, (number, line) in enumerate(head):
        if _mentions_columns(line):
            layout = _named(source, kind, number, line)
            if layout is not None:
                _check_title(source, head[:index], layout)
                return layout
    return _positional(source, kind, head)


def _mentions_columns(line: str) -> bool:
    # Spares the usual TREC file the import of `csv`.
    lower = line.lower()
    # A header may name Q0 too, but a run's tag often has one of the other words.
    words = ("qid", "q_id", "query", "topic") + (() if "q0" in lower else ("score", "rank", "relevance"))
    return any(word in lower for word in words)


def _named(source: Source, kind: str, number: int, line: str) -> Layout | None:
    """The layout that this line gives, if it is a header."""
    from .delimited import cells

    for delimiter in "\t;,| ":
        header = cells(line, delimiter)
        try:
            named = [role for role in columns.NAMES if columns.find(header, role) is not None]
            # A title may use one of these words too; with spaces between its words, even several.
            convincing = {"topic", "document"} <= set(named) or (
                delimiter != " " and len(named) > 1 and len(header) > 2
            )
            if not convincing or any(map(values.is_number, header[2:])):
                continue
            wanted, role = columns.locate(header, kind)
        except InputError as error:
            raise source.error(error.message, number) from None
        shape = " ".join(header)
        return Layout(
            shape=shape, width=len(header), wanted=wanted, role=role, delimiter=delimiter, first_line=number + 1
        )
    return None


def _check_title(source: Source, above: list[tuple[int, str]], layout: Layout) -> None:
    """Lines above a header are skipped as a title, so none of them may be data."""
    from .delimited import cells

    for number, line in above:
        row = cells(line, layout.delimiter)
        if len(row) == layout.width and values.is_numeric(row[layout.wanted[2]]):
            raise source.error(f"data above the header, which is on line {layout.first_line - 1}", number)


def _positional(source: Source, kind: str, head: list[tuple[int, str]]) -> Layout:
    number, line = head[0]
    delimiter, split = "", whitespace.fields
    first = split(line)
    if (
        len(first) < 3
        or first[0][-1] in ",;"
        or all(any(field[0] == field[-1] == '"' for field in split(text)) for _, text in head)
    ):
        from functools import partial

        from .delimited import cells

        delimiter = next((mark for mark in ";,\t" if len(cells(line, mark)) >= 3), " ")
        split = partial(cells, delimiter=delimiter)
    width = len(split(line))
    layout = _TREC_QRELS if kind == "qrels" else _SHORT_RUNS.get(width, _TREC_RUN)
    if kind == "qrels" and width != 4:
        hint = f". {columns.SWAPPED}" if width >= 6 else ""
        if width == 3:
            hint = f". Three-column qrels need a header line, such as `qid docid relevance`. {columns.SWAPPED}"
        raise source.error(f"expected 4 columns ({layout.shape}) but found {width}: {quoted(line)}{hint}", number)
    if layout.extra == "rank" and all(split(text)[1:2] in (["0"], ["Q0"]) for _, text in head):
        raise source.error(f"this looks like qrels, not a run: {quoted(line)}. {columns.SWAPPED}", number)
    if layout.extra == "rank" and _ends_in_ranks([split(text) for _, text in head]):
        raise source.error(
            "the fourth column counts like a rank; add the header `qid docid score rank` or `qid docid rank score`",
            number,
        )
    return layout.replace(delimiter=delimiter)


def _ends_in_ranks(head: list[list[str]]) -> bool:
    """Whether the first topic's fourth column counts 1, 2, 3 while its third falls, as scores do."""
    rows = [row for row in head if len(row) == 4 and row[0] == head[0][0]]
    third, fourth = ([values.number(row[at]) for row in rows] for at in (2, 3))
    counting = list(range(1, len(rows) + 1))
    return len(rows) > 1 and fourth == counting and third == sorted(third, reverse=True) != counting[::-1]
