# SPDX-License-Identifier: MIT
"""Tables that describe topics."""

from __future__ import annotations

from collections.abc import Mapping

from ..errors import InputError, quoted
from . import delimited, objects, tables
from .columns import Roles
from .held import Held, TopicRows
from .source import Source, display_name, is_file
from .table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Attributes = dict[str, Mapping[tuple[str, str], object]]


def read_attributes(
    source: object, *, columns: Mapping[str, str] | None = None, used_columns: set[str] | None = None
) -> Attributes:
    """{column: {(collection, topic): value}}, without empty cells. The collection is "" if no column gives it.

    The second column of `id<TAB>text` without a header is called "text", as are the values of {topic: text}.
    """
    roles = Roles("attributes", columns)
    if is_file(source):
        with Source(source) as file:
            attributes = _attributes(_queries(file, roles) or tables.find(file, roles, file.name), roles, file)
    else:
        attributes = _attributes(tables.find(source, roles, "topics"), roles, None)
    if not attributes:
        name = display_name(source) if is_file(source) else "topics"
        raise InputError("expected a row for each topic, with its id and at least one more column", name)
    if used_columns is not None:
        used_columns |= roles.used
    return attributes


def _queries(source: Source, roles: Roles) -> Table | None:
    """The usual file of queries, which has no header."""
    if source.is_json():
        return None
    rows = [line.split("\t") for _, line in source.head()]
    is_header = "topic" in roles.among(rows[0]) and not any(map(str.isdigit, rows[0][0]))
    if is_header or any(len(row) != 2 for row in rows):
        return None
    return delimited.table(source, "\t", ["topic", "text"], 1, named=False)


def _attributes(found: Table | Mapping[Any, Any] | None, roles: Roles, source: Source | None) -> Attributes:
    if isinstance(found, Mapping):
        found = objects.of_topics(source.name if source else "topics", found, "text")
    elif found is None and source:
        number, line = source.head(1)[0]
        delimiter = next((mark for mark in "\t;,|" if mark in line), " ")
        found = delimited.table(source, delimiter, delimited.cells(line, delimiter), number + 1, named=True)
    if not found or not found.header:
        return {}
    at = roles.of(found)
    roles.require(found, at, "topic")
    held = Held(found, range(1 << 30))
    if not held.rows:
        return {}
    topics = held.labels(at["topic"], are_ids=True)
    if not all(topics):
        raise held.error("the topic id is empty", topics.index(""))
    keys = TopicRows(found.delimiter, held.labels(at["collection"]) if "collection" in at else None, topics)
    attributes: Attributes = {}
    for position, column in held.columns.items():
        name = found.header[position]
        if name in attributes:
            raise found.error(f"two columns are named {quoted(name)}")
        if name and position not in (at["topic"], at.get("collection")):
            attributes[name] = keys.by_topic(column)
            if conflict := keys.conflict(column):
                raise held.error(f"column {quoted(name)}: {conflict[0]}", conflict[1])
    return attributes
