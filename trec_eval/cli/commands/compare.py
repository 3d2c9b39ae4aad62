# SPDX-License-Identifier: MIT
"""`trec-eval compare`: candidates against baselines."""

from argparse import Namespace

from ... import Result
from .. import flags
from ..inputs import NAMING, find_inputs, with_diff_hint
from ..jobs import Workers
from ..loading import load_scores
from ..parser import Parser, given

USAGE = ["QRELS BASELINE RUN...", "--scores FILE..."]
EPILOG = f"The default measures are map and ndcg@10, or those of --scores. {NAMING}"


def add_options(parser: Parser) -> None:
    add = flags.add_input_options(parser, several=True)
    add("--baseline", action="append", metavar="NAME", help="default: the first system; repeat for more")
    flags.add_design_options(parser)
    flags.add_test_options(parser, family=True, alternative=True)


def run(options: Namespace, workers: Workers) -> Result:
    settings = flags.procedure_keywords(options, all_pairs=False)
    inputs = find_inputs(options, USAGE[0])
    scores = load_scores(inputs, workers)
    baselines = options.baseline or scores.systems[0]
    result = scores.compare(baselines, **settings, **given(options, "missing"), executor=workers)
    return with_diff_hint(result, inputs)
