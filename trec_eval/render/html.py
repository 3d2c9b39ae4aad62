# SPDX-License-Identifier: MIT
"""A self-contained page, and bare tables for notebooks."""

from __future__ import annotations

from .document import HIGHER, Cell, Document, Table
from .svg import escape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .plots import Plot

_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#1c2330;background:#fff;max-width:62rem;margin:0 auto;
padding:1.5rem 1rem 3rem;overflow-wrap:anywhere}
h1{font-size:1.6rem;line-height:1.25;margin:.5rem 0 1rem}
h2{font-size:1.1rem;margin:2rem 0 .5rem;break-after:avoid}
.verdict{background:#f1f5f9;border-left:4px solid #0072b2;padding:.6rem 1rem}
.verdict p{margin:.3rem 0}.verdict p:first-child{font-weight:600}
.scroll{overflow-x:auto}
table{border-collapse:collapse;font-size:.9rem;font-variant-numeric:tabular-nums;border-block:2px solid #1c2330}
th,td{padding:.25rem .6rem;text-align:left;white-space:pre;overflow-wrap:normal}
th{border-bottom:1px solid #1c2330}tbody tr:nth-child(even){background:#f6f8fa}tr{break-inside:avoid}
.number{text-align:right}.marker{display:inline-block;width:1.2em;text-align:right}
.higher{color:#0072b2}.lower{color:#b84a00}
.caption,figcaption{font-size:.85rem;color:#4a5568;margin:.4rem 0;max-width:46rem}
.plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(26rem,100%),1fr));gap:1.5rem 2rem}
figure{margin:0;break-inside:avoid}figure.heatmap{grid-column:1/-1;max-width:46rem}
svg{width:100%;height:auto}
@media print{body{font-size:11pt;padding:0;max-width:none}.scroll{overflow:visible}table{font-size:8pt}
th,td{padding:.15rem .35rem;white-space:pre-wrap}.number{white-space:pre}.plots{grid-template-columns:1fr 1fr}}
"""


def page(document: Document, plots: Sequence[Plot], appendix: Sequence[Table], methods: str) -> str:
    figures = [
        f'<figure class="{plot.name}">{plot.to_svg()}<figcaption>{escape(plot.caption)}</figcaption></figure>'
        for plot in plots
    ]
    sections = [_section(table) for table in (*document.tables, *appendix)]
    if figures:
        # Plots go after the short tables, and before any that would push them out of sight.
        short = next((at for at, table in enumerate(document.tables) if len(table.rows) > 30), len(document.tables))
        sections.insert(short, '<h2>Plots</h2>\n<div class="plots">\n' + "\n".join(figures) + "\n</div>")
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<meta http-equiv="Content-Security-Policy" '
            "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">",
            '<link rel="icon" href="data:,">',  # Else the browser asks for a favicon.
            f"<title>{escape(document.title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
            f"<h1>{escape(document.title)}</h1>",
            _verdict(document),
            *sections,
            f"<h2>Method</h2>\n<p>{escape(methods)}</p>\n</body>\n</html>\n",
        ]
    )


def fragment(document: Document) -> str:
    # The classes keep a notebook's MathJax from reading a name with dollar signs as a formula.
    parts = [_verdict(document), *(_section(table, "h4") for table in document.tables)]
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def _verdict(document: Document) -> str:
    sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in document.verdict)
    return sentences and f'<div class="verdict">{sentences}</div>'


def _section(table: Table, heading: str = "h2") -> str:
    classes = [' class="number"' if numeric else "" for numeric in table.numeric_columns()]
    marked = table.marked_columns()

    def row(cells: Sequence[Cell | str], tag: str) -> str:
        inside = (f"<{tag}{style}>{text}</{tag}>" for style, text in zip(classes, map(_cell, cells, marked)))
        return f"<tr>{''.join(inside)}</tr>"

    lines = [
        table.title and f"<{heading}>{escape(table.title)}</{heading}>",
        f'<div class="scroll"><table>\n<thead>{row(table.header, "th")}</thead>\n<tbody>',
        *(row(cells, "td") for cells in table.rows),
        "</tbody></table></div>",
        table.caption and f'<p class="caption">{escape(table.caption)}</p>',
    ]
    return "\n".join(filter(None, lines))


def _cell(cell: Cell | str, marked: bool) -> str:
    if isinstance(cell, str):
        cell = Cell(text=cell)
    text = f"<b>{escape(cell.text)}</b>" if cell.bold else escape(cell.text)
    colour = cell.marker and (" higher" if cell.marker == HIGHER else " lower")
    return f'{text}<span class="marker{colour}">{cell.marker}</span>' if marked else text
