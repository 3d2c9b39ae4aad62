# SPDX-License-Identifier: MIT
"""The groups of options that subcommands share, and the library's keywords that each group gives."""

from __future__ import annotations

from argparse import ArgumentTypeError

from ..errors import InputError, listed, quoted
from .parser import ByName, InputFile, given, is_given, named, number, only_named, refuse
from .patterns import filled
from .vocabulary import EVALUATING, READING_SCORES, for_evaluator, options_for, options_idle_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Callable, Collection, Iterable
    from typing import Any

    from .parser import Parser
    from .vocabulary import InputOption

    Add = Callable[..., object]  # The `add_argument` of a group.

# How argparse takes each kind of `InputOption`.
_PARSING: dict[str, dict[str, Any]] = {
    "text": {},
    "names": {},
    "count": {"type": int},
    "file": {"type": InputFile},
    "pairs": {"action": ByName, "type": named(str, at_first=True)},
    "level": {"action": ByName, "type": named(number)},
}


# What is read, and how.


def add_input_options(parser: Parser, *, several: bool, missing: bool = True) -> Add:
    """Adds all that `find_inputs` needs, for one measure or `several`. Returns the first group, for more options."""
    add = parser.add_argument_group("what to compare").add_argument
    add_measure(add, "a measure; repeat for more" if several else "the measure (default: map)")
    about = "higher or lower, for measures outside the catalog; a plain one serves those not named"
    add("--better", action=ByName, type=named(str), metavar="[MEASURE=]WAY", help=about)
    if missing:
        about = "for empty cells in --scores, or a system that lacks a collection (default: error)"
        if parser.get_default("command") == "gate":
            about += "; skip leaves out the baseline's gaps, and gives the candidate's the worst score"
        add("--missing", choices=("error", "zero", "skip"), help=about)
    add_more_qrels(add)
    add_score_file_options(parser)
    add_run_options(parser)
    return add


def add_measure(add: Add, about: str) -> None:
    add("-m", "--measure", action="append", dest="measures", metavar="NAME", help=about)


def add_more_qrels(add: Add) -> None:
    about = "more judgments, such as a filled work sheet, to read together with QRELS; repeat for more"
    add("--add-qrels", action="append", type=InputFile, metavar="FILE", help=about)


def qrels_files(options: Namespace, qrels: str, collection: str | None = None) -> str | list[str]:
    """Gives the qrels as the library takes them: one file, or a list with those of --add-qrels."""
    files = [filled(path, collection) for path in [qrels, *(options.add_qrels or ())]]
    return files if options.add_qrels else files[0]


def add_run_options(parser: Parser, stages: Collection[str] = EVALUATING) -> None:
    """Adds the options for these stages of the work on qrels and runs."""
    add = parser.add_argument_group("reading and scoring").add_argument
    for option in options_for(*stages):
        add_input_option(add, option)


def add_score_file_options(parser: Parser) -> Add:
    """Adds --scores and the options that only score files have. Returns their group, for more options."""
    add = parser.add_argument_group("score files").add_argument
    about = "per-topic scores or evaluation logs, instead of qrels and runs"
    add("--scores", nargs="+", action="extend", type=InputFile, metavar="FILE", help=about)
    for option in options_idle_in(*EVALUATING):
        add_input_option(add, option)
    return add


def add_input_option(add: Add, option: InputOption) -> None:
    """Adds one option of `vocabulary.INPUT_OPTIONS` to a group."""
    if option.kind == "switch":
        details: dict[str, Any] = {"action": "store_true"}
    else:
        details = {"metavar": option.metavar, "choices": option.choices, **_PARSING[option.kind]}
    add(*option.spellings, dest=option.keyword, help=option.about, **details)


def refuse_input_options(options: Namespace, idle: Iterable[InputOption], reason: str) -> None:
    """Refuses the first of `idle` that was given. `reason` follows "has no effect"."""
    refuse(options, {option.keyword: option.flag for option in idle}, reason)


def refuse_mixed_input(options: Namespace) -> None:
    """Refuses the options for runs beside --scores, and the options for score files without it."""
    if not options.scores:
        refuse_input_options(options, options_idle_in(*EVALUATING), "without --scores")
    elif options.files:
        raise InputError("--scores replaces the qrels and runs; give one or the other")
    else:
        reason = "on --scores, which are already computed"
        refuse_input_options(options, options_idle_in(READING_SCORES), reason)
        refuse(options, {"add_qrels": "--add-qrels"}, reason)


def run_keywords(
    options: Namespace, collection: str | None = None, collections: Collection[str] = ()
) -> dict[str, Any]:
    """Gives the keywords of `Evaluator` that were given, for one `collection` of `collections` if there are any."""
    levels = relevance_levels(options, collections)
    keywords = for_evaluator(input_keywords(options, options_for(*EVALUATING), collection))
    if collection in levels or None in levels:
        keywords["relevance_level"] = levels.get(collection, levels.get(None))
    return keywords


