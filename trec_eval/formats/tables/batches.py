# SPDX-License-Identifier: MIT
"""Named columns, read in batches: what every tabular source becomes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby, repeat, starmap
from operator import itemgetter

from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, quoted

# A function from a column's position to its cells in these rows, and the number of each row.
Batch = tuple[Callable[[int], Any], Sequence[int]]

_LONG = 64


class Table(Record):
    """`batches` starts from the first row at each call, and makes only the columns that are asked for."""

    name: str
    header: list[str]
    batches: Callable[[], Iterator[Batch]]
    named: bool = True  # If not, the header is ours, and lists roles.
    unit: str = "row"  # What the numbers of rows count: "line", "row", or "" for nothing that the user sees.
    header_line: int | None = None
    delimiter: str = ""
    is_ragged: bool = False  # Whether each row has fields of its own.
    has_keys: bool = False  # Whether the first column holds the keys of an object, whose members are the rows.

    def positions(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.header)}

    def error(self, message: str, row: int | None = None) -> InputError:
        if self.unit == "line":
            return InputError(message, self.name, row or self.header_line)
        return InputError(f"row {row}: {message}" if row and self.unit else message, self.name)


def wrong_width(header: Sequence[str], row: Sequence[str], delimiter: str = " ") -> str:
    shape = " ".join(header[:12]) + (" ..." if len(header) > 12 else "")
    return f"expected {len(header)} columns ({shape}) but found {len(row)}: {quoted(delimiter.join(row))}"


class Stretches:
    """A column held as (value, length) pairs. Iterating gives the column."""

    def __init__(self, pairs: list[tuple[str, int]]) -> None:
        self.pairs = pairs

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(starmap(repeat, self.pairs))


def stretches(column: Sequence[str]) -> list[tuple[str, int]]:
    """Long ones are found by bisection and confirmed by a count, which is twice as quick as `groupby`."""
    pairs, start = [], 0
    while start < len(column):
        value, end, beyond = column[start], start + 1, len(column)
        while end < beyond:
            middle = (end + beyond) // 2
            end, beyond = (middle + 1, beyond) if column[middle] == value else (end, middle)
        if (start and end - start < _LONG) or column[start:end].count(value) < end - start:
            break
        pairs.append((value, end - start))
        start = end
    return pairs + [(value, len(list(equal))) for value, equal in groupby(column[start:])]


def strided(tokens: list[str], stride: int) -> Callable[[int], list[str]]:
    """The columns of rows that lie end to end."""
    return lambda position: tokens[position::stride]


def across(rows: Sequence[Any]) -> Callable[[int], list[Any]]:
    """The columns of a list of rows."""
    return lambda position: list(map(itemgetter(position), rows))
