# SPDX-License-Identifier: MIT
"""A whole table held by columns: the rows that `where` keeps, with nested fields split, and without meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..._lazy import Any
from ...errors import InputError, quoted
from ..options import ReadingOptions
from . import documents
from .batches import Table
from .column import Column
from .delimited import both_marks
from .nesting import Field
from .selection import Selection


class Sheet:
    """The columns of a table, with nested fields as columns of their own, in the rows that `where` keeps.

    `path` leads to the rows in a JSON document. It is "" at the top, and None for a source that is a table already.
    `is_wanted` says by its name whether a column's numbers are likely to be asked for. It affects only the speed.
    """

    def __init__(
        self,
        table: Table,
        where: Mapping[str, object] | None = None,
        path: str | None = None,
        is_wanted: Callable[[str], bool] = lambda name: False,
    ) -> None:
        self.table, self.name, self.path = table, table.name, path
        self.rows = 0
        self._selection = selection = Selection(table, where or {})
        columns: dict[Field, Column] = {}
        for batch, lines in selection.batches():
            for field, cells in batch.items():
                if field not in columns:
                    columns[field] = Column(selection, field, expects_numbers=is_wanted(field.name))
                columns[field].add(cells, self.rows)
            selection.lines.append(lines)
            self.rows += len(lines)
        self.columns = self._finished(columns)
        if not any(column.is_long for column in self.columns):
            self.close()

    @classmethod
    def read(
        cls,
        found: Table | Mapping[Any, Any],
        name: str,
        options: ReadingOptions,
        is_wanted: Callable[[str], bool] = lambda name: False,
    ) -> Sheet:
        """Holds a table, or the rows inside a document."""
        naming = {column for role in ("system", "topic") for column in options.columns.get(role, ())}

        def expects_numbers(column: str) -> bool:
            return column not in naming and is_wanted(column)

        if not isinstance(found, Mapping):
            return cls(found, options.where, None, expects_numbers)
        path, table = documents.find_rows(found, name, options.rows, cls)
        return cls(table, options.where, path, expects_numbers)

    def close(self) -> None:
        """Lets go of the source, which may be a whole parsed document. Long columns cannot be read after this."""
        self.table = self._selection.table = self.table.replace(batches=tuple)

    def count_numbers(self) -> dict[str, int]:
        """Counts each column's numbers, if rows share it. Members of an object that share no column are not rows."""
        least = 2 if self.table.has_keys else 1
        shared = {column for column in self.columns if column.origin != "key" and column.filled >= least}
        return {column.name: column.numeric if column in shared else 0 for column in self.columns}

    def count_rows(self, names: Sequence[str]) -> Counter[tuple[int, ...]]:
        """Counts how often each combination of cells stands in the columns of these names, by their digests."""
        by_name = {column.name: column for column in self.columns}
        return Counter(zip(*(by_name[name].digests() for name in names if name in by_name)))

    def column(self, name: str) -> Column | None:
        """The column of this name, or failing that of this name in another letter case."""
        found = [each for each in self.columns if each.name == name]
        found = found or [each for each in self.columns if each.name.lower() == name.lower()]
        if len(found) > 1:
            raise self.error(f"two columns are named {quoted(name)}")
        return found[0] if found else None

    def error(self, message: str, row: int | None = None) -> InputError:
        """An error that names the source, and the line or row. `row` counts from 0, among those that are kept."""
        return self._selection.error(message, row)

    def check_one_mark(self, columns: Iterable[Column]) -> None:
        """Refuses numbers with commas beside numbers with points, since one of the marks may part thousands."""
        columns = list(columns)
        found = [next(filter(None, (column.first_with(mark) for column in columns)), None) for mark in ",."]
        if found[0] and found[1]:
            (_, earlier), (row, later) = sorted([found[0], found[1]])
            raise self.error(both_marks(earlier, later), row)

    def _finished(self, columns: dict[Field, Column]) -> list[Column]:
        """Leaves out what only held other columns, and settles names that clash."""
        for whole in self._selection.unnester.kept_whole:
            columns = {field: column for field, column in columns.items() if not field.is_under(whole)}
            if whole in columns:
                columns[whole].is_long = True  # Its first rows may have been split.
        parents = self._selection.unnester.parents
        kept = [column for field, column in columns.items() if field not in parents or column.sample is not None]
        kept.sort(key=lambda column: column.field.position)
        uses = Counter(column.name for column in kept)
        for column in kept:
            column.pad(self.rows)
            if column.origin == "named" and uses[column.name] > 1:
                column.name = ".".join(column.path)
        # A key that itself has dots wins over a path.
        depths = {column.name: len(column.path) for column in sorted(kept, key=lambda each: -len(each.path))}
        return [column for column in kept if len(column.path) == depths[column.name]]
