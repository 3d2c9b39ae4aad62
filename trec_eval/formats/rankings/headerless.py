# SPDX-License-Identifier: MIT
"""Runs and qrels in text without a header, whose columns are known by their number."""

from __future__ import annotations

from ...errors import counted, quoted
from ..tables.batches import Table
from ..tables.source import Source, short_name
from ..tables.values import SWAPPED, is_number, is_numeric, number
from . import whitespace
from .order import BARE

Head = list[tuple[int, str]]

_QRELS = ["topic", "iteration", "document", "grade"]
_RUN = ["topic", "Q0", "document", "rank", "score", "tag"]
_SHORT_RUNS = {3: ["topic", "document", BARE], 4: ["topic", "document", "rank", "score"]}
_OTHER_QRELS = {
    3: f". Three-column qrels need a header line, such as `qid docid relevance`. {SWAPPED}",
    5: ". Five columns are a stratified sample (for the measures xinfAP and infNDCG) or preferences (-R prefs)",
    6: f". {SWAPPED}",
}


def is_plain(head: Head) -> bool:
    """Tells whether these lines are plainly all data, which spares the usual TREC file the search for a header."""
    rows = [line.split() for _, line in head]
    width = len(rows[0])
    return width > 2 and all(len(row) == width and is_number(row[min(width - 1, 3)]) for row in rows)


def table(source: Source, kind: str, head: Head) -> Table:
    delimiter, rows = split([line for _, line in head])
    header = _qrels_header(source, head, rows) if kind == "qrels" else _run_header(source, head, rows)
    if delimiter:
        from ..tables import delimited

        header = header + [""] * (len(rows[0]) - len(header))
        return delimited.table(source, delimiter, header, 1, named=False, c_comments=True)
    tag = next((row[5] for row in rows if len(row) == len(_RUN)), "")
    return Table(
        name=source.name,
        header=header,
        batches=lambda: whitespace.batches(source, header, tag),
        named=False,
        unit="line",
    )


def comment_notes(source: Source, table: Table) -> list[str]:
    """Notes the data lines that start with "#". C skips them too, and so loses a topic whose id starts so."""
    value, width = min(len(table.header) - 1, 4), len(table.header)
    cut = (lambda line: line.split(table.delimiter)) if table.delimiter.strip() else whitespace.fields
    lines = [at for at, line in source.comments.items() if len(row := cut(line)) == width and is_numeric(row[value])]
    if not lines:
        return []
    return [
        f"{short_name(source.name)}: skipped {counted(len(lines), 'line')} starting with # that could be data; "
        f"the first is line {lines[0]}. Under a header line they would be read."
    ]


def split(lines: list[str]) -> tuple[str, list[list[str]]]:
    """Gives the delimiter, which is "" for plain white space, and the rows."""
    rows = list(map(whitespace.fields, lines))
    if len(rows[0]) < 3 or rows[0][0][-1] in ",;" or all(any(f[0] == f[-1] == '"' for f in row) for row in rows):
        from ..tables.delimited import cells

        delimiter = next((mark for mark in ";,\t" if len(cells(lines[0], mark)) >= 3), " ")
        return delimiter, [cells(line, delimiter) for line in lines]
    widths = set(map(len, rows))
    if len(widths) > 1 or not widths <= {3, 4, 6}:
        tabbed = list(map(whitespace.tab_fields, lines))
        if len(tabbed[0]) in (3, 4, 6) and all(len(row) == len(tabbed[0]) for row in tabbed):
            return "", tabbed
    return "", rows


def _qrels_header(source: Source, head: Head, rows: list[list[str]]) -> list[str]:
    width = len(rows[0])
    if width == 3 and rows[0][2][:1] == "L" and rows[0][2][1:].isdecimal():
        return ["topic", "document", "grade"]  # NTCIR's.
    if width != len(_QRELS):
        problem = f"expected 4 columns ({' '.join(_QRELS)}) but found {width}: {quoted(head[0][1])}"
        raise source.error(problem + _OTHER_QRELS.get(min(width, 6), ""), head[0][0])
    return _QRELS


def _run_header(source: Source, head: Head, rows: list[list[str]]) -> list[str]:
    if len(rows[0]) == 4 and all(row[1:2] in (["0"], ["Q0"]) for row in rows):
        raise source.error(f"this looks like qrels, not a run: {quoted(head[0][1])}. {SWAPPED}", head[0][0])
    if len(rows[0]) == 4 and _ends_in_ranks(rows):
        raise source.error(
            "the fourth column counts like a rank; add the header `qid docid score rank` or `qid docid rank score`",
            head[0][0],
        )
    return _SHORT_RUNS.get(len(rows[0]), _RUN)


def _ends_in_ranks(head: list[list[str]]) -> bool:
    """Tells whether the first topic's fourth column counts up from 0 or 1 while its third falls, as scores do."""
    rows = [row for row in head if len(row) == 4 and row[0] == head[0][0]]
    third, fourth = ([number(row[at]) for row in rows] for at in (2, 3))
    counts = fourth[0] in (0, 1) and fourth == [fourth[0] + step for step in range(len(rows))]
    return len(rows) > 1 and counts and third == sorted(third, reverse=True) != fourth[::-1]
