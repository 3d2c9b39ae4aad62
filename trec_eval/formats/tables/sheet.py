# SPDX-License-Identifier: MIT
"""A whole table held by columns: the rows that `where` keeps, with nested fields split, and without meaning."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from itertools import chain, compress, islice

from ..._checks import several
from ...errors import InputError, listed, quoted
from . import documents
from .column import Column, Doubles
from .delimited import both_marks, unguarded
from .nesting import Field, Unnester
from .values import as_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    from ..options import ReadingOptions
    from .batches import Table

    Cells = dict[Field, Sequence[Any]]
_VALUES_TO_SHOW = 12
_NEEDLESS_ZEROS = re.compile(r"(-?\d+)[.,]00?")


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
        doubles = Doubles()
        for batch, lines in selection.batches():
            for field, cells in batch.items():
                if field not in columns:
                    columns[field] = Column(selection, field, doubles, expects_numbers=is_wanted(field.name))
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
        if not isinstance(found, Mapping):
            return cls(found, options.where, None, is_wanted)
        path, table = documents.find_rows(found, name, options.rows, lambda sample: cls(sample)._count_numbers())
        return cls(table, options.where, path, is_wanted)

    def close(self) -> None:
        """Lets go of the source, which may be a whole parsed document. Long columns cannot be read after this."""
        self.table = self._selection.table = self.table.replace(batches=tuple)

    def _count_numbers(self) -> dict[str, int]:
        """Counts each column's numbers, if rows share it. Members of an object that share no column are not rows."""
        least = 2 if self.table.has_keys else 1
        shared = {column for column in self.columns if column.origin != "key" and column.filled >= least}
        return {column.name: column.numeric if column in shared else 0 for column in self.columns}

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


class Selection:
    """Reads the kept rows in batches, as often as needed. `lines` has their numbers, from the first reading."""

    def __init__(self, table: Table, where: Mapping[str, object]) -> None:
        self.table = table
        self.unnester = Unnester()
        self.lines: list[Sequence[int]] = []
        self._where = {str(name): several(wanted) for name, wanted in where.items()}

    def error(self, message: str, row: int | None = None) -> InputError:
        line = None if row is None else next(islice(chain.from_iterable(self.lines), row, None))
        return self.table.error(message, line)

    def read_again(self, field: Field) -> Iterator[Sequence[Any]]:
        """Yields the cells of a column that was too long to hold."""
        rows = 0
        for batch, lines in self.batches():
            rows += len(lines)
            yield batch.get(field) or [None] * len(lines)
        if rows != sum(map(len, self.lines)):
            raise self.error("the file changed while it was being read")

    def batches(self) -> Iterator[tuple[Cells, Sequence[int]]]:
        choice = _Choice(self.table, self._where)
        for column, lines in self.table.batches():
            batch = self._split(column)
            if self._where:
                batch, lines = choice.kept(batch, lines)
            if lines:
                yield batch, lines
        choice.require_rows()

    def _split(self, column: Any) -> Cells:
        table = self.table
        if table.delimiter:
            return {Field(at, (name,), "top"): column(at) for at, name in enumerate(unguarded(table.header))}
        batch: Cells = {}
        for at, name in enumerate(table.header):
            origin = "key" if table.has_keys and at == 0 else "top"
            batch.update(self.unnester.split(Field(at, (name,), origin), column(at)))
        return batch


class _Choice:
    """Keeps the rows that have the wanted values, in one pass over a table, and says why if there are none."""

    def __init__(self, table: Table, where: Mapping[str, list[object]]) -> None:
        self._table = table
        self._wanted = {name: list(as_labels(values)) for name, values in where.items()}
        self._names: dict[str, None] = {}
        self._seen: dict[str, dict[str, None]] = {}  # The first few values of each column that was found.
        self._has_rows = False

    def kept(self, batch: Cells, lines: Sequence[int]) -> tuple[Cells, Sequence[int]]:
        self._names.update(dict.fromkeys(field.name for field in batch))
        matches = [self._matches(batch, name, len(lines)) for name in self._wanted]
        keep = list(map(all, zip(*matches)))
        self._has_rows = self._has_rows or any(keep)
        batch = {field: list(compress(cells, keep)) for field, cells in batch.items()}
        # A field that only the dropped rows have is no column.
        present = {
            field: cells
            for field, cells in batch.items()
            if (field.origin == "top" and not self._table.is_ragged) or any(cell is not None for cell in cells)
        }
        return present, list(compress(lines, keep))

    def _matches(self, batch: Cells, name: str, rows: int) -> list[bool]:
        fields = [field for field in batch if name in (field.name, ".".join(field.path))]
        fields = fields or [field for field in batch if field.name.lower() == name.lower()]
        labels: Sequence[str] = [""] * rows
        if fields:
            if sum(len(field.path) == 1 for field in fields) > 1:
                raise self._table.error(f"two columns are named {quoted(name)}")
            cells = batch[min(fields, key=lambda field: len(field.path))]
            labels = unguarded(cells) if self._table.delimiter else as_labels(cells)
            seen = self._seen.setdefault(name, {})
            if len(seen) <= _VALUES_TO_SHOW:
                seen.update(dict.fromkeys(labels))
        wanted = set(map(_comparable, self._wanted[name]))
        matching = {label for label in set(labels) if _comparable(label) in wanted}
        return list(map(matching.__contains__, labels))

    def require_rows(self) -> None:
        for name in self._wanted if self._names else ():
            if name not in self._seen:
                columns = listed(filter(None, self._names), 30)
                raise self._table.error(f"--where (where=) names no column: {quoted(name)} is not among {columns}")
        if self._seen and not self._has_rows:
            asked = " and ".join(f"{name} {listed(values)}" for name, values in self._wanted.items())
            found = "; ".join(f"{name} has {_some(list(values))}" for name, values in self._seen.items())
            raise self._table.error(f"--where (where=) keeps no row: none has {asked}; {found}")


def _some(labels: list[str]) -> str:
    shown = listed(labels[:_VALUES_TO_SHOW], _VALUES_TO_SHOW)
    return f"{shown} and more" if len(labels) > _VALUES_TO_SHOW else shown


def _comparable(label: str) -> str:
    """Tools write 10 as 10.0, and true as True or TRUE. Other text must match exactly, since it may be an id."""
    if whole := _NEEDLESS_ZEROS.fullmatch(label):
        return whole[1]
    return label.lower() if label.lower() in ("true", "false") else label
