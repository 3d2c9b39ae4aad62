# SPDX-License-Identifier: MIT
"""Where a subcommand's result goes, and how it looks."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Collection

from .. import Result
from ..errors import InputError
from . import terminal
from .parser import Parser, given, refuse

_STYLE = ("digits", "percent", "caption", "label", "markers", "latex_names")
_WITH_TABLES = ("text", "markdown", "latex", "html")
# The formats on which each option has an effect.
_SHOWN_IN = {
    **dict.fromkeys(("brief", "digits", "percent", "caption", "markers", "transpose", "no_transpose"), _WITH_TABLES),
    "full": ("text", "markdown", "latex"),
    "label": ("latex",),
    "latex_names": ("latex",),
    "plot": ("svg",),
}


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", action="append", metavar="FILE", help="write here, in the suffix's format; repeat for more")
    formats = ", ".join(Result.FORMATS)
    add("--format", choices=Result.FORMATS, metavar="NAME", help=f"{formats} (default: from -o, else text)")
    add("--full", action="store_true", help="every table, in text, markdown and latex")
    add("--brief", action="store_true", help="only the first table, with the verdict and the notes")
    add("--plot", metavar="NAME", help="the plot for svg (default: the first)")
    add = parser.add_argument_group("style of the tables").add_argument
    add("--digits", type=int, metavar="N", help="decimals of scores (default: to suit the measure)")
    add("--percent", action="store_true", help="scores times 100")
    add("--caption", metavar="TEXT", help="the caption of the first table")
    add("--label", metavar="KEY", help="its \\label, in latex")
    add("--markers", choices=("arrows", "letters"), help="how significance is marked")
    add("--transpose", action="store_true", help="turn its columns into rows (default: if collections would not fit)")
    add("--no-transpose", action="store_true", help="never do so")
    add("--latex-names", action="store_true", help="names and the caption are LaTeX already")


def formats(options: Namespace) -> dict[str, str]:
    """Chooses the format of each output, where - is standard output, and refuses options that none would show."""
    paths = list(dict.fromkeys(options.output or "-"))
    # Of several outputs, --format is for those whose suffix names none.
    unnamed = [path for path in paths if len(paths) == 1 or not _suffix_names_format(path)]
    if not unnamed:
        refuse(options, {"format": "--format"}, "here, since the suffix of each -o gives its format")
    chosen = {path: Result.format_of(path, options.format if path in unnamed else None) for path in paths}
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError("two of the -o lead to the same file")
    for name, shown_in in _SHOWN_IN.items():
        if not set(shown_in) & set(chosen.values()):
            reason = f"on {' or '.join(dict.fromkeys(chosen.values()))}; it is for {', '.join(shown_in)}"
            refuse(options, {name: "--" + name.replace("_", "-")}, reason)
    if options.transpose and options.no_transpose:
        raise InputError("--transpose and --no-transpose exclude each other")
    return chosen


def _suffix_names_format(path: str) -> bool:
    try:
        return Result.format_of(path) != "text" or path.endswith(Result.FORMATS["text"])
    except InputError:
        return False


def protect(options: Namespace, inputs: Collection[str]) -> None:
    """Refuses an output that is one of these files."""
    for path in options.output or ():
        if path != "-":
            terminal.refuse_overwriting(path, inputs)


def write(result: Result, options: Namespace, formats: dict[str, str]) -> None:
    """Writes the result to each output, in the style that the options give."""
    style = given(options, *_STYLE, "transpose")
    if options.no_transpose:
        style["transpose"] = False
    if style:
        result = result.styled(**style)
    settings = given(options, "brief", "full", "plot")
    # A plot may be refused, and then nothing should have been written.
    for path, form in sorted(formats.items(), key=lambda pair: pair[1] != "svg"):
        if path == "-":
            terminal.write(result.render(form, **settings), for_terminal=form == "text")
        else:
            result.write(path, form, **settings)
    if options.command == "gate" and not any(path == "-" or terminal.is_same_file(path, 1) for path in formats):
        terminal.write(result.summary() + "\n", for_terminal=True)  # type: ignore[attr-defined]
