# SPDX-License-Identifier: MIT
"""Files of per-topic scores: `trec_eval -q` output, JSON, and wide or long tables."""

from __future__ import annotations

import math
import os

from ..errors import InputError, listed, quoted, warn
from . import columns, delimited, json_text, saved, values
from .source import Source, without_suffixes
from .topics import is_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any

    # Measure, system, topic (with facets, a tuple that starts with it), value, line.
    Entry = tuple[str, str, Any, Any, "int | None"]
    Row = tuple[int, list[str]]

_EMPTY_CELLS = (None, "", "NA", "N/A", "n/a", "#N/A")
_SUMMARY_ROWS = ("all", "mean", "average", "avg", "total")


class ScoreFile:
    """`scores[measure][system][topic]`, with None for an empty cell and "" for an unnamed measure.

    If a long table has `facets` ("assessor", "collection"), a topic is a tuple that ends with theirs.
    A saved result gives only `saved`. `system` names the scores of a file that holds just one system.
    """

    def __init__(self, file: object, system: str | None, is_measure: Callable[[str], bool]) -> None:
        self.scores: dict[str, dict[str, dict[Any, float | None]]] = {}
        self.facets: list[str] = []
        self.saved: dict[str, Any] | None = None
        self._is_measure = is_measure
        with Source(file) as self._source:
            self.name = self._source.name
            self.system = system or without_suffixes(os.path.basename(self.name))
            for entry in self._entries():
                self._add(*entry)
        if not self.scores and self.saved is None:
            raise InputError("there are no per-topic scores in the file (trec_eval prints them with -q)", self.name)

    def _add(self, measure: str, system: str, topic: Any, value: Any, line: int | None) -> None:
        column = self.scores.setdefault(measure, {}).setdefault(system, {})
        score = None if value in _EMPTY_CELLS else values.number(value)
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
        for delimiter in "\t,; ":
            # A spreadsheet may have changed the separator, or added a title.
            rows = ((number, delimited.cells(line, delimiter)) for number, line in self._source.head())
            start, row = next(((number, row) for number, row in rows if len(row) > 1), (0, []))
            if len(row) == 3 and (row[0] == "runid" or (_is_numeric(row[2]) and any(map(self._is_measure, row[:2])))):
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
                if topic != "all" and not measure.startswith(("relstring", "runid")):
                    yield measure, self.system, topic, value, None

    def _printed(self, delimiter: str, start: int, topic_first: bool) -> Iterator[Entry]:
        entries: list[Entry] = []
        for line, row in self._rows(delimiter, start, 3):
            measure, topic = (row[1], row[0]) if topic_first else row[:2]
            if topic != "all" and not measure.startswith("relstring"):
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
        start, header, delimiter = _find_header(self._source)
        rows = list(self._rows(delimiter, start + 1, len(header)))
        try:
            entries = list(self._arranged(header, rows))
        except InputError as error:
            raise self._source.error(error.message, start) from None
        return self._with_points(entries, delimiter)

    def _arranged(self, header: list[str], rows: list[Row]) -> Iterator[Entry]:
        topic, system, measure, value = (columns.find(header, role) for role in ("topic", "system", "measure", "value"))
        long = system is not None or measure is not None
        if long:
            topic = columns.require(header, "topic")
            self.facets = [facet for facet in ("assessor", "collection") if columns.find(header, facet) is not None]
        elif topic is None:
            topic = _unnamed_topic_column(header, rows)
        facets = [columns.require(header, facet) for facet in self.facets]
        scored = [at for at, name in enumerate(header) if name and at not in (topic, system, measure, *facets)]
        if measure is not None or (long and value is not None):
            scored = [columns.require(header, "value")]
        elif any(row[at] for at, name in enumerate(header) if not name and at not in (0, topic) for _, row in rows):
            raise InputError("a column has scores but no name")
        of_one_system = (
            long or scored == [value] or (topic is not None and all(self._is_measure(header[at]) for at in scored))
        )
        for position, (line, row) in enumerate(rows, 1):
            key: Any = str(position) if topic is None else row[topic]
            if key.lower() in _SUMMARY_ROWS:
                if key != "all":
                    warn(f"{self.name}, line {line}: {quoted(key)} is taken for a summary, not a topic, and left out")
                continue
            key = (key, *(row[at] for at in facets)) if facets else key
            for at in scored:
                name = row[measure] if measure is not None else header[at] if of_one_system and at != value else ""
                owner = row[system] if system is not None else self.system if of_one_system else header[at]
                yield name, owner, key, row[at], line


def _is_numeric(cell: str) -> bool:
    return values.is_number(cell.replace(",", "."))


def _find_header(source: Source) -> tuple[int, list[str], str]:
    """The header names a known column, or else is the widest line above the numbers; a title is narrower."""
    head = source.head()
    for delimiter in "\t;, ":
        rows = [(number, delimited.cells(line, delimiter)) for number, line in head]
        width = max(len(row) for _, row in rows[len(rows) // 2 :])
        if width > 1:
            break
    above: list[Row] = []
    for number, row in rows:
        if len(row) < 2 or 2 * len(row) <= width:
            continue
        # Systems may have numbers for names, after a topic column that is named or blank.
        labelled = any(columns.find(row[:1], role) is not None for role in ("topic", "system"))
        if any(map(_is_numeric, row[1:])) and (above or row[0]) and not labelled:
            break
        above.append((number, row))
    if not above:
        raise source.error(
            "found no header. Scores are `trec_eval -q` output, JSON, or a table whose header names the systems "
            "or the columns name, qid, measure and value",
            head[0][0],
        )
    return *max(above, key=lambda each: len(each[1])), delimiter


def _unnamed_topic_column(header: Sequence[str], rows: list[Row]) -> int | None:
    """0 if the first column of a wide table clearly holds topics, None if it clearly holds scores."""
    cells = [row[0] for _, row in rows if row[0] not in _EMPTY_CELLS]
    if not header[0] or not any(map(_is_numeric, cells)):
        return 0
    if len(set(cells)) == len(cells) > 2 and all(map(str.isdecimal, cells)):
        others = [cell for _, row in rows for cell in row[1:] if cell]
        if len(cells) > 10 or not all(map(str.isdecimal, others)):
            raise InputError(
                f"cannot tell whether the column {quoted(header[0])} holds topic ids or scores; name it `topic`, "
                "or add a topic column"
            )
    return None
