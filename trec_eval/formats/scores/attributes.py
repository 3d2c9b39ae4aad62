# SPDX-License-Identifier: MIT
"""Tables that describe topics."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext

from ...errors import InputError, quoted
from ..columns import Roles
from ..tables import delimited, finding, headers, objects
from ..tables.held import Held, TopicRows
from ..tables.source import Source, is_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..tables.table import Table

    Attributes = dict[str, Mapping[tuple[str, str], object]]


def read_attributes(
    source: object, *, columns: Mapping[str, str] | None = None, used_columns: set[str] | None = None
) -> Attributes:
    """{column: {(collection, topic): value}}, without empty cells. The collection is "" if no column gives it.

    The second column of `id<TAB>text` without a header is called "text", as are the values of {topic: text}.
    """
    roles = Roles("attributes", columns)
    with Source(source) if is_file(source) else nullcontext(source) as data:
        name = data.name if isinstance(data, Source) else "topics"
        found = (
            _text(data, roles) if isinstance(data, Source) and not data.is_json() else finding.find(data, roles, name)
        )
        table = objects.of_topics(name, found, "text") if isinstance(found, Mapping) else found
        attributes = _attributes(table, roles) if table and table.header else {}
    if not attributes:
        raise InputError("expected a row for each topic, with its id and at least one more column", name)
    if used_columns is not None:
        used_columns |= roles.used
    return attributes


def _text(source: Source, roles: Roles) -> Table:
    """The usual file of queries has no header. A table of words alone shows none, unless it names the topic."""
    head = source.head()
    (number, line), first = head[0], head[0][1].split("\t")
    is_header = "topic" in roles.among(first) and not any(map(str.isdigit, first[0]))
    if not is_header and all(text.count("\t") == 1 for _, text in head):
        return delimited.table(source, "\t", ["topic", "text"], 1, named=False)
    mark = next(filter(line.__contains__, headers.DELIMITERS), " ")
    return headers.table(source, roles) or delimited.table(
        source, mark, delimited.cells(line, mark), number + 1, named=True
    )


def _attributes(found: Table, roles: Roles) -> Attributes:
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
