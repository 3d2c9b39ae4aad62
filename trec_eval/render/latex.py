# SPDX-License-Identifier: MIT
"""Table floats that need only booktabs."""

from __future__ import annotations

import re

from .document import Cell, Document, Table
from .latex_text import CHARACTER_MACRO, escape

# A float cannot break across pages, so a long or wide table becomes several.
_MOST_ROWS = 35
# Characters that fit the text width of the article class, at each size.
_SIZES = ((52, ""), (68, r"\small"), (74, r"\footnotesize"), (88, r"\scriptsize"))
_MINUS = re.compile(r"(?<![e\d])-")
_MARKER_FALLBACK = r"\providecommand{\blacktriangle}{\uparrow}\providecommand{\blacktriangledown}{\downarrow}"


def render(document: Document) -> str:
    floats = [each for table in document.tables for each in _floats(table)]
    preamble = [r"% Needs \usepackage{booktabs}. Markers are triangles with amssymb, and arrows without."]
    if any(r"\trecchar" in each for each in floats):
        preamble.append(CHARACTER_MACRO)
    return "\n".join(preamble) + "\n" + "\n\n".join(floats) + "\n"


def _floats(table: Table) -> list[str]:
    widths = [
        1 + max(len(cell) if isinstance(cell, str) else len(cell.text) + len(cell.marker) for cell in column)
        for column in zip(table.header, *table.rows)
    ]
    # Each part repeats the leading text columns, which name the row.
    labels = list(range(max([*table.numeric_columns(), True].index(True), 1)))
    groups = [labels.copy()]
    for column in range(len(labels), len(widths)):
        if groups[-1] != labels and sum(widths[at] for at in groups[-1]) + widths[column] > _SIZES[-1][0]:
            groups.append(labels.copy())
        groups[-1].append(column)
    caption = ". ".join(filter(None, [table.title, table.caption]))
    floats = []
    for group in groups:
        size = next((name for most, name in _SIZES if sum(widths[at] for at in group) <= most), _SIZES[-1][1])
        for start in range(0, len(table.rows), _MOST_ROWS):
            rows = [[row[at] for at in group] for row in table.rows[start : start + _MOST_ROWS]]
            floats.append(_float(Table(header=[table.header[at] for at in group], rows=rows, caption=caption), size))
            caption = f"{table.title or 'Results'}, continued."
    return floats


def _float(table: Table, size: str) -> str:
    marked = table.marked_columns()
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric_columns())
    header, *body = (" & ".join(map(_cell, row, marked)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join(
        [
            r"\begin{table}[tbp]",
            *[_MARKER_FALLBACK] * (r"\blacktriangle" in "".join([escape(table.caption), header, *body])),
            r"\centering",
            rf"\caption[]{{{escape(table.caption)}}}\smallskip",
            *([size + r"\setlength{\tabcolsep}{3pt}"] if size else []),
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            header,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _cell(cell: Cell | str, marked: bool) -> str:
    if isinstance(cell, str):
        text, marker = escape(cell), ""
    else:
        text = _MINUS.sub("$-$", escape(cell.text)).replace("inf", r"$\infty$")
        text, marker = rf"\textbf{{{text}}}" if cell.bold else text, escape(cell.marker)
    return rf"{text}\makebox[1em][r]{{{marker}}}" if marked else text
