# SPDX-License-Identifier: MIT
"""The options that say how score files are read."""

from __future__ import annotations

from ..errors import InputError
from . import scoring
from .options import ByName, InputFile, Parser, given, named, only_named, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Any

FLAGS = {"rows": "--rows", "where": "--where", "average_repeats": "--average-repeats"}


def add_options(parser: Parser) -> Any:
    """Returns the `add_argument` of their group, for the subcommand's own options."""
    add = parser.add_argument_group("score files").add_argument
    about = "per-topic scores or evaluation logs, instead of qrels and runs"
    add("--scores", nargs="+", action="extend", type=InputFile, metavar="FILE", help=about)
    add("--rows", metavar="PATH", help="where the rows are in a JSON document, such as results.results")
    about = "read only the rows that have this value; repeat for more columns"
    add("--where", action=ByName, type=named(str, at_first=True), metavar="COLUMN=VALUE", help=about)
    add("--average-repeats", action="store_true", help="average the rows that repeat a topic")
    return add


def refuse_idle_options(options: Namespace) -> None:
    """Refuses the options for runs beside --scores, and the options for score files without it."""
    if not options.scores:
        refuse(options, FLAGS, "without --scores")
        return
    if options.files:
        raise InputError("--scores replaces the qrels and runs; give one or the other")
    for_runs = {name: flag for name, flag in scoring.FLAGS.items() if name not in scoring.FOR_SCORES_TOO}
    refuse(options, for_runs, "on --scores, which are already computed")


def settings(options: Namespace) -> dict[str, Any]:
    """Returns the keyword arguments of `Scores.read` that say how to read."""
    return {
        **given(options, "rows", "average_repeats"),
        **scoring.reading(options),
        "where": only_named(options.where, "--where", "COLUMN=VALUE"),
        "columns": {role: scoring.comma_separated(text) for role, text in scoring.columns(options).items()},
    }
