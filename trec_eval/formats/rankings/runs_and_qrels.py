# SPDX-License-Identifier: MIT
"""The way in for runs and qrels, whatever their form."""

from __future__ import annotations

from itertools import chain, groupby
from operator import itemgetter, neg
from os import PathLike
from os.path import exists, isfile

from ..._checks import one_of
from ..._records import Record
from ...errors import InputError, listed, quoted
from ..options import reading_options
from ..tables.batches import Table
from ..tables.source import Source, display_name, is_file, short_name
from ..tables.values import SWAPPED, number
from .by_topic import Grouping, Rows
from .order import BARE, ORDERS, BareColumn, OrderCheck
from .retrieved import Retrieved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from ..options import ReadingOptions
    from ..roles import Roles

    Topics = Iterable[tuple[str, Retrieved]]
    Positions = dict[str, int]  # Of the columns, by role.


def ranking_options(**given: Any) -> ReadingOptions:
    """Checks the keywords of a public call that reads runs or qrels, and makes their record."""
    options = reading_options(**given)
    if options.order is not None:
        one_of("order", options.order, ORDERS)
    if options.columns:
        from ..roles import checked_columns

        checked_columns(column_names(options), ["run", "qrels"])
    if options.chunks is not None:
        from .chunks import Chunks

        return options.replace(chunks=Chunks(options.chunks, options.encoding))
    return options


def column_names(options: ReadingOptions) -> dict[str, str]:
    """Gives the user's one column for each role, or "" for none. Only scores may have several columns in a role."""
    for role, names in options.columns.items():
        if len(names) > 1:
            raise InputError(f"in runs and qrels, the role {quoted(role)} takes one column; got {listed(names)}")
    return {role: "".join(names) for role, names in options.columns.items()}


class Findings(Record):
    """What a reader found out about a source, besides its topics."""

    name: str
    notes: Sequence[str] = ()  # What a reader of the result should know.
    used_roles: frozenset[str] = frozenset()  # The roles in the option `columns` that had an effect.


class RunFindings(Findings):
    tag: str | None = None  # A TREC run's name for itself.
    saved: dict[str, Any] | None = None  # The JSON of a file that was a saved result, and so has no topics.
    layout: tuple[str, ...] = ()  # All that was inferred of a file without a header.
    system_column: str = ""
    systems: Sequence[str] = ()  # All that the column names, whether they were chosen or not.
    orders: Mapping[str, OrderCheck] = {}  # By system.


class Qrels(Record):
    topics: dict[str, dict[str, Any]]  # {topic: {document: grade}}; a whole grade is an int.
    findings: Findings


class _Reader:
    """What runs and qrels share: finding the table or the mapping that a source holds, and the table's columns."""

    def __init__(self, data: object, kind: str, options: ReadingOptions, name: str | None) -> None:
        self._data, self._kind, self._options = data, kind, options
        self.name = display_name(data) if is_file(data) else name or kind
        self._roles: Roles | None = None  # A file without a header needs none.
        self._layout: tuple[str, ...] = ()
        self._notes: list[str] = []

    def _used_roles(self) -> frozenset[str]:
        return frozenset(self._roles.used if self._roles else ())

    def _in_file(self, source: Source) -> Table | Mapping[Any, Any]:
        from . import headerless

        head = [] if source.is_json() else source.head()
        found = None if head and headerless.is_plain(head) else self._with_names(source)
        if found is not None:
            return found
        table = headerless.table(source, self._kind, head)
        self._layout = (table.delimiter, *table.header, *head[0][1].split()[5:6])
        return table

    def _note_comments(self, source: Source, found: object) -> None:
        from . import headerless

        if self._layout and isinstance(found, Table):
            self._notes += headerless.comment_notes(source, found)

    def _in_memory(self) -> Table | Mapping[Any, Any]:
        data = self._data
        if isinstance(data, (list, tuple)) and data and isinstance(data[0], (str, PathLike)) and isfile(data[0]):
            advice = "for a system that ran several times, pass Repeats(paths)"
            problem = f"expected one file, but got a list of files; {advice}"
            raise InputError(problem if self._kind == "run" else "this list mixes files with other things", self.name)
        return self._with_names(data) or {}

    def _with_names(self, data: object) -> Table | Mapping[Any, Any] | None:
        """Finds a table or a mapping of topics. Text without a header gives None."""
        from ..roles import Roles
        from ..tables import finding
        from . import mappings

        roles = self._roles = Roles(self._kind, column_names(self._options))
        is_run = self._kind == "run"
        found = finding.find(data, roles, self.name, lone_cells=not is_run)
        if found is None:
            return None
        if isinstance(found, Table):
            table = mappings.hits_in_table(found, roles, is_run) or found
            return table if table.header else {}
        if is_run and isinstance(data, Source) and _is_saved(found):
            return found
        found = mappings.unwrapped(found, self.name)
        return mappings.hits_in_mapping(found, roles, self.name, is_run) or found

    def _positions(self, table: Table, value: str) -> Positions:
        """Finds the columns. `value` is the role of the third cell in rows without names."""
        if self._layout or self._roles is None:
            return table.positions()
        if not table.named:
            if len(table.header) != 3:
                raise table.error(f"expected (topic, document, {value}) but found {len(table.header)} cells", 1)
            return {"topic": 0, "document": 1, value: 2}
        at = self._roles.of(table)
        for role in ("topic", "document"):
            self._roles.require(table, at, role)
        self._require_values(table, at, self._roles)
        return at

    def _require_values(self, table: Table, at: Positions, roles: Roles) -> None:
        raise NotImplementedError

    def _rows(self, table: Table, at: Positions, value: int) -> Iterator[tuple[Rows, Any]]:
        """Yields each batch of rows, and the function that gives its other columns."""
        marks = None
        if table.delimiter:
            from ..tables.delimited import DecimalMarks

            marks = DecimalMarks(table.delimiter, table.error)
        for column, lines in table.batches():
            if lines:
                cells = marks.to_points(column(value), lines) if marks else column(value)
                yield Rows(column(at["topic"]), column(at["document"]), cells, lines), column


