# SPDX-License-Identifier: MIT
"""From a subcommand's files to tables of scores."""

from __future__ import annotations

from ..errors import InputError
from ..experiment.evaluator import Evaluator
from ..experiment.naming import named_runs
from .options import FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from concurrent.futures import Executor

    from ..experiment.score_table import ScoreTable
    from ..experiment.stored import StoredScores

DEFAULT_MEASURES = ("map", "ndcg@10")
_FOR_RUNS_ONLY = {
    "level": "-l",
    "complete": "-c",
    "skip_missing": "--skip-missing",
    "judged_only": "-J",
    "depth": "-M",
    "collection": "-N",
    "ignore_identical_ids": "--ignore-identical-ids",
}


def stored(options: Namespace) -> StoredScores:
    from ..experiment.stored import StoredScores

    if options.files:
        raise InputError("--scores replaces the qrels and runs; give one or the other")
    for name, flag in _FOR_RUNS_ONLY.items():
        if getattr(options, name) is not None and getattr(options, name) is not False:
            raise InputError(f"{flag} has no effect on --scores, which are already computed")
    return StoredScores(options.scores, options.measures or ())


def _evaluator(options: Namespace, measures: list[str]) -> Evaluator:
    if len(options.files) < 3 or (options.command == "gate" and len(options.files) > 3):
        raise InputError(f"{options.command} needs {FILES[options.command]}, or --scores FILE...")
    if options.complete and options.skip_missing:
        raise InputError("-c and --skip-missing exclude each other")
    if options.files.count("-") > 1:
        raise InputError("only one file can come from standard input")
    return Evaluator(
        options.files[0],
        measures,
        relevance_level=1 if options.level is None else options.level,
        complete_set_average=False if options.skip_missing else options.complete or None,
        judged_docs_only=options.judged_only,
        max_docs_per_topic=options.depth,
        num_docs_in_coll=options.collection or 0,
        ignore_identical_ids=options.ignore_identical_ids,
    )


def tables(options: Namespace, executor: Executor | None) -> list[ScoreTable]:
    """One for each measure."""
    if options.scores:
        return stored(options).tables(DEFAULT_MEASURES)
    measures = options.measures or list(DEFAULT_MEASURES)
    evaluator = _evaluator(options, measures)
    return evaluator._tables(named_runs(options.files[1:], "runs"), evaluator._chosen(measures), executor)


def _one_measure(options: Namespace) -> str | None:
    if options.measures and len(options.measures) > 1:
        raise InputError(f"{options.command} takes one measure; run it once for each")
    return str(options.measures[0]) if options.measures else None


def for_models(options: Namespace, executor: Executor | None) -> object:
    _one_measure(options)
    return stored(options).for_models() if options.scores else table(options, executor)


def table(options: Namespace, executor: Executor | None) -> ScoreTable:
    measure = _one_measure(options)
    if options.scores:
        return stored(options).table()
    return _evaluator(options, [measure or "map"]).score_table(options.files[1:], measure, executor=executor)
