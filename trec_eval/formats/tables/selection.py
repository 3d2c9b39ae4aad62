# SPDX-License-Identifier: MIT
"""Reads the rows of a table that `where` keeps, with their nested fields split."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress, islice

from ..._checks import several
from ..._lazy import Any
from ...errors import InputError, listed, quoted
from .batches import Table
from .delimited import unguarded
from .nesting import Field, Unnester
from .values import as_labels

Cells = dict[Field, Sequence[Any]]
_VALUES_TO_SHOW = 12
_NEEDLESS_ZEROS = re.compile(r"(-?\d+)[.,]00?")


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
