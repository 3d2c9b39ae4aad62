# SPDX-License-Identifier: MIT
"""The way in for runs and qrels, whatever their form."""

from __future__ import annotations

from itertools import chain
from os import PathLike
from os.path import isfile

from ..._checks import one_of
from ...errors import InputError, listed, quoted, warn
from ..tables.source import Source, display_name, is_file, short_name
from ..tables.table import Table
from ..tables.values import SWAPPED, number
from . import layouts
from .rows import Rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from ..columns import Roles
    from ..tables.table import Batch
    from . import rows
    from .rows import Topics

ORDERS = ("score", "rank", "distance")
_ROWS_FOR_ORDER, _PLACES = 1000, 12


class TopicReader:
    """Iterates over (topic, {document: value}) of a "run" or "qrels"; see `Rows.by_topic` for topics that come twice.

    A run's values are scores, highest first, whatever its `order`. Without `strict_order`, scores that contradict
    the ranks get a warning and not an error. `only_order` is as for `Rows`.

    Afterwards `tag` is a TREC run's name for itself, `notes` says what a reader of the result should know, and
    `used_columns` has the entries of `columns` that had an effect. If the file was a saved result, there are no
    topics, and `saved` holds its JSON. With `details`, `tags` collects all tags, and `ranks` has the rank cells of the
    topic last yielded, if they stand beside scores.
    """

    def __init__(
        self,
        data: object,
        kind: str,
        name: str | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        order: str | None = None,
        fractional_grades: bool = False,
        strict_order: bool = True,
        details: bool = False,
        only_order: bool = False,
    ) -> None:
        self._data, self._kind, self._columns = data, kind, columns
        self._strict_order, self._details, self._only_order = strict_order, details, only_order
        self._order = order if order is None else one_of("order", order, ORDERS)
        self._grade = "fractional grade" if fractional_grades else "grade"
        self._rows: Rows | None = None
        self.name = display_name(data) if is_file(data) else name or kind
        self.tag: str | None = None
        self.tags: set[str] = set()
        self.layout: tuple[str, ...] = ()  # All that was inferred of a file without a header.
        self.notes: list[str] = []
        self.used_columns: set[str] = set()
        self.saved: dict[str, Any] | None = None

    @property
    def ranks(self) -> list[Any] | None:
        return (self._rows and self._rows.ranks) or None

    def __iter__(self) -> Topics:
        return self._file() if is_file(self._data) else self._named(self._data) or iter(())

    def _file(self) -> Topics:
        with Source(self._data) as source:
            head = [] if source.is_json() else source.head()
            topics = None if head and layouts.is_plain(head) else self._named(source)
            if topics is not None:
                yield from topics
                return
            table = layouts.table(source, self._kind, head)
            self.layout = (table.delimiter, *table.header, *head[0][1].split()[5:6])
            yield from self._table(table, table.positions())
            self.notes += layouts.comment_notes(source, table)

    def _named(self, data: object) -> Topics | None:
        """None for text without a header."""
        from ..columns import Roles
        from ..tables import finding
        from . import hits, nested

        if isinstance(data, (list, tuple)) and data and isinstance(data[0], (str, PathLike)) and isfile(data[0]):
            advice = "; for a system that ran several times, pass Repeats(paths)" * (self._kind == "run")
            raise InputError(f"expected one file, but got a list of files{advice}", self.name)
        roles, is_run = Roles(self._kind, self._columns), self._kind == "run"
        self.used_columns = roles.used
        found = finding.find(data, roles, self.name)
        if found is None:
            return None
        if isinstance(found, Table):
            table = hits.of_table(found, roles, is_run) or found
        elif is_run and isinstance(data, Source) and _is_saved(found):
            self.saved = dict(found)
            return iter(())
        else:
            found = nested.unwrapped(found, self.name)
            flat = hits.of_mapping(found, roles, self.name, is_run)
            if flat is None:
                return nested.by_topic(found, (self._order or "score") if is_run else self._grade, self.name)
            table = flat
        if not table.header:
            return iter(())
        if table.named:
            return self._table(table, self._positions(table, roles))
        value = "grade" if not is_run else "rank" if self._order == "rank" else "score"
        if len(table.header) != 3:
            raise table.error(f"expected (topic, document, {value}) but found {len(table.header)} cells", 1)
        return self._table(table, {"topic": 0, "document": 1, value: 2})

    def _positions(self, table: Table, roles: Roles) -> dict[str, int]:
        from ..columns import names_grades

        at = roles.of(table)
        for role in ("topic", "document"):
            roles.require(table, at, role)
        if self._kind == "qrels":
            names = [name.lower() for name in table.header]
            if "rank" in names and not names_grades(names) and not roles.given("grade"):
                raise table.error(f"a rank column and no grades: this is a run. {SWAPPED}")
            roles.require(table, at, "grade")
        elif self._order == "rank":
            roles.require(table, at, "rank")
        elif at.keys().isdisjoint(ORDERS):
            roles.require(table, at, "score", f". Or these are qrels. {SWAPPED}" * names_grades(table.header))
        if "distance" in roles.used and "score" not in roles.used:
            at.pop("score", None)  # The user's word outranks a known name.
        return at

    def _value(self, at: dict[str, int]) -> tuple[str, int]:
        """What the values are, and their column."""
        if self._kind == "qrels":
            return self._grade, at["grade"]
        if layouts.BARE in at:
            return self._order or "score", at[layouts.BARE]
        preferred = [self._order or "score", "score", "distance", "rank"]
        column = next(role for role in preferred if role in at)
        return (self._order or column) if column == "score" else column, at[column]

    def _table(self, table: Table, at: dict[str, int]) -> Topics:
        role, position = self._value(at)
        is_bare = layouts.BARE in at and self._order is None
        checks_order = self._kind == "run" and self._order != "score" and (is_bare or "rank" in at)

        def read() -> Iterator[rows.Batch]:
            nonlocal checks_order
            batches = table.batches()
            if checks_order and not is_bare:
                checks_order, batches = False, self._in_order(table, batches, at)
            return self._picked(table, batches, at, position)

        self._rows = Rows(
            read,
            role,
            table.error,
            clean_ids=table.unit == "line" and not table.named and not table.delimiter,
            only_order=self._only_order and not is_bare,
            why_two_grades=lambda: _why_two_grades(table, at),
        )
        if not is_bare:
            return self._rows.by_topic()
        from .order import ranks_or_scores

        def settle_on_scores() -> None:
            self.layout += ("scores",)
            next(self._in_order(table, table.batches(), at))

        return ranks_or_scores(self._rows, table, settle_on_scores)

    def _picked(self, table: Table, batches: Iterator[Batch], at: dict[str, int], value: int) -> Iterator[rows.Batch]:
        marks = None
        if table.delimiter:
            from ..tables.delimited import DecimalMarks

            marks = DecimalMarks(table.delimiter, table.error)
        rank, systems, tag = at.get("rank", value), set[str](), None
        for column, lines in batches:
            if not lines:
                continue
            if "tag" in at:
                tags = column(at["tag"])
                tag = tags[-1]
                self.tags.update(tags if self._details else ())
            elif "system" in at:
                systems.update(map(str, column(at["system"])))
                _require_one_system(table, at["system"], systems)
            elif len(at) == 4 and rank != value and not table.named:
                _check_ranks(table, column(rank), lines)
            cells = marks.to_points(column(value), lines) if marks else column(value)
            ranks = column(rank) if self._details and rank != value else ()
            yield column(at["topic"]), column(at["document"]), cells, lines, ranks
        self.tag = tag

    def _in_order(self, table: Table, batches: Iterator[Batch], at: dict[str, int]) -> Iterator[Batch]:
        """The same batches, once the first of them show that the values do not contradict the ranks."""
        role, position = self._value(at)
        opening: list[Batch] = []
        seen: list[tuple[Any, Any, Any]] = []
        first_rows: dict[str, tuple[Any, Any, Any]] = {}
        in_doubt = False
        for column, lines in batches:
            opening.append((column, lines))
            topics, cells = list(column(at["topic"])), list(column(position))
            in_doubt = in_doubt or _worst_first(topics, cells, role)
            for row in zip(topics, column(at["rank"]) if "rank" in at else lines, cells):
                if not in_doubt and _agree(first_rows.setdefault(str(row[0]), row), row, role):
                    return chain(opening, batches)
                seen.append(row)
            if len(seen) >= _ROWS_FOR_ORDER:
                break
        from . import order

        if role == "rank" and seen and order.lacks_ranks(seen):
            raise table.error(f"every rank is {quoted(seen[0][1])}, so the ranks give no order")
        problem, is_sure = ("", False) if role == "rank" else order.contradiction(seen, role, "rank" not in at)
        if is_sure and (self._strict_order or "rank" not in at):
            raise table.error(problem)
        if is_sure:
            warn(f"{self.name}: {problem}")
        elif problem:
            self.notes.append(f"{short_name(self.name)}: {problem}.")
        return chain(opening, batches)