class RunReader(_Reader):
    """Streams a run as (topic, what it retrieved), with scores that fall down the ranking, whatever its `order`.

    Under the option `chunks`, the order is checked on the chunks, and their documents are yielded.
    A topic that comes back later in the input is yielded again, whole. `findings` is complete once all has been read.
    With `details`, `tags` collects all tags, and `ranks` has the cells beside the scores of the topic last yielded.
    """

    def __init__(
        self, data: object, options: ReadingOptions, name: str | None = None, *, details: bool = False
    ) -> None:
        super().__init__(data, "run", options, name)
        self._details = details
        self._ids_repeat = bool(options.chunks and options.chunks.ids_repeat)
        self.tags: set[str] = set()
        self.ranks: Sequence[Any] = ()
        self._tag: str | None = None
        self._saved: dict[str, Any] | None = None
        self._system_column = ""
        self._systems: dict[str, None] = {}
        self._orders: dict[str, OrderCheck] = {}

    def findings(self) -> RunFindings:
        return RunFindings(
            name=self.name,
            notes=self._notes,
            used_roles=self._used_roles(),
            tag=self._tag,
            saved=self._saved,
            layout=self._layout,
            system_column=self._system_column,
            systems=list(self._systems),
            orders=self._orders,
        )

    def topics(self) -> Topics:
        """Yields the topics of a run that must hold one system, and then applies the rule for its order."""
        return chain.from_iterable(self._of_one_system())

    def _of_one_system(self) -> Iterator[Topics]:
        systems: dict[str, None] = {}
        for system, topics in self.by_system():
            systems[system] = None
            if len(systems) == 1:
                yield topics
        findings = self.findings()
        if len(systems) > 1:
            raise several_systems(findings, systems)
        self._notes += settle_order(findings, next(iter(systems), ""), self._options)[1]

    def by_system(self) -> Iterator[tuple[str, Topics]]:
        """Yields stretches of topics with their system, which is "" if no column names it. A system may come again."""
        if not is_file(self._data):
            yield from self._by_system(self._in_memory())
            return
        with Source(self._data, self._options.encoding) as source:
            found = self._in_file(source)
            if not isinstance(found, Table) and _is_saved(found):
                self._saved = dict(found)
                return
            yield from self._by_system(found)
            self._note_comments(source, found)

    def _by_system(self, found: Table | Mapping[Any, Any]) -> Iterator[tuple[str, Topics]]:
        for system, topics in self._as_written(found):
            yield system, self._documents_of_chunks(topics) if self._options.chunks else topics

    def _documents_of_chunks(self, topics: Topics) -> Topics:
        for topic, chunks in topics:
            try:
                documents = self._options.chunks.merged(topic, chunks)
            except InputError as error:
                raise InputError(error.message, self.name) from None
            if self._details and self.ranks:
                self.ranks = documents.beside_documents(self.ranks)
            yield topic, documents

    def _as_written(self, found: Table | Mapping[Any, Any]) -> Iterator[tuple[str, Topics]]:
        order = self._options.order
        if not isinstance(found, Table):
            from . import mappings

            role = order or "score"
            check = None if order == "score" else self._orders.setdefault("", OrderCheck(role))
            yield "", mappings.run_topics(found, role, self.name, check, self._ids_repeat)
            return
        at = self._positions(found, "rank" if order == "rank" else "score")
        role, position = self._values(at)
        grouping = Grouping(
            lambda: self._run_rows(found, at, position), role, found.error, is_plain_text=_is_plain_text(found)
        )
        if BARE in at and order is None:
            yield "", self._ranks_or_scores(grouping, found)
        else:
            stretches = groupby(grouping.groups(), itemgetter(0)) if "system" in at else [("", grouping.groups())]
            for system, groups in stretches:
                check = None if order == "score" else self._orders.setdefault(system, OrderCheck(role))
                yield system, self._topics(groups, grouping, check)

    def _topics(self, groups: Iterable[Any], grouping: Grouping, check: OrderCheck | None) -> Topics:
        """Makes each topic's `Retrieved`, after checking its documents for repeats and its scores for their order."""
        for system, topic, documents, scores, self.ranks in groups:
            distinct = set(documents)
            if len(distinct) < len(documents) and not self._ids_repeat:
                raise grouping.ranked_twice(system, topic)
            if check:
                check.add(topic, scores, self.ranks)
            yield topic, Retrieved(documents, scores, distinct)

    def _ranks_or_scores(self, grouping: Grouping, table: Table) -> Topics:
        """Takes a third column without a name for ranks, until a fraction shows that it holds scores."""
        column = BareColumn()
        for topic, retrieved in self._topics(grouping.groups(), grouping, None):
            if not all(map(float.is_integer, retrieved.scores)):
                self._layout += ("scores",)
                self._orders[""] = OrderCheck("score", is_bare=True)
                yield from self._topics(grouping.groups(), grouping, self._orders[""])
                return
            column.add(topic, list(retrieved.scores))
            yield topic, Retrieved(retrieved.documents, list(map(neg, retrieved.scores)), retrieved.index)
        if column.ambiguity():
            raise table.error(column.ambiguity())

    def _require_values(self, table: Table, at: Positions, roles: Roles) -> None:
        from ..roles import names_grades

        if self._options.order == "rank":
            roles.require(table, at, "rank")
        elif at.keys().isdisjoint(ORDERS):
            roles.require(table, at, "score", f". Or these are qrels. {SWAPPED}" if names_grades(table.header) else "")
        if "distance" in roles.used and "score" not in roles.used:
            at.pop("score", None)  # The user's word outranks a known name.

    def _values(self, at: Positions) -> tuple[str, int]:
        """Says what the values that rank the documents are, and which column has them."""
        order = self._options.order
        if BARE in at:
            return order or "score", at[BARE]
        column = next(role for role in (order, "score", "distance", "rank") if role and role in at)
        return (order or column) if column == "score" else column, at[column]

    def _run_rows(self, table: Table, at: Positions, value: int) -> Iterator[Rows]:
        has_ranks = at.get("rank", value) != value
        needs_ranks = has_ranks and (self._details or self._options.order != "score")
        for rows, column in self._rows(table, at, value):
            if needs_ranks:
                rows.ranks = column(at["rank"])
            if "tag" in at:
                tags = column(at["tag"])
                self._tag = tags[-1]
                self.tags.update(tags if self._details else ())
            elif has_ranks and not table.named:
                _require_whole_ranks(table, rows.ranks or column(at["rank"]), rows.lines)
            if "system" in at:
                self._system_column = table.header[at["system"]]
                yield from self._chosen_systems(rows, column(at["system"]))
            else:
                yield rows

    def _chosen_systems(self, rows: Rows, cells: Sequence[Any]) -> Iterator[Rows]:
        names = list(map(str, cells))
        rows.system = names[0]
        for part in [rows] if names.count(rows.system) == len(names) else rows.by_system(names):
            self._systems[part.system] = None
            if self._options.systems is None or part.system in self._options.systems:
                yield part


