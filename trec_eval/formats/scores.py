# SPDX-License-Identifier: MIT
"""Files of per-topic scores: `trec_eval -q` output, JSON, and wide or long tables."""

from __future__ import annotations

import math
from collections.abc import Mapping

from .._records import Record
from ..errors import InputError, listed, quoted, warn
from . import delimited, json_text, saved, values
from .score_columns import EMPTY_CELLS, ScoreColumns, find_header
from .source import Source, is_file
from .topics import is_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterator, Sequence
    from typing import Any

    # Measure, system, topic (with facets, a tuple that starts with it), value, line.
    Entry = tuple[str, str, Any, Any, "int | None"]
    Row = tuple[int, list[str]]

# TREC's gdeval and ndeval end with "amean"; the others are what people add in a spreadsheet.
_SUMMARIES = frozenset(
    [
        "all",
        "amean",
        "gmean",
        "mean",
        "average",
        "avg",
        "overall",
        "median",
        "std",
        "stdev",
        "sd",
        "sum",
        "total",
        "grandtotal",
    ]
)


class ScoreFile:
    """`scores[measure][system][topic]`, with None for an empty cell and "" for an unnamed measure.

    If a long table has `facets` ("assessor", "collection"), a topic is a tuple that ends with theirs.
    A saved result gives only `saved`. `system` names the scores of a file that holds just one system.
    """

    def __init__(self, file: object, system: str, is_measure: Callable[[str], bool]) -> None:
        self.scores: dict[str, dict[str, dict[Any, float | None]]] = {}
        self.facets: list[str] = []
        self.saved: dict[str, Any] | None = None
        self._is_measure = is_measure
        self._summaries = {"all", "amean"}  # Those that need no warning, or have had it.
        with Source(file) as self._source:
            self.name = self._source.name
            self.system = system
            for entry in self._entries():
                self._add(*entry)
        if not self.scores and self.saved is None:
            raise InputError("there are no per-topic scores in the file (trec_eval prints them with -q)", self.name)

    def _add(self, measure: str, system: str, topic: Any, value: Any, line: int | None) -> None:
        name = topic[0] if self.facets else topic
        if name.lower().replace(" ", "") in _SUMMARIES:
            if name not in self._summaries:
                self._summaries.add(name)
                warn(f"{self.name}: {quoted(name)} is taken for a summary, not a topic, and left out")
            return
        column = self.scores.setdefault(measure, {}).setdefault(system, {})
        score = None if value in EMPTY_CELLS else values.number(value)
        if topic in column:
            problem = "a second score"
        elif not system or not (all(topic) if self.facets else topic):
            problem = "an empty system name or topic id"
        elif score is not None and not math.isfinite(score):
            problem = f"the score {quoted(value)} is not a finite number"
        else:
            column[topic] = score
            return
        subject = f"system {quoted(system)}, topic {quoted(topic)}" + (measure and f", measure {quoted(measure)}")
        raise self._source.error(f"{subject}: {problem}", line)

    def _entries(self) -> Iterator[Entry]:
        if is_json(self._source):
            return self._json()
        head = self._source.head()
        for delimiter in "\t,; ":
            # A spreadsheet may have changed the separator, or added a title.
            rows = ((number, delimited.cells(line, delimiter)) for number, line in head)
            start, row = next(((number, row) for number, row in rows if len(row) > 1), (0, []))
            if len(row) == 3 and (
                row[0] == "runid" or (values.is_numeric(row[2]) and any(map(self._is_measure, row[:2])))
            ):
                # ir_measures prints the topic first.
                return self._printed(delimiter, start, topic_first=not self._is_measure(row[0]))
        return self._table()

    def _json(self) -> Iterator[Entry]:
        data = json_text.read(self._source)
        if saved.is_saved(data):
            self.saved = data
            return
        if not isinstance(data, dict):
            raise self._source.error("expected JSON of the form {topic: {measure: value}}")
        for topic, measures in data.items():
            for measure, value in measures.items() if isinstance(measures, dict) else [("", measures)]:
                if not measure.startswith(("relstring", "runid")):
                    yield measure, self.system, topic, value, None

    def _printed(self, delimiter: str, start: int, topic_first: bool) -> Iterator[Entry]:
        entries: list[Entry] = []
        for line, row in self._rows(delimiter, start, 3):
            measure, topic = (row[1], row[0]) if topic_first else row[:2]
            if not measure.startswith("relstring"):
                entries.append((measure, self.system, topic, row[2], line))
        return self._with_points(entries, delimiter)

    def _rows(self, delimiter: str, start: int, width: int) -> Iterator[Row]:
        for batch, lines in delimited.read_rows(self._source, delimiter, start):
            for line, raw in zip(lines, batch):
                row = delimited.trimmed(raw)
                if row and (len(raw) < width or len(row) > width):
                    raise self._source.error(f"expected {width} cells but found {len(row)}: {listed(row)}", line)
                if row:
                    yield line, row + [""] * (width - len(row))

    def _with_points(self, entries: list[Entry], delimiter: str) -> Iterator[Entry]:
        marks = delimited.DecimalMarks(self._source, delimiter)
        cells = marks.to_points([entry[3] for entry in entries], [entry[4] or 0 for entry in entries])
        return ((*entry[:3], cell, entry[4]) for entry, cell in zip(entries, cells))

    def _table(self) -> Iterator[Entry]:
        start, header, delimiter = find_header(self._source)
        rows = list(self._rows(delimiter, start + 1, len(header)))
        try:
            table = ScoreColumns(header, [row for _, row in rows], self._is_measure)
        except InputError as error:
            raise self._source.error(error.message, start) from None
        self.facets = list(table.facets)
        return self._with_points(list(self._arranged(table, rows)), delimiter)

    def _arranged(self, table: ScoreColumns, rows: list[Row]) -> Iterator[Entry]:
        for position, (line, row) in enumerate(rows, 1):
            topic = str(position) if table.topic is None else row[table.topic]
            key = (topic, *(row[at] for at in table.facets.values())) if table.facets else topic
            for at, (measure, system) in table.scored.items():
                measure = measure if table.measure is None else row[table.measure]
                system = (system or self.system) if table.system is None else row[table.system]
                yield measure, system, key, row[at], line


