# SPDX-License-Identifier: MIT
"""A self-contained page, and bare tables for notebooks.

Nothing on the page scrolls sideways, since paper cannot and a phone does not show that it can. A table too wide for
the page is turned or split, and on a screen too narrow for it each row becomes a card of labelled values.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from . import svg
from .document import Cell, Document, Table, as_cell, sentences
from .fitting import ems, full_header, label_columns, spans, split_to_fit, turned_to_fit, widened
from .plots import Plot
from .svg import escape

_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]{0,24}")
_LONG = 10  # Text of more ems than this may wrap.
_ENOUGH = 50  # So many characters are wider than that, however narrow.
_PADDING = 1.2
_TONES = {1: "good", -1: "bad", 0: ""}


def page(document: Document, plots: Sequence[Plot], appendix: Sequence[Table], methods: str) -> str:
    figures = [
        f'<figure class="{plot.name}">{plot.draw().finish()}<figcaption>{escape(plot.caption)}</figcaption></figure>'
        for plot in plots
    ]
    main = [table for at, table in enumerate(document.tables) if not at or table.essential]
    others = [table for table in document.tables[1:] if not table.essential] + list(appendix)
    details = [(table.title or "Details", _section(table, "h2", _fitted(table))) for table in others]
    if figures:
        details.insert(0, ("Plots", '<h2>Plots</h2>\n<div class="plots">\n' + "\n".join(figures) + "\n</div>"))
    details.append(("Method", f"<h2>Method</h2>\n<p>{escape(methods)}</p>"))
    links = [f'<a href="#part{at}">{escape(name)}</a>' for at, (name, _) in enumerate(details)]
    parts = [
        _verdict(document),
        *(_section(table, "h2", _fitted(table)) for table in main),
        _notes(document),
        _hint(document),
        f"<nav>Details: {' '.join(links)}</nav>" if len(links) > 1 else "",
        *(f'<section id="part{at}">{section}</section>' for at, (_, section) in enumerate(details)),
    ]
    title, body = escape(document.title), "\n".join(filter(None, parts))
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
</body>
</html>
"""


def fragment(document: Document) -> str:
    # The classes keep a notebook's MathJax from reading a name with dollar signs as a formula.
    tables = [_section(table, "h4", _table(table, standalone=False), standalone=False) for table in document.tables]
    parts = [_verdict(document), *tables, _notes(document), _hint(document)]
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def _prose(text: str) -> str:
    """Escapes a sentence, and keeps each option in it from breaking at its hyphens."""
    return _OPTION.sub(r'<span class="option">\g<0></span>', escape(text))


def _verdict(document: Document) -> str:
    verdict = "".join(f"<p>{_prose(sentence)}</p>" for sentence in document.verdict)
    return verdict and f"<div{_classes('verdict', document.outcome)}>{verdict}</div>"


def _notes(document: Document) -> str:
    notes = "".join(f"<p><b>Note:</b> {_prose(note)}</p>" for note in document.further_notes())
    return notes and f'<div class="notes">{notes}</div>'


def _hint(document: Document) -> str:
    return "<p>{}</p><pre>{}</pre>".format(*map(escape, document.hint)) if document.hint else ""


def _section(table: Table, heading: str, body: str, *, standalone: bool = True) -> str:
    key = sentences(table.emphasis, table.caption)
    key = key and f'<p class="caption">{escape(key)}</p>\n'
    body += table.footnote and f'\n<p class="footnote">{escape(table.footnote)}</p>'
    if table.folded:
        return _folded(escape(table.title or "Details"), key + body, standalone)
    return (table.title and f"<{heading}>{escape(table.title)}</{heading}>\n") + key + body


def _folded(summary: str, content: str, standalone: bool) -> str:
    """Folds the content under its summary.

    Not every browser can print what a closed <details> holds. So on our own page the content follows the element, and
    the style sheet hides it on a screen only.
    """
    if standalone:
        return f'<details><summary>{summary}</summary></details><div class="folded">{content}</div>'
    return f"<details><summary>{summary}</summary>{content}</details>"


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