def settle_order(findings: RunFindings, system: str, options: ReadingOptions) -> tuple[int, list[str]]:
    """Refuses a run whose order is mostly in doubt. Otherwise gives the number of topics in doubt, and their note."""
    check = findings.orders.get(system)
    misorder = check.misorder() if check else None
    if check is None or misorder is None:
        return 0, []
    problem = f"system {quoted(system)}: {misorder.problem}" if len(findings.systems) > 1 else misorder.problem
    # The C tool reads neither a bare column nor ranks, so with those there is no result of its to match.
    if misorder.is_most and (options.strict_order or check.is_bare or check.role == "rank"):
        raise InputError(problem, findings.name)
    return misorder.topics, [f"{short_name(findings.name)}: {problem}."]


def require_used(options: ReadingOptions, used_roles: Iterable[str]) -> None:
    """Refuses an entry of the option `columns` that no source had, unless it may be meant for other files."""
    if options.columns:
        from .. import roles as columns

        columns.require_used(column_names(options), {*used_roles, *options.shared_roles})


def several_systems(findings: RunFindings, systems: Iterable[str]) -> InputError:
    """Makes the error for a run that holds several systems where one is needed."""
    from ..roles import option

    first = next(iter(systems))
    return InputError(
        f"the column {quoted(findings.system_column)} names several systems: {listed(systems)}. Choose one, as with "
        f"systems={first!r} (--systems), or compare them all; if it does not name systems, pass {option('system', '')}",
        findings.name,
    )


