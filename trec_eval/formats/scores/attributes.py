# SPDX-License-Identifier: MIT
"""Columns that describe topics: in a table of their own, or beside the scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import repeat

from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, listed, quoted
from ..options import ReadingOptions
from ..roles import Roles, option
from ..tables import delimited, finding, objects
from ..tables.batches import Table
from ..tables.column import Column, check_marks
from ..tables.sheet import Sheet
from ..tables.source import Source, is_file
from ..tables.values import number
from .log import DESCRIBING, JOINER, Group, Log, picked

ByTopic = dict[tuple[str, str], object]  # By collection ("" for all) and topic.
Attributes = dict[str, Mapping[tuple[str, str], object]]


class Deferred(Mapping["Any", object]):
    """A dict that is made when first used: a log has many columns, and few are asked for.

    `columns` are those that it is made from, where they may yet be used as numbers.
    """

    def __init__(
        self, make: Callable[..., Mapping[Any, object]], *arguments: object, columns: Sequence[Column] = ()
    ) -> None:
        self._make, self._arguments, self.columns = make, arguments, columns

    @cached_property
    def _made(self) -> Mapping[Any, object]:
        return self._make(*self._arguments)

    def __getitem__(self, key: object) -> object:
        return self._made[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


def columns_behind(values: Mapping[Any, object]) -> Sequence[Column]:
    return values.columns if isinstance(values, Deferred) else ()


def check_as_weights(values: Mapping[Any, object]) -> None:
    """Refuses an attribute whose numbers may have thousands separators."""
    check_marks(columns_behind(values))


class TopicTable(Record):
    """What a table says of the topics, and which of the user's column roles had an effect on it."""

    attributes: Mapping[str, Mapping[tuple[str, str], object]] = {}  # By column, then by collection and topic.
    used_roles: frozenset[str] = frozenset()


def read_topic_table(source: object, options: ReadingOptions) -> TopicTable:
    """Reads a table that has a row for each topic. The collection is "" if no column gives it.

    The second column of `id<TAB>text` without a header is called "text", as are the values of {topic: text}.
    """
    for role, names in options.columns.items():
        if len(names) > 1:
            raise InputError(f"in a table of topics, the role {quoted(role)} takes one column; got {listed(names)}")
    roles = Roles("attributes", {role: "".join(names) for role, names in options.columns.items()})
    with Source(source, options.encoding, is_log=True) if is_file(source) else nullcontext(source) as data:
        name = data.name if isinstance(data, Source) else "topics"
        found = (
            _text(data, roles) if isinstance(data, Source) and not data.is_json() else finding.find(data, roles, name)
        )
        table = objects.of_members(name, found, "query_id", "text") if isinstance(found, Mapping) else found
        attributes = _attributes(table, roles) if table and table.header else {}
    if not attributes:
        raise InputError("expected a row for each topic, with its id and at least one more column", name)
    return TopicTable(attributes=attributes, used_roles=frozenset(roles.used))


def _text(source: Source, roles: Roles) -> Table:
    """The usual file of queries has no header. A table of words alone shows none, unless it names the topic."""
    head = source.head()
    (first_number, line), first = head[0], head[0][1].split("\t")
    is_header = "topic" in roles.among(first) and not any(map(str.isdigit, first[0]))
    if not is_header and all(text.count("\t") == 1 for _, text in head):
        return delimited.table(source, "\t", ["topic", "text"], 1, named=False)
    mark = next(filter(line.__contains__, delimited.DELIMITERS), " ")
    return delimited.table_below_header(source, roles) or delimited.table(
        source, mark, delimited.cells(line, mark), first_number + 1, named=True
    )


def _attributes(table: Table, roles: Roles) -> Attributes:
    sheet = Sheet(table)
    if not sheet.rows:
        return {}
    flat = table.replace(header=[column.name for column in sheet.columns])
    at = roles.of(flat)
    topics = sheet.columns[roles.require(flat, at, "topic")].ids()
    if not all(topics):
        raise sheet.error("the topic id is empty", topics.index(""))
    keys = list(zip(sheet.columns[at["collection"]].labels() if "collection" in at else repeat(""), topics))
    attributes: Attributes = {}
    for position, column in enumerate(sheet.columns):
        if column.name in attributes:
            raise sheet.error(f"two columns are named {quoted(column.name)}")
        if column.name and position not in (at["topic"], at.get("collection")):
            values = _by_topic(column, zip(range(sheet.rows), keys, column.cells()))
            attributes[column.name] = Deferred(dict, values, columns=[column])
    sheet.close()
    return attributes


def _by_topic(column: Column, rows: Iterable[tuple[int, tuple[str, str], object]], advice: str = "") -> ByTopic:
    """Gathers the filled cells of (row, key, cell), and refuses a topic that has two values."""
    values: ByTopic = {}
    for row, key, cell in rows:
        if cell is not None and _differ(earlier := values.setdefault(key, cell), cell):
            problem = f"topic {quoted(key[1])} has two values, {quoted(earlier)} and {quoted(cell)}"
            raise column.error(problem + advice, row)
    return values


def _differ(one: object, other: object) -> bool:
    return one is not other and str(one) != str(other) and number(one) != number(other)


class _Piece(Record):
    """One source's share of an attribute. `advice` ends the error for a topic that has two values."""

    columns: Sequence[Column]
    groups: Sequence[Group]
    advice: str

    def by_topic(self) -> ByTopic:
        first, *more = self.columns
        cells = list(map(JOINER.join, zip(*(each.labels() for each in self.columns)))) if more else first.cells()
        rows = (
            (row, (group.series.collection, topic), cell)
            for group in self.groups
            for row, topic, cell in zip(group.rows, group.topics, picked(cells, group.rows))
        )
        return _by_topic(first, rows, self.advice)


def beside_scores(logs: Sequence[Log]) -> tuple[Attributes, dict[str, str]]:
    """Gives the short columns of score files that may describe topics, and the name of each that gives the design."""
    held: dict[str, list[_Piece]] = {}
    design = {}
    for log in logs:
        parts = log.roles["topic"] if len(log.roles.get("topic", ())) > 1 else []
        others = (column for column in (*log.free(), *parts) if column not in log.scored and not column.is_long)
        found = {column.name: ([column], "") for column in others if column.name}
        for role in log.roles.keys() & DESCRIBING:
            design[role] = ",".join(log.names_of(role))
            found[design[role]] = log.roles[role], f"; if it is not the topics' {role}, pass {option(role, '')}"
        for name, (columns, advice) in found.items():
            held.setdefault(name, []).append(_Piece(columns=columns, groups=log.groups, advice=advice))
        log.sheet.close()
    attributes: Attributes = {
        name: Deferred(_merged, pieces, columns=[piece.columns[0] for piece in pieces]) for name, pieces in held.items()
    }
    return attributes, design


def _merged(pieces: Sequence[_Piece]) -> ByTopic:
    merged: ByTopic = {}
    for piece in pieces:
        for key, value in piece.by_topic().items():
            if _differ(merged.setdefault(key, value), value):
                raise piece.columns[0].error(f"topic {quoted(key[1])} has another value in an earlier file")
    return merged
