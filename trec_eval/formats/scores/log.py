# SPDX-License-Identifier: MIT
"""One source of scores while its layout is worked out, and what the names of its columns propose."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict, deque
from functools import partial
from itertools import compress, count, repeat

from ..._records import Record
from ...errors import quoted
from ..roles import known_names, plain
from ..tables.objects import is_sequence
from ..tables.values import is_numeric
from .reading import ColumnReading, LayoutError, SourceReading
from .score_column import Topics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
    from typing import Any, TypeVar

    from ..tables.column import Column
    from ..tables.sheet import Sheet

    Key = TypeVar("Key", bound=Hashable)


# The roles that tell one series of scores from another, and those that describe a topic.
NAMING = ("system", "measure", "collection", "seed", "assessor")
DESCRIBING = ("cluster", "weight", "slice")
JOINER = "/"  # Between the cells of several columns that have one role.
MEAN = "mean"  # The only topic of a collection that has one mean.
_SAMPLE_LENGTH = 24
_ROWS_TO_SEE = 10_000
# These are in the form that `plain` gives.
KNOWN = known_names("scores")
SURE_TOPICS = ("queryid", "qid", "topicid", "topic", "questionid")
LOG_TOPICS = ("userinput", "input", "docid")
_QUESTIONS = ("question", "query", "userinput", "input", "dochash")
REPEATS = ("epoch", "fold", "repeat", "repetition", "repetitionnumber", "trial")
COLLECTIONS = ("task", "subject", "subset", "dataset")

NOT_SCORES = ("runid", "relstring")  # The C tool prints these among its measures.
_SCORE_OBJECTS = ("scores", "metrics", "namedScores")
_INDEX = re.compile(r"|#|index|unnamed: 0", re.IGNORECASE)
# Outside the catalog, but no system is called so.
_COMMON_MEASURES = re.compile(
    r"acc|acc_norm|accuracy|err|exact_match|faithfulness|answer_(?:relevancy|correctness)|context_(?:precision|recall)",
    re.IGNORECASE,
)


class Series(Record):
    """Whose scores these are. All but `system` are "" where the source does not say."""

    system: str = ""
    measure: str = ""
    collection: str = ""
    seed: str = ""
    assessor: str = ""


class Group(Record):
    """The rows of one source that agree in every naming column, with the topic of each."""

    series: Series
    rows: Sequence[int]
    topics: Topics

    def without(self, topics: Container[str]) -> Group:
        kept = [topic not in topics for topic in self.topics]
        return self.replace(rows=list(compress(self.rows, kept)), topics=Topics(compress(self.topics, kept)))


class Log:
    """A source of scores. `system` is the name of its system, unless it names its own."""

    def __init__(self, sheet: Sheet, title: str, system: str) -> None:
        self.sheet, self.system = sheet, system
        self.seed = ""  # Its number among the sources that repeat one system.
        self.title = title  # What notes call it, without a path.
        self.is_named = False  # The user gave the name of its system.
        self.paths: frozenset[str] = frozenset()  # The places in its document that could have held the rows.
        self.means = ""  # "rows" or "columns" if those are collections, each with one mean.
        self.roles: dict[str, list[Column]] = {}
        self.known_roles: Mapping[str, str] = {}  # The columns that its format gives a role, unless the user does.
        self.given: set[str] = set()  # The roles that the user's word settled.
        self.described: list[Column] = []  # The user says that these describe the topics.
        self.selecting: list[Column] = []  # The user chose the rows by these.
        self.scored: dict[Column, Series] = {}  # With the measure or system that each column's name gives.
        self.groups: list[Group] = []
        self.unasked: list[str] = []  # The measures in a long table that were passed over.
        self.unchosen: list[str] = []  # The systems that were passed over.
        self._labels: dict[Column, list[str]] = {}

    @property
    def is_our_own(self) -> bool:
        """Whether it has the columns that `Scores.to_csv` and `to_json` write, whose every row is a score."""
        header = [column.name for column in self.sheet.columns]
        return header[:4] == ["name", "qid", "measure", "value"] or header[:3] == ["name", "qid", "value"]

    def free(self) -> list[Column]:
        """Lists the columns that have no role so far."""
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in self.sheet.columns if column not in taken]

    def unexplained(self) -> list[Column]:
        """Lists the free columns that the user has not named for another purpose."""
        return [column for column in self.free() if column not in self.described and column not in self.selecting]

    def proposed(self, role: str) -> list[Column]:
        """Lists the free columns that have a known name for the role, best first."""
        known = KNOWN[role]
        found = [column for column in self.free() if is_known(column, known) and _has_names(column)]
        return sorted(found, key=lambda column: known.index(plain(column.name)))

    def labels(self, column: Column) -> list[str]:
        if column not in self._labels:
            labels = column.labels()
            head = labels[:_ROWS_TO_SEE]
            if len(set(head)) < len(head):  # A long table has few names, so one string serves for each.
                labels = list(map(dict[str, str]().setdefault, labels, labels))
            self._labels[column] = labels
        return self._labels[column]

    def labels_of(self, role: str) -> list[str]:
        """Gives each row's name in this role, which is "" if a part is empty. Only a system may lack some parts."""
        parts = list(map(self.labels, self.roles[role]))
        if len(parts) == 1:
            return parts[0]
        return list(map(_JoinedNames(needs_all=role != "system").__getitem__, zip(*parts)))

    def drop_topics(self, topics: Container[str]) -> None:
        """Takes the rows of these topics out of the groups, and drops any group that is left empty."""
        self.groups = [kept for group in self.groups if (kept := group.without(topics)).rows]

    def forget_labels(self) -> None:
        self._labels.clear()

    def keys(self, roles: Iterable[str], *columns: Column) -> Iterable[Hashable]:
        """Gives each row's cells in these roles and further columns, as one value."""
        every = [*(column for role in roles for column in self.roles.get(role, ())), *columns]
        if len(every) == 1:
            return self.labels(every[0])
        return zip(*map(self.labels, every)) if every else repeat((), self.sheet.rows)

    def names_of(self, role: str) -> list[str]:
        return [column.name for column in self.roles.get(role, ())]

    def shown_roles(self) -> dict[str, list[Column]]:
        """Gives the roles as the user knows them. Among means, what stands in for the topic is the collection."""
        if self.means == "columns":
            return {**self.roles, "collection": list(self.scored)}
        return {"collection" if self.means and role == "topic" else role: each for role, each in self.roles.items()}

    def shown(self) -> SourceReading:
        """Gives each column with its kind, its role and a sample value."""
        roles = {column: "system" if series.system else "measure" for column, series in self.scored.items()}
        roles.update((column, role) for role, columns in self.shown_roles().items() for column in columns)
        columns = [_shown(column, roles.get(column, ""), column in self.scored) for column in self.sheet.columns]
        return SourceReading(name=self.sheet.name, rows=self.sheet.rows, columns=columns)

    def error(self, problem: str, row: int | None = None) -> LayoutError:
        """Makes an error about the layout, which ends with the columns."""
        placed, shown = self.sheet.error(problem, row), self.shown()
        lines = shown.lines() if self.sheet.table.named else []
        if self.sheet.path:
            lines.insert(0, f"The rows are those under {quoted(self.sheet.path)}; --rows PATH (rows=) reads others.")
        error = LayoutError(placed.message, placed.path, placed.line, lines=lines)
        error.problem, error.sources = str(placed), [shown]
        return error


