# SPDX-License-Identifier: MIT
"""`trec-eval power`: how many topics a difference needs."""

from argparse import Namespace

from ... import Result, stats
from ...errors import InputError
from .. import flags
from ..inputs import RUNS
from ..jobs import Workers
from ..loading import load_one_measure
from ..parser import Parser, given, refuse
from ..vocabulary import INPUT_OPTIONS

USAGE = [RUNS, "--scores FILE...", "--sd SD"]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the plan").add_argument
    add("--sd", type=float, help="the standard deviation of differences, instead of pilot data")
    add("--delta", type=float, action="append", help="a true difference to detect; repeat for more")
    add("--power", type=float, help="default: 0.8")
    add("-n", "--topics", type=int, metavar="N", help="also show what this many topics can detect")
    flags.add_alternative(add)
    flags.add_alpha(add)
    flags.add_input_options(parser, several=False)


def run(options: Namespace, workers: Workers) -> Result:
    if (options.sd is None) != bool(options.files or options.scores):
        raise InputError("power needs either --sd, or pilot data: QRELS RUN RUN..., or --scores FILE...")
    settings = given(options, "topics", "power", "alpha", "alternative", deltas="delta")
    if options.sd is not None:
        reason = "with --sd, since no file is read"
        refuse(options, {"measures": "-m", "missing": "--missing", "better": "--better"}, reason)
        flags.refuse_input_options(options, INPUT_OPTIONS, reason)
        return stats.power_plan(options.sd, **settings)
    scores = load_one_measure(options, workers)
    return scores.power(**settings, **given(options, "missing"))
