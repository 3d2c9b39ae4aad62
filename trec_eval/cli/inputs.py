# SPDX-License-Identifier: MIT
"""The files of a subcommand that takes qrels and runs, or --scores: found and checked before any is scored."""

from __future__ import annotations

import os
import sys

from .. import Scores
from ..errors import InputError, quoted
from . import flags, output
from .jobs import is_stream
from .parser import InputFile, given, is_given, refuse
from .paths import SystemFiles, collections_of, find_systems
from .patterns import SLOT, filled, placeholders_in
from .vocabulary import INPUT_OPTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Sequence
    from typing import Any

    from .. import EvalResult, GateResult, Result, ResultsTable

RUNS = "QRELS RUN RUN..."
NAMING = (
    "NAME=PATH names a run or a score file, and one NAME on several files gives repeats. In a quoted path, {system}, "
    "{seed}, {collection} or any {factor} matches text, which then has that role: 'runs/{retriever}_{k}.run'."
)


class Inputs:
    """The files of one call. With `collections`, their paths still hold the slot."""

    def __init__(
        self,
        options: Namespace,
        *,
        usage: str,
        qrels: str | None,
        collections: list[str],
        systems: SystemFiles,
        human: SystemFiles | None,
    ) -> None:
        self.options = options
        self.usage = usage  # The message for a call with too few files.
        self.qrels = qrels  # None with --scores.
        self.collections = collections
        self.systems = systems
        self.human = human

    def every_path(self) -> list[str]:
        """Lists every file that may be read, on every collection."""
        file_options = [option.keyword for option in INPUT_OPTIONS if option.kind == "file"]
        others = [self.qrels, *(self.options.add_qrels or ())]
        others += given(self.options, *file_options, "topic_table").values()
        patterns = [*self.systems.every_path(), *filter(None, others)]
        if self.human:
            patterns += self.human.every_path()
        paths = []
        for pattern in patterns:
            if self.collections and SLOT in pattern:
                paths += [filled(pattern, collection) for collection in self.collections]
            else:
                paths.append(pattern)
        return paths


def find_inputs(options: Namespace, form: str = RUNS, *, distinct: bool = True) -> Inputs:
    """Finds the files of a call, and refuses what can be seen to be wrong without reading them.

    `form` is how the subcommand takes runs. Unless `distinct`, a file that is given twice is two systems.
    """
    flags.refuse_mixed_input(options)
    qrels = options.files[0] if options.files else None
    if qrels and placeholders_in(qrels) and not os.path.exists(qrels):
        raise InputError(f"the qrels come first, and their path can have no placeholder but {SLOT}", qrels)
    words = system_words(options)
    collections = _find_collections(options, qrels, words)
    inputs = Inputs(
        options,
        usage=f"{options.command} needs {form}, or --scores FILE...",
        qrels=qrels,
        collections=collections,
        systems=find_systems(words, collections, distinct=distinct),
        human=find_systems(options.human, collections) if is_given(options, "human") else None,
    )
    _check_files(inputs)
    if not options.scores:
        _check_runs(inputs)
    return inputs


def system_words(options: Namespace) -> list[str]:
    """Gives the words that stand for the runs, or for the score files."""
    return list(options.scores or options.files[1:])


def _find_collections(options: Namespace, qrels: str | None, words: Sequence[str]) -> list[str]:
    """Lists the collections: those of --collections, or else all that match. Paths without the slot have none."""
    deciding = [qrels, *(options.add_qrels or ())] if qrels else words
    if not any(SLOT in word for word in [*deciding, *words]):
        refuse(options, {"collections": "--collections"}, f"without {SLOT} in the paths")
        return []
    if not hasattr(options, "collections"):
        raise InputError(f"{options.command} takes one collection; run it once for each")
    if lacking := [word for word in deciding if SLOT not in word]:
        raise InputError(f"this path needs {SLOT} too, or the same topics would count for each", lacking[0])
    collections = _named_collections(options) or collections_of([qrels] if qrels else words)
    if not collections:
        raise InputError("no file matches; name the collections with --collections", deciding[0])
    return collections


def _named_collections(options: Namespace) -> list[str]:
    names = [name.strip() for text in options.collections or () for name in text.split(",")]
    return list(dict.fromkeys(filter(None, names)))


def _check_files(inputs: Inputs) -> None:
    """Makes the checks that hold for runs and for score files alike."""
    paths = inputs.every_path()
    output.protect(inputs.options, paths)
    if inputs.collections:
        refuse(inputs.options, {"human": "--human"}, "with collections, for which there is no valid test")
    if paths.count("-") > 1:
        raise InputError("only one file can come from standard input")


def _check_runs(inputs: Inputs) -> None:
    """Makes the checks that hold for qrels and runs alone."""
    options = inputs.options
    if len(options.files) < 2:
        raise InputError(inputs.usage)
    if len(options.files) > 2 and len(inputs.systems.paths) < 2:
        raise InputError(f"{inputs.usage}; a file that is named twice is one system")
    flags.relevance_levels(options, inputs.collections)  # Refuses an unknown collection.
    skips_collections = _missing_rule(options) == "skip" and inputs.collections
    if _missing_rule(options) != "error" and not skips_collections:
        refuse(options, {"missing": "--missing"}, "on runs; for their unanswered topics, see -c and --skip-missing")
    if inputs.human and len(inputs.human.every_path()) > 1:
        raise InputError("beside qrels and runs, --human takes one file of qrels; give it after the runs")
    streams = [path for path in inputs.systems.every_path() if is_stream(path)]
    if streams and (inputs.human or inputs.collections):
        raise InputError("--human and collections read a run more than once, so it must be a file", streams[0])


