# SPDX-License-Identifier: MIT
"""A self-contained page, and bare tables for notebooks.

Nothing on the page scrolls sideways, since paper cannot and a phone does not show that it can. A table too wide for
the page is turned or split, and on a screen too narrow for it each row becomes a card of labelled values.
"""

from __future__ import annotations

from .document import Cell, Document, Table, as_cell
from .fitting import ems, full_header, label_columns, spans, split_to_fit, turned_to_fit, widened
from .html_style import CARD_WIDTHS, STYLE
from .svg import escape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .plots import Plot

_LONG = 10  # Text of more ems than this may wrap.
_ENOUGH = 50  # So many characters are wider than that, however narrow.
_PADDING = 1.2
_TONES = {1: "good", -1: "bad", 0: ""}


def page(document: Document, plots: Sequence[Plot], appendix: Sequence[Table], methods: str) -> str:
    figures = [
        f'<figure class="{plot.name}">{plot.draw().finish()}<figcaption>{escape(plot.caption)}</figcaption></figure>'
        for plot in plots
    ]
    tables = [*document.tables, *appendix]
    sections = [_section(table, "h2", _fitted(table)) for table in tables]
    if figures:
        # Plots go after the first table and other short ones, and before any that would push them out of sight.
        long = (at for at, table in enumerate(document.tables) if at and len(table.rows) > 30)
        plotted = '<h2>Plots</h2>\n<div class="plots">\n' + "\n".join(figures) + "\n</div>"
        sections.insert(next(long, len(document.tables)), plotted)
    title, body = escape(document.title), "\n".join([_opening(document), *sections, _hint(document)])
    # Without an icon, the browser would ask for one.
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{STYLE}</style>
</head>
<body>
<h1>{title}</h1>
{body}
<h2>Method</h2>
<p>{escape(methods)}</p>
</body>
</html>
"""


def fragment(document: Document) -> str:
    # The classes keep a notebook's MathJax from reading a name with dollar signs as a formula.
    parts = [_opening(document), *(_section(table, "h4", _table(table)) for table in document.tables), _hint(document)]
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def _opening(document: Document) -> str:
    verdict = "".join(f"<p>{escape(sentence)}</p>" for sentence in document.verdict)
    notes = "".join(f"<p><b>Note:</b> {escape(note)}</p>" for note in document.further_notes())
    verdict = verdict and f"<div{_classes('verdict', document.outcome)}>{verdict}</div>"
    return f'{verdict}<div class="notes">{notes}</div>' if notes else verdict


def _hint(document: Document) -> str:
    return "<p>{}</p><pre>{}</pre>".format(*map(escape, document.hint)) if document.hint else ""


def _section(table: Table, heading: str, body: str) -> str:
    key = table.key() and f'<p class="caption">{escape(table.key())}</p>\n'
    if table.folded:
        return f"<details><summary>{escape(table.title or 'Details')}</summary>\n{key}{body}</details>"
    return (table.title and f"<{heading}>{escape(table.title)}</{heading}>\n") + key + body


def _fitted(table: Table) -> str:
    room = CARD_WIDTHS[-1]
    parts = split_to_fit(turned_to_fit(table, _width, room), _width, room)
    needed = max(map(_width, parts))
    cards = next((each for each in CARD_WIDTHS if needed <= each), room)
    return "\n".join(_table(part, cards if cards > CARD_WIDTHS[0] else 0) for part in parts)


def _width(table: Table) -> float:
    """The least that the table needs in a wide font, in ems."""

    def least(value: Cell | str) -> float:
        cell = as_cell(value)
        scale = 1.4 if cell.bold else 1.27
        return min(scale * ems(cell.text[:_ENOUGH]), 1.4 * _LONG) if _wraps(value) else scale * ems(cell.text)

    def heading(text: str) -> float:
        return 1.4 * min(max(map(ems, text.split()), default=0), _LONG)

    widths = [
        max([heading(name), *map(least, cells)]) + _mark_room(cells) + _PADDING
        for name, *cells in zip(table.header, *table.rows)
    ]
    return sum(widened(table, widths, lambda name: heading(name) + _PADDING, 0))


def _wraps(value: Cell | str) -> bool:
    return ems(as_cell(value).text[:_ENOUGH]) > _LONG and (isinstance(value, str) or not value.is_number)


def _mark_room(cells: Sequence[Cell | str]) -> float:
    """Ems beside the numbers of a column, so that their digits stay aligned."""
    marks = (
        1.1 * bool(cell.marker) + ems(cell.letters) + 1.3 * ems(cell.spread_text)
        for cell in cells
        if isinstance(cell, Cell)
    )
    return round(max(marks, default=0), 1)


def _classes(*names: str) -> str:
    return f' class="{" ".join(filter(None, names))}"' if any(names) else ""


def _table(table: Table, cards: int = 0) -> str:
    """`cards` is the width below which the rows become cards, if there is one."""
    kinds = ["number" if numeric else "" for numeric in table.numeric_columns()]
    rooms = [_mark_room(column[1:]) for column in zip(table.header, *table.rows)]
    labels = 0 if kinds[0] else label_columns(table)  # A bare number would not say what its card is.
    names = [f' data-label="{escape(name)}"' if cards else "" for name in full_header(table)]

    def heading(text: str, kind: str, extra: str) -> str:
        long = any(ems(word) > _LONG for word in text.split())
        return f"<th{_classes(kind, 'long' if long else '')}{extra}>{escape(text)}</th>"

    def cell(at: int, value: Cell | str) -> str:
        classes = _classes(kinds[at], "long" if _wraps(value) else "", "name" if cards and at < labels else "")
        return f"<td{classes}{'' if at < labels else names[at]}>{_content(as_cell(value), rooms[at])}</td>"

    groups = "".join(heading(name, name and "group", f' colspan="{size}"') for name, size in spans(table))
    indents = [f' style="padding-right:{room + _PADDING / 2:.1f}em"' if room else "" for room in rooms]
    lines = [f"<table{_classes(f'needs{cards}' if cards else '')}>"]
    lines.append(
        f"<thead>{groups and f'<tr>{groups}</tr>'}<tr>{''.join(map(heading, table.header, kinds, indents))}</tr>"
    )
    lines.append("</thead><tbody>")
    for row in table.rows:
        first = "first" if row[0] and (table.grouped_rows or row[0] == table.summary) else ""
        lines.append(f"<tr{_classes(first)}>{''.join(cell(at, value) for at, value in enumerate(row))}</tr>")
    return "\n".join([*lines, "</tbody></table>"])


def _content(cell: Cell, room: float) -> str:
    text = escape(cell.text)
    if cell.bold:
        text = f"<b>{text}</b>"
    if cell.underline:
        text = f"<u>{text}</u>"
    marks = cell.spread_text + cell.marker + (cell.letters and f"<sup>{escape(cell.letters)}</sup>")
    if room and text:
        text += f'<span class="marks" style="width:{room}em">{marks}</span>'
    return f'<span class="{_TONES[cell.tone]}">{text}</span>' if cell.tone else text
