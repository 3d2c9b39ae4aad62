# SPDX-License-Identifier: MIT
"""Pairwise judgments: rows that say which of two systems' answers to a topic was the better."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import cache, partial

from .._lazy import Any
from .._records import Record
from ..errors import InputError, listed, quoted
from .options import ReadingOptions
from .roles import Roles, check_roles, plain
from .tables import delimited, documents, finding
from .tables.batches import Table
from .tables.column import Column
from .tables.sheet import Sheet
from .tables.source import Source, is_file

_ROLES = ("topic", "first", "second", "winner")
_TIES = ("tie", "tied", "draw", "equal", "both", "neither", "bothbad", "bothgood", "tiebothbad")


class Judged(Record):
    """The judgments, and how many rows were passed over because a system met itself."""

    # The topic, the systems as they were shown, and the first one's share of the win: 1, 0.5 or 0.
    rows: Sequence[tuple[Any, str, str, float]]
    self_matches: int


def read_pairwise(source: Any, options: ReadingOptions) -> Judged:
    """Reads a file, rows or a frame. With the option `systems`, only judgments among those are kept."""
    check_roles(options.columns, ["pairwise"])
    roles = Roles("pairwise", {role: "".join(names[:1]) for role, names in options.columns.items()})
    with Source(source, options.encoding, is_log=True) if is_file(source) else nullcontext(source) as data:
        name = data.name if isinstance(data, Source) else "judgments"
        found = _in_file(data, roles) if isinstance(data, Source) else finding.find(data, roles, name)
        if isinstance(found, Mapping) and options.rows is None:
            options = options.replace(rows=_only_path(found, name))
        elif options.rows is not None and not isinstance(found, Mapping):
            raise InputError("rows (--rows) is for a JSON document, and this is a table already", name)
        sheet = Sheet.read(found or {}, name, options)
        if not sheet.rows:
            raise sheet.error("there are no judgments")
        topics, [first], [second], [winner] = _columns(sheet, roles, options.columns)
        keys: Sequence[Any] = topics[0].ids() if len(topics) == 1 else list(zip(*(each.ids() for each in topics)))
        cells = zip(keys, first.labels(), second.labels(), winner.labels())

    words = {**dict.fromkeys(_TIES, 0.5), "first": 1.0, "second": 0.0}
    words.update({plain(column.path[-1]): share for column, share in ((first, 1.0), (second, 0.0)) if column.name})
    share_of = cache(partial(_share_of_first, words=words))
    rows, self_matches = [], 0
    for row, (topic, shown_first, shown_second, won) in enumerate(cells):
        if options.systems and not (shown_first in options.systems and shown_second in options.systems):
            continue
        try:
            if not topic:
                raise InputError("the topic id is empty")
            if shown_first and shown_first == shown_second:
                self_matches += 1
            else:
                rows.append((topic, shown_first, shown_second, share_of(shown_first, shown_second, won)))
        except InputError as error:
            raise sheet.error(error.message, row) from None
    met = {system for _, *systems, _ in rows for system in systems}
    if absent := [system for system in options.systems or () if system not in met]:
        held = listed(sorted({*first.labels(), *second.labels()}))
        raise InputError(
            f"systems (--systems) names {listed(absent)}, which met none of the others; found {held}", name
        )
    if not rows:
        raise InputError("no row has two different systems", name)
    return Judged(rows=rows, self_matches=self_matches)


def _in_file(source: Source, roles: Roles) -> Table | Mapping[Any, Any]:
    """Finds the table. If no line names its columns as expected, the first is taken, so that errors can list them."""
    found = finding.find(source, roles, source.name)
    if found is not None:
        return found
    [(number, line)] = source.head(1)
    mark = next(filter(line.__contains__, delimited.DELIMITERS), " ")
    return delimited.table(source, mark, delimited.cells(line, mark), number + 1, named=True)


def _only_path(document: Mapping[Any, Any], name: str) -> str:
    paths = documents.paths_to_rows(document)
    if len(paths) != 1:
        found = f"there are rows at {listed(paths)}; choose with --rows (rows=)" if paths else "found no rows"
        raise InputError(f"expected one list of judgments, but {found}", name)
    return paths[0]


def _columns(sheet: Sheet, roles: Roles, given: Mapping[str, Sequence[str]]) -> list[list[Column]]:
    """Finds the columns of the topic, the first system, the second and the winner. Only the topic may have several."""
    if not sheet.table.named:
        if len(sheet.columns) != len(_ROLES):
            raise sheet.error(f"expected (topic, first, second, winner) but found {len(sheet.columns)} cells", 0)
        return [[column] for column in sheet.columns]
    flat = sheet.table.replace(header=[column.name for column in sheet.columns])
    found = roles.of(flat)
    columns = []
    for role in _ROLES:
        names = given.get(role, ())
        if len(names) > 1 and role != "topic":
            raise InputError(f"the role {quoted(role)} takes one column; got {listed(names)}")
        if absent := [name for name in names if plain(name) not in map(plain, flat.header)]:
            raise flat.error(
                f"no column {listed(absent)}, which was given as the {role}; found {listed(flat.header, 20)}"
            )
        more = [column for column in sheet.columns if plain(column.name) in map(plain, names[1:])]
        columns.append([sheet.columns[roles.require(flat, found, role)], *more])
    return columns


def _share_of_first(first: str, second: str, winner: str, words: Mapping[str, float]) -> float:
    """Reads a winner, which is a system's name or one of the `words`, as the first system's share of the win."""
    if not first or not second:
        raise InputError(f"the row does not name the {'second' if first else 'first'} system")
    by_name, by_word = {first: 1.0, second: 0.0}.get(winner), words.get(plain(winner))
    if by_name is not None and by_word not in (None, by_name):
        raise InputError(f"the winner {quoted(winner)} may be the system of that name, or a word; rename the system")
    share = by_word if by_name is None else by_name
    if share is None:
        problem = f"{quoted(winner)} is neither system" if winner else "is empty"
        raise InputError(f"the winner {problem}; expected {quoted(first)}, {quoted(second)}, first, second or tie")
    return share
