# SPDX-License-Identifier: MIT
"""`trec-eval power`: how many topics a difference needs."""

from argparse import Namespace

from .. import Result, stats
from ..errors import InputError
from . import inputs, procedure, score_files, scoring
from .options import Parser, given, refuse
from .workers import Workers

USAGE = [inputs.RUNS, "--scores FILE...", "--sd SD"]


def add_options(parser: Parser) -> None:
    add = parser.add_argument_group("the plan").add_argument
    add("--sd", type=float, help="the standard deviation of differences, instead of pilot data")
    add("--delta", type=float, action="append", help="a true difference to detect; repeat for more")
    add("--power", type=float, help="default: 0.8")
    add("-n", "--topics", type=int, metavar="N", help="also show what this many topics can detect")
    procedure.add_alternative(add)
    procedure.add_alpha(add)
    inputs.add_options(parser, several=False)


def run(options: Namespace, workers: Workers) -> Result:
    if (options.sd is None) != bool(options.files or options.scores):
        raise InputError("power needs either --sd, or pilot data: QRELS RUN RUN..., or --scores FILE...")
    settings = given(options, "topics", "power", "alpha", "alternative", deltas="delta")
    if options.sd is not None:
        idle = {"measures": "-m", "missing": "--missing", "better": "--better", **scoring.FLAGS, **score_files.FLAGS}
        refuse(options, idle, "with --sd, since no file is read")
        return stats.power_plan(options.sd, **settings)
    table = inputs.table(options, workers)
    return table.power(**settings, **given(options, "missing"))
