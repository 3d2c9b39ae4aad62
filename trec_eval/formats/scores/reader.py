# SPDX-License-Identifier: MIT
"""The way in for per-topic scores, whatever their form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from itertools import compress
from math import hypot, isnan

from ..._records import Record
from ...errors import InputError, listed, quoted
from ..columns import Roles, option, plain
from ..tables import finding, values
from ..tables.delimited import DecimalMarks
from ..tables.held import Deferred, TopicRows
from ..tables.source import Source, is_file, short_name
from . import saved, score_sources, summaries
from .score_columns import MeasureNames, ScoreColumns
from .topic_scores import MAX_SCORE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence
    from typing import Any

    from ..tables.table import Table

_NAMING = ("measure", "system", "collection", "seed", "assessor")
_DESIGN = ("cluster", "weight", "slice")
UNREAD = "Columns not read as scores: "
_NO_SCORES = "there are no per-topic scores here (trec_eval and ir_measures print them with -q)"


class Series(Record):
    """Whose scores these are. All but `system` are "" where the source does not say."""

    measure: str = ""
    system: str
    collection: str = ""
    seed: str = ""
    assessor: str = ""


class ScoreSheet(Record):
    """What one source of scores holds. A saved result fills only `saved`."""

    name: str
    scores: dict[Series, dict[str, float | None]]  # By topic, with None for an empty cell.
    # The other columns that are short and have one value for a topic, by (collection, topic).
    attributes: dict[str, Mapping[tuple[str, str], object]]
    design: dict[str, str]  # "cluster", "weight" or "slice", to its key in `attributes`.
    notes: list[str]
    used_columns: frozenset[str] = frozenset()
    is_wide: bool = False  # Whether the systems are columns, which could be measures instead.
    has_topics: bool = True
    has_name_column: bool = False  # It may name a measure, where the scores have no other name.
    unasked: Sequence[str] = ()  # Measures that were passed over.
    saved: dict[str, Any] | None = None

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(series.system for series in self.scores))


def read_scores(
    source: object,
    *,
    system: str,
    measures: Sequence[str],
    identify: Callable[[str], Hashable | None],
    columns: Mapping[str, str] | None = None,
) -> ScoreSheet:
    """Read the `measures`, or all if none is given. `system` names a source that holds one system.

    `identify` gives one value for all spellings of a catalog measure, and None for other names.
    """
    roles, names = Roles("scores", columns), MeasureNames(measures, identify)

    def sheet(found: Table | Mapping[Any, Any], name: str) -> ScoreSheet:
        if isinstance(found, Mapping) and saved.is_saved(found):
            return ScoreSheet(name=name, scores={}, attributes={}, design={}, notes=[], saved=dict(found))
        table = score_sources.of_mapping(found, name, names) if isinstance(found, Mapping) else found
        if not any(table.header):
            problem = "the rows need names for their cells, such as system, topic, measure and value"
            raise InputError(problem if table.header else _NO_SCORES, name)
        layout = ScoreColumns(table, roles, names, has_measures=isinstance(found, Mapping))
        return _Sheet(layout, names, system).whole(short_name(name) if is_file(source) else "Scores", roles.used)

    if not is_file(source):
        name = f"source {system[4:]}" if system[:4] == "run " and system[4:].isdecimal() else f"scores {quoted(system)}"
        if hasattr(source, "to_frame") and hasattr(source, "iloc") and isinstance(getattr(source, "name", None), str):
            source = source.to_frame()
        return sheet(finding.find(source, roles, name) or {}, name)
    with Source(source) as file:
        found = score_sources.printed(file, names.is_measure) or finding.find(file, roles, file.name)
        if found is None:
            number, line = file.head(1)[0]
            raise file.error(
                f"found no header, but {quoted(line)}. Per-topic scores are `trec_eval -q` output, JSON, or a table "
                "whose header names the topic and the systems or measures",
                number,
            )
        return sheet(found, file.name)


class _Sheet:
    """Sorts a table's cells into series."""

    def __init__(self, layout: ScoreColumns, names: MeasureNames, system: str) -> None:
        self._layout, self._held, self._table, self._names = layout, layout.held, layout.held.table, names
        self._system, self._at, self._notes = system, layout.at, list[str]()
        if not layout.scored:
            found = f"there are no per-topic scores: none of {listed(filter(None, self._table.header), 20)} holds any"
            raise self._table.error(found if self._held.rows else _NO_SCORES)
        if "topic" in self._at:
            self._topics = self._held.labels(self._at["topic"], are_ids=True)
        else:
            self._topics = list(map(str, range(1, self._held.rows + 1)))
        self._naming = {role: self._held.labels(self._at[role]) for role in _NAMING if role in self._at}
        self._unasked: list[str] = []
        if "" in (seeds := self._naming.get("seed", [])):  # A system without any seed ran once.
            systems = self._naming.get("system", [system] * len(seeds))
            once = {each for each in set(systems).difference(compress(systems, seeds)) if not summaries.is_label(each)}
            self._naming["seed"] = ["1" if each in once else seed for each, seed in zip(systems, seeds)]

    def whole(self, subject: str, used_columns: set[str]) -> ScoreSheet:
        groups = self._without_summaries(self._groups())
        if not groups:
            raise self._table.error(_NO_SCORES)
        scores = self._scores(groups)
        attributes, design = self._attributes()
        header = self._table.header
        return ScoreSheet(
            name=self._table.name,
            scores=scores,
            attributes=attributes,
            design=design,
            notes=[f"{subject}: {note}." for note in self._notes] + self._column_notes(),
            used_columns=frozenset(used_columns),
            is_wide=all(system for _, system in self._layout.scored.values()),
            has_topics="topic" in self._at,
            has_name_column="system" in self._at and plain(header[self._at["system"]]) == "name",
            unasked=self._unasked,
        )

    def _groups(self) -> dict[tuple[str, ...], Sequence[int]]:
        """The rows that agree in every naming column, for the measures that are wanted."""
        if not self._naming:
            return {(): range(self._held.rows)}
        groups = defaultdict(list)
        for row, key in enumerate(zip(*self._naming.values())):
            groups[key].append(row)
        if "measure" not in self._naming:
            return dict(groups)
        found = dict.fromkeys(key[0] for key in groups)
        wanted = {name for name in found if not name or self._names.is_wanted(name)}
        self._unasked = [name for name in found if name not in wanted]
        if self._names.asked and not any(wanted):
            raise self._table.error(f"no scores for {listed(self._names.asked)}; found the measures {listed(found)}")
        return {key: rows for key, rows in groups.items() if key[0] in wanted}

    def _without_summaries(self, groups: dict[tuple[str, ...], Sequence[int]]) -> dict[tuple[str, ...], Sequence[int]]:
        topics, distinct = self._topics, set(self._topics)
        labels, real = summaries.labels_among(distinct), set[str]()
        if labels:
            columns = [list(self._held.columns[at]) for at in self._layout.scored]
            for rows in groups.values():
                real |= summaries.real_topics(labels, _pick(topics, rows), (_pick(each, rows) for each in columns))
            real -= set() if self._table.named else {"all"}
            labels -= real
        # A row that lacks a name is a summary too, if it has such a label in any naming column.
        lacking = {row for key, rows in groups.items() if "" in key for row in rows}
        lacking.update(row for rows in (groups.values() if "" in distinct else ()) for row in rows if not topics[row])
        left_out = labels | set(map(self._label, sorted(lacking)))
        if real:
            self._notes.append(f"kept as topics, though named like summaries: {listed(sorted(real))}")
        if left_out - ({"all", "amean"} if "measure" in self._naming else {"amean"}):
            self._notes.append(f"left out as summaries, not topics: {listed(sorted(left_out))}")
        if left_out:
            self._topics = ["" if topic in labels or row in lacking else topic for row, topic in enumerate(topics)]
            groups = {key: list(compress(rows, _pick(self._topics, rows))) for key, rows in groups.items()}
        return {key: rows for key, rows in groups.items() if rows}

    def _label(self, row: int) -> str:
        names = {"topic id": self._topics[row], **{role: cells[row] for role, cells in self._naming.items()}}
        label = next(filter(summaries.is_label, names.values()), None)
        if label is None:
            raise self._held.error(f"the {next(role for role in names if not names[role])} is empty", row)
        return label

    def _scores(self, groups: dict[tuple[str, ...], Sequence[int]]) -> dict[Series, dict[str, float | None]]:
        topics = {key: _pick(self._topics, rows) for key, rows in groups.items()}
        if means := summaries.measures_among(next(iter(topics.values())), self._names.is_measure):
            raise self._table.error(f"these are means, not per-topic scores: the topics would be {listed(means)}")
        scores, marks = {}, DecimalMarks(self._table.delimiter, self._table.error)
        for position, (measure, system) in self._layout.scored.items():
            cells = marks.to_points(list(self._held.columns[position]), self._held.lines())
            for key, rows in groups.items():
                named = dict(zip(self._naming, key))
                series = Series(**{"measure": measure, "system": system or self._system, **named})
                scores[series] = column = dict(zip(topics[key], self._numbers(series, _pick(cells, rows), rows)))
                if len(column) < len(rows):
                    raise self._second_score(series, rows)
        return scores

    def _numbers(self, series: Series, cells: list[Any], rows: Sequence[int]) -> Sequence[float | None]:
        try:
            numbers = values.scores(cells)
            if hypot(*numbers) <= MAX_SCORE:
                return numbers
        except (TypeError, ValueError, OverflowError):
            pass
        checked: list[float | None] = []
        for row, cell in zip(rows, cells):
            number, word = values.number(cell), str(cell).strip().lower()
            if abs(number) <= MAX_SCORE:
                checked.append(number)
            elif word in values.TRUTH:
                checked.append(float(values.TRUTH[word]))
            elif word in values.EMPTY_CELLS:
                checked.append(None)
            else:
                beyond = f"the score {quoted(cell)} is infinite or beyond the limit of {MAX_SCORE:g}"
                raise self._error(series, row, values.no_number("score", cell) if isnan(number) else beyond)
        return checked

    def _error(self, series: Series, row: int, problem: str) -> InputError:
        parts = {"system": series.system, "topic": self._topics[row], **series.as_dict()}
        subject = ", ".join(f"{role} {quoted(name)}" for role, name in parts.items() if name)
        return self._held.error(f"{subject}: {problem}", row)

    def _second_score(self, series: Series, rows: Sequence[int]) -> InputError:
        first: dict[str, int] = {}
        later = next(row for row in rows if first.setdefault(self._topics[row], row) != row)
        problem, header = "a second score", self._table.header
        columns = {at: list(self._held.columns[at]) for at in self._layout.others()}
        changed = [at for at, cells in columns.items() if cells[later] != cells[first[self._topics[later]]]]
        differing = [header[at] for at in changed if at not in self._layout.scored]
        counters = [header[at] for at in changed if str(columns[at][later]).isdecimal()]
        if "filter" in differing and series.measure:  # As lm-evaluation-harness logs it.
            problem += (
                f". For a measure a filter, pass {option('measure', 'filter')} and {option('value', series.measure)}"
            )
        elif not differing:
            seed = next((name for name in counters if not self._names.is_measure(name)), "NAME")
            problem += (
                ". Each row, such as a turn of a conversation, needs an id of its own in a column `topic`; if the rows "
                f"are repeated samples, pass {option('seed', seed)}"
            )
        else:
            role = next((role for role in ("system", "collection") if role not in self._at), "seed")
            problem += (
                f". The two rows differ in {listed(differing, 4)}; give the column that tells them apart its role "
                f"(topic, system, measure, collection or seed), as in {option(role, differing[0])}"
            )
        return self._error(series, later, problem)

    def _attributes(self) -> tuple[dict[str, Mapping[tuple[str, str], object]], dict[str, str]]:
        keys = TopicRows(self._table.delimiter, self._naming.get("collection"), self._topics)
        header = self._table.header
        design = {self._at[role]: role for role in _DESIGN if role in self._at}
        attributes: dict[str, Mapping[tuple[str, str], object]] = {}
        for at in [*design, *self._layout.others()]:
            column = self._held.columns[at]
            if at in design or (at not in self._layout.scored and column.is_short() and header.count(header[at]) == 1):
                if not (conflict := keys.conflict(column)):
                    attributes[header[at]] = Deferred(keys.by_topic, column)
                elif at in design:
                    advice = f"if it is not the topics' {design[at]}, pass {option(design[at], '')}"
                    raise self._held.error(f"column {quoted(header[at])}: {conflict[0]}; {advice}", conflict[1])
        return attributes, {role: header[at] for at, role in design.items()}

    def _column_notes(self) -> list[str]:
        """They name no file, since files of one kind would each repeat them."""
        header, notes = self._table.header, []
        if design := [header[self._at[role]] for role in (*_NAMING[2:], *_DESIGN) if role in self._at]:
            notes.append(f"The design comes from the column{'s' * (len(design) > 1)} {listed(design)}.")
        used = {*self._at.values(), *self._layout.scored}
        if unused := [name for at, name in enumerate(header) if name and at not in used]:
            notes.append(f"{UNREAD}{listed(unused)}.")
        return notes


def _pick(cells: list[Any], rows: Sequence[int]) -> list[Any]:
    return cells if len(rows) == len(cells) else list(map(cells.__getitem__, rows))
