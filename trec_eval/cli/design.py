# SPDX-License-Identifier: MIT
"""The options that give an experiment's design: collections, the topics' attributes and a human sample."""

from __future__ import annotations

from .. import Scores
from ..errors import InputError, listed
from . import scoring
from .options import ByName, InputFile, given, is_given, named, number, only_named
from .sources import SLOT, filled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .options import Parser

TABLE_ROLES = ("topic", "collection")  # Those of --column that --topics can use.


def add_options(parser: Parser, *, only_collections: bool = False) -> None:
    add = parser.add_argument_group("the design of the experiment").add_argument
    about = "those for {collection} (default: every match of the qrels path); -l NAME=N sets the level of one"
    add("--collections", action="append", metavar="A,B", help=about)
    if only_collections:
        return
    about = "its weight in the average (default: 1)"
    add("--collection-weight", action=ByName, type=named(number), metavar="NAME=W", help=about)
    add("--topics", dest="topic_table", type=InputFile, metavar="FILE", help="a table of the topics' attributes")
    add("--by", metavar="COLUMN", help="also test each slice; a column of --topics or of the score files")
    add("--cluster", metavar="COLUMN", help="topics that belong together, as the turns of a conversation do")
    add("--weight", metavar="COLUMN", help="how much each topic counts")
    about = "human qrels, or human score files, for a random sample of the topics"
    add("--human", nargs="+", action="extend", type=InputFile, metavar="FILE", help=about)


def listed_collections(options: Namespace) -> list[str]:
    names = [name.strip() for text in options.collections for name in text.split(",")]
    if not all(names):
        raise InputError("--collections takes names with commas between them, and one is empty")
    return list(dict.fromkeys(names))


def on_listed_collections(scores: Scores, options: Namespace) -> Scores:
    """For score files with a collection column."""
    if not is_given(options, "collections"):
        return scores
    parts, names = _parts(scores, "--collections"), listed_collections(options)
    if unknown := [name for name in names if name not in parts]:
        raise InputError(f"there is no collection {listed(unknown)}; the files have {listed(parts)}")
    return Scores.join({name: parts[name] for name in names})


def with_collection_weights(scores: Scores, options: Namespace) -> Scores:
    weights = only_named(getattr(options, "collection_weight", None), "--collection-weight", "NAME=WEIGHT")
    return Scores.join(_parts(scores, "--collection-weight"), weights=weights) if weights else scores


def _parts(scores: Scores, flag: str) -> dict[str, Scores]:
    if not scores.collections:
        raise InputError(f"{flag} has no effect without several collections: {SLOT} in the paths, or such a column")
    return scores.split()


def has_table_for_each(options: Namespace) -> bool:
    return is_given(options, "topic_table") and SLOT in options.topic_table


def with_topics(scores: Scores, options: Namespace, collection: str = SLOT) -> Scores:
    roles = given(options, "by", "cluster", "weight")
    if not is_given(options, "topic_table"):
        return scores.with_topics(**roles) if roles else scores
    columns = {role: name for role, name in scoring.columns(options).items() if role in TABLE_ROLES}
    return scores.with_topics(filled(options.topic_table, collection), **roles, columns=columns)
