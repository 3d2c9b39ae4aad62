# SPDX-License-Identifier: MIT
"""Find the header of a table in a text file, and its delimiter, below any title."""

from __future__ import annotations

from . import delimited
from .values import is_numeric, is_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..roles import Roles
    from .batches import Table
    from .source import Source

DELIMITERS = "\t;,| "
_ROWS_TO_FIT = 3


def table(source: Source, roles: Roles, *, lone_cells: bool = False) -> Table | None:
    """A header has the width of the rows below it. It names the columns that say what a row is about, or is the
    last line of words above the values. If no line is all that, the nearest is taken, so that errors can name it."""
    head = source.head()
    # A spreadsheet may head its row numbers with "#".
    numbered = [(number, line) for number, line in source.comments.items() if line[1:2] in ("\t", ";", ",")]
    head = sorted(head + numbered[:1])
    # A line that starts with "#" may also be the rest of a quoted cell.
    lines = sorted({*head, *((number, line) for number, line in source.comments.items() if '"' in line)})
    nearest, best = None, (False, 0)
    for index, (number, line) in enumerate(head):
        for delimiter in filter(line.replace("\t", "\t ").__contains__, DELIMITERS):
            cells = delimited.cells(line, delimiter)
            if len(cells) < 2 or (best[0] and any(map(is_value, cells))) or not _may_be_header(cells, roles):
                continue
            rows = delimited.sample((text + "\n" for at, text in lines if at > number), delimiter, _ROWS_TO_FIT)
            fitting = sum(len(delimited.trimmed(row)) <= len(cells) <= len(row) for row in rows)
            has_names = roles.keys <= roles.among(cells).keys()
            above_values = bool(rows) and any(is_value(cell.strip()) for cell in rows[0])
            # Any title splits at its spaces, and may use our words.
            if delimiter == " " and not (fitting and (above_values or (has_names and len(roles.keys) > 1))):
                continue
            if not has_names and (not above_values or best[0] or _data_line(head[:index], delimiter, cells)):
                continue
            if nearest is None or (has_names, fitting) > best or fitting == len(rows):
                nearest, best = (index, delimiter, cells), (has_names, fitting)
                if fitting == len(rows):
                    return _below(source, head, *nearest, lone_cells)
    return nearest and _below(source, head, *nearest, lone_cells)


def _may_be_header(cells: list[str], roles: Roles) -> bool:
    # Systems may have numbers for names, beside a column of topics that is named or blank.
    if "document" not in roles.keys and (not cells[0] or roles.among(cells[:1]) or "topic" in roles.among(cells)):
        return True
    return not any(map(is_numeric, cells)) and not all(map(is_value, cells[1:]))


def _data_line(above: list[tuple[int, str]], delimiter: str, header: list[str]) -> int | None:
    rows = ((number, delimited.cells(line, delimiter)) for number, line in above)
    return next((number for number, row in rows if len(row) == len(header) and any(map(is_value, row))), None)


def _below(
    source: Source, head: list[tuple[int, str]], index: int, delimiter: str, header: list[str], lone_cells: bool
) -> Table:
    """Lines above a header are skipped as a title, so none of them may be data."""
    if number := _data_line(head[:index], delimiter, header):
        raise source.error(f"data above the header, which is on line {head[index][0]}", number)
    return delimited.table(source, delimiter, header, head[index][0] + 1, named=True, lone_cells=lone_cells)
