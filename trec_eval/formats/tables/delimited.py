# SPDX-License-Identifier: MIT
"""CSV, TSV and their relatives: finding the header, and reading the rows.

A block whose every line is a row of the right width is split once and sliced into columns. For that, the delimiters
inside its quoted cells are hidden first. `csv` reads the other blocks, and reports their faults.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate, islice

from ..._lazy import Any
from ...errors import InputError, quoted
from ..roles import Roles
from .batches import Batch, Table, strided, wrong_width
from .source import MAX_LOG_LINE, Source, is_comment
from .values import is_numeric, is_value

# A number whose comma cannot part thousands.
DECIMAL_COMMA = re.compile(r"[-+]?(?:0?,\d+|\d+,(?:\d\d?|\d{4,}))(?:[eE][-+]?\d+)?")
_GOES_ON = re.compile(r'(?:[^"\t]|"")*(?:(?P<end>")(?=[\t\n])|\Z)')
_FORMULAS = ("=", "+", "-", "@")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_INSIDE_QUOTES = '[^"]*(?:""[^"]*)*'
_HIDDEN = "\0"  # Stands for a delimiter inside quotes. Text never holds it.
DELIMITERS = "\t;,| "
_ROWS_TO_FIT = 3


def trimmed(row: Sequence[str]) -> list[str]:
    """Cells without padding, and without the empty ones that spreadsheets add on the right."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def sample(lines: Iterable[str], delimiter: str, most: int) -> list[list[str]]:
    """The first rows of a few lines, as far as they can be read."""
    rows: list[list[str]] = []
    with suppress(csv.Error), _cells_up_to(MAX_LOG_LINE):
        rows.extend(islice(_reader((_prepared(line, delimiter) for line in lines), delimiter), most))
    if delimiter != "\t":
        return rows
    is_cut_off = bool(rows) and "\n" in rows[-1][-1] and _ends_open(rows[-1][-1])
    return list(map(_unquoted, rows[:-1] if is_cut_off else rows))


def cells(line: str, delimiter: str) -> list[str]:
    return trimmed(next(iter(sample([line], delimiter, 1)), [line]))


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == "\t":
        return (row.rstrip("\n").split("\t") for row in _tab_rows(lines))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _tab_rows(lines: Iterable[str]) -> Iterator[str]:
    """Much TSV is written without quoting, and a stray quote must not swallow rows. So a quoted cell ends at a tab."""
    parts: list[str] = []
    is_open = False
    for line in lines:
        rest = _GOES_ON.match(line) if is_open else None
        if parts and not rest:
            yield "".join(parts)
            parts = []
        parts.append(line)
        is_open = (rest is not None and not rest["end"]) or (_ends_open(line) and (rest is None or "\t" in line))
    if parts:
        yield "".join(parts)


def _ends_open(line: str) -> bool:
    last = line[line.rfind("\t") + 1 :]
    return last[:1] == '"' and '"' not in last[1:].replace('""', "")


def _whole_tab_rows(blocks: Iterator[tuple[range, str]], longest: int) -> Iterator[tuple[range, str]]:
    """Blocks that do not end inside a quoted cell."""
    for lines, block in blocks:
        while len(block) < longest:
            last = block[block.rfind("\n", 0, -1) + 1 :]
            if ("\t" in last and not _ends_open(last)) or (more := next(blocks, None)) is None:
                break
            lines, block = range(lines.start, more[0].stop), block + more[1]
        yield lines, block


def _unquoted(cells: list[str]) -> list[str]:
    if '"' not in "".join(cells):
        return cells
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _prepared(text: str, delimiter: str) -> str:
    if delimiter == " ":
        return text.replace("\t", " ")
    end = f"(?=[{delimiter}\n]|$)"
    if '" ' not in text or not re.search(f'" +{end}', text):
        return text
    # The strict reader takes no padding after a closing quote. Whole cells are matched, so that their text is kept.
    return re.sub(f'(?<![^{delimiter}\n])( *"{_INSIDE_QUOTES}") *{end}', r"\1", text)


def table(
    source: Source,
    delimiter: str,
    header: list[str],
    first: int,
    *,
    named: bool,
    c_comments: bool = False,
    lone_cells: bool = False,
) -> Table:
    """The rows from line `first` on. Those that start with "#" are comments by C's rule, or else by their width.

    With `lone_cells`, a row may end after its first cell, and its other cells are then empty.
    """
    return Table(
        name=source.name,
        header=header,
        batches=partial(_batches, source, delimiter, header, first, c_comments, lone_cells),
        named=named,
        unit="line",
        header_line=first - 1 if named else None,
        delimiter=delimiter,
    )


