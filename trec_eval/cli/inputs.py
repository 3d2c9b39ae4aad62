# SPDX-License-Identifier: MIT
"""From a subcommand's runs or score files to `Scores`, with their design."""

from __future__ import annotations

import os
from argparse import Namespace

from .. import Scores
from ..errors import InputError, listed, quoted
from . import output, scoring, terminal
from .options import ByName, InputFile, given, is_given, named, number, one_or_each, only_named, refuse
from .pool import Workers, is_ordinary
from .sources import SLOT, Systems, as_sources, collections_of, filled, readings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .options import Parser

USUAL_MEASURES = ("map", "ndcg@10")
NAMING = (
    "NAME=PATH names a run or a score file. One NAME on several files, or on a quoted pattern, gives repeats, such "
    "as training seeds. {collection} in the paths gives one table over several collections."
)
_FEW_MEASURES = 5
_DESIGN = ("by", "cluster", "weight")


def add_options(parser: Parser, *, several: bool, missing: bool = True) -> Any:
    """Returns the `add_argument` of the first group, for the subcommand's own options."""
    add = parser.add_argument_group("what to compare").add_argument
    about = "a measure; repeat for more" if several else "the measure (default: map)"
    add("-m", "--measure", action="append", dest="measures", metavar="NAME", help=about)
    about = "per-topic scores, instead of qrels and runs"
    add("--scores", nargs="+", action="extend", type=InputFile, metavar="FILE", help=about)
    about = "higher or lower, for stored measures that are not in the catalog"
    add("--better", action=ByName, type=named(str), metavar="[MEASURE=]WAY", help=about)
    if missing:
        about = "for empty cells in --scores, or a system that lacks a collection (default: error)"
        add("--missing", choices=("error", "zero", "skip"), help=about)
    scoring.add_options(parser)
    return add


def add_design_options(parser: Parser, *, only_collections: bool = False) -> None:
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


