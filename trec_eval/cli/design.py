# SPDX-License-Identifier: MIT
"""The options that give an experiment's design: collections, the topics' attributes and a human sample."""

from argparse import Namespace
from collections.abc import Callable

from .. import Scores
from ..errors import InputError, listed, quoted
from . import scoring
from .options import ByName, InputFile, Parser, given, is_given, named, number, only_named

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
    about = "topics whose ids agree up to the last SEPARATOR are a cluster, as 31_1 and 31_2 are with _"
    add("--cluster-by-prefix", metavar="SEPARATOR", help=about)
    add("--weight", metavar="COLUMN", help="how much each topic counts")
    about = "human qrels, or human score files, for a random sample of the topics"
    add("--human", nargs="+", action="extend", type=InputFile, metavar="FILE", help=about)


def with_collection_weights(scores: Scores, options: Namespace) -> Scores:
    weights = only_named(getattr(options, "collection_weight", None), "--collection-weight", "NAME=WEIGHT")
    if weights and not scores.collections:
        raise InputError("--collection-weight has no effect without several collections")
    return Scores.join(scores.split(), weights=weights) if weights else scores


def _by_prefix(separator: str, scores: Scores) -> Callable[[str], str]:
    topics = [topic for each in (scores.split().values() if scores.collections else [scores]) for topic in each.topics]
    if not separator or not any(separator in topic for topic in topics):
        raise InputError(f"--cluster-by-prefix: no topic has {quoted(separator)} in its id: {listed(topics, 3)}")
    return lambda topic: topic.rpartition(separator)[0] or topic


def with_topics(scores: Scores, options: Namespace) -> Scores:
    roles = given(options, "by", "cluster", "weight")
    if is_given(options, "cluster_by_prefix"):
        if "cluster" in roles:
            raise InputError("--cluster and --cluster-by-prefix both give the clusters; choose one")
        roles["cluster"] = _by_prefix(options.cluster_by_prefix, scores)
    if not is_given(options, "topic_table"):
        return scores.with_topics(**roles) if roles else scores
    columns = {role: name for role, name in scoring.columns(options).items() if role in TABLE_ROLES}
    return scores.with_topics(options.topic_table, **roles, columns=columns, **given(options, "encoding"))