class Series(Record):
    """Whose scores these are. All but `system` are "" where the source does not say."""

    measure: str = ""
    system: str
    collection: str = ""
    seed: str = ""
    assessor: str = ""


class ScoreSheet(Record):
    """What one source of scores holds."""

    name: str
    scores: dict[Series, dict[str, float | None]]
    attributes: dict[str, dict[tuple[str, str], object]]
    design: dict[str, str]
    notes: list[str]
    saved: dict[str, Any] | None = None


def read_scores(
    source: Any,
    *,
    system: str,
    measures: Sequence[str],
    identify: Callable[[str], Hashable | None],
    columns: Mapping[str, str] | None = None,
) -> ScoreSheet:
    if not is_file(source):
        import io
        import json

        source = io.StringIO(json.dumps(source))
    file = ScoreFile(source, system, lambda name: name in measures or identify(name) is not None)
    wanted = {identify(name) or name for name in measures}
    scores: dict[Series, dict[str, float | None]] = {}
    for measure, systems in file.scores.items():
        if wanted and measure and (identify(measure) or measure) not in wanted:
            continue
        for name, column in systems.items():
            for key, value in column.items():
                topic, *facets = key if file.facets else (key,)
                series = Series(measure=measure, system=name, **dict(zip(file.facets, facets)))
                scores.setdefault(series, {})[topic] = value
    return ScoreSheet(name=file.name, scores=scores, attributes={}, design={}, notes=[], saved=file.saved)


def is_one_source(data: object) -> bool:
    items = list(data.values()) if isinstance(data, Mapping) else data
    return not isinstance(items, (list, tuple)) or not any(is_file(each) or hasattr(each, "columns") for each in items)