class Inputs:
    """The files of a call, found and checked. Only `scores` reads them.

    `usual` are the measures for runs when -m is not given. With `every_stored`, those of a saved result are.
    """

    def __init__(
        self, options: Namespace, form: str, usual: Sequence[str] = USUAL_MEASURES, *, every_stored: bool = False
    ) -> None:
        self.options, self._usual, self._every_stored = options, usual, every_stored
        self._skips = getattr(options, "missing", None) == "skip"
        if options.scores:
            if options.files:
                raise InputError("--scores replaces the qrels and runs; give one or the other")
            idle = {name: flag for name, flag in scoring.FLAGS.items() if name != "column"}
            refuse(options, idle, "on --scores, which are already computed")
        elif len(options.files) < 2:
            raise InputError(f"{options.command} needs {form}, or --scores FILE...")
        self.qrels: str | None = None if options.scores else options.files[0]
        words = options.scores or options.files[1:]
        self.collections = self._find_collections(words)
        # The gate may be asked about a file and itself.
        self.systems = Systems(words, self.collections, distinct=not (every_stored and len(words) == 2))
        self._human = Systems(options.human, self.collections) if is_given(options, "human") else None
        self._check(form)

    def _find_collections(self, words: Sequence[str]) -> list[str]:
        """Empty unless the paths have a slot for them."""
        options, leading = self.options, [self.qrels] if self.qrels else words
        if not any(SLOT in word for word in [*leading, *words]):
            if self.qrels:
                idle = {"collections": "--collections", "collection_weight": "--collection-weight"}
                refuse(options, idle, f"without {SLOT} in the paths")
            return []
        if not hasattr(options, "collections"):
            raise InputError(f"{options.command} takes one collection; run it once for each")
        if lacking := [word for word in leading if SLOT not in word]:
            raise InputError(f"this path needs {SLOT} too, or the same topics would count for each", lacking[0])
        if options.collections:
            return _listed_collections(options)
        if self.qrels:
            found = collections_of(self.qrels)
        else:
            found = sorted({name for word in words for _, path in readings(word) for name in collections_of(path)})
        if not found:
            raise InputError("no file matches; name the collections with --collections", leading[0])
        return found

    def _check(self, form: str) -> None:
        options = self.options
        paths = self._paths(self.collections or [SLOT])
        output.protect(options, paths)
        if paths.count("-") > 1:
            raise InputError("only one file can come from standard input")
        if self._human and self.collections:
            raise InputError("there is no valid test for collections and --human together; take each collection apart")
        if not self.qrels:
            return
        if len(self.systems.paths) < 2:
            twice = "; a file that is named twice is one system" * (len(options.files) > 2)
            raise InputError(f"{options.command} needs {form}, or --scores FILE...{twice}")
        scoring.levels(options, self.collections)
        if getattr(options, "missing", None) not in (None, "error") and not (self._skips and self.collections):
            refuse(options, {"missing": "--missing"}, "on runs; for their unanswered topics, see -c and --skip-missing")
        if self._human and len(self._human.every_path()) > 1:
            raise InputError("beside qrels and runs, --human takes one file of qrels; give it after the runs")
        streams = [path for path in self.systems.every_path() if path == "-" or _is_stream(path)]
        if streams and (self._human or self.collections):
            raise InputError(
                "with --human or collections a run is read more than once, so it must be a file", streams[0]
            )

    def _paths(self, collections: Sequence[str]) -> list[str]:
        others = [self.qrels, *given(self.options, "exclude", "topic_table").values()]
        paths = [*self.systems.every_path(), *filter(None, others), *(self._human.every_path() if self._human else ())]
        return [filled(path, name) for path in paths for name in (collections if SLOT in path else collections[:1])]

    def system(self, word: str) -> str:
        """The system that an option names, by its name or its path. Among runs, an unknown one is refused at once."""
        paths = self.systems.paths
        name = word if word in paths else next((name for name in paths if word in paths[name]), word)
        if self.qrels and name not in paths:
            raise InputError(f"there is no run {quoted(word)}; they are {listed(paths)}")
        return name

    def scores(self, workers: Workers) -> Scores:
        options = self.options
        scores = self._joined(workers) if self.collections else self._read(SLOT, workers)
        if is_given(options, "collections") and not self.collections:
            scores = Scores.join(_chosen(_parts(scores, "--collections"), _listed_collections(options)))
        weights = only_named(getattr(options, "collection_weight", None), "--collection-weight", "NAME=WEIGHT")
        if weights:
            scores = Scores.join(_parts(scores, "--collection-weight"), weights=weights)
        if SLOT not in (getattr(options, "topic_table", None) or "") or not self.collections:
            scores = self._with_topics(scores, SLOT)
        if not (options.measures or self.qrels or self._every_stored):
            scores = _usual_of_many(scores, self._usual)
        if self._human:
            scores = scores.with_human(self._human_scores(self._human, scores, workers))
        return scores

    def _joined(self, workers: Workers) -> Scores:
        names = self.collections
        for name in names:
            self._present(name)  # A missing file is found before any is read.
        whole = workers.reading(filter(os.path.exists, self._paths(names)))
        # Many collections go whole to the workers, which then share the reading of the qrels too.
        outer, inner = (whole, Workers(1)) if len(names) >= 2 * whole.count() else (Workers(1), workers)
        parts, bar = [], terminal.ProgressBar()
        for part in outer.spread(_on_collection, (self, inner), names):
            parts.append(part)
            bar("collections", len(parts), len(names))
        return Scores.join(dict(zip(names, parts)))

    def on_collection(self, name: str, workers: Workers) -> Scores:
        scores = self._read(name, workers)
        return self._with_topics(scores, name) if SLOT in (getattr(self.options, "topic_table", "") or "") else scores

    def _present(self, collection: str) -> dict[str, list[Any]]:
        """Each system's files on a collection."""
        found = {name: [filled(path, collection) for path in paths] for name, paths in self.systems.paths.items()}
        for name, paths in list(found.items()) if self.collections else ():
            absent = [path for path in paths if not os.path.exists(path)]
            if absent and len(absent) < len(paths):
                raise InputError(f"{quoted(name)} lacks a repeat on the collection {quoted(collection)}", absent[0])
            if absent and not self._skips:
                advice = "; --missing skip leaves it out there" * (self.options.command in ("compare", "pairs"))
                raise InputError(
                    f"{quoted(name)} has no file for the collection {quoted(collection)}{advice}", absent[0]
                )
            if absent:
                del found[name]
        if not found:
            raise InputError(f"no system has a file for the collection {quoted(collection)}; choose with --collections")
        return found

    def _read(self, collection: str, workers: Workers) -> Scores:
        options, paths = self.options, self._present(collection)
        better = one_or_each(options.better, "--better")
        if self.qrels is None:
            # Files that nobody named may hold several systems, and then name them.
            named_here = self.systems.any_named or (len(self.systems.paths) > 1 and bool(self.collections))
            files = [path for each in paths.values() for path in each]
            sources = as_sources(paths) if named_here or len(set(map(os.path.realpath, files))) < len(files) else files
            return Scores.read(sources, options.measures, columns=scoring.columns(options), better=better)
        executor = workers.reading(path for each in paths.values() for path in each)
        levels = scoring.levels(options, self.collections)
        level = levels.get(collection, levels.get(None))
        local = Namespace(**{**vars(options), "level": None if level is None else {None: level}})
        local.exclude = options.exclude and filled(options.exclude, collection)
        measures = options.measures
        if not measures and self._every_stored:
            from .saved import stored_measures

            measures = stored_measures(paths) or None
        evaluator = scoring.evaluator(local, filled(self.qrels, collection), measures or self._usual, better=better)
        return evaluator.scores(as_sources(paths), measures, executor=executor)

    def _with_topics(self, scores: Scores, collection: str) -> Scores:
        table, design = getattr(self.options, "topic_table", None), given(self.options, *_DESIGN)
        return scores.with_topics(table and filled(table, collection), **design) if table or design else scores

    def _human_scores(self, human: Systems, scores: Scores, workers: Workers) -> Scores:
        if self.qrels is None:
            sources = as_sources(human.paths) if human.any_named else human.every_path()
            return Scores.read(sources, self.options.measures, columns=scoring.columns(self.options))
        evaluator = scoring.evaluator(self.options, human.every_path()[0], scores.measures)
        return evaluator.scores(as_sources(self.systems.paths), executor=workers.reading(self.systems.every_path()))


