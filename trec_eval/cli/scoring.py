# SPDX-License-Identifier: MIT
"""The options that say how runs are read and scored."""

from __future__ import annotations

from ..errors import InputError, listed
from .options import ByName, InputFile, Parser, given, is_given, named, number, only_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Collection
    from typing import Any

    from .. import Evaluator

_SWITCH = {"action": "store_true"}
_COUNT = {"type": int, "metavar": "N"}
# By name: the flags, the help, and what else argparse needs.
_OPTIONS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "level": (
        "-l --level --level_for_rel",
        "the lowest relevant grade (default: 1)",
        {"action": ByName, "type": named(number), "metavar": "N"},
    ),
    "complete": ("-c --complete_rel_info_wanted", "score unanswered topics as zero, quietly", _SWITCH),
    "skip_missing": ("--skip-missing", "leave out the topics that no run answers", _SWITCH),
    "judged_only": ("-J --Judged_docs_only", "remove unjudged documents", _SWITCH),
    "max_docs": ("-M --Max_retrieved_per_topic", "keep the top N documents", _COUNT),
    "num_docs": ("-N --Number_docs_in_coll", "the size of the collection, for utility", _COUNT),
    "ignore_identical_ids": ("--ignore-identical-ids", "remove a document whose id is its topic's", _SWITCH),
    "exclude": ("--exclude", "documents to remove from each topic's ranking", {"type": InputFile, "metavar": "FILE"}),
    "order": ("--order", "what ranks the documents (default: score)", {"choices": ("score", "rank", "distance")}),
    "fractional_grades": ("--fractional-grades", "allow grades such as 0.5", _SWITCH),
    "column": (
        "--column",
        "the column that has a role, such as topic=qid; repeat for more",
        {"action": ByName, "type": named(str, at_first=True), "metavar": "ROLE=NAME"},
    ),
    "systems": ("--systems", "which to read, of the systems that a file holds", {"metavar": "A,B"}),
    "encoding": ("--encoding", "the encoding of the text files (default: utf-8)", {"metavar": "NAME"}),
}
FLAGS = {name: flags.split()[0] for name, (flags, _, _) in _OPTIONS.items()}
FOR_SCORES_TOO = ("column", "systems", "encoding")


def add_options(parser: Parser, only: Collection[str] = _OPTIONS) -> None:
    add = parser.add_argument_group("reading and scoring").add_argument
    for name, (flags, about, details) in _OPTIONS.items():
        if name in only:
            add(*flags.split(), dest=name, help=about, **details)


def columns(options: Namespace) -> dict[str, str]:
    return only_named(getattr(options, "column", None), "--column", "ROLE=NAME") or {}


def comma_separated(text: str) -> list[str]:
    """Splits `A,B` into names. A name with a comma is written in double quotes."""
    import csv

    return next(csv.reader([text], skipinitialspace=True), [])


def reading(options: Namespace) -> dict[str, Any]:
    """Gives the keywords for the encoding and the choice of systems, where they were given."""
    found = given(options, "encoding", "systems")
    if "systems" in found:
        found["systems"] = comma_separated(found["systems"])
    return found


def levels(options: Namespace, collections: Collection[str] = ()) -> dict[str | None, Any]:
    """By collection, with None for the others."""
    found: dict[str | None, Any] = getattr(options, "level", None) or {}
    if unknown := [name for name in found if name is not None and name not in collections]:
        known = f"they are {listed(collections)}" if collections else "no path has {collection}"
        raise InputError(f"-l names {listed(unknown)}, which is not a collection; {known}")
    return found


def settings(options: Namespace) -> dict[str, Any]:
    """The keyword arguments of `Evaluator` that were given."""
    if is_given(options, "complete") and is_given(options, "skip_missing"):
        raise InputError("-c and --skip-missing exclude each other")
    renamed = {"judged_docs_only": "judged_only", "max_docs_per_topic": "max_docs", "num_docs_in_coll": "num_docs"}
    found = given(options, "ignore_identical_ids", "exclude", "order", "fractional_grades", **renamed)
    if is_given(options, "complete") or is_given(options, "skip_missing"):
        found["complete_set_average"] = is_given(options, "complete")
    if levels(options):
        found["relevance_level"] = options.level[None]
    if columns(options):
        found["columns"] = options.column
    return {**found, **reading(options)}


def evaluator(options: Namespace, qrels: str, measures: Any, **others: Any) -> Evaluator:
    from .. import Evaluator

    return Evaluator(qrels, measures, **{**settings(options), **others})


def as_words(options: Namespace) -> list[str]:
    """These options as they would be typed."""
    words = []
    for name, value in given(options, *FLAGS).items():
        if isinstance(value, dict):
            for key, each in value.items():
                words += [FLAGS[name], f"{key}={each}" if key else str(each)]
        else:
            words += [FLAGS[name]] if value is True else [FLAGS[name], str(value)]
    return words
