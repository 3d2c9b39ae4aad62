# SPDX-License-Identifier: MIT
"""Qrels whose lines have labels beside the topic: a subtopic, a stratum, or a group and perhaps a subgroup."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from operator import setitem

from ..._lazy import Any
from ..._records import Record
from ...errors import InputError, quoted
from ..options import ReadingOptions
from ..roles import Roles
from ..tables import delimited, finding, objects, values
from ..tables.batches import Table
from ..tables.source import Source, display_name, is_file
from . import headerless, whitespace
from .runs_and_qrels import Findings, column_names

Labels = tuple[str, ...]
# The columns of topics, labels and documents; the grades; and the lines. All are checked.
Batch = tuple[list[Sequence[str]], Sequence[float], Sequence[int]]

_LABELS = ("subtopic", "stratum", "group", "subgroup")
_ORDINARY = {("0",), ("Q0",)}
_BY_WIDTH = {
    3: "ordinary qrels, with no such column",
    4: "of four columns, as ordinary qrels are",
    5: "of five columns, as a stratified sample and preferences in subgroups are",
    6: f"of six columns, as a run is. {values.SWAPPED}",
}


class LabelledQrels(Record):
    error: Callable[[str, int], InputError]  # From a message and a line.
    topics: dict[str, dict[Labels, dict[str, float]]]  # {topic: {labels: {document: grade}}}
    starts: dict[Labels, int]  # For groups, the first line of each (topic, *labels).
    findings: Findings = Findings(name="qrels")


def split_lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the fields of each line that is neither blank nor a comment."""
    for numbers, block, _ in source.blocks():
        for number, line in zip(numbers, block.split("\n")):
            if row := whitespace.fields(line):
                yield number, row


def read_labelled(
    data: object,
    shapes: Sequence[str],
    *,
    need: str,
    may_be_ordinary: bool,
    options: ReadingOptions,
) -> LabelledQrels:
    """Reads judgments whose lines have labels. `need` says who wants them.

    `shapes` are the columns that a source without a header may have, the widest first.


    The last is a "grade", or else a "level", which is any number of 0 or more.
    """
    name, roles = display_name(data) if is_file(data) else "qrels", Roles("labelled", column_names(options))
    notes = []
    with Source(data, options.encoding) if is_file(data) else nullcontext(data) as opened:
        table = _table(opened, name, roles, [shape.split() for shape in shapes], need)
        found = {"grade" if role == "level" else role: at for role, at in roles.of(table).items()}
        if "group" in shapes[0] and "group" not in found and "subtopic" in found:
            found["group"] = found["subtopic"]  # The column that other tools call the iteration.
        labels = [
            role for role in _LABELS if role in shapes[0].split() and (role in found or role in shapes[-1].split())
        ]
        positions = [roles.require(table, found, role, f"; {need}") for role in ("topic", *labels, "document", "grade")]
        grade = values.fractional_grade if options.fractional_grades else values.grade
        convert = _level if "level" in shapes[0] else grade
        qrels = _grouped(lambda: _batches(table, positions, convert, labels), labels, table)
        if isinstance(opened, Source) and not table.named:
            notes = headerless.comment_notes(opened, table)
    if not qrels.topics:
        raise InputError("the qrels are empty: there are no judgments", name)
    seen = set().union(*qrels.topics.values())
    if not may_be_ordinary and labels != ["stratum"] and len(seen) == 1 and seen < _ORDINARY:
        raise InputError(f"{need}, but these are ordinary qrels: every {labels[0]} is {min(seen)[0]}", name)
    return qrels.replace(findings=Findings(name=name, notes=notes, used_roles=frozenset(roles.used)))