def score_file_keywords(options: Namespace) -> dict[str, Any]:
    """Gives the keywords of `Scores.read` that say how to read. In score files, several columns can share a role."""
    keywords = input_keywords(options, options_for(READING_SCORES))
    keywords["columns"] = {role: _comma_separated(text) for role, text in column_roles(options).items()}
    return keywords


def input_keywords(options: Namespace, wanted: Iterable[InputOption], collection: str | None = None) -> dict[str, Any]:
    """Gives the value of each wanted option that was given, as the library takes it. Levels are left out."""
    keywords = {}
    for option in wanted:
        if not is_given(options, option.keyword) or option.kind == "level":
            continue
        value = getattr(options, option.keyword)
        if option.kind == "names":
            value = _comma_separated(value)
        elif option.kind == "pairs":
            value = only_named(value, option.flag, str(option.metavar))
        elif option.kind == "file":
            value = filled(value, collection)
        keywords[option.keyword] = value
    return keywords


def _comma_separated(text: str) -> list[str]:
    """Splits `A,B` into names. A name with a comma is written in double quotes."""
    import csv

    return next(csv.reader([text], skipinitialspace=True), [])


def column_roles(options: Namespace) -> dict[str, str]:
    """Gives the column that --column names for each role."""
    return only_named(options.columns, "--column", "ROLE=NAME") or {}


def relevance_levels(options: Namespace, collections: Collection[str]) -> dict[str | None, Any]:
    """Gives the level of each collection that -l names, and that of the others under None."""
    levels: dict[str | None, Any] = getattr(options, "relevance_level", None) or {}
    if unknown := [name for name in levels if name is not None and name not in collections]:
        known = f"they are {listed(collections)}" if collections else "no path has {collection}"
        raise InputError(f"-l names {listed(unknown)}, which is not a collection; {known}")
    return levels


def run_options_as_typed(options: Namespace) -> list[str]:
    """Gives the words that would repeat the options for qrels and runs in another command. Paths stay `InputFile`."""
    words = [word for path in options.add_qrels or () for word in ("--add-qrels", path)]
    for option in options_for(*EVALUATING):
        if not is_given(options, option.keyword):
            continue
        value = getattr(options, option.keyword)
        if option.kind == "switch":
            words.append(option.flag)
        elif isinstance(value, dict):
            for name, each in value.items():
                words += [option.flag, f"{name}={each}" if name else str(each)]
        else:
            words += [option.flag, value if isinstance(value, InputFile) else str(value)]
    return words


# The design of the experiment.


def add_design_options(parser: Parser, *, only_collections: bool = False) -> None:
    """Adds the options for collections, the topics' attributes and a human sample."""
    add = parser.add_argument_group("the design of the experiment").add_argument
    about = "those for {collection} (default: every match of the qrels path); -l NAME=N sets the level of one"
    add("--collections", action="append", metavar="A,B", help=about)
    about = "take this factor's levels as the systems, each averaged over the other factors"
    add("--by-factor", metavar="FACTOR", help=about)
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


# The test and the correction.


def add_test_options(
    parser: Parser, *, all_pairs: bool = False, family: bool = False, alternative: bool = False
) -> None:
    """Adds the options that choose a test and a correction. Tukey's corrections need `all_pairs`."""
    add = parser.add_argument_group("the test").add_argument
    add("--test", metavar="NAME", help="paired_t (default), permutation or bootstrap")
    corrections = "holm (default), fdr_bh, fdr_by, bonferroni, hochberg"
    if all_pairs:
        corrections += ", tukey, randomized_tukey"
    add("--correction", metavar="NAME", help=f"{corrections} or none")
    if family:
        add("--family", choices=("all", "per_measure"), help="correct over all comparisons (default), or by measure")
    if alternative:
        add_alternative(add)
    add_alpha(add)
    add("--resamples", type=_resamples, metavar="N", help="default: 10000; or exact, for permutation")
    add_seed(add)


def add_alternative(add: Add) -> None:
    add("--alternative", metavar="SIDE", help="two-sided (default), greater or less")


def add_alpha(add: Add) -> None:
    add("--alpha", type=float, metavar="LEVEL", help="the significance level (default: 0.05)")


def add_seed(add: Add) -> None:
    add("--seed", type=int, metavar="N", help="of the random draws (default: 0)")


def _resamples(text: str) -> int | str:
    try:
        return text if text == "exact" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"expected a whole number or exact; got {quoted(text)}") from None


def procedure_keywords(options: Namespace, *, all_pairs: bool = True, systems: int | None = None) -> dict[str, Any]:
    """Gives the keywords for the test and the correction, checked before any file is read.

    --seed is accepted where nothing is drawn: it asks for the same result every time, and gets it.
    """
    from .. import Scores

    chosen = given(options, "test", "correction", "alpha", "family", "alternative", num_resamples="resamples")
    chosen["seed"] = options.seed or 0
    if not Scores.check_options(systems, all_pairs=all_pairs, **chosen):
        refuse(options, {"resamples": "--resamples"}, "on the t-test; add --test permutation or --test bootstrap")
    return chosen
