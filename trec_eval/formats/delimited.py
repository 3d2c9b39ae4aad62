# SPDX-License-Identifier: MIT
"""CSV, TSV and their relatives, through the `csv` module."""

from __future__ import annotations

import csv
import io
import re
from itertools import accumulate, chain, islice

from ..errors import quoted
from .rows import BATCH_ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from .layouts import Layout
    from .source import Source
    from .whitespace import Block

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def trimmed(row: Sequence[str]) -> list[str]:
    """Cells without padding, and without the empty ones that spreadsheets add on the right."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def cells(line: str, delimiter: str) -> list[str]:
    try:
        return trimmed(_unquoted(list(csv.reader([_prepared(line, delimiter)], **_dialect(delimiter))), delimiter)[0])
    except csv.Error:
        return [line]


def _dialect(delimiter: str) -> dict[str, Any]:
    # Much TSV is written without quoting, and a stray quote in its text must not swallow rows.
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    return {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": True, "strict": True}


def _unquoted(rows: list[list[str]], delimiter: str) -> list[list[str]]:
    if delimiter != "\t" or '"' not in "".join(chain.from_iterable(rows)):
        return rows
    return [[cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in row] for row in rows]


def _prepared(text: str, delimiter: str) -> str:
    if delimiter == " ":
        return text.replace("\t", " ")
    # The strict reader takes no padding after a closing quote.
    return re.sub(f'" +(?=[{delimiter}\n]|$)', '"', text) if '" ' in text else text


def read_rows(source: Source, delimiter: str, first: int) -> Iterator[tuple[list[list[str]], Sequence[int]]]:
    """Batches of raw rows from line `first` on, with the line on which each row starts."""
    lines = chain.from_iterable(io.StringIO(_prepared(block, delimiter)) for _, block, _ in source.blocks())
    reader = csv.reader(islice(lines, first - 1, None), **_dialect(delimiter))
    while True:
        start = first + reader.line_num
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, BATCH_ROWS))
        except csv.Error as error:
            raise source.error(f"badly quoted or oversized cell: {error}", _starts(rows, start)[-1]) from None
        if not rows:
            return
        one_line_each = first + reader.line_num - start == len(rows)
        yield (
            _unquoted(rows, delimiter),
            range(start, start + len(rows)) if one_line_each else _starts(rows, start)[:-1],
        )


def _starts(rows: list[list[str]], start: int) -> list[int]:
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=start))


def read_columns(source: Source, layout: Layout) -> Iterator[Block]:
    """Yield the columns that the layout wants."""
    marks = DecimalMarks(source, layout.delimiter)
    for rows, lines in read_rows(source, layout.delimiter, layout.first_line):
        regular = set(map(len, rows)) == {layout.width}
        columns = _picked(rows, layout) if regular else []
        if not regular or not all(columns[0]):
            rows, lines = _regular(source, layout, rows, lines)
            columns = _picked(rows, layout)
        columns[2] = marks.to_points(columns[2], lines)
        yield columns, list(lines)


def _picked(rows: list[list[str]], layout: Layout) -> list[list[str]]:
    return [[row[position].strip() for row in rows] for position in layout.wanted]


def _regular(
    source: Source, layout: Layout, rows: list[list[str]], lines: Sequence[int]
) -> tuple[list[list[str]], list[int]]:
    kept, numbers = [], []
    for row, line in zip(rows, lines):
        filled = trimmed(row)
        if filled:
            if len(row) < layout.width or len(filled) > layout.width:
                layout.check_width(filled, source, line)
            kept.append(row)
            numbers.append(line)
    return kept, numbers


class DecimalMarks:
    """Reads decimal commas in a file with semicolons, where a point beside them could mark thousands."""

    def __init__(self, source: Source, delimiter: str) -> None:
        self._source, self._applies = source, delimiter == ";"
        self._first_seen: dict[str, tuple[int, str]] = {}

    def to_points(self, column: list[str], lines: Sequence[int]) -> list[str]:
        if not self._applies:
            return column
        text = "".join(column)
        for mark in ",.":
            if mark in text and mark not in self._first_seen:
                self._first_seen[mark] = next(pair for pair in zip(lines, column) if mark in pair[1])
        if len(self._first_seen) == 2:
            (_, earlier), (line, later) = sorted(self._first_seen.values())
            raise self._source.error(
                f"numbers have both commas and points, as in {quoted(earlier)} and {quoted(later)}; use one "
                "decimal mark and no thousands separator",
                line,
            )
        return [cell.replace(",", ".") for cell in column] if "," in text else column