def _table(table: Table, cards: int = 0, *, standalone: bool = True) -> str:
    """Makes the table's element. `cards` is the width below which the rows become cards, if there is one."""
    kinds = ["number" if numeric else "" for numeric in table.numeric_columns()]
    rooms = [_mark_room(column[1:]) for column in zip(table.header, *table.rows)]
    labels = 0 if kinds[0] else label_columns(table)  # A bare number would not say what its card is.
    names = [f' data-label="{escape(name)}"' if cards else "" for name in full_header(table)]

    def heading(text: str, kind: str, extra: str) -> str:
        long = any(ems(word) > _LONG for word in text.split())
        return f"<th{_classes(kind, 'long' if long else '')}{extra}>{escape(text)}</th>"

    def cell(at: int, value: Cell | str) -> str:
        classes = _classes(kinds[at], "long" if _wraps(value) else "", "name" if cards and at < labels else "")
        content = _content(as_cell(value), rooms[at])
        if more := as_cell(value).more:
            content = _folded(content, escape(more), standalone)
        return f"<td{classes}{'' if at < labels else names[at]}>{content}</td>"

    groups = "".join(heading(name, name and "group", f' colspan="{size}"') for name, size in spans(table))
    indents = [f' style="padding-right:{room + _PADDING / 2:.1f}em"' if room else "" for room in rooms]
    lines = [f"<table{_classes(f'needs{cards}' if cards else '')}>"]
    lines.append(
        f"<thead>{groups and f'<tr>{groups}</tr>'}<tr>{''.join(map(heading, table.header, kinds, indents))}</tr>"
    )
    lines.append("</thead><tbody>")
    group = ""
    for row in table.rows:
        first = "first" if row[0] and (table.grouped_rows or row[0] == table.summary) else ""
        cells = [cell(at, value) for at, value in enumerate(row)]
        group = as_cell(row[0]).text or group
        if cards and table.grouped_rows and not row[0]:  # A card stands alone, so it names its group again.
            cells[0] = f'<td class="name"><span class="again">{escape(group)}</span></td>'
        lines.append(f"<tr{_classes(first)}>{''.join(cells)}</tr>")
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


# Classes of tables by the ems that they need. The first fits any phone, and the last an A4 sheet.
CARD_WIDTHS = (23, 28, 36, 44, 54, 64, 72, 80)

