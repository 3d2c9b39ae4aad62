# SPDX-License-Identifier: MIT
"""Table floats that need only booktabs, and that fit papers of one column or two."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence

from .._records import Record
from ..errors import visible
from .document import HIGHER, LOWER, Cell, Document, Table, as_cell, sentences
from .fitting import ems, spans, split_to_fit, turned_to_fit, widened

# In points, from the article class, which is narrower than ACM's and IEEE's: a column of two, a page of one column,
# and a page of two.
_COLUMN, _PAGE, _WIDE_PAGE = 229, 345, 469
_MOST_LINES = 36  # A float cannot break across pages, so a long table becomes several.
_LONG, _PARAGRAPH = 17, 14  # In ems: longer text than the first is set as a paragraph as wide as the second.
_LONG_HEADING = 7
_MINUS = re.compile(r"(?<![e\d])-(?=.)")
_LETTERED = re.compile(r"(\([a-z]+\)) ")
_OPTION_HINT = re.compile(r" \(--?[A-Za-z][^()]*\)(?=\.$)")  # A paper's reader has no command line.
_ARROWS = {HIGHER: r"\uparrow", LOWER: r"\downarrow", "": ""}


class _Size(Record):
    command: str
    em: float  # In points.
    padding: int  # The points on each side of a column.


_NORMAL = _Size(command="", em=10, padding=6)
_SMALL = _Size(command=r"\small", em=9.25, padding=4)
_TIGHT = _Size(command=r"\small", em=9.25, padding=2)
_SMALLER = _Size(command=r"\footnotesize", em=8.5, padding=3)  # Not for one-column papers: Springer's is \small.
_SMALLEST = _Size(command=r"\scriptsize", em=8, padding=2)


def render(document: Document, label: str | None = None, verbatim: Collection[str] = (), *, wide: bool = False) -> str:
    """`label` and the notes go with the first float, and `wide` gives the first table a page of two columns.

    `verbatim` is text that is LaTeX already, wherever it occurs.
    """
    writer = _Writer(verbatim)
    printed = [note for note in document.notes if note not in document.notes_for_author]
    notes = " ".join(writer.prose(_OPTION_HINT.sub("", note)) for note in printed)
    floats = []
    for at, table in enumerate(document.tables):
        room = _WIDE_PAGE if wide and not at else _PAGE
        for part in writer.parts(table, room):
            floats.append(writer.environment(part, room, label, notes))
            label, notes = None, ""
    comments = [r"Needs \usepackage{booktabs}.", *document.verdict, *document.notes_for_author]
    preamble = [f"% {visible(comment)}" for comment in comments]
    if any(r"\trecchar" in each for each in (*floats, notes)):
        preamble.append(CHARACTER_MACRO)
    return "\n".join(preamble) + "\n" + "\n\n".join(floats or [notes]) + "\n"


def _as_typed(latex: str) -> str:
    """A bare % would turn the rest of the line, with its closing brace, into a comment."""
    return re.sub(r"(\\.)|%", lambda match: match[1] or r"\%", visible(latex))


class _Writer:
    def __init__(self, verbatim: Collection[str]) -> None:
        names = "|".join(map(re.escape, sorted(filter(None, verbatim), key=len, reverse=True)))
        self._verbatim = re.compile(f"({names or '(?!)'})")

    def text(self, text: str) -> str:
        return "".join(
            _as_typed(each) if at % 2 else escape(each) for at, each in enumerate(self._verbatim.split(text))
        )

    def prose(self, text: str) -> str:
        """Text that may also break inside a long name."""

        def breakable(word: str) -> str:
            if self._ems(word) <= _PARAGRAPH:
                return escape(word)
            return r"\allowbreak{}".join(map(escape, re.findall(r"[^_/+.]{1,12}[_/+.]?|.", word)))

        pieces = enumerate(self._verbatim.split(text))
        return "".join(_as_typed(each) if at % 2 else " ".join(map(breakable, each.split(" "))) for at, each in pieces)

    def parts(self, table: Table, room: int) -> list[Table]:
        """The table as it is if it fits in a readable size; otherwise turned, and at last split."""
        table = turned_to_fit(table, lambda each: self._points(each, _TIGHT), room)
        size = _SMALLEST if self._points(table, _SMALLEST) <= room else _TIGHT
        split = split_to_fit(table, lambda each: self._points(each, size), room)
        parts = [page for part in split for page in self._pages(part)]
        continued = {
            "title": f"{table.title.rstrip('. ') or 'Results'}, continued",
            "caption": "",
            "emphasis": "",
            "footnote": "",
        }
        return [part.replace(**continued) if at else part for at, part in enumerate(parts)]

    def _pages(self, table: Table) -> list[Table]:
        pages: list[list[Sequence[Cell | str]]] = [[]]
        lines, group = 0.0, as_cell("")
        for row in table.rows:
            height = max(math.ceil(1.15 * self._ems(cell) / _PARAGRAPH) if self._is_long(cell) else 1 for cell in row)
            group = as_cell(row[0] or group)
            # A group of rows stays on one page, unless it is long itself.
            most = _MOST_LINES if row[0] or not table.grouped_rows else _MOST_LINES + 3
            if pages[-1] and lines + height > most:
                pages.append([])
                lines, row = 0, [group.text, *row[1:]] if table.grouped_rows else row
            pages[-1].append(row)
            lines += height + (0.3 if table.grouped_rows and row[0] else 0)
        return [table.replace(rows=rows) for rows in pages]

    def _ems(self, value: Cell | str) -> float:
        cell = as_cell(value)
        if isinstance(value, Cell) and cell.is_number:
            size = ems(_MINUS.sub("+", cell.text))
        else:
            text = self._verbatim.sub(lambda name: re.sub(r"\\[a-zA-Z]+|[{}$^_]", "", name[0]), cell.text)
            size = ems(text) + 3.6 * escape(text).count(r"\trecchar")  # A missing letter prints as its code point.
        return size * (1.15 if cell.bold else 1)

    def _is_long(self, value: Cell | str) -> bool:
        return self._ems(value) > _LONG

    def _heading_lines(self, text: str) -> list[str]:
        """A long heading takes several lines, so that it does not push its numbers apart."""
        if lettered := _LETTERED.match(text):
            return [lettered[1], *self._heading_lines(text[lettered.end() :])]
        if self._verbatim.search(text) or self._ems(text) <= _LONG_HEADING:
            return [text]
        lines, most = [""], max(_LONG_HEADING, min(self._ems(text) / 4, _PARAGRAPH))
        for word in re.findall(r"[^ _/+-]{1,16}[ _/+-]*|.", text):
            if self._ems(lines[-1]) > 2 and self._ems(lines[-1] + word) > most:
                lines.append("")
            lines[-1] += word
        return [line.strip() for line in lines]

    def _points(self, table: Table, size: _Size) -> float:
        em, padding = size.em, size.padding
        widths = []
        for heading, *cells in zip(table.header, *table.rows):
            body = max(map(self._ems, cells), default=0)
            marks = max(map(_marks, cells), default=0)
            lines = self._heading_lines(as_cell(heading).text)
            widths.append(em * max(_PARAGRAPH if body > _LONG else body + marks, *map(self._ems, lines)))
        widths = widened(table, widths, lambda name: em * self._ems(name), 2 * padding)
        return sum(widths) + 2 * padding * (len(widths) - 1)

    def environment(self, table: Table, room: int, label: str | None, notes: str) -> str:
        choices = [("table", _COLUMN, size) for size in (_NORMAL, _SMALL, _SMALLER)]
        sizes = (_NORMAL, _SMALL, _TIGHT, _SMALLER if room == _WIDE_PAGE else _TIGHT, _SMALLEST)
        choices += [("table*", room, size) for size in sizes]
        kind, _, size = next((each for each in choices if self._points(table, each[2]) <= each[1]), choices[-1])
        title = table.title.strip()
        stop = "." if title and title[-1] not in ".?!:" else ""
        # Where the user's caption has replaced ours, the key to bold and underline goes under the table too.
        above = sentences(table.emphasis, table.caption) if table.caption else ""
        below = table.footnote if table.caption else table.key()
        caption = sentences(self.prose(title) + stop, self.prose(above))
        footnote = sentences(self.prose(below), notes)
        lines = [
            r"\centering",
            rf"\caption{{{caption}}}",
            label and rf"\label{{{label}}}",
            r"\smallskip",
            size.command and rf"{size.command}\setlength{{\tabcolsep}}{{{size.padding}pt}}",
            *self._tabular(table),
            footnote and rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {footnote}}}",
        ]
        return "\n".join([rf"\begin{{{kind}}}[tp]", *(f"  {line}" for line in lines if line), rf"\end{{{kind}}}"])

    def _tabular(self, table: Table) -> list[str]:
        marked = [any(map(_marks, cells)) for cells in zip(table.header, *table.rows)]
        depth = max(len(self._heading_lines(heading)) for heading in table.header)
        alignments, columns = [], []
        for (heading, *cells), numeric, marks in zip(zip(table.header, *table.rows), table.numeric_columns(), marked):
            texts = list(map(self._cell, cells))
            alignment = "r" if numeric else "l"
            if any(map(self._is_long, cells)):
                alignment, texts = f"p{{{_PARAGRAPH}em}}", list(map(self._paragraph, cells, texts))
            elif numeric and (marks or (any(marked) and (table.groups or table.grouped_rows or table.summary))):
                # Flush left, superscripts hang free and the digits stay aligned.
                alignment, texts = "l", list(map(str.__add__, _indents(cells), texts))
            lines = self._heading_lines(as_cell(heading).text)
            alignments.append(alignment)
            columns.append([*[""] * (depth - len(lines)), *map(self.text, lines), *texts])
        end = r" \tabularnewline" if alignments[-1][0] == "p" else r" \\"  # \raggedright redefines \\.
        widths = [min(max(map(len, column)), 28) for column in columns]
        lines = [" & ".join(map(str.ljust, row, widths)) + end for row in zip(*columns)]
        body: list[str] = []
        for row, line in zip(table.rows, lines[depth:]):
            if body and table.summary and row[0] == table.summary:
                body.append(r"\midrule")
            elif body and table.grouped_rows and row[0]:
                body.append(r"\addlinespace")
            body.append(line)
        inside = [r"\toprule", *self._groups(table), *lines[:depth], r"\midrule", *body, r"\bottomrule"]
        opening = rf"\begin{{tabular}}{{@{{}}{''.join(alignments)}@{{}}}}"
        return [opening, *(f"  {line}" for line in inside), r"\end{tabular}"]

    def _groups(self, table: Table) -> list[str]:
        cells, rules, end = [], [], 0
        for name, size in spans(table):
            end += size
            last = end == len(table.header)
            if name:
                cells.append(rf"\multicolumn{{{size}}}{{{'c@{}' if last else 'c'}}}{{{self.text(name)}}}")
                rules.append(rf"\cmidrule({'l' if last else 'lr'}){{{end - size + 1}-{end}}}")
            else:
                cells += [""] * size
        return [" & ".join(cells) + r" \\", " ".join(rules)] if cells else []

    def _cell(self, value: Cell | str) -> str:
        if isinstance(value, str):
            return self.text(value)
        if value.text == "-":
            text = "--"
        elif value.is_number:
            text = _MINUS.sub("$-$", value.text).replace("%", r"\%").replace("inf", r"$\infty$")
            text = re.sub(r"(?<!e)[+<>]", r"$\g<0>$", text).replace("$$", "")
        else:
            text = self.text(value.text)
        if value.bold:
            text = rf"\textbf{{{text}}}"
        if value.underline:
            text = rf"\underline{{{text}}}"
        if text.startswith("["):
            text = f"{{{text}}}"  # After the \\ that ends a row, it would be read as an option.
        text += value.spread_text.replace("± ", r"\,$\pm$\,")
        marks = f"{_ARROWS[value.marker]} {value.letters}".strip()
        return f"{text}$^{{{marks}}}$" if marks else text

    def _paragraph(self, value: Cell | str, text: str) -> str:
        if not self._is_long(value):
            return text
        return rf"\raggedright {self.prose(value) if isinstance(value, str) else text}"


def _marks(value: Cell | str) -> float:
    """The ems of what follows a number."""
    return 0 if isinstance(value, str) else 0.9 * ems(value.letters) + 0.5 * bool(value.marker) + ems(value.spread_text)


def _indents(values: Sequence[Cell | str]) -> list[str]:
    """What each number needs before it for the decimal points of a flush-left column to line up."""
    wholes = [re.split(r"[^-+\d]", as_cell(value).text)[0] for value in values]
    longest = max(wholes, key=len)
    missing = [longest[: len(longest) - len(whole)] if whole.strip("-") else "" for whole in wholes]
    fillers = [re.sub("[-+]", "$+$", re.sub("[1-9]", "0", each)) for each in missing]
    return [each and rf"\phantom{{{each}}}" for each in fillers]


_REPLACEMENTS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",  # The default text encoding has no straight double quote.
    # After the \\ that ends a row, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **dict.fromkeys((HIGHER, "↑"), r"$\uparrow$"),
    **dict.fromkeys((LOWER, "↓"), r"$\downarrow$"),
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "²": "$^2$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "…": r"\dots{}",
}
_IN_EVERY_FONT = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ")
_OPENING_QUOTE = re.compile(r"(?<![^ (])'(?=[^ '])")
_LIGATURE = re.compile(r"([-,'])(?=\1)")

CHARACTER_MACRO = r"""% XeLaTeX and LuaLaTeX print all scripts that the font has. pdfLaTeX needs
% \usepackage[T2A,LGR,T1]{fontenc} for Cyrillic and Greek, and \usepackage{CJKutf8} for Chinese.
% A letter that is not available prints as its code point.
\providecommand{\trecchar}[3]{\ifdefined\Umathchar\iffontchar\font"#3 #2\else[U+#3]\fi
\else\ifcsname T@#1\endcsname\ifcsname u8:\detokenize{#2}\endcsname{\fontencoding{#1}\selectfont#2}\else[U+#3]\fi
\else\ifcsname #1family\endcsname\begin{CJK}{UTF8}{gbsn}#2\end{CJK}\else[U+#3]\fi\fi\fi}"""


def escape(text: str) -> str:
    escaped = "".join(map(_character, visible(text)))
    return _LIGATURE.sub(r"\1{}", _OPENING_QUOTE.sub("`", escaped))


def _character(character: str) -> str:
    if character in _REPLACEMENTS or character.isascii() or character in _IN_EVERY_FONT:
        return _REPLACEMENTS.get(character, character)
    point = ord(character)
    encoding = "T1"
    if 0x370 <= point < 0x400:
        encoding = "LGR"
    elif 0x400 <= point < 0x460:
        encoding = "T2A"
    elif 0x3000 <= point < 0xA000:
        encoding = "CJK"
    elif 0x460 <= point < 0x530:
        encoding = "X2"
    return rf"\protect\trecchar{{{encoding}}}{{{character}}}{{{point:04X}}}"