def require_real_systems(findings: RunFindings, systems: Collection[str], depth: int, options: ReadingOptions) -> None:
    """Refuses a column of several systems that the rows do not bear out. `depth` is that of the longest ranking."""
    # A column such as `name` may describe the documents. None of its values then has a ranking of two.
    if depth == 1 and options.systems is None and "system" not in findings.used_roles:
        from ..roles import option

        raise InputError(
            f"the column {quoted(findings.system_column)} would give systems that rank one document a topic, such as "
            f"{listed(systems, 3)}. If it names systems, pass {option('system', findings.system_column)}; if it does "
            f"not name systems, pass {option('system', '')}",
            findings.name,
        )
    if not {"", "None", "nan"}.isdisjoint(systems):
        raise InputError(f"some rows name no system in the column {quoted(findings.system_column)}", findings.name)


def require_chosen(runs: Sequence[RunFindings], options: ReadingOptions) -> None:
    """Refuses a name in the option `systems` that no run has, and a run that has none of those names."""
    if options.systems is None:
        return
    held = dict.fromkeys(system for run in runs for system in run.systems)
    if unknown := [system for system in options.systems if system not in held]:
        found = f"found {listed(held)}" if held else "no run has a column of systems"
        raise InputError(f"systems (--systems) names {listed(unknown)}, which no run holds; {found}")
    for run in runs:
        if run.systems and set(run.systems).isdisjoint(options.systems):
            raise InputError(f"systems (--systems) names none of those in this run: {listed(run.systems)}", run.name)


def _is_plain_text(table: Table) -> bool:
    return table.unit == "line" and not table.named and not table.delimiter


def _is_saved(data: object) -> bool:
    from ..scores.saved import is_saved

    return is_saved(data)


def _require_whole_ranks(table: Table, ranks: Sequence[str], lines: Sequence[int]) -> None:
    """Refuses a fraction among the ranks of four columns without a header: they are then in another order."""
    if not "".join(ranks).isdecimal():
        for rank, line in zip(ranks, lines):
            if not number(rank).is_integer():
                raise table.error(
                    f"expected `topic document rank score`, but the rank {quoted(rank)} is not a whole "
                    "number; a header line can name columns that are in another order",
                    line,
                )


