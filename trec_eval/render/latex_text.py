# SPDX-License-Identifier: MIT
"""Any text as LaTeX that prints it, and that always compiles."""

from __future__ import annotations

import re

from ..errors import visible
from .document import HIGHER, LOWER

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
