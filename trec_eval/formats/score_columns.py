# SPDX-License-Identifier: MIT
"""Work out what the columns of a table of scores hold."""

from __future__ import annotations

import re

from ..errors import InputError, quoted
from . import columns, delimited
from .values import cell_number, is_numeric

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .source import Source

EMPTY_CELLS = (None, "", "NA", "N/A", "n/a", "#N/A")
_ROW_NUMBERS = re.compile(r"|index|unnamed: 0", re.IGNORECASE)
_IDS = re.compile(r"id|question|.*[-_ ]id", re.IGNORECASE)


class ScoreColumns:
    """The positions of the columns that name things, and for each column of scores its (measure, system).

    Either of those is "" where the column's header does not give it.
    """

    def __init__(self, header: list[str], rows: list[list[str]], is_measure: Callable[[str], bool]) -> None:
        self.system, self.measure, value = (columns.find(header, role) for role in ("system", "measure", "value"))
        long = self.system is not None or self.measure is not None
        self.topic = _topic_column(header, rows, long)
        self.facets = {
            facet: at for facet in columns.FACETS if long and (at := columns.find(header, facet)) is not None
        }
        naming = {self.topic, self.system, self.measure, *self.facets.values()}
        others = [
            at
            for at, name in enumerate(header)
            if at not in naming and not (_holds_ids(header, rows, at) or (at == 0 and _ROW_NUMBERS.fullmatch(name)))
        ]
        named = [at for at in others if header[at]]
        if self.measure is not None or (value is not None and (long or named == [value])):
            self.scored = {columns.require(header, "value"): ("", "")}
        elif any(row[at] for at in others if not header[at] for row in rows):
            raise InputError("a column has scores but no name")
        # Systems may be lettered, so one letter, such as G or P, is not taken for a measure.
        elif long or (self.topic is not None and any(len(header[at]) > 1 and is_measure(header[at]) for at in named)):
            self.scored = {at: (header[at], "") for at in named}
        else:
            self.scored = {at: ("", header[at]) for at in named}
            _check_for_ids(header, rows, named)


def _holds_ids(header: list[str], rows: list[list[str]], at: int) -> bool:
    """A system or a measure may have a name like `ours_id` too; fractions show that it is one."""
    numbers = (cell_number(row[at]) for row in rows if is_numeric(row[at]))
    return bool(_IDS.fullmatch(header[at])) and all(map(float.is_integer, numbers))


def _topic_column(header: list[str], rows: list[list[str]], required: bool) -> int | None:
    named = columns.find(header, "topic")
    if named is None:
        named = next(
            (
                at
                for at, name in enumerate(header)
                if _holds_ids(header, rows, at) and columns.find([name], "system") is None
            ),
            None,
        )
    if named is not None or required:
        return columns.require(header, "topic") if named is None else named
    is_text = not any(is_numeric(row[0]) for row in rows) and any(row[0] not in EMPTY_CELLS for row in rows)
    return 0 if is_text or _ROW_NUMBERS.fullmatch(header[0]) else None


def _check_for_ids(header: list[str], rows: list[list[str]], scored: list[int]) -> None:
    """A first column of mostly distinct whole numbers may be topic ids under a name that we do not know."""
    numbers = [[cell_number(row[at]) for row in rows if is_numeric(row[at])] for at in scored]
    if len(numbers) > 1 and numbers[0] and all(numbers[1:]):
        first, rest = numbers[0], [value for column in numbers[1:] for value in column]
        like_ids = all(map(float.is_integer, first)) and 2 * len(set(first)) > len(first) and max(first) > 1
        if like_ids and (not all(map(float.is_integer, rest)) or max(first) > 2 * max(rest)):
            raise InputError(
                f"cannot tell whether the column {quoted(header[scored[0]])} holds topic ids or scores; name it "
                "`topic`, or move it to the right if it is a system"
            )


def find_header(source: Source) -> tuple[int, list[str], str]:
    """The header names a known column, or else is the widest line above the numbers; a title is narrower."""
    head = source.head()
    for delimiter in "\t;, ":
        rows = [(number, delimited.cells(line, delimiter)) for number, line in head]
        width = max(len(row) for _, row in rows[len(rows) // 2 :])
        if width > 1:
            break
    above: list[tuple[int, list[str]]] = []
    for number, row in rows:
        if len(row) < 2 or 2 * len(row) <= width:
            continue
        # Systems may have numbers for names, after a topic column that is named or blank.
        labelled = any(columns.find(row[:1], role) is not None for role in ("topic", "system"))
        if any(map(is_numeric, row[1:])) and (above or row[0]) and not labelled:
            break
        above.append((number, row))
    if not above:
        raise source.error(
            "found no header. Scores are `trec_eval -q` output, JSON, or a table whose header names the systems "
            "or the columns name, qid, measure and value",
            head[0][0],
        )
    return *max(above, key=lambda each: len(each[1])), delimiter