def _batches(
    source: Source, delimiter: str, header: list[str], first: int, c_comments: bool, lone_cells: bool
) -> Iterator[Batch]:
    unread, failure = "", None
    blocks: Iterator[tuple[range, str]] = (each[:2] for each in source.blocks(keep_comments=not c_comments))
    if delimiter == "\t":
        blocks = _whole_tab_rows(blocks, source.longest_line)
    for lines, block in blocks:
        if lines.stop <= first:
            continue
        # An open cell is parsed anew with each block. Doubling the text each time keeps the work linear.
        while len(block) < len(unread) and (more := next(blocks, None)):
            lines, block = range(lines.start, more[0].stop), block + more[1]
        block = unread + block.split("\n", max(first - lines.start, 0))[-1]
        lines = range(first, lines.stop)
        column = _split(block, len(lines), delimiter, len(header))
        if column and _all_data(column(0), header):
            yield column, lines
            first, unread, failure = lines.stop, "", None
            continue
        rows: list[list[str]] = []
        reader, failure = _reader(io.StringIO(_prepared(block, delimiter)), delimiter), None
        try:
            with _cells_up_to(source.longest_line // 8):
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
        if set(map(len, rows)) == {len(header)} and _all_data([row[0] for row in rows], header):
            starts = starts[:-1]
        else:
            if lone_cells:
                rows = [row + [""] * (len(header) - 1) if _is_lone(row) else row for row in rows]
            rows, starts = _data_rows(source, delimiter, header, rows, starts)
        if rows:
            yield partial(_clean, list(zip(*rows)).__getitem__, delimiter), starts
    if failure:
        raise source.error(f"badly quoted or oversized cell: {failure}", first)


@contextmanager
def _cells_up_to(length: int) -> Iterator[None]:
    """The `csv` module has one limit for the whole program, so it is put back."""
    before = csv.field_size_limit(length)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _is_lone(row: list[str]) -> bool:
    # Two delimiters inside the cell mark a whole row that was saved in another way.
    return len(trimmed(row)) == 1 and not is_comment(row[0]) and not re.search(r"[\t;,|].*[\t;,|]", row[0])


def _split(block: str, count: int, delimiter: str, width: int) -> Callable[[int], Sequence[str]] | None:
    """Cuts a block of `count` lines into clean columns, or gives None unless each line has `width` cells."""
    if delimiter == " ":
        return None
    text = _without_quotes(block, delimiter) if delimiter != "\t" and '"' in block else block
    if text is None:
        return None
    tokens = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
    tokens.pop()
    if len(tokens) != (width + 1) * count or tokens[width :: width + 1].count("\n") != count:
        return None
    column = strided(tokens, width + 1)
    return column if _is_bare(block, delimiter) else partial(_clean, column, delimiter)


def _without_quotes(block: str, delimiter: str) -> str | None:
    """Unquotes the cells and hides their delimiters. Gives None if a cell spans lines, or a quote is out of place."""
    edge = delimiter + "\n"
    # The quote comes before the look behind it, because a search for a fixed first character is far quicker.
    parts = re.split(f'"(?<![^{edge}]")({_INSIDE_QUOTES})"(?=[{edge}])', block)
    insides = "\n".join(parts[1::2]).replace('""', '"').replace(delimiter, _HIDDEN).split("\n")
    if len(insides) != len(parts) // 2 or '"' in "".join(parts[::2]):
        return None
    parts[1::2] = insides
    return "".join(parts)


def _all_data(first_cells: Sequence[str], header: list[str]) -> bool:
    return {"", '""', "#", header[0]}.isdisjoint(map(str.strip, first_cells))


def _is_bare(text: str, delimiter: str = "") -> bool:
    """Whether the text has no padding or quotes to remove."""
    return text.isascii() and " " not in text and '"' not in text and (delimiter == "\t" or "\t" not in text)


def _clean(column: Callable[[int], Sequence[str]], delimiter: str, position: int) -> Sequence[str]:
    cells = column(position)
    text = "".join(cells)
    if _HIDDEN in text:
        cells = "\n".join(cells).replace(_HIDDEN, delimiter).split("\n")
    if _is_bare(text) and "\n" not in text:
        return cells
    cells = list(map(str.strip, cells))
    return _unquoted(cells) if delimiter == "\t" else cells


def _data_rows(
    source: Source, delimiter: str, header: list[str], rows: list[list[str]], lines: Sequence[int]
) -> tuple[list[list[str]], list[int]]:
    """Without blank rows, the header that joining two files repeats, and comments that could not be broken rows."""
    kept, numbers = [], []
    for row, line in zip(rows, lines):
        filled = trimmed(_unquoted(row) if delimiter == "\t" else row)
        if not filled or filled == header or (delimiter == " " and filled[0] == "#"):
            continue
        if len(filled) <= len(header) <= len(row):
            kept.append(row)
            numbers.append(line)
        elif not is_comment(row[0]) or "\n" in "".join(row) or any(map(is_numeric, filled)):
            hint = "; a TSV cell cannot hold a tab" if delimiter == "\t" and '"' in "".join(row) else ""
            raise source.error(wrong_width(header, filled or row, delimiter) + hint, line)
    return kept, numbers


def unguarded(cells: Sequence[str]) -> Sequence[str]:
    """Removes the apostrophe that keeps a spreadsheet from taking text for a formula."""
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and cell.lstrip("'").lstrip().startswith(_FORMULAS) else cell for cell in cells]


