# SPDX-License-Identifier: MIT
"""From a subcommand's runs or score files to `Scores`, with their design."""

from __future__ import annotations

import os
from argparse import Namespace

from .. import Scores, ScoreTable, parse_measures
from ..errors import InputError, listed, quoted, warn
from . import design, output, saved, score_files, scoring, terminal
from .options import ByName, Parser, given, is_given, named, one_measure, one_or_each, refuse
from .sources import SLOT, Systems, as_sources, collections_of, filled, readings
from .workers import Workers, is_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

RUNS = "QRELS RUN RUN..."
NAMING = (
    "NAME=PATH names a run or a score file. One NAME on several files, or on a quoted pattern, gives repeats, such "
    "as training seeds. {collection} in the paths gives one table over several collections."
)
_FEW_MEASURES = 5


def add_options(parser: Parser, *, several: bool, missing: bool = True) -> Any:
    """Returns the `add_argument` of the first group, for the subcommand's own options."""
    add = parser.add_argument_group("what to compare").add_argument
    about = "a measure; repeat for more" if several else "the measure (default: map)"
    add("-m", "--measure", action="append", dest="measures", metavar="NAME", help=about)
    about = "higher or lower, for measures outside the catalog; a plain one serves those not named"
    add("--better", action=ByName, type=named(str), metavar="[MEASURE=]WAY", help=about)
    if missing:
        about = "for empty cells in --scores, or a system that lacks a collection (default: error)"
        add("--missing", choices=("error", "zero", "skip"), help=about)
    score_files.add_options(parser)
    scoring.add_options(parser)
    return add