def _agree(one: tuple[Any, Any, Any], other: tuple[Any, Any, Any], role: str) -> bool:
    """Whether ranks and values put two (topic, rank, value) in the same order, as is usual."""
    slope = (number(other[1]) - number(one[1])) * (number(other[2]) - number(one[2]))
    return slope < 0 if role == "score" else slope > 0


def _worst_first(topics: Sequence[Any], cells: Sequence[Any], role: str) -> bool:
    """Whether, at most of a few places, a row is better than the one above it."""
    places = (at for at in range(1, len(cells), len(cells) // _PLACES or 1) if topics[at] == topics[at - 1])
    steps = [(number(cells[at]) - number(cells[at - 1])) * (1 if role == "score" else -1) for at in places]
    return 2 * sum(step > 0 for step in steps) > len(steps)


def _is_saved(data: object) -> bool:
    from ..scores.saved import is_saved

    return is_saved(data)


def _require_one_system(table: Table, position: int, systems: set[str]) -> None:
    if len(systems) > 1:
        from ..columns import option

        raise table.error(
            f"the column {quoted(table.header[position])} names several systems: {listed(sorted(systems))}. Give "
            f"each run by itself; or, if it does not name systems, pass {option('system', '')}"
        )


def _check_ranks(table: Table, ranks: list[str], lines: Sequence[int]) -> None:
    """The rank is not used, but a fraction there means that the columns are in another order."""
    if not "".join(ranks).isdecimal():
        for rank, line in zip(ranks, lines):
            if not number(rank).is_integer():
                raise table.error(
                    f"expected `topic document rank score`, but the rank {quoted(rank)} is not a whole "
                    "number; a header line can name columns that are in another order",
                    line,
                )


def _why_two_grades(table: Table, at: dict[str, int]) -> str:
    position = at.get("subtopic", at.get("iteration"))
    if position is None or len({str(cell) for column, _ in table.batches() for cell in column(position)}) < 2:
        return ""
    column = f"the column {quoted(table.header[position])}" if table.named else "the second column"
    return (
        f"; {column} varies, as if it held subtopics, which need a diversity measure such as alpha_nDCG@10, or "
        "judgment groups, which need -R qrels_jg"
    )


def read_qrels(
    data: object,
    *,
    columns: Mapping[str, str] | None = None,
    fractional_grades: bool = False,
    notes: list[str] | None = None,
    used_columns: set[str] | None = None,
) -> dict[str, dict[str, Any]]:
    """{topic: {document: grade}}; a whole grade is an int. `notes` and `used_columns` gain the reader's."""
    reader = TopicReader(data, "qrels", columns=columns, fractional_grades=fractional_grades)
    qrels = {topic: grades for topic, grades in reader if grades}
    if not qrels:
        raise InputError("the qrels are empty: there are no judgments", reader.name)
    if notes is not None:
        notes += reader.notes
    if used_columns is not None:
        used_columns |= reader.used_columns
    return qrels