class _QrelsReader(_Reader):
    def read(self) -> Qrels:
        if is_file(self._data):
            with Source(self._data, self._options.encoding) as source:
                found = self._in_file(source)
                topics = self._topics(found)
                self._note_comments(source, found)
        else:
            topics = self._topics(self._in_memory())
        return Qrels(topics=topics, findings=Findings(name=self.name, notes=self._notes, used_roles=self._used_roles()))

    def _topics(self, found: Table | Mapping[Any, Any]) -> dict[str, dict[str, Any]]:
        role = "fractional grade" if self._options.fractional_grades else "grade"
        if not isinstance(found, Table):
            from . import mappings

            if is_file(self._data) and _is_saved(found):
                raise InputError("this is a saved result, not qrels; give saved results to --scores", self.name)
            return dict(mappings.qrels_topics(found, role, self.name))
        table, at = found, self._positions(found, "grade")
        are_ratings = table.named and table.header[at["grade"]].lower() == "rating"

        def read() -> Iterator[Rows]:
            for rows, _ in self._rows(table, at, at["grade"]):
                if table.named and table.delimiter:  # It may be our own work sheet, filled in.
                    from ..tables.delimited import unguarded

                    rows.topics, rows.documents = unguarded(rows.topics), unguarded(rows.documents)
                if are_ratings:  # Quepid lists the documents that nobody has rated, too.
                    rows = rows.keeping(list(map(_is_filled, rows.values)))
                elif table.named and table.delimiter and "" in rows.values:
                    raise _ungraded(rows, table)
                if rows.lines:
                    yield rows

        grouping = Grouping(read, role, table.error, is_plain_text=_is_plain_text(table))
        return grouping.grades(lambda: _why_two_grades(table, at))

    def _require_values(self, table: Table, at: Positions, roles: Roles) -> None:
        from ..roles import names_grades

        names = [name.lower() for name in table.header]
        if "rank" in names and not names_grades(names) and not roles.given("grade"):
            raise table.error(f"a rank column and no grades: this is a run. {SWAPPED}")
        roles.require(table, at, "grade")


def _ungraded(rows: Rows, table: Table) -> InputError:
    """Makes the error for a work sheet that is half filled."""
    at = rows.values.index("")
    subject = f"topic {quoted(rows.topics[at])}, document {quoted(rows.documents[at])}"
    advice = "fill it in, or delete the row until it is judged"
    return table.error(f"{subject}: the grade is empty; {advice}", rows.lines[at])


def _is_filled(cell: object) -> bool:
    return cell is not None and str(cell) not in ("", "nan", "<NA>")


def _why_two_grades(table: Table, at: Positions) -> str:
    position = at.get("subtopic", at.get("iteration"))
    if position is None or len({str(cell) for column, _ in table.batches() for cell in column(position)}) < 2:
        return ""
    column = f"the column {quoted(table.header[position])}" if table.named else "the second column"
    return (
        f"; {column} varies, as if it held subtopics, which need a diversity measure such as alpha_nDCG@10, or "
        "judgment groups, which need -R qrels_jg"
    )


def read_topics_of_qrels(data: Any, options: ReadingOptions) -> Qrels:
    """Reads qrels as they stand. There may be no topics, or topics without judgments. Files in a list are joined."""
    if is_list_of_files(data):
        return _together([read_topics_of_qrels(file, options) for file in data])
    return _QrelsReader(data, "qrels", options, None).read()


def is_list_of_files(data: object) -> bool:
    """Tells a list of files from a list of rows, or of lines of text."""
    if not (isinstance(data, (list, tuple)) and data and all(map(is_file, data))):
        return False
    return any(not isinstance(file, str) or file == "-" or exists(file) for file in data)


def _together(files: Sequence[Qrels]) -> Qrels:
    """Joins several files of qrels. A negative grade means not judged, so it gives way to a real one."""
    topics: dict[str, dict[str, Any]] = {}
    for file in files:
        for topic, grades in file.topics.items():
            earlier = topics.get(topic, {})
            joined = topics[topic] = {**earlier, **grades}
            for document in sorted(earlier.keys() & grades.keys()):
                low, joined[document] = sorted([earlier[document], grades[document]])
                if 0 <= low < joined[document]:
                    raise _two_grades(files, topic, document)
    found = [file.findings for file in files]
    findings = Findings(
        name=" + ".join(each.name for each in found),
        notes=[note for each in found for note in each.notes],
        used_roles=frozenset().union(*(each.used_roles for each in found)),
    )
    return Qrels(topics=topics, findings=findings)


def _two_grades(files: Sequence[Qrels], topic: str, document: str) -> InputError:
    grades = [(file.topics.get(topic, {}).get(document, -1), file.findings.name) for file in files]
    places = " and ".join(f"{grade} in {name}" for grade, name in grades if grade >= 0)
    return InputError(f"topic {quoted(topic)}, document {quoted(document)}: two grades, {places}; keep one of them")


def read_qrels(data: object, options: ReadingOptions) -> Qrels:
    """Reads the judged topics of qrels, of which there must be one."""
    qrels = read_topics_of_qrels(data, options)
    judged = qrels.topics
    if not all(judged.values()):
        judged = {topic: grades for topic, grades in judged.items() if grades}
    if not judged:
        raise InputError("the qrels are empty: there are no judgments", qrels.findings.name)
    return qrels.replace(topics=judged)