_PAGE = """
:root{color-scheme:light dark;--ink:#1c2330;--paper:#fff;--soft:#4a5568;--panel:#f1f5f9;--stripe:#f6f8fa;
--good:#0067a3;--bad:#b03f00;--pass:#08703c;--regression:#b3261e;--inconclusive:#855a00}
body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:70rem;margin:0 auto;
padding:1.5rem 1rem 3rem;overflow-wrap:anywhere}
h1{font-size:1.2rem;line-height:1.25;margin:.5rem 0 1rem}
h2,summary{font-size:1.1rem;font-weight:700;margin:2rem 0 .4rem;break-after:avoid}summary{cursor:pointer}
td summary{font:inherit;margin:0}td .folded{white-space:normal;overflow-wrap:anywhere;text-align:left;width:14em;
font-weight:400}
@media screen{details:not([open])+.folded{display:none}}
nav{font-size:.9rem;margin-top:1rem}nav a{color:var(--good);margin-right:.8em}
.verdict{--tone:var(--soft);background:var(--panel);border-left:4px solid var(--tone);padding:.6rem 1rem}
.verdict p,.notes p{margin:.4rem 0}.notes{font-size:.9rem;margin-top:.8rem}
.pass,.regression,.inconclusive,.unchanged{border:2px solid var(--tone);border-left-width:10px}
:is(.pass,.regression,.inconclusive,.unchanged) p:first-child{font-weight:600;color:var(--tone)}
:is(.pass,.regression,.inconclusive,.unchanged) p+p{font-size:.9em}
.verdict p:first-child::before{content:var(--sign)}
.pass{--tone:var(--pass);--sign:"✓ "}.regression{--tone:var(--regression);--sign:"✗ "}
.inconclusive{--tone:var(--inconclusive);--sign:"? ";border-style:dashed;border-left-style:solid}
.unchanged{--sign:"= ";border-style:dotted;border-left-style:solid}
table{border-spacing:0;font-size:.875rem;font-variant-numeric:tabular-nums;border-bottom:2px solid;margin:0 0 1rem}
thead{position:sticky;top:0;background:var(--paper);z-index:1}thead tr:first-child th{border-top:2px solid}
thead tr:last-child th{border-bottom:1px solid}.group{border-bottom:1px solid;clip-path:polygon(0 0,100% 0,100% 2px,
97% 100%,3% 100%,0 2px)}
th,td{padding:.25em .6em;text-align:left;overflow-wrap:normal}th{vertical-align:bottom}
td{white-space:pre;vertical-align:baseline}tr{break-inside:avoid}
tbody tr:nth-child(even){background:var(--stripe)}.first:not(:first-child) td{border-top:1px solid #8886}
.long{white-space:pre-wrap;overflow-wrap:anywhere;min-width:10em}
.number{text-align:right}.group{text-align:center}sup{line-height:0}.again{display:none}
.option{white-space:nowrap}
.marks{display:inline-block;text-align:left;text-indent:.15em}.good{color:var(--good)}.bad{color:var(--bad)}
.caption,.footnote,figcaption{font-size:.85rem;color:var(--soft);margin:.4rem 0 .6rem;max-width:50rem}
.caption{break-after:avoid}
.plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(22rem,100%),1fr));gap:1.5rem 2rem}
figure{margin:0;break-inside:avoid;max-width:28rem}
svg{width:100%;height:auto}pre{white-space:pre-wrap;background:var(--panel);padding:.6rem 1rem}
@media print{body{font-size:10pt;padding:0;max-width:none}table{font-size:8pt}.needs72,.needs80{font-size:6.5pt}
thead{position:static}
.caption,.footnote,figcaption,.notes{font-size:8.5pt}.plots{grid-template-columns:1fr 1fr}svg{max-height:23cm}
nav{display:none}summary{list-style:none}td .folded{width:52em;font-size:5.5pt}}
"""
_DARK = """:root{--ink:#e4e8ee;--paper:#14181f;--soft:#a9b3c1;--panel:#1f2630;--stripe:#1b212a;
--good:#6cc0f5;--bad:#ff9d5c;--pass:#62d394;--regression:#ff8a80;--inconclusive:#f2c14e}"""
# The plots name plain colours, which any drawing program reads, so the page swaps those.
_DARK_PLOTS = {
    svg.PAPER: "var(--paper)",
    svg.INK: "var(--ink)",
    svg.GREY: "var(--soft)",
    svg.BLUE: "var(--good)",
    svg.VERMILION: "var(--bad)",
    svg.FAINT: "#2c3542",
    svg.SAND: "#9a5b13",
}
_CARDS = """TABLE,TABLE tbody{display:block}TABLE thead{display:none}TABLE{border-top:2px solid}
TABLE tr{display:flex;flex-wrap:wrap;padding:.4em 0}
TABLE td{flex:0 0 auto;box-sizing:border-box;min-width:6.2em;max-width:100%;text-align:left;padding:.15em .5em;
white-space:pre-wrap;overflow-wrap:anywhere}TABLE td:empty{display:none}TABLE :is(.marks,.again){display:inline}
TABLE .name{min-width:0;font-weight:700;border:0!important}TABLE .name:has(+:not(.name)){flex-grow:1}
TABLE tr::before{content:"";order:1;width:100%}TABLE td:not(.name){order:2}
TABLE td[data-label]::before{content:attr(data-label);display:block;font-size:.85em;color:var(--soft)}"""

STYLE = "\n".join(
    [
        _PAGE,
        "@media screen and (prefers-color-scheme:dark){" + _DARK,
        *(f'[fill="{light}"]{{fill:{dark}}}[stroke="{light}"]{{stroke:{dark}}}' for light, dark in _DARK_PLOTS.items()),
        "}",
        *(
            # A table's em is 0.875 of the page's, and the page has a margin of one em on each side.
            f"@media screen and (max-width:{0.875 * ems + 2:g}em){{{_CARDS.replace('TABLE', f'.needs{ems}')}}}"
            for ems in CARD_WIDTHS[1:]
        ),
    ]
)