def _table(data: Any, name: str, roles: Roles, shapes: list[list[str]], need: str) -> Table:
    table = finding.find(data, roles, name)
    if isinstance(table, Mapping):
        table = objects.of_rows(name, list(_flattened(table))).replace(unit="")
        shapes = [["topic", *(role for role in shape if role in _LABELS), "document", shape[-1]] for shape in shapes]
    elif table is None:
        delimiter, rows = headerless.split([line for _, line in data.head()])
        header = _shape(shapes, len(rows[0]), need, name)
        if delimiter:
            return delimited.table(data, delimiter, header, 1, named=False, c_comments=True)
        return Table(
            name=name, header=header, batches=lambda: whitespace.batches(data, header, ""), named=False, unit="line"
        )
    return (
        table if table.named else table.replace(header=_shape(shapes, len(table.header) or len(shapes[0]), need, name))
    )


def _shape(shapes: list[list[str]], width: int, need: str, name: str) -> list[str]:
    for shape in shapes:
        if len(shape) == width:
            return shape
    wanted = " or ".join(f"`{' '.join(shape)}`" for shape in shapes)
    raise InputError(f"{need}, with {wanted}, but these are {_BY_WIDTH.get(width, f'of {width} columns')}", name)


def _flattened(nested: Mapping[Any, Any], *above: object) -> Iterator[tuple[object, ...]]:
    """Turns {topic: {label: {document: grade}}} into rows."""
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, *above, key)
        else:
            yield (*above, key, value)


def _level(value: object) -> float:
    level = values.fractional_grade(value)
    if level < 0:
        raise InputError(f"the level of a preference must be 0 or more; got {quoted(value)}")
    return level


def _batches(
    table: Table, positions: list[int], convert: Callable[[object], float], labels: list[str]
) -> Iterator[Batch]:
    for column, lines in table.batches():
        if not lines:
            continue
        *ids, grades = map(column, positions)
        try:
            yield list(map(values.identifiers, ids)), values.grades(grades, convert), lines
        except (TypeError, ValueError, OverflowError):
            rows = []
            for line, grade, *row in zip(lines, grades, *ids):
                try:
                    rows.append((*map(values.identifier, row, ["topic id", *labels, "document id"]), convert(grade)))
                except InputError as error:
                    raise table.error(error.message, line) from None
            checked: list[Sequence[Any]] = list(zip(*rows))
            yield checked[:-1], checked[-1], lines


def _grouped(batches: Callable[[], Iterator[Batch]], labels: list[str], table: Table) -> LabelledQrels:
    parts: dict[Labels, dict[str, float]] = defaultdict(dict)
    starts: dict[Labels, int] = {}
    rows = 0
    for (*columns, documents), grades, lines in batches():
        # No statement runs per line.
        deque(map(setitem, map(parts.__getitem__, zip(*columns)), documents, grades), maxlen=0)
        if "group" in labels:
            deque(map(starts.setdefault, zip(*columns), lines), maxlen=0)
        rows += len(lines)
    topics: dict[str, dict[Labels, dict[str, float]]] = {}
    for key, part in parts.items():
        topics.setdefault(key[0], {})[key[1:]] = part
    in_strata = labels == ["stratum"]
    if sum(map(len, (set().union(*each.values()) for each in topics.values()) if in_strata else parts.values())) < rows:
        _check_repeats(batches(), [] if in_strata else labels, table)
    # The qrels may travel to a worker, and the table's reader cannot.
    return LabelledQrels(error=table.replace(batches=None).error, topics=topics, starts=starts)


def _check_repeats(batches: Iterator[Batch], labels: list[str], table: Table) -> None:
    """Refuses a document that comes twice under a topic and labels. A subtopic may repeat it with the same grade."""
    seen: dict[Labels, float] = {}
    for (*columns, documents), grades, lines in batches:
        for key, grade, line in zip(zip(*columns[: 1 + len(labels)], documents), grades, lines):
            if key in seen and (labels != ["subtopic"] or seen[key] != grade):
                where = ", ".join(f"{role} {quoted(label)}" for role, label in zip(["topic", *labels], key))
                raise table.error(f"{where}: the document {quoted(key[-1])} is judged twice", line)
            seen[key] = grade