class Inputs:
    """The files of a call, found and checked. Only `scores` reads them.

    `usual` are the measures for runs when -m is not given. With `every_stored`, those of a saved result are.
    """

    def __init__(
        self, options: Namespace, form: str, usual: Sequence[str] = ("map", "ndcg@10"), *, every_stored: bool = False
    ) -> None:
        self.options, self._usual, self._every_stored = options, usual, every_stored
        self._skips = getattr(options, "missing", None) == "skip"
        score_files.refuse_idle_options(options)
        self.qrels: str | None = options.files[0] if options.files else None
        words = options.scores or options.files[1:]
        self.collections = self._find_collections(words)
        # The gate may be asked about a file and itself.
        self.systems = Systems(words, self.collections, distinct=not (every_stored and len(words) == 2))
        self._human = Systems(options.human, self.collections) if is_given(options, "human") else None
        self._usage = f"{options.command} needs {form}, or --scores FILE..."
        self._check()

    def _find_collections(self, words: Sequence[str]) -> list[str]:
        """Empty unless the paths have a slot for them."""
        options, leading = self.options, [self.qrels] if self.qrels else words
        if not any(SLOT in word for word in [*leading, *words]):
            refuse(options, {"collections": "--collections"}, f"without {SLOT} in the paths")
            return []
        if not hasattr(options, "collections"):
            raise InputError(f"{options.command} takes one collection; run it once for each")
        if lacking := [word for word in leading if SLOT not in word]:
            raise InputError(f"this path needs {SLOT} too, or the same topics would count for each", lacking[0])
        names = [name.strip() for text in options.collections or () for name in text.split(",")]
        matches = (name for word in leading for _, path in readings(word) for name in collections_of(path))
        found = list(dict.fromkeys(filter(None, names))) or sorted(set(matches))
        if not found:
            raise InputError("no file matches; name the collections with --collections", leading[0])
        return found

    def _check(self) -> None:
        options = self.options
        paths = self._paths(self.collections or [SLOT])
        output.protect(options, paths)
        if self.collections:
            refuse(options, {"human": "--human"}, "with collections, for which there is no valid test")
        if paths.count("-") > 1:
            raise InputError("only one file can come from standard input")
        if options.scores:
            return
        if len(options.files) < 2:
            raise InputError(self._usage)
        if len(options.files) > 2 and len(self.systems.paths) < 2:
            raise InputError(f"{self._usage}; a file that is named twice is one system")
        scoring.levels(options, self.collections)
        if getattr(options, "missing", None) not in (None, "error") and not (self._skips and self.collections):
            refuse(options, {"missing": "--missing"}, "on runs; for their unanswered topics, see -c and --skip-missing")
        if self._human and len(self._human.every_path()) > 1:
            raise InputError("beside qrels and runs, --human takes one file of qrels; give it after the runs")
        streams = [path for path in self.systems.every_path() if is_stream(path)]
        if streams and (self._human or self.collections):
            raise InputError("--human and collections read a run more than once, so it must be a file", streams[0])

    def _paths(self, collections: Sequence[str]) -> list[str]:
        others = [self.qrels, *given(self.options, "exclude", "topic_table").values()]
        paths = [*self.systems.every_path(), *filter(None, others), *(self._human.every_path() if self._human else ())]
        return [filled(path, name) for path in paths for name in (collections if SLOT in path else collections[:1])]

    def scores(self, workers: Workers) -> Scores:
        options = self.options
        scores = self._joined(workers) if self.collections else self._read(SLOT, workers)
        self._require_several_systems(scores)
        scores = design.with_topics(design.with_collection_weights(scores, options), options)
        if not (options.measures or self.qrels or self._every_stored):
            scores = _usual_of_many(scores, self._usual)
        if self._human:
            return scores.with_human(self._human_scores(self._human, scores, workers))
        for role, name in scoring.columns(options).items():
            if role in self._roles_for_other_files() and role not in _used_roles(scores):
                raise InputError(f"--column {role}={name} has no effect: neither --topics nor another file can use it")
        return scores

    def _require_several_systems(self, scores: Scores) -> None:
        """Refuses a lone system. Only the reading shows whether one file holds several."""
        if len(scores.systems) > 1:
            return
        found = f"the only system is {listed(scores.systems)}"
        if self.qrels:
            raise InputError(f"{self._usage}; {found}")
        raise InputError(
            f"{self.options.command} needs two systems, but {found}, scored by {listed(scores.measures)}. Give a file "
            "for each system; or name the columns that are systems with --systems A,B, or the column that names them "
            "with --column system=NAME"
        )

    def _joined(self, workers: Workers) -> Scores:
        names = self.collections
        for name in names:
            self._present(name)  # A missing file is found before any is read.
        whole = workers.reading(self._paths(names))
        # Many collections go whole to the workers, which then share the reading of the qrels too.
        outer, inner = (whole, Workers(1)) if len(names) >= 2 * whole.count() else (Workers(1), workers)
        parts, bar = [], terminal.ProgressBar()
        for part in outer.spread(_on_collection, (self, inner), names):
            parts.append(part)
            bar("collections", len(parts), len(names))
        return Scores.join(dict(zip(names, parts)))

    def _present(self, collection: str) -> dict[str, list[Any]]:
        """Each system's files on a collection."""
        found = {name: [filled(path, collection) for path in paths] for name, paths in self.systems.paths.items()}
        for name, paths in list(found.items()) if self.collections else ():
            absent = [path for path in paths if not os.path.exists(path)]
            if stray := [path for path in absent if path in self.systems.paths[name]]:
                raise InputError("no such file", stray[0])
            if len(absent) == len(paths) and self._skips:
                del found[name]
            elif absent:
                advice = "; --missing skip leaves it out there" * (len(absent) == len(paths))
                raise InputError(
                    f"{quoted(name)} lacks a file for the collection {quoted(collection)}{advice}", absent[0]
                )
        if not found:
            raise InputError(f"no system has a file for {quoted(collection)}; choose with --collections")
        return found

    def _read(self, collection: str, workers: Workers) -> Scores:
        options, paths = self.options, self._present(collection)
        better = one_or_each(options.better)
        shared_roles = self._roles_for_other_files()
        if self.qrels is None:
            # Files that nobody named may hold several systems, and then name them.
            named_here = self.systems.any_named or (len(self.systems.paths) > 1 and bool(self.collections))
            files = [path for each in paths.values() for path in each]
            sources = as_sources(paths) if named_here or len(set(map(os.path.realpath, files))) < len(files) else files
            attributes = list(given(options, "by", "cluster", "weight").values())
            return self._read_scores(sources, better=better, attributes=attributes, shared_roles=shared_roles)
        executor = workers.reading(path for each in paths.values() for path in each)
        levels = scoring.levels(options, self.collections)
        level = levels.get(collection, levels.get(None))
        local = Namespace(**{**vars(options), "level": None if level is None else {None: level}})
        local.exclude = options.exclude and filled(options.exclude, collection)
        qrels, measures = filled(self.qrels, collection), options.measures
        if not measures and self._every_stored:
            measures = saved.stored_measures(paths) or None
        evaluator = scoring.evaluator(local, qrels, measures or self._usual, better=better, shared_roles=shared_roles)
        return evaluator.scores(as_sources(paths), measures, executor=executor)

    def _read_scores(self, sources: Any, **others: Any) -> Scores:
        return Scores.read(sources, self.options.measures, **score_files.settings(self.options), **others)

    def _roles_for_other_files(self) -> Collection[str]:
        """Lists the roles of --column that --human or --topics may use, and that the main files therefore may lack."""
        if self._human:
            return list(scoring.columns(self.options))
        return design.TABLE_ROLES if is_given(self.options, "topic_table") else ()

    def _human_scores(self, human: Systems, scores: Scores, workers: Workers) -> Scores:
        # These files are read last, so they must have any role of --column that the others lacked.
        shared_roles = _used_roles(scores)
        paths = human.every_path()
        if self.qrels is not None:
            evaluator = scoring.evaluator(self.options, paths[0], scores.measures, shared_roles=shared_roles)
            return evaluator.scores(as_sources(self.systems.paths), executor=workers.reading(self.systems.every_path()))
        shared_roles += ["rows", "where"]  # People's scores often come in a plain table, beside a tool's logs.
        found = self._read_scores(as_sources(human.paths) if human.any_named else paths, shared_roles=shared_roles)
        one_each = len(paths) == len(found.systems) == len(scores.systems) == len(self.systems.every_path())
        names_differ = not human.any_named and set(found.systems).isdisjoint(scores.systems)
        if not (one_each and names_differ) or any(map(is_stream, paths)):
            return found
        warn(f"the --human files have other names, so they are taken in order for {listed(scores.systems)}")
        return self._read_scores(dict(zip(scores.systems, paths)), shared_roles=shared_roles)


def table(options: Namespace, workers: Workers) -> ScoreTable:
    """For a subcommand that takes one measure."""
    one_measure(options)
    return Inputs(options, RUNS, ["map"]).scores(workers).table()


def _used_roles(scores: Scores) -> list[str]:
    """Lists the roles of --column that had an effect on the files behind these scores."""
    return list(scores.panel.reading.used_roles) if scores.panel.reading else []


def _on_collection(shared: tuple[Inputs, Workers], name: str) -> Scores:
    return shared[0]._read(name, shared[1])


def _usual_of_many(scores: Scores, usual: Sequence[str]) -> Scores:
    """Of a long list, as trec_eval prints, only the usual measures. The scores note what is left out."""
    if len(scores.measures) <= _FEW_MEASURES:
        return scores
    wanted = set(map(_key, usual))
    present = [label for label in scores.measures if _key(label) in wanted]
    return scores.select(measures=present) if present else scores


def _key(label: str) -> str | None:
    """The same for each spelling of a measure in the catalog."""
    try:
        return parse_measures(label)[0].key
    except InputError:
        return None