class _JoinedNames(dict[tuple[str, ...], str]):
    """Joins the cells that make a name, once for each name. A baseline has no level of some factors."""

    def __init__(self, *, needs_all: bool) -> None:
        self._needs_all = needs_all

    def __missing__(self, cells: tuple[str, ...]) -> str:
        parts = [] if self._needs_all and not all(cells) else list(cells)
        while parts and not parts[-1]:  # Other empty cells keep their place, so that names stay distinct.
            parts.pop()
        self[cells] = name = JOINER.join(parts)
        return name


def _has_names(column: Column) -> bool:
    """Says whether a column is filled, and not with lists, so that it can have a role."""
    return column.sample is not None and not is_sequence(column.sample)


def _shown(column: Column, role: str, is_scored: bool) -> ColumnReading:
    """Describes a column. One that only names rows goes by its first cell, and is never parsed as numbers."""
    if role in ("topic", *NAMING) and not is_scored and _has_names(column):
        kind = "number" if is_numeric(str(column.sample)) else "text"
    else:
        kind = column.kind
    text = "" if kind == "empty" else str(column.sample) if kind == "number" else quoted(column.sample)
    sample = text if len(text) <= _SAMPLE_LENGTH else text[: _SAMPLE_LENGTH - 3] + "..."
    return ColumnReading(name=column.name, kind=kind, role=role, sample=sample)