def both_marks(earlier: str, later: str) -> str:
    return (
        f"numbers have both commas and points, as in {quoted(earlier)} and {quoted(later)}; use one decimal mark and "
        "no thousands separator"
    )


class DecimalMarks:
    """Reads decimal commas: in a file with semicolons, or once a number shows that its comma marks no thousands."""

    def __init__(self, delimiter: str, error: Callable[[str, int], InputError]) -> None:
        self._is_text, self._has_commas, self._error = bool(delimiter), delimiter == ";", error
        self._first_seen: dict[str, tuple[int, str]] = {}

    def to_points(self, column: list[str], lines: Iterable[int]) -> list[str]:
        if not self._is_text:
            return column
        text = "".join(column)
        marks = [mark for mark in ",." if mark in text and mark not in self._first_seen]
        for line, cell in zip(lines, column) if marks else ():
            if found := [mark for mark in marks if mark in cell and is_numeric(cell)]:
                self._first_seen[found[0]] = line, cell
                marks.remove(found[0])
            if not marks:
                break
        if len(self._first_seen) == 2:
            (_, earlier), (line, later) = sorted(self._first_seen.values())
            raise self._error(both_marks(earlier, later), line)
        if "," not in text:
            return column
        self._has_commas = self._has_commas or any(map(DECIMAL_COMMA.fullmatch, column))
        return [cell.replace(",", ".") if self._has_commas and is_numeric(cell) else cell for cell in column]


def table_below_header(source: Source, roles: Roles, *, lone_cells: bool = False) -> Table | None:
    """Finds the header and the delimiter, below any title, and gives the rows under it.

    A header has the width of the rows below it. It names the columns that say what a row is about, or is the last
    line of words above the values. If no line is all that, the nearest is taken, so that errors can name it.
    """
    head = source.head()
    # A spreadsheet may head its row numbers with "#".
    numbered = [(number, line) for number, line in source.comments.items() if line[1:2] in ("\t", ";", ",")]
    head = sorted(head + numbered[:1])
    # A line that starts with "#" may also be the rest of a quoted cell.
    lines = sorted({*head, *((number, line) for number, line in source.comments.items() if '"' in line)})
    nearest, best = None, (False, 0)
    for index, (number, line) in enumerate(head):
        for delimiter in filter(line.replace("\t", "\t ").__contains__, DELIMITERS):
            names = cells(line, delimiter)
            if len(names) < 2 or (best[0] and any(map(is_value, names))) or not _may_be_header(names, roles):
                continue
            rows = sample((text + "\n" for at, text in lines if at > number), delimiter, _ROWS_TO_FIT)
            fitting = sum(len(trimmed(row)) <= len(names) <= len(row) for row in rows)
            has_keys = roles.keys <= roles.among(names).keys()
            above_values = bool(rows) and any(is_value(cell.strip()) for cell in rows[0])
            # Any title splits at its spaces, and may use our words.
            if delimiter == " " and not (fitting and (above_values or (has_keys and len(roles.keys) > 1))):
                continue
            if not has_keys and (not above_values or best[0] or _data_line(head[:index], delimiter, names)):
                continue
            if nearest is None or (has_keys, fitting) > best or fitting == len(rows):
                nearest, best = (index, delimiter, names), (has_keys, fitting)
                if fitting == len(rows):
                    return _below(source, head, *nearest, lone_cells)
    return nearest and _below(source, head, *nearest, lone_cells)


def _may_be_header(names: list[str], roles: Roles) -> bool:
    # Systems may have numbers for names, beside a column of topics that is named or blank.
    if "document" not in roles.keys and (not names[0] or roles.among(names[:1]) or "topic" in roles.among(names)):
        return True
    return not any(map(is_numeric, names)) and not all(map(is_value, names[1:]))


def _data_line(above: list[tuple[int, str]], delimiter: str, header: list[str]) -> int | None:
    rows = ((number, cells(line, delimiter)) for number, line in above)
    return next((number for number, row in rows if len(row) == len(header) and any(map(is_value, row))), None)


def _below(
    source: Source, head: list[tuple[int, str]], index: int, delimiter: str, header: list[str], lone_cells: bool
) -> Table:
    """Lines above a header are skipped as a title, so none of them may be data."""
    if number := _data_line(head[:index], delimiter, header):
        raise source.error(f"data above the header, which is on line {head[index][0]}", number)
    return table(source, delimiter, header, head[index][0] + 1, named=True, lone_cells=lone_cells)
