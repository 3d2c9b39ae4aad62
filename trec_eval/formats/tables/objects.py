# SPDX-License-Identifier: MIT
"""Tables held in memory: data frames, record arrays, dicts of columns and lists of rows. All by duck typing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain, repeat

from ..._lazy import Any
from ...errors import InputError, listed, quoted
from .batches import Batch, Table, across

# Batches of rows, and their numbers. A batch is a list of dicts or, if all have the same fields, a dict of columns.
Records = Iterable[tuple[Any, Sequence[int]]]

# Slicing a frame costs tens of microseconds, so batches are larger than a file's.
_BATCH_ROWS = 8000
_MOST_EXTRA_FIELDS = 2000


class RepeatedKeys(dict[str, object]):
    """A JSON object that has a key twice. `items` gives every pair, so readers see the repeat."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__(pairs)
        self._pairs = pairs

    def items(self) -> Any:
        return self._pairs


def is_frame(data: object) -> bool:
    has_fields = getattr(getattr(data, "dtype", None), "names", None)
    return bool(has_fields) or (hasattr(data, "shape") and hasattr(data, "columns"))


def is_sequence(data: object) -> bool:
    is_other = isinstance(data, (str, bytes, Mapping, Set))
    return not is_other and hasattr(data, "__len__") and hasattr(data, "__iter__") and getattr(data, "ndim", 1) > 0


def fields(record: Any) -> dict[Any, Any] | None:
    """A row's cells by name, if it is a mapping, a named tuple or an object with attributes."""
    if type(record) is dict:
        return record
    if isinstance(record, RepeatedKeys):
        raise InputError(f"an object has a key twice, among {listed(key for key, _ in record.items())}")
    if isinstance(record, Mapping):
        return dict(record)
    if hasattr(record, "_fields"):
        return dict(zip(record._fields, record))
    if hasattr(record, "__iter__") or hasattr(record, "__index__"):
        return None
    return (
        getattr(record, "__dict__", None)
        or {name: getattr(record, name, None) for name in getattr(record, "__slots__", ())}
        or None
    )


def _spans(count: int) -> Iterator[tuple[slice, range]]:
    for start in range(0, count, _BATCH_ROWS):
        yield slice(start, start + _BATCH_ROWS), range(start + 1, min(start + _BATCH_ROWS, count) + 1)


def cells(column: Any, rows: slice = slice(None)) -> list[Any]:
    """Plain Python values, with None for those that are missing."""
    part = getattr(column, "iloc", column)[rows]
    if getattr(part, "hasnans", False):
        return [None if missing else cell for cell, missing in zip(part.tolist(), part.isna().tolist())]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(part, method):
            return list(getattr(part, method)())
    return list(part)


def of_columns(name: str, header: Iterable[object], columns: Sequence[Any], *, named: bool = True) -> Table:
    lengths = set(map(len, columns))
    if len(lengths) > 1:
        raise InputError(f"the columns differ in length: {listed(map(len, columns))}", name)

    def column(rows: slice, position: int) -> list[Any]:
        return cells(columns[position], rows)

    def batches() -> Iterator[Batch]:
        return ((partial(column, rows), numbers) for rows, numbers in _spans(max(lengths, default=0)))

    return Table(name=name, header=list(map(str, header)), batches=batches, named=named)


def of_frame(name: str, frame: Any) -> Table:
    if hasattr(frame, "iloc"):
        # The index comes first, as in the CSV that pandas writes.
        levels = [(at, label or "") for at, label in enumerate(frame.index.names) if label not in list(frame.columns)]
        columns = [frame.index.get_level_values(at) for at, _ in levels] + [each for _, each in frame.items()]
        return of_columns(name, [*(label for _, label in levels), *frame.columns], columns)
    if hasattr(frame, "column_names"):
        return of_columns(name, frame.column_names, frame.columns)
    header = list(frame.columns if hasattr(type(frame), "columns") else frame.dtype.names)
    return of_columns(name, header, [frame[each] for each in header])


def of_rows(name: str, rows: list[Any]) -> Table:
    """Plain tuples give a table that is not `named`, with a blank header."""
    kinds = set(map(type, rows))
    header = getattr(rows[0], "_fields", ()) if len(kinds) == 1 else ()
    if (not header and rows and not is_sequence(rows[0])) or (len(kinds) > 1 and hasattr(rows[0], "_fields")):
        records = rows if kinds == {dict} else list(map(partial(_named, name), rows, range(1, len(rows) + 1)))
        return of_records(name, lambda: ((records[span], numbers) for span, numbers in _spans(len(records))))
    width = len(rows[0]) if rows else 0
    table = Table(
        name=name,
        header=list(header) or [""] * width,
        batches=lambda: ((across(rows[span]), numbers) for span, numbers in _spans(len(rows))),
        named=bool(header),
    )
    if not header and (kinds - {tuple, list} or set(map(len, rows)) - {width}):
        for number, row in enumerate(rows, 1):
            if not is_sequence(row) or len(row) != width:
                raise table.error(f"expected {width} cells, as in the first row; found {quoted(row)}", number)
    return table


def _named(name: str, row: object, number: int) -> dict[Any, Any]:
    try:
        record = fields(row)
        if record is None:
            raise InputError(f"expected a row, such as a dict or a tuple; found {quoted(row)}")
    except InputError as error:
        raise InputError(f"row {number}: {error.message}", name) from None
    return record


def of_records(name: str, read: Callable[[], Records], *, unit: str = "row") -> Table:
    """Rows that are dicts. A field that a row lacks is None. The header grows as new fields are met."""
    keys: list[Any] = []

    def column(rows: Any, count: int, position: int) -> list[Any]:
        if isinstance(rows, dict):
            return rows.get(keys[position]) or [None] * count
        return list(map(dict.get, rows, repeat(keys[position])))

    def batches() -> Iterator[Batch]:
        for rows, numbers in read():
            records = [rows] if isinstance(rows, dict) else rows
            if len(set(keys).union(*records)) > len(keys):
                keys[:] = dict.fromkeys(chain(keys, *records))
                table.header[:] = map(str, keys)
                if len(keys) > max(map(len, records)) + _MOST_EXTRA_FIELDS:
                    raise table.error(
                        f"the rows have different fields, beyond the limit of {_MOST_EXTRA_FIELDS:,}; give a table "
                        "with the columns system, topic, measure and value"
                    )
            yield partial(column, rows, len(numbers)), numbers

    table = Table(name=name, header=[], batches=batches, unit=unit, is_ragged=True)
    next(batches(), None)
    return table


def of_members(name: str, data: Mapping[Any, Any], keys: str, unnamed: str) -> Table:
    """{key: {column: cell}}, or {key: cell} with a column called `unnamed`. The first column has the `keys`."""
    rows = []
    for number, (key, member) in enumerate(data.items(), 1):
        if isinstance(member, Mapping):
            row = {keys: key, **_named(name, member, number)}
            row[keys] = key  # It stays first, and wins over a field of its name.
            rows.append(row)
        else:
            rows.append({keys: key} if member is None else {keys: key, unnamed: member})
    return of_rows(name, rows).replace(has_keys=True)