def rows_by_key(keys: Iterable[Key]) -> Mapping[Key, Sequence[int]]:
    """Gathers the rows that have each key, inside built-ins. Rows at even steps become a range, for slicing."""
    gathered: dict[Key, array[int]] = defaultdict(partial(array, "l"))
    deque(map(array.append, map(gathered.__getitem__, keys), count()), maxlen=0)
    return {key: _as_range(rows) for key, rows in gathered.items()}


def _as_range(rows: array[int]) -> Sequence[int]:
    evenly = range(rows[0], rows[-1] + 1, rows[1] - rows[0] if len(rows) > 1 else 1)
    return evenly if len(evenly) == len(rows) and array("l", evenly) == rows else rows


def picked(cells: Any, rows: Sequence[int]) -> Any:
    """Gives these rows of a list or an array, as one of the same type."""
    if len(rows) == len(cells):
        return cells
    if isinstance(rows, range):
        return cells[rows.start : rows.stop : rows.step]
    chosen = map(cells.__getitem__, rows)
    return array(cells.typecode, chosen) if isinstance(cells, array) else list(chosen)


def is_index(name: str) -> bool:
    """Says whether pandas or a spreadsheet heads its row numbers so."""
    return bool(_INDEX.fullmatch(name))


def score_name(column: Column) -> str:
    """Gives the name of a score that is nested as `scores.NAME` or `scores.NAME.value`, and "" for any other column."""
    if column.origin != "nested" or column.path[0] not in _SCORE_OBJECTS:
        return ""
    name, *below = column.path[1:]
    if below[:1] in ([], ["value"], ["score"]):
        return ".".join([name, *below[1:]])
    return ""


class MeasureNames:
    """The measures that are `asked` for, and the catalog's.

    `identify` gives one value for all spellings of a catalog measure, and None for other names.
    """

    def __init__(self, asked: Sequence[str], identify: Callable[[str], Hashable | None]) -> None:
        self.asked, self._identify = asked, identify
        self._keys = set(map(self.key, asked))

    def key(self, name: str) -> Hashable:
        """Gives one value for all spellings of a measure, in any letter case."""
        return self._identify(name) if self.in_catalog(name) else name.lower()

    def in_catalog(self, name: str) -> bool:
        return bool(name) and self._identify(name) is not None

    def is_asked(self, name: str) -> bool:
        return bool(self._keys) and self.key(name) in self._keys

    def is_wanted(self, name: str) -> bool:
        return self.is_asked(name) if self.asked else not name.startswith(NOT_SCORES)

    def is_measure(self, name: str) -> bool:
        """Says whether a name is a measure's. Systems and topics may be lettered, so one letter, such as G, is not."""
        if name in self.asked or _COMMON_MEASURES.fullmatch(name):
            return True
        return len(name) > 1 and (self.in_catalog(name) or self.is_asked(name))


def is_known(column: Column, names: Sequence[str]) -> bool:
    """Says whether a column has one of these known names. Of nested fields, only those of a search hit may."""
    return (column.origin == "top" or column.path[0] == "_source") and plain(column.name) in names


def is_question(column: Column) -> bool:
    """Says whether a column holds the question, by a known name or as a nested `question`."""
    return is_known(column, _QUESTIONS) or column.name.endswith(".question")
