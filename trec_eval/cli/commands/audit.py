# SPDX-License-Identifier: MIT
"""`trec-eval audit`: the false-positive rate of each test, on data shaped like these."""

from argparse import Namespace

from ... import Result
from .. import flags
from ..inputs import RUNS
from ..jobs import Workers
from ..loading import load_one_measure
from ..parser import Parser, given

USAGE = [RUNS, "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the audit").add_argument
    add("--trials", type=int, metavar="N", help="default: fewer as topics grow")
    flags.add_alpha(add)
    flags.add_seed(add)
    flags.add_input_options(parser, several=False)


def run(options: Namespace, workers: Workers) -> Result:
    scores = load_one_measure(options, workers)
    return scores.audit(**given(options, "alpha", "trials", "missing"), seed=options.seed or 0, executor=workers)
