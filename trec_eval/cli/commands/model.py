# SPDX-License-Identifier: MIT
"""`trec-eval model`: ANOVA, the mixed model and generalizability."""

from argparse import Namespace

from ... import Result, stats
from .. import flags
from ..inputs import RUNS
from ..jobs import Workers
from ..loading import load_one_measure
from ..parser import Parser, given

USAGE = [RUNS, "--scores FILE..."]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the models").add_argument
    add("--model", choices=("anova", "mixed", "generalizability"), help="default: all that the design allows")
    flags.add_alpha(add)
    flags.add_input_options(parser, several=False, missing=False)
    flags.add_design_options(parser, only_collections=True)


def run(options: Namespace, workers: Workers) -> Result:
    scores = load_one_measure(options, workers)
    return stats.models(scores, **given(options, "alpha", only="model"))
