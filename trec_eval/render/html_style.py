# SPDX-License-Identifier: MIT
"""The style sheet of the report: light, dark, narrow and printed."""

from __future__ import annotations

from . import svg

# Classes of tables by the ems that they need. The first fits any phone, and the last an A4 sheet.
CARD_WIDTHS = (23, 28, 36, 44, 54, 64, 72, 80)

_PAGE = """
:root{color-scheme:light dark;--ink:#1c2330;--paper:#fff;--soft:#4a5568;--panel:#f1f5f9;--stripe:#f6f8fa;
--good:#0067a3;--bad:#b03f00;--pass:#08703c;--regression:#b3261e;--inconclusive:#855a00}
body{font:16px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:70rem;margin:0 auto;
padding:1.5rem 1rem 3rem;overflow-wrap:anywhere}
h1{font-size:1.5rem;line-height:1.25;margin:.5rem 0 1rem}
h2,summary{font-size:1.1rem;font-weight:700;margin:2rem 0 .4rem;break-after:avoid}summary{cursor:pointer}
details+details summary{margin-top:.6rem}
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
.number{text-align:right}.group{text-align:center}sup{line-height:0}
.marks{display:inline-block;text-align:left;text-indent:.15em}.good{color:var(--good)}.bad{color:var(--bad)}
.caption,figcaption{font-size:.85rem;color:var(--soft);margin:.4rem 0 .6rem;max-width:50rem}
.caption{break-after:avoid}
.plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(26rem,100%),1fr));gap:1.5rem 2rem}
figure{margin:0;break-inside:avoid;max-width:34rem}figure.heatmap{grid-column:1/-1;max-width:42rem}
svg{width:100%;height:auto}pre{white-space:pre-wrap;background:var(--panel);padding:.6rem 1rem}
@media print{body{font-size:10pt;padding:0;max-width:none}table{font-size:8pt}.needs72,.needs80{font-size:6.5pt}
thead{position:static}
.caption,figcaption,.notes{font-size:8.5pt}.plots{grid-template-columns:1fr 1fr}svg{max-height:23cm}
details::details-content{content-visibility:visible}}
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
white-space:pre-wrap;overflow-wrap:anywhere}TABLE td:empty{display:none}TABLE .marks{display:inline}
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
