# SPDX-License-Identifier: MIT
"""A whole table held by columns, without its long text."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, islice, repeat

from ...errors import InputError, quoted
from . import values
from .delimited import DecimalMarks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator, Sequence
    from typing import Any

    from .table import Table

_SHORT = 100  # Characters in a cell, on average.
_SLACK = 1 << 20  # So that one long cell near the top does not decide.


class Column:
    """A file's cells are joined, a batch at a time: that takes a tenth of the memory of separate strings."""

    def __init__(self, empty_rows: int) -> None:
        self._parts: list[str | list[Any]] = [[None] * empty_rows] if empty_rows else []
        self._rows, self._size = empty_rows, 0
        self.kinds: set[type] = set()

    def add(self, cells: list[Any], from_text: bool) -> None:
        self._rows += len(cells)
        if from_text:
            self._parts.append("\0".join(cells))
            self._size += len(self._parts[-1])
            return
        self._parts.append(cells)
        kinds = set(map(type, cells))
        self.kinds |= kinds
        if str in kinds:
            self._size += sum(map(len, cells if len(kinds) == 1 else [each for each in cells if type(each) is str]))

    def is_short(self, slack: int = 0) -> bool:
        is_nested = any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in self.kinds)
        return not is_nested and self._size <= _SHORT * self._rows + slack

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(part.split("\0") if isinstance(part, str) else part for part in self._parts)


class Held:
    """`columns` has those that are `needed`, and the others whose cells are short, by position."""

    def __init__(self, table: Table, needed: Container[int]) -> None:
        self.table, self.rows = table, 0
        self.columns: dict[int, Column] = {}
        self._lines: list[Sequence[int]] = []
        width = 0
        for column, lines in table.batches():
            self.columns.update((at, Column(self.rows)) for at in range(width, len(table.header)))
            width = len(table.header)
            for at, kept in list(self.columns.items()):
                kept.add(column(at), bool(table.delimiter))
                if at not in needed and not kept.is_short(_SLACK):
                    del self.columns[at]
            self._lines.append(lines)
            self.rows += len(lines)

    def lines(self) -> Iterator[int]:
        return chain.from_iterable(self._lines)

    def error(self, message: str, row: int) -> InputError:
        return self.table.error(message, next(islice(self.lines(), row, None)))

    def labels(self, position: int, *, are_ids: bool = False) -> list[str]:
        """A column as text, with "" for an empty cell. Ids may not be floats, which may have lost digits."""
        column = self.columns[position]
        cells = list(column)
        if column.kinds <= {str}:
            return cells
        if column.kinds <= {str, int}:
            return list(map(str, cells))
        for row, cell in enumerate(cells):
            try:
                is_plain = isinstance(cell, str) or not (are_ids or hasattr(cell, "__len__"))
                cells[row] = "" if cell is None else str(cell) if is_plain else values.identifier(cell, "id")
            except InputError as error:
                raise self.error(f"column {quoted(self.table.header[position])}: {error}", row) from None
        return cells


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, (str, float)) and (cell == "" or cell != cell))


def differ(one: object, other: object) -> bool:
    return str(one) != str(other) and values.number(one) != values.number(other)


class Deferred(Mapping["Any", object]):
    """A dict that is made when first used: a log has many columns, and few are asked for."""

    def __init__(self, make: Callable[..., Mapping[Any, object]], *arguments: object) -> None:
        self._make, self._arguments = make, arguments

    @cached_property
    def _made(self) -> Mapping[Any, object]:
        return self._make(*self._arguments)

    def __getitem__(self, key: object) -> object:
        return self._made[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


class TopicRows:
    """The collection and topic of each row. A row that is no topic's has the topic ""."""

    def __init__(self, delimiter: str, collections: list[str] | None, topics: list[str]) -> None:
        self._delimiter, self._collections, self._topics = delimiter, collections, topics

    @cached_property
    def _repeat(self) -> bool:
        return len(set(self._topics)) < len(self._topics)

    def _filled(self, cells: Iterable[Any]) -> Iterator[tuple[int, tuple[str, str], Any]]:
        rows = zip(count(), zip(self._collections or repeat(""), self._topics), cells)
        return ((row, key, cell) for row, key, cell in rows if key[1] and not is_blank(cell))

    def by_topic(self, column: Column) -> dict[tuple[str, str], object]:
        """{(collection, topic): cell}, without the empty cells."""
        cells = list(column)
        if self._delimiter and all(map(values.is_numeric, filter(None, cells))):
            with suppress(InputError):  # With both marks they stay text.
                cells = DecimalMarks(self._delimiter, lambda message, _: InputError(message)).to_points(cells, count())
        return {key: cell for _, key, cell in self._filled(cells)}

    def conflict(self, column: Column) -> tuple[str, int] | None:
        """Words for the first row that gives its topic a second value, and that row."""
        first: dict[tuple[str, str], object] = {}
        for row, key, cell in self._filled(column) if self._repeat else ():
            earlier = first.setdefault(key, cell)
            if differ(earlier, cell):
                return f"topic {quoted(key[1])} has two values, {quoted(earlier)} and {quoted(cell)}", row
        return None