def _missing_rule(options: Namespace) -> str:
    return getattr(options, "missing", None) or "error"


def systems_on(inputs: Inputs, collection: str | None) -> SystemFiles:
    """Finds each system's files on one collection, or on the only one. --missing skip drops a system with none."""
    present = {}
    for name, patterns in inputs.systems.paths.items():
        if collection is None or _has_files(name, patterns, collection, _missing_rule(inputs.options)):
            present[name] = [filled(pattern, collection) for pattern in patterns]
    if not present:
        raise InputError(f"no system has a file for {quoted(collection)}; choose with --collections")
    return SystemFiles(present, any_named=inputs.systems.any_named)


def _has_files(system: str, patterns: list[str], collection: str, missing: str) -> bool:
    """Tells whether a system has its files on a collection. Refuses a lack that may not be skipped."""
    absent = [pattern for pattern in patterns if not os.path.exists(filled(pattern, collection))]
    if not absent:
        return True
    if without_slot := [pattern for pattern in absent if SLOT not in pattern]:
        raise InputError("no such file", without_slot[0])
    lacks_all = len(absent) == len(patterns)
    if lacks_all and missing == "skip":
        return False
    advice = "; --missing skip leaves it out there" if lacks_all else ""
    problem = f"{quoted(system)} lacks a file for the collection {quoted(collection)}{advice}"
    raise InputError(problem, filled(absent[0], collection))


def with_diff_hint(result: ResultsTable | GateResult, inputs: Inputs) -> Result:
    """Adds the `diff` command that explains the worst loss, if that is between two runs that can be read again."""
    if inputs.qrels is None or inputs.collections or inputs.options.brief or result.worst is None:
        return result
    if inputs.human:  # `diff` would go by the model's labels alone, and could contradict the report.
        return result
    import shlex

    candidate, baseline, measure = result.worst
    if not {baseline, candidate} <= inputs.systems.paths.keys():  # They are among the systems of one file.
        return result
    runs = [*inputs.systems.paths[baseline], *inputs.systems.paths[candidate]]
    if len(runs) > 2 or any(map(is_stream, [inputs.qrels, *runs])) or any(map(_saved_result, runs)):
        return result
    typed = flags.run_options_as_typed(inputs.options)
    paths = [inputs.qrels, *runs, *(word for word in typed if isinstance(word, InputFile))]
    shown = {path: _from_working_folder(path) for path in paths}
    is_for_sharing = set(output.formats(inputs.options).values()) != {"text"}
    if is_for_sharing and any(map(os.path.isabs, shown.values())):
        return result
    runs = [shown[run] for run in runs]
    if inputs.systems.any_named:
        runs = [f"{baseline}={runs[0]}", f"{candidate}={runs[1]}"]
    words = ["trec-eval", "diff", shown[inputs.qrels], *runs, "-m", measure, *(shown.get(word, word) for word in typed)]
    return result.with_hint(f"To see the topics on which {candidate} lost to {baseline}, and why:", shlex.join(words))


def _from_working_folder(path: str) -> str:
    """Makes an absolute path relative if it lies in the working folder, so that a shared page does not show it."""
    folder = os.path.join(os.getcwd(), "")
    relative = os.path.normpath(path).removeprefix(folder) if os.path.isabs(path) else path
    return os.path.join(os.curdir, relative) if relative.startswith(("-", "@")) else relative


# Saved results among the runs.


def _saved_result(source: Any) -> EvalResult | None:
    """Reads a saved result. Gives None for a run, and for a damaged file, which is explained when it is scored."""
    if isinstance(source, str) and _starts_with_an_id(source):
        return None
    from .. import EvalResult

    try:
        return EvalResult.read(source)
    except InputError:
        return None


def _starts_with_an_id(path: str) -> bool:
    """Tells whether a file starts as a TREC run does, so that no JSON reader need be loaded for it."""
    try:
        with open(path, "rb") as file:
            start = file.read(3)
    except OSError:
        return False
    return start[:1].isalnum() and start != b"BZh"  # Of compressed files, only bzip2's start with a letter.


def stored_measures(paths: dict[str, list[Any]]) -> list[str]:
    """Lists the measures that can be compared, of the first saved result if there is one.

    A pipe can be read only once, so its place in `paths` is taken by a copy.
    """
    for sources in paths.values():
        source = path = sources[0]
        if is_stream(path):
            source = sources[0] = _copy(path)
        result = _saved_result(source)
        if source is not path:
            source.seek(0)
        if result is not None:
            return list(Scores.read(result).measures)
    return []


def _copy(path: str) -> Any:
    """Copies a stream to a temporary file, which can be read twice."""
    import shutil
    import tempfile

    try:
        copy: Any = tempfile.TemporaryFile()  # noqa: SIM115 (it is read later)
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
            shutil.copyfileobj(stream, copy)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from error
    copy.raw.name = "standard input" if path == "-" else path  # For messages.
    copy.seek(0)
    return copy
