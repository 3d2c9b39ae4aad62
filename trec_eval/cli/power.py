# SPDX-License-Identifier: MIT
"""`trec-eval power`: how many topics a difference needs."""

from __future__ import annotations

from .. import stats
from ..errors import InputError
from . import inputs, procedure, scoring
from .options import given, one_measure, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from .. import Result
    from .options import Parser
    from .pool import Workers

USAGE = ["QRELS RUN RUN...", "--scores FILE...", "--sd SD"]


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
        idle = {"measures": "-m", "missing": "--missing", "better": "--better", **scoring.FLAGS}
        refuse(options, idle, "with --sd, since no file is read")
        return stats.power_plan(options.sd, **settings)
    one_measure(options)
    table = inputs.Inputs(options, USAGE[0], ["map"]).scores(workers).table()
    return table.power(**settings, **given(options, "missing"))
