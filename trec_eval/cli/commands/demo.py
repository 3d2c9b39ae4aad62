# SPDX-License-Identifier: MIT
"""`trec-eval demo`: the main job, on synthetic runs."""

from argparse import Namespace

from ... import Result, demo_scores, write_demo
from .. import flags
from ..jobs import Workers
from ..parser import Parser, given
from ..vocabulary import GRADING

USAGE = [""]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the demo").add_argument
    about = "a measure; repeat for more (default: map and ndcg@10)"
    flags.add_measure(add, about)
    add("--collections", action="store_true", help="one table over several collections")
    add("--write", metavar="FOLDER", help="also save the qrels, the runs and other samples in this new folder")
    flags.add_run_options(parser, [GRADING])
    flags.add_test_options(parser, family=True, alternative=True)


def run(options: Namespace, workers: Workers) -> Result:
    settings = flags.procedure_keywords(options, all_pairs=False)
    scores = demo_scores(options.measures, **flags.run_keywords(options), **given(options, "collections"))
    result = scores.compare("baseline", **settings, executor=workers)
    if options.write is not None:
        write_demo(options.write, collections=options.collections)
    return result
