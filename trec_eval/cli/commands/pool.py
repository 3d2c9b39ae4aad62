# SPDX-License-Identifier: MIT
"""`trec-eval pool`: the documents to judge, and whether the judgments serve new systems."""

import os
from argparse import Namespace

from ... import Result, pool
from ...errors import InputError
from .. import flags
from ..jobs import Workers
from ..parser import InputFile, Parser, given, one_measure
from ..paths import find_protected_systems
from ..vocabulary import GRADING, READING_QRELS, READING_RUNS

USAGE = ["RUN... --depth N"]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the pool").add_argument
    add("--depth", type=int, metavar="N", help="how many documents each run gives for a topic")
    add("--topics", type=InputFile, metavar="FILE", help="the topics to pool, with their queries or not (default: all)")
    add("--judge-next", metavar="FILE", help="write the documents to judge to this new file, as CSV")
    add = parser.add_argument_group("testing the judgments").add_argument
    about = "the judgments so far, such as a filled sheet; repeat for more"
    add("--qrels", action="append", type=InputFile, metavar="FILE", help=about)
    add("--teams", type=InputFile, metavar="FILE", help="a table of run and team (default: each run is a team)")
    flags.add_measure(add, "the measure (default: ndcg@10)")
    flags.add_run_options(parser, [READING_QRELS, READING_RUNS, GRADING])


def run(options: Namespace, workers: Workers) -> Result:
    if not options.files:
        raise InputError(f"pool needs {USAGE[0]}")
    if options.depth is None:
        raise InputError("pool needs --depth N: how many documents each run gives for a topic")
    sheet = options.judge_next
    if sheet == "-" or (sheet and os.path.realpath(sheet) in map(os.path.realpath, options.output or ())):
        raise InputError("--judge-next needs a file of its own")
    runs = find_protected_systems(options, options.files)
    settings = {**given(options, "topics", "teams"), **flags.run_keywords(options)}
    if options.qrels:
        settings["qrels"] = options.qrels if len(options.qrels) > 1 else options.qrels[0]
    executor = workers.reading(runs.every_path())
    result = pool(runs.by_name(), options.depth, measure=one_measure(options), executor=executor, **settings)
    if sheet is None:
        return result
    result.write(sheet, "csv")
    return result.with_hint("The work sheet was written to:", os.path.basename(sheet))