def _on_collection(shared: tuple[Inputs, Workers], name: str) -> Scores:
    return shared[0].on_collection(name, shared[1])


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not os.path.isdir(path) and not is_ordinary(path)


def _listed_collections(options: Namespace) -> list[str]:
    names = [name.strip() for text in options.collections for name in text.split(",")]
    if not all(names):
        raise InputError("--collections takes names with commas between them, and one is empty")
    return list(dict.fromkeys(names))


def _parts(scores: Scores, flag: str) -> dict[str, Scores]:
    if not scores.collections:
        raise InputError(f"{flag} has no effect without several collections: {SLOT} in the paths, or such a column")
    return scores.split()


def _chosen(parts: dict[str, Scores], names: Sequence[str]) -> dict[str, Scores]:
    if unknown := [name for name in names if name not in parts]:
        raise InputError(f"there is no collection {listed(unknown)}; the files have {listed(parts)}")
    return {name: parts[name] for name in names}


def _usual_of_many(scores: Scores, usual: Sequence[str]) -> Scores:
    """Of a long list, as trec_eval prints, only the usual measures. The scores note what is left out."""
    if len(scores.measures) <= _FEW_MEASURES:
        return scores
    present: list[str] = []
    for measure in usual:
        try:
            present += scores.select(measures=measure).measures
        except InputError:
            continue
    return scores.select(measures=present) if present else scores
