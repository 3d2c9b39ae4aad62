# SPDX-License-Identifier: MIT
"""`trec-eval check`: whether runs are sound, and how score files are read."""

from argparse import Namespace

from ... import Result, check_runs, check_scores
from ...errors import InputError, listed
from .. import flags, terminal
from ..jobs import Workers
from ..parser import Parser, given, refuse
from ..paths import find_protected_systems
from ..vocabulary import INPUT_OPTIONS, READING_QRELS, READING_RUNS

USAGE = ["QRELS RUN...", "TOPICS RUN...", "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("what to check against").add_argument
    add("--max-depth", type=int, metavar="N", help="more documents than this in a topic are an error")
    for option in INPUT_OPTIONS:
        if option.flag in ("-c", "--skip-missing"):  # With either, scoring takes a run that misses most topics.
            flags.add_input_option(add, option)
    flags.add_more_qrels(add)
    add_for_scores = flags.add_score_file_options(parser)
    about = "a column to read as scores; repeat for more"
    flags.add_measure(add_for_scores, about)
    flags.add_run_options(parser, [READING_QRELS, READING_RUNS])


def run(options: Namespace, workers: Workers) -> Result:
    flags.refuse_mixed_input(options)
    return _check_scores(options) if options.scores else _check_runs(options, workers)


def _check_scores(options: Namespace) -> Result:
    refuse(options, {"max_depth": "--max-depth"}, "on --scores")
    files = find_protected_systems(options, options.scores).as_given()
    result = check_scores(files, options.measures, **flags.score_file_keywords(options))
    if not result.passed:  # The report may be going to a file.
        terminal.tell("the check failed: these score files cannot be read as they are")
    return result


def _check_runs(options: Namespace, workers: Workers) -> Result:
    refuse(options, {"measures": "-m"}, "on the check of runs")
    if len(options.files) < 2:
        raise InputError(f"check needs {', or '.join(USAGE)}")
    qrels, *words = options.files
    runs = find_protected_systems(options, words)
    settings = {**given(options, "max_depth"), **flags.run_keywords(options)}
    executor = workers.reading(runs.every_path())
    result = check_runs(flags.qrels_files(options, qrels), runs.by_name(), **settings, executor=executor)
    if not result.passed:  # The report may be going to a file.
        terminal.tell(f"the check failed for {listed(name for name, each in result.runs.items() if each.errors)}")
    return result
