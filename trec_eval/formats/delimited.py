# SPDX-License-Identifier: MIT
"""CSV, TSV and their relatives. A block without quotes is split once and sliced; `csv` reads the others."""

from __future__ import annotations

import csv
import io
import re
from functools import partial
from itertools import accumulate

from ..errors import quoted
from .source import is_comment
from .table import Table, across, strided, wrong_width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from .source import Source
    from .table import Batch

_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def trimmed(row: Sequence[str]) -> list[str]:
    """Cells without padding, and without the empty ones that spreadsheets add on the right."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def sample(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The rows of a few lines, as far as they can be read."""
    try:
        for row in _reader((_prepared(line, delimiter) for line in lines), delimiter):
            yield _unquoted(row) if delimiter == "\t" else row
    except csv.Error:
        return


def cells(line: str, delimiter: str) -> list[str]:
    return trimmed(next(sample([line], delimiter), [line]))


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    # Much TSV is written without quoting, and a stray quote in its text must not swallow rows.
    if delimiter == "\t":
        return (line.rstrip("\n").split("\t") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _unquoted(cells: list[str]) -> list[str]:
    if '"' not in "".join(cells):
        return cells
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _prepared(text: str, delimiter: str) -> str:
    if delimiter == " ":
        return text.replace("\t", " ")
    # The strict reader takes no padding after a closing quote.
    return re.sub(f'" +(?=[{delimiter}\n]|$)', '"', text) if '" ' in text else text


def table(
    source: Source, delimiter: str, header: list[str], first: int, *, named: bool, c_comments: bool = False
) -> Table:
    """The rows from line `first` on. Those that start with "#" are comments by C's rule, or else by their width."""
    return Table(
        name=source.name,
        header=header,
        batches=partial(_batches, source, delimiter, header, first, c_comments),
        named=named,
        unit="line",
        header_line=first - 1 if named else None,
        delimiter=delimiter,
    )


def _batches(source: Source, delimiter: str, header: list[str], first: int, c_comments: bool) -> Iterator[Batch]:
    unread, failure = "", None
    for lines, block, outline in source.blocks(keep_comments=not c_comments):
        if lines.stop <= first:
            continue
        block = unread + block.split("\n", max(first - lines.start, 0))[-1]
        lines = range(first, lines.stop)
        is_bare = not unread and block.isascii() and '"' not in block and len(outline) == outline.count(b"\n")
        column = _split(block, len(lines), delimiter, len(header))
        if column and _all_data(column(0), header):
            yield column if is_bare else partial(_clean, column, delimiter), lines
            first, unread, failure = lines.stop, "", None
            continue
        rows: list[list[str]] = []
        reader, failure = _reader(io.StringIO(_prepared(block, delimiter)), delimiter), None
        try:
            rows.extend(reader)
        except csv.Error as error:
            failure = error
        starts: Sequence[int] = range(first, lines.stop + 1)
        if len(rows) < len(lines):
            starts = list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))
        first = starts[len(rows)]
        # A quoted cell that is open on the block's last line may close in the next block.
        if failure and reader.line_num < len(lines):
            break
        unread = block.split("\n", first - lines.start)[-1] if failure else ""
        if set(map(len, rows)) == {len(header)} and _all_data(across(rows)(0), header):
            starts = starts[:-1]
        else:
            rows, starts = _data_rows(source, delimiter, header, rows, starts)
        if rows:
            yield partial(_clean, across(rows), delimiter), starts
    if failure:
        raise source.error(f"badly quoted or oversized cell: {failure}", first)


def _split(block: str, count: int, delimiter: str, width: int) -> Callable[[int], list[str]] | None:
    if delimiter == " " or (delimiter != "\t" and '"' in block):
        return None
    tokens = block.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    tokens.pop()
    is_regular = len(tokens) == (width + 1) * count and tokens[width :: width + 1].count("\n") == count
    return strided(tokens, width + 1) if is_regular else None


def _all_data(first_cells: list[str], header: list[str]) -> bool:
    return {"", "#", header[0]}.isdisjoint(map(str.strip, first_cells))


def _clean(column: Callable[[int], list[str]], delimiter: str, position: int) -> list[str]:
    cells = list(map(str.strip, column(position)))
    return _unquoted(cells) if delimiter == "\t" else cells


def _data_rows(
    source: Source, delimiter: str, header: list[str], rows: list[list[str]], lines: Sequence[int]
) -> tuple[list[list[str]], list[int]]:
    """Without blank rows, comments, and the header that joining two files repeats."""
    kept, numbers = [], []
    for row, line in zip(rows, lines):
        filled = trimmed(row)
        if not filled or filled == header or (delimiter == " " and filled[0] == "#"):
            continue
        if len(filled) <= len(header) <= len(row):
            kept.append(row)
            numbers.append(line)
        elif not is_comment(row[0]) or "\n" in "".join(row):
            hint = "; a TSV cell cannot hold a tab or a line break" if delimiter == "\t" and '"' in "".join(row) else ""
            raise source.error(wrong_width(header, filled or row, delimiter) + hint, line)
    return kept, numbers


class DecimalMarks:
    """Reads decimal commas in a file with semicolons, where a point beside them could mark thousands."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._first_seen: dict[str, tuple[int, str]] = {}

    def to_points(self, column: list[str], lines: Iterable[int]) -> list[str]:
        if self._table.delimiter != ";":
            return column
        text, numbers = "".join(column), list(lines)
        for mark in ",.":
            if mark in text and mark not in self._first_seen:
                self._first_seen[mark] = next(pair for pair in zip(numbers, column) if mark in pair[1])
        if len(self._first_seen) == 2:
            (_, earlier), (line, later) = sorted(self._first_seen.values())
            raise self._table.error(
                f"numbers have both commas and points, as in {quoted(earlier)} and {quoted(later)}; use one "
                "decimal mark and no thousands separator",
                line,
            )
        return [cell.replace(",", ".") for cell in column] if "," in text else column
