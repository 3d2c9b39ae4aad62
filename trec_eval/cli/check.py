# SPDX-License-Identifier: MIT
"""`trec-eval check`: whether runs are sound, and how score files are read."""

from __future__ import annotations

from .. import check_runs, check_scores
from ..errors import InputError, listed
from . import output, score_files, scoring, sources, terminal
from .options import given, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import RunChecks, ScoresCheck
    from .options import Parser
    from .workers import Workers

USAGE = ["QRELS RUN...", "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("limits").add_argument
    add("--max-depth", type=int, metavar="N", help="more documents than this in a topic are an error")
    add = score_files.add_options(parser)
    about = "a column to read as scores; repeat for more"
    add("-m", "--measure", action="append", dest="measures", metavar="NAME", help=about)
    scoring.add_options(parser, only=["order", "fractional_grades", *scoring.FOR_SCORES_TOO])


def run(options: Namespace, workers: Workers) -> RunChecks | ScoresCheck:
    score_files.refuse_idle_options(options)
    return _check_scores(options) if options.scores else _check_runs(options, workers)


def _check_scores(options: Namespace) -> ScoresCheck:
    refuse(options, {"max_depth": "--max-depth"}, "on --scores")
    if any(sources.SLOT in word for word in options.scores):
        raise InputError(f"check takes the files of one collection; put its name in place of {sources.SLOT}")
    systems = sources.Systems(options.scores)
    output.protect(options, systems.every_path())
    files = sources.as_sources(systems.paths) if systems.any_named else systems.every_path()
    result = check_scores(files, options.measures, **score_files.settings(options))
    if not result.passed:  # The report may be going to a file.
        terminal.tell("the check failed: these score files cannot be read as they are")
    return result


def _check_runs(options: Namespace, workers: Workers) -> RunChecks:
    refuse(options, {"measures": "-m"}, "on the check of runs")
    if len(options.files) < 2:
        raise InputError(f"check needs {USAGE[0]}, or {USAGE[1]}")
    qrels, *words = options.files
    runs, settings = sources.runs(options, words), scoring.settings(options)
    executor = workers.reading(sources.paths_of(runs))
    result = check_runs(qrels, runs, **given(options, "max_depth"), **settings, executor=executor)
    if not result.passed:  # The report may be going to a file.
        terminal.tell(f"the check failed for {listed(name for name, each in result.runs.items() if each.errors)}")
    return result
